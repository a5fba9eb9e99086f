/* The prover, for the rest of the library. Each call takes a written node. */
#ifndef DX_ALGEBRA_PROVE_H
#define DX_ALGEBRA_PROVE_H

#include "algebra/scope.h"

/* Whether the condition is provably true wherever it has a value. */
bool dx_is_proved(dx_scope *scope, dx_id condition);

/* DX_TRUE or DX_FALSE if the condition provably has a value, and that one; else DX_UNKNOWN. */
dx_truth dx_settle(dx_scope *scope, dx_id condition);

/* Bounds of a number wherever it has a value. */
dx_interval dx_bound_node(dx_scope *scope, dx_id node);

#endif
