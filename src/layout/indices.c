/* What points into a shape: axes, coordinates and row-major indices. */
#include "base/arithmetic.h"
#include "layout/steps.h"

/* One of `count` places, from the end if it is negative. */
static dx_status resolve_place(const dx_attempt *attempt, size_t rank, size_t count, int64_t place,
                               size_t *resolved)
{
    int64_t end = (int64_t)count;

    if (place < -end || place >= end)
        return dx_refuse(attempt, DX_ERROR_AXIS, "axis {0} is out of range for rank {1}",
                         DX_WHOLE_SHAPE, place, (int64_t)rank);
    *resolved = (size_t)(place < 0 ? place + end : place);
    return DX_OK;
}

dx_status dx_resolve_axis(const dx_attempt *attempt, size_t rank, int64_t axis, size_t *resolved)
{
    return resolve_place(attempt, rank, rank, axis, resolved);
}

dx_status dx_resolve_axes(const dx_attempt *attempt, size_t rank, dx_dims axes, size_t *resolved)
{
    size_t found[DX_MAX_RANK];
    uint64_t seen = 0;

    DX_TRY(dx_check_array(attempt, axes));
    for (size_t i = 0; i < axes.rank; i++) {
        size_t axis = 0;

        DX_TRY(dx_resolve_axis(attempt, rank, axes.dims[i], &axis));
        if (seen & dx_axis_bit(axis))
            return dx_refuse(attempt, DX_ERROR_AXIS, "axis {a} is repeated", axis, 0, 0);
        seen |= dx_axis_bit(axis);
        found[i] = axis;
    }
    if (axes.rank > 0)
        memcpy(resolved, found, axes.rank * sizeof *found);
    return DX_OK;
}

dx_status dx_dims_resolve_axis(dx_dims shape, int64_t axis, size_t *resolved, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "resolve an axis of {s}", &shape);

    DX_TRY(dx_check_partial_sizes(&attempt, shape));
    return dx_resolve_axis(&attempt, shape.rank, axis, resolved);
}

dx_status dx_dims_resolve_insertion(dx_dims shape, int64_t axis, size_t *resolved, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "insert an axis in {s}", &shape);

    DX_TRY(dx_check_partial_sizes(&attempt, shape));
    return resolve_place(&attempt, shape.rank, shape.rank + 1, axis, resolved);
}

dx_status dx_dims_resolve_axes(dx_dims shape, dx_dims axes, size_t *resolved, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "resolve the axes {n} of {s}", &axes, &shape);

    DX_TRY(dx_check_partial_sizes(&attempt, shape));
    return dx_resolve_axes(&attempt, shape.rank, axes, resolved);
}

dx_status dx_check_coordinate(const dx_attempt *attempt, size_t axis, int64_t coordinate,
                              int64_t size)
{
    if (coordinate >= 0 && coordinate < size)
        return DX_OK;
    return dx_refuse(attempt, DX_ERROR_RANGE, "coordinate {0} is outside axis {a}, of size {1}",
                     axis, coordinate, size);
}

dx_status dx_check_coordinates(const dx_attempt *attempt, dx_dims shape, dx_dims coordinates)
{
    DX_TRY(dx_check_array(attempt, coordinates));
    if (coordinates.rank != shape.rank)
        return dx_refuse(attempt, DX_ERROR_RANK, "expected {0} coordinates, found {1}",
                         DX_WHOLE_SHAPE, (int64_t)shape.rank, (int64_t)coordinates.rank);
    for (size_t axis = 0; axis < shape.rank; axis++)
        DX_TRY(dx_check_coordinate(attempt, axis, coordinates.dims[axis], shape.dims[axis]));
    return DX_OK;
}

dx_status dx_join_index(const dx_attempt *attempt, dx_dims shape, dx_dims coordinates,
                        int64_t *index)
{
    int64_t sum = 0;

    DX_TRY(dx_check_coordinates(attempt, shape, coordinates));
    for (size_t axis = 0; axis < shape.rank; axis++)
        if (!dx_checked_mul(sum, shape.dims[axis], &sum) ||
            !dx_checked_add(sum, coordinates.dims[axis], &sum))
            return dx_refuse(attempt, DX_ERROR_OVERFLOW, "the index overflows int64_t", axis, 0, 0);
    *index = sum;
    return DX_OK;
}

dx_status dx_split_index(const dx_attempt *attempt, dx_dims shape, int64_t index,
                         dx_dims_buffer *coordinates)
{
    int64_t count;

    if (index < 0)
        return dx_refuse(attempt, DX_ERROR_RANGE, "index {0} is negative", DX_WHOLE_SHAPE, index,
                         0);
    /* A count that overflows is above every index. */
    if (dx_checked_product(shape.dims, shape.rank, &count) == DX_OK && index >= count)
        return dx_refuse(attempt, DX_ERROR_RANGE, "index {0} is not below the element count, {1}",
                         DX_WHOLE_SHAPE, index, count);

    int64_t digits[DX_MAX_RANK];
    for (size_t axis = shape.rank; axis-- > 0;) {
        digits[axis] = index % shape.dims[axis];
        index /= shape.dims[axis];
    }
    dx_store_dims((dx_dims){digits, shape.rank}, coordinates);
    return DX_OK;
}

dx_status dx_dims_index(dx_dims shape, dx_dims coordinates, int64_t *index, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "find the index of {n} in {s}", &coordinates, &shape);

    DX_TRY(dx_check_sizes(&attempt, shape));
    return dx_join_index(&attempt, shape, coordinates, index);
}

dx_status dx_dims_coordinates(dx_dims shape, int64_t index, dx_dims_buffer *coordinates,
                              dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "find coordinates in {s}", &shape);

    DX_TRY(dx_check_sizes(&attempt, shape));
    return dx_split_index(&attempt, shape, index, coordinates);
}
