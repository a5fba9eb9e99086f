#include "prover/tape.h"

#include "expr/walk.h"

static void add_tape_step(dx_tape *tape, dx_id node)
{
    const dx_context *cx = tape->cx;
    dx_tape_step step = {.node = node};
    uint32_t count = dx_node_count(cx, node);

    if (dx_is_variable(cx, node)) {
        (void)DX_PUSH(tape->arena, &tape->variables, tape->steps.count);
    } else if (count == 0 || dx_node_type(cx, node) == DX_TYPE_LIST) {
        step.outcome.value = dx_node_value(cx, node);
    } else {
        step.opcode = dx_operators[dx_node_kind(cx, node)].opcode;
        step.arity = (uint8_t)count;
        for (uint32_t i = 0; i < count; i++)
            step.operands[i] = dx_map_get_index(&tape->step_of, dx_node_operand(cx, node, i));
    }
    if (DX_PUSH(tape->arena, &tape->steps, step))
        dx_map_set_index(tape->arena, &tape->step_of, node, tape->steps.count - 1);
}

uint32_t dx_add_to_tape(dx_tape *tape, dx_id lowered)
{
    dx_walk walk = dx_walk_on(tape->cx, tape->arena, &tape->step_of);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk))
        add_tape_step(tape, id);
    return dx_map_get_index(&tape->step_of, lowered);
}

void dx_run_tape_from(dx_tape *tape, uint32_t first)
{
    dx_tape_step *steps = tape->steps.items;
    dx_outcome operands[DX_COUNT(steps->operands)];

    for (uint32_t i = first; i < tape->steps.count; i++) {
        for (uint32_t k = 0; k < steps[i].arity; k++)
            operands[k] = steps[steps[i].operands[k]].outcome;
        if (steps[i].arity > 0)
            steps[i].outcome = dx_run_step(steps[i].opcode, operands, i);
    }
}
