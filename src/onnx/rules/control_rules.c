/* Operators with subgraphs. */
#include "onnx/engine/induction.h"
#include "onnx/rules/rules.h"

/* A loop that surely ends by then is followed iteration by iteration, so that its ranks may change.
 */
enum { MOST_UNROLLED = 32 };

void dxo_if(dxo_call *call)
{
    const char *name =
        dxo_decide(call, dxo_condition_input(call, 0)) ? "then_branch" : "else_branch";
    const dxo_value **outputs =
        dxo_run_subgraph(call, dxo_subgraph(call, name, 0, call->output_count), NULL, 0);

    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] = outputs[i];
}

/* Items of these sizes, which are not known without a rank, along a new axis. */
static void give_stacked(dxo_call *call, size_t index, const dxo_value *item, dxo_list sizes,
                         dx_expr count, int64_t axis)
{
    if (item->has_rank)
        sizes = dxo_insert(call, sizes, dxo_axis(call, axis, sizes.count + 1), count);
    dxo_set_output(call, index,
                   item->has_rank ? dxo_tensor(call, item->type, sizes)
                                  : dxo_unknown(call, item->type));
}

/* The specification ignores the body's condition if the node has none. ONNX Runtime obeys it. */
static void dispute_unless_conditional(const dxo_iteration *loop)
{
    if (!dxo_optional_input(loop->call, 1) && !dxo_is(loop->call, loop->goes_on, true))
        dxo_dispute(loop->call);
}

/* Says whether the loop ended. If not, what its first iterations required still holds. */
static bool unroll(dxo_iteration *loop, dx_expr starts)
{
    dxo_call *call = loop->call;
    const dxo_value *const *states = loop->operands, *const *first = NULL;
    int64_t most = INT64_MAX, count = 0;

    if (dx_is_valid(loop->most) && (!dx_get_constant(call->cx, loop->most, &most) ||
                                    (most > MOST_UNROLLED && most < INT32_MAX)))
        return false;
    for (loop->goes_on = starts; count < most && !dxo_is(call, loop->goes_on, false); count++) {
        if (!dxo_is(call, loop->goes_on, true) || count == MOST_UNROLLED || !dxo_may_unroll(call))
            return false;
        dxo_run_body(loop, dxo_number(call, count), states);
        states = loop->outputs;
        first = first ? first : states;
        for (size_t i = loop->state_count; i < call->output_count; i++)
            if (first[i] != states[i])
                dxo_require(call,
                            dxo_simplify(call, dx_eq(call->cx, first[i]->shape, states[i]->shape)),
                            "a scan output changes its shape");
    }
    if (!first)
        return false;
    for (size_t i = 0; i < call->output_count; i++)
        if (i < loop->state_count)
            call->outputs[i] = states[i];
        else
            give_stacked(call, i, first[i], first[i]->sizes, dxo_number(call, count), 0);
    return true;
}

/*
 * With no iteration, ONNX Runtime has what the body declares or its own inference finds: 0 for each
 * other size, and just [0] if it finds no rank. Whether it finds what we did is not known.
 */
static const dxo_value *stack_of_none(dxo_call *call, const dxo_type *declared, int32_t type,
                                      dxo_list sizes)
{
    dx_expr zero = dxo_number(call, 0), *found = dxo_copy(call, sizes);
    bool has_rank = declared->has_rank && declared->rank == sizes.count;

    for (size_t i = 0; i < sizes.count; i++)
        if (has_rank && dxo_is_fixed_axis(&declared->axes[i]))
            found[i] = dxo_number(call, declared->axes[i].size);
        else
            found[i] = dx_kind_of(call->cx, sizes.at[i]) == DX_KIND_CONSTANT
                           ? dxo_data_size(call, 0, sizes.at[i])
                           : zero;

    const dxo_value *stack =
        dxo_tensor(call, type, dxo_insert(call, (dxo_list){found, sizes.count}, 0, zero));
    if (has_rank || sizes.count == 0)
        return stack;
    return dxo_either(call, dxo_data_condition(call), stack,
                      dxo_tensor(call, type, DXO_LIST(zero)));
}

static void give_scan_output(const dxo_iteration *loop, size_t index)
{
    dxo_call *call = loop->call;
    const dxo_value *items = dxo_collected(loop, index);
    const dxo_type *declared = &loop->body.attribute->graph->outputs[1 + index]->declared;
    dx_expr runs = dxo_at_least(call, loop->count, 1);
    dxo_list sizes = dxo_require_even_items(call, items, SIZE_MAX);

    give_stacked(call, index, items, sizes, loop->count, 0);
    if (dxo_proves(call, runs))
        return;
    dxo_dispute(call);
    if (!items->has_rank)
        return;

    const dxo_value *none = stack_of_none(call, declared, items->type, sizes);
    if (none->has_rank)
        none = dxo_tensor(call, none->type, dxo_replace(call, none->sizes, 0, loop->count));
    call->outputs[index] = dxo_either(call, dxo_simplify(call, runs), call->outputs[index], none);
}

void dxo_loop(dxo_call *call)
{
    size_t state_count = call->input_count > 2 ? call->input_count - 2 : 0;
    size_t result_count = call->output_count > state_count ? call->output_count : state_count;
    dxo_iteration loop = {.call = call,
                          .body = dxo_subgraph(call, "body", 2 + state_count, 1 + result_count),
                          .operands = call->inputs + call->input_count - state_count,
                          .state_count = state_count,
                          .operand_count = state_count,
                          .is_loop = true};
    dx_expr starts =
        dxo_optional_input(call, 1) ? dxo_condition_input(call, 1) : dx_boolean(call->cx, true);

    for (size_t i = 0; i < state_count; i++)
        dxo_any_input(call, 2 + i);
    if (dxo_optional_input(call, 0))
        loop.most = dxo_size(call, dxo_max(call, dxo_integer(call, 0), dxo_number(call, 0)));
    if (!unroll(&loop, starts)) {
        dxo_iterate(&loop, starts);
        for (size_t i = 0; i < call->output_count; i++)
            if (i < state_count)
                call->outputs[i] = dxo_final_state(&loop, i);
            else
                give_scan_output(&loop, i);
    }
    dispute_unless_conditional(&loop);
}

/* Takes an axis from a value, whose size must be `*size` if that is known, and then is. */
static const dxo_value *without_axis(dxo_call *call, const dxo_value *value, int64_t named,
                                     dx_expr *size)
{
    call->is_unchecked |= !value->has_rank;
    if (!value->has_rank)
        return dxo_unknown(call, value->type);

    size_t axis = dxo_axis(call, named, value->sizes.count);
    *size =
        dx_is_valid(*size) ? dxo_same(call, *size, value->sizes.at[axis]) : value->sizes.at[axis];
    return dxo_tensor(call, value->type, dxo_remove(call, value->sizes, axis));
}

/* In opset 8 the first input is sequence_lens, and every other tensor starts with a batch axis. */
void dxo_scan(dxo_call *call)
{
    bool has_batch = call->opset < 9;
    size_t count = call->input_count - (has_batch && call->input_count > 0);
    int64_t scanned = dxo_needed_attribute(call, "num_scan_inputs")->integer;

    if (scanned < 1 || scanned > (int64_t)count || call->output_count + (size_t)scanned < count)
        dxo_refuse(call, "num_scan_inputs does not fit its inputs and outputs");

    size_t state_count = count - (size_t)scanned;
    dx_dims input_axes =
        dxo_constant_axes(call, dxo_ints(call, "scan_input_axes", (size_t)scanned, 0), 0);
    dx_dims output_axes = dxo_constant_axes(
        call, dxo_ints(call, "scan_output_axes", call->output_count - state_count, 0), 0);
    const dxo_value **inputs = DXO_NEW(call->arena, const dxo_value *, count);
    dx_expr batch = DXO_NOT_KNOWN, length = DXO_NOT_KNOWN;

    for (size_t i = 0; i < count; i++) {
        inputs[i] = dxo_input(call, has_batch + i);
        if (has_batch)
            inputs[i] = without_axis(call, inputs[i], 0, &batch);
        if (i >= state_count)
            inputs[i] = without_axis(call, inputs[i], input_axes.dims[i - state_count], &length);
    }

    dxo_iteration scan = {.call = call,
                          .body = dxo_subgraph(call, "body", count, call->output_count),
                          .operands = inputs,
                          .state_count = state_count,
                          .operand_count = count,
                          .is_scan = true,
                          .most = dxo_size(call, length)};
    dxo_require(call, dxo_at_least(call, scan.most, 1), "there is nothing to scan");
    dxo_iterate(&scan, dx_boolean(call->cx, true));
    for (size_t i = 0; i < call->output_count; i++) {
        const dxo_value *output =
            i < state_count ? dxo_final_state(&scan, i) : dxo_collected(&scan, i);

        call->outputs[i] = output;
        if (i >= state_count)
            give_stacked(call, i, output, dxo_require_even_items(call, output, SIZE_MAX),
                         scan.count, output_axes.dims[i - state_count]);
        if (has_batch)
            give_stacked(call, i, call->outputs[i], call->outputs[i]->sizes, batch, 0);
    }
}

static const dxo_value *item_or_whole(dxo_call *call, const dxo_value *operand, dx_expr index)
{
    return operand->kind == DXO_SEQUENCE ? dxo_item_at(call, operand, index) : operand;
}

static void map_each_item(dxo_iteration *map, size_t length)
{
    dxo_call *call = map->call;
    const dxo_value **items = DXO_NEW(call->arena, const dxo_value *, length * call->output_count);

    for (size_t k = 0; k < length; k++) {
        dxo_run_body(map, dxo_number(call, (int64_t)k), NULL);
        for (size_t i = 0; i < call->output_count; i++) {
            const dxo_value *item = map->outputs[i];

            items[i * length + k] = item->kind == DXO_TENSOR ? item : dxo_unknown(call, item->type);
        }
    }
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] =
            dxo_sequence_of(call, items[i * length]->type, items + i * length, length);
}

void dxo_sequence_map(dxo_call *call)
{
    const dxo_value *first = dxo_any_input(call, 0);
    dxo_iteration map = {.call = call,
                         .body = dxo_subgraph(call, "body", call->input_count, call->output_count),
                         .operands = call->inputs,
                         .operand_count = call->input_count,
                         .slice = item_or_whole};

    if (first->kind != DXO_SEQUENCE)
        dxo_give_up(call);
    map.most = first->length;
    for (size_t i = 1; i < call->input_count; i++)
        if (dxo_any_input(call, i)->kind == DXO_SEQUENCE)
            map.most = dxo_same(call, map.most, call->inputs[i]->length);
    if (first->item_count > 0 && dxo_may_unroll(call)) {
        map_each_item(&map, first->item_count);
        return;
    }
    dxo_iterate(&map, dx_boolean(call->cx, true));
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] = dxo_collected(&map, i);
}
