/*
 * From an order of the blocks to their offsets. Each block starts at the greatest end of those that
 * it rests on, and no size is negative, so it starts past all that lie below it at any depth.
 */
#include "expr/fold.h"
#include "memory/block_order.h"
#include "memory/skyline.h"

dx_expr dx_shape_bytes(dx_context *cx, dx_expr shape, int64_t element_size)
{
    dx_expr count = dx_numel(cx, shape);

    if (dx_is_valid(count) && element_size < 0)
        return dx_wrap(cx, dx_fail(cx, DX_ERROR_ARGUMENT,
                                   "%s: the element size %" PRId64 " is negative",
                                   dx_call_name(__func__), element_size));
    return element_size == 1 ? count : dx_mul(cx, count, dx_constant(cx, element_size));
}

typedef struct block_pile {
    dx_planning *planning;
    dx_skyline skyline;
    dx_id *starts, *ends; /* of each block */
    dx_sort_key *sorted;  /* room for the ends of any block's supports */
} block_pile;

/* The ends are taken in the order of their hashes, so that repeated layers share their steps. */
static dx_id greatest_end(block_pile *pile, uint32_t support_count)
{
    dx_context *cx = pile->planning->scope->cx;
    dx_sort_key *sorted = pile->sorted;

    for (uint32_t i = 0; i < support_count; i++) {
        dx_id end = pile->ends[pile->skyline.supports[i]];
        sorted[i] = (dx_sort_key){(int64_t)(cx->nodes[end].hash >> 1), end};
    }
    dx_sort_keys(sorted, support_count);
    dx_id greatest = support_count > 0 ? sorted[0].index : dx_make_constant(cx, 0);
    for (uint32_t i = 1; i < support_count; i++)
        if (sorted[i].index != sorted[i - 1].index)
            greatest = dx_fold(cx, DX_KIND_MAX, greatest, sorted[i].index);
    return greatest;
}

/* Gives each block its start, and returns the top of the pile. */
static dx_id pile_up(block_pile *pile)
{
    dx_planning *planning = pile->planning;
    dx_context *cx = planning->scope->cx;
    const uint32_t *order = dx_order_blocks(planning);

    pile->starts = DX_NEW(&planning->arena, dx_id, planning->blocks.count);
    pile->ends = DX_NEW(&planning->arena, dx_id, planning->blocks.count);
    pile->sorted = DX_NEW(&planning->arena, dx_sort_key, planning->steps.count);
    if (!dx_open_skyline(&pile->skyline, planning) || dx_failed(cx))
        return 0;
    for (uint32_t i = 0; i < planning->blocks.count; i++) {
        uint32_t block = order[i];
        dx_id bytes = planning->sizes.items[planning->blocks.items[block].size].bytes;

        pile->starts[block] = greatest_end(pile, dx_drop_block(&pile->skyline, block));
        pile->ends[block] = dx_fold(cx, DX_KIND_ADD, pile->starts[block], bytes);
    }
    return greatest_end(pile, dx_drop_lid(&pile->skyline));
}

dx_expr dx_plan_memory(dx_scope *scope, const dx_buffer *buffers, size_t count,
                       const dx_plan_options *options, dx_expr *offsets)
{
    dx_planning planning;
    block_pile pile = {.planning = &planning};
    dx_id top = 0;

    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    dx_context *cx = scope->cx;
    dx_mark mark = dx_scope_begin(scope);
    if (dx_read_buffers(&planning, scope, buffers, count, options, __func__))
        top = pile_up(&pile);
    if (top && !dx_failed(cx)) {
        /* This leaves those that have no bytes at 0, and those that have no bound invalid. */
        for (size_t i = 0; i < count; i++)
            offsets[i] = dx_wrap(cx, planning.room[i]);
        for (uint32_t i = 0; i < planning.blocks.count; i++)
            offsets[planning.blocks.items[i].buffer] = dx_wrap(cx, pile.starts[i]);
    }
    dx_arena_free(&planning.arena);
    return dx_scope_end_with(scope, mark, top);
}
