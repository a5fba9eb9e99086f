/* What a round does to the graph, once it has its notes. */
#include "onnx/passes/folding.h"

/* Replaces each If that is decided, the innermost first. */
static void inline_branches(dxo_folding *job, dxo_graph *graph)
{
    dxo_subgraph_cursor cursor = {0};

    for (dxo_graph *inner; (inner = dxo_next_subgraph(graph, &cursor));)
        inline_branches(job, inner);
    for (size_t i = 0, count = graph->nodes.count; i < count; i++) {
        dxo_node *node = graph->nodes.items[i];
        const dxo_node_notes *notes = &job->nodes[node->id];

        if (notes->taken && notes->must_check_condition)
            dxo_check_branch(job, node, notes->taken);
        if (notes->taken)
            dxo_inline_branch(job, node, notes->taken);
    }
}

/* A constant tells a runtime as much as a declared shape does, and has the same hazards. */
const dxo_caution *dxo_avoid_hazards(dxo_folding *job, const dx_onnx_model *model,
                                     const dxo_results *results)
{
    const dxo_caution *cautions = dxo_find_cautions(job->arena, model, results);
    const dxo_graph *graph = job->model->graph;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];
        bool is_hazardous = results->has_dead_branch[node->id] || results->is_disputed[node->id];

        for (size_t k = 0; k < node->output_count; k++)
            is_hazardous |=
                node->outputs[k] && cautions[node->outputs[k]->id].most != DXO_WHOLE_SHAPE;
        if (!is_hazardous)
            continue;
        job->nodes[node->id] = (dxo_node_notes){.can_go = job->nodes[node->id].can_go};
        for (size_t k = 0; k < node->output_count; k++)
            if (node->outputs[k])
                job->variables[node->outputs[k]->id].elements = (dxo_list){0};
        dxo_forget_subgraphs(job, node);
    }
    return cautions;
}

static bool has_dead_branch(const dxo_folding *job, const dxo_results *results)
{
    return memchr(results->has_dead_branch, true, job->node_count) != NULL;
}

/* The inputs are copied, so that the old target's use no longer reaches the node. */
static void give_constant_target(dxo_folding *job, dxo_node *node, dxo_list target)
{
    dxo_variable **inputs = DXO_NEW(job->model->arena, dxo_variable *, node->input_count);
    size_t kept = 0;

    for (size_t i = 0; i < node->input_count; i++)
        if (i == 1 || node->inputs[i])
            dxo_add_use(job->model,
                        i == 1 ? dxo_build_vector(job, DXO_INT64, target) : node->inputs[i],
                        (dxo_use){&inputs[i], node, node->graph, NULL});
    node->inputs = inputs;
    for (size_t i = 0; i < node->attributes.count; i++)
        if (!dx_is_same_text(node->attributes.items[i].name, dx_string("allowzero")))
            node->attributes.items[kept++] = node->attributes.items[i];
    node->attributes.count = kept;
    job->has_changed = true;
}

static void simplify_nodes(dxo_folding *job, dxo_graph *graph)
{
    dxo_subgraph_cursor cursor = {0};

    job->graph = graph;
    for (size_t i = 0, count = graph->nodes.count; i < count; i++) {
        dxo_node *node = graph->nodes.items[i];
        const dxo_node_notes *notes = &job->nodes[node->id];

        if (notes->changes_nothing)
            dxo_bypass(job, node);
        if (node->graph && notes->target.at)
            give_constant_target(job, node, notes->target);
    }
    for (dxo_graph *inner; (inner = dxo_next_subgraph(graph, &cursor));)
        simplify_nodes(job, inner);
}

typedef struct pending_read {
    dxo_variable *variable;
    bool has_settled_operands;
} pending_read;

/* A node that is needed for its data reads its operands in its turn. Any other waits until its
 * output is read, and runs only if building that anew would take no fewer nodes. */
typedef struct size_folding {
    dxo_folding *job;
    const bool *is_needed;
    size_t count_number;
    DX_VECTOR(pending_read) pending;
} size_folding;

static bool is_waiting(const size_folding *sizes, const dxo_node *node)
{
    return node && node->id < sizes->job->node_count && !sizes->is_needed[node->id] &&
           !sizes->job->nodes[node->id].is_settled;
}

/* How many nodes would run only for this variable, counted up to `most`. */
static size_t count_waiting(size_folding *sizes, const dxo_variable *variable, size_t most)
{
    const dxo_node *node = variable ? variable->producer : NULL;
    size_t count = 1;

    if (!is_waiting(sizes, node) || dxo_is_operator(node, "Constant") ||
        sizes->job->nodes[node->id].last_count == sizes->count_number)
        return 0;
    sizes->job->nodes[node->id].last_count = sizes->count_number;
    for (size_t i = 0; i < node->input_count && count < most; i++)
        count += count_waiting(sizes, node->inputs[i], most - count);
    return count;
}

/* Such a node is what a constant would be replaced with. */
static bool is_plain_constant(const dxo_folding *job, const dxo_variable *variable,
                              const dxo_variable *built)
{
    const dxo_node *node = variable->producer;

    if (dxo_is_graph_output(variable))
        return dxo_is_operator(node, "Constant") ||
               (dxo_is_operator(node, "Identity") && !node->inputs[0]->producer);
    return dxo_is_operator(node, "Constant") && built->producer &&
           built->producer->id >= job->node_count;
}

static bool try_to_rebuild(size_folding *sizes, dxo_variable *variable)
{
    dxo_folding *job = sizes->job;
    const dxo_variable_notes *notes = &job->variables[variable->id];
    dxo_graph *graph = job->graph;
    size_t first = graph->nodes.count, cost = dxo_is_graph_output(variable);
    dxo_variable *built = dxo_build(job, notes->value->type, notes->sizes, notes->elements);

    for (size_t i = first; i < graph->nodes.count; i++)
        cost += !dxo_is_operator(graph->nodes.items[i], "Constant");
    sizes->count_number++;
    if (built && (dxo_are_constants(job, notes->elements)
                      ? !is_plain_constant(job, variable, built)
                      : cost < count_waiting(sizes, variable, cost + 1))) {
        dxo_stand_in(job, variable, built);
        return true;
    }
    while (graph->nodes.count > first)
        dxo_remove_node(graph->nodes.items[--graph->nodes.count]);
    return false;
}

/* A variable is offered only after all that it reads, so that none of those is built from it. */
static void settle(size_folding *sizes, dxo_variable *read)
{
    dxo_folding *job = sizes->job;

    DXO_PUSH(job->arena, &sizes->pending, (pending_read){read, false});
    while (sizes->pending.count > 0) {
        pending_read next = sizes->pending.items[--sizes->pending.count];
        dxo_variable *variable = next.variable;

        if (!variable || !variable->producer || variable->id >= job->variable_count)
            continue;

        dxo_variable_notes *notes = &job->variables[variable->id];
        const dxo_node *node = variable->producer;

        job->graph = variable->graph;
        if (next.has_settled_operands)
            dxo_offer_elements(job, variable);
        if (notes->is_settled)
            continue;
        notes->is_settled = true;
        if (notes->elements.at && try_to_rebuild(sizes, variable))
            continue;
        DXO_PUSH(job->arena, &sizes->pending, (pending_read){variable, true});
        if (!is_waiting(sizes, node))
            continue;
        job->nodes[node->id].is_settled = true;
        for (size_t i = node->input_count; i-- > 0;)
            DXO_PUSH(job->arena, &sizes->pending, (pending_read){node->inputs[i], false});
    }
}

static void fold_sizes_in(size_folding *sizes, dxo_graph *graph)
{
    dxo_folding *job = sizes->job;

    if (graph->owner)
        dxo_offer_body_inputs(job, graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];

        if (node->id >= job->node_count || !sizes->is_needed[node->id])
            continue;
        for (size_t k = 0; k < node->input_count; k++)
            settle(sizes, node->inputs[k]);
        for (size_t k = 0; k < node->attributes.count; k++)
            if (node->attributes.items[k].graph)
                fold_sizes_in(sizes, node->attributes.items[k].graph);
        job->graph = graph;
        for (size_t k = 0; k < node->output_count; k++)
            if (node->outputs[k])
                dxo_offer_sizes(job, node->outputs[k]);
    }
    for (size_t i = 0; i < graph->output_count; i++)
        settle(sizes, graph->outputs[i]);
}

const dxo_caution *dxo_edit_by_notes(dxo_folding *job, const dx_onnx_model *model)
{
    dxo_graph *graph = job->model->graph;
    dxo_results disputes = model->results;

    /* The hazards of a dead branch go with it, so the rest waits for the next round. */
    disputes.has_dead_branch = DXO_NEW(job->arena, bool, job->node_count);

    const dxo_caution *cautions = dxo_avoid_hazards(job, model, &disputes);
    inline_branches(job, graph);
    if (!job->has_changed) {
        if (has_dead_branch(job, &model->results))
            cautions = dxo_avoid_hazards(job, model, &model->results);
        simplify_nodes(job, graph);
        if (job->has_changed)
            dxo_sweep(job);
        dxo_offer_only_inputs(job);
        fold_sizes_in(&(size_folding){job, .is_needed = dxo_find_needed(job, true)}, graph);
    }
    dxo_sweep(job);
    return cautions;
}
