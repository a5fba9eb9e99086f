/* Loading a model, and what a host can read of its graph. */
#include "onnx/passes/model.h"

dx_status dxo_serve(dx_onnx_model *model, void (*step)(void *argument), void *argument,
                    dx_error *error)
{
    if (dxo_attempt(&model->trap, step, argument))
        return DX_OK;
    if (error)
        *error = model->trap.error;
    return model->trap.error.code;
}

/* From a path, or else from bytes. */
typedef struct loading {
    const char *path;
    dx_text bytes;
    bool copies;
    dx_onnx_model *model;
} loading;

static void read_file(void *argument)
{
    const loading *job = argument;
    dx_onnx_model *model = job->model;
    dx_text *bytes = &model->file.bytes;

    *bytes = job->bytes.data ? job->bytes : (dx_text){0};
    if (job->path)
        dxo_map_file(&model->file, &model->arena, job->path);
    else if (job->copies && bytes->length > 0 && bytes->length <= DX_ONNX_MAX_BYTES)
        bytes->data =
            memcpy(dxo_allocate(&model->arena, bytes->length), bytes->data, bytes->length);
    dxo_read_model(&model->graphs, &model->arena, *bytes);
}

static dx_onnx_model *load(loading job, const dx_allocator *allocator, dx_error *error)
{
    dx_error failure = {0};
    dx_memory memory = dx_memory_on(allocator, &failure);
    dx_onnx_model *model = dx_reallocate(&memory, NULL, 0, sizeof *model);

    if (!model) {
        dx_set_error(error, DX_ERROR_MEMORY, "out of memory");
        return NULL;
    }

    dxo_arena empty = {dx_arena_on(&model->memory), &model->trap};
    *model = (dx_onnx_model){.memory = memory, .arena = empty, .results_arena = empty};
    model->memory.error = &model->trap.error;
    job.model = model;
    if (dxo_serve(model, read_file, &job, error) == DX_OK)
        return model;
    dx_onnx_free(model);
    return NULL;
}

dx_onnx_model *dx_onnx_load(const void *bytes, size_t size, const dx_allocator *allocator,
                            dx_error *error)
{
    return load((loading){.bytes = {bytes, size}, .copies = true}, allocator, error);
}

dx_onnx_model *dx_onnx_load_borrowed(const void *bytes, size_t size, const dx_allocator *allocator,
                                     dx_error *error)
{
    return load((loading){.bytes = {bytes, size}}, allocator, error);
}

dx_onnx_model *dx_onnx_open(const char *path, const dx_allocator *allocator, dx_error *error)
{
    return load((loading){.path = path}, allocator, error);
}

void dx_onnx_free(dx_onnx_model *model)
{
    if (!model)
        return;
    dxo_unmap_file(&model->file);
    dx_arena_free(&model->arena.base);
    dx_arena_free(&model->results_arena.base);

    dx_memory memory = model->memory;
    dx_reallocate(&memory, model, sizeof *model, 0);
}

size_t dx_onnx_tensor_count(const dx_onnx_model *model)
{
    return model ? model->graphs.graph->variables.count : 0;
}

bool dx_onnx_find_tensor(const dx_onnx_model *model, dx_text name, size_t *index)
{
    const dxo_variable *variable = model ? dxo_table_find(&model->graphs.names, name) : NULL;

    if (variable && index)
        *index = variable->index;
    return variable != NULL;
}

size_t dx_onnx_node_count(const dx_onnx_model *model)
{
    return model ? model->graphs.graph->nodes.count : 0;
}

static const dxo_node *node_at(const dx_onnx_model *model, size_t index)
{
    static const dxo_operator no_operator;
    static const dxo_node no_node = {.op = &no_operator};

    return index < dx_onnx_node_count(model) ? model->graphs.graph->nodes.items[index] : &no_node;
}

dx_onnx_node_info dx_onnx_node_at(const dx_onnx_model *model, size_t index)
{
    const dxo_node *node = node_at(model, index);

    return (dx_onnx_node_info){node->name,
                               node->op->domain,
                               node->op->name,
                               node->input_count,
                               node->output_count,
                               node->captures.count,
                               {0}};
}

size_t dx_onnx_node_input(const dx_onnx_model *model, size_t node, size_t index)
{
    const dxo_node *found = node_at(model, node);
    const dxo_variable *input = index < dxo_operand_count(found) ? dxo_operand(found, index) : NULL;

    return input ? input->index : DX_ONNX_NO_TENSOR;
}

size_t dx_onnx_node_output(const dx_onnx_model *model, size_t node, size_t index)
{
    const dxo_node *found = node_at(model, node);
    const dxo_variable *output = index < found->output_count ? found->outputs[index] : NULL;

    return output ? output->index : DX_ONNX_NO_TENSOR;
}
