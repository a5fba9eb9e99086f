/* A model's graph: as a host reads it, as a pass edits it, and as it lies in a file. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <unistd.h>

#include "onnx/models.h"
#include "onnx/passes/model.h"

enum { TEXT = 1024 };

static void write_tensor(dx_writer *writer, size_t index)
{
    dx_write(writer, " ");
    dx_write_text(writer, index == DX_ONNX_NO_TENSOR ? dx_string("_")
                                                     : dx_onnx_tensor_at(model, index).name);
}

static const char *listed_nodes(void)
{
    static char text[TEXT];
    dx_writer writer = dx_writer_on(text, TEXT);

    for (size_t n = 0; n < dx_onnx_node_count(model); n++) {
        dx_onnx_node_info node = dx_onnx_node_at(model, n);

        dx_write_text(&writer, node.domain);
        dx_write_text(&writer, node.op_type);
        for (size_t i = 0; i < node.input_count + node.capture_count; i++)
            write_tensor(&writer, dx_onnx_node_input(model, n, i));
        dx_write(&writer, " ->");
        for (size_t i = 0; i < node.output_count; i++)
            write_tensor(&writer, dx_onnx_node_output(model, n, i));
        dx_write(&writer, "; ");
    }
    return text;
}

START_TEST(nodes_are_listed_in_an_order_that_runs)
{
    ck_assert(load("in x: f32[n], c: bool[]; z = If(c, then_branch={a = Add(y, y); out a},"
                   "else_branch={out x}); y, _ = my.Op(, x)"));
    ck_assert_str_eq(listed_nodes(), "myOp _ x -> y _; If c x y -> z; ");
    ck_assert_uint_eq(dx_onnx_node_at(model, 2).op_type.length, 0);
    ck_assert(dx_onnx_node_input(model, 1, 3) == DX_ONNX_NO_TENSOR &&
              dx_onnx_node_output(model, 2, 0) == DX_ONNX_NO_TENSOR);
}
END_TEST

START_TEST(a_small_tensor_has_values)
{
    ck_assert(load("in x: f32[n, 3]; s = Mul(Shape(x), [2, 2])"));

    size_t last = dx_onnx_tensor_count(model) - 1;
    ck_assert(!dx_is_valid(dx_onnx_tensor_values(model, last)));
    ck_assert(infer(0));
    ck_assert_str_eq(printed(dx_onnx_tensor_values(model, last)), "[n * 2, 6]");
    ck_assert(!dx_is_valid(dx_onnx_tensor_values(model, 0)));
    ck_assert(!dx_is_valid(dx_onnx_tensor_values(model, last + 1)));
}
END_TEST

/* Puts `Abs(x)` in place of the first node, which is then the only reader of `w`. */
static void replace_first_node(void *argument)
{
    dxo_model *graphs = argument;
    dxo_graph *graph = graphs->graph;
    dxo_node *old = graph->nodes.items[0];
    dxo_node *node = dxo_add_node(
        graphs, graph, dxo_operator_named(graphs, dx_string(""), dx_string("Abs"), dx_string("")),
        1, 1);

    dxo_add_use(graphs, graph->inputs[0], (dxo_use){node->inputs, node, graph, NULL});
    node->outputs[0] = dxo_add_variable(graphs, graph, dx_string("new"), node);
    dxo_replace_uses(old->outputs[0], node->outputs[0]);
    dxo_remove_node(old);
    dxo_sort_nodes(graphs, graph);
}

START_TEST(an_edited_graph_is_saved)
{
    static const char edited[] = "Abs x -> new; If c new -> z; ";
    bytes file = {malloc(TEXT), 0};

    ck_assert(load("in x: f32[n], w: f32[n], c: bool[]; y = Add(x, w); z = If(c, then_branch={"
                   "a = Neg(y); out a}, else_branch={out y}); out z"));
    ck_assert(dxo_attempt(&model->trap, replace_first_node, &model->graphs));
    ck_assert_str_eq(listed_nodes(), edited);
    ck_assert_ptr_null(model->graphs.graph->inputs[1]->uses);
    ck_assert(infer(0));
    file.size = dx_onnx_save(model, file.data, TEXT, NULL);
    ck_assert_msg(load_bytes(file), "%s", failure.message);
    ck_assert_str_eq(listed_nodes(), edited);
}
END_TEST

START_TEST(a_borrowed_model_is_not_copied)
{
    bytes file = model_from_text("in x: f32[n]; out x");

    model = dx_onnx_load_borrowed(file.data, file.size, NULL, NULL);
    ck_assert((uintptr_t)dx_onnx_tensor_at(model, 0).name.data - (uintptr_t)file.data < file.size);
    drop_model();
    free(file.data);
}
END_TEST

static bool append_to_file(void *stream, const void *part, size_t size)
{
    return fwrite(part, 1, size, stream) == size;
}

/* The key and the length of a doc_string that is as long as a weight, and then its bytes. */
static const char long_field[4 + (1 << 16)] = "\x32\x80\x80\x04";

START_TEST(a_file_is_opened_and_streamed)
{
    char path[] = "/tmp/dimexpr-XXXXXX", copy[] = "/tmp/dimexpr-XXXXXX";
    FILE *original = fdopen(mkstemp(path), "wb"), *written = fdopen(mkstemp(copy), "wb");
    bytes file = model_from_text("in x: f32[n]; y = Neg(x)");

    ck_assert(append_to_file(original, file.data, file.size));
    ck_assert(append_to_file(original, long_field, sizeof long_field) && fclose(original) == 0);
    free(file.data);
    model = dx_onnx_open(path, NULL, &failure);
    ck_assert(infer(0) &&
              dx_onnx_stream(model, append_to_file, written, NULL) > file.size + sizeof long_field);
    ck_assert(fclose(written) == 0 && rename(copy, path) == 0);
    drop_model();
    close_fixture();
    open_fixture();
    model = dx_onnx_open(path, NULL, &failure);
    ck_assert(unlink(path) == 0 && infer(0));
    ck_assert_str_eq(printed(tensor_named("y").shape), "[n]");
}
END_TEST

START_TEST(a_file_that_cannot_be_read_is_named)
{
    ck_assert_ptr_null(dx_onnx_open("/absent/m.onnx", NULL, &failure));
    expect_failure(DX_ERROR_ARGUMENT, "cannot read /absent/m.onnx: No such file");
    ck_assert_ptr_null(dx_onnx_open("/", NULL, &failure));
    expect_failure(DX_ERROR_ARGUMENT, "cannot read /: Is a directory");
    ck_assert_ptr_null(dx_onnx_open("/dev/null", NULL, &failure));
    expect_failure(DX_ERROR_FORMAT, "the model is empty");
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_test(tests, nodes_are_listed_in_an_order_that_runs);
    tcase_add_test(tests, a_small_tensor_has_values);
    tcase_add_test(tests, an_edited_graph_is_saved);
    tcase_add_test(tests, a_borrowed_model_is_not_copied);
    tcase_add_test(tests, a_file_is_opened_and_streamed);
    tcase_add_test(tests, a_file_that_cannot_be_read_is_named);
}
