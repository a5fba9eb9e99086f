/* How many steps fit along an axis: slices, and the windows of convolutions and pools. */
#include "shape/operation.h"

/* Python's clamping of an end of a forward slice, to the range from 0 to `size`. */
static dx_id clamp_forward_end(dx_context *cx, dx_id end, dx_id size)
{
    /* An open end reaches past the start of any axis. */
    if (dx_is_constant_node(cx, end) && dx_node_value(cx, end) <= -INT64_MAX)
        return dx_make_constant(cx, 0);

    dx_id from_back = dx_fold_with(cx, DX_KIND_MAX, dx_fold(cx, DX_KIND_ADD, size, end), 0);
    dx_id from_front = dx_fold(cx, DX_KIND_MIN, end, size);

    return dx_fold_select(cx, dx_fold_with(cx, DX_KIND_LT, end, 0), from_back, from_front);
}

/* A backward slice is a forward one of the reversed axis, where `end` becomes `-1 - end`. */
static dx_id clamp_backward_end(dx_context *cx, dx_id end, dx_id size)
{
    dx_id reversed = dx_fold(cx, DX_KIND_SUB, dx_make_constant(cx, -1), end);
    dx_id clamped = clamp_forward_end(cx, reversed, size);
    dx_id is_open = dx_fold_with(cx, DX_KIND_EQ, end, INT64_MAX);

    /* The open end is a case of its own, because `clamped` may simplify to a form with `end + 1`.
     */
    return dx_fold_select(cx, is_open, dx_make_constant(cx, 0), clamped);
}

typedef dx_id slice_clamp(dx_context *cx, dx_id end, dx_id size);

static dx_id slice_span(dx_context *cx, slice_clamp *clamp, dx_id size, dx_id from, dx_id to)
{
    dx_id first = clamp(cx, from, size);

    return dx_fold(cx, DX_KIND_SUB, clamp(cx, to, size), first);
}

/* No step overflows, even at the ends of int64_t: a span is no longer than `size`, and nothing is
 * added to `step`. */
static dx_id slice_length(dx_context *cx, dx_id size, dx_id start, dx_id stop, dx_id step)
{
    int64_t known = dx_is_constant_node(cx, step) ? dx_node_value(cx, step) : 0;
    dx_id span;

    if (known > 0) {
        span = slice_span(cx, clamp_forward_end, size, start, stop);
    } else if (known < 0) {
        /* A step of 2**63 gives what one of 2**63 - 1 does. */
        step = dx_make_constant(cx, -dx_greater(known, -INT64_MAX));
        span = slice_span(cx, clamp_backward_end, size, start, stop);
    } else {
        dx_id forward = slice_span(cx, clamp_forward_end, size, start, stop);
        dx_id backward = slice_span(cx, clamp_backward_end, size, stop, start);
        span = dx_fold_select(cx, dx_fold_with(cx, DX_KIND_LT, step, 0), backward, forward);
    }
    return dx_fold_with(cx, DX_KIND_MAX, dx_fold(cx, DX_KIND_CEILDIV, span, step), 0);
}

dx_expr dx_slice(dx_scope *scope, dx_expr shape, int64_t axis, dx_expr start, dx_expr stop,
                 dx_expr step, dx_text origin)
{
    dx_operation op;
    dx_sizes sizes;
    uint32_t sliced;

    if (!dx_begin_operation(&op, scope, __func__, origin))
        return dx_end_operation(&op, 0);

    dx_id node = dx_shape_argument(&op, shape);
    dx_id from = dx_integer_argument(&op, start);
    dx_id to = dx_integer_argument(&op, stop);
    dx_id by = dx_integer_argument(&op, step);

    dx_set_subject(&op, "cannot slice {}", node, 0);
    if (!dx_get_sizes(&op, node, DX_ANY_RANK, &sizes) ||
        !dx_pick_axis(&op, axis, sizes.rank, &sliced))
        return dx_end_operation(&op, 0);
    dx_demand(&op, dx_fold_with(op.cx, DX_KIND_NE, by, 0), DX_ERROR_DOMAIN, (int32_t)sliced, 0, 0,
              "the step along axis %" PRIu32 " is 0", sliced);
    sizes.at[sliced] = dx_finish_value(&op, slice_length(op.cx, sizes.at[sliced], from, to, by));
    return dx_end_operation(&op, dx_make_shape(&op, &sizes));
}

enum { WINDOW_SIZE, WINDOW_KERNEL, WINDOW_STRIDE, WINDOW_PAD, WINDOW_DILATION, WINDOW_ARGUMENTS };

static const struct {
    const char *name;
    int least;
    dx_status code;
} window_arguments[WINDOW_ARGUMENTS] = {
    {"size", 0, DX_ERROR_SHAPE}, {"kernel", 1, DX_ERROR_DOMAIN},   {"stride", 1, DX_ERROR_DOMAIN},
    {"pad", 0, DX_ERROR_DOMAIN}, {"dilation", 1, DX_ERROR_DOMAIN},
};

/*
 * A window may start at `size - loss` places, and one in `stride` of them is used.
 *
 * In floor mode it must end within the padding. In ceil mode it may overhang by
 * up to `stride - 1`, but the last window is dropped if it starts past the input.
 */
static dx_id window_loss(dx_context *cx, const dx_id *values, bool is_ceil)
{
    dx_id gaps = dx_fold_with(cx, DX_KIND_SUB, values[WINDOW_KERNEL], 1);
    dx_id reach = dx_fold(cx, DX_KIND_MUL, values[WINDOW_DILATION], gaps);
    dx_id past_pad = dx_fold(cx, DX_KIND_SUB, reach, values[WINDOW_PAD]);
    dx_id loss = dx_fold(cx, DX_KIND_SUB, past_pad, values[WINDOW_PAD]);

    if (!is_ceil)
        return loss;

    dx_id overhang = dx_fold_with(cx, DX_KIND_SUB, values[WINDOW_STRIDE], 1);
    overhang = dx_fold_with(cx, DX_KIND_MAX, dx_fold(cx, DX_KIND_MIN, overhang, past_pad), -1);
    return dx_fold(cx, DX_KIND_SUB, loss, overhang);
}

static dx_id window_count(dx_operation *op, const dx_expr *arguments, bool is_ceil)
{
    dx_context *cx = op->cx;
    dx_id values[WINDOW_ARGUMENTS];

    for (int i = 0; i < WINDOW_ARGUMENTS; i++)
        values[i] = dx_integer_argument(op, arguments[i]);
    op->subject = "cannot slide a window over size {} with kernel {}, stride {}, pad {} and "
                  "dilation {}";
    memcpy(op->shown, values, sizeof values);
    for (int i = 0; i < WINDOW_ARGUMENTS; i++)
        dx_demand(op, dx_reaches(op, values[i], window_arguments[i].least),
                  window_arguments[i].code, DX_NO_AXIS, 0, 0, "the %s must be at least %d",
                  window_arguments[i].name, window_arguments[i].least);

    dx_id loss = dx_finish_value(op, window_loss(cx, values, is_ceil));
    dx_id least = dx_finish_value(op, dx_fold_with(cx, DX_KIND_ADD, loss, 1));

    dx_demand(op, dx_fold(cx, DX_KIND_GE, values[WINDOW_SIZE], least), DX_ERROR_SHAPE, DX_NO_AXIS,
              least, 0, "the size must be at least {}");

    dx_id places = dx_fold(cx, DX_KIND_SUB, values[WINDOW_SIZE], loss);
    return dx_finish_value(op, dx_fold(cx, DX_KIND_CEILDIV, places, values[WINDOW_STRIDE]));
}

dx_expr dx_window(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr pad,
                  dx_expr dilation, dx_text origin)
{
    const dx_expr arguments[] = {size, kernel, stride, pad, dilation};
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? window_count(&op, arguments, false) : 0);
}

dx_expr dx_window_ceil(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr pad,
                       dx_expr dilation, dx_text origin)
{
    const dx_expr arguments[] = {size, kernel, stride, pad, dilation};
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? window_count(&op, arguments, true) : 0);
}
