#include "prover/system.h"

dx_cell *dx_system_cells(dx_system *system, uint32_t count)
{
    dx_cell *cells = DX_NEW(&system->arena, dx_cell, count);

    if (!cells)
        system->verdict = DX_UNDECIDED;
    return cells;
}

static void count_constraint(dx_system *system, const dx_row *row, int32_t change)
{
    bool has_low = row->range.low != INT64_MIN, has_high = row->range.high != INT64_MAX;
    uint64_t width = (uint64_t)row->range.high - (uint64_t)row->range.low;

    for (uint32_t i = 0; i < row->count; i++) {
        dx_column *column = &system->columns[row->cells[i].variable];
        int64_t coefficient = row->cells[i].coefficient;
        uint64_t slope = dx_magnitude(coefficient);
        int32_t steep = slope > 1 ? change : 0;
        column->sides[coefficient < 0] += has_low * change;
        column->sides[coefficient > 0] += has_high * change;
        column->steep_sides[coefficient < 0] += has_low * steep;
        column->steep_sides[coefficient > 0] += has_high * steep;
        if (has_low && has_high) {
            column->bands += change;
            column->wide_bands += width >= slope - 1 ? steep : 0;
        }
    }
    if (row->count == 1)
        system->columns[row->cells[0].variable].bounds = change > 0 ? row : NULL;
}

static void end_constraint(dx_system *system, dx_constraint *constraint)
{
    constraint->ended = system->stage;
    count_constraint(system, &constraint->row, -1);
}

static void refute_system(dx_system *system, dx_support support)
{
    system->verdict = DX_IMPOSSIBLE;
    system->solver->conflict = support;
}

/* Divides by the common factor, and so rounds the bounds inward. */
static void reduce_row(dx_system *system, dx_row *row)
{
    uint64_t common = dx_magnitude(row->cells[0].coefficient);

    for (uint32_t i = 1; i < row->count && common != 1; i++)
        common = dx_common_divisor(common, dx_magnitude(row->cells[i].coefficient));
    int64_t divisor =
        row->cells[row->count - 1].coefficient < 0 ? -(int64_t)common : (int64_t)common;
    dx_cell *cells = divisor == 1 ? NULL : dx_system_cells(system, row->count);
    if (!cells)
        return;
    for (uint32_t i = 0; i < row->count; i++) {
        dx_cell cell = row->cells[i];
        cell.coefficient = divisor == -1 ? -cell.coefficient : cell.coefficient / divisor;
        cells[i] = cell;
    }
    *row = (dx_row){cells, row->count, dx_interval_unscale(row->range, divisor),
                    divisor < 0 ? row->high_support : row->low_support,
                    divisor < 0 ? row->low_support : row->high_support};
}

/* Drops the sides of a row that the bounds of its variables imply. */
static void drop_implied_sides(const dx_system *system, dx_row *row)
{
    dx_interval implied = dx_interval_of(0);

    for (uint32_t i = 0; i < row->count; i++) {
        const dx_row *bounds = system->columns[row->cells[i].variable].bounds;
        if (!bounds)
            return;
        implied =
            dx_interval_add(implied, dx_interval_scale(bounds->range, row->cells[i].coefficient));
    }
    if (implied.low >= row->range.low)
        row->range.low = INT64_MIN;
    if (implied.high <= row->range.high)
        row->range.high = INT64_MAX;
}

static bool has_same_cells(const dx_row *a, const dx_row *b)
{
    for (uint32_t i = 0; i < a->count && a->count == b->count; i++)
        if (a->cells[i].variable != b->cells[i].variable ||
            a->cells[i].coefficient != b->cells[i].coefficient)
            return false;
    return a->count == b->count;
}

static dx_constraint *find_parallel(dx_system *system, const dx_row *row)
{
    dx_constraint **link = &system->columns[row->cells[row->count - 1].variable].ending_here;
    uint32_t seen = 0;

    while (*link && ((*link)->ended != DX_STILL_LIVE || !has_same_cells(&(*link)->row, row))) {
        if ((*link)->ended != DX_STILL_LIVE)
            *link = (*link)->same_last_variable;
        else
            link = &(*link)->same_last_variable;
        seen++;
    }
    dx_spend(system->solver, seen / 8);
    return *link;
}

/* Gives `row` the tighter of each side, and says whether that adds anything to `old`. */
static bool merge_parallel(dx_row *row, const dx_row *old)
{
    bool is_news = row->range.low > old->range.low || row->range.high < old->range.high;

    if (old->range.low >= row->range.low)
        row->low_support = old->low_support;
    if (old->range.high <= row->range.high)
        row->high_support = old->high_support;
    row->range = dx_interval_meet(row->range, old->range);
    return is_news;
}

static bool insert_constraint(dx_system *system, const dx_row *row)
{
    dx_constraint **chain = &system->columns[row->cells[row->count - 1].variable].ending_here;
    dx_constraint *constraint = DX_NEW(&system->arena, dx_constraint, 1);
    dx_occurrence *occurrences = DX_NEW(&system->arena, dx_occurrence, row->count);

    DX_ASSERT(row->cells[row->count - 1].coefficient > 0);
    if (!constraint || !occurrences)
        return false;
    *constraint = (dx_constraint){*row, DX_STILL_LIVE, system->latest, *chain};
    system->latest = *chain = constraint;
    count_constraint(system, &constraint->row, 1);
    for (uint32_t i = 0; i < row->count; i++) {
        dx_cell cell = row->cells[i];
        dx_column *column = &system->columns[cell.variable];
        occurrences[i] = (dx_occurrence){constraint, cell.coefficient, column->occurrences};
        column->occurrences = &occurrences[i];
        if (!column->is_listed && !DX_PUSH(&system->arena, &system->variables, cell.variable))
            return false;
        column->is_listed = true;
    }
    return !dx_interval_is_point(row->range) ||
           DX_PUSH(&system->arena, &system->equalities, constraint);
}

static bool says_nothing(const dx_row *row)
{
    return row->range.low == INT64_MIN && row->range.high == INT64_MAX;
}

void dx_system_add(dx_system *system, dx_row row)
{
    if (system->verdict == DX_POSSIBLE && !dx_spend(system->solver, 1 + row.count / 4))
        system->verdict = DX_UNDECIDED;
    if (system->verdict != DX_POSSIBLE || says_nothing(&row))
        return;
    if (row.count == 0) {
        if (!dx_interval_has_zero(row.range))
            refute_system(system, row.range.low > 0 ? row.low_support : row.high_support);
        return;
    }
    reduce_row(system, &row);
    dx_constraint *parallel = find_parallel(system, &row);
    if (system->verdict != DX_POSSIBLE || (parallel && !merge_parallel(&row, &parallel->row)))
        return;
    if (dx_interval_is_empty(row.range)) {
        refute_system(system, row.low_support | row.high_support);
        return;
    }
    if (parallel)
        end_constraint(system, parallel);
    if (row.count > 1 && row.range.low != row.range.high)
        drop_implied_sides(system, &row);
    if (!says_nothing(&row) && !insert_constraint(system, &row))
        system->verdict = DX_UNDECIDED;
}

void dx_system_open(dx_system *system, dx_solver *solver, const dx_row *rows, uint32_t count)
{
    *system = (dx_system){.solver = solver, .arena = dx_arena_on(solver->memory)};
    system->columns = DX_NEW(&system->arena, dx_column, solver->variable_count);
    if (!system->columns || !dx_spend(solver, 4 + solver->variable_count / 16)) {
        system->verdict = DX_UNDECIDED;
        return;
    }
    system->verdict = DX_POSSIBLE;
    memset(system->columns, 0, solver->variable_count * sizeof *system->columns);

    /* Bounds go first, as they make other rows needless. */
    for (uint32_t i = 0; i < count; i++)
        if (rows[i].count <= 1)
            dx_system_add(system, rows[i]);
    for (uint32_t i = 0; i < count; i++)
        if (rows[i].count > 1)
            dx_system_add(system, rows[i]);
}

dx_taken_rows dx_system_take(dx_system *system, uint32_t variable)
{
    dx_column *column = &system->columns[variable];
    uint32_t count = (uint32_t)(column->sides[0] + column->sides[1] - column->bands);
    dx_taken_rows taken = {DX_NEW(&system->arena, dx_taken, count), 0};

    if (!taken.items || !dx_spend(system->solver, 1)) {
        system->verdict = DX_UNDECIDED;
        return taken;
    }
    taken.count = count;
    for (const dx_occurrence *at = column->occurrences; at; at = at->next)
        if (at->constraint->ended == DX_STILL_LIVE) {
            taken.items[--count] = (dx_taken){&at->constraint->row, at->coefficient};
            end_constraint(system, at->constraint);
        }
    column->occurrences = NULL;
    return taken;
}

dx_row dx_sum_of_rows(dx_system *system, int64_t p, const dx_row *a, int64_t q, const dx_row *b)
{
    dx_row none = {.range = DX_ANY_INTEGER}, sum = none;

    sum.range = dx_interval_add(dx_interval_scale(a->range, p), dx_interval_scale(b->range, q));
    dx_cell *cells = says_nothing(&sum) ? NULL : dx_system_cells(system, a->count + b->count);
    if (!cells)
        return none;
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        uint32_t in_a = i < a->count ? a->cells[i].variable : UINT32_MAX;
        uint32_t in_b = j < b->count ? b->cells[j].variable : UINT32_MAX;
        int64_t from_a = 0, from_b = 0, total;
        if ((in_a <= in_b && !dx_checked_mul(p, a->cells[i++].coefficient, &from_a)) ||
            (in_b <= in_a && !dx_checked_mul(q, b->cells[j++].coefficient, &from_b)) ||
            !dx_checked_add(from_a, from_b, &total) || total == INT64_MIN)
            return none;
        if (total != 0)
            cells[sum.count++] = (dx_cell){total, in_a < in_b ? in_a : in_b};
    }
    sum.cells = cells;
    sum.low_support =
        (p > 0 ? a->low_support : a->high_support) | (q > 0 ? b->low_support : b->high_support);
    sum.high_support =
        (p > 0 ? a->high_support : a->low_support) | (q > 0 ? b->high_support : b->low_support);
    return sum;
}
