/*
 * Each operator's checked arithmetic. A result that is refused may be written, and is garbage.
 *
 * Emitted C gets the text of the functions that it needs, from this header and the others that
 * cmake/c_helpers.cmake lists. For the step DX_OP_NAME it looks for dx_checked_name. So each
 * function uses only those before it, <stdint.h>, and the names that codegen/c_helpers.c spells.
 */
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

static inline int dx_bit_length(uint64_t x)
{
    int length = 0;
    for (int step = 32; step > 0; step /= 2) {
        const int shift = x >> step ? step : 0;
        x >>= shift;
        length += shift;
    }
    return length + (int)x;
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
    /* No call: emitted C would leave the callee unused wherever it has the builtin. */
    uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a, y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    bool fits = (x | y) >> 31 == 0 || x == 0 || y <= most / x;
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

static inline dx_status dx_checked_exactdiv(int64_t a, int64_t b, int64_t *result)
{
    dx_status status = dx_checked_floordiv(a, b, result);
    return status == DX_OK && a % b != 0 ? DX_ERROR_DOMAIN : status;
}

static inline dx_status dx_checked_align(int64_t a, int64_t multiple, int64_t *result)
{
    *result = 0;
    if (multiple <= 0)
        return DX_ERROR_DOMAIN;
    return dx_checked_mul(dx_ceil_quotient(a, multiple), multiple, result) ? DX_OK
                                                                           : DX_ERROR_OVERFLOW;
}

static inline dx_status dx_checked_pow(int64_t base, int64_t exponent, int64_t *result)
{
    *result = 1;
    if (exponent < 0)
        return DX_ERROR_DOMAIN;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1 && !dx_checked_mul(*result, base, result))
            return DX_ERROR_OVERFLOW;
        if (exponent > 1 && !dx_checked_mul(base, base, &base))
            return DX_ERROR_OVERFLOW;
    }
    return DX_OK;
}

/* The product, which is 0 if any factor is, however large the others are. */
static inline dx_status dx_checked_product(const int64_t *factors, size_t count, int64_t *result)
{
    int64_t product = 1;
    bool fits = true;

    *result = 0;
    for (size_t i = 0; i < count; i++) {
        if (factors[i] == 0)
            return DX_OK;
        fits &= dx_checked_mul(product, factors[i], &product);
    }
    *result = product;
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

/* The greatest common divisor; that of 0 and 0 is 0. */
static inline uint64_t dx_common_divisor(uint64_t a, uint64_t b)
{
    while (b > 1) {
        uint64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return b == 1 ? 1 : a;
}

/* Folds a word into a hash, alike on every machine. */
static inline uint64_t dx_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 29);
}

#endif
