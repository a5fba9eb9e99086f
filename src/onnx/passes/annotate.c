/* The types to write into a model. A runtime shares a buffer between tensors that are declared
 * alike, so a name stands for just one size. */
#include "onnx/passes/runtime_hazards.h"

/* A size that would print longer than this is left without a name. */
enum { LONGEST_SIZE_NAME = 4096 };

typedef struct annotation {
    const dxo_results *results;
    const dxo_caution *cautions;
    dxo_arena *arena;
    dx_context *cx;
    dxo_table name_of_size, size_of_name; /* a size is the bytes of its handle */
    dxo_table input_axes;
    bool knows_subgraphs; /* a value there is NULL unless it holds in every run */
} annotation;

static void check_context(const annotation *job)
{
    dx_status status = dx_take_error(job->cx, &job->arena->trap->error);

    if (status != DX_OK && status != DX_ERROR_LIMIT)
        dxo_escape(job->arena->trap);
}

/* Says whether a name can stand for a size, as it does from now on: no two sizes share one. */
static bool claim(annotation *job, dx_text name, dx_expr size)
{
    dx_expr **owner = (dx_expr **)dxo_table_place(job->arena, &job->size_of_name, name);

    if (!*owner)
        *(*owner = DXO_NEW(job->arena, dx_expr, 1)) = size;
    return dx_is_same(**owner, size);
}

static dx_text name_for(annotation *job, const dx_expr *size)
{
    void **place = dxo_table_place(job->arena, &job->name_of_size,
                                   (dx_text){(const char *)size, sizeof *size});
    char printed[LONGEST_SIZE_NAME];
    dx_text name = {printed, 0};

    if (*place)
        return dx_string(*place);
    if (!dx_get_name(job->cx, *size, &name)) {
        size_t length = dx_print(job->cx, *size, printed, sizeof printed);

        name.length = length < sizeof printed ? length : 0;
    }
    check_context(job);
    for (name = dxo_safe_text(job->arena, name); name.length > 0 && !claim(job, name, *size);)
        name = dxo_format(job->arena, "(%s)", name.data);
    *place = (char *)name.data;
    return name;
}

/* An output keeps a name of its own for a size that has only a name that we made up. Where an
 * operator was not understood, its declared size is as good as that too. */
static bool output_keeps(annotation *job, const dxo_axis_type *axis, dx_expr size)
{
    dx_text name;

    if (!dx_get_name(job->cx, size, &name) || dxo_table_find(&job->input_axes, name))
        return false;
    if (job->results->unchecked.count > 0 && dxo_is_fixed_axis(axis))
        return true;
    return dxo_is_named_axis(axis) &&
           (claim(job, axis->name, size) || job->results->unchecked.count > 0);
}

static dxo_axis_type axis_to_write(annotation *job, dxo_axis_type declared, const dx_expr *size,
                                   const dxo_variable *variable, bool is_output)
{
    dxo_caution caution = job->cautions[variable->id];
    dxo_axis_type axis = {.size = -1, .source = declared.source};
    bool is_input = !variable->producer && !variable->graph->owner;
    bool is_number = dx_get_constant(job->cx, *size, &axis.size);
    bool is_fixed_by_file = dxo_is_fixed_axis(&declared) && declared.name.length == 0;

    if (!dx_is_valid(*size))
        return is_input || is_output ? declared : axis;
    if (is_input ? is_fixed_by_file || (!is_number && dxo_is_named_axis(&declared))
                 : is_output && output_keeps(job, &declared, *size))
        return declared;
    if (!is_number || caution.most != DXO_WHOLE_SHAPE)
        axis = (dxo_axis_type){-1, name_for(job, size), declared.source};
    if (caution.needs_own_names && !is_input && axis.name.length > 0)
        axis.name = dxo_format(job->arena, "%s #%zu", axis.name.data, variable->id);
    return axis;
}

static const dxo_type *type_to_write(annotation *job, const dxo_variable *variable, bool is_output)
{
    const dxo_value *value = job->results->values[variable->id];
    const dxo_type *old = &variable->declared;
    dxo_detail most = job->cautions[variable->id].most;

    if (variable->initializer || old->is_other || !dxo_has_one_type(value))
        return NULL;

    bool is_inferred = value->has_rank && (most < DXO_NO_SHAPE || !variable->producer);
    bool keeps_shape = !is_inferred && (is_output || most == DXO_DECLARED_SHAPE);
    size_t rank = is_inferred ? value->sizes.count : keeps_shape ? old->rank : 0;
    dxo_axis_type *axes = DXO_NEW(job->arena, dxo_axis_type, rank);
    dxo_type *type = DXO_NEW(job->arena, dxo_type, 1);

    *type = (dxo_type){.element_type = value->type,
                       .is_optional = dx_is_valid(value->presence),
                       .is_sequence = value->kind == DXO_SEQUENCE,
                       .has_rank = is_inferred || (keeps_shape && old->has_rank),
                       .axes = axes,
                       .rank = rank,
                       .denotation = old->denotation};
    for (size_t i = 0; i < rank; i++) {
        axes[i] = old->rank == rank ? old->axes[i] : (dxo_axis_type){.size = -1};
        if (is_inferred)
            axes[i] = axis_to_write(job, axes[i], &value->sizes.at[i], variable, is_output);
        else if (!is_output)
            axes[i].name.length = 0; /* it may be stale, and one of ours */
    }
    return type;
}

static void annotate_graph(annotation *job, const dxo_graph *graph, const dxo_type **types)
{
    for (size_t i = 0; i < graph->output_count; i++) {
        const dxo_variable *output = graph->outputs[i];

        if (output->graph == graph)
            types[output->id] = type_to_write(job, output, true);
    }
    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];

        if (!types[variable->id])
            types[variable->id] = type_to_write(job, variable, false);
    }
    for (size_t i = 0; i < graph->nodes.count && job->knows_subgraphs; i++) {
        const dxo_attributes *attributes = &graph->nodes.items[i]->attributes;

        for (size_t k = 0; k < attributes->count; k++)
            if (attributes->items[k].graph)
                annotate_graph(job, attributes->items[k].graph, types);
    }
}

const dxo_type *const *dxo_annotate(const dx_onnx_model *model, dxo_arena *arena)
{
    const dxo_results *results =
        model->open_results.values ? &model->open_results : &model->results;
    annotation job = {results, dxo_find_cautions(arena, model, results), arena, .cx = model->cx};
    const dxo_graph *graph = model->graphs.graph;
    const dxo_type **types = DXO_NEW(arena, const dxo_type *, model->graphs.variable_count);

    for (size_t k = 0; k < graph->input_count; k++)
        for (size_t i = 0; i < graph->inputs[k]->declared.rank; i++) {
            const dxo_axis_type *axis = &graph->inputs[k]->declared.axes[i];

            if (!dxo_is_named_axis(axis))
                continue;
            claim(&job, axis->name, dx_symbol(job.cx, dxo_safe_text(arena, axis->name)));
            *dxo_table_place(arena, &job.input_axes, axis->name) = &job;
        }
    check_context(&job);
    /* Only folding leaves one set of results for both. */
    job.knows_subgraphs =
        results == &model->open_results && results->values == model->results.values;
    annotate_graph(&job, graph, types);
    return types;
}
