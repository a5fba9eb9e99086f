/* Shifts and masks, as the arithmetic that the algebra knows. */
#ifndef DX_SCOPE_BITWISE_H
#define DX_SCOPE_BITWISE_H

#include "scope/scope.h"

/* An operator that DX_TAKES_INTEGERS, on lowered integers: its value if they are constant, and
 * arithmetic if it is a shift by a constant or a mask of one run of ones. */
dx_id dx_lower_on_integers(dx_scope *scope, dx_kind kind, const dx_id *operands, size_t count);

/* A lowered node in the kinds that are DX_IS_CORE. DX_ERROR_TYPE if it has no short form there. */
dx_id dx_expand_to_core(dx_context *cx, dx_id lowered);

#endif
