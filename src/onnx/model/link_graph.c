/* Resolves each name in a graph to its variable, and sorts the nodes. */
#include "onnx/model/onnx_model.h"

typedef struct dxo_edge {
    const dxo_variable *read;
    struct dxo_edge *next;
} dxo_edge;

typedef struct linker {
    dx_onnx_model *model;
    dxo_arena *arena;
    dxo_graph *graph;
    int depth;
} linker;

static bool is_default_domain(dx_text domain)
{
    return domain.length == 0 || dxo_is_same_text(domain, dx_string("ai.onnx"));
}

dxo_operator *dxo_operator_named(dx_onnx_model *model, dx_text domain, dx_text name,
                                 dx_text overload)
{
    dxo_arena *arena = &model->arena;
    dx_text key = name;

    if (is_default_domain(domain))
        domain = dx_string("");
    if (domain.length > 0 || overload.length > 0)
        key = dxo_format(arena, "%s\n%s\n%s", dxo_safe_text(arena, domain).data,
                         dxo_safe_text(arena, name).data, dxo_safe_text(arena, overload).data);

    void **place = dxo_table_place(arena, &model->operators, key);
    if (!*place) {
        dxo_operator *op = DXO_NEW(arena, dxo_operator, 1);

        op->domain = domain;
        op->name = name;
        *place = op;
    }
    return *place;
}

dx_text dxo_describe_node(dxo_arena *arena, const dxo_node *node)
{
    const dxo_wire_node *wire = node->wire;
    const char *op_type = dxo_shown(arena, node->op->name);

    if (wire->name.len > 0)
        return dxo_format(arena, "%s %s", op_type, dxo_shown(arena, dxo_text_of(wire->name)));
    for (size_t i = 0; i < wire->n_outputs; i++)
        if (wire->outputs[i].len > 0)
            return dxo_format(arena, "%s -> %s", op_type,
                              dxo_shown(arena, dxo_text_of(wire->outputs[i])));
    return dx_string(op_type);
}

static dxo_variable *defined_here(const linker *link, dx_text name)
{
    dxo_variable *variable = dxo_table_find(&link->model->names, name);

    return variable && variable->graph == link->graph ? variable : NULL;
}

static dxo_variable *define(linker *link, dx_text name, dxo_node *producer)
{
    dxo_graph *graph = link->graph;
    void **binding = dxo_table_place(link->arena, &link->model->names, name);
    dxo_variable *shadowed = *binding, *variable = &graph->variables[graph->variable_count];

    if (name.length == 0)
        dxo_fail(link->arena->trap, DX_ERROR_NAME, "an input or initializer has no name");
    if (shadowed && shadowed->graph == graph)
        dxo_fail(link->arena->trap, DX_ERROR_NAME, "the tensor '%s' is defined twice%s%s",
                 dxo_shown(link->arena, name), producer ? ", the second time by " : "",
                 producer ? dxo_describe_node(link->arena, producer).data : "");
    *variable = (dxo_variable){.name = name,
                               .graph = graph,
                               .index = graph->variable_count++,
                               .producer = producer,
                               .binding = binding,
                               .shadowed = shadowed};
    *binding = variable;
    return variable;
}

/* The variable that a name means here. Whichever node of its graph reads it, even through a
 * subgraph, must follow its producer. */
static dxo_variable *resolve(linker *link, dx_text name)
{
    dxo_variable *variable = dxo_table_find(&link->model->names, name);
    const dxo_node *user = link->graph->linking;

    if (!variable)
        dxo_fail(
            link->arena->trap, DX_ERROR_NAME,
            "the tensor '%s' is undefined: %s %s it, but no input, initializer or node gives it",
            dxo_shown(link->arena, name),
            user ? dxo_describe_node(link->arena, user).data : "the graph",
            user ? "reads" : "outputs");

    dxo_node *reader = variable->graph->linking;
    if (reader && variable->producer) {
        dxo_edge *edge = dxo_allocate(link->arena, sizeof *edge);

        *edge = (dxo_edge){variable, reader->unsorted_edges};
        reader->unsorted_edges = edge;
    }
    return variable;
}

static void declare(linker *link, dxo_wire_declaration *const *declarations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dxo_variable *variable = defined_here(link, dxo_text_of(declarations[i]->name));
        const dxo_wire_type *type = declarations[i]->type;
        bool has_shape = type && type->tensor && type->tensor->shape;

        if (variable && (!variable->declared || (has_shape && variable->producer)))
            variable->declared = type;
    }
}

/* Makes room for a graph, and for `given` variables besides the outputs of its nodes. */
static void start_graph(linker *link, dxo_wire_node *const *nodes, size_t node_count, size_t given)
{
    dxo_graph *graph = link->graph;

    graph->node_count = node_count;
    graph->nodes = DXO_NEW(link->arena, dxo_node, node_count);
    for (size_t i = 0; i < node_count; i++) {
        graph->nodes[i].wire = nodes[i];
        given += nodes[i]->n_outputs;
    }
    graph->variables = DXO_NEW(link->arena, dxo_variable, given);
    graph->inputs = DXO_NEW(link->arena, dxo_variable *, graph->input_count);
    graph->outputs = DXO_NEW(link->arena, dxo_variable *, graph->output_count);
    link->model->node_count += node_count;
}

static void define_outputs(linker *link, dxo_node *node)
{
    const dxo_wire_node *wire = node->wire;

    node->op = dxo_operator_named(link->model, dxo_text_of(wire->domain),
                                  dxo_text_of(wire->op_type), dxo_text_of(wire->overload));
    node->inputs = DXO_NEW(link->arena, dxo_variable *, wire->n_inputs + wire->n_outputs);
    node->outputs = node->inputs + wire->n_inputs;
    for (size_t i = 0; i < wire->n_outputs; i++)
        if (wire->outputs[i].len > 0)
            node->outputs[i] = define(link, dxo_text_of(wire->outputs[i]), node);
}

static dxo_graph *link_graph(linker link, dxo_wire_graph *wire, int64_t opset);

static dxo_graph *link_subgraph(linker link, const dxo_node *node, dx_text bytes)
{
    if (++link.depth > DX_ONNX_MAX_NESTING)
        dxo_fail(link.arena->trap, DX_ERROR_LIMIT,
                 "%s: graphs are nested deeper than the limit of %d (DX_ONNX_MAX_NESTING)",
                 dxo_describe_node(link.arena, node).data, DX_ONNX_MAX_NESTING);

    dxo_wire_graph *wire = dxo_decode(link.arena, &dxo__wire__graph__descriptor, bytes);
    if (!wire)
        dxo_fail(link.arena->trap, DX_ERROR_FORMAT,
                 "the model is damaged: a subgraph of %s does not decode as protobuf",
                 dxo_describe_node(link.arena, node).data);
    return link_graph(link, wire, link.graph->opset);
}

static void resolve_inputs(linker *link, dxo_node *node)
{
    const dxo_wire_node *wire = node->wire;

    link->graph->linking = node;
    for (size_t i = 0; i < wire->n_inputs; i++)
        if (wire->inputs[i].len > 0)
            node->inputs[i] = resolve(link, dxo_text_of(wire->inputs[i]));
    for (size_t i = 0; i < wire->n_attributes; i++) {
        if (!wire->attributes[i]->has_graph)
            continue;
        if (!node->subgraphs)
            node->subgraphs = DXO_NEW(link->arena, dxo_graph *, wire->n_attributes);
        node->subgraphs[i] = link_subgraph(*link, node, dxo_text_of(wire->attributes[i]->graph));
    }
    link->graph->linking = NULL;
}

/* Depth first, so that nodes that are already in order stay so. The stack grows down from the end
 * of the array that the sorted nodes fill from its start. */
static void sort_nodes(linker *link)
{
    dxo_graph *graph = link->graph;
    dxo_node **order = DXO_NEW(link->arena, dxo_node *, graph->node_count);
    size_t sorted = 0, top = graph->node_count;

    for (size_t i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i].state == DXO_UNSORTED)
            order[--top] = &graph->nodes[i];
        while (top < graph->node_count) {
            dxo_node *node = order[top];
            const dxo_edge *edge = node->unsorted_edges;

            node->state = edge ? DXO_SORTING : DXO_SORTED;
            if (!edge) {
                top++;
                order[sorted++] = node;
                continue;
            }
            node->unsorted_edges = edge->next;
            if (edge->read->producer->state == DXO_SORTING)
                dxo_fail(link->arena->trap, DX_ERROR_FORMAT,
                         "the graph has a cycle: %s reads '%s', which depends on it",
                         dxo_describe_node(link->arena, node).data,
                         dxo_shown(link->arena, edge->read->name));
            if (edge->read->producer->state == DXO_UNSORTED)
                order[--top] = edge->read->producer;
        }
    }
    graph->order = order;
}

static void link_nodes(linker *link)
{
    for (size_t i = 0; i < link->graph->node_count; i++)
        define_outputs(link, &link->graph->nodes[i]);
    for (size_t i = 0; i < link->graph->node_count; i++)
        resolve_inputs(link, &link->graph->nodes[i]);
    sort_nodes(link);
}

static void hide_names(const dxo_graph *graph)
{
    for (size_t i = 0; i < graph->variable_count; i++)
        *graph->variables[i].binding = graph->variables[i].shadowed;
}

static void define_initializer(linker *link, const dxo_wire_tensor *tensor)
{
    dxo_variable *input = defined_here(link, dxo_text_of(tensor->name));

    (input ? input : define(link, dxo_text_of(tensor->name), NULL))->initializer = tensor;
}

/* Only its name, type and shape are of use. */
static const dxo_wire_tensor *as_dense(linker *link, const dxo_wire_sparse_tensor *sparse)
{
    dxo_wire_tensor *dense = DXO_NEW(link->arena, dxo_wire_tensor, 1);

    dense->dims = sparse->dims;
    dense->n_dims = sparse->n_dims;
    if (sparse->values) {
        dense->name = sparse->values->name;
        dense->element_type = sparse->values->element_type;
    }
    return dense;
}

/* The names of the main graph stay in sight, for dx_onnx_find_tensor. */
static dxo_graph *link_graph(linker link, dxo_wire_graph *wire, int64_t opset)
{
    dxo_graph *graph = link.graph = DXO_NEW(link.arena, dxo_graph, 1);

    *graph = (dxo_graph){.wire = wire,
                         .opset = opset,
                         .input_count = wire->n_inputs,
                         .output_count = wire->n_outputs};
    start_graph(&link, wire->nodes, wire->n_nodes,
                wire->n_inputs + wire->n_initializers + wire->n_sparse_initializers);
    for (size_t i = 0; i < wire->n_inputs; i++)
        graph->inputs[i] = define(&link, dxo_text_of(wire->inputs[i]->name), NULL);
    for (size_t i = 0; i < wire->n_initializers; i++)
        define_initializer(&link, wire->initializers[i]);
    for (size_t i = 0; i < wire->n_sparse_initializers; i++)
        define_initializer(&link, as_dense(&link, wire->sparse_initializers[i]));
    link_nodes(&link);
    for (size_t i = 0; i < wire->n_outputs; i++)
        graph->outputs[i] = resolve(&link, dxo_text_of(wire->outputs[i]->name));
    declare(&link, wire->inputs, wire->n_inputs);
    declare(&link, wire->value_info, wire->n_value_info);
    declare(&link, wire->outputs, wire->n_outputs);
    if (link.depth > 0)
        hide_names(graph);
    return graph;
}

static int64_t default_opset(dxo_wire_opset *const *opsets, size_t count, int64_t otherwise)
{
    for (size_t i = 0; i < count; i++)
        if (is_default_domain(dxo_text_of(opsets[i]->domain)))
            return opsets[i]->version;
    return otherwise;
}

static void link_function(linker link, const dxo_wire_function *wire, int64_t opset)
{
    dxo_operator *op = dxo_operator_named(link.model, dxo_text_of(wire->domain),
                                          dxo_text_of(wire->name), dxo_text_of(wire->overload));
    dxo_graph *graph = link.graph = DXO_NEW(link.arena, dxo_graph, 1);

    *graph = (dxo_graph){.opset = default_opset(wire->opsets, wire->n_opsets, opset),
                         .input_count = wire->n_inputs,
                         .output_count = wire->n_outputs};
    start_graph(&link, wire->nodes, wire->n_nodes, wire->n_inputs);
    for (size_t i = 0; i < wire->n_inputs; i++)
        graph->inputs[i] = define(&link, dxo_text_of(wire->inputs[i]), NULL);
    link_nodes(&link);
    for (size_t i = 0; i < wire->n_outputs; i++)
        graph->outputs[i] = resolve(&link, dxo_text_of(wire->outputs[i]));
    declare(&link, wire->value_info, wire->n_value_info);
    hide_names(graph);
    op->function = graph;
    op->definition = wire;
}

void dxo_link_model(dx_onnx_model *model)
{
    const dxo_wire_model *wire = model->wire;
    linker link = {.model = model, .arena = &model->arena};
    int64_t opset = default_opset(wire->opsets, wire->n_opsets, 0);

    for (size_t i = 0; i < wire->n_functions; i++)
        link_function(link, wire->functions[i], opset);
    model->graph = link_graph(link, wire->graph, opset);
}
