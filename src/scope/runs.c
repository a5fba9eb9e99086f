/* A rank is at most DX_MAX_RANK, so a slice can be worked out at every one. Neighbouring ranks for
 * which the same items and slices give the right axes become one case. */
#include "scope/runs.h"

#include "base/arithmetic.h"
#include "expr/fold.h"
#include "expr/print.h"

static int64_t least_rank_of(dx_scope *scope, dx_id input)
{
    const dx_record *record = dx_find_record(scope, input);

    scope->has_runs = true;
    return record ? record->least_rank : 0;
}

/* An end of a forward slice, as an index from 0 to the rank. */
static dx_id index_of_end(dx_context *cx, dx_id rank, int64_t least, int64_t end)
{
    if (end >= DX_MAX_RANK)
        return rank;
    if (end >= 0)
        return end <= least ? dx_make_constant(cx, end) : dx_fold_with(cx, DX_KIND_MIN, rank, end);
    dx_id index = dx_fold_with(cx, DX_KIND_ADD, rank, dx_greater(end, -DX_MAX_RANK));
    return end >= -least ? index : dx_fold_with(cx, DX_KIND_MAX, index, 0);
}

dx_id dx_length_of_run(dx_scope *scope, dx_id run)
{
    dx_context *cx = scope->cx;
    dx_id input = dx_sliced_list(cx, run), rank = dx_make_unary(cx, DX_KIND_RANK, input), distance;
    int64_t least = least_rank_of(scope, input);
    dx_slicing slicing = dx_slicing_of(cx, run);

    /* x[a:b:-s] is as long as x[-1 - a:-1 - b:s]. */
    if (slicing.step < 0)
        slicing = (dx_slicing){-1 - slicing.start, -1 - slicing.stop, -slicing.step};
    if (slicing.start >= 0 && (slicing.stop < 0 || slicing.stop == INT64_MAX)) {
        int64_t dropped = slicing.start - dx_lesser(slicing.stop, 0);
        distance = dropped == 0 ? rank : index_of_end(cx, rank, least, -dropped);
    } else {
        distance = dx_fold(cx, DX_KIND_SUB, index_of_end(cx, rank, least, slicing.stop),
                           index_of_end(cx, rank, least, slicing.start));
        distance = dx_fold_with(cx, DX_KIND_MAX, distance, 0);
    }
    return dx_fold_with(cx, DX_KIND_CEILDIV, distance, slicing.step);
}

dx_id dx_product_of_run(dx_context *cx, dx_id run)
{
    return dx_make_unary(cx, dx_is_input_or_tensor(cx, run) ? DX_KIND_NUMEL : DX_KIND_LIST_PRODUCT,
                         run);
}

dx_id dx_consequence_of_equal_runs(dx_scope *scope, dx_id are_equal)
{
    dx_context *cx = scope->cx;
    dx_id a = dx_node_operand(cx, are_equal, 0), b = dx_node_operand(cx, are_equal, 1);
    dx_id length = dx_length_of_run(scope, a), product = dx_product_of_run(cx, a);
    dx_id same_length = dx_make_binary(cx, DX_KIND_EQ, length, dx_length_of_run(scope, b));

    DX_ASSERT(dx_node_kind(cx, are_equal) == DX_KIND_LIST_EQ);
    return dx_make_binary(cx, DX_KIND_AND, same_length,
                          dx_make_binary(cx, DX_KIND_EQ, product, dx_product_of_run(cx, b)));
}

dx_id dx_sole_input(const dx_context *cx, const dx_items *items)
{
    dx_id sole = 0;

    for (uint32_t i = 0; i < items->count; i++) {
        dx_id input = dx_sliced_list(cx, items->at[i]);

        if (!dx_has_list_type(cx, input))
            continue;
        if (!dx_is_input_or_tensor(cx, input) || (sole && sole != input))
            return 0;
        sole = input;
    }
    return sole;
}

/* The axes of a run. An element is its own index 0. */
static dx_indices indices_of_item(const dx_context *cx, dx_id item, int64_t rank)
{
    return dx_has_list_type(cx, item) ? dx_indices_of(dx_slicing_of(cx, item), rank)
                                      : (dx_indices){0, 1, 1};
}

int64_t dx_length_at_rank(const dx_context *cx, const dx_items *items, int64_t rank)
{
    int64_t length = 0;

    for (uint32_t i = 0; i < items->count; i++)
        length += indices_of_item(cx, items->at[i], rank).count;
    return length;
}

/* The position among the items that an end of a forward slice has at every rank, or -1. */
static int64_t fixed_position(const dx_context *cx, const dx_items *items, int64_t end)
{
    if (end == INT64_MAX)
        return items->count;
    if (end >= 0)
        return end <= dx_count_leading_elements(cx, items) ? end : -1;
    return end >= -(int64_t)dx_count_trailing_elements(cx, items) ? items->count + end : -1;
}

static dx_id take_items(dx_context *cx, const dx_items *items, dx_indices indices)
{
    dx_items taken = {.count = (uint32_t)indices.count, .are_strides = items->are_strides};

    for (int64_t i = 0; i < indices.count; i++)
        taken.at[i] = items->at[indices.first + i * indices.step];
    return dx_make_from_items(cx, &taken);
}

/* dx_indices, small enough for a table. */
typedef struct taken_axes {
    int16_t first, count, step;
} taken_axes;

typedef struct slice_table {
    dx_scope *scope;
    const dx_items *items;
    dx_id input;
    int64_t least_rank;
    bool is_backward;
    taken_axes taken[DX_MAX_RANK + 1][DX_MOST_ITEMS]; /* of each item, at each rank */
} slice_table;

/* The index of the item that the slice meets after `n` others. */
static uint32_t item_in_order(const slice_table *table, uint32_t n)
{
    return table->is_backward ? table->items->count - 1 - n : n;
}

/* Deals the positions that the slice wants out to the items that hold them. */
static void fill_slice_row(slice_table *table, dx_slicing slicing, int64_t rank)
{
    const dx_context *cx = table->scope->cx;
    const dx_items *items = table->items;
    int64_t length = dx_length_at_rank(cx, items, rank), passed = 0;
    dx_indices wanted = dx_indices_of(slicing, length);

    for (uint32_t n = 0; n < items->count; n++) {
        uint32_t i = item_in_order(table, n);
        dx_indices own = indices_of_item(cx, items->at[i], rank);
        taken_axes *taken = &table->taken[rank][i];

        /* The item holds the positions from `start` to `end`. */
        int64_t start = table->is_backward ? length - passed - own.count : passed;
        int64_t end = start + own.count;

        passed += own.count;
        *taken = (taken_axes){0, 0, 1};
        for (; wanted.count > 0 && wanted.first >= start && wanted.first < end; wanted.count--) {
            if (taken->count++ == 0)
                taken->first = (int16_t)(own.first + (wanted.first - start) * own.step);
            else
                taken->step = (int16_t)(own.step * wanted.step);
            wanted.first += wanted.step;
        }
    }
}

/* The least rank down to which a slicing gives what is taken of a run. */
static int64_t lowest_matching_rank(const slice_table *table, uint32_t item, dx_slicing slicing,
                                    int64_t rank)
{
    for (; rank > table->least_rank; rank--) {
        dx_indices found = dx_indices_of(slicing, rank - 1);
        taken_axes taken = table->taken[rank - 1][item];

        if (found.first != taken.first || found.count != taken.count || found.step != taken.step)
            break;
    }
    return rank;
}

/* An index as the end of a slice, counted from the front or from the back. */
static int64_t end_of_slice(int64_t index, int64_t rank, bool is_from_back)
{
    if (index < 0)
        return INT64_MIN;
    if (!is_from_back)
        return index;
    return index >= rank ? INT64_MAX : index - rank;
}

/* Of the slicings that give what is taken of a run at `rank`, the one that goes on doing so for
 * the most lower ranks. `*lowest` becomes the last of those. */
static dx_slicing best_slicing(const slice_table *table, uint32_t item, int64_t rank,
                               int64_t *lowest)
{
    taken_axes taken = table->taken[rank][item];
    int64_t last = taken.first + (taken.count - 1) * taken.step, sign = taken.step < 0 ? -1 : 1;
    dx_slicing best = DX_WHOLE_SLICING;

    *lowest = rank + 1;
    for (int64_t past = sign * taken.step; past >= 1; past--) {
        for (int way = 0; way < 4; way++) {
            /* Each end counts from the front or the back. The first way that is best stays, so
             * the order puts open ends first. */
            bool starts_from_back = (way >= 2) != (sign < 0);
            bool stops_from_back = (way & 1) != (rank == DX_MAX_RANK);
            dx_slicing slicing = {end_of_slice(taken.first, rank, starts_from_back),
                                  end_of_slice(last + sign * past, rank, stops_from_back),
                                  taken.step};
            int64_t reached = lowest_matching_rank(table, item, slicing, rank);

            if (reached < *lowest) {
                *lowest = reached;
                best = slicing;
            }
        }
    }
    return best;
}

/* Whether a slicing takes the same axes at every rank, as counted from the front or the back. */
static bool takes_fixed_axes(const slice_table *table, dx_slicing slicing, dx_indices *axes)
{
    int64_t from_back = slicing.start < 0;

    *axes = dx_indices_of(slicing, DX_MAX_RANK);
    axes->first -= from_back * DX_MAX_RANK;
    for (int64_t rank = table->least_rank; rank < DX_MAX_RANK; rank++) {
        dx_indices found = dx_indices_of(slicing, rank);

        if (found.count != axes->count || found.first - from_back * rank != axes->first)
            return false;
    }
    return true;
}

static void add_sliced_input(const slice_table *table, dx_slicing slicing, dx_items *result)
{
    dx_context *cx = table->scope->cx;
    bool is_whole = slicing.start == 0 && slicing.stop == INT64_MAX && slicing.step == 1;
    dx_indices axes;

    if (!takes_fixed_axes(table, slicing, &axes)) {
        dx_add_items(cx, result,
                     is_whole ? table->input : dx_make_slice(cx, table->input, slicing));
        return;
    }
    for (int64_t i = 0; i < axes.count; i++) {
        dx_id axis = dx_make_dim(cx, table->input, axes.first + i * axes.step);
        const dx_record *record = dx_find_record(table->scope, axis);

        dx_add_items(cx, result, record && record->binding ? record->binding : axis);
    }
}

/* The plain list that the slice is at `rank`, and at the ranks below down to `*lowest`. */
static dx_id slice_from_rank(const slice_table *table, int64_t rank, int64_t *lowest)
{
    dx_context *cx = table->scope->cx;
    const dx_items *items = table->items;
    dx_items result = {.are_strides = items->are_strides};

    *lowest = table->least_rank;
    for (uint32_t n = 0; n < items->count; n++) {
        uint32_t i = item_in_order(table, n);
        int64_t count = table->taken[rank][i].count, reached = rank;

        if (count > 0 && dx_has_list_type(cx, items->at[i])) {
            add_sliced_input(table, best_slicing(table, i, rank, &reached), &result);
        } else {
            while (reached > table->least_rank && table->taken[reached - 1][i].count == count)
                reached--;
            if (count > 0)
                dx_add_items(cx, &result, items->at[i]);
        }
        *lowest = dx_greater(*lowest, reached);
    }
    return dx_make_from_items(cx, &result);
}

static dx_id slice_at_every_rank(slice_table *table, dx_slicing slicing)
{
    dx_context *cx = table->scope->cx;
    dx_id rank_node = dx_make_unary(cx, DX_KIND_RANK, table->input);
    dx_cases cases = {0};

    for (int64_t rank = table->least_rank; rank <= DX_MAX_RANK; rank++)
        fill_slice_row(table, slicing, rank);
    for (int64_t rank = DX_MAX_RANK, lowest; rank >= table->least_rank; rank = lowest - 1) {
        dx_id list = slice_from_rank(table, rank, &lowest);

        dx_add_cases(cx, &cases,
                     lowest == table->least_rank ? dx_make_boolean(cx, true)
                                                 : dx_fold_with(cx, DX_KIND_GE, rank_node, lowest),
                     list);
    }
    return dx_make_from_cases(cx, &cases);
}

static dx_id slice_runs(dx_scope *scope, const dx_items *items, dx_id input, dx_slicing slicing)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    slice_table *table = DX_NEW(&arena, slice_table, 1);
    dx_id result = 0;

    if (table) {
        table->scope = scope;
        table->items = items;
        table->input = input;
        table->least_rank = least_rank_of(scope, input);
        table->is_backward = slicing.step < 0;
        result = slice_at_every_rank(table, slicing);
    }
    dx_arena_free(&arena);
    return result;
}

/* The same in small numbers. A stop that no rank reaches becomes open. */
static dx_slicing slicing_within_ranks(dx_slicing slicing)
{
    int64_t open_stop = slicing.step > 0 ? INT64_MAX : INT64_MIN;
    dx_interval reach = {-DX_MAX_RANK - 1, DX_MAX_RANK};
    dx_slicing small = {dx_interval_nearest(reach, slicing.start),
                        dx_interval_nearest(reach, slicing.stop),
                        dx_interval_nearest(reach, slicing.step)};

    if (small.stop == dx_interval_nearest(reach, open_stop))
        small.stop = open_stop;
    return small;
}

dx_id dx_slice_plain_list(dx_scope *scope, dx_id list, dx_slicing slicing)
{
    dx_context *cx = scope->cx;
    dx_items items;

    if (!dx_read_items(cx, list, &items))
        return 0;
    if (dx_is_list_node(cx, list))
        return take_items(cx, &items, dx_indices_of(slicing, items.count));

    int64_t start = fixed_position(cx, &items, slicing.start);
    int64_t stop = fixed_position(cx, &items, slicing.stop);
    if (slicing.step == 1 && start >= 0 && stop >= 0)
        return take_items(cx, &items, (dx_indices){start, dx_greater(stop - start, 0), 1});

    dx_id input = dx_sole_input(cx, &items);
    if (!input)
        return dx_fail(cx, DX_ERROR_RANK,
                       "cannot index or slice `%s` there: it holds the axes of two inputs whose "
                       "ranks are not known",
                       dx_brief(cx, list).text);

    /* One slice of an input needs no cases, so a lowered list lowers to itself. */
    dx_id sliced = slice_runs(scope, &items, input, slicing);
    if (list == input && dx_node_kind(cx, sliced) == DX_KIND_SELECT)
        return dx_make_slice(cx, input, slicing_within_ranks(slicing));
    return sliced;
}
