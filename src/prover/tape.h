/* Lowered nodes laid flat, to be evaluated as written at many points. */
#ifndef DX_PROVER_TAPE_H
#define DX_PROVER_TAPE_H

#include "scope/scope.h"

typedef struct dx_tape_step {
    dx_id node;
    uint8_t opcode, arity; /* 0 where there is nothing to compute */
    uint32_t operands[3];
    dx_outcome outcome;
} dx_tape_step;

typedef struct dx_tape {
    dx_context *cx;
    dx_arena *arena;
    dx_map step_of; /* from a node to its index in `steps` */
    DX_VECTOR(dx_tape_step) steps;
    DX_VECTOR(uint32_t) variables; /* the steps whose value the caller sets */
} dx_tape;

/* Returns the index of a node's step, unless an error is pending. */
uint32_t dx_add_to_tape(dx_tape *tape, dx_id lowered);

/* Computes the steps from `first` on. */
void dx_run_tape_from(dx_tape *tape, uint32_t first);

static inline void dx_run_tape(dx_tape *tape)
{
    dx_run_tape_from(tape, 0);
}

#endif
