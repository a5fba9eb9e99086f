/*
 * Operators on fractions, as integer arithmetic.
 *
 * A lowered fraction is held as one DIV of two lowered integers, or as an integer if the
 * denominator is 1. It has a value just where the written fraction has: a denominator may be
 * 0, or of either sign.
 */
#ifndef DX_SCOPE_FRACTION_H
#define DX_SCOPE_FRACTION_H

#include "expr/precision.h"

/* An operator, other than a list or what reads one, on lowered operands. */
dx_id dx_lower_on_fractions(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count);

/* A lowered fraction or double as the integer that it must be. Any other node stays. */
dx_id dx_make_whole(dx_context *cx, dx_id id);

#endif
