/* The search for a tight order of a graph's vertices. */
#ifndef DX_MEMORY_ORDER_SEARCH_H
#define DX_MEMORY_ORDER_SEARCH_H

#include "memory/precedence.h"

/* Writes the indices of the vertices to `order`, from the bottom up, unless it fails. */
void dx_search_order(dx_precedence *graph, dx_planning *planning, dx_sort_key *order);

#endif
