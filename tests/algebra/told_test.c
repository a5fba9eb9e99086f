/* What a scope was told, it knows, however much else it holds. And a bound name is gone. */
#include "support/fixture.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/random_scope.h"

static const dx_text origin = {"f.py:1", 6};

static dx_expr multiple_of_64(int64_t k)
{
    return dx_mul(cx, dx_constant(cx, 64), dx_constant(cx, k));
}

START_TEST(records_each_decision_of_a_cycle_once)
{
    dx_expr seq = expr_of("seq");
    bool outcome;

    dx_set_example(scope, seq, 5);
    for (int call = 0; call < 10000; call++)
        dx_decide(scope, dx_eq(cx, seq, multiple_of_64(1 + call % 33)), origin, &outcome);
    ck_assert(!outcome);
    ck_assert_uint_eq(dx_guard_count(scope), 33);
}
END_TEST

static const struct {
    const char *text;
    bool outcome;
} spellings[] = {
    {"n != 64 * 1", true},      {"n != 64", true},        {"n == 64", false},
    {"64 - n != 0", true},      {"not n == 128", true},   {"n == 64 or n == 128", false},
    {"n != 64 or m > 3", true}, {"m < n", true},          {"n <= m", false},
    {"n + 1 > m", true},        {"n * m != m * 7", true},
};

static void tell_a_crowd(const char *first)
{
    dx_expr n = expr_of("n"), m = expr_of("m");

    dx_assume(scope, expr_of(first));
    for (int k = 1; k < 200; k++) {
        dx_assume(scope, dx_ne(cx, n, multiple_of_64(k)));
        dx_assume(scope, dx_ne(cx, m, multiple_of_64(k)));
    }
}

START_TEST(knows_an_early_fact_in_a_crowd)
{
    bool outcome;

    tell_a_crowd("n > m and m * (n - 7) != 0");
    size_t count = dx_guard_count(scope);
    ck_assert_int_eq(dx_decide(scope, expr_of(spellings[_i].text), origin, &outcome), DX_OK);
    ck_assert(outcome == spellings[_i].outcome);
    ck_assert_uint_eq(dx_guard_count(scope), count);
}
END_TEST

START_TEST(simplifies_and_bounds_by_an_early_fact_in_a_crowd)
{
    dx_range range;

    tell_a_crowd("n > m and n * m <= 100000");
    ck_assert_str_eq(printed(dx_simplify(scope, expr_of("m if n != 64 else 0"))), "m");
    ck_assert_str_eq(printed(dx_simplify(scope, expr_of("min(n, m)"))), "m");
    dx_bounds(scope, expr_of("m * n"), &range);
    ck_assert_int_le(range.high, 100000);
}
END_TEST

START_TEST(prunes_a_guard_that_is_another_spelling_of_a_far_one)
{
    dx_expr n = expr_of("n"), conditions[201];

    for (int k = 1; k <= 200; k++)
        dx_require(scope, dx_ne(cx, n, multiple_of_64(k)), origin);
    dx_assume(scope, expr_of("n - 64 != 0"));
    dx_simplify_guards(scope, conditions, COUNT(conditions));
    int kept = 0;
    for (int i = 0; i < COUNT(conditions); i++)
        kept += !dx_is_same(conditions[i], dx_boolean(cx, true));
    ck_assert_int_eq(kept, 200);
}
END_TEST

static void expect_known(random_scope *r, dx_scope *of, dx_expr told)
{
    size_t count = dx_guard_count(of);
    dx_truth truth, of_negation;
    dx_proof proof;
    bool is_proved, outcome;

    dx_prove_true(of, told, &is_proved);
    dx_prove(of, told, &proof);
    dx_prove_or_refute(of, told, &truth);
    dx_prove_or_refute(of, dx_not(r->cx, told), &of_negation);
    dx_decide(of, told, origin, &outcome);
    dx_require(of, told, origin);
    if (!is_proved || proof.truth != DX_TRUE || truth != DX_TRUE || of_negation != DX_FALSE ||
        !outcome || dx_guard_count(of) != count)
        fail_on_query(r, "it forgot", told, NULL);
}

/* Every fact is true at one point, so that none contradicts the others. */
START_TEST(knows_each_of_many_random_facts)
{
    enum { FACT_COUNT = 150 };
    uint64_t first = setting("DX_TEST_SEED", 0);

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 8); seed++) {
        random_scope r;
        dx_expr facts[FACT_COUNT];
        open_random_scope(&r, seed, GENERATE_ALL - GENERATE_EXTREMES, 0);
        int64_t point[] = {random_between(&r.g.state, 0, 999), 41, 170};
        for (int count = 0; count < FACT_COUNT;) {
            facts[count] = count % 2 ? generate_condition(&r.g, 2)
                                     : dx_ne(r.cx, generate_integer(&r.g, 1),
                                             dx_constant(r.cx, random_between(&r.g.state, 0, 999)));
            if (holds_at(&r, facts[count], point))
                dx_assume(r.scope, facts[count++]);
        }
        dx_scope *copy = dx_scope_copy(r.cx, r.scope);
        for (int i = 0; i < FACT_COUNT; i++) {
            expect_known(&r, r.scope, facts[i]);
            expect_known(&r, copy, facts[i]);
        }
        dx_scope_free(copy);
        close_random_scope(&r);
    }
}
END_TEST

START_TEST(writes_no_name_that_was_bound_after_a_fact_on_it)
{
    dx_require(scope, expr_of("3*n + a%2 == 4"), origin);
    dx_bind_symbol(scope, expr_of("n"), 1);
    dx_add_output(scope, dx_string("y"), expr_of("a%2 + a%2 - 1"));

    dx_program *program = compiled_from(source_of(scope));
    ck_assert_str_eq(outputs_of(program, "5"), "1");
    dx_program_free(program);
}
END_TEST

START_TEST(writes_no_axis_that_was_bound_after_a_fact_on_it)
{
    dx_assume(scope, expr_of("n == in0.d1 + 1 and m == in0.numel + 2 and k == in0.rank + 3"));
    dx_bind_input(scope, 0, (dx_dims){(int64_t[]){3, 4}, 2});
    ck_assert_str_eq(printed(dx_simplify(scope, expr_of("[n, m, k]"))), "[5, 14, 5]");
}
END_TEST

static void expect_gone(random_scope *r, dx_expr e)
{
    dx_expr found[SYMBOL_COUNT];

    for (size_t i = dx_find(r->cx, e, DX_KIND_SYMBOL, found, SYMBOL_COUNT); i-- > 0;)
        if (dx_is_same(found[i], r->symbols[0]))
            fail_on_query(r, "`a` is bound, but is in", e, NULL);
}

START_TEST(no_random_answer_has_a_bound_name)
{
    uint64_t first = setting("DX_TEST_SEED", 0);

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 1500); seed++) {
        random_scope r;
        open_random_scope(&r, seed, GENERATE_CHOICES | GENERATE_LOGIC, 0);
        int64_t point[] = {(int64_t)(seed % 4), (int64_t)(seed / 4 % 7), 5}, value;
        dx_expr other = generate_integer(&r.g, 2), checks[1];
        dx_expr sum =
            dx_add(r.cx, dx_mul(r.cx, dx_constant(r.cx, (int64_t)(seed % 5)), r.symbols[0]),
                   dx_mod(r.cx, dx_add(r.cx, other, r.symbols[1]), dx_constant(r.cx, 2)));
        if (value_at(&r, sum, point, &value) == REFERENCE_VALUE) {
            dx_assume(r.scope, dx_eq(r.cx, sum, dx_constant(r.cx, value)));
            dx_bind_symbol(r.scope, r.symbols[0], point[0]);
            dx_expr output = dx_add(r.cx, dx_operand(r.cx, sum, 1), generate_integer(&r.g, 1));
            expect_gone(&r, dx_simplify(r.scope, output));
            dx_simplify_guards(r.scope, checks, 1);
            expect_gone(&r, checks[0]);
            dx_add_output(r.scope, dx_string("y"), output);
            dx_program_free(dx_compile(r.scope));
        }
        close_random_scope(&r);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, records_each_decision_of_a_cycle_once);
    tcase_add_loop_test(tests, knows_an_early_fact_in_a_crowd, 0, COUNT(spellings));
    tcase_add_test(tests, simplifies_and_bounds_by_an_early_fact_in_a_crowd);
    tcase_add_test(tests, prunes_a_guard_that_is_another_spelling_of_a_far_one);
    tcase_add_test(tests, knows_each_of_many_random_facts);
    tcase_add_test(tests, writes_no_name_that_was_bound_after_a_fact_on_it);
    tcase_add_test(tests, writes_no_axis_that_was_bound_after_a_fact_on_it);
    tcase_add_test(tests, no_random_answer_has_a_bound_name);
}
