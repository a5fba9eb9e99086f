/*
 * Which nodes are floating point, and which of those round.
 *
 * A float is a number of DX_TYPE_FRACTION, or of DX_TYPE_INTEGER if it is exact and plainly whole.
 * Where exact arithmetic gives Python's answer for all integer operands below 2**40, as for
 * `floor(n * 1.5)`, an operation does not *round*: it is lowered as the fraction that it is.
 */
#ifndef DX_EXPR_PRECISION_H
#define DX_EXPR_PRECISION_H

#include "expr/node.h"

/* What a node with DX_HAS_FLOAT is. */
typedef struct dx_float_traits {
    uint8_t precision; /* dx_precision, of its value */
    bool rounds;       /* its operator is computed in floating point */

    /* Otherwise its value is `a / b * 2**exponent`, with |a| <= top and 1 <= b <= bottom. */
    uint8_t size;      /* the floats in its tree */
    uint8_t roundings; /* of its double, each too slight to carry it past an integer or a half */
    int32_t exponent;
    uint64_t top, bottom;
} dx_float_traits;

/* Notes the traits of the node that is about to be added, and corrects its type. */
bool dx_describe_float(dx_context *cx, dx_node *node);

dx_float_traits dx_traits_of(const dx_context *cx, dx_id id);

static inline dx_precision dx_node_precision(const dx_context *cx, dx_id id)
{
    return dx_node_has(cx, id, DX_HAS_FLOAT) ? (dx_precision)dx_traits_of(cx, id).precision
                                             : DX_PRECISION_EXACT;
}

static inline bool dx_is_float(const dx_context *cx, dx_id id)
{
    return dx_node_precision(cx, id) != DX_PRECISION_EXACT;
}

/* That in which an operator meets its operands: a double beside a single becomes one. */
dx_precision dx_operand_precision(const dx_context *cx, const dx_id *operands, size_t count);

static inline dx_id dx_make_double(dx_context *cx, int64_t ordinal)
{
    return dx_make_leaf(cx, DX_KIND_FLOAT, ordinal);
}

/* Python's `/`, which gives a float even of two integers. */
dx_id dx_make_true_division(dx_context *cx, dx_id a, dx_id b);

#endif
