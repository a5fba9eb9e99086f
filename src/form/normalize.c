/* The walk that reads nodes, and reads a branch again under its condition. */
#include "form/normalize.h"

/* In `form_of_node`, for a node whose substitute is being read. */
#define BEING_SUBSTITUTED (DX_NO_INDEX - 1)

void dx_workspace_begin(dx_workspace *workspace, dx_scope *scope, dx_assumed assumed)
{
    *workspace = (dx_workspace){.scope = scope,
                                .cx = scope->cx,
                                .arena = dx_arena_on(&scope->cx->memory),
                                .assumed = assumed,
                                .epoch = 1,
                                .double_epoch = 1};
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
    workspace->has_branches = true;
    workspace->branch_depth++;
    dx_assumptions earlier =
        dx_suppose(workspace, is_true ? condition : dx_negate(workspace, condition));
    uint32_t index = dx_read_node(workspace, node);
    dx_retract(workspace, earlier);
    workspace->branch_depth--;
    workspace->form_of_node = outer;
    return index != DX_NO_INDEX ? index : operand;
}

static DX_NOINLINE void read_branches(dx_workspace *workspace, dx_read_frame *frame)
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

/* Appends the form of a node, with no operands yet. NULL on failure. */
static inline dx_node_form *new_form(dx_workspace *workspace, dx_id node)
{
    if (!DX_PUSH(&workspace->arena, &workspace->forms,
                 (dx_node_form){.node = node,
                                .kind = workspace->cx->nodes[node].kind,
                                .is_total = true,
                                .branch_depth = (uint8_t)workspace->branch_depth}) ||
        !dx_map_set_index(&workspace->arena, &workspace->form_of_node, node,
                          workspace->forms.count - 1))
        return NULL;
    if (workspace->branch_depth == 0)
        dx_allow_for_node(workspace);
    return &workspace->forms.items[workspace->forms.count - 1];
}

/* These two return as dx_read_node does. */

static inline uint32_t add_leaf_form(dx_workspace *workspace, dx_id node)
{
    dx_node_form *form = new_form(workspace, node);

    if (form)
        dx_interpret_leaf(workspace, form);
    return dx_failed(workspace->cx) ? DX_NO_INDEX : workspace->forms.count - 1;
}

static uint32_t add_form(dx_workspace *workspace, const dx_read_frame *frame)
{
    dx_node_form *form = new_form(workspace, frame->node);

    if (!form)
        return DX_NO_INDEX;
    form->operands[0] = frame->operands[0];
    form->operands[1] = frame->operands[1];
    form->operands[2] = frame->operands[2];
    form->count = (uint8_t)frame->count;
    form->is_alias = frame->is_substituted;
    dx_interpret(workspace, form);
    return dx_failed(workspace->cx) ? DX_NO_INDEX : workspace->forms.count - 1;
}

static uint32_t finish_node(dx_workspace *workspace)
{
    dx_read_frame *frame = &workspace->frames.items[--workspace->frames.count], kept;

    if (frame->count >= 2 && dx_kind_has(dx_node_kind(workspace->cx, frame->node), DX_IS_LAZY)) {
        kept = *frame; /* reading a branch reuses its slot */
        frame = &kept;
        read_branches(workspace, frame);
    }
    return add_form(workspace, frame);
}

/* These two return the index of a node that is read already or has nothing below it. For any other
 * they push a frame, and return DX_NO_INDEX. */

static DX_NOINLINE uint32_t begin_substitute(dx_workspace *workspace, dx_id node, dx_id substitute)
{
    if (dx_node_kind(workspace->cx, substitute) == DX_KIND_LIST)
        return add_leaf_form(workspace, node);
    dx_map_set_index(&workspace->arena, &workspace->form_of_node, node, BEING_SUBSTITUTED);
    (void)DX_PUSH(&workspace->arena, &workspace->frames,
                  (dx_read_frame){
                      .node = node, .is_substituted = true, .wanted = 1, .operands = {substitute}});
    return DX_NO_INDEX;
}

static uint32_t begin_node(dx_workspace *workspace, dx_id node)
{
    const dx_node *written = &workspace->cx->nodes[node];
    uint32_t index = dx_map_get_index(&workspace->form_of_node, node);

    if (index != DX_NO_INDEX && index != BEING_SUBSTITUTED)
        return index;
    /* Should a substitute lead back to its node, the node is then read as it stands. */
    dx_id substitute = index == DX_NO_INDEX && (written->flags & DX_HAS_VARIABLE)
                           ? dx_substitute_of(workspace, node)
                           : 0;
    if (substitute)
        return begin_substitute(workspace, node, substitute);
    if (written->count == 0 || dx_is_variable(workspace->cx, node))
        return add_leaf_form(workspace, node);
    (void)DX_PUSH(
        &workspace->arena, &workspace->frames,
        (dx_read_frame){.node = node,
                        .wanted = written->count,
                        .operands = {written->words[0], written->words[1], written->words[2]}});
    return DX_NO_INDEX;
}

uint32_t dx_read_node(dx_workspace *workspace, dx_id root)
{
    uint32_t base = workspace->frames.count;
    uint32_t index = DX_NO_INDEX;

    for (dx_id next = root; next && !dx_failed(workspace->cx);) {
        index = begin_node(workspace, next);
        next = 0;
        while (!next && workspace->frames.count > base && !dx_failed(workspace->cx)) {
            dx_read_frame *frame = &workspace->frames.items[workspace->frames.count - 1];
            if (index != DX_NO_INDEX)
                frame->operands[frame->count++] = index;
            if (frame->count < frame->wanted)
                next = frame->operands[frame->count];
            else
                index = finish_node(workspace);
        }
    }
    return dx_failed(workspace->cx) ? DX_NO_INDEX : index;
}

const dx_polynomial *dx_normal_polynomial(dx_workspace *workspace, dx_id integer)
{
    uint32_t index = dx_read_node(workspace, integer);
    return index != DX_NO_INDEX ? workspace->forms.items[index].polynomial : NULL;
}

const dx_condition *dx_normal_condition(dx_workspace *workspace, dx_id condition)
{
    uint32_t index = dx_read_node(workspace, condition);
    return index != DX_NO_INDEX ? workspace->forms.items[index].condition : NULL;
}
