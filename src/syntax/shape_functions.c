/* The shape functions of the language. Each row hands its arguments to a builder of shape.h. */
#include <dimexpr/list.h>

#include "syntax/shape_arguments.h"
#include "syntax/suggestion.h"

/* The span of the call says where a guard came from. */
static const dx_text no_origin = {NULL, 0};

static dx_expr argument(const dx_call *call, uint32_t index)
{
    return dx_expression_from(call, &call->arguments[index]);
}

static dx_expr argument_or(const dx_call *call, uint32_t index, dx_expr fallback)
{
    return dx_is_none(&call->arguments[index]) ? fallback : argument(call, index);
}

static int64_t axis_argument(const dx_call *call, uint32_t index)
{
    return dx_axis_from(call, &call->arguments[index]);
}

static bool is_string(const dx_value *value, const char *word)
{
    return value->form == DX_WRITTEN_STRING && dx_is_word(value->text, word);
}

static dx_expr call_permute(const dx_call *call)
{
    int64_t order[DX_MAX_RANK];
    dx_expr unranked = dx_unranked_shape(call, &call->arguments[1], argument(call, 0));

    if (dx_is_valid(unranked))
        return dx_list_slice(call->cx, unranked, INT64_MAX, INT64_MIN, -1);
    dx_dims axes = dx_axes_from(call, &call->arguments[1], argument(call, 0), order);

    for (size_t i = 0; i < axes.rank && dx_is_none(&call->arguments[1]); i++)
        order[i] = (int64_t)(axes.rank - 1 - i);
    return dx_permute(call->scope, argument(call, 0), axes, no_origin);
}

static dx_expr call_squeeze(const dx_call *call)
{
    dx_expr shape = argument(call, 0);
    int64_t axes[DX_MAX_RANK];

    if (dx_is_none(&call->arguments[1]))
        return dx_squeeze_all(call->scope, shape, no_origin);
    return dx_squeeze_axes(call->scope, shape, dx_axes_from(call, &call->arguments[1], shape, axes),
                           no_origin);
}

static dx_expr call_unsqueeze(const dx_call *call)
{
    dx_expr shape = argument(call, 0);
    int64_t axes[DX_MAX_RANK];

    if (dx_is_none(&call->arguments[1]))
        return dx_expected_argument(call, &call->arguments[1], "an axis");
    return dx_unsqueeze_axes(call->scope, shape,
                             dx_axes_from(call, &call->arguments[1], shape, axes), no_origin);
}

typedef struct join_arguments {
    const dx_value *axis;
    dx_expr *shapes;
    uint32_t count;
} join_arguments;

/* The shapes come one by one or in a list, and the axis before them, after them or by keyword. */
static join_arguments read_join(const dx_call *call)
{
    dx_context *cx = call->cx;
    uint32_t count = call->count - 1;
    dx_value *values = DX_NEW(call->arena, dx_value, count);
    const dx_value *axis = &call->arguments[1], *shapes = values;

    if (!values)
        return (join_arguments){axis, NULL, 0};
    values[0] = call->arguments[0];
    memcpy(values + 1, call->arguments + 2, (count - 1) * sizeof *values);
    if (count > 1 && axis->is_default && dx_is_number_value(cx, &values[0])) {
        axis = shapes++;
        count--;
    } else if (count > 1 && axis->is_default && dx_is_number_value(cx, &values[count - 1])) {
        axis = &values[--count];
    }
    if (count == 1 && shapes->form == DX_WRITTEN_ITEMS) {
        count = shapes->item_count;
        shapes = shapes->items;
    }
    return (join_arguments){axis, dx_expressions_from(call, shapes, count), count};
}

static dx_expr call_concat(const dx_call *call)
{
    join_arguments join = read_join(call);
    bool is_flat = dx_is_none(join.axis);

    for (uint32_t i = 0; is_flat && join.shapes && i < join.count; i++)
        join.shapes[i] = dx_flatten(call->scope, join.shapes[i], 0, -1, no_origin);
    return dx_concat(call->scope, is_flat ? 0 : dx_axis_from(call, join.axis), join.shapes,
                     join.count, no_origin);
}

static dx_expr call_stack(const dx_call *call)
{
    join_arguments join = read_join(call);

    return dx_stack(call->scope, dx_axis_from(call, join.axis), join.shapes, join.count, no_origin);
}

/* The widths at one end of an axis, from `width`, `(width,)` or `(before, after)`. */
static dx_expr width_at(const dx_call *call, const dx_value *widths, uint32_t end)
{
    dx_context *cx = call->cx;
    dx_id list = dx_unwrap(cx, dx_list_from(call, widths));
    uint32_t count = dx_is_list_node(cx, list) ? dx_node_count(cx, list) : 0;

    if (count != 1 && count != 2)
        return dx_expected_argument(call, widths, "a width or (before, after)");
    return dx_wrap(cx, dx_node_operand(cx, list, end % count));
}

/* The same for each axis, or for all of them. */
static dx_expr widths_at(const dx_call *call, const dx_value *widths, uint32_t end)
{
    if (widths->form != DX_WRITTEN_ITEMS)
        return width_at(call, widths, end);
    if (widths->item_count == 1)
        return width_at(call, widths->items, end);

    dx_expr *each = DX_NEW(call->arena, dx_expr, widths->item_count);
    for (uint32_t i = 0; each && i < widths->item_count; i++)
        each[i] = width_at(call, &widths->items[i], end);
    return each ? dx_list(call->cx, each, widths->item_count) : (dx_expr){0};
}

static dx_expr call_pad(const dx_call *call)
{
    dx_expr before = widths_at(call, &call->arguments[1], 0);
    dx_expr after = widths_at(call, &call->arguments[1], 1);

    return dx_pad(call->scope, argument(call, 0), before, after, no_origin);
}

/* Which end of the axis is open depends on the direction. */
static dx_expr open_end(dx_context *cx, dx_expr step, int64_t forward, int64_t backward)
{
    int64_t known;

    if (dx_get_constant(cx, step, &known))
        return dx_constant(cx, known < 0 ? backward : forward);
    dx_expr is_backward = dx_lt(cx, step, dx_constant(cx, 0));
    dx_expr end = dx_constant(cx, backward);
    return dx_select(cx, is_backward, end, dx_constant(cx, forward));
}

static dx_expr call_slice(const dx_call *call)
{
    dx_context *cx = call->cx;
    int64_t axis = axis_argument(call, 1);
    dx_expr step = argument_or(call, 4, dx_constant(cx, 1));
    bool is_number = dx_is_none(&call->arguments[4]) || dx_is_number_value(cx, &call->arguments[4]);

    if (!is_number)
        return dx_expected_argument(call, &call->arguments[4], "a number");
    dx_expr start = argument_or(call, 2, open_end(cx, step, 0, INT64_MAX));
    dx_expr stop = argument_or(call, 3, open_end(cx, step, INT64_MAX, INT64_MIN));
    return dx_slice(call->scope, argument(call, 0), axis, start, stop, step, no_origin);
}

typedef dx_expr pattern_builder(dx_scope *, dx_expr, dx_text, const dx_named_size *, size_t,
                                dx_text);

static dx_expr call_with_pattern(const dx_call *call, pattern_builder *build, uint32_t first_size)
{
    uint32_t count = call->count - first_size;

    return build(call->scope, argument(call, 0), call->arguments[1].text,
                 dx_named_sizes_from(call, call->arguments + first_size, count), count, no_origin);
}

/* NumPy's, or with a pattern einops', where the name of the reduction changes no shape. */
static dx_expr call_reduce(const dx_call *call)
{
    const dx_value *axis = &call->arguments[1], *option = &call->arguments[2];
    dx_expr shape = argument(call, 0);
    int64_t buffer[DX_MAX_RANK];

    if (axis->form == DX_WRITTEN_STRING) {
        if (!option->is_default && option->form != DX_WRITTEN_STRING)
            return dx_expected_argument(call, option, "a reduction such as \"mean\"");
        return call_with_pattern(call, dx_reduce_by_pattern, 3);
    }
    if (call->count > 3)
        return dx_expected_argument(call, &call->arguments[3], "a pattern before the named size");

    bool keeps_axes = dx_flag_from(call, option);
    dx_expr unranked = dx_unranked_shape(call, axis, shape);
    if (dx_is_valid(unranked) && !keeps_axes)
        return dx_list_slice(call->cx, unranked, 0, 0, 1);

    dx_dims axes = dx_axes_from(call, axis, shape, buffer);
    return (keeps_axes ? dx_reduce_keepdims : dx_reduce)(call->scope, shape, axes, no_origin);
}

static dx_expr call_window(const dx_call *call, bool is_ceil)
{
    dx_context *cx = call->cx;
    const dx_value *padding = &call->arguments[3];
    dx_expr size = argument(call, 0), kernel = argument(call, 1), stride = argument(call, 2);
    dx_expr dilation = argument(call, 4), pad = dx_constant(cx, 0);

    if (is_string(padding, "same"))
        dx_require(call->scope, dx_eq(cx, stride, dx_constant(cx, 1)),
                   dx_string("\"same\" needs a stride of 1, unlike \"SAME_UPPER\""));
    if (is_string(padding, "same") || is_string(padding, "SAME_UPPER") ||
        is_string(padding, "SAME_LOWER"))
        return dx_window_same(call->scope, size, kernel, stride, dilation, no_origin);
    if (padding->form != DX_WRITTEN_STRING)
        pad = argument(call, 3);
    else if (!is_string(padding, "valid") && !is_string(padding, "VALID"))
        return dx_expected_argument(
            call, padding, "\"valid\", \"same\", \"VALID\", \"SAME_UPPER\" or \"SAME_LOWER\"");
    return (is_ceil ? dx_window_ceil : dx_window)(call->scope, size, kernel, stride, pad, dilation,
                                                  no_origin);
}

static dx_expr call_same_padding(const dx_call *call, const dx_expr *x)
{
    const dx_value *mode = &call->arguments[4];

    if (!dx_is_none(mode) && !is_string(mode, "SAME_UPPER") && !is_string(mode, "SAME_LOWER"))
        return dx_expected_argument(call, mode, "\"SAME_UPPER\" or \"SAME_LOWER\"");
    return dx_same_padding(call->scope, x[0], x[1], x[2], x[3], is_string(mode, "SAME_LOWER"),
                           no_origin);
}

/* As PyTorch prints it: the sizes and then the strides, and 1 or 0 for the answer. */
static dx_expr call_dense_indicator(const dx_call *call)
{
    dx_context *cx = call->cx;
    const dx_expr *numbers = dx_expressions_from(call, call->arguments, call->count);
    uint32_t rank = call->count / 2;

    if (call->count % 2 != 0)
        return dx_expected_argument(call, &call->arguments[call->count - 1],
                                    "as many strides as sizes");
    if (!numbers)
        return (dx_expr){0};
    dx_expr sizes = dx_list(cx, numbers, rank), strides = dx_list(cx, numbers + rank, rank);
    dx_expr is_dense = dx_is_non_overlapping_and_dense(call->scope, sizes, strides, no_origin);
    dx_expr one = dx_constant(cx, 1);
    return dx_select(cx, is_dense, one, dx_constant(cx, 0));
}

typedef enum shape_call {
    CALL_BROADCAST,
    CALL_RESHAPE,
    CALL_PERMUTE,
    CALL_TRANSPOSE,
    CALL_SQUEEZE,
    CALL_UNSQUEEZE,
    CALL_FLATTEN,
    CALL_CONCAT,
    CALL_STACK,
    CALL_TILE,
    CALL_PAD,
    CALL_EXPAND,
    CALL_SLICE,
    CALL_ARRAY_SPLIT,
    CALL_REDUCE,
    CALL_MATMUL,
    CALL_EINSUM,
    CALL_WINDOW,
    CALL_WINDOW_CEIL,
    CALL_WINDOW_TRANSPOSED,
    CALL_SAME_PADDING,
    CALL_REARRANGE,
    CALL_REPEAT,
    CALL_STRIDES,
    CALL_IS_CONTIGUOUS,
    CALL_IS_FORTRAN_CONTIGUOUS,
    CALL_IS_PITCHED,
    CALL_IS_CHANNELS_LAST,
    CALL_IS_DENSE,
    CALL_DENSE_INDICATOR,
    CALL_VIEW_STRIDES,
    CALL_OFFSET,
    CALL_COORDINATES,
} shape_call;

static dx_expr call_shape_builder(const dx_call *call)
{
    dx_scope *scope = call->scope;
    const dx_value *values = call->arguments;
    dx_expr x[6] = {{0, 0}}; /* the arguments that `forms` makes expressions */

    for (uint32_t i = 0; i < call->count && i < DX_COUNT(x); i++)
        x[i] = dx_wrap(call->cx, values[i].node);
    switch ((shape_call)call->function->variant) {
    case CALL_BROADCAST:
        return dx_broadcast(scope, dx_expressions_from(call, values, call->count), call->count,
                            no_origin);
    case CALL_RESHAPE:
        return dx_reshape(scope, x[0], dx_target_from(call, &values[1]), no_origin);
    case CALL_PERMUTE:
        return call_permute(call);
    case CALL_TRANSPOSE:
        return dx_transpose(scope, x[0], axis_argument(call, 1), axis_argument(call, 2), no_origin);
    case CALL_SQUEEZE:
        return call_squeeze(call);
    case CALL_UNSQUEEZE:
        return call_unsqueeze(call);
    case CALL_FLATTEN:
        return dx_flatten(scope, x[0], axis_argument(call, 1), axis_argument(call, 2), no_origin);
    case CALL_CONCAT:
        return call_concat(call);
    case CALL_STACK:
        return call_stack(call);
    case CALL_TILE:
        return dx_tile(scope, x[0], dx_list_from(call, &values[1]), no_origin);
    case CALL_PAD:
        return call_pad(call);
    case CALL_EXPAND:
        return dx_expand(scope, x[0], dx_list_from(call, &values[1]), no_origin);
    case CALL_SLICE:
        return call_slice(call);
    case CALL_ARRAY_SPLIT:
        return dx_array_split(scope, x[0], axis_argument(call, 3), x[1], x[2], no_origin);
    case CALL_REDUCE:
        return call_reduce(call);
    case CALL_MATMUL:
        return dx_matmul(scope, x[0], x[1], no_origin);
    case CALL_EINSUM:
        return dx_einsum(scope, values[0].text,
                         dx_expressions_from(call, values + 1, call->count - 1), call->count - 1,
                         no_origin);
    case CALL_WINDOW:
        return call_window(call, dx_flag_from(call, &values[5]));
    case CALL_WINDOW_CEIL:
        return call_window(call, true);
    case CALL_WINDOW_TRANSPOSED:
        return dx_window_transposed(scope, x[0], x[1], x[2], x[3], x[4], x[5], no_origin);
    case CALL_SAME_PADDING:
        return call_same_padding(call, x);
    case CALL_REARRANGE:
        return call_with_pattern(call, dx_rearrange, 2);
    case CALL_REPEAT:
        return call_with_pattern(call, dx_repeat, 2);
    case CALL_STRIDES:
        return dx_strides(scope, x[0], no_origin);
    case CALL_IS_CONTIGUOUS:
        return dx_is_contiguous(scope, x[0], x[1], no_origin);
    case CALL_IS_FORTRAN_CONTIGUOUS:
        return dx_is_fortran_contiguous(scope, x[0], x[1], no_origin);
    case CALL_IS_PITCHED:
        return dx_is_pitched(scope, x[0], x[1], no_origin);
    case CALL_IS_CHANNELS_LAST:
        return dx_is_channels_last(scope, x[0], x[1], no_origin);
    case CALL_IS_DENSE:
        return dx_is_non_overlapping_and_dense(scope, x[0], x[1], no_origin);
    case CALL_DENSE_INDICATOR:
        return call_dense_indicator(call);
    case CALL_VIEW_STRIDES:
        return dx_view_strides(scope, x[0], x[1], dx_target_from(call, &values[2]), no_origin);
    case CALL_OFFSET:
        return dx_offset(scope, x[0], x[1], no_origin);
    case CALL_COORDINATES:
        break;
    }
    return dx_coordinates(scope, x[0], x[1], no_origin);
}

static dx_id build(dx_call *call)
{
    return dx_unwrap(call->cx, call_shape_builder(call));
}

#define WINDOW "size, kernel_size|kernel, stride=1, padding|pad=0"

const dx_function dx_shape_functions[] = {
    {"broadcast", "shape, *shapes", "ll*", build, CALL_BROADCAST},
    {"reshape", "a, shape|newshape", "ll", build, CALL_RESHAPE},
    {"permute", "a, axes|dims=None", "l?", build, CALL_PERMUTE},
    {"transpose", "a, axis1|dim0, axis2|dim1", "lcc", build, CALL_TRANSPOSE},
    {"squeeze", "a, axis|dim=None", "l?", build, CALL_SQUEEZE},
    {"unsqueeze", "a, axis|dim", "l?", build, CALL_UNSQUEEZE},
    {"flatten", "input, start_dim=0, end_dim=-1", "lcc", build, CALL_FLATTEN},
    {"concat", "arrays, *more, axis|dim=0", "??l*", build, CALL_CONCAT},
    {"stack", "arrays, *more, axis|dim=0", "??l*", build, CALL_STACK},
    {"tile", "A, reps", "le", build, CALL_TILE},
    {"pad", "array, pad_width", "l?", build, CALL_PAD},
    {"expand", "input, size", "ll", build, CALL_EXPAND},
    {"slice", "shape, axis|dim, start=None, stop=None, step=None", "lc???", build, CALL_SLICE},
    {"array_split", "ary, indices_or_sections, index, axis|dim=0", "leec", build, CALL_ARRAY_SPLIT},
    {"reduce", "a, axis|dim|pattern=None, keepdims|keepdim|reduction=False, **sizes", "l??k*",
     build, CALL_REDUCE},
    {"matmul", "x1, x2", "ll", build, CALL_MATMUL},
    {"einsum", "subscripts, shape, *shapes", "sll*", build, CALL_EINSUM},
    {"window", WINDOW ", dilation=1, ceil_mode=False", "eee?e?", build, CALL_WINDOW},
    {"window_ceil", WINDOW ", dilation=1", "eee?e", build, CALL_WINDOW_CEIL},
    {"window_transposed", WINDOW ", output_padding=0, dilation=1", "eeeeee", build,
     CALL_WINDOW_TRANSPOSED},
    {"same_padding", "size, kernel_size|kernel, stride=1, dilation=1, auto_pad=None", "eeee?",
     build, CALL_SAME_PADDING},
    {"rearrange", "tensor, pattern, **sizes", "lsk*", build, CALL_REARRANGE},
    {"repeat", "tensor, pattern, **sizes", "lsk*", build, CALL_REPEAT},
    {"strides", "shape", "l", build, CALL_STRIDES},
    {"is_contiguous", "shape, strides", "ll", build, CALL_IS_CONTIGUOUS},
    {"is_fortran_contiguous", "shape, strides", "ll", build, CALL_IS_FORTRAN_CONTIGUOUS},
    {"is_pitched", "shape, strides", "ll", build, CALL_IS_PITCHED},
    {"is_channels_last", "shape, strides", "ll", build, CALL_IS_CHANNELS_LAST},
    {"is_non_overlapping_and_dense", "shape, strides", "ll", build, CALL_IS_DENSE},
    {"IsNonOverlappingAndDenseIndicator", "*sizes_then_strides", "e*", build, CALL_DENSE_INDICATOR},
    {"view_strides", "shape, strides, target", "lll", build, CALL_VIEW_STRIDES},
    {"offset", "strides, coordinates", "le", build, CALL_OFFSET},
    {"coordinates", "shape, index", "le", build, CALL_COORDINATES},
    {NULL, NULL, NULL, NULL, 0},
};
