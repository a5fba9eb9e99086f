/* The shape functions of the language. Each row hands its arguments to a builder of shape.h. */
#include <dimexpr/shape.h>

#include "syntax/function.h"

static dx_expr call_argument(const dx_call *call, uint32_t index)
{
    return dx_wrap(call->cx, call->arguments[index].node);
}

static int64_t call_constant(const dx_call *call, uint32_t index)
{
    return dx_node_value(call->cx, call->arguments[index].node);
}

/* The arguments from `first` on. NULL on failure. */
static const dx_expr *call_arguments_from(const dx_call *call, uint32_t first)
{
    dx_expr *shapes = DX_NEW(call->arena, dx_expr, call->count - first);

    for (uint32_t i = first; shapes && i < call->count; i++)
        shapes[i - first] = call_argument(call, i);
    return shapes;
}

/* A list of axes, each of which must simplify to a constant. */
static dx_dims call_axes(const dx_call *call, uint32_t index, int64_t axes[DX_MAX_RANK])
{
    dx_context *cx = call->cx;
    const dx_value *list = &call->arguments[index];
    uint32_t count = 0;

    if (!dx_is_list_node(cx, list->node)) {
        dx_fail_at(cx, list->span, DX_ERROR_TYPE, "the axes of %s must be a list, such as [0, -1]",
                   call->function->name);
        return (dx_dims){axes, 0};
    }
    for (; count < dx_node_count(cx, list->node); count++) {
        dx_value axis = *list;

        axis.node = dx_node_operand(cx, list->node, count);
        axes[count] = dx_node_value(cx, dx_constant_of(call->scope, &axis, "an axis"));
    }
    return (dx_dims){axes, count};
}

/* A target shape, with a hole for each -1 that was written as one. */
static dx_expr call_target(const dx_call *call, uint32_t index)
{
    dx_context *cx = call->cx;
    const dx_value *target = &call->arguments[index];
    uint32_t count = dx_node_count(cx, target->node);
    dx_id elements[DX_MAX_RANK];

    if (!dx_is_list_node(cx, target->node))
        return call_argument(call, index);
    for (uint32_t i = 0; i < count; i++)
        elements[i] = target->minus_ones >> i & 1 ? dx_make_leaf(cx, DX_KIND_HOLE, 0)
                                                  : dx_node_operand(cx, target->node, i);
    return dx_wrap(cx, dx_make(cx, DX_KIND_LIST, elements, count));
}

/* The `name=size` arguments from `first` on. NULL on failure. */
static const dx_named_size *call_named_sizes(const dx_call *call, uint32_t first)
{
    dx_named_size *sizes = DX_NEW(call->arena, dx_named_size, call->count - first);

    for (uint32_t i = first; sizes && i < call->count; i++)
        sizes[i - first] = (dx_named_size){call->arguments[i].keyword, call_argument(call, i)};
    return sizes;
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
    CALL_SLICE,
    CALL_REDUCE,
    CALL_MATMUL,
    CALL_EINSUM,
    CALL_WINDOW,
    CALL_WINDOW_CEIL,
    CALL_REARRANGE,
    CALL_STRIDES,
    CALL_IS_CONTIGUOUS,
    CALL_IS_FORTRAN_CONTIGUOUS,
    CALL_IS_PITCHED,
    CALL_VIEW_STRIDES,
    CALL_OFFSET,
    CALL_COORDINATES,
} shape_call;

static dx_expr call_shape_builder(const dx_call *call)
{
    dx_scope *scope = call->scope;
    dx_text origin = {NULL, 0}; /* the span of the call says where a guard came from */
    dx_expr x[5] = {{0, 0}};
    int64_t axes[DX_MAX_RANK];

    for (uint32_t i = 0; i < call->count && i < DX_COUNT(x); i++)
        x[i] = call_argument(call, i);
    switch ((shape_call)call->function->variant) {
    case CALL_BROADCAST:
        return dx_broadcast(scope, call_arguments_from(call, 0), call->count, origin);
    case CALL_RESHAPE:
        return dx_reshape(scope, x[0], call_target(call, 1), origin);
    case CALL_PERMUTE:
        return dx_permute(scope, x[0], call_axes(call, 1, axes), origin);
    case CALL_TRANSPOSE:
        return dx_transpose(scope, x[0], call_constant(call, 1), call_constant(call, 2), origin);
    case CALL_SQUEEZE:
        return dx_squeeze(scope, x[0], call_constant(call, 1), origin);
    case CALL_UNSQUEEZE:
        return dx_unsqueeze(scope, x[0], call_constant(call, 1), origin);
    case CALL_FLATTEN:
        return dx_flatten(scope, x[0], call_constant(call, 1), call_constant(call, 2), origin);
    case CALL_CONCAT:
        return dx_concat(scope, call_constant(call, 0), call_arguments_from(call, 1),
                         call->count - 1, origin);
    case CALL_SLICE:
        return dx_slice(scope, x[0], call_constant(call, 1), x[2], x[3], x[4], origin);
    case CALL_REDUCE:
        return dx_reduce(scope, x[0], call_axes(call, 1, axes), origin);
    case CALL_MATMUL:
        return dx_matmul(scope, x[0], x[1], origin);
    case CALL_EINSUM:
        return dx_einsum(scope, call->arguments[0].text, call_arguments_from(call, 1),
                         call->count - 1, origin);
    case CALL_WINDOW:
        return dx_window(scope, x[0], x[1], x[2], x[3], x[4], origin);
    case CALL_WINDOW_CEIL:
        return dx_window_ceil(scope, x[0], x[1], x[2], x[3], x[4], origin);
    case CALL_REARRANGE:
        return dx_rearrange(scope, x[0], call->arguments[1].text, call_named_sizes(call, 2),
                            call->count - 2, origin);
    case CALL_STRIDES:
        return dx_strides(scope, x[0], origin);
    case CALL_IS_CONTIGUOUS:
        return dx_is_contiguous(scope, x[0], x[1], origin);
    case CALL_IS_FORTRAN_CONTIGUOUS:
        return dx_is_fortran_contiguous(scope, x[0], x[1], origin);
    case CALL_IS_PITCHED:
        return dx_is_pitched(scope, x[0], x[1], origin);
    case CALL_VIEW_STRIDES:
        return dx_view_strides(scope, x[0], x[1], call_target(call, 2), origin);
    case CALL_OFFSET:
        return dx_offset(scope, x[0], x[1], origin);
    default:
        return dx_coordinates(scope, x[0], x[1], origin);
    }
}

static dx_id build_shape_call(dx_call *call)
{
    return dx_unwrap(call->cx, call_shape_builder(call));
}

const dx_function dx_shape_functions[] = {
    {"broadcast", "shape, shape, ...", "ee*", build_shape_call, CALL_BROADCAST},
    {"reshape", "shape, target", "ee", build_shape_call, CALL_RESHAPE},
    {"permute", "shape, [axes]", "ee", build_shape_call, CALL_PERMUTE},
    {"transpose", "shape, axis, axis", "ecc", build_shape_call, CALL_TRANSPOSE},
    {"squeeze", "shape, axis", "ec", build_shape_call, CALL_SQUEEZE},
    {"unsqueeze", "shape, axis", "ec", build_shape_call, CALL_UNSQUEEZE},
    {"flatten", "shape, first, last", "ecc", build_shape_call, CALL_FLATTEN},
    {"concat", "axis, shape, shape, ...", "cee*", build_shape_call, CALL_CONCAT},
    {"slice", "shape, axis, start, stop, step", "eceee", build_shape_call, CALL_SLICE},
    {"reduce", "shape, [axes]", "ee", build_shape_call, CALL_REDUCE},
    {"matmul", "shape, shape", "ee", build_shape_call, CALL_MATMUL},
    {"einsum", "\"pattern\", shape, ...", "see*", build_shape_call, CALL_EINSUM},
    {"window", "size, kernel, stride, pad, dilation", "eeeee", build_shape_call, CALL_WINDOW},
    {"window_ceil", "size, kernel, stride, pad, dilation", "eeeee", build_shape_call,
     CALL_WINDOW_CEIL},
    {"rearrange", "shape, \"pattern\", name=size, ...", "esk*", build_shape_call, CALL_REARRANGE},
    {"strides", "shape", "e", build_shape_call, CALL_STRIDES},
    {"is_contiguous", "shape, strides", "ee", build_shape_call, CALL_IS_CONTIGUOUS},
    {"is_fortran_contiguous", "shape, strides", "ee", build_shape_call, CALL_IS_FORTRAN_CONTIGUOUS},
    {"is_pitched", "shape, strides", "ee", build_shape_call, CALL_IS_PITCHED},
    {"view_strides", "shape, strides, target", "eee", build_shape_call, CALL_VIEW_STRIDES},
    {"offset", "strides, [coordinates]", "ee", build_shape_call, CALL_OFFSET},
    {"coordinates", "shape, index", "ee", build_shape_call, CALL_COORDINATES},
    {NULL, NULL, NULL, NULL, 0},
};
