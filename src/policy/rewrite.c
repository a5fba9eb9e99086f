/* The calls that give the host another form of an expression, or of the guards. */
#include "policy/ask.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "scope/bitwise.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"

/* A host that wants the scope to keep nothing asks inside an extension. It keeps the answer to a
 * question, though, and an exact form is right only within the limits of its floats. */
static bool admit_for_host(dx_scope *scope, dx_id node)
{
    if (scope->extensions.count == 0)
        return dx_admit(scope, node);
    dx_mark *extension = &scope->extensions.items[scope->extensions.count - 1];
    if (!extension->is_question)
        return dx_admit_for_now(scope, node);
    extension->keeps_float_limits = true;
    return dx_admit_for_question(scope, node);
}

dx_expr dx_simplify(dx_scope *scope, dx_expr e)
{
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__);

    if (!node)
        return (dx_expr){0};
    dx_mark mark = dx_scope_begin(scope);
    if (admit_for_host(scope, node))
        node = dx_ask_simplest(scope, node);
    return dx_scope_end_with(scope, mark, node);
}

static dx_expr lower_for_host(dx_scope *scope, dx_id node, bool keeps_to_core)
{
    if (!node)
        return (dx_expr){0};
    dx_mark mark = dx_scope_begin(scope);
    node = admit_for_host(scope, node) ? dx_lower_node(scope, node) : 0;
    if (keeps_to_core)
        node = dx_expand_to_core(scope->cx, node);
    return dx_scope_end_with(scope, mark, dx_order_left_to_right(scope->cx, node));
}

dx_expr dx_lower(dx_scope *scope, dx_expr e)
{
    return lower_for_host(scope, dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__), true);
}

dx_expr dx_lower_extended(dx_scope *scope, dx_expr e)
{
    return lower_for_host(scope, dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__), false);
}

dx_status dx_simplify_guards(dx_scope *scope, dx_expr *conditions, size_t capacity)
{
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_checks checks = {0};

    if (capacity < scope->guards.count) {
        dx_fail(cx, DX_ERROR_ARGUMENT, "%s: there is room for %zu of the %" PRIu32 " guards",
                dx_call_name(__func__), capacity, scope->guards.count);
    } else if (dx_prune_guards(scope, &arena, &checks)) {
        for (uint32_t i = 0; i < scope->guards.count; i++)
            conditions[i] = dx_boolean(cx, true);
        for (uint32_t i = 0; i < checks.count; i++)
            conditions[checks.items[i].guard] =
                dx_wrap(cx, dx_for_reading(scope, checks.items[i].condition));
    }
    dx_arena_free(&arena);
    return dx_scope_status(scope);
}
