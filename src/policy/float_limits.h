/*
 * Refusing integers that are too large for the way a float is lowered to give Python's answer.
 *
 * A *limit* is a written condition that programs check, and whose failure is an overflow. Lowering
 * leaves no trace of it, so a scope records it when it admits the float. Unlike a guard, it is
 * neither assumed nor printed.
 */
#ifndef DX_POLICY_FLOAT_LIMITS_H
#define DX_POLICY_FLOAT_LIMITS_H

#include "scope/scope.h"

/* Records the limits of a node whose value is wanted. Fails if the bindings or the examples break
 * them. */
void dx_limit_floats(dx_scope *scope, dx_id root);

/* The same for a limit that another scope had. */
void dx_add_float_limit(dx_scope *scope, dx_id limit);

/* How the failure of a limit is told. */
dx_guard dx_guard_of_limit(const dx_context *cx, dx_place limit);

#endif
