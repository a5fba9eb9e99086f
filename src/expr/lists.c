#include "expr/lists.h"

#include <dimexpr/list.h>

static bool add_item(dx_context *cx, dx_items *items, dx_id item)
{
    if (items->count == DX_MOST_ITEMS)
        return dx_fail(cx, DX_ERROR_LIMIT, "a list has more than %d elements (DX_MAX_RANK)",
                       DX_MAX_RANK);
    items->at[items->count++] = item;
    return true;
}

/* The recursion is no deeper than a join has items. */
bool dx_add_items(dx_context *cx, dx_items *items, dx_id id)
{
    dx_kind kind = dx_node_kind(cx, id);

    if (!dx_is_list_kind(kind) && kind != DX_KIND_LIST_JOIN)
        return id && add_item(cx, items, id);
    items->are_strides |= kind == DX_KIND_STRIDES;
    for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
        if (!dx_add_items(cx, items, dx_node_operand(cx, id, i)))
            return false;
    return true;
}

static uint32_t end_of_elements(const dx_context *cx, const dx_items *items, uint32_t start)
{
    while (start < items->count && !dx_has_list_type(cx, items->at[start]))
        start++;
    return start;
}

uint32_t dx_count_leading_elements(const dx_context *cx, const dx_items *items)
{
    return end_of_elements(cx, items, 0);
}

uint32_t dx_count_trailing_elements(const dx_context *cx, const dx_items *items)
{
    uint32_t count = 0;

    while (count < items->count && !dx_has_list_type(cx, items->at[items->count - 1 - count]))
        count++;
    return count;
}

dx_id dx_make_from_items(dx_context *cx, const dx_items *items)
{
    dx_kind kind = items->are_strides ? DX_KIND_STRIDES : DX_KIND_LIST;
    dx_id joined = 0;
    uint32_t element_count = 0;

    if (items->count == 0)
        return dx_make(cx, kind, NULL, 0);
    for (uint32_t start = 0, end; start < items->count; start = end) {
        dx_id part = items->at[start];

        end = end_of_elements(cx, items, start);
        element_count += end - start;
        if (end > start)
            part = dx_make(cx, kind, items->at + start, end - start);
        else
            end++;
        joined = start == 0 ? part : dx_make_binary(cx, DX_KIND_LIST_JOIN, joined, part);
    }
    return dx_check_list_length(cx, element_count) ? joined : 0;
}

dx_id dx_make_joined(dx_context *cx, const dx_id *parts, size_t count)
{
    dx_items items;

    items.count = 0;
    items.are_strides = false;
    for (size_t i = 0; i < count; i++)
        if (!dx_add_items(cx, &items, parts[i]))
            return 0;
    return dx_make_from_items(cx, &items);
}

dx_id dx_make_on_lists(dx_context *cx, dx_kind written, dx_id a, dx_id b)
{
    if (written == DX_KIND_ADD && dx_has_list_type(cx, b))
        return dx_make_joined(cx, (dx_id[]){a, b}, 2);
    if (written != DX_KIND_EQ && written != DX_KIND_NE)
        return dx_make_binary(cx, written, a, b);
    dx_id same = dx_make_binary(cx, DX_KIND_LIST_EQ, a, b);
    return written == DX_KIND_EQ ? same : dx_make_unary(cx, DX_KIND_NOT, same);
}

dx_id dx_make_slice(dx_context *cx, dx_id list, dx_slicing slicing)
{
    /* An open start has one form, which prints as none. */
    if (slicing.start == (slicing.step > 0 ? INT64_MIN : INT64_MAX))
        slicing.start = slicing.step > 0 ? 0 : -1;
    dx_id numbers[] = {dx_make_constant(cx, slicing.start), dx_make_constant(cx, slicing.stop),
                       dx_make_constant(cx, slicing.step)};

    if (slicing.step == 0)
        return dx_fail(cx, DX_ERROR_DOMAIN, "the step of a slice cannot be 0");
    return dx_make_binary(cx, DX_KIND_LIST_SLICE, list,
                          dx_make(cx, DX_KIND_STRIDES, numbers, DX_COUNT(numbers)));
}

dx_id dx_make_middle(dx_context *cx, dx_id list, uint32_t head, uint32_t tail)
{
    if (head == 0 && tail == 0)
        return list;
    return dx_make_slice(cx, list, (dx_slicing){head, tail > 0 ? -(int64_t)tail : INT64_MAX, 1});
}

dx_slicing dx_slicing_of(const dx_context *cx, dx_id list)
{
    if (dx_node_kind(cx, list) != DX_KIND_LIST_SLICE)
        return DX_WHOLE_SLICING;
    const dx_id *numbers = dx_node_elements(cx, dx_node_operand(cx, list, 1));
    return (dx_slicing){dx_node_value(cx, numbers[0]), dx_node_value(cx, numbers[1]),
                        dx_node_value(cx, numbers[2])};
}

dx_expr dx_list_join(dx_context *cx, const dx_expr *parts, size_t count)
{
    dx_items items = {0};

    if (!cx)
        return (dx_expr){0};
    for (size_t i = 0; i < count; i++)
        if (!dx_add_items(cx, &items, dx_unwrap(cx, parts[i])))
            return (dx_expr){0};
    return dx_wrap(cx, dx_make_from_items(cx, &items));
}

dx_expr dx_list_slice(dx_context *cx, dx_expr list, int64_t start, int64_t stop, int64_t step)
{
    dx_id id = dx_unwrap(cx, list);
    return dx_wrap(cx, id ? dx_make_slice(cx, id, (dx_slicing){start, stop, step}) : 0);
}

static dx_expr build_list_reader(dx_context *cx, dx_expr list, dx_kind kind)
{
    dx_id id = dx_unwrap(cx, list);
    return dx_wrap(cx, id ? dx_make_unary(cx, kind, id) : 0);
}

dx_expr dx_list_product(dx_context *cx, dx_expr list)
{
    return build_list_reader(cx, list, DX_KIND_LIST_PRODUCT);
}

dx_expr dx_list_sum(dx_context *cx, dx_expr list)
{
    return build_list_reader(cx, list, DX_KIND_LIST_SUM);
}

dx_expr dx_list_max(dx_context *cx, dx_expr list)
{
    return build_list_reader(cx, list, DX_KIND_LIST_MAX);
}

dx_expr dx_list_min(dx_context *cx, dx_expr list)
{
    return build_list_reader(cx, list, DX_KIND_LIST_MIN);
}
