#include "model_plan.h"

#include <stdlib.h>

#ifdef DX_HAS_ONNX

static void add_buffer(model_plan *plan, dx_buffer one, dx_expr offset, dx_text name)
{
    plan->buffers[plan->count] = one;
    plan->offsets[plan->count] = offset;
    plan->names[plan->count++] = name;
}

model_plan read_model_plan(dx_onnx_model *model, dx_scope *scope, const dx_onnx_memory *memory)
{
    size_t count = memory->buffer_count, step_count = dx_onnx_node_count(model);
    model_plan plan = {.cx = dx_scope_context(scope),
                       .scope = scope,
                       .arena = memory->arena,
                       .input_bytes = memory->input_bytes,
                       .weight_bytes = memory->weight_bytes,
                       .computed_bytes = memory->computed_bytes,
                       .has_bounded = memory->bounded_count > 0,
                       .nesting_count = memory->nesting_count,
                       .first_nesting = memory->first_nesting,
                       .buffers = allocate(count, sizeof *plan.buffers),
                       .offsets = allocate(count, sizeof *plan.offsets),
                       .names = allocate(count, sizeof *plan.names),
                       .step_count = step_count,
                       .step_names = allocate(step_count, sizeof *plan.step_names)};

    for (size_t i = 0; i < step_count; i++)
        plan.step_names[i] = dx_onnx_describe_node(model, i);
    for (size_t i = 0; i < dx_onnx_tensor_count(model); i++) {
        dx_onnx_place place = memory->places[i];
        dx_text name;

        if (place.buffer == DX_ONNX_OUTSIDE || place.owner != i)
            continue;
        dx_get_output(scope, place.output, &name);
        if (place.buffer < count && dx_is_valid(memory->offsets[place.buffer]))
            add_buffer(&plan, memory->buffers[place.buffer], memory->offsets[place.buffer], name);
        else if (plan.unplaced_count++ == 0)
            plan.first_unplaced = name;
    }
    return plan;
}

#endif

void free_model_plan(model_plan *plan)
{
    free(plan->buffers);
    free(plan->offsets);
    free(plan->names);
    free(plan->step_names);
}
