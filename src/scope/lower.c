/* Bindings, shapes and lists, and the walk that lowers a graph. Fractions are in fraction.c. */
#include "scope/lower.h"

#include "expr/print.h"
#include "expr/walk.h"
#include "scope/bitwise.h"
#include "scope/float_lowering.h"
#include "scope/fraction.h"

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
    if (dx_map_set(&scope->arena, &scope->lowered, id, 0) &&
        DX_PUSH(&scope->arena, &scope->lowered_nodes, id))
        dx_map_find(&scope->lowered, id)->value = result;
}

void dx_forget_lowered(dx_scope *scope)
{
    while (scope->lowered_nodes.count > 0) {
        dx_id id = scope->lowered_nodes.items[--scope->lowered_nodes.count];
        dx_map_find(&scope->lowered, id)->value = 0;
    }
}

void dx_note_definition(dx_scope *scope, dx_id node)
{
    unsigned flag = dx_node_has(scope->cx, node, DX_HAS_INPUT) ? DX_HAS_INPUT : DX_HAS_VARIABLE;

    /* Until its flag is set, the walk passes over the node and leaves no entry for it. */
    if (!(scope->defined_flags & flag) || dx_map_get(&scope->lowered, node))
        dx_forget_lowered(scope);
    scope->defined_flags |= flag;
}

/* `value + 0 * element` for each other element that may fail. */
static dx_id keep_element_errors(dx_context *cx, dx_id value, dx_id list)
{
    dx_id result = value;

    for (uint32_t i = 0; i < dx_node_count(cx, list); i++) {
        dx_id other = dx_node_operand(cx, list, i);
        if (other != value && dx_node_has(cx, other, DX_HAS_PARTIAL)) {
            dx_id nothing = dx_make_binary(cx, DX_KIND_MUL, dx_make_constant(cx, 0), other);
            result = dx_make_binary(cx, DX_KIND_ADD, result, nothing);
        }
    }
    return result;
}

static dx_id lower_dim(dx_context *cx, dx_id dim, dx_id list)
{
    int64_t axis = dx_node_value(cx, dx_node_operand(cx, dim, 1)), rank = dx_node_count(cx, list);

    if (axis >= -rank && axis < rank)
        return dx_node_operand(cx, list, (uint32_t)(axis < 0 ? axis + rank : axis));
    return dx_fail(cx, DX_ERROR_AXIS, "`%s` has no axis %" PRId64 ": it has rank %" PRId64,
                   dx_brief(cx, dx_node_operand(cx, dim, 0)).text, axis, rank);
}

/* A constant 0 goes first, so that no part of the product overflows, however it is evaluated. */
static dx_id lower_numel(dx_context *cx, dx_id list)
{
    uint32_t rank = dx_node_count(cx, list);
    const dx_id *sizes = dx_node_elements(cx, list);
    dx_id zero = 0;

    for (uint32_t i = 0; i < rank; i++)
        if (dx_is_number(cx, sizes[i], 0))
            zero = sizes[i];
    dx_id product = zero;
    for (uint32_t i = 0; i < rank; i++)
        if (!dx_is_number(cx, sizes[i], 1) && (!zero || dx_node_has(cx, sizes[i], DX_HAS_PARTIAL)))
            product = product ? dx_make_binary(cx, DX_KIND_MUL, product, sizes[i]) : sizes[i];
    return product ? product : dx_make_constant(cx, 1);
}

static dx_id lower_list_reader(dx_context *cx, dx_id reader, dx_id list)
{
    dx_kind kind = dx_node_kind(cx, reader);

    if (kind == DX_KIND_NUMEL)
        return lower_numel(cx, list);
    dx_id value = kind == DX_KIND_DIM ? lower_dim(cx, reader, list)
                                      : dx_make_constant(cx, dx_node_count(cx, list));
    /* An input's sizes have values, since its signature is checked. */
    bool is_written = dx_is_list_node(cx, dx_node_operand(cx, reader, 0));
    return is_written ? keep_element_errors(cx, value, list) : value;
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
    if (kind == DX_KIND_TO_DOUBLE)
        return lowered_form(scope, dx_node_operand(cx, id, 0));
    if (count == 0)
        return kind == DX_KIND_FLOAT ? dx_lower_exact_decimal(cx, id) : id;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = lowered_form(scope, dx_node_operand(cx, id, i));
        if (dx_is_list_kind(kind) || dx_operators[kind].takes == DX_TAKES_INTEGERS)
            operands[i] = dx_make_whole(cx, operands[i]);
        has_fraction |= dx_node_type(cx, operands[i]) == DX_TYPE_FRACTION;
    }
    if (dx_is_list_node(cx, operands[0]))
        return lower_list_reader(cx, id, operands[0]);
    if (dx_operators[kind].takes == DX_TAKES_INTEGERS)
        return dx_lower_on_integers(scope, kind, operands, count);
    if (kind == DX_KIND_SAME_TRUTH || kind == DX_KIND_DIFFERENT_TRUTH)
        return compare_truths(cx, kind, operands[0], operands[count - 1]);
    return has_fraction ? dx_lower_on_fractions(cx, kind, operands, count)
                        : dx_make(cx, kind, operands, count);
}

/* What stands for a symbol, input, tensor or axis, or 0. */
static dx_id definition_of(const dx_scope *scope, dx_id id)
{
    bool may_have_one =
        dx_node_count(scope->cx, id) == 0 || dx_node_kind(scope->cx, id) == DX_KIND_DIM;
    const dx_record *record = may_have_one ? dx_find_record(scope, id) : NULL;

    if (!record)
        return 0;
    return record->binding ? record->binding : record->shape;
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
            dx_walk_detour(&walk, id, definition);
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
