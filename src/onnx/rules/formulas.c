/* One element of each elementwise operator whose values can reach a shape. */
#include "onnx/rules/rules.h"

static dx_expr zero_of(dxo_call *call, int32_t type)
{
    return dxo_is_real_type(type) ? dxo_real(call, 0, type) : dxo_number(call, 0);
}

/* Conditions have no arithmetic, and that of 16-bit reals is not followed. */
static dx_expr arithmetic(dxo_call *call, int32_t type, dxo_binary *operation, dx_expr a, dx_expr b)
{
    return type == DXO_BOOL || dxo_is_half_type(type) ? DXO_NOT_KNOWN : operation(call, a, b);
}

dx_expr dxo_sum_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return arithmetic(call, type, dxo_add, a, b);
}

dx_expr dxo_difference_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return arithmetic(call, type, dxo_sub, a, b);
}

dx_expr dxo_product_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return arithmetic(call, type, dxo_mul, a, b);
}

dx_expr dxo_quotient_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return arithmetic(call, type, dxo_is_real_type(type) ? dxo_divide_reals : dxo_truncdiv, a, b);
}

/* With `fmod`, a - trunc(a / b) * b. */
dx_expr dxo_remainder_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    if (!dxo_integer_bits(type))
        return DXO_NOT_KNOWN;
    if (dxo_int(call, "fmod", 0))
        return dxo_sub(call, a, dxo_mul(call, dxo_truncdiv(call, a, b), b));
    return dxo_mod(call, a, b);
}

/* Libraries differ on a real power, except where one exact operation gives it. */
dx_expr dxo_power_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    int32_t base_type = call->inputs[0]->type;
    double exponent;

    if (dxo_integer_bits(base_type) && dxo_integer_bits(type))
        return dxo_proves(call, dxo_at_least(call, b, 0)) ? dxo_power(call, a, b) : DXO_NOT_KNOWN;
    if (!dxo_get_real(call, dxo_convert(call, b, type, DXO_DOUBLE), &exponent))
        return DXO_NOT_KNOWN;
    if (exponent == 1 || exponent == 2)
        return exponent == 1 ? a : dxo_product_of(call, base_type, a, a);
    return dxo_is_real_type(base_type) && exponent == 0.5 ? dxo_sqrt(call, a) : DXO_NOT_KNOWN;
}

dx_expr dxo_least_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return type == DXO_BOOL ? dxo_and(call, a, b) : dxo_min(call, a, b);
}

dx_expr dxo_greatest_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return type == DXO_BOOL ? dxo_or(call, a, b) : dxo_max(call, a, b);
}

/* Simplified at once, so that a Where on it can pick a side. */
static dx_expr compare(dxo_call *call, int32_t type, dxo_binary *relation, dx_expr a, dx_expr b)
{
    if (type == DXO_BOOL) {
        a = dxo_convert(call, a, type, DXO_INT64);
        b = dxo_convert(call, b, type, DXO_INT64);
    } else if (dxo_is_real_type(type)) {
        dx_expr x = dxo_integer_behind(call, a), y = dxo_integer_behind(call, b);

        if (dx_is_valid(x) && dx_is_valid(y) &&
            (dxo_proves(call, dxo_compares_exactly(call, x)) ||
             dxo_proves(call, dxo_compares_exactly(call, y))))
            return dxo_simplify(call, relation(call, x, y));
    }
    return dxo_simplify(call, relation(call, a, b));
}

dx_expr dxo_is_equal(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return compare(call, type, dxo_eq, a, b);
}

dx_expr dxo_is_less(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return compare(call, type, dxo_lt, a, b);
}

dx_expr dxo_is_at_most(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return compare(call, type, dxo_le, a, b);
}

dx_expr dxo_is_greater(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return compare(call, type, dxo_gt, a, b);
}

dx_expr dxo_is_at_least(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return compare(call, type, dxo_ge, a, b);
}

dx_expr dxo_both(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return type == DXO_BOOL ? dxo_and(call, a, b) : DXO_NOT_KNOWN;
}

dx_expr dxo_either_of(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return type == DXO_BOOL ? dxo_or(call, a, b) : DXO_NOT_KNOWN;
}

dx_expr dxo_just_one(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return type == DXO_BOOL ? dxo_select(call, a, dxo_not(call, b), b) : DXO_NOT_KNOWN;
}

dx_expr dxo_bits_in_both(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return dxo_integer_bits(type) ? dxo_bit_and(call, a, b) : DXO_NOT_KNOWN;
}

dx_expr dxo_bits_in_either(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return dxo_integer_bits(type) ? dxo_bit_or(call, a, b) : DXO_NOT_KNOWN;
}

dx_expr dxo_bits_in_just_one(dxo_call *call, int32_t type, dx_expr a, dx_expr b)
{
    return dxo_integer_bits(type) ? dxo_bit_xor(call, a, b) : DXO_NOT_KNOWN;
}

/* The rest have one operand. */

dx_expr dxo_inverted_bits_of(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_integer_bits(type) ? dxo_sub(call, dxo_number(call, -1), a) : DXO_NOT_KNOWN;
}

dx_expr dxo_opposite_of(dxo_call *call, int32_t type, dx_expr a)
{
    return type == DXO_BOOL ? dxo_not(call, a) : DXO_NOT_KNOWN;
}

dx_expr dxo_negation_of(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_difference_of(call, type, zero_of(call, type), a);
}

dx_expr dxo_magnitude_of(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_greatest_of(call, type, a, dxo_negation_of(call, type, a));
}

dx_expr dxo_positive_part_of(dxo_call *call, int32_t type, dx_expr a)
{
    return arithmetic(call, type, dxo_max, a, zero_of(call, type));
}

dx_expr dxo_sign_of(dxo_call *call, int32_t type, dx_expr a)
{
    dx_expr zero = zero_of(call, type);
    dx_expr above = dxo_convert(call, arithmetic(call, type, dxo_gt, a, zero), DXO_BOOL, type);
    dx_expr below = dxo_convert(call, arithmetic(call, type, dxo_lt, a, zero), DXO_BOOL, type);

    return dxo_sub(call, above, below);
}

static dx_expr of_real(dxo_call *call, int32_t type, dxo_unary *operation, dx_expr a)
{
    return dxo_is_real_type(type) ? dxo_to_real(call, operation(call, a), type) : DXO_NOT_KNOWN;
}

dx_expr dxo_floor_of(dxo_call *call, int32_t type, dx_expr a)
{
    return of_real(call, type, dxo_floor, a);
}

dx_expr dxo_ceiling_of(dxo_call *call, int32_t type, dx_expr a)
{
    return of_real(call, type, dxo_ceil, a);
}

dx_expr dxo_rounding_of(dxo_call *call, int32_t type, dx_expr a)
{
    return of_real(call, type, dxo_round, a);
}

dx_expr dxo_root_of(dxo_call *call, int32_t type, dx_expr a)
{
    return of_real(call, type, dxo_sqrt, a);
}

dx_expr dxo_reciprocal_of(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_is_real_type(type) ? dxo_divide_reals(call, dxo_real(call, 1, type), a)
                                  : DXO_NOT_KNOWN;
}
