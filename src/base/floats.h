/*
 * Doubles, as integers. A double is held as its *ordinal*: the bits of its magnitude, negated if it
 * is negative. So both zeros are 0, and comparing, negating, `abs`, `min`, `max` and choosing are
 * those of integers, in programs and in the algebra alike. A single is held as the equal double.
 */
#ifndef DX_BASE_FLOATS_H
#define DX_BASE_FLOATS_H

#include "base/writer.h"

#define DX_LARGEST_ORDINAL INT64_C(0x7FEFFFFFFFFFFFFF)

/* The ordinal of 2**exponent, for a normal double. */
#define DX_ORDINAL_OF_POWER(exponent) ((int64_t)(1023 + (exponent)) << 52)

/* dx_compute for the steps of base/soft_float.h. */
dx_status dx_compute_on_floats(uint32_t opcode, int64_t a, int64_t b, int64_t *result);

/* Past DX_LARGEST_ORDINAL in magnitude if it is not finite. */
int64_t dx_ordinal_of(double value);
double dx_double_of(int64_t ordinal);

/* The magnitude is the result, which is odd or 0, times 2**exponent. */
uint64_t dx_odd_part(int64_t ordinal, int *exponent);

/* The ordinal nearest to a decimal such as `1_000.5e-3`, as dx_ordinal_of gives it. */
int64_t dx_read_ordinal(dx_text decimal);

/* Of the decimals that round to this single, the shortest. */
int64_t dx_shortest_for_single(int64_t ordinal);

/* Writes the shortest decimal that reads back the same, laid out as Python does. */
void dx_write_ordinal(dx_writer *writer, int64_t ordinal);

#endif
