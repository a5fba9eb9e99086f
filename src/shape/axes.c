/* Operations that move, drop, add and merge whole axes. */
#include "base/arithmetic.h"
#include "shape/any_rank.h"

/* Moves the sizes of `axes`, in that order, to `taken`, and leaves 0 in their places. */
static bool take_axes(dx_operation *op, dx_sizes *sizes, dx_dims axes, dx_sizes *taken)
{
    uint32_t axis;

    taken->rank = 0;
    for (size_t i = 0; i < axes.rank; i++) {
        if (!dx_pick_axis(op, axes.dims[i], sizes->rank, &axis))
            return false;
        int32_t named = dx_axis_at(op->cx, sizes, axis);
        if (!sizes->at[axis])
            return dx_demand(op, dx_make_boolean(op->cx, false), DX_ERROR_AXIS, named, 0, 0,
                             "axis %" PRId32 " is repeated", named);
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

/* The sizes, with a 1 in the place of each that was taken. */
static dx_id shape_with_ones(dx_operation *op, dx_sizes *sizes)
{
    for (uint32_t i = 0; i < sizes->rank; i++)
        if (!sizes->at[i])
            sizes->at[i] = dx_make_constant(op->cx, 1);
    return dx_make_shape(op, sizes);
}

static bool take_reduced_axes(dx_operation *op, dx_expr shape, dx_dims axes, dx_sizes *sizes)
{
    dx_sizes dropped;

    return dx_check_array_argument(op, axes.dims, axes.rank, 0) &&
           dx_read_ends(op, "cannot reduce {}", shape, dx_ends_of_axes(axes), sizes) &&
           take_axes(op, sizes, axes, &dropped);
}

dx_expr dx_reduce(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin)
{
    dx_operation op;
    dx_sizes sizes;
    bool is_fine = dx_begin_operation(&op, scope, __func__, origin) &&
                   take_reduced_axes(&op, shape, axes, &sizes);

    return dx_end_operation(&op, is_fine ? remaining_shape(&op, &sizes) : 0);
}

dx_expr dx_reduce_keepdims(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin)
{
    dx_operation op;
    dx_sizes sizes;
    bool is_fine = dx_begin_operation(&op, scope, "dx_reduce", origin) &&
                   take_reduced_axes(&op, shape, axes, &sizes);

    return dx_end_operation(&op, is_fine ? shape_with_ones(&op, &sizes) : 0);
}

static dx_id swapped_sizes(dx_operation *op, dx_sizes sizes, int64_t a, int64_t b)
{
    uint32_t first, second;

    if (!dx_pick_axis(op, a, sizes.rank, &first) || !dx_pick_axis(op, b, sizes.rank, &second))
        return 0;

    dx_id size = sizes.at[first];
    sizes.at[first] = sizes.at[second];
    sizes.at[second] = size;
    return dx_make_shape(op, &sizes);
}

/* Each rank at which the two ends overlap is a case of its own. */
static dx_id transposed_at_any_rank(dx_operation *op, dx_id shape, int64_t a, int64_t b)
{
    dx_context *cx = op->cx;
    dx_ends ends = dx_ends_of_axes((dx_dims){(int64_t[]){a, b}, 2});
    dx_sizes sizes, few;

    if (!dx_get_overlapping_ends(op, shape, ends, &sizes))
        return 0;
    dx_id result = swapped_sizes(op, sizes, a, b), rank = dx_read_from(op, DX_KIND_RANK, shape);
    for (int64_t count = ends.head + ends.tail - 1; count >= dx_greater(ends.head, ends.tail);
         count--) {
        few.rank = (uint32_t)count;
        for (uint32_t i = 0; i < few.rank; i++)
            few.at[i] = sizes.at[i < ends.head ? i : sizes.rank - (few.rank - i)];
        result = dx_make_select(cx, dx_fold_with(cx, DX_KIND_EQ, rank, few.rank),
                                swapped_sizes(op, few, a, b), result);
    }
    return result ? dx_list_argument(op, dx_wrap(cx, result)) : 0;
}

static dx_id transposed_shape(dx_operation *op, dx_expr shape, int64_t a, int64_t b)
{
    dx_id node = dx_shape_argument(op, shape);
    dx_sizes sizes;

    dx_set_subject(op, "cannot transpose {}", node, 0);
    if (dx_known_rank(op, node) == DX_ANY_RANK)
        return transposed_at_any_rank(op, node, a, b);
    return dx_get_sizes(op, node, DX_ANY_RANK, &sizes) ? swapped_sizes(op, sizes, a, b) : 0;
}

dx_expr dx_transpose(dx_scope *scope, dx_expr shape, int64_t a, int64_t b, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? transposed_shape(&op, shape, a, b) : 0);
}

static dx_id squeezed_shape(dx_operation *op, dx_expr shape, dx_dims axes)
{
    dx_sizes sizes, dropped;
    uint32_t axis;

    if (!dx_read_ends(op, "cannot squeeze {}", shape, dx_ends_of_axes(axes), &sizes) ||
        !take_axes(op, &sizes, axes, &dropped))
        return 0;
    for (uint32_t i = 0; i < dropped.rank && dx_pick_axis(op, axes.dims[i], sizes.rank, &axis);
         i++) {
        int32_t named = dx_axis_at(op->cx, &sizes, axis);

        dx_demand(op, dx_fold_with(op->cx, DX_KIND_EQ, dropped.at[i], 1), DX_ERROR_SHAPE, named,
                  dropped.at[i], 0, "axis %" PRId32 " has size {}, not 1", named);
    }
    return remaining_shape(op, &sizes);
}

dx_expr dx_squeeze_axes(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, "dx_squeeze", origin) &&
                     dx_check_array_argument(&op, axes.dims, axes.rank, 0);

    return dx_end_operation(&op, has_begun ? squeezed_shape(&op, shape, axes) : 0);
}

dx_expr dx_squeeze(dx_scope *scope, dx_expr shape, int64_t axis, dx_text origin)
{
    return dx_squeeze_axes(scope, shape, (dx_dims){&axis, 1}, origin);
}

static dx_id shape_without_ones(dx_operation *op, dx_expr shape)
{
    dx_sizes sizes;

    if (!dx_read_sole_shape(op, "cannot squeeze {}", shape, &sizes))
        return 0;
    for (uint32_t i = 0; i < sizes.rank; i++) {
        if (dx_operation_proves(op, dx_fold_with(op->cx, DX_KIND_EQ, sizes.at[i], 1)))
            sizes.at[i] = 0;
        else if (!dx_operation_proves(op, dx_fold_with(op->cx, DX_KIND_NE, sizes.at[i], 1)))
            return DX_REFUSE(op, DX_ERROR_RANK,
                             "the rank depends on whether axis %" PRIu32
                             " has size 1; name the axes to remove",
                             i);
    }
    return remaining_shape(op, &sizes);
}

dx_expr dx_squeeze_all(dx_scope *scope, dx_expr shape, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, "dx_squeeze", origin);

    return dx_end_operation(&op, has_begun ? shape_without_ones(&op, shape) : 0);
}

static dx_id unsqueezed_shape(dx_operation *op, dx_expr shape, dx_dims axes)
{
    dx_sizes sizes, result, added;

    if (!dx_read_ends(op, "cannot unsqueeze {}", shape, dx_ends_of_new_axes(axes), &sizes))
        return 0;
    result = sizes;
    for (size_t i = 0; i < axes.rank; i++)
        if (!dx_append_size(op, &result, dx_make_constant(op->cx, 1)))
            return 0;
    if (!take_axes(op, &result, axes, &added))
        return 0;
    for (uint32_t i = 0, next = 0; i < result.rank; i++)
        if (result.at[i])
            result.at[i] = sizes.at[next++];
    return shape_with_ones(op, &result);
}

dx_expr dx_unsqueeze_axes(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, "dx_unsqueeze", origin) &&
                     dx_check_array_argument(&op, axes.dims, axes.rank, 0);

    return dx_end_operation(&op, has_begun ? unsqueezed_shape(&op, shape, axes) : 0);
}

dx_expr dx_unsqueeze(dx_scope *scope, dx_expr shape, int64_t axis, dx_text origin)
{
    return dx_unsqueeze_axes(scope, shape, (dx_dims){&axis, 1}, origin);
}

/* [*S[:first], prod(S[first:last + 1]), *S[last + 1:]] */
static dx_id flattened_at_any_rank(dx_operation *op, dx_id shape, int64_t first, int64_t last)
{
    dx_context *cx = op->cx;
    dx_ends ends = dx_ends_of_axes((dx_dims){(int64_t[]){first, last}, 2});
    int64_t needed = dx_greater(ends.head, ends.tail);
    dx_sizes sizes;

    if (first >= 0 && last < 0)
        needed = ends.head + ends.tail - 1;
    else if (first > last)
        return DX_REFUSE(op, DX_ERROR_AXIS,
                         "the first axis, %" PRId64 ", comes after the last, %" PRId64, first,
                         last);
    /* Rank 0 counts as rank 1. */
    if (needed > 1 && !dx_get_ends(op, shape, (dx_ends){needed, 0}, &sizes))
        return 0;
    if (first < 0 && last >= 0)
        dx_demand(op,
                  dx_fold_with(cx, DX_KIND_LE, dx_read_from(op, DX_KIND_RANK, shape), last - first),
                  DX_ERROR_AXIS, DX_NO_AXIS, 0, 0, "axis %" PRId64 " comes after axis %" PRId64,
                  first, last);

    int64_t stop = last == -1 ? INT64_MAX : last + 1;
    sizes.rank = 3;
    sizes.at[0] = dx_part_of(op, shape, 0, first);
    sizes.at[1] = dx_finish_value(op, dx_count_of_item(op, dx_part_of(op, shape, first, stop)));
    sizes.at[2] = dx_part_of(op, shape, stop, INT64_MAX);
    return dx_make_shape(op, &sizes);
}

static dx_id flattened_shape(dx_operation *op, dx_expr shape, int64_t from, int64_t to)
{
    dx_context *cx = op->cx;
    dx_id node = dx_shape_argument(op, shape);
    dx_sizes sizes;
    uint32_t first, last;

    dx_set_subject(op, "cannot flatten {}", node, 0);
    if (dx_known_rank(op, node) == DX_ANY_RANK)
        return flattened_at_any_rank(op, node, from, to);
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
