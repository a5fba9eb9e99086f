/* The sizes that a plan is tuned on. They bear only on how tight it is. */
#ifndef DX_MEMORY_SAMPLES_H
#define DX_MEMORY_SAMPLES_H

#include "memory/blocks.h"

/* Gives each of the planning's sizes its values: at points that the scope accepts, if any is found,
 * and with the typical sizes in their ranges, if that fits too. */
void dx_sample_sizes(dx_planning *planning, const dx_typical_size *typical, size_t typical_count);

/* The next of a seeded series, below `count`. */
static inline uint32_t dx_draw_below(uint64_t *seed, uint32_t count)
{
    return (uint32_t)((dx_mix(dx_mix(1, ++*seed), 0) >> 32) * count >> 32);
}

#endif
