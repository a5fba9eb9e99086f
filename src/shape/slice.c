/* Parts of an axis: slices, and the pieces of a split. */
#include "shape/any_rank.h"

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
    if (!dx_get_ends(&op, node, dx_ends_of_axes((dx_dims){&axis, 1}), &sizes) ||
        !dx_pick_axis(&op, axis, sizes.rank, &sliced))
        return dx_end_operation(&op, 0);
    int32_t named = dx_axis_at(op.cx, &sizes, sliced);
    dx_demand(&op, dx_fold_with(op.cx, DX_KIND_NE, by, 0), DX_ERROR_DOMAIN, named, 0, 0,
              "the step along axis %" PRId32 " is 0", named);
    sizes.at[sliced] = dx_finish_value(&op, slice_length(op.cx, sizes.at[sliced], from, to, by));
    return dx_end_operation(&op, dx_make_shape(&op, &sizes));
}

/* The first `size % count` parts are one longer than the others. */
static dx_id even_part_length(dx_context *cx, dx_id size, dx_id count, dx_id index)
{
    return dx_fold(cx, DX_KIND_CEILDIV, dx_fold(cx, DX_KIND_SUB, size, index), count);
}

/* Part `i` is the slice from cut `i - 1` to cut `i`. */
static dx_id cut_part_length(dx_context *cx, dx_id size, const dx_sizes *cuts, dx_id index)
{
    dx_id start = dx_make_constant(cx, 0), stop = size;

    for (uint32_t i = 0; i < cuts->rank; i++) {
        start = dx_fold_select(cx, dx_fold_with(cx, DX_KIND_EQ, index, i + 1), cuts->at[i], start);
        stop = dx_fold_select(cx, dx_fold_with(cx, DX_KIND_EQ, index, i), cuts->at[i], stop);
    }
    return slice_length(cx, size, start, stop, dx_make_constant(cx, 1));
}

/* An index among `count` parts, where a negative one counts from the end. */
static dx_id pick_part(dx_operation *op, dx_id index, dx_id count)
{
    dx_context *cx = op->cx;
    dx_id is_forward = dx_reaches(op, index, 0), from_end = dx_fold(cx, DX_KIND_ADD, index, count);
    dx_id exists = dx_fold_select(cx, is_forward, dx_fold(cx, DX_KIND_LT, index, count),
                                  dx_fold_with(cx, DX_KIND_GE, from_end, 0));

    dx_demand(op, dx_reaches(op, count, 1), DX_ERROR_DOMAIN, DX_NO_AXIS, count, 0,
              "the number of parts is {}, and must be at least 1");
    dx_demand(op, exists, DX_ERROR_RANGE, DX_NO_AXIS, index, count, "there is no part {} of {}");
    return dx_fold_select(cx, is_forward, index, from_end);
}

static dx_id shape_of_part(dx_operation *op, dx_expr shape, int64_t written_axis, dx_expr sections,
                           dx_expr written_index)
{
    dx_context *cx = op->cx;
    dx_id parts = dx_integer_or_list_argument(op, sections);
    dx_id index = dx_integer_argument(op, written_index), length = 0;
    dx_sizes sizes, cuts;
    uint32_t axis;

    if (!dx_read_ends(op, "cannot split {}", shape, dx_ends_of_axes((dx_dims){&written_axis, 1}),
                      &sizes) ||
        !dx_pick_axis(op, written_axis, sizes.rank, &axis))
        return 0;
    if (dx_node_type(cx, parts) != DX_TYPE_LIST) {
        length = even_part_length(cx, sizes.at[axis], parts, pick_part(op, index, parts));
    } else if (dx_get_sizes(op, parts, DX_ANY_RANK, &cuts)) {
        index = pick_part(op, index, dx_make_constant(cx, cuts.rank + 1));
        length = cut_part_length(cx, sizes.at[axis], &cuts, index);
    }
    sizes.at[axis] = dx_finish_value(op, length);
    return dx_make_shape(op, &sizes);
}

dx_expr dx_array_split(dx_scope *scope, dx_expr shape, int64_t axis, dx_expr sections,
                       dx_expr index, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? shape_of_part(&op, shape, axis, sections, index) : 0);
}
