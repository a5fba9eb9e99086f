/* Shapes as wholes: checking, counting, comparing, broadcasting and reshaping them. */
#include "base/arithmetic.h"
#include "layout/steps.h"

dx_status dx_check_rank_limit(const dx_attempt *attempt, size_t rank)
{
    if (rank <= DX_MAX_RANK)
        return DX_OK;
    return dx_refuse(attempt, DX_ERROR_LIMIT, "rank {0} is past the limit of {1} (DX_MAX_RANK)",
                     DX_WHOLE_SHAPE, (int64_t)rank, DX_MAX_RANK);
}

dx_status dx_check_array(const dx_attempt *attempt, dx_dims array)
{
    DX_TRY(dx_check_rank_limit(attempt, array.rank));
    if (!array.dims && array.rank > 0)
        return dx_refuse(attempt, DX_ERROR_ARGUMENT, "an array of {0} values is NULL",
                         DX_WHOLE_SHAPE, (int64_t)array.rank, 0);
    return DX_OK;
}

dx_status dx_check_partial_sizes(const dx_attempt *attempt, dx_dims shape)
{
    DX_TRY(dx_check_array(attempt, shape));
    for (size_t axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] < DX_DYNAMIC)
            return dx_refuse(attempt, DX_ERROR_SHAPE, "axis {a} has the negative size {0}", axis,
                             shape.dims[axis], 0);
    return DX_OK;
}

/* The first axis from `start` that has this size, or the rank. */
static size_t find_size(dx_dims shape, size_t start, int64_t size)
{
    while (start < shape.rank && shape.dims[start] != size)
        start++;
    return start;
}

dx_status dx_check_sizes(const dx_attempt *attempt, dx_dims shape)
{
    DX_TRY(dx_check_partial_sizes(attempt, shape));

    size_t axis = find_size(shape, 0, DX_DYNAMIC);
    if (axis < shape.rank)
        return dx_refuse(attempt, DX_ERROR_DYNAMIC, "the size of axis {a} is not known", axis, 0,
                         0);
    return DX_OK;
}

void dx_store_dims(dx_dims dims, dx_dims_buffer *result)
{
    if (dims.rank > 0)
        memmove(result->dims, dims.dims, dims.rank * sizeof *dims.dims);
    result->rank = dims.rank;
}

dx_status dx_dims_check(dx_dims shape, dx_error *error)
{
    return dx_check_partial_sizes(&DX_ATTEMPT(error, "use {s} as a shape", &shape), shape);
}

bool dx_dims_is_dynamic(dx_dims shape)
{
    return find_size(shape, 0, DX_DYNAMIC) < shape.rank;
}

bool dx_dims_is_empty(dx_dims shape)
{
    return find_size(shape, 0, 0) < shape.rank;
}

dx_status dx_count_elements(const dx_attempt *attempt, dx_dims shape, int64_t *count)
{
    int64_t product;

    if (dx_checked_product(shape.dims, shape.rank, &product) != DX_OK)
        return dx_refuse(attempt, DX_ERROR_OVERFLOW, "an element count overflows int64_t",
                         DX_WHOLE_SHAPE, 0, 0);
    *count = product;
    return DX_OK;
}

dx_status dx_dims_count(dx_dims shape, int64_t *count, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "count the elements of {s}", &shape);

    DX_TRY(dx_check_sizes(&attempt, shape));
    return dx_count_elements(&attempt, shape, count);
}

dx_status dx_dims_bytes(dx_dims shape, int64_t element_size, int64_t *bytes, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "count the bytes of {s}", &shape);
    int64_t count = 0, product;

    if (element_size < 0)
        return dx_refuse(&attempt, DX_ERROR_ARGUMENT, "the element size {0} is negative",
                         DX_WHOLE_SHAPE, element_size, 0);
    DX_TRY(dx_check_sizes(&attempt, shape));
    DX_TRY(dx_count_elements(&attempt, shape, &count));
    if (!dx_checked_mul(count, element_size, &product))
        return dx_refuse(&attempt, DX_ERROR_OVERFLOW, "{0} elements of {1} bytes overflow int64_t",
                         DX_WHOLE_SHAPE, count, element_size);
    *bytes = product;
    return DX_OK;
}

dx_status dx_dims_read(dx_dims shape, int64_t *sizes, size_t rank, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "read the sizes of {s}", &shape);

    DX_TRY(dx_check_partial_sizes(&attempt, shape));
    if (shape.rank != rank)
        return dx_refuse(&attempt, DX_ERROR_RANK, "expected rank {0}, found rank {1}",
                         DX_WHOLE_SHAPE, (int64_t)rank, (int64_t)shape.rank);
    if (rank > 0)
        memmove(sizes, shape.dims, rank * sizeof *sizes);
    return DX_OK;
}

dx_status dx_dims_append(dx_dims shape, dx_dims more, dx_dims_buffer *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "append {s} to {s}", &more, &shape);
    dx_dims_buffer joined;

    DX_TRY(dx_check_partial_sizes(&attempt, shape));
    DX_TRY(dx_check_partial_sizes(&attempt, more));
    DX_TRY(dx_check_rank_limit(&attempt, shape.rank + more.rank));
    dx_store_dims(shape, &joined);
    for (size_t i = 0; i < more.rank; i++)
        joined.dims[joined.rank++] = more.dims[i];
    dx_store_dims(dx_dims_borrow(&joined), result);
    return DX_OK;
}

bool dx_dims_equal(dx_dims a, dx_dims b)
{
    return a.rank == b.rank && dx_dims_compare(a, b) == 0;
}

int dx_dims_compare(dx_dims a, dx_dims b)
{
    for (size_t i = 0; i < a.rank && i < b.rank; i++)
        if (a.dims[i] != b.dims[i])
            return a.dims[i] < b.dims[i] ? -1 : 1;
    return (a.rank > b.rank) - (a.rank < b.rank);
}

uint64_t dx_dims_hash(dx_dims dims)
{
    uint64_t hash = dx_mix(UINT64_MAX, dims.rank);

    for (size_t i = 0; i < dims.rank; i++)
        hash = dx_mix(hash, (uint64_t)dims.dims[i]);
    return hash;
}

/* The size on an axis of the shape padded with ones, at the front, to `rank`. */
static int64_t padded_size(dx_dims shape, size_t rank, size_t axis)
{
    size_t padding = rank - shape.rank;
    return axis < padding ? 1 : shape.dims[axis - padding];
}

dx_status dx_dims_broadcast(dx_dims a, dx_dims b, dx_dims_buffer *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "broadcast {s} with {s}", &a, &b);
    size_t rank = a.rank > b.rank ? a.rank : b.rank;
    int64_t sizes[DX_MAX_RANK];

    DX_TRY(dx_check_sizes(&attempt, a));
    DX_TRY(dx_check_sizes(&attempt, b));
    for (size_t axis = 0; axis < rank; axis++) {
        int64_t left = padded_size(a, rank, axis), right = padded_size(b, rank, axis);

        if (left != right && left != 1 && right != 1)
            return dx_refuse(&attempt, DX_ERROR_SHAPE, "axis {a} has sizes {0} and {1}", axis, left,
                             right);
        sizes[axis] = left == 1 ? right : left;
    }
    dx_store_dims((dx_dims){sizes, rank}, result);
    return DX_OK;
}

dx_status dx_solve_reshape(const dx_attempt *attempt, dx_dims shape, dx_dims target,
                           dx_dims_buffer *result)
{
    dx_dims_buffer solved;
    int64_t count = 0, rest = 0;

    DX_TRY(dx_check_partial_sizes(attempt, target));
    dx_store_dims(target, &solved);

    size_t hole = find_size(target, 0, -1), second_hole = find_size(target, hole + 1, -1);
    if (second_hole < target.rank)
        return dx_refuse(attempt, DX_ERROR_SHAPE, "only one size may be -1", second_hole, 0, 0);
    if (hole < target.rank)
        solved.dims[hole] = 1;
    DX_TRY(dx_count_elements(attempt, shape, &count));
    DX_TRY(dx_count_elements(attempt, dx_dims_borrow(&solved), &rest));

    if (hole == target.rank) {
        if (count != rest)
            return dx_refuse(attempt, DX_ERROR_SHAPE, "they have {0} and {1} elements",
                             DX_WHOLE_SHAPE, count, rest);
    } else if (rest == 0) {
        return dx_refuse(attempt, DX_ERROR_SHAPE, "the sizes beside the -1 multiply to 0", hole,
                         count, rest);
    } else if (dx_checked_exactdiv(count, rest, &solved.dims[hole]) != DX_OK) {
        return dx_refuse(attempt, DX_ERROR_SHAPE, "{0} elements do not divide by {1}", hole, count,
                         rest);
    }
    dx_store_dims(dx_dims_borrow(&solved), result);
    return DX_OK;
}

dx_status dx_dims_reshape(dx_dims shape, dx_dims target, dx_dims_buffer *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "reshape {s} to {n}", &shape, &target);

    DX_TRY(dx_check_sizes(&attempt, shape));
    return dx_solve_reshape(&attempt, shape, target, result);
}

dx_status dx_dense_strides(const dx_attempt *attempt, dx_dims shape, bool is_row_major,
                           int64_t *strides)
{
    int64_t stride = 1, inner_size = 1;

    for (size_t i = 0; i < shape.rank; i++) {
        size_t axis = is_row_major ? shape.rank - 1 - i : i;

        if (!dx_checked_mul(stride, inner_size, &stride))
            return dx_refuse(attempt, DX_ERROR_OVERFLOW, DX_STRIDE_OVERFLOWS, axis, 0, 0);
        strides[axis] = stride;
        inner_size = shape.dims[axis];
    }
    return DX_OK;
}

static dx_status store_dense_strides(dx_dims shape, bool is_row_major, dx_dims_buffer *result,
                                     dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "compute the strides of {s}", &shape);
    int64_t strides[DX_MAX_RANK];

    DX_TRY(dx_check_sizes(&attempt, shape));
    DX_TRY(dx_dense_strides(&attempt, shape, is_row_major, strides));
    dx_store_dims((dx_dims){strides, shape.rank}, result);
    return DX_OK;
}

dx_status dx_dims_row_major_strides(dx_dims shape, dx_dims_buffer *strides, dx_error *error)
{
    return store_dense_strides(shape, true, strides, error);
}

dx_status dx_dims_column_major_strides(dx_dims shape, dx_dims_buffer *strides, dx_error *error)
{
    return store_dense_strides(shape, false, strides, error);
}
