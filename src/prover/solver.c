/*
 * Pugh's Omega test, made lazy. Variables are eliminated one by one as if they
 * were rational, rounding each new row, which can only prove that there is no
 * solution. Then they get values in reverse order. Only where two bounds leave no
 * integer between them does it split into cases, and only on those two.
 */
#include "prover/solver.h"

#include "form/tuning.h"
#include "prover/system.h"

/* One variable's elimination: by its bounds, or by adding `shift` to it. */
typedef struct solver_stage {
    uint32_t variable;
    dx_taken_rows taken;
    const dx_constraint *latest; /* when the stage began */
    bool is_shift;
    dx_row shift; /* its cells, less the point that is its range */
} solver_stage;

/* The bounds of a variable that left it no value. */
typedef struct solver_gap {
    dx_taken below, above;
} solver_gap;

static dx_verdict solve_rows(dx_solver *solver, const dx_row *rows, uint32_t count, int depth);

bool dx_sum_row(const dx_row *row, const int64_t *values, int64_t *sum)
{
    int64_t term;

    *sum = 0;
    for (uint32_t i = 0; i < row->count; i++)
        if (!dx_checked_mul(row->cells[i].coefficient, values[row->cells[i].variable], &term) ||
            !dx_checked_add(*sum, term, sum))
            return false;
    return true;
}

/* The equality with the smallest coefficient, which goes in `pivot`. NULL if none is left. */
static const dx_row *choose_equality(dx_system *system, dx_cell *pivot)
{
    const dx_row *best = NULL;

    for (uint32_t i = system->equalities.count;
         i-- > 0 && system->equalities.count - i <= DX_MOST_CANDIDATES;) {
        dx_constraint **equality = &system->equalities.items[i];
        const dx_row *row = &(*equality)->row;
        if ((*equality)->ended != DX_STILL_LIVE) {
            *equality = system->equalities.items[--system->equalities.count];
            continue;
        }
        for (uint32_t j = row->count; j-- > 0;)
            if (!best ||
                dx_magnitude(row->cells[j].coefficient) < dx_magnitude(pivot->coefficient)) {
                best = row;
                *pivot = row->cells[j];
            }
        if (best && dx_magnitude(pivot->coefficient) == 1)
            break;
    }
    return best;
}

/*
 * With a coefficient of 1 or -1, the shift solves the equality for the pivot.
 * Otherwise it is a change of variable, true whatever the assumptions are, that leaves
 * the other coefficients smaller than the pivot's: a step of Euclid's algorithm.
 */
static dx_row shift_for(dx_system *system, const dx_row *equality, dx_cell pivot)
{
    bool solves = dx_magnitude(pivot.coefficient) == 1;
    dx_cell *cells = dx_system_cells(system, equality->count);
    dx_support support = solves ? equality->low_support | equality->high_support : 0;
    dx_row shift = {cells, 0, dx_interval_of(-(equality->range.low / pivot.coefficient)), support,
                    support};

    for (uint32_t i = 0; cells && i < equality->count; i++) {
        dx_cell cell = equality->cells[i];
        cell.coefficient = -(cell.coefficient / pivot.coefficient);
        if (cell.coefficient != 0 && (solves || cell.variable != pivot.variable))
            cells[shift.count++] = cell;
    }
    return shift;
}

static void eliminate_by_equality(dx_system *system, solver_stage *stage, const dx_row *equality,
                                  dx_cell pivot)
{
    stage->is_shift = true;
    stage->variable = pivot.variable;
    stage->shift = shift_for(system, equality, pivot);
    stage->taken = dx_system_take(system, pivot.variable);
    for (uint32_t i = 0; i < stage->taken.count; i++) {
        dx_taken taken = stage->taken.items[i];
        dx_system_add(system,
                      dx_sum_of_rows(system, 1, taken.row, taken.coefficient, &stage->shift));
    }
}

/* How many rows eliminating a variable adds; more if those may let in false solutions. */
static int64_t cost_of_column(const dx_column *column)
{
    int64_t pairs = (int64_t)column->sides[0] * column->sides[1] - column->bands;
    int64_t inexact = (int64_t)column->steep_sides[0] * column->steep_sides[1] - column->wide_bands;

    return pairs - column->sides[0] - column->sides[1] + 4 * inexact;
}

/* Says whether a variable is left. Of equals it takes the last, so that the first get the values
 * nearest zero. */
static bool choose_variable(dx_system *system, uint32_t *variable)
{
    int64_t least = INT64_MAX;

    dx_spend(system->solver, system->variables.count > DX_MOST_CANDIDATES / 2 ? 2 : 0);
    for (uint32_t i = system->variables.count;
         i-- > 0 && system->variables.count - i <= DX_MOST_CANDIDATES;) {
        uint32_t candidate = system->variables.items[i];
        dx_column *column = &system->columns[candidate];
        if (column->sides[0] + column->sides[1] == 0) {
            column->is_listed = false;
            system->variables.items[i] = system->variables.items[--system->variables.count];
            continue;
        }
        int64_t cost = cost_of_column(column);
        if (cost < least || (cost == least && candidate > *variable)) {
            least = cost;
            *variable = candidate;
        }
    }
    return least != INT64_MAX;
}

/* The sum of two rows in which their variable cancels. */
static dx_row resolvent_of(dx_system *system, dx_taken a, dx_taken b)
{
    return dx_sum_of_rows(system, b.coefficient, a.row, -a.coefficient, b.row);
}

static void eliminate_by_bounds(dx_system *system, solver_stage *stage)
{
    stage->taken = dx_system_take(system, stage->variable);
    for (uint32_t i = 0; i < stage->taken.count && system->verdict == DX_POSSIBLE; i++)
        for (uint32_t j = 0; j < i; j++)
            dx_system_add(system,
                          resolvent_of(system, stage->taken.items[i], stage->taken.items[j]));
}

/* The row, turned so that its lower bound is the one that bounds its variable on this side. */
static dx_row side_of(dx_system *system, dx_taken taken, bool is_lower)
{
    dx_row nothing = {.range = dx_interval_of(0)};
    int64_t sign = (taken.coefficient > 0) == is_lower ? 1 : -1;

    return dx_sum_of_rows(system, sign, taken.row, 1, &nothing);
}

/* The rows that were live at a stage, and room for one more. */
static dx_row *rows_at_stage(dx_system *system, const solver_stage *stage, uint32_t number,
                             uint32_t *count)
{
    uint32_t all = 0;

    for (const dx_constraint *c = stage->latest; c; c = c->earlier)
        all++;
    dx_row *rows = DX_NEW(&system->arena, dx_row, all + 1);
    *count = 0;
    dx_spend(system->solver, all / 8);
    for (const dx_constraint *c = stage->latest; rows && c; c = c->earlier)
        if (c->ended >= number)
            rows[(*count)++] = c->row;
    return rows;
}

/* A list of cases for one more row: `slice` at each of its lowest `slice_count` values, and
 * `rest`, if that has a bound. */
typedef struct solver_cases {
    dx_row slice, rest;
    uint64_t slice_count;
} solver_cases;

/*
 * For `a*x + P >= l` and `-b*x + Q >= m`: either `b*P + a*Q >= b*l + a*m + (a-1)*(b-1)`,
 * which leaves room for an integer, or the first row is within (a*b - a - b) / b of `l`.
 * A row with a narrow range needs only its own values as cases.
 */
static bool cases_for_gap(dx_system *system, solver_gap gap, solver_cases *cases)
{
    dx_row sides[] = {side_of(system, gap.below, true), {0}};
    int64_t slopes[] = {(int64_t)dx_magnitude(gap.below.coefficient),
                        (int64_t)dx_magnitude(gap.above.coefficient)};
    int64_t room;

    sides[1] = side_of(system, gap.above, false);
    if (slopes[0] < 2 || slopes[1] < 2 || sides[0].range.low == INT64_MIN ||
        sides[1].range.low == INT64_MIN || !dx_checked_mul(slopes[0] - 1, slopes[1] - 1, &room))
        return false;
    cases->rest = dx_sum_of_rows(system, slopes[1], &sides[0], slopes[0], &sides[1]);
    if (cases->rest.range.low == INT64_MIN)
        return false;
    cases->rest.range = dx_interval_add(cases->rest.range, (dx_interval){room, INT64_MAX});

    int steeper = slopes[1] > slopes[0];
    cases->slice = sides[!steeper];
    cases->slice_count = (uint64_t)((room - 1) / slopes[steeper]) + 1;
    for (int i = 0; i < 2; i++) {
        uint64_t width = (uint64_t)sides[i].range.high - (uint64_t)sides[i].range.low;
        if (sides[i].range.high != INT64_MAX && width <= cases->slice_count)
            *cases = (solver_cases){sides[i], {.range = DX_ANY_INTEGER}, width + 1};
    }
    return true;
}

static dx_verdict solve_cases(dx_solver *solver, dx_row *rows, uint32_t count,
                              const solver_cases *cases, int depth)
{
    dx_verdict verdict = DX_IMPOSSIBLE;
    dx_support conflict = 0;

    for (uint64_t i = cases->rest.range.low == INT64_MIN; i <= cases->slice_count; i++) {
        rows[count] = i == 0 ? cases->rest : cases->slice;
        if (i > 0)
            rows[count].range = dx_interval_add(dx_interval_of(cases->slice.range.low),
                                                dx_interval_of((int64_t)i - 1));
        verdict = solve_rows(solver, rows, count + 1, depth + 1);
        conflict |= solver->conflict;
        if (verdict != DX_IMPOSSIBLE)
            break;
    }
    solver->conflict = conflict;
    return verdict;
}

/* Solves what was left at a stage afresh, in cases that each close the gap. */
static dx_verdict close_gap(dx_system *system, const solver_stage *stage, uint32_t number,
                            solver_gap gap, int depth)
{
    solver_cases cases;
    uint32_t count;
    dx_row *rows = rows_at_stage(system, stage, number, &count);

    if (!rows || depth == DX_MOST_NESTED_GAPS || !cases_for_gap(system, gap, &cases))
        return DX_UNDECIDED;
    dx_verdict verdict = solve_cases(system->solver, rows, count, &cases, depth);
    system->solver->conflict |= gap.below.row->low_support | gap.below.row->high_support |
                                gap.above.row->low_support | gap.above.row->high_support;
    return verdict;
}

static dx_verdict assign_by_bounds(dx_system *system, const solver_stage *stage, uint32_t number,
                                   int depth)
{
    int64_t *values = system->solver->values, others;
    dx_interval room = DX_ANY_INTEGER;
    solver_gap gap = {{NULL, 0}, {NULL, 0}};

    values[stage->variable] = 0;
    for (uint32_t i = 0; i < stage->taken.count; i++) {
        dx_taken taken = stage->taken.items[i];
        if (!dx_sum_row(taken.row, values, &others) || others == INT64_MIN)
            return DX_UNDECIDED;
        dx_interval allowed = dx_interval_unscale(
            dx_interval_add(taken.row->range, dx_interval_of(-others)), taken.coefficient);
        if (allowed.low > room.low)
            gap.below = taken;
        if (allowed.high < room.high)
            gap.above = taken;
        room = dx_interval_meet(room, allowed);
    }
    if (dx_interval_is_empty(room) && gap.below.row && gap.above.row)
        return close_gap(system, stage, number, gap, depth);
    values[stage->variable] = dx_interval_nearest(room, 0);
    return DX_POSSIBLE;
}

static dx_verdict assign_by_shift(dx_solver *solver, const solver_stage *stage)
{
    int64_t *value = &solver->values[stage->variable], shift;

    return dx_sum_row(&stage->shift, solver->values, &shift) &&
                   dx_checked_sub(shift, stage->shift.range.low, &shift) &&
                   dx_checked_add(*value, shift, value)
               ? DX_POSSIBLE
               : DX_UNDECIDED;
}

static dx_verdict solve_rows(dx_solver *solver, const dx_row *rows, uint32_t count, int depth)
{
    DX_VECTOR(solver_stage) stages = {0};
    dx_system system;

    dx_system_open(&system, solver, rows, count);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < rows[i].count; j++)
            solver->values[rows[i].cells[j].variable] = 0;
    while (system.verdict == DX_POSSIBLE) {
        solver_stage stage = {.latest = system.latest};
        system.stage++;
        dx_cell pivot = {1, 0};
        const dx_row *equality = choose_equality(&system, &pivot);
        if (equality)
            eliminate_by_equality(&system, &stage, equality, pivot);
        else if (choose_variable(&system, &stage.variable))
            eliminate_by_bounds(&system, &stage);
        else
            break;
        if (!DX_PUSH(&system.arena, &stages, stage))
            system.verdict = DX_UNDECIDED;
    }
    for (uint32_t number = stages.count; number > 0 && system.verdict == DX_POSSIBLE; number--) {
        const solver_stage *stage = &stages.items[number - 1];
        system.verdict = stage->is_shift ? assign_by_shift(solver, stage)
                                         : assign_by_bounds(&system, stage, number, depth);
    }
    dx_arena_free(&system.arena);
    return system.verdict;
}

dx_verdict dx_solve(dx_solver *solver, const dx_row *rows, uint32_t count)
{
    dx_verdict verdict = solve_rows(solver, rows, count, 0);
    int64_t sum;

    /* Rows that overflowed were weakened, so a solution of those may be none of these. */
    for (uint32_t i = 0; i < count && verdict == DX_POSSIBLE; i++)
        if (!dx_sum_row(&rows[i], solver->values, &sum) || sum < rows[i].range.low ||
            sum > rows[i].range.high)
            verdict = DX_UNDECIDED;
    return verdict;
}
