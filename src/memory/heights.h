/*
 * A height in the arena at each sample, in units that make every sample's lower bound the same. The
 * loops are over 32-bit integers so that compilers vectorise them.
 */
#ifndef DX_MEMORY_HEIGHTS_H
#define DX_MEMORY_HEIGHTS_H

#include <dimexpr/memory.h>

typedef struct dx_heights {
    int32_t at[DX_PLAN_SAMPLES];
} dx_heights;

static inline int64_t dx_total_height(const dx_heights *heights)
{
    int64_t total = 0;

    for (int k = 0; k < DX_PLAN_SAMPLES; k++)
        total += heights->at[k];
    return total;
}

/* heights = max(heights, base + size). Says whether that changed any. */
static inline bool dx_raise_heights(dx_heights *restrict heights, const dx_heights *restrict base,
                                    const dx_heights *restrict size)
{
    int32_t changes = 0;

    for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
        int32_t end = base->at[k] + size->at[k];
        int32_t higher = end > heights->at[k] ? end : heights->at[k];
        changes |= higher ^ heights->at[k];
        heights->at[k] = higher;
    }
    return changes != 0;
}

#endif
