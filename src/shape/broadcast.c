#include "shape/broadcast.h"

#include "base/arithmetic.h"
#include "scope/cases.h"
#include "shape/any_rank.h"

/* The condition that `size` is 1, or `false` if it provably is not. */
static dx_id may_stretch(dx_operation *op, dx_id size)
{
    if (dx_operation_proves(op, dx_fold_with(op->cx, DX_KIND_NE, size, 1)))
        return dx_make_boolean(op->cx, false);
    return dx_fold_with(op->cx, DX_KIND_EQ, size, 1);
}

static bool is_never_zero(dx_operation *op, dx_id size)
{
    return dx_operation_proves(op, dx_reaches(op, size, 1));
}

dx_id dx_broadcast_size(dx_operation *op, dx_id a, dx_id b, int32_t axis, char label)
{
    dx_context *cx = op->cx;

    if (a == b || dx_is_number(cx, b, 1))
        return a;
    if (dx_is_number(cx, a, 1))
        return b;

    dx_id equal = dx_fold_equal_sizes(cx, a, b);
    dx_id a_stretches = may_stretch(op, a);
    dx_id b_stretches = may_stretch(op, b);
    dx_id gives_a = dx_fold(cx, DX_KIND_OR, equal, b_stretches);
    dx_id gives_b = dx_fold(cx, DX_KIND_OR, equal, a_stretches);
    dx_id fits = dx_fold(cx, DX_KIND_OR, gives_b, b_stretches);

    if (label)
        dx_demand(op, fits, DX_ERROR_SHAPE, axis, a, b, "label %c has sizes {} and {}", label);
    else
        dx_demand(op, fits, DX_ERROR_SHAPE, axis, a, b, "axis %" PRId32 " has sizes {} and {}",
                  axis);

    if (dx_is_constant_node(cx, b))
        return b;
    if (dx_is_boolean(cx, a_stretches, false))
        return a;
    if (dx_is_boolean(cx, b_stretches, false))
        return b;
    if (dx_operation_proves(op, gives_a))
        return a;
    if (dx_operation_proves(op, gives_b))
        return b;
    /* Not the larger in general: 0 and 1 broadcast to 0. */
    if (is_never_zero(op, a) && is_never_zero(op, b))
        return dx_finish_value(op, dx_fold(cx, DX_KIND_MAX, a, b));
    return dx_finish_value(op, dx_fold_select(cx, a_stretches, b, a));
}

/* Broadcasts `result` with `count` sizes, in place. */
static void broadcast_in_place(dx_operation *op, dx_sizes *result, const dx_id *sizes,
                               uint32_t count)
{
    if (count > result->rank) {
        uint32_t added = count - result->rank;

        memmove(result->at + added, result->at, result->rank * sizeof *sizes);
        memcpy(result->at, sizes, added * sizeof *sizes);
        result->rank = count;
    }
    for (uint32_t i = 0, axis = result->rank - count; i < count; i++, axis++)
        result->at[axis] = dx_broadcast_size(op, result->at[axis], sizes[i], (int32_t)axis, 0);
}

static dx_ends known_ends(dx_context *cx, dx_id shape)
{
    dx_items items;

    if (!dx_read_items(cx, shape, &items))
        return (dx_ends){0, 0};
    return (dx_ends){dx_count_leading_elements(cx, &items), dx_count_trailing_elements(cx, &items)};
}

/* Of two lists of axes, the one that they broadcast to as they stand: they are the same, or the
 * other is empty. 0 if neither is known to be. */
static dx_id common_middle(dx_operation *op, dx_id a, dx_id b)
{
    if (a == b || dx_known_rank(op, b) == 0)
        return a;
    if (dx_known_rank(op, a) == 0)
        return b;
    /* Comparing lists with more than one run each is an error. */
    bool are_runs = dx_is_run(op->cx, a) && dx_is_run(op->cx, b);
    return are_runs && dx_operation_proves(op, dx_make_binary(op->cx, DX_KIND_LIST_EQ, a, b)) ? a
                                                                                              : 0;
}

/* The last axes line up whatever the ranks are, and the first do if those are equal. */
static dx_id broadcast_at_any_rank(dx_operation *op, dx_id a, dx_id b)
{
    dx_context *cx = op->cx;
    dx_ends of_a = known_ends(cx, a), of_b = known_ends(cx, b);
    dx_ends ends = {dx_greater(of_a.head, of_b.head), dx_greater(of_a.tail, of_b.tail)};
    dx_id rank = dx_read_from(op, DX_KIND_RANK, a);
    dx_sizes result = {0};

    if (!dx_operation_proves(op,
                             dx_fold(cx, DX_KIND_EQ, rank, dx_read_from(op, DX_KIND_RANK, b))) ||
        !dx_operation_proves(op, dx_fold_with(cx, DX_KIND_GE, rank, ends.head + ends.tail)))
        ends.head = 0;
    int64_t stop = ends.tail > 0 ? -ends.tail : INT64_MAX;
    dx_id middle = dx_part_of(op, a, ends.head, stop);
    middle = common_middle(op, middle, dx_part_of(op, b, ends.head, stop));
    if (!middle)
        return DX_REFUSE(op, DX_ERROR_RANK,
                         "their ranks are not known, and they do not share one run of axes; give "
                         "the ranks, or a signature such as [*lead, n] to both");
    for (int64_t axis = 0; axis < ends.head; axis++) {
        dx_id size = dx_count_of_item(op, dx_part_of(op, a, axis, axis + 1));
        dx_id other = dx_count_of_item(op, dx_part_of(op, b, axis, axis + 1));

        dx_append_size(op, &result, dx_broadcast_size(op, size, other, (int32_t)axis, 0));
    }
    dx_append_size(op, &result, middle);
    for (int64_t place = ends.tail; place > 0; place--) {
        dx_id size = dx_size_from_end(op, a, place), other = dx_size_from_end(op, b, place);

        dx_append_size(op, &result, dx_broadcast_size(op, size, other, (int32_t)-place, 0));
    }
    return dx_make_shape(op, &result);
}

/* A shape as a list of its sizes, if a fact gives its rank. */
static dx_id with_rank_if_known(dx_operation *op, dx_id shape)
{
    dx_sizes sizes;

    if (dx_is_list_node(op->cx, shape) || dx_known_rank(op, shape) == DX_ANY_RANK)
        return shape;
    return dx_get_sizes(op, shape, DX_ANY_RANK, &sizes) ? dx_make_shape(op, &sizes) : 0;
}

dx_id dx_broadcast_pair(dx_operation *op, dx_id a, dx_id b)
{
    dx_sizes result, other;

    /* These need no rank. */
    if (a == b || dx_known_rank(op, b) == 0)
        return a;
    if (dx_known_rank(op, a) == 0)
        return b;
    a = with_rank_if_known(op, a);
    b = with_rank_if_known(op, b);
    if (!dx_is_list_node(op->cx, a) || !dx_is_list_node(op->cx, b))
        return broadcast_at_any_rank(op, a, b);
    if (!dx_get_sizes(op, a, DX_ANY_RANK, &result) || !dx_get_sizes(op, b, DX_ANY_RANK, &other))
        return 0;
    broadcast_in_place(op, &result, other.at, other.rank);
    return dx_make_shape(op, &result);
}

dx_expr dx_broadcast(dx_scope *scope, const dx_expr *shapes, size_t count, dx_text origin)
{
    dx_operation op;
    dx_id result = 0;

    if (dx_begin_operation(&op, scope, __func__, origin) &&
        dx_check_array_argument(&op, shapes, count, 1))
        result = dx_shape_argument(&op, shapes[0]);
    for (size_t i = 1; i < count && result; i++) {
        dx_id next = dx_shape_argument(&op, shapes[i]);

        dx_set_subject(&op, "cannot broadcast {} with {}", result, next);
        result = dx_broadcast_pair(&op, result, next);
    }
    return dx_end_operation(&op, result);
}

/* A vector has no rows or no columns, so the slices for those are then empty. */
static dx_id matrix_product_at_any_rank(dx_operation *op, dx_id a, dx_id b)
{
    dx_sizes of_a, of_b, result = {3, {0}};

    if (!dx_get_ends_and_middle(op, a, (dx_ends){0, 1}, &of_a) ||
        !dx_get_ends_and_middle(op, b, (dx_ends){0, 1}, &of_b) ||
        !dx_get_ends_and_middle(op, dx_part_of(op, b, -2, INT64_MAX), (dx_ends){1, 0}, &of_b))
        return 0;
    dx_demand(op, dx_fold_equal_sizes(op->cx, of_a.at[1], of_b.at[0]), DX_ERROR_SHAPE, DX_NO_AXIS,
              of_a.at[1], of_b.at[0], "the inner axes have sizes {} and {}");

    dx_id batch = dx_part_of(op, b, 0, -2);
    if (dx_known_rank(op, batch) == 0)
        return dx_make_joined(op->cx, (dx_id[]){of_a.at[0], of_b.at[1]}, 2);
    result.at[0] = dx_broadcast_pair(op, dx_part_of(op, a, 0, -2), batch);
    result.at[1] = dx_part_of(op, a, -2, -1);
    result.at[2] = of_b.at[1];
    return dx_make_shape(op, &result);
}

static dx_id matrix_product_shape(dx_operation *op, dx_expr left, dx_expr right)
{
    dx_id left_node = dx_shape_argument(op, left);
    dx_id right_node = dx_shape_argument(op, right);
    dx_sizes a, b, result = {0};

    dx_set_subject(op, "cannot matmul {} with {}", left_node, right_node);
    int64_t left_rank = dx_known_rank(op, left_node), right_rank = dx_known_rank(op, right_node);
    if (left_rank == 0 || right_rank == 0)
        return DX_REFUSE(op, DX_ERROR_RANK, "each needs at least one axis");
    if (left_rank == DX_ANY_RANK || right_rank == DX_ANY_RANK)
        return matrix_product_at_any_rank(op, left_node, right_node);
    if (!dx_get_sizes(op, left_node, DX_ANY_RANK, &a) ||
        !dx_get_sizes(op, right_node, DX_ANY_RANK, &b))
        return 0;

    uint32_t a_batch = a.rank > 1 ? a.rank - 2 : 0, b_batch = b.rank > 1 ? b.rank - 2 : 0;
    dx_id a_inner = a.at[a.rank - 1], b_inner = b.at[b_batch];

    dx_demand(op, dx_fold_equal_sizes(op->cx, a_inner, b_inner), DX_ERROR_SHAPE,
              (int32_t)a.rank - 1, a_inner, b_inner,
              "the inner axes, %" PRIu32 " and %" PRIu32 ", have sizes {} and {}", a.rank - 1,
              b_batch);
    broadcast_in_place(op, &result, a.at, a_batch);
    broadcast_in_place(op, &result, b.at, b_batch);
    if (a.rank > 1)
        dx_append_size(op, &result, a.at[a_batch]);
    if (b.rank > 1)
        dx_append_size(op, &result, b.at[b.rank - 1]);
    return dx_make_shape(op, &result);
}

dx_expr dx_matmul(dx_scope *scope, dx_expr a, dx_expr b, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? matrix_product_shape(&op, a, b) : 0);
}
