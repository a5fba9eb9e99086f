/*
 * Inferring under a premise: that a branch is taken, or that a loop's body runs. What is required
 * and declared there would go with dx_pop, so it is kept, to be stated again under the premise.
 */
#ifndef DXO_EXTENSIONS_H
#define DXO_EXTENSIONS_H

#include "onnx/inference/terms.h"

typedef struct dxo_data_declaration {
    dx_expr symbol, low, high; /* `high` is not known if there is no bound */
    struct dxo_data_declaration *next;
} dxo_data_declaration;

typedef struct dxo_requirement {
    dx_expr condition;
    dx_text origin;
} dxo_requirement;

typedef struct dxo_extension {
    struct dxo_extension *outer;
    dx_expr premise;
    bool is_closed;
    dxo_data_declaration *first_size, *last_size;
    dxo_requirement *requirements; /* once it is closed */
    size_t requirement_count;
} dxo_extension;

/* Runs a step in an extension of the scope that assumes the premise, and returns that, closed.
 * NULL if the step is refused, which leaves the error in the trap. */
dxo_extension *dxo_suppose(dxo_call *call, dx_expr premise, void (*step)(void *argument),
                           void *argument);

/* Brings a closed extension's data-dependent sizes and requirements into the scope. */
void dxo_adopt(dxo_call *call, const dxo_extension *extension);

/* Requires the condition where the premise holds. */
void dxo_require_if(dxo_call *call, dx_expr premise, dxo_requirement requirement);

/* Whether `e` uses a data-dependent size that was declared in the extension. */
bool dxo_uses_data_of(dxo_call *call, const dxo_extension *extension, dx_expr e);

/* Whether the condition holds. If that is not proved either way, the rule is left, and is applied
 * again in each case. So a rule can branch on a size as if it were a number. */
bool dxo_decide(dxo_call *call, dx_expr condition);

/* A new size that only the data settles, named after the operator. `high` may be not known. */
dx_expr dxo_data_size(dxo_call *call, int64_t low, dx_expr high);

/* A new condition that only the data settles: a size of 0 or 1. */
dx_expr dxo_data_condition(dxo_call *call);

/* The first declaration of an extension: a variable from 0 to `high`, which is not among its
 * data-dependent sizes, since whoever reads the extension substitutes for it. */
dx_expr dxo_local_variable(dxo_call *call, dx_expr high);

#endif
