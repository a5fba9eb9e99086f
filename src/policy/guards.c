#include "policy/guards.h"

#include "policy/effort.h"
#include "policy/guard_errors.h"
#include "prover/facts.h"
#include "prover/prove.h"
#include "scope/example.h"
#include "scope/lower.h"

/* Values in `scope->accepted`, each of which implies the one before. */
enum { HOLDS = 1, IS_RECORDED_FACT = 2 };

static uint32_t acceptance_of(const dx_guard *guard)
{
    return guard->kind == DX_GUARD_FACT ? IS_RECORDED_FACT : HOLDS;
}

static bool accept(dx_scope *scope, dx_id condition, uint32_t acceptance)
{
    return dx_map_get(&scope->accepted, condition) >= acceptance ||
           dx_scope_set(scope, &scope->accepted, condition, acceptance);
}

void dx_accept_proved(dx_scope *scope, dx_id condition)
{
    accept(scope, condition, HOLDS);
}

bool dx_record_guard(dx_scope *scope, dx_guard guard)
{
    dx_id *values = DX_NEW(&scope->texts, dx_id, guard.value_count);

    if (!values)
        return false;
    for (uint32_t i = 0; i < guard.value_count; i++)
        values[i] = guard.values[i];
    guard.values = values;
    guard.origin = dx_copy_text(&scope->texts, guard.origin);
    guard.message = dx_copy_text(&scope->texts, guard.message);
    return !dx_failed(scope->cx) && DX_PUSH(&scope->arena, &scope->guards, guard) &&
           accept(scope, guard.condition, acceptance_of(&guard));
}

static bool fails_on_examples(dx_scope *scope, dx_id lowered)
{
    dx_id outcome = dx_example_outcome(scope, lowered);
    dx_status status = dx_outcome_status(scope, outcome);

    return status == DX_OK ? dx_node_value(scope->cx, outcome) == 0 : status != DX_ERROR_UNDECIDED;
}

/* Says whether the scope took it. If not, the scope is as it was. */
static bool learn_or_undo(dx_scope *scope, dx_id lowered)
{
    dx_mark mark = dx_scope_begin(scope);
    bool is_learnt = dx_learn_guard(scope, lowered);

    if (!is_learnt)
        dx_scope_rollback(scope, mark);
    dx_scope_end(scope, mark);
    return is_learnt;
}

/* The commonest guard needs no algebra. */
static void weigh_bound(dx_scope *scope, dx_guard *guard, dx_variable_bound bound)
{
    const dx_record *record = dx_find_record(scope, bound.variable);
    bool is_known = bound.wanted.low == bound.known.low && bound.wanted.high == bound.known.high;

    guard->may_lack_value = false;
    if (is_known && guard->kind != DX_GUARD_FACT) {
        dx_accept_proved(scope, guard->condition);
    } else if (!is_known && record->has_example &&
               (record->example < bound.wanted.low || record->example > bound.wanted.high)) {
        dx_refuse_on_examples(scope, guard);
    } else {
        dx_set_range(scope, bound.variable, bound.wanted);
        dx_record_guard(scope, *guard);
    }
}

static void weigh_guard(dx_scope *scope, dx_guard *guard, dx_id lowered)
{
    bool is_fact = guard->kind == DX_GUARD_FACT;
    dx_truth truth = DX_UNKNOWN;

    if (dx_node_has(scope->cx, lowered, DX_HAS_VARIABLE))
        truth = dx_try_to_decide(scope, lowered,
                                 DX_AS_GUARD | DX_TRY_FALSE | (is_fact ? 0 : DX_TRY_TRUE));
    else if (!fails_on_examples(scope, lowered))
        truth = DX_TRUE;

    if (dx_failed(scope->cx) || (truth == DX_TRUE && !is_fact)) {
        dx_accept_proved(scope, guard->condition);
        return;
    }
    guard->may_lack_value =
        guard->kind == DX_GUARD_DECISION && dx_node_has(scope->cx, lowered, DX_HAS_PARTIAL) &&
        !(dx_is_worth_trying(scope, lowered) &&
          dx_try_to_decide(scope, dx_has_value(scope->cx, lowered), DX_TRY_TRUE) == DX_TRUE);
    if (truth == DX_UNKNOWN && fails_on_examples(scope, lowered))
        dx_refuse_on_examples(scope, guard);
    else if (truth == DX_FALSE || !learn_or_undo(scope, lowered))
        dx_refuse_guard(scope, guard);
    else
        dx_record_guard(scope, *guard);
}

bool dx_add_admitted_guard(dx_scope *scope, dx_guard guard)
{
    if (!guard.condition || dx_failed(scope->cx))
        return false;
    if (guard.span.line == 0)
        guard.span = scope->span;
    if (guard.origin.length == 0)
        guard.origin = scope->origin;
    if (dx_map_get(&scope->accepted, guard.condition) >= acceptance_of(&guard))
        return true;
    dx_id lowered = dx_lower_node(scope, guard.condition);
    dx_variable_bound bound;
    if (dx_match_variable_bound(scope, lowered, &bound))
        weigh_bound(scope, &guard, bound);
    else
        weigh_guard(scope, &guard, lowered);
    return !dx_failed(scope->cx);
}
