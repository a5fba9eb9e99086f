/* The ranges of atoms, from those of their parts. */
#include "form/operations.h"

static dx_interval product_range(dx_workspace *workspace, const dx_atom *atom)
{
    dx_interval range = dx_interval_of(1);

    for (uint32_t i = 0, next = 0; i < atom->count; i = next) {
        while (next < atom->count && atom->factors[next] == atom->factors[i])
            next++;
        dx_interval factor = dx_atom_range(workspace, atom->factors[i]);
        if (next - i > 1)
            factor = dx_interval_pow(factor, dx_interval_of(next - i));
        range = dx_interval_multiply(range, factor);
    }
    return range;
}

dx_interval dx_operation_range(dx_kind kind, dx_interval a, dx_interval b)
{
    switch (kind) {
    case DX_KIND_ADD:
        return dx_interval_add(a, b);
    case DX_KIND_SUB:
        return dx_interval_add(a, dx_interval_scale(b, -1));
    case DX_KIND_MUL:
        return dx_interval_multiply(a, b);
    case DX_KIND_FLOORDIV:
    case DX_KIND_EXACTDIV:
        return dx_interval_floordiv(a, b);
    case DX_KIND_CEILDIV:
        return dx_interval_scale(dx_interval_floordiv(dx_interval_scale(a, -1), b), -1);
    case DX_KIND_MOD:
        return dx_interval_mod(a, b);
    case DX_KIND_ALIGN:
        return dx_interval_add(a,
                               dx_interval_mod(DX_ANY_INTEGER, dx_interval_meet(b, DX_ANY_SIZE)));
    case DX_KIND_POW:
        return dx_interval_pow(a, b);
    case DX_KIND_MIN:
        return (dx_interval){dx_lesser(a.low, b.low), dx_lesser(a.high, b.high)};
    case DX_KIND_MAX:
        return (dx_interval){dx_greater(a.low, b.low), dx_greater(a.high, b.high)};
    case DX_KIND_SELECT:
        return dx_interval_hull(a, b);
    default:
        return dx_whole_operation_range(kind, a, b);
    }
}

/* Whether `x // y >= k` for a sign of 1, or `x // y <= k` for -1, follows from comparing `x` with a
 * multiple of `y`, which is positive. */
static bool is_quotient_bound(dx_workspace *workspace, const dx_atom *atom, int sign, int64_t k)
{
    const dx_polynomial *rest =
        dx_polynomial_add(workspace, atom->operands[0], sign > 0 ? -k : -k - 1, atom->operands[1]);
    return dx_is_at_least(workspace, sign, rest, sign > 0 ? 0 : 1);
}

/* The best such bound, from one that is `known` toward one that is `beyond` what holds. */
static int64_t bisect_quotient(dx_workspace *workspace, const dx_atom *atom, int sign,
                               int64_t known, int64_t beyond)
{
    /* Most lower bounds are small, so that search starts with short steps. */
    for (int64_t step = sign > 0 ? 1 : DX_LARGEST_RATIO;
         sign * (beyond - known) > 1 && dx_can_afford(workspace);
         step = dx_lesser(4 * step, DX_LARGEST_RATIO)) {
        int64_t middle = known + sign * dx_lesser(step, sign * (beyond - known) / 2);
        if (is_quotient_bound(workspace, atom, sign, middle))
            known = middle;
        else
            beyond = middle;
    }
    return known;
}

/* Dividing the ranges is loose where the numerator and the divisor grow together. */
static dx_interval narrow_quotient(dx_workspace *workspace, const dx_atom *atom, dx_interval range)
{
    const dx_polynomial *x = atom->operands[0], *y = atom->operands[1];
    bool is_related = dx_polynomial_variables(x) & dx_polynomial_variables(y);
    int64_t top = dx_lesser(range.high, DX_LARGEST_RATIO + 1);

    if (range.low < 0 || range.low >= top || !dx_is_at_least(workspace, 1, y, 0))
        return range;
    if ((is_related || range.low == 0) && is_quotient_bound(workspace, atom, 1, range.low + 1))
        range.low = is_related ? bisect_quotient(workspace, atom, 1, range.low + 1, top + 1) : 1;
    if (is_related && range.low < top && is_quotient_bound(workspace, atom, -1, top - 1))
        range.high = bisect_quotient(workspace, atom, -1, top - 1, range.low - 1);
    return range;
}

static dx_interval compound_range(dx_workspace *workspace, const dx_atom *atom)
{
    dx_kind kind = atom->kind == DX_ATOM_QUOTIENT  ? DX_KIND_FLOORDIV
                   : atom->kind == DX_ATOM_MINIMUM ? DX_KIND_MIN
                   : atom->kind == DX_ATOM_CHOICE  ? DX_KIND_SELECT
                                                   : atom->operation;
    dx_interval range = dx_polynomial_range(workspace, atom->operands[0]);

    for (uint32_t i = 1; i < atom->count; i++)
        range = dx_operation_range(kind, range, dx_polynomial_range(workspace, atom->operands[i]));
    bool has_symbolic_divisor = atom->kind == DX_ATOM_QUOTIENT && !dx_constant_divisor(atom);
    return has_symbolic_divisor ? narrow_quotient(workspace, atom, range) : range;
}

static void track_double(dx_workspace *workspace, dx_atom *atom)
{
    atom->double_epoch = workspace->double_epoch;
    workspace->variables_of_doubles |= atom->variables;
    if (atom->depth > workspace->deepest_double)
        workspace->deepest_double = atom->depth;
}

static DX_NOINLINE dx_interval find_range(dx_workspace *workspace, dx_atom *atom)
{
    atom->epoch = workspace->epoch;
    if (atom->double_epoch == workspace->double_epoch)
        return atom->range;
    if (dx_kind_has(atom->operation, DX_GIVES_DOUBLE))
        track_double(workspace, atom);
    /* A fact can lead the search back to this atom, which then finds this much. */
    atom->range = atom->assumed;
    workspace->nesting++;
    dx_interval range = atom->kind == DX_ATOM_PRODUCT ? product_range(workspace, atom)
                                                      : compound_range(workspace, atom);
    workspace->nesting--;
    range = dx_interval_meet(range, atom->assumed);
    if (!dx_interval_is_empty(range))
        atom->range = range;
    return atom->range;
}

dx_interval dx_atom_range(dx_workspace *workspace, dx_atom *atom)
{
    if (atom->count == 0)
        return atom->assumed;
    return atom->epoch == workspace->epoch ? atom->range : find_range(workspace, atom);
}

dx_interval dx_rough_range(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_interval range = dx_interval_of(p->constant);

    for (const dx_term *term = p->terms, *end = term + p->count; term < end; term++) {
        dx_interval own = dx_atom_range(workspace, term->atom);
        if (term->coefficient != 1)
            own = dx_interval_scale(own, term->coefficient);
        range = dx_interval_add(range, own);
    }
    return range;
}

void dx_note_range(dx_workspace *workspace, const dx_polynomial *p, dx_interval range)
{
    if (p->count == 0 || workspace->branch_depth > 0 ||
        (range.low == INT64_MIN && range.high == INT64_MAX))
        return;
    if (DX_PUSH(&workspace->arena, &workspace->relations, (dx_relation){p, range}))
        dx_leading_term(p).atom->note = workspace->relations.count;
}
