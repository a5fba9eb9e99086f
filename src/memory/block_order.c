/*
 * The search costs as much as there are pairs of blocks that meet. Where most blocks live long, as
 * the caches of a deep decoder or the saved activations of training do, that is quadratic. So the
 * longest-lived are *stacked* at the bottom by a simple rule, until few enough pairs are left.
 */
#include "memory/block_order.h"

#include "memory/order_search.h"
#include "memory/skyline.h"

enum {
    PAIRS_PER_BLOCK = 16, /* that the search is given, on average */
    SPARE_PAIRS = 8192,
    STEPS_PER_BLOCK = 4096, /* that the search may take */
    SPARE_STEPS = 1 << 21,
    FINEST_BOUND = 1 << 20,  /* the lower bound, in the units of dx_heights */
    GREATEST_TOTAL = 1 << 29 /* of all the blocks, in those units */
};

typedef struct block_ordering {
    dx_planning *planning;
    dx_sort_key *order;
    dx_heights *sizes; /* of the planning's, in turn */
    bool *is_stacked;
    uint32_t stacked_count;
    dx_skyline stack;
    dx_heights *starts; /* of the stacked blocks */
    dx_precedence graph;
} block_ordering;

/* Scales each sample so that they count alike, and so that no path can overflow. */
static void scale_sizes(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;
    dx_sample_totals most, all = {{0}};
    int64_t bound = FINEST_BOUND;

    if (!dx_live_totals(planning, &most))
        return;
    for (uint32_t i = 0; i < planning->blocks.count; i++)
        for (int k = 0; k < DX_PLAN_SAMPLES; k++)
            all.at[k] += planning->sizes.items[planning->blocks.items[i].size].at[k];
    for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
        most.at[k] = dx_greater(most.at[k], 1);
        bound = dx_lesser(bound, GREATEST_TOTAL / (all.at[k] / most.at[k] + 1));
    }
    for (uint32_t i = 0; i < planning->sizes.count; i++)
        for (int k = 0; k < DX_PLAN_SAMPLES; k++)
            ordering->sizes[i].at[k] =
                (int32_t)dx_greater(planning->sizes.items[i].at[k] * bound / most.at[k], 1);
    ordering->graph.lower_bound = (int32_t)bound;
}

static const dx_heights *heights_of(const block_ordering *ordering, uint32_t block)
{
    return &ordering->sizes[ordering->planning->blocks.items[block].size];
}

/* Each pair is counted for the block that is born first. */
static void choose_stacked(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;
    const dx_block *blocks = planning->blocks.items;
    uint32_t count = planning->blocks.count;
    uint32_t *last_born = DX_NEW(&planning->arena, uint32_t, planning->steps.count);
    dx_sort_key *pairs = ordering->order;
    int64_t pairs_left = SPARE_PAIRS + (int64_t)PAIRS_PER_BLOCK * count;

    if (!last_born)
        return;
    for (uint32_t i = 0; i < count; i++)
        last_born[blocks[i].first] = i;
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = (dx_sort_key){last_born[blocks[i].last] - i, i};
    dx_sort_keys(pairs, count);
    for (uint32_t i = 0; i < count; i++) {
        pairs_left -= pairs[i].key;
        ordering->is_stacked[pairs[i].index] = pairs_left < 0;
    }
}

/*
 * Lists the stacked blocks first in `order`, by shelves. Going back in time, each takes the shelf
 * that was last left free, or a new one. So lifetimes that nest are stacked with no gap, and there
 * are only as many shelves as blocks that are live at once.
 */
static void shelve_stacked(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;
    const dx_block *blocks = planning->blocks.items;
    dx_sort_key *order = ordering->order;
    uint32_t count = 0, shelf_count = 0, free_count = 0, unborn = planning->blocks.count;
    uint32_t *shelves = DX_NEW(&planning->arena, uint32_t, planning->blocks.count);
    uint32_t *free_shelves = DX_NEW(&planning->arena, uint32_t, planning->blocks.count);

    if (!shelves || !free_shelves)
        return;
    for (uint32_t i = 0; i < planning->blocks.count; i++)
        if (ordering->is_stacked[i])
            order[count++] = (dx_sort_key){-(int64_t)blocks[i].last, i};
    dx_sort_keys(order, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = order[i].index;

        while (blocks[unborn - 1].first > blocks[block].last)
            if (ordering->is_stacked[--unborn])
                free_shelves[free_count++] = shelves[unborn];
        shelves[block] = free_count > 0 ? free_shelves[--free_count] : shelf_count++;
        order[i].key = shelves[block];
    }
    dx_sort_keys(order, count);
    ordering->stacked_count = count;
}

static void rest_on_stacked(block_ordering *ordering, dx_heights *start, uint32_t block)
{
    if (block != DX_NO_INDEX)
        dx_raise_heights(start, &ordering->starts[block], heights_of(ordering, block));
}

static void build_stack(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;

    ordering->starts = DX_NEW(&planning->arena, dx_heights, planning->blocks.count);
    if (!ordering->starts || !dx_open_skyline(&ordering->stack, planning))
        return;
    for (uint32_t i = 0; i < ordering->stacked_count; i++) {
        uint32_t block = ordering->order[i].index, count = dx_drop_block(&ordering->stack, block);

        ordering->starts[block] = (dx_heights){{0}};
        for (uint32_t k = 0; k < count; k++)
            rest_on_stacked(ordering, &ordering->starts[block], ordering->stack.supports[k]);
    }
}

/* The other blocks become vertices, with the top of the stack as their floor. */
static bool build_precedence(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;
    dx_precedence *graph = &ordering->graph;

    if (ordering->stacked_count > 0)
        build_stack(ordering);
    graph->vertices =
        DX_NEW(&planning->arena, dx_vertex, planning->blocks.count - ordering->stacked_count);
    if (dx_failed(planning->scope->cx))
        return false;
    for (uint32_t i = 0; i < planning->blocks.count; i++) {
        dx_block block = planning->blocks.items[i];

        if (ordering->is_stacked[i])
            continue;
        dx_vertex *vertex = &graph->vertices[graph->count++];
        *vertex = (dx_vertex){.block = i, .size = heights_of(ordering, i)};
        for (uint32_t at = block.first; at <= block.last && ordering->stacked_count > 0; at++)
            rest_on_stacked(ordering, &vertex->floor, dx_top_block(&ordering->stack, at));
    }
    graph->steps_left = SPARE_STEPS + (int64_t)STEPS_PER_BLOCK * graph->count;
    return dx_connect_vertices(graph, planning);
}

const dx_sort_key *dx_order_blocks(dx_planning *planning)
{
    dx_context *cx = planning->scope->cx;
    block_ordering ordering = {.planning = planning};

    ordering.order = DX_NEW(&planning->arena, dx_sort_key, planning->blocks.count);
    ordering.sizes = DX_NEW(&planning->arena, dx_heights, planning->sizes.count);
    ordering.is_stacked = DX_NEW(&planning->arena, bool, planning->blocks.count);
    if (dx_failed(cx))
        return NULL;
    scale_sizes(&ordering);
    choose_stacked(&ordering);
    if (!dx_failed(cx))
        shelve_stacked(&ordering);
    if (dx_failed(cx) || !build_precedence(&ordering))
        return NULL;

    dx_sort_key *searched = ordering.order + ordering.stacked_count;
    dx_search_order(&ordering.graph, planning, searched);
    if (dx_failed(cx))
        return NULL;
    for (uint32_t i = 0; i < ordering.graph.count; i++)
        searched[i].index = ordering.graph.vertices[searched[i].index].block;
    return ordering.order;
}
