/* The checks of a scope's limits on the integers that meet floats. */
#include "codegen/generator.h"
#include "expr/walk.h"
#include "policy/float_limits.h"
#include "scope/lower.h"

/* Whether the program has a value for each variable of a lowered node. Many can share `memo`. */
static bool can_read(dx_generator *g, dx_map *memo, dx_id lowered)
{
    enum { CANNOT = 1, CAN };
    dx_walk walk = dx_walk_on(g->cx, &g->arena, memo);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk)) {
        bool can = dx_is_input_or_tensor(g->cx, id)            ? dx_is_readable_input(g, id)
                   : dx_node_kind(g->cx, id) == DX_KIND_SYMBOL ? dx_map_get(&g->registers, id) != 0
                                                               : true;
        for (uint32_t i = 0; i < dx_node_count(g->cx, id); i++)
            can &= dx_map_get(memo, dx_node_operand(g->cx, id, i)) == CAN;
        dx_map_set(&g->arena, memo, id, can ? CAN : CANNOT);
    }
    return dx_map_get(memo, lowered) == CAN;
}

/* A limit that reads what the program lacks is of a float that it does not compute. */
void dx_generate_float_limits(dx_generator *g)
{
    uint32_t count = g->scope->float_limits.count;
    dx_id *conditions = count > 0 ? DX_NEW(&g->arena, dx_id, count) : NULL;
    dx_map memo = {0};

    for (uint32_t i = 0; conditions && i < count; i++) {
        conditions[i] = dx_lower_limit(g->scope, g->scope->float_limits.items[i].node);
        if (!can_read(g, &memo, conditions[i]))
            conditions[i] = dx_make_boolean(g->cx, true);
    }
    if (!conditions || !dx_simplify_nodes(g->scope, conditions, count, NULL))
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (dx_is_boolean(g->cx, conditions[i], true))
            continue;
        g->span = g->scope->float_limits.items[i].span;
        dx_image_check check = {dx_register_of(g, conditions[i]), DX_ERROR_OVERFLOW, -1, -1, -1};
        if (DX_PUSH(&g->arena, &g->checked_limits, g->scope->float_limits.items[i]))
            (void)DX_PUSH(&g->arena, &g->image.checks, check);
    }
}

void dx_explain_float_limits(dx_generator *g, uint32_t first_check)
{
    for (uint32_t i = 0; i < g->checked_limits.count && !dx_failed(g->cx); i++) {
        dx_guard guard = dx_guard_of_limit(g->cx, g->checked_limits.items[i]);
        dx_explain_guard(g, first_check + i, &guard);
    }
}
