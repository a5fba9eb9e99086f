/*
 * A float holds small integers exactly, and so their sums, products and halves. Where the ranges
 * show that no step of a formula rounds, it is ordinary arithmetic.
 */
#ifndef DX_FORM_EXACT_FLOATS_H
#define DX_FORM_EXACT_FLOATS_H

#include "form/operations.h"

/* Every integer up to this magnitude is a single. */
#define DX_LARGEST_PLAIN_SINGLE (INT64_C(1) << 24)

/* `floor(x)` or its like in integers, or NULL. */
const dx_polynomial *dx_round_exactly(dx_workspace *workspace, dx_kind kind,
                                      const dx_polynomial *x);

/* Replaces two doubles by integers that compare as they do, if it can. */
void dx_compare_as_integers(dx_workspace *workspace, const dx_polynomial **a,
                            const dx_polynomial **b);

/* The `n` of an atom such as `trunc(float32(n))`, or NULL. */
const dx_polynomial *dx_converted_integer(const dx_atom *atom);

#endif
