#include "memory/block_order.h"

/* The longest-lived lie lowest. */
const dx_sort_key *dx_order_blocks(dx_planning *planning)
{
    const dx_block *blocks = planning->blocks.items;
    dx_sort_key *order = DX_NEW(&planning->arena, dx_sort_key, planning->blocks.count);

    if (!order)
        return NULL;
    for (uint32_t i = 0; i < planning->blocks.count; i++)
        order[i] = (dx_sort_key){2 * ((int64_t)blocks[i].first - blocks[i].last) + i % 2, i};
    dx_sort_keys(order, planning->blocks.count);
    return order;
}
