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
    int64_t axis = dx_axis_from(call, &call->arguments[1]);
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
    const dx_value *padding = &call->arguments[3];
    dx_expr size = argument(call, 0), kernel = argument(call, 1), stride = argument(call, 2);
    dx_expr dilation = argument(call, 4);

    if (padding->form == DX_WRITTEN_STRING)
        return dx_window_padded(call->scope, size, kernel, stride, padding->text, dilation, is_ceil,
                                no_origin);
    return (is_ceil ? dx_window_ceil : dx_window)(call->scope, size, kernel, stride,
                                                  argument(call, 3), dilation, no_origin);
}

static dx_expr call_same_padding(const dx_call *call)
{
    const dx_value *mode = &call->arguments[4];

    if (!dx_is_none(mode) && !is_string(mode, "SAME_UPPER") && !is_string(mode, "SAME_LOWER"))
        return dx_expected_argument(call, mode, "\"SAME_UPPER\" or \"SAME_LOWER\"");
    return dx_same_padding(call->scope, argument(call, 0), argument(call, 1), argument(call, 2),
                           argument(call, 3), is_string(mode, "SAME_LOWER"), no_origin);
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

/* A builder of shape.h, and the argument at an index as it takes it. */
#define CALL(builder, ...) builder(call->scope, __VA_ARGS__, no_origin)
#define X(i) argument(call, i)
#define AXIS(i) dx_axis_from(call, &call->arguments[i])
#define FLAG(i) dx_flag_from(call, &call->arguments[i])
#define LIST(i) dx_list_from(call, &call->arguments[i])
#define TARGET(i) dx_target_from(call, &call->arguments[i])
#define STRING(i) call->arguments[i].text
#define REST(i) \
    dx_expressions_from(call, call->arguments + (i), call->count - (i)), call->count - (i)

#define WINDOW "size, kernel_size|kernel, stride=1, padding|pad=0"

/* The name, parameters and forms of each dx_function, and its result. */
/* clang-format off */
#define SHAPE_FUNCTIONS(ROW)                                                                       \
    ROW(broadcast, "shape, *shapes", "ll*", CALL(dx_broadcast, REST(0)))                           \
    ROW(reshape, "a, shape|newshape", "ll", CALL(dx_reshape, X(0), TARGET(1)))                     \
    ROW(permute, "a, axes|dims=None", "l?", call_permute(call))                                    \
    ROW(transpose, "a, axis1|dim0, axis2|dim1", "lcc", CALL(dx_transpose, X(0), AXIS(1), AXIS(2))) \
    ROW(squeeze, "a, axis|dim=None", "l?", call_squeeze(call))                                     \
    ROW(unsqueeze, "a, axis|dim", "l?", call_unsqueeze(call))                                      \
    ROW(flatten, "input, start_dim=0, end_dim=-1", "lcc",                                          \
        CALL(dx_flatten, X(0), AXIS(1), AXIS(2)))                                                  \
    ROW(concat, "arrays, *more, axis|dim=0", "??l*", call_concat(call))                            \
    ROW(stack, "arrays, *more, axis|dim=0", "??l*", call_stack(call))                              \
    ROW(tile, "A, reps", "le", CALL(dx_tile, X(0), LIST(1)))                                       \
    ROW(pad, "array, pad_width", "l?", call_pad(call))                                             \
    ROW(expand, "input, size", "ll", CALL(dx_expand, X(0), LIST(1)))                               \
    ROW(slice, "shape, axis|dim, start=None, stop=None, step=None", "lc???", call_slice(call))     \
    ROW(array_split, "ary, indices_or_sections, index, axis|dim=0", "leec",                        \
        CALL(dx_array_split, X(0), AXIS(3), X(1), X(2)))                                           \
    ROW(reduce, "a, axis|dim|pattern=None, keepdims|keepdim|reduction=False, **sizes", "l??k*",    \
        call_reduce(call))                                                                         \
    ROW(matmul, "x1, x2", "ll", CALL(dx_matmul, X(0), X(1)))                                       \
    ROW(einsum, "subscripts, shape, *shapes", "sll*", CALL(dx_einsum, STRING(0), REST(1)))         \
    ROW(window, WINDOW ", dilation=1, ceil_mode=False", "eee?e?", call_window(call, FLAG(5)))      \
    ROW(window_ceil, WINDOW ", dilation=1", "eee?e", call_window(call, true))                      \
    ROW(window_transposed, WINDOW ", output_padding=0, dilation=1", "eeeeee",                      \
        CALL(dx_window_transposed, X(0), X(1), X(2), X(3), X(4), X(5)))                            \
    ROW(same_padding, "size, kernel_size|kernel, stride=1, dilation=1, auto_pad=None", "eeee?",    \
        call_same_padding(call))                                                                   \
    ROW(rearrange, "tensor, pattern, **sizes", "lsk*", call_with_pattern(call, dx_rearrange, 2))   \
    ROW(repeat, "tensor, pattern, **sizes", "lsk*", call_with_pattern(call, dx_repeat, 2))         \
    ROW(strides, "shape", "l", CALL(dx_strides, X(0)))                                             \
    ROW(is_contiguous, "shape, strides", "ll", CALL(dx_is_contiguous, X(0), X(1)))                 \
    ROW(is_fortran_contiguous, "shape, strides", "ll", CALL(dx_is_fortran_contiguous, X(0), X(1))) \
    ROW(is_pitched, "shape, strides", "ll", CALL(dx_is_pitched, X(0), X(1)))                       \
    ROW(is_channels_last, "shape, strides", "ll", CALL(dx_is_channels_last, X(0), X(1)))           \
    ROW(is_non_overlapping_and_dense, "shape, strides", "ll",                                      \
        CALL(dx_is_non_overlapping_and_dense, X(0), X(1)))                                         \
    ROW(IsNonOverlappingAndDenseIndicator, "*sizes_then_strides", "e*",                            \
        call_dense_indicator(call))                                                                \
    ROW(view_strides, "shape, strides, target", "lll",                                             \
        CALL(dx_view_strides, X(0), X(1), TARGET(2)))                                              \
    ROW(offset, "strides, coordinates", "le", CALL(dx_offset, X(0), X(1)))                         \
    ROW(coordinates, "shape, index", "le", CALL(dx_coordinates, X(0), X(1)))
/* clang-format on */

#define DEFINE_BUILDER(name, parameters, forms, result) \
    static dx_id build_call_of_##name(dx_call *call)    \
    {                                                   \
        return dx_unwrap(call->cx, result);             \
    }
SHAPE_FUNCTIONS(DEFINE_BUILDER)

#define TABLE_ROW(name, parameters, forms, result) \
    {#name, parameters, forms, build_call_of_##name, 0},
const dx_function dx_shape_functions[] = {SHAPE_FUNCTIONS(TABLE_ROW){NULL, NULL, NULL, NULL, 0}};
