/* The core has no floating point yet, so the only reals that are followed are exact scales. */
#include "onnx/inference/elements.h"

enum { MOST_SCALE = 1024 };

dx_expr dxo_real(dxo_call *call, double number, int32_t type)
{
    (void)type;
    if (number >= 0 && number <= MOST_SCALE && number == (int)number)
        return dx_div(call->cx, dxo_number(call, (int)number), dxo_number(call, 1));
    for (int divisor = 2; divisor <= MOST_SCALE; divisor *= 2)
        if (number * divisor == 1)
            return dx_div(call->cx, dxo_number(call, 1), dxo_number(call, divisor));
    return DXO_NOT_KNOWN;
}

bool dxo_get_real(dxo_call *call, dx_expr e, double *number)
{
    (void)call, (void)e, *number = 0;
    return false;
}

dx_expr dxo_to_real(dxo_call *call, dx_expr e, int32_t type)
{
    (void)call, (void)e, (void)type;
    return DXO_NOT_KNOWN;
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
    return dxo_to_real(call, a, 0);
}
dx_expr dxo_sqrt(dxo_call *call, dx_expr a)
{
    return dxo_to_real(call, a, 0);
}
dx_expr dxo_divide_reals(dxo_call *call, dx_expr a, dx_expr b)
{
    (void)b;
    return dxo_to_real(call, a, 0);
}
dx_expr dxo_scale_size(dxo_call *call, dx_expr a, dx_expr b)
{
    return dxo_floor(call, dx_mul(call->cx, a, b));
}
