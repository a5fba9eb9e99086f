/*
 * The blocks are inserted largest first. Then, in each round, a few near a path that is too long
 * are taken out and put back, and the result is kept unless it is worse.
 *
 * A model's layers repeat their faults, and mending one layer does not lower the arena. So blocks
 * of one size and lifetime are *twins*: a round draws its choices by that likeness, and makes the
 * same move in every layer at once.
 */
#include "memory/order_search.h"

#include "memory/samples.h"

enum {
    MOST_ROUNDS = 1000,
    MOST_FUTILE_ROUNDS = 300, /* in a row */
    TOLERANCE = 2048,         /* an excess of one part in so many is only rounding */
    WIDEST_MOVE = 12,         /* births on each side of the block that a round starts from */
    MOST_MOVED_NEIGHBORS = 64,
    BLOCKS_BETWEEN_INTERRUPTS = 256
};

typedef struct order_search {
    dx_precedence *graph;
    dx_planning *planning;
    uint64_t seed;

    dx_sort_key *order; /* the best so far */
    dx_heights excess;  /* of its arena over the lower bound */
    uint32_t *critical; /* for each vertex, a bit for each sample at which it shares the blame */
    uint32_t critical_samples;

    bool *is_out;
    dx_sort_key *taken_out;
    uint32_t out_count;
} order_search;

static uint64_t likeness_of(const order_search *search, uint32_t index)
{
    dx_block block = search->planning->blocks.items[search->graph->vertices[index].block];

    return (uint64_t)block.size << 32 | (block.last - block.first);
}

/* A byte that is random for each round, and the same for twins. */
static uint32_t chance_of(const order_search *search, uint32_t index)
{
    return (uint32_t)(dx_mix(dx_mix(1, search->seed), likeness_of(search, index)) >> 56);
}

static void take_out(order_search *search, uint32_t index)
{
    if (search->is_out[index])
        return;
    search->is_out[index] = true;
    search->taken_out[search->out_count++] =
        (dx_sort_key){-dx_total_height(search->graph->vertices[index].size), index};
}

/* Of the best order, keeps what is not taken out, and inserts the rest. */
static void put_back(order_search *search, bool breaks_ties_by_chance)
{
    dx_place_in_order(search->graph, search->order, search->is_out);
    dx_sort_keys(search->taken_out, search->out_count);
    for (uint32_t i = 0; i < search->out_count; i++) {
        uint32_t index = search->taken_out[i].index;

        if (i % BLOCKS_BETWEEN_INTERRUPTS == 0 && dx_must_stop(search->planning->scope->cx))
            return;
        dx_insert_vertex(search->graph, index,
                         breaks_ties_by_chance && chance_of(search, index) % 2);
        search->is_out[index] = false;
    }
    search->out_count = 0;
}

static dx_heights excess_of_arena(const dx_precedence *graph)
{
    dx_heights excess = {{0}};

    for (uint32_t i = 0; i < graph->count; i++) {
        for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
            int32_t own = dx_path_through(&graph->vertices[i], k) - graph->lower_bound;
            excess.at[k] = own > excess.at[k] ? own : excess.at[k];
        }
    }
    return excess;
}

/* A vertex is critical where its path has at least half of the arena's excess. */
static void keep_order(order_search *search, const dx_heights *excess)
{
    const dx_precedence *graph = search->graph;

    search->excess = *excess;
    search->critical_samples = 0;
    for (int k = 0; k < DX_PLAN_SAMPLES; k++)
        search->critical_samples |= (uint32_t)(excess->at[k] > graph->lower_bound / TOLERANCE) << k;
    for (uint32_t i = 0; i < graph->count; i++) {
        search->order[i] = (dx_sort_key){dx_level_of(&graph->vertices[i]), i};
        search->critical[i] = 0;
        for (int k = 0; k < DX_PLAN_SAMPLES && search->critical_samples; k++) {
            int32_t own = dx_path_through(&graph->vertices[i], k) - graph->lower_bound;
            search->critical[i] |= (uint32_t)(own >= excess->at[k] / 2) << k;
        }
    }
    dx_sort_keys(search->order, graph->count);
}

/* As a bit. One with more excess is likelier. */
static uint32_t draw_critical_sample(order_search *search)
{
    uint32_t sample = 0;
    int64_t best = -1;

    for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
        int64_t luck = dx_draw_below(&search->seed, 256),
                score = luck * luck * search->excess.at[k];
        if (search->critical_samples >> k & 1 && score > best) {
            best = score;
            sample = UINT32_C(1) << k;
        }
    }
    return sample;
}

static uint32_t draw_critical_vertex(order_search *search, uint32_t sample)
{
    uint32_t drawn = 0, seen = 0;

    for (uint32_t i = 0; i < search->graph->count; i++)
        if (search->critical[i] & sample && dx_draw_below(&search->seed, ++seen) == 0)
            drawn = i;
    return drawn;
}

/* Takes out a vertex, a share of those that are born near it, and half that share of its neighbors.
 * The share is in 256ths. */
static void take_out_around(order_search *search, uint32_t index, uint32_t width, uint32_t share)
{
    const dx_vertex *vertex = &search->graph->vertices[index];

    take_out(search, index);
    for (uint32_t i = index > width ? index - width : 0;
         i <= index + width && i < search->graph->count; i++)
        if (chance_of(search, i) < share)
            take_out(search, i);
    for (uint32_t k = 0; k < vertex->degree && vertex->degree <= MOST_MOVED_NEIGHBORS; k++)
        if (chance_of(search, vertex->neighbors[k]) < share / 2)
            take_out(search, vertex->neighbors[k]);
}

/* One round in four leaves the twins alone, for a layer that is unlike the others. */
static void take_out_some(order_search *search)
{
    uint32_t sample = draw_critical_sample(search), start = draw_critical_vertex(search, sample);
    uint32_t width = 1 + dx_draw_below(&search->seed, WIDEST_MOVE);
    uint32_t share = 128 + dx_draw_below(&search->seed, 192);
    bool moves_twins = dx_draw_below(&search->seed, 4) > 0;

    take_out_around(search, start, width, share);
    for (uint32_t i = 0; i < search->graph->count && moves_twins; i++)
        if (search->critical[i] & sample && likeness_of(search, i) == likeness_of(search, start))
            take_out_around(search, i, width, share);
}

static void improve_order(order_search *search)
{
    for (int round = 0, futile = 0; round < MOST_ROUNDS && futile < MOST_FUTILE_ROUNDS; round++) {
        if (!search->critical_samples || search->graph->steps_left <= 0 ||
            dx_failed(search->planning->scope->cx))
            return;
        take_out_some(search);
        put_back(search, true);
        dx_heights excess = excess_of_arena(search->graph);
        int64_t before = dx_total_height(&search->excess), after = dx_total_height(&excess);
        futile = after < before - before / 32 ? 0 : futile + 1;
        if (after <= before)
            keep_order(search, &excess);
    }
}

const dx_sort_key *dx_search_order(dx_precedence *graph, dx_planning *planning)
{
    dx_context *cx = planning->scope->cx;
    order_search search = {.graph = graph, .planning = planning};

    search.order = DX_NEW(&planning->arena, dx_sort_key, graph->count);
    search.critical = DX_NEW(&planning->arena, uint32_t, graph->count);
    search.is_out = DX_NEW(&planning->arena, bool, graph->count);
    search.taken_out = DX_NEW(&planning->arena, dx_sort_key, graph->count);
    if (dx_failed(cx))
        return NULL;
    for (uint32_t i = 0; i < graph->count; i++) {
        search.order[i].index = i;
        search.is_out[i] = false;
        take_out(&search, i);
    }
    put_back(&search, false);
    dx_heights excess = excess_of_arena(graph);
    keep_order(&search, &excess);
    improve_order(&search);
    return dx_failed(cx) ? NULL : search.order;
}
