/* The key of an expression is the node that spells its normal form alone. */
#include <dimexpr/trace.h>

#include "expr/print.h"
#include "scope/lower.h"
#include "simplifier/spell.h"
#include "simplifier/summary.h"

static dx_id key_of_scalar(dx_scope *scope, dx_id lowered)
{
    dx_workspace workspace;
    dx_spelling *spelling;

    if (dx_node_count(scope->cx, lowered) == 0 || dx_is_variable(scope->cx, lowered))
        return lowered;
    dx_workspace_begin(&workspace, scope, DX_ASSUME_NOTHING);
    dx_ignore_below(&workspace, lowered);
    if (dx_node_type(scope->cx, lowered) == DX_TYPE_CONDITION) {
        const dx_condition *form = dx_normal_condition(&workspace, lowered);
        spelling = form ? dx_spell_condition(&workspace, form) : NULL;
    } else {
        const dx_polynomial *form = dx_normal_polynomial(&workspace, lowered);
        spelling = dx_spell_polynomial(&workspace, form);
    }
    dx_id key = spelling ? dx_build_spelling(&workspace, spelling) : lowered;
    dx_workspace_close(&workspace);
    return key;
}

static dx_id key_of(dx_scope *scope, dx_id lowered)
{
    dx_context *cx = scope->cx;
    dx_id keys[DX_MAX_RANK];

    if (!dx_is_list_node(cx, lowered))
        return key_of_scalar(scope, lowered);
    for (uint32_t i = 0; i < dx_node_count(cx, lowered); i++)
        keys[i] = key_of_scalar(scope, dx_node_operand(cx, lowered, i));
    return dx_make(cx, DX_KIND_LIST, keys, dx_node_count(cx, lowered));
}

static dx_id key_of_written(dx_scope *scope, dx_id node)
{
    if (!node)
        return 0;
    if (dx_node_type(scope->cx, node) == DX_TYPE_FRACTION)
        return dx_fail(scope->cx, DX_ERROR_TYPE, "`%s` has no key: it need not be a whole number",
                       dx_brief(scope->cx, node).text);
    dx_id key = key_of(scope, dx_lower_node(scope, node));
    return dx_failed(scope->cx) ? 0 : key;
}

uint64_t dx_key(dx_scope *scope, dx_expr e)
{
    return key_of_written(scope, dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__));
}

dx_expr dx_canonical(dx_scope *scope, dx_expr e)
{
    dx_id key = key_of_written(scope, dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__));
    return key ? dx_wrap(scope->cx, key) : (dx_expr){0};
}
