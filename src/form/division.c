/* Floor division by any polynomial. Each rule may take it that the divisor is not zero. */
#include "form/operations.h"

static const dx_polynomial *divide_by_polynomial(dx_workspace *workspace, const dx_polynomial *x,
                                                 const dx_polynomial *y);

/* x // y  =  k    if k*y <= x < (k + 1) * y, for a k of 0 or -1; and the mirror for y < 0. */
static const dx_polynomial *small_quotient(dx_workspace *workspace, const dx_polynomial *x,
                                           const dx_polynomial *y)
{
    for (int sign = 1; sign >= -1; sign -= 2) {
        if (dx_is_at_least(workspace, sign, x, 0) &&
            dx_is_at_least(workspace, sign, dx_polynomial_add(workspace, y, -1, x), 1))
            return dx_polynomial_constant(workspace, 0);
        if (dx_is_at_least(workspace, -sign, x, 1) &&
            dx_is_at_least(workspace, sign, dx_polynomial_add(workspace, y, 1, x), 0))
            return dx_polynomial_constant(workspace, -1);
    }
    return NULL;
}

/* The atom, with its operands as the rest of the normal form writes them. */
static const dx_polynomial *irreducible_quotient(dx_workspace *workspace, const dx_polynomial *x,
                                                 const dx_polynomial *y)
{
    const dx_polynomial *operands[] = {dx_hide_multiples(workspace, x),
                                       dx_hide_multiples(workspace, y)};

    if (!operands[0] || !operands[1])
        return NULL;
    if (operands[1]->count == 0)
        return dx_quotient_by_constant(workspace, operands[0], operands[1]->constant);
    const dx_polynomial *small = operands[0] != x || operands[1] != y
                                     ? small_quotient(workspace, operands[0], operands[1])
                                     : NULL;
    return small ? small
                 : dx_compound(workspace, &(dx_atom_pattern){.kind = DX_ATOM_QUOTIENT,
                                                             .operands = operands,
                                                             .count = 2});
}

/* (x // a + c) // b  =  (x + a*c) // (a * b)    for b > 0. */
const dx_polynomial *dx_merge_quotients(dx_workspace *workspace, const dx_polynomial *p,
                                        const dx_polynomial *b)
{
    if (!b || p->count != 1 || p->terms[0].coefficient != 1 ||
        p->terms[0].atom->kind != DX_ATOM_QUOTIENT || !dx_can_afford(workspace) ||
        !dx_is_at_least(workspace, 1, b, 0))
        return NULL;
    const dx_polynomial *x = p->terms[0].atom->operands[0], *a = p->terms[0].atom->operands[1];
    x = dx_polynomial_add(workspace, x, p->constant, a);
    return divide_by_polynomial(workspace, x, dx_polynomial_multiply(workspace, a, b));
}

const dx_polynomial *dx_inner_quotient(dx_workspace *workspace, const dx_atom *quotient,
                                       const dx_polynomial *outer)
{
    const dx_polynomial *inner = dx_divide_exactly(workspace, quotient->operands[1], outer);

    if (dx_is_constant(inner, 1))
        return quotient->operands[0];
    if (!inner || dx_is_constant(outer, 1) || !dx_is_at_least(workspace, 1, outer, 0))
        return NULL;
    return dx_hide_multiples(workspace, dx_quotient(workspace, quotient->operands[0], inner));
}

/* (g*q + r) // (g * c)  =  (q + r // g) // c    for c > 0, if `r // g` brings no new atom. */
static const dx_polynomial *drop_digits_below(dx_workspace *workspace, const dx_polynomial *x,
                                              const dx_polynomial *y, const dx_polynomial *g)
{
    const dx_polynomial *c = dx_divide_exactly(workspace, y, g), *high, *low;

    if (!c || dx_is_constant(c, 1) || !dx_is_at_least(workspace, 1, c, 0))
        return NULL;
    if (g->count == 0)
        return divide_by_polynomial(workspace, dx_drop_low_digits(workspace, x, g->constant), c);
    high = dx_long_divide(workspace, x, g, &low);
    if (!high || dx_is_constant(high, 0))
        return NULL;
    const dx_polynomial *carry = divide_by_polynomial(workspace, low, g);
    if (!carry || !dx_has_atoms_of(carry, high))
        return NULL;
    return divide_by_polynomial(workspace, dx_polynomial_add(workspace, high, 1, carry), c);
}

/* Tries as `g` what the divisor shares with the coefficient of each factor in `x`. */
static const dx_polynomial *split_symbolic_digits(dx_workspace *workspace, const dx_polynomial *x,
                                                  const dx_polynomial *y)
{
    const dx_polynomial *tried = NULL, *rest, *result = NULL;

    if (x->count + (x->constant != 0) < 2 || x->count > DX_MOST_TERMS_TO_SPLIT ||
        dx_is_lone_atom(y))
        return NULL;
    for (uint32_t i = 0; i < x->count; i++) {
        uint32_t count;
        dx_atom *const *factors = dx_factors(&x->terms[i].atom, &count);
        for (uint32_t j = 0; j < count && !result && dx_can_afford(workspace); j++) {
            const dx_polynomial *coefficient = dx_collect(workspace, x, factors[j], &rest);
            const dx_polynomial *g =
                coefficient ? dx_common_factor(workspace, coefficient, y) : NULL;
            if (!g || dx_is_constant(g, 1) || dx_polynomial_equal(g, tried))
                continue;
            tried = g;
            result = drop_digits_below(workspace, x, y, g);
        }
    }
    return result;
}

/* `x // y` where no multiple of `y` is left to take out of `x`. */
static const dx_polynomial *divide_rest(dx_workspace *workspace, const dx_polynomial *x,
                                        const dx_polynomial *y)
{
    /* x // y  =  -((-x - 1) // y) - 1    for y > 0. Not for y < 0: 0 // -1 is 0, and that is -2. */
    bool is_mirrored =
        x->count > 0 && dx_leading_term(x).coefficient < 0 && dx_is_at_least(workspace, 1, y, 0);
    const dx_polynomial *minus_one = dx_polynomial_constant(workspace, -1);

    if (is_mirrored && !(x = dx_polynomial_add(workspace, minus_one, -1, x)))
        return NULL;
    workspace->nesting++;
    const dx_polynomial *quotient = split_symbolic_digits(workspace, x, y);
    if (!quotient)
        quotient = dx_merge_quotients(workspace, x, y);
    if (!quotient)
        quotient = irreducible_quotient(workspace, x, y);
    workspace->nesting--;
    return is_mirrored ? dx_polynomial_add(workspace, minus_one, -1, quotient) : quotient;
}

/* (q*y + r) // y  =  q + r // y, which is progress if `r` is no harder than `x` was. */
static const dx_polynomial *divide_coprime(dx_workspace *workspace, const dx_polynomial *x,
                                           const dx_polynomial *y)
{
    const dx_polynomial *rest, *whole = dx_long_divide(workspace, x, y, &rest);
    const dx_polynomial *small = small_quotient(workspace, x, y);

    if (small)
        return small;
    if (!whole || dx_is_constant(whole, 0))
        return divide_rest(workspace, x, y);
    small = small_quotient(workspace, rest, y);
    if (small)
        return dx_polynomial_add(workspace, whole, 1, small);
    if (rest->count > 0 && !dx_is_at_least(workspace, 1, rest, 0) &&
        (rest->count >= x->count || dx_is_at_least(workspace, 1, x, 0)))
        return divide_rest(workspace, x, y);
    return dx_polynomial_add(workspace, whole, 1, divide_rest(workspace, rest, y));
}

/* Of `y` and `-y`, the divisor is the one whose leading term is positive, unless that is sure to be
 * negative, as the `min(-a, -b)` for a maximum is. */
static bool is_negative_divisor(dx_workspace *workspace, const dx_polynomial *y)
{
    dx_interval range = dx_rough_range(workspace, y);
    dx_term lead = dx_leading_term(y);

    return range.low < 0 && (lead.coefficient < 0 || (range.high <= 0 && lead.atom->depth > 0));
}

static const dx_polynomial *divide_by_polynomial(dx_workspace *workspace, const dx_polynomial *x,
                                                 const dx_polynomial *y)
{
    if (!x || !y)
        return NULL;
    if (y->count == 0)
        return dx_quotient_by_constant(workspace, x, y->constant);
    if (dx_is_constant(x, 0))
        return x;

    /* (f * x) // (f * y)  =  x // y */
    const dx_polynomial *common = dx_common_factor(workspace, x, y);
    if (dx_is_constant(common, 1)) {
        int sign = is_negative_divisor(workspace, y) ? -1 : 1;
        x = dx_polynomial_scale(workspace, x, sign);
        y = dx_polynomial_scale(workspace, y, sign);
        return x && y ? divide_coprime(workspace, x, y) : NULL;
    }
    x = dx_divide_exactly(workspace, x, common);
    return divide_by_polynomial(workspace, x, dx_divide_exactly(workspace, y, common));
}

const dx_polynomial *dx_quotient(dx_workspace *workspace, const dx_polynomial *x,
                                 const dx_polynomial *y)
{
    dx_division division = {x, y};

    if (x && y && (workspace->equalities.count > 0 || workspace->has_powers) &&
        dx_can_afford(workspace))
        dx_expose_multiples(workspace, &division);
    return divide_by_polynomial(workspace, division.x, division.y);
}

const dx_polynomial *dx_remainder(dx_workspace *workspace, const dx_polynomial *x,
                                  const dx_polynomial *y)
{
    if (x && y && y->count == 0 && y->constant > 0 &&
        dx_has_fixed_remainder(workspace, x, y->constant))
        return dx_polynomial_constant(workspace, dx_floor_remainder(x->constant, y->constant));
    const dx_polynomial *quotient = dx_quotient(workspace, x, y);
    if (y && y->count == 0 && y->constant > 0)
        return dx_polynomial_add(workspace, x, -y->constant, quotient);
    return dx_polynomial_add(workspace, x, -1, dx_polynomial_multiply(workspace, y, quotient));
}
