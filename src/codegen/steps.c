/* From lowered nodes to steps, each node once. */
#include "codegen/generator.h"
#include "expr/lists.h"
#include "expr/print.h"
#include "expr/walk.h"

/* Whether a step cannot be negative, given that of its operands. */
static bool is_never_negative(const dx_generator *g, const dx_image_step *step)
{
    const bool *signs = g->signs.items;
    const uint32_t *operands = step->operands;

    switch (step->opcode) {
    case DX_OP_CONSTANT:
        return dx_step_constant(step) >= 0;
    case DX_OP_MOD:
        return signs[operands[1]];
    case DX_OP_POW:
        return signs[operands[0]];
    case DX_OP_MAX:
        return signs[operands[0]] || signs[operands[1]];
    case DX_OP_SELECT:
        return signs[operands[1]] && signs[operands[2]];
    default:
        return dx_opcode_has(step->opcode, DX_IS_NATURAL) ||
               (dx_opcode_has(step->opcode, DX_KEEPS_SIGN) && signs[operands[0]] &&
                signs[operands[dx_step_arity(step) - 1]]);
    }
}

uint32_t dx_add_step(dx_generator *g, dx_opcode opcode, uint32_t a, uint32_t b, uint32_t c)
{
    dx_image_step step = {opcode, {a, b, c}};

    if (dx_failed(g->cx) || !DX_PUSH(&g->arena, &g->signs, is_never_negative(g, &step)) ||
        !DX_PUSH(&g->arena, &g->image.steps, step))
        return 0;
    return dx_register_count(&g->image) - 1;
}

void dx_refuse_unbound(dx_generator *g, dx_id node)
{
    dx_context *cx = g->cx;
    bool reads_shape = dx_node_count(cx, node) > 0;
    dx_id subject = reads_shape ? dx_sliced_list(cx, dx_node_operand(cx, node, 0)) : node;
    const dx_record *record = dx_find_record(g->scope, subject);
    dx_brief_text name = dx_brief(
        cx, record && record->name.length > 0 ? dx_make_symbol(cx, record->name) : subject);
    dx_span span = dx_span_of(g, node);

    if (dx_failed(cx))
        return;
    if (dx_node_kind(cx, subject) == DX_KIND_TENSOR && span.line == 0)
        dx_fail(cx, DX_ERROR_NAME, "%s is not mapped to an input: give its id to map_inputs",
                name.text);
    else if (record && record->is_solved)
        dx_fail(cx, DX_ERROR_NAME, "%s has no value until a program runs on the inputs", name.text);
    else if (dx_node_kind(cx, subject) == DX_KIND_SYMBOL)
        dx_fail(cx, DX_ERROR_NAME, "%s has no value: give it one, as in `given %s = 3`", name.text,
                name.text);
    else if (record && record->shape)
        dx_fail(cx, DX_ERROR_NAME, "%s has no value: give %s a size in place of that `?`",
                dx_brief(cx, node).text, name.text);
    else
        dx_fail(cx, DX_ERROR_NAME, "%s has no shape: give it one, as in `given %s = [3, 4]`",
                name.text, name.text);
    cx->error.span = span;
    if (dx_node_kind(cx, subject) == DX_KIND_INPUT)
        cx->error.input = (int32_t)dx_node_value(cx, subject);
}

/* A message shows what the program cannot read as a value that failed. */
static uint32_t add_unbound(dx_generator *g, dx_id node)
{
    if (!g->is_explaining)
        dx_refuse_unbound(g, node);
    uint32_t zero = dx_add_step(g, DX_OP_CONSTANT, 0, 0, 0);
    return dx_add_step(g, DX_OP_FLOORDIV, zero, zero, 0);
}

/* DIM, RANK or NUMEL. */
static uint32_t add_shape_reader(dx_generator *g, dx_id node)
{
    dx_context *cx = g->cx;
    dx_id shape = dx_node_operand(cx, node, 0);
    uint32_t index = (uint32_t)dx_node_value(cx, shape);

    if (!dx_is_readable_input(g, shape))
        return add_unbound(g, node);
    if (dx_node_kind(cx, node) == DX_KIND_RANK)
        return dx_add_step(g, DX_OP_RANK, index, 0, 0);
    if (dx_node_kind(cx, node) == DX_KIND_NUMEL) {
        uint32_t reg = dx_add_step(g, DX_OP_NUMEL, index, 0, 0);
        dx_note_step(g, reg, node);
        return reg;
    }
    int64_t axis = dx_node_value(cx, dx_node_operand(cx, node, 1));
    int64_t rank = g->image.inputs.items[index].rank;
    if (axis >= rank || axis < -rank)
        return add_unbound(g, node);
    return axis >= 0 ? g->first_axes[index] + (uint32_t)axis
                     : dx_add_step(g, DX_OP_LAST_AXIS, index, (uint32_t)-axis, 0);
}

static uint32_t add_run_reader(dx_generator *g, dx_id node)
{
    dx_context *cx = g->cx;
    uint32_t runs[2] = {0};

    for (uint32_t i = 0; i < dx_node_count(cx, node); i++) {
        dx_id run = dx_node_operand(cx, node, i);

        if (!dx_is_readable_input(g, dx_sliced_list(cx, run)))
            return add_unbound(g, dx_sliced_list(cx, run));
        runs[i] = dx_index_of_run(g, run);
    }
    uint32_t reg = dx_add_step(g, dx_operators[dx_node_kind(cx, node)].opcode, runs[0], runs[1], 0);
    if (dx_kind_has(dx_node_kind(cx, node), DX_OVERFLOWS))
        dx_note_step(g, reg, node);
    return reg;
}

static uint32_t add_leaf(dx_generator *g, dx_id node)
{
    dx_kind kind = dx_node_kind(g->cx, node);

    if (dx_kind_has(kind, DX_IS_LITERAL)) {
        uint64_t bits = (uint64_t)dx_node_value(g->cx, node);
        return dx_add_step(g, DX_OP_CONSTANT, (uint32_t)bits, (uint32_t)(bits >> 32), 0);
    }
    if (dx_operators[kind].takes == DX_TAKES_LISTS)
        return add_run_reader(g, node);
    return dx_node_count(g->cx, node) > 0 ? add_shape_reader(g, node) : add_unbound(g, node);
}

/* Whether to note where a step came from. One that only a message needs gets a note if it divides.
 */
static bool is_worth_noting(const dx_generator *g, dx_id node)
{
    const dx_operator *row = &dx_operators[dx_node_kind(g->cx, node)];
    dx_id last = dx_node_operand(g->cx, node, row->arity - 1U);

    if (row->domain == DX_NEEDS_DIVISOR)
        return !dx_is_constant_node(g->cx, last) || dx_node_value(g->cx, last) <= 0;
    return !g->is_explaining && (row->domain != DX_NEEDS_ANY || (row->properties & DX_OVERFLOWS));
}

/* Adds a node's own step and returns 0, or returns an operand that must come first. */
static dx_id add_node_or_wait(dx_generator *g, dx_id node)
{
    dx_kind kind = dx_node_kind(g->cx, node);
    uint32_t operands[3] = {0}, reg;

    if (!dx_is_operation(g->cx, node)) {
        reg = add_leaf(g, node);
    } else {
        dx_opcode opcode = (dx_opcode)dx_operators[kind].opcode;
        const dx_id *below = dx_node_operands(g->cx, node);
        for (uint32_t i = 0, count = dx_node_count(g->cx, node); i < count; i++) {
            operands[i] = dx_map_get_index(&g->registers, below[i]);
            if (operands[i] == DX_NO_INDEX)
                return below[i];
        }
        reg = dx_add_step(g, opcode, operands[0], operands[1], operands[2]);
        if (is_worth_noting(g, node))
            dx_note_step(g, reg, node);
    }
    dx_map_set_index(&g->arena, &g->registers, node, reg);
    return 0;
}

uint32_t dx_register_of(dx_generator *g, dx_id node)
{
    dx_id next = dx_map_get(&g->registers, node) ? 0 : node;

    while (next && !dx_failed(g->cx)) {
        dx_id operand = add_node_or_wait(g, next);
        if (operand && DX_PUSH(&g->arena, &g->pending, next))
            next = operand;
        else
            next = g->pending.count > 0 ? g->pending.items[--g->pending.count] : 0;
    }
    return dx_failed(g->cx) ? 0 : dx_map_get_index(&g->registers, node);
}

uint32_t dx_size_register_of(dx_generator *g, dx_id node)
{
    uint32_t reg = dx_register_of(g, node), known = dx_map_get_index(&g->sizes, node);

    if (dx_failed(g->cx) || g->signs.items[reg])
        return reg;
    if (known != DX_NO_INDEX)
        return known;
    reg = dx_add_step(g, DX_OP_SIZE, reg, 0, 0);
    dx_note_step(g, reg, node);
    dx_map_set_index(&g->arena, &g->sizes, node, reg);
    return reg;
}
