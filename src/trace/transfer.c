#include "trace/transfer.h"

#include <dimexpr/trace.h>

#include "expr/print.h"
#include "policy/float_limits.h"
#include "policy/guard_errors.h"
#include "policy/guards.h"
#include "prover/facts.h"
#include "scope/lower.h"
#include "trace/examples.h"

bool dx_check_source(dx_context *cx, const dx_scope *source)
{
    if (!source || source->stamp != source->cx->stamp)
        dx_fail(cx, DX_ERROR_HANDLE, "the scope to read is NULL, or from before a reset");
    else if (dx_failed(source->cx) && !dx_failed(cx))
        cx->error = source->cx->error;
    return source && !dx_failed(cx);
}

dx_guard dx_transfer_guard(dx_transfer *transfer, uint32_t index)
{
    dx_guard guard = transfer->source->guards.items[index];
    dx_id *values = DX_NEW(&transfer->arena, dx_id, guard.value_count);

    guard.condition = dx_transfer_node(transfer, guard.condition);
    for (uint32_t i = 0; values && i < guard.value_count; i++)
        values[i] = dx_transfer_node(transfer, guard.values[i]);
    guard.values = values;
    return guard;
}

void dx_transfer_float_limits(dx_transfer *transfer)
{
    const dx_scope *source = transfer->source;

    for (uint32_t i = 0; i < source->float_limits.count && !dx_failed(transfer->target->cx); i++)
        dx_add_float_limit(transfer->target,
                           dx_transfer_node(transfer, source->float_limits.items[i].node));
}

/* Claims the name of an input or output, and returns the target's copy. */
static dx_text transfer_name(dx_scope *target, dx_map *names, dx_text name, dx_id node)
{
    dx_id symbol = dx_make_symbol_if_named(target->cx, name);

    if (!dx_scope_set(target, names, symbol, node))
        return dx_string(name.data ? "" : NULL);
    return dx_node_name(target->cx, symbol);
}

/* A tensor and the input that it becomes share a record, which takes what either knows. */
static void merge_ranks(dx_context *cx, dx_record *record, dx_id shape, uint32_t least_rank)
{
    uint32_t rank = dx_node_count(cx, record->shape ? record->shape : shape);

    if (shape && dx_node_count(cx, shape) != rank)
        dx_fail(cx, DX_ERROR_RANK,
                "%s and the tensor that is mapped to it differ in rank: %" PRIu32 " and %" PRIu32,
                dx_brief(cx, record->node).text, rank, dx_node_count(cx, shape));
    record->shape = record->shape ? record->shape : shape;
    record->least_rank = least_rank > record->least_rank ? least_rank : record->least_rank;
    if (record->shape && record->least_rank > rank)
        dx_fail(cx, DX_ERROR_RANK, "%s has rank %" PRIu32 ", but its axes need rank %" PRIu32,
                dx_brief(cx, record->node).text, rank, record->least_rank);
}

/* Copies what was declared. What the algebra derived from it is learnt again. */
static void transfer_record(dx_transfer *transfer, const dx_record *from)
{
    dx_scope *target = transfer->target;
    dx_id node = dx_transfer_node(transfer, from->node);
    dx_id shape = dx_transfer_node(transfer, from->shape);
    dx_id binding = dx_transfer_node(transfer, from->binding);
    dx_id signature = dx_transfer_node(transfer, from->signature);
    dx_id run_name = dx_transfer_node(transfer, from->run_name);
    dx_id data_bound = dx_transfer_node(transfer, from->data_bound);
    dx_text name = transfer_name(target, &target->input_of, from->name, node);
    dx_scope_set(target, &target->input_of, run_name, node);
    dx_record *record = dx_failed(target->cx) ? NULL : dx_change_record(target, node);

    if (!record)
        return;
    merge_ranks(target->cx, record, shape, from->least_rank);
    record->name = record->name.data ? record->name : name;
    record->binding = binding == node ? 0 : binding;
    record->signature = record->signature ? record->signature : signature;
    record->run_name = record->run_name ? record->run_name : run_name;
    record->data_bound = data_bound;
    record->is_data_size = from->is_data_size;
    record->is_solved = from->is_solved;
    record->is_signed = from->is_signed;
    record->range = from->is_signed ? DX_ANY_INTEGER : DX_ANY_SIZE;
    if (shape || signature || binding)
        dx_note_definition(target, node);
}

static void transfer_records(dx_transfer *transfer, dx_kind kind)
{
    const dx_scope *source = transfer->source;

    for (uint32_t i = 0; i < source->records.count; i++)
        if (dx_node_kind(source->cx, source->records.items[i].node) == kind)
            transfer_record(transfer, &source->records.items[i]);
}

static void transfer_signature(dx_transfer *transfer)
{
    dx_scope *target = transfer->target;
    const dx_scope *source = transfer->source;

    /* An input's own sizes count before those of the tensor that is mapped to it. */
    transfer_records(transfer, DX_KIND_SYMBOL);
    transfer_records(transfer, DX_KIND_INPUT);
    transfer_records(transfer, DX_KIND_TENSOR);
    for (uint32_t i = 0; i < source->solutions.count; i++) {
        dx_solution solution = source->solutions.items[i];
        solution.symbol = dx_transfer_node(transfer, solution.symbol);
        solution.known = dx_transfer_node(transfer, solution.known);
        (void)DX_PUSH(&target->arena, &target->solutions, solution);
    }
    target->input_count = source->input_count;
    target->declared_input_count = source->declared_input_count;
}

static void transfer_statements(dx_transfer *transfer)
{
    dx_scope *target = transfer->target;
    const dx_scope *source = transfer->source;

    for (uint32_t i = 0; i < source->guards.count && !dx_failed(target->cx); i++) {
        dx_guard guard = dx_transfer_guard(transfer, i);
        if (!dx_failed(target->cx))
            dx_record_guard(target, guard);
    }
    dx_transfer_float_limits(transfer);
    for (uint32_t i = 0; i < source->outputs.count; i++) {
        dx_output output = source->outputs.items[i];
        output.value = dx_transfer_node(transfer, output.value);
        output.name = transfer_name(target, &target->output_of, output.name, output.value);
        (void)DX_PUSH(&target->arena, &target->outputs, output);
    }
}

/* What the source noted of the nodes that came along. */
static void transfer_notes(dx_transfer *transfer)
{
    dx_scope *target = transfer->target;
    const dx_scope *source = transfer->source;

    for (uint32_t i = 0; i < source->places.count; i++) {
        dx_place place = source->places.items[i];
        place.node = dx_map_get(&transfer->nodes, place.node);
        if (place.node)
            dx_note_place(target, place.node, place.span);
    }
    dx_map_slot entry;
    for (size_t cursor = 0; dx_map_next(&source->is_popped, &cursor, &entry);)
        dx_scope_set(target, &target->is_popped, dx_transfer_node(transfer, entry.key), true);
    for (size_t cursor = 0; dx_map_next(&transfer->nodes, &cursor, &entry);) {
        uint32_t admitted = dx_map_get(&source->admitted, entry.key);
        if (admitted)
            dx_scope_set(target, &target->admitted, entry.value, admitted);
    }
}

static void learn_again(dx_scope *scope)
{
    dx_context *cx = scope->cx;
    uint32_t guard_count = scope->guards.count;

    dx_learn_signature(scope);
    for (uint32_t i = 0; i < guard_count && !dx_failed(cx); i++)
        if (!dx_learn(scope, dx_lower_node(scope, scope->guards.items[i].condition)) &&
            !dx_failed(cx)) {
            scope->guards.count = i;
            dx_refuse_guard(scope, &scope->guards.items[i]);
        }
}

void dx_transfer_scope(dx_transfer *transfer)
{
    dx_scope *target = transfer->target;
    const dx_scope *source = transfer->source;

    target->budget = source->budget;
    transfer_signature(transfer);
    transfer_statements(transfer);
    for (uint32_t i = 0; i < source->records.count && !dx_failed(target->cx); i++) {
        const dx_record *record = &source->records.items[i];
        dx_id size = record->has_example ? dx_transfer_node(transfer, record->node) : 0;
        if (size)
            dx_give_example(target, size, record->example);
    }
    transfer_notes(transfer);
    learn_again(target);
}

dx_scope *dx_scope_copy(dx_context *cx, const dx_scope *source)
{
    dx_scope *copy = cx && dx_check_source(cx, source) ? dx_scope_new(cx) : NULL;

    if (!copy)
        return NULL;
    dx_transfer transfer = dx_transfer_on(copy, source);
    dx_transfer_scope(&transfer);
    dx_arena_free(&transfer.arena);
    if (!dx_failed(cx))
        return copy;
    dx_scope_free(copy);
    return NULL;
}
