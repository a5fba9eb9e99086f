/*
 * "For all" and "for some" of an integer variable, where a condition is piecewise linear or
 * periodic in it. Such a condition changes only at a few points, so it is enough to try those.
 */
#ifndef DXO_QUANTIFIERS_H
#define DXO_QUANTIFIERS_H

#include "onnx/values/scope_questions.h"

/* Requires the condition for each value from 0 to count - 1, and says whether that was done. If
 * not, it has required only the first and the last. */
bool dxo_require_for_all(dxo_call *call, dx_expr condition, dx_expr variable, dx_expr count,
                         const char *cause);

/* The least value from 0 on at which the condition fails, or `limit` if that is less. */
dx_expr dxo_first_failure(dxo_call *call, dx_expr condition, dx_expr variable, dx_expr limit);

/* Replaces the requirements that use a data-dependent size of the extension by what they need of
 * other sizes: that some data could meet them. Says whether there were any. */
bool dxo_eliminate_data(dxo_call *call, dxo_extension *extension);

#endif
