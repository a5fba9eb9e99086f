#include "onnx/values/elements.h"

/* Past this, a choice between choices is a tensor of unknown rank. */
enum { MOST_CHOICE_DEPTH = 8 };

dxo_value *dxo_unknown(dxo_call *call, int32_t type)
{
    dxo_value *value = DXO_NEW(call->arena, dxo_value, 1);

    value->type = type;
    return value;
}

void dxo_check_rank(dxo_call *call, size_t rank)
{
    if (rank > DX_MAX_RANK)
        dxo_fail(call->arena->trap, DX_ERROR_LIMIT, "%zu axes are more than DX_MAX_RANK (%d)", rank,
                 DX_MAX_RANK);
}

dxo_value *dxo_of_sizes(dxo_call *call, int32_t type, dxo_list sizes)
{
    dxo_value *value = dxo_unknown(call, type);

    value->has_rank = true;
    value->sizes = sizes;
    value->shape = dxo_pack(call, sizes);
    return value;
}

dxo_value *dxo_tensor(dxo_call *call, int32_t type, dxo_list sizes)
{
    dxo_check_rank(call, sizes.count);

    dx_expr *settled = dxo_allocate(call->arena, sizes.count * sizeof *settled);
    for (size_t i = 0; i < sizes.count; i++)
        settled[i] = dxo_size(call, sizes.at[i]);
    return dxo_of_sizes(call, type, (dxo_list){settled, sizes.count});
}

dxo_value *dxo_scalar(dxo_call *call, int32_t type, dx_expr element)
{
    dxo_value *value = dxo_tensor(call, type, DXO_SCALAR);

    value->elements = dxo_copy(call, DXO_LIST(element));
    return value;
}

dxo_value *dxo_clone(dxo_call *call, const dxo_value *value)
{
    return memcpy(dxo_allocate(call->arena, sizeof *value), value, sizeof *value);
}

dxo_value *dxo_shaped_like(dxo_call *call, int32_t type, const dxo_value *value)
{
    dxo_value *like = dxo_unknown(call, type);

    like->has_rank = value->has_rank;
    like->sizes = value->sizes;
    like->shape = value->shape;
    return like;
}

dxo_value *dxo_of_shape(dxo_call *call, int32_t type, dx_expr shape)
{
    dxo_value *value = dxo_unknown(call, type);

    value->shape = shape;
    value->has_rank = dx_kind_of(call->cx, shape) == DX_KIND_LIST;
    if (value->has_rank)
        value->sizes = dxo_unpack(call, shape);
    return value;
}

dxo_value *dxo_sequence_like(dxo_call *call, const dxo_value *item, dx_expr length)
{
    dxo_value *sequence = dxo_unknown(call, item->type);

    sequence->kind = DXO_SEQUENCE;
    sequence->has_rank = item->has_rank;
    sequence->sizes = item->sizes;
    sequence->length = dxo_size(call, length);
    for (size_t i = 0; i < item->sizes.count; i++) {
        if (dxo_uses(call, item->sizes.at[i], dxo_position(call))) {
            sequence->item_sizes = item->sizes.at;
            sequence->sizes = dxo_replace(call, sequence->sizes, i, DXO_NOT_KNOWN);
        }
    }
    return sequence;
}

/* Keeps of the sizes of `shared` those that `other`, an item or a sequence, has too. */
static void share_sizes(dxo_call *call, dxo_value *shared, const dxo_value *other)
{
    shared->has_rank &= other->has_rank && other->sizes.count == shared->sizes.count;
    if (!shared->has_rank)
        shared->sizes = DXO_SCALAR;
    for (size_t i = 0; i < shared->sizes.count; i++)
        if (!dxo_proves(call, dxo_eq(call, shared->sizes.at[i], other->sizes.at[i])))
            shared->sizes = dxo_replace(call, shared->sizes, i, DXO_NOT_KNOWN);
}

dxo_value *dxo_sequence_of(dxo_call *call, int32_t type, const dxo_value *const *items,
                           size_t count)
{
    dxo_value *sequence = dxo_sequence_like(call, count > 0 ? items[0] : dxo_unknown(call, type),
                                            dxo_number(call, (int64_t)count));

    for (size_t i = 1; i < count; i++)
        share_sizes(call, sequence, items[i]);
    sequence->items = items;
    sequence->item_count = count;
    return sequence;
}

dxo_value *dxo_merge_sequences(dxo_call *call, dx_expr condition, dxo_item_source a,
                               dxo_item_source b, dx_expr length)
{
    if (dxo_is(call, a.sequence->length, 0))
        a = b;
    if (dxo_is(call, b.sequence->length, 0))
        b = a;

    dxo_value *item = dxo_shaped_like(call, a.sequence->type, a.sequence);
    share_sizes(call, item, b.sequence);
    for (size_t i = 0; i < item->sizes.count; i++)
        if (!dx_is_valid(item->sizes.at[i]))
            item->sizes = dxo_replace(
                call, item->sizes, i,
                dxo_select(call, condition, dxo_item_sizes(call, a.sequence, a.position).at[i],
                           dxo_item_sizes(call, b.sequence, b.position).at[i]));
    return dxo_sequence_like(call, item, length);
}

dxo_list dxo_item_sizes(dxo_call *call, const dxo_value *sequence, dx_expr position)
{
    dx_expr *sizes = dxo_copy(call, sequence->sizes);

    for (size_t i = 0; i < sequence->sizes.count; i++) {
        if (sequence->item_sizes)
            sizes[i] = dxo_substitute(call, sequence->item_sizes[i], dxo_position(call), position);
        if (dx_is_valid(sizes[i]) || sequence->item_count > DXO_MOST_CANDIDATES)
            continue;
        for (size_t k = 0; k < sequence->item_count; k++)
            sizes[i] = k == 0 ? sequence->items[k]->sizes.at[i]
                              : dxo_select(call, dxo_equals(call, position, (int64_t)k),
                                           sequence->items[k]->sizes.at[i], sizes[i]);
    }
    return (dxo_list){sizes, sequence->sizes.count};
}

const dxo_value *dxo_item_at(dxo_call *call, const dxo_value *sequence, dx_expr position)
{
    int64_t index;

    if (dx_get_constant(call->cx, position, &index) && (uint64_t)index < sequence->item_count)
        return sequence->items[index];
    if (dx_is_valid(position) && sequence->item_count > 0 &&
        sequence->item_count <= DXO_MOST_CANDIDATES) {
        const dxo_value *item = sequence->items[0];

        for (size_t i = 1; i < sequence->item_count; i++)
            item =
                dxo_either(call, dxo_equals(call, position, (int64_t)i), sequence->items[i], item);
        return item;
    }
    if (!sequence->has_rank)
        return dxo_unknown(call, sequence->type);
    return dxo_tensor(call, sequence->type, dxo_item_sizes(call, sequence, position));
}

static dx_expr *either_list(dxo_call *call, dx_expr condition, dxo_list a, const dx_expr *b)
{
    dx_expr *merged = dxo_copy(call, a);

    for (size_t i = 0; i < a.count; i++)
        merged[i] = dxo_select(call, condition, a.at[i], b[i]);
    return merged;
}

static dxo_value *either_sequence(dxo_call *call, dx_expr condition, const dxo_value *a,
                                  const dxo_value *b)
{
    if (!a->items || !b->items || a->item_count != b->item_count)
        return dxo_merge_sequences(call, condition, (dxo_item_source){a, dxo_position(call)},
                                   (dxo_item_source){b, dxo_position(call)},
                                   dxo_select(call, condition, a->length, b->length));

    const dxo_value **items = DXO_NEW(call->arena, const dxo_value *, a->item_count);
    for (size_t i = 0; i < a->item_count; i++)
        items[i] = dxo_either(call, condition, a->items[i], b->items[i]);
    return dxo_sequence_of(call, a->type, items, a->item_count);
}

static dxo_value *either_tensor(dxo_call *call, dx_expr condition, int32_t type, const dxo_value *a,
                                const dxo_value *b)
{
    dxo_list sizes = {either_list(call, condition, a->sizes, b->sizes.at), a->sizes.count};
    dxo_value *tensor = dxo_tensor(call, type, sizes);

    if (dx_is_same(a->shape, b->shape) && a->type == b->type) {
        dxo_list first = dxo_elements(call, a), second = dxo_elements(call, b);

        if (first.at && second.at)
            tensor->elements = either_list(call, condition, first, second.at);
    }
    if (!tensor->elements && a->type == b->type) {
        dxo_extremes first = dxo_extremes_of(call, a), second = dxo_extremes_of(call, b);

        tensor->extremes =
            (dxo_extremes){dxo_select(call, condition, first.least, second.least),
                           dxo_select(call, condition, first.greatest, second.greatest)};
    }
    return tensor;
}

static dxo_value *new_choice(dxo_call *call, dx_expr condition, int32_t type, const dxo_value *a,
                             const dxo_value *b)
{
    dxo_value *choice = dxo_unknown(call, type);
    int first = a->kind == DXO_CHOICE ? a->depth : 0, second = b->kind == DXO_CHOICE ? b->depth : 0;

    if (first == MOST_CHOICE_DEPTH || second == MOST_CHOICE_DEPTH)
        return choice;
    choice->kind = DXO_CHOICE;
    choice->condition = condition;
    choice->shape = dx_select(call->cx, condition, a->shape, b->shape);
    choice->cases[0] = a;
    choice->cases[1] = b;
    choice->depth = 1 + (first > second ? first : second);
    return choice;
}

static bool is_ranked_tensor(const dxo_value *value)
{
    return value->kind == DXO_TENSOR && value->has_rank;
}

static dx_expr presence_of(dxo_call *call, const dxo_value *value)
{
    return dx_is_valid(value->presence) ? value->presence : dx_boolean(call->cx, true);
}

const dxo_value *dxo_either(dxo_call *call, dx_expr condition, const dxo_value *a,
                            const dxo_value *b)
{
    int32_t type = a->type ? a->type : b->type;
    dxo_value *merged;

    if (a == b)
        return a;
    if (dxo_is(call, a->presence, false) || dxo_is(call, b->presence, false))
        merged = dxo_clone(call, dxo_is(call, a->presence, false) ? b : a);
    else if (a->kind == DXO_SEQUENCE && b->kind == DXO_SEQUENCE)
        merged = either_sequence(call, condition, a, b);
    else if (is_ranked_tensor(a) && is_ranked_tensor(b) && a->sizes.count == b->sizes.count)
        merged = either_tensor(call, condition, type, a, b);
    else if (a->kind == DXO_TENSOR && b->kind == DXO_TENSOR && !a->has_rank && !b->has_rank)
        merged = dxo_of_shape(call, type, dxo_select(call, condition, a->shape, b->shape));
    else
        merged = new_choice(call, condition, type, a, b);
    if (dx_is_valid(a->presence) || dx_is_valid(b->presence))
        merged->presence = dxo_select(call, condition, presence_of(call, a), presence_of(call, b));
    return merged;
}
