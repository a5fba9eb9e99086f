/*
 * The prover's first tier: interval arithmetic on the nodes themselves. Most of a model's questions
 * ask whether a size is negative or 0, and opening a workspace would read all the facts for each.
 */
#ifndef DX_PROVER_NODE_RANGES_H
#define DX_PROVER_NODE_RANGES_H

#include "scope/scope.h"

/* Notes that a lowered number is in this range wherever it has a value. */
void dx_narrow_node(dx_scope *scope, dx_id node, dx_interval range);

/* DX_TRUE or DX_FALSE if a lowered condition is that wherever it has a value; else DX_UNKNOWN. */
dx_truth dx_decide_by_ranges(const dx_scope *scope, dx_id condition);

#endif
