/*
 * What divides what. Given `c % d == 0`, the normal form writes `d * (c // d)` as `c`. A division
 * undoes that for as long as it lasts, so that it sees `c` as a product and can cancel its factors.
 */
#include "form/operations.h"

/* Divides `*p` by an atom, if that leaves no remainder, and says whether it did. */
static bool cancel_atom(dx_workspace *workspace, const dx_polynomial **p, dx_atom *atom)
{
    const dx_polynomial *rest,
        *quotient = (*p)->constant == 0 ? dx_collect(workspace, *p, atom, &rest) : NULL;

    if (!quotient || rest->count > 0)
        return false;
    *p = quotient;
    return true;
}

const dx_polynomial *dx_common_factor(dx_workspace *workspace, const dx_polynomial *p,
                                      const dx_polynomial *q)
{
    uint64_t number = dx_common_divisor(dx_common_number(p), dx_common_number(q));
    const dx_polynomial *common =
        dx_polynomial_constant(workspace, number > INT64_MAX ? 1 : (int64_t)number);
    uint32_t count;

    if (!(dx_polynomial_variables(p) & dx_polynomial_variables(q)))
        return common;
    p = dx_without_common_number(workspace, p);
    q = dx_without_common_number(workspace, q);
    if (!p || !q)
        return common;

    /* First the atoms that all terms have, and then the sum that is left of either. */
    dx_atom *const *factors = dx_factors(&q->terms[0].atom, &count);
    dx_atom *const *own = &p->terms[0].atom;
    for (uint32_t i = 0; i < count; i++)
        if (cancel_atom(workspace, &q, factors[i]) && cancel_atom(workspace, &p, factors[i]))
            common =
                dx_polynomial_multiply(workspace, common, dx_polynomial_of(workspace, factors[i]));
    if (q->count == 0)
        return common;
    if (dx_divide_exactly(workspace, p, q))
        return dx_polynomial_multiply(workspace, common, q);
    factors = dx_factors(own, &count);
    for (uint32_t i = 0; i < count; i++)
        cancel_atom(workspace, &p, factors[i]);
    return p->count > 0 && dx_divide_exactly(workspace, q, p)
               ? dx_polynomial_multiply(workspace, common, p)
               : common;
}

static bool has_factor_of(const dx_polynomial *p, dx_atom *monomial)
{
    uint32_t count;
    dx_atom *const *factors = dx_factors(&monomial, &count);

    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < p->count; j++)
            if (dx_has_factor(p->terms[j].atom, factors[i]))
                return true;
    return false;
}

/* Whether the equality's leading term has a factor that the division could cancel. */
static bool bears_on(const dx_polynomial *equality, const dx_division *division)
{
    dx_term lead = dx_leading_term(equality);

    uint64_t divisor = dx_magnitude(division->y->constant);
    uint32_t count;
    dx_atom *const *factors = dx_factors(&lead.atom, &count);

    if (division->y->count > 0)
        return has_factor_of(division->y, lead.atom) || has_factor_of(division->x, lead.atom);
    for (uint32_t i = 0; i < count; i++)
        if (dx_constant_base(factors[i]) &&
            dx_common_divisor((uint64_t)dx_constant_base(factors[i]), divisor) > 1)
            return true;
    return dx_common_divisor(dx_magnitude(lead.coefficient), divisor) > 1;
}

/* Given `a % m == r`, writes `a` as `m * (a // m) + r`. Says whether that changed anything. */
static bool expose_multiple(dx_workspace *workspace, const dx_polynomial *equality,
                            dx_division *division)
{
    uint32_t index = 0;

    while (index < equality->count - 1 &&
           (dx_magnitude(equality->terms[index].coefficient) != 1 ||
            dx_has_factor(dx_leading_term(equality).atom, equality->terms[index].atom)))
        index++;
    dx_term term = equality->terms[index];
    if (index == equality->count - 1 ||
        !(has_factor_of(division->x, term.atom) || has_factor_of(division->y, term.atom)))
        return false;
    const dx_polynomial *value = dx_polynomial_scale(
        workspace, dx_without_term(workspace, equality, index), -term.coefficient);
    const dx_polynomial *x = dx_substitute_atom(workspace, division->x, term.atom, value);
    const dx_polynomial *y = dx_substitute_atom(workspace, division->y, term.atom, value);
    if (!x || !y || dx_is_constant(y, 0) || (x == division->x && y == division->y))
        return false;
    /* An atom for a constant divisor keeps its numerator as it is here, so that must not grow. */
    if (y->count == 0 && x->count > division->x->count &&
        dx_leading_term(x).atom->kind != DX_ATOM_PRODUCT)
        return false;
    /* Replacing `a * b` would hide an `a` that cancels already. */
    if (term.atom->kind == DX_ATOM_PRODUCT && has_factor_of(y, term.atom) &&
        !dx_divide_exactly(workspace, x, y))
        return false;
    *division = (dx_division){x, y};
    return true;
}

void dx_expose_multiples(dx_workspace *workspace, dx_division *division)
{
    bool has_changed = true;

    /* Of several facts on one size, those that plainly help come first. Later rounds follow chains
     * such as `x % c == 0` and `c % d == 0`. */
    for (int round = 0; round < DX_MOST_REWRITING_ROUNDS && has_changed; round++) {
        has_changed = round == 0 && division->y->count > 0;
        for (uint32_t i = 0; i < workspace->equalities.count && dx_can_afford(workspace); i++) {
            const dx_polynomial *equality = workspace->equalities.items[i];
            const dx_atom *lead = dx_leading_term(equality).atom;
            bool may_chain = round > 0 && division->y->count > 0 &&
                             (lead->kind == DX_ATOM_PRODUCT || lead->is_partial);
            if (may_chain || bears_on(equality, division))
                has_changed |= expose_multiple(workspace, equality, division);
        }
    }
    if (workspace->has_powers)
        dx_expose_powers(workspace, division);
}

/* An atom that some term of `p` has twice, or NULL; and its degree in `p`. */
static dx_atom *find_repeated_factor(const dx_polynomial *p, uint32_t *degree)
{
    dx_atom *found = NULL;

    *degree = 1;
    for (uint32_t i = 0; i < p->count; i++) {
        const dx_atom *atom = p->terms[i].atom;
        for (uint32_t j = 1, run = 1; atom->kind == DX_ATOM_PRODUCT && j < atom->count; j++) {
            run = atom->factors[j] == atom->factors[j - 1] ? run + 1 : 1;
            if (run > *degree) {
                *degree = run;
                found = atom->factors[j];
            }
        }
    }
    return found;
}

/* A polynomial of degree `d` in `x` is a multiple of `m` for every `x` if it is for 0, 1, ..., d,
 * because its finite differences then are. */
static bool is_always_multiple(dx_workspace *workspace, const dx_polynomial *p, int64_t modulus)
{
    uint32_t degree;
    dx_atom *atom = p ? find_repeated_factor(p, &degree) : NULL;

    if (!atom)
        return p && dx_common_number(p) % dx_magnitude(modulus) == 0;
    for (uint32_t value = 0; value <= degree; value++) {
        const dx_polynomial *at = dx_polynomial_constant(workspace, value);
        if (!dx_can_afford(workspace) ||
            !is_always_multiple(workspace, dx_substitute_atom(workspace, p, atom, at), modulus))
            return false;
    }
    return true;
}

bool dx_has_fixed_remainder(dx_workspace *workspace, const dx_polynomial *p, int64_t modulus)
{
    return find_repeated_factor(p, &(uint32_t){0}) &&
           is_always_multiple(workspace, dx_with_constant(workspace, p, 0), modulus);
}
