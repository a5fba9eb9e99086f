/* Visiting a graph without recursion: each node once, after its operands, left to right. */
#ifndef DX_EXPR_WALK_H
#define DX_EXPR_WALK_H

#include "expr/node.h"

typedef struct dx_walk_frame {
    dx_id id;
    uint32_t next_operand;
} dx_walk_frame;

/*
 * The caller's memo says what is done: a node with a value in `done` is skipped
 * with all below it, and the caller gives each visited node a value there.
 *
 *     dx_walk walk = dx_walk_on(cx, &arena, &done);
 *     for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
 *         dx_map_set(&arena, &done, id, result_for(id));
 *
 * A pending error ends the walk, so the body needs no check of its own.
 */
typedef struct dx_walk {
    dx_context *cx;
    const dx_context *source; /* holds the nodes: `cx`, unless they are being copied into it */
    dx_arena *arena;
    const dx_map *done;
    unsigned only; /* if not 0, a node with none of these flags is skipped too */
    DX_VECTOR(dx_walk_frame) stack;
} dx_walk;

static inline dx_walk dx_walk_on(dx_context *cx, dx_arena *arena, const dx_map *done)
{
    return (dx_walk){.cx = cx, .source = cx, .arena = arena, .done = done};
}

dx_id dx_walk_from(dx_walk *walk, dx_id root);
dx_id dx_walk_next(dx_walk *walk);

/* Makes the walk visit `first`, and then `id`, which it has just given, once more. */
void dx_walk_defer(dx_walk *walk, dx_id id, dx_id first);

/* A node's value in `replaced`, or the node if it has none, as where a walk skipped it. */
static inline dx_id dx_replacement(const dx_map *replaced, dx_id id)
{
    dx_id value = dx_map_get(replaced, id);
    return value ? value : id;
}

/* `id` with each operand replaced by its value in `replaced`. An axis stays. */
dx_id dx_rebuild(dx_context *cx, dx_id id, const dx_map *replaced);

/* `root` with the nodes in `replaced` replaced, all at once. The map gains every node visited, so
 * many roots can share the work. */
dx_id dx_replace(dx_context *cx, dx_arena *arena, dx_map *replaced, dx_id root);

/* The same for a `root` of `source`, which may be another context: the map is from its nodes to
 * those of `cx`. */
dx_id dx_import(dx_context *cx, dx_arena *arena, dx_map *replaced, const dx_context *source,
                dx_id root);

/* Lists and what reads a shape are not operations. */
static inline bool dx_is_operation(const dx_context *cx, dx_id id)
{
    return dx_node_count(cx, id) > 0 && dx_node_type(cx, id) != DX_TYPE_LIST &&
           !dx_kind_has(dx_node_kind(cx, id), DX_IS_VARIABLE);
}

/* A node's operators as a tree, or `most + 1` if there are more. It recurses as deep as that. */
uint32_t dx_tree_size(const dx_context *cx, dx_id root, uint32_t most);

static inline bool dx_is_small_tree(const dx_context *cx, dx_id root, uint32_t most)
{
    return dx_tree_size(cx, root, most) <= most;
}

/* The distinct operations in `root`, counted as far as `most`. */
size_t dx_count_operations(dx_context *cx, dx_id root, size_t most);

/* Whether `a` has more of those than `b`. It reads little of what the two share. */
bool dx_has_more_operations(dx_context *cx, dx_id a, dx_id b);

#endif
