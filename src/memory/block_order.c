/*
 * The search costs as much as there are pairs of blocks that meet. Where most blocks live long, as
 * the caches of a deep decoder or the saved activations of training do, that is quadratic. So the
 * long-lived are then *stacked* by a simple rule, and only the rest are searched:
 *
 *                    +--------------------+
 *                    +--------+  outputs  |    The stack above has what lives to the end. So the
 *        searched blocks      +-----------+    layers rest on the same floor, and share offsets.
 *        +------------+
 *     +--+  the rest  +--+
 *     +------------------+-----------------    time
 */
#include "memory/block_order.h"

#include "memory/order_search.h"
#include "memory/skyline.h"

enum {
    PAIRS_PER_BLOCK = 24, /* on average, past which blocks are stacked */
    SPARE_PAIRS = 8192,
    LONG_LIFE = 48,         /* in births of other blocks */
    STEPS_PER_BLOCK = 4096, /* that the search may take */
    SPARE_STEPS = 1 << 21,
    FINEST_BOUND = 1 << 20,  /* the lower bound, in the units of dx_heights */
    GREATEST_TOTAL = 1 << 29 /* of all the blocks, in those units */
};

/* Where a block goes: in the stack of a dx_side, or between them. */
enum { SEARCHED = 2 };

typedef struct block_stack {
    dx_sort_key *blocks; /* from its own end of the arena inward */
    uint32_t count;
    dx_skyline skyline;
} block_stack;

typedef struct block_ordering {
    dx_planning *planning;
    dx_heights *sizes; /* of the planning's, in turn */
    uint8_t *places;   /* of each block */
    block_stack stacks[2];
    dx_heights *depths; /* of each stacked block: how far it is from its stack's end of the arena */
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

/* All that live long are stacked or none, since one that was left would have to clear the stack. */
static void choose_places(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;
    const dx_block *blocks = planning->blocks.items;
    uint32_t count = planning->blocks.count;
    uint32_t *last_born = DX_NEW(&planning->arena, uint32_t, planning->steps.count);
    int64_t pairs = 0;

    if (!last_born)
        return;
    for (uint32_t i = 0; i < count; i++)
        last_born[blocks[i].first] = i;
    for (uint32_t i = 0; i < count; i++)
        pairs += last_born[blocks[i].last] - i;
    bool is_crowded = pairs > SPARE_PAIRS + (int64_t)PAIRS_PER_BLOCK * count;
    for (uint32_t i = 0; i < count; i++) {
        dx_side side = blocks[i].last + 1 == planning->steps.count ? DX_ABOVE : DX_BELOW;
        bool is_stacked = is_crowded && last_born[blocks[i].last] - i > LONG_LIFE;

        ordering->places[i] = is_stacked ? (uint8_t)side : SEARCHED;
        ordering->stacks[side].count += is_stacked;
    }
}

/*
 * Orders a stack by shelves. Going back in time, each block takes the shelf that was last left
 * free, or a new one. So lifetimes that nest are stacked with no gap, and there are only as many
 * shelves as blocks that are live at once.
 */
static bool shelve_stack(block_ordering *ordering, dx_side side)
{
    dx_planning *planning = ordering->planning;
    const dx_block *blocks = planning->blocks.items;
    block_stack *stack = &ordering->stacks[side];
    uint32_t shelf_count = 0, free_count = 0, born = planning->blocks.count;
    uint32_t *shelves = DX_NEW(&planning->arena, uint32_t, planning->blocks.count);
    uint32_t *free_shelves = DX_NEW(&planning->arena, uint32_t, stack->count);

    stack->blocks = DX_NEW(&planning->arena, dx_sort_key, stack->count);
    if (!shelves || !free_shelves || !stack->blocks)
        return false;
    for (uint32_t i = 0, listed = 0; i < planning->blocks.count; i++)
        if (ordering->places[i] == side)
            stack->blocks[listed++] = (dx_sort_key){-(int64_t)blocks[i].last, i};
    dx_sort_keys(stack->blocks, stack->count);
    for (uint32_t i = 0; i < stack->count; i++) {
        uint32_t block = stack->blocks[i].index;

        while (blocks[born - 1].first > blocks[block].last)
            if (ordering->places[--born] == side)
                free_shelves[free_count++] = shelves[born];
        shelves[block] = free_count > 0 ? free_shelves[--free_count] : shelf_count++;
        stack->blocks[i].key = shelves[block];
    }
    dx_sort_keys(stack->blocks, stack->count);
    return true;
}

static void clear_stacked_block(block_ordering *ordering, dx_heights *depth, uint32_t block)
{
    if (block != DX_NO_INDEX)
        dx_raise_heights(depth, &ordering->depths[block], heights_of(ordering, block));
}

/* Builds a stack, and tells each vertex how far that reaches during its life. */
static void build_stack(block_ordering *ordering, dx_side side)
{
    dx_planning *planning = ordering->planning;
    block_stack *stack = &ordering->stacks[side];

    if (!ordering->depths)
        ordering->depths = DX_NEW(&planning->arena, dx_heights, planning->blocks.count);
    if (!ordering->depths || !shelve_stack(ordering, side) ||
        !dx_open_skyline(&stack->skyline, planning))
        return;
    for (uint32_t i = 0; i < stack->count; i++) {
        uint32_t block = stack->blocks[i].index, count = dx_drop_block(&stack->skyline, block);

        ordering->depths[block] = (dx_heights){{0}};
        for (uint32_t k = 0; k < count; k++)
            clear_stacked_block(ordering, &ordering->depths[block], stack->skyline.supports[k]);
    }
    for (uint32_t i = 0; i < ordering->graph.count; i++) {
        dx_vertex *vertex = &ordering->graph.vertices[i];
        dx_block block = planning->blocks.items[vertex->block];

        for (uint32_t moment = block.first; moment <= block.last; moment++)
            clear_stacked_block(ordering, &vertex->margins[side],
                                dx_top_block(&stack->skyline, moment));
    }
}

static bool build_precedence(block_ordering *ordering)
{
    dx_planning *planning = ordering->planning;
    dx_precedence *graph = &ordering->graph;
    uint32_t stacked = ordering->stacks[DX_BELOW].count + ordering->stacks[DX_ABOVE].count;

    graph->vertices = DX_NEW(&planning->arena, dx_vertex, planning->blocks.count - stacked);
    if (dx_failed(planning->scope->cx))
        return false;
    for (uint32_t i = 0; i < planning->blocks.count; i++)
        if (ordering->places[i] == SEARCHED)
            graph->vertices[graph->count++] =
                (dx_vertex){.block = i, .size = heights_of(ordering, i)};
    graph->steps_left = SPARE_STEPS + (int64_t)STEPS_PER_BLOCK * graph->count;
    if (ordering->stacks[DX_BELOW].count > 0)
        build_stack(ordering, DX_BELOW);
    if (ordering->stacks[DX_ABOVE].count > 0)
        build_stack(ordering, DX_ABOVE);
    return dx_connect_vertices(graph, planning);
}

const uint32_t *dx_order_blocks(dx_planning *planning)
{
    dx_context *cx = planning->scope->cx;
    block_ordering ordering = {.planning = planning};
    const block_stack *below = &ordering.stacks[DX_BELOW], *above = &ordering.stacks[DX_ABOVE];
    uint32_t *order = DX_NEW(&planning->arena, uint32_t, planning->blocks.count), *next = order;

    ordering.sizes = DX_NEW(&planning->arena, dx_heights, planning->sizes.count);
    ordering.places = DX_NEW(&planning->arena, uint8_t, planning->blocks.count);
    if (dx_failed(cx))
        return NULL;
    scale_sizes(&ordering);
    choose_places(&ordering);
    const dx_sort_key *searched =
        build_precedence(&ordering) ? dx_search_order(&ordering.graph, planning) : NULL;
    if (!searched)
        return NULL;
    for (uint32_t i = 0; i < below->count; i++)
        *next++ = below->blocks[i].index;
    for (uint32_t i = 0; i < ordering.graph.count; i++)
        *next++ = ordering.graph.vertices[searched[i].index].block;
    for (uint32_t i = above->count; i-- > 0;)
        *next++ = above->blocks[i].index;
    return order;
}
