/* Inferring a whole model, and what the host sees of a value. */
#include "onnx/engine/inference.h"
#include "onnx/engine/signatures.h"

dx_onnx_tensor dxo_public_tensor(dx_text name, const dxo_value *value)
{
    return (dx_onnx_tensor){.name = name,
                            .shape = value ? value->shape : DXO_NOT_KNOWN,
                            .element_type = value ? value->type : 0,
                            .is_sequence = value && value->kind == DXO_SEQUENCE};
}

/* Later requirements may have ruled out a case. */
static const dxo_value *settled(dxo_call *call, const dxo_value *value)
{
    while (value && value->kind == DXO_CHOICE) {
        bool is_first = dxo_proves(call, value->condition);

        if (!is_first && !dxo_proves(call, dxo_not(call, value->condition)))
            break;
        value = value->cases[is_first ? 0 : 1];
    }
    return value;
}

typedef struct declared_outputs {
    dxo_table names;
    dx_expr unknown; /* the one size that stands for every output without a shape */
} declared_outputs;

static void declare_output(dxo_call *call, declared_outputs *outputs, const dxo_variable *variable)
{
    const dxo_value *value = call->engine->results->values[variable->id];
    dx_expr shape = value ? value->shape : DXO_NOT_KNOWN;

    if (!dx_is_valid(shape) && !dx_is_valid(outputs->unknown))
        outputs->unknown = dxo_data_size(call, 0, DXO_NOT_KNOWN);
    dx_add_output(call->scope, dxo_claim_name(call, &outputs->names, variable->name),
                  dx_is_valid(shape) ? shape : outputs->unknown);
}

static void declare_outputs(dxo_call *call, const dxo_graph *graph, unsigned flags)
{
    bool wants_any = !(flags & DX_ONNX_NO_OUTPUTS);
    bool wants_all = wants_any && flags & DX_ONNX_ALL_TENSORS;
    const dxo_value **values = call->engine->results->values;
    declared_outputs outputs = {0};

    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];

        call->engine->results->values_when_made[variable->id] = values[variable->id];
        values[variable->id] = settled(call, values[variable->id]);
        if (wants_all && variable->producer)
            declare_output(call, &outputs, variable);
    }
    for (size_t i = 0; wants_any && i < graph->output_count; i++)
        if (!(wants_all && graph->outputs[i]->producer))
            declare_output(call, &outputs, graph->outputs[i]);
}

static void warn_of_opsets(dxo_call *call, const dxo_graph *graph)
{
    for (const dxo_domain *const *next = call->engine->request->domains; *next; next++) {
        const dxo_domain *domain = *next;
        int64_t opset = dxo_opset_of(graph, dx_string(domain->name));

        if (opset != 0 && (opset < domain->first_opset || opset > domain->last_opset))
            dxo_warn(call, dxo_format(call->arena,
                                      "the model has opset %" PRId64
                                      "%s%s, and the rules are those of %" PRId64 " to %" PRId64,
                                      opset, *domain->name ? " of " : "", domain->name,
                                      domain->first_opset, domain->last_opset));
    }
}

/* A fact would hide from the survey that a parameter is used. For a model that is written, a
 * parameter or a fixed axis may have no name, and a fact on it is then not assumed. */
static void assume_hosts_facts(dxo_call *call)
{
    const dxo_request *request = call->engine->request;

    for (size_t i = 0; i < request->fact_count && !call->engine->is_surveying; i++) {
        dx_parse_statements(call->scope, request->facts[i]);
        if (request->flags & (DXO_OPEN_DEFAULTS | DXO_AS_LAX_AS_RUNTIME))
            dxo_catch(call, DX_ERROR_NAME);
        dxo_check(call);
    }
}

/* One pass over the model, which keeps of an earlier one only what the inputs are. */
static void infer_graph(void *argument)
{
    dxo_call *call = argument;
    dxo_engine *engine = call->engine;
    const dxo_model *model = engine->request->model;

    *engine->results = (dxo_results){
        .values = DXO_NEW(call->arena, const dxo_value *, model->variable_count),
        .values_when_made = DXO_NEW(call->arena, const dxo_value *, model->variable_count),
        .guard_count_after = DXO_NEW(call->arena, size_t, model->node_count),
        .is_disputed = DXO_NEW(call->arena, bool, model->node_count),
        .has_disputed_ranks = DXO_NEW(call->arena, bool, model->node_count),
        .has_dead_branch = DXO_NEW(call->arena, bool, model->node_count)};
    engine->said = engine->finished = engine->axis_sizes = call->reasoning->symbol_names =
        (dxo_table){0};
    call->reasoning->is_for_editing = engine->request->visit && !engine->is_surveying;
    engine->visits = call->reasoning->data_size_count = 0;
    warn_of_opsets(call, model->graph);
    dxo_declare_inputs(call);
    assume_hosts_facts(call);
    dxo_run_graph(call, model->graph, NULL);
}

/* A mistake in one is an error even if the model does not use its operator. */
static void read_user_signatures(dxo_call *call)
{
    const dxo_request *request = call->engine->request;

    for (size_t i = 0; i < request->model->operator_count; i++) {
        const dxo_user_rule *rule = &request->user_rules[i];
        dxo_method *method = &call->engine->methods[i];

        if (rule->function || !rule->op)
            continue;

        dx_text name = dxo_operator_name(call->arena, rule->op);
        method->signature = dxo_read_signature(call->arena, name, rule->signature);
        dxo_check_signature(call, name, method->signature);
    }
}

void dxo_infer(dxo_arena *arena, const dxo_request *request, dxo_results *results)
{
    const dxo_model *model = request->model;
    dxo_reasoning *reasoning = DXO_NEW(arena, dxo_reasoning, 1);
    dxo_engine engine = {request, results,
                         .methods = DXO_NEW(arena, dxo_method, model->operator_count),
                         .inputs = DXO_NEW(arena, dxo_input_facts, model->graph->input_count),
                         .is_free_of_data = DXO_NEW(arena, bool, model->variable_count)};
    dxo_call call = {arena, dx_scope_context(request->scope), request->scope, reasoning,
                     .engine = &engine};

    reasoning->extension = DXO_NEW(arena, dxo_extension, 1);
    dxo_check(&call);
    read_user_signatures(&call);
    /* A first pass has every small integer input as a parameter, to see whose values matter. A
     * refusal only ends that search: the real pass will meet it, if it is one. */
    engine.is_surveying =
        !(request->flags & DXO_OPEN_DEFAULTS) && dxo_may_have_parameters(model->graph);
    if (engine.is_surveying)
        dxo_suppose(&call, dx_boolean(call.cx, true), infer_graph, &call);
    engine.is_surveying = false;
    infer_graph(&call);
    declare_outputs(&call, model->graph, request->flags);
    results->reasoning = reasoning;
    results->guard_count = dx_guard_count(request->scope);
    dxo_check(&call);
}

dx_expr dxo_public_elements(dxo_arena *arena, dx_scope *scope, const dxo_results *results,
                            const dxo_value *value)
{
    dxo_call call = {arena, dx_scope_context(scope), scope, .reasoning = results->reasoning};
    dx_expr simplified[DX_MAX_RANK];
    size_t count;

    if (!dxo_is_small(&call, value, &count) || count > DX_MAX_RANK)
        return DXO_NOT_KNOWN;

    /* What is stored is decoded into the arena, so that is done only once. */
    dx_expr known = DXO_NOT_KNOWN;
    dx_expr *list =
        value->elements ? &known : dxo_recall_for(&call, (dxo_question)dxo_public_elements, value);
    dxo_list elements = dx_is_valid(*list) ? (dxo_list){0} : dxo_elements(&call, value);

    for (size_t i = 0; i < elements.count; i++)
        simplified[i] = dxo_simplify(&call, elements.at[i]);
    if (elements.at)
        *list = dxo_pack(&call, (dxo_list){simplified, count});
    return *list;
}
