#include "shape/reshape.h"

dx_target dx_target_argument(dx_operation *op, dx_expr target)
{
    dx_context *cx = op->cx;
    dx_id node = dx_scope_argument(op->scope, target, DX_TYPE_LIST, op->name);
    int32_t hole = DX_NO_AXIS;

    if (dx_node_has(cx, node, DX_HAS_HOLE)) {
        dx_sizes sizes = {.rank = dx_node_count(cx, node)};

        for (uint32_t i = 0; i < sizes.rank; i++) {
            sizes.at[i] = dx_node_operand(cx, node, i);
            if (dx_node_kind(cx, sizes.at[i]) == DX_KIND_HOLE) {
                sizes.at[i] = dx_make_constant(cx, -1);
                hole = (int32_t)i;
            }
        }
        node = dx_make_shape(op, &sizes);
    }
    return (dx_target){node ? dx_list_argument(op, dx_wrap(cx, node)) : 0, hole};
}

/* Sizes whose product is the element count. They need no rank. */
static void get_count_factors(dx_operation *op, dx_id shape, dx_sizes *factors)
{
    if (dx_known_rank(op, shape) == DX_ANY_RANK)
        *factors = (dx_sizes){1, {dx_make_unary(op->cx, DX_KIND_NUMEL, shape)}};
    else
        dx_get_sizes(op, shape, DX_ANY_RANK, factors);
}

/* The product of the factors. It must fit if they are constants; otherwise it stays as written. */
static dx_id product_of_factors(dx_operation *op, const dx_sizes *factors)
{
    dx_id product = dx_fold_product(op->cx, factors->at, factors->rank);

    return dx_node_has(op->cx, product, DX_HAS_VARIABLE) ? product : dx_finish_value(op, product);
}

/* Sets to 1 the factors that both have, which usually leaves constants and nothing to prove. */
static void cancel_common_factors(dx_context *cx, dx_sizes *a, dx_sizes *b)
{
    dx_id one = dx_make_constant(cx, 1);

    for (uint32_t i = 0; i < a->rank; i++)
        for (uint32_t j = 0; j < b->rank && a->at[i] != one; j++)
            if (a->at[i] == b->at[j])
                a->at[i] = b->at[j] = one;
}

/* No size may be negative, nor 0 beside a hole, which could then be anything. */
static void demand_target_signs(dx_operation *op, const dx_sizes *sizes, int32_t hole)
{
    bool has_hole = hole != DX_NO_AXIS;

    for (int32_t i = 0; i < (int32_t)sizes->rank; i++) {
        dx_id size = sizes->at[i];
        const char *advice = has_hole ? ", and sizes beside a -1 must be positive" : "";

        if (dx_is_number(op->cx, size, -1))
            advice = op->scope->span.line > 0 ? ", and only one literal -1 is solved for"
                                              : ", and only one dx_hole is solved for";
        if (i != hole)
            dx_demand(op, dx_reaches(op, size, has_hole), DX_ERROR_SHAPE, i, size, 0,
                      "axis %" PRId32 " of the target has size {}%s", i, advice);
    }
}

static void demand_equal_counts(dx_operation *op, dx_sizes *source, dx_sizes *target)
{
    dx_context *cx = op->cx;
    dx_id counts[2];

    counts[0] = product_of_factors(op, source);
    counts[1] = product_of_factors(op, target);
    cancel_common_factors(cx, source, target);

    /* Equal remainders are enough, but not needed: a common factor may be 0. */
    dx_id remainder = dx_fold_product(cx, source->at, source->rank);
    if (remainder != dx_fold_product(cx, target->at, target->rank) &&
        dx_finish_values(op, counts, 2))
        dx_demand(op, dx_fold_equal_sizes(cx, counts[0], counts[1]), DX_ERROR_SHAPE, DX_NO_AXIS,
                  counts[0], counts[1], "they have {} and {} elements");
}

/* The size of the hole. `others` are the rest of the target, and are positive. */
static dx_id solve_hole(dx_operation *op, dx_sizes *source, dx_sizes *others, int32_t hole)
{
    dx_context *cx = op->cx;
    dx_id count = product_of_factors(op, source);
    dx_id block = product_of_factors(op, others);
    dx_id reduced[2];

    cancel_common_factors(cx, source, others);
    reduced[0] = product_of_factors(op, source);
    reduced[1] = product_of_factors(op, others);
    dx_finish_values(op, reduced, 2);
    dx_demand(op, dx_fold_divides(cx, reduced[1], reduced[0]), DX_ERROR_SHAPE, hole, count, block,
              "{} elements do not divide by {}");
    return dx_finish_value(op, dx_fold(cx, DX_KIND_FLOORDIV, reduced[0], reduced[1]));
}

dx_id dx_fill_target(dx_operation *op, dx_id shape, dx_target target)
{
    dx_sizes source, result;

    get_count_factors(op, shape, &source);
    get_count_factors(op, target.node, &result);
    if (dx_is_list_node(op->cx, target.node))
        demand_target_signs(op, &result, target.hole);
    if (dx_failed(op->cx))
        return 0;
    if (target.hole == DX_NO_AXIS) {
        demand_equal_counts(op, &source, &result);
        return target.node;
    }

    dx_sizes others = result;
    others.at[target.hole] = dx_make_constant(op->cx, 1);
    result.at[target.hole] = solve_hole(op, &source, &others, target.hole);
    return dx_make_shape(op, &result);
}

dx_expr dx_reshape(dx_scope *scope, dx_expr shape, dx_expr target, dx_text origin)
{
    dx_operation op;

    if (!dx_begin_operation(&op, scope, __func__, origin))
        return dx_end_operation(&op, 0);

    dx_id source = dx_shape_argument(&op, shape);
    dx_target wanted = dx_target_argument(&op, target);

    dx_set_subject(&op, "cannot reshape {} to {}", source, wanted.node);
    return dx_end_operation(&op, dx_fill_target(&op, source, wanted));
}
