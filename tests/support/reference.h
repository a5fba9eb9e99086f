/*
 * A plain evaluator of expressions as written, to compare the library with. It reads nodes through
 * the public API and shares no arithmetic with it. It recurses, and unfolds shared nodes.
 */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include <dimexpr/expr.h>

typedef enum reference_outcome {
    REFERENCE_VALUE,
    REFERENCE_NO_VALUE, /* an error that unbounded integers would have too */
    REFERENCE_OVERFLOW  /* it may be either: a step did not fit, or is on floats or joined lists */
} reference_outcome;

/* Each name is a node that takes the value: a symbol, or such as `in0.d1` or `in0.numel`. */
typedef struct reference_point {
    const dx_expr *names;
    const int64_t *values;
    size_t count;
} reference_point;

/* A number, which must be whole, or a condition, as 0 or 1. `*value` is 0 where there is none. */
reference_outcome reference_evaluate(dx_context *cx, dx_expr e, reference_point point,
                                     int64_t *value);

/* The same, but an error in the first operand of `and` or `or` is final, as in C. */
reference_outcome reference_left_to_right(dx_context *cx, dx_expr e, reference_point point,
                                          int64_t *value);

#endif
