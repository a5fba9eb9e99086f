/* The walk that reads nodes, and reads a branch again under its condition. */
#include "form/normalize.h"

/* In `form_of_node`, for a node whose substitute is being read. */
#define BEING_SUBSTITUTED UINT32_MAX

void dx_workspace_begin(dx_workspace *workspace, dx_scope *scope, dx_assumed assumed)
{
    *workspace = (dx_workspace){.scope = scope,
                                .cx = scope->cx,
                                .arena = dx_arena_on(&scope->cx->memory),
                                .assumed = assumed,
                                .epoch = 1};
    dx_renew_allowance(workspace);
}

static uint64_t variables_in(const dx_node_form *form)
{
    return form->condition ? form->condition->variables : dx_polynomial_variables(form->polynomial);
}

/* The form of an operand where `test` is true, or false: a new one, if it may be better. */
static uint32_t read_branch(dx_workspace *workspace, uint32_t operand, uint32_t test, bool is_true)
{
    const dx_node_form *branch = &workspace->forms.items[operand];
    const dx_condition *condition = workspace->forms.items[test].condition;
    dx_id node = branch->node;

    if (workspace->branch_depth >= DX_DEEPEST_BRANCH || branch->size > DX_LARGEST_BRANCH ||
        branch->failure != DX_FAILURE_NONE || !(condition->variables & variables_in(branch)) ||
        !dx_can_afford(workspace))
        return operand;

    dx_map outer = workspace->form_of_node;
    workspace->form_of_node = (dx_map){0};
    workspace->branch_depth++;
    dx_assumptions earlier =
        dx_suppose(workspace, is_true ? condition : dx_negate(workspace, condition));
    uint32_t position = dx_read_node(workspace, node);
    dx_retract(workspace, earlier);
    workspace->branch_depth--;
    workspace->form_of_node = outer;
    return position ? position - 1 : operand;
}

static void read_branches(dx_workspace *workspace, dx_read_frame *frame)
{
    dx_kind kind = dx_node_kind(workspace->cx, frame->node);
    uint32_t *operands = frame->operands;

    if (kind == DX_KIND_SELECT) {
        operands[1] = read_branch(workspace, operands[1], operands[0], true);
        operands[2] = read_branch(workspace, operands[2], operands[0], false);
    } else if ((kind == DX_KIND_AND || kind == DX_KIND_OR) && workspace->is_simplifying &&
               workspace->forms.items[operands[0]].is_total) {
        /* Only if the first has a value: in `6 // n > 0 and n != 0` the second hides an error. */
        operands[1] = read_branch(workspace, operands[1], operands[0], kind == DX_KIND_AND);
    }
}

/* Returns as dx_read_node does. */
static uint32_t add_form(dx_workspace *workspace, dx_id node, const dx_read_frame *frame)
{
    if (!DX_PUSH(&workspace->arena, &workspace->forms,
                 (dx_node_form){.node = node, .branch_depth = (uint8_t)workspace->branch_depth}))
        return 0;
    uint32_t position = workspace->forms.count;
    dx_node_form *form = &workspace->forms.items[position - 1];
    if (frame) {
        memcpy(form->operands, frame->operands, sizeof form->operands);
        form->count = (uint8_t)frame->count;
        form->is_alias = frame->is_substituted;
    }
    if (workspace->branch_depth == 0)
        dx_allow_for_node(workspace);
    dx_interpret(workspace, form);
    dx_map_set(&workspace->arena, &workspace->form_of_node, node, position);
    return dx_failed(workspace->cx) ? 0 : position;
}

static uint32_t finish_node(dx_workspace *workspace)
{
    dx_read_frame *frame = &workspace->frames.items[--workspace->frames.count];

    if (frame->count < 2 || !dx_kind_has(dx_node_kind(workspace->cx, frame->node), DX_IS_LAZY))
        return add_form(workspace, frame->node, frame);
    dx_read_frame kept = *frame; /* reading a branch reuses its slot */
    read_branches(workspace, &kept);
    return add_form(workspace, kept.node, &kept);
}

/* Returns the position of a node that is read already or has nothing below it. For any other it
 * pushes a frame, and returns 0. */
static uint32_t begin_node(dx_workspace *workspace, dx_id node)
{
    const dx_node *written = &workspace->cx->nodes[node];
    bool is_variable = dx_is_variable(workspace->cx, node);
    uint32_t position = dx_map_get(&workspace->form_of_node, node);
    dx_id substitute = 0;

    if (position != 0 && position != BEING_SUBSTITUTED)
        return position;
    /* Should a substitute lead back to its node, the node is then read as it stands. */
    if (position == 0)
        substitute = dx_substitute_of(workspace, node);
    if (substitute ? dx_node_kind(workspace->cx, substitute) == DX_KIND_LIST
                   : is_variable || written->count == 0)
        return add_form(workspace, node, NULL);
    if (substitute)
        dx_map_set(&workspace->arena, &workspace->form_of_node, node, BEING_SUBSTITUTED);
    (void)DX_PUSH(&workspace->arena, &workspace->frames,
                  (dx_read_frame){.node = node,
                                  .is_substituted = substitute != 0,
                                  .wanted = substitute ? 1 : written->count,
                                  .operands = {substitute ? substitute : written->words[0],
                                               written->words[1], written->words[2]}});
    return 0;
}

uint32_t dx_read_node(dx_workspace *workspace, dx_id root)
{
    uint32_t base = workspace->frames.count;
    uint32_t position = root && !dx_failed(workspace->cx) ? begin_node(workspace, root) : 0;

    while (workspace->frames.count > base && !dx_failed(workspace->cx)) {
        dx_read_frame *frame = &workspace->frames.items[workspace->frames.count - 1];
        if (position != 0)
            frame->operands[frame->count++] = position - 1;
        position = frame->count < frame->wanted
                       ? begin_node(workspace, frame->operands[frame->count])
                       : finish_node(workspace);
    }
    return dx_failed(workspace->cx) ? 0 : position;
}

const dx_polynomial *dx_normal_polynomial(dx_workspace *workspace, dx_id integer)
{
    uint32_t position = dx_read_node(workspace, integer);
    return position ? workspace->forms.items[position - 1].polynomial : NULL;
}

const dx_condition *dx_normal_condition(dx_workspace *workspace, dx_id condition)
{
    uint32_t position = dx_read_node(workspace, condition);
    return position ? workspace->forms.items[position - 1].condition : NULL;
}
