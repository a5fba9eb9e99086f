/* Fourier transforms. A last axis of 1 is real, and one of 2 is complex. */
#include "onnx/rules/rules.h"

static dx_expr one_sided_bins(dxo_call *call, dx_expr length)
{
    return dxo_plus(call, dxo_floordiv(call, length, dxo_number(call, 2)), 1);
}

static void require_real_or_complex(dxo_call *call, dx_expr parts)
{
    dxo_require(call, dxo_or(call, dxo_equals(call, parts, 1), dxo_equals(call, parts, 2)),
                "the last axis must have size 1 or 2");
}

void dxo_dft(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 2);
    int64_t named = dxo_optional_input(call, 2)
                        ? dxo_constant_axes(call, DXO_LIST(dxo_integer(call, 2)), x.count).dims[0]
                        : dxo_int(call, "axis", call->opset < 20 ? 1 : -2);
    size_t axis = dxo_axis(call, named, x.count);
    bool is_one_sided = dxo_int(call, "onesided", 0);
    bool gives_reals = is_one_sided && dxo_int(call, "inverse", 0);
    dx_expr length = x.at[axis];

    require_real_or_complex(call, x.at[x.count - 1]);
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
    x = dxo_replace(call, x, axis,
                    is_one_sided && !gives_reals ? one_sided_bins(call, length) : length);
    dxo_give(call, 0, dxo_replace(call, x, x.count - 1, dxo_number(call, gives_reals ? 1 : 2)));
}

void dxo_stft(dxo_call *call)
{
    /* ONNX Runtime also takes a real signal without its last axis. */
    bool is_plain = dxo_input(call, 0)->sizes.count == 2;
    dxo_list x = dxo_sizes_of_rank(call, 0, is_plain ? 2 : 3);
    dx_expr frame = x.at[1];

    if (!is_plain)
        require_real_or_complex(call, x.at[2]);
    if (dxo_optional_input(call, 2))
        frame = dxo_sizes_of_rank(call, 2, 1).at[0];
    if (dxo_optional_input(call, 3))
        frame = dxo_optional_input(call, 2) ? dxo_same(call, frame, dxo_integer(call, 3))
                                            : dxo_integer(call, 3);

    dx_expr step = dxo_integer(call, 1), frames = DXO_NOT_KNOWN;

    call->is_unchecked |= !dx_is_valid(x.at[1]) || !dx_is_valid(frame) || !dx_is_valid(step);
    if (!call->is_unchecked)
        frames = dxo_accept(call, dx_window(call->scope, x.at[1], frame, step, dxo_number(call, 0),
                                            dxo_number(call, 1), dxo_origin(call)));

    dx_expr bins = dxo_int(call, "onesided", 1) ? one_sided_bins(call, frame) : frame;
    dxo_give(call, 0, DXO_LIST(x.at[0], frames, bins, dxo_number(call, 2)));
}
