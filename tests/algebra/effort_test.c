/* Work stays in proportion to the job. It is counted in the algebra's steps, and never timed. */
#include <stdio.h>
#include <stdlib.h>

#include "expr/walk.h"
#include "form/tuning.h"
#include "scope/scope.h"
#include "support/fixture.h"
#include "support/programs.h"
#include "support/random.h"

static const dx_text origin = {"", 0};

/* Buffers placed one after another, each with a guard that no other implies. */
static dx_expr place_buffers(int count)
{
    dx_expr end = expr_of("0"), b = expr_of("b"), s = expr_of("s");

    for (int i = 0; i < count; i++) {
        dx_expr rows = dx_mul(cx, b, dx_ceildiv(cx, s, dx_constant(cx, i % 5 + 2)));
        end = dx_align(cx, dx_add(cx, dx_add(cx, end, dx_mul(cx, b, s)), rows), expr_of("256"));
        dx_require(scope, dx_ne(cx, end, dx_constant(cx, INT64_C(512) * 300)), origin);
    }
    return end;
}

START_TEST(throttles_its_proofs_and_still_checks_every_guard)
{
    dx_expr end = place_buffers(400), told = dx_ne(cx, end, expr_of("153600"));
    dx_truth truth;

    ck_assert_int_gt(scope->excess_steps, DX_MOST_EXCESS_STEPS / 2);
    ck_assert_uint_lt(scope->steps, UINT64_C(2) * DX_MOST_EXCESS_STEPS);
    dx_prove_or_refute(scope, dx_eq(cx, expr_of("153600"), end), &truth);
    ck_assert_int_eq(truth, DX_FALSE);
    ck_assert_str_eq(printed(dx_simplify(scope, told)), "true");

    dx_add_output(scope, dx_string("end"), end);
    dx_program *program = dx_compile(scope);
    ck_assert_str_eq(outputs_of(program, "1 1"), "102400");
    /* Each buffer takes 512 bytes here, so just the 300th guard fails. */
    ck_assert_ptr_nonnull(strstr(outputs_of(program, "200 1"), "does not hold"));
    dx_program_free(program);
}
END_TEST

static uint64_t steps_to_simplify(const char *text, const char *expected)
{
    dx_expr e = expr_of(text);
    uint64_t start = scope->steps;

    ck_assert_str_eq(printed(dx_simplify(scope, e)), expected);
    return scope->steps - start;
}

START_TEST(opens_no_workspace_for_what_ranges_decide)
{
    bool is_proved;

    dx_require(scope, expr_of("floor(float32(h) * float32(s)) >= 1"), origin);
    uint64_t start = scope->steps;
    dx_require(scope, expr_of("4 * ceildiv(floor(float32(h) * float32(s)), 32) >= 4"), origin);
    dx_prove_true(scope, expr_of("not (h * s < 0 or min(h, 3) == 4)"), &is_proved);
    ck_assert(is_proved);
    ck_assert_uint_eq(dx_guard_count(scope), 1);
    ck_assert_uint_eq(scope->steps, start);
}
END_TEST

START_TEST(gives_up_soon_under_facts_that_mix_floats)
{
    dx_parse_statements(
        scope, dx_string("param h\nparam w\nparam k\n"
                         "let s = min(64.0 / float32(min(h, w)), 160.0 / float32(max(h, w)))\n"
                         "let a = floor(float32(h) * s)\nlet b = floor(float32(w) * s)\n"
                         "require a >= 1\nrequire b >= 1\nrequire a <= 100000\n"
                         "require k <= a * b\nrequire k >= 5"));
    ck_assert_uint_eq(dx_guard_count(scope), 5);
    ck_assert_uint_lt(scope->steps, 10000);
}
END_TEST

START_TEST(simplifies_a_small_expression_at_little_cost_among_many_guards)
{
    uint64_t alone = steps_to_simplify("h * w + 0", "h * w");

    dx_require(scope, expr_of("h % 32 == 0"), origin);
    for (int k = 3; k < 100; k++) {
        char text[100];
        (void)snprintf(text, sizeof text, "(h // %d) * (w // %d) != %d * w + 1", k, k + 1, k);
        dx_require(scope, expr_of(text), origin);
    }
    ck_assert_uint_gt(dx_guard_count(scope), 90);
    ck_assert_uint_eq(steps_to_simplify("h * w + 0", "h * w"), alone);
    ck_assert_uint_lt(steps_to_simplify("h // 16 * 16", "h"), 5000);
}
END_TEST

START_TEST(looks_a_repeated_question_up)
{
    dx_expr e = expr_of("a * b given a + b <= 10");
    dx_range range;

    dx_bounds(scope, e, &range);
    uint64_t steps = scope->steps;
    dx_bounds(scope, e, &range);
    ck_assert_int_eq(range.high, 25);
    ck_assert_uint_eq(scope->steps, steps);
    dx_push(scope);
    dx_assume(scope, expr_of("a <= 1"));
    dx_bounds(scope, e, &range);
    ck_assert_int_eq(range.high, 9);
    dx_pop(scope);
    dx_bounds(scope, e, &range);
    ck_assert_int_eq(range.high, 25);
}
END_TEST

START_TEST(reads_only_the_top_of_a_long_chain)
{
    dx_expr chain = expr_of("n"), two = expr_of("2"), zero = expr_of("0");

    for (int link = 0; link < 5000; link++)
        chain = dx_max(cx, dx_sub(cx, chain, two), zero);
    ck_assert_str_eq(printed(dx_simplify(scope, chain)), "max(n, 10000) - 10000");
    ck_assert_uint_lt(scope->steps, 10000);
}
END_TEST

/* Layers that the algebra cannot shorten. */
static dx_expr tangle(dx_expr chain, int count)
{
    for (int link = 0; link < count; link++) {
        dx_expr k = dx_constant(cx, link % 5 + 2);
        chain = dx_add(cx, dx_mod(cx, dx_add(cx, chain, k), expr_of("m")), expr_of("n // 3"));
    }
    return chain;
}

static void *count_requests(void *bytes, void *block, size_t old_size, size_t new_size)
{
    *(size_t *)bytes += new_size > old_size ? new_size - old_size : 0;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

/* A segment's steps are not counted, so its work shows only in the memory that it asks for. */
START_TEST(tries_ever_fewer_segments_of_a_chain_that_does_not_shrink)
{
    static size_t bytes;
    dx_allocator counter = {count_requests, &bytes};

    close_fixture();
    cx = dx_context_new(&counter);
    scope = dx_scope_new(cx);
    dx_expr chain = tangle(expr_of("a"), 5000);
    bytes = 0;
    dx_simplify(scope, chain);
    ck_assert_uint_lt(bytes, 30000000);
}
END_TEST

START_TEST(shrinks_a_chain_again_after_a_part_that_does_not)
{
    dx_expr chain = tangle(expr_of("a"), 200), one = expr_of("1");

    for (int link = 0; link < 20000; link++)
        chain = dx_sub(cx, chain, one);
    ck_assert_uint_lt(strlen(printed(dx_simplify(scope, chain))), 12000);
}
END_TEST

START_TEST(lets_a_zero_hide_the_overflow_of_a_long_product)
{
    dx_expr product = expr_of("n"), n = expr_of("n + 0");

    for (int link = 0; link < 1000; link++)
        product = dx_mul(cx, product, n);
    dx_add_output(scope, dx_string("y"), dx_mul(cx, product, expr_of("m")));
    dx_program *program = dx_compile(scope);
    ck_assert_str_eq(outputs_of(program, "9 0"), "0");
    ck_assert_str_eq(outputs_of(program, "1 5"), "5");
    ck_assert_ptr_nonnull(strstr(outputs_of(program, "2 1"), "overflow"));
    dx_program_free(program);
}
END_TEST

START_TEST(compares_two_graphs_as_counting_both_would)
{
    dx_id nodes[200];
    uint64_t state = 1;

    nodes[0] = dx_unwrap(cx, expr_of("n"));
    for (int i = 1; i < COUNT(nodes); i++) {
        dx_id a = nodes[random_bits(&state) % (uint64_t)i];
        nodes[i] = dx_make_binary(cx, DX_KIND_ADD, a, nodes[random_bits(&state) % (uint64_t)i]);
    }
    for (int i = 0; i < COUNT(nodes) * COUNT(nodes); i += 7) {
        dx_id a = nodes[i / COUNT(nodes)], b = nodes[i % COUNT(nodes)];
        ck_assert(dx_has_more_operations(cx, a, b) ==
                  (dx_count_operations(cx, a, SIZE_MAX) > dx_count_operations(cx, b, SIZE_MAX)));
    }
}
END_TEST

START_TEST(searches_for_no_range_where_terms_cannot_cancel)
{
    ck_assert_uint_lt(steps_to_simplify("n + n // 2", "n + n // 2"), 120);
}
END_TEST

START_TEST(bounds_the_same_sizes_once)
{
    int64_t bytes;

    dx_most_bytes(scope, expr_of("[b, s, 8] given b * s <= 100"), 4, &bytes);
    ck_assert_int_eq(bytes, 3200);
    uint64_t steps = scope->steps;
    dx_most_bytes(scope, expr_of("[s, 3, b, 2]"), 2, &bytes);
    ck_assert_int_eq(bytes, 1200);
    ck_assert_uint_eq(scope->steps, steps);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, throttles_its_proofs_and_still_checks_every_guard);
    tcase_add_test(tests, opens_no_workspace_for_what_ranges_decide);
    tcase_add_test(tests, gives_up_soon_under_facts_that_mix_floats);
    tcase_add_test(tests, simplifies_a_small_expression_at_little_cost_among_many_guards);
    tcase_add_test(tests, looks_a_repeated_question_up);
    tcase_add_test(tests, reads_only_the_top_of_a_long_chain);
    tcase_add_test(tests, tries_ever_fewer_segments_of_a_chain_that_does_not_shrink);
    tcase_add_test(tests, shrinks_a_chain_again_after_a_part_that_does_not);
    tcase_add_test(tests, lets_a_zero_hide_the_overflow_of_a_long_product);
    tcase_add_test(tests, compares_two_graphs_as_counting_both_would);
    tcase_add_test(tests, searches_for_no_range_where_terms_cannot_cancel);
    tcase_add_test(tests, bounds_the_same_sizes_once);
}
