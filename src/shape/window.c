/* The lengths that the windows of convolutions and pools give. */
#include "shape/operation.h"

typedef struct window_arguments {
    dx_expr size, kernel, stride, pad, dilation;
} window_arguments;

typedef struct window {
    dx_id size, stride, before, after, dilation;
    dx_id reach; /* from a window's first element to its last */
} window;

#define WINDOW_SUBJECT " size {} with kernel {}, stride {}, pad {} and dilation {}"

static void demand_at_least(dx_operation *op, dx_id value, int least, dx_status code,
                            const char *name)
{
    dx_demand(op, dx_reaches(op, value, least), code, DX_NO_AXIS, 0, 0,
              "the %s must be at least %d", name, least);
}

static window read_window(dx_operation *op, const char *subject, window_arguments arguments,
                          int least_size)
{
    dx_context *cx = op->cx;
    dx_id size = dx_integer_argument(op, arguments.size);
    dx_id kernel = dx_integer_argument(op, arguments.kernel);
    dx_id stride = dx_integer_argument(op, arguments.stride);
    dx_id pad = dx_integer_or_list_argument(op, arguments.pad);
    dx_id dilation = dx_integer_argument(op, arguments.dilation);
    dx_sizes pads = {2, {pad, pad}};

    op->subject = subject;
    memcpy(op->shown, (dx_id[]){size, kernel, stride, pad, dilation}, sizeof op->shown);
    if (dx_node_type(cx, pad) == DX_TYPE_LIST)
        dx_get_sizes(op, pad, 2, &pads);
    demand_at_least(op, size, least_size, DX_ERROR_SHAPE, "size");
    demand_at_least(op, kernel, 1, DX_ERROR_DOMAIN, "kernel");
    demand_at_least(op, stride, 1, DX_ERROR_DOMAIN, "stride");
    for (uint32_t i = 0; i < pads.rank; i++)
        demand_at_least(op, pads.at[i], 0, DX_ERROR_DOMAIN, "pad");
    demand_at_least(op, dilation, 1, DX_ERROR_DOMAIN, "dilation");

    dx_id reach = dx_fold(cx, DX_KIND_MUL, dilation, dx_fold_with(cx, DX_KIND_SUB, kernel, 1));
    return (window){size, stride, pads.at[0], pads.at[1], dilation, reach};
}

/*
 * A window may start at `size - loss` places, and one in `stride` of them is used.
 *
 * In floor mode it must end within the padding. In ceil mode it may overhang by
 * up to `stride - 1`, but the last window is dropped if it starts past the input.
 */
static dx_id window_loss(dx_context *cx, const window *w, bool is_ceil)
{
    dx_id past_pad = dx_fold(cx, DX_KIND_SUB, w->reach, w->after);
    dx_id loss = dx_fold(cx, DX_KIND_SUB, past_pad, w->before);

    if (!is_ceil)
        return loss;

    dx_id overhang = dx_fold_with(cx, DX_KIND_SUB, w->stride, 1);
    overhang = dx_fold_with(cx, DX_KIND_MAX, dx_fold(cx, DX_KIND_MIN, overhang, past_pad), -1);
    return dx_fold(cx, DX_KIND_SUB, loss, overhang);
}

static dx_id window_count(dx_operation *op, window_arguments arguments, bool is_ceil)
{
    dx_context *cx = op->cx;
    window w = read_window(op, "cannot slide a window over" WINDOW_SUBJECT, arguments, 0);
    dx_id loss = dx_finish_value(op, window_loss(cx, &w, is_ceil));
    dx_id least = dx_finish_value(op, dx_fold_with(cx, DX_KIND_ADD, loss, 1));

    dx_demand(op, dx_fold(cx, DX_KIND_GE, w.size, least), DX_ERROR_SHAPE, DX_NO_AXIS, least, 0,
              "the size must be at least {}");

    dx_id places = dx_fold(cx, DX_KIND_SUB, w.size, loss);
    return dx_finish_value(op, dx_fold(cx, DX_KIND_CEILDIV, places, w.stride));
}

dx_expr dx_window(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr pad,
                  dx_expr dilation, dx_text origin)
{
    window_arguments arguments = {size, kernel, stride, pad, dilation};
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? window_count(&op, arguments, false) : 0);
}

dx_expr dx_window_ceil(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr pad,
                       dx_expr dilation, dx_text origin)
{
    window_arguments arguments = {size, kernel, stride, pad, dilation};
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? window_count(&op, arguments, true) : 0);
}

static window read_same_window(dx_operation *op, dx_expr size, dx_expr kernel, dx_expr stride,
                               dx_expr dilation)
{
    window_arguments arguments = {size, kernel, stride, dx_constant(op->cx, 0), dilation};

    return read_window(op, "cannot pad size {} for kernel {} and stride {}", arguments, 1);
}

dx_expr dx_window_same(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                       dx_expr dilation, dx_text origin)
{
    return dx_window_padded(scope, size, kernel, stride, dx_string("SAME_UPPER"), dilation, false,
                            origin);
}

static bool is_padding(dx_text padding, const char *word)
{
    return dx_is_same_text(padding, dx_string(word));
}

dx_expr dx_window_padded(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                         dx_text padding, dx_expr dilation, bool is_ceil, dx_text origin)
{
    dx_operation op;

    if (!dx_begin_operation(&op, scope, "dx_window", origin))
        return dx_end_operation(&op, 0);
    if (is_padding(padding, "valid") || is_padding(padding, "VALID")) {
        window_arguments arguments = {size, kernel, stride, dx_constant(op.cx, 0), dilation};
        return dx_end_operation(&op, window_count(&op, arguments, is_ceil));
    }
    if (!is_padding(padding, "same") && !is_padding(padding, "SAME_UPPER") &&
        !is_padding(padding, "SAME_LOWER"))
        return dx_end_operation(
            &op, dx_fail(op.cx, DX_ERROR_ARGUMENT,
                         "padding must be \"valid\", \"same\", \"VALID\", \"SAME_UPPER\" or "
                         "\"SAME_LOWER\", not \"%.*s\"",
                         DX_SHOW(padding)));

    window w = read_same_window(&op, size, kernel, stride, dilation);
    if (is_padding(padding, "same"))
        dx_demand(&op, dx_fold_with(op.cx, DX_KIND_EQ, w.stride, 1), DX_ERROR_REQUIREMENT,
                  DX_NO_AXIS, 0, 0, "\"same\" needs a stride of 1, unlike \"SAME_UPPER\"");
    return dx_end_operation(
        &op, dx_finish_value(&op, dx_fold(op.cx, DX_KIND_CEILDIV, w.size, w.stride)));
}

/* The last window starts `(size - 1) % stride` before the last element, and the padding is what it
 * reaches past that. */
static dx_id same_padding_of(dx_operation *op, const window *w, bool is_lower)
{
    dx_context *cx = op->cx;
    dx_id inside = dx_fold(cx, DX_KIND_MOD, dx_fold_with(cx, DX_KIND_SUB, w->size, 1), w->stride);
    dx_id total = dx_fold_with(cx, DX_KIND_MAX, dx_fold(cx, DX_KIND_SUB, w->reach, inside), 0);
    dx_id smaller = dx_fold_with(cx, DX_KIND_FLOORDIV, total, 2);
    dx_id larger = dx_fold_with(cx, DX_KIND_CEILDIV, total, 2);
    dx_sizes pads = {2, {is_lower ? larger : smaller, is_lower ? smaller : larger}};

    return dx_finish_values(op, pads.at, pads.rank) ? dx_make_shape(op, &pads) : 0;
}

dx_expr dx_same_padding(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                        dx_expr dilation, bool is_lower, dx_text origin)
{
    dx_operation op;

    if (!dx_begin_operation(&op, scope, __func__, origin))
        return dx_end_operation(&op, 0);

    window w = read_same_window(&op, size, kernel, stride, dilation);
    return dx_end_operation(&op, same_padding_of(&op, &w, is_lower));
}

/* length = (size - 1) * stride + 1 + loss + output_padding, which undoes window_count. */
static dx_id transposed_length(dx_operation *op, window_arguments arguments, dx_expr output_padding)
{
    dx_context *cx = op->cx;
    dx_id extra = dx_integer_argument(op, output_padding);
    window w = read_window(op, "cannot transpose a window over" WINDOW_SUBJECT, arguments, 1);
    dx_id is_short = dx_fold(cx, DX_KIND_LT, extra, dx_fold(cx, DX_KIND_MAX, w.stride, w.dilation));

    demand_at_least(op, extra, 0, DX_ERROR_DOMAIN, "output padding");
    dx_demand(op, is_short, DX_ERROR_DOMAIN, DX_NO_AXIS, extra, 0,
              "the output padding, {}, must be below the stride or the dilation");

    dx_id spread = dx_fold(cx, DX_KIND_MUL, dx_fold_with(cx, DX_KIND_SUB, w.size, 1), w.stride);
    dx_id gain = dx_fold(cx, DX_KIND_ADD, window_loss(cx, &w, false), extra);
    dx_id length = dx_finish_value(
        op, dx_fold(cx, DX_KIND_ADD, spread, dx_fold_with(cx, DX_KIND_ADD, gain, 1)));

    dx_demand(op, dx_reaches(op, length, 1), DX_ERROR_SHAPE, DX_NO_AXIS, length, 0,
              "the length would be {}");
    return length;
}

dx_expr dx_window_transposed(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                             dx_expr pad, dx_expr output_padding, dx_expr dilation, dx_text origin)
{
    window_arguments arguments = {size, kernel, stride, pad, dilation};
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? transposed_length(&op, arguments, output_padding) : 0);
}
