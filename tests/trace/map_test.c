#include "support/fixture.h"

static const uint64_t ids[] = {UINT64_MAX, 7, 8};
static const dx_dims matrix = {(const int64_t[]){3, 4}, 2};

START_TEST(maps_guards_outputs_and_expressions)
{
    dx_expr e = expr_of("tensor(7).d0 * tensor(18446744073709551615).shape[-1]");

    dx_trace_tensor(scope, 7, matrix);
    dx_trace_tensor(scope, 99, matrix);
    dx_add_decision(scope, expr_of("tensor(7).d1 > 2"), dx_string("here"));
    dx_add_output(scope, dx_string("y"), expr_of("[tensor(7).d0]"));
    ck_assert_int_eq(dx_map_inputs(scope, ids, 3), DX_OK);

    ck_assert_str_eq(printed(dx_mapped(scope, e)), "in1.d0 * in0.shape[-1]");
    ck_assert_str_eq(printed(dx_get_guard(scope, 0, NULL, NULL)), "in1.d1 > 2");
    ck_assert_str_eq(source_of(scope), "input in0\n"
                                       "let t0 = in0.d0  # its rank is at least 1\n"
                                       "input in1: [?, ?]\n"
                                       "input in2\n"
                                       "guard in1.d1 > 2, \"here\"\n"
                                       "output y = [in1.d0]\n");
    dx_mapped(scope, expr_of("tensor(99).d0"));
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "tensor(99) is used, but is not mapped to an input");
}
END_TEST

START_TEST(lasts_with_its_facts_and_examples)
{
    int64_t value;
    bool outcome;

    dx_trace_tensor(scope, ids[0], matrix);
    dx_assume(scope, expr_of("n == tensor(18446744073709551615).d0 + 1"));
    dx_map_inputs(scope, ids, 1);
    dx_expr x = dx_trace_tensor(scope, ids[0], matrix), y = dx_trace_tensor(scope, 7, matrix);

    dx_decide(scope, dx_gt(cx, expr_of("n"), dx_dim(cx, x, 0)), dx_string(NULL), &outcome);
    ck_assert(outcome && dx_guard_count(scope) == 1);
    ck_assert_uint_eq(dx_find(cx, dx_simplify(scope, expr_of("n - 1")), DX_KIND_TENSOR, NULL, 0),
                      0);
    dx_specialize(scope, dx_add(cx, dx_dim(cx, x, 1), dx_dim(cx, y, 0)), dx_string(NULL), &value);
    ck_assert_int_eq(value, 7);
    dx_map_inputs(scope, ids, 2);
    ck_assert_str_eq(printed(dx_get_guard(scope, 1, NULL, NULL)), "in0.d1 + in1.d0 == 7");
}
END_TEST

START_TEST(refuses_a_wrong_map_and_changes_nothing)
{
    dx_add_output(scope, dx_string("y"), expr_of("tensor(8).d0"));
    dx_map_inputs(scope, ids, 2);
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "tensor(8) is used, but is not mapped to an input");
    dx_map_inputs(scope, (uint64_t[]){8, 8}, 2);
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "tensor(8) cannot be both in0 and in1");
    dx_push(scope);
    dx_map_inputs(scope, ids, 3);
    refusal(DX_ERROR_ARGUMENT);
    dx_pop(scope);

    ck_assert_int_eq(dx_map_inputs(scope, ids + 2, 1), DX_OK);
    dx_map_inputs(scope, ids, 3);
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "tensor(8) cannot be both in0 and in2");
    dx_map_inputs(scope, ids, 1);
    ck_assert_str_eq(refusal(DX_ERROR_NAME),
                     "tensor(8) is in0 already, so the ids must include it");
}
END_TEST

static const struct {
    const char *inputs, *fact;
    dx_status code;
} declared_inputs[] = {
    {"input x: [n, 2*half]", "tensor(7).d0 > 1", DX_OK},
    {"input x: [n]", "true", DX_ERROR_RANK},
    {"input x\nlet t = x.d2", "true", DX_ERROR_RANK},
    {"input x: [n, n]", "true", DX_ERROR_CONTRADICTION},
    {"input x: [n, ?]\nrequire n > 5", "true", DX_ERROR_REQUIREMENT},
    {"input x: [n, ?]\nrequire n > 5", "tensor(7).d0 < 4", DX_ERROR_CONTRADICTION},
};

START_TEST(requires_again_of_an_input_that_is_declared)
{
    dx_parse_statements(scope, dx_string(declared_inputs[_i].inputs));
    dx_trace_tensor(scope, 7, matrix);
    dx_assume(scope, expr_of(declared_inputs[_i].fact));
    refusal(DX_OK);
    dx_map_inputs(scope, ids + 1, 1);
    refusal(declared_inputs[_i].code);
}
END_TEST

START_TEST(copies_a_scope_into_another_context)
{
    dx_context *other = dx_context_new(NULL);
    char text[512];
    int64_t value;

    dx_parse_statements(scope, dx_string("param signed k\ninput x: [n, 2*half + k]\n"
                                         "require n % 8 == 0, \"tiles\"\nguard half > 2\n"
                                         "output y = [[n - 8].numel, n % 4]\n"));
    dx_set_example(scope, expr_of("half"), 3);
    dx_scope *copy = dx_scope_copy(other, scope);
    dx_print_scope(copy, text, sizeof text);
    ck_assert_str_eq(text, source_of(scope));
    ck_assert_uint_eq(dx_guard_count(copy), dx_guard_count(scope));

    dx_context_reset(cx);
    dx_specialize(copy, dx_parse(copy, dx_string("half + y.d1")), dx_string(NULL), &value);
    ck_assert_int_eq(value, 3);
    ck_assert_int_eq(dx_add_output(copy, dx_string("y"), dx_constant(other, 1)), DX_ERROR_NAME);
    dx_take_error(other, NULL);
    ck_assert_ptr_null(dx_scope_copy(other, scope));
    ck_assert_int_eq(dx_take_error(other, NULL), DX_ERROR_HANDLE);
    dx_scope_free(copy);
    dx_context_free(other);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, maps_guards_outputs_and_expressions);
    tcase_add_test(tests, lasts_with_its_facts_and_examples);
    tcase_add_test(tests, refuses_a_wrong_map_and_changes_nothing);
    tcase_add_loop_test(tests, requires_again_of_an_input_that_is_declared, 0,
                        COUNT(declared_inputs));
    tcase_add_test(tests, copies_a_scope_into_another_context);
}
