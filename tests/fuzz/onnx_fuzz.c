/* ONNX models: any bytes are refused with a sound error, or give a program and a model again. */
#include <stdlib.h>

#include <dimexpr/onnx.h>

#include "fuzz/fuzz.h"

static void expect_to_load_again(dx_onnx_model *model)
{
    dx_error error;
    size_t size = dx_onnx_save(model, NULL, 0, &error);
    void *bytes = allocate(size);

    if (size == 0 || dx_onnx_save(model, bytes, size, &error) == 0) {
        EXPECT(error.code == DX_ERROR_LIMIT);
    } else {
        dx_onnx_model *again = dx_onnx_load(bytes, size, NULL, &error);

        EXPECT(again && dx_onnx_tensor_count(again) == dx_onnx_tensor_count(model));
        EXPECT(dx_onnx_node_count(again) == dx_onnx_node_count(model));
        dx_onnx_free(again);
    }
    free(bytes);
}

/* Each output is the one tensor of its name, and no input is made by a later node. */
static void expect_nodes_in_order(dx_onnx_model *model)
{
    size_t count = dx_onnx_tensor_count(model), found;
    bool *is_awaited = memset(allocate(count), 0, count);

    for (size_t n = dx_onnx_node_count(model); n-- > 0;) {
        dx_onnx_node_info node = dx_onnx_node_at(model, n);

        for (size_t i = 0; i < node.output_count; i++) {
            size_t output = dx_onnx_node_output(model, n, i);

            if (output == DX_ONNX_NO_TENSOR)
                continue;
            EXPECT(dx_onnx_find_tensor(model, dx_onnx_tensor_at(model, output).name, &found) &&
                   found == output);
            dx_onnx_tensor_values(model, output);
            is_awaited[output] = true;
        }
        for (size_t i = 0; i < node.input_count + node.capture_count; i++) {
            size_t input = dx_onnx_node_input(model, n, i);

            EXPECT(input == DX_ONNX_NO_TENSOR || !is_awaited[input]);
        }
    }
    free(is_awaited);
}

/* With a fact to check on every other file. */
static void expect_to_fold(const uint8_t *data, size_t size)
{
    dx_context *cx = new_context();
    dx_scope *scope = dx_scope_new(cx);
    dx_error error;
    dx_onnx_model *model = dx_onnx_load_borrowed(data, size, NULL, &error);

    if (size % 2)
        dx_onnx_assume(model, dx_string("in0.d0 % 2 == 0"), &error);
    if (dx_onnx_fold(model, scope, NULL, &error) == DX_OK) {
        expect_nodes_in_order(model);
        expect_to_load_again(model);
    } else {
        EXPECT(error.code != DX_OK && error.message[0] != '\0');
    }
    take_outcome(cx, false, dx_string(""));
    dx_onnx_free(model);
    dx_scope_free(scope);
    dx_context_free(cx);
}

static void expect_to_plan(dx_onnx_model *model, unsigned flags)
{
    dx_error error;
    dx_onnx_memory memory;

    if (dx_onnx_plan(model, flags, NULL, &memory, &error) != DX_OK) {
        EXPECT(error.code != DX_OK && error.message[0] != '\0');
        return;
    }
    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++) {
        size_t buffer = memory.places[i].buffer;

        EXPECT(buffer == memory.places[memory.places[i].owner].buffer);
        EXPECT(buffer >= DX_ONNX_UNSIZED || dx_is_valid(memory.offsets[buffer]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_context *cx = new_context();
    dx_scope *scope = dx_scope_new(cx);
    dx_error error;
    dx_onnx_model *model = dx_onnx_load_borrowed(data, size, NULL, &error);
    bool plans = size % 3 == 0;
    unsigned flags = (plans ? DX_ONNX_NO_OUTPUTS : DX_ONNX_ALL_TENSORS) |
                     (size % 2 ? DX_ONNX_TRUST_DECLARED : 0);

    if (model && dx_onnx_infer(model, scope, flags, &error) == DX_OK) {
        if (plans)
            expect_to_plan(model, size % 4 < 2 ? DX_ONNX_IN_PLACE : 0);

        dx_program *program = dx_compile(scope);

        take_outcome(cx, !program, dx_string(""));
        if (program)
            exercise(program);
        dx_program_free(program);
        expect_nodes_in_order(model);
        expect_to_load_again(model);
        expect_to_fold(data, size);
    } else {
        expect_sound_error(&error, dx_string(""));
        take_outcome(cx, false, dx_string(""));
    }
    dx_onnx_free(model);
    dx_scope_free(scope);
    dx_context_free(cx);
    return 0;
}
