/* The public readers. */
#include "base/arithmetic.h"
#include "expr/print.h"
#include "expr/walk.h"

dx_kind dx_kind_of(dx_context *cx, dx_expr e)
{
    dx_id id = dx_unwrap(cx, e);
    return id ? dx_node_kind(cx, id) : DX_KIND_INVALID;
}

dx_type dx_type_of(dx_context *cx, dx_expr e)
{
    dx_id id = dx_unwrap(cx, e);
    return id ? dx_node_type(cx, id) : DX_TYPE_INVALID;
}

size_t dx_operand_count(dx_context *cx, dx_expr e)
{
    dx_id id = dx_unwrap(cx, e);
    return id ? dx_node_count(cx, id) : 0;
}

uint64_t dx_hash(dx_context *cx, dx_expr e)
{
    dx_id id = dx_unwrap(cx, e);
    return id ? cx->nodes[id].hash : 0;
}

dx_expr dx_operand(dx_context *cx, dx_expr e, size_t index)
{
    dx_id id = dx_unwrap(cx, e);

    if (id && index >= dx_node_count(cx, id))
        id = dx_fail(cx, DX_ERROR_ARGUMENT, "`%s` has no operand %zu: it has %" PRIu32,
                     dx_brief(cx, id).text, index, dx_node_count(cx, id));
    return dx_wrap(cx, id ? dx_node_operand(cx, id, (uint32_t)index) : 0);
}

/* The node, if it is of either kind. */
static dx_id unwrap_as(dx_context *cx, dx_expr e, dx_kind kind, dx_kind other)
{
    dx_id id = dx_unwrap(cx, e);
    return id && (dx_node_kind(cx, id) == kind || dx_node_kind(cx, id) == other) ? id : 0;
}

bool dx_get_constant(dx_context *cx, dx_expr e, int64_t *value)
{
    dx_id id = dx_unwrap(cx, e);

    if (!id || !dx_is_literal(cx, id))
        return false;
    int64_t found = dx_node_value(cx, id);
    if (dx_node_kind(cx, id) == DX_KIND_FLOAT &&
        dx_apply(DX_KIND_WHOLE, found, found, &found) != DX_OK)
        return false;
    if (value)
        *value = found;
    return true;
}

bool dx_get_name(dx_context *cx, dx_expr e, dx_text *name)
{
    dx_id id = unwrap_as(cx, e, DX_KIND_SYMBOL, DX_KIND_SYMBOL);

    if (id && name)
        *name = dx_node_name(cx, id);
    return id != 0;
}

bool dx_get_id(dx_context *cx, dx_expr e, uint64_t *id)
{
    dx_id node = unwrap_as(cx, e, DX_KIND_INPUT, DX_KIND_TENSOR);

    if (node && id)
        *id = (uint64_t)dx_node_value(cx, node);
    return node != 0;
}

/* None on failure. */
static dx_ids nodes_of_kind(dx_context *cx, dx_arena *arena, dx_id root, dx_kind kind)
{
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(cx, arena, &seen);
    dx_ids nodes = {0};
    dx_error aside;

    dx_set_error_aside(cx, &aside);
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
        if (dx_map_set(arena, &seen, id, 1) && dx_node_kind(cx, id) == kind)
            (void)DX_PUSH(arena, &nodes, id);
    if (dx_failed(cx))
        nodes.count = 0;
    dx_put_error_back(cx, &aside);
    return nodes;
}

size_t dx_find(dx_context *cx, dx_expr e, dx_kind kind, dx_expr *found, size_t capacity)
{
    dx_id root = dx_unwrap(cx, e);

    if (!root)
        return 0;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_ids nodes = nodes_of_kind(cx, &arena, root, kind);
    for (size_t i = 0; i < nodes.count && i < capacity; i++)
        found[i] = dx_wrap(cx, nodes.items[i]);
    dx_arena_free(&arena);
    return nodes.count;
}

int64_t dx_highest_input(dx_context *cx, dx_expr e)
{
    dx_id root = dx_unwrap(cx, e);
    int64_t highest = -1;

    if (!root)
        return highest;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_ids inputs = nodes_of_kind(cx, &arena, root, DX_KIND_INPUT);
    for (size_t i = 0; i < inputs.count; i++)
        highest = dx_greater(highest, dx_node_value(cx, inputs.items[i]));
    dx_arena_free(&arena);
    return highest;
}
