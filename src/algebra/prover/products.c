/*
 * What the linear solver is told about products. There is one lemma: two things
 * that are not negative have a product that is not. Where no such lemma refutes the
 * model, the search splits on a sign or a value, which gives it more such things.
 */
#include "algebra/prover/search.h"

enum { MULTIPLYING_STEPS = 6, MOST_LEMMA_TERMS = 24, NARROW_ENOUGH = 64 };

/* A polynomial with known bounds. The bounds leave out its constant, as a row's do. */
typedef struct bounded_sum {
    const dx_polynomial *polynomial;
    dx_row bounds;
} bounded_sum;

static bool is_broken_product(dx_search *search, const dx_atom *atom)
{
    return atom->kind == DX_ATOM_PRODUCT && !dx_is_consistent(search, atom);
}

static bool has_factor(const dx_atom *atom, const dx_atom *factor)
{
    for (uint32_t i = 0; atom->kind == DX_ATOM_PRODUCT && i < atom->count; i++)
        if (atom->factors[i] == factor)
            return true;
    return atom == factor;
}

/* An atom divided by one of its factors. */
static const dx_polynomial *cofactor_of(dx_workspace *workspace, const dx_atom *atom,
                                        const dx_atom *factor)
{
    const dx_polynomial *rest = NULL;
    bool is_first = true;

    if (atom == factor)
        return dx_polynomial_constant(workspace, 1);
    for (uint32_t i = 0; i < atom->count; i++) {
        if (atom->factors[i] == factor) {
            factor = NULL;
            continue;
        }
        const dx_polynomial *next = dx_polynomial_of(workspace, atom->factors[i]);
        rest = is_first ? next : dx_polynomial_multiply(workspace, rest, next);
        is_first = false;
    }
    return rest;
}

static bounded_sum bounded_atom(dx_search *search, dx_atom *atom, dx_reasons reasons)
{
    const dx_atom_state *state = &search->states[atom->index];
    bounded_sum result = {dx_polynomial_of(search->workspace, atom), state->bounds};

    if (!state->is_active) {
        result.bounds = (dx_row){.range = dx_interval_of(1)};
        for (uint32_t i = 0; i < atom->count; i++) {
            const dx_row *factor = &search->states[atom->factors[i]->index].bounds;
            result.bounds.range = dx_interval_multiply(result.bounds.range, factor->range);
            reasons |= factor->low_reasons | factor->high_reasons;
        }
    }
    result.bounds.low_reasons |= reasons;
    result.bounds.high_reasons |= reasons;
    return result;
}

/* How far a sum is from its bound on one side: a polynomial that is 0 or has that sign. */
static const dx_polynomial *slack_of(dx_workspace *workspace, const bounded_sum *sum, int sign)
{
    int64_t end = sign > 0 ? sum->bounds.range.low : sum->bounds.range.high, offset;

    if (!sum->polynomial || end == INT64_MIN || end == INT64_MAX ||
        !dx_checked_sub(-end, sum->polynomial->constant, &offset))
        return NULL;
    return dx_polynomial_offset(workspace, sum->polynomial, offset);
}

static dx_reasons reasons_of_side(const bounded_sum *sum, int sign)
{
    return sign > 0 ? sum->bounds.low_reasons : sum->bounds.high_reasons;
}

/* Adds a lemma if the model breaks it and it brings at most one new atom. */
static void offer_lemma(dx_search *search, const dx_polynomial *p, dx_interval range,
                        dx_reasons reasons)
{
    uint32_t new_atoms = 0;
    int64_t value;

    if (!dx_value_in(search, DX_IN_MODEL, p, &value) || (value >= range.low && value <= range.high))
        return;
    for (uint32_t i = 0; i < p->count; i++)
        new_atoms += !search->states[p->terms[i].atom->index].is_active;
    if (new_atoms <= 1)
        dx_add_row(search, p, range, reasons, true);
}

static void multiply_bounds(dx_search *search, const bounded_sum *a, const bounded_sum *b,
                            dx_reasons reasons)
{
    dx_workspace *workspace = search->workspace;

    for (int a_sign = 1; a_sign >= -1; a_sign -= 2) {
        const dx_polynomial *a_slack = slack_of(workspace, a, a_sign);
        if (!a_slack || !dx_spend(&search->solver, MULTIPLYING_STEPS * (1 + a_slack->count)))
            continue;
        if (dx_interval_is_point(a->bounds.range)) {
            offer_lemma(search, dx_polynomial_multiply(workspace, a_slack, b->polynomial),
                        dx_interval_of(0),
                        reasons | a->bounds.low_reasons | a->bounds.high_reasons);
            return;
        }
        for (int b_sign = 1; b_sign >= -1; b_sign -= 2)
            offer_lemma(search,
                        dx_polynomial_multiply(workspace, a_slack, slack_of(workspace, b, b_sign)),
                        a_sign == b_sign ? DX_ANY_SIZE : (dx_interval){INT64_MIN, 0},
                        reasons | reasons_of_side(a, a_sign) | reasons_of_side(b, b_sign));
    }
}

static bool has_term(const dx_polynomial *p, const dx_atom *atom)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom == atom)
            return true;
    return false;
}

/* Multiplies each of the first rows that holds `atom` by the bounds of `other`. */
static void multiply_rows(dx_search *search, uint32_t count, const dx_atom *atom,
                          const bounded_sum *other, dx_reasons reasons)
{
    dx_spend(&search->solver, count / 4);
    for (uint32_t i = 0; i < count; i++) {
        bounded_sum row = {search->sources.items[i], search->rows.items[i]};
        if (row.polynomial && row.polynomial->count > 1 &&
            row.polynomial->count <= MOST_LEMMA_TERMS && has_term(row.polynomial, atom))
            multiply_bounds(search, &row, other, reasons);
    }
}

/* Offers the lemmas in which a product arises as this factor times the rest. */
static void offer_lemmas(dx_search *search, uint32_t row_count, dx_atom *product, dx_atom *factor,
                         bool uses_rows)
{
    const dx_polynomial *rest = cofactor_of(search->workspace, product, factor);

    if (!rest || rest->count != 1 || !dx_meet_atoms(search))
        return;
    dx_atom *cofactor = rest->terms[0].atom;
    dx_reasons reasons = search->states[product->index].reasons;
    if (!search->states[cofactor->index].is_active && cofactor->kind != DX_ATOM_PRODUCT)
        return;
    bounded_sum a = bounded_atom(search, factor, 0), b = bounded_atom(search, cofactor, 0);
    if (!uses_rows) {
        if (dx_interval_is_point(b.bounds.range))
            multiply_bounds(search, &b, &a, reasons);
        else
            multiply_bounds(search, &a, &b, reasons);
        return;
    }
    multiply_rows(search, row_count, cofactor, &a, reasons);
    if (product->count > 2)
        multiply_rows(search, row_count, factor, &b, reasons);
}

bool dx_add_product_lemmas(dx_search *search)
{
    uint32_t rows = search->rows.count, count = search->active.count;

    for (int uses_rows = 0; uses_rows < 2; uses_rows++)
        for (uint32_t i = 0; i < count && search->solver.steps >= 0; i++) {
            dx_atom *atom = search->active.items[i];
            uint32_t ways = !is_broken_product(search, atom) ? 0
                            : atom->count == 2 && !uses_rows ? 1
                                                             : atom->count;
            for (uint32_t j = 0; j < ways; j++)
                if (j == 0 || atom->factors[j] != atom->factors[j - 1])
                    offer_lemmas(search, rows, atom, atom->factors[j], uses_rows);
        }
    return search->rows.count > rows;
}

/* The terms of `p` that have a factor, divided by it; NULL unless there are several. */
static const dx_polynomial *cofactor_in(dx_workspace *workspace, const dx_polynomial *p,
                                        const dx_atom *factor)
{
    const dx_polynomial *sum = dx_polynomial_constant(workspace, 0);
    uint32_t count = 0;

    for (uint32_t i = 0; i < p->count; i++)
        count += has_factor(p->terms[i].atom, factor);
    for (uint32_t i = 0; i < p->count && count > 1; i++)
        if (has_factor(p->terms[i].atom, factor))
            sum = dx_polynomial_add(workspace, sum, p->terms[i].coefficient,
                                    cofactor_of(workspace, p->terms[i].atom, factor));
    return count > 1 ? sum : NULL;
}

static bool is_worth_splitting(dx_search *search, const dx_polynomial *cofactor)
{
    if (!cofactor || !dx_meet_atoms(search))
        return false;
    for (uint32_t i = 0; i < search->cofactors.count; i++)
        if (dx_polynomial_equal(search->cofactors.items[i], cofactor))
            return false;
    dx_interval range = dx_bounds_of_sum(search, cofactor).range;
    return range.low < 0 && range.high > 0;
}

/* In `f*a - f*b`, the sign of `a - b` is what a lemma needs. */
static const dx_polynomial *cofactor_to_split(dx_search *search, const dx_polynomial *p)
{
    for (uint32_t i = p->count; i-- > 0 && p->count <= MOST_LEMMA_TERMS;) {
        const dx_atom *atom = p->terms[i].atom;
        uint32_t ways = is_broken_product(search, atom) ? atom->count : 0;
        for (uint32_t j = 0; j < ways && dx_spend(&search->solver, p->count); j++) {
            const dx_polynomial *cofactor = cofactor_in(search->workspace, p, atom->factors[j]);
            if (is_worth_splitting(search, cofactor))
                return cofactor;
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

    if (width <= NARROW_ENOUGH)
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
    for (uint32_t i = 0; i < search->rows.count; i++) {
        const dx_polynomial *source = search->sources.items[i];
        const dx_polynomial *cofactor = source ? cofactor_to_split(search, source) : NULL;
        if (cofactor && DX_PUSH(&search->workspace->arena, &search->cofactors, cofactor))
            return (dx_claim){cases_of_sign(search, cofactor), search->rows.items[i].low_reasons,
                              false};
    }
    *split_atom = atom_to_split(search);
    if (!*split_atom)
        return (dx_claim){NULL, 0, false};
    return (dx_claim){cases_of_value(search, *split_atom),
                      search->states[(*split_atom)->index].reasons, false};
}
