/* From graphs to bytes. What a graph does not describe is copied from each part's source. */
#include "onnx/graph/graph.h"
#include "onnx/graph/schema.h"

#define COPY_EXCEPT(encoder, source, ...) \
    dxo_copy_fields_except(encoder, source, (const uint32_t[]){__VA_ARGS__, 0})

static void write_tensor_type(dxo_encoder *out, const dxo_type *type)
{
    dxo_open_message tensor = dxo_begin_message(out, TYPE_TENSOR);

    dxo_encode_number(out, TENSOR_TYPE_ELEMENT, (uint64_t)type->element_type);
    if (type->has_rank) {
        dxo_open_message shape = dxo_begin_message(out, TENSOR_TYPE_SHAPE);

        for (const dxo_axis_type *axis = type->axes; axis != type->axes + type->rank; axis++) {
            dxo_open_message message = dxo_begin_message(out, SHAPE_AXIS);

            if (dxo_is_fixed_axis(axis))
                dxo_encode_number(out, AXIS_SIZE, (uint64_t)axis->size);
            else if (axis->name.length > 0)
                dxo_encode_bytes(out, AXIS_NAME, axis->name);
            COPY_EXCEPT(out, axis->source, AXIS_SIZE, AXIS_NAME);
            dxo_end_message(out, message);
        }
        dxo_end_message(out, shape);
    }
    dxo_end_message(out, tensor);
}

static void write_type(dxo_encoder *out, uint32_t key, const dxo_type *type)
{
    dxo_open_message message = dxo_begin_message(out, key);

    if (type->is_optional || type->is_sequence) {
        dxo_open_message container =
            dxo_begin_message(out, type->is_optional ? TYPE_OPTIONAL : TYPE_SEQUENCE);
        dxo_type item = *type;

        item.is_sequence = type->is_optional && type->is_sequence;
        item.is_optional = false;
        item.denotation.length = 0;
        write_type(out, CONTAINER_ITEM, &item);
        dxo_end_message(out, container);
    } else {
        write_tensor_type(out, type);
    }
    if (type->denotation.length > 0)
        dxo_encode_bytes(out, TYPE_DENOTATION, type->denotation);
    dxo_end_message(out, message);
}

static void write_declaration(dxo_encoder *out, uint32_t key, dx_text name, const dxo_type *type,
                              dx_text source)
{
    dxo_open_message message = dxo_begin_message(out, key);

    dxo_encode_bytes(out, DECLARATION_NAME, name);
    if (type)
        write_type(out, DECLARATION_TYPE, type);
    COPY_EXCEPT(out, source, DECLARATION_NAME, type ? DECLARATION_TYPE : 0);
    dxo_end_message(out, message);
}

/* NULL where the file's declaration stays. */
static const dxo_type *type_to_declare(const dxo_variable *variable, const dxo_type *const *types)
{
    if (types[variable->id])
        return types[variable->id];
    return variable->is_redeclared ? &variable->declared : NULL;
}

static void write_initializer(dxo_encoder *out, const dxo_variable *variable)
{
    const dxo_stored_tensor *tensor = variable->initializer;

    if (!variable->is_renamed) {
        dxo_encode_bytes(out, tensor->is_sparse ? GRAPH_SPARSE_INITIALIZER : GRAPH_INITIALIZER,
                         tensor->source);
        return;
    }

    dxo_open_message message = dxo_begin_message(out, GRAPH_INITIALIZER);
    COPY_EXCEPT(out, tensor->source, TENSOR_NAME);
    dxo_encode_bytes(out, TENSOR_NAME, variable->name);
    dxo_end_message(out, message);
}

static void write_graph(dxo_encoder *out, uint32_t key, const dxo_graph *graph,
                        const dxo_type *const *types);

static void write_node(dxo_encoder *out, const dxo_node *node, const dxo_type *const *types)
{
    dxo_open_message message = dxo_begin_message(out, GRAPH_NODE);

    for (size_t i = 0; i < node->input_count; i++)
        dxo_encode_bytes(out, NODE_INPUT, node->inputs[i] ? node->inputs[i]->name : (dx_text){0});
    for (size_t i = 0; i < node->output_count; i++)
        dxo_encode_bytes(out, NODE_OUTPUT,
                         node->outputs[i] ? node->outputs[i]->name : (dx_text){0});
    if (!node->source.data) {
        if (node->name.length > 0)
            dxo_encode_bytes(out, NODE_NAME, node->name);
        dxo_encode_bytes(out, NODE_OP_TYPE, node->op->name);
        dxo_encode_bytes(out, NODE_DOMAIN, node->op->domain);
    }
    COPY_EXCEPT(out, node->source, NODE_INPUT, NODE_OUTPUT, NODE_ATTRIBUTE);
    for (size_t i = 0; i < node->attributes.count; i++) {
        const dxo_attribute *attribute = &node->attributes.items[i];

        if (attribute->graph) {
            dxo_open_message holder = dxo_begin_message(out, NODE_ATTRIBUTE);

            COPY_EXCEPT(out, attribute->source, ATTRIBUTE_GRAPH);
            write_graph(out, ATTRIBUTE_GRAPH, attribute->graph, types);
            dxo_end_message(out, holder);
        } else {
            dxo_encode_bytes(out, NODE_ATTRIBUTE, attribute->source);
        }
    }
    dxo_end_message(out, message);
}

static void write_graph(dxo_encoder *out, uint32_t key, const dxo_graph *graph,
                        const dxo_type *const *types)
{
    dxo_open_message message = dxo_begin_message(out, key);
    dxo_variable *const *output = graph->outputs;
    dx_text rest = graph->source;

    for (size_t i = 0; i < graph->nodes.count; i++)
        write_node(out, graph->nodes.items[i], types);
    COPY_EXCEPT(out, graph->source, GRAPH_NODE, GRAPH_INITIALIZER, GRAPH_SPARSE_INITIALIZER,
                GRAPH_INPUT, GRAPH_OUTPUT, GRAPH_VALUE_INFO);
    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];

        if (variable->producer && !variable->producer->graph)
            continue;
        if (variable->initializer)
            write_initializer(out, variable);
        if (variable->source.data || (variable->producer && types[variable->id]))
            write_declaration(out, i < graph->input_count ? GRAPH_INPUT : GRAPH_VALUE_INFO,
                              variable->name, type_to_declare(variable, types), variable->source);
    }
    for (size_t i = 0; i < graph->stray_declarations.count; i++)
        dxo_encode_bytes(out, GRAPH_VALUE_INFO, graph->stray_declarations.items[i]);
    for (dxo_field field; dxo_next_field(&rest, &field); output += field.key == GRAPH_OUTPUT)
        if (field.key == GRAPH_OUTPUT)
            write_declaration(out, GRAPH_OUTPUT, (*output)->name,
                              (*output)->graph == graph ? type_to_declare(*output, types) : NULL,
                              field.bytes);
    dxo_end_message(out, message);
}

void dxo_write_model(const dxo_model *model, const dxo_type *const *types, dxo_encoder *encoder)
{
    COPY_EXCEPT(encoder, model->source, MODEL_GRAPH);
    write_graph(encoder, MODEL_GRAPH, model->graph, types);
}
