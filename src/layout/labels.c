/* Extents, points and regions: the steps on shapes and layouts, with axes found by label. */
#include "layout/steps.h"
#include "layout/text.h"

#define REPEATED_LABEL "the label {a} is repeated"

/* The first axis that has the label, or `count`. */
static size_t search_labels(const dx_text *labels, size_t count, dx_text label)
{
    size_t axis = 0;

    while (axis < count && !dx_is_same_text(labels[axis], label))
        axis++;
    return axis;
}

static dx_status check_labels_given(const dx_attempt *attempt, const dx_text *labels, size_t count)
{
    if (!labels && count > 0)
        return dx_refuse(attempt, DX_ERROR_ARGUMENT, "the labels are NULL", DX_WHOLE_SHAPE, 0, 0);
    return DX_OK;
}

static dx_status check_labelled_sizes(dx_attempt *attempt, const dx_text *labels, dx_dims sizes)
{
    DX_TRY(check_labels_given(attempt, labels, sizes.rank));
    attempt->labels = labels;
    DX_TRY(dx_check_sizes(attempt, sizes));
    for (size_t axis = 1; axis < sizes.rank; axis++)
        if (search_labels(labels, axis, labels[axis]) < axis)
            return dx_refuse(attempt, DX_ERROR_NAME, REPEATED_LABEL, axis, 0, 0);
    return DX_OK;
}

static dx_status check_extent(dx_attempt *attempt, const dx_extent *extent)
{
    return check_labelled_sizes(attempt, extent->labels, dx_extent_dims(extent));
}

static dx_status load_region(dx_attempt *attempt, const dx_region *region, dx_layout_buffer *loaded)
{
    DX_TRY(check_extent(attempt, &region->extent));
    return dx_load_positions(attempt, dx_region_layout(region), loaded);
}

static dx_status find_label(const dx_attempt *attempt, const dx_extent *extent, dx_text label,
                            size_t *axis)
{
    size_t found = search_labels(extent->labels, extent->rank, label);

    if (found < extent->rank) {
        *axis = found;
        return DX_OK;
    }
    dx_writer writer = dx_begin_refusal(attempt, DX_ERROR_NAME);
    label.length = (size_t)dx_shown_length(label);
    dx_write(&writer, "there is no label ");
    dx_write_label(&writer, label);
    for (size_t i = 0; i < extent->rank; i++) {
        dx_write(&writer, i == 0 ? ", only " : ", ");
        dx_write_label(&writer, extent->labels[i]);
    }
    dx_mark_cut(&writer);
    return DX_ERROR_NAME;
}

static void store_extent(const dx_text *labels, dx_dims sizes, dx_extent *result)
{
    if (sizes.rank > 0) {
        memmove(result->labels, labels, sizes.rank * sizeof *labels);
        memmove(result->sizes, sizes.dims, sizes.rank * sizeof *sizes.dims);
    }
    result->rank = sizes.rank;
}

dx_status dx_label_layout(dx_attempt *attempt, const dx_text *labels, dx_layout layout,
                          dx_region *result)
{
    dx_layout_buffer loaded;

    DX_TRY(check_labelled_sizes(attempt, labels, layout.sizes));
    DX_TRY(dx_load_positions(attempt, layout, &loaded));
    store_extent(labels, dx_layout_borrow(&loaded).sizes, &result->extent);
    memcpy(result->strides, loaded.strides, loaded.rank * sizeof *loaded.strides);
    result->offset = loaded.offset;
    return DX_OK;
}

static void store_point(const dx_extent *extent, int64_t index, dx_point *result)
{
    store_extent(extent->labels, dx_extent_dims(extent), &result->extent);
    result->index = index;
}

dx_status dx_label_sizes(dx_attempt *attempt, const dx_text *labels, dx_dims sizes,
                         dx_extent *result)
{
    DX_TRY(check_labelled_sizes(attempt, labels, sizes));
    store_extent(labels, sizes, result);
    return DX_OK;
}

dx_status dx_extent_make(const dx_text *labels, dx_dims sizes, dx_extent *result, dx_error *error)
{
    return dx_label_sizes(&DX_ATTEMPT(error, "label {s}", &sizes), labels, sizes, result);
}

dx_status dx_extent_axis(const dx_extent *extent, dx_text label, size_t *axis, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "find an axis of {e}", extent);

    DX_TRY(check_extent(&attempt, extent));
    return find_label(&attempt, extent, label, axis);
}

dx_status dx_extent_size(const dx_extent *extent, dx_text label, int64_t *size, dx_error *error)
{
    size_t axis = 0;

    DX_TRY(dx_extent_axis(extent, label, &axis, error));
    *size = extent->sizes[axis];
    return DX_OK;
}

dx_status dx_extent_region(const dx_extent *extent, dx_region *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "lay out {e}", extent);
    dx_layout row_major = {dx_extent_dims(extent), {NULL, 0}, 0};

    return dx_label_layout(&attempt, extent->labels, row_major, result);
}

dx_status dx_point_from_index(const dx_extent *extent, int64_t index, dx_point *result,
                              dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "make a point of {e}", extent);
    dx_dims_buffer coordinates;

    DX_TRY(check_extent(&attempt, extent));
    DX_TRY(dx_split_index(&attempt, dx_extent_dims(extent), index, &coordinates));
    store_point(extent, index, result);
    return DX_OK;
}

dx_status dx_join_point(dx_attempt *attempt, const dx_extent *extent, dx_dims coordinates,
                        dx_point *result)
{
    int64_t index;

    DX_TRY(check_extent(attempt, extent));
    DX_TRY(dx_join_index(attempt, dx_extent_dims(extent), coordinates, &index));
    store_point(extent, index, result);
    return DX_OK;
}

dx_status dx_point_from_coordinates(const dx_extent *extent, dx_dims coordinates, dx_point *result,
                                    dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "make the point {n} of {e}", &coordinates, extent);

    return dx_join_point(&attempt, extent, coordinates, result);
}

dx_status dx_point_coordinates(const dx_point *point, dx_dims_buffer *coordinates, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "find coordinates in {e}", &point->extent);

    DX_TRY(check_extent(&attempt, &point->extent));
    return dx_split_index(&attempt, dx_extent_dims(&point->extent), point->index, coordinates);
}

dx_status dx_point_coordinate(const dx_point *point, dx_text label, int64_t *coordinate,
                              dx_error *error)
{
    dx_dims_buffer coordinates;
    size_t axis = 0;

    DX_TRY(dx_extent_axis(&point->extent, label, &axis, error));
    DX_TRY(dx_point_coordinates(point, &coordinates, error));
    *coordinate = coordinates.dims[axis];
    return DX_OK;
}

dx_status dx_region_make(const dx_text *labels, dx_layout layout, dx_region *result,
                         dx_error *error)
{
    return dx_label_layout(&DX_ATTEMPT(error, "label {l}", &layout), labels, layout, result);
}

dx_status dx_region_at(const dx_region *region, dx_text label, int64_t coordinate,
                       dx_region *result, dx_error *error)
{
    return dx_region_at_each(region, &label, (dx_dims){&coordinate, 1}, result, error);
}

dx_status dx_region_at_each(const dx_region *region, const dx_text *labels, dx_dims coordinates,
                            dx_region *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "fix an axis of {r}", region);
    dx_layout_buffer loaded;
    dx_text kept[DX_MAX_RANK];
    uint64_t fixed = 0;

    DX_TRY(load_region(&attempt, region, &loaded));
    DX_TRY(dx_check_array(&attempt, coordinates));
    DX_TRY(check_labels_given(&attempt, labels, coordinates.rank));
    for (size_t i = 0, axis = 0; i < coordinates.rank; i++) {
        DX_TRY(find_label(&attempt, &region->extent, labels[i], &axis));
        if (fixed & dx_axis_bit(axis))
            return dx_refuse(&attempt, DX_ERROR_NAME, REPEATED_LABEL, axis, 0, 0);
        fixed |= dx_axis_bit(axis);
        DX_TRY(dx_fix_axis(&attempt, &loaded, axis, coordinates.dims[i]));
    }
    for (size_t axis = 0, count = 0; axis < loaded.rank; axis++)
        if (!(fixed & dx_axis_bit(axis)))
            kept[count++] = region->extent.labels[axis];
    dx_drop_axes(&loaded, fixed);
    return dx_label_layout(&attempt, kept, dx_layout_borrow(&loaded), result);
}

dx_status dx_region_select(const dx_region *region, dx_text label, int64_t start, int64_t stop,
                           int64_t step, dx_region *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "select from {r}", region);
    dx_layout_buffer loaded;
    size_t axis = 0;

    DX_TRY(load_region(&attempt, region, &loaded));
    DX_TRY(find_label(&attempt, &region->extent, label, &axis));
    DX_TRY(dx_slice_axis(&attempt, &loaded, axis, (dx_axis_slice){start, stop, step}));
    return dx_label_layout(&attempt, region->extent.labels, dx_layout_borrow(&loaded), result);
}

dx_status dx_region_locate(const dx_region *region, int64_t position, dx_point *result,
                           dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "locate position {i} in {r}", &position, region);
    dx_layout_buffer loaded;
    dx_dims_buffer coordinates;

    DX_TRY(load_region(&attempt, region, &loaded));
    DX_TRY(dx_locate_position(&attempt, &loaded, position, &coordinates));
    return dx_join_point(&attempt, &region->extent, dx_dims_borrow(&coordinates), result);
}

bool dx_extent_equal(const dx_extent *a, const dx_extent *b)
{
    if (a->rank != b->rank)
        return false;
    for (size_t axis = 0; axis < dx_readable_rank(a); axis++)
        if (a->sizes[axis] != b->sizes[axis] || !dx_is_same_text(a->labels[axis], b->labels[axis]))
            return false;
    return true;
}

bool dx_point_equal(const dx_point *a, const dx_point *b)
{
    return a->index == b->index && dx_extent_equal(&a->extent, &b->extent);
}

bool dx_region_equal(const dx_region *a, const dx_region *b)
{
    return a->offset == b->offset && dx_extent_equal(&a->extent, &b->extent) &&
           memcmp(a->strides, b->strides, dx_readable_rank(&a->extent) * sizeof *a->strides) == 0;
}
