/* The steps that the public calls share. Each reports a failure as part of its caller's attempt. */
#ifndef DX_LAYOUT_STEPS_H
#define DX_LAYOUT_STEPS_H

#include <dimexpr/labels.h>

#include "layout/attempt.h"

/* A set of axes is one bit each. */
_Static_assert(DX_MAX_RANK <= 64, "a set of axes must fit in uint64_t");

static inline uint64_t dx_axis_bit(size_t axis)
{
    return UINT64_C(1) << axis;
}

#define DX_STRIDE_OVERFLOWS "the stride of axis {a} overflows int64_t"

/* dims.c. A step that takes a shape and does not check it needs one that was checked. */

dx_status dx_check_rank_limit(const dx_attempt *attempt, size_t rank);

/* The array is there and within DX_MAX_RANK. */
dx_status dx_check_array(const dx_attempt *attempt, dx_dims array);

/* That, and every size is at least 0, or DX_DYNAMIC. */
dx_status dx_check_partial_sizes(const dx_attempt *attempt, dx_dims shape);

/* That, and none is DX_DYNAMIC. */
dx_status dx_check_sizes(const dx_attempt *attempt, dx_dims shape);

void dx_store_dims(dx_dims dims, dx_dims_buffer *result);
dx_status dx_count_elements(const dx_attempt *attempt, dx_dims shape, int64_t *count);
dx_status dx_solve_reshape(const dx_attempt *attempt, dx_dims shape, dx_dims target,
                           dx_dims_buffer *result);

/* Row-major or column-major strides. */
dx_status dx_dense_strides(const dx_attempt *attempt, dx_dims shape, bool is_row_major,
                           int64_t *strides);

/* indices.c */

dx_status dx_resolve_axis(const dx_attempt *attempt, size_t rank, int64_t axis, size_t *resolved);
dx_status dx_resolve_axes(const dx_attempt *attempt, size_t rank, dx_dims axes, size_t *resolved);
dx_status dx_check_coordinate(const dx_attempt *attempt, size_t axis, int64_t coordinate,
                              int64_t size);
dx_status dx_check_coordinates(const dx_attempt *attempt, dx_dims shape, dx_dims coordinates);
dx_status dx_join_index(const dx_attempt *attempt, dx_dims shape, dx_dims coordinates,
                        int64_t *index);
dx_status dx_split_index(const dx_attempt *attempt, dx_dims shape, int64_t index,
                         dx_dims_buffer *coordinates);

/* layout.c. The other steps work on a loaded copy, which keeps a failed call's result as it was. */

dx_status dx_load_layout(const dx_attempt *attempt, dx_layout layout, dx_layout_buffer *loaded);
void dx_store_layout(const dx_layout_buffer *loaded, dx_layout_buffer *result);

/* views.c */

/* Moves the offset to a coordinate of the axis, which the caller then drops. */
dx_status dx_fix_axis(const dx_attempt *attempt, dx_layout_buffer *layout, size_t axis,
                      int64_t coordinate);
void dx_drop_axes(dx_layout_buffer *layout, uint64_t axes);

typedef struct dx_axis_slice {
    int64_t start, stop, step;
} dx_axis_slice;

dx_status dx_slice_axis(const dx_attempt *attempt, dx_layout_buffer *layout, size_t axis,
                        dx_axis_slice slice);

/* positions.c */

/* dx_load_layout, for a layout whose positions must all fit. */
dx_status dx_load_positions(const dx_attempt *attempt, dx_layout layout, dx_layout_buffer *loaded);
dx_status dx_locate_position(const dx_attempt *attempt, const dx_layout_buffer *layout,
                             int64_t position, dx_dims_buffer *coordinates);

/* labels.c. Each of these lets the attempt name the axes by their labels from then on. */

dx_status dx_label_sizes(dx_attempt *attempt, const dx_text *labels, dx_dims sizes,
                         dx_extent *result);
dx_status dx_label_layout(dx_attempt *attempt, const dx_text *labels, dx_layout layout,
                          dx_region *result);
dx_status dx_join_point(dx_attempt *attempt, const dx_extent *extent, dx_dims coordinates,
                        dx_point *result);

/* The axes that are safe to read, even in an extent that the host filled in wrongly. */
static inline size_t dx_readable_rank(const dx_extent *extent)
{
    return extent->rank < DX_MAX_RANK ? extent->rank : DX_MAX_RANK;
}

#endif
