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
static inline dx_id dx_make_whole(dx_context *cx, dx_id id)
{
    if (dx_is_float(cx, id))
        return dx_make_unary(cx, DX_KIND_WHOLE, id);
    if (dx_node_kind(cx, id) != DX_KIND_DIV)
        return id;
    return dx_make_binary(cx, DX_KIND_EXACTDIV, dx_node_operand(cx, id, 0),
                          dx_node_operand(cx, id, 1));
}

#endif
