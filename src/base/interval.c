#include "base/interval.h"

/* `a` times an end of another interval. An unbounded end takes `a` past any bound. */
static dx_interval multiply_by_end(dx_interval a, int64_t end, bool is_unbounded)
{
    dx_interval product = dx_interval_scale(a, end);

    if (!is_unbounded)
        return product;
    return (dx_interval){product.low < 0 ? INT64_MIN : product.low,
                         product.high > 0 ? INT64_MAX : product.high};
}

dx_interval dx_interval_multiply(dx_interval a, dx_interval b)
{
    return dx_interval_hull(multiply_by_end(a, b.low, b.low == INT64_MIN),
                            multiply_by_end(a, b.high, b.high == INT64_MAX));
}

dx_interval dx_interval_unscale(dx_interval a, int64_t factor)
{
    DX_ASSERT(factor != 0);
    if (factor == INT64_MIN)
        return DX_ANY_INTEGER;
    if (factor < 0) {
        a = dx_interval_scale(a, -1);
        factor = -factor;
    }
    if (factor == 1)
        return a;
    return (dx_interval){a.low == INT64_MIN ? INT64_MIN : dx_ceil_quotient(a.low, factor),
                         a.high == INT64_MAX ? INT64_MAX : dx_floor_quotient(a.high, factor)};
}

/* `a // b` for the values of `b` from 1 up. */
static dx_interval divide_by_positive(dx_interval a, dx_interval b)
{
    int64_t least = dx_greater(b.low, 1);
    dx_interval result = DX_ANY_INTEGER;

    DX_ASSERT(b.high >= 1);
    if (a.low >= 0)
        result.low = b.high == INT64_MAX ? 0 : a.low / b.high;
    else if (a.low != INT64_MIN)
        result.low = dx_floor_quotient(a.low, least);
    if (a.high < 0)
        result.high = b.high == INT64_MAX ? -1 : dx_floor_quotient(a.high, b.high);
    else if (a.high != INT64_MAX)
        result.high = a.high / least;
    return result;
}

dx_interval dx_interval_floordiv(dx_interval a, dx_interval b)
{
    if (b.low >= 0)
        return b.high > 0 ? divide_by_positive(a, b) : DX_ANY_INTEGER;
    dx_interval below = divide_by_positive(dx_interval_scale(a, -1), dx_interval_scale(b, -1));
    return b.high > 0 ? dx_interval_hull(below, divide_by_positive(a, b)) : below;
}

dx_interval dx_interval_mod(dx_interval a, dx_interval b)
{
    dx_interval result = {b.low == INT64_MIN ? INT64_MIN : dx_lesser(b.low, -1) + 1,
                          b.high == INT64_MAX ? INT64_MAX : dx_greater(b.high, 1) - 1};

    if (a.low >= 0)
        result.high = dx_lesser(result.high, a.high);
    if (a.high <= 0)
        result.low = dx_greater(result.low, a.low);
    return result;
}

static int64_t saturated_power(int64_t base, int64_t exponent)
{
    DX_ASSERT(base >= 0);
    int64_t power;
    return dx_checked_pow(base, exponent, &power) == DX_OK ? power : INT64_MAX;
}

static dx_interval raise_sizes(dx_interval base, dx_interval exponent)
{
    DX_ASSERT(base.low >= 0 && exponent.low >= 0);
    return (dx_interval){saturated_power(base.low, base.low == 0 ? exponent.high : exponent.low),
                         saturated_power(base.high, base.high == 0 ? exponent.low : exponent.high)};
}

dx_interval dx_interval_pow(dx_interval base, dx_interval exponent)
{
    exponent = dx_interval_meet(exponent, DX_ANY_SIZE);
    if (dx_interval_is_empty(exponent) || dx_interval_is_empty(base))
        return DX_ANY_INTEGER;
    if (base.low >= 0)
        return raise_sizes(base, exponent);

    dx_interval magnitude = dx_interval_meet(dx_interval_scale(base, -1), DX_ANY_SIZE);
    dx_interval even = raise_sizes(magnitude, exponent), odd = dx_interval_scale(even, -1);
    dx_interval result = dx_interval_hull(even, odd);
    if (dx_interval_is_point(exponent))
        result = exponent.low % 2 == 0 ? even : odd;
    if (base.high >= 0)
        result = dx_interval_hull(result, raise_sizes((dx_interval){0, base.high}, exponent));
    return result;
}

/* The greatest of 0 and the powers of two, of either sign, that is at most `end`. */
static int64_t coarse_low(int64_t end)
{
    int64_t power = end < 0 ? -1 : end > 0;

    while (end < 0 ? power > end : power > 0 && power <= end / 2)
        power *= 2;
    return power;
}

dx_interval dx_coarse_range(dx_interval a)
{
    if (a.low == a.high)
        return a;
    int64_t negated_high = a.high == INT64_MAX ? INT64_MIN : coarse_low(-a.high);
    return (dx_interval){coarse_low(a.low), negated_high == INT64_MIN ? INT64_MAX : -negated_high};
}
