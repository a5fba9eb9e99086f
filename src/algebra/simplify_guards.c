/* The pruned guards, for the host. */
#include "algebra/guards.h"

dx_status dx_simplify_guards(dx_scope *scope, dx_expr *conditions, size_t capacity)
{
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_checks checks = {0};

    if (capacity < scope->guards.count) {
        dx_fail(cx, DX_ERROR_ARGUMENT, "%s: there is room for %zu of the %" PRIu32 " guards",
                __func__, capacity, scope->guards.count);
    } else if (dx_prune_guards(scope, &arena, &checks)) {
        for (uint32_t i = 0; i < scope->guards.count; i++)
            conditions[i] = dx_boolean(cx, true);
        for (uint32_t i = 0; i < checks.count; i++)
            conditions[checks.items[i].guard] = dx_wrap(cx, checks.items[i].condition);
    }
    dx_arena_free(&arena);
    return dx_scope_status(scope);
}
