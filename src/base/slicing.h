/* Python's slices, and the steps that read a *run*: a slice of an input whose rank may be any. */
#ifndef DX_BASE_SLICING_H
#define DX_BASE_SLICING_H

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

/* What a slicing takes from a list of this length. */
dx_indices dx_indices_of(dx_slicing slicing, int64_t length);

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

/* A step that takes runs, as dx_compute does numbers. For one, `b` is `a`. */
dx_status dx_compute_on_runs(uint32_t opcode, const dx_run_sizes *a, const dx_run_sizes *b,
                             int64_t *result);

#endif
