/*
 * One visit of a loop's body that stands for every iteration. Inference's own visits will not do:
 * each is of one iteration, or rests on what the first required of later nodes.
 *
 * Each state is supposed to keep its sizes and elements. Whatever the body is not proved to keep
 * becomes unknown, and the body is visited again.
 */
#include "onnx/engine/induction.h"
#include "onnx/engine/inference.h"
#include "onnx/passes/folding.h"

/* What is supposed of an input of the body. Some sizes may be not known. */
typedef struct supposed_input {
    const dxo_value *first; /* in the first iteration */
    bool has_rank;
    dx_expr *sizes;
    const dx_expr *elements;
} supposed_input;

typedef struct body_visit {
    dxo_folding *job;
    dxo_call *call;
    dxo_found_attribute body;
    supposed_input *inputs;
    size_t input_count, first_state, state_count; /* among the body's inputs */
    dx_expr most;                                 /* iterations; may be not known */
    bool is_loop, is_confirmed, has_changed_shape;
} body_visit;

bool dxo_has_body(const dxo_node *node)
{
    return node->has_subgraphs && (dxo_is_operator(node, "Loop") || dxo_is_operator(node, "Scan") ||
                                   dxo_is_operator(node, "SequenceMap"));
}

static supposed_input supposed_to_stay(dxo_call *call, const dxo_value *first)
{
    if (!dxo_if_plain(first))
        return (supposed_input){.first = first};
    return (supposed_input){first, true, dxo_copy(call, first->sizes),
                            dxo_integer_bits(first->type) ? dxo_known_elements(call, first).at
                                                          : NULL};
}

/* A slice along an axis of a Scan's input. */
static const dxo_value *slice_of(dxo_call *call, const dxo_value *whole, int64_t axis)
{
    if (!dxo_if_plain(whole))
        return dxo_unknown(call, whole->type);
    return dxo_tensor(call, whole->type,
                      dxo_remove(call, whole->sizes, dxo_axis(call, axis, whole->sizes.count)));
}

static const dxo_value *operand_at(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_read_variable(call, call->node->inputs[index]);

    if (!value)
        dxo_refuse(call, "an operand is left out");
    return value;
}

/* In opset 8 the first input is sequence_lens, and every other has a batch axis. */
static void suppose_scanned(body_visit *visit, size_t count)
{
    dxo_call *call = visit->call;
    bool has_batch = call->opset < 9;
    int64_t scanned = dxo_int(call, "num_scan_inputs", 0), axis;

    if (scanned < 1 || scanned > (int64_t)count)
        dxo_refuse(call, "num_scan_inputs does not fit its inputs");
    visit->state_count = count - (size_t)scanned;

    dxo_list axes = dxo_ints(call, "scan_input_axes", (size_t)scanned, 0);
    for (size_t i = 0; i < count; i++) {
        const dxo_value *value = operand_at(call, has_batch + i);

        if (has_batch)
            value = slice_of(call, value, 0);
        if (i >= visit->state_count &&
            dx_get_constant(call->cx, axes.at[i - visit->state_count], &axis))
            value = slice_of(call, value, axis);
        visit->inputs[i] = supposed_to_stay(call, value);
    }
}

/* Returns how many inputs the body has. */
static size_t suppose_inputs(body_visit *visit)
{
    dxo_call *call = visit->call;
    size_t count = call->input_count;

    if (dxo_is_operator(call->node, "Scan")) {
        count -= call->opset < 9 && count > 0;
        suppose_scanned(visit, count);
        return count;
    }
    if (visit->is_loop) {
        visit->first_state = 2;
        count = count > 2 ? count : 2;
        visit->state_count = count - 2;
    }
    for (size_t i = visit->first_state; i < count; i++) {
        const dxo_value *value = operand_at(call, i);

        if (!visit->is_loop && value->kind != DXO_TENSOR)
            value = value->kind == DXO_SEQUENCE ? dxo_item_at(call, value, DXO_NOT_KNOWN)
                                                : dxo_unknown(call, 0);
        visit->inputs[i] = supposed_to_stay(call, value);
    }
    return count;
}

static const dxo_value *value_of(dxo_call *call, const supposed_input *input, const dxo_type *type)
{
    const dxo_value *first = input->first;
    dxo_value *value = dxo_unknown(call, first->type);

    if (input->has_rank && !type->is_optional) {
        value = dxo_tensor(call, first->type, (dxo_list){input->sizes, first->sizes.count});
        value->elements = input->elements;
    } else if (first->kind == DXO_SEQUENCE || type->is_sequence) {
        value = dxo_sequence_like(call, value, DXO_NOT_KNOWN);
    }
    if (dx_is_valid(first->presence) || type->is_optional)
        value->presence = dxo_data_condition(call);
    return value;
}

/* ONNX Runtime makes it a vector if the body declares one. */
static const dxo_value *counter_of(const body_visit *visit, const dxo_type *type)
{
    dxo_call *call = visit->call;
    dx_expr index = dxo_data_size(call, 0, dxo_plus(call, visit->most, -1));
    dxo_value *counter =
        dxo_tensor(call, DXO_INT64, dxo_filled(call, type->rank > 0, dxo_number(call, 1)));

    counter->elements = dxo_copy(call, DXO_LIST(index));
    return counter;
}

/* Each of these gives up what the next state does not bear out, and says whether all was. */

static bool confirm_shape(dxo_call *call, supposed_input *state, const dxo_value *next)
{
    bool is_confirmed = true;

    if (!state->has_rank)
        return true;
    if (!dxo_if_plain(next) || next->sizes.count != state->first->sizes.count) {
        state->has_rank = false;
        return false;
    }
    for (size_t i = 0; i < next->sizes.count; i++)
        if (dx_is_valid(state->sizes[i]) &&
            !dxo_proves_equal(call, state->sizes[i], next->sizes.at[i])) {
            state->sizes[i] = DXO_NOT_KNOWN;
            is_confirmed = false;
        }
    return is_confirmed;
}

/* `next` is NULL if it has another shape. */
static bool confirm_elements(dxo_call *call, supposed_input *state, const dxo_value *next)
{
    if (!state->elements)
        return true;

    dxo_list elements = dxo_known_elements(call, next);
    bool is_confirmed = elements.at != NULL;

    for (size_t i = 0; i < elements.count && is_confirmed; i++)
        is_confirmed = dxo_proves_equal(call, state->elements[i], elements.at[i]);
    if (!is_confirmed)
        state->elements = NULL;
    return is_confirmed;
}

static void visit_body(void *argument)
{
    body_visit *visit = argument;
    size_t count = visit->input_count;
    dxo_call *call = visit->call;
    const dxo_graph *graph = visit->body.attribute->graph;
    const dxo_value **inputs = DXO_NEW(call->arena, const dxo_value *, count);

    if (visit->is_loop) {
        inputs[0] = counter_of(visit, &graph->inputs[0]->declared);
        inputs[1] = dxo_unknown(call, DXO_BOOL);
    }
    for (size_t i = visit->first_state; i < count; i++)
        inputs[i] = value_of(call, &visit->inputs[i], &graph->inputs[i]->declared);
    for (size_t i = 0; i < count; i++)
        dxo_note_value(visit->job, call, graph->inputs[i], inputs[i]);

    const dxo_value **next = dxo_run_subgraph(call, visit->body, inputs, count) + visit->is_loop;
    for (size_t i = 0; i < visit->state_count; i++) {
        supposed_input *state = &visit->inputs[visit->first_state + i];
        bool keeps_shape = confirm_shape(call, state, next[i]);

        visit->has_changed_shape |= !keeps_shape;
        visit->is_confirmed &= confirm_elements(call, state, keeps_shape ? next[i] : NULL);
        visit->is_confirmed &= keeps_shape;
    }
}

bool dxo_note_body(dxo_folding *job, dxo_call *call)
{
    bool *has_dead_branch = &call->engine->results->has_dead_branch[call->engine->outermost->id];
    bool had_dead_branch = *has_dead_branch;
    body_visit visit = {job, call, .is_loop = dxo_is_operator(call->node, "Loop"),
                        .inputs = DXO_NEW(call->arena, supposed_input, call->input_count + 2)};
    dxo_list most = dxo_known_elements(call, visit.is_loop ? dxo_plain_input(call, 0) : NULL);
    dx_expr runs = dx_boolean(call->cx, true);

    visit.input_count = suppose_inputs(&visit);
    visit.body = dxo_subgraph(call, "body", visit.input_count, visit.is_loop + visit.state_count);
    if (most.count == 1 && dxo_integer_bits(dxo_plain_input(call, 0)->type)) {
        visit.most = most.at[0];
        runs = dxo_at_least(call, visit.most, 1);
    }
    while (!visit.is_confirmed && dxo_may_unroll(call)) {
        dxo_forget_subgraphs(job, call->node);
        *has_dead_branch = had_dead_branch;
        visit.is_confirmed = true;
        if (!dxo_suppose(call, runs, visit_body, &visit))
            return false;
        /* ONNX Runtime lets a state of a Scan change to a shape that it can infer. */
        if (visit.has_changed_shape && !visit.is_loop)
            dxo_dispute(call);
    }
    return visit.is_confirmed;
}
