/* Questions whose answers the scope remembers until it learns something. */
#ifndef DX_POLICY_ASK_H
#define DX_POLICY_ASK_H

#include "scope/scope.h"

/* Opens a question on a written node, which is admitted only while it is answered. Says whether
 * that went well. Either way dx_end_question follows, and returns dx_scope_status. */
bool dx_begin_question(dx_scope *scope, dx_id node, dx_mark *mark);
dx_status dx_end_question(dx_scope *scope, dx_mark mark);

/* The negation. A comparison stays one, so that its failure can show both sides. */
dx_id dx_opposite_condition(dx_context *cx, dx_id condition);

/* dx_settle for a written condition. */
dx_truth dx_ask_truth(dx_scope *scope, dx_id condition);

/* dx_bound_node for a written number. */
dx_interval dx_ask_bounds(dx_scope *scope, dx_id number);

/* dx_simplify_until_stable for an admitted node. */
dx_id dx_ask_simplest(dx_scope *scope, dx_id node);

#endif
