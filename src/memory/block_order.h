/* Choosing which blocks lie below which. Any order gives a right plan; this looks for a tight one.
 */
#ifndef DX_MEMORY_BLOCK_ORDER_H
#define DX_MEMORY_BLOCK_ORDER_H

#include "memory/blocks.h"

/* The blocks' indices, from the bottom up. NULL on failure. */
const uint32_t *dx_order_blocks(dx_planning *planning);

#endif
