/* Simplifying a condition by the set of values that it leaves each variable. */
#include "periodic/periodic_set.h"

#include "expr/walk.h"
#include "form/tuning.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"

/* A node stands for itself in the memo if it has no variable or several. */
dx_id dx_only_variable(dx_context *cx, dx_arena *arena, dx_map *memo, dx_id node)
{
    dx_walk walk = dx_walk_on(cx, arena, memo);

    walk.only = DX_HAS_VARIABLE;
    for (dx_id id = dx_walk_from(&walk, node); id; id = dx_walk_next(&walk)) {
        dx_id only = 0;
        for (uint32_t i = 0; i < dx_node_count(cx, id) && !dx_is_variable(cx, id); i++) {
            dx_id own = dx_map_get(memo, dx_node_operand(cx, id, i));
            if (own)
                only = dx_is_variable(cx, own) && (!only || only == own) ? own : id;
        }
        dx_map_set(arena, memo, id, only ? only : id);
    }
    dx_id only = dx_map_get(memo, node);
    return dx_is_integer_variable(cx, only) ? only : 0;
}

void dx_split_junction(dx_context *cx, dx_arena *arena, dx_kind kind, dx_id node, dx_ids *parts)
{
    dx_ids pending = {0};
    dx_map seen = {0};

    while (node && !dx_failed(cx)) {
        bool is_new = !dx_map_get(&seen, node) && dx_map_set(arena, &seen, node, 1);
        if (is_new && dx_node_kind(cx, node) == kind) {
            (void)DX_PUSH(arena, &pending, dx_node_operand(cx, node, 1));
            node = dx_node_operand(cx, node, 0);
            continue;
        }
        if (is_new)
            (void)DX_PUSH(arena, parts, node);
        node = pending.count > 0 ? pending.items[--pending.count] : 0;
    }
}

typedef struct respeller {
    dx_scope *scope;
    dx_set_search search;
    dx_map variables; /* the memo of dx_only_variable */
} respeller;

static dx_id variable_of(respeller *state, dx_id node)
{
    return dx_only_variable(state->search.cx, state->search.arena, &state->variables, node);
}

/* The spelling of a condition's set if it has fewer operations than `*size`, which it then gives.
 */
static dx_id spell_if_shorter(dx_set_search *search, dx_id condition, size_t *size)
{
    dx_periodic_set set;
    dx_id spelled = dx_find_set(search, condition, &set) ? dx_spell_set(search, &set) : 0;
    size_t own = spelled ? dx_count_operations(search->cx, spelled, *size) : *size;

    if (own == *size)
        return 0;
    *size = own;
    return spelled;
}

/* The condition and the latest facts on its variable alone. */
static dx_id with_own_facts(respeller *state, const dx_record *record, dx_id condition)
{
    const dx_scope *scope = state->scope;
    uint32_t link = record->last_link;

    for (int count = 0; link && count < DX_FACTS_FOR_LEARNING; count++) {
        dx_id fact = scope->facts.items[scope->links.items[link - 1].fact];
        if (variable_of(state, fact) == record->node)
            condition = dx_make_binary(scope->cx, DX_KIND_AND, condition, fact);
        link = scope->links.items[link - 1].previous;
    }
    return condition;
}

/* A shorter spelling of a condition on one variable, or 0. Where a fact is false, it may say
 * anything: given `h % 2 == 0`, `h % 4 < 2` is `h % 4 == 0`. */
static dx_id respell_alone(respeller *state, dx_id variable, dx_id condition)
{
    dx_set_search *search = &state->search;
    const dx_record *record = dx_find_record(state->scope, variable);
    size_t size = dx_count_operations(search->cx, condition, SIZE_MAX);

    if (size <= DX_SHORTEST_PERIODIC)
        return 0;
    search->variable = variable;
    search->domain = record ? record->range : DX_ANY_SIZE;
    dx_id narrowed = record ? with_own_facts(state, record, condition) : condition;
    dx_id best = narrowed != condition ? spell_if_shorter(search, narrowed, &size) : 0;
    dx_id plain = spell_if_shorter(search, condition, &size);
    return plain ? plain : best;
}

/* Joins the parts from `first` on that are about its variable alone. If that can be respelled, the
 * result takes the first one's place, and the others become 0. */
static void respell_group(respeller *state, dx_kind kind, dx_ids *parts, uint32_t first)
{
    dx_id variable = variable_of(state, parts->items[first]), group = parts->items[first];

    for (uint32_t i = first + 1; i < parts->count; i++)
        if (variable_of(state, parts->items[i]) == variable)
            group = dx_make_binary(state->search.cx, kind, group, parts->items[i]);
    dx_id spelled = respell_alone(state, variable, group);
    if (!spelled)
        return;
    for (uint32_t i = first + 1; i < parts->count; i++)
        if (variable_of(state, parts->items[i]) == variable)
            parts->items[i] = 0;
    parts->items[first] = spelled;
}

/* The node is small, which bounds the recursion. */
static dx_id respell_junction(respeller *state, dx_id node)
{
    dx_context *cx = state->search.cx;
    dx_kind kind = dx_node_kind(cx, node) == DX_KIND_OR ? DX_KIND_OR : DX_KIND_AND;
    dx_ids parts = {0};
    dx_id result = dx_make_boolean(cx, kind == DX_KIND_AND);
    bool has_changed = false;

    dx_split_junction(cx, state->search.arena, kind, node, &parts);
    for (uint32_t i = 0; i < parts.count; i++) {
        dx_id part = parts.items[i];
        if (!part)
            continue;
        if (variable_of(state, part))
            respell_group(state, kind, &parts, i);
        else if (part != node)
            parts.items[i] = respell_junction(state, part);
        has_changed |= parts.items[i] != part;
        result = dx_join_conditions(cx, kind, result, parts.items[i]);
    }
    return has_changed ? result : node;
}

dx_id dx_respell_lowered(dx_scope *scope, dx_id condition)
{
    dx_context *cx = scope->cx;
    size_t size = dx_count_operations(cx, condition, DX_LARGEST_TO_RESPELL);

    if (size <= DX_SHORTEST_PERIODIC || size == DX_LARGEST_TO_RESPELL)
        return condition;
    dx_arena arena = dx_arena_on(&cx->memory);
    respeller state = {scope, {.cx = cx, .arena = &arena, .steps_left = DX_STEPS_TO_RESPELL}, {0}};
    dx_id result = respell_junction(&state, dx_lower_node(scope, condition));
    dx_arena_free(&arena);
    return dx_count_operations(cx, result, size) < size ? result : condition;
}

/* Only a new spelling is lowered, and needs its floats written as a user would. */
static dx_id respell_written(dx_scope *scope, dx_id condition)
{
    dx_id result = dx_respell_lowered(scope, condition);

    if (result == condition)
        return result;
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    result = dx_restore_floats(scope->cx, &arena, &(dx_map){0}, result);
    dx_arena_free(&arena);
    size_t size = dx_count_operations(scope->cx, result, SIZE_MAX);
    return dx_count_operations(scope->cx, condition, size + 1) > size ? result : condition;
}

dx_id dx_respell_condition(dx_scope *scope, dx_id node)
{
    dx_context *cx = scope->cx;

    if (dx_node_type(cx, node) == DX_TYPE_CONDITION)
        return respell_written(scope, node);
    if (dx_node_kind(cx, node) != DX_KIND_SELECT)
        return node;
    dx_id test = respell_written(scope, dx_node_operand(cx, node, 0));
    dx_id choice =
        dx_make_select(cx, test, dx_node_operand(cx, node, 1), dx_node_operand(cx, node, 2));
    /* The branches may share steps with the old test. */
    size_t size = choice == node ? 0 : dx_count_operations(cx, choice, SIZE_MAX);
    return dx_count_operations(cx, node, size) == size ? choice : node;
}
