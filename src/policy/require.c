/* Admitting a condition, and then adding it as a guard. */
#include "policy/guards.h"
#include "policy/signature.h"

bool dx_add_guard(dx_scope *scope, dx_guard guard)
{
    dx_mark mark = dx_scope_begin(scope);
    bool is_added = dx_admit(scope, guard.condition) && dx_add_admitted_guard(scope, guard);

    return dx_scope_end(scope, mark) == DX_OK && is_added;
}

static dx_status add_hosts_guard(dx_scope *scope, dx_expr condition, dx_guard_kind kind,
                                 dx_text origin, const char *caller)
{
    if (dx_scope_is_usable(scope)) {
        dx_id node = dx_scope_argument(scope, condition, DX_TYPE_CONDITION, caller);
        dx_status code = kind == DX_GUARD_DECISION ? DX_MISS : DX_ERROR_REQUIREMENT;
        dx_guard guard = {.condition = node, .kind = kind, .code = code, .origin = origin};
        guard.axis = -1;
        dx_add_guard(scope, guard);
    }
    return dx_scope_status(scope);
}

dx_status dx_assume(dx_scope *scope, dx_expr condition)
{
    return add_hosts_guard(scope, condition, DX_GUARD_FACT, dx_string(NULL), __func__);
}

dx_status dx_require(dx_scope *scope, dx_expr condition, dx_text origin)
{
    return add_hosts_guard(scope, condition, DX_GUARD_REQUIREMENT, origin, __func__);
}

dx_status dx_add_decision(dx_scope *scope, dx_expr condition, dx_text origin)
{
    return add_hosts_guard(scope, condition, DX_GUARD_DECISION, origin, __func__);
}
