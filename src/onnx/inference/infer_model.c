/* dx_onnx_infer, and what it leaves for the host to read. */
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
    dx_expr shape = shape_of(variable->value);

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
    inference->data_size_count = inference->visits = 0;
}

static void infer_model(void *argument)
{
    inference_job *job = argument;
    dxo_call *call = &job->call;
    const dxo_graph *graph = call->inference->model->graph;

    dxo_check(call);
    if (graph->opset != 0 && (graph->opset < DXO_FIRST_OPSET || graph->opset > DXO_LAST_OPSET))
        dxo_warn(call, dxo_format(call->arena,
                                  "the model has opset %lld, and the rules are those of %d to %d",
                                  (long long)graph->opset, DXO_FIRST_OPSET, DXO_LAST_OPSET));
    call->inference->is_parameter = DXO_NEW(call->arena, bool, graph->input_count);
    if (dxo_may_have_parameters(graph))
        survey_parameters(call);
    infer_graph(call);
    for (size_t i = 0; i < graph->variable_count; i++) {
        dxo_variable *variable = &graph->variables[i];

        variable->value = settled(call, variable->value);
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

dx_status dx_onnx_infer(dx_onnx_model *model, dx_scope *scope, unsigned flags, dx_error *error)
{
    dx_context *cx = dx_scope_context(scope);

    if (!model || !scope)
        return dxo_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_infer needs a model and a scope");
    if (flags & ~DX_ONNX_ALL_TENSORS)
        return dxo_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_infer has no flag %#x",
                             flags & ~DX_ONNX_ALL_TENSORS);

    dxo_inference inference = {.model = model};
    inference_job job = {
        .call = {.inference = &inference, .arena = &model->results, .cx = cx, .scope = scope},
        .flags = flags};

    dxo_free_arena(&model->results);
    model->cx = NULL;
    model->warning_count = 0;
    if (!dxo_attempt(&model->trap, infer_model, &job)) {
        dx_take_error(cx, NULL);
        return dxo_hand_over(&model->trap, error);
    }
    model->cx = cx;
    return DX_OK;
}

size_t dx_onnx_tensor_count(const dx_onnx_model *model)
{
    return model ? model->graph->variable_count : 0;
}

dx_onnx_tensor dx_onnx_tensor_at(const dx_onnx_model *model, size_t index)
{
    if (index >= dx_onnx_tensor_count(model))
        return (dx_onnx_tensor){0};

    const dxo_variable *variable = &model->graph->variables[index];
    return dxo_public_tensor(variable->name, model->cx ? variable->value : NULL);
}

bool dx_onnx_find_tensor(const dx_onnx_model *model, dx_text name, size_t *index)
{
    const dxo_variable *variable = model ? dxo_table_find(&model->names, name) : NULL;

    if (variable && index)
        *index = variable->index;
    return variable != NULL;
}

size_t dx_onnx_warning_count(const dx_onnx_model *model)
{
    return model ? model->warning_count : 0;
}

dx_text dx_onnx_warning(const dx_onnx_model *model, size_t index)
{
    return index < dx_onnx_warning_count(model) ? model->warnings[index] : dx_string("");
}
