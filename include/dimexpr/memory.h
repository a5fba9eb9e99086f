/*
 * Placing a graph's buffers in one arena, once for every size. The offsets are expressions, which
 * a host adds as outputs and compiles. Failures are as in scope.h.
 */
#ifndef DIMEXPR_MEMORY_H
#define DIMEXPR_MEMORY_H

#include <dimexpr/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The bytes of a dense tensor: a builder, as in expr.h. DX_ERROR_ARGUMENT for a negative
 * `element_size`. For packed elements, pass their bits, and take dx_ceildiv of the result by 8.
 */
DX_API dx_expr dx_shape_bytes(dx_context *cx, dx_expr shape, int64_t element_size);

/** Memory that is live from step `first` to step `last`, both included. */
typedef struct dx_buffer {
    dx_expr bytes;
    uint32_t first, last;
} dx_buffer;

/** That a size, such as a symbol or an axis, is usually from `low` to `high`, both included. */
typedef struct dx_typical_size {
    dx_expr size;
    int64_t low, high;
} dx_typical_size;

#define DX_DEFAULT_ALIGNMENT 64

/** Zeroed options, or NULL, are the defaults. */
typedef struct dx_plan_options {
    int64_t alignment;              /* of each offset and of the arena; 0 is the default */
    const dx_typical_size *typical; /* where the arena should be tight; it is right at any size */
    size_t typical_count;
    int64_t reserved[4];
} dx_plan_options;

/**
 * Writes an offset for each buffer, and returns the bytes of the arena. At all sizes where that has
 * a value, buffers that are live at the same step do not overlap, and each ends inside the arena.
 * The same scope and buffers give the same plan on every machine.
 *
 * A buffer whose bytes depend on data gets room for their dx_upper_bound, so no result depends on
 * data. If there is no bound it gets no place: its offset is an invalid handle, with no error.
 *
 * The scope gains the requirement that no buffer's bytes are negative, unless that is proved.
 * DX_ERROR_ARGUMENT if a buffer's `last` is before its `first`, and DX_ERROR_LIMIT past
 * DX_MAX_BUFFERS. On any failure `offsets` is not written.
 */
DX_API dx_expr dx_plan_memory(dx_scope *scope, const dx_buffer *buffers, size_t count,
                              const dx_plan_options *options, dx_expr *offsets);

/** How many sets of sizes a plan is tuned on: small, large and lopsided ones. */
#define DX_PLAN_SAMPLES 32

/** A step at which, for some sizes, the most bytes are live. */
typedef struct dx_peak {
    dx_expr bytes; /* the sum of the room that dx_plan_memory gives the live buffers */
    uint32_t step;
    uint32_t sample_count; /* of the samples at which it has the most, and no earlier peak has */
} dx_peak;

/**
 * Finds a few steps that between them have the most live bytes at every sample, the most frequent
 * first. No arena is smaller than the greatest of their `bytes`. That is the exact peak at the
 * samples; at other sizes, another step may have more.
 *
 * Writes as many as fit in `capacity`, and returns how many there are: at most DX_PLAN_SAMPLES, and
 * 0 on failure or if no buffer has a place. The rest is as in dx_plan_memory.
 */
DX_API size_t dx_find_peaks(dx_scope *scope, const dx_buffer *buffers, size_t count,
                            const dx_plan_options *options, dx_peak *peaks, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
