/* The elements of FLOAT and DOUBLE tensors, as the core's floating point. */
#include <float.h>

#include "onnx/inference/elements.h"

dx_expr dxo_to_real(dxo_call *call, dx_expr e, int32_t type)
{
    dx_precision wanted = type == DXO_FLOAT ? DX_PRECISION_SINGLE : DX_PRECISION_DOUBLE;

    if (dx_precision_of(call->cx, e) == wanted)
        return e;
    return type == DXO_FLOAT ? dx_float32(call->cx, e) : dx_float(call->cx, e);
}

/* A bare decimal would take on its neighbour's precision, and a whole one fold as an integer. */
dx_expr dxo_real(dxo_call *call, double number, int32_t type)
{
    if (!(number >= -DBL_MAX && number <= DBL_MAX))
        return DXO_NOT_KNOWN;

    dx_expr decimal = dx_float_constant(call->cx, number);
    return type == DXO_FLOAT ? dx_float32(call->cx, decimal) : dx_float(call->cx, decimal);
}

static bool is_conversion(dxo_call *call, dx_expr e)
{
    return dx_kind_of(call->cx, e) == DX_KIND_TO_SINGLE ||
           dx_kind_of(call->cx, e) == DX_KIND_TO_DOUBLE;
}

bool dxo_get_real(dxo_call *call, dx_expr e, double *number)
{
    int64_t whole;

    while (is_conversion(call, e))
        e = dx_operand(call->cx, e, 0);
    if (dx_get_constant(call->cx, e, &whole))
        *number = (double)whole;
    else if (!dx_get_float(call->cx, e, number))
        return false;
    /* No conversion changes such a number. */
    return *number >= -FLT_MAX && *number <= FLT_MAX && *number == (float)*number;
}

dx_expr dxo_integer_behind(dxo_call *call, dx_expr e)
{
    double number;

    if (dxo_get_real(call, e, &number))
        return number >= INT32_MIN && number <= INT32_MAX && number == (int32_t)number
                   ? dxo_number(call, (int32_t)number)
                   : DXO_NOT_KNOWN;
    while (is_conversion(call, e))
        e = dx_operand(call->cx, e, 0);
    return dx_type_of(call->cx, e) == DX_TYPE_INTEGER ? e : DXO_NOT_KNOWN;
}

/* Rounding keeps order, and changes neither such an integer nor its neighbours. */
dx_expr dxo_compares_exactly(dxo_call *call, dx_expr integer)
{
    int64_t limit = (int64_t)1 << FLT_MANT_DIG;

    return dxo_and(call, dxo_gt(call, integer, dxo_number(call, -limit)),
                   dxo_lt(call, integer, dxo_number(call, limit)));
}

dx_expr dxo_floor(dxo_call *call, dx_expr a)
{
    return dxo_simplify(call, dx_floor(call->cx, a));
}

dx_expr dxo_ceil(dxo_call *call, dx_expr a)
{
    return dxo_simplify(call, dx_ceil(call->cx, a));
}

dx_expr dxo_trunc(dxo_call *call, dx_expr a)
{
    return dxo_simplify(call, dx_trunc(call->cx, a));
}

dx_expr dxo_round(dxo_call *call, dx_expr a)
{
    return dxo_simplify(call, dx_round(call->cx, a));
}

dx_expr dxo_sqrt(dxo_call *call, dx_expr a)
{
    bool is_single = dx_precision_of(call->cx, a) == DX_PRECISION_SINGLE;

    return dxo_to_real(call, dx_sqrt(call->cx, a), is_single ? DXO_FLOAT : DXO_DOUBLE);
}

dx_expr dxo_divide_reals(dxo_call *call, dx_expr a, dx_expr b)
{
    return dx_true_div(call->cx, a, b);
}

/* A whole scale or a power of two is exact. Any other is multiplied in float32. */
dx_expr dxo_scale_size(dxo_call *call, dx_expr size, dx_expr scale)
{
    double number;

    if (dxo_get_real(call, scale, &number) && number > 0 && number <= INT32_MAX) {
        if (number == (int32_t)number)
            return dxo_mul(call, size, dxo_number(call, (int32_t)number));
        for (int64_t divisor = 2; divisor <= INT32_MAX; divisor *= 2)
            if (number * (double)divisor == 1)
                return dxo_floordiv(call, size, dxo_number(call, divisor));
    }
    return dxo_floor(call, dx_mul(call->cx, dxo_to_real(call, size, DXO_FLOAT), scale));
}
