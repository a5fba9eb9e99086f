#include "onnx/passes/data_bounds.h"

#include <dimexpr/trace.h>

#include "onnx/values/scope_questions.h"

static dx_expr adopted(const dxo_data_bounds *bounds, dx_expr e)
{
    return dx_adopt(bounds->scope, bounds->model->scope, e, 0);
}

static void assume_guards(dxo_data_bounds *bounds, dxo_call *call, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        dx_expr condition = dx_get_guard(call->scope, i, NULL, NULL);

        if (dxo_depends_on_data(call, condition))
            dx_assume(bounds->scope, adopted(bounds, condition));
    }
}

/* The host's own facts hold from the start, and may name any size. So all are declared at once,
 * each with a range that is never empty and so says nothing of the sizes before it. */
static void open_scope(dxo_data_bounds *bounds, dxo_call *call)
{
    const dxo_extension *outermost = call->reasoning->extension;

    bounds->scope = dx_scope_new(call->cx);
    for (uint32_t i = 0; i < outermost->data_sizes.count; i++) {
        dxo_data_declaration size = outermost->data_sizes.items[i];
        dx_expr high = dx_is_valid(size.high)
                           ? adopted(bounds, dx_max(call->cx, size.low, size.high))
                           : dx_constant(call->cx, INT64_MAX);
        dx_text name = {0};

        dx_get_name(call->cx, size.symbol, &name);
        dx_add_data_size(bounds->scope, name, size.low, high);
    }
    assume_guards(bounds, call, bounds->model->results.guard_count, dx_guard_count(call->scope));
}

dx_scope *dxo_scope_after(dxo_data_bounds *bounds, const dxo_node *node, dx_expr e)
{
    dx_onnx_model *model = bounds->model;
    dxo_call call = {&model->results_arena, model->cx, model->scope,
                     .reasoning = model->results.reasoning};
    size_t end = model->results.guard_count_after[node->id];

    if (!dxo_depends_on_data(&call, e))
        return model->scope;
    if (!bounds->scope)
        open_scope(bounds, &call);
    assume_guards(bounds, &call, bounds->guard_count, end);
    bounds->guard_count = end;
    adopted(bounds, e); /* for the signs of its parameters */
    dxo_check(&call);
    return bounds->scope;
}
