/* Walks a graph, and finds each node's rule. */
#include <stdlib.h>

#include "onnx/engine/inference.h"
#include "onnx/engine/signatures.h"

enum { VISITS_FOR_EACH_NODE = 16, MOST_NODES_AHEAD = 64 };

/* Says whether it is the first time. */
static bool say_once(dxo_call *call, dx_text text)
{
    void **place = dxo_table_place(call->arena, &call->engine->said, text);
    bool is_new = !*place;

    *place = place;
    return is_new;
}

void dxo_warn(dxo_call *call, dx_text warning)
{
    if (say_once(call, warning))
        DXO_PUSH(call->arena, &call->engine->results->warnings, warning);
}

void dxo_note_unchecked(dxo_call *call, dx_text subject, const char *reason)
{
    call->engine->omission_count++;
    if (!call->engine->is_looking_ahead && say_once(call, subject))
        DXO_PUSH(call->arena, &call->engine->results->unchecked,
                 (dx_onnx_omission){subject, dx_string(reason)});
}

void dxo_waive_requirement(dxo_call *call)
{
    call->engine->omission_count++;
}

void dxo_dispute(dxo_call *call)
{
    call->engine->results->is_disputed[call->engine->outermost->id] |=
        !call->engine->is_looking_ahead;
}

void dxo_dispute_ranks(dxo_call *call)
{
    dxo_engine *engine = call->engine;

    dxo_dispute(call);
    engine->results->has_disputed_ranks[engine->outermost->id] |= !engine->is_looking_ahead;
}

bool dxo_is_lax(dxo_call *call)
{
    call->engine->results->is_strict = true;
    return call->engine->request->flags & DXO_AS_LAX_AS_RUNTIME;
}

dx_text dxo_operator_name(dxo_arena *arena, const dxo_operator *op)
{
    return dxo_format(arena, "%s%s%s", dxo_shown(arena, op->domain),
                      op->domain.length > 0 ? "." : "", dxo_shown(arena, op->name));
}

static int compare_with_row(const void *key, const void *row)
{
    const dx_text *name = key;
    const char *other = ((const dxo_row *)row)->name;
    size_t i = 0;

    while (i < name->length && other[i] && name->data[i] == other[i])
        i++;
    if (i == name->length || !other[i])
        return (i < name->length) - (other[i] != '\0');
    return (unsigned char)name->data[i] - (unsigned char)other[i];
}

static const dxo_method *method_of(dxo_call *call, const dxo_operator *op)
{
    const dxo_request *request = call->engine->request;
    const dxo_user_rule *users = &request->user_rules[op->id];
    dxo_method *method = &call->engine->methods[op->id];

    if (method->is_found || users->function || method->signature)
        return method;
    for (size_t i = 0; request->domains[i] && !method->row; i++) {
        method->domain = request->domains[i];
        if (dx_is_same_text(op->domain, dx_string(method->domain->name)))
            method->row = bsearch(&op->name, method->domain->rows, method->domain->row_count,
                                  sizeof(dxo_row), compare_with_row);
    }
    if (method->row && method->row->signature)
        method->signature = dxo_read_signature(call->arena, dx_string(method->row->name),
                                               dx_string(method->row->signature));
    method->is_found = true;
    return method;
}

static int32_t type_of_input(const dxo_call *call, size_t index)
{
    const dxo_variable *input = index < call->input_count ? call->node->inputs[index] : NULL;
    const dxo_value *value = input ? call->engine->results->values[input->id] : NULL;

    return value ? value->type : 0;
}

static void set_types(dxo_call *call, const dxo_row *row)
{
    int64_t given = row->type_attribute ? dxo_int(call, row->type_attribute, 0) : 0;
    int32_t usual = type_of_input(call, 0);

    for (size_t i = 0; i < DXO_TYPED_OUTPUTS; i++) {
        int type = row->types[i];

        if (type > 0)
            call->types[i] = type;
        else if (row->types[0] == DXO_BY_RULE)
            call->types[i] = 0;
        else if (type < 0 && (size_t)-type < call->input_count && call->node->inputs[-type])
            call->types[i] = type_of_input(call, (size_t)-type);
        else
            call->types[i] = usual;
    }
    if (given > 0 && given <= INT32_MAX)
        call->types[0] = (int32_t)given;
}

/* An output of a user's signature has the type that the file declares, or else that of input 0. */
static void set_declared_types(dxo_call *call)
{
    for (size_t i = 0; i < DXO_TYPED_OUTPUTS; i++) {
        const dxo_variable *output = i < call->output_count ? call->node->outputs[i] : NULL;
        int32_t declared = output ? output->declared.element_type : 0;

        call->types[i] = declared != 0 ? declared : type_of_input(call, 0);
    }
}

static void load_inputs(dxo_call *call)
{
    for (size_t i = 0; i < call->input_count; i++) {
        const dxo_value *value = dxo_read_variable(call, call->node->inputs[i]);

        while (value && value->kind == DXO_CHOICE)
            value = value->cases[dxo_decide(call, value->condition) ? 0 : 1];
        call->inputs[i] = value;
    }
}

/* Whether its elements come from the file or from sizes, even if they cannot be read. */
static bool has_fixed_elements(const dxo_value *value)
{
    return value && value->kind == DXO_TENSOR &&
           (value->elements || value->stored || dx_is_valid(value->extremes.least) ||
            dx_is_valid(value->profile.element));
}

static const dxo_value **run_with_inputs(dxo_call *call, const dxo_graph *graph,
                                         const dxo_call *function, const dxo_value *const *inputs,
                                         size_t count)
{
    const dxo_value **outputs = DXO_NEW(call->arena, const dxo_value *, graph->output_count);

    for (size_t i = 0; i < graph->input_count; i++) {
        call->engine->results->values[graph->inputs[i]->id] = i < count ? inputs[i] : NULL;
        call->engine->is_free_of_data[graph->inputs[i]->id] =
            i < count && has_fixed_elements(inputs[i]);
    }
    dxo_run_graph(call, graph, function);
    for (size_t i = 0; i < graph->output_count; i++)
        outputs[i] = dxo_read_variable(call, graph->outputs[i]);
    return outputs;
}

static void call_function(dxo_call *call, const dxo_graph *body)
{
    for (const dxo_call *outer = call->function; outer; outer = outer->function)
        if (outer->node->op == call->node->op)
            dxo_fail(call->arena->trap, DX_ERROR_FORMAT, "the function calls itself, in a cycle");

    const dxo_value **outputs = run_with_inputs(call, body, call, call->inputs, call->input_count);
    for (size_t i = 0; i < body->output_count; i++)
        dxo_set_output(call, i, outputs[i]);
}

static dx_text key_of_subgraph(const dxo_attribute *attribute)
{
    return (dx_text){(const char *)&attribute->graph, sizeof attribute->graph};
}

const dxo_value **dxo_run_subgraph(dxo_call *call, dxo_found_attribute subgraph,
                                   const dxo_value *const *inputs, size_t count)
{
    const dxo_graph *graph = subgraph.attribute->graph;
    const dxo_value **outputs = run_with_inputs(call, graph, subgraph.function, inputs, count);

    for (size_t i = 0; i < graph->output_count; i++)
        if (!outputs[i])
            dxo_refuse(call, "output %zu of its subgraph is left out", i);
    *dxo_table_place(call->arena, &call->engine->finished, key_of_subgraph(subgraph.attribute)) =
        call->engine;
    return outputs;
}

static void do_without_rule(dxo_call *call)
{
    dx_text name = dxo_operator_name(call->arena, call->node->op);
    bool is_trusted = call->engine->request->flags & DX_ONNX_TRUST_DECLARED;

    dxo_warn(call,
             dxo_format(call->arena, "there is no rule for %s, so the sizes of its outputs are %s",
                        name.data, is_trusted ? "those that the file declares" : "unknown"));
    dxo_note_unchecked(call, name, "there is no rule for it");
}

void dxo_apply_rule(void *argument)
{
    dxo_call *call = argument;
    const dxo_request *request = call->engine->request;
    const dxo_operator *op = call->node->op;
    const dxo_method *method = method_of(call, op);

    if (++call->engine->visits >
        DX_ONNX_MAX_VISITS + VISITS_FOR_EACH_NODE * request->model->node_count)
        dxo_fail(call->arena->trap, DX_ERROR_LIMIT,
                 "loops and function calls unfold past the limit of %d nodes (DX_ONNX_MAX_VISITS)",
                 DX_ONNX_MAX_VISITS);
    call->row = method->row;
    if (call->row)
        set_types(call, call->row);
    else if (method->signature)
        set_declared_types(call);
    load_inputs(call);
    if (method->signature)
        dxo_apply_signature(call, method->signature);
    if (call->row && call->row->rule)
        call->row->rule(call);
    else if (request->user_rules[op->id].function)
        dxo_apply_host_rule(call);
    else if (!method->signature && op->function)
        call_function(call, op->function);
    else if (!method->signature)
        do_without_rule(call);
    dxo_check(call);
}

static void record_outputs(dxo_engine *engine, const dxo_node *node, const dxo_value **outputs)
{
    bool is_free_of_data = !node->has_subgraphs, has_dead_branch = false;

    for (size_t i = 0; i < node->input_count && is_free_of_data; i++)
        is_free_of_data = !node->inputs[i] || engine->is_free_of_data[node->inputs[i]->id];
    for (size_t i = 0; i < node->output_count; i++) {
        if (!node->outputs[i])
            continue;
        engine->results->values[node->outputs[i]->id] = outputs[i];
        engine->is_free_of_data[node->outputs[i]->id] =
            is_free_of_data || has_fixed_elements(outputs[i]);
    }
    for (size_t i = 0; i < node->attributes.count && node->has_subgraphs; i++)
        has_dead_branch |=
            node->attributes.items[i].graph &&
            !dxo_table_find(&engine->finished, key_of_subgraph(&node->attributes.items[i]));
    engine->results->has_dead_branch[engine->outermost->id] |= has_dead_branch;
}

/* Infers the node at a place in the graph of `sibling`. */
static void run_node(const dxo_call *sibling, size_t place)
{
    const dxo_node *node = sibling->graph->nodes.items[place];
    const dxo_value **values =
        DXO_NEW(sibling->arena, const dxo_value *, node->input_count + node->output_count);
    const dxo_request *request = sibling->engine->request;
    dxo_call call = {.arena = sibling->arena,
                     .cx = sibling->cx,
                     .scope = sibling->scope,
                     .reasoning = sibling->reasoning,
                     .engine = sibling->engine,
                     .node = node,
                     .graph = sibling->graph,
                     .place = place,
                     .function = sibling->function,
                     .opset = sibling->graph->opset,
                     .depth = sibling->depth,
                     .inputs = values,
                     .outputs = values + node->input_count,
                     .input_count = node->input_count,
                     .output_count = node->output_count};

    if (request->visit)
        request->visit(request->visitor_state, &call);
    else
        dxo_infer_node(&call);
    record_outputs(sibling->engine, node, values + node->input_count);
}

/* It stops before a subgraph, a function or a host's rule, whose work has no such bound. The call
 * is left with the last node that was tried. */
static void run_ahead(void *argument)
{
    dxo_call *call = argument;

    for (size_t i = call->place; i < call->graph->nodes.count && i < call->place + MOST_NODES_AHEAD;
         i++) {
        call->node = call->graph->nodes.items[i];
        if (call->node->has_subgraphs || !method_of(call, call->node->op)->row)
            return;
        run_node(call, i);
    }
}

bool dxo_rule_out(dxo_call *call, dx_expr corner)
{
    dxo_call ahead = *call;
    size_t data_size_count = call->reasoning->data_size_count;

    if (dxo_proves(call, dxo_not(call, corner)))
        return true;
    /* A visitor must see each requirement at the node that enforces it. */
    if (call->engine->is_looking_ahead || call->engine->request->visit || !dx_is_valid(corner))
        return false;
    call->engine->is_looking_ahead = true;

    bool can_run = dxo_suppose(&ahead, corner, run_ahead, &ahead) != NULL;

    call->engine->is_looking_ahead = false;
    call->reasoning->data_size_count = data_size_count;
    ahead.origin = (dx_text){0};
    return !can_run && dxo_try_to_require(&ahead, dxo_not(call, corner));
}

void dxo_run_graph(dxo_call *call, const dxo_graph *graph, const dxo_call *function)
{
    dxo_engine *engine = call->engine;
    const dxo_request *request = engine->request;

    if (call->depth > DX_ONNX_MAX_NESTING)
        dxo_fail(
            call->arena->trap, DX_ERROR_LIMIT,
            "graphs and functions are nested deeper than the limit of %d (DX_ONNX_MAX_NESTING)",
            DX_ONNX_MAX_NESTING);
    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];
        bool is_open =
            variable->is_overridable && (request->flags & DXO_OPEN_DEFAULTS || request->visit);

        if (!variable->initializer)
            continue;
        engine->results->values[variable->id] =
            is_open ? dxo_declared_value(call, &variable->declared, true)
                    : dxo_stored_value(call, variable->initializer);
        engine->is_free_of_data[variable->id] = true;
    }

    dxo_call inside = *call;

    inside.graph = graph;
    inside.function = function;
    inside.depth++;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        engine->outermost = call->node ? engine->outermost : graph->nodes.items[i];
        run_node(&inside, i);
        engine->results->guard_count_after[engine->outermost->id] = dx_guard_count(call->scope);
    }
}
