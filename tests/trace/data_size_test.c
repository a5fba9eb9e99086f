#include <stdio.h>
#include <string.h>

#include "support/fixture.h"
#include "support/generate.h"
#include "support/reference.h"

static void declare_size(const char *name, const char *low, const char *high)
{
    dx_expr least = expr_of(low);
    dx_add_data_size(scope, dx_string(name), least, expr_of(high));
}

static const struct {
    const char *text, *bound;
} bounds[] = {
    {"n + 1", "n + 1"},
    {"in0", "in0"},
    {"u", "n"},
    {"v", "n"},
    {"[u, 3]", "[n, 3]"},
    {"[u, m].numel", "m * n"},
    {"m - v", "m - 1"},
    {"u - u", "0"},
    {"ceildiv(u, 4)", "ceildiv(n, 4)"},
    {"u % 4", "min(n, 3)"},
    {"m // v", "m"},
    {"next_power_of_2(u)", "next_power_of_2(n)"},
    {"min(free, m)", "m"},
    {"small", "min(n, 8)"},
    {"u if m > 2 else 0", "n if m > 2 else 0"},
};

START_TEST(bounds_by_the_inputs)
{
    bool is_equal;

    declare_size("u", "0", "n");
    declare_size("v", "1", "u");
    declare_size("free", "0", "9223372036854775807");
    declare_size("small", "0", "n");
    dx_assume(scope, expr_of("small <= 8"));
    dx_expr bound = dx_upper_bound(scope, expr_of(bounds[_i].text));
    dx_prove_equal(scope, bound, expr_of(bounds[_i].bound), &is_equal);
    ck_assert_msg(is_equal, "%s", printed(bound));
}
END_TEST

static const struct {
    const char *fact, *text, *bound;
} bounds_without_m[] = {
    {"m <= 20", "m * n", "20 * n"},        {"m <= 20", "[x.d0, x.d1, 3]", "[20, n, 3]"},
    {"4 <= m <= 20", "n // m", "n // 4"},  {"m + k <= 20", "align(m * n, 64)", "align(20 * n, 64)"},
    {"2 * m <= k", "m * n", "k // 2 * n"}, {"m <= 20", "u + k", "20 * n + k"},
    {"m >= 3", "n - m", "n - 3"},          {"m >= 3", "n + 1", "n + 1"},
};

START_TEST(bounds_without_a_size_on_request)
{
    bool is_equal;

    dx_parse_statements(scope, dx_string("input x: [m, n]\nparam k\nparam data u <= m * n"));
    dx_assume(scope, expr_of(bounds_without_m[_i].fact));
    dx_expr axis = expr_of("x.d0"), e = expr_of(bounds_without_m[_i].text);
    dx_expr bound = dx_upper_bound_without(scope, e, &axis, 1);
    dx_prove_equal(scope, bound, expr_of(bounds_without_m[_i].bound), &is_equal);
    ck_assert_msg(is_equal, "%s", printed(bound));
}
END_TEST

START_TEST(does_without_only_a_size_that_has_a_bound)
{
    dx_parse_statements(scope, dx_string("input x: [?, ?]\nrequire x.d0 <= 20"));
    dx_expr axes[] = {expr_of("x.d0"), expr_of("x.d1")}, count = expr_of("x.numel");

    ck_assert_str_eq(printed(dx_upper_bound_without(scope, count, axes, 1)), "20 * in0.d1");
    dx_upper_bound_without(scope, count, axes, 2);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_UNDECIDED), "must do without"));
    dx_upper_bound_without(scope, count, &count, 1);
    refusal(DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(bounds_by_a_number)
{
    int64_t bytes;

    dx_assume(scope, expr_of("n <= 100"));
    declare_size("u", "0", "n");
    dx_most_bytes(scope, expr_of("[u, 2]"), 8, &bytes);
    ck_assert_int_eq(bytes, 1600);
    ck_assert_str_eq(printed(dx_upper_bound(scope, expr_of("u"))), "n");
}
END_TEST

/* Declares sizes of which each is at most one more than the last, and gives the bound of the end.
 */
static const char *bound_of_chain(const char *first, int count)
{
    dx_expr size = expr_of(first);

    for (int i = 0; i < count; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "s%d", i);
        size =
            dx_add_data_size(scope, dx_string(name), expr_of("0"), dx_add(cx, size, expr_of("1")));
    }
    return printed(dx_upper_bound(scope, size));
}

START_TEST(bounds_a_long_chain_by_what_is_known_now)
{
    declare_size("free", "0", "9223372036854775807");
    expr_of("n");
    dx_push(scope);
    ck_assert_str_eq(bound_of_chain("n", 300), "n + 300");
    dx_pop(scope);
    dx_push(scope);
    dx_assume(scope, expr_of("free <= 64"));
    ck_assert_str_eq(bound_of_chain("free", 200), "264");
    dx_assume(scope, expr_of("free <= 16"));
    ck_assert_str_eq(printed(dx_upper_bound(scope, expr_of("s199"))), "216");
    dx_pop(scope);
    ck_assert_str_eq(bound_of_chain("n", 200), "n + 200");
    dx_assume(scope, expr_of("n <= 9"));
    dx_expr n = expr_of("n");
    ck_assert_str_eq(printed(dx_upper_bound_without(scope, expr_of("s199"), &n, 1)), "209");
    dx_bind_symbol(scope, expr_of("n"), 7);
    ck_assert_str_eq(printed(dx_upper_bound(scope, expr_of("s199"))), "207");
}
END_TEST

START_TEST(refuses_bad_declarations_and_missing_bounds)
{
    declare_size("u", "0", "u");
    refusal(DX_ERROR_NAME);
    declare_size("v", "5", "4");
    refusal(DX_ERROR_CONTRADICTION);
    declare_size("v", "0", "9223372036854775807");
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    dx_upper_bound(scope, expr_of("2 * v"));
    refusal(DX_ERROR_UNDECIDED);
    dx_upper_bound(scope, expr_of("v > 1"));
    refusal(DX_ERROR_TYPE);
}
END_TEST

START_TEST(compiles_before_and_after)
{
    const dx_dims input = {(int64_t[]){10}, 1};
    const uint64_t id = 4;
    int64_t work[64];

    dx_expr x = dx_trace_tensor(scope, id, input);
    dx_map_inputs(scope, &id, 1);
    dx_program *before = dx_compile(scope);
    declare_size("u", "0", "tensor(4).numel");
    dx_add_output(scope, dx_string("zeros"), dx_sub(cx, dx_dim(cx, x, 0), expr_of("u")));
    dx_program *after = dx_compile(scope);

    ck_assert_int_eq(dx_run(before, &input, 1, NULL, 0, work, 64, NULL), DX_OK);
    ck_assert_int_eq(dx_run(after, &input, 1, (int64_t[]){3}, 1, work, 64, NULL), DX_OK);
    ck_assert_int_eq(dx_output_value(after, work, 0), 7);
    ck_assert_int_eq(dx_run(after, &input, 1, (int64_t[]){11}, 1, work, 64, NULL),
                     DX_ERROR_REQUIREMENT);
    dx_program_free(before);
    dx_program_free(after);
}
END_TEST

/* The bound is evaluated at a point that has only `n`, so it cannot use the others. */
static void check_bound_everywhere(dx_expr e, dx_expr bound, const dx_expr *variables)
{
    for (int64_t i = 0; i < 125; i++) {
        int64_t values[] = {i / 25, i / 5 % 5, i % 5}, value, most;
        if (values[1] > values[0] || values[2] < 1 || values[2] > values[1] + 1 ||
            reference_evaluate(cx, e, (reference_point){variables, values, 3}, &value) !=
                REFERENCE_VALUE)
            continue;
        reference_outcome outcome =
            reference_evaluate(cx, bound, (reference_point){variables, values, 1}, &most);
        if (outcome == REFERENCE_NO_VALUE || (outcome == REFERENCE_VALUE && value > most))
            ck_abort_msg("%s passes its bound at n=%d, u=%d, v=%d", printed(e), (int)values[0],
                         (int)values[1], (int)values[2]);
    }
}

START_TEST(random_expressions_stay_within_their_bounds)
{
    if (_i == 0)
        declare_size("u", "0", "n");
    else
        dx_assume(scope, expr_of("u <= n"));
    declare_size("v", "1", "u + 1");
    dx_expr variables[] = {expr_of("n"), expr_of("u"), expr_of("v")};
    generator g = {cx, 4, GENERATE_ALL - GENERATE_EXTREMES, variables, COUNT(variables), {0}};
    int bounded = 0;

    for (int i = 0; i < 500; i++) {
        dx_expr e = generate_integer(&g, 3);
        dx_expr bound = dx_upper_bound_without(scope, e, &variables[1], (size_t)_i);
        if (dx_take_error(cx, NULL) == DX_OK) {
            check_bound_everywhere(e, bound, variables);
            bounded++;
        }
    }
    ck_assert_int_gt(bounded, 400);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, bounds_by_the_inputs, 0, COUNT(bounds));
    tcase_add_loop_test(tests, bounds_without_a_size_on_request, 0, COUNT(bounds_without_m));
    tcase_add_test(tests, does_without_only_a_size_that_has_a_bound);
    tcase_add_test(tests, bounds_by_a_number);
    tcase_add_test(tests, bounds_a_long_chain_by_what_is_known_now);
    tcase_add_test(tests, refuses_bad_declarations_and_missing_bounds);
    tcase_add_test(tests, compiles_before_and_after);
    tcase_add_loop_test(tests, random_expressions_stay_within_their_bounds, 0, 2);
}
