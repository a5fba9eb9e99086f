#include "scope/scope.h"

#include "expr/print.h"
#include "expr/types.h"
#include "scope/lower.h"

dx_scope *dx_scope_new(dx_context *cx)
{
    dx_scope *scope = cx ? dx_reallocate(&cx->memory, NULL, 0, sizeof *scope) : NULL;

    if (!scope)
        return NULL;
    *scope = (dx_scope){.cx = cx,
                        .stamp = cx->stamp,
                        .arena = dx_arena_on(&cx->memory),
                        .answer = dx_arena_on(&cx->memory),
                        .budget = DX_DEFAULT_BUDGET};
    cx->references++;
    return scope;
}

void dx_scope_free(dx_scope *scope)
{
    if (!scope)
        return;
    dx_context *cx = scope->cx;
    dx_arena_free(&scope->arena);
    dx_arena_free(&scope->answer);
    dx_reallocate(&cx->memory, scope, sizeof *scope, 0);
    dx_context_release(cx);
}

static bool is_current(dx_scope *scope)
{
    if (scope && scope->stamp != scope->cx->stamp)
        return dx_fail(scope->cx, DX_ERROR_HANDLE, "the scope is from before its context's reset");
    return scope != NULL;
}

bool dx_scope_is_usable(dx_scope *scope)
{
    return is_current(scope) && !dx_failed(scope->cx);
}

dx_status dx_scope_status(const dx_scope *scope)
{
    return scope ? scope->cx->error.code : DX_ERROR_HANDLE;
}

dx_id dx_scope_argument(dx_scope *scope, dx_expr e, dx_type type, const char *caller)
{

    if (!dx_scope_is_usable(scope))
        return 0;
    dx_context *cx = scope->cx;
    dx_id id = dx_unwrap(cx, e);
    if (!id)
        return dx_fail(cx, DX_ERROR_HANDLE, "%s was given an invalid expression", caller);
    dx_type found = dx_node_type(cx, id);
    if (type == DX_TYPE_INVALID || found == type ||
        (type == DX_TYPE_FRACTION && found == DX_TYPE_INTEGER))
        return id;
    /* Text calls a function by the name that C does, less the prefix. */
    if (scope->span.line > 0)
        caller += strlen("dx_");
    return dx_fail(cx, DX_ERROR_TYPE, "%s needs %s, but `%s` is %s", caller,
                   dx_describe_wanted_type(type), dx_brief(cx, id).text, dx_describe_type(found));
}

static dx_mark mark_of(const dx_scope *scope)
{
    return (dx_mark){.records = scope->records.count,
                     .inputs = scope->input_count,
                     .declared_inputs = scope->declared_input_count,
                     .solutions = scope->solutions.count,
                     .guards = scope->guards.count,
                     .outputs = scope->outputs.count,
                     .places = scope->places.count,
                     .facts = scope->facts.count,
                     .links = scope->links.count,
                     .changes = scope->changes.count,
                     .entries = scope->entries.count};
}

static bool can_roll_back(const dx_scope *scope)
{
    return scope->open_calls > 0 || scope->extensions.count > 0;
}

dx_mark dx_scope_begin(dx_scope *scope)
{
    if (!can_roll_back(scope))
        scope->changes.count = scope->entries.count = 0;
    scope->open_calls++;
    return mark_of(scope);
}

dx_status dx_scope_end(dx_scope *scope, dx_mark mark)
{
    if (dx_failed(scope->cx))
        dx_scope_rollback(scope, mark);
    scope->open_calls--;
    return dx_scope_status(scope);
}

dx_expr dx_scope_end_with(dx_scope *scope, dx_mark mark, dx_id result)
{
    return dx_wrap(scope->cx, dx_scope_end(scope, mark) == DX_OK ? result : 0);
}

dx_status dx_scope_discard(dx_scope *scope, dx_mark mark)
{
    dx_scope_rollback(scope, mark);
    return dx_scope_end(scope, mark);
}

/* Puts back the records as they were, and says whether lowering would notice. */
static bool restore_records(dx_scope *scope, dx_mark mark)
{
    bool is_noticed = false;

    while (scope->changes.count > mark.changes) {
        const dx_record *old = &scope->changes.items[--scope->changes.count];
        dx_record *record = &scope->records.items[dx_map_get(&scope->record_of, old->node) - 1];
        is_noticed |= record->binding != old->binding || record->shape != old->shape;
        *record = *old;
    }
    while (scope->records.count > mark.records) {
        const dx_record *record = &scope->records.items[--scope->records.count];
        is_noticed |= record->binding || record->shape;
    }
    return is_noticed;
}

void dx_scope_rollback(dx_scope *scope, dx_mark mark)
{
    if (restore_records(scope, mark))
        dx_forget_lowered(scope);
    while (scope->entries.count > mark.entries) {
        dx_entry entry = scope->entries.items[--scope->entries.count];
        dx_map *map = (dx_map *)(void *)((char *)scope + entry.map_offset);
        dx_map_find(map, entry.key)->value = entry.value;
    }
    scope->input_count = mark.inputs;
    scope->declared_input_count = mark.declared_inputs;
    scope->solutions.count = mark.solutions;
    scope->guards.count = mark.guards;
    scope->outputs.count = mark.outputs;
    scope->places.count = mark.places;
    scope->facts.count = mark.facts;
    scope->links.count = mark.links;
}

bool dx_scope_set(dx_scope *scope, dx_map *map, dx_id key, uint32_t value)
{
    dx_entry entry = {(uint32_t)((char *)map - (char *)scope), key, dx_map_get(map, key)};

    if (!key || !dx_map_set(&scope->arena, map, key, value))
        return false;
    if (!can_roll_back(scope) || DX_PUSH(&scope->arena, &scope->entries, entry))
        return true;
    dx_map_find(map, key)->value = entry.value;
    return false;
}

dx_record *dx_change_record(dx_scope *scope, dx_id node)
{
    uint32_t position = dx_map_get(&scope->record_of, node);

    if (position) {
        dx_record *record = &scope->records.items[position - 1];
        return !can_roll_back(scope) || DX_PUSH(&scope->arena, &scope->changes, *record) ? record
                                                                                         : NULL;
    }
    if (!DX_PUSH(&scope->arena, &scope->records, (dx_record){.node = node, .range = DX_ANY_SIZE}))
        return NULL;
    if (dx_scope_set(scope, &scope->record_of, node, scope->records.count))
        return &scope->records.items[scope->records.count - 1];
    scope->records.count--;
    return NULL;
}

dx_status dx_push(dx_scope *scope)
{
    if (is_current(scope) && DX_PUSH(&scope->arena, &scope->extensions, mark_of(scope)))
        return DX_OK;
    return dx_scope_status(scope);
}

dx_status dx_pop(dx_scope *scope)
{
    if (!is_current(scope))
        return dx_scope_status(scope);
    if (scope->extensions.count == 0) {
        dx_fail(scope->cx, DX_ERROR_ARGUMENT, "dx_pop has no dx_push to match");
        return dx_scope_status(scope);
    }
    dx_scope_rollback(scope, scope->extensions.items[--scope->extensions.count]);
    return DX_OK;
}

void dx_set_budget(dx_scope *scope, uint64_t steps)
{
    if (scope)
        scope->budget = steps;
}

size_t dx_guard_count(const dx_scope *scope)
{
    return scope ? scope->guards.count : 0;
}

dx_expr dx_get_guard(dx_scope *scope, size_t index, dx_guard_kind *kind, dx_text *origin)
{
    if (kind)
        *kind = DX_GUARD_FACT;
    if (origin)
        *origin = dx_string("");
    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    if (index >= scope->guards.count) {
        dx_fail(scope->cx, DX_ERROR_ARGUMENT, "there is no guard %zu: the scope has %" PRIu32,
                index, scope->guards.count);
        return (dx_expr){0};
    }
    const dx_guard *guard = &scope->guards.items[index];
    if (kind)
        *kind = guard->kind;
    if (origin)
        *origin = guard->origin;
    return dx_wrap(scope->cx, guard->condition);
}
