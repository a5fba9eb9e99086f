/* Giving sizes their examples. */
#ifndef DX_TRACE_EXAMPLES_H
#define DX_TRACE_EXAMPLES_H

#include "scope/scope.h"

/* Gives an admitted symbol or axis an example. Where a signature says what the axis is, the
 * example goes to the symbol that is solved there, or must agree. Says whether it is new. */
bool dx_give_example(dx_scope *scope, dx_id size, int64_t value);

/* Fails if a guard does not hold on the examples. */
void dx_check_examples(dx_scope *scope);

#endif
