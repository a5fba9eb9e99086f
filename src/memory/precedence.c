#include "memory/precedence.h"

/* A path's excess over the lower bound counts so many times more than its length. A short path
 * leaves room for later blocks, and for sizes that are not among the samples. */
enum { EXCESS_WEIGHT = 8 };

/* The blocks that are born during a block's life come straight after it. */
static uint32_t end_of_later_neighbors(const dx_precedence *graph, const dx_block *blocks,
                                       uint32_t index)
{
    uint32_t last = blocks[graph->vertices[index].block].last, end = index + 1;

    while (end < graph->count && blocks[graph->vertices[end].block].first <= last)
        end++;
    return end;
}

bool dx_connect_vertices(dx_precedence *graph, dx_planning *planning)
{
    dx_arena *arena = &planning->arena;
    dx_vertex *vertices = graph->vertices;
    uint32_t most_degree = 0;

    for (uint32_t i = 0; i < graph->count; i++) {
        uint32_t end = end_of_later_neighbors(graph, planning->blocks.items, i);
        uint32_t degree = vertices[i].degree + (end - i - 1);

        for (uint32_t j = i + 1; j < end; j++)
            vertices[j].degree++;
        vertices[i].degree = 0;
        vertices[i].neighbors = DX_NEW(arena, uint32_t, 2 * (size_t)degree);
        if (!vertices[i].neighbors)
            return false;
        vertices[i].edges = vertices[i].neighbors + degree;
        most_degree = degree > most_degree ? degree : most_degree;
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        uint32_t end = end_of_later_neighbors(graph, planning->blocks.items, i);
        for (uint32_t j = i + 1; j < end; j++) {
            vertices[i].neighbors[vertices[i].degree++] = j;
            vertices[j].neighbors[vertices[j].degree++] = i;
        }
    }
    graph->queue = DX_NEW(arena, uint32_t, graph->count);
    graph->column = DX_NEW(arena, dx_sort_key, most_degree);
    graph->above = DX_NEW(arena, dx_heights, most_degree + 1);
    return graph->queue && graph->column && graph->above;
}

static const uint32_t *edges_on(const dx_vertex *vertex, dx_side side)
{
    return vertex->edges + (side == DX_BELOW ? 0 : vertex->degree - vertex->edge_counts[DX_ABOVE]);
}

static void add_precedence(dx_precedence *graph, uint32_t lower, uint32_t upper)
{
    dx_vertex *low = &graph->vertices[lower], *high = &graph->vertices[upper];

    high->edges[high->edge_counts[DX_BELOW]++] = lower;
    low->edges[low->degree - ++low->edge_counts[DX_ABOVE]] = upper;
}

/* Lengthens `heights` to the path that leaves through a vertex, on one side. */
static bool extend_through(dx_heights *heights, const dx_vertex *vertex, dx_side side)
{
    return dx_raise_heights(heights, &vertex->paths[side], vertex->size);
}

void dx_place_in_order(dx_precedence *graph, const dx_sort_key *order, const bool *is_out)
{
    dx_vertex *vertices = graph->vertices;

    for (uint32_t i = 0; i < graph->count; i++) {
        vertices[i].is_placed = false;
        vertices[i].edge_counts[DX_BELOW] = vertices[i].edge_counts[DX_ABOVE] = 0;
        memcpy(vertices[i].paths, vertices[i].margins, sizeof vertices[i].paths);
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        dx_vertex *vertex = &vertices[order[i].index];

        vertex->is_placed = !is_out[order[i].index];
        for (uint32_t k = 0; k < vertex->degree && vertex->is_placed; k++) {
            const dx_vertex *other = &vertices[vertex->neighbors[k]];
            if (other->is_placed) {
                add_precedence(graph, vertex->neighbors[k], order[i].index);
                extend_through(&vertex->paths[DX_BELOW], other, DX_BELOW);
            }
        }
        graph->steps_left -= vertex->degree + 1;
    }
    for (uint32_t i = graph->count; i-- > 0;) {
        const dx_vertex *vertex = &vertices[order[i].index];
        for (uint32_t k = 0; k < vertex->edge_counts[DX_BELOW]; k++)
            extend_through(&vertices[vertex->edges[k]].paths[DX_ABOVE], vertex, DX_ABOVE);
    }
}

/* Passes a vertex's paths on one side to all that lie on its other side, as far as any grows. */
static void pass_paths_on(dx_precedence *graph, uint32_t from, dx_side side)
{
    dx_side onward = side == DX_BELOW ? DX_ABOVE : DX_BELOW;
    uint32_t front = 0, waiting = 1;

    for (graph->queue[0] = from; waiting > 0; waiting--, front = (front + 1) % graph->count) {
        dx_vertex *vertex = &graph->vertices[graph->queue[front]];
        const uint32_t *edges = edges_on(vertex, onward);

        vertex->is_queued = false;
        graph->steps_left -= vertex->edge_counts[onward];
        for (uint32_t k = 0; k < vertex->edge_counts[onward]; k++) {
            dx_vertex *next = &graph->vertices[edges[k]];
            if (extend_through(&next->paths[side], vertex, side) && !next->is_queued) {
                next->is_queued = true;
                graph->queue[(front + waiting++) % graph->count] = edges[k];
            }
        }
    }
}

/* Lists the placed neighbors in `column`, from the bottom up, and returns their count. `above[i]`
 * is then the longest path through those from the i-th on. */
static uint32_t find_column(dx_precedence *graph, const dx_vertex *vertex)
{
    uint32_t count = 0;

    for (uint32_t k = 0; k < vertex->degree; k++) {
        const dx_vertex *other = &graph->vertices[vertex->neighbors[k]];
        if (other->is_placed)
            graph->column[count++] = (dx_sort_key){dx_level_of(other), vertex->neighbors[k]};
    }
    dx_sort_keys(graph->column, count);
    graph->above[count] = vertex->margins[DX_ABOVE];
    for (uint32_t i = count; i-- > 0;) {
        graph->above[i] = graph->above[i + 1];
        extend_through(&graph->above[i], &graph->vertices[graph->column[i].index], DX_ABOVE);
    }
    return count;
}

static int64_t cost_of_place(const dx_precedence *graph, const dx_heights *below,
                             const dx_heights *size, const dx_heights *above)
{
    int64_t length = 0, excess = 0;

    for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
        int32_t path = below->at[k] + size->at[k] + above->at[k];
        length += path;
        excess += path > graph->lower_bound ? path - graph->lower_bound : 0;
    }
    return length + EXCESS_WEIGHT * excess;
}

void dx_insert_vertex(dx_precedence *graph, uint32_t index, bool prefers_highest)
{
    dx_vertex *vertex = &graph->vertices[index];
    uint32_t count = find_column(graph, vertex), best_place = 0;
    dx_heights below = vertex->margins[DX_BELOW];
    int64_t best_cost = INT64_MAX - 1;

    for (uint32_t place = 0; place <= count; place++) {
        if (place > 0)
            extend_through(&below, &graph->vertices[graph->column[place - 1].index], DX_BELOW);
        int64_t cost = cost_of_place(graph, &below, vertex->size, &graph->above[place]);
        if (cost < best_cost + prefers_highest || graph->steps_left <= 0) {
            best_cost = cost;
            best_place = place;
            vertex->paths[DX_BELOW] = below;
        }
    }
    vertex->paths[DX_ABOVE] = graph->above[best_place];
    vertex->is_placed = true;
    for (uint32_t i = 0; i < best_place; i++)
        add_precedence(graph, graph->column[i].index, index);
    for (uint32_t i = best_place; i < count; i++)
        add_precedence(graph, index, graph->column[i].index);
    pass_paths_on(graph, index, DX_BELOW);
    if (graph->steps_left > 0)
        pass_paths_on(graph, index, DX_ABOVE);
    graph->steps_left -= 4 * ((int64_t)count + 1);
}
