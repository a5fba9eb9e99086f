/* dx_onnx_find_buffers, and dx_onnx_plan, which makes their plan the scope's outputs. */
#include <dimexpr/trace.h>

#include "onnx/engine/inference.h"
#include "onnx/passes/buffers.h"

typedef struct memory_request {
    dx_onnx_model *model;
    unsigned flags;
    bool wants_plan;
    const dx_plan_options *options;
    dxo_arena scratch;
    dxo_data_bounds bounds;
    dx_onnx_memory memory;
} memory_request;

/* A size that no run knows. It is signed, so that a host that must give it can give -1. */
static dx_expr declare_unplaced(dxo_call *call)
{
    dxo_table tried = {0};
    dx_text name;

    do
        name = dxo_claim_name(call, &tried, dx_string("unplaced"));
    while (dx_is_valid(dx_find_name(call->scope, name, NULL)));
    return dx_add_data_size(call->scope, name, dx_constant(call->cx, INT64_MIN),
                            dx_constant(call->cx, INT64_MAX));
}

static void declare_offsets(dxo_call *call, const dxo_graph *graph, const dx_onnx_memory *memory,
                            dx_onnx_place *places)
{
    dxo_table names = {0};
    dx_expr unplaced = {0};

    dx_add_output(call->scope, dxo_claim_name(call, &names, dx_string("arena")), memory->arena);
    for (size_t i = 0; i < graph->variables.count; i++) {
        size_t buffer = places[i].buffer;
        bool has_place = buffer < memory->buffer_count && dx_is_valid(memory->offsets[buffer]);

        if (buffer == DX_ONNX_OUTSIDE)
            continue;
        if (!has_place && !dx_is_valid(unplaced))
            unplaced = declare_unplaced(call);
        places[i].output = dx_scope_output_count(call->scope);
        dx_add_output(call->scope, dxo_claim_name(call, &names, graph->variables.items[i]->name),
                      has_place ? memory->offsets[buffer] : unplaced);
    }
}

static void find_memory(void *argument)
{
    memory_request *job = argument;
    dx_onnx_model *model = job->model;
    dx_onnx_memory *memory = &job->memory;
    dxo_reasoning reasoning = {0};
    dxo_call call = {&job->scratch, model->cx, model->scope, .reasoning = &reasoning};
    dx_onnx_place *places =
        dxo_find_buffers(&job->bounds, &job->scratch, job->flags & DX_ONNX_IN_PLACE, memory);

    dxo_check(&call);
    memory->weight_bytes = dxo_weight_bytes(&model->graphs, &job->scratch);
    if (!job->wants_plan)
        return;

    dx_expr *offsets = DXO_NEW(&model->results_arena, dx_expr, memory->buffer_count);

    memory->arena =
        dx_plan_memory(model->scope, memory->buffers, memory->buffer_count, job->options, offsets);
    memory->offsets = offsets;
    dxo_check(&call);
    declare_offsets(&call, model->graphs.graph, memory, places);
    dxo_check(&call);
}

static dx_status serve_memory(memory_request job, dx_onnx_memory *memory, dx_error *error)
{
    const char *name = job.wants_plan ? "dx_onnx_plan" : "dx_onnx_find_buffers";
    dx_onnx_model *model = job.model;

    if (memory)
        *memory = (dx_onnx_memory){0};
    if (!model || !model->scope)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "%s needs a model that is inferred", name);
    if (job.flags & ~DX_ONNX_IN_PLACE)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "%s has no flag %#x", name,
                            job.flags & ~DX_ONNX_IN_PLACE);
    job.scratch = (dxo_arena){dx_arena_on(&model->memory), &model->trap};
    job.bounds.model = model;

    dx_status status = dxo_serve(model, find_memory, &job, error);

    dx_scope_free(job.bounds.scope);
    dx_arena_free(&job.scratch.base);
    if (status != DX_OK)
        dx_take_error(model->cx, NULL);
    else if (memory)
        *memory = job.memory;
    return status;
}

dx_status dx_onnx_find_buffers(dx_onnx_model *model, unsigned flags, dx_onnx_memory *memory,
                               dx_error *error)
{
    return serve_memory((memory_request){.model = model, .flags = flags}, memory, error);
}

dx_status dx_onnx_plan(dx_onnx_model *model, unsigned flags, const dx_plan_options *options,
                       dx_onnx_memory *memory, dx_error *error)
{
    return serve_memory((memory_request){model, flags, true, .options = options}, memory, error);
}

typedef struct node_description {
    dx_onnx_model *model;
    size_t index;
    dx_text text;
} node_description;

static void describe_node(void *argument)
{
    node_description *job = argument;

    job->text = dxo_describe_node(&job->model->results_arena,
                                  job->model->graphs.graph->nodes.items[job->index]);
}

dx_text dx_onnx_describe_node(dx_onnx_model *model, size_t index)
{
    node_description job = {model, index, dx_string("")};

    if (index < dx_onnx_node_count(model))
        dxo_serve(model, describe_node, &job, NULL);
    return job.text;
}
