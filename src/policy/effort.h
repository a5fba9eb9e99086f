/*
 * The work that is done for each guard, limited by a leaky bucket. A budget spent in full on each
 * of thousands is not linear in any useful sense. So an attempt is charged for its *excess steps*,
 * those beyond the usual few. Past DX_MOST_EXCESS_STEPS the scope is *throttled*: it tries only
 * small conditions, and stores the others as written. Each of those drains a few steps. A guard
 * that is left unproved costs only a check.
 */
#ifndef DX_POLICY_EFFORT_H
#define DX_POLICY_EFFORT_H

#include "scope/scope.h"

/* Whether to work on a lowered node. */
bool dx_is_worth_trying(dx_scope *scope, dx_id lowered);

/* dx_decide_lowered, or DX_UNKNOWN if it is not worth trying. */
dx_truth dx_try_to_decide(dx_scope *scope, dx_id lowered, unsigned tries);

/* The same for dx_is_proved. */
bool dx_try_to_prove(dx_scope *scope, dx_id condition);

/* dx_simplify_nodes for lowered nodes, if any of them is worth it. Says whether it went well. */
bool dx_try_to_simplify(dx_scope *scope, dx_id *nodes, uint32_t count);

/* dx_learn, or else dx_learn_as_written. */
bool dx_learn_guard(dx_scope *scope, dx_id lowered);

#endif
