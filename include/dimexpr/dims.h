/*
 * Concrete shapes: counts, axes, broadcasting and text. Nothing here, in
 * layout.h or in labels.h needs a context or allocates.
 *
 * A call writes its result only when it succeeds, and the result may be the
 * storage that an argument borrows. Besides the failures that it lists, it gives
 *   DX_ERROR_LIMIT     for a rank past DX_MAX_RANK,
 *   DX_ERROR_SHAPE     for a negative size other than DX_DYNAMIC,
 *   DX_ERROR_DYNAMIC   for DX_DYNAMIC, unless it says that it takes one, and
 *   DX_ERROR_OVERFLOW  for a count, stride or position that does not fit.
 */
#ifndef DIMEXPR_DIMS_H
#define DIMEXPR_DIMS_H

#include <dimexpr/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Room for a result of any rank. It may be copied, and a zeroed one is `[]`. */
typedef struct dx_dims_buffer {
    size_t rank;
    int64_t dims[DX_MAX_RANK];
} dx_dims_buffer;

/** Views a result as the argument of another call. */
static inline dx_dims dx_dims_borrow(const dx_dims_buffer *buffer)
{
    dx_dims dims = {buffer->dims, buffer->rank};
    return dims;
}

/**
 * Returns `status`. Unless that is DX_OK, it first puts the host's own name for
 * the operation before the error's message: `softmax: cannot resolve an axis of ...`.
 */
DX_API dx_status dx_name_operation(dx_status status, dx_text operation, dx_error *error);

/** Checks that these are the sizes of a shape. Takes DX_DYNAMIC. */
DX_API dx_status dx_dims_check(dx_dims shape, dx_error *error);

/** Whether any size is DX_DYNAMIC. */
DX_API bool dx_dims_is_dynamic(dx_dims shape);

/** Whether any size is 0. So `[0, ?]` is empty, and `[?]` and `[]` are not. */
DX_API bool dx_dims_is_empty(dx_dims shape);

/** The element count: 1 at rank 0, and 0 if any size is 0, however large the others are. */
DX_API dx_status dx_dims_count(dx_dims shape, int64_t *count, dx_error *error);

/** The bytes of a dense buffer. DX_ERROR_ARGUMENT for a negative `element_size`. */
DX_API dx_status dx_dims_bytes(dx_dims shape, int64_t element_size, int64_t *bytes,
                               dx_error *error);

/** Copies out exactly `rank` sizes; any other rank is DX_ERROR_RANK. Takes DX_DYNAMIC. */
DX_API dx_status dx_dims_read(dx_dims shape, int64_t *sizes, size_t rank, dx_error *error);

/** The axes of `shape`, then those of `more`. Takes DX_DYNAMIC. */
DX_API dx_status dx_dims_append(dx_dims shape, dx_dims more, dx_dims_buffer *result,
                                dx_error *error);

/** Whether the values are the same. DX_DYNAMIC equals itself. */
DX_API bool dx_dims_equal(dx_dims a, dx_dims b);

/** -1, 0 or 1, in dictionary order: `[2]`, then `[2, 0]`, then `[3]`. */
DX_API int dx_dims_compare(dx_dims a, dx_dims b);

/** A hash that is the same for equal values, on every machine. */
DX_API uint64_t dx_dims_hash(dx_dims dims);

/** Writes `[1, ?, 768]`, like `snprintf`. It is for sizes: a stride of -1 would be `?` too. */
DX_API size_t dx_dims_print(dx_dims shape, char *buffer, size_t capacity);

/** Reads what dx_dims_print writes. Anything else is DX_ERROR_SYNTAX, with a span. */
DX_API dx_status dx_dims_parse(dx_text text, dx_dims_buffer *result, dx_error *error);

/* These three count a negative axis from the end, take DX_DYNAMIC, and fail with DX_ERROR_AXIS. */

/** An existing axis, from 0 to the rank less one. */
DX_API dx_status dx_dims_resolve_axis(dx_dims shape, int64_t axis, size_t *resolved,
                                      dx_error *error);

/** Where a new axis goes, from 0 to the rank. -1 is the end. */
DX_API dx_status dx_dims_resolve_insertion(dx_dims shape, int64_t axis, size_t *resolved,
                                           dx_error *error);

/** Existing axes, none twice. `resolved` has room for `axes.rank` of them. */
DX_API dx_status dx_dims_resolve_axes(dx_dims shape, dx_dims axes, size_t *resolved,
                                      dx_error *error);

/** The shape that both broadcast to, by NumPy's rule, or DX_ERROR_SHAPE. */
DX_API dx_status dx_dims_broadcast(dx_dims a, dx_dims b, dx_dims_buffer *result, dx_error *error);

/**
 * `target`, with its one -1, if any, solved for. DX_ERROR_SHAPE if the element
 * counts differ, or if the sizes beside a -1 multiply to 0 or do not divide the count.
 */
DX_API dx_status dx_dims_reshape(dx_dims shape, dx_dims target, dx_dims_buffer *result,
                                 dx_error *error);

/** The running product of the sizes from the right: `[2, 3, 4]` gives `[12, 4, 1]`. */
DX_API dx_status dx_dims_row_major_strides(dx_dims shape, dx_dims_buffer *strides, dx_error *error);

/** The running product from the left: `[2, 3, 4]` gives `[1, 2, 6]`. */
DX_API dx_status dx_dims_column_major_strides(dx_dims shape, dx_dims_buffer *strides,
                                              dx_error *error);

/**
 * The row-major index of an element. DX_ERROR_RANK unless there is one
 * coordinate an axis, and DX_ERROR_RANGE for one outside its axis.
 */
DX_API dx_status dx_dims_index(dx_dims shape, dx_dims coordinates, int64_t *index, dx_error *error);

/** The coordinates of a row-major index, or DX_ERROR_RANGE. */
DX_API dx_status dx_dims_coordinates(dx_dims shape, int64_t index, dx_dims_buffer *coordinates,
                                     dx_error *error);

#ifdef __cplusplus
}
#endif

#endif
