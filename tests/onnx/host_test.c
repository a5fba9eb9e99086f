/* <dimexpr/onnx.h> as a host uses it: tensors, parameters, warnings, rules of its own, and saving.
 */
#include "onnx/models.h"

enum { FLOAT = 1, INT64 = 7, WORK = 256 };

static const char *shape_of(const char *name)
{
    return printed(tensor_named(name).shape);
}

START_TEST(tensors_are_listed_and_found)
{
    ck_assert(load("in x: f32[n, 4]; y = MatMul(x, f32[4, 2]); s = SequenceConstruct(y); out y"));
    ck_assert_uint_eq(dx_onnx_tensor_count(model), 4);
    ck_assert(!dx_is_valid(tensor_named("y").shape));
    ck_assert(infer(0));
    ck_assert_str_eq(printed(dx_onnx_tensor_at(model, 1).shape), "[4, 2]");
    ck_assert_str_eq(shape_of("y"), "[n, 2]");
    ck_assert_int_eq(tensor_named("y").element_type, FLOAT);
    ck_assert(tensor_named("s").is_sequence && !dx_is_valid(tensor_named("s").shape));
    ck_assert_uint_eq(dx_onnx_tensor_at(model, 4).name.length, 0);
    ck_assert(!dx_onnx_find_tensor(model, dx_string("z"), NULL));
}
END_TEST

START_TEST(an_input_with_an_initializer_is_no_input)
{
    ck_assert(load("in x: f32[n], _1: i64[2]; y = Relu(x); z = Pad(y, i64[2](0, 2)); out z, x"));
    ck_assert(infer(DX_ONNX_ALL_TENSORS));
    ck_assert_str_eq(source_of(scope),
                     "input x: [n]\noutput y = [n]\noutput z = [n + 2]\noutput x = [n]\n");
}
END_TEST

START_TEST(only_an_input_that_matters_is_a_parameter)
{
    read_model(
        "in x: f32[n], size: i32[2], token: i64[1], k: i64[];"
        "y = ConstantOfShape(Cast(size, to=7)); z = Gather(x, token); w = Add(k, 1); out y, z, w");

    dx_program *program = dx_compile(scope);
    ck_assert_uint_eq(dx_parameter_count(program), 2);
    ck_assert_str_eq(dx_parameter_port(program, 1).name.data, "size[1]");
    dx_program_free(program);
}
END_TEST

START_TEST(a_model_is_inferred_again_with_bound_names)
{
    dx_push(scope);
    read_model("in x: f32[n], k: i64[1]; y = Tile(x, k); out y");
    dx_pop(scope);
    dx_bind_symbol(scope, dx_symbol(cx, dx_string("n")), 3);
    dx_bind_symbol(scope, dx_symbol(cx, dx_string("k")), 2);
    ck_assert_msg(infer(0), "%s", failure.message);
    ck_assert_str_eq(shape_of("y"), "[6]");
}
END_TEST

START_TEST(a_guard_comes_from_its_node)
{
    dx_text origin;

    read_model(
        "in x: f32[n]; y = If(Greater(Size(x), 2), then_branch={a = Reshape(x, [-1, 2]); out a},"
        "else_branch={a = Unsqueeze(x, [1]); out a}); out y");
    ck_assert_uint_eq(dx_guard_count(scope), 1);
    dx_get_guard(scope, 0, NULL, &origin);
    ck_assert_str_eq(origin.data, "Reshape -> a");
}
END_TEST

START_TEST(a_count_gives_more)
{
    const dx_dims input = {(int64_t[]){5}, 1};
    int64_t work[WORK];

    read_model("in x: f32[n]; i = NonZero(x); y = Concat(i, i, axis=1); out y");

    dx_program *program = dx_compile(scope);
    ck_assert_str_eq(dx_parameter_port(program, 0).name.data, "NonZero_1");
    ck_assert_int_eq(dx_run_partial(program, &input, 1, (int64_t[]){0}, NULL, 1, work, WORK, NULL),
                     DX_OK);
    ck_assert(dx_output_is_known(program, work, 0, 0) && !dx_output_is_known(program, work, 0, 1));
    ck_assert_int_eq(dx_run(program, &input, 1, (int64_t[]){3}, 1, work, WORK, NULL), DX_OK);
    ck_assert_int_eq(dx_output_dims(program, work, 0).dims[1], 6);
    ck_assert_int_ne(dx_run(program, &input, 1, (int64_t[]){6}, 1, work, WORK, NULL), DX_OK);
    dx_program_free(program);
}
END_TEST

START_TEST(an_operator_without_a_rule_gets_one_warning)
{
    read_model("opset 99; in x: f32[n]; y = Relu(my.Op(my.Op(Novel(x)))); out y");
    ck_assert_uint_eq(dx_onnx_warning_count(model), 3);
    ck_assert_ptr_nonnull(strstr(dx_onnx_warning(model, 0).data, "opset 99"));
    ck_assert_ptr_nonnull(strstr(dx_onnx_warning(model, 1).data, "no rule for Novel,"));
    ck_assert_ptr_nonnull(strstr(dx_onnx_warning(model, 2).data, "no rule for my.Op,"));
    ck_assert_uint_eq(dx_onnx_warning(model, 3).length, 0);
}
END_TEST

START_TEST(wrong_calls_are_refused)
{
    ck_assert(load("in x: f32[n]; out x"));
    ck_assert_uint_eq(dx_onnx_save(model, NULL, 0, &failure), 0);
    expect_failure(DX_ERROR_ARGUMENT, "dx_onnx_save needs");
    ck_assert(!infer(0x80));
    expect_failure(DX_ERROR_ARGUMENT, "no flag 0x80");
    ck_assert_int_eq(dx_onnx_infer(NULL, scope, 0, NULL), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_onnx_add_rule(model, dx_string(""), dx_string("Op"), NULL, NULL),
                     DX_ERROR_ARGUMENT);
    ck_assert_ptr_null(dx_onnx_load(NULL, 9, NULL, NULL));
    ck_assert_ptr_null(dx_onnx_load("\x08", (size_t)DX_ONNX_MAX_BYTES + 1, NULL, &failure));
    expect_failure(DX_ERROR_LIMIT, "DX_ONNX_MAX_BYTES");
}
END_TEST

/* Keeps `keep` of the first axis, which must have so many. A second output has a size of data. */
static dx_status take_rule(void *calls, dx_onnx_node *node, dx_context *context, dx_scope *inside)
{
    dx_onnx_tensor x = dx_onnx_input(node, 0);
    dx_expr keep = dx_operand(context, dx_onnx_input_values(node, 1), 0);

    ++*(int *)calls;
    dx_require(inside, dx_le(context, keep, dx_dim(context, x.shape, 0)), dx_onnx_origin(node));
    dx_onnx_set_output(node, 1, INT64, dx_list(context, (dx_expr[]){dx_hole(context)}, 1));
    return dx_onnx_set_output(node, 0, x.element_type, dx_list(context, &keep, 1));
}

static bool infer_with(dx_onnx_rule *rule, void *state, const char *text)
{
    ck_assert(load(text));
    ck_assert_int_eq(dx_onnx_add_rule(model, dx_string("my"), dx_string("Op"), rule, state), DX_OK);
    return infer(0);
}

START_TEST(a_host_adds_a_rule)
{
    int calls = 0;
    bool is_proved = false;

    ck_assert(
        infer_with(take_rule, &calls, "in x: f32[n]; y, i = my.Op(x, [3]); z = Relu(y); out z, i"));
    ck_assert_int_eq(calls, 1);
    ck_assert_uint_eq(dx_onnx_warning_count(model), 0);
    ck_assert_str_eq(shape_of("z"), "[3]");
    ck_assert_str_eq(shape_of("i"), "[Op_1]");
    dx_prove_true(scope, expr_of("n >= 3"), &is_proved);
    ck_assert(is_proved);
}
END_TEST

static const struct {
    const char *model, *message;
} refused_by_host[] = {
    {"in x: f32[2]; y = my.Op(x, [3])", "Op -> y cannot run on [2], [1]: "},
    {"in x: f32[2]; y = my.Op(x, [-1])", "Op -> y cannot run on [2], [1]: a size would be -1"},
};

START_TEST(a_hosts_failure_names_its_node)
{
    ck_assert(!infer_with(take_rule, &(int){0}, refused_by_host[_i].model));
    ck_assert_msg(strstr(failure.message, refused_by_host[_i].message), "%s", failure.message);
}
END_TEST

static dx_status reading_rule(void *state, dx_onnx_node *node, dx_context *context,
                              dx_scope *inside)
{
    int64_t integer = 0;
    dx_dims integers = {0};
    dx_text text = {0};
    float real = 0;

    (void)inside;
    ck_assert(dx_onnx_get_integer(node, dx_string("i"), &integer) && integer == 2);
    ck_assert(dx_onnx_get_integers(node, dx_string("l"), &integers) && integers.rank == 2);
    ck_assert(dx_onnx_get_float(node, dx_string("f"), &real) && real == 0.5F);
    ck_assert(dx_onnx_get_text(node, dx_string("t"), &text) && text.length == 3);
    ck_assert(!dx_onnx_get_integer(node, dx_string("f"), &integer) &&
              !dx_onnx_get_float(node, dx_string("g"), &real));
    ck_assert(dx_onnx_input_count(node) == 2 && dx_onnx_output_count(node) == 3);
    ck_assert(!dx_is_valid(dx_onnx_input(node, 0).shape) &&
              !dx_is_valid(dx_onnx_input_values(node, 1)));
    dx_onnx_set_output(node, 0, FLOAT, dx_onnx_input(node, 1).shape);
    dx_onnx_set_output(node, 1, FLOAT, *(int *)state == 2 ? dx_constant(context, 1) : (dx_expr){0});
    return *(int *)state == 1 ? DX_ERROR_RANK : DX_OK;
}

START_TEST(a_rule_reads_its_node)
{
    bool is_read = infer_with(
        reading_rule, &_i,
        "in x: f32; info w: f32[7]; y, z, w = my.Op(, x, i=2, l=[1, 2], f=0.5, t='abc')");

    ck_assert(is_read == (_i == 0));
    if (!is_read) {
        expect_failure(_i == 1 ? DX_ERROR_RANK : DX_ERROR_TYPE,
                       _i == 1 ? "the host's rule refused it" : "needs a list");
        return;
    }
    ck_assert_str_eq(shape_of("y"), "in0");
    ck_assert(!dx_is_valid(tensor_named("z").shape));
    ck_assert_str_eq(shape_of("w"), "[7]");
}
END_TEST

static bytes saved(void)
{
    size_t size = dx_onnx_save(model, NULL, 0, &failure);
    bytes file = {calloc(size + 1, 1), size};

    ck_assert_msg(size > 0, "%s", failure.message);
    ck_assert_uint_eq(dx_onnx_save(model, file.data, size - 1, NULL), size);
    ck_assert_int_eq(file.data[0], 0);
    ck_assert_uint_eq(dx_onnx_save(model, file.data, size, NULL), size);
    return file;
}

static bool contains(bytes file, const char *part)
{
    for (size_t i = 0; i + strlen(part) <= file.size; i++)
        if (memcmp(file.data + i, part, strlen(part)) == 0)
            return true;
    return false;
}

static dx_status silent_rule(void *state, dx_onnx_node *node, dx_context *context, dx_scope *inside)
{
    (void)state, (void)node, (void)context, (void)inside;
    return DX_OK;
}

/* Without the rules, the saved model has only what it declares. */
START_TEST(a_saved_model_declares_its_shapes)
{
    static const char *const operators[] = {"Tile", "SequenceConstruct", "Optional", "Shape"};

    read_model("in x: f32[?, n, 3]; info y: i64[9]; y = Tile(x, [1, 1, 2]); z = Pad(x, [0, 2, 0, "
               "0, 0, 0]);"
               "s = SequenceConstruct(y); o = Optional(y); k = Shape(x); item = SequenceAt(s, 0);"
               "out z: f32[rows, ?, ?], s: seq f32, k");

    bytes file = saved();
    ck_assert(contains(file, "a producer, which the reader does not know"));
    ck_assert(contains(file, "n + 2") && contains(file, "rows"));
    close_fixture();
    open_fixture();
    ck_assert(load_bytes(file));
    for (int i = 0; i < COUNT(operators); i++)
        dx_onnx_add_rule(model, dx_string("ai.onnx"), dx_string(operators[i]), silent_rule, NULL);
    ck_assert_msg(infer(0), "%s", failure.message);
    ck_assert_str_eq(shape_of("y"), "[x_d0, n, 6]");
    ck_assert_int_eq(tensor_named("y").element_type, FLOAT);
    ck_assert_str_eq(shape_of("o"), "[x_d0, n, 6]");
    ck_assert_str_eq(shape_of("k"), "[3]");
    ck_assert(tensor_named("s").is_sequence);
    ck_assert_str_eq(printed(dx_operand(cx, tensor_named("item").shape, 2)), "6");
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_test(tests, tensors_are_listed_and_found);
    tcase_add_test(tests, an_input_with_an_initializer_is_no_input);
    tcase_add_test(tests, only_an_input_that_matters_is_a_parameter);
    tcase_add_test(tests, a_model_is_inferred_again_with_bound_names);
    tcase_add_test(tests, a_guard_comes_from_its_node);
    tcase_add_test(tests, a_count_gives_more);
    tcase_add_test(tests, an_operator_without_a_rule_gets_one_warning);
    tcase_add_test(tests, wrong_calls_are_refused);
    tcase_add_test(tests, a_host_adds_a_rule);
    tcase_add_loop_test(tests, a_hosts_failure_names_its_node, 0, COUNT(refused_by_host));
    tcase_add_loop_test(tests, a_rule_reads_its_node, 0, 3);
    tcase_add_test(tests, a_saved_model_declares_its_shapes);
}
