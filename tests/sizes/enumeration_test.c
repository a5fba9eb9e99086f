/* Rules, nearest sizes and simplified conditions of random programs, against every size in a box.
 */
#include <stdlib.h>

#include "support/fixture.h"
#include "support/generate.h"
#include "support/random.h"
#include "support/random_scope.h"

enum { WIDTH = 200, NARROW = 24, MOST_RULES = 32, WORK_WORDS = 4096 };

static dx_expr variables[2];

static bool is_true_at(dx_expr condition, int64_t a, int64_t b)
{
    int64_t value;
    reference_point point = {variables, (int64_t[]){a, b}, 2};

    return reference_evaluate(cx, condition, point, &value) == REFERENCE_VALUE && value;
}

/* What a network asks of a size: a chain of windows, and skip connections that must fit. */
static dx_expr network_condition(generator *g, dx_expr size)
{
    dx_expr all = dx_boolean(cx, true);

    for (int64_t layers = random_between(&g->state, 1, 3); layers > 0; layers--) {
        dx_expr stride = dx_constant(cx, random_between(&g->state, 2, 4));
        dx_expr cropped = dx_sub(cx, size, dx_constant(cx, random_between(&g->state, -1, 4)));
        size = (random_between(&g->state, 0, 1) ? dx_ceildiv : dx_floordiv)(cx, cropped, stride);
        if (random_between(&g->state, 0, 3) > 0)
            all = dx_and(cx, all,
                         (random_between(&g->state, 0, 3) ? dx_eq : dx_ne)(
                             cx, dx_mul(cx, stride, size), cropped));
    }
    return dx_and(cx, all, dx_ge(cx, size, dx_constant(cx, random_between(&g->state, 0, 3))));
}

/* A condition on the first `count` variables. */
static dx_expr random_periodic_condition(generator *g, size_t count)
{
    g->variable_count = count;
    g->recent = (dx_expr){0};
    g->options = GENERATE_CHOICES | GENERATE_LOGIC |
                 (random_between(&g->state, 0, 3) ? 0 : GENERATE_SYMBOLIC_DIVISORS);
    return random_between(&g->state, 0, 2) ? generate_condition(g, 3)
                                           : network_condition(g, variables[count - 1]);
}

static generator open_generator(bool is_signed)
{
    variables[0] = dx_add_parameter(scope, dx_string("a"), is_signed);
    variables[1] = dx_add_parameter(scope, dx_string("b"), false);
    return (generator){.cx = cx, .state = 13, .variables = variables};
}

/* Says whether the condition was periodic. */
static bool check_nearest(dx_expr condition, int64_t low)
{
    bool is_accepted[2 * WIDTH];

    for (int64_t a = low; a < WIDTH; a++)
        is_accepted[a - low] = is_true_at(condition, a, 0);
    for (int64_t value = low + 3; value < WIDTH; value += 37)
        for (int step = -1; step <= 1; step += 2) {
            int64_t expected = value, nearest;
            bool is_found;
            while (expected >= low && expected < WIDTH && !is_accepted[expected - low])
                expected += step;
            dx_nearest_size(scope, variables[0], condition, value, (dx_direction)step, &nearest,
                            &is_found);
            bool is_inside = expected >= low && expected < WIDTH;
            if (dx_take_error(cx, NULL) == DX_ERROR_UNDECIDED && !is_inside)
                return false;
            if (is_inside ? !is_found || nearest != expected
                          : is_found && nearest >= low && nearest < WIDTH)
                ck_abort_msg("%s from %d by %d", printed(condition), (int)value, step);
        }
    return true;
}

START_TEST(one_size_is_simplified_and_padded_rightly)
{
    generator g = open_generator(_i);
    int64_t low = _i ? -WIDTH : 0;
    uint64_t count = setting("DX_TEST_COUNT", 100), periodic = 0;

    for (uint64_t i = 0; i < count; i++) {
        dx_expr fact = i % 2 ? network_condition(&g, variables[0]) : dx_boolean(cx, true);
        dx_push(scope);
        dx_assume(scope, fact);
        dx_take_error(cx, NULL);
        dx_expr condition = random_periodic_condition(&g, 1),
                simplified = dx_simplify(scope, condition);
        dx_pop(scope);
        dx_expr opposite = dx_not(cx, condition);
        for (int64_t a = low; a < WIDTH; a++)
            if (is_true_at(fact, a, 0) &&
                is_true_at(is_true_at(simplified, a, 0) ? opposite : condition, a, 0))
                ck_abort_msg("%s at %d", printed(condition), (int)a);
        periodic += check_nearest(condition, low);
    }
    ck_assert_uint_gt(periodic, count / 2);
}
END_TEST

/* The least value satisfies the rule, and what follows the last irregular value repeats. */
static void check_range(const dx_size_rule *rule)
{
    if (!dx_is_valid(rule->size) || rule->period == 0 || !rule->range.has_low)
        return;
    ck_assert(is_true_at(rule->condition, rule->range.low, rule->range.low));
    for (int64_t value = 0; value < rule->range.low && value < WIDTH; value++)
        ck_assert(!is_true_at(rule->condition, value, value));
    if (rule->range.has_high) {
        ck_assert(is_true_at(rule->condition, rule->range.high, rule->range.high));
        return;
    }
    for (int64_t far = 1000000; far < 1000000 + NARROW; far++)
        if (is_true_at(rule->condition, far, far) !=
            is_true_at(rule->condition, far + rule->period, far + rule->period))
            ck_abort_msg("%s has no period %d", printed(rule->condition), (int)rule->period);
}

/* Returns how many points the program accepted. */
static uint64_t check_rules(int64_t low)
{
    static int64_t work[WORK_WORDS];
    dx_size_rule rules[MOST_RULES], own_rules[2];
    dx_program *program = dx_compile(scope);
    size_t count = dx_size_rules(scope, rules, MOST_RULES);
    uint64_t accepted = 0;
    /* An output that can never have a value is an error, and then no point is accepted. */
    bool has_rules = dx_take_error(cx, NULL) == DX_OK;

    ck_assert_uint_le(count, MOST_RULES);
    for (size_t i = 0; i < count; i++)
        check_range(&rules[i]);
    for (size_t i = 0; i < 2 && has_rules; i++) {
        ck_assert_int_eq(dx_size_rule_for(scope, variables[i], &own_rules[i]), DX_OK);
        check_range(&own_rules[i]);
    }
    for (int64_t i = 0; program && i < (int64_t)3 * NARROW * NARROW; i++) {
        int64_t point[] = {low + i / NARROW, i % NARROW};
        dx_status status = dx_run(program, NULL, 0, point, 2, work, WORK_WORDS, NULL);
        bool fits = has_rules;
        for (size_t j = 0; j < count && fits; j++)
            fits = is_true_at(rules[j].condition, point[0], point[1]);
        for (size_t j = 0; j < 2 && fits; j++)
            fits = is_true_at(own_rules[j].condition, point[0], point[1]);
        if (status != DX_ERROR_OVERFLOW && fits != (status == DX_OK))
            ck_abort_msg("at %d, %d:\n%s", (int)point[0], (int)point[1], source_of(scope));
        accepted += fits;
    }
    dx_program_free(program);
    return accepted;
}

START_TEST(rules_accept_what_the_program_does)
{
    generator g = open_generator(_i);
    uint64_t count = setting("DX_TEST_COUNT", 100), accepted = 0;

    for (uint64_t i = 0; i < count; i++) {
        dx_expr premise = random_periodic_condition(&g, 2); /* of two branches */
        dx_push(scope);
        for (int j = 0; j < 3; j++) {
            dx_expr condition =
                random_periodic_condition(&g, (size_t)random_between(&g.state, 1, 2));
            if (i % 2)
                condition = dx_or(cx, j == 1 ? dx_not(cx, premise) : premise, condition);
            (j == 1 ? dx_add_decision : dx_require)(scope, condition, dx_string(NULL));
            dx_take_error(cx, NULL);
        }
        dx_expr size = generate_integer(&g, 2);
        dx_add_output(scope, dx_string(NULL), dx_list(cx, &size, 1));
        dx_take_error(cx, NULL);
        accepted += check_rules(_i ? -NARROW : 0);
        dx_pop(scope);
    }
    ck_assert_uint_gt(accepted, 50 * count);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, one_size_is_simplified_and_padded_rightly, 0, 2);
    tcase_add_loop_test(tests, rules_accept_what_the_program_does, 0, 2);
}
