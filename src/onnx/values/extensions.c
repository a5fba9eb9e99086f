#include "onnx/values/extensions.h"

typedef struct supposition {
    dxo_call *call;
    void (*step)(void *argument);
    void *argument;
} supposition;

/* The facts among the guards are the bounds of data-dependent sizes. */
void dxo_collect_requirements(dxo_call *call, size_t first)
{
    for (size_t i = first; i < dx_guard_count(call->scope); i++) {
        dx_guard_kind kind;
        dx_text origin;
        dx_expr condition = dx_get_guard(call->scope, i, &kind, &origin);

        dxo_check(call);
        if (kind != DX_GUARD_FACT)
            DXO_PUSH(call->arena, &call->reasoning->extension->requirements,
                     (dxo_requirement){condition, dxo_safe_text(call->arena, origin)});
    }
}

static void run_under_premise(void *argument)
{
    const supposition *job = argument;
    dxo_call *call = job->call;

    dx_assume(call->scope, call->reasoning->extension->premise);
    dxo_check(call);

    size_t first = dx_guard_count(call->scope);
    job->step(job->argument);
    dxo_collect_requirements(call, first);
}

dxo_extension *dxo_suppose(dxo_call *call, dx_expr premise, void (*step)(void *argument),
                           void *argument)
{
    dxo_reasoning *reasoning = call->reasoning;
    dxo_extension *extension = DXO_NEW(call->arena, dxo_extension, 1);

    dxo_check(call);
    dx_push(call->scope);
    dxo_check(call);
    *extension = (dxo_extension){.outer = reasoning->extension, .premise = premise};
    reasoning->extension = extension;

    bool has_run =
        dxo_attempt(call->arena->trap, run_under_premise, &(supposition){call, step, argument});
    dx_pop(call->scope);
    extension->is_closed = true;
    reasoning->extension = extension->outer;
    if (!has_run && !dxo_is_refusal(call))
        dxo_escape(call->arena->trap);
    reasoning->exit = DXO_FAILED;
    return has_run ? extension : NULL;
}

void dxo_adopt(dxo_call *call, const dxo_extension *extension)
{
    dx_expr premise = extension->premise, zero = dxo_number(call, 0);
    dxo_call inner = *call;

    for (uint32_t i = 0; i < extension->data_sizes.count; i++) {
        dxo_data_declaration size = extension->data_sizes.items[i];

        size.low = zero;
        size.high = dxo_simplify(call, dxo_select(call, premise, size.high, zero));
        dxo_declare_data_size(call, size);
    }
    for (uint32_t i = 0; i < extension->requirements.count; i++) {
        dxo_requirement needed = extension->requirements.items[i];
        dx_expr is_skipped = dxo_proves(call, premise) ? dx_boolean(call->cx, false)
                                                       : dxo_simplify(call, dxo_not(call, premise));

        inner.origin = needed.origin;
        dxo_require(&inner, dxo_or(call, is_skipped, needed.condition),
                    "a requirement of its subgraph never holds");
    }
}

bool dxo_uses_data_of(dxo_call *call, const dxo_extension *extension, dx_expr e)
{
    dxo_list symbols =
        extension->data_sizes.count > 0 ? dxo_find(call, e, DX_KIND_SYMBOL) : DXO_SCALAR;

    for (size_t i = 0; i < symbols.count; i++)
        for (uint32_t k = 0; k < extension->data_sizes.count; k++)
            if (dx_is_same(extension->data_sizes.items[k].symbol, symbols.at[i]))
                return true;
    return false;
}
