/* What a host says of a model's inputs before it is inferred. */
#include "onnx/passes/model.h"

static bool is_program_input(const dxo_graph *graph, const dxo_variable *variable)
{
    return variable && variable->index < graph->input_count && !variable->initializer &&
           !variable->declared.is_sequence;
}

dx_text dx_onnx_input_name(const dx_onnx_model *model, size_t index)
{
    const dxo_graph *graph = model ? model->graphs.graph : NULL;

    for (size_t i = 0; graph && i < graph->input_count; i++)
        if (is_program_input(graph, graph->inputs[i]) && index-- == 0)
            return graph->inputs[i]->name;
    return dx_string("");
}

typedef struct input_change {
    dx_onnx_model *model;
    dx_text name;
    size_t rank;
    const int64_t *sizes;     /* to fix it, */
    const dx_onnx_axis *axes; /* or to declare it anew */
} input_change;

static dxo_variable *input_to_change(const input_change *change)
{
    dx_onnx_model *model = change->model;
    dxo_variable *input = dxo_table_find(&model->graphs.names, change->name);

    if (!is_program_input(model->graphs.graph, input))
        dxo_fail(&model->trap, DX_ERROR_NAME, "the model has no input `%s`%s",
                 dxo_shown(&model->arena, change->name), input ? " that takes a shape" : "");
    if (change->rank > DX_MAX_RANK)
        dxo_fail(&model->trap, DX_ERROR_LIMIT,
                 "`%s` has rank %zu, but the limit is %d (DX_MAX_RANK)",
                 dxo_shown(&model->arena, change->name), change->rank, DX_MAX_RANK);
    for (size_t i = 0; i < change->rank; i++) {
        int64_t size = change->sizes ? change->sizes[i] : change->axes[i].size;

        if (size < DX_DYNAMIC)
            dxo_fail(&model->trap, DX_ERROR_SHAPE,
                     "axis %zu of `%s` has the negative size %" PRId64, i,
                     dxo_shown(&model->arena, change->name), size);
    }
    return input;
}

static void set_axes(dxo_variable *variable, const dxo_axis_type *axes, size_t rank)
{
    variable->declared.has_rank = true;
    variable->declared.axes = axes;
    variable->declared.rank = rank;
    variable->is_redeclared = !variable->declared.is_other;
}

static void fix_declared_axes(void *argument)
{
    const input_change *change = argument;
    dx_onnx_model *model = change->model;
    dxo_variable *input = input_to_change(change);
    const dxo_type *old = &input->declared;
    const char *name = dxo_shown(&model->arena, input->name);
    dxo_axis_type *axes = DXO_NEW(&model->arena, dxo_axis_type, change->rank);

    if (old->has_rank && old->rank != change->rank)
        dxo_fail(&model->trap, DX_ERROR_RANK, "`%s` has rank %zu, but must have rank %zu", name,
                 change->rank, old->rank);
    for (size_t i = 0; i < change->rank; i++) {
        int64_t size = change->sizes[i];

        axes[i] = old->has_rank ? old->axes[i] : (dxo_axis_type){.size = DX_DYNAMIC};
        if (size == DX_DYNAMIC || size == axes[i].size)
            continue;
        if (dxo_is_fixed_axis(&axes[i]))
            dxo_fail(&model->trap, DX_ERROR_SHAPE,
                     "axis %zu of `%s` has size %" PRId64 ", but must be %" PRId64, i, name, size,
                     axes[i].size);
        axes[i].size = size;
        axes[i].name = axes[i].name.length > 0 ? axes[i].name : dx_string("?");
    }
    set_axes(input, axes, change->rank);
    model->scope = NULL;
}

/* Forgets the sizes that the file declares in a graph and its subgraphs, but for the model's inputs
 * and for weights. */
static void drop_declared_sizes(dxo_arena *arena, const dxo_graph *graph, bool keeps_ranks)
{
    for (size_t i = graph->owner ? 0 : graph->input_count; i < graph->variables.count; i++) {
        dxo_variable *variable = graph->variables.items[i];
        size_t rank = variable->declared.rank;

        if (variable->initializer || !variable->declared.has_rank ||
            (variable->is_redeclared && keeps_ranks))
            continue;

        dxo_axis_type *axes = DXO_NEW(arena, dxo_axis_type, rank);
        for (size_t axis = 0; axis < rank; axis++)
            axes[axis].size = DX_DYNAMIC;
        set_axes(variable, axes, keeps_ranks ? rank : 0);
        variable->declared.has_rank = keeps_ranks;
    }
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const dxo_attributes *attributes = &graph->nodes.items[n]->attributes;

        for (size_t i = 0; i < attributes->count; i++)
            if (attributes->items[i].graph)
                drop_declared_sizes(arena, attributes->items[i].graph, keeps_ranks);
    }
}

static void declare_axes_anew(void *argument)
{
    const input_change *change = argument;
    dx_onnx_model *model = change->model;
    dxo_variable *input = input_to_change(change);
    dxo_axis_type *axes = DXO_NEW(&model->arena, dxo_axis_type, change->rank);

    for (size_t i = 0; i < change->rank; i++) {
        axes[i].size = change->axes[i].size;
        axes[i].name = dxo_is_fixed_axis(&axes[i]) ? dx_string("?")
                                                   : dxo_keep_text(model, change->axes[i].name);
    }
    model->scope = NULL;
    drop_declared_sizes(&model->arena, model->graphs.graph,
                        !input->declared.has_rank || input->declared.rank == change->rank);
    set_axes(input, axes, change->rank);
}

dx_status dx_onnx_fix_input(dx_onnx_model *model, dx_text name, dx_dims dims, dx_error *error)
{
    if (!model)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_fix_input needs a model");
    return dxo_serve(model, fix_declared_axes,
                     &(input_change){model, name, dims.rank, .sizes = dims.dims}, error);
}

dx_status dx_onnx_declare_input(dx_onnx_model *model, dx_text name, const dx_onnx_axis *axes,
                                size_t rank, dx_error *error)
{
    if (!model)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_declare_input needs a model");
    return dxo_serve(model, declare_axes_anew, &(input_change){model, name, rank, .axes = axes},
                     error);
}

typedef struct new_fact {
    dx_onnx_model *model;
    dx_text clauses;
} new_fact;

static void add_fact_line(void *argument)
{
    const new_fact *fact = argument;
    dx_onnx_model *model = fact->model;
    dx_text line =
        dxo_format(&model->arena, "and given %s", dxo_keep_text(model, fact->clauses).data);

    DXO_PUSH(&model->arena, &model->facts, line);
    model->checks_facts = false;
}

dx_status dx_onnx_assume(dx_onnx_model *model, dx_text clauses, dx_error *error)
{
    if (!model)
        return dx_set_error(error, DX_ERROR_ARGUMENT, "dx_onnx_assume needs a model");
    return dxo_serve(model, add_fact_line, &(new_fact){model, clauses}, error);
}
