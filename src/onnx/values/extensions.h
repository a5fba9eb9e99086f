/*
 * Inferring under a premise: that a branch is taken, or that a loop's body runs. What is required
 * and declared there would go with dx_pop, so it is kept, to be stated again under the premise.
 */
#ifndef DXO_EXTENSIONS_H
#define DXO_EXTENSIONS_H

#include "onnx/values/scope_questions.h"

/* Runs a step in an extension of the scope that assumes the premise, and returns that, closed.
 * NULL if the step is refused, which leaves the error in the trap. */
dxo_extension *dxo_suppose(dxo_call *call, dx_expr premise, void (*step)(void *argument),
                           void *argument);

/* Gives the open extension the scope's requirements, from guard `first` on. */
void dxo_collect_requirements(dxo_call *call, size_t first);

/* Brings a closed extension's data-dependent sizes and requirements into the scope. */
void dxo_adopt(dxo_call *call, const dxo_extension *extension);

/* Whether `e` uses a data-dependent size that was declared in the extension. */
bool dxo_uses_data_of(dxo_call *call, const dxo_extension *extension, dx_expr e);

#endif
