/*
 * One call of a shape operation: reading its arguments, stating what it
 * requires, and finishing its result. Once an error is pending each of these
 * does nothing and gives 0 or false, so an operation checks only before it indexes.
 */
#ifndef DX_SHAPE_OPERATION_H
#define DX_SHAPE_OPERATION_H

#include <dimexpr/shape.h>

#include "expr/lists.h"
#include "scope/scope.h"
#include "shape/size_algebra.h"

enum { DX_MOST_SUBJECT_VALUES = 5, DX_NO_AXIS = -1, DX_ANY_RANK = -1 };

typedef struct dx_operation {
    dx_scope *scope;
    dx_context *cx;   /* NULL if the call could not begin */
    const char *name; /* of the public function */
    dx_mark mark;

    /* How its messages start, as in "cannot broadcast {} with {}", and what the braces stand for.
     * While the arguments are being read there is none, and they start with the function's name. */
    const char *subject;
    dx_id shown[DX_MOST_SUBJECT_VALUES];
    dx_text pattern; /* follows the subject, if there is one */
} dx_operation;

/* The elements of a shape or list. */
typedef struct dx_sizes {
    uint32_t rank;
    dx_id at[DX_MAX_RANK];
} dx_sizes;

/* Says whether the call may go on. Either way it ends with dx_end_operation, whose result, if it is
 * of DX_KIND_LIST, must have no negative element where the guards hold. */
bool dx_begin_operation(dx_operation *op, dx_scope *scope, const char *name, dx_text origin);
dx_expr dx_end_operation(dx_operation *op, dx_id result);

/* Arguments. Each is admitted and lowered, and what is made of constants is evaluated. */

dx_id dx_integer_argument(dx_operation *op, dx_expr e);

/* Each gives a lowered list, whose length may not be known: see any_rank.h. */
dx_id dx_shape_argument(dx_operation *op, dx_expr e);
dx_id dx_list_argument(dx_operation *op, dx_expr e);

static inline dx_id dx_integer_or_list_argument(dx_operation *op, dx_expr e)
{
    bool is_list = dx_node_type(op->cx, dx_node_of(op->cx, e)) == DX_TYPE_LIST;

    return is_list ? dx_list_argument(op, e) : dx_integer_argument(op, e);
}

/* Whether a caller's array is there, and has at least `least` items. */
bool dx_check_array_argument(dx_operation *op, const void *items, size_t count, size_t least);

/* Sets the subject of the messages from here on. The values it does not use are 0. */
void dx_set_subject(dx_operation *op, const char *subject, dx_id first, dx_id second);

/* The rank of an argument, or DX_ANY_RANK. */
int64_t dx_known_rank(dx_operation *op, dx_id shape);

/* The elements of an argument, which must have `rank` of them unless that is DX_ANY_RANK. */
bool dx_get_sizes(dx_operation *op, dx_id shape, int64_t rank, dx_sizes *sizes);

/* Reads the one shape of an operation, which becomes the value of its subject. */
static inline bool dx_read_sole_shape(dx_operation *op, const char *subject, dx_expr shape,
                                      dx_sizes *sizes)
{
    dx_id node = dx_shape_argument(op, shape);

    dx_set_subject(op, subject, node, 0);
    return dx_get_sizes(op, node, DX_ANY_RANK, sizes);
}

/* An axis among `count`, where a negative one counts from the end. */
bool dx_pick_axis(dx_operation *op, int64_t axis, uint32_t count, uint32_t *picked);

/* Requirements. A message is the subject and then `cause`, whose "{}" stand for `a` and `b`. */

bool dx_demand(dx_operation *op, dx_id condition, dx_status code, int32_t axis, dx_id a, dx_id b,
               const char *cause, ...) DX_PRINTF(7, 8);

/* Fails now, and returns false. */
#define DX_REFUSE(op, code, ...) \
    dx_demand(op, dx_make_boolean((op)->cx, false), code, DX_NO_AXIS, 0, 0, __VA_ARGS__)

/* The condition `value >= least`, which is `true` if the range of a variable shows it. */
dx_id dx_reaches(dx_operation *op, dx_id value, int64_t least);

/* Whether the scope proves the condition. */
bool dx_operation_proves(dx_operation *op, dx_id condition);

/* Results. */

/* Simplifies what the operation computed. What is made of constants must have a value. */
bool dx_finish_values(dx_operation *op, dx_id *values, uint32_t count);
dx_id dx_finish_value(dx_operation *op, dx_id value);

bool dx_append_size(dx_operation *op, dx_sizes *sizes, dx_id size);

static inline dx_id dx_make_shape(dx_operation *op, const dx_sizes *sizes)
{
    return dx_make_joined(op->cx, sizes->at, sizes->rank);
}

#endif
