#include "algebra/prove.h"

#include "algebra/form.h"
#include "algebra/lower.h"

static dx_truth truth_of_form(const dx_condition *form)
{
    if (!form || form->kind > DX_CONDITION_TRUE)
        return DX_UNKNOWN;
    return form->kind == DX_CONDITION_TRUE ? DX_TRUE : DX_FALSE;
}

dx_truth dx_decide_lowered(dx_scope *scope, dx_id condition, unsigned tries)
{
    dx_context *cx = scope->cx;
    dx_workspace workspace;

    if (tries & DX_AS_GUARD)
        condition = dx_holds(cx, condition);
    if (!condition || dx_failed(cx))
        return DX_UNKNOWN;
    if (dx_node_kind(cx, condition) == DX_KIND_BOOLEAN)
        return dx_node_value(cx, condition) ? DX_TRUE : DX_FALSE;

    dx_workspace_open(&workspace, scope, &condition, 1);
    dx_truth truth = truth_of_form(dx_normal_condition(&workspace, condition));
    dx_workspace_close(&workspace);
    return dx_failed(cx) ? DX_UNKNOWN : truth;
}

bool dx_is_proved(dx_scope *scope, dx_id condition)
{
    return dx_decide_lowered(scope, dx_lower_node(scope, condition), DX_TRY_TRUE) == DX_TRUE;
}

dx_truth dx_settle(dx_scope *scope, dx_id condition)
{
    dx_id lowered = dx_lower_node(scope, condition);
    dx_truth truth = dx_decide_lowered(scope, lowered, DX_TRY_TRUE | DX_TRY_FALSE);

    if (truth == DX_UNKNOWN ||
        dx_decide_lowered(scope, dx_has_value(scope->cx, lowered), DX_TRY_TRUE) != DX_TRUE)
        return DX_UNKNOWN;
    return truth;
}

dx_interval dx_bound_node(dx_scope *scope, dx_id node)
{
    dx_id lowered = dx_lower_node(scope, node);
    dx_workspace workspace;

    if (!lowered)
        return DX_ANY_INTEGER;
    dx_workspace_open(&workspace, scope, &lowered, 1);
    const dx_polynomial *form = dx_normal_polynomial(&workspace, lowered);
    dx_interval range = form ? dx_polynomial_range(&workspace, form) : DX_ANY_INTEGER;
    dx_workspace_close(&workspace);
    return range;
}

void dx_prove_with_points(dx_scope *scope, dx_id condition, dx_proof *proof)
{
    dx_id lowered = dx_lower_node(scope, condition);

    proof->truth = dx_decide_lowered(scope, lowered, DX_TRY_TRUE | DX_TRY_FALSE);
}
