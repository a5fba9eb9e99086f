/* Solving conditions on one size. */
#ifndef DX_SIZES_SOLVE_H
#define DX_SIZES_SOLVE_H

#include "periodic/periodic_set.h"

typedef struct dx_solved_size {
    dx_periodic_set set; /* where all the conditions hold, but for the rest */
    dx_id spelled;       /* the set as a condition */
    dx_ids rest;         /* the conditions that are not periodic, or are past the budget */
} dx_solved_size;

/* A scope that knows only the signs of another's sizes, and which of them depend on data: of all,
 * or of `only` if that is not 0. The caller frees it. NULL on failure. */
dx_scope *dx_scope_of_signs(dx_scope *scope, dx_id only);

/* A search among all the values that a variable's sign allows. */
dx_set_search dx_search_for_size(dx_scope *scope, dx_arena *arena, dx_id variable);

/* Solves as many of these lowered conditions on one variable as it can. Their `and` is the `and`
 * of `spelled` and the rest. */
dx_solved_size dx_solve_size(dx_scope *scope, dx_arena *arena, dx_id variable, dx_ids conditions);

/* Whether a lowered condition on one variable has a value and is true at a point. */
bool dx_holds_at(dx_context *cx, dx_arena *arena, dx_id condition, int64_t value);

#endif
