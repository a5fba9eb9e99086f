/* Asking a question, printing or compiling never changes what a scope says next. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/random_scope.h"

/* Measures and then fills, as a host does. The caller frees it. */
static char *whole_source(dx_scope *of)
{
    size_t length = dx_print_scope(of, NULL, 0);
    char *text = malloc(length + 1);

    ck_assert_uint_gt(length, 0);
    ck_assert_uint_eq(dx_print_scope(of, text, length + 1), length);
    return text;
}

static void expect_same_source(dx_scope *of, const char *expected)
{
    char *found = whole_source(of);

    ck_assert_msg(strcmp(found, expected) == 0, "the scope prints otherwise");
    free(found);
}

START_TEST(prints_a_long_chain_the_same_every_time)
{
    dx_expr shape = dx_add_input(scope, dx_string("x"), expr_of("[b, s]"));
    dx_expr one = expr_of("1"), last = expr_of("-1");

    for (int layer = 0; layer < 105; layer++) {
        shape = dx_slice(scope, shape, 1, one, last, one, dx_string(""));
        dx_add_output(scope, dx_string(""), shape);
    }
    char *first = whole_source(scope);
    dx_program_free(dx_compile(scope));
    dx_simplify(scope, shape);
    dx_push(scope);
    dx_require(scope, dx_gt(cx, dx_dim(cx, shape, 1), one), dx_string(""));
    dx_pop(scope);
    dx_require(scope, dx_lt(cx, dx_dim(cx, shape, 1), last), dx_string(""));
    refusal(DX_ERROR_REQUIREMENT);
    expect_same_source(scope, first);

    dx_program *program = compiled_from(first);
    ck_assert_uint_eq(dx_output_count(program), 105);
    dx_program_free(program);
    free(first);
}
END_TEST

START_TEST(forgets_the_sign_of_a_name_that_is_declared_anew)
{
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        bool is_proved;
        dx_push(scope);
        dx_expr k = dx_add_parameter(scope, dx_string("k"), is_signed);
        dx_expr chain = dx_max(cx, k, dx_constant(cx, 0));
        for (int link = 0; link < 300; link++)
            chain = dx_add(cx, chain, dx_constant(cx, 1));
        dx_prove_equal(scope, chain, dx_add(cx, k, dx_constant(cx, 300)), &is_proved);
        ck_assert(is_proved == !is_signed);
        dx_pop(scope);
    }
}
END_TEST

/* A chain that is tall enough to need summaries, and that collapses only at times. */
static dx_expr lengthen(random_scope *r, dx_expr chain, bool may_collapse)
{
    for (int64_t links = random_between(&r->g.state, 10, 90); links > 0; links--) {
        dx_expr number = dx_constant(r->cx, random_between(&r->g.state, 1, 5));
        dx_expr symbol = r->symbols[random_bits(&r->g.state) % SYMBOL_COUNT];
        switch (random_bits(&r->g.state) % (may_collapse ? 2 : 5)) {
        case 0:
            chain = dx_add(r->cx, chain, symbol);
            break;
        case 1:
            chain = dx_sub(r->cx, chain, number);
            break;
        case 2:
            chain = dx_floordiv(r->cx, chain, number);
            break;
        case 3:
            chain = dx_max(r->cx, chain, number);
            break;
        default:
            chain = dx_min(r->cx, chain, dx_mul(r->cx, symbol, number));
        }
    }
    return chain;
}

/* One call that must leave no trace, on an expression of names that the scope has met. */
static void ask_something(dx_context *in, dx_scope *of, dx_expr e, uint64_t choice)
{
    dx_expr claim = dx_le(in, e, dx_constant(in, (int64_t)(choice >> 58)));
    dx_expr bound =
        dx_le(in, dx_symbol(in, dx_string("a")), dx_constant(in, (int64_t)(choice >> 61)));
    dx_truth truth;
    dx_range range;
    int64_t value;
    bool outcome;

    switch (choice % 12) {
    case 0:
        dx_simplify(of, e);
        break;
    case 1:
        dx_prove_true(of, claim, &outcome);
        break;
    case 2:
        dx_prove_or_refute(of, claim, &truth);
        break;
    case 3:
        dx_bounds(of, e, &range);
        break;
    case 4:
        dx_get_example(of, e, &value);
        break;
    case 5:
        dx_program_free(dx_compile(of));
        break;
    case 6:
        dx_print_scope(of, NULL, 0);
        break;
    case 7:
        dx_push(of);
        dx_assume(of, bound);
        dx_require(of, claim, dx_string("branch"));
        dx_simplify(of, e);
        dx_pop(of);
        break;
    case 8:
        dx_prove(of, claim, &(dx_proof){0});
        break;
    case 9:
        dx_key(of, e);
        dx_upper_bound(of, e);
        break;
    case 10:
        dx_print_size_rules(of, NULL, 0);
        dx_evaluate(of, e);
        break;
    default:
        dx_require(of, dx_and(in, claim, dx_lt(in, e, e)), dx_string("impossible"));
    }
    dx_take_error(in, NULL);
}

/* Builds one random graph, with questions between its steps or without, and returns a hash of
 * every answer that the steps got. */
static uint64_t build_graph(random_scope *r, uint64_t seed, bool is_curious)
{
    uint64_t answers = 0, curiosity = seed;
    dx_expr chain = r->symbols[0];

    for (int step = 0; step < 12; step++) {
        chain = lengthen(r, chain, seed % 3 == 0);
        for (int i = 0; is_curious && i < 3; i++)
            ask_something(r->cx, r->scope, chain, random_bits(&curiosity));

        dx_expr limit = dx_constant(r->cx, random_between(&r->g.state, 0, 300));
        dx_expr subject = random_bits(&r->g.state) % 2 ? chain : generate_integer(&r->g, 1);
        dx_truth truth;
        dx_prove_or_refute(r->scope, dx_le(r->cx, chain, limit), &truth);
        dx_require(r->scope, dx_le(r->cx, subject, limit), dx_string(""));
        answers = 31 * answers + (uint64_t)truth + 4 * (uint64_t)dx_take_error(r->cx, NULL);
        answers = 31 * answers + dx_hash(r->cx, dx_simplify(r->scope, chain));
        answers = 31 * answers + dx_guard_count(r->scope);
        dx_add_output(r->scope, dx_string(""), chain);
    }
    return answers;
}

START_TEST(says_the_same_whatever_it_was_asked)
{
    uint64_t first = setting("DX_TEST_SEED", 0);

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 3); seed++) {
        random_scope quiet, curious;
        open_random_scope(&quiet, seed, GENERATE_CHOICES, MOST_FACTS);
        open_random_scope(&curious, seed, GENERATE_CHOICES, MOST_FACTS);
        ck_assert_msg(build_graph(&quiet, seed, false) == build_graph(&curious, seed, true),
                      "seed %d: questions changed an answer", (int)seed);
        char *expected = whole_source(quiet.scope);
        expect_same_source(curious.scope, expected);
        free(expected);
        close_random_scope(&quiet);
        close_random_scope(&curious);
    }
}
END_TEST

/* What is said of a chain through its summaries is true at every point of a small box. */
START_TEST(summaries_are_sound)
{
    uint64_t first = setting("DX_TEST_SEED", 0);

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 9); seed++) {
        random_scope r;
        open_random_scope(&r, seed, 0, MOST_FACTS);
        dx_expr chain = r.symbols[0];
        for (int i = 0; i < 10; i++)
            chain = lengthen(&r, chain, seed % 3 == 0);
        dx_expr simple = dx_simplify(r.scope, chain);
        dx_expr claim = dx_le(r.cx, chain, dx_constant(r.cx, generate_value(&r.g)));
        dx_truth truth;
        dx_prove_or_refute(r.scope, claim, &truth);
        for (int64_t i = 0; i < 216; i++) {
            int64_t point[] = {i / 36 - 2, i / 6 % 6 - 2, i % 6 - 2};
            if (!is_in_scope(&r, point))
                continue;
            if (!holds_at(&r, dx_eq(r.cx, chain, simple), point))
                fail_on_query(&r, "the simplified chain differs", simple, point);
            if (truth != DX_UNKNOWN && holds_at(&r, claim, point) != (truth == DX_TRUE))
                fail_on_query(&r, "a wrong proof", claim, point);
        }
        close_random_scope(&r);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, prints_a_long_chain_the_same_every_time);
    tcase_add_test(tests, forgets_the_sign_of_a_name_that_is_declared_anew);
    tcase_add_test(tests, says_the_same_whatever_it_was_asked);
    tcase_add_test(tests, summaries_are_sound);
}
