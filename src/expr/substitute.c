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

dx_status dx_copy_each(dx_context *cx, const dx_context *source, const dx_expr *originals,
                       dx_expr *copies, size_t count)
{
    dx_map copied = {0};
    bool is_whole = true;

    if (!cx) {
        for (size_t i = 0; i < count; i++)
            copies[i] = (dx_expr){0};
        return DX_ERROR_HANDLE;
    }
    dx_arena arena = dx_arena_on(&cx->memory);
    for (size_t i = 0; i < count; i++) {
        dx_id root = dx_node_of(source, originals[i]);

        if (root)
            root = dx_import(cx, &arena, &copied, source, root);
        else if (dx_is_valid(originals[i]))
            dx_fail_handle(cx);
        copies[i] = dx_wrap(cx, root);
        is_whole = is_whole && root;
    }
    dx_arena_free(&arena);
    if (is_whole)
        return DX_OK;
    return dx_failed(cx) ? cx->error.code : DX_ERROR_HANDLE;
}

dx_expr dx_copy(dx_context *cx, const dx_context *source, dx_expr e)
{
    dx_copy_each(cx, source, &e, &e, 1);
    return e;
}
