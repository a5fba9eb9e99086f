/* Files that are no model, graphs that are not well formed, limits, and names. */
#include <stdio.h>

#include "onnx/models.h"

static const char small_model[] = "in x: f32[n, 4]; y = Relu(x); out y";

static bytes copy_of(const void *data, size_t size)
{
    return (bytes){memcpy(malloc(size + 1), data, size), size};
}

static const struct {
    const char *contents, *cause;
    bool starts_as_model;
} not_models[] = {
    {"", "the model is empty", false},
    {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "a Git LFS pointer",
     true},
    {"<!DOCTYPE html>\n<html>", "this is not an ONNX model", false},
    {"\x08\x08", "the model has no graph", true},
    {"\x08\x08\x3A\x7F\x0A", "cut short: it has 5 bytes, and should have at least 131", true},
    {"\x08\x08\x3A\x02\x0A\x7F\x11zzzzzzzz\x15zzzz", "the model is damaged", true},
    {"\x08\x08\x3A\x02\x10\x01\x3A\x02\x10\x01",
     "it gives a graph, a tensor or a type in two parts", true},
    {"\x08\x08\x0B", "the model is damaged", true},
    {"\x08\x08\x3A\xFF\xFF\xFF\xFF\x7F", "the model is damaged", true},
    {"\x08\x08\x42\x02\x10\x11\x3A\x0B\x0A\x09\x22\x02If\x2A\x03\x32\x01\x0B",
     "a subgraph of If does not decode", true},
};

START_TEST(what_is_no_model_is_named)
{
    const char *contents = not_models[_i].contents;

    ck_assert(dx_is_onnx(contents, strlen(contents)) == not_models[_i].starts_as_model);
    ck_assert(!load_bytes(copy_of(contents, strlen(contents))));
    expect_failure(DX_ERROR_FORMAT, not_models[_i].cause);
}
END_TEST

/* A field's key with a byte of padding, and its value: in the model, a node, and a subgraph. */
#define PADDED_FIELD_0 "\x80\x00\x01"
#define LITERAL(text) (text), sizeof(text) - 1
static const dx_text with_field_zero[] = {
    {LITERAL("\x08\x08\x42\x02\x10\x11\x3A\x00" PADDED_FIELD_0)},
    {LITERAL("\x08\x08\x42\x02\x10\x11\x3A\x09\x0A\x07\x22\x02If" PADDED_FIELD_0)},
    {LITERAL("\x08\x08\x42\x02\x10\x11\x3A\x0D\x0A\x0B\x22\x02If\x2A\x05\x32\x03" PADDED_FIELD_0)},
};

START_TEST(no_field_has_the_number_zero)
{
    ck_assert(!load_bytes(copy_of(with_field_zero[_i].data, with_field_zero[_i].length)));
    expect_failure(DX_ERROR_FORMAT, "the model is damaged");
}
END_TEST

START_TEST(a_cut_anywhere_is_named)
{
    bytes whole = model_from_text(small_model);
    size_t last_opset = strlen("\x42\x06\x0A\x02my\x10\x01");

    for (size_t size = 1; size < whole.size; size++)
        if (size != whole.size - last_opset) {
            ck_assert(!load_bytes(copy_of(whole.data, size)));
            expect_failure(DX_ERROR_FORMAT, "cut short");
        }
    free(whole.data);
}
END_TEST

static const struct {
    const char *model;
    dx_status code;
    const char *message;
} malformed[] = {
    {"y = Relu(x); out y", DX_ERROR_NAME, "the tensor 'x' is undefined: Relu -> y reads it"},
    {"out y", DX_ERROR_NAME, "the tensor 'y' is undefined: the graph outputs it"},
    {"y = If(true, then_branch={a = Neg(1); out a}, else_branch={out a}); out y", DX_ERROR_NAME,
     "'a' is undefined"},
    {"in x: f32[1]; x = Relu(x)", DX_ERROR_NAME,
     "'x' is defined twice, the second time by Relu -> x"},
    {"in ``: f32[1]", DX_ERROR_NAME, "has no name"},
    {"_ = Relu(x)", DX_ERROR_NAME, "undefined: Relu reads it"},
    {"y = Relu(y)", DX_ERROR_FORMAT, "the graph has a cycle: Relu -> y reads 'y'"},
    {"a = Relu(c); b = Neg(a); c = Abs(b)", DX_ERROR_FORMAT, "a cycle: Neg -> b reads 'a'"},
    {"y = If(true, then_branch={out z}); z = Neg(y)", DX_ERROR_FORMAT, "the graph has a cycle"},
};

START_TEST(a_malformed_graph_is_named)
{
    ck_assert(!load(malformed[_i].model));
    expect_failure(malformed[_i].code, malformed[_i].message);
}
END_TEST

enum { LONG_TEXT = 1 << 20 };

static char text[LONG_TEXT];
static size_t length;

#define WRITE(...) (length += (size_t)snprintf(text + length, LONG_TEXT - length, __VA_ARGS__))

static const char *nested_branches(int depth)
{
    length = 0;
    WRITE("in x: f32[n];");
    for (int i = 0; i < depth; i++)
        WRITE("y = If(true, then_branch={");
    WRITE("y = Neg(x); out y");
    for (int i = 0; i < depth; i++)
        WRITE("}); out y");
    return text;
}

/* F0 is a Relu, and each later function calls the one before it `calls` times. */
static const char *nested_functions(int depth, int calls)
{
    length = 0;
    WRITE("function F0(t0) { y = Relu(t0); out y };");
    for (int i = 1; i < depth; i++) {
        WRITE("function F%d(t0) {", i);
        for (int k = 0; k < calls; k++)
            WRITE("t%d = my.F%d(t%d);", k + 1, i - 1, k);
        WRITE("out t%d };", calls);
    }
    WRITE("in x: f32[n]; y = my.F%d(x); out y", depth - 1);
    return text;
}

START_TEST(nesting_has_a_limit)
{
    read_model(_i == 0 ? nested_branches(DX_ONNX_MAX_NESTING)
                       : nested_functions(DX_ONNX_MAX_NESTING, 1));
    ck_assert_str_eq(printed(tensor_named("y").shape), "[n]");
    close_fixture();
    open_fixture();
    ck_assert(!(load(_i == 0 ? nested_branches(DX_ONNX_MAX_NESTING + 1)
                             : nested_functions(DX_ONNX_MAX_NESTING + 1, 1)) &&
                infer(0)));
    expect_failure(DX_ERROR_LIMIT, "DX_ONNX_MAX_NESTING");
}
END_TEST

START_TEST(unfolding_has_a_limit)
{
    ck_assert(load(nested_functions(30, 4)) && !infer(0));
    expect_failure(DX_ERROR_LIMIT, "DX_ONNX_MAX_VISITS");
}
END_TEST

START_TEST(rank_has_a_limit)
{
    ck_assert(load("y = ConstantOfShape(Range(0, 65, 1))") && !infer(0));
    expect_failure(DX_ERROR_LIMIT,
                   "ConstantOfShape -> y cannot run on [65]: 65 axes are more than DX_MAX_RANK");
}
END_TEST

START_TEST(a_long_graph_in_reverse_is_sorted)
{
    enum { NODES = 20000 };

    length = 0;
    for (int i = NODES; i > 0; i--)
        WRITE("t%d = Relu(t%d);", i, i - 1);
    WRITE("in t0: f32[n]; out t%d", NODES);
    read_model(text);
    ck_assert_str_eq(source_of(scope), "input t0: [n]\noutput t20000 = [n]\n");
}
END_TEST

static const struct {
    const char *name, *shown;
} names[] = {
    {"a b/c:0\"*/", "a b/c:0\"*/"},
    {"caf\xC3\xA9 \xE2\x82\xAC \xF0\x9F\x99\x82", "caf\xC3\xA9 \xE2\x82\xAC \xF0\x9F\x99\x82"},
    {"a\xE2\x80\xA8z", "a\\xE2\\x80\\xA8z"},
    {"two\nlines\x1B[2J\x7F", "two\\x0Alines\\x1B[2J\\x7F"},
    {"\xC2\x9B \xFF \xC0\xAF \xED\xA0\x80 \xE2\x82",
     "\\xC2\\x9B \\xFF \\xC0\\xAF \\xED\\xA0\\x80 \\xE2\\x82"},
};

START_TEST(a_name_stays_text)
{
    const char *name = names[_i].name, *shown = names[_i].shown;
    dx_text output;

    length = 0;
    WRITE("in x: f32[`%s`]; `%s` = Reshape(x, [-1, 2]); out `%s`", name, name, name);
    read_model(text);
    dx_get_output(scope, 0, &output);
    ck_assert_str_eq(output.data, shown);
    ck_assert_ptr_nonnull(strstr(printed(tensor_named(name).shape), shown));

    dx_program *program = dx_compile_text(dx_string(source_of(scope)), NULL, &failure);
    ck_assert_msg(program, "%s", failure.message);
    ck_assert_str_eq(dx_output_port(program, 0).name.data, shown);
    dx_program_free(program);
}
END_TEST

START_TEST(made_up_names_avoid_the_models)
{
    read_model("in x: f32[?, x_d0, NonZero_1], x_d0: i64[]; `\n` = NonZero(x); `\\x0A` = Range(0, "
               "x_d0, 1);"
               "out `\n`, `\\x0A`, x, x");
    ck_assert_str_eq(printed(tensor_named("x").shape), "[x_d0_2, x_d0, NonZero_1]");
    ck_assert_str_eq(printed(tensor_named("\n").shape), "[3, NonZero_2]");
    ck_assert_ptr_nonnull(strstr(source_of(scope), "output `\\x0A_2` = [max(x_d0_3, 0)]"));
}
END_TEST

START_TEST(the_last_import_of_a_domain_counts)
{
    bytes file = model_from_text("opset 9; in x: f32[n]; y, i = TopK(x, [2]); out y");
    static const char import[] = "\x42\x0B\x0A\x07"
                                 "ai.onnx\x10\x63";

    file.data = realloc(file.data, file.size + sizeof import);
    memcpy(file.data + file.size, import, sizeof import);
    file.size += strlen(import);
    ck_assert(load_bytes(file) && infer(0));
    ck_assert_ptr_nonnull(strstr(dx_onnx_warning(model, 0).data, "opset 99"));
}
END_TEST

START_TEST(a_default_attribute_may_be_a_graph)
{
    read_model("function F(a, branch={k = Constant(value_ints=[1, 2, 3]); out k}) {"
               "b = If(a, then_branch=@branch, else_branch=@branch); out b }; y = my.F(true)");
    ck_assert_str_eq(printed(tensor_named("y").shape), "[3]");
}
END_TEST

START_TEST(a_long_name_is_cut_in_a_message)
{
    length = 0;
    WRITE("y = Relu(%0390d)", 0);
    text[strlen("y = Relu(")] = 'a';
    ck_assert(!load(text));
    expect_failure(DX_ERROR_NAME, "000...' is undefined");
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, what_is_no_model_is_named, 0, COUNT(not_models));
    tcase_add_loop_test(tests, no_field_has_the_number_zero, 0, COUNT(with_field_zero));
    tcase_add_test(tests, a_cut_anywhere_is_named);
    tcase_add_loop_test(tests, a_malformed_graph_is_named, 0, COUNT(malformed));
    tcase_add_loop_test(tests, nesting_has_a_limit, 0, 2);
    tcase_add_test(tests, unfolding_has_a_limit);
    tcase_add_test(tests, rank_has_a_limit);
    tcase_add_test(tests, a_long_graph_in_reverse_is_sorted);
    tcase_add_loop_test(tests, a_name_stays_text, 0, COUNT(names));
    tcase_add_test(tests, made_up_names_avoid_the_models);
    tcase_add_test(tests, the_last_import_of_a_domain_counts);
    tcase_add_test(tests, a_default_attribute_may_be_a_graph);
    tcase_add_test(tests, a_long_name_is_cut_in_a_message);
}
