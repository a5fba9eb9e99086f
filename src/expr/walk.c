#include "expr/walk.h"

#include "expr/lists.h"

enum { FEW_NODES = 32 }; /* that are counted with no allocation */

static inline bool is_skipped(const dx_walk *walk, dx_id id)
{
    return (walk->only && !dx_node_has(walk->source, id, walk->only)) || dx_map_get(walk->done, id);
}

dx_id dx_walk_from(dx_walk *walk, dx_id root)
{
    walk->stack.count = 0;
    if (!root || is_skipped(walk, root) ||
        !DX_PUSH(walk->arena, &walk->stack, (dx_walk_frame){root, 0}))
        return 0;
    return dx_walk_next(walk);
}

dx_id dx_walk_next(dx_walk *walk)
{
    const dx_context *source = walk->source;

    if (walk->stack.count == 0 || dx_failed(walk->cx))
        return 0;
    dx_walk_frame *top = &walk->stack.items[walk->stack.count - 1];
    const dx_id *operands = dx_node_operands(source, top->id);
    while (top->next_operand < dx_node_count(source, top->id)) {
        dx_id operand = operands[top->next_operand++];
        if (is_skipped(walk, operand))
            continue;
        if (dx_node_count(source, operand) == 0)
            return operand;
        if (!DX_PUSH(walk->arena, &walk->stack, (dx_walk_frame){operand, 0}))
            return 0;
        top = &walk->stack.items[walk->stack.count - 1];
        operands = dx_node_operands(source, operand);
    }
    walk->stack.count--;
    return top->id;
}

void dx_walk_defer(dx_walk *walk, dx_id id, dx_id first)
{
    if (DX_PUSH(walk->arena, &walk->stack, (dx_walk_frame){id, dx_node_count(walk->source, id)}) &&
        !is_skipped(walk, first))
        (void)DX_PUSH(walk->arena, &walk->stack, (dx_walk_frame){first, 0});
}

static dx_id rebuild_from(dx_context *cx, const dx_context *source, dx_id id,
                          const dx_map *replaced)
{
    dx_kind kind = dx_node_kind(source, id);
    uint32_t count = dx_node_count(source, id);
    dx_id operands[DX_MAX_RANK];
    bool is_same = cx == source;

    if (count == 0 && is_same)
        return id;
    if (kind == DX_KIND_SYMBOL)
        return dx_make_symbol(cx, dx_node_name(source, id));
    if (count == 0)
        return dx_is_list_kind(kind) ? dx_make(cx, kind, NULL, 0)
                                     : dx_make_leaf(cx, kind, dx_node_value(source, id));
    if (kind == DX_KIND_LIST_SLICE)
        return dx_make_slice(cx, dx_map_get(replaced, dx_sliced_list(source, id)),
                             dx_slicing_of(source, id));
    for (uint32_t i = 0; i < count; i++) {
        dx_id operand = dx_node_operand(source, id, i);
        operands[i] = kind == DX_KIND_DIM && i == 1
                          ? dx_make_constant(cx, dx_node_value(source, operand))
                          : dx_map_get(replaced, operand);
        is_same &= operands[i] == operand;
    }
    if (is_same)
        return id;
    return kind == DX_KIND_LIST_JOIN ? dx_make_joined(cx, operands, count)
                                     : dx_make(cx, kind, operands, count);
}

dx_id dx_rebuild(dx_context *cx, dx_id id, const dx_map *replaced)
{
    return rebuild_from(cx, cx, id, replaced);
}

dx_id dx_import(dx_context *cx, dx_arena *arena, dx_map *replaced, const dx_context *source,
                dx_id root)
{
    dx_walk walk = dx_walk_on(cx, arena, replaced);

    walk.source = source;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
        dx_map_set(arena, replaced, id, rebuild_from(cx, source, id, replaced));
    return dx_failed(cx) ? 0 : dx_map_get(replaced, root);
}

dx_id dx_replace(dx_context *cx, dx_arena *arena, dx_map *replaced, dx_id root)
{
    return dx_import(cx, arena, replaced, cx, root);
}

size_t dx_count_operations(dx_context *cx, dx_id root, size_t most)
{
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_id few[FEW_NODES];
    dx_ids found = {few, 1, FEW_NODES};
    size_t count = 0;

    /* From the root down, so that a low `most` ends it early however deep the graph is. */
    few[0] = root;
    for (uint32_t next = 0; next < found.count && count < most && !dx_failed(cx); next++) {
        dx_id id = found.items[next];
        const dx_id *operands = dx_node_operands(cx, id);
        count += dx_is_operation(cx, id);
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++) {
            dx_node *operand = &cx->nodes[operands[i]];
            if (operand->count > 0 && !(operand->flags & DX_IS_COUNTED) &&
                DX_PUSH(&arena, &found, operands[i]))
                operand->flags |= DX_IS_COUNTED;
        }
    }
    for (uint32_t i = 1; i < found.count; i++)
        cx->nodes[found.items[i]].flags ^= DX_IS_COUNTED;
    dx_arena_free(&arena);
    return count;
}

enum { IN_FIRST = 1, IN_SECOND = 2 };

/* Two graphs, visited from the highest id down: all the users of a node then come before it. */
typedef struct graph_pair {
    dx_arena arena;
    dx_ids heap;        /* of the nodes to visit, with the highest first */
    dx_map owners;      /* IN_FIRST, IN_SECOND or both */
    uint32_t queued[4]; /* how many in the heap have each value there */
} graph_pair;

static void queue_node(graph_pair *pair, dx_id id, uint32_t owners)
{
    uint32_t before = dx_map_get(&pair->owners, id), place = pair->heap.count;

    pair->queued[before]--;
    pair->queued[before | owners]++;
    if (!dx_map_set(&pair->arena, &pair->owners, id, before | owners) || before ||
        !DX_PUSH(&pair->arena, &pair->heap, id))
        return;
    for (; place > 0 && pair->heap.items[(place - 1) / 2] < id; place = (place - 1) / 2)
        pair->heap.items[place] = pair->heap.items[(place - 1) / 2];
    pair->heap.items[place] = id;
}

static dx_id pop_highest(dx_ids *heap)
{
    dx_id highest = heap->items[0], last = heap->items[--heap->count];
    uint32_t place = 0;

    for (uint32_t child = 1; child < heap->count; place = child, child = 2 * child + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] > heap->items[child];
        if (heap->items[child] < last)
            break;
        heap->items[place] = heap->items[child];
    }
    heap->items[place] = last;
    return highest;
}

bool dx_has_more_operations(dx_context *cx, dx_id a, dx_id b)
{
    graph_pair pair = {.arena = dx_arena_on(&cx->memory)};
    int64_t excess = 0;

    queue_node(&pair, a, IN_FIRST);
    queue_node(&pair, b, IN_SECOND);
    /* Only a node of `a` alone can raise the excess, and only one of `b` alone can lower it. */
    while (pair.queued[excess > 0 ? IN_SECOND : IN_FIRST] > 0 && !dx_failed(cx)) {
        dx_id id = pop_highest(&pair.heap);
        uint32_t owners = dx_map_get(&pair.owners, id);
        pair.queued[owners]--;
        if (dx_is_operation(cx, id))
            excess += (owners == IN_FIRST) - (owners == IN_SECOND);
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
            if (dx_node_count(cx, dx_node_operand(cx, id, i)) > 0)
                queue_node(&pair, dx_node_operand(cx, id, i), owners);
    }
    dx_arena_free(&pair.arena);
    return excess > 0;
}

uint32_t dx_tree_size(const dx_context *cx, dx_id root, uint32_t most)
{
    const dx_id *operands = dx_node_operands(cx, root);
    uint32_t size = 1;

    for (uint32_t i = 0, count = dx_node_count(cx, root); i < count && size <= most; i++)
        if (dx_node_count(cx, operands[i]) > 0)
            size += dx_tree_size(cx, operands[i], most - size);
    return size;
}
