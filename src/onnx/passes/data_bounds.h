/*
 * What is known of the data when a node writes its results. The model's scope also has what later
 * nodes require, but data that breaks that is written before any of them can refuse it.
 */
#ifndef DXO_DATA_BOUNDS_H
#define DXO_DATA_BOUNDS_H

#include "onnx/passes/model.h"

/* It starts with only `model`. Its owner frees `scope`, which is made when it is first needed. */
typedef struct dxo_data_bounds {
    dx_onnx_model *model;
    dx_scope *scope;
    size_t guard_count; /* of the model's scope, that have been looked at */
} dxo_data_bounds;

/* The scope in which to ask about `e` once `node` has run. Nodes must come in their order. */
dx_scope *dxo_scope_after(dxo_data_bounds *bounds, const dxo_node *node, dx_expr e);

#endif
