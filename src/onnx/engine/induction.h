/* What a body that runs a symbolic number of times does to the values that it carries. */
#ifndef DXO_INDUCTION_H
#define DXO_INDUCTION_H

#include "onnx/engine/rule_tools.h"

/* The body takes the states among other inputs, and gives them before what is collected. That of a
 * Loop has the counter and the condition in front of both, and of its outputs only the condition.
 */
typedef struct dxo_iteration {
    dxo_call *call;
    dxo_found_attribute body;
    const dxo_value *const *operands; /* the first states, and then what `slice` cuts up */
    size_t state_count, operand_count;
    bool is_loop, is_scan;
    const dxo_value *(*slice)(dxo_call *call, const dxo_value *operand, dx_expr index);
    dx_expr most; /* iterations; may be not known */

    /* What the last dxo_run_body gave. */
    const dxo_value *const *states, **outputs;
    dx_expr goes_on;               /* the condition, which may be not known */
    const dxo_value **last_states; /* of a Scan: see keep_shape_of_state */

    /* What dxo_iterate leaves, with the outputs as they are in iteration `index`. */
    struct dxo_growth *growths;
    dxo_extension *extension; /* NULL if the body cannot run at all */
    dx_expr index, count;
    bool has_lost_track; /* of a number of some state */
} dxo_iteration;

/* Whether there is time left to follow a loop iteration by iteration. */
bool dxo_may_unroll(const dxo_call *call);

/* Infers one iteration, from these states. */
void dxo_run_body(dxo_iteration *iteration, dx_expr index, const dxo_value *const *states);

/* Finds the sizes and elements of the states that stay, grow linearly or change only once, and
 * proves it by induction. Then counts the iterations, and requires what they need. `starts` is the
 * condition that there is a first, if `most` allows one. */
void dxo_iterate(dxo_iteration *iteration, dx_expr starts);

/* A state after all the iterations. */
const dxo_value *dxo_final_state(const dxo_iteration *iteration, size_t state);

/* What is collected as output `index`, as a sequence. */
const dxo_value *dxo_collected(const dxo_iteration *iteration, size_t index);

/* Requires the items of a sequence to have one size on each axis but `free_axis`, and returns
 * their sizes. */
dxo_list dxo_require_even_items(dxo_call *call, const dxo_value *sequence, size_t free_axis);

/* `e` in the iteration at a position; not known if it depends on that iteration's data. */
dx_expr dxo_in_iteration(const dxo_iteration *iteration, dx_expr e, dx_expr position);

/* How many iterations run, if one does, while `index` is declared. It may be not known. */
dx_expr dxo_trip_count(const dxo_iteration *loop);

#endif
