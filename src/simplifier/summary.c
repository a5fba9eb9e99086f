#include "simplifier/summary.h"

#include "expr/walk.h"
#include "form/normalize.h"
#include "simplifier/spell.h"

/* Heights, in nodes. */
enum { DX_LOWEST_WINDOWED = 256, DX_LOWEST_SUMMARIZED = 64, DX_BAND = 32 };
enum { DX_WIDEST_EDGE = 4 };

/* Whether a node is a tree of at most `*allowance` operators. That also bounds the recursion. */
static bool is_small_tree(const dx_context *cx, dx_id node, uint32_t *allowance)
{
    for (uint32_t i = 0; i < dx_node_count(cx, node); i++) {
        dx_id operand = dx_node_operand(cx, node, i);
        if (dx_node_count(cx, operand) > 0 &&
            (--*allowance == 0 || !is_small_tree(cx, operand, allowance)))
            return false;
    }
    return true;
}

/* The nodes on the longest path down to a variable; 0 if there is none. */
static uint32_t height_of(dx_scope *scope, dx_id root)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, &scope->heights);

    walk.only = DX_HAS_VARIABLE;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        uint32_t height = 0;
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++) {
            uint32_t below = dx_map_get(&scope->heights, dx_node_operand(cx, id, i));
            height = below > height ? below : height;
        }
        dx_map_set(&scope->arena, &scope->heights, id, height + 1);
    }
    dx_arena_free(&arena);
    return dx_map_get(&scope->heights, root);
}

/* Walks down from `edge`, and leaves in it the tall integers that are lower than `floor`. */
static void descend_to(dx_workspace *workspace, dx_ids *edge, uint32_t floor)
{
    dx_context *cx = workspace->cx;
    dx_ids pending = *edge;

    *edge = (dx_ids){0};
    while (pending.count > 0 && !dx_failed(cx)) {
        dx_id node = pending.items[--pending.count];
        uint32_t height = dx_map_get(&workspace->scope->heights, node);
        if (height < floor && dx_node_type(cx, node) == DX_TYPE_INTEGER) {
            (void)DX_PUSH(&workspace->arena, edge, node);
            continue;
        }
        for (uint32_t i = 0; i < dx_node_count(cx, node); i++) {
            dx_id operand = dx_node_operand(cx, node, i);
            if (dx_map_get(&workspace->scope->heights, operand) >= DX_LOWEST_SUMMARIZED &&
                !dx_map_get(&workspace->is_in_window, operand) &&
                dx_map_set(&workspace->arena, &workspace->is_in_window, operand, true))
                (void)DX_PUSH(&workspace->arena, &pending, operand);
        }
    }
}

/* The nodes just below a window. Windows end at multiples of a band, so that the links of a chain
 * share summaries, and only where the graph is narrow, since summaries share no work. */
static dx_ids find_edge(dx_workspace *workspace, dx_id root)
{
    uint32_t height = height_of(workspace->scope, root), floor = height / DX_BAND * DX_BAND;
    dx_ids edge = {0};

    if (height < DX_LOWEST_WINDOWED || dx_map_get(&workspace->is_in_window, root) ||
        !dx_map_set(&workspace->arena, &workspace->is_in_window, root, true) ||
        !DX_PUSH(&workspace->arena, &edge, root))
        return edge;
    do {
        floor -= DX_BAND;
        descend_to(workspace, &edge, floor);
    } while (edge.count > DX_WIDEST_EDGE && floor > 0);
    return edge;
}

static const dx_summary *find_summary(const dx_scope *scope, dx_id node)
{
    uint32_t position = dx_map_get(&scope->summary_of, node);

    return position ? &scope->summaries.items[position - 1] : NULL;
}

/* The workspace will read a node's simplified form in its place, and that as a range if it is
 * still tall. */
static void use_summary(dx_workspace *workspace, dx_id node, dx_summary summary)
{
    dx_context *cx = workspace->cx;

    dx_map_set(&workspace->arena, &workspace->summaries, node, summary.simplified);
    if (height_of(workspace->scope, summary.simplified) >= DX_LOWEST_SUMMARIZED) {
        dx_id ends[] = {dx_make_constant(cx, summary.range.low),
                        dx_make_constant(cx, summary.range.high)};
        dx_map_set(&workspace->arena, &workspace->summaries, summary.simplified,
                   dx_make(cx, DX_KIND_LIST, ends, DX_COUNT(ends)));
    }
}

static void keep_summary(dx_workspace *workspace, dx_id node)
{
    dx_scope *scope = workspace->scope;
    const dx_polynomial *form = dx_normal_polynomial(workspace, node);
    dx_summary summary = {node, form ? dx_polynomial_range(workspace, form) : DX_ANY_INTEGER};
    dx_spelling *spelling = workspace->has_opaque ? NULL : dx_spell_polynomial(workspace, form);

    if (spelling && spelling->size < DX_LOWEST_SUMMARIZED - 2)
        summary.simplified = dx_build_spelling(workspace, spelling);
    for (uint32_t i = 0; i < workspace->forms.count; i++)
        if (dx_is_variable(scope->cx, workspace->forms.items[i].node))
            dx_map_set(&scope->arena, &scope->is_in_summary, workspace->forms.items[i].node, true);
    if (!dx_failed(scope->cx) && DX_PUSH(&scope->arena, &scope->summaries, summary))
        dx_map_set(&scope->arena, &scope->summary_of, node, scope->summaries.count);
}

/* Summarizes the last of `wanted`, or else adds to them the nodes that must come before it. */
static void summarize_last(dx_scope *scope, dx_arena *arena, dx_ids *wanted)
{
    uint32_t count = wanted->count;
    dx_id node = wanted->items[count - 1];
    dx_workspace workspace;

    dx_workspace_begin(&workspace, scope, DX_ASSUME_COARSE_RANGES);
    workspace.is_simplifying = true;
    dx_ids edge = find_edge(&workspace, node);
    for (uint32_t i = 0; i < edge.count; i++) {
        const dx_summary *summary = find_summary(scope, edge.items[i]);
        if (summary)
            use_summary(&workspace, edge.items[i], *summary);
        else
            (void)DX_PUSH(arena, wanted, edge.items[i]);
    }
    if (wanted->count == count)
        keep_summary(&workspace, node);
    dx_workspace_close(&workspace);
}

void dx_hold_whole(dx_workspace *workspace, dx_id root)
{
    dx_ids edge = {0};

    if (!is_small_tree(workspace->cx, root, &(uint32_t){DX_LOWEST_SUMMARIZED}) &&
        height_of(workspace->scope, root) > 0 && DX_PUSH(&workspace->arena, &edge, root))
        descend_to(workspace, &edge, 0);
}

void dx_summarize_below(dx_workspace *workspace, dx_id root)
{
    dx_scope *scope = workspace->scope;
    dx_ids wanted = {0};

    if (is_small_tree(scope->cx, root, &(uint32_t){DX_LOWEST_SUMMARIZED}))
        return;
    dx_ids edge = find_edge(workspace, root);
    for (uint32_t i = 0; i < edge.count; i++)
        (void)DX_PUSH(&workspace->arena, &wanted, edge.items[i]);
    while (wanted.count > 0 && !dx_failed(scope->cx)) {
        if (find_summary(scope, wanted.items[wanted.count - 1]))
            wanted.count--;
        else
            summarize_last(scope, &workspace->arena, &wanted);
    }
    for (uint32_t i = 0; i < edge.count && !dx_failed(scope->cx); i++)
        use_summary(workspace, edge.items[i], *find_summary(scope, edge.items[i]));
}
