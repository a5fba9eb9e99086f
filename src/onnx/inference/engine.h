/* Inferring every shape of a model. */
#ifndef DXO_ENGINE_H
#define DXO_ENGINE_H

#include "onnx/graph/graph.h"

/* Beside the public flags: an initializer that an input may override is only of its declared type.
 */
#define DXO_OPEN_DEFAULTS 0x100U

/* One of the two, or neither. */
typedef struct dxo_user_rule {
    dx_onnx_rule *function;
    void *state;
    dx_text signature;
} dxo_user_rule;

typedef struct dxo_request {
    const dxo_model *model;
    dx_scope *scope;
    unsigned flags;
    const dxo_user_rule *user_rules; /* by the operator's id */
} dxo_request;

typedef struct dxo_results {
    const struct dxo_value **values; /* by the variable's id; NULL for one that is absent */
    bool *is_disputed; /* by the node's id: the specification and ONNX Runtime give other sizes */
    DX_VECTOR(dx_text) warnings;
    DX_VECTOR(dx_onnx_omission) unchecked;
} dxo_results;

/* It leaves by the arena's trap if the model cannot run. */
void dxo_infer(dxo_arena *arena, const dxo_request *request, dxo_results *results);

/* A value as the host sees it. */
dx_onnx_tensor dxo_public_tensor(dx_text name, const struct dxo_value *value);

/* The elements of a small integer tensor, as a list. Invalid unless all are known. */
dx_expr dxo_public_elements(dxo_arena *arena, dx_scope *scope, const struct dxo_value *value);

#endif
