/* Values for some of a scope's variables, and what lowered nodes come to there. */
#ifndef DX_POLICY_POINT_H
#define DX_POLICY_POINT_H

#include "prover/tape.h"

/* That a symbol or an axis has the value which the host gave it. */
typedef struct dx_given_size {
    dx_id written, lowered, value;
} dx_given_size;

typedef struct dx_partial_point {
    dx_scope *scope;
    dx_arena arena;
    DX_VECTOR(dx_given_size) sizes;
    dx_map shape_of; /* from an input or tensor to the list of constants that it was given */
    uint32_t input_count, given_input_count; /* one more than the highest such input; how many */
    dx_map value_of;                         /* from a lowered variable to its constant */
    dx_ids known;                            /* the keys of those two maps */
    dx_tape tape;
    uint32_t computed_steps, computed_variables; /* the first so many of the tape's are current */
} dx_partial_point;

/* The caller frees the point's arena. The scope must be inside a call that will be discarded. */
void dx_open_point(dx_partial_point *point, dx_scope *scope);

/* Give an input or tensor a list of constants, or a symbol or axis a constant. The first fixes the
 * rank in the scope. */
void dx_give_shape(dx_partial_point *point, dx_id shape, dx_id sizes);
void dx_give_size(dx_partial_point *point, dx_id written, dx_id value);

/* Gives the variables their values: those that were given, and those that signatures solve for. */
void dx_solve_point(dx_partial_point *point);

/* Gives a value to each further variable of the tape that the facts leave only one. */
void dx_complete_point(dx_partial_point *point);

/* That every given size has its value, as a lowered condition. */
dx_id dx_point_condition(const dx_partial_point *point);

/* Of a lowered node. It is DX_ERROR_UNDECIDED if it needs a variable that has no value. */
dx_outcome dx_outcome_at(dx_partial_point *point, dx_id lowered);

/* Binds each variable to its value in the scope, for a message that shows them. */
void dx_bind_point(const dx_partial_point *point);

#endif
