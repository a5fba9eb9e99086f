#include "policy/guards.h"
#include "scope/example.h"
#include "support/fixture.h"
#include "support/query.h"

static const struct {
    const char *clauses, *message;
} refusals[] = {
    {"n given n > 5, n < 3", "n < 3 contradicts n > 5"},
    {"n given n < 0", "n < 0 can never hold"},
    {"n given a < b, m > 7, b < c, k % 2 == 0, c < a", "c < a contradicts a < b, b < c"},
    {"n given n % 4 == 0, n <= 100, n % 6 == 3", "n % 6 == 3 contradicts n % 4 == 0"},
    {"n given n = 3, n % 2 == 0", "n % 2 == 0 does not hold: the sides are 1 and 0, where n = 3"},
    {"n given n = 9, 1 <= n <= 4",
     "1 <= n and n <= 4 does not hold at n <= 4: the sides are 9 and 4, where n = 9"},
    {"n given n = 3, n + m < 2", "n + m < 2 can never hold, where n = 3"},
    {"n given 1 // 0 > 0",
     "1 // 0 > 0 does not hold: the sides are ? and 0; division by zero: 1 // 0"},
    {"n given n % (m - m) > 0", "division by zero: m - m is zero, in 0 % 0"},
    {"n given 2 ** -1 > 0", "the sides are ? and 0; 2 ** -1 has a negative exponent"},
    {"n given m == 0, n // m > 0", "n // m > 0 contradicts m == 0"},
};

START_TEST(explains_a_refused_fact)
{
    const char *answer = bounded(refusals[_i].clauses);

    ck_assert_msg(strstr(answer, refusals[_i].message), "%s", answer);
}
END_TEST

static dx_error error;

static dx_id node_of(const char *text)
{
    return dx_unwrap(cx, expr_of(text));
}

static void give_example(const char *variable, int64_t value)
{
    dx_set_example(scope, expr_of(variable), value);
}

static const struct {
    const char *condition;
    dx_status status;
    size_t recorded;
} requirements[] = {
    {"n + 1 > 0", DX_OK, 0},
    {"n > 0", DX_OK, 1},
    {"n < 0", DX_ERROR_REQUIREMENT, 0},
    {"n // m >= 0", DX_OK, 1}, /* true wherever it has a value, but `m` may be 0 */
    {"n // (m + 1) >= 0", DX_OK, 0},
    {"m == 0 or n // m >= 0", DX_OK, 0},
    {"n // m < 0", DX_ERROR_REQUIREMENT, 0},
    {"n // 0 >= 0", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"2 ** 70 > 0", DX_ERROR_OVERFLOW, 0},
};

START_TEST(proves_refutes_or_records)
{
    dx_status (*add)(dx_scope *, dx_expr, dx_text) = _i % 2 ? dx_require : dx_add_decision;

    ck_assert_int_eq(add(scope, expr_of(requirements[_i / 2].condition), dx_string("")),
                     requirements[_i / 2].status);
    refusal(requirements[_i / 2].status);
    ck_assert_uint_eq(dx_guard_count(scope), requirements[_i / 2].recorded);
}
END_TEST

START_TEST(records_every_fact_and_assumes_every_guard)
{
    dx_assume(scope, expr_of("n >= 0"));
    dx_require(scope, expr_of("n > 5"), dx_string(""));
    ck_assert_int_eq(dx_require(scope, expr_of("n > 4"), dx_string("")), DX_OK);
    ck_assert_uint_eq(dx_guard_count(scope), 2);
    ck_assert_int_eq(dx_assume(scope, expr_of("n == 2")), DX_ERROR_CONTRADICTION);
    dx_take_error(cx, &error);
    ck_assert_int_eq(error.guard, 1);
    ck_assert_uint_eq(dx_guard_count(scope), 2);
}
END_TEST

START_TEST(refuses_what_is_false_on_the_examples)
{
    give_example("n", 6);
    dx_require(scope, expr_of("n % 4 == 0"), dx_string("heads"));
    ck_assert_int_eq(dx_take_error(cx, &error), DX_ERROR_REQUIREMENT);
    ck_assert_str_eq(error.message,
                     "heads: n % 4 == 0 does not hold: the sides are 2 and 0, on the "
                     "example n = 6");
    ck_assert_int_eq(error.values[0], 2);
    ck_assert_int_eq(dx_require(scope, expr_of("n % 3 == 0"), dx_string("")), DX_OK);
    ck_assert_uint_eq(dx_guard_count(scope), 1);
}
END_TEST

START_TEST(fills_in_a_guards_message)
{
    dx_id values[] = {node_of("[n, 2 + 2]"), node_of("in0"), node_of("n + 1")};
    dx_guard guard = {.condition = node_of(_i ? "n == 0" : "n < 0"),
                      .kind = DX_GUARD_REQUIREMENT,
                      .code = DX_ERROR_SHAPE,
                      .message = dx_string("{} {{} {} {}"),
                      .values = values,
                      .value_count = COUNT(values),
                      .axis = 1};

    give_example("n", 6);
    ck_assert(!dx_add_guard(scope, guard));
    ck_assert_int_eq(dx_take_error(cx, &error), DX_ERROR_SHAPE);
    ck_assert_str_eq(error.message, _i ? "[6, 4] {} in0 7" : "[n, 4] {} in0 n + 1");
    ck_assert_int_eq(error.axis, 1);
}
END_TEST

static const struct {
    const char *text;
    dx_status status;
    int64_t value;
} examples[] = {
    {"n * 2", DX_OK, 12},
    {"floor(n / 4)", DX_OK, 1},
    {"n + m", DX_ERROR_UNDECIDED, 0},
    {"n if n > 1 else m", DX_OK, 6},
    {"m > 1 or n > 1", DX_OK, 1},
    {"n // (n - 6)", DX_ERROR_DIVISION_BY_ZERO, 0},
    {"n // (n - 6) > 0 and n < 6", DX_OK, 0},
    {"n // (n - 6) > 0 and m < 6", DX_ERROR_UNDECIDED, 0},
    {"n ** 40", DX_ERROR_OVERFLOW, 0},
};

START_TEST(evaluates_on_the_examples)
{
    int64_t value;
    dx_id missing = 0;

    give_example("n", 6);
    ck_assert_int_eq(dx_example_value(scope, node_of(examples[_i].text), &value, &missing),
                     examples[_i].status);
    ck_assert_int_eq(value, examples[_i].value);
    ck_assert_uint_eq(missing, examples[_i].status == DX_ERROR_UNDECIDED ? node_of("m") : 0);
}
END_TEST

START_TEST(follows_examples_as_they_change)
{
    dx_id sum = node_of("n + 1"), missing;
    int64_t value;

    ck_assert_int_eq(dx_example_value(scope, sum, &value, &missing), DX_ERROR_UNDECIDED);
    dx_push(scope);
    give_example("n", 5);
    dx_example_value(scope, sum, &value, &missing);
    ck_assert_int_eq(value, 6);
    dx_pop(scope);
    ck_assert_int_eq(dx_example_value(scope, sum, &value, &missing), DX_ERROR_UNDECIDED);
    give_example("n", 1);
    dx_example_value(scope, sum, &value, &missing);
    ck_assert_int_eq(value, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, explains_a_refused_fact, 0, COUNT(refusals));
    tcase_add_loop_test(tests, proves_refutes_or_records, 0, 2 * COUNT(requirements));
    tcase_add_test(tests, records_every_fact_and_assumes_every_guard);
    tcase_add_test(tests, refuses_what_is_false_on_the_examples);
    tcase_add_loop_test(tests, fills_in_a_guards_message, 0, 2);
    tcase_add_loop_test(tests, evaluates_on_the_examples, 0, COUNT(examples));
    tcase_add_test(tests, follows_examples_as_they_change);
}
