/* Moving a point, one variable at a time, until it passes its checks. */
#ifndef DX_MEMORY_MENDING_H
#define DX_MEMORY_MENDING_H

#include "prover/tape.h"

enum { DX_MOST_GAPS = 4 };

typedef struct dx_mender {
    dx_tape *tape;              /* holds the point; its first `check_steps` compute the checks */
    DX_VECTOR(uint32_t) checks; /* the steps of the guards, and then those of the typical ranges */
    uint32_t guard_count, check_steps;
    dx_interval *ranges; /* in which each variable may move */
    int64_t runs_left;   /* of the checks */

    /* Of the checks that are broken now. */
    bool *is_suspect;           /* for each step, whether one reads it */
    int64_t gaps[DX_MOST_GAPS]; /* by how much the first equalities in them miss */
    int gap_count;
} dx_mender;

static inline int64_t *dx_value_on_tape(const dx_tape *tape, uint32_t variable)
{
    return &tape->steps.items[tape->variables.items[variable]].outcome.value;
}

/* Tries the variables in turn, from `next` on. Says whether the point then passes the guards. */
bool dx_mend_point(dx_mender *mender, uint32_t next);

#endif
