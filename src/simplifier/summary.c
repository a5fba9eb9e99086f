#include "simplifier/summary.h"

#include "expr/walk.h"
#include "form/normalize.h"
#include "simplifier/simplify.h"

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

/* A factor of 0 may hide the overflow of a product, but not that of another spelling of it. */
static bool can_be_summarized(const dx_context *cx, dx_id node)
{
    return dx_node_type(cx, node) == DX_TYPE_INTEGER &&
           !dx_kind_has(dx_node_kind(cx, node), DX_MULTIPLIES);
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
        if (height < floor && can_be_summarized(cx, node)) {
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
    uint32_t index = dx_map_get_index(&scope->summary_of, node);

    return index != DX_NO_INDEX ? &scope->summaries.items[index] : NULL;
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

/* A window by plain interval arithmetic, which costs a tenth of what its normal form does. */
typedef struct rough_window {
    dx_workspace *workspace;
    dx_map rebuilt, range_of;
    DX_VECTOR(dx_interval) ranges;
} rough_window;

static void note_rough(rough_window *window, dx_id node, dx_id rebuilt, dx_interval range)
{
    dx_arena *arena = &window->workspace->arena;

    if (DX_PUSH(arena, &window->ranges, range) &&
        dx_map_set_index(arena, &window->range_of, node, window->ranges.count - 1))
        dx_map_set(arena, &window->rebuilt, node, rebuilt);
}

static dx_interval operand_range(const rough_window *window, dx_id node, uint32_t index)
{
    dx_id operand = dx_node_operand(window->workspace->cx, node, index);

    return window->ranges.items[dx_map_get_index(&window->range_of, operand)];
}

static dx_interval rough_range(const rough_window *window, dx_id node)
{
    dx_context *cx = window->workspace->cx;
    dx_kind kind = dx_node_kind(cx, node);
    uint32_t count = dx_node_count(cx, node);

    if (kind == DX_KIND_CONSTANT)
        return dx_interval_of(dx_node_value(cx, node));
    if (dx_is_variable(cx, node)) {
        const dx_record *record = dx_find_record(window->workspace->scope, node);
        return record ? dx_coarse_range(record->range) : DX_ANY_SIZE;
    }
    if (count == 0 || dx_node_type(cx, node) != DX_TYPE_INTEGER)
        return DX_ANY_INTEGER;
    dx_interval last = operand_range(window, node, count - 1);
    if (count > 1)
        return dx_operation_range(kind, operand_range(window, node, count - 2), last);
    if (kind == DX_KIND_NEG)
        return dx_interval_scale(last, -1);
    return dx_kind_has(kind, DX_IS_NATURAL) ? DX_ANY_SIZE : DX_ANY_INTEGER;
}

static void note_read(dx_scope *scope, dx_id node)
{
    if (dx_is_variable(scope->cx, node))
        dx_map_set(&scope->arena, &scope->is_in_summary, node, true);
}

static dx_summary summarize_roughly(dx_workspace *workspace, dx_id root, dx_ids edge)
{
    rough_window window = {.workspace = workspace};
    dx_walk walk = dx_walk_on(workspace->cx, &workspace->arena, &window.rebuilt);
    uint32_t futile = 0;

    for (uint32_t i = 0; i < edge.count; i++) {
        const dx_summary *below = find_summary(workspace->scope, edge.items[i]);
        note_rough(&window, edge.items[i], below->simplified, below->range);
        futile = below->futile_windows > futile ? below->futile_windows : futile;
    }
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        note_read(workspace->scope, id);
        note_rough(&window, id, dx_rebuild(workspace->cx, id, &window.rebuilt),
                   rough_range(&window, id));
    }
    if (dx_failed(workspace->cx))
        return (dx_summary){0};
    return (dx_summary){dx_map_get(&window.rebuilt, root), futile + 1,
                        window.ranges.items[window.ranges.count - 1]};
}

/* The algebra is worth its cost if it lowers the window, or finds a bound or a sign. */
static bool is_much_better(dx_scope *scope, dx_summary fine, dx_summary rough)
{
    return height_of(scope, fine.simplified) + DX_BAND / 4 <= height_of(scope, rough.simplified) ||
           (fine.range.low >= 0 && rough.range.low < 0) ||
           (fine.range.high != INT64_MAX && rough.range.high == INT64_MAX);
}

static dx_summary summarize_finely(dx_workspace *workspace, dx_id root, dx_ids edge,
                                   dx_summary rough)
{
    dx_summary fine = {root, rough.futile_windows, rough.range};

    for (uint32_t i = 0; i < edge.count; i++)
        use_summary(workspace, edge.items[i], *find_summary(workspace->scope, edge.items[i]));
    workspace->is_simplifying = true;
    const dx_polynomial *form = dx_normal_polynomial(workspace, root);
    if (form)
        fine.range = dx_interval_meet(rough.range, dx_polynomial_range(workspace, form));
    if (dx_interval_is_empty(fine.range))
        fine.range = rough.range;
    dx_simplify_in(workspace, &fine.simplified, 1, NULL, DX_NO_HEADROOM);
    for (uint32_t i = 0; i < workspace->forms.count; i++)
        note_read(workspace->scope, workspace->forms.items[i].node);
    if (!dx_failed(workspace->cx) && is_much_better(workspace->scope, fine, rough))
        fine.futile_windows = 0;
    return fine;
}

/* After a run of futile windows, the algebra tries only the 1st, 2nd, 4th, 8th and so on. */
static void keep_summary(dx_workspace *workspace, dx_id node, dx_ids edge)
{
    dx_scope *scope = workspace->scope;
    dx_summary summary = summarize_roughly(workspace, node, edge);

    if ((summary.futile_windows & (summary.futile_windows - 1)) == 0)
        summary = summarize_finely(workspace, node, edge, summary);
    if (!dx_failed(scope->cx) && DX_PUSH(&scope->arena, &scope->summaries, summary))
        dx_map_set_index(&scope->arena, &scope->summary_of, node, scope->summaries.count - 1);
}

/* Summarizes the last of `wanted`, or else adds to them the nodes that must come before it. */
static void summarize_last(dx_scope *scope, dx_arena *arena, dx_ids *wanted)
{
    uint32_t count = wanted->count;
    dx_id node = wanted->items[count - 1];
    dx_workspace workspace;

    dx_workspace_begin(&workspace, scope, DX_ASSUME_COARSE_RANGES);
    dx_ids edge = find_edge(&workspace, node);
    for (uint32_t i = 0; i < edge.count; i++)
        if (!find_summary(scope, edge.items[i]))
            (void)DX_PUSH(arena, wanted, edge.items[i]);
    if (wanted->count == count && !dx_failed(scope->cx))
        keep_summary(&workspace, node, edge);
    dx_workspace_close(&workspace);
}

void dx_hold_whole(dx_workspace *workspace, dx_id root)
{
    dx_ids edge = {0};

    if (!dx_is_small_tree(workspace->cx, root, DX_LOWEST_SUMMARIZED) &&
        height_of(workspace->scope, root) > 0 && DX_PUSH(&workspace->arena, &edge, root))
        descend_to(workspace, &edge, 0);
}

void dx_ignore_below(dx_workspace *workspace, dx_id root)
{
    if (dx_is_small_tree(workspace->cx, root, DX_LOWEST_SUMMARIZED))
        return;
    dx_ids edge = find_edge(workspace, root);
    for (uint32_t i = 0; i < edge.count; i++)
        use_summary(workspace, edge.items[i], (dx_summary){edge.items[i], 0, DX_ANY_INTEGER});
}

void dx_summarize_below(dx_workspace *workspace, dx_id root)
{
    dx_scope *scope = workspace->scope;
    dx_ids wanted = {0};

    if (dx_is_small_tree(scope->cx, root, DX_LOWEST_SUMMARIZED))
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
