/* A context's life, and the table that interns its nodes. */
#include "expr/intern.h"

enum { FIRST_NODES = 64, FIRST_SLOTS = 2 * FIRST_NODES, FIRST_ARENA_WORDS = 32, SPARE_BLOCKS = 4 };

/* A small graph needs no allocation but this one. */
typedef struct context_block {
    dx_context cx;
    dx_node nodes[FIRST_NODES];
    dx_id table[FIRST_SLOTS];
    int64_t arena[FIRST_ARENA_WORDS];
} context_block;

static void start_empty(dx_context *cx)
{
    context_block *block = (context_block *)cx;

    cx->nodes = block->nodes;
    cx->nodes[0] = (dx_node){0};
    cx->node_count = 1;
    cx->node_capacity = FIRST_NODES;
    cx->table = memset(block->table, 0, sizeof block->table);
    cx->table_mask = FIRST_SLOTS - 1;
    cx->arena = dx_arena_on(&cx->memory);
    cx->arena.next = (char *)block->arena;
    cx->arena.left = sizeof block->arena;
    memset(&cx->traits, 0, sizeof cx->traits);
    cx->traits_of = cx->has_value = cx->holds = cx->left_to_right = (dx_map){0};
    cx->error.code = DX_OK;
}

static void free_graph(dx_context *cx)
{
    context_block *block = (context_block *)cx;

    if (cx->nodes != block->nodes)
        dx_reallocate(&cx->memory, cx->nodes, cx->node_capacity * sizeof(dx_node), 0);
    if (cx->table != block->table)
        dx_reallocate(&cx->memory, cx->table, (cx->table_mask + 1) * sizeof(dx_id), 0);
    dx_arena_free(&cx->arena);
}

dx_context *dx_context_new(const dx_allocator *allocator)
{
    dx_error unread;

    unread.code = DX_OK;
    dx_memory memory = dx_memory_on(allocator, &unread);
    dx_context *cx = dx_reallocate(&memory, NULL, 0, sizeof(context_block));
    if (!cx)
        return NULL;
    cx->memory = memory;
    cx->memory.error = &cx->error;
    cx->memory.limit = DX_DEFAULT_MEMORY_LIMIT;
    cx->memory.spare_room = SPARE_BLOCKS;
    cx->references = 1;
    cx->input_names = NULL;
    cx->should_stop = NULL;
    /* Mixing sets neighbours far apart, so that counting resets never reaches another's stamp. */
    cx->stamp = dx_mix(0, (uintptr_t)cx);
    start_empty(cx);
    return cx;
}

void dx_context_release(dx_context *cx)
{
    if (--cx->references > 0)
        return;
    free_graph(cx);
    dx_free_spares(&cx->memory);
    dx_allocator allocator = cx->memory.allocator;
    allocator.reallocate(allocator.state, cx, sizeof(context_block), 0);
}

void dx_context_free(dx_context *cx)
{
    if (cx)
        dx_context_release(cx);
}

void dx_context_reset(dx_context *cx)
{
    if (!cx)
        return;
    free_graph(cx);
    start_empty(cx);
    cx->stamp++;
}

void dx_set_memory_limit(dx_context *cx, size_t bytes)
{
    if (cx)
        cx->memory.limit = bytes;
}

void dx_set_interrupt(dx_context *cx, bool (*should_stop)(void *state), void *state)
{
    if (cx) {
        cx->should_stop = should_stop;
        cx->stop_state = state;
    }
}

bool dx_must_stop(dx_context *cx)
{
    if (!dx_failed(cx) && cx->should_stop && cx->should_stop(cx->stop_state))
        dx_fail(cx, DX_ERROR_INTERRUPTED, "the call was interrupted");
    return dx_failed(cx);
}

size_t dx_memory_used(const dx_context *cx)
{
    return cx ? cx->memory.used : 0;
}

dx_status dx_take_error(dx_context *cx, dx_error *error)
{
    if (!cx)
        return dx_set_error(error, DX_ERROR_HANDLE, "the context is NULL");
    dx_status code = cx->error.code;
    if (code != DX_OK && error)
        *error = cx->error;
    cx->error.code = DX_OK;
    return code;
}

dx_id dx_fail(dx_context *cx, dx_status code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    dx_set_error_arguments(dx_error_slot(cx), code, format, arguments);
    va_end(arguments);
    return 0;
}

dx_id dx_fail_handle(dx_context *cx)
{
    return dx_fail(cx, DX_ERROR_HANDLE,
                   "the expression is from another context, or from before a reset");
}

dx_id dx_unwrap(dx_context *cx, dx_expr e)
{
    dx_id id = dx_node_of(cx, e);
    return id || !cx || !dx_is_valid(e) ? id : dx_fail_handle(cx);
}

/* Moves an array out of the context's own block the first time. */
static void *grow_array(dx_context *cx, void *items, const void *first, size_t size, size_t grown)
{
    if (items != first)
        return dx_reallocate(&cx->memory, items, size, grown);
    void *moved = dx_reallocate(&cx->memory, NULL, 0, grown);
    return moved ? memcpy(moved, items, size) : NULL;
}

/* By half, so that a node and its unused room take at most 36 bytes. */
static bool grow_nodes(dx_context *cx)
{
    uint32_t capacity = cx->node_capacity + cx->node_capacity / 2;

    if (cx->node_count > DX_MAX_NODES)
        return dx_fail(cx, DX_ERROR_LIMIT, "a context holds at most %d nodes (DX_MAX_NODES)",
                       DX_MAX_NODES);
    if (capacity > DX_MAX_NODES)
        capacity = DX_MAX_NODES + 1;
    dx_node *nodes = grow_array(cx, cx->nodes, ((context_block *)cx)->nodes,
                                cx->node_capacity * sizeof *nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    cx->nodes = nodes;
    cx->node_capacity = capacity;
    return true;
}

static void enter_node(dx_context *cx, dx_id id)
{
    uint64_t hash = cx->nodes[id].hash;
    uint32_t slot = dx_first_slot(cx, hash);

    while (cx->table[slot] != 0)
        slot = (slot + 1) & cx->table_mask;
    cx->table[slot] = dx_slot_tag(hash) | id;
}

/* The table stays between a quarter and a half full: at most 16 bytes a node. */
static bool grow_table(dx_context *cx)
{
    size_t size = (cx->table_mask + 1) * sizeof(dx_id);
    dx_id *table = grow_array(cx, cx->table, ((context_block *)cx)->table, size, 2 * size);

    if (!table)
        return false;
    cx->table = memset(table, 0, 2 * size);
    cx->table_mask = 2 * cx->table_mask + 1;
    for (dx_id id = 1; id < cx->node_count; id++)
        enter_node(cx, id);
    return true;
}

dx_id dx_grow_and_add(dx_context *cx, const dx_node *node)
{
    if ((cx->node_count == cx->node_capacity && !grow_nodes(cx)) ||
        (dx_is_table_full(cx) && !grow_table(cx)))
        return 0;
    cx->nodes[cx->node_count] = *node;
    enter_node(cx, cx->node_count);
    return cx->node_count++;
}
