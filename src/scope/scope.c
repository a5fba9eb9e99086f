#include "scope/scope.h"

#include "expr/print.h"
#include "expr/types.h"
#include "expr/walk.h"

dx_scope *dx_scope_new(dx_context *cx)
{
    dx_scope *scope = cx ? dx_reallocate(&cx->memory, NULL, 0, sizeof *scope) : NULL;

    if (!scope)
        return NULL;
    *scope = (dx_scope){.cx = cx,
                        .stamp = cx->stamp,
                        .arena = dx_arena_on(&cx->memory),
                        .texts = dx_arena_on(&cx->memory),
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
    dx_arena_free(&scope->texts);
    dx_arena_free(&scope->answer);
    dx_reallocate(&cx->memory, scope, sizeof *scope, 0);
    dx_context_release(cx);
}

dx_context *dx_scope_context(const dx_scope *scope)
{
    return scope ? scope->cx : NULL;
}

bool dx_scope_is_current(dx_scope *scope)
{
    if (scope && scope->stamp != scope->cx->stamp)
        return dx_fail(scope->cx, DX_ERROR_HANDLE, "the scope is from before its context's reset");
    return scope != NULL;
}

bool dx_scope_is_usable(dx_scope *scope)
{
    return dx_scope_is_current(scope) && !dx_failed(scope->cx);
}

dx_status dx_scope_status(const dx_scope *scope)
{
    return scope ? scope->cx->error.code : DX_ERROR_HANDLE;
}

static void note_input_name(const dx_scope *scope, dx_arena *arena, dx_map *names,
                            const dx_record *record)
{
    dx_id name = record ? dx_make_symbol_if_named(scope->cx, record->name) : 0;

    /* Text has one set of names, so one that is also a symbol's would mislead. */
    if (name && !dx_find_record(scope, name))
        dx_map_set(arena, names, record->node, name);
}

void dx_find_input_names(const dx_scope *scope, dx_arena *arena, dx_map *names)
{
    for (uint32_t i = 0; i < scope->records.count; i++)
        note_input_name(scope, arena, names, &scope->records.items[i]);
}

void dx_find_input_names_in(const dx_scope *scope, dx_arena *arena, dx_map *names, dx_map *seen,
                            dx_id root)
{
    dx_walk walk = dx_walk_on(scope->cx, arena, seen);

    walk.only = DX_HAS_INPUT;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        dx_map_set(arena, seen, id, 1);
        note_input_name(scope, arena, names, dx_find_record(scope, id));
    }
}

dx_brief_text dx_brief_as_named(const dx_scope *scope, dx_id id)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_map names = {0}, seen = {0};

    dx_find_input_names_in(scope, &arena, &names, &seen, id);
    dx_brief_text brief = dx_brief_with_names(scope->cx, id, &names);
    dx_arena_free(&arena);
    return brief;
}

dx_id dx_scope_argument(dx_scope *scope, dx_expr e, dx_type type, const char *caller)
{
    if (!dx_scope_is_usable(scope))
        return 0;
    dx_context *cx = scope->cx;
    dx_id id = dx_unwrap(cx, e);
    if (!id)
        return dx_fail(cx, DX_ERROR_HANDLE, "%s was given an invalid expression",
                       dx_call_name(caller));
    dx_type found = dx_node_type(cx, id);
    if (type == DX_TYPE_INVALID || found == type ||
        (type == DX_TYPE_FRACTION && found == DX_TYPE_INTEGER))
        return id;
    return dx_fail(cx, DX_ERROR_TYPE, "%s needs %s, but `%s` is %s", dx_call_name(caller),
                   dx_describe_wanted_type(type), dx_brief_as_named(scope, id).text,
                   dx_describe_type(found));
}

void dx_set_budget(dx_scope *scope, uint64_t steps)
{
    if (scope && scope->budget != steps) {
        scope->budget = steps;
        dx_map_clear(&scope->answer_of);
        scope->answers.count = 0;
        scope->kept_rules[0].are_found = scope->kept_rules[1].are_found = false;
    }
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
