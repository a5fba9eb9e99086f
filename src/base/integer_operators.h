/* The steps of integer_operators.def. Emitted C has these functions too: see base/arithmetic.h. */
#ifndef DX_BASE_INTEGER_OPERATORS_H
#define DX_BASE_INTEGER_OPERATORS_H

#include "base/arithmetic.h"

static inline dx_status dx_give(int64_t *result, int64_t value, bool fits)
{
    *result = value;
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

static inline dx_status dx_checked_shift_left(int64_t a, int64_t b, int64_t *result)
{
    if (b < 0)
        return DX_ERROR_DOMAIN;
    const int64_t most = b < 63 ? INT64_MAX >> b : 0;
    return dx_give(result, (int64_t)((uint64_t)a << (b & 63)),
                   a == 0 || (b < 64 && a <= most && a >= -most - 1));
}

static inline dx_status dx_checked_shift_right(int64_t a, int64_t b, int64_t *result)
{
    const int64_t count = dx_lesser(b, 63);
    return b < 0 ? DX_ERROR_DOMAIN : dx_give(result, a < 0 ? ~(~a >> count) : a >> count, true);
}

static inline dx_status dx_checked_bit_and(int64_t a, int64_t b, int64_t *result)
{
    return dx_give(result, a & b, true);
}

static inline dx_status dx_checked_bit_or(int64_t a, int64_t b, int64_t *result)
{
    return dx_give(result, a | b, true);
}

static inline dx_status dx_checked_bit_xor(int64_t a, int64_t b, int64_t *result)
{
    return dx_give(result, a ^ b, true);
}

static inline dx_status dx_checked_gcd(int64_t a, int64_t b, int64_t *result)
{
    const uint64_t divisor = dx_common_divisor(dx_magnitude(a), dx_magnitude(b));
    return dx_give(result, (int64_t)divisor, divisor <= INT64_MAX);
}

static inline dx_status dx_checked_lcm(int64_t a, int64_t b, int64_t *result)
{
    const uint64_t x = dx_magnitude(a), y = dx_magnitude(b);
    const uint64_t factor = y == 0 ? 0 : x / dx_common_divisor(x, y);
    return dx_give(result, (int64_t)(factor * y), y == 0 || factor <= INT64_MAX / y);
}

static inline dx_status dx_checked_isqrt(int64_t a, int64_t *result)
{
    uint64_t root = 0;

    for (uint64_t bit = UINT64_C(1) << 31; bit > 0; bit /= 2)
        root += (root + bit) * (root + bit) <= (uint64_t)a ? bit : 0;
    return a < 0 ? DX_ERROR_DOMAIN : dx_give(result, (int64_t)root, true);
}

static inline dx_status dx_checked_floor_log2(int64_t a, int64_t *result)
{
    return a < 1 ? DX_ERROR_DOMAIN : dx_give(result, dx_bit_length((uint64_t)a) - 1, true);
}

static inline dx_status dx_checked_ceil_log2(int64_t a, int64_t *result)
{
    return a < 1 ? DX_ERROR_DOMAIN : dx_give(result, dx_bit_length((uint64_t)a - 1), true);
}

static inline dx_status dx_checked_next_power_of_2(int64_t a, int64_t *result)
{
    const uint64_t power = a < 1 ? 0 : UINT64_C(1) << dx_bit_length((uint64_t)a - 1);
    return dx_give(result, (int64_t)power, power <= INT64_MAX);
}

#endif
