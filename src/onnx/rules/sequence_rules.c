/* Sequences and optionals. */
#include "onnx/engine/induction.h"
#include "onnx/rules/rules.h"

/* A longer sequence keeps only the sizes that its items share. */
enum { MOST_ITEMS = 256 };

static const dxo_value *sequence_input(dxo_call *call)
{
    const dxo_value *value = dxo_any_input(call, 0);

    if (value->kind != DXO_SEQUENCE && value->has_rank)
        dxo_refuse(call, "input 0 is a tensor, not a sequence");
    return value->kind == DXO_SEQUENCE ? value : dxo_sequence_like(call, value, DXO_NOT_KNOWN);
}

/* A position from -length to `last`, as one that is not negative. */
static dx_expr position_input(dxo_call *call, size_t index, dx_expr length, dx_expr last)
{
    dx_expr position = dxo_optional_input(call, index)
                           ? dxo_from_start(call, dxo_integer(call, index), length)
                           : dxo_simplify(call, last);

    dxo_require(call,
                dx_is_valid(position)
                    ? dxo_and(call, dxo_at_least(call, position, 0), dxo_le(call, position, last))
                    : dxo_at_least(call, last, 0),
                "the position is outside the sequence");
    return position;
}

static const dxo_value **new_items(dxo_call *call, size_t count)
{
    return DXO_NEW(call->arena, const dxo_value *, count);
}

void dxo_sequence_empty(dxo_call *call)
{
    int32_t type = (int32_t)dxo_int(call, "dtype", DXO_FLOAT);

    dxo_set_output(call, 0, dxo_sequence_of(call, type, new_items(call, 0), 0));
}

void dxo_sequence_construct(dxo_call *call)
{
    for (size_t i = 0; i < call->input_count; i++)
        dxo_input(call, i);
    dxo_set_output(
        call, 0, dxo_sequence_of(call, dxo_input(call, 0)->type, call->inputs, call->input_count));
}

void dxo_sequence_length(dxo_call *call)
{
    dxo_set_output(call, 0, dxo_scalar(call, DXO_INT64, sequence_input(call)->length));
}

void dxo_sequence_at(dxo_call *call)
{
    const dxo_value *sequence = sequence_input(call);
    dx_expr position =
        position_input(call, 1, sequence->length, dxo_plus(call, sequence->length, -1));

    dxo_set_output(call, 0, dxo_item_at(call, sequence, position));
}

/* The sequence with `added`, or else without an item, at a position. */
static void give_changed(dxo_call *call, const dxo_value *sequence, dx_expr position,
                         const dxo_value *added)
{
    int64_t place;

    if (sequence->items && sequence->item_count < MOST_ITEMS &&
        dx_get_constant(call->cx, position, &place)) {
        const dxo_value **items = new_items(call, sequence->item_count + 1);
        size_t count = 0;

        for (size_t i = 0; i <= sequence->item_count; i++) {
            if (i == (size_t)place && added)
                items[count++] = added;
            if (i < sequence->item_count && (i != (size_t)place || added))
                items[count++] = sequence->items[i];
        }
        dxo_set_output(call, 0, dxo_sequence_of(call, sequence->type, items, count));
        return;
    }

    dx_expr each = dxo_position(call), length = dxo_plus(call, sequence->length, added ? 1 : -1);
    dxo_item_source before = {sequence, each},
                    after = {sequence, dxo_plus(call, each, added ? -1 : 1)};
    bool appends = added && dx_is_same(position, dxo_simplify(call, sequence->length));
    dxo_value *changed = dxo_merge_sequences(
        call, dxo_or(call, dx_boolean(call->cx, appends), dxo_lt(call, each, position)), before,
        after, length);

    if (added)
        changed = dxo_merge_sequences(
            call, dxo_eq(call, each, position),
            (dxo_item_source){dxo_sequence_like(call, added, dxo_number(call, 1)), each},
            (dxo_item_source){dxo_is(call, sequence->length, 0) ? sequence : changed, each},
            length);
    changed->stem = appends ? sequence : NULL;
    changed->appended = added;
    dxo_set_output(call, 0, changed);
}

void dxo_sequence_insert(dxo_call *call)
{
    const dxo_value *sequence = sequence_input(call), *added = dxo_input(call, 1);

    give_changed(call, sequence, position_input(call, 2, sequence->length, sequence->length),
                 added);
}

void dxo_sequence_erase(dxo_call *call)
{
    const dxo_value *sequence = sequence_input(call);
    dx_expr last = dxo_plus(call, sequence->length, -1);

    give_changed(call, sequence, position_input(call, 1, sequence->length, last), NULL);
}

static const dxo_value *split_into_parts(dxo_call *call, const dxo_value *x, size_t axis,
                                         dxo_list lengths, bool keeps_axis)
{
    const dxo_value **items = new_items(call, lengths.count);
    dx_expr start = dxo_number(call, 0);

    for (size_t i = 0; i < lengths.count; i++) {
        dxo_value *part = dxo_part_of(call, x, axis, start, lengths.at[i]);
        dxo_value *item =
            keeps_axis ? part : dxo_tensor(call, x->type, dxo_remove(call, x->sizes, axis));

        item->elements = part->elements;
        items[i] = item;
        start = dxo_add(call, start, part->sizes.at[axis]);
    }
    dxo_same(call, start, x->sizes.at[axis]);
    return dxo_sequence_of(call, x->type, items, lengths.count);
}

static const dxo_value *split_into_chunks(dxo_call *call, const dxo_value *x, size_t axis,
                                          dx_expr chunk, bool keeps_axis)
{
    dx_expr total = x->sizes.at[axis];

    if (!dx_is_valid(chunk))
        chunk = dxo_data_size(call, 1, DXO_NOT_KNOWN);
    dxo_require(call, dxo_at_least(call, chunk, 1), "split is less than 1");

    dx_expr length = dxo_size(call, dxo_ceildiv(call, total, chunk));
    int64_t count;

    if (dx_get_constant(call->cx, length, &count) && count > 0 && count <= MOST_ITEMS) {
        dx_expr last = dxo_sub(call, total, dxo_mul(call, chunk, dxo_number(call, count - 1)));
        dxo_list lengths =
            dxo_replace(call, dxo_filled(call, (size_t)count, chunk), (size_t)count - 1, last);

        return split_into_parts(call, x, axis, lengths, keeps_axis);
    }

    dx_expr left = dxo_sub(call, total, dxo_mul(call, dxo_position(call), chunk));
    bool is_even = dxo_proves(call, dxo_equals(call, dxo_mod(call, total, chunk), 0));
    dxo_value *item = dxo_shaped_like(call, x->type, x);

    item->sizes =
        keeps_axis ? dxo_replace(call, x->sizes, axis, is_even ? chunk : dxo_min(call, chunk, left))
                   : dxo_remove(call, x->sizes, axis);

    dxo_value *sequence = dxo_sequence_like(call, item, length);
    sequence->whole = keeps_axis ? x : NULL;
    sequence->split_axis = axis;
    return sequence;
}

void dxo_split_to_sequence(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0), *sequence;
    const dxo_value *split = dxo_optional_input(call, 1) ? dxo_input(call, 1) : NULL;
    size_t count;

    if (!x->has_rank || (split && !split->has_rank)) {
        call->is_unchecked = true;
        dxo_set_output(call, 0, dxo_sequence_like(call, dxo_unknown(call, x->type), DXO_NOT_KNOWN));
        return;
    }

    size_t axis = dxo_axis(call, dxo_int(call, "axis", 0), dxo_sizes(call, 0).count);
    if (!split) {
        sequence =
            split_into_chunks(call, x, axis, dxo_number(call, 1), dxo_int(call, "keepdims", 1));
    } else if (split->sizes.count == 0) {
        sequence = split_into_chunks(call, x, axis, dxo_integer(call, 1), true);
    } else if (dxo_is_small(call, split, &count)) {
        sequence = split_into_parts(call, x, axis, dxo_integers(call, 1), true);
    } else {
        dxo_value *item = dxo_shaped_like(call, x->type, x);

        item->sizes = dxo_replace(call, x->sizes, axis, DXO_NOT_KNOWN);
        sequence = dxo_sequence_like(call, item, dxo_sizes_of_rank(call, 1, 1).at[0]);
    }
    dxo_set_output(call, 0, sequence);
}

static void concatenate_items(dxo_call *call, const dxo_value *sequence, int64_t axis, bool stacks)
{
    const dxo_value **items = new_items(call, sequence->item_count);

    for (size_t i = 0; i < sequence->item_count; i++) {
        const dxo_value *item = items[i] = sequence->items[i];

        if (stacks && item->has_rank) {
            size_t added = dxo_axis(call, axis, item->sizes.count + 1);
            dxo_value *raised = dxo_tensor(
                call, item->type, dxo_insert(call, item->sizes, added, dxo_number(call, 1)));

            dxo_keep_elements(call, raised, item);
            items[i] = raised;
        }
    }
    dxo_concatenate(call, items, sequence->item_count, axis);
}

void dxo_concat_from_sequence(dxo_call *call)
{
    const dxo_value *sequence = sequence_input(call);
    int64_t named = dxo_needed_attribute(call, "axis")->integer;
    bool stacks = dxo_int(call, "new_axis", 0);

    dxo_require(call, dxo_at_least(call, sequence->length, 1), "the sequence is empty");
    if (sequence->items) {
        concatenate_items(call, sequence, named, stacks);
        return;
    }
    if (!sequence->has_rank)
        dxo_give_up(call);

    size_t axis = dxo_axis(call, named, sequence->sizes.count + stacks);

    /* ONNX Runtime passes over an item with nothing on the axis, whatever its other sizes. */
    for (size_t i = 0; i < sequence->sizes.count && !stacks; i++)
        if (i != axis && !dx_is_valid(sequence->sizes.at[i]) && dxo_is_lax(call))
            dxo_give_up(call);

    dxo_list sizes = dxo_require_even_items(call, sequence, stacks ? SIZE_MAX : axis);

    if (stacks)
        sizes = dxo_insert(call, sizes, axis, sequence->length);
    else if (sequence->whole && sequence->split_axis == axis)
        sizes = dxo_replace(call, sizes, axis, sequence->whole->sizes.at[axis]);
    else
        sizes = dxo_replace(call, sizes, axis, dxo_mul(call, sequence->length, sizes.at[axis]));
    dxo_give(call, 0, sizes);
}

void dxo_optional(dxo_call *call)
{
    const dxo_value *element = dxo_optional_input(call, 0);
    const dxo_type *type = element ? NULL : dxo_needed_attribute(call, "type")->type;
    dxo_value *optional = element ? dxo_clone(call, element)
                          : type  ? dxo_declared_value(call, type, true)
                                  : dxo_unknown(call, 0);

    optional->presence = dx_boolean(call->cx, element != NULL);
    dxo_set_output(call, 0, optional);
}

void dxo_optional_has_element(dxo_call *call)
{
    const dxo_value *optional = dxo_optional_input(call, 0);
    dx_expr presence = optional ? optional->presence : dx_boolean(call->cx, false);

    /* A plain tensor or sequence is always there. */
    if (optional && !dx_is_valid(presence) &&
        (optional->has_rank || optional->kind == DXO_SEQUENCE))
        presence = dx_boolean(call->cx, true);
    dxo_set_output(call, 0, dxo_scalar(call, DXO_BOOL, presence));
}

void dxo_optional_get_element(dxo_call *call)
{
    dxo_value *element = dxo_clone(call, dxo_any_input(call, 0));

    if (dx_is_valid(element->presence))
        dxo_require(call, element->presence, "the optional is empty");
    element->presence = DXO_NOT_KNOWN;
    dxo_set_output(call, 0, element);
}
