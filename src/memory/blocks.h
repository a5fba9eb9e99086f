/*
 * A host's buffers as the planner sees them.
 *
 * A *block* is a buffer that needs a place. Its lifetime is counted in *moments*: the steps at
 * which a block has just been born and one is about to die. Only those can be a peak, and two
 * blocks *meet*, at a step, just if they share a moment.
 */
#ifndef DX_MEMORY_BLOCKS_H
#define DX_MEMORY_BLOCKS_H

#include <dimexpr/memory.h>

#include "scope/scope.h"

typedef struct dx_block {
    uint32_t first, last; /* moments */
    uint32_t size;        /* an index in `sizes` */
    uint32_t buffer;      /* the host's index */
} dx_block;

/* One of the distinct sizes of the blocks. */
typedef struct dx_block_size {
    dx_id bytes;                 /* aligned, never negative, and free of data */
    int64_t at[DX_PLAN_SAMPLES]; /* small enough that those of all blocks can be added */
} dx_block_size;

typedef struct dx_planning {
    dx_scope *scope;
    dx_arena arena;
    dx_id *room; /* for each buffer, the bytes that it gets, or 0 if they have no bound */
    DX_VECTOR(dx_block) blocks; /* in the order of their births */
    DX_VECTOR(dx_block_size) sizes;
    DX_VECTOR(uint32_t) steps; /* of each moment */
} dx_planning;

/* Checks the host's arguments, and finds the blocks and their sizes at the samples. The scope must
 * be inside a call. Says whether it went well; either way the caller frees the arena. */
bool dx_read_buffers(dx_planning *planning, dx_scope *scope, const dx_buffer *buffers, size_t count,
                     const dx_plan_options *options, const char *caller);

typedef struct dx_sample_totals {
    int64_t at[DX_PLAN_SAMPLES];
} dx_sample_totals;

/* The live bytes at each moment, and in `most` the greatest of them. NULL on failure. */
dx_sample_totals *dx_live_totals(dx_planning *planning, dx_sample_totals *most);

/* Sorting by these leaves no ties, so every C library gives the same order. */
typedef struct dx_sort_key {
    int64_t key;
    uint32_t index;
} dx_sort_key;

void dx_sort_keys(dx_sort_key *keys, size_t count);

#endif
