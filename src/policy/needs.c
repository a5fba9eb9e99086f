/*
 * A node's *needs* are the parts that admitting records something for: its symbols, inputs and
 * tensors, and what reads a shape, in the order written. They follow from its structure alone, so
 * `scope->needs_of` keeps them whatever is rolled back, as lists that share their beginnings.
 * `scope->shape_needs_of` has the same lists without the symbols.
 */
#include "policy/signature.h"

#include "expr/walk.h"

enum {
    LARGEST_WALKED_NODE = 32, /* remembering so small a tree costs more than it saves */
    MOST_NEEDS = 64
};

/* A list is one more than the index of its last link, or one of these. */
#define NO_NEEDS (UINT32_MAX - 1)
#define TOO_MANY_NEEDS UINT32_MAX

/* Writes a list's nodes, the last first, and returns how many there are. */
static uint32_t read_needs(const dx_scope *scope, uint32_t list, dx_id *nodes)
{
    uint32_t count = 0;

    for (; list != NO_NEEDS; list = scope->needs.items[list - 1].previous)
        nodes[count++] = scope->needs.items[list - 1].node;
    return count;
}

static uint32_t with_need(dx_scope *scope, uint32_t list, dx_id node)
{
    uint32_t count = 0;

    if (list == TOO_MANY_NEEDS)
        return list;
    for (uint32_t at = list; at != NO_NEEDS; at = scope->needs.items[at - 1].previous, count++)
        if (scope->needs.items[at - 1].node == node)
            return list;
    if (count == MOST_NEEDS || !DX_PUSH(&scope->arena, &scope->needs, (dx_node_link){node, list}))
        return TOO_MANY_NEEDS;
    return scope->needs.count;
}

static uint32_t join_needs(dx_scope *scope, uint32_t first, uint32_t second)
{
    dx_id nodes[MOST_NEEDS];

    if (first == NO_NEEDS || first == second || second == TOO_MANY_NEEDS)
        return second;
    for (uint32_t i = read_needs(scope, second, nodes); i-- > 0;)
        first = with_need(scope, first, nodes[i]);
    return first;
}

/* Those of the node's operands are known. */
static uint32_t needs_of_node(dx_scope *scope, const dx_map *needs_of, dx_id node)
{
    const dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, node);
    uint32_t list = NO_NEEDS;

    if (kind == DX_KIND_SYMBOL)
        return needs_of == &scope->needs_of ? with_need(scope, list, node) : list;
    if (dx_is_input_or_tensor(cx, node) || dx_operators[kind].takes == DX_TAKES_SHAPE)
        return with_need(scope, list, node);
    for (uint32_t i = 0; i < dx_node_count(cx, node); i++)
        list = join_needs(scope, list, dx_map_get(needs_of, dx_node_operand(cx, node, i)));
    return list;
}

/* Admits a node's needs, and says whether they were few enough. */
static bool admit_needs(dx_scope *scope, dx_map *needs_of, dx_id node)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, needs_of);
    dx_id needs[MOST_NEEDS];

    for (dx_id id = dx_walk_from(&walk, node); id; id = dx_walk_next(&walk)) {
        uint32_t list = needs_of_node(scope, needs_of, id);
        if (!dx_failed(cx))
            dx_map_set(&scope->arena, needs_of, id, list);
    }
    dx_arena_free(&arena);

    uint32_t list = dx_map_get(needs_of, node);
    if (dx_failed(cx) || list == TOO_MANY_NEEDS)
        return false;
    for (uint32_t i = read_needs(scope, list, needs); i-- > 0;)
        dx_admit(scope, needs[i]);
    return true;
}

static bool is_admitted_whole(const dx_scope *scope, dx_id node)
{
    return !node || dx_map_get(&scope->admitted, node) ||
           dx_node_has(scope->cx, node, DX_HAS_FLOAT) ||
           dx_is_small_tree(scope->cx, node, LARGEST_WALKED_NODE);
}

bool dx_admit_for_now(dx_scope *scope, dx_id node)
{
    if (is_admitted_whole(scope, node) || !admit_needs(scope, &scope->needs_of, node))
        return dx_admit(scope, node);
    return !dx_failed(scope->cx);
}

bool dx_admit_for_question(dx_scope *scope, dx_id node)
{
    if (is_admitted_whole(scope, node))
        return dx_admit(scope, node);
    /* Only a walk finds a symbol that dx_pop has dropped. */
    if (!admit_needs(scope, &scope->needs_of, node) &&
        (scope->is_popped.count > 0 || !admit_needs(scope, &scope->shape_needs_of, node)))
        dx_admit_but_symbols(scope, node);
    return !dx_failed(scope->cx);
}
