/* The bounds of the active atoms in the present case, with their support. */
#include "form/operations.h"
#include "prover/search.h"

/* Adds `factor` times one set of bounds to another. */
static void add_scaled_bounds(dx_row *sum, int64_t factor, const dx_row *bounds)
{
    sum->range = dx_interval_add(sum->range, dx_interval_scale(bounds->range, factor));
    sum->low_support |= factor > 0 ? bounds->low_support : bounds->high_support;
    sum->high_support |= factor > 0 ? bounds->high_support : bounds->low_support;
}

dx_row dx_bounds_of_sum(const dx_search *search, const dx_polynomial *p)
{
    dx_row sum = {.range = dx_interval_of(p->constant)};

    for (uint32_t i = 0; i < p->count; i++) {
        const dx_atom_state *state = &search->states[p->terms[i].atom->index];
        dx_row none = {.range = DX_ANY_INTEGER};
        add_scaled_bounds(&sum, p->terms[i].coefficient, state->is_active ? &state->bounds : &none);
    }
    return sum;
}

static bool narrow_bounds(dx_row *bounds, dx_interval range, dx_support low, dx_support high)
{
    bool is_narrower = range.low > bounds->range.low || range.high < bounds->range.high;

    if (range.low > bounds->range.low)
        bounds->low_support = low;
    if (range.high < bounds->range.high)
        bounds->high_support = high;
    bounds->range = dx_interval_meet(bounds->range, range);
    return is_narrower;
}

static bool narrow_by_row(dx_search *search, const dx_row *row)
{
    bool is_narrower = false;

    for (uint32_t i = 0; i < row->count && dx_spend(&search->solver, 1); i++) {
        dx_cell cell = row->cells[i];
        dx_row rest = *row;
        for (uint32_t j = 0; j < row->count; j++) {
            if (j != i)
                add_scaled_bounds(&rest, -row->cells[j].coefficient,
                                  &search->states[row->cells[j].variable].bounds);
            if (rest.range.low == INT64_MIN && rest.range.high == INT64_MAX)
                break;
        }
        is_narrower |= narrow_bounds(&search->states[cell.variable].bounds,
                                     dx_interval_unscale(rest.range, cell.coefficient),
                                     cell.coefficient > 0 ? rest.low_support : rest.high_support,
                                     cell.coefficient > 0 ? rest.high_support : rest.low_support);
    }
    return is_narrower;
}

static dx_interval operation_on_bounds(const dx_atom *atom, dx_interval a, dx_interval b)
{
    dx_kind kind = atom->kind == DX_ATOM_QUOTIENT ? DX_KIND_FLOORDIV : atom->operation;
    int64_t value;

    if (dx_interval_is_point(a) && dx_interval_is_point(b) &&
        dx_apply(kind, a.low, b.low, &value) == DX_OK)
        return dx_interval_of(value);
    if (kind == DX_KIND_FLOORDIV)
        return dx_interval_floordiv(a, b);
    return kind == DX_KIND_POW ? dx_interval_pow(a, b) : dx_whole_operation_range(kind, a, b);
}

/* Bounds an operation, or a quotient by a symbol, by its operands' bounds in this case. The solver
 * sees either as a free variable. */
static bool bound_by_operands(dx_search *search, dx_atom *atom)
{
    if (atom->kind != DX_ATOM_OPERATION &&
        (atom->kind != DX_ATOM_QUOTIENT || atom->operands[1]->count == 0))
        return false;
    dx_row a = dx_bounds_of_sum(search, atom->operands[0]);
    dx_row b = dx_bounds_of_sum(search, atom->operands[1]);
    dx_atom_state *state = &search->states[atom->index];
    dx_support support =
        state->support | a.low_support | a.high_support | b.low_support | b.high_support;
    dx_interval range = operation_on_bounds(atom, a.range, b.range);
    int64_t value = search->solver.values[atom->index];

    if (value >= range.low && value <= range.high)
        return false;
    dx_add_row(search, dx_polynomial_of(search->workspace, atom), range, support, true);
    return true;
}

bool dx_find_bounds(dx_search *search)
{
    bool is_narrower = true, is_mended = false;

    for (uint32_t i = 0; i < search->active.count; i++)
        search->states[search->active.items[i]->index].bounds = (dx_row){.range = DX_ANY_INTEGER};
    for (int round = 0; round < DX_PROPAGATION_ROUNDS && is_narrower; round++) {
        is_narrower = false;
        for (uint32_t i = 0; i < search->rows.count; i++) {
            uint32_t index = round % 2 ? i : search->rows.count - 1 - i;
            is_narrower |= narrow_by_row(search, &search->rows.items[index]);
        }
    }
    for (uint32_t i = 0; i < search->active.count && search->solver.steps >= 0; i++)
        is_mended |= bound_by_operands(search, search->active.items[i]);
    return is_mended;
}
