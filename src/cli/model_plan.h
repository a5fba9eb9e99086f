/* A model's plan, as the command `memory` reads it. */
#ifndef DX_CLI_MODEL_PLAN_H
#define DX_CLI_MODEL_PLAN_H

#include <dimexpr/onnx.h>

#include "buffer.h"

/* It borrows from the model and its scope. */
typedef struct model_plan {
    dx_context *cx;
    dx_scope *scope;
    dx_expr arena, input_bytes;
    int64_t weight_bytes, computed_bytes;

    /* The buffers that have a place, each with the room that it needs and its first tensor. */
    size_t count;
    dx_buffer *buffers;
    dx_expr *offsets;
    dx_text *names;
    bool has_bounded; /* some have room for the most that any data could need */

    size_t step_count;
    dx_text *step_names;

    size_t unplaced_count;
    dx_text first_unplaced;
    size_t nesting_count, first_nesting; /* as in dx_onnx_memory */
} model_plan;

/* After dx_onnx_plan, so only a build with dimexpr::onnx has it. A failure is left pending. */
model_plan read_model_plan(dx_onnx_model *model, dx_scope *scope, const dx_onnx_memory *memory);
void free_model_plan(model_plan *plan);

static inline bool leaves_tensors_out(const model_plan *plan)
{
    return plan->unplaced_count > 0 || plan->nesting_count > 0;
}

static inline bool is_live_at(const dx_buffer *one, size_t step)
{
    return one->first <= step && step <= one->last;
}

#endif
