/* Evaluating lowered nodes one at a time, with a memo, for example sizes and for messages. */
#ifndef DX_SCOPE_EXAMPLE_H
#define DX_SCOPE_EXAMPLE_H

#include "scope/scope.h"

/* What a lowered node comes to on the example sizes: a constant or boolean, a variable that has
 * no example, or else the operation in it that fails. 0 on an error. */
dx_id dx_example_outcome(dx_scope *scope, dx_id lowered);

/* The code that describes an outcome, as dx_example_value returns it. */
dx_status dx_outcome_status(dx_scope *scope, dx_id outcome);

/* The value of a written integer or condition on the example sizes. Returns DX_OK, an arithmetic
 * error's code, or DX_ERROR_UNDECIDED with `*missing` set to a variable that has no example. It
 * records none of these. */
dx_status dx_example_value(dx_scope *scope, dx_id node, int64_t *value, dx_id *missing);

/* Gives each variable of a lowered node that has no example the least size that it can have. */
void dx_invent_examples(dx_scope *scope, dx_id lowered);

#endif
