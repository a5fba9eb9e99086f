/*
 * The work that is done for each guard. A budget spent in full on each of thousands is not linear
 * in any useful sense, so a scope counts what these attempts waste. Past a limit it is *thrifty*:
 * it tries only small conditions, and stores the others as written, until those that it skips have
 * paid the excess back. A guard that is left unproved costs only a check.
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
