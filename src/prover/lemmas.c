/*
 * What the linear solver is told about products. There is one lemma: two things
 * that are not negative have a product that is not.
 */
#include "form/operations.h"
#include "prover/search.h"

/* The lemmas to try, in order. Each kind costs the solver more than the one before. */
typedef enum lemma_kind {
    BOUND_TIMES_BOUND, /* may bring one new product, of fewer factors */
    ROW_TIMES_BOUND,   /* brings none */
    ROW_TIMES_ROW,     /* nor does this, for products with a sum, such as a divisor */
    ROW_WITH_NEW_TERM, /* may bring one, which gets only the first two kinds itself */
    LEMMA_KINDS
} lemma_kind;

/* The lemmas in which one product arises. */
typedef struct lemma_maker {
    dx_search *search;
    lemma_kind kind;
    uint32_t row_count; /* before the first of them */
    dx_support support; /* for the product's having a value */
} lemma_maker;

/* A polynomial with known bounds. The bounds leave out its constant, as a row's do. */
typedef struct bounded_sum {
    const dx_polynomial *polynomial;
    dx_row bounds;
} bounded_sum;

bool dx_is_broken_product(dx_search *search, const dx_atom *atom)
{
    return atom->kind == DX_ATOM_PRODUCT && !dx_is_consistent(search, atom);
}

const dx_polynomial *dx_cofactor(dx_workspace *workspace, const dx_atom *atom,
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

/* Of an active atom, or a product of such. */
static bounded_sum bounded_atom(dx_search *search, dx_atom *atom)
{
    const dx_atom_state *state = &search->states[atom->index];
    bounded_sum result = {dx_polynomial_of(search->workspace, atom), state->bounds};

    if (state->is_active)
        return result;
    result.bounds = (dx_row){.range = dx_interval_of(1)};
    for (uint32_t i = 0; i < atom->count; i++) {
        const dx_row *factor = &search->states[atom->factors[i]->index].bounds;
        result.bounds.range = dx_interval_multiply(result.bounds.range, factor->range);
        result.bounds.low_support |= factor->low_support | factor->high_support;
    }
    result.bounds.high_support = result.bounds.low_support;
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

static dx_support support_of_side(const bounded_sum *sum, int sign)
{
    return sign > 0 ? sum->bounds.low_support : sum->bounds.high_support;
}

/* Adds a lemma if the model breaks it and it brings no more new products than it may. */
static void offer_lemma(const lemma_maker *maker, const dx_polynomial *p, dx_interval range,
                        dx_support support)
{
    dx_search *search = maker->search;
    const dx_polynomial *new_term = NULL;
    int64_t value;

    if (!dx_value_in(search, DX_IN_MODEL, p, &value) || (value >= range.low && value <= range.high))
        return;
    for (uint32_t i = 0; i < p->count; i++) {
        if (search->states[p->terms[i].atom->index].is_active)
            continue;
        if (new_term || maker->kind == ROW_TIMES_BOUND || maker->kind == ROW_TIMES_ROW)
            return;
        new_term = dx_polynomial_of(search->workspace, p->terms[i].atom);
    }
    /* Until the next model, the new product has the value that this one gives it. */
    bool has_value = new_term && dx_value_in(search, DX_IN_MODEL, new_term, &value);
    dx_add_row(search, p, range, support | maker->support, true);
    if (has_value) {
        search->solver.values[new_term->terms[0].atom->index] = value;
        search->states[new_term->terms[0].atom->index].is_from_lemma = true;
    }
}

static void multiply_bounds(const lemma_maker *maker, const bounded_sum *a, const bounded_sum *b)
{
    dx_workspace *workspace = maker->search->workspace;

    for (int a_sign = 1; a_sign >= -1; a_sign -= 2) {
        const dx_polynomial *a_slack = slack_of(workspace, a, a_sign);
        if (!a_slack ||
            !dx_spend(&maker->search->solver, DX_MULTIPLYING_STEPS * (1 + a_slack->count)))
            continue;
        if (dx_interval_is_point(a->bounds.range)) {
            offer_lemma(maker, dx_polynomial_multiply(workspace, a_slack, b->polynomial),
                        dx_interval_of(0), a->bounds.low_support | a->bounds.high_support);
            return;
        }
        for (int b_sign = 1; b_sign >= -1; b_sign -= 2)
            offer_lemma(maker,
                        dx_polynomial_multiply(workspace, a_slack, slack_of(workspace, b, b_sign)),
                        a_sign == b_sign ? DX_ANY_SIZE : (dx_interval){INT64_MIN, 0},
                        support_of_side(a, a_sign) | support_of_side(b, b_sign));
    }
}

/* Whether a row is worth multiplying for an atom in it. */
static bool is_row_for(const lemma_maker *maker, const dx_polynomial *source, const dx_atom *atom)
{
    uint32_t most = maker->kind == ROW_TIMES_ROW ? DX_MOST_TERMS_OF_A_PAIR : DX_MOST_LEMMA_TERMS;

    return source && source->count > 1 && source->count <= most &&
           dx_coefficient(source, atom) != 0;
}

/* Multiplies each row that holds `atom` by `other`. */
static void multiply_rows(const lemma_maker *maker, const dx_atom *atom, const bounded_sum *other)
{
    dx_search *search = maker->search;

    dx_spend(&search->solver, maker->row_count / 4);
    for (uint32_t i = 0; i < maker->row_count; i++) {
        bounded_sum row = {search->sources.items[i], search->rows.items[i]};
        if (is_row_for(maker, row.polynomial, atom))
            multiply_bounds(maker, &row, other);
    }
}

static void multiply_pairs_of_rows(lemma_maker maker, const dx_atom *a, const dx_atom *b)
{
    dx_search *search = maker.search;

    for (uint32_t i = 0; i < maker.row_count && search->solver.steps >= 0; i++) {
        bounded_sum row = {search->sources.items[i], search->rows.items[i]};
        maker.support = row.bounds.low_support;
        if (is_row_for(&maker, row.polynomial, a))
            multiply_rows(&maker, b, &row);
    }
}

/* Offers the lemmas in which a product arises as this factor times the rest. */
static void offer_lemmas(const lemma_maker *maker, dx_atom *product, dx_atom *factor)
{
    dx_search *search = maker->search;
    const dx_polynomial *rest = dx_cofactor(search->workspace, product, factor);

    if (!rest || !dx_meet_atoms(search) || search->solver.steps < 0)
        return;
    dx_atom *cofactor = rest->terms[0].atom;
    bounded_sum a = bounded_atom(search, factor), b = bounded_atom(search, cofactor);
    if (maker->kind == BOUND_TIMES_BOUND) {
        bool swaps = dx_interval_is_point(b.bounds.range);
        multiply_bounds(maker, swaps ? &b : &a, swaps ? &a : &b);
        return;
    }
    if (maker->kind == ROW_TIMES_ROW) {
        multiply_pairs_of_rows(*maker, factor, cofactor);
        return;
    }
    multiply_rows(maker, cofactor, &a);
    if (product->count > 2)
        multiply_rows(maker, factor, &b);
}

static void offer_lemmas_on(lemma_maker *maker, dx_atom *atom)
{
    const dx_atom_state *state = &maker->search->states[atom->index];
    bool is_symmetric = atom->count == 2 && maker->kind == BOUND_TIMES_BOUND;

    if ((state->is_from_lemma && maker->kind >= ROW_TIMES_ROW) ||
        !dx_is_broken_product(maker->search, atom))
        return;
    maker->support = state->support;
    for (uint32_t i = 0; i < (is_symmetric ? 1 : atom->count); i++)
        if (i == 0 || atom->factors[i] != atom->factors[i - 1])
            offer_lemmas(maker, atom, atom->factors[i]);
}

bool dx_add_product_lemmas(dx_search *search)
{
    lemma_maker maker = {.search = search, .row_count = search->rows.count};
    uint32_t count = search->active.count;

    for (; maker.kind < LEMMA_KINDS; maker.kind++) {
        if (maker.kind >= ROW_TIMES_ROW && search->rows.count > maker.row_count)
            break;
        for (uint32_t i = 0; i < count && search->solver.steps >= 0; i++)
            offer_lemmas_on(&maker, search->active.items[i]);
    }
    return search->rows.count > maker.row_count;
}
