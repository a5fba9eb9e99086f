/* Seeded random numbers, the same on every machine. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    bits = (bits ^ (bits >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    return bits ^ (bits >> 32);
}

/* From `low` to `high`, both included. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high)
{
    return low + (int64_t)(random_bits(state) % (uint64_t)(high - low + 1));
}

#endif
