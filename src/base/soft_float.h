/*
 * IEEE 754 arithmetic in integers alone, so that no x87 register, fused multiply-add, rounding mode
 * or compiler flag can change an answer. base/floats.h says how a double is held. Emitted C has
 * these functions too: see base/arithmetic.h.
 */
#ifndef DX_BASE_SOFT_FLOAT_H
#define DX_BASE_SOFT_FLOAT_H

#include "base/arithmetic.h"

/* |x| is the result times 2**exponent. The result has 53 bits, unless it is 0. */
static inline uint64_t dx_soft_split(int64_t x, int *exponent)
{
    const uint64_t bits = dx_magnitude(x), hidden = (uint64_t)1 << 52;
    const int shift = bits < hidden ? 53 - dx_bit_length(bits) : 0;
    *exponent = bits < hidden ? -1074 - shift : (int)(bits >> 52) - 1075;
    return bits < hidden ? bits << shift : (bits & (hidden - 1)) | hidden;
}

/* Rounds `digits * 2**exponent` to 53 or 24 bits, half to even. Where `digits` is not exact it has
 * two bits to spare, and its lowest is set. */
static inline dx_status dx_soft_pack(int is_negative, uint64_t digits, int exponent, int bits,
                                     int64_t *value)
{
    const int excess = dx_bit_length(digits) - bits,
              underflow = (bits == 53 ? -1074 : -149) - exponent;
    const int dropped = excess > underflow ? excess : underflow;
    if (dropped > 64)
        digits = 0;
    if (dropped > 0 && digits != 0) {
        const uint64_t half = (uint64_t)1 << (dropped - 1), rest = digits & (half - 1 + half);
        digits = digits >> (dropped - 1) >> 1;
        digits += rest > half || (rest == half && digits % 2 == 1);
        exponent += dropped;
    }
    *value = 0;
    if (digits == 0)
        return DX_OK;
    const int length = dx_bit_length(digits);
    if (exponent + length > (bits == 53 ? 1024 : 128))
        return DX_ERROR_OVERFLOW;
    const int shift = 53 - length < exponent + 1074 ? 53 - length : exponent + 1074;
    digits = shift < 0 ? digits >> 1 : digits << (shift & 63);
    digits += (uint64_t)(exponent - shift + 1074) << 52;
    *value = is_negative ? -(int64_t)digits : (int64_t)digits;
    return DX_OK;
}

/* The upper half of the product. */
static inline uint64_t dx_soft_high(uint64_t x, uint64_t y)
{
    const uint64_t low = (x & 0xFFFFFFFF) * (y & 0xFFFFFFFF);
    const uint64_t first = (x >> 32) * (y & 0xFFFFFFFF) + (low >> 32);
    const uint64_t second = (x & 0xFFFFFFFF) * (y >> 32) + (first & 0xFFFFFFFF);
    return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}

static inline dx_status dx_soft_sum(int64_t a, int64_t b, int is_difference, int bits,
                                    int64_t *value)
{
    const int swaps = dx_magnitude(a) < dx_magnitude(b), subtracts = (b < 0) != is_difference;
    int exponent, other;
    const uint64_t large = dx_soft_split(swaps ? b : a, &exponent) << 10;
    uint64_t small = dx_soft_split(swaps ? a : b, &other) << 10;
    const int gap = exponent - other < 63 ? exponent - other : 63;
    small = small >> gap | (small >> gap << gap != small);
    return dx_soft_pack(swaps ? subtracts : a < 0,
                        subtracts == (a < 0) ? large + small : large - small, exponent - 10, bits,
                        value);
}

/* `x / y * 2**exponent` by long division, in as many bits at a time as `y` leaves room for. */
static inline dx_status dx_soft_ratio(int is_negative, uint64_t x, uint64_t y, int exponent,
                                      int bits, int64_t *value)
{
    if (y == 0)
        return DX_ERROR_DIVISION_BY_ZERO;
    uint64_t digits = x / y, rest = x % y;
    const int room = 64 - dx_bit_length(y - 1);
    while (rest != 0 && digits >> 54 == 0) {
        const int wanted = 56 - dx_bit_length(digits), step = room < wanted ? room : wanted;
        digits = digits << step | (rest << step) / y;
        rest = (rest << step) % y;
        exponent -= step;
    }
    return dx_soft_pack(is_negative, digits | (rest != 0), exponent, bits, value);
}

static inline dx_status dx_soft_quotient(int64_t a, int64_t b, int bits, int64_t *value)
{
    int exponent, other;
    const uint64_t x = dx_soft_split(a, &exponent), y = dx_soft_split(b, &other);
    return dx_soft_ratio((a < 0) != (b < 0), x, y, exponent - other, bits, value);
}

/* C's fmod, which is exact and has the sign of `a`. */
static inline dx_status dx_soft_remainder(int64_t a, int64_t b, int64_t *value)
{
    int exponent, least;
    uint64_t rest = dx_soft_split(a, &exponent);
    const uint64_t divisor = dx_soft_split(b, &least);
    if (divisor == 0)
        return DX_ERROR_DIVISION_BY_ZERO;
    while (exponent > least) {
        const int step = exponent - least < 11 ? exponent - least : 11;
        rest = (rest << step) % divisor;
        exponent -= step;
    }
    return dx_soft_pack(a < 0, exponent == least ? rest % divisor : rest, exponent, 53, value);
}

/* The integer whose magnitude is that of `a` without its fraction, or one more. `rounding` is 0 for
 * the first, 1 for the second, 2 for the nearer, and 3 to refuse a fraction. */
static inline dx_status dx_soft_integer(int64_t a, int rounding, int64_t *value)
{
    int exponent;
    uint64_t digits = dx_soft_split(a, &exponent);
    if (exponent > 11)
        return DX_ERROR_OVERFLOW;
    const int dropped = exponent > 0 ? 0 : exponent > -63 ? -exponent : 63;
    const uint64_t one = (uint64_t)1 << dropped, twice = digits % one * 2;
    digits = exponent > 0 ? digits << exponent : digits >> dropped;
    digits += rounding == 1 ? twice != 0 : rounding == 2 && twice + digits % 2 > one;
    if (digits > ((uint64_t)-1 >> 1) + (a < 0))
        return DX_ERROR_OVERFLOW;
    *value = a < 0 && digits != 0 ? -(int64_t)(digits - 1) - 1 : (int64_t)digits;
    return rounding == 3 && twice != 0 ? DX_ERROR_DOMAIN : DX_OK;
}

/* As Python and NumPy do it: (a - fmod(a, b)) / b, less 1 if the signs differ, is nearly whole, and
 * is rounded to the nearest integer, half down. */
static inline dx_status dx_soft_floor_quotient(int64_t a, int64_t b, int bits, int64_t *value)
{
    const int64_t one = (int64_t)1023 << 52, half = (int64_t)1022 << 52,
                  always_whole = (int64_t)1075 << 52;
    int64_t rest = 0, nearly = 0, whole = 0;
    dx_status status = dx_soft_remainder(a, b, &rest);
    status = status ? status : dx_soft_sum(a, rest, 1, bits, &nearly);
    status = status ? status : dx_soft_quotient(nearly, b, bits, &nearly);
    status = status
                 ? status
                 : dx_soft_sum(nearly, rest != 0 && (a < 0) != (b < 0) ? one : 0, 1, bits, value);
    if (status != DX_OK || *value >= always_whole || *value <= -always_whole)
        return status;
    (void)dx_soft_integer(*value, *value < 0, &whole);
    (void)dx_soft_pack(whole < 0, dx_magnitude(whole), 0, 53, &nearly);
    (void)dx_soft_sum(*value, nearly, 1, 53, &rest);
    return dx_soft_sum(nearly, rest > half ? one : 0, 0, bits, value);
}

/* Multiplies `x[0] * 2**64 + x[1]` by `y`, both with their top bits set, and keeps the upper half.
 * Returns how far it shifted that to set its top bit. */
static inline int dx_soft_wide_product(uint64_t *x, const uint64_t *y)
{
    const uint64_t first = dx_soft_high(x[0], y[1]), second = dx_soft_high(x[1], y[0]);
    const uint64_t partial = x[0] * y[0] + first, low = partial + second;
    const uint64_t high = dx_soft_high(x[0], y[0]) + (partial < first) + (low < second);
    const int shift = high >> 63 == 0;
    x[0] = shift ? high << 1 | low >> 63 : high;
    x[1] = low << shift;
    return shift;
}

/* Sets `x` to the first 128 bits of `|a|` or of `1 / |a|`, and returns the exponent of the first.
 */
static inline int dx_soft_widen(int64_t a, int is_inverted, uint64_t *x)
{
    int exponent;
    const uint64_t digits = dx_soft_split(a, &exponent), least = (uint64_t)1 << 52;
    uint64_t rest = digits == least ? least : 2 * least;
    x[0] = digits << 11;
    x[1] = 0;
    for (int i = 0; is_inverted && i < 128; i++) {
        x[i / 64] = x[i / 64] << 1 | (rest >= digits);
        rest = (rest >= digits ? rest - digits : rest) * 2;
    }
    return is_inverted ? -exponent - 52 - (digits != least) : exponent + 52;
}

static inline dx_status dx_checked_to_double(int64_t a, int64_t *value)
{
    return dx_soft_pack(a < 0, dx_magnitude(a), 0, 53, value);
}

static inline dx_status dx_checked_true_div(int64_t a, int64_t b, int64_t *value)
{
    return dx_soft_ratio((a < 0) != (b < 0), dx_magnitude(a), dx_magnitude(b), 0, 53, value);
}

static inline dx_status dx_checked_narrow(int64_t a, int64_t *value)
{
    int exponent;
    const uint64_t digits = dx_soft_split(a, &exponent);
    return dx_soft_pack(a < 0, digits, exponent, 24, value);
}

static inline dx_status dx_checked_float_add(int64_t a, int64_t b, int64_t *value)
{
    return dx_soft_sum(a, b, 0, 53, value);
}

static inline dx_status dx_checked_float_sub(int64_t a, int64_t b, int64_t *value)
{
    return dx_soft_sum(a, b, 1, 53, value);
}

static inline dx_status dx_checked_float_mul(int64_t a, int64_t b, int64_t *value)
{
    int exponent, other;
    const uint64_t x = dx_soft_split(a, &exponent) << 11, y = dx_soft_split(b, &other) << 11;
    return dx_soft_pack((a < 0) != (b < 0), dx_soft_high(x, y) | (x * y != 0),
                        exponent + other + 42, 53, value);
}

static inline dx_status dx_checked_float_div(int64_t a, int64_t b, int64_t *value)
{
    return dx_soft_quotient(a, b, 53, value);
}

static inline dx_status dx_checked_float_floordiv(int64_t a, int64_t b, int64_t *value)
{
    return dx_soft_floor_quotient(a, b, 53, value);
}

static inline dx_status dx_checked_single_floordiv(int64_t a, int64_t b, int64_t *value)
{
    return dx_soft_floor_quotient(a, b, 24, value);
}

static inline dx_status dx_checked_float_mod(int64_t a, int64_t b, int64_t *value)
{
    const dx_status status = dx_soft_remainder(a, b, value);
    return status != DX_OK || *value == 0 || (a < 0) == (b < 0)
               ? status
               : dx_soft_sum(*value, b, 0, 53, value);
}

/* By squaring, in 128 bits, and rounded once. `b` is an integer. An exponent of 2 past 4096 has
 * overflowed or vanished for good, so it stops there. */
static inline dx_status dx_checked_float_pow(int64_t a, int64_t b, int64_t *value)
{
    if (a == 0 && b != 0) {
        *value = 0;
        return b < 0 ? DX_ERROR_DIVISION_BY_ZERO : DX_OK;
    }
    uint64_t base[2], power[2];
    int scale = dx_soft_widen(a, b < 0, base), exponent = 0;
    power[0] = (uint64_t)1 << 63;
    power[1] = 0;
    for (uint64_t rest = dx_magnitude(b); rest != 0; rest /= 2) {
        if (rest % 2 == 1)
            exponent += scale + 1 - dx_soft_wide_product(power, base);
        if (scale > -4096 && scale < 4096)
            scale += scale + 1 - dx_soft_wide_product(base, base);
    }
    return dx_soft_pack(a < 0 && b % 2 != 0, power[0] | (power[1] != 0), exponent - 63, 53, value);
}

/* Digit by digit, from two bits of the operand each. */
static inline dx_status dx_checked_sqrt(int64_t a, int64_t *value)
{
    if (a < 0)
        return DX_ERROR_DOMAIN;
    int exponent;
    uint64_t digits = dx_soft_split(a, &exponent), root = 0, rest = 0;
    const int is_odd = exponent % 2 != 0;
    digits <<= 10 + is_odd;
    for (int i = 0; i < 55; i++, digits <<= 2) {
        rest = rest << 2 | digits >> 62;
        const uint64_t trial = root << 2 | 1;
        root = root << 1 | (rest >= trial);
        rest -= rest >= trial ? trial : 0;
    }
    return dx_soft_pack(0, root | (rest != 0), (exponent - is_odd - 56) / 2, 53, value);
}

static inline dx_status dx_checked_floor(int64_t a, int64_t *value)
{
    return dx_soft_integer(a, a < 0, value);
}

static inline dx_status dx_checked_ceil(int64_t a, int64_t *value)
{
    return dx_soft_integer(a, a > 0, value);
}

static inline dx_status dx_checked_trunc(int64_t a, int64_t *value)
{
    return dx_soft_integer(a, 0, value);
}

static inline dx_status dx_checked_round(int64_t a, int64_t *value)
{
    return dx_soft_integer(a, 2, value);
}

static inline dx_status dx_checked_whole(int64_t a, int64_t *value)
{
    return dx_soft_integer(a, 3, value);
}

#endif
