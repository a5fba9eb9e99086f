/* The public calls that rewrite one expression. */
#include "expr/print.h"
#include "expr/walk.h"

static bool add_replacement(dx_context *cx, dx_arena *arena, dx_map *replaced, dx_expr from,
                            dx_expr to)
{
    dx_id key = dx_unwrap(cx, from), value = dx_unwrap(cx, to);
    dx_id earlier = dx_map_get(replaced, key);

    if (!key || !value)
        return false;
    if (earlier && earlier != value)
        return dx_fail(cx, DX_ERROR_ARGUMENT, "cannot replace `%s` by both `%s` and `%s`",
                       dx_brief(cx, key).text, dx_brief(cx, earlier).text,
                       dx_brief(cx, value).text);
    return dx_map_set(arena, replaced, key, value);
}

dx_expr dx_substitute(dx_context *cx, dx_expr e, const dx_expr *from, const dx_expr *to,
                      size_t count)
{
    dx_id root = dx_unwrap(cx, e);
    dx_map replaced = {0};

    if (!root)
        return (dx_expr){0};
    dx_arena arena = dx_arena_on(&cx->memory);
    for (size_t i = 0; i < count && root; i++)
        if (!add_replacement(cx, &arena, &replaced, from[i], to[i]))
            root = 0;
    root = dx_replace(cx, &arena, &replaced, root);
    dx_arena_free(&arena);
    return dx_wrap(cx, root);
}

dx_expr dx_copy(dx_context *cx, const dx_context *source, dx_expr e)
{
    dx_id root = dx_node_of(source, e);
    dx_map copies = {0};

    if (!cx || !dx_is_valid(e))
        return (dx_expr){0};
    dx_arena arena = dx_arena_on(&cx->memory);
    root = root ? dx_import(cx, &arena, &copies, source, root) : dx_fail_handle(cx);
    dx_arena_free(&arena);
    return dx_wrap(cx, root);
}
