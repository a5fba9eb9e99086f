/* The least value that a variable's own facts leave it. */
#ifndef DX_PROVER_LEAST_VALUE_H
#define DX_PROVER_LEAST_VALUE_H

#include "scope/scope.h"

/*
 * Raises the low end of a variable's range past the values at which a fact on it alone is false.
 * Ranges are what products are compared by, and a model's guards hide them: `h >= 1` with
 * `ceildiv(h, 8) == 2 * ceildiv(h, 16)` leaves no `h` below 9. Says whether any value may be left.
 */
bool dx_raise_least_value(dx_scope *scope, dx_arena *arena, dx_id variable);

#endif
