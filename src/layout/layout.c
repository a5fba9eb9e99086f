/* Layouts as wholes: loading and comparing them, and the rules for their strides. */
#include "base/arithmetic.h"
#include "layout/steps.h"

dx_status dx_load_layout(const dx_attempt *attempt, dx_layout layout, dx_layout_buffer *loaded)
{
    size_t rank = layout.sizes.rank, bytes = rank * sizeof(int64_t);

    loaded->rank = 0;
    loaded->offset = layout.offset;
    DX_TRY(dx_check_sizes(attempt, layout.sizes));
    if (layout.strides.dims && layout.strides.rank != rank)
        return dx_refuse(attempt, DX_ERROR_RANK, "the sizes have rank {0} and the strides rank {1}",
                         DX_WHOLE_SHAPE, (int64_t)rank, (int64_t)layout.strides.rank);
    if (rank == 0)
        return DX_OK;
    loaded->rank = rank;
    memcpy(loaded->sizes, layout.sizes.dims, bytes);
    if (!layout.strides.dims)
        return dx_dense_strides(attempt, layout.sizes, true, loaded->strides);
    memcpy(loaded->strides, layout.strides.dims, bytes);
    return DX_OK;
}

void dx_store_layout(const dx_layout_buffer *loaded, dx_layout_buffer *result)
{
    result->rank = loaded->rank;
    result->offset = loaded->offset;
    memcpy(result->sizes, loaded->sizes, loaded->rank * sizeof(int64_t));
    memcpy(result->strides, loaded->strides, loaded->rank * sizeof(int64_t));
}

dx_status dx_layout_copy(dx_layout layout, dx_layout_buffer *result, dx_error *error)
{
    dx_layout_buffer loaded;

    DX_TRY(dx_load_layout(&DX_ATTEMPT(error, "use {l} as a layout", &layout), layout, &loaded));
    dx_store_layout(&loaded, result);
    return DX_OK;
}

/* Null strides written out in `room`. Sizes that have no row-major strides get none. */
static dx_dims explicit_strides(dx_layout layout, dx_dims_buffer *room)
{
    if (layout.strides.dims)
        return layout.strides;
    room->rank = 0;
    (void)dx_dims_row_major_strides(layout.sizes, room, NULL);
    return dx_dims_borrow(room);
}

bool dx_layout_equal(dx_layout a, dx_layout b)
{
    return dx_layout_compare(a, b) == 0;
}

int dx_layout_compare(dx_layout a, dx_layout b)
{
    dx_dims_buffer room_a, room_b;
    int order = dx_dims_compare(a.sizes, b.sizes);

    if (order == 0)
        order = dx_dims_compare(explicit_strides(a, &room_a), explicit_strides(b, &room_b));
    return order != 0 ? order : (a.offset > b.offset) - (a.offset < b.offset);
}

uint64_t dx_layout_hash(dx_layout layout)
{
    dx_dims_buffer room;
    uint64_t hash = dx_mix(dx_dims_hash(layout.sizes), (uint64_t)layout.offset);

    return dx_mix(hash, dx_dims_hash(explicit_strides(layout, &room)));
}

/* The axis's stride must be `inner_stride * inner_size`. */
static dx_status expect_stride(const dx_attempt *attempt, const dx_layout_buffer *layout,
                               size_t axis, int64_t inner_stride, int64_t inner_size)
{
    int64_t stride = layout->strides[axis], expected;

    if (!dx_checked_mul(inner_stride, inner_size, &expected))
        return dx_refuse(attempt, DX_ERROR_STRIDES,
                         "axis {a} has stride {0}, and would need one past int64_t", axis, stride,
                         0);
    if (stride != expected)
        return dx_refuse(attempt, DX_ERROR_STRIDES, "axis {a} has stride {0}, not {1}", axis,
                         stride, expected);
    return DX_OK;
}

static dx_status check_contiguous(const dx_attempt *attempt, const dx_layout_buffer *layout,
                                  bool is_row_major)
{
    int64_t inner_stride = 1, inner_size = 1;

    if (dx_dims_is_empty(dx_layout_borrow(layout).sizes))
        return DX_OK;
    for (size_t i = 0; i < layout->rank; i++) {
        size_t axis = is_row_major ? layout->rank - 1 - i : i;

        if (layout->sizes[axis] == 1)
            continue;
        DX_TRY(expect_stride(attempt, layout, axis, inner_stride, inner_size));
        inner_stride = layout->strides[axis];
        inner_size = layout->sizes[axis];
    }
    return DX_OK;
}

/* Each axis before `end` must nest. */
static dx_status check_nesting(const dx_attempt *attempt, const dx_layout_buffer *layout,
                               size_t end)
{
    for (size_t next = end; next > 0; next--)
        DX_TRY(
            expect_stride(attempt, layout, next - 1, layout->strides[next], layout->sizes[next]));
    return DX_OK;
}

static dx_status check_pitch(const dx_attempt *attempt, const dx_layout_buffer *layout)
{
    size_t last = layout->rank - 1;

    if (last == 0)
        return DX_OK;
    for (size_t axis = 0; axis < last; axis++)
        if (layout->strides[axis] == 0)
            return dx_refuse(attempt, DX_ERROR_STRIDES, "axis {a} has stride 0", axis, 0, 0);
    if (layout->strides[last - 1] < layout->sizes[last])
        return dx_refuse(attempt, DX_ERROR_STRIDES,
                         "axis {a} has stride {0}, less than a row of {1}", last - 1,
                         layout->strides[last - 1], layout->sizes[last]);
    return check_nesting(attempt, layout, last - 1);
}

static dx_status check_layout_rule(const dx_attempt *attempt, const dx_layout_buffer *layout,
                                   dx_layout_rule rule)
{
    if (rule == DX_LAYOUT_CONTIGUOUS || rule == DX_LAYOUT_FORTRAN_CONTIGUOUS)
        return check_contiguous(attempt, layout, rule == DX_LAYOUT_CONTIGUOUS);

    size_t least_rank = rule == DX_LAYOUT_MERGEABLE ? 2 : 1;
    if (layout->rank < least_rank)
        return dx_refuse(attempt, DX_ERROR_UNSUPPORTED_RANK,
                         "rank {0} is unsupported; the least is {1}", DX_WHOLE_SHAPE,
                         (int64_t)layout->rank, (int64_t)least_rank);

    size_t last = layout->rank - 1;
    if (rule != DX_LAYOUT_MERGEABLE)
        DX_TRY(expect_stride(attempt, layout, last, 1, 1));
    return rule == DX_LAYOUT_PITCHED ? check_pitch(attempt, layout)
                                     : check_nesting(attempt, layout, last);
}

dx_status dx_layout_check(dx_layout layout, dx_layout_rule rule, dx_error *error)
{
    static const char actions[][32] = {
        [DX_LAYOUT_CONTIGUOUS] = "treat {l} as contiguous",
        [DX_LAYOUT_FORTRAN_CONTIGUOUS] = "treat {l} as Fortran-contiguous",
        [DX_LAYOUT_STRICTLY_ROW_MAJOR] = "treat {l} as strictly row-major",
        [DX_LAYOUT_PITCHED] = "treat {l} as pitched",
        [DX_LAYOUT_MERGEABLE] = "merge the axes of {l}",
    };
    dx_layout_buffer loaded;

    if (rule < DX_LAYOUT_CONTIGUOUS || rule > DX_LAYOUT_MERGEABLE)
        return dx_refuse(&DX_ATTEMPT(error, "check {l}", &layout), DX_ERROR_ARGUMENT,
                         "there is no rule {0}", DX_WHOLE_SHAPE, rule, 0);

    dx_attempt attempt = DX_ATTEMPT(error, actions[rule], &layout);
    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    return check_layout_rule(&attempt, &loaded, rule);
}
