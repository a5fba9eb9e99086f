/*
 * The first iteration suggests a step for each number of each state. Then iteration t is inferred
 * from start + t * step. A number that is not proved to come out as start + (t + 1) * step is next
 * supposed to stay as the first iteration left it, as after a broadcast, and failing that becomes
 * unknown. That is repeated until all the rest are proved.
 */
#include "onnx/rules/induction.h"

typedef struct dxo_growth {
    const dxo_value *start; /* NULL if not even the rank stays */
    dxo_list numbers;       /* of `start`: see numbers_of */
    dx_expr *steps;         /* each is not known if its number does not grow linearly */
    dx_expr *settled;       /* likewise, if it does not stay from the first iteration on */
} dxo_growth;

void dxo_run_body(dxo_iteration *iteration, dx_expr index, const dxo_value *const *states)
{
    const dxo_graph *body = iteration->body.graph;

    for (size_t i = 0; i < iteration->state_count; i++)
        DXO_VALUE(iteration->call, body->inputs[iteration->skipped_inputs + i]) = states[i];
    iteration->feed(iteration, index);
    dxo_run_graph(iteration->call, body, iteration->body.function);
    for (size_t i = 0; i < body->output_count; i++)
        if (!DXO_VALUE(iteration->call, body->outputs[i]))
            dxo_refuse(iteration->call, "output %zu of its body is left out", i);
}

static const dxo_value *body_output(const dxo_iteration *iteration, size_t index)
{
    return DXO_VALUE(iteration->call,
                     iteration->body.graph->outputs[iteration->skipped_outputs + index]);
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
           !dx_is_valid(b->presence);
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

const dxo_value *dxo_final_state(const dxo_iteration *iteration, size_t state, dx_expr count)
{
    dxo_call *call = iteration->call;
    const dxo_growth *growth = &iteration->growths[state];
    const dxo_value *start = iteration->initial[state];

    if (!iteration->extension)
        return start;
    if (!growth->start && start->kind == DXO_SEQUENCE)
        return dxo_sequence_like(call, dxo_unknown(call, start->type), DXO_NOT_KNOWN);
    if (!growth->start || (start->kind == DXO_TENSOR && !start->has_rank))
        return dxo_unknown(call, start->type);

    dx_expr *numbers = dxo_copy(call, growth->numbers);
    dxo_value *state_value = dxo_clone(call, growth->start);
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
    const dxo_extension *extension = call->inference->extension;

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

    dxo_run_body(iteration, dxo_number(iteration->call, 0), iteration->initial);
    for (size_t i = 0; i < iteration->state_count; i++)
        suggest_growth(iteration->call, &iteration->growths[i], iteration->initial[i],
                       body_output(iteration, i));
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

    iteration->extension = call->inference->extension;
    iteration->index = dxo_local_variable(call, dxo_plus(call, iteration->most, -1));
    for (size_t i = 0; i < iteration->state_count; i++)
        states[i] = dxo_final_state(iteration, i, iteration->index);
    dxo_run_body(iteration, iteration->index, states);
    for (size_t i = 0; i < iteration->state_count; i++)
        step->is_confirmed &=
            confirm_growth(call, &iteration->growths[i], body_output(iteration, i),
                           dxo_plus(call, iteration->index, 1));
    if (iteration->inspect)
        iteration->inspect(iteration);
}

void dxo_find_invariant(dxo_iteration *iteration, dx_expr premise)
{
    dxo_call *call = iteration->call;
    induction_step step = {iteration, false};

    iteration->growths = DXO_NEW(call->arena, dxo_growth, iteration->state_count);
    iteration->extension = dxo_suppose(call, premise, run_first_iteration, iteration);
    while (iteration->extension && !step.is_confirmed) {
        step.is_confirmed = true;
        iteration->extension = dxo_suppose(call, premise, run_any_iteration, &step);
    }
    if (iteration->extension)
        return;
    if (dxo_proves(call, premise)) {
        call->inference->exit = DXO_EXPLAINED;
        dxo_escape(call->arena->trap);
    }
    dxo_require(call, dxo_not(call, premise), "its body cannot run");
}

static dx_expr at_index(const dxo_iteration *iteration, dx_expr e, dx_expr index)
{
    dxo_call *call = iteration->call;

    if (dxo_uses_data_of(call, iteration->extension, e))
        return DXO_NOT_KNOWN;
    return dx_substitute(call->cx, e, &iteration->index, &index, 1);
}

dx_expr dxo_in_iteration(const dxo_iteration *iteration, dx_expr e, int64_t index)
{
    return at_index(iteration, e, dxo_number(iteration->call, index));
}

void dxo_require_of_iterations(const dxo_iteration *iteration, dx_expr count)
{
    dxo_call *call = iteration->call;
    dx_expr runs = dxo_at_least(call, count, 1), last = dxo_plus(call, count, -1);

    for (size_t i = 0; iteration->extension && i < iteration->extension->requirement_count; i++) {
        dxo_requirement needed = iteration->extension->requirements[i];
        dx_expr first = dxo_in_iteration(iteration, needed.condition, 0);

        dxo_require_if(call, runs, (dxo_requirement){first, needed.origin});
        dxo_require_if(
            call, runs,
            (dxo_requirement){at_index(iteration, needed.condition, last), needed.origin});
    }
}

const dxo_value *dxo_collected_item(const dxo_iteration *iteration, size_t index, bool are_equal)
{
    dxo_call *call = iteration->call;
    const dxo_value *output =
        iteration->extension ? body_output(iteration, iteration->state_count + index) : NULL;
    dxo_value *item = dxo_unknown(call, output ? output->type : 0);

    if (!output || output->kind != DXO_TENSOR || !output->has_rank)
        return item;

    dx_expr *sizes = dxo_copy(call, output->sizes);
    for (size_t i = 0; i < output->sizes.count; i++) {
        dx_expr first = dxo_in_iteration(iteration, sizes[i], 0);
        bool is_shared = are_equal || dx_is_same(first, sizes[i]);

        /* Where the body never runs, nothing keeps this from being negative. */
        sizes[i] = is_shared ? dxo_simplify(call, dxo_max(call, first, dxo_number(call, 0)))
                             : DXO_NOT_KNOWN;
    }
    item->has_rank = true;
    item->sizes = (dxo_list){sizes, output->sizes.count};
    return item;
}
