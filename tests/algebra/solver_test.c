#include "prover/solver.h"
#include "support/random.h"
#include "support/suite.h"

enum { MOST_VARIABLES = 4, MOST_ROWS = 12, BOX = 4, PLENTY = 1000000 };

typedef struct problem {
    dx_cell cells[MOST_ROWS][MOST_VARIABLES];
    dx_row rows[MOST_ROWS];
    uint32_t count;
    int64_t values[MOST_VARIABLES];
    dx_support conflict;
} problem;

/* Each row is its own reason. */
static void add_row(problem *p, const int64_t *coefficients, dx_interval range)
{
    dx_support reason = UINT64_C(1) << p->count;
    dx_row row = {p->cells[p->count], 0, range, reason, reason};

    for (uint32_t i = 0; i < MOST_VARIABLES; i++)
        if (coefficients[i] != 0)
            p->cells[p->count][row.count++] = (dx_cell){coefficients[i], i};
    p->rows[p->count++] = row;
}

static dx_verdict solve(problem *p, int64_t steps)
{
    dx_error error = {0};
    dx_memory memory = dx_memory_on(NULL, &error);
    dx_solver solver = {&memory, steps, MOST_VARIABLES, p->values, 0, NULL};
    dx_verdict verdict = dx_solve(&solver, p->rows, p->count);

    if (memory.used != 0)
        ck_abort_msg("the solver leaks");
    p->conflict = solver.conflict;
    return verdict;
}

static bool satisfies(const problem *p, dx_support chosen, const int64_t *values)
{
    int64_t sum;

    for (uint32_t i = 0; i < p->count; i++)
        if ((chosen >> i & 1) && (!dx_sum_row(&p->rows[i], values, &sum) ||
                                  sum < p->rows[i].range.low || sum > p->rows[i].range.high))
            return false;
    return true;
}

static bool has_solution_in_box(const problem *p, dx_support chosen)
{
    int64_t values[MOST_VARIABLES] = {-BOX, -BOX, -BOX, -BOX};

    while (!satisfies(p, chosen, values)) {
        int i = 0;
        while (i < MOST_VARIABLES && ++values[i] > BOX)
            values[i++] = -BOX;
        if (i == MOST_VARIABLES)
            return false;
    }
    return true;
}

static void add_random_rows(problem *p, uint64_t *seed, int64_t scale)
{
    int64_t steepest = random_between(seed, 1, 9) * scale;

    for (int64_t left = random_between(seed, 1, 5); left > 0; left--) {
        int64_t coefficients[MOST_VARIABLES], kind = random_between(seed, 0, 3);
        for (int i = 0; i < MOST_VARIABLES; i++)
            coefficients[i] = random_bits(seed) % 4 ? random_between(seed, -steepest, steepest) : 0;
        int64_t low = random_between(seed, -15 * scale, 15 * scale);
        int64_t high = low + random_between(seed, 0, 4);
        add_row(p, coefficients,
                (dx_interval){kind == 0 ? INT64_MIN : low, kind == 1 ? INT64_MAX : high});
    }
}

/* Even seeds are confined to the box, so that trying its points decides them. */
static dx_verdict check_random_problem(uint64_t seed, int64_t scale)
{
    problem p = {0};
    uint64_t state = seed;

    for (int i = 0; i < MOST_VARIABLES && seed % 2 == 0; i++) {
        int64_t alone[MOST_VARIABLES] = {0};
        alone[i] = 1;
        add_row(&p, alone, (dx_interval){-BOX, BOX});
    }
    add_random_rows(&p, &state, scale);
    dx_verdict verdict = solve(&p, scale == 1 ? PLENTY : 2000);
    if (verdict == DX_POSSIBLE && !satisfies(&p, UINT64_MAX, p.values))
        ck_abort_msg("seed %d: the solution is none", (int)seed);
    if (verdict == DX_IMPOSSIBLE && has_solution_in_box(&p, p.conflict))
        ck_abort_msg("seed %d: the rows in the conflict have a solution", (int)seed);
    return verdict;
}

START_TEST(agrees_with_trying_every_point)
{
    int seen[3] = {0};

    for (uint64_t seed = 0; seed < 10000; seed++)
        seen[check_random_problem(seed, 1)]++;
    ck_assert_int_gt(seen[DX_POSSIBLE], 1000);
    ck_assert_int_gt(seen[DX_IMPOSSIBLE], 1000);
    ck_assert_int_eq(seen[DX_UNDECIDED], 0);
}
END_TEST

START_TEST(is_never_wrong_when_numbers_overflow)
{
    int seen[3] = {0};

    for (uint64_t seed = 0; seed < 2000; seed++)
        seen[check_random_problem(seed, INT64_C(1) << (20 + seed % 38))]++;
    ck_assert_int_gt(seen[DX_POSSIBLE], 100);
    ck_assert_int_gt(seen[DX_IMPOSSIBLE], 10);
}
END_TEST

/* It has rational solutions, and no bound of either variable is a unit. */
static void add_thin_parallelogram(problem *p)
{
    add_row(p, (int64_t[]){11, 13, 0, 0}, (dx_interval){27, 45});
    add_row(p, (int64_t[]){7, -9, 0, 0}, (dx_interval){-10, 4});
}

START_TEST(finds_no_integer_between_steep_bounds)
{
    problem p = {0};

    add_thin_parallelogram(&p);
    ck_assert_int_eq(solve(&p, PLENTY), DX_IMPOSSIBLE);
}
END_TEST

START_TEST(gives_up_when_the_steps_run_out)
{
    problem p = {0};

    add_thin_parallelogram(&p);
    ck_assert_int_eq(solve(&p, 10), DX_UNDECIDED);
}
END_TEST

START_TEST(prefers_values_near_zero)
{
    problem p = {0};

    add_row(&p, (int64_t[]){1, 0, 0, 0}, (dx_interval){-100, 100});
    add_row(&p, (int64_t[]){0, 3, 0, 0}, (dx_interval){INT64_MIN, -7});
    ck_assert_int_eq(solve(&p, PLENTY), DX_POSSIBLE);
    ck_assert_int_eq(p.values[0], 0);
    ck_assert_int_eq(p.values[1], -3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agrees_with_trying_every_point);
    tcase_add_test(tests, is_never_wrong_when_numbers_overflow);
    tcase_add_test(tests, finds_no_integer_between_steep_bounds);
    tcase_add_test(tests, gives_up_when_the_steps_run_out);
    tcase_add_test(tests, prefers_values_near_zero);
}
