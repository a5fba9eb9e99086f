/* Python's slices, and the steps that read a *run*: a slice of an input whose rank may be any.
 * Emitted C has these functions too: see base/arithmetic.h. */
#ifndef DX_BASE_SLICING_H
#define DX_BASE_SLICING_H

#include "base/arithmetic.h"
#include "base/operators.h"

/* `[start:stop:step]`. The step is not 0, and an open end is one that no length reaches. */
typedef struct dx_slicing {
    int64_t start, stop, step;
} dx_slicing;

#define DX_WHOLE_SLICING ((dx_slicing){0, INT64_MAX, 1})

/* The indices `first`, `first + step` and so on. */
typedef struct dx_indices {
    int64_t first, count, step;
} dx_indices;

/* An end as an index. Going backwards, it may be the one before the first. */
static inline int64_t dx_clamp_slice_end(int64_t end, int64_t length, bool is_backward)
{
    return end < 0 ? dx_greater(end + length, -is_backward) : dx_lesser(end, length - is_backward);
}

/* What a slicing takes from a list of this length. */
static inline dx_indices dx_indices_of(dx_slicing slicing, int64_t length)
{
    bool is_backward = slicing.step < 0;
    int64_t first = dx_clamp_slice_end(slicing.start, length, is_backward);
    int64_t stop = dx_clamp_slice_end(slicing.stop, length, is_backward);
    int64_t distance = is_backward ? first - stop : stop - first;

    if (distance <= 0)
        return (dx_indices){0, 0, 1};
    if (slicing.step == 1)
        return (dx_indices){first, distance, 1};
    int64_t count = 1 + (int64_t)((uint64_t)(distance - 1) / dx_magnitude(slicing.step));
    return (dx_indices){first, count, count > 1 ? slicing.step : 1};
}

/* The sizes of a run. */
typedef struct dx_run_sizes {
    const int64_t *dims;
    dx_indices indices;
} dx_run_sizes;

static inline dx_run_sizes dx_sizes_of_run(dx_dims input, dx_slicing slicing)
{
    return (dx_run_sizes){input.dims, dx_indices_of(slicing, (int64_t)input.rank)};
}

static inline int64_t dx_size_in_run(const dx_run_sizes *run, int64_t index)
{
    return run->dims[run->indices.first + index * run->indices.step];
}

static inline bool dx_are_same_sizes(const dx_run_sizes *a, const dx_run_sizes *b)
{
    if (a->indices.count != b->indices.count)
        return false;
    for (int64_t i = 0; i < a->indices.count; i++)
        if (dx_size_in_run(a, i) != dx_size_in_run(b, i))
            return false;
    return true;
}

/* 0 if any size is, however large the others are. */
static inline dx_status dx_multiply_run(const dx_run_sizes *run, int64_t *product)
{
    bool fits = true;

    *product = 1;
    for (int64_t i = 0; i < run->indices.count; i++) {
        int64_t size = dx_size_in_run(run, i);

        if (size == 0) {
            *product = 0;
            return DX_OK;
        }
        fits = fits && dx_checked_mul(*product, size, product);
    }
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

/* A step that takes runs, as dx_compute does numbers. For one, `b` is `a`. */
static inline dx_status dx_compute_on_runs(uint32_t opcode, const dx_run_sizes *a,
                                           const dx_run_sizes *b, int64_t *result)
{
    if (opcode == DX_OP_LIST_PRODUCT)
        return dx_multiply_run(a, result);
    if (opcode == DX_OP_LIST_EQ) {
        *result = dx_are_same_sizes(a, b);
        return DX_OK;
    }
    *result = a->indices.count > 0 ? dx_size_in_run(a, 0) : 0;
    for (int64_t i = 1; i < a->indices.count; i++) {
        int64_t size = dx_size_in_run(a, i);

        if (opcode == DX_OP_LIST_MAX)
            *result = dx_greater(*result, size);
        else if (opcode == DX_OP_LIST_MIN)
            *result = dx_lesser(*result, size);
        else if (!dx_checked_add(*result, size, result))
            return DX_ERROR_OVERFLOW;
    }
    return DX_OK;
}

#endif
