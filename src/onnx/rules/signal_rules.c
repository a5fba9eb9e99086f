/* Fourier transforms. A last axis of 1 is real, and one of 2 is complex. */
#include "onnx/rules/rules.h"

void dxo_dft(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0);
    int64_t named = dxo_optional_input(call, 2)
                        ? dxo_constant_axes(call, DXO_LIST(dxo_integer(call, 2)), x.count).dims[0]
                        : dxo_int(call, "axis", call->opset < 20 ? 1 : -2);
    size_t axis = dxo_axis(call, named, x.count);
    bool is_one_sided = dxo_int(call, "onesided", 0);
    bool gives_reals = is_one_sided && dxo_int(call, "inverse", 0);
    dx_expr length = x.at[axis];

    if (dxo_optional_input(call, 1))
        length = dxo_integer(call, 1);
    else if (gives_reals)
        length = dxo_mul(call, dxo_number(call, 2), dxo_plus(call, length, -1));
    dxo_require(
        call,
        dxo_or(call, dxo_at_least(call, x.at[axis], 1),
               dxo_is_empty(
                   call, dxo_replace(call, x, axis, is_one_sided ? dxo_number(call, 1) : length))),
        "the signal is empty");
    if (is_one_sided && !gives_reals)
        length = dxo_plus(call, dxo_floordiv(call, length, dxo_number(call, 2)), 1);
    x = dxo_replace(call, x, axis, length);
    dxo_give(call, 0, dxo_replace(call, x, x.count - 1, dxo_number(call, gives_reals ? 1 : 2)));
}
