/* Bindings, shapes and lists, and the walk that lowers a graph. Fractions are in fraction.c. */
#include "scope/lower.h"

#include "expr/walk.h"
#include "scope/bitwise.h"
#include "scope/float_lowering.h"
#include "scope/fraction.h"
#include "scope/lower_lists.h"
#include "scope/python_types.h"

enum { SHALLOW_LOWERING = 32 }; /* a walk this deep needs no allocation */

static unsigned flags_to_lower(const dx_scope *scope)
{
    return DX_HAS_SUGAR | scope->defined_flags;
}

/* Of a node that the walk has passed. A fraction's is as fraction.h holds it. */
static dx_id lowered_form(const dx_scope *scope, dx_id id)
{
    return dx_node_has(scope->cx, id, flags_to_lower(scope)) ? dx_map_get(&scope->lowered, id) : id;
}

static void remember_lowered(dx_scope *scope, dx_id id, dx_id result)
{
    if (DX_PUSH(&scope->arena, &scope->lowered_nodes, id) &&
        !dx_map_set(&scope->arena, &scope->lowered, id, result))
        scope->lowered_nodes.count--;
}

void dx_forget_lowered(dx_scope *scope)
{
    scope->checked_guards = scope->data_bounds.count = 0;
    while (scope->lowered_nodes.count > 0) {
        dx_id id = scope->lowered_nodes.items[--scope->lowered_nodes.count];
        dx_map_set(&scope->arena, &scope->lowered, id, 0);
    }
}

void dx_note_definition(dx_scope *scope, dx_id node)
{
    unsigned flag = dx_node_has(scope->cx, node, DX_HAS_INPUT) ? DX_HAS_INPUT : DX_HAS_VARIABLE;

    /* Until its flag is set, the walk passes over the node and leaves no entry for it. */
    if (!(scope->defined_flags & flag) || dx_map_get(&scope->lowered, node))
        dx_forget_lowered(scope);
    scope->defined_flags |= flag;
    if (dx_map_get(&scope->is_indexed, node))
        scope->indexed_guards = 0;
}

/* (a == b)  =  b if a else not b,    for conditions. */
static dx_id compare_truths(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    dx_id opposite = dx_make_unary(cx, DX_KIND_NOT, b);

    return kind == DX_KIND_SAME_TRUTH ? dx_make_select(cx, a, b, opposite)
                                      : dx_make_select(cx, a, opposite, b);
}

static dx_id lower_operator(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, id);
    uint32_t count = dx_node_count(cx, id);
    dx_id operands[DX_MAX_RANK];
    bool has_fraction = kind == DX_KIND_DIV || dx_kind_has(kind, DX_ROUNDS);

    if (kind == DX_KIND_HOLE)
        return dx_fail(cx, DX_ERROR_TYPE,
                       "a hole (?) has no value: it belongs in an input's dims or in the target "
                       "of reshape");
    if (dx_traits_of(cx, id).rounds)
        return dx_lower_rounding(cx, &scope->lowered, id);
    if (dx_converts_to_double(kind))
        return lowered_form(scope, dx_node_operand(cx, id, 0));
    if (count == 0)
        return kind == DX_KIND_FLOAT ? dx_lower_exact_decimal(cx, id) : id;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = lowered_form(scope, dx_node_operand(cx, id, i));
        if (dx_is_list_kind(kind) || dx_operators[kind].takes == DX_TAKES_INTEGERS)
            operands[i] = dx_make_whole(cx, operands[i]);
        has_fraction |= dx_node_type(cx, operands[i]) == DX_TYPE_FRACTION;
    }
    if (dx_has_list_type(cx, operands[0]) || (kind == DX_KIND_SELECT && dx_has_list_type(cx, id)))
        return dx_lower_on_lists(scope, id, operands);
    if (dx_operators[kind].takes == DX_TAKES_INTEGERS)
        return dx_lower_on_integers(scope, kind, operands, count);
    if (kind == DX_KIND_SAME_TRUTH || kind == DX_KIND_DIFFERENT_TRUTH)
        return compare_truths(cx, kind, operands[0], operands[count - 1]);
    return has_fraction ? dx_lower_on_fractions(cx, kind, operands, count)
                        : dx_make(cx, kind, operands, count);
}

/* What stands for a symbol, input, tensor or axis, or for an operation of varying precision; or 0.
 */
static dx_id definition_of(dx_scope *scope, dx_id id)
{
    bool may_have_one =
        dx_node_count(scope->cx, id) == 0 || dx_node_kind(scope->cx, id) == DX_KIND_DIM;
    const dx_record *record = may_have_one ? dx_find_record(scope, id) : NULL;

    if (!record)
        return dx_node_has(scope->cx, id, DX_HAS_FLOAT) ? dx_split_by_precision(scope, id) : 0;
    return record->binding ? record->binding : dx_declared_sizes(record);
}

static void lower_graph(dx_scope *scope, dx_id root)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk_frame shallow[SHALLOW_LOWERING];
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->lowered);

    walk.only = flags_to_lower(scope);
    walk.stack.items = shallow;
    walk.stack.capacity = SHALLOW_LOWERING;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        dx_id definition = definition_of(scope, id);
        if (!definition) {
            remember_lowered(scope, id, lower_operator(scope, id));
        } else if (dx_map_get(&scope->lowered, id)) {
            dx_id result = lowered_form(scope, definition);
            remember_lowered(scope, id, result ? result : definition);
        } else {
            /* Inside its own shape, as in `[in0.d0, 4]`, an input stands for itself. */
            remember_lowered(scope, id, id);
            dx_walk_defer(&walk, id, definition);
        }
    }
    if (dx_failed(scope->cx))
        dx_forget_lowered(scope);
    dx_arena_free(&arena);
}

dx_id dx_lower_number(dx_scope *scope, dx_id node)
{
    if (node && !lowered_form(scope, node))
        lower_graph(scope, node);
    return lowered_form(scope, node);
}

dx_id dx_lower_node(dx_scope *scope, dx_id node)
{
    return dx_make_whole(scope->cx, dx_lower_number(scope, node));
}

dx_id dx_lower_limit(dx_scope *scope, dx_id limit)
{
    dx_context *cx = scope->cx;
    dx_id lowered = dx_lower_node(scope, limit);

    if (!dx_node_has(cx, lowered, DX_HAS_PARTIAL))
        return lowered;
    dx_id has_none = dx_make_unary(cx, DX_KIND_NOT, dx_has_value(cx, lowered));
    return dx_make_binary(cx, DX_KIND_OR, has_none, lowered);
}

dx_id dx_run_matches_signature(dx_scope *scope, dx_id input)
{
    dx_context *cx = scope->cx;
    dx_items items;

    if (!dx_read_items(cx, dx_find_record(scope, input)->signature, &items))
        return 0;
    uint32_t head = dx_count_leading_elements(cx, &items);
    dx_id own = dx_make_middle(cx, input, head, items.count - head - 1);
    if (own == items.at[head])
        return dx_make_boolean(cx, true);
    return dx_compare_lists(scope, own, dx_lower_node(scope, items.at[head]));
}
