/* Other layouts of the same memory. */
#include "base/arithmetic.h"
#include "layout/steps.h"

static void move_axis(const dx_layout_buffer *from, size_t axis, dx_layout_buffer *to, size_t place)
{
    to->sizes[place] = from->sizes[axis];
    to->strides[place] = from->strides[axis];
}

/* `result` is other storage than `layout`. */
static void store_swapped(const dx_layout_buffer *layout, size_t a, size_t b,
                          dx_layout_buffer *result)
{
    dx_store_layout(layout, result);
    move_axis(layout, a, result, b);
    move_axis(layout, b, result, a);
}

dx_status dx_layout_transpose(dx_layout layout, dx_layout_buffer *result, dx_error *error)
{
    dx_layout_buffer loaded;

    DX_TRY(dx_load_layout(&DX_ATTEMPT(error, "transpose {l}", &layout), layout, &loaded));
    if (loaded.rank < 2)
        dx_store_layout(&loaded, result);
    else
        store_swapped(&loaded, loaded.rank - 2, loaded.rank - 1, result);
    return DX_OK;
}

dx_status dx_layout_swap_axes(dx_layout layout, int64_t a, int64_t b, dx_layout_buffer *result,
                              dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "swap axes of {l}", &layout);
    dx_layout_buffer loaded;
    size_t first, second;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    DX_TRY(dx_resolve_axis(&attempt, loaded.rank, a, &first));
    DX_TRY(dx_resolve_axis(&attempt, loaded.rank, b, &second));
    store_swapped(&loaded, first, second, result);
    return DX_OK;
}

dx_status dx_layout_permute(dx_layout layout, dx_dims axes, dx_layout_buffer *result,
                            dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "permute {l} by {n}", &layout, &axes);
    dx_layout_buffer loaded;
    size_t order[DX_MAX_RANK];

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    if (axes.rank != loaded.rank)
        return dx_refuse(&attempt, DX_ERROR_RANK, "expected {0} axes, found {1}", DX_WHOLE_SHAPE,
                         (int64_t)loaded.rank, (int64_t)axes.rank);
    DX_TRY(dx_resolve_axes(&attempt, loaded.rank, axes, order));
    dx_store_layout(&loaded, result);
    for (size_t place = 0; place < loaded.rank; place++)
        move_axis(&loaded, order[place], result, place);
    return DX_OK;
}

/* Starts a view of these sizes, with every stride 0. */
static void begin_view(dx_dims sizes, int64_t offset, dx_layout_buffer *view)
{
    view->rank = sizes.rank;
    view->offset = offset;
    for (size_t axis = 0; axis < sizes.rank; axis++) {
        view->sizes[axis] = sizes.dims[axis];
        view->strides[axis] = 0;
    }
}

dx_status dx_layout_broadcast(dx_layout layout, dx_dims target, dx_layout_buffer *result,
                              dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "broadcast {l} to {s}", &layout, &target);
    dx_layout_buffer loaded, view;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    DX_TRY(dx_check_sizes(&attempt, target));
    if (target.rank < loaded.rank)
        return dx_refuse(&attempt, DX_ERROR_RANK, "rank {0} cannot shrink to {1}", DX_WHOLE_SHAPE,
                         (int64_t)loaded.rank, (int64_t)target.rank);
    begin_view(target, loaded.offset, &view);
    for (size_t axis = 0; axis < loaded.rank; axis++) {
        size_t place = target.rank - loaded.rank + axis;

        if (loaded.sizes[axis] == target.dims[place])
            move_axis(&loaded, axis, &view, place);
        else if (loaded.sizes[axis] != 1)
            return dx_refuse(&attempt, DX_ERROR_SHAPE, "axis {a} has sizes {0} and {1}", place,
                             loaded.sizes[axis], target.dims[place]);
    }
    dx_store_layout(&view, result);
    return DX_OK;
}

static bool is_stride_product(int64_t stride, int64_t inner_stride, int64_t inner_size)
{
    int64_t product;
    return dx_checked_mul(inner_stride, inner_size, &product) && product == stride;
}

/* With no two elements to keep apart any strides would do. PyTorch's count a size 0 as 1. */
static dx_status choose_free_strides(const dx_attempt *attempt, dx_layout_buffer *view)
{
    int64_t sizes[DX_MAX_RANK];

    for (size_t axis = 0; axis < view->rank; axis++)
        sizes[axis] = dx_greater(view->sizes[axis], 1);
    return dx_dense_strides(attempt, (dx_dims){sizes, view->rank}, true, view->strides);
}

/*
 * From the right, cuts the layout into runs of evenly spaced elements, and
 * deals each run out to whole axes of the view. An axis that would straddle two
 * runs needs a copy. No product of sizes passes the element count, which fits.
 */
static dx_status deal_strides(const dx_attempt *attempt, const dx_layout_buffer *layout,
                              dx_layout_buffer *view)
{
    size_t place = view->rank;

    for (size_t axis = layout->rank; axis-- > 0;) {
        int64_t spacing = layout->strides[axis], run = layout->sizes[axis], dealt = 1;

        while (axis > 0 && (layout->sizes[axis - 1] == 1 ||
                            is_stride_product(layout->strides[axis - 1], spacing, run)))
            run *= layout->sizes[--axis];
        while (place > 0 && (dealt < run || view->sizes[place - 1] == 1)) {
            place--;
            if (!dx_checked_mul(dealt, spacing, &view->strides[place]))
                return dx_refuse(attempt, DX_ERROR_OVERFLOW, DX_STRIDE_OVERFLOWS, place, 0, 0);
            dealt *= view->sizes[place];
        }
        if (dealt != run)
            return dx_refuse(attempt, DX_ERROR_STRIDES,
                             "a copy is needed, as new axis {a} would not be evenly spaced", place,
                             0, 0);
    }
    return DX_OK;
}

dx_status dx_layout_view(dx_layout layout, dx_dims target, dx_layout_buffer *result,
                         dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "view {l} as {n}", &layout, &target);
    dx_layout_buffer loaded, view;
    dx_dims_buffer solved;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    DX_TRY(dx_solve_reshape(&attempt, layout.sizes, target, &solved));
    begin_view(dx_dims_borrow(&solved), loaded.offset, &view);
    if (loaded.rank > 0 && !dx_dims_is_empty(layout.sizes))
        DX_TRY(deal_strides(&attempt, &loaded, &view));
    else if (dx_dims_equal(layout.sizes, dx_dims_borrow(&solved)))
        dx_store_layout(&loaded, &view);
    else
        DX_TRY(choose_free_strides(&attempt, &view));
    dx_store_layout(&view, result);
    return DX_OK;
}

dx_status dx_layout_merge(dx_layout layout, dx_layout_buffer *result, dx_error *error)
{
    DX_TRY(dx_layout_check(layout, DX_LAYOUT_MERGEABLE, error));
    return dx_layout_coalesce(layout, result, error);
}

dx_status dx_layout_coalesce(dx_layout layout, dx_layout_buffer *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "merge the axes of {l}", &layout);
    dx_layout_buffer loaded;
    size_t first = 0;
    uint64_t merged = 0;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    for (size_t axis = 0, next = 1; axis < loaded.rank; axis++, next++) {
        if (next < loaded.rank &&
            is_stride_product(loaded.strides[axis], loaded.strides[next], loaded.sizes[next])) {
            merged |= dx_axis_bit(axis);
            continue;
        }
        dx_dims run = {loaded.sizes + first, next - first};
        DX_TRY(dx_count_elements(&attempt, run, &loaded.sizes[axis]));
        first = next;
    }
    dx_drop_axes(&loaded, merged);
    dx_store_layout(&loaded, result);
    return DX_OK;
}

void dx_drop_axes(dx_layout_buffer *layout, uint64_t axes)
{
    size_t kept = 0;

    for (size_t axis = 0; axis < layout->rank; axis++)
        if (!(axes & dx_axis_bit(axis)))
            move_axis(layout, axis, layout, kept++);
    layout->rank = kept;
}

dx_status dx_fix_axis(const dx_attempt *attempt, dx_layout_buffer *layout, size_t axis,
                      int64_t coordinate)
{
    int64_t distance;

    DX_TRY(dx_check_coordinate(attempt, axis, coordinate, layout->sizes[axis]));
    if (!dx_checked_mul(coordinate, layout->strides[axis], &distance) ||
        !dx_checked_add(layout->offset, distance, &layout->offset))
        return dx_refuse(attempt, DX_ERROR_OVERFLOW,
                         "the offset of coordinate {0} on axis {a} overflows int64_t", axis,
                         coordinate, 0);
    return DX_OK;
}

dx_status dx_layout_at(dx_layout layout, int64_t axis, int64_t coordinate, dx_layout_buffer *result,
                       dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "fix an axis of {l}", &layout);
    dx_layout_buffer loaded;
    size_t resolved;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    DX_TRY(dx_resolve_axis(&attempt, loaded.rank, axis, &resolved));
    DX_TRY(dx_fix_axis(&attempt, &loaded, resolved, coordinate));
    dx_drop_axes(&loaded, dx_axis_bit(resolved));
    dx_store_layout(&loaded, result);
    return DX_OK;
}

/* Python's: within 0 to `size` going forward, and one lower going backward. */
static int64_t clamp_slice_end(int64_t end, int64_t size, bool is_backward)
{
    return end < 0 ? dx_greater(end + size, -(int64_t)is_backward)
                   : dx_lesser(end, size - is_backward);
}

dx_status dx_slice_axis(const dx_attempt *attempt, dx_layout_buffer *layout, size_t axis,
                        dx_axis_slice slice)
{
    if (slice.step == 0)
        return dx_refuse(attempt, DX_ERROR_DOMAIN, "the step on axis {a} is 0", axis, 0, 0);

    int64_t start = clamp_slice_end(slice.start, layout->sizes[axis], slice.step < 0);
    int64_t stop = clamp_slice_end(slice.stop, layout->sizes[axis], slice.step < 0);
    int64_t size = dx_greater(dx_ceil_quotient(stop - start, slice.step), 0), stride;

    if (size > 0)
        DX_TRY(dx_fix_axis(attempt, layout, axis, start));
    layout->sizes[axis] = size;
    /* With fewer than two elements the stride is never used, so a huge step is no fault. */
    if (dx_checked_mul(layout->strides[axis], slice.step, &stride))
        layout->strides[axis] = stride;
    else if (size > 1)
        return dx_refuse(attempt, DX_ERROR_OVERFLOW, DX_STRIDE_OVERFLOWS, axis, 0, 0);
    return DX_OK;
}

dx_status dx_layout_select(dx_layout layout, int64_t axis, int64_t start, int64_t stop,
                           int64_t step, dx_layout_buffer *result, dx_error *error)
{
    dx_attempt attempt = DX_ATTEMPT(error, "select from {l}", &layout);
    dx_layout_buffer loaded;
    size_t resolved;

    DX_TRY(dx_load_layout(&attempt, layout, &loaded));
    DX_TRY(dx_resolve_axis(&attempt, loaded.rank, axis, &resolved));
    DX_TRY(dx_slice_axis(&attempt, &loaded, resolved, (dx_axis_slice){start, stop, step}));
    dx_store_layout(&loaded, result);
    return DX_OK;
}
