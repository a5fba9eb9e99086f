/* Applies each node's rule: once, or in each case of a condition that the rule cannot decide. */
#include "onnx/inference/extensions.h"
#include "onnx/rules/rules.h"

/* Each condition doubles the work on a node. Past this many, its outputs are unknown. */
enum {
    MOST_SPLITS = 4,
    VISITS_FOR_EACH_NODE = 16,
    SHOWN_SHAPE_LENGTH = 120,
    MOST_SHOWN_INPUTS = 8
};

static const dxo_value *value_of(const dxo_call *call, const dxo_variable *variable)
{
    return variable ? DXO_VALUE(call, variable) : NULL;
}

static void load_inputs(dxo_call *call)
{
    for (size_t i = 0; i < call->input_count; i++) {
        const dxo_value *value = value_of(call, call->node->inputs[i]);

        while (value && value->kind == DXO_CHOICE)
            value = value->parts[dxo_decide(call, value->condition) ? 0 : 1];
        call->inputs[i] = value;
    }
}

static void set_types(dxo_call *call, const dxo_standard_operator *standard)
{
    for (size_t i = 0; i < DXO_TYPED_OUTPUTS; i++) {
        int type = standard->types[i];
        size_t like = (size_t)-type;
        const dxo_value *input =
            type <= 0 && like < call->input_count ? value_of(call, call->node->inputs[like]) : NULL;

        call->types[i] = type > 0 ? type : input ? input->type : 0;
    }
}

static void call_function(dxo_call *call, const dxo_graph *body)
{
    for (const dxo_call *outer = call->function; outer; outer = outer->function)
        if (outer->node->op == call->node->op)
            dxo_fail(call->arena->trap, DX_ERROR_FORMAT, "the function calls itself, in a cycle");
    for (size_t i = 0; i < body->input_count; i++)
        DXO_VALUE(call, body->inputs[i]) = dxo_optional_input(call, i);
    dxo_run_graph(call, body, call);
    for (size_t i = 0; i < body->output_count && i < call->output_count; i++)
        call->outputs[i] = DXO_VALUE(call, body->outputs[i]);
}

static void warn_of_no_rule(dxo_call *call, const dxo_operator *op)
{
    dxo_warn(call,
             dxo_format(call->arena,
                        "there is no rule for %s%s%s, so its outputs have the shapes that the "
                        "file declares, or are unknown",
                        dxo_shown(call->arena, op->domain), op->domain.length > 0 ? "." : "",
                        dxo_shown(call->arena, op->name)));
}

static void apply_rule(void *argument)
{
    dxo_call *call = argument;
    dxo_inference *inference = call->inference;
    const dxo_operator *op = call->node->op;
    bool has_host_rule = inference->request->user_rules[op->id].function != NULL;

    if (++inference->visits >
        DX_ONNX_MAX_VISITS + VISITS_FOR_EACH_NODE * inference->model->node_count)
        dxo_fail(call->arena->trap, DX_ERROR_LIMIT,
                 "loops and function calls unfold past the limit of %d nodes (DX_ONNX_MAX_VISITS)",
                 DX_ONNX_MAX_VISITS);
    if (!DXO_STANDARD(call) && op->domain.length == 0)
        DXO_STANDARD(call) = dxo_find_standard_operator(op->name);
    if (DXO_STANDARD(call) && !has_host_rule)
        set_types(call, DXO_STANDARD(call));
    load_inputs(call);
    if (has_host_rule)
        dxo_apply_host_rule(call);
    else if (DXO_STANDARD(call))
        DXO_STANDARD(call)->rule(call);
    else if (op->function)
        call_function(call, op->function);
    else
        warn_of_no_rule(call, op);
    dxo_check(call);
}

static const char *shown_shape(dxo_call *call, const dxo_value *value)
{
    char text[SHOWN_SHAPE_LENGTH];

    if (!value || value->kind == DXO_SEQUENCE)
        return value ? "a sequence" : "none";

    size_t length = dx_print(call->cx, value->shape, text, sizeof text);
    dx_take_error(call->cx, NULL);
    dx_mark_cut(&(dx_writer){text, sizeof text, length});
    return length > 0 ? dxo_format(call->arena, "%s", text).data : "?";
}

/* Makes the trap's error name the node and the shapes of its inputs. */
static _Noreturn void explain_failure(dxo_call *call)
{
    dx_error *error = &call->arena->trap->error;
    const char *shapes = "", *cause = dxo_cause(call), *origin = dxo_origin(call).data;

    for (size_t i = 0; i < call->input_count && i <= MOST_SHOWN_INPUTS; i++)
        shapes = dxo_format(call->arena, "%s%s%s", shapes, i > 0 ? ", " : " on ",
                            i < MOST_SHOWN_INPUTS ? shown_shape(call, call->inputs[i]) : "...")
                     .data;
    call->inference->exit = DXO_EXPLAINED;
    dxo_fail(call->arena->trap, error->code, "%s cannot run%s: %s", origin, shapes, cause);
}

static void fill_from_declarations(dxo_call *call)
{
    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_variable *output = call->node->outputs[i];

        if (call->outputs[i] || !output)
            continue;

        dxo_value *value = dxo_declared_value(call, &output->declared);
        if (value->type == 0)
            value->type = dxo_output_type(call, i);
        call->outputs[i] = value;
    }
}

typedef struct node_case {
    dxo_call call;
    int splits_left;
} node_case;

static void infer_outputs(void *argument);

/* NULL if the node cannot run in this case. */
static const dxo_extension *try_case(node_case *inner, const node_case *outer, dx_expr premise)
{
    *inner = (node_case){outer->call, outer->splits_left - 1};
    inner->call.outputs = DXO_NEW(outer->call.arena, const dxo_value *, outer->call.output_count);
    return dxo_suppose(&inner->call, premise, infer_outputs, inner);
}

static void infer_in_cases(node_case *job, dx_expr condition)
{
    dxo_call *call = &job->call;
    node_case then, otherwise;
    const dxo_extension *if_false = try_case(&otherwise, job, dxo_not(call, condition));
    const dxo_extension *if_true = try_case(&then, job, condition);

    if (!if_true && !if_false) {
        call->inference->exit = DXO_EXPLAINED;
        dxo_escape(call->arena->trap);
    }
    if (!if_true || !if_false)
        dxo_require(call, (if_true ? if_true : if_false)->premise, "no case of it can run");
    if (if_true)
        dxo_adopt(call, if_true);
    if (if_false)
        dxo_adopt(call, if_false);
    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_value *a = if_true ? then.call.outputs[i] : NULL;
        const dxo_value *b = if_false ? otherwise.call.outputs[i] : NULL;

        call->outputs[i] = a && b ? dxo_either(call, condition, a, b) : a ? a : b;
    }
}

static void infer_outputs(void *argument)
{
    node_case *job = argument;
    dxo_call *call = &job->call;
    dxo_inference *inference = call->inference;

    if (!dxo_attempt(call->arena->trap, apply_rule, call)) {
        dxo_exit exit = inference->exit;
        /* Before opset 7 some operators had another form, which their rules refuse. */
        bool is_outdated = call->opset < DXO_FIRST_OPSET && DXO_STANDARD(call) &&
                           !call->node->has_subgraphs && dxo_is_refusal(call);

        if (exit == DXO_EXPLAINED ||
            (exit == DXO_FAILED && call->arena->trap->error.code == DX_ERROR_MEMORY))
            dxo_escape(call->arena->trap);
        if (exit == DXO_FAILED && !is_outdated)
            explain_failure(call);
        inference->exit = DXO_FAILED;
        if (exit == DXO_UNDECIDED && job->splits_left > 0)
            infer_in_cases(job, inference->undecided);
    }
    fill_from_declarations(call);
}

void dxo_run_graph(dxo_call *call, const dxo_graph *graph, const dxo_call *function)
{
    if (call->inference->depth++ > DX_ONNX_MAX_NESTING)
        dxo_fail(
            call->arena->trap, DX_ERROR_LIMIT,
            "graphs and functions are nested deeper than the limit of %d (DX_ONNX_MAX_NESTING)",
            DX_ONNX_MAX_NESTING);
    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];

        if (variable->is_overridable && call->inference->request->flags & DXO_OPEN_DEFAULTS)
            DXO_VALUE(call, variable) = dxo_unknown(call, variable->initializer->element_type);
        else if (variable->initializer)
            DXO_VALUE(call, variable) = dxo_stored_value(call, variable->initializer);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];
        size_t input_count = node->input_count, output_count = node->output_count;
        const dxo_value **values =
            DXO_NEW(call->arena, const dxo_value *, input_count + output_count);
        node_case job = {{.inference = call->inference,
                          .arena = call->arena,
                          .cx = call->cx,
                          .scope = call->scope,
                          .node = node,
                          .function = function,
                          .opset = graph->opset,
                          .inputs = values,
                          .outputs = values + input_count,
                          .input_count = input_count,
                          .output_count = output_count},
                         MOST_SPLITS};

        infer_outputs(&job);
        for (size_t k = 0; k < output_count; k++)
            if (node->outputs[k])
                DXO_VALUE(call, node->outputs[k]) = job.call.outputs[k];
    }
    call->inference->depth--;
}
