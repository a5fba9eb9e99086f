/*
 * Powers. A small constant exponent is multiplied out, and any other gives an atom. A term has one
 * such atom for each base, and the constant in its exponent is as near to 0 as it can be.
 */
#include "form/operations.h"

static const dx_polynomial *multiply_out(dx_workspace *workspace, const dx_polynomial *base,
                                         int64_t exponent)
{
    const dx_polynomial *power = dx_polynomial_constant(workspace, 1);
    int64_t value;

    if (base->count == 0)
        return dx_checked_pow(base->constant, exponent, &value) == DX_OK
                   ? dx_polynomial_constant(workspace, value)
                   : NULL;
    if (exponent < 0 || exponent > DX_HIGHEST_EXPANDED_POWER)
        return NULL;
    for (int64_t i = 0; i < exponent; i++)
        power = dx_polynomial_multiply(workspace, power, base);
    return power;
}

static const dx_polynomial *plain_power(dx_workspace *workspace, const dx_polynomial *base,
                                        const dx_polynomial *exponent)
{
    const dx_polynomial *operands[] = {base, exponent};

    if (exponent && exponent->count == 0)
        return multiply_out(workspace, base, exponent->constant);
    workspace->has_powers = true;
    return dx_compound(workspace, &(dx_atom_pattern){.kind = DX_ATOM_OPERATION,
                                                     .operation = DX_KIND_POW,
                                                     .operands = operands,
                                                     .count = 2});
}

/* b**e  =  b**c * b**(e - c)    if 0 <= c <= e. */
static const dx_polynomial *split_power(dx_workspace *workspace, const dx_polynomial *base,
                                        const dx_polynomial *exponent, int64_t c)
{
    const dx_polynomial *rest =
        plain_power(workspace, base, dx_polynomial_offset(workspace, exponent, -c));
    return dx_polynomial_multiply(workspace, multiply_out(workspace, base, c), rest);
}

const dx_polynomial *dx_power(dx_workspace *workspace, const dx_polynomial *base,
                              const dx_polynomial *exponent)
{
    const dx_polynomial *split = NULL;
    int64_t bits;

    if (!exponent || exponent->count == 0)
        return exponent ? multiply_out(workspace, base, exponent->constant) : NULL;
    /* (2**c)**e  =  2**(c * e) */
    if (base->count == 0 && base->constant > 2 && dx_logarithm(2, base->constant, &bits))
        return dx_power(workspace, dx_polynomial_constant(workspace, 2),
                        dx_polynomial_scale(workspace, exponent, bits));
    if (exponent->constant > 0 && dx_is_at_least(workspace, 1, exponent, exponent->constant))
        split = split_power(workspace, base, exponent, exponent->constant);
    return split ? split : plain_power(workspace, base, exponent);
}

bool dx_logarithm(int64_t base, int64_t value, int64_t *logarithm)
{
    bool is_exact = true;

    for (*logarithm = 0; value >= base; value /= base, ++*logarithm)
        is_exact &= value % base == 0;
    return is_exact && value == 1;
}

static bool have_one_base(const dx_atom *a, const dx_atom *b)
{
    return dx_is_power(a) && dx_is_power(b) && dx_polynomial_equal(a->operands[0], b->operands[0]);
}

/* `term / part * replacement`, for a monomial `part` of the term. */
static const dx_polynomial *replace_part(dx_workspace *workspace, dx_term term, dx_atom *part,
                                         const dx_polynomial *replacement)
{
    dx_atom *others;

    if (!part || !dx_monomial_divide(workspace, term.atom, part, &others))
        return NULL;
    if (others)
        replacement =
            dx_polynomial_multiply(workspace, replacement, dx_polynomial_of(workspace, others));
    return dx_polynomial_scale(workspace, replacement, term.coefficient);
}

/* b**e * b**f  =  b**(e + f),    and    b * b**(e - 1)  =  b**e.    NULL if neither applies. */
static const dx_polynomial *merge_in_term(dx_workspace *workspace, dx_term term)
{
    uint32_t count;
    dx_atom *const *factors = dx_factors(&term.atom, &count);

    for (uint32_t i = 0; i < count; i++) {
        if (!dx_is_power(factors[i]))
            continue;
        const dx_polynomial *base = factors[i]->operands[0], *exponent = factors[i]->operands[1];
        for (uint32_t j = 0; j < i; j++) {
            if (!have_one_base(factors[i], factors[j]))
                continue;
            exponent = dx_polynomial_add(workspace, exponent, 1, factors[j]->operands[1]);
            const dx_polynomial *merged = dx_power(workspace, base, exponent);
            return replace_part(workspace, term,
                                dx_monomial_multiply(workspace, factors[i], factors[j]), merged);
        }
        int64_t radix = dx_constant_base(factors[i]), taken = 0;
        for (; radix && exponent->constant + taken < 0 && term.coefficient % radix == 0; taken++)
            term.coefficient /= radix;
        if (taken > 0)
            return replace_part(
                workspace, term, factors[i],
                plain_power(workspace, base, dx_polynomial_offset(workspace, exponent, taken)));
    }
    return NULL;
}

const dx_polynomial *dx_merge_powers(dx_workspace *workspace, const dx_polynomial *p)
{
    for (uint32_t i = 0; p && i < p->count && dx_can_afford(workspace);) {
        const dx_polynomial *merged = merge_in_term(workspace, p->terms[i]);
        if (merged)
            merged = dx_polynomial_add(workspace, dx_without_term(workspace, p, i), 1, merged);
        i = merged ? 0 : i + 1;
        p = merged ? merged : p;
    }
    return p;
}

/* b**e  =  b**f * b**(e - f)    if 0 <= f <= e.    A `lower` of NULL stands for b**0. As much of
 * the second factor as is certain becomes a coefficient. */
static const dx_polynomial *as_multiple(dx_workspace *workspace, const dx_atom *power,
                                        dx_atom *lower)
{
    const dx_polynomial *excess = power->operands[1];

    if (lower)
        excess = dx_polynomial_add(workspace, excess, -1, lower->operands[1]);
    int64_t least = excess ? dx_polynomial_range(workspace, excess).low : -1;
    if (least < (lower ? 0 : 1))
        return NULL;
    const dx_polynomial *ratio = split_power(workspace, power->operands[0], excess, least);
    return lower ? dx_polynomial_multiply(workspace, ratio, dx_polynomial_of(workspace, lower))
                 : ratio;
}

static void substitute_in_both(dx_workspace *workspace, dx_division *division, dx_atom *atom,
                               const dx_polynomial *value)
{
    const dx_polynomial *x = dx_substitute_atom(workspace, division->x, atom, value);
    const dx_polynomial *y = dx_substitute_atom(workspace, division->y, atom, value);

    if (x && y && !dx_is_constant(y, 0))
        *division = (dx_division){x, y};
}

/* Appends the powers among the factors of `p` that are not there yet, and returns the new count. */
static uint32_t list_powers(const dx_polynomial *p, dx_atom **powers, uint32_t listed)
{
    for (uint32_t i = 0; i < p->count; i++) {
        uint32_t count;
        dx_atom *const *factors = dx_factors(&p->terms[i].atom, &count);
        for (uint32_t j = 0; j < count && listed < DX_MOST_RELATED_POWERS; j++) {
            bool is_new = dx_is_power(factors[j]);
            for (uint32_t k = 0; k < listed; k++)
                is_new &= powers[k] != factors[j];
            if (is_new)
                powers[listed++] = factors[j];
        }
    }
    return listed;
}

void dx_expose_powers(dx_workspace *workspace, dx_division *division)
{
    dx_atom *powers[DX_MOST_RELATED_POWERS];
    uint32_t count = list_powers(division->x, powers, list_powers(division->y, powers, 0));

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < count && powers[i]; j++) {
            const dx_polynomial *multiple =
                i != j && powers[j] && have_one_base(powers[i], powers[j])
                    ? as_multiple(workspace, powers[i], powers[j])
                    : NULL;
            if (!multiple)
                continue;
            substitute_in_both(workspace, division, powers[i], multiple);
            powers[i] = NULL;
        }
    }
    /* What remains may still share a number with the other side. */
    for (uint32_t i = 0; i < count; i++) {
        if (!powers[i] || !dx_constant_base(powers[i]))
            continue;
        uint64_t base = (uint64_t)dx_constant_base(powers[i]);
        if (dx_common_divisor(base, dx_common_number(division->y)) > 1)
            substitute_in_both(workspace, division, powers[i],
                               as_multiple(workspace, powers[i], NULL));
    }
}
