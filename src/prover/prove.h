/* The prover, for the rest of the library. Each call takes a written node unless it says otherwise.
 */
#ifndef DX_PROVER_PROVE_H
#define DX_PROVER_PROVE_H

#include "scope/scope.h"

/* Whether the condition is provably true wherever it has a value. */
bool dx_is_proved(dx_scope *scope, dx_id condition);

/* DX_TRUE or DX_FALSE if the condition provably has a value, and that one; else DX_UNKNOWN. */
dx_truth dx_settle(dx_scope *scope, dx_id condition);

/* What dx_decide_lowered is to try. */
enum {
    DX_TRY_TRUE = 1,
    DX_TRY_FALSE = 2,
    DX_AS_GUARD = 4 /* where the condition has no value, it counts as false */
};

/* DX_TRUE or DX_FALSE if a lowered condition is provably that wherever it has a value; else
 * DX_UNKNOWN. An answer that costs nothing may come though it was not tried. */
dx_truth dx_decide_lowered(dx_scope *scope, dx_id condition, unsigned tries);

/* dx_prove for an admitted condition. */
void dx_prove_with_points(dx_scope *scope, dx_id condition, dx_proof *proof);

/* Bounds of a number wherever it has a value. */
dx_interval dx_bound_node(dx_scope *scope, dx_id node);

/* Only the upper one, which has all the budget. */
int64_t dx_bound_node_above(dx_scope *scope, dx_id node);

#endif
