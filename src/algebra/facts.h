/*
 * What the algebra assumes. A fact on one variable narrows its record's range,
 * an equality that can be solved for a variable becomes its replacement, and
 * the rest stay in `scope->facts`, linked from each of their variables.
 */
#ifndef DX_ALGEBRA_FACTS_H
#define DX_ALGEBRA_FACTS_H

#include "algebra/scope.h"

/* Assumes that a lowered condition has a value and is true. It records no guard. Returns false on
 * failure, and also, with no error, if ranges alone show that the condition cannot hold. */
bool dx_learn(dx_scope *scope, dx_id lowered_condition);

/* dx_learn for `size >= 0`, which an input's signature guarantees. */
bool dx_learn_size(dx_scope *scope, dx_id lowered_size);

/* Makes a scope for trying facts out: it has the signs, ranks, bindings and signature of `scope`
 * and none of its guards. The caller frees it. NULL on failure. */
dx_scope *dx_scope_without_guards(dx_scope *scope);

#endif
