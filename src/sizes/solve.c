#include "sizes/solve.h"

#include <dimexpr/sizes.h>

#include "expr/fold.h"
#include "expr/print.h"
#include "form/form.h"
#include "policy/signature.h"
#include "prover/facts.h"
#include "prover/prove.h"
#include "prover/tape.h"
#include "scope/lower.h"

dx_scope *dx_scope_of_signs(dx_scope *scope, dx_id only)
{
    dx_scope *bare = dx_scope_new(scope->cx);
    const dx_record *known = only ? dx_find_record(scope, only) : scope->records.items;

    if (!bare)
        return NULL;
    bare->budget = scope->budget;
    for (uint32_t left = only ? known != NULL : scope->records.count; left > 0; left--, known++) {
        dx_record *record =
            known->is_signed || known->is_data_size ? dx_change_record(bare, known->node) : NULL;
        if (record) {
            record->is_signed = known->is_signed;
            record->is_data_size = known->is_data_size;
            record->range = known->is_signed ? DX_ANY_INTEGER : DX_ANY_SIZE;
        }
    }
    return bare;
}

dx_set_search dx_search_for_size(dx_scope *scope, dx_arena *arena, dx_id variable)
{
    const dx_record *record = dx_find_record(scope, variable);

    return (dx_set_search){scope->cx, arena, variable,
                           record && record->is_signed ? DX_ANY_INTEGER : DX_ANY_SIZE,
                           DX_STEPS_TO_SOLVE};
}

/* Narrows the solution by one more condition, if the result can be found and spelled. */
static bool narrow_solution(dx_set_search *search, dx_solved_size *solved, dx_id condition)
{
    dx_periodic_set set;
    dx_id both = dx_fold_logic(search->cx, DX_KIND_AND, solved->spelled, condition);
    dx_id spelled = both && dx_find_set(search, both, &set) ? dx_spell_set(search, &set) : 0;

    if (spelled) {
        solved->set = set;
        solved->spelled = spelled;
    }
    return spelled != 0;
}

/* The bounds that the prover finds, as a condition. Within them, one that is not linear, such as
 * `n * n <= 1000`, can be tried at each value. */
static dx_id proved_bounds(dx_scope *scope, dx_id variable, dx_id condition)
{
    dx_context *cx = scope->cx;
    dx_scope *bare = dx_scope_of_signs(scope, variable);
    dx_id bounds = dx_make_boolean(cx, false);

    if (bare && dx_admit(bare, condition) && dx_learn(bare, condition)) {
        dx_interval range = dx_bound_node(bare, variable);
        bounds = dx_make_boolean(cx, true);
        if (range.low != INT64_MIN)
            bounds = dx_fold_with(cx, DX_KIND_GE, variable, range.low);
        if (range.high != INT64_MAX)
            bounds = dx_fold_logic(cx, DX_KIND_AND, bounds,
                                   dx_fold_with(cx, DX_KIND_LE, variable, range.high));
    }
    dx_scope_free(bare);
    return bounds;
}

dx_solved_size dx_solve_size(dx_scope *scope, dx_arena *arena, dx_id variable, dx_ids conditions)
{
    dx_context *cx = scope->cx;
    dx_set_search search = dx_search_for_size(scope, arena, variable);
    dx_solved_size solved = {.set.period = 1, .spelled = dx_make_boolean(cx, true)};
    dx_id all = solved.spelled;

    for (uint32_t i = 0; i < conditions.count; i++)
        all = dx_fold_logic(cx, DX_KIND_AND, all, conditions.items[i]);
    if (narrow_solution(&search, &solved, all))
        return solved;
    search.steps_left = DX_STEPS_TO_SOLVE;
    if (!narrow_solution(&search, &solved, proved_bounds(scope, variable, all)))
        narrow_solution(&search, &solved, solved.spelled);
    if (narrow_solution(&search, &solved, all))
        return solved;
    search.steps_left = DX_STEPS_TO_SOLVE;
    for (uint32_t i = 0; i < conditions.count; i++)
        if (!narrow_solution(&search, &solved, conditions.items[i]))
            (void)DX_PUSH(arena, &solved.rest, conditions.items[i]);
    return solved;
}

static bool tape_holds_at(dx_tape *tape, int64_t value)
{
    for (uint32_t i = 0; i < tape->variables.count; i++)
        tape->steps.items[tape->variables.items[i]].outcome.value = value;
    dx_run_tape(tape);
    return dx_outcome_is(tape->steps.items[tape->steps.count - 1].outcome, 1);
}

bool dx_holds_at(dx_context *cx, dx_arena *arena, dx_id condition, int64_t value)
{
    dx_tape tape = {.cx = cx, .arena = arena};

    dx_add_to_tape(&tape, condition);
    return !dx_failed(cx) && tape_holds_at(&tape, value);
}

/* Whether a condition's normal form is `false` while the variable is between two values. */
static bool is_false_between(dx_context *cx, dx_id variable, dx_id condition, int64_t a, int64_t b)
{
    dx_scope *bare = dx_scope_new(cx);
    dx_workspace workspace;

    if (!bare)
        return false;
    dx_set_range(bare, variable, (dx_interval){dx_lesser(a, b), dx_greater(a, b)});
    dx_workspace_begin(&workspace, bare, DX_ASSUME_RANGES);
    const dx_condition *form = dx_normal_condition(&workspace, condition);
    bool is_false = form && form->kind == DX_CONDITION_FALSE;
    dx_workspace_close(&workspace);
    dx_scope_free(bare);
    return is_false;
}

/* The condition is false at `value`. Gallops to a far value up to which it stays so. */
static int64_t end_of_gap(const dx_set_search *search, dx_id condition, int64_t value,
                          int64_t direction, uint32_t *leaps_left)
{
    for (int64_t length = DX_SHORTEST_LEAP; length >= DX_SHORTEST_LEAP && *leaps_left > 0;
         --*leaps_left) {
        int64_t end = dx_saturated_sum(value, direction * length);
        bool is_gap =
            end != value && is_false_between(search->cx, search->variable, condition, value, end);
        value = is_gap ? end : value;
        length = is_gap ? dx_saturated_product(length, 2) : length / 4;
    }
    return value;
}

/* Tries the members of a set that encloses the condition's, from `*value` on. Now and then it
 * leaps, since the condition may hold only far apart, as for powers of two. */
static bool find_nearest(dx_set_search *search, const dx_periodic_set *set, dx_id condition,
                         bool is_upward, int64_t *value)
{
    dx_context *cx = search->cx;
    dx_tape tape = {.cx = cx, .arena = search->arena};
    int64_t direction = is_upward ? 1 : -1;
    uint32_t leaps_left = DX_MOST_LEAPS;

    dx_add_to_tape(&tape, condition);
    for (uint64_t tried = 1; !dx_failed(cx) && dx_nearest_member(set, *value, is_upward, value);
         tried++) {
        if (tape_holds_at(&tape, *value))
            return true;
        if (tried % DX_SHORTEST_LEAP == 0)
            *value = end_of_gap(search, condition, *value, direction, &leaps_left);
        if (!dx_checked_add(*value, direction, value))
            break;
        if (tried * (tape.steps.count + set->pieces.count) > DX_STEPS_TO_SOLVE)
            dx_fail(cx, DX_ERROR_UNDECIDED, "no %s as far as %" PRId64 " satisfies `%s`",
                    dx_brief(cx, search->variable).text, *value, dx_brief(cx, condition).text);
    }
    return false;
}

dx_status dx_nearest_size(dx_scope *scope, dx_expr size, dx_expr condition, int64_t value,
                          dx_direction direction, int64_t *nearest, bool *is_found)
{
    *nearest = 0;
    *is_found = false;
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_mark mark = dx_scope_begin(scope);
    dx_id variable = dx_size_argument(scope, size, __func__);
    dx_id written = dx_scope_argument(scope, condition, DX_TYPE_CONDITION, __func__);
    dx_id lowered = dx_admit(scope, written) ? dx_lower_node(scope, written) : 0;
    if (direction != DX_UP && direction != DX_DOWN)
        dx_fail(cx, DX_ERROR_ARGUMENT, "%s: the direction %d is neither DX_UP nor DX_DOWN",
                dx_call_name(__func__), (int)direction);
    if (dx_node_has(cx, lowered, DX_HAS_VARIABLE) &&
        dx_only_variable(cx, &arena, &(dx_map){0}, lowered) != variable)
        dx_fail(cx, DX_ERROR_ARGUMENT, "%s needs a condition on `%s` alone, but was given `%s`",
                dx_call_name(__func__), dx_brief(cx, variable).text, dx_brief(cx, lowered).text);

    dx_set_search search = dx_search_for_size(scope, &arena, variable);
    dx_periodic_set set;
    if (!dx_failed(cx) && !dx_find_set(&search, lowered, &set)) {
        dx_ids parts = {0};
        dx_split_junction(cx, &arena, DX_KIND_AND, lowered, &parts);
        set = dx_solve_size(scope, &arena, variable, parts).set;
    }
    *is_found = !dx_failed(cx) && find_nearest(&search, &set, lowered, direction == DX_UP, &value);
    *nearest = *is_found ? value : 0;
    dx_arena_free(&arena);
    return dx_scope_discard(scope, mark);
}
