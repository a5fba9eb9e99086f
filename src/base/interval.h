/*
 * Intervals of unbounded integers. A `low` of INT64_MIN and a `high` of
 * INT64_MAX mean no bound, and a bound that overflows gets weaker.
 */
#ifndef DX_BASE_INTERVAL_H
#define DX_BASE_INTERVAL_H

#include "base/arithmetic.h"

typedef struct dx_interval {
    int64_t low, high;
} dx_interval;

#define DX_ANY_INTEGER ((dx_interval){INT64_MIN, INT64_MAX})
#define DX_ANY_SIZE ((dx_interval){0, INT64_MAX})

static inline dx_interval dx_interval_of(int64_t value)
{
    return (dx_interval){value, value};
}

static inline bool dx_interval_is_point(dx_interval a)
{
    return a.low == a.high && a.low != INT64_MIN && a.high != INT64_MAX;
}

static inline bool dx_interval_is_empty(dx_interval a)
{
    return a.low > a.high;
}

static inline bool dx_interval_has_zero(dx_interval a)
{
    return a.low <= 0 && a.high >= 0;
}

/* The value in `a` that is nearest to `value`. */
static inline int64_t dx_interval_nearest(dx_interval a, int64_t value)
{
    return dx_greater(a.low, dx_lesser(a.high, value));
}

static inline dx_interval dx_interval_meet(dx_interval a, dx_interval b)
{
    return (dx_interval){dx_greater(a.low, b.low), dx_lesser(a.high, b.high)};
}

static inline dx_interval dx_interval_hull(dx_interval a, dx_interval b)
{
    return (dx_interval){dx_lesser(a.low, b.low), dx_greater(a.high, b.high)};
}

/* `a` with its ends moved out to powers of two, unless it is a point. However often a range
 * narrows, this changes only a few times. */
dx_interval dx_coarse_range(dx_interval a);

static inline int64_t dx_saturated_sum(int64_t a, int64_t b)
{
    int64_t sum;

    if (dx_checked_add(a, b, &sum))
        return sum;
    return a < 0 ? INT64_MIN : INT64_MAX;
}

static inline int64_t dx_saturated_product(int64_t a, int64_t b)
{
    int64_t product;

    if (dx_checked_mul(a, b, &product))
        return product;
    return (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
}

static inline dx_interval dx_interval_add(dx_interval a, dx_interval b)
{
    return (dx_interval){
        a.low == INT64_MIN || b.low == INT64_MIN ? INT64_MIN : dx_saturated_sum(a.low, b.low),
        a.high == INT64_MAX || b.high == INT64_MAX ? INT64_MAX : dx_saturated_sum(a.high, b.high)};
}

/* `end * factor`, where the end may stand for no bound. */
static inline int64_t dx_scale_end(int64_t end, bool is_unbounded, int64_t factor)
{
    if (is_unbounded && factor != 0)
        return (end < 0) != (factor < 0) ? INT64_MIN : INT64_MAX;
    return dx_saturated_product(end, factor);
}

static inline dx_interval dx_interval_scale(dx_interval a, int64_t factor)
{
    int64_t first = dx_scale_end(a.low, a.low == INT64_MIN, factor);
    int64_t second = dx_scale_end(a.high, a.high == INT64_MAX, factor);

    return factor < 0 ? (dx_interval){second, first} : (dx_interval){first, second};
}

dx_interval dx_interval_multiply(dx_interval a, dx_interval b);

/* The values of `x` where `factor * x` is in `a`. */
dx_interval dx_interval_unscale(dx_interval a, int64_t factor);

/* These hold where the operation has a value. */
dx_interval dx_interval_floordiv(dx_interval a, dx_interval b);
dx_interval dx_interval_mod(dx_interval a, dx_interval b);
dx_interval dx_interval_pow(dx_interval base, dx_interval exponent);

#endif
