#include "shape/broadcast.h"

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

void dx_broadcast_sizes(dx_operation *op, dx_sizes *result, const dx_id *sizes, uint32_t count)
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

static dx_id broadcast_pair(dx_operation *op, dx_id a, dx_id b)
{
    dx_sizes result, other;

    /* These need no rank. */
    if (a == b || dx_known_rank(op, b) == 0)
        return a;
    if (dx_known_rank(op, a) == 0)
        return b;

    dx_set_subject(op, "cannot broadcast {} with {}", a, b);
    if (!dx_get_sizes(op, a, DX_ANY_RANK, &result) || !dx_get_sizes(op, b, DX_ANY_RANK, &other))
        return 0;
    dx_broadcast_sizes(op, &result, other.at, other.rank);
    return dx_make_shape(op, &result);
}

dx_expr dx_broadcast(dx_scope *scope, const dx_expr *shapes, size_t count, dx_text origin)
{
    dx_operation op;
    dx_id result = 0;

    if (dx_begin_operation(&op, scope, __func__, origin) &&
        dx_check_array_argument(&op, shapes, count, 1))
        result = dx_shape_argument(&op, shapes[0]);
    for (size_t i = 1; i < count && result; i++)
        result = broadcast_pair(&op, result, dx_shape_argument(&op, shapes[i]));
    return dx_end_operation(&op, result);
}

static dx_id matrix_product_shape(dx_operation *op, dx_expr left, dx_expr right)
{
    dx_id left_node = dx_shape_argument(op, left);
    dx_id right_node = dx_shape_argument(op, right);
    dx_sizes a, b, result = {0};

    dx_set_subject(op, "cannot matmul {} with {}", left_node, right_node);
    if (!dx_get_sizes(op, left_node, DX_ANY_RANK, &a) ||
        !dx_get_sizes(op, right_node, DX_ANY_RANK, &b))
        return 0;
    if (a.rank == 0 || b.rank == 0)
        return DX_REFUSE(op, DX_ERROR_RANK, "each needs at least one axis");

    uint32_t a_batch = a.rank > 1 ? a.rank - 2 : 0, b_batch = b.rank > 1 ? b.rank - 2 : 0;
    dx_id a_inner = a.at[a.rank - 1], b_inner = b.at[b_batch];

    dx_demand(op, dx_fold_equal_sizes(op->cx, a_inner, b_inner), DX_ERROR_SHAPE,
              (int32_t)a.rank - 1, a_inner, b_inner,
              "the inner axes, %" PRIu32 " and %" PRIu32 ", have sizes {} and {}", a.rank - 1,
              b_batch);
    dx_broadcast_sizes(op, &result, a.at, a_batch);
    dx_broadcast_sizes(op, &result, b.at, b_batch);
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
