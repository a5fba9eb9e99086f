/* dx_onnx_fold: rounds of inference and edits, until one changes nothing. */
#include "onnx/passes/folding.h"

#include "onnx/passes/runtime_hazards.h"
#include "onnx/rules/domains.h"

/* Models take two to four. Each round leaves a model that is right, so stopping early is safe. */
enum { MOST_ROUNDS = 16 };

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

static void leave_alone(dxo_folding *job, const dxo_node *node)
{
    job->nodes[node->id] = (dxo_node_notes){.can_go = job->nodes[node->id].can_go};
    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            job->variables[node->outputs[i]->id].elements = (dxo_list){0};
    for (size_t i = 0; i < node->attributes.count; i++) {
        const dxo_graph *inner = node->attributes.items[i].graph;

        for (size_t k = 0; inner && k < inner->nodes.count; k++)
            leave_alone(job, inner->nodes.items[k]);
    }
}

/* A constant tells a runtime as much as a declared shape does, and has the same hazards. */
static void avoid_hazards(dxo_folding *job, const dx_onnx_model *model, const dxo_results *results)
{
    const dxo_caution *cautions = dxo_find_cautions(job->arena, model, results);
    const dxo_graph *graph = job->model->graph;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];
        bool is_hazardous = results->has_dead_branch[node->id] || results->is_disputed[node->id];

        for (size_t k = 0; k < node->output_count; k++)
            is_hazardous |=
                node->outputs[k] && cautions[node->outputs[k]->index].most != DXO_WHOLE_SHAPE;
        if (is_hazardous)
            leave_alone(job, node);
    }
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

typedef struct fold_request {
    dx_onnx_model *model;
    dx_scope *scope;
    dxo_arena arena;
    dxo_folding job; /* of the latest round */
    int rounds_left;
    dx_onnx_fold_report report;
} fold_request;

static void fold_once(void *argument)
{
    fold_request *request = argument;
    dxo_folding *job = &request->job;
    dxo_model *model = job->model;
    dxo_request inference = dxo_request_for(request->model, request->scope, 0);
    dxo_results results;

    job->nodes = DXO_NEW(job->arena, dxo_node_notes, job->node_count = model->node_count);
    job->variables =
        DXO_NEW(job->arena, dxo_variable_notes, job->variable_count = model->variable_count);
    inference.visit = dxo_take_notes;
    inference.visitor_state = job;
    dxo_infer(job->arena, &inference, &results);
    dxo_make_names_distinct(job, model->graph);

    /* Beside a fixed size a dead branch may not even load, so then it goes wherever it stands. */
    if (!job->has_fixed_sizes) {
        dxo_results disputes = results;

        disputes.has_dead_branch = DXO_NEW(job->arena, bool, job->node_count);
        avoid_hazards(job, request->model, &disputes);
    }
    /* The hazards of a dead branch go with it, so the rest waits for the next round. */
    inline_branches(job, model->graph);
    if (!job->has_changed) {
        avoid_hazards(job, request->model, &results);
        simplify_nodes(job, model->graph);
        dxo_sweep(job);
        dxo_offer_only_inputs(job);
        fold_sizes_in(&(size_folding){job, .is_needed = dxo_find_needed(job, true)}, model->graph);
    }
    dxo_sweep(job);
    request->rounds_left = job->has_changed ? request->rounds_left - 1 : 0;
    if (request->rounds_left == 0)
        dxo_add_checks(job);
}

static void run_round(fold_request *request)
{
    dx_onnx_model *model = request->model;
    dxo_folding *job = &request->job;

    dx_arena_free(&request->arena.base);
    *job = (dxo_folding){&model->graphs, &request->arena, model->cx, dx_scope_new(model->cx),
                         .nonempty = dx_scope_new(model->cx)};

    bool is_pushed = job->bare && job->nonempty && dx_push(request->scope) == DX_OK;
    bool is_folded = is_pushed && dxo_attempt(&model->trap, fold_once, request);

    if (is_pushed)
        dx_pop(request->scope);
    dx_scope_free(job->bare);
    dx_scope_free(job->nonempty);
    if (!is_pushed && dx_take_error(model->cx, &model->trap.error) == DX_OK)
        dxo_fail_for_memory(&model->arena);
    if (!is_folded)
        dxo_escape(&model->trap);
}

static bool is_external(const dxo_stored_tensor *tensor)
{
    return tensor && tensor->is_external;
}

typedef struct census {
    dxo_arena *arena;
    bool has_external_weights;
    bool *is_called; /* by the operator's id */
    DX_VECTOR(const dxo_graph *) functions;
} census;

/* Counts the nodes, with those of subgraphs. */
static size_t visit_for_census(census *found, const dxo_graph *graph)
{
    size_t count = graph->nodes.count;

    for (size_t i = 0; i < graph->variables.count; i++)
        found->has_external_weights |= is_external(graph->variables.items[i]->initializer);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];

        if (node->op->function && !found->is_called[node->op->id])
            DXO_PUSH(found->arena, &found->functions, node->op->function);
        found->is_called[node->op->id] = true;
        for (size_t k = 0; k < node->attributes.count; k++) {
            const dxo_attribute *attribute = &node->attributes.items[k];

            found->has_external_weights |= is_external(attribute->tensor);
            count += attribute->graph ? visit_for_census(found, attribute->graph) : 0;
        }
    }
    return count;
}

/* Returns the count of nodes, and reports whether a weight is in another file. */
static size_t take_census(fold_request *request)
{
    const dxo_model *model = &request->model->graphs;
    census found = {&request->arena,
                    .is_called = DXO_NEW(&request->arena, bool, model->operator_count)};
    size_t count = visit_for_census(&found, model->graph);

    for (size_t i = 0; i < found.functions.count; i++)
        visit_for_census(&found, found.functions.items[i]);
    request->report.has_external_weights = found.has_external_weights;
    return count;
}

static void fold_model(void *argument)
{
    fold_request *request = argument;
    dxo_model *model = &request->model->graphs;
    const dxo_graph *graph = model->graph;
    int64_t first_opset = dxo_standard_domain.first_opset;

    request->report.nodes_before = take_census(request);
    if (graph->opset != 0 && graph->opset < first_opset)
        dxo_fail(model->arena->trap, DX_ERROR_FORMAT,
                 "the model has opset %" PRId64 ", and folding needs %" PRId64 " or later",
                 graph->opset, first_opset);
    while (request->rounds_left > 0)
        run_round(request);
    model->names = (dxo_table){0};
    for (size_t i = 0; i < graph->variables.count; i++)
        *dxo_table_place(model->arena, &model->names, graph->variables.items[i]->name) =
            graph->variables.items[i];
    request->report.nodes_after = take_census(request);
}

/* A size without a name is always written as a number, which the runtime then enforces. This comes
 * after the last inference, which must still know the names that were bound. */
static void declare_fixed_sizes(void *argument)
{
    const dxo_folding *job = &((fold_request *)argument)->job;
    const dxo_graph *graph = job->model->graph;

    for (size_t k = 0; k < graph->input_count; k++) {
        dxo_variable *input = graph->inputs[k];
        dxo_list sizes = job->variables[input->id].sizes;
        dxo_axis_type *axes = DXO_NEW(job->model->arena, dxo_axis_type, input->declared.rank);

        if (sizes.count != input->declared.rank)
            continue;
        for (size_t i = 0; i < sizes.count; i++) {
            int64_t size;

            axes[i] = input->declared.axes[i];
            if (dxo_is_fixed_by_user(job, input, i, &size)) {
                axes[i] = (dxo_axis_type){size, .source = axes[i].source};
                input->is_redeclared = true;
            }
        }
        input->declared.axes = axes;
    }
}

dx_status dx_onnx_fold(dx_onnx_model *model, dx_scope *scope, dx_onnx_fold_report *report,
                       dx_error *error)
{
    if (!model || !scope)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_fold needs a model and a scope");

    fold_request request = {
        model, scope, {dx_arena_on(&model->memory), &model->trap}, .rounds_left = MOST_ROUNDS};

    model->scope = NULL;
    model->cx = dx_scope_context(scope);

    dx_status status = dxo_serve(model, fold_model, &request, error);
    if (status != DX_OK)
        dx_take_error(model->cx, NULL);
    if (status == DX_OK)
        status = dx_onnx_infer(model, scope, 0, error);
    if (status == DX_OK)
        status = dxo_serve(model, declare_fixed_sizes, &request, error);
    dx_arena_free(&request.arena.base);
    if (status != DX_OK)
        model->scope = NULL;
    else if (report)
        *report = request.report;
    return status;
}
