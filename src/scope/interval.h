/*
 * Intervals of unbounded integers. A `low` of INT64_MIN and a `high` of
 * INT64_MAX mean no bound, and a bound that overflows gets weaker.
 */
#ifndef DX_SCOPE_INTERVAL_H
#define DX_SCOPE_INTERVAL_H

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

dx_interval dx_interval_add(dx_interval a, dx_interval b);
dx_interval dx_interval_scale(dx_interval a, int64_t factor);
dx_interval dx_interval_multiply(dx_interval a, dx_interval b);

/* The values of `x` where `factor * x` is in `a`; `factor` is not 0. */
dx_interval dx_interval_unscale(dx_interval a, int64_t factor);

/* These hold where the operation has a value. */
dx_interval dx_interval_floordiv(dx_interval a, dx_interval b);
dx_interval dx_interval_mod(dx_interval a, dx_interval b);
dx_interval dx_interval_pow(dx_interval base, dx_interval exponent);

#endif
