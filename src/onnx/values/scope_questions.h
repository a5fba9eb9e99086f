/* What rules ask and require of the scope. A model repeats its layers, so answers are kept. */
#ifndef DXO_SCOPE_QUESTIONS_H
#define DXO_SCOPE_QUESTIONS_H

#include "onnx/values/terms.h"

/* A question goes by the address of the function that answers it. */
typedef void (*dxo_question)(void);

/* Where an answer is kept, until the open extension closes. It starts as not known. */
dx_expr *dxo_recall(dxo_call *call, dxo_question question, dx_expr a, dx_expr b);

/* The same for a question about an object. */
dx_expr *dxo_recall_for(dxo_call *call, dxo_question question, const void *object);

dxo_unary dxo_simplify;
bool dxo_proves(dxo_call *call, dx_expr condition);

/* Whether it is seen not to be negative, without asking the scope. */
bool dxo_is_plainly_size(dxo_call *call, dx_expr e);

/* For a condition that follows from what was just required, so that nobody need prove it. */
void dxo_note_proved(dxo_call *call, dx_expr condition);

/* `cause` is for the error if the condition never holds. If it is not known, the node is
 * unchecked. */
void dxo_require(dxo_call *call, dx_expr condition, const char *cause);

/* The same for one that is known, but it only says whether that can hold. */
bool dxo_try_to_require(dxo_call *call, dx_expr condition);

/* Whether a number keeps within a limit past which it would wrap or round. A program checks that.
 * No node does, so for editing it takes a proof. */
bool dxo_keeps_within(dxo_call *call, dx_expr limit);

/* Requires two sizes to be equal, and returns dxo_plainer of them. */
dxo_binary dxo_same;

/* Of two sizes that are equal, the one that a run is surer to know. */
dxo_binary dxo_plainer;

/* Requires that b divides a, and returns the quotient. */
dxo_binary dxo_divide_exactly;

/* a / b, rounded toward zero as in C. */
dxo_binary dxo_truncdiv;

/* An index that may count from the end of a length, as one that counts from its start. */
dxo_binary dxo_from_start;

/* The condition that a tensor of these sizes has no elements. */
dx_expr dxo_is_empty(dxo_call *call, dxo_list sizes);

/* Checks the result of one of the core's shape functions, and remembers that its sizes need no
 * dxo_size. The rule gives up if the function needed a rank that an input lacks. */
dxo_unary dxo_accept;

/* dxo_accept of `step`, which calls such a function. Not known unless `a` and `b` are. */
dx_expr dxo_derive(dxo_call *call, dxo_binary *step, dx_expr a, dx_expr b);

/* The same for a function of two shapes, and for one of a shape and axes. */
typedef dx_expr dxo_shapes_function(dx_scope *scope, dx_expr a, dx_expr b, dx_text origin);
typedef dx_expr dxo_axes_function(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin);
dx_expr dxo_of_shapes(dxo_call *call, dxo_shapes_function *function, dx_expr a, dx_expr b);
dx_expr dxo_along(dxo_call *call, dxo_axes_function *function, dx_expr shape, dx_dims axes);

/* `e` simplified and required not to be negative; a new data-dependent size if it is not known. */
dxo_unary dxo_size;

/* A new size that only the data settles, named after the operator. `high` may be not known. */
dx_expr dxo_data_size(dxo_call *call, int64_t low, dx_expr high);

bool dxo_depends_on_data(dxo_call *call, dx_expr e);

/* A new condition that only the data settles: a size of 0 or 1. */
dx_expr dxo_data_condition(dxo_call *call);

typedef struct dxo_data_declaration {
    dx_expr symbol, low, high; /* `high` is not known if there is no bound */
} dxo_data_declaration;

/* Says whether the name was free. */
bool dxo_declare_data_size(dxo_call *call, dxo_data_declaration size);

typedef struct dxo_requirement {
    dx_expr condition;
    dx_text origin;
} dxo_requirement;

/* The scope under a premise. The outermost has none, and never closes. */
typedef struct dxo_extension {
    struct dxo_extension *outer;
    dx_expr premise;
    bool is_closed;
    DX_VECTOR(dxo_data_declaration) data_sizes;
    DX_VECTOR(dxo_requirement) requirements; /* see dxo_collect_requirements */
} dxo_extension;

#endif
