#include "onnx/inference/elements.h"

/* Past this, a choice between choices is a tensor of unknown rank. */
enum { MOST_CHOICE_DEPTH = 6 };

dxo_value *dxo_unknown(dxo_call *call, int32_t type)
{
    dxo_value *value = dxo_allocate(call->arena, sizeof *value);

    *value = (dxo_value){.kind = DXO_TENSOR, .type = type};
    return value;
}

void dxo_check_rank(dxo_call *call, size_t rank)
{
    if (rank > DX_MAX_RANK)
        dxo_fail(call->arena->trap, DX_ERROR_LIMIT, "%zu axes are more than DX_MAX_RANK (%d)", rank,
                 DX_MAX_RANK);
}

dxo_value *dxo_tensor(dxo_call *call, int32_t type, dxo_list sizes)
{
    dxo_check_rank(call, sizes.count);

    dxo_value *value = dxo_unknown(call, type);
    dx_expr *settled = dxo_allocate(call->arena, sizes.count * sizeof *settled);

    for (size_t i = 0; i < sizes.count; i++)
        settled[i] = dxo_size(call, sizes.at[i]);
    value->has_rank = true;
    value->sizes = (dxo_list){settled, sizes.count};
    value->shape = dxo_pack(call, value->sizes);
    return value;
}

dxo_value *dxo_scalar(dxo_call *call, int32_t type, dx_expr element)
{
    dxo_value *value = dxo_tensor(call, type, DXO_SCALAR);

    value->elements = dxo_copy(call, DXO_LIST(element));
    return value;
}

dxo_value *dxo_clone(dxo_call *call, const dxo_value *value)
{
    dxo_value *clone = dxo_allocate(call->arena, sizeof *clone);

    *clone = *value;
    return clone;
}

dxo_value *dxo_shaped_like(dxo_call *call, int32_t type, const dxo_value *value)
{
    dxo_value *like = dxo_unknown(call, type);

    like->has_rank = value->has_rank;
    like->sizes = value->sizes;
    like->shape = value->shape;
    return like;
}

dxo_value *dxo_sequence_like(dxo_call *call, const dxo_value *item, dx_expr length)
{
    dxo_value *sequence = dxo_unknown(call, item->type);

    sequence->kind = DXO_SEQUENCE;
    sequence->has_rank = item->has_rank;
    sequence->sizes = item->sizes;
    sequence->length = dxo_size(call, length);
    return sequence;
}

static bool is_empty_sequence(dxo_call *call, const dxo_value *value)
{
    return value->kind == DXO_SEQUENCE && dxo_is(call, value->length, 0);
}

void dxo_share_sizes(dxo_call *call, dxo_value *sequence, const dxo_value *other)
{
    if (is_empty_sequence(call, other))
        return;
    sequence->has_rank &= other->has_rank && other->sizes.count == sequence->sizes.count;
    if (!sequence->has_rank)
        sequence->sizes = DXO_SCALAR;
    for (size_t i = 0; i < sequence->sizes.count; i++)
        if (!dxo_proves(call, dxo_eq(call, sequence->sizes.at[i], other->sizes.at[i])))
            sequence->sizes = dxo_replace(call, sequence->sizes, i, DXO_NOT_KNOWN);
}

dxo_value *dxo_sequence_of(dxo_call *call, int32_t type, const dxo_value *const *items,
                           size_t count)
{
    dxo_value *sequence = dxo_sequence_like(call, count > 0 ? items[0] : dxo_unknown(call, type),
                                            dxo_number(call, (int64_t)count));

    for (size_t i = 1; i < count; i++)
        dxo_share_sizes(call, sequence, items[i]);
    sequence->parts = items;
    sequence->part_count = count;
    return sequence;
}

const dxo_value *dxo_item_at(dxo_call *call, const dxo_value *sequence, dx_expr position)
{
    const dxo_chunks *chunks = sequence->chunks;
    dxo_list sizes = sequence->sizes;
    int64_t index;

    if (dx_get_constant(call->cx, position, &index) && (uint64_t)index < sequence->part_count)
        return sequence->parts[index];
    if (dx_is_valid(position) && sequence->part_count > 0 &&
        sequence->part_count <= DXO_MOST_CANDIDATES) {
        const dxo_value *item = sequence->parts[0];

        for (size_t i = 1; i < sequence->part_count; i++)
            item =
                dxo_either(call, dxo_equals(call, position, (int64_t)i), sequence->parts[i], item);
        return item;
    }
    if (!sequence->has_rank)
        return dxo_unknown(call, sequence->type);
    if (chunks) {
        dx_expr left = dxo_sub(call, chunks->total, dxo_mul(call, position, chunks->chunk));

        sizes = dxo_replace(call, sizes, chunks->axis, dxo_min(call, chunks->chunk, left));
    }
    return dxo_tensor(call, sequence->type, sizes);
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
    if (a->parts && b->parts && a->part_count == b->part_count) {
        const dxo_value **items = DXO_NEW(call->arena, const dxo_value *, a->part_count);

        for (size_t i = 0; i < a->part_count; i++)
            items[i] = dxo_either(call, condition, a->parts[i], b->parts[i]);
        return dxo_sequence_of(call, a->type, items, a->part_count);
    }

    dxo_value *sequence = dxo_sequence_like(call, is_empty_sequence(call, a) ? b : a,
                                            dxo_select(call, condition, a->length, b->length));
    dxo_share_sizes(call, sequence, b);
    return sequence;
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
    return tensor;
}

static dxo_value *new_choice(dxo_call *call, dx_expr condition, int32_t type, const dxo_value *a,
                             const dxo_value *b)
{
    dxo_value *choice = dxo_unknown(call, type);
    int depth = 1 + (a->choice_depth > b->choice_depth ? a->choice_depth : b->choice_depth);
    const dxo_value **cases = DXO_NEW(call->arena, const dxo_value *, 2);

    if (depth > MOST_CHOICE_DEPTH)
        return choice;
    cases[0] = a;
    cases[1] = b;
    choice->kind = DXO_CHOICE;
    choice->condition = condition;
    choice->shape = dx_select(call->cx, condition, a->shape, b->shape);
    choice->parts = cases;
    choice->part_count = 2;
    choice->choice_depth = depth;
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
        merged = dxo_unknown(call, type);
    else
        merged = new_choice(call, condition, type, a, b);
    if (dx_is_valid(a->presence) || dx_is_valid(b->presence))
        merged->presence = dxo_select(call, condition, presence_of(call, a), presence_of(call, b));
    return merged;
}
