/* Mapping tensors to inputs. The scope is copied with inputs in their place, and becomes the copy:
 * so no fact keeps a tensor, and a failure changes nothing. */
#include <dimexpr/trace.h>

#include "expr/print.h"
#include "scope/lower.h"
#include "trace/examples.h"
#include "trace/transfer.h"

static dx_id input_of_tensor(const dx_scope *scope, dx_id tensor)
{
    const dx_record *record = dx_find_record(scope, tensor);
    return record ? record->binding : 0;
}

/* The same, where there must be one. The error goes to `cx`. */
static dx_id mapped_input(dx_context *cx, const dx_scope *scope, dx_id tensor)
{
    dx_id input = input_of_tensor(scope, tensor);

    return input ? input
                 : dx_fail(cx, DX_ERROR_NAME, "%s is used, but is not mapped to an input",
                           dx_brief(scope->cx, tensor).text);
}

static void check_tensors_in(const dx_scope *scope, dx_walk *walk, dx_map *seen, dx_id root)
{
    for (dx_id id = dx_walk_from(walk, root); id; id = dx_walk_next(walk))
        if (dx_node_kind(scope->cx, id) != DX_KIND_TENSOR || mapped_input(walk->cx, scope, id))
            dx_map_set(walk->arena, seen, id, 1);
}

void dx_check_mapped(dx_context *cx, const dx_scope *scope)
{
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(cx, &arena, &seen);

    walk.source = scope->cx;
    walk.only = DX_HAS_INPUT;
    for (uint32_t i = 0; i < scope->records.count; i++)
        if (dx_node_kind(scope->cx, scope->records.items[i].node) == DX_KIND_INPUT)
            check_tensors_in(scope, &walk, &seen, dx_declared_sizes(&scope->records.items[i]));
    for (uint32_t i = 0; i < scope->guards.count; i++)
        check_tensors_in(scope, &walk, &seen, scope->guards.items[i].condition);
    for (uint32_t i = 0; i < scope->outputs.count; i++)
        check_tensors_in(scope, &walk, &seen, scope->outputs.items[i].value);
    dx_arena_free(&arena);
}

dx_expr dx_mapped(dx_scope *scope, dx_expr e)
{
    dx_id root = dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__);
    dx_map mapped = {0};

    if (!root)
        return (dx_expr){0};
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, &mapped);
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
        dx_map_set(&arena, &mapped, id,
                   dx_node_kind(cx, id) == DX_KIND_TENSOR ? mapped_input(cx, scope, id)
                                                          : dx_rebuild(cx, id, &mapped));
    root = dx_failed(cx) ? 0 : dx_map_get(&mapped, root);
    dx_arena_free(&arena);
    return dx_wrap(cx, root);
}

/* Sets the substitutions, and lists the tensors. */
static void choose_inputs(dx_transfer *transfer, const uint64_t *ids, size_t count, dx_ids *tensors)
{
    dx_context *cx = transfer->target->cx;

    for (size_t i = 0; i < count && !dx_failed(cx); i++) {
        dx_id tensor = dx_make_leaf(cx, DX_KIND_TENSOR, (int64_t)ids[i]);
        dx_id input = dx_make_leaf(cx, DX_KIND_INPUT, (int64_t)i);
        dx_id other = dx_map_get(&transfer->nodes, tensor);
        if (!other)
            other = input_of_tensor(transfer->source, tensor);
        if (other && other != input)
            dx_fail(cx, DX_ERROR_NAME, "%s cannot be both %s and %s", dx_brief(cx, tensor).text,
                    dx_brief(cx, other).text, dx_brief(cx, input).text);
        else if (tensor && DX_PUSH(&transfer->arena, tensors, tensor))
            dx_map_set(&transfer->arena, &transfer->nodes, tensor, input);
    }
    for (uint32_t i = 0; i < transfer->source->records.count; i++) {
        const dx_record *record = &transfer->source->records.items[i];
        if (dx_node_kind(cx, record->node) == DX_KIND_TENSOR && record->binding &&
            !dx_map_get(&transfer->nodes, record->node))
            dx_fail(cx, DX_ERROR_NAME, "%s is %s already, so the ids must include it",
                    dx_brief(cx, record->node).text, dx_brief(cx, record->binding).text);
    }
}

static void bind_tensor(dx_scope *scope, dx_id tensor, dx_id input)
{
    dx_record *record = dx_failed(scope->cx) ? NULL : dx_change_record(scope, input);

    if (record && !record->name.data)
        record->name = dx_string("");
    record = record ? dx_change_record(scope, tensor) : NULL;
    if (record) {
        record->binding = input;
        dx_note_definition(scope, tensor);
    }
}

static void copy_mapped(dx_scope *target, const dx_scope *source, const uint64_t *ids, size_t count)
{
    dx_transfer transfer = dx_transfer_on(target, source);
    dx_ids tensors = {0};

    choose_inputs(&transfer, ids, count, &tensors);
    dx_transfer_scope(&transfer);
    for (uint32_t i = 0; i < tensors.count; i++)
        bind_tensor(target, tensors.items[i], dx_map_get(&transfer.nodes, tensors.items[i]));
    if (target->input_count < tensors.count)
        target->input_count = tensors.count;
    if (target->declared_input_count < tensors.count)
        target->declared_input_count = tensors.count;
    dx_check_mapped(target->cx, target);
    dx_check_examples(target);
    dx_arena_free(&transfer.arena);
}

dx_status dx_map_inputs(dx_scope *scope, const uint64_t *ids, size_t count)
{
    if (dx_scope_is_usable(scope) && scope->extensions.count > 0)
        dx_fail(scope->cx, DX_ERROR_ARGUMENT,
                "cannot map inputs inside a branch: map a copy of the scope instead");
    dx_scope *mapped = dx_scope_is_usable(scope) ? dx_scope_new(scope->cx) : NULL;

    if (mapped)
        copy_mapped(mapped, scope, ids, count);
    if (mapped && !dx_failed(scope->cx)) {
        dx_scope old = *scope;
        *scope = *mapped;
        *mapped = old;
    }
    dx_scope_free(mapped);
    return dx_scope_status(scope);
}
