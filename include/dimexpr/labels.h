/*
 * Layouts whose axes have labels, as a device mesh does. Results and failures
 * are as in layout.h; an unknown or repeated label is DX_ERROR_NAME.
 *
 * Extents, points and regions are plain values, to read and copy. They hold
 * their numbers and borrow only the bytes of their labels, which must outlive
 * them and all that is derived from them. A zeroed one has no axes and one element.
 */
#ifndef DIMEXPR_LABELS_H
#define DIMEXPR_LABELS_H

#include <dimexpr/layout.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Labels, all different, and their sizes: `{host: 2, gpu: 8}`. */
typedef struct dx_extent {
    size_t rank;
    dx_text labels[DX_MAX_RANK];
    int64_t sizes[DX_MAX_RANK];
} dx_extent;

/** An element of an extent, by its row-major index: `host=1/2,gpu=3/8` is index 11. */
typedef struct dx_point {
    dx_extent extent;
    int64_t index;
} dx_point;

/** A labelled layout, all of whose positions fit in int64_t: `1+host=2/8,gpu=4/2`. */
typedef struct dx_region {
    dx_extent extent;
    int64_t strides[DX_MAX_RANK];
    int64_t offset;
} dx_region;

/** Views the sizes, for dx_dims_count and the rest of dims.h. */
static inline dx_dims dx_extent_dims(const dx_extent *extent)
{
    dx_dims dims = {extent->sizes, extent->rank};
    return dims;
}

/** Views a region without its labels, for dx_layout_begin and the rest of layout.h. */
static inline dx_layout dx_region_layout(const dx_region *region)
{
    dx_layout layout = {
        dx_extent_dims(&region->extent), {region->strides, region->extent.rank}, region->offset};
    return layout;
}

/** Makes an extent of `sizes.rank` labels. */
DX_API dx_status dx_extent_make(const dx_text *labels, dx_dims sizes, dx_extent *result,
                                dx_error *error);

/** The axis that has a label. */
DX_API dx_status dx_extent_axis(const dx_extent *extent, dx_text label, size_t *axis,
                                dx_error *error);

/** The size of the axis that has a label. */
DX_API dx_status dx_extent_size(const dx_extent *extent, dx_text label, int64_t *size,
                                dx_error *error);

/** The row-major region of the whole extent, at offset 0. */
DX_API dx_status dx_extent_region(const dx_extent *extent, dx_region *result, dx_error *error);

/** The point at a row-major index, or DX_ERROR_RANGE. */
DX_API dx_status dx_point_from_index(const dx_extent *extent, int64_t index, dx_point *result,
                                     dx_error *error);

/** The point at some coordinates. Fails like dx_dims_index. */
DX_API dx_status dx_point_from_coordinates(const dx_extent *extent, dx_dims coordinates,
                                           dx_point *result, dx_error *error);

/** All of a point's coordinates, in the order of its labels. */
DX_API dx_status dx_point_coordinates(const dx_point *point, dx_dims_buffer *coordinates,
                                      dx_error *error);

/** A point's coordinate on the axis that has a label. */
DX_API dx_status dx_point_coordinate(const dx_point *point, dx_text label, int64_t *coordinate,
                                     dx_error *error);

/** Makes a region of `layout.sizes.rank` labels. */
DX_API dx_status dx_region_make(const dx_text *labels, dx_layout layout, dx_region *result,
                                dx_error *error);

/** dx_layout_at, by label. */
DX_API dx_status dx_region_at(const dx_region *region, dx_text label, int64_t coordinate,
                              dx_region *result, dx_error *error);

/** dx_region_at for `coordinates.rank` labels at once, in any order. */
DX_API dx_status dx_region_at_each(const dx_region *region, const dx_text *labels,
                                   dx_dims coordinates, dx_region *result, dx_error *error);

/** dx_layout_select, by label. */
DX_API dx_status dx_region_select(const dx_region *region, dx_text label, int64_t start,
                                  int64_t stop, int64_t step, dx_region *result, dx_error *error);

/** The point of the region's extent that lies at a position. Fails like dx_layout_locate. */
DX_API dx_status dx_region_locate(const dx_region *region, int64_t position, dx_point *result,
                                  dx_error *error);

/* Equal values have the same labels in the same order, and the same numbers. */

DX_API bool dx_extent_equal(const dx_extent *a, const dx_extent *b);
DX_API bool dx_point_equal(const dx_point *a, const dx_point *b);
DX_API bool dx_region_equal(const dx_region *a, const dx_region *b);

/*
 * These write the forms shown above, like `snprintf`. A label with anything but
 * ASCII letters, digits and `_` is double-quoted, with backslash escapes. A point
 * with no axes is the empty text, and so is such a region at offset 0.
 */

DX_API size_t dx_extent_print(const dx_extent *extent, char *buffer, size_t capacity);
DX_API size_t dx_point_print(const dx_point *point, char *buffer, size_t capacity);
DX_API size_t dx_region_print(const dx_region *region, char *buffer, size_t capacity);

/*
 * These read them back; `{host=2,gpu=8}` is an extent too. Other text is
 * DX_ERROR_SYNTAX, with a span.
 *
 * The labels are written to `labels`, terminated and without their escapes, even
 * by a call that then fails. The result borrows that memory, and nothing from
 * `text`. A `capacity` of `text.length` is always enough; too little is DX_ERROR_ARGUMENT.
 */

DX_API dx_status dx_extent_parse(dx_text text, char *labels, size_t capacity, dx_extent *result,
                                 dx_error *error);
DX_API dx_status dx_point_parse(dx_text text, char *labels, size_t capacity, dx_point *result,
                                dx_error *error);
DX_API dx_status dx_region_parse(dx_text text, char *labels, size_t capacity, dx_region *result,
                                 dx_error *error);

#ifdef __cplusplus
}
#endif

#endif
