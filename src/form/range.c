/*
 * Ranges. Where the terms of a polynomial are related, the sum of their ranges
 * is loose. A short search then replaces the deepest atom by a bound on it, or
 * subtracts a fact, and lets the terms cancel.
 */
#include "form/operations.h"

#define NO_BOUND INT64_MIN
#define TIGHTEST INT64_MAX

typedef struct range_search {
    dx_workspace *workspace;
    int fuel, facts_left;
} range_search;

/* A polynomial as `factor * atom + rest`. */
typedef struct linear_view {
    dx_atom *atom;
    const dx_polynomial *factor, *rest;
} linear_view;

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

static dx_interval compound_range(dx_workspace *workspace, const dx_atom *atom)
{
    dx_kind kind = atom->kind == DX_ATOM_QUOTIENT  ? DX_KIND_FLOORDIV
                   : atom->kind == DX_ATOM_MINIMUM ? DX_KIND_MIN
                   : atom->kind == DX_ATOM_CHOICE  ? DX_KIND_SELECT
                                                   : atom->operation;
    dx_interval range = dx_polynomial_range(workspace, atom->operands[0]);

    for (uint32_t i = 1; i < atom->count; i++)
        range = dx_operation_range(kind, range, dx_polynomial_range(workspace, atom->operands[i]));
    /* x // y >= 1    if 0 < y <= x. */
    if (atom->kind == DX_ATOM_QUOTIENT && range.low == 0 && atom->operands[1]->count > 0 &&
        dx_is_at_least(workspace, 1, atom->operands[1], 0) &&
        dx_is_at_least(workspace, 1,
                       dx_polynomial_add(workspace, atom->operands[0], -1, atom->operands[1]), 0))
        range.low = 1;
    return range;
}

dx_interval dx_atom_range(dx_workspace *workspace, dx_atom *atom)
{
    if (atom->count == 0)
        return atom->assumed;
    if (atom->epoch == workspace->epoch)
        return atom->range;

    /* A fact can lead the search back to this atom, which then finds this much. */
    atom->epoch = workspace->epoch;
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

dx_interval dx_rough_range(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_interval range = dx_interval_of(p->constant);

    for (uint32_t i = 0; i < p->count; i++) {
        dx_interval term = dx_atom_range(workspace, p->terms[i].atom);
        if (p->terms[i].coefficient != 1)
            term = dx_interval_scale(term, p->terms[i].coefficient);
        range = i == 0 && p->constant == 0 ? term : dx_interval_add(range, term);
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

/* The greatest factor that shares a variable with another term, or NULL. */
static dx_atom *find_related_atom(const dx_workspace *workspace, const dx_polynomial *p)
{
    uint64_t seen = 0, shared = 0;
    dx_atom *found = NULL;

    for (uint32_t i = 0; i < p->count; i++) {
        shared |= seen & p->terms[i].atom->variables;
        seen |= p->terms[i].atom->variables;
    }
    for (uint32_t i = 0; shared && i < p->count; i++) {
        uint32_t count;
        dx_atom *const *factors = dx_factors(&p->terms[i].atom, &count);
        for (uint32_t j = 0; j < count; j++) {
            dx_atom *atom = factors[j];
            bool has_parts = atom->count > 0 && atom->kind != DX_ATOM_OPERATION;
            if ((atom->variables & shared) && (has_parts || count > 1) &&
                (!found || dx_compare_atoms(workspace, atom, found) > 0))
                found = atom;
        }
    }
    return found;
}

static int64_t search_below(range_search *search, const dx_polynomial *p, int64_t wanted);

/* A lower bound of `scaled / scale`, for a positive scale. */
static int64_t search_scaled(range_search *search, const dx_polynomial *scaled, int64_t scale,
                             int64_t wanted)
{
    int64_t enough = TIGHTEST;

    if (wanted != TIGHTEST && wanted != NO_BOUND && dx_checked_mul(wanted - 1, scale, &enough) &&
        enough < TIGHTEST)
        enough++;
    else
        enough = TIGHTEST;
    dx_interval range = {search_below(search, scaled, enough), INT64_MAX};
    return dx_interval_unscale(range, scale).low;
}

/* 1 or -1 if `p` is never on the other side of zero, and otherwise 0. */
static int search_sign(range_search *search, const dx_polynomial *p)
{
    if (search_below(search, p, 0) >= 0)
        return 1;
    return search_below(search, dx_polynomial_negate(search->workspace, p), 0) >= 0 ? -1 : 0;
}

/* A lower bound of the view with `value` in place of its atom. */
static int64_t search_with(range_search *search, linear_view view, const dx_polynomial *value,
                           int64_t wanted)
{
    const dx_polynomial *part = dx_polynomial_multiply(search->workspace, view.factor, value);
    return search_below(search, dx_polynomial_add(search->workspace, view.rest, 1, part), wanted);
}

/* `factor * atom + rest` is least at an end of the atom's range: which one, `sign` says. */
static int64_t search_ends(range_search *search, linear_view view, int sign, int64_t wanted)
{
    dx_interval range = dx_atom_range(search->workspace, view.atom);
    int64_t bound = INT64_MAX;

    if ((sign >= 0 && range.low == INT64_MIN) || (sign <= 0 && range.high == INT64_MAX))
        return NO_BOUND;
    if (sign >= 0)
        bound =
            search_with(search, view, dx_polynomial_constant(search->workspace, range.low), wanted);
    if (sign <= 0 && bound != NO_BOUND)
        bound = dx_lesser(bound, search_with(search, view,
                                             dx_polynomial_constant(search->workspace, range.high),
                                             wanted));
    return bound;
}

/* A minimum or choice is one of its operands, and a minimum is above none of them. */
static int64_t search_operands(range_search *search, linear_view view, int sign, int64_t wanted)
{
    bool takes_best = sign < 0 && view.atom->kind == DX_ATOM_MINIMUM;
    int64_t bound = takes_best ? NO_BOUND : INT64_MAX;

    for (uint32_t i = 0; i < view.atom->count; i++) {
        int64_t own = search_with(search, view, view.atom->operands[i], wanted);
        if (takes_best ? own >= wanted : own == NO_BOUND || (own < wanted && wanted != TIGHTEST))
            return takes_best ? own : NO_BOUND;
        bound = takes_best ? dx_greater(bound, own) : dx_lesser(bound, own);
    }
    return bound;
}

/* y * (x // y) lies from `x - y + 1` to `x` for y > 0, and from `x` to `x - y - 1` for y < 0. */
static int64_t search_quotient(range_search *search, linear_view view, int sign, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *x = view.atom->operands[0], *y = view.atom->operands[1];
    int divisor_sign = search_sign(search, y);
    uint64_t y_gcd = dx_common_number(y);
    int64_t scale = (int64_t)(y_gcd / dx_common_divisor(y_gcd, dx_common_number(view.factor)));
    const dx_polynomial *times =
        dx_divide_exactly(workspace, dx_polynomial_scale(workspace, view.factor, scale), y);

    if (divisor_sign == 0 || sign == 0)
        return NO_BOUND;
    if (!times) {
        /* x // y <= x    if x >= 0 and y > 0. */
        bool applies = sign < 0 && divisor_sign > 0 && search_sign(search, x) > 0;
        return applies ? search_with(search, view, x, wanted) : NO_BOUND;
    }
    if (sign > 0)
        x = dx_polynomial_offset(workspace, dx_polynomial_add(workspace, x, -1, y), divisor_sign);
    const dx_polynomial *scaled =
        dx_polynomial_add(workspace, dx_polynomial_multiply(workspace, times, x), scale, view.rest);
    return search_scaled(search, scaled, scale, wanted);
}

static int64_t search_structure(range_search *search, const dx_polynomial *p, int64_t wanted)
{
    linear_view view = {find_related_atom(search->workspace, p), NULL, NULL};
    int64_t bound = NO_BOUND;

    if (view.atom)
        view.factor = dx_collect(search->workspace, p, view.atom, &view.rest);
    if (!view.factor)
        return NO_BOUND;
    int sign = search_sign(search, view.factor);
    /* The other terms may bound one another even where this atom is best taken at its end. */
    if (view.factor->count > 0 || view.rest->count > 1)
        bound = search_ends(search, view, sign, wanted);
    if (bound >= wanted || view.atom->count == 0 || view.atom->kind == DX_ATOM_OPERATION)
        return bound;
    return dx_greater(bound, view.atom->kind == DX_ATOM_QUOTIENT
                                 ? search_quotient(search, view, sign, wanted)
                                 : search_operands(search, view, sign, wanted));
}

/* A noted range holds where its atoms have values, so `p` must contain them all. */
static int64_t search_notes(range_search *search, const dx_polynomial *p)
{
    dx_workspace *workspace = search->workspace;

    for (uint32_t i = p->count; i-- > 0;) {
        if (!p->terms[i].atom->note)
            continue;
        dx_relation note = workspace->relations.items[p->terms[i].atom->note - 1];
        int64_t times = p->terms[i].coefficient / dx_leading_term(note.polynomial).coefficient;
        dx_interval part = dx_interval_scale(note.range, times);
        const dx_polynomial *rest = dx_polynomial_add(workspace, p, -times, note.polynomial);
        if (part.low == NO_BOUND || !rest || rest->count + note.polynomial->count != p->count)
            continue;
        dx_interval others = {search_below(search, rest, TIGHTEST), INT64_MAX};
        return dx_interval_add(part, others).low;
    }
    return NO_BOUND;
}

/* `*scale * p` less a multiple of the fact that cancels a term, which is no more than that. */
static const dx_polynomial *subtract_fact(dx_workspace *workspace, const dx_polynomial *p,
                                          const dx_condition *fact, int64_t *scale)
{
    for (uint32_t i = fact->polynomial->count; i-- > 0;) {
        dx_term term = fact->polynomial->terms[i];
        int64_t own = dx_coefficient(p, term.atom);
        bool is_opposite = (own < 0) != (term.coefficient < 0);
        if (own == 0 || (is_opposite && fact->kind != DX_CONDITION_ZERO))
            continue;
        uint64_t common = dx_common_divisor(dx_magnitude(own), dx_magnitude(term.coefficient));
        int64_t times = (int64_t)(dx_magnitude(own) / common);
        *scale = (int64_t)(dx_magnitude(term.coefficient) / common);
        return dx_polynomial_add(workspace, dx_polynomial_scale(workspace, p, *scale),
                                 is_opposite ? times : -times, fact->polynomial);
    }
    return NULL;
}

static int64_t search_facts(range_search *search, const dx_polynomial *p, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;
    uint64_t variables = dx_polynomial_variables(p);
    int64_t bound = NO_BOUND, scale = 1;

    search->facts_left--;
    for (uint32_t i = workspace->facts.count; i-- > 0 && bound < wanted;) {
        const dx_condition *fact = workspace->facts.items[i];
        if (!(fact->variables & variables) || !fact->polynomial || fact->polynomial->count < 2 ||
            fact->kind == DX_CONDITION_NONZERO)
            continue;
        const dx_polynomial *rest = subtract_fact(workspace, p, fact, &scale);
        if (rest && rest->count <= p->count + 1)
            bound = dx_greater(bound, search_scaled(search, rest, scale, wanted));
    }
    search->facts_left++;
    return bound;
}

/* A lower bound of `p`. Unless the TIGHTEST is wanted, all that matters is reaching `wanted`. */
static int64_t search_below(range_search *search, const dx_polynomial *p, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;

    if (!p)
        return NO_BOUND;
    dx_interval rough = dx_rough_range(workspace, p);
    int64_t bound = rough.low;
    if (bound >= wanted || bound >= rough.high || (rough.high < wanted && wanted != TIGHTEST) ||
        search->fuel <= 0 || !dx_can_afford(workspace))
        return bound;

    search->fuel--;
    workspace->nesting++;
    if (workspace->relations.count > 0)
        bound = dx_greater(bound, search_notes(search, p));
    if (bound < wanted)
        bound = dx_greater(bound, search_structure(search, p, wanted));
    if (bound < wanted && search->facts_left > 0)
        bound = dx_greater(bound, search_facts(search, p, wanted));
    workspace->nesting--;
    return bound;
}

static bool uses_facts(const dx_workspace *workspace)
{
    return workspace->facts.count > 0 && !workspace->is_opening;
}

static bool is_worth_searching(const dx_workspace *workspace, const dx_polynomial *p)
{
    uint64_t seen = 0;

    for (uint32_t i = 0; i < p->count; i++) {
        if (seen & p->terms[i].atom->variables)
            return true;
        seen |= p->terms[i].atom->variables;
    }
    return p->count > 0 && uses_facts(workspace);
}

static int64_t lower_bound_of(dx_workspace *workspace, int sign, const dx_polynomial *p,
                              int64_t wanted)
{
    range_search search = {workspace, DX_RANGE_FUEL, uses_facts(workspace) ? DX_FACTS_IN_A_ROW : 0};
    return search_below(&search, dx_polynomial_scale(workspace, p, sign), wanted);
}

dx_interval dx_polynomial_range(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_interval range = dx_rough_range(workspace, p);

    if (!is_worth_searching(workspace, p))
        return range;
    dx_interval negated = {lower_bound_of(workspace, -1, p, TIGHTEST), INT64_MAX};
    range.low = lower_bound_of(workspace, 1, p, TIGHTEST);
    return dx_interval_meet(range, dx_interval_scale(negated, -1));
}

bool dx_is_at_least(dx_workspace *workspace, int sign, const dx_polynomial *p, int64_t bound)
{
    if (!p)
        return false;
    dx_interval range = dx_rough_range(workspace, p);
    if (sign < 0)
        range = dx_interval_scale(range, -1);
    if (range.low >= bound || range.high < bound || !is_worth_searching(workspace, p))
        return range.low >= bound;
    return lower_bound_of(workspace, sign, p, bound) >= bound;
}
