/* Scopes through the C API: extensions, failed calls, lifetimes, bindings and signatures. */
#include "support/fixture.h"

static dx_expr symbol(const char *name)
{
    return dx_symbol(cx, dx_string(name));
}

static const char *simplest(const char *text)
{
    return printed(dx_simplify(scope, expr_of(text)));
}

START_TEST(drops_an_extension)
{
    dx_assume(scope, expr_of("a <= 100"));
    ck_assert_int_eq(dx_push(scope), DX_OK);
    dx_assume(scope, expr_of("a < 8 and b == a and c % 4 == 0"));
    dx_bind_symbol(scope, symbol("d"), 3);
    ck_assert_str_eq(simplest("b % 8 + c % 2 + d"), "a + 3");
    ck_assert_int_eq(dx_pop(scope), DX_OK);

    ck_assert_str_eq(simplest("b % 8 + c % 2 + d"), "b % 8 + c % 2 + d");
    ck_assert_str_eq(simplest("min(a, 100)"), "a");
    ck_assert_uint_eq(dx_guard_count(scope), 1);
    dx_pop(scope);
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT), "dx_pop has no dx_push to match");
}
END_TEST

START_TEST(undoes_a_failed_call)
{
    dx_expr sizes[] = {symbol("n"), dx_mul(cx, symbol("p"), symbol("q"))};

    ck_assert(!dx_is_valid(dx_add_input(scope, dx_string("x"), dx_list(cx, sizes, 2))));
    ck_assert_int_eq(dx_assume(scope, dx_boolean(cx, true)), DX_ERROR_NAME);
    ck_assert_str_eq(refusal(DX_ERROR_NAME),
                     "an axis may introduce one new name, but `p * q` has both `p` and `q`");

    ck_assert(dx_is_valid(dx_add_parameter(scope, dx_string("n"), true)));
    ck_assert(
        dx_is_same(dx_add_input(scope, dx_string("x"), dx_list(cx, sizes, 1)), dx_input(cx, 0)));
    ck_assert_str_eq(simplest("abs(n)"), "n");
}
END_TEST

START_TEST(takes_facts_and_bindings_in_either_order)
{
    dx_assume(scope, expr_of("m <= n and k <= in0.shape[-1]"));
    ck_assert_int_eq(dx_bind_symbol(scope, symbol("n"), 3), DX_OK);
    ck_assert_int_eq(dx_bind_input(scope, 0, (dx_dims){(int64_t[]){DX_DYNAMIC, 5}, 2}), DX_OK);
    ck_assert_str_eq(simplest("m // 4 + k // 6 + in0.numel"), "in0.d0 * 5");

    dx_bind_symbol(scope, symbol("m"), 4);
    ck_assert_str_eq(refusal(DX_ERROR_CONTRADICTION),
                     "m = 4 contradicts the facts and guards on it");
    dx_bind_symbol(scope, symbol("n"), 4);
    ck_assert_str_eq(refusal(DX_ERROR_CONTRADICTION), "n = 4 contradicts n = 3");
}
END_TEST

START_TEST(narrows_an_input_whose_rank_is_known)
{
    dx_parse_statements(scope, dx_string("input x: [b, 2*half, ?, 8]\ninput y: [half]"));
    dx_push(scope);
    ck_assert_int_eq(dx_bind_input(scope, 0, (dx_dims){(int64_t[]){DX_DYNAMIC, 6, 5, 8}, 4}),
                     DX_OK);
    ck_assert_uint_eq(dx_guard_count(scope), 2);
    ck_assert_str_eq(simplest("[b, y.d0, x.d2]"), "[b, 3, 5]");
    dx_pop(scope);

    const int64_t misfits[][4] = {{1, 7, 5, 8}, {1, 6, 5, 9}};
    for (size_t i = 0; i < 2; i++) {
        dx_bind_input(scope, 0, (dx_dims){misfits[i], 4});
        ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_CONTRADICTION);
        ck_assert_uint_eq(dx_guard_count(scope), 0);
    }
}
END_TEST

START_TEST(refuses_bad_bindings)
{
    int64_t sizes[DX_MAX_RANK + 1] = {2, -3};

    dx_bind_symbol(scope, expr_of("n + 1"), 3);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE), "cannot bind `n + 1`: it is not a symbol");
    dx_bind_symbol(scope, expr_of("n < 1"), 3);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE),
                     "bind_symbol needs an integer, but `n < 1` is a condition");
    dx_bind_symbol(scope, (dx_expr){0}, 3);
    ck_assert_str_eq(refusal(DX_ERROR_HANDLE), "bind_symbol was given an invalid expression");
    dx_bind_input(scope, 0, (dx_dims){sizes, 2});
    ck_assert_str_eq(refusal(DX_ERROR_SHAPE), "axis 1 of in0 has the negative size -3");
    dx_bind_input(scope, 0, (dx_dims){sizes, DX_MAX_RANK + 1});
    ck_assert_str_eq(refusal(DX_ERROR_LIMIT), "in0 has rank 65, but the limit is 64 (DX_MAX_RANK)");
    expr_of("in0.d2");
    dx_bind_input(scope, 0, (dx_dims){sizes, 1});
    ck_assert_str_eq(refusal(DX_ERROR_RANK), "in0 has rank 1, but its axes need rank 3");
    dx_add_parameter(scope, dx_string("n"), true);
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "cannot declare `n`: the name is already in use");
}
END_TEST

START_TEST(keeps_the_checks_of_what_it_simplifies_away)
{
    dx_expr sizes[] = {dx_sub(cx, symbol("n"), dx_constant(cx, 5)), dx_dim(cx, dx_input(cx, 0), 2)};
    dx_expr zero = dx_mul(cx, dx_numel(cx, dx_list(cx, sizes, 2)), dx_constant(cx, 0));
    int64_t dims[] = {1, 1, 1}, work[64], small = 4, large = 5;

    dx_add_output(scope, dx_string(""), dx_simplify(scope, zero));
    dx_program *program = dx_compile(scope);
    ck_assert_int_eq(dx_accepts(program, &(dx_dims){dims, 3}, 1, &large, 1, work, 64), DX_OK);
    ck_assert_int_eq(dx_accepts(program, &(dx_dims){dims, 3}, 1, &small, 1, work, 64),
                     DX_ERROR_SHAPE);
    ck_assert_int_ne(dx_accepts(program, &(dx_dims){dims, 2}, 1, &large, 1, work, 64), DX_OK);
    dx_program_free(program);
}
END_TEST

START_TEST(lists_its_outputs)
{
    dx_text name, origin = {0};

    dx_parse_statements(scope, dx_string("param n\noutput n = n + 1"));
    dx_add_output(scope, dx_string(NULL), expr_of("[n]"));
    ck_assert_uint_eq(dx_scope_output_count(scope), 2);
    ck_assert(dx_is_same(dx_get_output(scope, 0, &name), expr_of("n + 1")));
    ck_assert_str_eq(name.data, "n");
    ck_assert(dx_is_same(dx_get_output(scope, 1, NULL), expr_of("[n]")));

    ck_assert(!dx_is_valid(dx_get_output(scope, 2, &name)));
    ck_assert(!dx_is_valid(dx_get_guard(scope, 0, NULL, &origin)));
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT), "there is no output 2: the scope has 2");
    ck_assert_str_eq(name.data, "");
    ck_assert_str_eq(origin.data, "");
}
END_TEST

START_TEST(lists_its_guards)
{
    dx_guard_kind kind;
    dx_text origin;

    dx_add_decision(scope, expr_of("n > 4"), dx_string("model.py:3"));
    ck_assert(dx_is_same(dx_get_guard(scope, 0, &kind, &origin), expr_of("n > 4")));
    ck_assert_int_eq(kind, DX_GUARD_DECISION);
    ck_assert_str_eq(origin.data, "model.py:3");
    ck_assert(!dx_is_valid(dx_get_guard(scope, 1, NULL, NULL)));
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT), "there is no guard 1: the scope has 1");
}
END_TEST

START_TEST(follows_a_long_chain_of_equalities)
{
    enum { LENGTH = 500 };
    bool is_equal = false;

    for (size_t i = LENGTH; i > 0; i--)
        dx_assume(scope,
                  dx_eq(cx, dx_dim(cx, dx_input(cx, i), 0), dx_dim(cx, dx_input(cx, i - 1), 0)));
    dx_prove_equal(scope, expr_of("in0.d0"), expr_of("in500.d0"), &is_equal);
    ck_assert(is_equal);
}
END_TEST

START_TEST(forgets_short_spellings_with_their_facts)
{
    dx_expr chain = expr_of("min(n, 7)");
    bool is_proved = true;

    for (int i = 0; i < 400; i++)
        chain = dx_add(cx, chain, dx_constant(cx, 1));
    dx_expr claim = dx_eq(cx, chain, expr_of("n + 400"));
    dx_push(scope);
    dx_assume(scope, expr_of("n <= 7"));
    ck_assert_int_eq(dx_require(scope, claim, dx_string("")), DX_OK);
    ck_assert_uint_eq(dx_guard_count(scope), 1);
    dx_pop(scope);
    dx_prove_true(scope, claim, &is_proved);
    ck_assert(!is_proved);
}
END_TEST

START_TEST(outlives_its_context_but_not_a_reset)
{
    dx_context *other = dx_context_new(NULL);
    dx_scope *stale = dx_scope_new(other);

    dx_context_reset(other);
    ck_assert_int_eq(dx_push(stale), DX_ERROR_HANDLE);
    ck_assert_int_eq(dx_take_error(other, NULL), DX_ERROR_HANDLE);
    dx_scope *orphan = dx_scope_new(other);
    dx_context_free(other);
    dx_scope_free(stale);
    ck_assert(dx_is_valid(dx_simplify(orphan, dx_parse(orphan, dx_string("n + n")))));
    dx_scope_free(orphan);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, drops_an_extension);
    tcase_add_test(tests, undoes_a_failed_call);
    tcase_add_test(tests, takes_facts_and_bindings_in_either_order);
    tcase_add_test(tests, narrows_an_input_whose_rank_is_known);
    tcase_add_test(tests, refuses_bad_bindings);
    tcase_add_test(tests, keeps_the_checks_of_what_it_simplifies_away);
    tcase_add_test(tests, lists_its_outputs);
    tcase_add_test(tests, lists_its_guards);
    tcase_add_test(tests, follows_a_long_chain_of_equalities);
    tcase_add_test(tests, forgets_short_spellings_with_their_facts);
    tcase_add_test(tests, outlives_its_context_but_not_a_reset);
}
