/* The walk that reads nodes, and reads a branch again under its condition. */
#include "form/normalize.h"

enum {

    DEEPEST_BRANCH = 4,
    LARGEST_BRANCH = 200 /* operations that are worth reading again */
};

/* In `meaning_of`, for a node whose detour is being read. */
#define ON_DETOUR UINT32_MAX

dx_id dx_detour(const dx_scope *scope, dx_id node)
{
    if (!dx_is_variable(scope->cx, node))
        return dx_map_get(&scope->summaries, node);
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

/* Returns as dx_read_node does. */
static uint32_t add_meaning(dx_workspace *workspace, dx_id node, const dx_reading *reading)
{
    if (!DX_PUSH(&workspace->arena, &workspace->meanings,
                 (dx_meaning){.node = node, .branch_depth = (uint8_t)workspace->branch_depth}))
        return 0;
    uint32_t position = workspace->meanings.count;
    dx_meaning *meaning = &workspace->meanings.items[position - 1];
    if (reading) {
        memcpy(meaning->operands, reading->operands, sizeof meaning->operands);
        meaning->count = (uint8_t)reading->count;
        meaning->is_alias = reading->is_detour;
    }
    if (workspace->branch_depth == 0)
        dx_allow_for_node(workspace);
    dx_interpret(workspace, meaning);
    dx_map_set(&workspace->arena, &workspace->meaning_of, node, position);
    return dx_failed(workspace->cx) ? 0 : position;
}

static uint32_t finish_reading(dx_workspace *workspace)
{
    dx_reading *reading = &workspace->readings.items[--workspace->readings.count];

    if (reading->count < 2 || dx_node_kind(workspace->cx, reading->node) < DX_KIND_AND)
        return add_meaning(workspace, reading->node, reading);
    dx_reading kept = *reading; /* reading a branch uses its place */
    read_branches(workspace, &kept);
    return add_meaning(workspace, kept.node, &kept);
}

/* Returns the position of a node that is read already or has nothing below it. For any other it
 * starts a reading, and returns 0. */
static uint32_t begin_reading(dx_workspace *workspace, dx_id node)
{
    const dx_node *written = &workspace->cx->nodes[node];
    bool is_variable = dx_is_variable(workspace->cx, node);
    uint32_t position = dx_map_get(&workspace->meaning_of, node);
    dx_id detour = 0;

    if (position != 0 && position != ON_DETOUR)
        return position;
    /* Should a detour lead back to its node, the node is then read as it stands. */
    if ((is_variable || workspace->scope->summaries.count > 0) && position == 0 &&
        !workspace->is_bare)
        detour = dx_detour(workspace->scope, node);
    if (detour ? dx_node_kind(workspace->cx, detour) == DX_KIND_LIST
               : is_variable || written->count == 0)
        return add_meaning(workspace, node, NULL);
    if (detour)
        dx_map_set(&workspace->arena, &workspace->meaning_of, node, ON_DETOUR);
    (void)DX_PUSH(&workspace->arena, &workspace->readings,
                  (dx_reading){.node = node,
                               .is_detour = detour != 0,
                               .wanted = detour ? 1 : written->count,
                               .operands = {detour ? detour : written->words[0], written->words[1],
                                            written->words[2]}});
    return 0;
}

uint32_t dx_read_node(dx_workspace *workspace, dx_id root)
{
    uint32_t base = workspace->readings.count;
    uint32_t position = root && !dx_failed(workspace->cx) ? begin_reading(workspace, root) : 0;

    while (workspace->readings.count > base && !dx_failed(workspace->cx)) {
        dx_reading *reading = &workspace->readings.items[workspace->readings.count - 1];
        if (position != 0)
            reading->operands[reading->count++] = position - 1;
        position = reading->count < reading->wanted
                       ? begin_reading(workspace, reading->operands[reading->count])
                       : finish_reading(workspace);
    }
    return dx_failed(workspace->cx) ? 0 : position;
}

const dx_polynomial *dx_normal_polynomial(dx_workspace *workspace, dx_id integer)
{
    uint32_t position = dx_read_node(workspace, integer);
    return position ? workspace->meanings.items[position - 1].polynomial : NULL;
}

const dx_condition *dx_normal_condition(dx_workspace *workspace, dx_id condition)
{
    uint32_t position = dx_read_node(workspace, condition);
    return position ? workspace->meanings.items[position - 1].condition : NULL;
}
