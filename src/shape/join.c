/* Joining shapes, along an axis that they have or along a new one. */
#include "shape/any_rank.h"

/* The sizes of the first shape, with the rank of any that has one. */
static bool read_first_shape(dx_operation *op, const char *subject, const dx_expr *shapes,
                             size_t count, dx_ends ends, dx_sizes *sizes)
{
    dx_id first = dx_shape_argument(op, shapes[0]);
    int64_t rank = dx_known_rank(op, first);

    for (size_t i = 1; i < count && rank == DX_ANY_RANK; i++)
        rank = dx_known_rank(op, dx_shape_argument(op, shapes[i]));
    dx_set_subject(op, subject, first, 0);
    return rank == DX_ANY_RANK ? dx_get_ends(op, first, ends, sizes)
                               : dx_get_sizes(op, first, rank, sizes);
}

/* Adds one more shape to `joined`. They must agree on every axis but `axis`. */
static void join_along(dx_operation *op, dx_sizes *joined, dx_id shape, int64_t axis)
{
    dx_context *cx = op->cx;
    dx_sizes sizes;
    uint32_t middle = 0;

    while (middle < joined->rank && !dx_has_list_type(cx, joined->at[middle]))
        middle++;
    if (middle < joined->rank)
        dx_get_ends_and_middle(op, shape, (dx_ends){middle, joined->rank - middle - 1}, &sizes);
    else
        dx_get_sizes(op, shape, joined->rank, &sizes);
    for (uint32_t i = 0; i < sizes.rank; i++) {
        dx_id a = joined->at[i], b = sizes.at[i];

        if (i == axis) {
            joined->at[i] = dx_fold(cx, DX_KIND_ADD, a, b);
            continue;
        }
        if (i == middle) {
            dx_demand(op, dx_make_binary(cx, DX_KIND_LIST_EQ, a, b), DX_ERROR_SHAPE, DX_NO_AXIS, a,
                      b, "they have the axes {} and {}");
            continue;
        }
        int32_t named = dx_axis_at(cx, &sizes, i);
        dx_demand(op, dx_fold_equal_sizes(cx, a, b), DX_ERROR_SHAPE, named, a, b,
                  "axis %" PRId32 " has sizes {} and {}", named);
        if (dx_is_constant_node(cx, b))
            joined->at[i] = b;
    }
}

static void join_other_shapes(dx_operation *op, const char *subject, const dx_expr *shapes,
                              size_t count, int64_t axis, dx_sizes *joined)
{
    dx_id first = op->shown[0];

    for (size_t i = 1; i < count; i++) {
        dx_id next = dx_shape_argument(op, shapes[i]);

        dx_set_subject(op, subject, first, next);
        join_along(op, joined, next, axis);
    }
}

static dx_id concatenated_shape(dx_operation *op, int64_t written_axis, const dx_expr *shapes,
                                size_t count)
{
    dx_sizes joined;
    uint32_t axis;

    if (!read_first_shape(op, "cannot concat {}", shapes, count,
                          dx_ends_of_axes((dx_dims){&written_axis, 1}), &joined) ||
        !dx_pick_axis(op, written_axis, joined.rank, &axis))
        return 0;
    join_other_shapes(op, "cannot concat {} with {}", shapes, count, axis, &joined);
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

static dx_id stacked_shape(dx_operation *op, int64_t written_axis, const dx_expr *shapes,
                           size_t count)
{
    dx_sizes common, result = {0};
    uint32_t axis;

    if (!read_first_shape(op, "cannot stack {}", shapes, count,
                          dx_ends_of_new_axes((dx_dims){&written_axis, 1}), &common) ||
        !dx_pick_axis(op, written_axis, common.rank + 1, &axis))
        return 0;
    join_other_shapes(op, "cannot stack {} with {}", shapes, count, DX_NO_AXIS, &common);
    for (uint32_t i = 0, next = 0; i <= common.rank; i++)
        dx_append_size(op, &result,
                       i == axis ? dx_make_constant(op->cx, (int64_t)count) : common.at[next++]);
    return dx_make_shape(op, &result);
}

dx_expr dx_stack(dx_scope *scope, int64_t axis, const dx_expr *shapes, size_t count, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin) &&
                     dx_check_array_argument(&op, shapes, count, 1);

    return dx_end_operation(&op, has_begun ? stacked_shape(&op, axis, shapes, count) : 0);
}
