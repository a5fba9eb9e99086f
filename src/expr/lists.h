/* Lists that are joined or sliced, whose lengths may not be known. */
#ifndef DX_EXPR_LISTS_H
#define DX_EXPR_LISTS_H

#include "base/slicing.h"
#include "expr/node.h"

enum { DX_MOST_ITEMS = 2 * DX_MAX_RANK };

/* A list as it is written in brackets. Each item is an element, or a list that is unpacked there
 * and is of none of the kinds LIST, STRIDES and LIST_JOIN. */
typedef struct dx_items {
    uint32_t count;
    bool are_strides;
    dx_id at[DX_MOST_ITEMS];
} dx_items;

static inline bool dx_has_list_type(const dx_context *cx, dx_id id)
{
    return dx_node_type(cx, id) == DX_TYPE_LIST;
}

/* Appends an element, or the items of a list. Says whether there was room. */
bool dx_add_items(dx_context *cx, dx_items *items, dx_id id);

static inline bool dx_read_items(dx_context *cx, dx_id list, dx_items *items)
{
    items->count = 0;
    items->are_strides = false;
    return dx_add_items(cx, items, list);
}

/* The count of elements before the first list among the items, and after the last. */
uint32_t dx_count_leading_elements(const dx_context *cx, const dx_items *items);
uint32_t dx_count_trailing_elements(const dx_context *cx, const dx_items *items);

/* The list of the items. It is the only maker of a LIST_JOIN, which nests only to the left. */
dx_id dx_make_from_items(dx_context *cx, const dx_items *items);

/* The list of `count` elements and lists, which are unpacked. */
dx_id dx_make_joined(dx_context *cx, const dx_id *parts, size_t count);

/* `a + b`, `a == b` or `a != b` of two lists. Any other operator refuses them. */
dx_id dx_make_on_lists(dx_context *cx, dx_kind written, dx_id a, dx_id b);

dx_id dx_make_slice(dx_context *cx, dx_id list, dx_slicing slicing);

/* `list[head:-tail]`, where a tail of 0 drops nothing. */
dx_id dx_make_middle(dx_context *cx, dx_id list, uint32_t head, uint32_t tail);

/* These two take a slice apart. Any other list is the whole of itself. */

static inline dx_id dx_sliced_list(const dx_context *cx, dx_id list)
{
    return dx_node_kind(cx, list) == DX_KIND_LIST_SLICE ? dx_node_operand(cx, list, 0) : list;
}

dx_slicing dx_slicing_of(const dx_context *cx, dx_id list);

#endif
