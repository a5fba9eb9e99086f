/*
 * Which nodes are floating point, and which of those round.
 *
 * A float is a number of DX_TYPE_FRACTION, or of DX_TYPE_INTEGER if it is exact and plainly whole.
 * Where exact arithmetic gives Python's answer for all integer operands below 2**40, as for
 * `floor(n * 1.5)`, an operation does not *round*: it is lowered as the fraction that it is. Larger
 * operands are refused: see policy/float_limits.h.
 */
#ifndef DX_EXPR_PRECISION_H
#define DX_EXPR_PRECISION_H

#include "expr/node.h"

#define DX_EXACT_OPERAND_LIMIT (INT64_C(1) << 40)

/* The type that a number would have in Python. Arithmetic gives the later of its operands' types,
 * as in NumPy 2. A choice, `min` or `max` gives one operand as it is, so may have either's. */
typedef enum dx_python_type {
    DX_PYTHON_INT,
    DX_PYTHON_FLOAT,
    DX_PYTHON_FLOAT32,
    DX_PYTHON_FLOAT64
} dx_python_type;

/* A set of those, with a bit for each. */
enum {
    DX_MAY_BE_INT = 1 << DX_PYTHON_INT,
    DX_MAY_BE_FLOAT = 1 << DX_PYTHON_FLOAT,
    DX_MAY_BE_FLOAT32 = 1 << DX_PYTHON_FLOAT32,
    DX_MAY_BE_FLOAT64 = 1 << DX_PYTHON_FLOAT64
};

/* What a node with DX_HAS_FLOAT is. */
typedef struct dx_float_traits {
    uint8_t types; /* DX_MAY_BE_..., of its value; 0 if that is no float */
    bool rounds;   /* its operator is computed in floating point */

    /* Otherwise its value is `a / b * 2**exponent`, with |a| <= top and 1 <= b <= bottom. */
    uint8_t size;      /* the floats in its tree */
    uint8_t roundings; /* of its double, each too slight to carry it past an integer or a half */
    int32_t exponent;
    uint64_t top, bottom;
} dx_float_traits;

/* Notes the traits of the node that is about to be added, and corrects its type. */
bool dx_describe_float(dx_context *cx, dx_node *node);

dx_float_traits dx_traits_of(const dx_context *cx, dx_id id);

static inline bool dx_is_float(const dx_context *cx, dx_id id)
{
    return dx_node_has(cx, id, DX_HAS_FLOAT) && dx_traits_of(cx, id).types != 0;
}

/* A fraction is rounded when it meets a float, and so counts as one. */
static inline unsigned dx_python_types(const dx_context *cx, dx_id id)
{
    if (dx_is_float(cx, id))
        return dx_traits_of(cx, id).types;
    return dx_node_type(cx, id) == DX_TYPE_FRACTION ? DX_MAY_BE_FLOAT : DX_MAY_BE_INT;
}

/* A float that is only sometimes a single is held as a double. */
static inline dx_precision dx_node_precision(const dx_context *cx, dx_id id)
{
    if (!dx_is_float(cx, id))
        return DX_PRECISION_EXACT;
    return dx_python_types(cx, id) == DX_MAY_BE_FLOAT32 ? DX_PRECISION_SINGLE : DX_PRECISION_DOUBLE;
}

/* The types in which arithmetic may meet two numbers. */
unsigned dx_promoted_types(const dx_context *cx, dx_id a, dx_id b);

static inline bool dx_picks_operand(dx_kind kind)
{
    return kind == DX_KIND_SELECT || kind == DX_KIND_MIN || kind == DX_KIND_MAX;
}

static inline bool dx_converts_to_double(dx_kind kind)
{
    return kind == DX_KIND_TO_DOUBLE || kind == DX_KIND_NUMPY_DOUBLE;
}

static inline dx_id dx_make_double(dx_context *cx, int64_t ordinal)
{
    return dx_make_leaf(cx, DX_KIND_FLOAT, ordinal);
}

/* `float(a)`, or `a` if that is the same. */
static inline dx_id dx_as_python_float(dx_context *cx, dx_id a)
{
    return dx_traits_of(cx, a).types == DX_MAY_BE_FLOAT ? a
                                                        : dx_make_unary(cx, DX_KIND_TO_DOUBLE, a);
}

/* Python's `/`, which gives a float even of two integers. */
dx_id dx_make_true_division(dx_context *cx, dx_id a, dx_id b);

#endif
