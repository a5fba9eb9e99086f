/* dx_onnx_fold: rounds of inference and edits, until one changes nothing. */
#include "onnx/passes/folding.h"

/* Models take two to four. Each round leaves a model that is right, so stopping early is safe. */
enum { MOST_ROUNDS = 16 };

typedef enum round_kind {
    EDITING,   /* and adding the checks, once nothing changes */
    CHECKING,  /* only adding the checks */
    DESCRIBING /* only finding the shapes to write */
} round_kind;

typedef struct fold_request {
    dx_onnx_model *model;
    dx_scope *scope;
    dxo_folding job; /* of the latest round, as are the model's results */
    round_kind kind;
    bool has_checks;
    const dxo_axis_type **fixed_axes; /* by the input's index: see dxo_fixed_axes */
    const dxo_variable *unfixed;      /* an input whose fixed sizes are only checked */
    dx_onnx_fold_report report;
} fold_request;

static void enforce_what_was_given(fold_request *request, const dxo_caution *cautions)
{
    dxo_folding *job = &request->job;
    const dxo_graph *graph = job->model->graph;

    request->fixed_axes = DXO_NEW(job->model->arena, const dxo_axis_type *, graph->input_count);
    for (size_t i = 0; i < graph->input_count; i++) {
        const dxo_axis_type *axes = dxo_fixed_axes(job, graph->inputs[i]);

        if (cautions[graph->inputs[i]->id].most == DXO_WHOLE_SHAPE)
            request->fixed_axes[i] = axes;
        else if (axes)
            request->unfixed = graph->inputs[i];
    }
    if (!job->has_started && request->model->facts.count > 0)
        dxo_fail(job->arena->trap, DX_ERROR_ARGUMENT,
                 "the model has no node, so it could not check what is given");
    dxo_add_checks(job, cautions);
    request->has_checks = request->model->checks_facts = true;
}

/* The notes have each size in its simplest form, and so as a number if it is fixed. */
static void adopt_noted_sizes(const dxo_folding *job, dxo_results *results)
{
    for (size_t id = 0; id < job->variable_count; id++) {
        dxo_variable_notes *notes = &job->variables[id];

        if (!notes->value)
            continue;
        if (notes->sizes.at != notes->value->sizes.at) {
            dxo_value *simpler = dxo_allocate(job->arena, sizeof *simpler);

            *simpler = *notes->value;
            simpler->sizes = notes->sizes;
            notes->value = simpler;
        }
        results->values[id] = notes->value;
    }
}

static void take_round(void *argument)
{
    fold_request *request = argument;
    dx_onnx_model *model = request->model;
    dxo_folding *job = &request->job;
    dxo_request inference = dxo_request_for(model, request->scope, DXO_AS_LAX_AS_RUNTIME);
    const dxo_caution *cautions;

    job->nodes = DXO_NEW(job->arena, dxo_node_notes, job->node_count = job->model->node_count);
    job->variables =
        DXO_NEW(job->arena, dxo_variable_notes, job->variable_count = job->model->variable_count);
    job->feeds_output = dxo_find_feeding_nodes(job);
    inference.visit = dxo_take_notes;
    inference.visitor_state = job;
    dxo_infer(job->arena, &inference, &model->results);
    adopt_noted_sizes(job, &model->results);
    dxo_make_names_distinct(job, job->model->graph);
    if (request->kind == EDITING) {
        cautions = dxo_edit_by_notes(job, model);
    } else {
        cautions = dxo_avoid_hazards(job, model, &model->results);
        for (size_t i = 0; i < job->node_count; i++)
            job->nodes[i].can_go = false;
    }
    if (request->kind != DESCRIBING && !job->has_changed)
        enforce_what_was_given(request, cautions);
}

static void run_round(fold_request *request, round_kind kind)
{
    dx_onnx_model *model = request->model;
    dxo_folding *job = &request->job;

    dx_arena_free(&model->results_arena.base);
    model->results = model->open_results = (dxo_results){0};
    request->kind = kind;
    *job = (dxo_folding){
        &model->graphs,          &model->results_arena,   model->cx,
        dx_scope_new(model->cx), dx_scope_new(model->cx), .hides_doubts = kind != DESCRIBING};

    bool is_pushed = job->bare && job->nonempty && dx_push(request->scope) == DX_OK;
    bool is_folded = is_pushed && dxo_attempt(&model->trap, take_round, request);

    if (is_pushed)
        dx_pop(request->scope);
    dx_scope_free(job->bare);
    dx_scope_free(job->nonempty);
    if (!is_pushed && dx_take_error(model->cx, &model->trap.error) == DX_OK)
        dxo_fail_for_memory(&model->arena);
    if (!is_folded)
        dxo_escape(&model->trap);
}

/* With those of subgraphs. */
static size_t count_nodes(const dxo_graph *graph)
{
    dxo_subgraph_cursor cursor = {0};
    size_t count = graph->nodes.count;

    for (const dxo_graph *inner; (inner = dxo_next_subgraph(graph, &cursor));)
        count += count_nodes(inner);
    return count;
}

/* Inference leaves what its last visit found. What is written must hold in every run. */
static void drop_unnoted_values(const dxo_folding *job, const dxo_graph *graph,
                                dxo_results *results)
{
    dxo_subgraph_cursor cursor = {0};

    for (const dxo_graph *inner; (inner = dxo_next_subgraph(graph, &cursor));) {
        for (size_t i = 0; i < inner->variables.count; i++)
            if (!job->variables[inner->variables.items[i]->id].value)
                results->values[inner->variables.items[i]->id] = NULL;
        drop_unnoted_values(job, inner, results);
    }
}

static void list_names(dxo_model *model)
{
    const dxo_graph *graph = model->graph;

    model->names = (dxo_table){0};
    for (size_t i = 0; i < graph->variables.count; i++)
        *dxo_table_place(model->arena, &model->names, graph->variables.items[i]->name) =
            graph->variables.items[i];
}

/* This comes after the last inference, which must still know the names that were bound. */
static void declare_fixed_sizes(void *argument)
{
    const fold_request *request = argument;
    dx_onnx_model *model = request->model;
    const dxo_graph *graph = model->graphs.graph;

    for (size_t i = 0; i < graph->input_count; i++)
        if (request->fixed_axes[i]) {
            graph->inputs[i]->declared.axes = request->fixed_axes[i];
            graph->inputs[i]->is_redeclared = true;
        }
    if (request->unfixed)
        DXO_PUSH(&model->results_arena, &model->results.warnings,
                 dxo_format(&model->results_arena,
                            "the fixed sizes of `%s` are checked, but not declared: a runtime that "
                            "knew them could give another result, or not load the model",
                            dxo_shown(&model->results_arena, request->unfixed->name)));
}

static void fold_model(void *argument)
{
    fold_request *request = argument;
    dx_onnx_model *model = request->model;
    int64_t opset = model->graphs.graph->opset;
    int editing_rounds = opset == 0 || opset >= DXO_FIRST_FOLDED_OPSET ? MOST_ROUNDS : 0;

    request->report.nodes_before = count_nodes(model->graphs.graph);
    while (!request->has_checks)
        run_round(request, editing_rounds-- > 0 ? EDITING : CHECKING);
    /* Mostly the last round has found the shapes of the model as it now is. */
    if (request->job.has_changed || request->job.has_hidden_outputs)
        run_round(request, DESCRIBING);
    drop_unnoted_values(&request->job, model->graphs.graph, &model->results);
    declare_fixed_sizes(request);
    model->open_results = model->results;
    list_names(&model->graphs);
    request->report.nodes_after = count_nodes(model->graphs.graph);
}

static void add_checks(void *argument)
{
    fold_request *request = argument;

    run_round(request, CHECKING);
    list_names(&request->model->graphs);
}

/* Runs a step for a public call. Only if that succeeds can the model be saved. */
static dx_status serve(fold_request *request, void (*step)(void *argument), dx_error *error)
{
    dx_onnx_model *model = request->model;

    model->cx = dx_scope_context(request->scope);

    dx_status status = dxo_serve(model, step, request, error);
    if (status != DX_OK)
        dx_take_error(model->cx, NULL);
    model->scope = status == DX_OK ? request->scope : NULL;
    return status;
}

dx_status dx_onnx_fold(dx_onnx_model *model, dx_scope *scope, dx_onnx_fold_report *report,
                       dx_error *error)
{
    if (!model || !scope)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_fold needs a model and a scope");

    fold_request request = {.model = model, .scope = scope};
    dx_status status = serve(&request, fold_model, error);

    if (status == DX_OK && report)
        *report = request.report;
    return status;
}

dx_status dx_onnx_add_checks(dx_onnx_model *model, dx_scope *scope, unsigned flags, dx_error *error)
{
    if (!model || !scope)
        return dx_set_error(error, DX_ERROR_ARGUMENT,
                            "dx_onnx_add_checks needs a model and a scope");

    fold_request request = {.model = model, .scope = scope};
    dx_status status = serve(&request, add_checks, error);

    if (status == DX_OK)
        status = dx_onnx_infer(model, scope, flags, error);
    return status == DX_OK ? serve(&request, declare_fixed_sizes, error) : status;
}
