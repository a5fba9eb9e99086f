/* What the user gave. Folding relies on it, so the folded graph has to refuse anything else. */
#include "onnx/engine/inference.h"
#include "onnx/passes/folding.h"

enum { LONGEST_CHECK_NAME = 256 };

static void declare_signed_parameters(const dxo_folding *job, dx_scope *scope)
{
    for (size_t i = 0; i < dx_variable_count(scope); i++) {
        bool is_signed = false;
        dx_text name;

        if (dx_get_name(job->cx, dx_get_variable(scope, i), &name))
            dx_find_name(scope, name, &is_signed);
        if (is_signed) {
            dx_add_parameter(job->bare, name, true);
            dx_add_parameter(job->nonempty, name, true);
        }
    }
}

/* An element of a BOOL input is `parameter != 0`. */
static void note_parameters(dxo_folding *job, dxo_call *call, dxo_variable *input,
                            const dxo_value *value)
{
    dxo_list elements = dxo_elements(call, value);

    for (size_t i = 0; i < elements.count; i++) {
        dx_expr *symbol = dxo_copy(call, dxo_find(call, elements.at[i], DX_KIND_SYMBOL));
        dx_expr bound = dxo_value_of_symbol(call, *symbol);
        dxo_holder *holder = DXO_NEW(job->arena, dxo_holder, 1);

        *holder = (dxo_holder){input, i};
        *dxo_table_place(job->arena, &job->parameters, dxo_key_of(symbol, 1)) = holder;
        if (dx_kind_of(job->cx, bound) == DX_KIND_CONSTANT)
            DXO_PUSH(job->arena, &job->given, dx_eq(job->cx, *symbol, bound));
    }
}

/* The condition in terms of the inputs' open sizes and their parameters. */
static dx_expr in_open_sizes(dxo_folding *job, dxo_call *call, dx_expr condition)
{
    dxo_list inputs = dxo_find(call, condition, DX_KIND_INPUT);

    for (size_t i = 0; i < inputs.count; i++)
        condition =
            dxo_substitute(call, condition, inputs.at[i], dx_lower(call->scope, inputs.at[i]));

    dxo_list symbols = dxo_find(call, condition, DX_KIND_SYMBOL);
    for (size_t i = 0; i < symbols.count; i++)
        if (!dxo_table_find(&job->parameters, dxo_key_of(&symbols.at[i], 1)))
            condition = dxo_substitute(call, condition, symbols.at[i],
                                       dxo_value_of_symbol(call, symbols.at[i]));
    return condition;
}

/* An open size keeps its own symbol, even where it is given to equal another. */
static dxo_list sizes_of_input(dxo_call *call, const dxo_value *value)
{
    dx_expr *sizes = dxo_copy(call, value->sizes);

    for (size_t i = 0; i < value->sizes.count; i++)
        sizes[i] = dxo_value_of_symbol(call, sizes[i]);
    return (dxo_list){sizes, value->sizes.count};
}

/* Whether an axis of an input is a constant only because the user fixed it, and then its size. */
static bool is_fixed_by_user(const dxo_folding *job, const dxo_variable *input, size_t axis,
                             int64_t *size)
{
    const dxo_axis_type *declared = &input->declared.axes[axis];
    dxo_list sizes = job->variables[input->id].sizes;

    return axis < sizes.count && dx_get_constant(job->cx, sizes.at[axis], size) &&
           (!dxo_is_fixed_axis(declared) || declared->name.length > 0);
}

/* A size without a name is always written as a number, which the runtime then enforces. */
const dxo_axis_type *dxo_fixed_axes(const dxo_folding *job, const dxo_variable *input)
{
    dxo_axis_type *axes = DXO_NEW(job->model->arena, dxo_axis_type, input->declared.rank);
    bool has_fixed_axis = false;
    int64_t size;

    for (size_t i = 0; i < input->declared.rank; i++) {
        axes[i] = input->declared.axes[i];
        if (is_fixed_by_user(job, input, i, &size)) {
            axes[i] = (dxo_axis_type){size, .source = axes[i].source};
            has_fixed_axis = true;
        }
    }
    return has_fixed_axis ? axes : NULL;
}

/* Inference for a written model passes over a fact with an unknown name, which would go unchecked.
 */
static void refuse_unknown_names(dxo_call *call)
{
    const dxo_request *request = call->engine->request;

    if (request->fact_count == 0 || dx_push(call->scope) != DX_OK)
        return;
    for (size_t i = 0; i < request->fact_count; i++)
        dx_parse_statements(call->scope, request->facts[i]);
    dx_pop(call->scope);
    dxo_check(call);
}

void dxo_note_inputs(dxo_folding *job, dxo_call *call)
{
    const dxo_graph *graph = job->model->graph;

    job->has_started = true;
    refuse_unknown_names(call);
    declare_signed_parameters(job, call->scope);
    for (size_t i = 0; i < graph->input_count; i++) {
        dxo_variable *input = graph->inputs[i];
        const dxo_value *value = call->engine->results->values[input->id];

        if (input->initializer || value->kind != DXO_TENSOR || !value->has_rank)
            continue;
        job->variables[input->id] =
            (dxo_variable_notes){.value = value, .sizes = sizes_of_input(call, value)};
        note_parameters(job, call, input, value);
    }
    for (size_t i = 0; i < dx_guard_count(call->scope); i++) {
        dx_expr condition = dx_get_guard(call->scope, i, NULL, NULL);

        if (!dxo_depends_on_data(call, condition))
            DXO_PUSH(job->arena, &job->given, in_open_sizes(job, call, condition));
    }
    dxo_check(call);
    for (size_t i = 0; i < job->given.count; i++)
        DXO_PUSH(job->arena, &job->untold, job->given.items[i]);
    for (size_t i = 0; i < graph->input_count; i++) {
        dxo_list sizes = job->variables[graph->inputs[i]->id].sizes;

        for (size_t axis = 0; axis < sizes.count; axis++)
            DXO_PUSH(job->arena, &job->untold, dxo_at_least(call, sizes.at[axis], 1));
    }
    dxo_check(call);
}

static dxo_variable *vector_of_one(dxo_folding *job, int64_t number)
{
    dx_expr one = dx_constant(job->cx, 1), element = dx_constant(job->cx, number);

    dxo_has_failed(job);
    return dxo_emit_constant(job, DXO_INT64, DXO_LIST(one), DXO_LIST(element));
}

/* From a vector of one condition. It gives [1], or fails to reshape that one element to two. */
static dxo_variable *one_if_true(dxo_folding *job, dxo_variable *holds)
{
    dxo_variable *one = dxo_with(job, DXO_EMIT(job, "Cast", holds), "to", DXO_INT64);
    dxo_variable *target = DXO_EMIT(job, "Sub", vector_of_one(job, 2), one);
    dxo_variable *checked = DXO_EMIT(job, "Reshape", one, target);

    checked->producer->name = checked->name;
    return checked;
}

void dxo_check_branch(dxo_folding *job, const dxo_node *node, const dxo_graph *branch)
{
    const dxo_attribute *then = dxo_attribute_named(&node->attributes, dx_string("then_branch"));

    job->graph = node->graph;
    job->is_checking = true;

    dxo_variable *holds = DXO_EMIT(job, "Reshape", node->inputs[0], vector_of_one(job, 1));
    one_if_true(job, then && then->graph == branch ? holds : DXO_EMIT(job, "Not", holds));
    job->is_checking = false;
}

/* A runtime's error names the node, and so the condition. `holds` is NULL if the opset cannot say
 * that. Returns NULL if the model has this check. */
static dxo_variable *check_named(dxo_folding *job, const char *condition, dxo_variable *holds)
{
    dx_text name = dxo_format(job->model->arena, DXO_CHECK_PREFIX "%s", condition);
    void **taken = dxo_table_place(job->arena, &job->names, name);
    bool is_whole = strlen(condition) < LONGEST_CHECK_NAME - 1;

    if (*taken && is_whole)
        return NULL;
    if (!holds || job->graph->opset < DXO_FIRST_FOLDED_OPSET)
        dxo_fail(job->arena->trap, DX_ERROR_ARGUMENT,
                 "the folded model could not check '%s': that takes integer arithmetic of opset "
                 "%" PRId64 " on the inputs' sizes, with divisors that are always positive",
                 condition, job->graph->opset);
    *taken = job;
    job->has_changed = true;

    dxo_variable *checked = one_if_true(job, holds);
    if (is_whole)
        checked->producer->name = checked->name = name;
    return checked;
}

/* NULL if no check is needed. */
static dxo_variable *check_of_condition(dxo_folding *job, dx_expr condition)
{
    char text[LONGEST_CHECK_NAME] = "";

    if (dxo_holds_in(job, job->bare, condition))
        return NULL;
    dx_print(job->cx, condition, text, sizeof text);
    return check_named(job, text,
                       dxo_build_vector(job, DXO_BOOL, DXO_LIST(dx_lower(job->bare, condition))));
}

/* The notes have this size as a constant, so it cannot be built from them. */
static dxo_variable *check_of_axis(dxo_folding *job, dxo_variable *input, size_t axis, int64_t size)
{
    dxo_variable *shape = DXO_EMIT(job, "Shape", input);
    dxo_variable *found = DXO_EMIT(job, "Gather", shape, vector_of_one(job, (int64_t)axis));
    dx_text text = dxo_format(job->arena, "%s.d%zu == %" PRId64,
                              dxo_safe_text(job->arena, input->name).data, axis, size);

    return check_named(job, text.data, DXO_EMIT(job, "Equal", found, vector_of_one(job, size)));
}

/* Either may be NULL. */
static dxo_variable *both_checks(dxo_folding *job, dxo_variable *a, dxo_variable *b)
{
    if (a && b)
        return DXO_EMIT(job, "Mul", a, b);
    return a ? a : b;
}

/* A target of zeros, which copy each size. They are picked from beside `one`, so that they wait for
 * it and inference still knows them. A Gather gives `one` a constant shape, since ONNX Runtime
 * would merge a second Reshape with the check's. */
static dxo_variable *zeros_after(dxo_folding *job, size_t rank, dxo_variable *one)
{
    dx_expr *zeros = DXO_NEW(job->arena, dx_expr, rank);

    for (size_t i = 0; i < rank; i++)
        zeros[i] = dx_constant(job->cx, 0);

    dxo_variable *zero = vector_of_one(job, 0);
    dxo_variable *last = DXO_EMIT(job, "Gather", one, zero);
    dxo_variable *both = dxo_with(job, DXO_EMIT(job, "Concat", zero, last), "axis", 0);
    dx_expr length = dx_constant(job->cx, (int64_t)rank);

    dxo_has_failed(job);
    return DXO_EMIT(job, "Gather", both,
                    dxo_emit_constant(job, DXO_INT64, DXO_LIST(length), (dxo_list){zeros, rank}));
}

/* Makes an output wait for the checks, so that no optimizer takes them for dead nodes. */
static void make_output_wait(dxo_folding *job, dxo_variable *output, dxo_variable *one)
{
    dxo_graph *graph = job->graph;
    const dxo_variable_notes *notes = &job->variables[output->id];
    dxo_variable *target = notes->value ? zeros_after(job, notes->sizes.count, one)
                                        : DXO_EMIT(job, "Mul", DXO_EMIT(job, "Shape", output), one);
    dxo_variable *waiting = DXO_EMIT(job, "Reshape", output, target);
    job->is_checking = false;
    waiting->name = output->name;
    waiting->declared = output->declared;
    output->name = dxo_new_name(job, output->name);
    for (size_t i = 0; i < graph->output_count; i++)
        graph->outputs[i] = graph->outputs[i] == output ? waiting : graph->outputs[i];
}

void dxo_add_checks(dxo_folding *job, const dxo_caution *cautions)
{
    const dxo_graph *graph = job->model->graph;
    dxo_variable *all = NULL;
    size_t node_count = job->model->node_count;
    int64_t size;

    job->is_checking = true;
    dxo_offer_only_inputs(job);
    for (size_t i = 0; i < job->given.count; i++)
        all = both_checks(job, all, check_of_condition(job, job->given.items[i]));
    for (size_t i = 0; i < graph->input_count; i++) {
        dxo_variable *input = graph->inputs[i];

        for (size_t axis = 0; axis < input->declared.rank; axis++)
            if (cautions[input->id].most != DXO_WHOLE_SHAPE &&
                is_fixed_by_user(job, input, axis, &size))
                all = both_checks(job, all, check_of_axis(job, input, axis, size));
    }
    for (size_t i = 0; all && i < graph->output_count; i++) {
        dxo_variable *output = graph->outputs[i];

        if (output->producer && output->id < job->variable_count &&
            (job->variables[output->id].value || output->declared.element_type != 0) &&
            !output->declared.is_sequence && !output->declared.is_optional &&
            !output->declared.is_other) {
            make_output_wait(job, output, all);
            break;
        }
    }
    if (job->model->node_count > node_count)
        dxo_sweep(job);
}
