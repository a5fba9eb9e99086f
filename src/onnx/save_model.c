/* Writing a model again, with what was inferred. The loaded model stays as it is. */
#include "onnx/inference/tensor_value.h"

/* A size that would print longer than this is left without a name. */
enum { LONGEST_SIZE_NAME = 4096 };

typedef struct saving {
    dxo_call call; /* only its arena and its context */
    const dx_onnx_model *model;
    dxo_table size_names; /* from an expression's handle to its text */
    void *buffer;
    size_t capacity, size;
} saving;

static ProtobufCBinaryData bytes_of(dx_text text)
{
    return (ProtobufCBinaryData){text.length, (uint8_t *)text.data};
}

/* A copy of a message, whose unknown fields it shares; an empty one for NULL. */
static void *copy_of(saving *job, const ProtobufCMessageDescriptor *kind, const void *message)
{
    void *copy = dxo_allocate(job->call.arena, kind->sizeof_message);

    if (message)
        return memcpy(copy, message, kind->sizeof_message);
    protobuf_c_message_init(kind, copy);
    return copy;
}

static dx_text name_of_size(saving *job, const dx_expr *size)
{
    dx_context *cx = job->call.cx;
    void **place = dxo_table_place(job->call.arena, &job->size_names,
                                   (dx_text){(const char *)size, sizeof *size});
    char printed[LONGEST_SIZE_NAME];
    dx_text name = {printed, 0};

    if (!*place) {
        if (!dx_get_name(cx, *size, &name)) {
            size_t length = dx_print(cx, *size, printed, sizeof printed);

            name.length = length < sizeof printed ? length : 0;
        }
        if (dx_take_error(cx, &job->call.arena->trap->error) != DX_OK &&
            job->call.arena->trap->error.code != DX_ERROR_LIMIT)
            dxo_escape(job->call.arena->trap);
        *place = (char *)dxo_safe_text(job->call.arena, name).data;
    }
    return dx_string(*place);
}

/* With `keeps_declared`, an axis that the file fixes or names stays so. */
static dxo_wire_shape *shape_message(saving *job, const dxo_wire_shape *old, dxo_list sizes,
                                     bool keeps_declared)
{
    dxo_wire_shape *shape = copy_of(job, &dxo__wire__shape__descriptor, old);
    bool has_old_axes = old && old->n_axes == sizes.count;

    if (old && !has_old_axes && keeps_declared)
        return shape;
    shape->n_axes = sizes.count;
    shape->axes = DXO_NEW(job->call.arena, dxo_wire_axis *, sizes.count);
    for (size_t i = 0; i < sizes.count; i++) {
        dxo_wire_axis *axis =
            copy_of(job, &dxo__wire__axis__descriptor, has_old_axes ? old->axes[i] : NULL);

        shape->axes[i] = axis;
        if (!dx_is_valid(sizes.at[i]) ||
            (keeps_declared && (dxo_is_fixed_axis(axis) || dxo_is_named_axis(axis))))
            continue;
        axis->has_size = dx_get_constant(job->call.cx, sizes.at[i], &axis->size);
        axis->name = bytes_of(axis->has_size ? dx_string("") : name_of_size(job, &sizes.at[i]));
        axis->has_name = axis->name.len > 0;
    }
    return shape;
}

static dxo_wire_container *container_of(saving *job, const dxo_wire_type *item)
{
    dxo_wire_container *container = copy_of(job, &dxo__wire__container__descriptor, NULL);
    size_t size = protobuf_c_message_get_packed_size(&item->base);

    container->has_item_type = true;
    container->item_type = (ProtobufCBinaryData){size, dxo_allocate(job->call.arena, size)};
    protobuf_c_message_pack(&item->base, container->item_type.data);
    return container;
}

static dxo_wire_type *type_message(saving *job, const dxo_wire_type *old, const dxo_value *value,
                                   bool keeps_declared)
{
    dxo_wire_type *type =
        copy_of(job, &dxo__wire__type__descriptor, old && old->tensor ? old : NULL);

    type->tensor = copy_of(job, &dxo__wire__tensor_type__descriptor, type->tensor);
    if (!keeps_declared || type->tensor->element_type == 0) {
        type->tensor->has_element_type = true;
        type->tensor->element_type = value->type;
    }
    if (value->has_rank)
        type->tensor->shape = shape_message(job, type->tensor->shape, value->sizes, keeps_declared);
    if (value->kind == DXO_SEQUENCE) {
        dxo_wire_container *sequence = container_of(job, type);

        type = copy_of(job, &dxo__wire__type__descriptor, NULL);
        type->sequence = sequence;
    }
    if (dx_is_valid(value->presence)) {
        dxo_wire_container *optional = container_of(job, type);

        type = copy_of(job, &dxo__wire__type__descriptor, NULL);
        type->optional = optional;
    }
    return type;
}

/* A choice is of no one type if one of its cases is a sequence. */
static bool has_type(const dxo_value *value)
{
    while (value && value->kind == DXO_CHOICE && value->parts[0]->kind != DXO_SEQUENCE)
        value = value->parts[1];
    return value && value->type != 0 && value->kind != DXO_CHOICE;
}

static dxo_wire_declaration *declaration_of(saving *job, const dxo_wire_declaration *old,
                                            const dxo_variable *variable, bool keeps_declared)
{
    dxo_wire_declaration *declaration = copy_of(job, &dxo__wire__declaration__descriptor, old);
    bool is_other_type = declaration->type && !declaration->type->tensor;

    declaration->has_name = true;
    declaration->name = bytes_of(variable->name);
    if (has_type(variable->value) && !(keeps_declared && is_other_type))
        declaration->type = type_message(job, declaration->type, variable->value, keeps_declared);
    return declaration;
}

/* The graph's inputs and outputs are its interface: they gain only what they leave open. */
static dxo_wire_declaration **completed(saving *job, dxo_wire_declaration *const *old,
                                        dxo_variable *const *variables, size_t count)
{
    dxo_wire_declaration **declarations = DXO_NEW(job->call.arena, dxo_wire_declaration *, count);

    for (size_t i = 0; i < count; i++)
        declarations[i] = declaration_of(job, old[i], variables[i], true);
    return declarations;
}

static void rewrite_value_info(saving *job, dxo_wire_graph *wire)
{
    const dxo_graph *graph = job->model->graph;
    dxo_wire_declaration **declarations = DXO_NEW(job->call.arena, dxo_wire_declaration *,
                                                  wire->n_value_info + graph->variable_count);
    bool *is_declared = DXO_NEW(job->call.arena, bool, graph->variable_count);
    size_t count = 0;

    for (; count < wire->n_value_info; count++) {
        dxo_wire_declaration *old = wire->value_info[count];
        const dxo_variable *variable = dxo_table_find(&job->model->names, dxo_text_of(old->name));

        declarations[count] =
            variable && variable->producer ? declaration_of(job, old, variable, false) : old;
        if (variable)
            is_declared[variable->index] = true;
    }
    for (size_t i = 0; i < graph->variable_count; i++)
        if (graph->variables[i].producer && !is_declared[i] && has_type(graph->variables[i].value))
            declarations[count++] = declaration_of(job, NULL, &graph->variables[i], false);
    wire->value_info = declarations;
    wire->n_value_info = count;
}

static void save(void *argument)
{
    saving *job = argument;
    const dxo_graph *graph = job->model->graph;
    dxo_wire_model model = *job->model->wire;
    dxo_wire_graph wire = *graph->wire;

    dxo_check(&job->call);
    model.graph = &wire;
    wire.inputs = completed(job, wire.inputs, graph->inputs, graph->input_count);
    wire.outputs = completed(job, wire.outputs, graph->outputs, graph->output_count);
    rewrite_value_info(job, &wire);
    dxo_check(&job->call);
    job->size = protobuf_c_message_get_packed_size(&model.base);
    if (job->size > DX_ONNX_MAX_BYTES)
        dxo_fail(job->call.arena->trap, DX_ERROR_LIMIT,
                 "the model would be longer than the limit of %d bytes (DX_ONNX_MAX_BYTES)",
                 DX_ONNX_MAX_BYTES);
    if (job->buffer && job->size <= job->capacity)
        protobuf_c_message_pack(&model.base, job->buffer);
}

size_t dx_onnx_save(dx_onnx_model *model, void *buffer, size_t capacity, dx_error *error)
{
    if (!model || !model->cx) {
        dxo_set_error(error, DX_ERROR_ARGUMENT,
                      "dx_onnx_save needs a model that dx_onnx_infer has read");
        return 0;
    }

    dxo_arena arena = {.allocator = model->arena.allocator, .trap = &model->trap};
    saving job = {.call = {.arena = &arena, .cx = model->cx},
                  .model = model,
                  .buffer = buffer,
                  .capacity = capacity};
    bool is_saved = dxo_attempt(&model->trap, save, &job);

    dxo_free_arena(&arena);
    if (!is_saved)
        dxo_hand_over(&model->trap, error);
    return is_saved ? job.size : 0;
}
