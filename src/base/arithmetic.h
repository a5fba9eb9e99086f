/* Each operator's checked arithmetic. A result that is refused may be written, and is garbage. */
#ifndef DX_BASE_ARITHMETIC_H
#define DX_BASE_ARITHMETIC_H

#include <dimexpr/core.h>

#include "base/compiler.h"

static inline int64_t dx_lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t dx_greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t dx_magnitude(int64_t a)
{
    return a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
}

/* These three return whether the result fits. */

static inline bool dx_checked_add(int64_t a, int64_t b, int64_t *result)
{
#if DX_EXTENSIONS
    return !__builtin_add_overflow(a, b, result);
#else
    bool fits = b < 0 ? a >= INT64_MIN - b : a <= INT64_MAX - b;
    *result = fits ? a + b : 0;
    return fits;
#endif
}

static inline bool dx_checked_sub(int64_t a, int64_t b, int64_t *result)
{
#if DX_EXTENSIONS
    return !__builtin_sub_overflow(a, b, result);
#else
    bool fits = b < 0 ? a <= INT64_MAX + b : a >= INT64_MIN + b;
    *result = fits ? a - b : 0;
    return fits;
#endif
}

static inline bool dx_checked_mul(int64_t a, int64_t b, int64_t *result)
{
#if DX_EXTENSIONS
    return !__builtin_mul_overflow(a, b, result);
#else
    uint64_t most = (uint64_t)INT64_MAX + ((a < 0) != (b < 0));
    bool fits = a == 0 || dx_magnitude(b) <= most / dx_magnitude(a);
    *result = fits ? a * b : 0;
    return fits;
#endif
}

/* These three need a divisor that is not 0, and not -1 under INT64_MIN. */

static inline int64_t dx_floor_quotient(int64_t a, int64_t b)
{
    return a / b - (a % b != 0 && (a ^ b) < 0);
}

static inline int64_t dx_ceil_quotient(int64_t a, int64_t b)
{
    return a / b + (a % b != 0 && (a ^ b) >= 0);
}

static inline int64_t dx_floor_remainder(int64_t a, int64_t b)
{
    int64_t remainder = a % b;
    return remainder != 0 && (a ^ b) < 0 ? remainder + b : remainder;
}

/* The rest return DX_OK, DX_ERROR_OVERFLOW, DX_ERROR_DIVISION_BY_ZERO or DX_ERROR_DOMAIN. */

static inline dx_status dx_check_division(int64_t a, int64_t b)
{
    if (b == 0)
        return DX_ERROR_DIVISION_BY_ZERO;
    return a == INT64_MIN && b == -1 ? DX_ERROR_OVERFLOW : DX_OK;
}

static inline dx_status dx_checked_floordiv(int64_t a, int64_t b, int64_t *result)
{
    dx_status status = dx_check_division(a, b);
    *result = status == DX_OK ? dx_floor_quotient(a, b) : 0;
    return status;
}

static inline dx_status dx_checked_ceildiv(int64_t a, int64_t b, int64_t *result)
{
    dx_status status = dx_check_division(a, b);
    *result = status == DX_OK ? dx_ceil_quotient(a, b) : 0;
    return status;
}

static inline dx_status dx_checked_mod(int64_t a, int64_t b, int64_t *result)
{
    *result = b == 0 || b == -1 ? 0 : dx_floor_remainder(a, b);
    return b == 0 ? DX_ERROR_DIVISION_BY_ZERO : DX_OK;
}

dx_status dx_checked_exactdiv(int64_t a, int64_t b, int64_t *result);
dx_status dx_checked_align(int64_t a, int64_t multiple, int64_t *result);
dx_status dx_checked_pow(int64_t base, int64_t exponent, int64_t *result);

/* The product, which is 0 if any factor is, however large the others are. */
dx_status dx_checked_product(const int64_t *factors, size_t count, int64_t *result);

/* The greatest common divisor; that of 0 and 0 is 0. */
uint64_t dx_common_divisor(uint64_t a, uint64_t b);

/* Folds a word into a hash, alike on every machine. */
static inline uint64_t dx_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 29);
}

#endif
