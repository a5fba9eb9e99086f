/* Partial runs of random programs, against the written expressions at every value of the data. */
#include <stdlib.h>

#include "support/fixture.h"
#include "support/random.h"
#include "support/random_scope.h"

enum { N, U, V, PARAMETERS, LARGEST_N = 7, LARGEST_COUNT = 9, GUARDS = 3, OUTPUTS = 3 };

typedef struct random_program {
    dx_expr names[PARAMETERS], guards[GUARDS], outputs[OUTPUTS];
    size_t guard_count;
    dx_program *program;
} random_program;

/* Half are equalities or bounds with `n` alone on one side, which teach the algebra about `n`. */
static dx_expr random_guard(generator *g, const dx_expr *names)
{
    generator of_data = {.cx = cx, .state = g->state, .variables = names + U, .variable_count = 2};

    if (random_between(&g->state, 0, 1))
        return generate_condition(g, 2);
    dx_expr side = generate_integer(&of_data, 2);
    return random_between(&g->state, 0, 1) ? dx_eq(cx, names[N], side) : dx_ge(cx, names[N], side);
}

/* The first output reads no data, and the second is what a host made of one that reads none. */
static void make_random_program(random_program *p, uint64_t seed)
{
    dx_expr most = dx_constant(cx, LARGEST_COUNT);
    unsigned options = (unsigned)seed & (GENERATE_ALL & ~GENERATE_EXTREMES);
    generator g = {cx, seed, options, p->names, PARAMETERS, {0}};
    generator of_n = {cx, ~seed, options, p->names, 1, {0}};

    p->names[N] = dx_add_parameter(scope, dx_string("n"), false);
    p->names[U] = dx_add_data_size(scope, dx_string("u"), dx_constant(cx, 0), most);
    p->names[V] = dx_add_data_size(scope, dx_string("v"), dx_neg(cx, most), most);
    for (int64_t i = random_between(&g.state, 1, GUARDS); i > 0; i--) {
        p->guards[p->guard_count] = random_guard(&g, p->names);
        dx_require(scope, p->guards[p->guard_count], dx_string(""));
        p->guard_count += dx_take_error(cx, NULL) == DX_OK;
    }
    for (int i = 0; i < OUTPUTS; i++) {
        p->outputs[i] = generate_integer(i < 2 ? &of_n : &g, 3);
        dx_add_output(scope, dx_string(""),
                      i == 1 ? dx_simplify(scope, p->outputs[i]) : p->outputs[i]);
    }
    p->program = dx_compile(scope);
    dx_take_error(cx, NULL);
}

static bool passes_guards(const random_program *p, reference_point point)
{
    int64_t holds = 1;

    for (size_t i = 0; i < p->guard_count && holds; i++)
        reference_evaluate(cx, p->guards[i], point, &holds);
    return holds;
}

/* At data that passes the guards. */
static void expect_written_values(const random_program *p, reference_point point, dx_status status,
                                  const int64_t *work)
{
    bool all_have_values = true;

    for (size_t i = 0; i < OUTPUTS; i++) {
        int64_t value;
        bool has_value = reference_evaluate(cx, p->outputs[i], point, &value) == REFERENCE_VALUE;
        if (has_value && status == DX_OK && dx_output_is_known(p->program, work, i, 0))
            ck_assert_int_eq(dx_output_value(p->program, work, i), value);
        all_have_values &= has_value;
    }
    if (status != DX_OK && all_have_values)
        ck_abort_msg("refused:\n%s", source_of(scope));
}

typedef enum run_outcome { GIVEN, REFUSED, UNKNOWN, OUTCOMES } run_outcome;

/* `u` is missing if it is negative. */
static run_outcome check_partial_run(const random_program *p, int64_t n, int64_t u)
{
    size_t words = dx_work_count(p->program);
    int64_t values[] = {n, u, 0}, *work = malloc(words * sizeof *work);
    dx_status status = dx_run_partial(p->program, NULL, 0, values, (bool[]){true, u >= 0, false},
                                      PARAMETERS, work, words, NULL);
    reference_point point = {p->names, values, PARAMETERS};
    bool can_pass = false;

    for (values[U] = u < 0 ? 0 : u; values[U] <= (u < 0 ? LARGEST_COUNT : u); values[U]++) {
        for (values[V] = -LARGEST_COUNT; values[V] <= LARGEST_COUNT; values[V]++) {
            if (passes_guards(p, point)) {
                can_pass = true;
                expect_written_values(p, point, status, work);
            }
        }
    }
    run_outcome outcome = status != DX_OK                              ? REFUSED
                          : dx_output_is_known(p->program, work, 0, 0) ? GIVEN
                                                                       : UNKNOWN;
    if (outcome == GIVEN && !can_pass)
        ck_abort_msg("at n = %d, u = %d:\n%s", (int)n, (int)u, source_of(scope));
    free(work);
    return outcome;
}

START_TEST(what_a_partial_run_gives_is_right_for_all_data)
{
    uint64_t count = setting("DX_TEST_PROGRAMS", 300), outcomes[OUTCOMES] = {0};

    for (uint64_t seed = 0; seed < count; seed++) {
        random_program p = {0};
        make_random_program(&p, seed);
        for (int64_t n = 0; p.program && n <= LARGEST_N; n++) {
            outcomes[check_partial_run(&p, n, -1)]++;
            outcomes[check_partial_run(&p, n, (n + (int64_t)seed) % LARGEST_COUNT)]++;
        }
        dx_program_free(p.program);
        close_fixture();
        open_fixture();
    }
    ck_assert(outcomes[GIVEN] > count && outcomes[REFUSED] > count);
    ck_assert_uint_lt(outcomes[UNKNOWN], outcomes[GIVEN] / 100);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, what_a_partial_run_gives_is_right_for_all_data);
}
