/* Reading a node's inputs, and setting its outputs. */
#include "onnx/engine/inference.h"

/* The longest list, such as Split's sizes, that is read from an input. */
enum { MOST_VALUES = 1 << 16 };

const dxo_value *dxo_optional_input(const dxo_call *call, size_t index)
{
    return index < call->input_count ? call->inputs[index] : NULL;
}

const dxo_value *dxo_any_input(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_optional_input(call, index);

    if (!value)
        dxo_refuse(call, "it needs an input %zu", index);
    return value;
}

const dxo_value *dxo_input(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_any_input(call, index);

    if (value->kind != DXO_TENSOR)
        dxo_refuse(call, "input %zu is a sequence, not a tensor", index);
    return value;
}

dxo_list dxo_sizes(dxo_call *call, size_t index)
{
    if (!dxo_input(call, index)->has_rank)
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
    const dxo_value *value = dxo_input(call, index);

    if (value->has_rank && value->sizes.count != rank)
        dxo_refuse(call, "input %zu has rank %zu, and needs %zu", index, value->sizes.count, rank);
    if (value->has_rank)
        return value->sizes;
    dxo_check_rank(call, rank);
    dxo_require(call, dxo_equals(call, dx_rank(call->cx, value->shape), (int64_t)rank),
                "an input has the wrong rank");

    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, rank);
    for (size_t i = 0; i < rank; i++)
        sizes[i] = dxo_simplify(call, dx_dim(call->cx, value->shape, (int64_t)i));
    return (dxo_list){sizes, rank};
}

void dxo_expect(dxo_call *call, size_t index, dxo_list sizes)
{
    if (!dxo_optional_input(call, index))
        return;

    dxo_list found = dxo_sizes_of_rank(call, index, sizes.count);
    for (size_t i = 0; i < sizes.count; i++)
        if (dx_is_valid(sizes.at[i]))
            dxo_same(call, found.at[i], sizes.at[i]);
}

void dxo_expect_to_broadcast(dxo_call *call, size_t index, dxo_list sizes)
{
    const dxo_value *value = dxo_optional_input(call, index);

    call->is_unchecked |= value && !value->has_rank;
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

void dxo_require_indices(dxo_call *call, size_t index, const dxo_value *part, dxo_index_range range,
                         dxo_list used)
{
    if (dxo_require_elements(call, part, range, used))
        return;
    /* Indices from data are no matter of sizes, but none fits an empty axis. */
    call->is_unchecked |= call->engine->is_free_of_data[call->node->inputs[index]->id];
    dxo_require(call, dxo_or(call, dxo_is_empty(call, used), dxo_at_least(call, range.end, 1)),
                "an index is out of range");
}

void dxo_expect_indices(dxo_call *call, size_t index, dx_expr end)
{
    if (dxo_optional_input(call, index) && dxo_input(call, index)->has_rank)
        dxo_require_indices(call, index, call->inputs[index], (dxo_index_range){end, false},
                            call->inputs[index]->sizes);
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
    const dxo_value *value = dxo_input(call, index);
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
    if (value_count(call, dxo_input(call, index)) < 0) {
        const dxo_value *value = call->inputs[index];

        dxo_same(call, dx_numel(call->cx, value->shape), dxo_number(call, (int64_t)count));
        return dxo_filled(call, count, DXO_NOT_KNOWN);
    }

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

dx_expr dxo_condition_in(dxo_call *call, const dxo_value *value)
{
    dxo_list elements = value->type == DXO_BOOL ? dxo_elements(call, value) : (dxo_list){0};

    return elements.count == 1 ? elements.at[0] : DXO_NOT_KNOWN;
}

dx_expr dxo_condition_input(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_input(call, index);
    dx_expr condition = dxo_condition_in(call, value);

    if (value->has_rank)
        dxo_same(call, dxo_product(call, value->sizes), dxo_number(call, 1));
    dxo_note_use(call, condition);
    if (dx_is_valid(condition))
        return condition;

    /* Nodes that branch on one tensor take the same branch, and so does this one in each case. */
    dx_expr *unknown = dxo_recall_for(call, (dxo_question)dxo_condition_input, value);
    if (!dx_is_valid(*unknown))
        *unknown = dxo_data_condition(call);
    return *unknown;
}

size_t dxo_axis(dxo_call *call, int64_t axis, size_t rank)
{
    if (axis < -(int64_t)rank || axis >= (int64_t)rank)
        dxo_refuse(call, "axis %lld is out of range at rank %zu", (long long)axis, rank);
    return (size_t)(axis < 0 ? axis + (int64_t)rank : axis);
}

static int64_t decide_axis(dxo_call *call, dx_expr axis, size_t rank)
{
    dx_expr end = dxo_number(call, (int64_t)rank), position = dxo_from_start(call, axis, end);
    int64_t found = 0;

    if (rank == 0)
        dxo_give_up(call);
    dxo_require(call,
                dxo_and(call, dxo_at_least(call, axis, -(int64_t)rank), dxo_lt(call, axis, end)),
                "an axis is out of range");
    while (found + 1 < (int64_t)rank && !dxo_decide(call, dxo_equals(call, position, found)))
        found++;
    return found;
}

dx_dims dxo_constant_axes(dxo_call *call, dxo_list axes, size_t rank)
{
    int64_t *constants = dxo_allocate(call->arena, axes.count * sizeof *constants);

    for (size_t i = 0; i < axes.count; i++)
        if (!dx_get_constant(call->cx, axes.at[i], &constants[i]))
            constants[i] = decide_axis(call, axes.at[i], rank);
    return (dx_dims){constants, axes.count};
}

dx_dims dxo_axis_set(dxo_call *call, dxo_list axes, const dxo_value *value)
{
    dx_dims given = dxo_constant_axes(call, axes, value->sizes.count);
    int64_t *distinct = dxo_allocate(call->arena, given.rank * sizeof *distinct);
    bool is_taken[DX_MAX_RANK] = {false};
    size_t count = 0;

    for (size_t i = 0; i < given.rank && value->has_rank; i++) {
        size_t axis = dxo_axis(call, given.dims[i], value->sizes.count);

        if (!is_taken[axis])
            distinct[count++] = (int64_t)axis;
        is_taken[axis] = true;
    }
    return value->has_rank ? (dx_dims){distinct, count} : given;
}

const size_t *dxo_axes(dxo_call *call, dxo_list axes, size_t count, size_t rank)
{
    dx_dims given = dxo_constant_axes(call, axes, rank);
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

static dxo_value *given(dxo_call *call, size_t index, dxo_value *value)
{
    dxo_set_output(call, index, value);
    return value;
}

dxo_value *dxo_give(dxo_call *call, size_t index, dxo_list sizes)
{
    return given(call, index, dxo_tensor(call, dxo_output_type(call, index), sizes));
}

dxo_value *dxo_give_like(dxo_call *call, size_t index, const dxo_value *value)
{
    return given(call, index, dxo_shaped_like(call, dxo_output_type(call, index), value));
}

dxo_value *dxo_give_shape(dxo_call *call, size_t index, dx_expr shape)
{
    return given(call, index, dxo_of_shape(call, dxo_output_type(call, index), shape));
}
