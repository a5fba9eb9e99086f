#include "onnx/inference/extensions.h"

/* Says whether the name was free. */
static bool declare_data_size(dxo_call *call, dx_expr symbol, dx_expr low, dx_expr high)
{
    dxo_extension *extension = call->inference->extension;
    dx_expr bound = dx_is_valid(high) ? high : dxo_number(call, INT64_MAX);
    dx_text name = {0};

    dx_get_name(call->cx, symbol, &name);
    dxo_check(call);
    if (dxo_table_find(&call->inference->symbol_names, name))
        return false;
    dx_add_data_size(call->scope, name, low, bound);

    dx_status status = dx_take_error(call->cx, &call->arena->trap->error);
    if (status == DX_ERROR_NAME)
        return false;
    if (status != DX_OK)
        dxo_escape(call->arena->trap);
    *dxo_recall(call, DXO_IS_DATA, symbol, DXO_NOT_KNOWN) = dxo_accept(call, symbol);
    if (extension) {
        dxo_data_declaration *declaration = dxo_allocate(call->arena, sizeof *declaration);

        *declaration = (dxo_data_declaration){symbol, low, high, NULL};
        if (extension->last_size)
            extension->last_size->next = declaration;
        else
            extension->first_size = declaration;
        extension->last_size = declaration;
    }
    return true;
}

dx_expr dxo_data_size(dxo_call *call, int64_t low, dx_expr high)
{
    const char *stem = call->node ? dxo_shown(call->arena, call->node->op->name) : "unknown";
    dx_expr symbol;

    high = dxo_simplify(call, high);
    do
        symbol = dx_symbol(
            call->cx, dxo_format(call->arena, "%s_%zu", stem, ++call->inference->data_size_count));
    while (!declare_data_size(call, symbol, dxo_number(call, low), high));
    return symbol;
}

typedef struct supposition {
    dxo_call *call;
    dxo_extension *extension;
    void (*step)(void *argument);
    void *argument;
} supposition;

static void run_and_keep_requirements(void *argument)
{
    const supposition *job = argument;
    dxo_call *call = job->call;
    dxo_extension *extension = job->extension;

    dx_assume(call->scope, extension->premise);
    dxo_check(call);

    size_t first = dx_guard_count(call->scope);
    job->step(job->argument);
    extension->requirement_count = dx_guard_count(call->scope) - first;
    extension->requirements = DXO_NEW(call->arena, dxo_requirement, extension->requirement_count);
    for (size_t i = 0; i < extension->requirement_count; i++) {
        dx_text origin;
        dx_expr condition = dx_get_guard(call->scope, first + i, NULL, &origin);

        extension->requirements[i] =
            (dxo_requirement){condition, dxo_safe_text(call->arena, origin)};
    }
    dxo_check(call);
}

dxo_extension *dxo_suppose(dxo_call *call, dx_expr premise, void (*step)(void *argument),
                           void *argument)
{
    dxo_inference *inference = call->inference;
    dxo_extension *extension = DXO_NEW(call->arena, dxo_extension, 1);
    int depth = inference->depth;

    dxo_check(call);
    dx_push(call->scope);
    dxo_check(call);
    *extension = (dxo_extension){.outer = inference->extension, .premise = premise};
    inference->extension = extension;

    bool has_run = dxo_attempt(call->arena->trap, run_and_keep_requirements,
                               &(supposition){call, extension, step, argument});
    dx_pop(call->scope);
    extension->is_closed = true;
    inference->extension = extension->outer;
    inference->depth = depth;
    if (!has_run && !dxo_is_refusal(call))
        dxo_escape(call->arena->trap);
    inference->exit = DXO_FAILED;
    return has_run ? extension : NULL;
}

void dxo_require_if(dxo_call *call, dx_expr premise, dxo_requirement requirement)
{
    dxo_call inner = *call;

    if (dxo_proves(call, premise))
        premise = dx_boolean(call->cx, true);
    inner.origin = requirement.origin;
    dxo_require(&inner,
                dxo_or(call, dxo_simplify(call, dxo_not(call, premise)), requirement.condition),
                "a requirement of its subgraph never holds");
}

void dxo_adopt(dxo_call *call, const dxo_extension *extension)
{
    dx_expr premise = extension->premise, zero = dxo_number(call, 0);

    for (const dxo_data_declaration *size = extension->first_size; size; size = size->next)
        declare_data_size(call, size->symbol, zero,
                          dxo_simplify(call, dxo_select(call, premise, size->high, zero)));
    for (size_t i = 0; i < extension->requirement_count; i++)
        dxo_require_if(call, premise, extension->requirements[i]);
}

bool dxo_uses_data_of(dxo_call *call, const dxo_extension *extension, dx_expr e)
{
    dxo_list symbols = extension->first_size ? dxo_symbols_in(call, e) : (dxo_list){0};

    for (size_t i = 0; i < symbols.count; i++)
        for (const dxo_data_declaration *size = extension->first_size; size; size = size->next)
            if (dx_is_same(size->symbol, symbols.at[i]))
                return true;
    return false;
}

bool dxo_decide(dxo_call *call, dx_expr condition)
{
    dx_expr opposite = dxo_not(call, condition);

    dxo_check(call);
    dxo_note_use(call, condition);
    for (const dxo_extension *open = call->inference->extension; open; open = open->outer)
        if (dx_is_same(open->premise, condition) || dx_is_same(open->premise, opposite))
            return dx_is_same(open->premise, condition);
    if (dxo_proves(call, condition))
        return true;
    if (dxo_proves(call, opposite))
        return false;
    call->inference->undecided = condition;
    call->inference->exit = DXO_UNDECIDED;
    dxo_escape(call->arena->trap);
}

dx_expr dxo_data_condition(dxo_call *call)
{
    return dxo_equals(call, dxo_data_size(call, 0, dxo_number(call, 1)), 1);
}

dx_expr dxo_local_variable(dxo_call *call, dx_expr high)
{
    dxo_extension *extension = call->inference->extension;
    dx_expr symbol = dxo_data_size(call, 0, high);

    extension->first_size = extension->last_size = NULL;
    return symbol;
}
