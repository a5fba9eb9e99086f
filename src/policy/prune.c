/*
 * Pruning. A guard is dropped when guards that stay imply it: earlier ones of any
 * kind, or later ones with no guard of the other kind between, so that no input's
 * first failure changes kind. The work is linear, so a guard is tried against all
 * the earlier ones with the rest of its block, and against all the later ones.
 */
#include "form/tuning.h"
#include "periodic/periodic_set.h"
#include "policy/before_data.h"
#include "policy/effort.h"
#include "policy/guards.h"
#include "prover/facts.h"
#include "prover/prove.h"
#include "scope/lower.h"
#include "simplifier/question.h"

typedef struct guard_pruner {
    dx_scope *trial;   /* assumes only guards that stay, or that others will answer for */
    dx_id *conditions; /* lowered, or 0 once dropped */
} guard_pruner;

static bool is_implied(guard_pruner *pruner, dx_id condition)
{
    return dx_try_to_decide(pruner->trial, condition, DX_TRY_TRUE | DX_AS_GUARD) == DX_TRUE;
}

static void learn_survivors(guard_pruner *pruner, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        if (pruner->conditions[i])
            dx_learn_guard(pruner->trial, pruner->conditions[i]);
}

/* Takes back what was learned since the mark, but not the steps that it was charged. */
static void unlearn(guard_pruner *pruner, dx_mark mark)
{
    mark.excess_steps = pruner->trial->excess_steps;
    dx_scope_discard(pruner->trial, mark);
}

static void prune_backward(guard_pruner *pruner, uint32_t first, uint32_t end)
{
    dx_mark mark = dx_scope_begin(pruner->trial);

    for (uint32_t i = end; i-- > first;) {
        if (pruner->conditions[i] && is_implied(pruner, pruner->conditions[i]))
            pruner->conditions[i] = 0;
        learn_survivors(pruner, i, i + 1);
    }
    unlearn(pruner, mark);
}

/* Tries each guard against all the others that are left, the last first. Halving lets the guards
 * share what is learnt for them. */
static void prune_block(guard_pruner *pruner, uint32_t first, uint32_t end)
{
    uint32_t middle = first + (end - first) / 2;

    if (dx_is_throttled(pruner->trial))
        return;
    if (middle == first) {
        if (pruner->conditions[first] && is_implied(pruner, pruner->conditions[first]))
            pruner->conditions[first] = 0;
        return;
    }
    dx_mark mark = dx_scope_begin(pruner->trial);
    learn_survivors(pruner, first, middle);
    prune_block(pruner, middle, end);
    unlearn(pruner, mark);
    mark = dx_scope_begin(pruner->trial);
    learn_survivors(pruner, middle, end);
    prune_block(pruner, first, middle);
    unlearn(pruner, mark);
}

/* Simplifying may remove an arithmetic error, so one that can happen is spelt out first. */
static dx_id check_for(guard_pruner *pruner, dx_id condition)
{
    dx_context *cx = pruner->trial->cx;

    if (!dx_is_worth_trying(pruner->trial, condition))
        return condition;
    if (!is_implied(pruner, dx_has_value(cx, condition)))
        condition = dx_holds(cx, condition);
    condition = dx_simplify_node(pruner->trial, condition);
    return dx_is_comparison_kind(dx_node_kind(cx, condition))
               ? condition
               : dx_respell_lowered(pruner->trial, condition);
}

static void prune_run(guard_pruner *pruner, uint32_t first, uint32_t end, dx_arena *arena,
                      dx_checks *checks)
{
    if (end - first > DX_PRUNING_BLOCK)
        prune_backward(pruner, first, end);
    for (uint32_t i = first; i < end && !dx_failed(pruner->trial->cx); i++) {
        if ((i - first) % DX_PRUNING_BLOCK == 0)
            prune_block(pruner, i, end - i > DX_PRUNING_BLOCK ? i + DX_PRUNING_BLOCK : end);
        if (!pruner->conditions[i])
            continue;
        dx_check check = {i, check_for(pruner, pruner->conditions[i])};
        if (check.condition != dx_make_boolean(pruner->trial->cx, true))
            (void)DX_PUSH(arena, checks, check);
        learn_survivors(pruner, i, i + 1);
    }
}

/* Whether two guards fail in the same way: as an error, or as a miss. */
static bool fail_alike(const dx_guard *a, const dx_guard *b)
{
    return (a->kind == DX_GUARD_DECISION) == (b->kind == DX_GUARD_DECISION) && !a->may_lack_value &&
           !b->may_lack_value;
}

/* Prunes the guards that have a condition, and changes the array. */
static void prune_among(dx_scope *scope, dx_id *conditions, dx_arena *arena, dx_checks *checks)
{
    guard_pruner pruner = {dx_scope_without_guards(scope), conditions};
    const dx_guard *guards = scope->guards.items;
    uint32_t count = scope->guards.count;

    for (uint32_t first = 0, end = 1; end <= count && !dx_failed(scope->cx); end++) {
        if (end < count && fail_alike(&guards[first], &guards[end]))
            continue;
        /* Simplifying such a decision would turn its arithmetic error into a miss. */
        if (guards[first].may_lack_value && conditions[first]) {
            (void)DX_PUSH(arena, checks, ((dx_check){first, conditions[first]}));
            learn_survivors(&pruner, first, end);
        } else {
            prune_run(&pruner, first, end, arena, checks);
        }
        first = end;
    }
    dx_scope_free(pruner.trial);
}

/* A run may lack the data-dependent sizes, so the guards without them are pruned on their own. */
static void prune_around_data(dx_scope *scope, dx_id *conditions, dx_arena *arena,
                              dx_checks *checks)
{
    uint32_t count = scope->guards.count, next = 0;
    dx_id *without_data = DX_NEW(arena, dx_id, count);
    bool *uses_data = DX_NEW(arena, bool, count);
    dx_checks early = {0}, all = {0};
    dx_map memo = {0};

    for (uint32_t i = 0; i < count && !dx_failed(scope->cx); i++) {
        uses_data[i] = dx_uses_data(scope, arena, &memo, conditions[i]);
        without_data[i] = uses_data[i] ? 0 : conditions[i];
    }
    prune_among(scope, without_data, arena, &early);
    prune_among(scope, conditions, arena, &all);
    for (uint32_t i = 0; i <= all.count; i++) {
        uint32_t guard = i < all.count ? all.items[i].guard : count;
        for (; next < early.count && early.items[next].guard < guard; next++)
            (void)DX_PUSH(arena, checks, early.items[next]);
        if (guard < count && uses_data[guard])
            (void)DX_PUSH(arena, checks, all.items[i]);
    }
}

bool dx_prune_guards(dx_scope *scope, dx_arena *arena, dx_checks *checks)
{
    uint32_t count = scope->guards.count;
    dx_id *conditions = count > 0 ? DX_NEW(arena, dx_id, count) : NULL;

    for (uint32_t i = 0; conditions && i < count; i++)
        conditions[i] = dx_lower_node(scope, scope->guards.items[i].condition);
    if (conditions && dx_has_data_sizes(scope))
        prune_around_data(scope, conditions, arena, checks);
    else if (conditions)
        prune_among(scope, conditions, arena, checks);
    return !dx_failed(scope->cx);
}
