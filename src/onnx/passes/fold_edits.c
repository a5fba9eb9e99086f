/* The edits that folding makes to a graph. */
#include "onnx/graph/new_parts.h"
#include "onnx/passes/folding.h"

/* Before this version every initializer is an input too, so a constant has to be a node. */
enum { IR_WITH_OWN_INITIALIZERS = 4 };

/* The most that a new node has: a Shape's `start` and `end`. */
enum { MOST_NEW_ATTRIBUTES = 2 };

dxo_graph *dxo_next_subgraph(const dxo_graph *graph, dxo_subgraph_cursor *cursor)
{
    for (; cursor->node < graph->nodes.count; cursor->node++, cursor->attribute = 0) {
        const dxo_node *node = graph->nodes.items[cursor->node];

        while (node->graph && cursor->attribute < node->attributes.count)
            if (node->attributes.items[cursor->attribute++].graph)
                return node->attributes.items[cursor->attribute - 1].graph;
    }
    return NULL;
}

static bool try_to_take_name(dxo_folding *job, dx_text name)
{
    void **place = dxo_table_place(job->arena, &job->names, name);
    bool is_free = !*place;

    *place = job;
    return is_free;
}

dx_text dxo_new_name(dxo_folding *job, dx_text stem)
{
    const char *safe = dxo_safe_text(job->arena, stem).data;
    dx_text name;

    do
        name =
            dxo_format(job->model->arena, "%s%s_%zu",
                       job->is_checking ? DXO_CHECK_PREFIX : "dimexpr/", safe, ++job->name_count);
    while (!try_to_take_name(job, name));
    return name;
}

typedef DX_VECTOR(dxo_variable *) variable_list;

static void take_names(dxo_folding *job, const dxo_graph *graph, variable_list *repeats)
{
    dxo_subgraph_cursor cursor = {0};

    for (size_t i = 0; i < graph->variables.count; i++)
        if (!try_to_take_name(job, graph->variables.items[i]->name))
            DXO_PUSH(job->arena, repeats, graph->variables.items[i]);
    for (dxo_graph *inner; (inner = dxo_next_subgraph(graph, &cursor));)
        take_names(job, inner, repeats);
}

void dxo_make_names_distinct(dxo_folding *job, dxo_graph *graph)
{
    variable_list repeats = {0};

    take_names(job, graph, &repeats);
    for (size_t i = 0; i < repeats.count; i++) {
        dxo_variable *variable = repeats.items[i];

        if (variable->initializer && variable->initializer->is_sparse)
            continue;
        variable->name = dxo_new_name(job, variable->name);
        variable->is_renamed = true;
    }
}

static dxo_node *add_node_reading(dxo_folding *job, dxo_graph *graph, const char *op_type,
                                  dxo_variable *const *inputs, size_t count)
{
    dxo_model *model = job->model;
    dxo_node *node = dxo_add_node(
        model, graph, dxo_operator_named(model, dx_string(""), dx_string(op_type), dx_string("")),
        count, 1);

    node->attributes.items = DXO_NEW(model->arena, dxo_attribute, MOST_NEW_ATTRIBUTES);
    for (size_t i = 0; i < count; i++)
        dxo_add_use(model, inputs[i], (dxo_use){&node->inputs[i], node, graph, NULL});
    return node;
}

dxo_variable *dxo_emit(dxo_folding *job, const char *op_type, dxo_variable *const *inputs,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!inputs[i])
            return NULL;

    dxo_node *node = add_node_reading(job, job->graph, op_type, inputs, count);
    return node->outputs[0] = dxo_add_variable(job->model, job->graph,
                                               dxo_new_name(job, dx_string(op_type)), node);
}

static void add_attribute(dxo_node *node, dxo_attribute attribute)
{
    DX_ASSERT(node->attributes.count < MOST_NEW_ATTRIBUTES);
    node->attributes.items[node->attributes.count++] = attribute;
}

dxo_variable *dxo_with(dxo_folding *job, dxo_variable *output, const char *name, int64_t value)
{
    if (output)
        add_attribute(output->producer, dxo_new_integer_attribute(job->model->arena, name, value));
    return output;
}

static const int64_t *values_of_constants(const dxo_folding *job, dxo_list constants)
{
    int64_t *values = DXO_NEW(job->arena, int64_t, constants.count);

    for (size_t i = 0; i < constants.count; i++)
        dx_get_constant(job->cx, constants.at[i], &values[i]);
    return values;
}

dxo_variable *dxo_emit_constant(dxo_folding *job, int32_t type, dxo_list sizes, dxo_list elements)
{
    dxo_model *model = job->model;
    dxo_variable *constant =
        model->ir_version < IR_WITH_OWN_INITIALIZERS
            ? dxo_emit(job, "Constant", NULL, 0)
            : dxo_add_variable(model, job->graph, dxo_new_name(job, dx_string("size")), NULL);
    const dxo_stored_tensor *tensor = dxo_new_tensor(
        model->arena, constant->name, type, (dx_dims){values_of_constants(job, sizes), sizes.count},
        values_of_constants(job, elements), elements.count);

    if (constant->producer)
        add_attribute(constant->producer, dxo_new_tensor_attribute(model->arena, "value", tensor));
    else
        constant->initializer = tensor;
    return constant;
}

bool dxo_is_graph_output(const dxo_variable *variable)
{
    for (const dxo_use *use = variable->uses; use; use = use->next)
        if (!use->node)
            return true;
    return false;
}

/* The producer of `old` makes `replacement` in its place. */
static void swap_output(dxo_variable *old, dxo_variable *replacement)
{
    dxo_node *node = old->producer;

    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i] == old)
            node->outputs[i] = replacement;
    replacement->producer = node;
}

void dxo_stand_in(dxo_folding *job, dxo_variable *old, dxo_variable *replacement)
{
    job->has_changed = true;
    if (!dxo_is_graph_output(old)) {
        dxo_replace_uses(old, replacement);
        return;
    }
    swap_output(old, dxo_add_variable(job->model, old->graph, dxo_new_name(job, old->name), NULL));
    old->producer = add_node_reading(job, old->graph, "Identity", &replacement, 1);
    old->producer->outputs[0] = old;
}

void dxo_bypass(dxo_folding *job, dxo_node *node)
{
    dxo_variable *input = node->inputs[0], *output = node->outputs[0];

    if (!dxo_is_graph_output(output)) {
        dxo_replace_uses(output, input);
    } else if (input->producer && input->graph == node->graph && !dxo_is_graph_output(input)) {
        swap_output(input, output);
        input->producer = node;
        dxo_replace_uses(input, output);
        job->variables[output->id] = job->variables[input->id];
    } else {
        return;
    }
    dxo_remove_node(node);
    job->has_changed = true;
}

void dxo_inline_branch(dxo_folding *job, dxo_node *node, dxo_graph *branch)
{
    dxo_graph *graph = node->graph;

    for (size_t i = 0; i < branch->variables.count; i++) {
        branch->variables.items[i]->graph = graph;
        DXO_PUSH(job->model->arena, &graph->variables, branch->variables.items[i]);
    }
    for (size_t i = 0; i < branch->nodes.count; i++) {
        dxo_node *inner = branch->nodes.items[i];

        inner->graph = inner->graph ? graph : NULL;
        DXO_PUSH(job->model->arena, &graph->nodes, inner);
    }
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            dxo_stand_in(job, node->outputs[i], branch->outputs[i]);
    dxo_remove_node(node);
    job->has_changed = true;
}

typedef struct need_search {
    dxo_folding *job;
    bool for_data, *is_needed;
    DX_VECTOR(const dxo_node *) waiting;
} need_search;

static void need_node(need_search *search, const dxo_node *node)
{
    if (!node || !node->graph || search->is_needed[node->id])
        return;
    search->is_needed[node->id] = true;
    DXO_PUSH(search->job->arena, &search->waiting, node);
}

static void need_variable(need_search *search, const dxo_variable *variable)
{
    const dxo_folding *job = search->job;

    if (variable && !(search->for_data && variable->id < job->variable_count &&
                      job->variables[variable->id].elements.at))
        need_node(search, variable->producer);
}

/* Of the nodes that a round adds, only a check has a name, and only a check may refuse. */
static void need_graph(need_search *search, const dxo_graph *graph)
{
    const dxo_folding *job = search->job;

    for (size_t i = 0; i < graph->output_count; i++)
        need_variable(search, graph->outputs[i]);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];
        bool can_go =
            node->id < job->node_count ? job->nodes[node->id].can_go : node->name.length == 0;

        if (!can_go || (search->for_data && node->has_subgraphs))
            need_node(search, node);
    }
}

const bool *dxo_find_needed(dxo_folding *job, bool for_data)
{
    need_search search = {job, for_data,
                          .is_needed = DXO_NEW(job->arena, bool, job->model->node_count)};

    need_graph(&search, job->model->graph);
    while (search.waiting.count > 0) {
        const dxo_node *node = search.waiting.items[--search.waiting.count];

        for (size_t i = 0; i < node->input_count; i++)
            need_variable(&search, node->inputs[i]);
        for (size_t i = 0; i < node->attributes.count; i++)
            if (node->attributes.items[i].graph)
                need_graph(&search, node->attributes.items[i].graph);
    }
    return search.is_needed;
}

/* In the order that reading the written model would give them. */
static void list_variables(dxo_folding *job, dxo_graph *graph)
{
    size_t count = graph->variables.count;

    graph->variables.count = (uint32_t)graph->input_count;
    for (size_t i = graph->input_count; i < count; i++) {
        dxo_variable *variable = graph->variables.items[i];

        if (!variable->producer && variable->uses)
            graph->variables.items[graph->variables.count++] = variable;
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];

        for (size_t k = 0; k < node->output_count; k++)
            if (node->outputs[k])
                DXO_PUSH(job->model->arena, &graph->variables, node->outputs[k]);
    }
    for (size_t i = 0; i < graph->variables.count; i++)
        graph->variables.items[i]->index = i;
}

/* Uses are made anew, since nodes have moved between graphs and changed their inputs. */
static void keep_needed(dxo_folding *job, dxo_graph *graph, const bool *is_needed)
{
    dxo_subgraph_cursor cursor = {0};

    for (size_t i = 0; i < graph->variables.count; i++)
        graph->variables.items[i]->uses = NULL;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        dxo_node *node = graph->nodes.items[i];

        if (!is_needed[node->id]) {
            job->has_changed |= node->id < job->node_count;
            dxo_remove_node(node);
            continue;
        }
        for (size_t k = 0; k < node->input_count; k++)
            if (node->inputs[k])
                dxo_add_use(job->model, node->inputs[k],
                            (dxo_use){&node->inputs[k], node, graph, NULL});
    }
    for (size_t i = 0; i < graph->output_count; i++)
        dxo_add_use(job->model, graph->outputs[i],
                    (dxo_use){&graph->outputs[i], NULL, graph, NULL});
    for (dxo_graph *inner; (inner = dxo_next_subgraph(graph, &cursor));)
        keep_needed(job, inner, is_needed);
    dxo_sort_nodes(job->model, graph);
    list_variables(job, graph);
}

void dxo_sweep(dxo_folding *job)
{
    keep_needed(job, job->model->graph, dxo_find_needed(job, false));
}
