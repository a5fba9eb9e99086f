#include "policy/before_data.h"

#include "expr/walk.h"
#include "scope/lower.h"

enum { WITHOUT_DATA = 1, WITH_DATA };

bool dx_has_data_sizes(const dx_scope *scope)
{
    for (uint32_t i = 0; i < scope->records.count; i++)
        if (scope->records.items[i].is_data_size)
            return true;
    return false;
}

bool dx_uses_data(dx_scope *scope, dx_arena *arena, dx_map *memo, dx_id lowered)
{
    dx_walk walk = dx_walk_on(scope->cx, arena, memo);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk)) {
        const dx_record *record = dx_find_record(scope, id);
        bool uses_data = record && record->is_data_size;
        for (uint32_t i = 0; i < dx_node_count(scope->cx, id); i++)
            uses_data |= dx_map_get(memo, dx_node_operand(scope->cx, id, i)) == WITH_DATA;
        dx_map_set(arena, memo, id, uses_data ? WITH_DATA : WITHOUT_DATA);
    }
    return dx_map_get(memo, lowered) == WITH_DATA;
}

static dx_id keep_data_out(dx_scope *scope, dx_arena *arena, dx_map *memo, dx_id lowered,
                           dx_id simplified)
{
    dx_context *cx = scope->cx;
    dx_id elements[DX_MAX_RANK];

    if (!dx_uses_data(scope, arena, memo, simplified))
        return simplified;
    if (!dx_is_list_node(cx, simplified) || !dx_is_list_node(cx, lowered))
        return dx_uses_data(scope, arena, memo, lowered) ? simplified : lowered;
    for (uint32_t i = 0; i < dx_node_count(cx, simplified); i++)
        elements[i] = keep_data_out(scope, arena, memo, dx_node_operand(cx, lowered, i),
                                    dx_node_operand(cx, simplified, i));
    return dx_make(cx, dx_node_kind(cx, simplified), elements, dx_node_count(cx, simplified));
}

void dx_simplify_outputs(dx_scope *scope, dx_id *nodes, size_t count, dx_origins *origins)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_id *lowered = dx_has_data_sizes(scope) ? DX_NEW(&arena, dx_id, count) : NULL;
    dx_map memo = {0};

    for (size_t i = 0; lowered && i < count; i++)
        lowered[i] = dx_lower_node(scope, nodes[i]);
    dx_simplify_nodes(scope, nodes, count, origins);
    for (size_t i = 0; lowered && i < count && !dx_failed(scope->cx); i++)
        nodes[i] = keep_data_out(scope, &arena, &memo, lowered[i], nodes[i]);
    dx_arena_free(&arena);
}
