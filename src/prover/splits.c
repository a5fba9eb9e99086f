/* Where no lemma refutes the model, a split on a sign or a value gives lemmas more to work on. */
#include "form/operations.h"
#include "prover/search.h"

/* The terms of `p` that have a factor, divided by it; NULL unless there are several. */
static const dx_polynomial *cofactor_in(dx_workspace *workspace, const dx_polynomial *p,
                                        const dx_atom *factor)
{
    const dx_polynomial *sum = dx_polynomial_constant(workspace, 0);
    uint32_t count = 0;

    for (uint32_t i = 0; i < p->count; i++)
        count += dx_has_factor(p->terms[i].atom, factor);
    for (uint32_t i = 0; i < p->count && count > 1; i++)
        if (dx_has_factor(p->terms[i].atom, factor))
            sum = dx_polynomial_add(workspace, sum, p->terms[i].coefficient,
                                    dx_cofactor(workspace, p->terms[i].atom, factor));
    return count > 1 ? sum : NULL;
}

bool dx_was_split(const dx_search *search, const dx_polynomial *p)
{
    for (uint32_t i = 0; i < search->split_sums.count; i++)
        if (dx_polynomial_equal(search->split_sums.items[i], p))
            return true;
    return false;
}

static bool is_worth_splitting(dx_search *search, const dx_polynomial *cofactor)
{
    if (!cofactor || !dx_meet_atoms(search) || dx_was_split(search, cofactor))
        return false;
    dx_interval range = dx_bounds_of_sum(search, cofactor).range;
    return range.low < 0 && range.high > 0;
}

/* In `f*a - f*b`, the sign of `a - b` is what a lemma needs. */
static const dx_polynomial *cofactor_to_split(dx_search *search, const dx_polynomial *p)
{
    for (uint32_t i = p->count; i-- > 0 && p->count <= DX_MOST_TERMS_TO_FACTOR;) {
        const dx_atom *atom = p->terms[i].atom;
        uint32_t ways = dx_is_broken_product(search, atom) ? atom->count : 0;
        for (uint32_t j = 0; j < ways && dx_spend(&search->solver, p->count); j++) {
            const dx_polynomial *cofactor = cofactor_in(search->workspace, p, atom->factors[j]);
            if (is_worth_splitting(search, cofactor))
                return cofactor;
        }
    }
    return NULL;
}

static int sign_of(int64_t value)
{
    return (value > 0) - (value < 0);
}

/* `a - b`, if the model has `f*a` and `f*b` closer, or in another order, than `a` and `b` allow. */
static const dx_polynomial *difference_to_split(dx_search *search, const dx_atom *first,
                                                const dx_atom *second, const dx_atom *factor)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *a = dx_cofactor(workspace, first, factor);
    const dx_polynomial *difference =
        dx_polynomial_add(workspace, a, -1, dx_cofactor(workspace, second, factor));
    int64_t apart, gap;

    if (!dx_spend(&search->solver, 8) || !dx_value_in(search, DX_IN_MODEL, difference, &apart))
        return NULL;
    const int64_t *values = search->solver.values;
    bool is_in_order = !dx_checked_sub(values[first->index], values[second->index], &gap) ||
                       (sign_of(gap) == sign_of(apart) * sign_of(values[factor->index]) &&
                        (gap == 0 || dx_magnitude(gap) >= dx_magnitude(values[factor->index])));
    return !is_in_order && is_worth_splitting(search, difference) ? difference : NULL;
}

/* Looks among the products before `index` for one that shares a factor with that one. */
static const dx_polynomial *pair_to_split(dx_search *search, uint32_t index, dx_support *support)
{
    const dx_atom *atom = search->active.items[index];

    for (uint32_t i = 0; i < index && dx_is_product_in_question(search, atom); i++) {
        const dx_atom *other = search->active.items[i];
        for (uint32_t j = 0; j < atom->count && dx_is_product_in_question(search, other); j++) {
            const dx_polynomial *difference =
                dx_spend(&search->solver, 1) && dx_has_factor(other, atom->factors[j])
                    ? difference_to_split(search, atom, other, atom->factors[j])
                    : NULL;
            *support = search->states[atom->index].support | search->states[other->index].support;
            if (difference)
                return difference;
        }
    }
    return NULL;
}

static const dx_condition *cases_of_sign(dx_search *search, const dx_polynomial *p)
{
    const dx_condition *cases[3];

    cases[0] = dx_plain_comparison(search, DX_CONDITION_ZERO, p);
    cases[1] = dx_plain_bound(search, p, 1, 1);
    cases[2] = dx_plain_bound(search, p, -1, -1);
    return dx_plain_junction(search, DX_CONDITION_ANY, cases, DX_COUNT(cases));
}

/* Lower is better: an atom with few values, then one split less often, then a deeper one. */
static uint64_t cost_of_splitting(const dx_search *search, const dx_atom *atom)
{
    const dx_atom_state *state = &search->states[atom->index];
    uint64_t width = (uint64_t)state->bounds.range.high - (uint64_t)state->bounds.range.low;

    if (width <= DX_NARROW_ENOUGH)
        return width == 0 ? UINT64_MAX : width;
    return (state->splits + UINT64_C(1)) * 256 - atom->depth;
}

static void consider_splitting(const dx_search *search, dx_atom *atom, dx_atom **best)
{
    if (cost_of_splitting(search, atom) < (*best ? cost_of_splitting(search, *best) : UINT64_MAX))
        *best = atom;
}

static dx_atom *atom_to_split(dx_search *search)
{
    dx_atom *best = NULL;

    for (uint32_t i = 0; i < search->active.count; i++) {
        const dx_atom *atom = search->active.items[i];
        if ((atom->kind != DX_ATOM_PRODUCT && atom->kind != DX_ATOM_OPERATION) ||
            dx_is_consistent(search, atom))
            continue;
        for (uint32_t j = 0; j < atom->count; j++) {
            if (atom->kind == DX_ATOM_PRODUCT)
                consider_splitting(search, atom->factors[j], &best);
            for (uint32_t k = 0; atom->kind != DX_ATOM_PRODUCT && k < atom->operands[j]->count; k++)
                consider_splitting(search, atom->operands[j]->terms[k].atom, &best);
        }
    }
    return best;
}

/* Cuts a bounded range in half, and an unbounded one ever farther beyond the model's value. */
static const dx_condition *cases_of_value(dx_search *search, dx_atom *atom)
{
    const dx_atom_state *state = &search->states[atom->index];
    dx_interval range = state->bounds.range;
    int64_t value = search->solver.values[atom->index];
    int64_t stride = (INT64_C(1) << 2 * state->splits) - 1, cut = 0;
    const dx_polynomial *self = dx_polynomial_of(search->workspace, atom);
    const dx_condition *cases[2];

    if (range.low < 0 && range.high > 0)
        return cases_of_sign(search, self);
    int sign = range.low >= 0 ? 1 : -1;
    if (!dx_checked_add(value, sign * stride, &cut) || cut == INT64_MIN || cut == INT64_MAX)
        return NULL;
    int64_t middle = range.low / 2 + range.high / 2;
    if (sign > 0 ? range.high != INT64_MAX && cut > middle : range.low != INT64_MIN && cut < middle)
        cut = middle;
    cases[0] = dx_plain_bound(search, self, -sign, cut);
    cases[1] = dx_plain_bound(search, self, sign, cut + sign);
    return dx_plain_junction(search, DX_CONDITION_ANY, cases, DX_COUNT(cases));
}

dx_claim dx_choose_product_split(dx_search *search, dx_atom **split_atom)
{
    const dx_polynomial *cofactor = NULL;
    dx_support support = 0;

    for (uint32_t i = 0; i < search->rows.count && !cofactor; i++) {
        support = search->rows.items[i].low_support;
        if (search->sources.items[i])
            cofactor = cofactor_to_split(search, search->sources.items[i]);
    }
    for (uint32_t i = 0; i < search->active.count && !cofactor && search->solver.steps >= 0; i++)
        cofactor = pair_to_split(search, i, &support);
    if (cofactor && DX_PUSH(&search->workspace->arena, &search->split_sums, cofactor))
        return (dx_claim){cases_of_sign(search, cofactor), support, false};
    *split_atom = atom_to_split(search);
    if (!*split_atom)
        return (dx_claim){NULL, 0, false};
    return (dx_claim){cases_of_value(search, *split_atom),
                      search->states[(*split_atom)->index].support, false};
}
