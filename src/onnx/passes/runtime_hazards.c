#include "onnx/passes/runtime_hazards.h"

#include "onnx/rules/domains.h"

typedef struct hazard_search {
    const dx_onnx_model *model;
    const dxo_results *results;
    dxo_arena *arena;
} hazard_search;

/* The node that makes a variable, if it has this operator and an input for each of `count`. */
static const dxo_node *made_by(const dxo_variable *variable, const char *op_type, size_t count)
{
    const dxo_node *node = variable ? variable->producer : NULL;

    return node && node->input_count >= count && dx_is_same_text(node->op->name, dx_string(op_type))
               ? node
               : NULL;
}

typedef struct trial {
    const hazard_search *job;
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
    const dxo_node *constant = made_by(variable, "Constant", 0);
    dxo_variable input = {variable->name, variable->id, .initializer = variable->initializer};

    if (constant && constant->attributes.count == 1)
        input.initializer = constant->attributes.items[0].tensor;
    if (!dxo_has_one_type(value) ||
        (value->type == DXO_BOOL && variable == dxo_operand(test->node, 0))) {
        input.initializer = NULL;
        return input;
    }

    dxo_axis_type *axes = DXO_NEW(&test->arena, dxo_axis_type, value->sizes.count);
    for (size_t i = 0; i < value->sizes.count; i++)
        if (!test->has_numbers ||
            !dx_get_constant(test->job->model->cx, value->sizes.at[i], &axes[i].size))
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
                             .domains = dxo_domains},
              &test->results);
}

/* Whether all its subgraphs could run on what would be written of its operands. */
static bool every_branch_fits(const hazard_search *job, const dxo_node *node, bool has_numbers)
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
static dxo_detail detail_before(const hazard_search *job, const dxo_node *node)
{
    bool is_disputed = job->results->is_disputed[node->id];

    if (job->results->has_disputed_ranks[node->id] ||
        (is_disputed && (node->has_subgraphs || node->op->function)))
        return DXO_DECLARED_SHAPE;
    if (!job->results->has_dead_branch[node->id] || every_branch_fits(job, node, true))
        return is_disputed ? DXO_NUMBERS_AS_NAMES : DXO_WHOLE_SHAPE;
    return every_branch_fits(job, node, false) ? DXO_NUMBERS_AS_NAMES : DXO_DECLARED_SHAPE;
}

/* Whether an element of a Reshape's target is taken straight from a shape. */
static bool is_axis_of_a_shape(const dxo_variable *part)
{
    const dxo_node *unsqueeze = made_by(part, "Unsqueeze", 1);
    const dxo_node *gather = unsqueeze ? made_by(unsqueeze->inputs[0], "Gather", 1) : NULL;

    return gather && made_by(gather->inputs[0], "Shape", 1);
}

static bool is_stored(const dxo_variable *part)
{
    const dxo_node *unsqueeze = made_by(part, "Unsqueeze", 1);

    part = unsqueeze ? unsqueeze->inputs[0] : part;
    return (part && part->initializer) || made_by(part, "Constant", 0);
}

/*
 * The optimizer makes a Reshape's concatenated target a constant: 0 for each size that has the name
 * of the input's own, and -1 if just one other is computed. That fails once the input is empty.
 * A size that is surely 0 counts as named, since it may be written as a name.
 */
static bool may_gain_minus_one(const hazard_search *job, const dxo_node *reshape)
{
    const dxo_node *target = made_by(reshape->inputs[1], "Concat", 2);
    const dxo_value *const *values = job->results->values;
    const dxo_value *x = values[reshape->inputs[0]->id], *y = values[reshape->outputs[0]->id];
    size_t axis = 0, named = 0, fixed = 0, others = 0;

    for (size_t i = 0; target && x && y && i < target->input_count; i++) {
        const dxo_variable *part = target->inputs[i];
        const dxo_value *value = part ? values[part->id] : NULL;
        int64_t length, size;

        if (!value || value->sizes.count != 1 ||
            !dx_get_constant(job->model->cx, value->sizes.at[0], &length))
            return false;
        if (is_stored(part)) {
            axis += (size_t)length;
            continue;
        }
        if (!is_axis_of_a_shape(part) || axis >= x->sizes.count || axis >= y->sizes.count ||
            !dx_is_same(x->sizes.at[axis], y->sizes.at[axis]))
            others++;
        else if (dx_get_constant(job->model->cx, x->sizes.at[axis], &size) && size > 0)
            fixed++;
        else
            named++;
        axis += (size_t)length;
    }
    return named > 0 && others <= 1 && fixed + others > 0;
}

/* Marks the inputs of such Reshapes: the node itself, or those inside it. */
static void find_reshapes(const hazard_search *job, dxo_caution *cautions, const dxo_node *node)
{
    if (node->output_count == 1 && made_by(node->outputs[0], "Reshape", 2) && node->inputs[0] &&
        may_gain_minus_one(job, node))
        cautions[node->inputs[0]->id].needs_own_names = true;
    for (size_t i = 0; i < node->attributes.count && node->has_subgraphs; i++) {
        const dxo_graph *graph = node->attributes.items[i].graph;

        for (size_t k = 0; graph && k < graph->nodes.count; k++)
            find_reshapes(job, cautions, graph->nodes.items[k]);
    }
}

static void limit(dxo_caution *cautions, const dxo_variable *variable, dxo_detail most)
{
    if (variable && cautions[variable->id].most < most)
        cautions[variable->id].most = most;
}

/* A limit on an operand holds for all that it comes from, since it could be inferred from that. */
static void limit_operands(const hazard_search *job, dxo_caution *cautions, const dxo_node *node)
{
    dxo_detail most = detail_before(job, node);

    for (size_t i = 0; i < node->output_count; i++)
        if (node->outputs[i] && cautions[node->outputs[i]->id].most > most)
            most = cautions[node->outputs[i]->id].most;
    for (size_t i = 0; i < dxo_operand_count(node); i++)
        limit(cautions, dxo_operand(node, i), most);
    find_reshapes(job, cautions, node);
}

/* Nothing that follows a disputed size has a shape. */
static void limit_outputs(const hazard_search *job, dxo_caution *cautions, const dxo_node *node)
{
    bool is_disputed = job->results->is_disputed[node->id];

    for (size_t i = 0; i < dxo_operand_count(node); i++)
        is_disputed |= dxo_operand(node, i) && cautions[dxo_operand(node, i)->id].is_disputed;
    for (size_t i = 0; i < node->output_count && is_disputed; i++)
        if (node->outputs[i]) {
            cautions[node->outputs[i]->id].is_disputed = true;
            limit(cautions, node->outputs[i], DXO_NO_SHAPE);
        }
}

const dxo_caution *dxo_find_cautions(dxo_arena *arena, const dx_onnx_model *model,
                                     const dxo_results *results)
{
    const hazard_search job = {model, results, arena};
    const dxo_graph *graph = model->graphs.graph;
    dxo_caution *cautions = DXO_NEW(arena, dxo_caution, model->graphs.variable_count);

    for (size_t i = graph->nodes.count; i-- > 0;)
        limit_operands(&job, cautions, graph->nodes.items[i]);
    for (size_t i = 0; i < graph->nodes.count; i++)
        limit_outputs(&job, cautions, graph->nodes.items[i]);
    return cautions;
}
