/*
 * What the algebra assumes. A fact on one variable narrows its record's range,
 * an equality that can be solved for a variable becomes its replacement, and
 * the rest stay in `scope->facts`, linked from each of their variables.
 */
#ifndef DX_PROVER_FACTS_H
#define DX_PROVER_FACTS_H

#include "scope/scope.h"

/* Assumes that a lowered condition has a value and is true. It records no guard. Returns false on
 * failure, and also, with no error, if ranges alone show that the condition cannot hold. */
bool dx_learn(dx_scope *scope, dx_id lowered_condition);

/* The same at little cost: it narrows no range, solves for nothing, and finds no contradiction. */
bool dx_learn_as_written(dx_scope *scope, dx_id lowered_condition);

/* The commonest fact, a range for a variable that no other fact relates to anything. */
typedef struct dx_variable_bound {
    dx_id variable;
    dx_interval known, wanted; /* its range now, and where the condition holds too */
} dx_variable_bound;

/* Whether a lowered condition is such a bound, as `n < 8` and `1 <= n <= 64` may be, and can hold.
 * The two ranges then tell all that the prover could. */
bool dx_match_variable_bound(const dx_scope *scope, dx_id lowered_condition,
                             dx_variable_bound *bound);

/* dx_learn for `size >= 0`, which an input's signature guarantees. */
bool dx_learn_size(dx_scope *scope, dx_id lowered_size);

/* The same for every size of every shape, in a scope whose records were copied. */
void dx_learn_signature(dx_scope *scope);

/* Makes a scope for trying facts out: it has the signs, ranks, bindings and signature of `scope`
 * and none of its guards. The caller frees it. NULL on failure. */
dx_scope *dx_scope_without_guards(dx_scope *scope);

#endif
