#include "policy/guard_index.h"

#include "expr/walk.h"
#include "scope/lower.h"

static void add_user(dx_scope *scope, dx_id operand, dx_id user)
{
    dx_node_link link = {user, dx_map_get(&scope->last_user, operand)};

    if (dx_node_has(scope->cx, operand, DX_HAS_VARIABLE) &&
        DX_PUSH(&scope->arena, &scope->users, link))
        dx_map_set(&scope->arena, &scope->last_user, operand, scope->users.count);
}

static void index_guard(dx_scope *scope, dx_walk *walk, uint32_t index)
{
    dx_context *cx = scope->cx;
    dx_id lowered = dx_lower_node(scope, scope->guards.items[index].condition);

    for (dx_id id = dx_walk_from(walk, lowered); id; id = dx_walk_next(walk)) {
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
            add_user(scope, dx_node_operand(cx, id, i), id);
        if (!dx_failed(cx))
            dx_map_set(&scope->arena, &scope->is_indexed, id, true);
    }
    /* Of guards that lower alike, the first is the one that fails. */
    uint32_t earlier = dx_map_get_index(&scope->guard_of, lowered);
    if (!dx_failed(cx) && (earlier >= index ||
                           dx_lower_node(scope, scope->guards.items[earlier].condition) != lowered))
        dx_map_set_index(&scope->arena, &scope->guard_of, lowered, index);
}

void dx_index_guards(dx_scope *scope)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->is_indexed);

    walk.only = DX_HAS_VARIABLE;
    for (uint32_t i = scope->indexed_guards; i < scope->guards.count && !dx_failed(scope->cx); i++)
        index_guard(scope, &walk, i);
    if (!dx_failed(scope->cx))
        scope->indexed_guards = scope->guards.count;
    dx_arena_free(&arena);
}

void dx_find_guards_on(const dx_scope *scope, dx_arena *arena, dx_ids nodes, dx_ids *guards)
{
    dx_ids pending = {0};
    dx_map seen = {0};

    for (uint32_t i = 0; i < nodes.count; i++)
        (void)DX_PUSH(arena, &pending, nodes.items[i]);
    while (pending.count > 0 && !dx_failed(scope->cx)) {
        dx_id node = pending.items[--pending.count];
        uint32_t guard = dx_map_get_index(&scope->guard_of, node);

        if (dx_map_get(&seen, node) || !dx_map_set(arena, &seen, node, true))
            continue;
        if (guard < scope->guards.count)
            (void)DX_PUSH(arena, guards, guard);
        for (uint32_t at = dx_map_get(&scope->last_user, node); at;
             at = scope->users.items[at - 1].previous)
            (void)DX_PUSH(arena, &pending, scope->users.items[at - 1].node);
    }
}
