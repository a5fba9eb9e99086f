/*
 * Declining rewrites that could overflow. A form is equal to its node over the unbounded integers,
 * but another spelling of it has other steps, and one of those may not fit where all the node's
 * did.
 */
#ifndef DX_SIMPLIFIER_OVERFLOW_H
#define DX_SIMPLIFIER_OVERFLOW_H

#include "form/tuning.h"
#include "simplifier/simplify.h"
#include "simplifier/spelling.h"

/* In `safe_for`: wherever the roots have values. */
#define DX_ALWAYS_SAFE UINT32_MAX

/* What may be taken for granted of one node's steps. */
typedef struct dx_overflow_check {
    dx_workspace *workspace;
    dx_headroom headroom;
    uint32_t mark;                 /* a spelling with this as its `safe_for` needs no check */
    const dx_polynomial **fitting; /* values that are known to fit */
    uint32_t fitting_count;
    int fuel;
} dx_overflow_check;

/* A spelling of the same value in which no step overflows, or NULL. As in a program, a product may
 * overflow on its way to a factor of 0; if `is_factor`, the whole may be such a product. */
dx_spelling *dx_without_overflow(dx_overflow_check *check, dx_spelling *spelling, bool is_factor);

#endif
