#include "support/fixture.h"

static const dx_text origin = {"f.py:1", 6};

static dx_expr trace_example(void)
{
    return dx_trace_tensor(scope, 7, (dx_dims){(int64_t[]){1, 0, 12, DX_DYNAMIC}, 4});
}

/* The latest guard, which must be a decision, or "" if there are just `count`. */
static const char *decision_after(size_t count)
{
    dx_guard_kind kind;
    dx_text text;

    if (dx_guard_count(scope) == count)
        return "";
    ck_assert_uint_eq(dx_guard_count(scope), count + 1);
    dx_expr condition = dx_get_guard(scope, count, &kind, &text);
    ck_assert_int_eq(kind, DX_GUARD_DECISION);
    ck_assert_str_eq(text.data, origin.data);
    return printed(condition);
}

static const struct {
    const char *text;
    int64_t value;
    const char *guard;
} decisions[] = {
    {"tensor(7).d0 == 1", 1, "tensor(7).d0 == 1"},
    {"tensor(7).d1 > 0", 0, "tensor(7).d1 <= 0"},
    {"not tensor(7).d2 > 3", 0, "tensor(7).d2 > 3"},
    {"tensor(7).d0 > 1 or tensor(7).d2 < 3", 0, "not (tensor(7).d0 > 1 or tensor(7).d2 < 3)"},
    {"tensor(7).d2 + 1 > 0", 1, ""},
    {"tensor(7).d2 % 2 == 2", 0, ""},
    {"tensor(7).rank == 4", 1, ""},
    {"u <= tensor(7).d2", 1, ""},
    {"u < 0", 0, ""},
    {"u + tensor(7).d2 > u + 3", 1, "u + tensor(7).d2 > u + 3"},
    {"tensor(7).d2 // 5", 2, "tensor(7).d2 // 5 == 2"},
    {"tensor(7).d2 / 4", 3, "tensor(7).d2 / 4 == 3"},
    {"tensor(7).d2 - tensor(7).d2", 0, ""},
    {"min(u, 0) + 4", 4, ""},
};

static dx_status decide(const char *text, int64_t *value)
{
    dx_expr e = expr_of(text);
    bool outcome;

    if (dx_type_of(cx, e) != DX_TYPE_CONDITION)
        return dx_specialize(scope, e, origin, value);
    dx_status status = dx_decide(scope, e, origin, &outcome);
    *value = outcome;
    return status;
}

static void declare_sizes(void)
{
    dx_expr high = dx_dim(cx, trace_example(), 2);
    dx_add_data_size(scope, dx_string("u"), dx_constant(cx, 0), high);
}

START_TEST(decides_once)
{
    int64_t value = -1;

    declare_sizes();
    for (int again = 0; again < 2; again++) {
        ck_assert_int_eq(decide(decisions[_i].text, &value), DX_OK);
        ck_assert_int_eq(value, decisions[_i].value);
        ck_assert_str_eq(decision_after(1), decisions[_i].guard);
    }
}
END_TEST

static const struct {
    const char *text;
    dx_status code;
    const char *part;
} undecided[] = {
    {"u + 1 > 3", DX_ERROR_UNDECIDED,
     "f.py:1: cannot decide `u + 1 > 3`: `u` depends on data and is at least 0; the fact `u >= 3` "
     "or `u < 3` would settle it"},
    {"u", DX_ERROR_UNDECIDED, "a fact `u == N`"},
    {"tensor(7).d3 > 1", DX_ERROR_UNDECIDED, "`tensor(7).d3` has no example"},
    {"tensor(8).d0 > 1", DX_ERROR_UNDECIDED, "`tensor(8).d0` has no example"},
    {"6 // tensor(7).d1 > 1", DX_ERROR_DIVISION_BY_ZERO, "division by zero"},
    {"tensor(7).d2 / 5", DX_ERROR_DOMAIN, "not a whole number"},
};

START_TEST(refuses_to_guess)
{
    int64_t value;

    declare_sizes();
    ck_assert_int_eq(decide(undecided[_i].text, &value), undecided[_i].code);
    const char *message = refusal(undecided[_i].code);
    ck_assert_msg(strstr(message, undecided[_i].part), "%s", message);
    ck_assert_uint_eq(dx_guard_count(scope), 1);
}
END_TEST

START_TEST(tells_an_upper_bound_by_itself)
{
    int64_t value;

    dx_parse_statements(scope, dx_string("param signed k\nrequire k <= 5"));
    decide("k > 0", &value);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_UNDECIDED), "has no example and is at most 5;"));
}
END_TEST

/* On the example a = 2**62, b = 4, z = 0, where `open` has none. */
static const struct {
    const char *text;
    dx_status code;
} large_products[] = {
    {"[a, b, z].numel", DX_OK},
    {"[a, b, a, z, b].numel", DX_OK},
    {"z * (a * b * (b * a))", DX_OK},
    {"a ** 2 * z", DX_OK},
    {"(a * b if b > 1 else 1) * z", DX_OK},
    {"[a, b, open].numel", DX_ERROR_UNDECIDED},
    {"[a, b, z + 1].numel", DX_ERROR_OVERFLOW},
    {"(a * b + open) * z", DX_ERROR_OVERFLOW},
    {"a * b * (b // z) * z", DX_ERROR_OVERFLOW}, /* the first failure, as in a program */
};

START_TEST(lets_a_factor_of_zero_hide_an_overflowed_product)
{
    int64_t value = -1;

    dx_set_example(scope, expr_of("a"), INT64_C(1) << 62);
    dx_set_example(scope, expr_of("b"), 4);
    dx_set_example(scope, expr_of("z"), 0);
    ck_assert_int_eq(decide(large_products[_i].text, &value), large_products[_i].code);
    ck_assert_int_eq(value, 0);
    refusal(large_products[_i].code);
}
END_TEST

START_TEST(decides_once_it_has_the_fact_or_the_example)
{
    int64_t value;

    declare_sizes();
    dx_assume(scope, expr_of("u > 2"));
    ck_assert(decide("u + 1 > 3", &value) == DX_OK && value);
    ck_assert_str_eq(decision_after(2), "");
    dx_set_example(scope, expr_of("n"), 5);
    ck_assert(decide("n > 3", &value) == DX_OK && value);
    ck_assert_str_eq(decision_after(2), "n > 3");
}
END_TEST

START_TEST(solves_a_signature_for_the_example)
{
    int64_t value;

    dx_parse_statements(scope, dx_string("input x: [2*half + 1]"));
    dx_set_example(scope, expr_of("in0.d0"), 8);
    refusal(DX_ERROR_CONTRADICTION);
    dx_set_example(scope, expr_of("in0.d0"), 9);
    ck_assert(decide("half", &value) == DX_OK && value == 4);
}
END_TEST

START_TEST(refuses_examples)
{
    declare_sizes();
    ck_assert(dx_is_same(trace_example(), dx_tensor(cx, 7)));
    dx_trace_tensor(scope, 7, (dx_dims){(int64_t[]){2, 0, 12, 1}, 4});
    refusal(DX_ERROR_CONTRADICTION);
    dx_trace_tensor(scope, 7, (dx_dims){NULL, 3});
    refusal(DX_ERROR_RANK);
    dx_trace_tensor(scope, 8, (dx_dims){(int64_t[]){-2}, 1});
    refusal(DX_ERROR_SHAPE);
    dx_trace_tensor(scope, 8, (dx_dims){NULL, DX_MAX_RANK + 1});
    refusal(DX_ERROR_LIMIT);
    dx_set_example(scope, expr_of("u"), 1);
    refusal(DX_ERROR_ARGUMENT);
    dx_set_example(scope, expr_of("n + 1"), 1);
    refusal(DX_ERROR_TYPE);

    dx_require(scope, expr_of("tensor(9).d0 > 4"), origin);
    dx_trace_tensor(scope, 9, (dx_dims){(int64_t[]){4}, 1});
    refusal(DX_ERROR_REQUIREMENT);
    dx_require(scope, expr_of("tensor(7).d2 > 12"), origin);
    refusal(DX_ERROR_REQUIREMENT);
}
END_TEST

START_TEST(checks_an_earlier_guard_whenever_an_example_completes_it)
{
    dx_require(scope, expr_of("a + b < 10"), origin);
    ck_assert_int_eq(dx_set_example(scope, expr_of("a"), 4), DX_OK);
    ck_assert_int_eq(dx_set_example(scope, expr_of("unrelated"), 1), DX_OK);
    for (int attempt = 0; attempt < 2; attempt++) {
        dx_set_example(scope, expr_of("b"), 6);
        refusal(DX_ERROR_REQUIREMENT);
    }
    ck_assert_int_eq(dx_set_example(scope, expr_of("b"), 5), DX_OK);
}
END_TEST

START_TEST(checks_a_guard_that_takes_the_place_of_a_popped_one)
{
    dx_push(scope);
    dx_require(scope, expr_of("a < 10"), origin);
    ck_assert_int_eq(dx_set_example(scope, expr_of("unrelated"), 1), DX_OK);
    dx_pop(scope);
    dx_require(scope, expr_of("b < 10"), origin);
    dx_set_example(scope, expr_of("b"), 10);
    refusal(DX_ERROR_REQUIREMENT);
}
END_TEST

START_TEST(checks_a_guard_that_a_signature_gives_a_new_symbol)
{
    dx_require(scope, expr_of("in0.d0 < 10"), origin);
    ck_assert_int_eq(dx_set_example(scope, expr_of("unrelated"), 1), DX_OK);
    dx_add_input(scope, dx_string("x"), expr_of("[n]"));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_OK);
    dx_set_example(scope, expr_of("n"), 10);
    refusal(DX_ERROR_REQUIREMENT);
}
END_TEST

START_TEST(gives_the_example_without_a_guard)
{
    int64_t value = -1;

    declare_sizes();
    ck_assert_int_eq(dx_get_example(scope, expr_of(decisions[_i].text), &value), DX_OK);
    ck_assert_int_eq(value, decisions[_i].value);
    ck_assert_uint_eq(dx_guard_count(scope), 1);
}
END_TEST

START_TEST(has_no_example_where_it_cannot_decide)
{
    int64_t value = -1;

    declare_sizes();
    dx_get_example(scope, expr_of(undecided[_i].text), &value);
    refusal(undecided[_i].code);
    ck_assert_int_eq(value, 0);
}
END_TEST

START_TEST(takes_the_fallback_only_without_a_proof_or_an_example)
{
    bool fallback = _i, outcome;

    declare_sizes();
    dx_decide_or(scope, expr_of("u > 3"), fallback, origin, &outcome);
    ck_assert(outcome == fallback);
    dx_decide_or(scope, expr_of("u > tensor(7).d2"), fallback, origin, &outcome);
    ck_assert(!outcome);
    ck_assert_str_eq(decision_after(1), "");
    dx_decide_or(scope, expr_of("tensor(7).d2 > 3"), fallback, origin, &outcome);
    ck_assert(outcome);
    ck_assert_str_eq(decision_after(1), "tensor(7).d2 > 3");
    dx_decide_or(scope, expr_of("6 // tensor(7).d1 > 1"), fallback, origin, &outcome);
    refusal(DX_ERROR_DIVISION_BY_ZERO);
}
END_TEST

static const struct {
    const char *text;
    dx_truth truth;
} truths[] = {
    {"u <= tensor(7).d2", DX_TRUE},
    {"u > tensor(7).d2", DX_FALSE},
    {"tensor(7).d2 == 12", DX_UNKNOWN},
    {"u // tensor(7).d2 >= 0", DX_UNKNOWN},
};

START_TEST(proves_or_refutes)
{
    dx_truth truth;

    declare_sizes();
    dx_prove_or_refute(scope, expr_of(truths[_i].text), &truth);
    ck_assert_int_eq(truth, truths[_i].truth);
    ck_assert_uint_eq(dx_guard_count(scope), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, gives_the_example_without_a_guard, 0, COUNT(decisions));
    tcase_add_loop_test(tests, has_no_example_where_it_cannot_decide, 0, COUNT(undecided));
    tcase_add_loop_test(tests, takes_the_fallback_only_without_a_proof_or_an_example, 0, 2);
    tcase_add_loop_test(tests, proves_or_refutes, 0, COUNT(truths));
    tcase_add_loop_test(tests, decides_once, 0, COUNT(decisions));
    tcase_add_loop_test(tests, refuses_to_guess, 0, COUNT(undecided));
    tcase_add_loop_test(tests, lets_a_factor_of_zero_hide_an_overflowed_product, 0,
                        COUNT(large_products));
    tcase_add_test(tests, tells_an_upper_bound_by_itself);
    tcase_add_test(tests, decides_once_it_has_the_fact_or_the_example);
    tcase_add_test(tests, solves_a_signature_for_the_example);
    tcase_add_test(tests, refuses_examples);
    tcase_add_test(tests, checks_an_earlier_guard_whenever_an_example_completes_it);
    tcase_add_test(tests, checks_a_guard_that_takes_the_place_of_a_popped_one);
    tcase_add_test(tests, checks_a_guard_that_a_signature_gives_a_new_symbol);
}
