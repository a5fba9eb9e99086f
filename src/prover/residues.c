/* Parity and its like. Once a factor is `m*q + r` for a known `r`, the linear solver sees what each
 * of its products leaves when divided by `m`. */
#include "form/operations.h"
#include "prover/search.h"

/* Whether the model gives a product another residue than its factors do. */
static bool has_wrong_residue(const dx_search *search, const dx_atom *product, int64_t modulus)
{
    const int64_t *values = search->solver.values;
    int64_t residue = 1;

    for (uint32_t i = 0; i < product->count; i++)
        residue =
            residue * dx_floor_remainder(values[product->factors[i]->index], modulus) % modulus;
    return residue != dx_floor_remainder(values[product->index], modulus);
}

/* That a factor has this value, by itself and in each product of the row. */
static const dx_condition *case_of_factor(dx_search *search, const dx_polynomial *row,
                                          dx_atom *factor, const dx_polynomial *value)
{
    dx_workspace *workspace = search->workspace;
    const dx_condition *parts[1 + DX_MOST_LEMMA_TERMS];
    uint32_t count = 0;

    for (uint32_t i = 0; i <= row->count; i++) {
        dx_atom *atom = i < row->count ? row->terms[i].atom : factor;
        if (!dx_has_factor(atom, factor))
            continue;
        const dx_polynomial *self = dx_polynomial_of(workspace, atom);
        const dx_polynomial *expanded = dx_substitute_atom(workspace, self, factor, value);
        parts[count++] = dx_plain_comparison(search, DX_CONDITION_ZERO,
                                             dx_polynomial_add(workspace, expanded, -1, self));
    }
    return dx_plain_junction(search, DX_CONDITION_ALL, parts, count);
}

/* A case for each residue of a factor, unless an enclosing case has split on that already. */
static const dx_condition *cases_of_residue(dx_search *search, const dx_polynomial *row,
                                            dx_atom *factor, int64_t modulus)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *self = dx_polynomial_of(workspace, factor);
    const dx_polynomial *multiple =
        dx_polynomial_scale(workspace, dx_quotient_by_constant(workspace, self, modulus), modulus);
    const dx_condition *cases[DX_LARGEST_SPLIT_MODULUS];

    if (!multiple || dx_was_split(search, multiple) ||
        !DX_PUSH(&workspace->arena, &search->split_sums, multiple))
        return NULL;
    for (int64_t residue = 0; residue < modulus; residue++)
        cases[residue] =
            case_of_factor(search, row, factor, dx_polynomial_offset(workspace, multiple, residue));
    return dx_plain_junction(search, DX_CONDITION_ANY, cases, (uint32_t)modulus);
}

static const dx_condition *cases_for_row(dx_search *search, const dx_polynomial *row,
                                         int64_t modulus)
{
    const dx_condition *cases = NULL;

    for (uint32_t i = 0; i < row->count && dx_spend(&search->solver, 1); i++) {
        const dx_atom *atom = row->terms[i].atom;
        if (atom->kind != DX_ATOM_PRODUCT || row->terms[i].coefficient % modulus == 0 ||
            !has_wrong_residue(search, atom, modulus))
            continue;
        for (uint32_t j = 0; j < atom->count && !cases; j++)
            cases = cases_of_residue(search, row, atom->factors[j], modulus);
    }
    return cases;
}

/* The moduli are the small coefficients of a row with a narrow range, such as `x*y - 2*q == 1`. */
dx_claim dx_choose_residue_split(dx_search *search)
{
    for (uint32_t i = 0; i < search->rows.count; i++) {
        const dx_polynomial *source = search->sources.items[i];
        dx_row row = search->rows.items[i];
        for (uint32_t j = 0; source && source->count <= DX_MOST_LEMMA_TERMS && j < source->count;
             j++) {
            uint64_t modulus = dx_magnitude(source->terms[j].coefficient);
            if (modulus < 2 || modulus > DX_LARGEST_SPLIT_MODULUS ||
                (uint64_t)row.range.high - (uint64_t)row.range.low >= modulus)
                continue;
            const dx_condition *cases = cases_for_row(search, source, (int64_t)modulus);
            if (cases)
                return (dx_claim){cases, row.low_support, false};
        }
    }
    return (dx_claim){NULL, 0, false};
}
