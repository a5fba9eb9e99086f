/* A model as the host holds it: its graph, and beside that what was inferred. */
#ifndef DXO_MODEL_H
#define DXO_MODEL_H

#include "onnx/engine/engine.h"
#include "onnx/graph/mapped_file.h"

struct dx_onnx_model {
    dxo_trap trap;
    dx_memory memory;
    dxo_arena arena;
    dxo_file file;
    dxo_model graphs;
    DX_VECTOR(dxo_user_rule) user_rules; /* by the operator's id */
    DX_VECTOR(dx_text) facts;

    /* What dx_onnx_infer left. */
    dxo_arena results_arena;
    dxo_results results;
    dxo_results open_results; /* for any values of the inputs, where `results` assume some */
    dx_scope *scope;          /* NULL unless it succeeded */
    dx_context *cx;           /* all that saving needs, since the scope may be gone by then */
    unsigned flags;
};

/* Runs a step for a public call. Its error goes to the host, who may not want it. */
dx_status dxo_serve(dx_onnx_model *model, void (*step)(void *argument), void *argument,
                    dx_error *error);

/* A copy that lasts as long as the model. */
dx_text dxo_keep_text(dx_onnx_model *model, dx_text text);

/* What the host has asked of inference: its rules and its facts. */
dxo_request dxo_request_for(dx_onnx_model *model, dx_scope *scope, unsigned flags);

/* The type to declare for each variable, by id; NULL where the file's declaration stays. */
const dxo_type *const *dxo_annotate(const dx_onnx_model *model, dxo_arena *arena);

#endif
