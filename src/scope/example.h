/* Evaluating lowered nodes one at a time, with a memo, for example sizes and for messages. */
#ifndef DX_SCOPE_EXAMPLE_H
#define DX_SCOPE_EXAMPLE_H

#include "scope/lower.h"

/* What a lowered node comes to on the example sizes: a constant or boolean, a variable that has
 * no example, or else the operation in it that fails. 0 on an error. */
dx_id dx_example_outcome(dx_scope *scope, dx_id lowered);

/* The code that describes an outcome, as dx_example_value returns it. */
dx_status dx_outcome_status(dx_scope *scope, dx_id outcome);

/* The value of a written integer or condition on the example sizes. Returns DX_OK, an arithmetic
 * error's code, or DX_ERROR_UNDECIDED with `*missing` set to a variable that has no example. It
 * records none of these. */
static inline dx_status dx_example_value(dx_scope *scope, dx_id node, int64_t *value,
                                         dx_id *missing)
{
    dx_id outcome = dx_example_outcome(scope, dx_lower_node(scope, node));
    dx_status status = dx_outcome_status(scope, outcome);

    *value = status == DX_OK ? dx_node_value(scope->cx, outcome) : 0;
    if (status == DX_ERROR_UNDECIDED)
        *missing = outcome;
    return status;
}

#endif
