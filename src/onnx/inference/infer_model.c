/* Inferring a whole model, and what the host sees of a value. */
#include "onnx/inference/extensions.h"
#include "onnx/rules/rules.h"

/* A shape as the core has it; not known for a sequence or an unknown rank. */
static dx_expr shape_of(const dxo_value *value)
{
    return value ? value->shape : DXO_NOT_KNOWN;
}

dx_onnx_tensor dxo_public_tensor(dx_text name, const dxo_value *value)
{
    return (dx_onnx_tensor){.name = name,
                            .shape = shape_of(value),
                            .element_type = value ? value->type : 0,
                            .is_sequence = value && value->kind == DXO_SEQUENCE};
}

typedef struct inference_job {
    dxo_call call;
    unsigned flags;
    dxo_table output_names;
    dx_expr unknown; /* the one size that stands for every output without a shape */
} inference_job;

/* Later requirements may have ruled out a case. */
static const dxo_value *settled(dxo_call *call, const dxo_value *value)
{
    while (value && value->kind == DXO_CHOICE) {
        bool is_first = dxo_proves(call, value->condition);

        if (!is_first && !dxo_proves(call, dxo_not(call, value->condition)))
            break;
        value = value->parts[is_first ? 0 : 1];
    }
    return value;
}

static void declare_output(inference_job *job, const dxo_variable *variable)
{
    dxo_call *call = &job->call;
    dx_expr shape = shape_of(DXO_VALUE(call, variable));

    if (!dx_is_valid(shape) && !dx_is_valid(job->unknown))
        job->unknown = dxo_data_size(call, 0, DXO_NOT_KNOWN);
    dx_add_output(call->scope, dxo_claim_name(call, &job->output_names, variable->name),
                  dx_is_valid(shape) ? shape : job->unknown);
}

static void infer_graph(void *argument)
{
    dxo_call *call = argument;

    dxo_declare_inputs(call);
    dxo_run_graph(call, call->inference->model->graph, NULL);
}

/* Infers with every small integer input as a parameter, to see whose values matter. A refusal
 * only ends the search: the real pass will meet it, if it is one. */
static void survey_parameters(dxo_call *call)
{
    dxo_inference *inference = call->inference;

    inference->is_surveying = true;
    dxo_suppose(call, dx_boolean(call->cx, true), infer_graph, call);
    inference->is_surveying = false;
    inference->symbol_names = (dxo_table){0};
    memset(inference->results->values, 0, inference->model->variable_count * sizeof(dxo_value *));
    inference->data_size_count = inference->visits = 0;
}

void dxo_infer(dxo_arena *arena, const dxo_request *request, dxo_results *results)
{
    const dxo_model *model = request->model;
    const dxo_graph *graph = model->graph;
    dxo_inference inference = {
        model, request, results,
        .standards = DXO_NEW(arena, const dxo_standard_operator *, model->operator_count)};
    inference_job whole = {.call = {.inference = &inference,
                                    .arena = arena,
                                    .cx = dx_scope_context(request->scope),
                                    .scope = request->scope},
                           .flags = request->flags};
    inference_job *job = &whole;
    dxo_call *call = &job->call;

    results->values = DXO_NEW(arena, const dxo_value *, model->variable_count);
    results->is_disputed = DXO_NEW(arena, bool, model->node_count);
    dxo_check(call);
    if (graph->opset != 0 && (graph->opset < DXO_FIRST_OPSET || graph->opset > DXO_LAST_OPSET))
        dxo_warn(call, dxo_format(call->arena,
                                  "the model has opset %lld, and the rules are those of %d to %d",
                                  (long long)graph->opset, DXO_FIRST_OPSET, DXO_LAST_OPSET));
    call->inference->is_parameter = DXO_NEW(call->arena, bool, graph->input_count);
    if (dxo_may_have_parameters(graph))
        survey_parameters(call);
    infer_graph(call);
    for (size_t i = 0; i < graph->variables.count; i++) {
        dxo_variable *variable = graph->variables.items[i];

        DXO_VALUE(call, variable) = settled(call, DXO_VALUE(call, variable));
        if (job->flags & DX_ONNX_ALL_TENSORS && variable->producer)
            declare_output(job, variable);
    }
    for (size_t i = 0; i < graph->output_count; i++) {
        const dxo_variable *output = graph->outputs[i];

        if (!(job->flags & DX_ONNX_ALL_TENSORS && output->producer))
            declare_output(job, output);
    }
    dxo_check(call);
}

dx_expr dxo_public_elements(dxo_arena *arena, dx_scope *scope, const dxo_value *value)
{
    dxo_inference inference = {0};
    dxo_call call = {&inference, arena, dx_scope_context(scope), .scope = scope};
    dxo_list elements = dxo_integer_bits(value->type) ? dxo_elements(&call, value) : (dxo_list){0};

    if (!elements.at || elements.count > DX_MAX_RANK)
        return DXO_NOT_KNOWN;

    dx_expr *simplified = dxo_copy(&call, elements);
    for (size_t i = 0; i < elements.count; i++) {
        if (!dx_is_valid(simplified[i]))
            return DXO_NOT_KNOWN;
        simplified[i] = dx_simplify(scope, simplified[i]);
    }

    dx_expr list = dx_list(call.cx, simplified, elements.count);
    dxo_check(&call);
    return list;
}
