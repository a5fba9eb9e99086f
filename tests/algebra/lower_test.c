#include "scope/lower.h"
#include "support/fixture.h"
#include "support/generate.h"
#include "support/query.h"
#include "support/reference.h"

static const struct {
    const char *query, *expected;
} lowerings[] = {
    {"a * 2 + in0.d1", "a * 2 + in0.d1"},
    {"floor(h/2 - 1/2)", "(h - 1) // 2"},
    {"ceil(n/1)", "n"},
    {"ceil(n/6 + n/4)", "ceildiv(2 * n + 3 * n, 12)"},
    {"floor(n * (4/6))", "2 * n // 3"},
    {"floor(n / 4611686018427387904 * 2305843009213693952)", "n // 2"},
    {"7/2 + 1/2", "4"},
    {"n / 2", "exactdiv(n, 2)"},
    {"trunc(n / 2)", "n // 2 if n >= 0 else ceildiv(n, 2)"},
    {"n / 2 < m / 3", "3 * n < 2 * m"},
    {"n / m < 2", "(n - 2 * m) // m < 0"},
    {"2 ** (n / 2)", "2 ** exactdiv(n, 2)"},
    {"a + b given a = 3", "3 + b"},
    {"[a, b].shape[-1] + [a].rank", "b + 1"},
    {"[a, 1, b].numel", "a * b"},
    {"[4611686018427387904, 4, 0].numel", "0"},
    {"[].numel", "1"},
    {"in0 given in0 = [?, 4]", "[in0.d0, 4]"},
    {"in0.shape[-2] + in0.numel + in0.rank given in0 = [?, 4]", "in0.d0 + in0.d0 * 4 + 2"},
    {"in0.shape[-2] + in0.numel + in0.rank", "in0.shape[-2] + in0.numel + in0.rank"},
    {"a > 0 and 6 // a > 1", "a > 0 and 6 // a > 1"},
    {"6 // a > 1 and a > 0", "a > 0 and 6 // a > 1"},
};

START_TEST(lowers)
{
    ck_assert_str_eq(printed(dx_lower(scope, expr_of(lowerings[_i].query))),
                     lowerings[_i].expected);
}
END_TEST

static const char *const failures[] = {
    "1/0 < 2",           "0/0 < 2",
    "1/0 == 1/0",        "1/(1/0)",
    "(1/0)**0",          "floor(0*(1/0))",
    "min(1/0, 2)",       "1 // (1/0)",
    "align(1, 1/-2)",    "(1/2) ** (1/2)",
    "[1 // 0, 3].d1",    "[7/2].rank",
    "[1 // 0, 0].numel", "x / y < 2 given x = 0, y = 0",
};

START_TEST(keeps_arithmetic_errors)
{
    dx_expr e = dx_parse(scope, dx_string(failures[_i]));
    int64_t value;

    if (dx_is_valid(e))
        e = dx_lower(scope, e);
    if (dx_take_error(cx, NULL) == DX_OK)
        ck_assert_int_eq(reference_evaluate(cx, e, (reference_point){0}, &value),
                         REFERENCE_NO_VALUE);
    ck_assert_int_eq(strncmp(evaluated(failures[_i]), "error: ", 7), 0);
}
END_TEST

START_TEST(follows_bindings_as_they_come_and_go)
{
    dx_expr e = expr_of("[n, in0.numel].numel");

    ck_assert_str_eq(printed(dx_lower(scope, e)), "n * in0.numel");
    for (int64_t n = 2; n < 4; n++) {
        dx_push(scope);
        dx_bind_input(scope, 0, (dx_dims){(int64_t[]){5}, 1});
        ck_assert_str_eq(printed(dx_lower(scope, e)), "n * 5");
        dx_bind_symbol(scope, expr_of("n"), n);
        ck_assert_str_eq(printed(dx_lower(scope, e)), n == 2 ? "2 * 5" : "3 * 5");
        dx_pop(scope);
        ck_assert_str_eq(printed(dx_lower(scope, e)), "n * in0.numel");
    }
}
END_TEST

START_TEST(binds_a_name_inside_a_signature)
{
    dx_expr n = dx_add_parameter(scope, dx_string("n"), false);
    dx_expr x = dx_add_input(scope, dx_string("x"), expr_of("[2 * n, ?]"));

    dx_bind_symbol(scope, n, 3);
    ck_assert_str_eq(printed(dx_lower(scope, x)), "[2 * 3, in0.d1]");
}
END_TEST

START_TEST(keeps_its_work_when_a_new_tensor_is_traced)
{
    const dx_dims example = {(int64_t[]){2}, 1};
    dx_expr e = dx_numel(cx, dx_trace_tensor(scope, 0, example));

    dx_lower(scope, e);
    dx_trace_tensor(scope, 1, example);
    dx_bind_input(scope, 0, example);
    ck_assert_uint_ne(dx_map_get(&scope->lowered, dx_unwrap(cx, e)), 0);
}
END_TEST

START_TEST(lowers_a_deep_graph)
{
    dx_expr half = expr_of("n / 2"), e = half;

    for (int i = 0; i < 100000; i++)
        e = dx_add(cx, e, half);
    ck_assert_int_eq(dx_kind_of(cx, dx_lower(scope, dx_floor(cx, e))), DX_KIND_FLOORDIV);
}
END_TEST

static void check_truth(dx_id condition, reference_point point, bool expected, dx_expr e)
{
    int64_t value;
    reference_outcome outcome = reference_evaluate(cx, dx_wrap(cx, condition), point, &value);

    if (outcome == REFERENCE_NO_VALUE || (outcome == REFERENCE_VALUE && value != expected))
        ck_abort_msg("the condition on %s is wrong", printed(e));
}

static bool is_core(dx_expr e)
{
    for (size_t i = 0; i < dx_operand_count(cx, e); i++)
        if (!is_core(dx_operand(cx, e, i)))
            return false;
    return dx_kind_of(cx, e) <= DX_KIND_SELECT;
}

/* In the core kinds if that can be done. */
static dx_expr lowered_for_host(dx_expr e)
{
    dx_expr lowered = dx_lower(scope, e);

    if (dx_is_valid(lowered)) {
        ck_assert(is_core(lowered));
        return lowered;
    }
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_TYPE), "extended lowering"));
    return dx_lower_extended(scope, e);
}

START_TEST(expands_what_has_a_short_form_in_the_core)
{
    ck_assert_str_eq(printed(dx_lower(scope, expr_of("n >> 2 | 1"))), "n // 4 // 2 * 2 + 1");
    ck_assert(is_core(dx_lower(scope, expr_of("(n << k) + (n >> k) + xor(n, 85) + isqrt(17)"))));
    ck_assert(!dx_is_valid(dx_lower(scope, expr_of("[1, isqrt(n) + 1]"))));
    ck_assert_str_eq(refusal(DX_ERROR_TYPE), "lower cannot write `isqrt(n)` in the core kinds: "
                                             "extended lowering gives a wider set");
    ck_assert_str_eq(printed(dx_lower_extended(scope, expr_of("isqrt(n >> 1)"))), "isqrt(n // 2)");
}
END_TEST

/* Says whether neither form overflowed, so that they could be compared. */
static bool check_lowered_at(dx_expr e, reference_point point)
{
    dx_id lowered = dx_lower_node(scope, dx_unwrap(cx, e));
    int64_t expected, value;
    reference_outcome written = reference_evaluate(cx, e, point, &expected);
    reference_outcome outcome = reference_left_to_right(cx, lowered_for_host(e), point, &value);

    if (written == REFERENCE_OVERFLOW || outcome == REFERENCE_OVERFLOW)
        return false;
    if (outcome != written || value != expected)
        ck_abort_msg("%s at a=%" PRId64 ", b=%" PRId64 " is %" PRId64 ", not %" PRId64, printed(e),
                     point.values[0], point.values[1], value, expected);
    check_truth(dx_has_value(cx, lowered), point, written == REFERENCE_VALUE, e);
    if (dx_type_of(cx, e) == DX_TYPE_CONDITION)
        check_truth(dx_holds(cx, lowered), point, written == REFERENCE_VALUE && expected, e);
    return true;
}

START_TEST(random_expressions_keep_their_values_and_errors)
{
    dx_expr variables[] = {dx_add_parameter(scope, dx_string("a"), true),
                           dx_add_parameter(scope, dx_string("b"), true)};
    unsigned options = _i == 0 ? GENERATE_ALL - GENERATE_EXTREMES : GENERATE_ALL;
    generator g = {cx, 2, options, variables, COUNT(variables), {0}};
    int compared = 0;

    for (int i = 0; i < 3000; i++) {
        dx_expr e = i % 2 ? generate_number(&g, 3) : generate_condition(&g, 4);
        for (int j = 0; j < 5; j++) {
            int64_t values[2];
            values[0] = generate_value(&g);
            values[1] = generate_value(&g);
            compared += check_lowered_at(e, (reference_point){variables, values, 2});
        }
    }
    ck_assert_int_gt(compared, 5000);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, lowers, 0, COUNT(lowerings));
    tcase_add_loop_test(tests, keeps_arithmetic_errors, 0, COUNT(failures));
    tcase_add_test(tests, follows_bindings_as_they_come_and_go);
    tcase_add_test(tests, binds_a_name_inside_a_signature);
    tcase_add_test(tests, keeps_its_work_when_a_new_tensor_is_traced);
    tcase_add_test(tests, expands_what_has_a_short_form_in_the_core);
    tcase_add_test(tests, lowers_a_deep_graph);
    tcase_add_loop_test(tests, random_expressions_keep_their_values_and_errors, 0, 2);
}
