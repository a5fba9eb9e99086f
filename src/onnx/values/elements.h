/*
 * The elements of small tensors, through which exporters send sizes. They are integers, conditions
 * or reals, by the tensor's type.
 */
#ifndef DXO_ELEMENTS_H
#define DXO_ELEMENTS_H

#include "onnx/values/tensor_value.h"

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

/* The element that an index picks among `extent` that lie `stride` apart. It is not negative. */
dx_expr dxo_pick(dxo_call *call, const dx_expr *elements, size_t extent, size_t stride,
                 dx_expr index);

/* The result has just the elements of `source`, in the same order. */
void dxo_keep_elements(dxo_call *call, dxo_value *result, const dxo_value *source);

/* What the file stores, in stored_values.c. */

dxo_value *dxo_stored_value(dxo_call *call, const dxo_stored_tensor *tensor);

/* The elements of a stored tensor that has `count`; NULL if the file does not hold them. */
const dx_expr *dxo_stored_elements(dxo_call *call, const dxo_stored_tensor *tensor, size_t count);

/* Where integers lie, even those of a large tensor, in index_ranges.c. */

dxo_extremes dxo_extremes_among(dxo_call *call, dxo_list elements, size_t stride);
dxo_extremes dxo_extremes_of(dxo_call *call, const dxo_value *value);
dxo_profile dxo_profile_of(dxo_call *call, const dxo_value *value);

/* The one element of a tensor whose integers are all the same; else not known. */
dx_expr dxo_uniform_element(dxo_call *call, const dxo_value *value);

/* The only axis whose size may be other than 1; the rank if there is not just one. */
size_t dxo_long_axis(dxo_call *call, const dxo_value *value);

/* Gives a result what follows from `a kind b`, where the operands broadcast to it. */
void dxo_combine_ranges(dxo_call *call, dxo_value *result, dx_kind kind, const dxo_value *a,
                        const dxo_value *b);

/* Indices from 0 to end - 1, or else from -end. */
typedef struct dxo_index_range {
    dx_expr end;
    bool counts_from_end;
} dxo_index_range;

/* Requires each element to be in the range, unless `used` has no elements. Says whether they were
 * known well enough. */
bool dxo_require_elements(dxo_call *call, const dxo_value *value, dxo_index_range range,
                          dxo_list used);

/* Arithmetic on one element, in element_arithmetic.c. */

static inline bool dxo_is_real_type(int32_t type)
{
    return type == DXO_FLOAT || type == DXO_DOUBLE;
}

/* A stored element of 16 bits is held as the FLOAT that equals it. It may be moved, compared and
 * widened, but not computed with, since the core does not round to 16 bits. */
static inline bool dxo_is_half_type(int32_t type)
{
    return type == DXO_FLOAT16 || type == DXO_BFLOAT16;
}

/* An element of one type as one of another, as Cast gives it. */
dx_expr dxo_convert(dxo_call *call, dx_expr element, int32_t from, int32_t to);

/* `a kind b` as ONNX computes it on elements of this type, where DX_KIND_DIV is its Div. An
 * operator of one operand ignores `b`. */
dx_expr dxo_compute(dxo_call *call, dx_kind kind, int32_t type, dx_expr a, dx_expr b);

/* A real is rounded to its type, FLOAT or DOUBLE, after each step. */

dx_expr dxo_real(dxo_call *call, double number, int32_t type);

/* From an integer or a real. */
dx_expr dxo_to_real(dxo_call *call, dx_expr e, int32_t type);

/* Whether a real is a constant, and then its value. */
bool dxo_get_real(dxo_call *call, dx_expr e, double *number);

/* The integer that an expression is, or that a real was converted from; else not known. */
dxo_unary dxo_integer_behind;

/* The condition under which an integer compares with any other just as their FLOATs do. */
dxo_unary dxo_compares_exactly;

#endif
