/*
 * Which types and shapes to write into a model. ONNX Runtime acts on them: it shares a buffer
 * between tensors that are declared alike, and infers on from them, even into a dead branch.
 */
#include "onnx/passes/model.h"
#include "onnx/rules/domains.h"
#include "onnx/values/tensor_value.h"

/* A size that would print longer than this is left without a name. */
enum { LONGEST_SIZE_NAME = 4096 };

/* How much of a shape is written. Where two apply, the later one does. */
typedef enum detail {
    WHOLE_SHAPE,
    NUMBERS_AS_NAMES, /* a size of 3 is a dim_param of "3", from which a runtime infers nothing */
    NO_SHAPE,
    DECLARED_SHAPE
} detail;

typedef struct annotation {
    const dx_onnx_model *model;
    const dxo_results *results;
    dxo_arena *arena;
    dx_context *cx;
    dxo_table name_of_size, size_of_name; /* a size is the bytes of its handle */
    dxo_table input_axes;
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
                                   const dxo_variable *variable, bool is_output, detail most)
{
    dxo_axis_type axis = {.size = -1, .source = declared.source};
    bool is_input = !variable->producer, is_number = dx_get_constant(job->cx, *size, &axis.size);

    if (!dx_is_valid(*size))
        return is_input || is_output ? declared : axis;
    if (is_input ? dxo_is_fixed_axis(&declared) || (!is_number && dxo_is_named_axis(&declared))
                 : is_output && output_keeps(job, &declared, *size))
        return declared;
    if (!is_number || most != WHOLE_SHAPE)
        axis = (dxo_axis_type){-1, name_for(job, size), declared.source};
    return axis;
}

/* A choice is of no one type if one of its cases is a sequence. */
static bool has_type(const dxo_value *value)
{
    while (value && value->kind == DXO_CHOICE && value->cases[0]->kind != DXO_SEQUENCE)
        value = value->cases[1];
    return value && value->type != 0 && value->kind != DXO_CHOICE;
}

static const dxo_type *type_to_write(annotation *job, const dxo_variable *variable, bool is_output,
                                     detail most)
{
    const dxo_value *value = job->results->values[variable->id];
    const dxo_type *old = &variable->declared;

    if (variable->initializer || old->is_other || !has_type(value))
        return NULL;

    bool is_inferred = value->has_rank && (most < NO_SHAPE || !variable->producer);
    bool keeps_shape = !is_inferred && (is_output || most == DECLARED_SHAPE);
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
            axes[i] = axis_to_write(job, axes[i], &value->sizes.at[i], variable, is_output, most);
        else if (!is_output)
            axes[i].name.length = 0; /* it may be stale, and one of ours */
    }
    return type;
}

typedef struct trial {
    annotation *job;
    const dxo_node *node;
    bool has_numbers;
    dxo_arena arena;
    dx_scope *scope;
    dxo_results results;
} trial;

/* A tensor as a runtime would see it on loading the written model. It sees no condition's value. */
static dxo_variable as_input(trial *test, const dxo_variable *variable)
{
    const dxo_value *value = test->job->results->values[variable->id];
    const dxo_node *producer = variable->producer;
    dxo_variable input = {variable->name, variable->id, .initializer = variable->initializer};

    if (producer && producer->attributes.count == 1 &&
        dx_is_same_text(producer->op->name, dx_string("Constant")))
        input.initializer = producer->attributes.items[0].tensor;
    if (!has_type(value) || (value->type == DXO_BOOL && variable == dxo_operand(test->node, 0))) {
        input.initializer = NULL;
        return input;
    }

    dxo_axis_type *axes = DXO_NEW(&test->arena, dxo_axis_type, value->sizes.count);
    for (size_t i = 0; i < value->sizes.count; i++)
        if (!test->has_numbers ||
            !dx_get_constant(test->job->cx, value->sizes.at[i], &axes[i].size))
            axes[i].size = -1;
    input.declared = (dxo_type){
        value->type,  dx_is_valid(value->presence), value->kind == DXO_SEQUENCE, value->has_rank,
        .axes = axes, .rank = value->sizes.count};
    return input;
}

static void infer_node_alone(void *argument)
{
    trial *test = argument;
    dxo_model model = test->job->model->graphs;
    dxo_graph graph = {.imports = model.graph->imports, .opset = model.graph->opset};

    for (size_t i = 0; i < dxo_operand_count(test->node); i++) {
        if (!dxo_operand(test->node, i))
            continue;

        dxo_variable *input = DXO_NEW(&test->arena, dxo_variable, 1);
        *input = as_input(test, dxo_operand(test->node, i));
        input->graph = &graph;
        input->index = graph.input_count++;
        DXO_PUSH(&test->arena, &graph.variables, input);
    }
    DXO_PUSH(&test->arena, &graph.nodes, (dxo_node *)test->node);
    graph.inputs = graph.variables.items;
    model.graph = &graph;
    dxo_infer(&test->arena,
              &(dxo_request){&model, test->scope, 0,
                             DXO_NEW(&test->arena, dxo_user_rule, model.operator_count),
                             dxo_domains},
              &test->results);
}

/* Whether all its subgraphs could run on what would be written of its operands. */
static bool every_branch_fits(annotation *job, const dxo_node *node, bool has_numbers)
{
    dx_memory *memory = job->arena->base.memory;
    dx_context *cx = dx_context_new(&memory->allocator);
    trial test = {job,
                  node,
                  has_numbers,
                  {dx_arena_on(memory), job->arena->trap},
                  .scope = cx ? dx_scope_new(cx) : NULL};
    bool has_run = test.scope && dxo_attempt(job->arena->trap, infer_node_alone, &test);
    bool fits = has_run && !test.results.has_dead_branch[node->id];

    dx_arena_free(&test.arena.base);
    dx_scope_free(test.scope);
    dx_context_free(cx);
    if (!has_run && (!test.scope || job->arena->trap->error.code == DX_ERROR_MEMORY))
        dxo_fail_for_memory(job->arena);
    return fits;
}

/* Told more, ONNX Runtime would refuse a dead branch that cannot run, or act on the size that the
 * specification gives. A loop that does not iterate has whatever shapes it can infer. */
static detail detail_before(annotation *job, const dxo_node *node)
{
    bool is_disputed = job->results->is_disputed[node->id];

    if (is_disputed && (node->has_subgraphs || node->op->function))
        return DECLARED_SHAPE;
    if (!job->results->has_dead_branch[node->id] || every_branch_fits(job, node, true))
        return is_disputed ? NUMBERS_AS_NAMES : WHOLE_SHAPE;
    return every_branch_fits(job, node, false) ? NUMBERS_AS_NAMES : DECLARED_SHAPE;
}

static void limit(detail *details, const dxo_variable *variable, detail most)
{
    if (variable && details[variable->index] < most)
        details[variable->index] = most;
}

/* A runtime infers onward from whatever it is told, so a limit on an operand holds for all that it
 * comes from. A disputed size leaves all that follows without a shape. */
static const detail *find_details(annotation *job, const dxo_graph *graph)
{
    detail *details = DXO_NEW(job->arena, detail, graph->variables.count);
    bool *is_disputed = DXO_NEW(job->arena, bool, graph->variables.count);

    for (size_t n = graph->nodes.count; n-- > 0;) {
        const dxo_node *node = graph->nodes.items[n];
        detail most = detail_before(job, node);

        for (size_t i = 0; i < node->output_count; i++)
            if (node->outputs[i] && details[node->outputs[i]->index] > most)
                most = details[node->outputs[i]->index];
        for (size_t i = 0; i < dxo_operand_count(node); i++)
            limit(details, dxo_operand(node, i), most);
    }
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const dxo_node *node = graph->nodes.items[n];
        bool follows = job->results->is_disputed[node->id];

        for (size_t i = 0; i < dxo_operand_count(node); i++)
            follows |= dxo_operand(node, i) && is_disputed[dxo_operand(node, i)->index];
        for (size_t i = 0; i < node->output_count && follows; i++)
            if (node->outputs[i]) {
                is_disputed[node->outputs[i]->index] = true;
                limit(details, node->outputs[i], NO_SHAPE);
            }
    }
    return details;
}

const dxo_type *const *dxo_annotate(const dx_onnx_model *model, dxo_arena *arena)
{
    annotation job = {model, model->open_results.values ? &model->open_results : &model->results,
                      arena, .cx = model->cx};
    const dxo_graph *graph = model->graphs.graph;
    const dxo_type **types = DXO_NEW(arena, const dxo_type *, model->graphs.variable_count);
    const detail *details = find_details(&job, graph);

    for (size_t k = 0; k < graph->input_count; k++)
        for (size_t i = 0; i < graph->inputs[k]->declared.rank; i++) {
            const dxo_axis_type *axis = &graph->inputs[k]->declared.axes[i];

            if (!dxo_is_named_axis(axis))
                continue;
            claim(&job, axis->name, dx_symbol(job.cx, dxo_safe_text(arena, axis->name)));
            *dxo_table_place(arena, &job.input_axes, axis->name) = &job;
        }
    check_context(&job);
    for (size_t i = 0; i < graph->output_count; i++) {
        const dxo_variable *output = graph->outputs[i];

        types[output->id] = type_to_write(&job, output, true, details[output->index]);
    }
    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];

        if (!types[variable->id])
            types[variable->id] = type_to_write(&job, variable, false, details[i]);
    }
    return types;
}
