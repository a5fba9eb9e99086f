/* Seeded random numbers, the same on every machine. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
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

/* Below 2**bits, for up to 63, of any length alike, and often just below a power of two. */
static inline int64_t random_magnitude(uint64_t *state, int bits, bool is_signed)
{
    int64_t length = random_between(state, 0, 3) ? random_between(state, 0, bits) : bits;
    uint64_t most = (UINT64_C(1) << length) - 1, drawn = random_bits(state);
    int64_t value = (int64_t)(most ^ (drawn & most & (random_between(state, 0, 3) ? most : 3)));

    return is_signed && random_between(state, 0, 1) ? -1 - value : value;
}

#endif
