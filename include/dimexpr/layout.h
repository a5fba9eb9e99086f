/*
 * Concrete strided layouts: rules, views and positions. Results and failures
 * are as in dims.h; sizes and strides of different ranks are DX_ERROR_RANK.
 */
#ifndef DIMEXPR_LAYOUT_H
#define DIMEXPR_LAYOUT_H

#include <dimexpr/dims.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Where a tensor's elements are: each at the position `offset` plus its
 * coordinates times the strides, all in elements. It borrows both arrays.
 *
 * Strides may be zero or negative. If `strides.dims` is NULL they are row-major,
 * so a DLTensor `t` is `{{t.shape, (size_t)t.ndim}, {t.strides, (size_t)t.ndim}, 0}`.
 * A view's `offset` then adds `offset * t.dtype.lanes * t.dtype.bits / 8` to `t.byte_offset`.
 */
typedef struct dx_layout {
    dx_dims sizes, strides;
    int64_t offset;
} dx_layout;

/** Room for a result of any rank. It may be copied, and a zeroed one is a scalar. */
typedef struct dx_layout_buffer {
    size_t rank;
    int64_t offset;
    int64_t sizes[DX_MAX_RANK], strides[DX_MAX_RANK];
} dx_layout_buffer;

/** Views a result as the argument of another call. */
static inline dx_layout dx_layout_borrow(const dx_layout_buffer *buffer)
{
    dx_layout layout = {
        {buffer->sizes, buffer->rank}, {buffer->strides, buffer->rank}, buffer->offset};
    return layout;
}

/** Checks a layout and copies it, with null strides written out. */
DX_API dx_status dx_layout_copy(dx_layout layout, dx_layout_buffer *result, dx_error *error);

/* In these three, null strides are the same as the row-major ones that they stand for. */

DX_API bool dx_layout_equal(dx_layout a, dx_layout b);

/** -1, 0 or 1: by sizes, then strides, as in dx_dims_compare, then by offset. */
DX_API int dx_layout_compare(dx_layout a, dx_layout b);

/** A hash that is the same for equal layouts, on every machine. */
DX_API uint64_t dx_layout_hash(dx_layout layout);

/** Rules for strides. An axis "nests" if its stride is the next stride times the next size. */
typedef enum dx_layout_rule {
    /* As in NumPy: strides of size-1 axes are ignored, and an empty shape holds. */
    DX_LAYOUT_CONTIGUOUS = 1,
    DX_LAYOUT_FORTRAN_CONTIGUOUS = 2,

    /* From rank 1: the last stride is 1, and every other axis nests, whatever its size. */
    DX_LAYOUT_STRICTLY_ROW_MAJOR = 3,

    /* From rank 1: likewise, but no stride is 0 and the second-last may exceed the last size. */
    DX_LAYOUT_PITCHED = 4,

    /* From rank 2: every axis but the last nests, so dx_layout_merge makes them one. */
    DX_LAYOUT_MERGEABLE = 5
} dx_layout_rule;

/**
 * DX_OK if the rule holds. Otherwise DX_ERROR_RANK if the two ranks differ,
 * DX_ERROR_UNSUPPORTED_RANK below the rule's rank, or DX_ERROR_STRIDES with the axis.
 */
DX_API dx_status dx_layout_check(dx_layout layout, dx_layout_rule rule, dx_error *error);

/* Views: other layouts of the same memory. A negative axis counts from the end. */

/** Swaps the last two axes. Below rank 2 it changes nothing. */
DX_API dx_status dx_layout_transpose(dx_layout layout, dx_layout_buffer *result, dx_error *error);

/** Swaps two axes, or gives DX_ERROR_AXIS. */
DX_API dx_status dx_layout_swap_axes(dx_layout layout, int64_t a, int64_t b,
                                     dx_layout_buffer *result, dx_error *error);

/** Makes `axes[i]` axis `i`. DX_ERROR_RANK or DX_ERROR_AXIS unless each is named once. */
DX_API dx_status dx_layout_permute(dx_layout layout, dx_dims axes, dx_layout_buffer *result,
                                   dx_error *error);

/**
 * Repeats the layout to fill `target`: new and stretched axes get stride 0.
 * DX_ERROR_RANK if `target` has fewer axes, and DX_ERROR_SHAPE if a size does not fit.
 */
DX_API dx_status dx_layout_broadcast(dx_layout layout, dx_dims target, dx_layout_buffer *result,
                                     dx_error *error);

/**
 * The same elements in row-major order as `target`, with the strides of PyTorch's
 * `view`. Fails like dx_dims_reshape, or with DX_ERROR_STRIDES if that needs a copy.
 */
DX_API dx_status dx_layout_view(dx_layout layout, dx_dims target, dx_layout_buffer *result,
                                dx_error *error);

/** Makes all axes one, with the last stride. Fails like a check of DX_LAYOUT_MERGEABLE. */
DX_API dx_status dx_layout_merge(dx_layout layout, dx_layout_buffer *result, dx_error *error);

/** Merges each axis that nests with the next, and leaves the others. */
DX_API dx_status dx_layout_coalesce(dx_layout layout, dx_layout_buffer *result, dx_error *error);

/** Fixes an axis at a coordinate and removes it. DX_ERROR_RANGE unless 0 <= coordinate < size. */
DX_API dx_status dx_layout_at(dx_layout layout, int64_t axis, int64_t coordinate,
                              dx_layout_buffer *result, dx_error *error);

/**
 * Slices an axis as Python's `[start:stop:step]` does; INT64_MIN and INT64_MAX
 * serve as open ends. An empty slice keeps the offset. Step 0 is DX_ERROR_DOMAIN.
 */
DX_API dx_status dx_layout_select(dx_layout layout, int64_t axis, int64_t start, int64_t stop,
                                  int64_t step, dx_layout_buffer *result, dx_error *error);

/* Positions. Each of these calls refuses a layout unless all its positions fit in int64_t. */

/** The lowest and highest position touched. An empty layout gives 0 and -1. */
DX_API dx_status dx_layout_bounds(dx_layout layout, int64_t *lowest, int64_t *highest,
                                  dx_error *error);

/** The position of an element. Fails like dx_dims_index. */
DX_API dx_status dx_layout_position(dx_layout layout, dx_dims coordinates, int64_t *position,
                                    dx_error *error);

/**
 * The coordinates of the element at a position, or DX_ERROR_RANGE if there is none.
 * DX_ERROR_STRIDES if the axes interleave: leaving out those of size 1, each
 * stride must be larger in magnitude than the distance that the smaller ones span.
 */
DX_API dx_status dx_layout_locate(dx_layout layout, int64_t position, dx_dims_buffer *coordinates,
                                  dx_error *error);

/** A walk over a layout, which borrows nothing. Only `coordinates` is for the host to read. */
typedef struct dx_layout_cursor {
    int64_t coordinates[DX_MAX_RANK]; /* of the position that dx_layout_next gave last */
    dx_layout_buffer layout;
    int64_t position;
    bool has_started, has_ended;
} dx_layout_cursor;

/** Starts a walk. After a failure the cursor is a walk with no positions. */
DX_API dx_status dx_layout_begin(dx_layout layout, dx_layout_cursor *cursor, dx_error *error);

/** Gives the next position, last axis fastest, or returns false if there is no more. */
DX_API bool dx_layout_next(dx_layout_cursor *cursor, int64_t *position);

#ifdef __cplusplus
}
#endif

#endif
