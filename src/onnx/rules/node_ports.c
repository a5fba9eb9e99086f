/* Reading a node's inputs, and setting its outputs. */
#include "onnx/rules/rules.h"

/* The longest list, such as Split's sizes, that is read from an input. */
enum { MOST_VALUES = 1 << 16 };

const dxo_value *dxo_optional_input(const dxo_call *call, size_t index)
{
    return index < call->input_count ? call->inputs[index] : NULL;
}

const dxo_value *dxo_input(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_optional_input(call, index);

    if (!value)
        dxo_refuse(call, "it needs an input %zu", index);
    return value;
}

static const dxo_value *tensor_input(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_input(call, index);

    if (value->kind != DXO_TENSOR)
        dxo_refuse(call, "input %zu is a sequence, not a tensor", index);
    return value;
}

dxo_list dxo_sizes(dxo_call *call, size_t index)
{
    if (!tensor_input(call, index)->has_rank)
        dxo_give_up(call);
    return call->inputs[index]->sizes;
}

dxo_list dxo_sizes_of_least_rank(dxo_call *call, size_t index, size_t least)
{
    dxo_list sizes = dxo_sizes(call, index);

    if (sizes.count < least)
        dxo_refuse(call, "input %zu has rank %zu, and needs at least %zu", index, sizes.count,
                   least);
    return sizes;
}

dxo_list dxo_sizes_of_rank(dxo_call *call, size_t index, size_t rank)
{
    const dxo_value *value = tensor_input(call, index);

    if (value->has_rank && value->sizes.count != rank)
        dxo_refuse(call, "input %zu has rank %zu, and needs %zu", index, value->sizes.count, rank);
    if (value->has_rank)
        return value->sizes;
    if (!dx_is_valid(value->shape))
        return dxo_filled(call, rank, DXO_NOT_KNOWN);
    dxo_require(call, dxo_equals(call, dx_rank(call->cx, value->shape), (int64_t)rank),
                "an input has the wrong rank");
    return dxo_unpack(call, dx_axes_of(call->cx, value->shape, rank));
}

void dxo_expect(dxo_call *call, size_t index, dxo_list sizes)
{
    if (!dxo_optional_input(call, index))
        return;

    dxo_list found = dxo_sizes_of_rank(call, index, sizes.count);
    for (size_t i = 0; i < sizes.count; i++)
        dxo_same(call, found.at[i], sizes.at[i]);
}

void dxo_expect_to_broadcast(dxo_call *call, size_t index, dxo_list sizes)
{
    const dxo_value *value = dxo_optional_input(call, index);

    if (!value || !value->has_rank)
        return;
    if (value->sizes.count > sizes.count)
        dxo_refuse(call, "input %zu has rank %zu, and may have at most %zu", index,
                   value->sizes.count, sizes.count);
    sizes = dxo_from(sizes, sizes.count - value->sizes.count);
    for (size_t i = 0; i < sizes.count; i++) {
        dx_expr size = value->sizes.at[i];

        dxo_require(call, dxo_or(call, dxo_eq(call, size, sizes.at[i]), dxo_equals(call, size, 1)),
                    "an input does not broadcast to the shape of the result");
    }
}

/* -1 if it is not known, or is too many. */
static int64_t value_count(dxo_call *call, const dxo_value *value)
{
    int64_t count;

    if (!value->has_rank || !dx_get_constant(call->cx, dxo_product(call, value->sizes), &count))
        return -1;
    return count <= MOST_VALUES ? count : -1;
}

dxo_list dxo_values(dxo_call *call, size_t index)
{
    const dxo_value *value = tensor_input(call, index);
    int64_t count = value_count(call, value);
    dxo_list values = {value->elements, (size_t)count};

    if (count < 0)
        dxo_give_up(call);
    if (!values.at && value->stored)
        values.at = dxo_stored_elements(call, value->stored, values.count);
    if (!values.at)
        return dxo_filled(call, values.count, DXO_NOT_KNOWN);
    for (size_t i = 0; i < values.count; i++)
        dxo_note_use(call, values.at[i]);
    return values;
}

dxo_list dxo_integers(dxo_call *call, size_t index)
{
    dxo_list values = dxo_values(call, index);
    dx_expr *integers = dxo_copy(call, values);

    for (size_t i = 0; i < values.count; i++)
        integers[i] = dxo_simplify(
            call, dxo_convert(call, integers[i], call->inputs[index]->type, DXO_INT64));
    return (dxo_list){integers, values.count};
}

dxo_list dxo_counted_integers(dxo_call *call, size_t index, size_t count)
{
    if (value_count(call, dxo_input(call, index)) < 0)
        return dxo_filled(call, count, DXO_NOT_KNOWN);

    dxo_list integers = dxo_integers(call, index);
    if (integers.count != count)
        dxo_refuse(call, "input %zu has %zu elements, and needs %zu", index, integers.count, count);
    return integers;
}

dx_expr dxo_integer(dxo_call *call, size_t index)
{
    return dxo_counted_integers(call, index, 1).at[0];
}

dxo_list dxo_integers_or_attribute(dxo_call *call, size_t index, const char *name)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    if (dxo_optional_input(call, index))
        return dxo_integers(call, index);
    return attribute ? dxo_numbers(call, attribute->integers) : (dxo_list){0};
}

dx_dims dxo_constants(dxo_call *call, dxo_list list)
{
    int64_t *constants = DXO_NEW(call->arena, int64_t, list.count);

    for (size_t i = 0; i < list.count; i++)
        if (!dx_get_constant(call->cx, list.at[i], &constants[i]))
            dxo_give_up(call);
    return (dx_dims){constants, list.count};
}

size_t dxo_axis(dxo_call *call, int64_t axis, size_t rank)
{
    if (axis < -(int64_t)rank || axis >= (int64_t)rank)
        dxo_refuse(call, "axis %lld is out of range at rank %zu", (long long)axis, rank);
    return (size_t)(axis < 0 ? axis + (int64_t)rank : axis);
}

const size_t *dxo_axes(dxo_call *call, dxo_list axes, size_t count, size_t rank)
{
    dx_dims given = dxo_constants(call, axes);
    size_t *indices = DXO_NEW(call->arena, size_t, count);
    bool is_taken[DX_MAX_RANK] = {false};

    if (axes.at && axes.count != count)
        dxo_refuse(call, "it has %zu axes, and needs %zu", axes.count, count);
    for (size_t i = 0; i < count; i++) {
        indices[i] = dxo_axis(call, axes.at ? given.dims[i] : (int64_t)i, rank);
        if (is_taken[indices[i]])
            dxo_refuse(call, "axis %zu is repeated", indices[i]);
        is_taken[indices[i]] = true;
    }
    return indices;
}

int32_t dxo_output_type(const dxo_call *call, size_t index)
{
    return call->types[index < DXO_TYPED_OUTPUTS ? index : DXO_TYPED_OUTPUTS - 1];
}

void dxo_set_output(dxo_call *call, size_t index, const dxo_value *value)
{
    if (index < call->output_count)
        call->outputs[index] = value;
}

dxo_value *dxo_give(dxo_call *call, size_t index, dxo_list sizes)
{
    dxo_value *value = dxo_tensor(call, dxo_output_type(call, index), sizes);

    dxo_set_output(call, index, value);
    return value;
}

dxo_value *dxo_give_like(dxo_call *call, size_t index, const dxo_value *value)
{
    /* What the file declares is more than nothing. */
    if (value->kind != DXO_TENSOR || !dx_is_valid(value->shape))
        dxo_give_up(call);

    dxo_value *like = dxo_shaped_like(call, dxo_output_type(call, index), value);
    dxo_set_output(call, index, like);
    return like;
}

dxo_value *dxo_give_shape(dxo_call *call, size_t index, dx_expr shape)
{
    dxo_value *value = dxo_unknown(call, dxo_output_type(call, index));

    value->sizes = dxo_unpack(call, shape);
    value->shape = shape;
    value->has_rank = true;
    dxo_set_output(call, index, value);
    return value;
}
