/* A runtime acts on written shapes, so they may rest only on what the written model enforces. Where
 * inference assumed more, saving infers again. */
#include <dimexpr/dimexpr.h>

#include "onnx/passes/model.h"

/* Whether a name, such as `k` or `k[0]`, stands for an element of an input. */
static bool names_an_element(const dxo_model *model, dx_text name)
{
    const char *bracket = memchr(name.data, '[', name.length);
    const dxo_variable *input = dxo_table_find(&model->names, name);

    if (bracket && !input)
        input = dxo_table_find(&model->names, (dx_text){name.data, (size_t)(bracket - name.data)});
    return input && input->index < model->graph->input_count;
}

void dxo_note_assumptions(dx_onnx_model *model)
{
    const dxo_graph *graph = model->graphs.graph;
    dxo_assumptions *assumed = &model->assumed;

    *assumed =
        (dxo_assumptions){.has_facts = model->facts.count + dx_guard_count(model->scope) > 0};
    for (size_t i = 0; i < graph->input_count; i++)
        assumed->has_elements |= graph->inputs[i]->is_overridable;
    for (size_t i = 0; i < dx_variable_count(model->scope); i++) {
        dxo_bound_axis axis = {.symbol = dx_get_variable(model->scope, i)};
        dx_text name;

        if (!dx_get_name(model->cx, axis.symbol, &name))
            continue;
        if (names_an_element(&model->graphs, name))
            assumed->has_elements = true;
        else if (dx_get_constant(model->cx, dx_lower(model->scope, axis.symbol), &axis.size) &&
                 axis.size >= 0)
            DXO_PUSH(&model->results_arena, &assumed->axes, axis);
    }
}

static dx_status give_nothing(void *state, dx_onnx_node *node, dx_context *cx, dx_scope *scope)
{
    (void)state, (void)node, (void)cx, (void)scope;
    return DX_OK;
}

typedef struct open_inference {
    dx_onnx_model *model;
    dx_scope *scope;
    dxo_results results;
} open_inference;

/* A host's function is not asked, since it may count on the assumptions, or on the host's scope. */
static void infer_without_assumptions(void *argument)
{
    open_inference *job = argument;
    dx_onnx_model *model = job->model;
    const dxo_assumptions *assumed = &model->assumed;
    unsigned flags = (model->flags & DX_ONNX_TRUST_DECLARED) | DXO_AS_LAX_AS_RUNTIME |
                     (assumed->has_elements ? DXO_OPEN_DEFAULTS : 0);
    dxo_request request = dxo_request_for(model, job->scope, flags);
    dxo_user_rule *rules = DXO_NEW(&model->results_arena, dxo_user_rule, model->user_rules.count);

    for (size_t i = 0; i < model->user_rules.count; i++) {
        rules[i] = model->user_rules.items[i];
        rules[i].function = rules[i].function ? give_nothing : NULL;
    }
    request.user_rules = rules;
    request.fact_count = model->checks_facts ? request.fact_count : 0;
    for (size_t i = 0; i < assumed->axes.count; i++)
        dx_bind_symbol(job->scope, assumed->axes.items[i].symbol, assumed->axes.items[i].size);
    dxo_infer(&model->results_arena, &request, &job->results);
}

void dxo_drop_assumptions(dx_onnx_model *model)
{
    bool assumes_more = model->assumed.has_elements || model->results.is_strict ||
                        (model->assumed.has_facts && !model->checks_facts);

    if (!assumes_more || model->open_results.values)
        return;

    open_inference job = {model, .scope = dx_scope_new(model->cx)};
    bool is_inferred = job.scope && dxo_attempt(&model->trap, infer_without_assumptions, &job);

    dx_scope_free(job.scope);
    dx_take_error(model->cx, job.scope ? NULL : &model->trap.error);
    if (!is_inferred)
        dxo_escape(&model->trap);
    model->open_results = job.results;
}
