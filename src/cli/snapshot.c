#include "snapshot.h"

#include <stdlib.h>

/* The live bytes fit in the arena, so their sums do not overflow. */
static void add_up_live_bytes(const model_plan *plan, snapshot *taken)
{
    int64_t *ending = allocate(plan->step_count + 1, sizeof *ending);

    for (size_t i = 0; i < plan->count; i++) {
        taken->live[plan->buffers[i].first] += taken->bytes[i];
        ending[plan->buffers[i].last] += taken->bytes[i];
    }
    for (size_t step = 1; step < plan->step_count; step++) {
        taken->live[step] += taken->live[step - 1] - ending[step - 1];
        if (taken->live[step] > taken->live[taken->peak_step])
            taken->peak_step = step;
    }
    free(ending);
}

bool take_snapshot(const open_sizes *sizes, snapshot *taken)
{
    const model_plan *plan = sizes->plan;
    dx_expr *bytes = allocate(plan->count, sizeof *bytes);

    *taken = (snapshot){.bytes = allocate(plan->count, sizeof *taken->bytes),
                        .offsets = allocate(plan->count, sizeof *taken->offsets),
                        .live = allocate(plan->step_count, sizeof *taken->live)};
    for (size_t i = 0; i < plan->count; i++)
        bytes[i] = plan->buffers[i].bytes;

    bool is_taken = evaluate_at_sizes(sizes, &plan->arena, 1, &taken->arena) &&
                    evaluate_at_sizes(sizes, &plan->input_bytes, 1, &taken->input_bytes) &&
                    evaluate_at_sizes(sizes, bytes, plan->count, taken->bytes) &&
                    evaluate_at_sizes(sizes, plan->offsets, plan->count, taken->offsets);

    if (is_taken)
        add_up_live_bytes(plan, taken);
    free(bytes);
    return is_taken;
}

void free_snapshot(snapshot *taken)
{
    free(taken->bytes);
    free(taken->offsets);
    free(taken->live);
}
