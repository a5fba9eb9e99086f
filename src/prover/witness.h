/* Turns a search's candidates into whole points, and checks them against all that was written. */
#ifndef DX_PROVER_WITNESS_H
#define DX_PROVER_WITNESS_H

#include "prover/search.h"
#include "prover/tape.h"

/* An input that a point gives whole, because its rank matters. */
typedef struct dx_whole_input {
    dx_id input;
    size_t rank;
    int64_t *dims;
} dx_whole_input;

typedef struct dx_witness {
    dx_scope *scope;
    dx_tape tape;
    uint32_t question;
    dx_ids conditions;          /* lowered: the guards, and that no axis is negative */
    DX_VECTOR(uint32_t) checks; /* their steps */
    DX_VECTOR(dx_whole_input) inputs;
    dx_map input_of; /* from an input to its index in `inputs` */

    size_t count;
    dx_expr *names;
    dx_expr *points[2]; /* where the question is false, and true; in the scope's `answer` */
} dx_witness;

/* It takes time linear in the whole scope. */
void dx_witness_open(dx_witness *witness, dx_scope *scope, dx_arena *arena, dx_id lowered_question);

/* Keeps the search's point if it passes the checks. */
void dx_try_candidate(dx_witness *witness, dx_search *search);

/* Tries the probes on the question as written, for where its normal form hides too much. */
void dx_try_probes(dx_witness *witness, uint64_t budget);

#endif
