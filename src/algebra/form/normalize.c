/* The walk that reads nodes, and reads a branch again under its condition. */
#include "algebra/form/normalize.h"

#include "algebra/spelling/fold.h"

enum {
    ALLOWANCE_PER_NODE = 24,
    DEEPEST_BRANCH = 4,
    LARGEST_BRANCH = 200, /* operations that are worth reading again */
    LARGE_READING = 256   /* nodes that are worth remembering a shorter spelling of */
};

/* In `meaning_of`, for a node whose detour is being read. */
#define ON_DETOUR UINT32_MAX

dx_id dx_detour(const dx_scope *scope, dx_id node)
{
    if (!dx_is_variable_kind(dx_node_kind(scope->cx, node)))
        return dx_map_get(&scope->equivalents, node);
    const dx_record *record = dx_find_record(scope, node);
    return record ? record->replacement : 0;
}

static uint64_t variables_in(const dx_meaning *meaning)
{
    return meaning->condition ? meaning->condition->variables
                              : dx_polynomial_variables(meaning->polynomial);
}

/* The meaning of an operand where `test` is true, or false: a new one, if it may be better. */
static uint32_t read_branch(dx_workspace *workspace, uint32_t operand, uint32_t test, bool is_true)
{
    const dx_meaning *branch = &workspace->meanings.items[operand];
    const dx_condition *condition = workspace->meanings.items[test].condition;
    dx_id node = branch->node;

    if (workspace->branch_depth >= DEEPEST_BRANCH || branch->size > LARGEST_BRANCH ||
        branch->doom != DX_DOOM_NONE || !(condition->variables & variables_in(branch)) ||
        !dx_can_afford(workspace))
        return operand;

    dx_map outer = workspace->meaning_of;
    workspace->meaning_of = (dx_map){0};
    workspace->branch_depth++;
    dx_assumptions earlier =
        dx_suppose(workspace, is_true ? condition : dx_negate(workspace, condition));
    uint32_t position = dx_read_node(workspace, node);
    dx_retract(workspace, earlier);
    workspace->branch_depth--;
    workspace->meaning_of = outer;
    return position ? position - 1 : operand;
}

static void read_branches(dx_workspace *workspace, dx_reading *reading)
{
    dx_kind kind = dx_node_kind(workspace->cx, reading->node);
    uint32_t *operands = reading->operands;

    if (kind == DX_KIND_SELECT) {
        operands[1] = read_branch(workspace, operands[1], operands[0], true);
        operands[2] = read_branch(workspace, operands[2], operands[0], false);
    } else if ((kind == DX_KIND_AND || kind == DX_KIND_OR) && workspace->is_simplifying &&
               workspace->meanings.items[operands[0]].is_total) {
        /* Only if the first has a value: in `6 // n > 0 and n != 0` the second hides an error. */
        operands[1] = read_branch(workspace, operands[1], operands[0], kind == DX_KIND_AND);
    }
}

static uint32_t finish_reading(dx_workspace *workspace, dx_reading reading)
{
    if (reading.count > 1)
        read_branches(workspace, &reading);
    if (workspace->branch_depth == 0)
        workspace->allowance += ALLOWANCE_PER_NODE;

    dx_meaning meaning = {
        .node = reading.node,
        .operands = {reading.operands[0], reading.operands[1], reading.operands[2]},
        .count = (uint8_t)reading.count,
        .is_alias = reading.detour != 0,
        .branch_depth = (uint8_t)workspace->branch_depth};
    dx_interpret(workspace, &meaning);
    if (dx_failed(workspace->cx) || !DX_PUSH(&workspace->arena, &workspace->meanings, meaning) ||
        !dx_map_set(&workspace->arena, &workspace->meaning_of, reading.node,
                    workspace->meanings.count))
        return 0;
    return workspace->meanings.count;
}

/* The next node that a reading needs, or 0. */
static dx_id next_to_read(const dx_context *cx, const dx_reading *reading)
{
    if (reading->detour)
        return reading->count == 0 ? reading->detour : 0;
    if (reading->count == dx_node_count(cx, reading->node) ||
        dx_is_variable_kind(dx_node_kind(cx, reading->node)))
        return 0;
    return cx->nodes[reading->node].words[reading->count];
}

/* Should a detour lead back to its node, the node is then read as it stands. */
static dx_reading begin_reading(dx_workspace *workspace, dx_id node, bool is_on_detour)
{
    dx_id detour = is_on_detour || workspace->is_bare ? 0 : dx_detour(workspace->scope, node);

    if (detour)
        dx_map_set(&workspace->arena, &workspace->meaning_of, node, ON_DETOUR);
    return (dx_reading){.node = node, .detour = detour};
}

uint32_t dx_read_node(dx_workspace *workspace, dx_id root)
{
    uint32_t base = workspace->readings.count;
    uint32_t position = root ? dx_map_get(&workspace->meaning_of, root) : 0;

    if (!root || dx_failed(workspace->cx) || position)
        return dx_failed(workspace->cx) ? 0 : position;
    for (dx_reading reading = begin_reading(workspace, root, false);;) {
        dx_id next = next_to_read(workspace->cx, &reading);
        position =
            next ? dx_map_get(&workspace->meaning_of, next) : finish_reading(workspace, reading);
        if (next && (position == 0 || position == ON_DETOUR)) {
            if (!DX_PUSH(&workspace->arena, &workspace->readings, reading))
                return 0;
            reading = begin_reading(workspace, next, position == ON_DETOUR);
            continue;
        }
        if (!next && (position == 0 || workspace->readings.count == base))
            return position;
        if (!next)
            reading = workspace->readings.items[--workspace->readings.count];
        reading.operands[reading.count++] = position - 1;
    }
}

/* A tracer asks about each link of a long chain in turn. So that this is not quadratic, the scope
 * keeps a short spelling of what was compared. */
static void remember_operands(dx_workspace *workspace, const dx_meaning *comparison)
{
    for (uint32_t i = 0; i < comparison->count; i++) {
        const dx_meaning *side = &workspace->meanings.items[comparison->operands[i]];
        if (side->size < LARGE_READING / 2 || side->branch_depth > 0 || !side->polynomial)
            continue;
        dx_spelling *spelling = dx_fold_polynomial(workspace, side->polynomial);
        if (spelling && spelling->size < LARGE_READING / 4)
            dx_scope_set(workspace->scope, &workspace->scope->equivalents, side->node,
                         dx_build_spelling(workspace, spelling));
    }
}

const dx_polynomial *dx_normal_polynomial(dx_workspace *workspace, dx_id integer)
{
    uint32_t position = dx_read_node(workspace, integer);
    return position ? workspace->meanings.items[position - 1].polynomial : NULL;
}

const dx_condition *dx_normal_condition(dx_workspace *workspace, dx_id condition)
{
    uint32_t first = workspace->meanings.count, position = dx_read_node(workspace, condition);

    if (!position)
        return NULL;
    if (position > first + LARGE_READING && workspace->branch_depth == 0)
        for (uint32_t i = first; i < position; i++)
            if (dx_is_comparison_kind(
                    dx_node_kind(workspace->cx, workspace->meanings.items[i].node)))
                remember_operands(workspace, &workspace->meanings.items[i]);
    return dx_failed(workspace->cx) ? NULL : workspace->meanings.items[position - 1].condition;
}
