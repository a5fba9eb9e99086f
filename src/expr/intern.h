/*
 * The intern table, with linear probing. A slot holds an id under the top bits of its node's
 * hash, so that a probe rarely reads a node other than the one it seeks.
 */
#ifndef DX_EXPR_INTERN_H
#define DX_EXPR_INTERN_H

#include "base/arithmetic.h"
#include "expr/node.h"

#define DX_SLOT_ID_MASK (2 * (uint32_t)DX_MAX_NODES - 1)

static inline uint32_t dx_slot_tag(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~DX_SLOT_ID_MASK;
}

static inline uint32_t dx_first_slot(const dx_context *cx, uint64_t hash)
{
    return (uint32_t)hash & cx->table_mask;
}

/* The next node with this hash from `*slot` on. If there is none, 0, and `*slot` is free. */
static inline dx_id dx_next_candidate(const dx_context *cx, uint64_t hash, uint32_t *slot)
{
    for (uint32_t entry; (entry = cx->table[*slot]) != 0;) {
        dx_id id = entry ^ dx_slot_tag(hash);
        *slot = (*slot + 1) & cx->table_mask;
        if (id <= DX_SLOT_ID_MASK && cx->nodes[id].hash == hash)
            return id;
    }
    return 0;
}

static inline bool dx_is_table_full(const dx_context *cx)
{
    return cx->node_count > cx->table_mask / 2 + 1;
}

dx_id dx_grow_and_add(dx_context *cx, const dx_node *node);

/* Adds a node whose search ended at `slot`. */
static inline dx_id dx_add_node(dx_context *cx, const dx_node *node, uint32_t slot)
{
    dx_id id = cx->node_count;

    if (DX_UNLIKELY(id == cx->node_capacity || dx_is_table_full(cx)))
        return dx_grow_and_add(cx, node);
    cx->nodes[id] = *node;
    cx->table[slot] = dx_slot_tag(node->hash) | id;
    cx->node_count = id + 1;
    return id;
}

#endif
