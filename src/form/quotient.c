/* Floor division by a constant. */
#include "form/operations.h"

/* The residue of `value` nearest zero, positive on a tie. */
static int64_t nearest_residue(int64_t value, int64_t divisor)
{
    int64_t residue = dx_magnitude(value) < (uint64_t)divisor ? value : value % divisor;

    if (residue < 0)
        residue += divisor;
    return residue > divisor / 2 ? residue - divisor : residue;
}

/* Splits `p` into `divisor * whole + residues`, with a constant from 0 to `divisor - 1`. */
static const dx_polynomial *take_whole_part(dx_workspace *workspace, const dx_polynomial *p,
                                            int64_t divisor, const dx_polynomial **residues)
{
    dx_polynomial *whole =
        dx_polynomial_new(workspace, dx_floor_quotient(p->constant, divisor), p->count);
    dx_polynomial *rest =
        dx_polynomial_new(workspace, dx_floor_remainder(p->constant, divisor), p->count);

    *residues = rest;
    if (!whole || !rest)
        return NULL;
    for (uint32_t i = 0; i < p->count; i++) {
        dx_term term = p->terms[i];
        int64_t residue = nearest_residue(term.coefficient, divisor);
        if (residue != term.coefficient)
            dx_append_term(whole, dx_floor_quotient(term.coefficient, divisor) + (residue < 0),
                           term.atom);
        dx_append_term(rest, residue, term.atom);
    }
    return whole;
}

/* -(p // c)  =  (c - 1 - p) // c    for c > 0. */
static const dx_polynomial *mirror_numerator(dx_workspace *workspace, const dx_polynomial *p,
                                             int64_t divisor)
{
    return dx_polynomial_offset(workspace, dx_polynomial_negate(workspace, p), divisor - 1);
}

const dx_polynomial *dx_lift_quotient(dx_workspace *workspace, const dx_polynomial *p,
                                      uint32_t index)
{
    dx_term term = p->terms[index];
    int64_t divisor = dx_constant_divisor(term.atom);
    const dx_polynomial *numerator = term.atom->operands[0];

    if (term.coefficient < 0)
        numerator = mirror_numerator(workspace, numerator, divisor);
    return dx_polynomial_add(workspace, numerator, divisor, dx_without_term(workspace, p, index));
}

/* (x // a + r) // b  =  (x + a*r) // (a * b)    for a > 0 and b > 0. */
static const dx_polynomial *merge_divisors(dx_workspace *workspace, const dx_polynomial *p,
                                           int64_t divisor)
{
    for (uint32_t i = 0; i < p->count; i++) {
        int64_t inner = dx_constant_divisor(p->terms[i].atom), product;
        if (inner && dx_magnitude(p->terms[i].coefficient) == 1 &&
            dx_checked_mul(inner, divisor, &product))
            return dx_quotient_by_constant(workspace, dx_lift_quotient(workspace, p, i), product);
    }
    return NULL;
}

static bool has_bounded_part(dx_workspace *workspace, const dx_polynomial *p)
{
    for (uint32_t i = 0; i < p->count; i++) {
        dx_interval range = dx_atom_range(workspace, p->terms[i].atom);
        if (p->terms[i].atom->depth > 0 || (range.low != INT64_MIN && range.high != INT64_MAX))
            return true;
    }
    return workspace->facts.count > 0;
}

bool dx_has_atoms_of(const dx_polynomial *p, const dx_polynomial *other)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (dx_coefficient(other, p->terms[i].atom) == 0)
            return false;
    return true;
}

/* `p // divisor` if the range of `p` leaves it one value. */
static const dx_polynomial *fixed_quotient(dx_workspace *workspace, const dx_polynomial *p,
                                           int64_t divisor)
{
    dx_interval range =
        dx_interval_floordiv(dx_polynomial_range(workspace, p), (dx_interval){divisor, divisor});
    return dx_interval_is_point(range) ? dx_polynomial_constant(workspace, range.low) : NULL;
}

const dx_polynomial *dx_drop_low_digits(dx_workspace *workspace, const dx_polynomial *p,
                                        int64_t base)
{
    const dx_polynomial *low, *high = dx_take_multiples(workspace, p, base, &low);

    if (!high)
        return NULL;
    const dx_polynomial *carry = fixed_quotient(workspace, low, base);
    /* In `x - 8*(x//8)` the low part is not bounded, but its carry is a term of the high part. */
    if (!carry && (dx_polynomial_variables(low) & dx_polynomial_variables(high))) {
        carry = dx_quotient_by_constant(workspace, low, base);
        if (carry && !dx_has_atoms_of(carry, high))
            return NULL;
    }
    return dx_polynomial_add(workspace, high, 1, carry);
}

/* (g*q + r) // (g * c)  =  (q + r // g) // c    for each `g` that a coefficient suggests. */
static const dx_polynomial *split_digits(dx_workspace *workspace, const dx_polynomial *p,
                                         int64_t divisor)
{
    int64_t bases[DX_MOST_TERMS_TO_SPLIT];

    if (p->count < 2 || p->count > DX_MOST_TERMS_TO_SPLIT || !has_bounded_part(workspace, p))
        return NULL;
    for (uint32_t i = 0; i < p->count && dx_can_afford(workspace); i++) {
        int64_t base =
            (int64_t)dx_common_divisor(dx_magnitude(p->terms[i].coefficient), (uint64_t)divisor);
        uint32_t first = 0;
        bases[i] = base;
        while (bases[first] != base)
            first++;
        if (base == 1 || first < i)
            continue;
        const dx_polynomial *high = dx_drop_low_digits(workspace, p, base);
        if (high)
            return dx_quotient_by_constant(workspace, high, divisor / base);
    }
    return NULL;
}

/* (x + a) // c  =  (x + b) // c + k    if a fact on the second quotient leaves `k` one value. */
static const dx_polynomial *follow_known_quotient(dx_workspace *workspace, const dx_polynomial *p,
                                                  int64_t divisor)
{
    for (uint32_t i = 0; i < workspace->equalities.count && dx_can_afford(workspace); i++) {
        dx_atom *known = dx_leading_term(workspace->equalities.items[i]).atom;
        if (dx_constant_divisor(known) != divisor || known->operands[0]->constant == p->constant ||
            dx_compare_terms(known->operands[0], p) != 1)
            continue;
        const dx_polynomial *quotient = dx_polynomial_of(workspace, known);
        const dx_polynomial *rest = dx_polynomial_add(workspace, p, -divisor, quotient);
        return rest ? dx_polynomial_add(workspace, quotient, 1,
                                        fixed_quotient(workspace, rest, divisor))
                    : NULL;
    }
    return NULL;
}

/* min(x // a, k) // c  =  min(x // a // c, k // c)    for c > 0, and so for `max`. It lets the
 * divisors of a lone term merge. */
static const dx_polynomial *divide_clamped(dx_workspace *workspace, const dx_polynomial *p,
                                           int64_t divisor)
{
    const dx_atom *atom = p->terms[0].atom;

    if (dx_magnitude(p->terms[0].coefficient) != 1 || atom->kind != DX_ATOM_MINIMUM ||
        atom->count != 2 || atom->operands[0]->count != 0 || atom->operands[1]->count != 1 ||
        !dx_constant_divisor(atom->operands[1]->terms[0].atom) ||
        dx_magnitude(atom->operands[1]->terms[0].coefficient) != 1)
        return NULL;
    const dx_polynomial *limit =
        dx_quotient_by_constant(workspace, dx_take_operand(workspace, p, 0, 0), divisor);
    const dx_polynomial *quotient =
        dx_quotient_by_constant(workspace, dx_take_operand(workspace, p, 0, 1), divisor);
    return p->terms[0].coefficient > 0 ? dx_minimum(workspace, limit, quotient)
                                       : dx_maximum(workspace, limit, quotient);
}

/* `p // divisor` where `p` has only residues, and they have no factor in common with it. */
static const dx_polynomial *divide_residues(dx_workspace *workspace, const dx_polynomial *p,
                                            int64_t divisor)
{
    const dx_polynomial *result = NULL;

    if (dx_leading_term(p).coefficient < 0) {
        p = mirror_numerator(workspace, p, divisor);
        return dx_polynomial_negate(workspace, dx_quotient_by_constant(workspace, p, divisor));
    }
    if (workspace->steps < workspace->allowance)
        result = split_digits(workspace, p, divisor);
    if (!result)
        result = merge_divisors(workspace, p, divisor);
    if (!result)
        result = follow_known_quotient(workspace, p, divisor);
    if (result)
        return result;
    const dx_polynomial *operands[] = {p, dx_polynomial_constant(workspace, divisor)};
    /* Merging with a symbolic divisor would hide a range that decides the quotient. */
    if (p->count == 1 && p->terms[0].atom->kind == DX_ATOM_QUOTIENT &&
        !dx_constant_divisor(p->terms[0].atom)) {
        result = fixed_quotient(workspace, p, divisor);
        result = result ? result : dx_merge_quotients(workspace, p, operands[1]);
        if (result)
            return result;
    }
    return dx_compound(
        workspace, &(dx_atom_pattern){.kind = DX_ATOM_QUOTIENT, .operands = operands, .count = 2});
}

static const dx_polynomial *divide_by_positive_constant(dx_workspace *workspace,
                                                        const dx_polynomial *p, int64_t divisor)
{
    const dx_polynomial *residues, *whole = take_whole_part(workspace, p, divisor, &residues);

    if (!whole || residues->count == 0)
        return whole;
    /* Moving a coefficient to its residue can widen the range: try it as it was, too. */
    for (uint32_t i = 0; i < whole->count; i++) {
        if (dx_coefficient(residues, whole->terms[i].atom) == 0)
            continue;
        const dx_polynomial *result = dx_drop_low_digits(workspace, p, divisor);
        if (result)
            return result;
        break;
    }
    int64_t common = (int64_t)dx_common_divisor((uint64_t)divisor, (uint64_t)dx_content(residues));
    if (common == 1)
        return dx_polynomial_add(workspace, divide_residues(workspace, residues, divisor), 1,
                                 whole);
    const dx_polynomial *rest, *reduced = dx_take_multiples(workspace, residues, common, &rest);
    reduced = dx_with_constant(workspace, reduced, residues->constant / common);
    return dx_polynomial_add(
        workspace, dx_quotient_by_constant(workspace, reduced, divisor / common), 1, whole);
}

const dx_polynomial *dx_quotient_by_constant(dx_workspace *workspace, const dx_polynomial *p,
                                             int64_t divisor)
{
    if (divisor < 0 && divisor != INT64_MIN) {
        p = dx_polynomial_negate(workspace, p);
        divisor = -divisor;
    }
    if (!p || divisor <= 0 || workspace->nesting > DX_MOST_QUOTIENT_NESTING)
        return NULL;
    if (divisor == 1)
        return p;
    workspace->nesting++;
    /* A lone term has no residues to reduce or digits to drop first. */
    const dx_polynomial *merged = p->count == 1 ? merge_divisors(workspace, p, divisor) : NULL;
    if (!merged && p->count == 1)
        merged = divide_clamped(workspace, p, divisor);
    p = merged ? merged : divide_by_positive_constant(workspace, p, divisor);
    workspace->nesting--;
    return p;
}

/* Fewer quotients count first, and then fewer terms. */
static uint32_t weight_of_halves(const dx_polynomial *p)
{
    uint32_t weight = 0;

    for (uint32_t i = 0; i < p->count; i++)
        weight += p->terms[i].atom->kind == DX_ATOM_QUOTIENT ? 3 : 1;
    return weight;
}

static bool has_partner_term(const dx_polynomial *p, dx_term term)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom != term.atom && (p->terms[i].atom->variables & term.atom->variables) &&
            (dx_magnitude(p->terms[i].coefficient) == dx_magnitude(term.coefficient) ||
             dx_constant_divisor(p->terms[i].atom) == dx_constant_divisor(term.atom)))
            return true;
    return false;
}

/* x // (2*c) + (x + c) // (2*c)  =  x // c    for c > 0. */
const dx_polynomial *dx_pair_halves(dx_workspace *workspace, const dx_polynomial *p)
{
    if (p->count > DX_MOST_TERMS_TO_SPLIT)
        return p;
    for (uint32_t i = p->count; i-- > 0 && dx_can_afford(workspace);) {
        dx_term term = p->terms[i];
        int64_t divisor = dx_constant_divisor(term.atom);
        if (divisor == 0 || divisor % 2 != 0 || !has_partner_term(p, term))
            continue;
        const dx_polynomial *x = term.atom->operands[0];
        const dx_polynomial *both = dx_quotient_by_constant(workspace, x, divisor / 2);
        const dx_polynomial *other = dx_quotient_by_constant(
            workspace, dx_polynomial_offset(workspace, x, divisor / 2), divisor);
        const dx_polynomial *same = dx_polynomial_add(workspace, both, -1, other);
        const dx_polynomial *traded =
            dx_polynomial_add(workspace, dx_without_term(workspace, p, i), term.coefficient, same);
        if (traded && weight_of_halves(traded) < weight_of_halves(p))
            return traded;
    }
    return p;
}
