#include "base/floats.h"

#include "base/soft_float.h"
#include "base/step.h"

_Static_assert(sizeof(double) == sizeof(int64_t), "a double is IEEE 754's binary64");

dx_status dx_compute_on_floats(uint32_t opcode, int64_t a, int64_t b, int64_t *result)
{
    switch (opcode) {
        DX_UNARY_CASE(TO_DOUBLE, to_double);
        DX_BINARY_CASE(TRUE_DIV, true_div);
        DX_UNARY_CASE(NARROW, narrow);
        DX_BINARY_CASE(FLOAT_ADD, float_add);
        DX_BINARY_CASE(FLOAT_SUB, float_sub);
        DX_BINARY_CASE(FLOAT_MUL, float_mul);
        DX_BINARY_CASE(FLOAT_DIV, float_div);
        DX_BINARY_CASE(FLOAT_FLOORDIV, float_floordiv);
        DX_BINARY_CASE(SINGLE_FLOORDIV, single_floordiv);
        DX_BINARY_CASE(FLOAT_MOD, float_mod);
        DX_BINARY_CASE(FLOAT_POW, float_pow);
        DX_UNARY_CASE(SQRT, sqrt);
        DX_UNARY_CASE(FLOOR, floor);
        DX_UNARY_CASE(CEIL, ceil);
        DX_UNARY_CASE(TRUNC, trunc);
        DX_UNARY_CASE(ROUND, round);
        DX_UNARY_CASE(WHOLE, whole);
    default:
        return DX_ERROR_ARGUMENT;
    }
}

int64_t dx_ordinal_of(double value)
{
    int64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

double dx_double_of(int64_t ordinal)
{
    uint64_t bits = dx_magnitude(ordinal) | (uint64_t)(ordinal < 0) << 63;
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t dx_odd_part(int64_t ordinal, int *exponent)
{
    uint64_t digits = dx_soft_split(ordinal, exponent);
    int zeros = dx_bit_length(digits & (0 - digits)) - 1;

    *exponent = digits ? *exponent + zeros : 0;
    return digits ? digits >> zeros : 0;
}
