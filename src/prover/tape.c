#include "prover/tape.h"

#include "expr/walk.h"

static void add_tape_step(dx_tape *tape, dx_id node)
{
    const dx_context *cx = tape->cx;
    dx_tape_step step = {.node = node, .has_value = true};
    uint32_t count = dx_node_count(cx, node);

    if (dx_is_variable(cx, node)) {
        (void)DX_PUSH(tape->arena, &tape->variables, tape->steps.count);
    } else if (count == 0) {
        step.value = dx_node_value(cx, node);
    } else {
        step.kind = (uint8_t)dx_node_kind(cx, node);
        for (uint32_t i = 0; i < count; i++)
            step.operands[i] = dx_map_get(&tape->step_of, dx_node_operand(cx, node, i)) - 1;
        step.operands[1] = step.operands[count > 1];
    }
    if (DX_PUSH(tape->arena, &tape->steps, step))
        dx_map_set(tape->arena, &tape->step_of, node, tape->steps.count);
}

uint32_t dx_add_to_tape(dx_tape *tape, dx_id lowered)
{
    dx_walk walk = dx_walk_on(tape->cx, tape->arena, &tape->step_of);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk))
        add_tape_step(tape, id);
    return dx_map_get(&tape->step_of, lowered) - 1;
}

static void run_tape_step(const dx_tape_step *steps, dx_tape_step *step)
{
    const dx_tape_step *a = &steps[step->operands[0]], *b = &steps[step->operands[1]];
    const dx_tape_step *taken;

    if (step->kind == DX_KIND_SELECT) {
        taken = a->has_value ? &steps[step->operands[a->value ? 1 : 2]] : a;
    } else if (step->kind == DX_KIND_AND || step->kind == DX_KIND_OR) {
        int64_t settling = step->kind == DX_KIND_OR;
        bool b_settles = b->has_value && b->value == settling;
        taken = b_settles || (a->has_value && a->value != settling) ? b : a;
    } else {
        step->has_value = a->has_value && b->has_value &&
                          dx_apply((dx_kind)step->kind, a->value, b->value, &step->value) == DX_OK;
        return;
    }
    step->has_value = taken->has_value;
    step->value = taken->value;
}

void dx_run_tape(dx_tape *tape)
{
    for (uint32_t i = 0; i < tape->steps.count; i++)
        if (tape->steps.items[i].kind != DX_KIND_INVALID)
            run_tape_step(tape->steps.items, &tape->steps.items[i]);
}
