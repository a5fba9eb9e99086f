/*
 * The elements of small tensors, through which exporters send sizes. They are integers, conditions
 * or reals, by the tensor's type.
 */
#ifndef DXO_ELEMENTS_H
#define DXO_ELEMENTS_H

#include "onnx/inference/tensor_value.h"

/* The largest tensors whose elements are followed. Most of those of reals are only weights. */
enum { DXO_MOST_ELEMENTS = 256, DXO_MOST_REALS = 16 };

/* Whether a tensor's sizes are constants and it is small enough, and then its element count. */
bool dxo_is_small(dxo_call *call, const dxo_value *value, size_t *count);

/* The elements of a small tensor, of which some may be not known. `at` is NULL if none is. */
dxo_list dxo_elements(dxo_call *call, const dxo_value *value);

/* The size of an axis of a small tensor, and the product of the sizes after it. */
size_t dxo_extent(dxo_call *call, const dxo_value *value, size_t axis);
size_t dxo_stride(dxo_call *call, const dxo_value *value, size_t axis);

/* Where along an axis a small tensor's element is, given its place row by row. */
size_t dxo_coordinate(dxo_call *call, const dxo_value *value, size_t place, size_t axis);

/* Along one axis of a result, coordinate c reads (start + c * step) % extent of `axis`. */
typedef struct dxo_reading {
    size_t axis;
    int64_t start, step;
} dxo_reading;

/* The elements that a small result reads from `source`, given a reading for each of its axes.
 * NULL if none is known. */
const dx_expr *dxo_read_through(dxo_call *call, const dxo_value *result, const dxo_value *source,
                                const dxo_reading *readings);

/* The same where the result repeats `source`, aligned from the right: a broadcast or a tiling. */
const dx_expr *dxo_repeated(dxo_call *call, const dxo_value *result, const dxo_value *source);

dxo_extremes dxo_extremes_of(dxo_call *call, const dxo_value *value);

/* The result has just the elements of `source`, in the same order or in another. */
void dxo_keep_elements(dxo_call *call, dxo_value *result, const dxo_value *source);
void dxo_keep_extremes(dxo_call *call, dxo_value *result, const dxo_value *source);

/* An element of one type as one of another, as Cast gives it. */
dx_expr dxo_convert(dxo_call *call, dx_expr element, int32_t from, int32_t to);

/* Reals, in real_terms.c. One is rounded to its type, FLOAT or DOUBLE, after each step. */

dx_expr dxo_real(dxo_call *call, double number, int32_t type);

/* From an integer or a real. */
dx_expr dxo_to_real(dxo_call *call, dx_expr e, int32_t type);

/* Each gives an integer. dxo_round takes a half to the even side. */
dxo_unary dxo_floor, dxo_ceil, dxo_trunc, dxo_round;

dxo_unary dxo_sqrt;
dxo_binary dxo_divide_reals;

/* Whether a real is a constant, and then its value. */
bool dxo_get_real(dxo_call *call, dx_expr e, double *number);

/* The integer that an expression is, or that a real was converted from; else not known. */
dxo_unary dxo_integer_behind;

/* The condition under which an integer compares with any other just as their FLOATs do. */
dxo_unary dxo_compares_exactly;

/* floor(size * scale), as Resize computes it. */
dxo_binary dxo_scale_size;

#endif
