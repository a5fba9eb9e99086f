/* The host's questions. Each is admitted to the scope only while it is answered. */
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/lower.h"

static dx_id admitted_argument(dx_scope *scope, dx_expr e, dx_type type, const char *caller)
{
    dx_id node = dx_scope_argument(scope, e, type, caller);

    return node && dx_admit(scope, node) ? node : 0;
}

dx_status dx_bounds(dx_scope *scope, dx_expr e, dx_range *range)
{
    *range = (dx_range){INT64_MIN, INT64_MAX, false, false};
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_mark mark = dx_scope_begin(scope);
    dx_id node = admitted_argument(scope, e, DX_TYPE_FRACTION, __func__);
    dx_interval found = dx_bound_node(scope, node);
    bool is_fixed = found.low == found.high; /* even at an end of int64_t */
    if (!dx_failed(scope->cx))
        *range = (dx_range){found.low, found.high, is_fixed || found.low != INT64_MIN,
                            is_fixed || found.high != INT64_MAX};
    return dx_scope_discard(scope, mark);
}

dx_status dx_most_bytes(dx_scope *scope, dx_expr shape, int64_t element_size, int64_t *bytes)
{
    *bytes = DX_DYNAMIC;
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_mark mark = dx_scope_begin(scope);
    dx_id list = dx_scope_argument(scope, shape, DX_TYPE_LIST, __func__);
    if (element_size < 0)
        dx_fail(scope->cx, DX_ERROR_ARGUMENT, "%s: the element size %" PRId64 " is negative",
                __func__, element_size);
    dx_id count = dx_make_unary(scope->cx, DX_KIND_NUMEL, list);
    if (count && !dx_failed(scope->cx) && dx_admit(scope, count)) {
        int64_t most = dx_greater(dx_bound_node(scope, count).high, 0), total;
        if ((most != INT64_MAX || element_size == 0) && !dx_failed(scope->cx) &&
            dx_checked_mul(most, element_size, &total))
            *bytes = total;
    }
    return dx_scope_discard(scope, mark);
}

dx_status dx_prove(dx_scope *scope, dx_expr condition, dx_proof *proof)
{
    *proof = (dx_proof){0};
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_mark mark = dx_scope_begin(scope);
    dx_id node = admitted_argument(scope, condition, DX_TYPE_CONDITION, __func__);
    if (node)
        dx_prove_with_points(scope, node, proof);
    if (dx_failed(scope->cx))
        *proof = (dx_proof){0};
    return dx_scope_discard(scope, mark);
}

dx_status dx_prove_true(dx_scope *scope, dx_expr condition, bool *proved)
{
    *proved = false;
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_mark mark = dx_scope_begin(scope);
    *proved = dx_is_proved(scope, admitted_argument(scope, condition, DX_TYPE_CONDITION, __func__));
    return dx_scope_discard(scope, mark);
}

/* The list of a shape's sizes, if its rank is known. */
static dx_id sizes_if_known(dx_scope *scope, dx_id shape)
{
    dx_id lowered = dx_lower_node(scope, shape);

    return dx_is_list_node(scope->cx, lowered) ? lowered : 0;
}

/* That two admitted shapes are equal. Where neither's rank is known, only if they are the same. */
static dx_id equality_of_shapes(dx_scope *scope, dx_id a, dx_id b)
{
    dx_context *cx = scope->cx;
    dx_id of_a = sizes_if_known(scope, a), of_b = sizes_if_known(scope, b);
    dx_id list = of_a ? of_a : of_b, other = !of_a ? a : of_b ? of_b : b;
    uint32_t rank = dx_node_count(cx, list);

    if (!list)
        return dx_make_boolean(cx, dx_lower_node(scope, a) == dx_lower_node(scope, b));
    if (of_a && of_b && dx_node_count(cx, other) != rank)
        return dx_make_boolean(cx, false);

    dx_id all = dx_make_binary(cx, DX_KIND_EQ, dx_make_unary(cx, DX_KIND_RANK, other),
                               dx_make_constant(cx, rank));
    for (uint32_t axis = 0; axis < rank; axis++) {
        dx_id size = dx_make_dim(cx, other, axis);
        dx_id equal = dx_make_binary(cx, DX_KIND_EQ, dx_node_operand(cx, list, axis), size);
        all = dx_make_binary(cx, DX_KIND_AND, all, equal);
    }
    return all;
}

dx_status dx_prove_equal(dx_scope *scope, dx_expr a, dx_expr b, bool *proved)
{
    *proved = false;
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_mark mark = dx_scope_begin(scope);
    bool are_shapes = dx_type_of(scope->cx, a) == DX_TYPE_LIST;
    dx_type type = are_shapes ? DX_TYPE_LIST : DX_TYPE_FRACTION;
    dx_id left = admitted_argument(scope, a, type, __func__);
    dx_id right = admitted_argument(scope, b, type, __func__);
    if (left && right)
        *proved =
            dx_is_proved(scope, are_shapes ? equality_of_shapes(scope, left, right)
                                           : dx_make_binary(scope->cx, DX_KIND_EQ, left, right));
    return dx_scope_discard(scope, mark);
}

dx_status dx_prove_divisible(dx_scope *scope, dx_expr a, dx_expr divisor, bool *proved)
{
    *proved = false;
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_context *cx = scope->cx;
    dx_mark mark = dx_scope_begin(scope);
    dx_id dividend = admitted_argument(scope, a, DX_TYPE_FRACTION, __func__);
    dx_id by = admitted_argument(scope, divisor, DX_TYPE_FRACTION, __func__);
    dx_id remainder = dx_make_binary(cx, DX_KIND_MOD, dividend, by);
    *proved =
        dx_is_proved(scope, dx_make_binary(cx, DX_KIND_EQ, remainder, dx_make_constant(cx, 0)));
    return dx_scope_discard(scope, mark);
}
