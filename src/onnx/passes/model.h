/* A model as the host holds it: its graph, and beside that what was inferred. */
#ifndef DXO_MODEL_H
#define DXO_MODEL_H

#include "onnx/engine/engine.h"
#include "onnx/graph/mapped_file.h"

typedef struct dxo_bound_axis {
    dx_expr symbol;
    int64_t size;
} dxo_bound_axis;

/* What inference took for granted, of which a written model enforces only the bound axes. */
typedef struct dxo_assumptions {
    DX_VECTOR(dxo_bound_axis) axes;
    bool has_elements; /* of an input: its default, or a value that the host has bound */
    bool has_facts;
} dxo_assumptions;

struct dx_onnx_model {
    dxo_trap trap;
    dx_memory memory;
    dxo_arena arena;
    dxo_file file;
    dxo_model graphs;
    DX_VECTOR(dxo_user_rule) user_rules; /* by the operator's id */
    DX_VECTOR(dx_text) facts;
    bool checks_facts; /* the graph has nodes that enforce them, and those of the host's scope */

    /* What dx_onnx_infer left. */
    dxo_arena results_arena;
    dxo_results results;
    dxo_assumptions assumed;
    dxo_results open_results; /* see dxo_drop_assumptions */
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

/* Before inference: fills `assumed` from the scope. */
void dxo_note_assumptions(dx_onnx_model *model);

/* After it: unless `results` hold wherever the model runs, fills `open_results` with some that do.
 */
void dxo_drop_assumptions(dx_onnx_model *model);

/* The type to declare for each variable, by id; NULL where the file's declaration stays. */
const dxo_type *const *dxo_annotate(const dx_onnx_model *model, dxo_arena *arena);

#endif
