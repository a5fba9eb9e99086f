/*
 * Between coordinates and positions. Once a layout's bounds are known to fit, every
 * partial sum of an offset and coordinates times strides lies between them, and needs no check.
 */
#include "base/arithmetic.h"
#include "layout/steps.h"

typedef struct position_bounds {
    int64_t lowest, highest;
} position_bounds;

static dx_status bound_positions(const dx_attempt *attempt, const dx_layout_buffer *layout,
                                 position_bounds *bounds)
{
    *bounds = (position_bounds){0, -1};
    if (dx_dims_is_empty(dx_layout_borrow(layout).sizes))
        return DX_OK;
    bounds->lowest = bounds->highest = layout->offset;
    for (size_t axis = 0; axis < layout->rank; axis++) {
        int64_t *end = layout->strides[axis] < 0 ? &bounds->lowest : &bounds->highest, reach;

        if (!dx_checked_mul(layout->sizes[axis] - 1, layout->strides[axis], &reach) ||
            !dx_checked_add(*end, reach, end))
            return dx_refuse(attempt, DX_ERROR_OVERFLOW, "a position on axis {a} overflows int64_t",
                             axis, 0, 0);
    }
    return DX_OK;
}

dx_status dx_load_positions(const dx_attempt *attempt, dx_layout layout, dx_layout_buffer *loaded)
{
    position_bounds bounds;

    DX_TRY(dx_load_layout(attempt, layout, loaded));
    return bound_positions(attempt, loaded, &bounds);
}

dx_status dx_layout_bounds(dx_layout layout, int64_t *lowest, int64_t *highest, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "bound the positions of {l}", &layout);
    dx_layout_buffer loaded;
    position_bounds bounds;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    DX_TRY(bound_positions(&attempt, &loaded, &bounds));
    *lowest = bounds.lowest;
    *highest = bounds.highest;
    return DX_OK;
}

dx_status dx_layout_position(dx_layout layout, dx_dims coordinates, int64_t *position,
                             dx_error *error)
{
    dx_attempt attempt =
        DX_ATTEMPT(error, "find the position of {n} in {l}", &coordinates, &layout);
    dx_layout_buffer loaded;

    DX_TRY(dx_load_positions(&attempt, layout, &loaded));
    DX_TRY(dx_check_coordinates(&attempt, layout.sizes, coordinates));
    for (size_t axis = 0; axis < loaded.rank; axis++)
        loaded.offset += coordinates.dims[axis] * loaded.strides[axis];
    *position = loaded.offset;
    return DX_OK;
}

/* Lists the axes of size 2 or more, smallest stride first, and returns how many there are. */
static size_t sort_by_stride(const dx_layout_buffer *layout, size_t *axes)
{
    size_t count = 0;

    for (size_t axis = 0; axis < layout->rank; axis++) {
        if (layout->sizes[axis] < 2)
            continue;
        uint64_t stride = dx_magnitude(layout->strides[axis]);
        size_t place = count++;
        for (; place > 0 && dx_magnitude(layout->strides[axes[place - 1]]) > stride; place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

/* Distances are unsigned: the one between two positions may pass INT64_MAX. */
static dx_status check_separate_axes(const dx_attempt *attempt, const dx_layout_buffer *layout,
                                     const size_t *axes, size_t count)
{
    uint64_t span = 0;

    for (size_t i = 0; i < count; i++) {
        uint64_t stride = dx_magnitude(layout->strides[axes[i]]);

        if (stride <= span)
            return dx_refuse(attempt, DX_ERROR_STRIDES,
                             "axis {a}, with stride {0}, interleaves or repeats positions", axes[i],
                             layout->strides[axes[i]], 0);
        span += stride * (uint64_t)(layout->sizes[axes[i]] - 1);
    }
    return DX_OK;
}

dx_status dx_locate_position(const dx_attempt *attempt, const dx_layout_buffer *layout,
                             int64_t position, dx_dims_buffer *coordinates)
{
    size_t axes[DX_MAX_RANK], count = sort_by_stride(layout, axes);
    int64_t found[DX_MAX_RANK] = {0};
    position_bounds bounds;

    DX_TRY(bound_positions(attempt, layout, &bounds));
    if (bounds.highest < bounds.lowest)
        return dx_refuse(attempt, DX_ERROR_RANGE, "it has no elements", DX_WHOLE_SHAPE, 0, 0);
    DX_TRY(check_separate_axes(attempt, layout, axes, count));
    if (position < bounds.lowest || position > bounds.highest)
        return dx_refuse(attempt, DX_ERROR_RANGE, "its positions run from {0} to {1}",
                         DX_WHOLE_SHAPE, bounds.lowest, bounds.highest);

    uint64_t rest = (uint64_t)position - (uint64_t)bounds.lowest;
    while (count-- > 0) {
        size_t axis = axes[count];
        uint64_t stride = dx_magnitude(layout->strides[axis]);
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): separate axes have no stride 0. */
        uint64_t steps = rest / stride;
        int64_t last = layout->sizes[axis] - 1;

        if (steps > (uint64_t)last)
            break;
        found[axis] = layout->strides[axis] < 0 ? last - (int64_t)steps : (int64_t)steps;
        rest %= stride;
    }
    if (rest != 0)
        return dx_refuse(attempt, DX_ERROR_RANGE, "it falls in a gap", DX_WHOLE_SHAPE, 0, 0);
    dx_store_dims((dx_dims){found, layout->rank}, coordinates);
    return DX_OK;
}

dx_status dx_layout_locate(dx_layout layout, int64_t position, dx_dims_buffer *coordinates,
                           dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "locate position {i} in {l}", &position, &layout);
    dx_layout_buffer loaded;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    return dx_locate_position(&attempt, &loaded, position, coordinates);
}

dx_status dx_layout_begin(dx_layout layout, dx_layout_cursor *cursor, dx_error *error)
{
    dx_layout_buffer loaded;

    cursor->has_ended = true;
    DX_TRY(dx_load_positions(&DX_ATTEMPT(error, "walk {l}", &layout), layout, &loaded));
    cursor->has_started = false;
    cursor->has_ended = dx_dims_is_empty(layout.sizes);
    cursor->position = loaded.offset;
    dx_store_layout(&loaded, &cursor->layout);
    memset(cursor->coordinates, 0, sizeof cursor->coordinates);
    return DX_OK;
}

/* Counts up like an odometer, and says whether there was a next element. */
static bool advance_cursor(dx_layout_cursor *cursor)
{
    const dx_layout_buffer *layout = &cursor->layout;

    for (size_t axis = layout->rank; axis-- > 0;) {
        int64_t *coordinate = &cursor->coordinates[axis];

        if (*coordinate + 1 < layout->sizes[axis]) {
            ++*coordinate;
            cursor->position += layout->strides[axis];
            return true;
        }
        cursor->position -= *coordinate * layout->strides[axis];
        *coordinate = 0;
    }
    return false;
}

bool dx_layout_next(dx_layout_cursor *cursor, int64_t *position)
{
    if (!cursor->has_ended && cursor->has_started)
        cursor->has_ended = !advance_cursor(cursor);
    if (cursor->has_ended)
        return false;
    cursor->has_started = true;
    *position = cursor->position;
    return true;
}
