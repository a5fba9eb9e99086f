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
        dx_onnx_free(again);
    }
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_context *cx = new_context();
    dx_scope *scope = dx_scope_new(cx);
    dx_error error;
    dx_onnx_model *model = dx_onnx_load(data, size, NULL, &error);

    if (model && dx_onnx_infer(model, scope, DX_ONNX_ALL_TENSORS, &error) == DX_OK) {
        dx_program *program = dx_compile(scope);

        take_outcome(cx, !program, dx_string(""));
        if (program)
            exercise(program);
        dx_program_free(program);
        expect_to_load_again(model);
    } else {
        expect_sound_error(&error, dx_string(""));
        take_outcome(cx, false, dx_string(""));
    }
    dx_onnx_free(model);
    dx_scope_free(scope);
    dx_context_free(cx);
    return 0;
}
