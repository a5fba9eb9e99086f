/*
 * The values of one variable at which a condition holds. If the condition is linear but for
 * constant divisors, minima and choices, they repeat with some period from some point on.
 * As elsewhere in the algebra, overflow is left out of account.
 */
#ifndef DX_PERIODIC_PERIODIC_SET_H
#define DX_PERIODIC_PERIODIC_SET_H

#include "scope/scope.h"

/* `first`, `first + period`, and so on up to `last`. */
typedef struct dx_progression {
    int64_t residue; /* of its members, modulo the period */
    int64_t first, last;
} dx_progression;

typedef struct dx_periodic_set {
    int64_t period;                   /* not always the least */
    DX_VECTOR(dx_progression) pieces; /* by residue and then by size; no two join up */
} dx_periodic_set;

/* A variable, the values that it may take, and what finding its sets may cost. */
typedef struct dx_set_search {
    dx_context *cx;
    dx_arena *arena; /* gets the sets */
    dx_id variable;
    dx_interval domain;
    uint64_t steps_left;
} dx_set_search;

/* find_set.c */

/* Where a lowered condition on the variable has a value and is true. False past the budget. */
bool dx_find_set(dx_set_search *search, dx_id condition, dx_periodic_set *set);

/* The member at or above `value` if `is_upward`, and else at or below it. False if there is none.
 */
bool dx_nearest_member(const dx_periodic_set *set, int64_t value, bool is_upward, int64_t *member);

/* spell_set.c */

/* `a and b`, or `a or b`, grouped to the left so that it needs no brackets. `b` is short. */
dx_id dx_join_conditions(dx_context *cx, dx_kind kind, dx_id a, dx_id b);

/* A short condition that holds at just those values of the domain, or 0 if none is found. */
dx_id dx_spell_set(dx_set_search *search, const dx_periodic_set *set);

/* The least period with which the set's highest members repeat. */
int64_t dx_final_period(dx_set_search *search, const dx_periodic_set *set);

/* respell.c */

/* The one variable in a lowered node, or 0 if it has none or several. `memo` starts empty. */
dx_id dx_only_variable(dx_context *cx, dx_arena *arena, dx_map *memo, dx_id node);

/* Appends the distinct operands of a chain of `and`, or of `or`, from left to right. */
void dx_split_junction(dx_context *cx, dx_arena *arena, dx_kind kind, dx_id node, dx_ids *parts);

/* A simplified condition, or a choice on one, with what it says of each variable alone spelled from
 * that variable's set, where that is shorter. Any other node is returned as it is. */
dx_id dx_respell_condition(dx_scope *scope, dx_id node);

/* The same for a lowered condition, which stays lowered. */
dx_id dx_respell_lowered(dx_scope *scope, dx_id condition);

#endif
