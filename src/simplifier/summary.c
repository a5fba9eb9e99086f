#include "simplifier/summary.h"

#include "expr/walk.h"
#include "form/normalize.h"
#include "simplifier/simplify.h"

static void note_height(dx_scope *scope, dx_id node)
{
    const dx_id *operands = dx_node_operands(scope->cx, node);
    uint32_t height = 0;

    DX_ASSERT(dx_node_has(scope->cx, node, DX_HAS_VARIABLE));
    for (uint32_t i = 0, count = dx_node_count(scope->cx, node); i < count; i++) {
        uint32_t below = dx_map_get(&scope->heights, operands[i]);
        DX_ASSERT(below > 0 || !dx_node_has(scope->cx, operands[i], DX_HAS_VARIABLE) ||
                  dx_failed(scope->cx));
        height = below > height ? below : height;
    }
    dx_map_set(&scope->arena, &scope->heights, node, height + 1);
}

/* The nodes on the longest path down to a variable; 0 if there is none. */
static uint32_t height_of(dx_scope *scope, dx_id root)
{
    if (dx_map_get(&scope->heights, root))
        return dx_map_get(&scope->heights, root);

    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->heights);

    walk.only = DX_HAS_VARIABLE;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
        note_height(scope, id);
    dx_arena_free(&arena);
    return dx_map_get(&scope->heights, root);
}

/* Whether a node is lower than a limit. Operands have lower ids than their users, so it is no
 * taller than its id. A small tree is not worth noting heights for. */
static bool is_lower_than(dx_scope *scope, dx_id root, uint32_t limit)
{
    return root < limit ||
           (!dx_map_get(&scope->heights, root) && dx_is_small_tree(scope->cx, root, DX_BAND)) ||
           height_of(scope, root) < limit;
}

/* A factor of 0 may hide the overflow of a product, but not that of another spelling of it. So a
 * product's summary keeps its spelling, and a segment ends on one only in a long run of them. */
static bool is_product(const dx_context *cx, dx_id node)
{
    return dx_kind_has(dx_node_kind(cx, node), DX_MULTIPLIES);
}

static bool ends_segment(const dx_scope *scope, dx_id node, uint32_t floor)
{
    uint32_t height = dx_map_get(&scope->heights, node);

    if (height >= floor || dx_node_type(scope->cx, node) != DX_TYPE_INTEGER)
        return false;
    return !is_product(scope->cx, node) || (height % DX_BAND == 0 && height + DX_BAND < floor);
}

/* Puts a node in the segment, and says whether it is new there. */
static bool enters_segment(dx_workspace *workspace, dx_id node)
{
    uint32_t *is_in = dx_map_place(&workspace->arena, &workspace->is_in_segment, node);

    if (!is_in || *is_in)
        return false;
    *is_in = true;
    return true;
}

/* Walks down from `edge`, and leaves in it the tall integers that are lower than `floor`. */
static void descend_to(dx_workspace *workspace, dx_ids *edge, uint32_t floor)
{
    dx_context *cx = workspace->cx;
    dx_ids pending = *edge;

    *edge = (dx_ids){0};
    while (pending.count > 0 && !dx_failed(cx)) {
        dx_id node = pending.items[--pending.count];
        if (ends_segment(workspace->scope, node, floor)) {
            (void)DX_PUSH(&workspace->arena, edge, node);
            continue;
        }
        const dx_id *operands = dx_node_operands(cx, node);
        for (uint32_t i = 0; i < dx_node_count(cx, node); i++)
            if (dx_map_get(&workspace->scope->heights, operands[i]) >= DX_LOWEST_SUMMARIZED &&
                enters_segment(workspace, operands[i]))
                (void)DX_PUSH(&workspace->arena, &pending, operands[i]);
    }
}

/* The nodes just below a segment. Segments end at multiples of a band, so that the links of a chain
 * share summaries, and only where the graph is narrow, since summaries share no work. */
static dx_ids find_edge(dx_workspace *workspace, dx_id root)
{
    uint32_t height = height_of(workspace->scope, root), floor = height / DX_BAND * DX_BAND;
    dx_ids edge = {0};

    if (height < DX_LOWEST_SEGMENTED || !enters_segment(workspace, root) ||
        !DX_PUSH(&workspace->arena, &edge, root))
        return edge;
    do {
        floor -= DX_BAND;
        descend_to(workspace, &edge, floor);
    } while (edge.count > DX_WIDEST_EDGE && floor > 0);
    return edge;
}

static bool has_summary(const dx_scope *scope, dx_id node)
{
    return dx_map_get_index(&scope->summary_of, node) != DX_NO_INDEX;
}

static const dx_summary *find_summary(const dx_scope *scope, dx_id node)
{
    DX_ASSERT(has_summary(scope, node));
    return &scope->summaries.items[dx_map_get_index(&scope->summary_of, node)];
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

/* Of one node in a segment. */
typedef struct rough_step {
    dx_id node, rebuilt;
    dx_interval range;
} rough_step;

/* Summarizes a segment by plain interval arithmetic, which costs a tenth of what its normal form
 * does. It is emptied after each, and serves the next. */
typedef struct rough_pass {
    dx_arena *arena;
    dx_map index_of;
    DX_VECTOR(rough_step) steps;
} rough_pass;

static void note_rough(rough_pass *pass, rough_step step)
{
    if (DX_PUSH(pass->arena, &pass->steps, step))
        dx_map_set_index(pass->arena, &pass->index_of, step.node, pass->steps.count - 1);
}

static dx_interval rough_range(const dx_scope *scope, dx_id node, const dx_interval *operands)
{
    const dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, node);
    uint32_t count = dx_node_count(cx, node);

    if (kind == DX_KIND_CONSTANT)
        return dx_interval_of(dx_node_value(cx, node));
    if (dx_is_variable(cx, node)) {
        const dx_record *record = dx_find_record(scope, node);
        return record ? dx_coarse_range(record->range) : DX_ANY_SIZE;
    }
    if (count == 0 || dx_node_type(cx, node) != DX_TYPE_INTEGER)
        return DX_ANY_INTEGER;
    if (count > 1)
        return dx_operation_range(kind, operands[count - 2], operands[count - 1]);
    if (kind == DX_KIND_NEG)
        return dx_interval_scale(operands[0], -1);
    return dx_kind_has(kind, DX_IS_NATURAL) ? DX_ANY_SIZE : DX_ANY_INTEGER;
}

static void note_read(dx_scope *scope, dx_id node)
{
    if (dx_is_variable(scope->cx, node))
        dx_map_set(&scope->arena, &scope->is_in_summary, node, true);
}

static rough_step step_roughly(dx_scope *scope, const rough_pass *pass, dx_id node)
{
    dx_context *cx = scope->cx;
    uint32_t count = dx_is_operation(cx, node) ? dx_node_count(cx, node) : 0;
    dx_id operands[3], rebuilt = node;
    dx_interval ranges[3] = {{0}};
    bool is_same = true;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = dx_map_get_index(&pass->index_of, dx_node_operand(cx, node, i));
        DX_ASSERT(index != DX_NO_INDEX);
        const rough_step *below = &pass->steps.items[index];
        operands[i] = below->rebuilt;
        ranges[i] = below->range;
        is_same &= below->rebuilt == below->node;
    }
    if (!is_same)
        rebuilt = dx_make(cx, dx_node_kind(cx, node), operands, count);
    if (!is_same && dx_node_has(cx, rebuilt, DX_HAS_VARIABLE))
        note_height(scope, rebuilt);
    return (rough_step){node, rebuilt, rough_range(scope, node, ranges)};
}

static dx_summary summarize_roughly(dx_scope *scope, rough_pass *pass, dx_id root, dx_ids edge)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &pass->index_of);
    rough_step last = {0};
    uint32_t futile = 0;

    for (uint32_t i = 0; i < edge.count; i++) {
        const dx_summary *below = find_summary(scope, edge.items[i]);
        note_rough(pass, (rough_step){edge.items[i], below->simplified, below->range});
        futile = below->futile_segments > futile ? below->futile_segments : futile;
    }
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        note_read(scope, id);
        last = step_roughly(scope, pass, id);
        note_rough(pass, last);
    }
    while (pass->steps.count > 0 && !dx_failed(scope->cx))
        dx_map_set(pass->arena, &pass->index_of, pass->steps.items[--pass->steps.count].node, 0);
    dx_arena_free(&arena);
    return (dx_summary){last.rebuilt, futile + 1, last.range};
}

/* The algebra is worth its cost if it lowers the segment, or finds a bound or a sign. */
static bool is_much_better(dx_scope *scope, dx_summary fine, dx_summary rough)
{
    return height_of(scope, fine.simplified) + DX_BAND / 4 <= height_of(scope, rough.simplified) ||
           (fine.range.low >= 0 && rough.range.low < 0) ||
           (fine.range.high != INT64_MAX && rough.range.high == INT64_MAX);
}

void dx_close_summary(dx_workspace *workspace)
{
    DX_ASSERT(workspace->assumed == DX_ASSUME_COARSE_RANGES);
    for (uint32_t i = 0; i < workspace->forms.count; i++)
        note_read(workspace->scope, workspace->forms.items[i].node);
    dx_workspace_close(workspace);
}

static dx_summary summarize_finely(dx_scope *scope, dx_id root, dx_ids edge, dx_summary rough)
{
    dx_summary fine = {root, rough.futile_segments, rough.range};
    dx_workspace workspace;

    dx_workspace_begin(&workspace, scope, DX_ASSUME_COARSE_RANGES);
    for (uint32_t i = 0; i < edge.count; i++)
        use_summary(&workspace, edge.items[i], *find_summary(scope, edge.items[i]));
    workspace.is_simplifying = true;
    const dx_polynomial *form = dx_normal_polynomial(&workspace, root);
    if (form)
        fine.range = dx_interval_meet(rough.range, dx_polynomial_range(&workspace, form));
    if (dx_interval_is_empty(fine.range))
        fine.range = rough.range;
    dx_simplify_in(&workspace, &fine.simplified, 1, NULL, DX_NO_HEADROOM);
    dx_close_summary(&workspace);
    if (!dx_failed(scope->cx) && is_much_better(scope, fine, rough))
        fine.futile_segments = 0;
    return fine;
}

/* In a run of futile segments, the algebra tries only the 1st, 2nd, 4th, 16th, 64th and so on. */
static bool is_worth_algebra(uint32_t futile_segments)
{
    uint64_t tried = 4;

    while (tried < futile_segments)
        tried *= 4;
    return futile_segments <= 2 || futile_segments == tried;
}

static void keep_summary(dx_scope *scope, rough_pass *pass, dx_id node, dx_ids edge)
{
    dx_summary summary = summarize_roughly(scope, pass, node, edge);

    if (is_worth_algebra(summary.futile_segments) && !is_product(scope->cx, node) &&
        !dx_failed(scope->cx))
        summary = summarize_finely(scope, node, edge, summary);
    if (!dx_failed(scope->cx) && DX_PUSH(&scope->arena, &scope->summaries, summary))
        dx_map_set_index(&scope->arena, &scope->summary_of, node, scope->summaries.count - 1);
}

/* A node to summarize, once those on the edge of its segment are. */
typedef struct wanted_summary {
    dx_id node;
    bool has_edge;
    dx_ids edge;
} wanted_summary;

typedef DX_VECTOR(wanted_summary) wanted_summaries;

static void want_summaries(dx_workspace *workspace, wanted_summaries *wanted, dx_ids edge)
{
    for (uint32_t i = 0; i < edge.count; i++)
        if (!has_summary(workspace->scope, edge.items[i]))
            (void)DX_PUSH(&workspace->arena, wanted, (wanted_summary){.node = edge.items[i]});
}

/* Adds to `wanted` the nodes that must come before the last of them. */
static void want_edge_of_last(dx_workspace *outer, wanted_summaries *wanted)
{
    wanted_summary *last = &wanted->items[wanted->count - 1];
    dx_workspace workspace;

    dx_workspace_begin(&workspace, outer->scope, DX_ASSUME_COARSE_RANGES);
    dx_ids edge = find_edge(&workspace, last->node);
    for (uint32_t i = 0; i < edge.count; i++)
        (void)DX_PUSH(&outer->arena, &last->edge, edge.items[i]);
    last->has_edge = true;
    want_summaries(outer, wanted, edge);
    dx_workspace_close(&workspace);
}

void dx_hold_whole(dx_workspace *workspace, dx_id root)
{
    dx_ids edge = {0};

    if (!is_lower_than(workspace->scope, root, DX_LOWEST_SUMMARIZED) &&
        DX_PUSH(&workspace->arena, &edge, root))
        descend_to(workspace, &edge, 0);
}

void dx_ignore_below(dx_workspace *workspace, dx_id root)
{
    if (is_lower_than(workspace->scope, root, DX_LOWEST_SEGMENTED))
        return;
    dx_ids edge = find_edge(workspace, root);
    for (uint32_t i = 0; i < edge.count; i++)
        use_summary(workspace, edge.items[i], (dx_summary){edge.items[i], 0, DX_ANY_INTEGER});
}

static DX_NOINLINE void summarize_edge(dx_workspace *workspace, dx_ids edge)
{
    dx_scope *scope = workspace->scope;
    rough_pass pass = {.arena = &workspace->arena};
    wanted_summaries wanted = {0};

    want_summaries(workspace, &wanted, edge);
    while (wanted.count > 0 && !dx_failed(scope->cx)) {
        wanted_summary last = wanted.items[wanted.count - 1];
        if (has_summary(scope, last.node))
            wanted.count--;
        else if (last.has_edge)
            keep_summary(scope, &pass, last.node, last.edge);
        else
            want_edge_of_last(workspace, &wanted);
    }
    for (uint32_t i = 0; i < edge.count && !dx_failed(scope->cx); i++)
        use_summary(workspace, edge.items[i], *find_summary(scope, edge.items[i]));
}

void dx_summarize_below(dx_workspace *workspace, dx_id root)
{
    if (!is_lower_than(workspace->scope, root, DX_LOWEST_SEGMENTED))
        summarize_edge(workspace, find_edge(workspace, root));
}
