/* The top of a pile of blocks, onto which they are dropped one by one. */
#ifndef DX_MEMORY_SKYLINE_H
#define DX_MEMORY_SKYLINE_H

#include "memory/blocks.h"

/* The moments are cut into *runs*, in each of which one block is on top, or none. */
typedef struct dx_skyline {
    const dx_block *blocks;
    uint32_t moments;
    uint32_t *top, *end; /* of the run that starts at a moment: its block, and the next start */
    uint32_t *starts;    /* a binary tree of maxima, whose leaves are those starts, or 0 */
    uint32_t *supports;  /* what the last call found */
} dx_skyline;

/* Says whether there was memory. */
bool dx_open_skyline(dx_skyline *skyline, dx_planning *planning);

/* Puts a block on top, and returns how many `supports` it has. Every earlier block that it meets
 * is one of those, or lies under one. All the drops together find O(blocks) of them. */
uint32_t dx_drop_block(dx_skyline *skyline, uint32_t block);

/* The same for a block over all moments, which ends the skyline. */
uint32_t dx_drop_lid(dx_skyline *skyline);

/* The block that is on top at a moment, or DX_NO_INDEX. */
uint32_t dx_top_block(const dx_skyline *skyline, uint32_t moment);

#endif
