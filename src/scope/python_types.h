/* Numbers whose type in Python depends on the sizes, as that of `0.7 if n > 1 else float32(0.5)`.
 */
#ifndef DX_SCOPE_PYTHON_TYPES_H
#define DX_SCOPE_PYTHON_TYPES_H

#include "expr/precision.h"
#include "scope/scope.h"

/* The condition under which arithmetic meets two written numbers in this type. */
dx_id dx_meet_in_type(dx_scope *scope, dx_id a, dx_id b, dx_python_type type);

/* For a written operation that is in singles only at some sizes: the same value as a choice, in
 * which each operation has one precision. 0 for any other node. */
dx_id dx_split_by_precision(dx_scope *scope, dx_id id);

#endif
