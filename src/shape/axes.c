/* Operations that move, drop, add and join whole axes. */
#include "shape/operation.h"

/* Reads the one shape of an operation. */
static bool read_sole_shape(dx_operation *op, const char *subject, dx_expr shape, dx_sizes *sizes)
{
    dx_id node = dx_shape_argument(op, shape);

    dx_set_subject(op, subject, node, 0);
    return dx_get_sizes(op, node, DX_ANY_RANK, sizes);
}

/* Moves the sizes of `axes`, in that order, to `taken`, and leaves 0 in their places. */
static bool take_axes(dx_operation *op, dx_sizes *sizes, dx_dims axes, dx_sizes *taken)
{
    uint32_t axis;

    taken->rank = 0;
    for (size_t i = 0; i < axes.rank; i++) {
        if (!dx_pick_axis(op, axes.dims[i], sizes->rank, &axis))
            return false;
        if (!sizes->at[axis])
            return dx_demand(op, dx_make_boolean(op->cx, false), DX_ERROR_AXIS, (int32_t)axis, 0, 0,
                             "axis %" PRIu32 " is repeated", axis);
        taken->at[taken->rank++] = sizes->at[axis];
        sizes->at[axis] = 0;
    }
    return true;
}

/* The shape of the sizes that were not taken. */
static dx_id remaining_shape(dx_operation *op, const dx_sizes *sizes)
{
    dx_sizes result = {0};

    for (uint32_t i = 0; i < sizes->rank; i++)
        if (sizes->at[i])
            result.at[result.rank++] = sizes->at[i];
    return dx_make_shape(op, &result);
}

static dx_id permuted_shape(dx_operation *op, dx_expr shape, dx_dims axes)
{
    dx_id node = dx_shape_argument(op, shape);
    dx_id order = dx_unwrap(op->cx, dx_constant_list(op->cx, axes));
    dx_sizes sizes, result;

    dx_set_subject(op, "cannot permute {} by {}", node, order);
    if (!order || !dx_get_sizes(op, node, (int64_t)axes.rank, &sizes) ||
        !take_axes(op, &sizes, axes, &result))
        return 0;
    return dx_make_shape(op, &result);
}

dx_expr dx_permute(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin) &&
                     dx_check_array_argument(&op, axes.dims, axes.rank, 0);

    return dx_end_operation(&op, has_begun ? permuted_shape(&op, shape, axes) : 0);
}

dx_expr dx_reduce(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin)
{
    dx_operation op;
    dx_sizes sizes, dropped;
    bool is_fine = dx_begin_operation(&op, scope, __func__, origin) &&
                   dx_check_array_argument(&op, axes.dims, axes.rank, 0) &&
                   read_sole_shape(&op, "cannot reduce {}", shape, &sizes) &&
                   take_axes(&op, &sizes, axes, &dropped);

    return dx_end_operation(&op, is_fine ? remaining_shape(&op, &sizes) : 0);
}

static dx_id transposed_shape(dx_operation *op, dx_expr shape, int64_t a, int64_t b)
{
    dx_sizes sizes;
    uint32_t first, second;

    if (!read_sole_shape(op, "cannot transpose {}", shape, &sizes) ||
        !dx_pick_axis(op, a, sizes.rank, &first) || !dx_pick_axis(op, b, sizes.rank, &second))
        return 0;

    dx_id size = sizes.at[first];
    sizes.at[first] = sizes.at[second];
    sizes.at[second] = size;
    return dx_make_shape(op, &sizes);
}

dx_expr dx_transpose(dx_scope *scope, dx_expr shape, int64_t a, int64_t b, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? transposed_shape(&op, shape, a, b) : 0);
}

static dx_id squeezed_shape(dx_operation *op, dx_expr shape, int64_t written_axis)
{
    dx_sizes sizes;
    uint32_t axis;

    if (!read_sole_shape(op, "cannot squeeze {}", shape, &sizes) ||
        !dx_pick_axis(op, written_axis, sizes.rank, &axis))
        return 0;
    dx_demand(op, dx_fold_with(op->cx, DX_KIND_EQ, sizes.at[axis], 1), DX_ERROR_SHAPE,
              (int32_t)axis, sizes.at[axis], 0, "axis %" PRIu32 " has size {}, not 1", axis);
    sizes.at[axis] = 0;
    return remaining_shape(op, &sizes);
}

dx_expr dx_squeeze(dx_scope *scope, dx_expr shape, int64_t axis, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? squeezed_shape(&op, shape, axis) : 0);
}

static dx_id unsqueezed_shape(dx_operation *op, dx_expr shape, int64_t written_axis)
{
    dx_sizes sizes;
    uint32_t axis;

    if (!read_sole_shape(op, "cannot unsqueeze {}", shape, &sizes) ||
        !dx_append_size(op, &sizes, 0) || !dx_pick_axis(op, written_axis, sizes.rank, &axis))
        return 0;
    memmove(sizes.at + axis + 1, sizes.at + axis, (sizes.rank - 1 - axis) * sizeof *sizes.at);
    sizes.at[axis] = dx_make_constant(op->cx, 1);
    return dx_make_shape(op, &sizes);
}

dx_expr dx_unsqueeze(dx_scope *scope, dx_expr shape, int64_t axis, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? unsqueezed_shape(&op, shape, axis) : 0);
}

static dx_id flattened_shape(dx_operation *op, dx_expr shape, int64_t from, int64_t to)
{
    dx_context *cx = op->cx;
    dx_id node = dx_shape_argument(op, shape);
    dx_sizes sizes;
    uint32_t first, last;

    dx_set_subject(op, "cannot flatten {}", node, 0);
    if (from == 0 && to == -1 && dx_known_rank(op, node) == DX_ANY_RANK)
        return dx_make_unary(cx, DX_KIND_LIST, dx_make_unary(cx, DX_KIND_NUMEL, node));
    if (!dx_get_sizes(op, node, DX_ANY_RANK, &sizes))
        return 0;
    if (sizes.rank == 0)
        sizes.at[sizes.rank++] = dx_make_constant(cx, 1);
    if (!dx_pick_axis(op, from, sizes.rank, &first) || !dx_pick_axis(op, to, sizes.rank, &last))
        return 0;
    if (first > last)
        return DX_REFUSE(op, DX_ERROR_AXIS,
                         "the first axis, %" PRIu32 ", comes after the last, %" PRIu32, first,
                         last);
    sizes.at[first] = dx_finish_value(op, dx_fold_product(cx, sizes.at + first, last - first + 1));
    for (uint32_t i = first + 1; i <= last; i++)
        sizes.at[i] = 0;
    return remaining_shape(op, &sizes);
}

dx_expr dx_flatten(dx_scope *scope, dx_expr shape, int64_t first, int64_t last, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? flattened_shape(&op, shape, first, last) : 0);
}

/* Adds one more shape to `joined`. */
static void join_along(dx_operation *op, dx_sizes *joined, dx_id shape, uint32_t axis)
{
    dx_context *cx = op->cx;
    dx_sizes sizes;

    dx_get_sizes(op, shape, joined->rank, &sizes);
    for (uint32_t i = 0; i < sizes.rank; i++) {
        dx_id a = joined->at[i], b = sizes.at[i];

        if (i == axis) {
            joined->at[i] = dx_fold(cx, DX_KIND_ADD, a, b);
            continue;
        }
        dx_demand(op, dx_fold_equal_sizes(cx, a, b), DX_ERROR_SHAPE, (int32_t)i, a, b,
                  "axis %" PRIu32 " has sizes {} and {}", i);
        if (dx_is_constant_node(cx, b))
            joined->at[i] = b;
    }
}

static dx_id concatenated_shape(dx_operation *op, int64_t written_axis, const dx_expr *shapes,
                                size_t count)
{
    dx_id first = dx_shape_argument(op, shapes[0]);
    int64_t rank = dx_known_rank(op, first);
    dx_sizes joined;
    uint32_t axis;

    for (size_t i = 1; i < count && rank == DX_ANY_RANK; i++)
        rank = dx_known_rank(op, dx_shape_argument(op, shapes[i]));
    dx_set_subject(op, "cannot concat {}", first, 0);
    if (!dx_get_sizes(op, first, rank, &joined) ||
        !dx_pick_axis(op, written_axis, joined.rank, &axis))
        return 0;
    for (size_t i = 1; i < count; i++) {
        dx_id next = dx_shape_argument(op, shapes[i]);

        dx_set_subject(op, "cannot concat {} with {}", first, next);
        join_along(op, &joined, next, axis);
    }
    joined.at[axis] = dx_finish_value(op, joined.at[axis]);
    return dx_make_shape(op, &joined);
}

dx_expr dx_concat(dx_scope *scope, int64_t axis, const dx_expr *shapes, size_t count,
                  dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin) &&
                     dx_check_array_argument(&op, shapes, count, 1);

    return dx_end_operation(&op, has_begun ? concatenated_shape(&op, axis, shapes, count) : 0);
}
