#include "prover/witness.h"

#include "expr/walk.h"
#include "scope/lower.h"
#include "scope/lower_lists.h"

/* Where the values of a point come from: a search, or else a probe. */
typedef struct point_source {
    dx_search *search;
    uint32_t probe, drawn;
} point_source;

static void add_witness_check(dx_witness *witness, dx_id lowered)
{
    uint32_t step = dx_add_to_tape(&witness->tape, lowered);

    if (DX_PUSH(witness->tape.arena, &witness->conditions, lowered))
        (void)DX_PUSH(witness->tape.arena, &witness->checks, step);
}

/* The input's own axes are checked against its signature, so it is drawn whole. */
static void add_signature_to_witness(dx_witness *witness, dx_record input)
{
    dx_context *cx = witness->scope->cx;
    dx_items items;

    dx_read_items(cx, input.signature, &items);
    dx_add_to_tape(&witness->tape, dx_make_unary(cx, DX_KIND_RANK, input.node));
    add_witness_check(witness, dx_run_matches_signature(witness->scope, input.node));
    for (uint32_t i = 0; i < items.count; i++) {
        if (dx_has_list_type(cx, items.at[i]))
            continue;
        dx_id axis = dx_make_dim(cx, input.node, dx_axis_of_item(cx, &items, i));
        add_witness_check(witness, dx_make_binary(cx, DX_KIND_EQ, axis,
                                                  dx_lower_node(witness->scope, items.at[i])));
    }
}

static void add_record_to_witness(dx_witness *witness, dx_record record)
{
    dx_context *cx = witness->scope->cx;

    if (dx_node_kind(cx, record.node) == DX_KIND_SYMBOL && !record.binding)
        dx_add_to_tape(&witness->tape, record.node);
    if (record.signature && !record.shape)
        add_signature_to_witness(witness, record);
    for (uint32_t axis = 0; record.shape && axis < dx_node_count(cx, record.shape); axis++) {
        dx_id size = dx_lower_node(witness->scope, dx_node_operand(cx, record.shape, axis));
        add_witness_check(witness, dx_make_binary(cx, DX_KIND_GE, size, dx_make_constant(cx, 0)));
    }
}

static dx_tape_step *variable_step(const dx_witness *witness, uint32_t index)
{
    return &witness->tape.steps.items[witness->tape.variables.items[index]];
}

/* The whole input that a run is of, or NULL. */
static dx_whole_input *whole_input_of_run(const dx_witness *witness, dx_id run)
{
    uint32_t index = dx_map_get_index(&witness->input_of, dx_sliced_list(witness->scope->cx, run));

    return index != DX_NO_INDEX ? &witness->inputs.items[index] : NULL;
}

/* The same for what a variable reads. */
static dx_whole_input *whole_input_of(const dx_witness *witness, dx_id variable)
{
    const dx_context *cx = witness->scope->cx;

    return dx_node_kind(cx, variable) == DX_KIND_SYMBOL
               ? NULL
               : whole_input_of_run(witness, dx_node_operand(cx, variable, 0));
}

static void add_whole_input(dx_witness *witness, dx_id input)
{
    dx_arena *arena = witness->tape.arena;

    if (!input || dx_map_get(&witness->input_of, input))
        return;
    dx_whole_input whole = {.input = input, .dims = DX_NEW(arena, int64_t, DX_MAX_RANK)};
    if (DX_PUSH(arena, &witness->inputs, whole))
        dx_map_set_index(arena, &witness->input_of, input, witness->inputs.count - 1);
}

static void find_whole_inputs(dx_witness *witness)
{
    const dx_context *cx = witness->scope->cx;

    for (uint32_t i = 0; i < witness->tape.variables.count; i++) {
        dx_id variable = variable_step(witness, i)->node;

        add_whole_input(witness, dx_input_whose_rank_matters(cx, variable));
        if (dx_node_kind(cx, variable) == DX_KIND_LIST_EQ)
            add_whole_input(witness, dx_sliced_list(cx, dx_node_operand(cx, variable, 1)));
    }
}

/* A limit may outlast the question that met its symbols, and then says nothing of a point. */
static bool has_met_symbols_in(dx_scope *scope, dx_arena *arena, dx_id root)
{
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(scope->cx, arena, &seen);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        if (dx_node_kind(scope->cx, id) == DX_KIND_SYMBOL && !dx_find_record(scope, id))
            return false;
        dx_map_set(arena, &seen, id, 1);
    }
    return true;
}

void dx_witness_open(dx_witness *witness, dx_scope *scope, dx_arena *arena, dx_id lowered_question)
{
    *witness = (dx_witness){.scope = scope, .tape = {.cx = scope->cx, .arena = arena}};
    /* These come first, so that a point has its names in the order that the scope met them. */
    for (uint32_t i = 0; i < scope->records.count; i++)
        add_record_to_witness(witness, scope->records.items[i]);
    witness->question = dx_add_to_tape(&witness->tape, lowered_question);
    for (uint32_t i = 0; i < scope->guards.count; i++)
        add_witness_check(witness, dx_lower_node(scope, scope->guards.items[i].condition));
    /* A point keeps to the limits, but no proof rests on them, so they are not among `conditions`.
     */
    for (uint32_t i = 0; i < scope->float_limits.count; i++) {
        dx_id limit = dx_lower_limit(scope, scope->float_limits.items[i].node);
        if (!has_met_symbols_in(scope, arena, limit))
            continue;
        uint32_t step = dx_add_to_tape(&witness->tape, limit);
        (void)DX_PUSH(arena, &witness->checks, step);
    }
    if (!dx_failed(scope->cx))
        find_whole_inputs(witness);
    dx_arena_free(&scope->answer);
}

/* A variable that an equality replaced gets the value of its normal form. */
static bool draw_value(dx_witness *witness, point_source *source, dx_id variable, int64_t *value)
{
    const dx_record *record = dx_find_record(witness->scope, variable);
    bool is_signed = record && record->is_signed;

    if (!source->search)
        *value =
            dx_probe_value(record ? record->range : DX_ANY_SIZE, source->probe, source->drawn++);
    else if (!variable ||
             !dx_value_in(source->search, DX_AT_POINT,
                          dx_normal_polynomial(source->search->workspace, variable), value))
        return false;
    return is_signed || *value >= 0;
}

static bool is_on_tape(const dx_witness *witness, dx_id node)
{
    return dx_map_get(&witness->tape.step_of, node) != 0;
}

/* Gives an axis that nothing reads the size that makes up the element count. */
static void match_element_count(dx_witness *witness, point_source *source, dx_whole_input *whole,
                                int64_t *free_size)
{
    dx_id numel = dx_make_unary(witness->scope->cx, DX_KIND_NUMEL, whole->input);
    int64_t wanted, others;

    if (is_on_tape(witness, numel) && draw_value(witness, source, numel, &wanted) &&
        dx_checked_product(whole->dims, whole->rank, &others) == DX_OK && others != 0)
        *free_size = wanted / others;
}

static dx_run_sizes sizes_of_run(const dx_witness *witness, dx_id run)
{
    const dx_whole_input *whole = whole_input_of_run(witness, run);

    return dx_sizes_of_run((dx_dims){whole->dims, whole->rank},
                           dx_slicing_of(witness->scope->cx, run));
}

/* The same for each variable that reads a run of the input. `is_free` has a bit for each axis. */
static void match_runs(dx_witness *witness, point_source *source, dx_whole_input *whole,
                       uint64_t is_free)
{
    const dx_context *cx = witness->scope->cx;

    for (uint32_t i = 0; i < witness->tape.variables.count; i++) {
        dx_id variable = variable_step(witness, i)->node;
        const dx_operator *row = &dx_operators[dx_node_kind(cx, variable)];
        int64_t wanted, now, axis = -1;

        if (row->takes != DX_TAKES_LISTS || row->arity > 1 ||
            whole_input_of(witness, variable) != whole)
            continue;
        dx_run_sizes run = sizes_of_run(witness, dx_node_operand(cx, variable, 0));
        for (int64_t j = 0, at = run.indices.first; j < run.indices.count;
             j++, at += run.indices.step)
            axis = is_free >> at & 1 ? at : axis;
        if (axis < 0 || !draw_value(witness, source, variable, &wanted) ||
            dx_compute_on_runs(row->opcode, &run, &run, &now) != DX_OK || now == 0)
            continue;
        is_free &= ~(UINT64_C(1) << axis);
        if (row->opcode == DX_OP_LIST_SUM)
            wanted = dx_greater(wanted - (now - 1), 0);
        whole->dims[axis] = row->opcode == DX_OP_LIST_PRODUCT ? wanted / now : wanted;
    }
}

static bool draw_input(dx_witness *witness, point_source *source, dx_whole_input *whole)
{
    dx_context *cx = witness->scope->cx;
    const dx_record *record = dx_find_record(witness->scope, whole->input);
    int64_t least = record ? record->least_rank : 0, rank, *free_size = NULL;
    uint64_t is_free = 0;

    if (!draw_value(witness, source, dx_make_unary(cx, DX_KIND_RANK, whole->input), &rank))
        return false;
    rank = dx_interval_nearest((dx_interval){least, DX_MAX_RANK}, rank);
    whole->rank = (size_t)rank;
    for (int64_t axis = 0; axis < rank; axis++) {
        int64_t *size = &whole->dims[axis];
        dx_id read = axis < least ? dx_make_dim(cx, whole->input, axis) : 0;
        if (!is_on_tape(witness, read) && rank - axis <= least)
            read = dx_make_dim(cx, whole->input, axis - rank);
        *size = 1;
        is_free |= (uint64_t)!is_on_tape(witness, read) << axis;
        if (!is_on_tape(witness, read))
            free_size = size;
        else if (!draw_value(witness, source, read, size))
            return false;
    }
    match_runs(witness, source, whole, is_free);
    if (free_size && *free_size == 1)
        match_element_count(witness, source, whole, free_size);
    return true;
}

static bool read_input(const dx_witness *witness, const dx_whole_input *whole, dx_tape_step *step)
{
    const dx_context *cx = witness->scope->cx;
    const dx_operator *row = &dx_operators[dx_node_kind(cx, step->node)];
    int64_t rank = (int64_t)whole->rank;

    if (row->takes == DX_TAKES_LISTS) {
        dx_run_sizes a = sizes_of_run(witness, dx_node_operand(cx, step->node, 0));
        dx_run_sizes b = sizes_of_run(witness, dx_node_operand(cx, step->node, row->arity - 1U));
        return dx_compute_on_runs(row->opcode, &a, &b, &step->outcome.value) == DX_OK;
    }
    if (dx_node_kind(cx, step->node) == DX_KIND_NUMEL)
        return dx_checked_product(whole->dims, whole->rank, &step->outcome.value) == DX_OK;
    step->outcome.value = rank;
    if (dx_node_kind(cx, step->node) == DX_KIND_RANK)
        return true;
    int64_t axis = dx_node_value(cx, dx_node_operand(cx, step->node, 1));
    if (axis < -rank || axis >= rank)
        return false;
    step->outcome.value = whole->dims[axis < 0 ? axis + rank : axis];
    return true;
}

static bool draw_point(dx_witness *witness, point_source *source)
{
    for (uint32_t i = 0; i < witness->inputs.count; i++)
        if (!draw_input(witness, source, &witness->inputs.items[i]))
            return false;
    for (uint32_t i = 0; i < witness->tape.variables.count; i++) {
        dx_tape_step *step = variable_step(witness, i);
        const dx_whole_input *whole = whole_input_of(witness, step->node);
        if (whole ? !read_input(witness, whole, step)
                  : !draw_value(witness, source, step->node, &step->outcome.value))
            return false;
    }
    return true;
}

/* The sizes that a signature's item has at the point. Says whether they are there, and fit. */
static bool append_item(const dx_witness *witness, dx_id item, int64_t *dims, size_t *rank)
{
    const dx_context *cx = witness->scope->cx;
    dx_run_sizes run = {NULL, {0, 1, 1}};

    if (!dx_has_list_type(cx, item))
        run.dims = &witness->tape.steps.items[dx_map_get_index(&witness->tape.step_of, item)]
                        .outcome.value;
    else if (whole_input_of_run(witness, item))
        run = sizes_of_run(witness, item);
    if (!run.dims || *rank + (size_t)run.indices.count > DX_MAX_RANK)
        return false;
    for (int64_t i = 0; i < run.indices.count; i++)
        if ((dims[(*rank)++] = dx_size_in_run(&run, i)) < 0)
            return false;
    return true;
}

/* Gives an input the sizes that its signature has at the point, which its own would rarely be. */
static bool follow_signature(dx_witness *witness, dx_whole_input *whole, dx_id signature)
{
    int64_t dims[DX_MAX_RANK];
    size_t rank = 0;
    dx_items items;

    dx_run_tape(&witness->tape);
    dx_read_items(witness->scope->cx, signature, &items);
    for (uint32_t i = 0; i < items.count; i++) {
        dx_id item = items.at[i];

        if (!dx_has_list_type(witness->scope->cx, item))
            item = dx_lower_node(witness->scope, item);
        if (!item || !append_item(witness, item, dims, &rank))
            return true; /* the checks will tell */
    }
    memcpy(whole->dims, dims, rank * sizeof *dims);
    whole->rank = rank;
    for (uint32_t i = 0; i < witness->tape.variables.count; i++) {
        dx_tape_step *step = variable_step(witness, i);
        const dx_whole_input *read = whole_input_of(witness, step->node);

        if (read && !read_input(witness, read, step))
            return false;
    }
    return true;
}

static bool follow_signatures(dx_witness *witness)
{
    for (uint32_t i = 0; i < witness->inputs.count; i++) {
        dx_whole_input *whole = &witness->inputs.items[i];
        const dx_record *record = dx_find_record(witness->scope, whole->input);
        uint32_t least_rank = record ? record->least_rank : 0;

        if (record && record->signature && !record->shape &&
            (!follow_signature(witness, whole, record->signature) || whole->rank < least_rank))
            return false;
    }
    return true;
}

static void keep_point(dx_witness *witness, bool outcome)
{
    dx_context *cx = witness->scope->cx;
    size_t most = witness->inputs.count + witness->tape.variables.count, count = 0;
    dx_expr *names = DX_NEW(&witness->scope->answer, dx_expr, 2 * most);

    if (!names)
        return;
    dx_expr *values = names + most;
    for (uint32_t i = 0; i < witness->inputs.count; i++) {
        const dx_whole_input *whole = &witness->inputs.items[i];
        names[count] = dx_wrap(cx, whole->input);
        values[count++] = dx_constant_list(cx, (dx_dims){whole->dims, whole->rank});
    }
    for (uint32_t i = 0; i < witness->tape.variables.count; i++) {
        const dx_tape_step *step = variable_step(witness, i);
        if (whole_input_of(witness, step->node))
            continue;
        names[count] = dx_wrap(cx, step->node);
        values[count++] = dx_constant(cx, step->outcome.value);
    }
    witness->count = count;
    witness->names = names;
    witness->points[outcome] = values;
}

static void try_point(dx_witness *witness, point_source source)
{
    const dx_tape_step *steps = witness->tape.steps.items, *question = &steps[witness->question];

    if (!draw_point(witness, &source) || !follow_signatures(witness))
        return;
    dx_run_tape(&witness->tape);
    for (uint32_t i = 0; i < witness->checks.count; i++)
        if (!dx_outcome_is(steps[witness->checks.items[i]].outcome, 1))
            return;
    if (question->outcome.fault.code == DX_OK && !witness->points[question->outcome.value != 0])
        keep_point(witness, question->outcome.value != 0);
}

void dx_try_candidate(dx_witness *witness, dx_search *search)
{
    try_point(witness, (point_source){.search = search});
}

void dx_try_probes(dx_witness *witness, uint64_t budget)
{
    uint64_t affordable = budget / (1 + witness->tape.steps.count / 4);

    for (uint32_t probe = 0; probe < DX_PROBE_COUNT && probe < affordable; probe++)
        if (!witness->points[0] || !witness->points[1])
            try_point(witness, (point_source){.probe = probe});
}
