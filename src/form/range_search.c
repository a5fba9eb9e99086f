#include "form/range_search.h"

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

int64_t dx_search_scaled(dx_range_search *search, const dx_polynomial *scaled, int64_t scale,
                         int64_t wanted)
{
    int64_t enough = DX_TIGHTEST;

    if (wanted != DX_TIGHTEST && wanted != DX_NO_BOUND &&
        dx_checked_mul(wanted - 1, scale, &enough) && enough < DX_TIGHTEST)
        enough++;
    else
        enough = DX_TIGHTEST;
    dx_interval range = {dx_search_below(search, scaled, enough), INT64_MAX};
    return dx_interval_unscale(range, scale).low;
}

/* 1 or -1 if `p` is never on the other side of zero, and otherwise 0. */
static int search_sign(dx_range_search *search, const dx_polynomial *p)
{
    if (p->count == 0)
        return p->constant >= 0 ? 1 : -1;
    if (dx_search_below(search, p, 0) >= 0)
        return 1;
    return dx_search_below(search, dx_polynomial_negate(search->workspace, p), 0) >= 0 ? -1 : 0;
}

/* A lower bound of the view with `value` in place of its atom. */
static int64_t search_with(dx_range_search *search, dx_linear_view view, const dx_polynomial *value,
                           int64_t wanted)
{
    return dx_search_below(search, dx_add_product(search->workspace, view.rest, view.factor, value),
                           wanted);
}

/* `factor * atom + rest` is least at an end of the atom's range: which one, `sign` says. */
static int64_t search_ends(dx_range_search *search, dx_linear_view view, int sign, int64_t wanted)
{
    dx_interval range = dx_atom_range(search->workspace, view.atom);
    int64_t bound = INT64_MAX;

    if ((sign >= 0 && range.low == INT64_MIN) || (sign <= 0 && range.high == INT64_MAX))
        return DX_NO_BOUND;
    if (sign >= 0)
        bound =
            search_with(search, view, dx_polynomial_constant(search->workspace, range.low), wanted);
    if (sign <= 0 && bound != DX_NO_BOUND)
        bound = dx_lesser(bound, search_with(search, view,
                                             dx_polynomial_constant(search->workspace, range.high),
                                             wanted));
    return bound;
}

/* A minimum or choice is one of its operands, and a minimum is above none of them. */
static int64_t search_operands(dx_range_search *search, dx_linear_view view, int sign,
                               int64_t wanted)
{
    bool takes_best = sign < 0 && view.atom->kind == DX_ATOM_MINIMUM;
    int64_t bound = takes_best ? DX_NO_BOUND : INT64_MAX;

    for (uint32_t i = 0; i < view.atom->count; i++) {
        int64_t own = search_with(search, view, view.atom->operands[i], wanted);
        if (takes_best ? own >= wanted
                       : own == DX_NO_BOUND || (own < wanted && wanted != DX_TIGHTEST))
            return takes_best ? own : DX_NO_BOUND;
        bound = takes_best ? dx_greater(bound, own) : dx_lesser(bound, own);
    }
    return bound;
}

/* y * (x // y) lies from `x - y + 1` to `x` for y > 0, and from `x` to `x - y - 1` for y < 0. If
 * only a part of the divisor multiplies the atom, it is read as a quotient by that part. */
static int64_t search_quotient(dx_range_search *search, dx_linear_view view, int sign,
                               int64_t wanted)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *x = view.atom->operands[0], *y = view.atom->operands[1];
    int divisor_sign = search_sign(search, y);
    uint64_t y_gcd = dx_common_number(y);
    int64_t scale = (int64_t)(y_gcd / dx_common_divisor(y_gcd, dx_common_number(view.factor)));
    const dx_polynomial *factor = dx_polynomial_scale(workspace, view.factor, scale);

    if (divisor_sign == 0 || sign == 0 || !factor)
        return DX_NO_BOUND;
    const dx_polynomial *times = dx_divide_exactly(workspace, factor, y);
    if (!times) {
        const dx_polynomial *part = dx_common_factor(workspace, factor, y);
        const dx_polynomial *inner = dx_inner_quotient(workspace, view.atom, part);
        if (!inner) {
            /* x // y <= x    if x >= 0 and y > 0. */
            bool applies = sign < 0 && divisor_sign > 0 && search_sign(search, x) > 0;
            return applies ? search_with(search, view, x, wanted) : DX_NO_BOUND;
        }
        x = inner;
        y = part;
        divisor_sign = 1;
        times = dx_divide_exactly(workspace, factor, y);
    }
    if (sign > 0)
        x = dx_polynomial_offset(workspace, dx_polynomial_add(workspace, x, -1, y), divisor_sign);
    const dx_polynomial *scaled =
        dx_add_product(workspace, dx_polynomial_scale(workspace, view.rest, scale), times, x);
    return dx_search_scaled(search, scaled, scale, wanted);
}

/* Views `p` as linear in an atom, and returns the sign of its factor as search_sign does. */
static int take_view(dx_range_search *search, const dx_polynomial *p, dx_atom *atom,
                     dx_linear_view *view)
{
    *view = (dx_linear_view){atom, NULL, NULL};
    if (atom)
        view->factor = dx_collect(search->workspace, p, atom, &view->rest);
    return view->factor ? search_sign(search, view->factor) : 0;
}

/* Where any one operand of a minimum will do, the right one may depend on which operand another
 * minimum is. So that one, which needs a case for each, goes first. Says whether there is one. */
static bool view_cases_first(dx_range_search *search, const dx_polynomial *p, dx_linear_view *view)
{
    for (uint32_t i = 0; i < view->rest->count; i++) {
        const dx_atom *product = view->rest->terms[i].atom;
        for (uint32_t j = 0; product->kind == DX_ATOM_PRODUCT && j < product->count; j++) {
            dx_linear_view other;
            if (product->factors[j]->kind == DX_ATOM_MINIMUM &&
                take_view(search, p, product->factors[j], &other) > 0) {
                *view = other;
                return true;
            }
        }
    }
    return false;
}

static int64_t search_structure(dx_range_search *search, const dx_polynomial *p, int64_t wanted)
{
    dx_linear_view view;
    int sign = take_view(search, p, find_related_atom(search->workspace, p), &view);
    int64_t bound = DX_NO_BOUND;

    if (!view.factor)
        return DX_NO_BOUND;
    if (view.atom->kind == DX_ATOM_MINIMUM && sign < 0 && view_cases_first(search, p, &view))
        return search_operands(search, view, 1, wanted);
    if (view.atom->kind == DX_ATOM_MINIMUM && view.factor->count > 0) {
        bound = search_operands(search, view, sign, wanted);
        return bound >= wanted ? bound : dx_greater(bound, search_ends(search, view, sign, wanted));
    }

    bound = dx_search_siblings(search, view, sign, wanted);
    if (bound != DX_NO_BOUND && search->mode != DX_NOT_YET_TRIED)
        return bound;

    /* The other terms may bound one another even where this atom is best taken at its end. */
    if (bound < wanted && (view.factor->count > 0 || view.rest->count > 1))
        bound = dx_greater(bound, search_ends(search, view, sign, wanted));
    if (bound >= wanted || view.atom->count == 0 || view.atom->kind == DX_ATOM_OPERATION)
        return bound;
    return dx_greater(bound, view.atom->kind == DX_ATOM_QUOTIENT
                                 ? search_quotient(search, view, sign, wanted)
                                 : search_operands(search, view, sign, wanted));
}

/* A noted range holds where its atoms have values, so `p` must contain them all. */
static int64_t search_notes(dx_range_search *search, const dx_polynomial *p)
{
    dx_workspace *workspace = search->workspace;

    for (uint32_t i = p->count; i-- > 0;) {
        if (!p->terms[i].atom->note)
            continue;
        dx_relation note = workspace->relations.items[p->terms[i].atom->note - 1];
        int64_t times = p->terms[i].coefficient / dx_leading_term(note.polynomial).coefficient;
        dx_interval part = dx_interval_scale(note.range, times);
        const dx_polynomial *rest = dx_polynomial_add(workspace, p, -times, note.polynomial);
        if (part.low == DX_NO_BOUND || !rest || rest->count + note.polynomial->count != p->count)
            continue;
        dx_interval others = {dx_search_below(search, rest, DX_TIGHTEST), INT64_MAX};
        return dx_interval_add(part, others).low;
    }
    return DX_NO_BOUND;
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

static int64_t search_facts(dx_range_search *search, const dx_polynomial *p, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;
    uint64_t variables = dx_polynomial_variables(p);
    int64_t bound = DX_NO_BOUND, scale = 1;

    search->facts_left--;
    for (uint32_t i = workspace->facts.count; i-- > 0 && bound < wanted;) {
        const dx_condition *fact = workspace->facts.items[i];
        if (!(fact->variables & variables) || !fact->polynomial ||
            fact->kind == DX_CONDITION_NONZERO)
            continue;
        if (dx_leading_term(p).atom->kind == DX_ATOM_PRODUCT)
            bound = dx_greater(bound, dx_search_similar_fact(search, p, fact->polynomial, wanted));
        if (fact->polynomial->count < 2 || bound >= wanted)
            continue;
        const dx_polynomial *rest = subtract_fact(workspace, p, fact, &scale);
        if (rest && rest->count <= p->count + 1)
            bound = dx_greater(bound, dx_search_scaled(search, rest, scale, wanted));
    }
    search->facts_left++;
    return bound;
}

/* Improves on a `bound` that is short of what is wanted. */
static DX_NOINLINE int64_t search_further_below(dx_range_search *search, const dx_polynomial *p,
                                                int64_t bound, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;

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

int64_t dx_search_below(dx_range_search *search, const dx_polynomial *p, int64_t wanted)
{
    if (!p || p->count == 0)
        return p ? p->constant : DX_NO_BOUND;
    dx_interval rough = dx_rough_range(search->workspace, p);
    if (rough.low >= wanted || rough.low >= rough.high ||
        (rough.high < wanted && wanted != DX_TIGHTEST) || search->fuel <= 0 ||
        !dx_can_afford(search->workspace))
        return rough.low;
    return search_further_below(search, p, rough.low, wanted);
}

static bool uses_facts(const dx_workspace *workspace)
{
    return workspace->facts.count > 0 && !workspace->is_opening;
}

static bool is_worth_searching(const dx_workspace *workspace, const dx_polynomial *p)
{
    uint64_t seen = 0;
    bool may_meet_fact = false;

    for (uint32_t i = 0; i < p->count; i++) {
        const dx_atom *atom = p->terms[i].atom;
        if (seen & atom->variables)
            return true;
        seen |= atom->variables;
        may_meet_fact |= atom->is_in_fact || atom->kind == DX_ATOM_PRODUCT;
    }
    return may_meet_fact && uses_facts(workspace);
}

static int64_t lower_bound_of(dx_workspace *workspace, int sign, const dx_polynomial *p,
                              int64_t wanted)
{
    dx_range_search search = {workspace, DX_RANGE_FUEL,
                              uses_facts(workspace) ? DX_FACTS_IN_A_ROW : 0, DX_NOT_YET_TRIED,
                              false};
    return dx_search_below(&search, dx_polynomial_scale(workspace, p, sign), wanted);
}

dx_interval dx_polynomial_range(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_interval range = dx_rough_range(workspace, p);

    if (!is_worth_searching(workspace, p))
        return range;
    dx_interval negated = {lower_bound_of(workspace, -1, p, DX_TIGHTEST), INT64_MAX};
    range.low = lower_bound_of(workspace, 1, p, DX_TIGHTEST);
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
