/*
 * A graph in which an edge says that one block lies below another that it meets. A block's offset
 * is the longest path below it, and the arena's size is the longest path of all.
 */
#ifndef DX_MEMORY_PRECEDENCE_H
#define DX_MEMORY_PRECEDENCE_H

#include "memory/blocks.h"
#include "memory/heights.h"

typedef enum dx_side { DX_BELOW, DX_ABOVE } dx_side;

typedef struct dx_vertex {
    dx_heights paths[2];   /* the longest on each side, without the block itself */
    dx_heights margins[2]; /* that it must keep from the bottom and the top of the arena */
    const dx_heights *size;
    uint32_t block;
    uint32_t degree, *neighbors; /* the vertices that it meets, placed or not */
    uint32_t edge_counts[2],
        *edges; /* those below fill `edges` from the front, and the rest back */
    bool is_placed, is_queued;
} dx_vertex;

typedef struct dx_precedence {
    dx_vertex *vertices; /* in the order of their births */
    uint32_t count;
    int32_t lower_bound; /* of the arena, at each sample */
    int64_t steps_left;  /* each is about one operation on dx_heights */

    /* Working space. */
    uint32_t *queue;
    dx_sort_key *column;
    dx_heights *above;
} dx_precedence;

/* Finds the neighbors of vertices that have their blocks, sizes and margins. None is placed yet.
 * Says whether there was memory. */
bool dx_connect_vertices(dx_precedence *graph, dx_planning *planning);

/* Starts again, with the vertices that are not `is_out` placed in this order from the bottom. */
void dx_place_in_order(dx_precedence *graph, const dx_sort_key *order, const bool *is_out);

/* Places a vertex where the longest path through it is best. Of equal places it takes the lowest,
 * or the highest. Once no steps are left, it goes on top, which moves nothing. */
void dx_insert_vertex(dx_precedence *graph, uint32_t index, bool prefers_highest);

/* The longest path through a placed vertex. */
static inline int32_t dx_path_through(const dx_vertex *vertex, int sample)
{
    return vertex->paths[DX_BELOW].at[sample] + vertex->size->at[sample] +
           vertex->paths[DX_ABOVE].at[sample];
}

/* No size is 0, so this grows along every edge. */
static inline int64_t dx_level_of(const dx_vertex *vertex)
{
    return 2 * dx_total_height(&vertex->paths[DX_BELOW]) + dx_total_height(vertex->size);
}

#endif
