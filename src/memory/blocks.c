#include "memory/blocks.h"

#include <dimexpr/trace.h>
#include <stdlib.h>

#include "memory/samples.h"
#include "policy/before_data.h"
#include "policy/signature.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"

static int compare_sort_keys(const void *left, const void *right)
{
    const dx_sort_key *a = left, *b = right;

    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void dx_sort_keys(dx_sort_key *keys, size_t count)
{
    qsort(keys, count, sizeof *keys, compare_sort_keys);
}

static bool check_typical_sizes(dx_scope *scope, const dx_plan_options *options, const char *caller)
{
    dx_context *cx = scope->cx;

    if (options->typical_count > DX_MAX_BUFFERS)
        dx_fail(cx, DX_ERROR_LIMIT, "%s: %zu typical sizes are more than %d (DX_MAX_BUFFERS)",
                dx_call_name(caller), options->typical_count, DX_MAX_BUFFERS);
    for (size_t i = 0; i < options->typical_count && !dx_failed(cx); i++) {
        dx_typical_size typical = options->typical[i];
        dx_id size = dx_scope_argument(scope, typical.size, DX_TYPE_INTEGER, caller);

        if (dx_node_kind(cx, size) == DX_KIND_SYMBOL && !dx_find_record(scope, size))
            dx_fail(cx, DX_ERROR_NAME,
                    "%s: `%s` is given a typical range, but the scope has no such name",
                    dx_call_name(caller), dx_brief(cx, size).text);
        if (size && typical.low > typical.high)
            dx_fail(cx, DX_ERROR_ARGUMENT,
                    "%s: the typical range of `%s`, from %" PRId64 " to %" PRId64 ", is empty",
                    dx_call_name(caller), dx_brief_as_named(scope, size).text, typical.low,
                    typical.high);
    }
    return !dx_failed(cx);
}

/* dx_upper_bound, where finding none is no error. */
static dx_id bound_if_any(dx_scope *scope, dx_id bytes)
{
    dx_context *cx = scope->cx;
    dx_id bound = dx_unwrap(cx, dx_upper_bound(scope, dx_wrap(cx, bytes)));

    if (cx->error.code == DX_ERROR_UNDECIDED)
        dx_take_error(cx, NULL);
    return bound;
}

/* The bytes to set aside, or 0 if they have no bound. A negative size would lower the blocks above
 * it into those below, so the scope refuses one. */
static dx_id room_for(dx_planning *planning, dx_map *uses_data, dx_id bytes, int64_t alignment)
{
    dx_scope *scope = planning->scope;
    dx_context *cx = scope->cx;

    if (dx_admit(scope, bytes) &&
        dx_uses_data(scope, &planning->arena, uses_data, dx_lower_node(scope, bytes)))
        bytes = bound_if_any(scope, bytes);
    if (!bytes)
        return 0;
    dx_id is_size = dx_make_binary(cx, DX_KIND_GE, bytes, dx_make_constant(cx, 0));
    dx_require(scope, dx_wrap(cx, is_size), dx_string("the bytes of a buffer"));
    return dx_make_binary(cx, DX_KIND_ALIGN, bytes, dx_make_constant(cx, alignment));
}

/* Each distinct size is simplified once, and all together, so that equal ones become one node. */
static void find_rooms(dx_planning *planning, const dx_buffer *buffers, uint32_t count,
                       int64_t alignment, const char *caller)
{
    dx_scope *scope = planning->scope;
    dx_context *cx = scope->cx;
    dx_arena *arena = &planning->arena;
    dx_map index_of = {0}, uses_data = {0}, is_unbounded = {0};
    dx_ids rooms = {0};

    for (uint32_t i = 0; i < count && !dx_failed(cx); i++) {
        dx_id bytes = dx_scope_argument(scope, buffers[i].bytes, DX_TYPE_INTEGER, caller);

        if (buffers[i].last < buffers[i].first)
            dx_fail(cx, DX_ERROR_ARGUMENT,
                    "%s: buffer %" PRIu32 " ends at step %" PRIu32
                    ", before it starts at step %" PRIu32,
                    dx_call_name(caller), i, buffers[i].last, buffers[i].first);
        planning->room[i] = bytes;
        if (dx_failed(cx) || dx_map_get(&index_of, bytes) || dx_map_get(&is_unbounded, bytes))
            continue;
        dx_id room = room_for(planning, &uses_data, bytes, alignment);
        if (!room)
            dx_map_set(arena, &is_unbounded, bytes, true);
        else if (DX_PUSH(arena, &rooms, room))
            dx_map_set_index(arena, &index_of, bytes, rooms.count - 1);
    }
    if (!dx_failed(cx))
        dx_simplify_outputs(scope, rooms.items, rooms.count, NULL);
    for (uint32_t i = 0; i < count && !dx_failed(cx); i++) {
        uint32_t index = dx_map_get_index(&index_of, planning->room[i]);
        planning->room[i] = index < rooms.count ? dx_for_reading(scope, rooms.items[index]) : 0;
    }
}

static void add_block(dx_planning *planning, dx_map *size_of, uint32_t buffer)
{
    dx_id bytes = planning->room[buffer];

    if (!dx_map_get(size_of, bytes) &&
        DX_PUSH(&planning->arena, &planning->sizes, (dx_block_size){.bytes = bytes}))
        dx_map_set_index(&planning->arena, size_of, bytes, planning->sizes.count - 1);
    dx_block block = {planning->steps.count, 0, dx_map_get_index(size_of, bytes), buffer};
    (void)DX_PUSH(&planning->arena, &planning->blocks, block);
}

/* Goes through the births and deaths in time. A death after a birth closes a moment. */
static void find_blocks(dx_planning *planning, const dx_buffer *buffers, uint32_t count)
{
    dx_context *cx = planning->scope->cx;
    dx_sort_key *events = DX_NEW(&planning->arena, dx_sort_key, 2 * (size_t)count);
    uint32_t *block_of = DX_NEW(&planning->arena, uint32_t, count), event_count = 0;
    dx_map size_of = {0};

    if (!events || !block_of)
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (!planning->room[i] || dx_is_number(cx, planning->room[i], 0))
            continue;
        events[event_count++] = (dx_sort_key){2 * (int64_t)buffers[i].first, i};
        events[event_count++] = (dx_sort_key){2 * (int64_t)buffers[i].last + 1, i};
    }
    dx_sort_keys(events, event_count);
    for (uint32_t i = 0; i < event_count && !dx_failed(cx); i++) {
        uint32_t buffer = events[i].index;

        if (events[i].key % 2 == 0) {
            block_of[buffer] = planning->blocks.count;
            add_block(planning, &size_of, buffer);
            continue;
        }
        if (events[i - 1].key % 2 == 0)
            (void)DX_PUSH(&planning->arena, &planning->steps, buffers[events[i - 1].index].first);
        planning->blocks.items[block_of[buffer]].last = planning->steps.count - 1;
    }
}

bool dx_read_buffers(dx_planning *planning, dx_scope *scope, const dx_buffer *buffers, size_t count,
                     const dx_plan_options *options, const char *caller)
{
    dx_context *cx = scope->cx;
    dx_plan_options chosen = options ? *options : (dx_plan_options){0};

    *planning = (dx_planning){.scope = scope, .arena = dx_arena_on(&cx->memory)};
    if (count > DX_MAX_BUFFERS)
        dx_fail(cx, DX_ERROR_LIMIT, "%s: %zu buffers are more than %d (DX_MAX_BUFFERS)",
                dx_call_name(caller), count, DX_MAX_BUFFERS);
    else if (chosen.alignment < 0)
        dx_fail(cx, DX_ERROR_ARGUMENT, "%s: the alignment %" PRId64 " is negative",
                dx_call_name(caller), chosen.alignment);
    else
        planning->room = DX_NEW(&planning->arena, dx_id, count);
    if (!dx_failed(cx))
        find_rooms(planning, buffers, (uint32_t)count,
                   chosen.alignment ? chosen.alignment : DX_DEFAULT_ALIGNMENT, caller);
    if (check_typical_sizes(scope, &chosen, caller))
        find_blocks(planning, buffers, (uint32_t)count);
    if (!dx_failed(cx))
        dx_sample_sizes(planning, chosen.typical, chosen.typical_count);
    return !dx_failed(cx);
}

dx_sample_totals *dx_live_totals(dx_planning *planning, dx_sample_totals *most)
{
    uint32_t moments = planning->steps.count;
    dx_sample_totals *live = DX_NEW(&planning->arena, dx_sample_totals, moments + 1);

    *most = (dx_sample_totals){{0}};
    if (!live)
        return NULL;
    memset(live, 0, (moments + 1) * sizeof *live);
    for (uint32_t i = 0; i < planning->blocks.count; i++) {
        dx_block block = planning->blocks.items[i];
        for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
            live[block.first].at[k] += planning->sizes.items[block.size].at[k];
            live[block.last + 1].at[k] -= planning->sizes.items[block.size].at[k];
        }
    }
    for (uint32_t moment = 0; moment < moments; moment++) {
        for (int k = 0; k < DX_PLAN_SAMPLES; k++) {
            live[moment + 1].at[k] += live[moment].at[k];
            most->at[k] = dx_greater(most->at[k], live[moment].at[k]);
        }
    }
    return live;
}
