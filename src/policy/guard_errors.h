/* The errors for a guard that is refused when it is added. */
#ifndef DX_POLICY_GUARD_ERRORS_H
#define DX_POLICY_GUARD_ERRORS_H

#include "scope/scope.h"

/* For a guard that holds nowhere in the scope. */
DX_COLD void dx_refuse_guard(dx_scope *scope, const dx_guard *guard);

/* For a guard that is false, or has no value, on the example sizes. */
DX_COLD void dx_refuse_on_examples(dx_scope *scope, const dx_guard *guard);

/* Words the arithmetic error that a written node has on the example sizes. `names` may be NULL. */
DX_COLD void dx_write_example_fault(dx_scope *scope, dx_writer *writer, dx_id written,
                                    const dx_map *names);

#endif
