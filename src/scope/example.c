#include "scope/example.h"

#include "expr/walk.h"
#include "scope/lower.h"

/* Marks, in `scope->examples`, a failure that a factor of 0 hides, as it does in a program. */
enum { OVERFLOWED_PRODUCT = 1 << 30 };

static bool is_known(const dx_context *cx, dx_id outcome)
{
    return dx_node_kind(cx, outcome) <= DX_KIND_BOOLEAN && outcome != 0;
}

static dx_id unmarked(dx_id outcome)
{
    return outcome & ~(dx_id)OVERFLOWED_PRODUCT;
}

static dx_id marked_operand_outcome(const dx_scope *scope, dx_id node, uint32_t index)
{
    index = index < dx_node_count(scope->cx, node) ? index : 0;
    return dx_map_get(&scope->examples, dx_node_operand(scope->cx, node, index));
}

static dx_id operand_outcome(const dx_scope *scope, dx_id node, uint32_t index)
{
    return unmarked(marked_operand_outcome(scope, node, index));
}

static dx_status apply_to_outcomes(const dx_scope *scope, dx_id node, int64_t *value)
{
    const dx_context *cx = scope->cx;

    return dx_apply(dx_node_kind(cx, node), dx_node_value(cx, operand_outcome(scope, node, 0)),
                    dx_node_value(cx, operand_outcome(scope, node, 1)), value);
}

/* A factor that has no example might be 0, so it comes before the overflow too. */
static dx_id times_overflowed_product(const dx_context *cx, dx_id product, dx_id factor)
{
    bool keeps_overflow =
        (factor & OVERFLOWED_PRODUCT) || (is_known(cx, factor) && dx_node_value(cx, factor) != 0);

    return keeps_overflow ? product : factor;
}

static dx_id outcome_of_operation(dx_scope *scope, dx_id node)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, node);
    dx_id left = marked_operand_outcome(scope, node, 0), a = unmarked(left);
    dx_id right = marked_operand_outcome(scope, node, 1), b = unmarked(right);
    int64_t value;

    if (kind == DX_KIND_SELECT && is_known(cx, a))
        return marked_operand_outcome(scope, node, dx_node_value(cx, a) ? 1 : 2);
    if (kind == DX_KIND_MUL && left != a)
        return times_overflowed_product(cx, left, right);
    if (kind == DX_KIND_MUL && right != b)
        return times_overflowed_product(cx, right, left);
    if (kind == DX_KIND_AND || kind == DX_KIND_OR) {
        dx_id settling = dx_make_boolean(cx, kind == DX_KIND_OR);
        if (a == settling || b == settling)
            return settling;
        /* A missing example might settle it, and so hide an error on the other side. */
        return is_known(cx, a) || (dx_is_variable(cx, b) && !dx_is_variable(cx, a)) ? b : a;
    }
    if (!is_known(cx, a) || !is_known(cx, b))
        return is_known(cx, a) ? b : a;
    dx_status status = apply_to_outcomes(scope, node, &value);
    if (status == DX_ERROR_OVERFLOW && (kind == DX_KIND_MUL || kind == DX_KIND_POW))
        return node | OVERFLOWED_PRODUCT;
    if (status != DX_OK)
        return node;
    return dx_make_literal(cx, dx_node_type(cx, node), value);
}

static dx_id outcome_of(dx_scope *scope, dx_id node)
{
    if (dx_is_variable(scope->cx, node)) {
        const dx_record *record = dx_find_record(scope, node);
        return record && record->has_example ? dx_make_constant(scope->cx, record->example) : node;
    }
    return dx_node_count(scope->cx, node) == 0 ? node : outcome_of_operation(scope, node);
}

dx_id dx_example_outcome(dx_scope *scope, dx_id lowered)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->examples);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk))
        dx_scope_set(scope, &scope->examples, id, outcome_of(scope, id));
    dx_arena_free(&arena);
    return dx_failed(scope->cx) ? 0 : unmarked(dx_map_get(&scope->examples, lowered));
}

dx_status dx_outcome_status(dx_scope *scope, dx_id outcome)
{
    int64_t value;

    if (!outcome)
        return dx_scope_status(scope);
    if (is_known(scope->cx, outcome))
        return DX_OK;
    return dx_is_variable(scope->cx, outcome) ? DX_ERROR_UNDECIDED
                                              : apply_to_outcomes(scope, outcome, &value);
}

dx_status dx_example_value(dx_scope *scope, dx_id node, int64_t *value, dx_id *missing)
{
    dx_id outcome = dx_example_outcome(scope, dx_lower_node(scope, node));
    dx_status status = dx_outcome_status(scope, outcome);

    *value = status == DX_OK ? dx_node_value(scope->cx, outcome) : 0;
    if (status == DX_ERROR_UNDECIDED)
        *missing = outcome;
    return status;
}

void dx_forget_example(dx_scope *scope, dx_id variable)
{
    dx_map *memo = &scope->examples;

    if (!dx_map_get(memo, variable))
        return;
    for (uint32_t i = 0; i <= memo->mask; i++)
        if (memo->slots[i].value)
            dx_scope_set(scope, memo, memo->slots[i].key, 0);
}

void dx_invent_examples(dx_scope *scope, dx_id lowered)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(scope->cx, &arena, &seen);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk)) {
        dx_record *record = dx_is_variable(scope->cx, id) ? dx_change_record(scope, id) : NULL;
        if (record && !record->has_example) {
            record->example = dx_interval_nearest(record->range, 0);
            record->has_example = true;
            dx_forget_example(scope, id);
        }
        dx_map_set(&arena, &seen, id, 1);
    }
    dx_arena_free(&arena);
}
