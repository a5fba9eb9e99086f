/* Floor division by any polynomial. Each rule may take it that the divisor is not zero. */
#include "form/operations.h"

/* (f * x) // (f * y)  =  x // y */
static bool cancel_factor(dx_workspace *workspace, const dx_polynomial **x, const dx_polynomial **y,
                          const dx_polynomial *factor)
{
    const dx_polynomial *divisor = dx_divide_exactly(workspace, *y, factor);
    const dx_polynomial *numerator = divisor ? dx_divide_exactly(workspace, *x, factor) : NULL;

    if (!numerator)
        return false;
    *x = numerator;
    *y = divisor;
    return true;
}

/* Cancels one factor that is easy to find: either side itself, an atom, or a number. */
static bool cancel_common_factor(dx_workspace *workspace, const dx_polynomial **x,
                                 const dx_polynomial **y)
{
    uint32_t count;
    dx_atom *const *factors = dx_factors(&(*y)->terms[0].atom, &count);

    if (cancel_factor(workspace, x, y, dx_without_common_number(workspace, *y)))
        return true;
    if ((*x)->count > 0 && cancel_factor(workspace, x, y, dx_without_common_number(workspace, *x)))
        return true;
    for (uint32_t i = 0; i < count && (*x)->constant == 0 && (*y)->constant == 0; i++)
        if (cancel_factor(workspace, x, y, dx_polynomial_of(workspace, factors[i])))
            return true;
    int64_t common = (int64_t)dx_common_divisor(dx_common_number(*y), dx_common_number(*x));
    return common > 1 && cancel_factor(workspace, x, y, dx_polynomial_constant(workspace, common));
}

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

static const dx_polynomial *irreducible_quotient(dx_workspace *workspace, const dx_polynomial *x,
                                                 const dx_polynomial *y)
{
    /* x // y  =  -((-x - 1) // y) - 1    for y > 0. Not for y < 0: 0 // -1 is 0, and that is -2. */
    bool is_mirrored =
        x->count > 0 && dx_leading_term(x).coefficient < 0 && dx_is_at_least(workspace, 1, y, 0);
    const dx_polynomial *minus_one = dx_polynomial_constant(workspace, -1);
    const dx_polynomial *operands[] = {
        is_mirrored ? dx_polynomial_add(workspace, minus_one, -1, x) : x, y};
    const dx_polynomial *quotient = dx_compound(
        workspace, &(dx_atom){.kind = DX_ATOM_QUOTIENT, .operands = operands, .count = 2});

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
        return irreducible_quotient(workspace, x, y);
    small = small_quotient(workspace, rest, y);
    if (small)
        return dx_polynomial_add(workspace, whole, 1, small);
    if (rest->count > 0 && !dx_is_at_least(workspace, 1, rest, 0) &&
        (rest->count >= x->count || dx_is_at_least(workspace, 1, x, 0)))
        return irreducible_quotient(workspace, x, y);
    return dx_polynomial_add(workspace, whole, 1, irreducible_quotient(workspace, rest, y));
}

static const dx_polynomial *divide_by_polynomial(dx_workspace *workspace, const dx_polynomial *x,
                                                 const dx_polynomial *y)
{
    while (x && y && y->count > 0 && !dx_is_constant(x, 0)) {
        if (dx_leading_term(y).coefficient < 0) {
            x = dx_polynomial_negate(workspace, x);
            y = dx_polynomial_negate(workspace, y);
        } else if (!cancel_common_factor(workspace, &x, &y)) {
            return divide_coprime(workspace, x, y);
        }
    }
    if (!x || !y)
        return NULL;
    return y->count > 0 ? x : dx_quotient_by_constant(workspace, x, y->constant);
}

/* Whether the equality makes a lower term a multiple of something that the divisor shares. */
static bool shares_factor(const dx_polynomial *equality, const dx_polynomial *y)
{
    dx_term lead = dx_leading_term(equality);

    if (y->count == 0)
        return dx_common_divisor(dx_magnitude(lead.coefficient), dx_magnitude(y->constant)) > 1;
    return lead.atom->kind == DX_ATOM_PRODUCT &&
           (lead.atom->variables & dx_polynomial_variables(y));
}

/* Given `a % m == r`, writes `a` as `m * (a // m) + r`, so that the divisor can cancel. */
static const dx_polynomial *expose_multiples(dx_workspace *workspace, const dx_polynomial *x,
                                             const dx_polynomial *y)
{
    for (uint32_t i = 0; i < workspace->equalities.count; i++) {
        const dx_polynomial *equality = workspace->equalities.items[i], *rest;
        if (equality->count < 2 || !shares_factor(equality, y))
            continue;
        uint32_t index = 0;
        while (index < equality->count - 1 && dx_magnitude(equality->terms[index].coefficient) != 1)
            index++;
        dx_term term = equality->terms[index];
        const dx_polynomial *times = dx_collect(workspace, x, term.atom, &rest);
        if (index == equality->count - 1 || !times || dx_is_constant(times, 0))
            continue;
        const dx_polynomial *exposed = dx_polynomial_add(
            workspace, x, -term.coefficient, dx_polynomial_multiply(workspace, times, equality));
        if (exposed && exposed->count <= x->count &&
            (y->count == 0 || dx_divide_exactly(workspace, exposed, y)))
            x = exposed;
    }
    return x;
}

const dx_polynomial *dx_quotient(dx_workspace *workspace, const dx_polynomial *x,
                                 const dx_polynomial *y)
{
    if (!x || !y)
        return NULL;
    if (dx_can_afford(workspace))
        x = expose_multiples(workspace, x, y);
    return divide_by_polynomial(workspace, x, y);
}

const dx_polynomial *dx_remainder(dx_workspace *workspace, const dx_polynomial *x,
                                  const dx_polynomial *y)
{
    return dx_polynomial_add(workspace, x, -1,
                             dx_polynomial_multiply(workspace, y, dx_quotient(workspace, x, y)));
}
