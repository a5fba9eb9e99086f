#include "scope/example.h"

#include "expr/walk.h"

/* Marks, in `scope->examples`, a failure that a factor of 0 hides, as it does in a program. */
enum { OVERFLOWED_PRODUCT = 1 << 30 };

static bool is_known(const dx_context *cx, dx_id outcome)
{
    return dx_kind_has(dx_node_kind(cx, outcome), DX_IS_LITERAL);
}

static dx_id unmarked(dx_id outcome)
{
    return outcome & ~(dx_id)OVERFLOWED_PRODUCT;
}

/* The memo keeps only the culprit of a failure, so any code stands for its own. */
static dx_outcome recalled_outcome(const dx_scope *scope, dx_id node)
{
    dx_id marked = dx_map_get(&scope->examples, node), outcome = unmarked(marked);
    dx_status code = dx_is_variable(scope->cx, outcome) ? DX_ERROR_UNDECIDED : DX_ERROR_DOMAIN;

    if (is_known(scope->cx, outcome))
        return (dx_outcome){.value = dx_node_value(scope->cx, outcome)};
    return (dx_outcome){.fault = {outcome, (uint16_t)code, marked != outcome}};
}

static dx_outcome run_operation(const dx_scope *scope, dx_id node)
{
    dx_outcome operands[3];

    for (uint32_t i = 0; i < dx_node_count(scope->cx, node); i++)
        operands[i] = recalled_outcome(scope, dx_node_operand(scope->cx, node, i));
    return dx_run_step(dx_operators[dx_node_kind(scope->cx, node)].opcode, operands, node);
}

static dx_id outcome_of_operation(dx_scope *scope, dx_id node)
{
    dx_outcome outcome = run_operation(scope, node);

    if (outcome.fault.code == DX_OK)
        return dx_make_literal(scope->cx, dx_node_type(scope->cx, node), outcome.value);
    return outcome.fault.culprit | (outcome.fault.is_product ? OVERFLOWED_PRODUCT : 0);
}

static dx_id outcome_of(dx_scope *scope, dx_id node)
{
    if (dx_is_variable(scope->cx, node)) {
        const dx_record *record = dx_find_record(scope, node);
        return record && record->has_example
                   ? dx_make_literal(scope->cx, dx_node_type(scope->cx, node), record->example)
                   : node;
    }
    bool is_leaf =
        dx_node_count(scope->cx, node) == 0 || dx_node_type(scope->cx, node) == DX_TYPE_LIST;
    return is_leaf ? node : outcome_of_operation(scope, node);
}

dx_id dx_example_outcome(dx_scope *scope, dx_id lowered)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->examples);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk)) {
        dx_id outcome = outcome_of(scope, id);
        if (outcome)
            dx_map_set(&scope->arena, &scope->examples, id, outcome);
    }
    dx_arena_free(&arena);
    return dx_failed(scope->cx) ? 0 : unmarked(dx_map_get(&scope->examples, lowered));
}

dx_status dx_outcome_status(dx_scope *scope, dx_id outcome)
{
    if (!outcome)
        return dx_scope_status(scope);
    if (is_known(scope->cx, outcome))
        return DX_OK;
    return dx_is_variable(scope->cx, outcome) ? DX_ERROR_UNDECIDED
                                              : (dx_status)run_operation(scope, outcome).fault.code;
}
