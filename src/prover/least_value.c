#include "prover/least_value.h"

#include "expr/walk.h"
#include "form/tuning.h"
#include "prover/tape.h"

/* The node is small, which bounds the recursion. */
static bool has_no_other_variable(const dx_context *cx, dx_id node, dx_id variable)
{
    if (dx_is_variable(cx, node))
        return node == variable;
    for (uint32_t i = 0; i < dx_node_count(cx, node); i++)
        if (!has_no_other_variable(cx, dx_node_operand(cx, node, i), variable))
            return false;
    return true;
}

static bool is_any_false_at(dx_tape *tape, const uint32_t *facts, uint32_t count, int64_t value)
{
    tape->steps.items[tape->variables.items[0]].outcome.value = value;
    dx_run_tape(tape);
    for (uint32_t i = 0; i < count; i++)
        if (dx_outcome_is(tape->steps.items[facts[i]].outcome, 0))
            return true;
    return false;
}

bool dx_raise_least_value(dx_scope *scope, dx_arena *arena, dx_id variable)
{
    const dx_record *record = dx_find_record(scope, variable);
    dx_tape tape = {.cx = scope->cx, .arena = arena};
    uint32_t facts[DX_FACTS_FOR_LEARNING], count = 0;

    if (!record || record->range.low == INT64_MIN)
        return true;
    for (uint32_t link = record->last_link, seen = 0; link && seen < DX_COUNT(facts); seen++) {
        dx_id fact = scope->facts.items[scope->links.items[link - 1].fact];
        if (dx_is_small_tree(scope->cx, fact, DX_LARGEST_TRIED_FACT) &&
            has_no_other_variable(scope->cx, fact, variable))
            facts[count++] = dx_add_to_tape(&tape, fact);
        link = scope->links.items[link - 1].previous;
    }
    if (dx_failed(scope->cx) || tape.variables.count == 0)
        return true;

    dx_interval range = record->range;
    for (int tried = 0;
         tried < DX_MOST_TRIED_VALUES && is_any_false_at(&tape, facts, count, range.low); tried++) {
        if (range.low == range.high)
            return false;
        range.low++;
    }
    dx_set_range(scope, variable, range);
    return true;
}
