/* What a body that runs a symbolic number of times does to the values that it carries. */
#ifndef DXO_INDUCTION_H
#define DXO_INDUCTION_H

#include "onnx/rules/rules.h"

typedef struct dxo_iteration dxo_iteration;

/* The outputs of the body are `skipped_outputs` others, the states, and what is collected. */
struct dxo_iteration {
    dxo_call *call;
    dxo_found_attribute body;
    const dxo_value *const *initial; /* the states before the first iteration */
    size_t state_count, skipped_inputs, skipped_outputs;
    void (*feed)(dxo_iteration *iteration, dx_expr index); /* sets the body's other inputs */
    void (*inspect)(
        dxo_iteration *iteration); /* NULL, or reads the body's outputs while `index` is declared */
    dx_expr most;                  /* iterations; may be not known */

    /* What dxo_find_invariant leaves, with the body's outputs as they are in iteration `index`. */
    struct dxo_growth *growths;
    const dxo_extension *extension; /* NULL if the body cannot run at all */
    dx_expr index;
};

/* Infers one iteration, from these states. */
void dxo_run_body(dxo_iteration *iteration, dx_expr index, const dxo_value *const *states);

/* Finds the sizes and elements of the states that stay, grow linearly or change only once, and
 * proves it by induction. `premise` is that there is a first iteration. */
void dxo_find_invariant(dxo_iteration *iteration, dx_expr premise);

/* `e` in one iteration; not known if it depends on that iteration's data. */
dx_expr dxo_in_iteration(const dxo_iteration *iteration, dx_expr e, int64_t index);

/* Requires what the first and the last of `count` iterations need. */
void dxo_require_of_iterations(const dxo_iteration *iteration, dx_expr count);

const dxo_value *dxo_final_state(const dxo_iteration *iteration, size_t state, dx_expr count);

/* What is known of the collected output `index` in every iteration. Its sizes may be not known. If
 * the operator needs them equal in all iterations, those of the first serve. */
const dxo_value *dxo_collected_item(const dxo_iteration *iteration, size_t index, bool are_equal);

#endif
