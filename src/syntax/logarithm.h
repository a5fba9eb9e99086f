/* `log2`, which is exact, and so stands only inside a call that rounds it. */
#ifndef DX_SYNTAX_LOGARITHM_H
#define DX_SYNTAX_LOGARITHM_H

#include "expr/node.h"

bool dx_is_logarithm(dx_text function);

/* The kind that a function's name rounds with, or DX_KIND_INVALID. */
dx_kind dx_rounding_of_function(dx_text function);

/* `rounding(log2(x))`, for DX_KIND_FLOOR, CEIL or TRUNC. Any other kind is an error. */
dx_id dx_make_logarithm(dx_context *cx, dx_kind rounding, dx_id x);

#endif
