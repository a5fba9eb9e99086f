/* Writing a model again, with what was inferred. The loaded model stays as it is. */
#include "onnx/passes/model.h"
#include "onnx/values/tensor_value.h"
#include "onnx/wire/protobuf.h"

/* A size that would print longer than this is left without a name. */
enum { LONGEST_SIZE_NAME = 4096 };

typedef struct annotation {
    dx_onnx_model *model;
    dxo_arena arena;
    dx_context *cx;
    dxo_table size_names; /* from an expression's handle to its text */
    dxo_encoder encoder;
} annotation;

static dx_text name_of_size(annotation *job, const dx_expr *size)
{
    void **place =
        dxo_table_place(&job->arena, &job->size_names, (dx_text){(const char *)size, sizeof *size});
    char printed[LONGEST_SIZE_NAME];
    dx_text name = {printed, 0};

    if (!*place) {
        if (!dx_get_name(job->cx, *size, &name)) {
            size_t length = dx_print(job->cx, *size, printed, sizeof printed);

            name.length = length < sizeof printed ? length : 0;
        }
        if (dx_take_error(job->cx, &job->arena.trap->error) != DX_OK &&
            job->arena.trap->error.code != DX_ERROR_LIMIT)
            dxo_escape(job->arena.trap);
        *place = (char *)dxo_safe_text(&job->arena, name).data;
    }
    return dx_string(*place);
}

/* A choice is of no one type if one of its cases is a sequence. */
static bool has_type(const dxo_value *value)
{
    while (value && value->kind == DXO_CHOICE && value->cases[0]->kind != DXO_SEQUENCE)
        value = value->cases[1];
    return value && value->type != 0 && value->kind != DXO_CHOICE;
}

/* With `keeps_declared`, an axis that the file fixes or names stays so. */
static const dxo_type *type_to_write(annotation *job, const dxo_variable *variable,
                                     bool keeps_declared)
{
    const dxo_value *value = job->model->results.values[variable->id];
    const dxo_type *old = &variable->declared;

    if (!has_type(value) || old->is_other)
        return NULL;

    dxo_type *type = DXO_NEW(&job->arena, dxo_type, 1);
    dxo_axis_type *axes = DXO_NEW(&job->arena, dxo_axis_type, value->sizes.count);

    *type = (dxo_type){value->type,
                       dx_is_valid(value->presence),
                       value->kind == DXO_SEQUENCE,
                       value->has_rank,
                       false,
                       axes,
                       value->sizes.count,
                       old->denotation};
    if (keeps_declared && old->has_rank && (!type->has_rank || old->rank != type->rank))
        return NULL;
    for (size_t i = 0; i < type->rank; i++) {
        axes[i] = old->rank == type->rank ? old->axes[i] : (dxo_axis_type){.size = -1};
        if (!dx_is_valid(value->sizes.at[i]) ||
            (keeps_declared && (dxo_is_fixed_axis(&axes[i]) || dxo_is_named_axis(&axes[i]))))
            continue;
        if (!dx_get_constant(job->cx, value->sizes.at[i], &axes[i].size))
            axes[i] = (dxo_axis_type){-1, name_of_size(job, &value->sizes.at[i]), axes[i].source};
    }
    return type;
}

static void annotate(void *argument)
{
    annotation *job = argument;
    const dxo_model *model = &job->model->graphs;
    const dxo_graph *graph = model->graph;
    const dxo_type **types = DXO_NEW(&job->arena, const dxo_type *, model->variable_count);

    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];

        if (!variable->initializer)
            types[variable->id] = type_to_write(job, variable, !variable->producer);
    }
    for (size_t i = 0; i < graph->output_count; i++)
        types[graph->outputs[i]->id] = type_to_write(job, graph->outputs[i], true);
    dxo_write_model(model, types, &job->encoder);
    if (job->encoder.has_failed)
        dxo_fail_for_memory(&job->arena);
    if (job->encoder.size > DX_ONNX_MAX_BYTES)
        dxo_fail(job->arena.trap, DX_ERROR_LIMIT,
                 "the model would be longer than the limit of %d bytes (DX_ONNX_MAX_BYTES)",
                 DX_ONNX_MAX_BYTES);
}

/* The size, or 0 on failure. The model is written only if it is at most `most` bytes. */
static size_t save(dx_onnx_model *model, size_t most, dx_onnx_sink *sink, void *state,
                   dx_error *error)
{
    if (!model || !model->scope) {
        dx_set_error(error, DX_ERROR_ARGUMENT,
                     "dx_onnx_save needs a model that dx_onnx_infer has read");
        return 0;
    }

    annotation job = {model,
                      {dx_arena_on(&model->memory), &model->trap},
                      model->cx,
                      .encoder = {.arena = &job.arena.base}};
    size_t size = dxo_serve(model, annotate, &job, error) == DX_OK ? (size_t)job.encoder.size : 0;

    if (size > 0 && size <= most && sink && !dxo_send_pieces(&job.encoder, sink, state)) {
        dx_set_error(error, DX_ERROR_ARGUMENT, "the host's sink did not take the model");
        size = 0;
    }
    dx_arena_free(&job.arena.base);
    return size;
}

static bool append_to_buffer(void *end, const void *bytes, size_t size)
{
    *(char **)end = (char *)memcpy(*(char **)end, bytes, size) + size;
    return true;
}

size_t dx_onnx_save(dx_onnx_model *model, void *buffer, size_t capacity, dx_error *error)
{
    return save(model, capacity, buffer ? append_to_buffer : NULL, &(char *){buffer}, error);
}

size_t dx_onnx_stream(dx_onnx_model *model, dx_onnx_sink *sink, void *state, dx_error *error)
{
    return save(model, SIZE_MAX, sink, state, error);
}
