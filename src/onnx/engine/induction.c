/*
 * The first iteration suggests a step for each number of each state. Then iteration t is inferred
 * from start + t * step. A number that is not proved to come out as start + (t + 1) * step is next
 * supposed to stay as the first iteration left it, as after a broadcast, and failing that becomes
 * unknown. That is repeated until all the rest are proved.
 */
#include "onnx/engine/induction.h"

#include "onnx/engine/inference.h"
#include "onnx/values/quantifiers.h"

typedef struct dxo_growth {
    const dxo_value *start; /* NULL if not even the rank stays */
    dxo_list numbers;       /* of `start`: see numbers_of */
    dx_expr *steps;         /* each is not known if its number does not grow linearly */
    dx_expr *settled;       /* likewise, if it does not stay from the first iteration on */
} dxo_growth;

/* Nested loops multiply the work, so it may take only a part of the limit. */
bool dxo_may_unroll(const dxo_call *call)
{
    return call->engine->visits <= DX_ONNX_MAX_VISITS / 16;
}

static void note_unchecked_loop(const dxo_iteration *iteration, const char *reason)
{
    dxo_note_unchecked(iteration->call, dxo_origin(iteration->call), reason);
}

/* Whether a runtime might find on loading that each size of the body's output is a constant. */
static bool may_have_static_shape(const dxo_iteration *scan, size_t output)
{
    const dxo_type *declared = &scan->body.attribute->graph->outputs[output]->declared;
    const dxo_value *value = scan->outputs[output];

    for (size_t i = 0; i < value->sizes.count; i++)
        if (dx_kind_of(scan->call->cx, value->sizes.at[i]) != DX_KIND_CONSTANT &&
            !(i < declared->rank && dxo_is_fixed_axis(&declared->axes[i])))
            return false;
    return value->has_rank;
}

/*
 * A state of a Scan keeps its shape. But ONNX Runtime gives the last state the body's static shape,
 * if its own inference finds one, and so a single iteration may change it.
 */
static void keep_shape_of_state(dxo_iteration *scan, size_t i)
{
    dxo_call *call = scan->call;
    const dxo_value *state = scan->states[i], *next = scan->outputs[i];
    dx_expr stays = dxo_simplify(call, dx_eq(call->cx, state->shape, next->shape));
    dx_expr runs_once = dxo_equals(call, scan->most, 1);

    if (dx_is_valid(stays) && may_have_static_shape(scan, i) && !dxo_proves(call, stays) &&
        !dxo_proves(call, dxo_not(call, runs_once))) {
        note_unchecked_loop(scan, "runtimes differ on whether one iteration may reshape a state");
        dxo_dispute(call);
        scan->last_states[i] = dxo_shaped_like(call, state->type, next);
        stays = dxo_or(call, runs_once, stays);
    }
    dxo_require(call, stays, "a state changes its shape");
    if (!dx_is_same(state->shape, next->shape))
        scan->outputs[i] = dxo_shaped_like(call, state->type, state);
}

/* The counter or the condition. ONNX Runtime makes it a vector unless the body declares a scalar.
 */
static const dxo_value *loop_variable(const dxo_iteration *loop, size_t input, int32_t type,
                                      dx_expr element)
{
    dxo_call *call = loop->call;
    bool is_vector = loop->body.attribute->graph->inputs[input]->declared.rank > 0;
    dxo_value *value =
        dxo_tensor(call, type, is_vector ? DXO_LIST(dxo_number(call, 1)) : DXO_SCALAR);

    value->elements = dxo_copy(call, DXO_LIST(element));
    return value;
}

void dxo_run_body(dxo_iteration *iteration, dx_expr index, const dxo_value *const *states)
{
    dxo_call *call = iteration->call;
    const dxo_value **inputs =
        DXO_NEW(call->arena, const dxo_value *, 2 + iteration->operand_count);
    size_t count = 0;

    if (iteration->is_loop) {
        inputs[count++] = loop_variable(iteration, 0, DXO_INT64, index);
        inputs[count++] = loop_variable(iteration, 1, DXO_BOOL, dx_boolean(call->cx, true));
    }
    for (size_t i = 0; i < iteration->operand_count; i++)
        inputs[count++] = i < iteration->state_count ? states[i]
                          : iteration->slice ? iteration->slice(call, iteration->operands[i], index)
                                             : iteration->operands[i];
    iteration->states = states;
    iteration->outputs = dxo_run_subgraph(call, iteration->body, inputs, count);
    iteration->goes_on = iteration->is_loop ? dxo_condition_in(call, *iteration->outputs++)
                                            : dx_boolean(call->cx, true);
    if (!iteration->is_scan)
        return;
    iteration->last_states = DXO_NEW(call->arena, const dxo_value *, iteration->state_count);
    for (size_t i = 0; i < iteration->state_count; i++)
        keep_shape_of_state(iteration, i);
}

/* The sizes, and then a sequence's length or the elements of a small tensor of integers. */
static dxo_list numbers_of(dxo_call *call, const dxo_value *value)
{
    if (value->kind == DXO_SEQUENCE)
        return dxo_join(call, value->sizes, DXO_LIST(value->length));
    return dxo_join(call, value->sizes,
                    dxo_integer_bits(value->type) ? dxo_elements(call, value) : (dxo_list){0});
}

static bool are_alike(const dxo_value *a, const dxo_value *b)
{
    return a->kind == b->kind && a->kind != DXO_CHOICE && a->has_rank == b->has_rank &&
           a->sizes.count == b->sizes.count && !dx_is_valid(a->presence) &&
           !dx_is_valid(b->presence) && (a->has_rank || dx_is_same(a->shape, b->shape));
}

static dx_expr number_after(dxo_call *call, const dxo_growth *growth, size_t i, dx_expr count)
{
    if (!dx_is_valid(growth->steps[i]))
        return dx_select(call->cx, dxo_at_least(call, count, 1), growth->settled[i],
                         growth->numbers.at[i]);
    if (dxo_is(call, growth->steps[i], 0))
        return growth->numbers.at[i];
    return dxo_add(call, growth->numbers.at[i], dxo_mul(call, count, growth->steps[i]));
}

static const dxo_value *state_after(const dxo_iteration *iteration, size_t state, dx_expr count)
{
    dxo_call *call = iteration->call;
    const dxo_growth *growth = &iteration->growths[state];
    const dxo_value *start = iteration->operands[state];

    if (!iteration->extension)
        return start;
    if (!growth->start && start->kind == DXO_SEQUENCE)
        return dxo_sequence_like(call, dxo_unknown(call, start->type), DXO_NOT_KNOWN);
    if (!growth->start || (start->kind == DXO_TENSOR && !start->has_rank))
        return dxo_of_shape(call, start->type, growth->start ? start->shape : DXO_NOT_KNOWN);

    dx_expr *numbers = dxo_copy(call, growth->numbers);
    dxo_value *state_value = dxo_shaped_like(call, start->type, growth->start);
    size_t rank = state_value->sizes.count;

    for (size_t i = 0; i < growth->numbers.count; i++)
        numbers[i] = number_after(call, growth, i, count);
    state_value->sizes.at = numbers;
    if (start->kind == DXO_SEQUENCE)
        return dxo_sequence_like(call, state_value, numbers[rank]);
    state_value = dxo_tensor(call, start->type, state_value->sizes);
    if (growth->numbers.count > rank && dx_is_same(state_value->shape, start->shape))
        state_value->elements = numbers + rank;
    return state_value;
}

static void suggest_growth(dxo_call *call, dxo_growth *growth, const dxo_value *start,
                           const dxo_value *next)
{
    const dxo_extension *extension = call->reasoning->extension;

    /* An empty sequence can be taken to hold what is put into it. */
    if (start->kind == DXO_SEQUENCE && next->kind == DXO_SEQUENCE && dxo_is(call, start->length, 0))
        start = dxo_sequence_like(call, next, start->length);
    if (!are_alike(start, next))
        return;

    dxo_list numbers = numbers_of(call, start), after = numbers_of(call, next);
    *growth = (dxo_growth){start, numbers, DXO_NEW(call->arena, dx_expr, numbers.count),
                           DXO_NEW(call->arena, dx_expr, numbers.count)};
    for (size_t i = 0; i < numbers.count && i < after.count; i++) {
        dx_expr step = dxo_simplify(call, dxo_sub(call, after.at[i], numbers.at[i]));

        if (dxo_uses_data_of(call, extension, step) ||
            dxo_uses_data_of(call, extension, numbers.at[i]))
            continue;
        growth->steps[i] = step;
        if (!dxo_is(call, step, 0) && !dxo_uses_data_of(call, extension, after.at[i]))
            growth->settled[i] = after.at[i];
    }
}

static void run_first_iteration(void *argument)
{
    dxo_iteration *iteration = argument;

    dxo_run_body(iteration, dxo_number(iteration->call, 0), iteration->operands);
    for (size_t i = 0; i < iteration->state_count; i++)
        suggest_growth(iteration->call, &iteration->growths[i], iteration->operands[i],
                       iteration->outputs[i]);
}

/* Drops what `next` does not bear out, and says whether all was. */
static bool confirm_growth(dxo_call *call, dxo_growth *growth, const dxo_value *next, dx_expr count)
{
    bool is_confirmed = true;

    if (!growth->start)
        return true;
    if (!are_alike(growth->start, next)) {
        growth->start = NULL;
        return false;
    }

    dxo_list after = numbers_of(call, next);
    for (size_t i = 0; i < growth->numbers.count; i++) {
        dx_expr *supposed = dx_is_valid(growth->steps[i]) ? &growth->steps[i] : &growth->settled[i];

        if (!dx_is_valid(*supposed) ||
            (i < after.count &&
             dxo_proves(call, dxo_eq(call, after.at[i], number_after(call, growth, i, count)))))
            continue;
        *supposed = DXO_NOT_KNOWN;
        is_confirmed = false;
    }
    return is_confirmed;
}

typedef struct induction_step {
    dxo_iteration *iteration;
    bool is_confirmed;
} induction_step;

static void run_any_iteration(void *argument)
{
    induction_step *step = argument;
    dxo_iteration *iteration = step->iteration;
    dxo_call *call = iteration->call;
    const dxo_value **states = DXO_NEW(call->arena, const dxo_value *, iteration->state_count);

    /* The counter is declared as data, but is not among that: we substitute for it. */
    iteration->extension = call->reasoning->extension;
    iteration->index = dxo_data_size(call, 0, dxo_plus(call, iteration->most, -1));
    iteration->extension->data_sizes.count = 0;
    for (size_t i = 0; i < iteration->state_count; i++)
        states[i] = state_after(iteration, i, iteration->index);
    iteration->has_lost_track = iteration->extension->data_sizes.count > 0;
    dxo_run_body(iteration, iteration->index, states);
    for (size_t i = 0; i < iteration->state_count; i++)
        step->is_confirmed &= confirm_growth(call, &iteration->growths[i], iteration->outputs[i],
                                             dxo_plus(call, iteration->index, 1));
    if (step->is_confirmed)
        iteration->count = dxo_trip_count(iteration);
}

/* The first iteration is required by itself, since it knows the states that induction loses. */
static void find_invariant(dxo_iteration *iteration, dx_expr premise)
{
    dxo_call *call = iteration->call;
    induction_step step = {iteration, false};

    iteration->growths = DXO_NEW(call->arena, dxo_growth, iteration->state_count);
    iteration->extension = dxo_suppose(call, premise, run_first_iteration, iteration);
    if (iteration->extension) {
        dxo_eliminate_data(call, iteration->extension);
        iteration->extension->data_sizes.count = 0;
        dxo_adopt(call, iteration->extension);
    }
    while (iteration->extension && !step.is_confirmed) {
        step.is_confirmed = true;
        iteration->extension = dxo_suppose(call, premise, run_any_iteration, &step);
    }
    if (iteration->extension)
        return;
    if (dxo_proves(call, premise))
        dxo_leave(call, DXO_EXPLAINED);
    dxo_require(call, dxo_not(call, premise), "its body cannot run");
}

dx_expr dxo_in_iteration(const dxo_iteration *iteration, dx_expr e, dx_expr position)
{
    if (dxo_uses_data_of(iteration->call, iteration->extension, e))
        return DXO_NOT_KNOWN;
    return dxo_substitute(iteration->call, e, iteration->index, position);
}

static void require_of_iterations(const dxo_iteration *iteration, bool is_counted)
{
    dxo_extension *extension = iteration->extension;
    dxo_call inner = *iteration->call;

    if (dxo_eliminate_data(&inner, extension) && iteration->has_lost_track)
        note_unchecked_loop(iteration, "a size that it carries is not linear in its counter");
    for (uint32_t i = 0; i < extension->requirements.count; i++) {
        dx_expr needed = extension->requirements.items[i].condition;

        inner.origin = extension->requirements.items[i].origin;
        if (!dxo_require_for_all(&inner, needed, iteration->index, iteration->count,
                                 "an iteration cannot run"))
            note_unchecked_loop(iteration,
                                "a requirement is neither linear nor periodic in its counter");
        if (!is_counted && dxo_uses(&inner, needed, iteration->index))
            note_unchecked_loop(iteration, "it is not known how often it runs");
    }
}

void dxo_iterate(dxo_iteration *iteration, dx_expr starts)
{
    dxo_call *call = iteration->call;
    dx_expr most = iteration->most, zero = dxo_number(call, 0);
    dx_expr premise =
        dx_is_valid(most) ? dxo_and(call, starts, dxo_at_least(call, most, 1)) : starts;

    find_invariant(iteration, premise);

    bool is_counted = !iteration->extension || dx_is_valid(iteration->count);
    dx_expr count = iteration->extension ? iteration->count : zero;

    if (!is_counted)
        count = dxo_data_size(call, 1, dxo_max(call, most, dxo_number(call, 1)));
    iteration->count =
        dxo_size(call, dxo_select(call, dx_is_same(count, most) ? starts : premise, count, zero));
    if (iteration->extension)
        require_of_iterations(iteration, is_counted);
}

/* One item from each iteration. */
static const dxo_value *sequence_of_each(const dxo_iteration *iteration, const dxo_value *output)
{
    dxo_call *call = iteration->call;
    dxo_value *item = dxo_unknown(call, output->type);
    dx_expr *sizes = dxo_copy(call, output->sizes);

    for (size_t i = 0; i < output->sizes.count; i++) {
        sizes[i] = dxo_in_iteration(iteration, sizes[i], dxo_position(call));
        /* Where the body never runs, nothing keeps this from being negative. */
        if (dx_is_same(sizes[i], output->sizes.at[i]))
            sizes[i] = dxo_simplify(call, dxo_max(call, sizes[i], dxo_number(call, 0)));
    }
    if (output->kind == DXO_TENSOR) {
        item->has_rank = output->has_rank;
        item->sizes = (dxo_list){sizes, output->sizes.count};
    }
    return dxo_sequence_like(call, item, iteration->count);
}

const dxo_value *dxo_final_state(const dxo_iteration *iteration, size_t state)
{
    dxo_call *call = iteration->call;
    const dxo_value *start = iteration->operands[state];
    const dxo_value *next = iteration->extension ? iteration->outputs[state] : NULL;

    if (next && iteration->is_scan && iteration->last_states[state])
        return dxo_tensor(call, start->type, iteration->last_states[state]->sizes);
    if (!next || start->kind != DXO_SEQUENCE || next->kind != DXO_SEQUENCE ||
        next->stem != iteration->states[state])
        return state_after(iteration, state, iteration->count);

    dx_expr position = dxo_position(call);
    dxo_item_source appended = {sequence_of_each(iteration, next->appended),
                                dxo_sub(call, position, start->length)};

    return dxo_merge_sequences(call, dxo_lt(call, position, start->length),
                               (dxo_item_source){start, position}, appended,
                               dxo_add(call, start->length, iteration->count));
}

const dxo_value *dxo_collected(const dxo_iteration *iteration, size_t index)
{
    const dxo_variable *declared =
        iteration->body.attribute->graph->outputs[iteration->is_loop + index];

    return sequence_of_each(iteration,
                            iteration->extension
                                ? iteration->outputs[index]
                                : dxo_unknown(iteration->call, declared->declared.element_type));
}

dxo_list dxo_require_even_items(dxo_call *call, const dxo_value *sequence, size_t free_axis)
{
    dxo_list each = dxo_item_sizes(call, sequence, dxo_position(call));
    dxo_list first = dxo_item_sizes(call, sequence, dxo_number(call, 0));
    dx_expr *sizes = dxo_copy(call, sequence->sizes);

    for (size_t i = 0; i < each.count; i++) {
        if (i == free_axis || dx_is_valid(sizes[i]))
            continue;
        sizes[i] = dxo_simplify(call, dxo_max(call, first.at[i], dxo_number(call, 0)));
        call->is_unchecked |=
            !dxo_require_for_all(call, dxo_eq(call, each.at[i], first.at[i]), dxo_position(call),
                                 sequence->length, "its items differ in size");
    }
    call->is_unchecked |= !sequence->has_rank;
    return (dxo_list){sizes, each.count};
}
