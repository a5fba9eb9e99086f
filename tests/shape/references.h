/* The concrete counterpart of each shape function, or plain code where there is none. Each says
 * whether there is a result; an integer or a condition is a list of one. */
#ifndef TESTS_SHAPE_REFERENCES_H
#define TESTS_SHAPE_REFERENCES_H

#include "shape/problems.h"

static bool resolve(const problem *p, int index, size_t *axis)
{
    return dx_dims_resolve_axis(list_of(p, 0), p->axes.dims[index], axis, NULL) == DX_OK;
}

static dx_layout strided(const problem *p)
{
    return (dx_layout){list_of(p, 0), list_of(p, 1), 0};
}

/* The first list with strides of 0, which no view can overflow. */
static dx_layout unstrided(const problem *p)
{
    static const int64_t zeros[DX_MAX_RANK];
    return (dx_layout){list_of(p, 0), {zeros, p->lists[0].rank}, 0};
}

static bool copy_out(dx_status status, const int64_t *values, const size_t *rank,
                     dx_dims_buffer *result)
{
    for (size_t i = 0; status == DX_OK && i < *rank; i++)
        append(result, values[i]);
    return status == DX_OK;
}

static bool broadcast(const problem *p, dx_dims_buffer *result)
{
    return !dx_dims_broadcast(list_of(p, 0), list_of(p, 1), result, NULL) &&
           !dx_dims_broadcast(dx_dims_borrow(result), list_of(p, 2), result, NULL);
}

static bool reshape(const problem *p, dx_dims_buffer *result)
{
    return !dx_dims_reshape(list_of(p, 0), list_of(p, 2), result, NULL);
}

static bool permute(const problem *p, dx_dims_buffer *result)
{
    dx_layout_buffer view;
    dx_status status = dx_layout_permute(unstrided(p), dx_dims_borrow(&p->axes), &view, NULL);
    return copy_out(status, view.sizes, &view.rank, result);
}

static bool transpose(const problem *p, dx_dims_buffer *result)
{
    dx_layout_buffer view;
    dx_status status =
        dx_layout_swap_axes(unstrided(p), p->axes.dims[0], p->axes.dims[1], &view, NULL);
    return copy_out(status, view.sizes, &view.rank, result);
}

static bool squeeze(const problem *p, dx_dims_buffer *result)
{
    dx_layout_buffer view;
    size_t axis;
    dx_status status = dx_layout_at(unstrided(p), p->axes.dims[0], 0, &view, NULL);
    return copy_out(status, view.sizes, &view.rank, result) && resolve(p, 0, &axis) &&
           p->lists[0].dims[axis] == 1;
}

static bool unsqueeze(const problem *p, dx_dims_buffer *result)
{
    size_t place;

    if (dx_dims_resolve_insertion(list_of(p, 0), p->axes.dims[0], &place, NULL))
        return false;
    for (size_t i = 0; i <= p->lists[0].rank; i++)
        append(result, i == place ? 1 : p->lists[0].dims[i - (i > place)]);
    return true;
}

static bool flatten(const problem *given, dx_dims_buffer *result)
{
    problem p = *given;
    size_t first, last;

    if (p.lists[0].rank == 0)
        append(&p.lists[0], 1);
    if (!resolve(&p, 0, &first) || !resolve(&p, 1, &last) || first > last)
        return false;
    for (size_t i = 0; i < p.lists[0].rank; i++)
        if (i > first && i <= last)
            result->dims[first] *= p.lists[0].dims[i];
        else
            append(result, p.lists[0].dims[i]);
    return true;
}

static bool concat(const problem *p, dx_dims_buffer *result)
{
    size_t axis;

    if (!resolve(p, 0, &axis))
        return false;
    *result = p->lists[0];
    for (int list = 1; list < LISTS; list++) {
        dx_dims_buffer other = p->lists[list];
        result->dims[axis] += other.dims[axis];
        other.dims[axis] = result->dims[axis];
        if (!dx_dims_equal(dx_dims_borrow(&other), dx_dims_borrow(result)) ||
            dx_dims_check(list_of(p, list), NULL))
            return false;
    }
    return true;
}

static bool slice(const problem *p, dx_dims_buffer *result)
{
    const int64_t *ends = p->lists[1].dims;
    dx_layout_buffer view;
    dx_status status = dx_layout_select(unstrided(p), 0, ends[0], ends[1], ends[2], &view, NULL);
    return copy_out(status, view.sizes, &view.rank, result);
}

static bool reduce(const problem *p, dx_dims_buffer *result)
{
    size_t axes[DX_MAX_RANK];
    bool is_dropped[DX_MAX_RANK] = {false};

    if (dx_dims_resolve_axes(list_of(p, 0), dx_dims_borrow(&p->axes), axes, NULL))
        return false;
    for (size_t i = 0; i < p->axes.rank; i++)
        is_dropped[axes[i]] = true;
    for (size_t i = 0; i < p->lists[0].rank; i++)
        if (!is_dropped[i])
            append(result, p->lists[0].dims[i]);
    return true;
}

/* The batch axes of two stacks of matrices, broadcast. */
static bool broadcast_batches(dx_dims a, dx_dims b, dx_dims_buffer *result)
{
    a.rank = a.rank > 2 ? a.rank - 2 : 0;
    b.rank = b.rank > 2 ? b.rank - 2 : 0;
    return !dx_dims_broadcast(a, b, result, NULL);
}

static bool matmul(const problem *p, dx_dims_buffer *result)
{
    dx_dims a = list_of(p, 0), b = list_of(p, 1);

    if (a.rank == 0 || b.rank == 0 || dx_dims_check(a, NULL) || dx_dims_check(b, NULL) ||
        a.dims[a.rank - 1] != b.dims[b.rank > 1 ? b.rank - 2 : 0] ||
        !broadcast_batches(a, b, result))
        return false;
    if (a.rank > 1)
        append(result, a.dims[a.rank - 2]);
    if (b.rank > 1)
        append(result, b.dims[b.rank - 1]);
    return true;
}

/* Unlike matmul's, the inner sizes broadcast. */
static bool einsum(const problem *p, dx_dims_buffer *result)
{
    dx_dims a = list_of(p, 0), b = list_of(p, 1);
    dx_dims_buffer inner;

    if (a.rank < 2 || b.rank < 2 || dx_dims_check(a, NULL) || dx_dims_check(b, NULL) ||
        dx_dims_broadcast((dx_dims){a.dims + a.rank - 1, 1}, (dx_dims){b.dims + b.rank - 2, 1},
                          &inner, NULL) ||
        !broadcast_batches(a, b, result))
        return false;
    append(result, a.dims[a.rank - 2]);
    append(result, b.dims[b.rank - 1]);
    append(result, inner.dims[0]);
    return true;
}

static bool rearrange(const problem *p, dx_dims_buffer *result)
{
    dx_dims shape = list_of(p, 0);
    int64_t heads = p->lists[1].dims[0], rest;

    if (shape.rank == 0 || heads < 1 || dx_dims_check(shape, NULL) || shape.dims[0] % heads != 0 ||
        dx_dims_count((dx_dims){shape.dims + 1, shape.rank - 1}, &rest, NULL))
        return false;
    append(result, shape.dims[0] / heads * rest);
    append(result, heads);
    return true;
}

/* Counts the windows one by one. In ceil mode the last may overhang, if it starts on the input. */
static bool count_windows(const problem *p, bool is_ceil, dx_dims_buffer *result)
{
    const int64_t *v = p->lists[0].dims;
    int64_t size = v[0], kernel = v[1], stride = v[2], pad = v[3], dilation = v[4], count = 0;

    if (size < 0 || kernel < 1 || stride < 1 || pad < 0 || dilation < 1)
        return false;
    while (count * stride + dilation * (kernel - 1) < size + 2 * pad + (is_ceil ? stride - 1 : 0))
        count++;
    count -= is_ceil && (count - 1) * stride >= size + pad;
    append(result, count);
    return count >= 1;
}

static bool window(const problem *p, dx_dims_buffer *result)
{
    return count_windows(p, false, result);
}

static bool window_ceil(const problem *p, dx_dims_buffer *result)
{
    return count_windows(p, true, result);
}

static bool strides(const problem *p, dx_dims_buffer *result)
{
    return !dx_dims_row_major_strides(list_of(p, 0), result, NULL);
}

static bool keeps_rule(const problem *p, dx_layout_rule rule, dx_dims_buffer *result)
{
    dx_status status = dx_layout_check(strided(p), rule, NULL);

    append(result, status == DX_OK);
    return status == DX_OK || status == DX_ERROR_STRIDES;
}

static bool is_contiguous(const problem *p, dx_dims_buffer *result)
{
    return keeps_rule(p, DX_LAYOUT_CONTIGUOUS, result);
}

static bool is_fortran_contiguous(const problem *p, dx_dims_buffer *result)
{
    return keeps_rule(p, DX_LAYOUT_FORTRAN_CONTIGUOUS, result);
}

static bool is_pitched(const problem *p, dx_dims_buffer *result)
{
    return keeps_rule(p, DX_LAYOUT_PITCHED, result);
}

static bool view_strides(const problem *p, dx_dims_buffer *result)
{
    dx_layout_buffer view;
    dx_status status = dx_layout_view(strided(p), list_of(p, 2), &view, NULL);
    return copy_out(status, view.strides, &view.rank, result);
}

static bool offset(const problem *p, dx_dims_buffer *result)
{
    append(result, 0);
    for (size_t i = 0; i < p->lists[0].rank; i++)
        result->dims[0] += p->lists[0].dims[i] * p->lists[1].dims[i];
    return true;
}

static bool coordinates(const problem *p, dx_dims_buffer *result)
{
    return !dx_dims_coordinates(list_of(p, 0), p->lists[1].dims[0], result, NULL);
}

#endif
