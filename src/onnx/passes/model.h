/* A model as the host holds it: its graph, and beside that what was inferred. */
#ifndef DXO_MODEL_H
#define DXO_MODEL_H

#include "onnx/engine/engine.h"

struct dx_onnx_model {
    dxo_trap trap;
    dx_memory memory;
    dxo_arena arena;
    dxo_model graphs;
    DX_VECTOR(dxo_user_rule) user_rules; /* by the operator's id */

    /* What dx_onnx_infer left. */
    dxo_arena results_arena;
    dxo_results results;
    dx_scope *scope; /* NULL unless it succeeded */
    dx_context *cx;  /* all that saving needs, since the scope may be gone by then */
    unsigned flags;
};

/* Runs a step for a public call. Its error goes to the host, who may not want it. */
dx_status dxo_serve(dx_onnx_model *model, void (*step)(void *argument), void *argument,
                    dx_error *error);

#endif
