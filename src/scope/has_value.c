/* Where a lowered node has a value. */
#include "scope/lower.h"

#include "expr/fold.h"
#include "expr/walk.h"

/* What an operator needs of operands that have values. */
static dx_id own_condition(dx_context *cx, dx_id id)
{
    const dx_operator *row = &dx_operators[dx_node_kind(cx, id)];
    dx_id last = dx_node_operand(cx, id, dx_node_count(cx, id) - 1);
    int64_t least = dx_domains[row->domain].least;

    if (row->domain == DX_NEEDS_ANY)
        return dx_make_boolean(cx, true);
    if (row->domain == DX_NEEDS_WHOLE)
        return dx_make_binary(cx, DX_KIND_EQ, dx_make_unary(cx, DX_KIND_FLOOR, last),
                              dx_make_unary(cx, DX_KIND_CEIL, last));
    if (row->domain == DX_NEEDS_POWER) {
        dx_id has_inverse = dx_fold_with(cx, DX_KIND_NE, dx_node_operand(cx, id, 0), 0);
        return dx_fold_logic(cx, DX_KIND_OR, has_inverse, dx_fold_with(cx, DX_KIND_GE, last, 0));
    }
    if (!dx_divides(row))
        return least == 1 ? dx_fold_with(cx, DX_KIND_GT, last, 0)
                          : dx_fold_with(cx, DX_KIND_GE, last, least);
    dx_id divides = dx_fold_with(cx, DX_KIND_NE, last, 0);
    if (row->domain != DX_NEEDS_FACTOR)
        return divides;
    dx_id remainder = dx_make_binary(cx, DX_KIND_MOD, dx_node_operand(cx, id, 0), last);
    return dx_fold_logic(cx, DX_KIND_AND, divides, dx_fold_with(cx, DX_KIND_EQ, remainder, 0));
}

static dx_id found_condition(dx_context *cx, dx_id id)
{
    return dx_node_has(cx, id, DX_HAS_PARTIAL) ? dx_map_get(&cx->has_value, id)
                                               : dx_make_boolean(cx, true);
}

/* That an operand of `and` or `or` has the value that settles it. */
static dx_id settles_junction(dx_context *cx, dx_kind kind, dx_id operand, dx_id has_value)
{
    return dx_fold_logic(cx, DX_KIND_AND, has_value,
                         kind == DX_KIND_OR ? operand : dx_make_unary(cx, DX_KIND_NOT, operand));
}

/* Both operands have values, or one settles it; a total operand need not be asked twice. */
static dx_id junction_condition(dx_context *cx, dx_id id)
{
    dx_id operands[] = {dx_node_operand(cx, id, 0), dx_node_operand(cx, id, 1)};
    dx_id left = found_condition(cx, operands[0]), right = found_condition(cx, operands[1]);
    dx_id result = dx_fold_logic(cx, DX_KIND_AND, left, right);

    for (size_t i = 0; i < 2; i++)
        if (dx_node_has(cx, operands[1 - i], DX_HAS_PARTIAL))
            result = dx_fold_logic(
                cx, DX_KIND_OR, result,
                settles_junction(cx, dx_node_kind(cx, id), operands[i], i == 0 ? left : right));
    return result;
}

static dx_id condition_of_node(dx_context *cx, dx_id id)
{
    dx_kind kind = dx_node_kind(cx, id);
    dx_id first = dx_node_operand(cx, id, 0), result = found_condition(cx, first);

    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return junction_condition(cx, id);
    if (kind == DX_KIND_SELECT) {
        dx_id taken = found_condition(cx, dx_node_operand(cx, id, 1));
        dx_id other = found_condition(cx, dx_node_operand(cx, id, 2));
        return dx_fold_logic(cx, DX_KIND_AND, result,
                             taken == other ? taken : dx_make_select(cx, first, taken, other));
    }
    for (uint32_t i = 1; i < dx_node_count(cx, id); i++)
        result =
            dx_fold_logic(cx, DX_KIND_AND, result, found_condition(cx, dx_node_operand(cx, id, i)));
    return dx_fold_logic(cx, DX_KIND_AND, result, own_condition(cx, id));
}

dx_id dx_has_value(dx_context *cx, dx_id lowered)
{
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, &cx->has_value);

    walk.only = DX_HAS_PARTIAL;
    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk))
        dx_map_set(&cx->arena, &cx->has_value, id, condition_of_node(cx, id));
    dx_arena_free(&arena);
    return lowered ? found_condition(cx, lowered) : 0;
}

/* Rewrites the partial nodes below `root`, operands first, and keeps them in a map of the context.
 * `step` gets each as it was, and its operands as they are now. */
static dx_id rewrite_partial(dx_context *cx, dx_id root, dx_map *results,
                             dx_id (*step)(dx_context *, dx_id, const dx_id *))
{
    if (!dx_node_has(cx, root, DX_HAS_PARTIAL))
        return root;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, results);
    dx_id operands[DX_MAX_RANK] = {0};

    walk.only = DX_HAS_PARTIAL;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
            operands[i] = dx_replacement(results, dx_node_operand(cx, id, i));
        dx_map_set(&cx->arena, results, id, step(cx, id, operands));
    }
    dx_arena_free(&arena);
    return dx_map_get(results, root);
}

/* `a and b` holds where both hold, and `a or b` where either does. */
static dx_id holding_step(dx_context *cx, dx_id id, const dx_id *operands)
{
    dx_kind kind = dx_node_kind(cx, id);

    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return dx_fold_logic(cx, kind, operands[0], operands[1]);
    if (dx_node_type(cx, id) != DX_TYPE_CONDITION)
        return id;
    return dx_fold_logic(cx, DX_KIND_AND, dx_has_value(cx, id), id);
}

dx_id dx_holds(dx_context *cx, dx_id lowered_condition)
{
    return rewrite_partial(cx, lowered_condition, &cx->holds, holding_step);
}

/* A first operand that may fail must wait until the second has had its chance to settle it. */
static dx_id left_to_right_step(dx_context *cx, dx_id id, const dx_id *operands)
{
    dx_kind kind = dx_node_kind(cx, id);

    if ((kind != DX_KIND_AND && kind != DX_KIND_OR) ||
        !dx_node_has(cx, operands[0], DX_HAS_PARTIAL))
        return dx_make(cx, kind, operands, dx_node_count(cx, id));
    if (!dx_node_has(cx, operands[1], DX_HAS_PARTIAL))
        return dx_make_binary(cx, kind, operands[1], operands[0]);
    dx_id settled = settles_junction(cx, kind, operands[1], dx_has_value(cx, operands[1]));
    dx_id unsettled = dx_make(cx, kind, operands, 2);
    return dx_make_select(cx, settled, dx_make_boolean(cx, kind == DX_KIND_OR), unsettled);
}

dx_id dx_order_left_to_right(dx_context *cx, dx_id lowered)
{
    return rewrite_partial(cx, lowered, &cx->left_to_right, left_to_right_step);
}
