/* Bringing one expression into another scope, with what its names were declared to be. */
#include <dimexpr/trace.h>

#include "policy/guards.h"
#include "policy/signature.h"
#include "trace/transfer.h"

typedef struct adoption {
    dx_transfer transfer;
    bool takes_guards;
    dx_map seen;
    dx_ids leaves;      /* the source's symbols, inputs and tensors that come along */
    dx_map is_reserved; /* the target's inputs that stand for those with no name */
} adoption;

static void gather_leaves(adoption *a, dx_id root)
{
    dx_transfer *transfer = &a->transfer;
    dx_walk walk = dx_walk_on(transfer->target->cx, &transfer->arena, &a->seen);

    walk.source = transfer->source->cx;
    walk.only = DX_HAS_VARIABLE;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        dx_map_set(&transfer->arena, &a->seen, id, true);
        if (dx_node_count(walk.source, id) == 0)
            (void)DX_PUSH(&transfer->arena, &a->leaves, id);
    }
}

/* What the source has for a leaf. The record of one that it has not met says nothing. */
static dx_record record_in(const dx_scope *scope, dx_id leaf)
{
    const dx_record *record = dx_find_record(scope, leaf);
    return record ? *record : (dx_record){.node = leaf};
}

static void gather_from_guards(adoption *a)
{
    const dx_scope *source = a->transfer.source;

    for (uint32_t i = 0; i < source->guards.count; i++) {
        const dx_guard *guard = &source->guards.items[i];

        gather_leaves(a, guard->condition);
        for (uint32_t j = 0; j < guard->value_count; j++)
            gather_leaves(a, guard->values[j]);
    }
    for (uint32_t i = 0; i < a->leaves.count; i++)
        gather_leaves(a, record_in(source, a->leaves.items[i]).shape);
}

static void adopt_symbol(adoption *a, dx_record from)
{
    dx_transfer *transfer = &a->transfer;
    dx_scope *target = transfer->target;

    if (a->takes_guards && from.binding) {
        dx_id value = dx_transfer_node(transfer, from.binding);
        dx_map_set(&transfer->arena, &transfer->nodes, from.node, value);
        return;
    }
    dx_id symbol = dx_transfer_node(transfer, from.node);
    const dx_record *own = dx_find_record(target, symbol);
    if (own && own->is_signed != from.is_signed)
        dx_fail(target->cx, DX_ERROR_NAME, "`%s` is %s in the expression, but %s in this scope",
                dx_brief(target->cx, symbol).text, from.is_signed ? "signed" : "a size",
                from.is_signed ? "a size" : "signed");
    else if (symbol && !own && from.is_signed)
        dx_add_parameter(target, dx_node_name(target->cx, symbol), true);
}

static bool have_other_examples(const dx_transfer *transfer, dx_id sizes, dx_id own_sizes)
{
    const dx_scope *source = transfer->source, *target = transfer->target;

    for (uint32_t axis = 0; axis < dx_node_count(source->cx, sizes); axis++) {
        dx_record from = record_in(source, dx_node_operand(source->cx, sizes, axis));
        dx_record own = record_in(target, dx_node_operand(target->cx, own_sizes, axis));

        if (from.has_example && own.has_example && from.example != own.example)
            return true;
    }
    return false;
}

static void adopt_tensor(dx_transfer *transfer, dx_record from)
{
    const dx_scope *source = transfer->source;
    dx_context *cx = transfer->target->cx;
    dx_record own = record_in(transfer->target, dx_transfer_node(transfer, from.node));
    dx_id sizes = from.binding ? record_in(source, from.binding).shape : from.shape;
    dx_id own_sizes = own.binding ? record_in(transfer->target, own.binding).shape : own.shape;
    const char *difference = NULL;

    if (sizes && own_sizes && dx_node_count(source->cx, sizes) != dx_node_count(cx, own_sizes))
        difference = "has another rank";
    else if (sizes && own_sizes && have_other_examples(transfer, sizes, own_sizes))
        difference = "has another example";
    else if (from.binding && own.binding &&
             dx_node_value(source->cx, from.binding) != dx_node_value(cx, own.binding))
        difference = "is another input";
    if (difference)
        dx_fail(cx, DX_ERROR_NAME, "the expression's %s is not this scope's, which %s",
                dx_brief(cx, own.node).text, difference);
}

static void adopt_unnamed_input(adoption *a, dx_id original)
{
    dx_scope *target = a->transfer.target;
    dx_id input = dx_transfer_node(&a->transfer, original);
    dx_text name = record_in(target, input).name;

    if (name.length > 0 && dx_node_value(target->cx, input) >= target->declared_input_count)
        dx_fail(target->cx, DX_ERROR_NAME,
                "the expression's %s has no name, but in this scope that is the place of `%.*s`",
                dx_brief(target->cx, input).text, DX_SHOW(name));
    if (input)
        dx_map_set(&a->transfer.arena, &a->is_reserved, input, true);
}

static bool is_free_input(const adoption *a, dx_id input)
{
    return !dx_find_record(a->transfer.target, input) && !dx_map_get(&a->is_reserved, input);
}

/* Without `may_move`, an input whose name is new is left for later unless its own index is free. */
static void adopt_named_input(adoption *a, dx_record from, bool may_move)
{
    dx_transfer *transfer = &a->transfer;
    dx_scope *target = transfer->target;
    dx_context *cx = target->cx;
    dx_id input = dx_meaning_of_name(target, dx_make_symbol(cx, from.name));

    if (dx_node_kind(cx, input) != DX_KIND_INPUT) {
        if (target->declared_input_count > 0)
            dx_fail(cx, DX_ERROR_NAME, "the expression's `%.*s` is none of this scope's inputs",
                    DX_SHOW(from.name));
        input = dx_make_leaf(cx, DX_KIND_INPUT, dx_node_value(transfer->source->cx, from.node));
        if (!is_free_input(a, input) && !may_move)
            return;
        for (int64_t index = target->input_count; input && !is_free_input(a, input); index++)
            input = dx_make_leaf(cx, DX_KIND_INPUT, index);
        dx_name_input(target, input, from.name);
    }
    dx_map_set(&transfer->arena, &transfer->nodes, from.node, input);
}

static bool is_named_input(const dx_scope *scope, dx_record record)
{
    return dx_node_kind(scope->cx, record.node) == DX_KIND_INPUT && record.name.length > 0;
}

static void adopt_leaves(adoption *a)
{
    dx_transfer *transfer = &a->transfer;
    const dx_scope *source = transfer->source;
    dx_context *cx = transfer->target->cx;

    for (uint32_t i = 0; i < a->leaves.count && !dx_failed(cx); i++) {
        dx_record from = record_in(source, a->leaves.items[i]);
        dx_kind kind = dx_node_kind(source->cx, from.node);

        if (kind == DX_KIND_SYMBOL)
            adopt_symbol(a, from);
        else if (kind == DX_KIND_TENSOR)
            adopt_tensor(transfer, from);
        else if (!is_named_input(source, from))
            adopt_unnamed_input(a, from.node);
    }
    for (int may_move = 0; may_move < 2; may_move++)
        for (uint32_t i = 0; i < a->leaves.count && !dx_failed(cx); i++) {
            dx_record from = record_in(source, a->leaves.items[i]);
            if (is_named_input(source, from))
                adopt_named_input(a, from, may_move);
        }
}

/* A shape stands for its input from here on. Its own open axes were brought over before that. */
static void adopt_shapes_and_guards(adoption *a)
{
    dx_transfer *transfer = &a->transfer;
    dx_scope *target = transfer->target;

    for (uint32_t i = 0; i < a->leaves.count; i++) {
        dx_record from = record_in(transfer->source, a->leaves.items[i]);
        dx_id sizes = dx_transfer_node(transfer, from.shape);
        if (sizes)
            dx_map_set(&transfer->arena, &transfer->nodes, from.node, sizes);
    }
    for (uint32_t i = 0; i < transfer->source->guards.count && !dx_failed(target->cx); i++) {
        dx_guard guard = dx_transfer_guard(transfer, i);
        guard.span = (dx_span){0};
        if (!dx_failed(target->cx))
            dx_add_guard(target, guard);
    }
}

dx_expr dx_adopt(dx_scope *scope, const dx_scope *source, dx_expr e, unsigned flags)
{
    if (!dx_scope_is_usable(scope) || !dx_check_source(scope->cx, source))
        return (dx_expr){0};
    dx_id root = dx_node_of(source->cx, e);
    if (!root)
        return dx_wrap(scope->cx, dx_fail_handle(scope->cx));
    if (flags & ~DX_ADOPT_GUARDS)
        return dx_wrap(scope->cx,
                       dx_fail(scope->cx, DX_ERROR_ARGUMENT, "adopt has no flag %#x", flags));
    if (scope == source)
        return e;

    adoption a = {.transfer = dx_transfer_on(scope, source), .takes_guards = flags != 0};
    dx_mark mark = dx_scope_begin(scope);
    gather_leaves(&a, root);
    if (a.takes_guards)
        gather_from_guards(&a);
    adopt_leaves(&a);
    if (a.takes_guards)
        adopt_shapes_and_guards(&a);
    root = dx_transfer_node(&a.transfer, root);
    dx_arena_free(&a.transfer.arena);
    return dx_scope_end_with(scope, mark, root);
}
