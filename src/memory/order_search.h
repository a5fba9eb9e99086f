/* The search for a tight order of a graph's vertices. */
#ifndef DX_MEMORY_ORDER_SEARCH_H
#define DX_MEMORY_ORDER_SEARCH_H

#include "memory/precedence.h"

/* The indices of the vertices, from the bottom up. NULL on failure. */
const dx_sort_key *dx_search_order(dx_precedence *graph, dx_planning *planning);

#endif
