/* Applies a node's rule: once, or in each case of a condition that the rule cannot decide. */
#include "onnx/engine/inference.h"

/* Each split is one more case of a node. Past this many, its outputs are unknown. */
enum { MOST_SPLITS = 63, SHOWN_SHAPE_LENGTH = 120, MOST_SHOWN_INPUTS = 8 };

bool dxo_decide(dxo_call *call, dx_expr condition)
{
    dx_expr opposite = dxo_not(call, condition);

    dxo_check(call);
    dxo_note_use(call, condition);
    if (!dx_is_valid(condition))
        dxo_give_up(call);
    for (const dxo_extension *open = call->reasoning->extension; open; open = open->outer)
        if (dx_is_same(open->premise, condition) || dx_is_same(open->premise, opposite))
            return dx_is_same(open->premise, condition);
    if (dxo_proves(call, condition))
        return true;
    if (dxo_proves(call, opposite))
        return false;
    call->reasoning->undecided = condition;
    dxo_leave(call, DXO_UNDECIDED);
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
    call->reasoning->exit = DXO_EXPLAINED;
    dxo_fail(call->arena->trap, error->code, "%s cannot run%s: %s", origin, shapes, cause);
}

/* An operator without a rule keeps the declared rank and type, and a host's rule may leave an
 * output to the file. Otherwise only an element type is believed: exporters leave stale shapes. */
static void fill_missing_outputs(dxo_call *call)
{
    const dxo_request *request = call->engine->request;
    const dxo_operator *op = call->node->op;
    bool is_hosts = request->user_rules[op->id].function != NULL;
    bool is_declared = is_hosts || (!call->row && !op->function);

    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_variable *output = call->node->outputs[i];
        const dxo_value *given = call->outputs[i];

        if (!output || (given && (given->type != 0 || output->declared.element_type == 0)))
            continue;

        dxo_value *value =
            given         ? dxo_clone(call, given)
            : is_declared ? dxo_declared_value(call, &output->declared,
                                               is_hosts || request->flags & DX_ONNX_TRUST_DECLARED)
                          : dxo_unknown(call, dxo_output_type(call, i));
        if (value->type == 0)
            value->type = output->declared.element_type;
        call->outputs[i] = value;
    }
}

typedef struct node_case {
    dxo_call call;
    int *splits_left;
    const dxo_extension *extension; /* NULL if the node cannot run in this case */
} node_case;

static void infer_case(void *argument);

static node_case try_case(const node_case *outer, dx_expr premise)
{
    node_case inner = *outer;

    inner.call.inputs = DXO_NEW(inner.call.arena, const dxo_value *, inner.call.input_count);
    inner.call.outputs = DXO_NEW(inner.call.arena, const dxo_value *, inner.call.output_count);
    inner.extension = dxo_suppose(&inner.call, premise, infer_case, &inner);
    return inner;
}

/* What a case requires, as far as that does not depend on its own data. */
static dx_expr needs_of_case(dxo_call *call, const dxo_extension *extension)
{
    dx_expr all = dx_boolean(call->cx, true);

    for (uint32_t i = 0; i < extension->requirements.count; i++)
        if (!dxo_uses_data_of(call, extension, extension->requirements.items[i].condition))
            all = dxo_and(call, all, extension->requirements.items[i].condition);
    return all;
}

static void infer_in_cases(node_case *job, dx_expr condition)
{
    dxo_call *call = &job->call;
    node_case otherwise = try_case(job, dxo_not(call, condition)), then = try_case(job, condition);

    if (!then.extension && !otherwise.extension)
        dxo_leave(call, DXO_EXPLAINED);
    /* A run that lacks the data cannot tell the case, but one of the two must be able to run. */
    if (!then.extension || !otherwise.extension)
        dxo_require(call, (then.extension ? then : otherwise).extension->premise,
                    "no case of it can run");
    else if (dxo_depends_on_data(call, condition))
        dxo_require(call,
                    dxo_or(call, needs_of_case(call, then.extension),
                           needs_of_case(call, otherwise.extension)),
                    "no case of it can run");
    if (then.extension)
        dxo_adopt(call, then.extension);
    if (otherwise.extension)
        dxo_adopt(call, otherwise.extension);
    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_value *a = then.extension ? then.call.outputs[i] : NULL;
        const dxo_value *b = otherwise.extension ? otherwise.call.outputs[i] : NULL;

        call->outputs[i] = a && b ? dxo_either(call, condition, a, b) : a ? a : b;
    }
}

/* In early opsets some operators had another form, which their rules refuse. */
static bool is_outdated(const dxo_call *call)
{
    const dxo_domain *domain = call->engine->methods[call->node->op->id].domain;

    return call->row && !call->node->has_subgraphs && dxo_is_refusal(call) &&
           dxo_opset_of(call->node->graph, call->node->op->domain) < domain->first_opset;
}

static void infer_case(void *argument)
{
    node_case *job = argument;
    dxo_call *call = &job->call;

    if (!dxo_attempt(call->arena->trap, dxo_apply_rule, call)) {
        dxo_exit exit = call->reasoning->exit;
        dx_status code = call->arena->trap->error.code;

        if (exit == DXO_EXPLAINED ||
            (exit == DXO_FAILED && (code == DX_ERROR_MEMORY || code == DX_ERROR_INTERRUPTED)))
            dxo_escape(call->arena->trap);
        if (exit == DXO_FAILED && !is_outdated(call))
            explain_failure(call);
        call->reasoning->exit = DXO_FAILED;
        if (exit == DXO_UNDECIDED && --*job->splits_left >= 0)
            infer_in_cases(job, call->reasoning->undecided);
        else
            call->is_unchecked = true;
    }
    if (call->is_unchecked)
        dxo_note_unchecked(call, dxo_operator_name(call->arena, call->node->op),
                           "too little is known of its inputs");
    fill_missing_outputs(call);
}

/* A size that a lax rule left unknown is broadcast with others in each later layer. Such a choice
 * becomes a size of its own, so that they do not nest. */
static const dxo_value *without_choices(dxo_call *call, const dxo_value *value)
{
    dxo_list sizes = value->sizes;

    for (size_t i = 0; i < sizes.count && value->kind == DXO_TENSOR; i++)
        if (dx_kind_of(call->cx, sizes.at[i]) == DX_KIND_SELECT &&
            dxo_depends_on_data(call, sizes.at[i]))
            sizes = dxo_replace(call, sizes, i, DXO_NOT_KNOWN);
    if (sizes.at == value->sizes.at || dx_is_valid(value->presence))
        return value;
    return dxo_tensor(call, value->type, sizes);
}

void dxo_infer_node(dxo_call *call)
{
    const dxo_engine *engine = call->engine;
    int splits_left = MOST_SPLITS;

    infer_case(&(node_case){.call = *call, .splits_left = &splits_left});
    if (engine->results->is_strict && engine->request->flags & DXO_AS_LAX_AS_RUNTIME)
        for (size_t i = 0; i < call->output_count; i++)
            call->outputs[i] = call->outputs[i] ? without_choices(call, call->outputs[i]) : NULL;
}
