#include "onnx/values/elements.h"

bool dxo_is_small(dxo_call *call, const dxo_value *value, size_t *count)
{
    bool has_reals = dxo_is_real_type(value->type) || dxo_is_half_type(value->type);
    int64_t most = has_reals ? DXO_MOST_REALS : DXO_MOST_ELEMENTS;
    int64_t room = 1, size;
    bool is_empty = false;

    if (value->kind != DXO_TENSOR || !value->has_rank)
        return false;
    for (size_t i = 0; i < value->sizes.count; i++) {
        if (!dx_get_constant(call->cx, value->sizes.at[i], &size) || size > most / room)
            return false;
        is_empty |= size == 0;
        room *= size > 0 ? size : 1;
    }
    *count = is_empty ? 0 : (size_t)room;
    return true;
}

dxo_list dxo_elements(dxo_call *call, const dxo_value *value)
{
    size_t count = 0;

    if (value->kind != DXO_TENSOR || (!value->elements && !value->stored) ||
        !dxo_is_small(call, value, &count))
        return (dxo_list){0};
    if (value->elements)
        return (dxo_list){value->elements, count};

    const dx_expr *elements = dxo_stored_elements(call, value->stored, count);
    return (dxo_list){elements, elements ? count : 0};
}

size_t dxo_extent(dxo_call *call, const dxo_value *value, size_t axis)
{
    int64_t size = 0;

    dx_get_constant(call->cx, value->sizes.at[axis], &size);
    return (size_t)size;
}

size_t dxo_stride(dxo_call *call, const dxo_value *value, size_t axis)
{
    size_t stride = 1;

    while (++axis < value->sizes.count)
        stride *= dxo_extent(call, value, axis);
    return stride;
}

size_t dxo_coordinate(dxo_call *call, const dxo_value *value, size_t place, size_t axis)
{
    size_t stride = dxo_stride(call, value, axis), extent = dxo_extent(call, value, axis);

    return stride > 0 && extent > 0 ? place / stride % extent : 0;
}

const dx_expr *dxo_read_through(dxo_call *call, const dxo_value *result, const dxo_value *source,
                                const dxo_reading *readings)
{
    size_t count, places[DXO_MOST_ELEMENTS];
    dxo_list known =
        dxo_is_small(call, result, &count) ? dxo_elements(call, source) : (dxo_list){0};

    if (!known.at || (known.count == 0 && count > 0))
        return NULL;
    memset(places, 0, count * sizeof *places);
    for (size_t axis = 0; axis < result->sizes.count && count > 0 && known.count > 1; axis++) {
        dxo_reading reading = readings[axis];

        if (reading.axis >= source->sizes.count)
            continue;

        size_t extent = dxo_extent(call, result, axis), stride = dxo_stride(call, result, axis);
        size_t source_extent = dxo_extent(call, source, reading.axis);
        size_t source_stride = dxo_stride(call, source, reading.axis);

        for (size_t i = 0; i < count; i++) {
            int64_t coordinate = reading.start + (int64_t)(i / stride % extent) * reading.step;

            places[i] += (size_t)coordinate % source_extent * source_stride;
        }
    }

    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++)
        elements[i] = known.at[places[i]];
    return elements;
}

const dx_expr *dxo_repeated(dxo_call *call, const dxo_value *result, const dxo_value *source)
{
    dxo_reading readings[DX_MAX_RANK];

    if (dx_is_same(result->shape, source->shape))
        return dxo_elements(call, source).at;

    /* A leading axis that the source lacks wraps around to one past its rank, and reads nothing. */
    for (size_t i = 0; i < result->sizes.count; i++)
        readings[i] = (dxo_reading){i + source->sizes.count - result->sizes.count, 0, 1};
    return dxo_read_through(call, result, source, readings);
}

dx_expr dxo_pick(dxo_call *call, const dx_expr *elements, size_t extent, size_t stride,
                 dx_expr index)
{
    int64_t constant;

    if (dx_get_constant(call->cx, index, &constant))
        return (uint64_t)constant < extent ? elements[(size_t)constant * stride] : DXO_NOT_KNOWN;
    if (extent == 0 || extent > DXO_MOST_CANDIDATES)
        return DXO_NOT_KNOWN;

    dx_expr picked = elements[0];
    for (size_t place = 1; place < extent; place++)
        picked = dxo_select(call, dxo_equals(call, index, (int64_t)place), elements[place * stride],
                            picked);
    return picked;
}

void dxo_keep_elements(dxo_call *call, dxo_value *result, const dxo_value *source)
{
    size_t count, source_count;

    if (source->elements && dxo_is_small(call, result, &count) &&
        dxo_is_small(call, source, &source_count) && count == source_count)
        result->elements = source->elements;
    result->stored = source->stored;
    result->extremes = source->extremes;
    if (dx_is_same(result->shape, source->shape)) {
        result->profile = source->profile;
        result->columns = source->columns;
    } else if (dx_is_valid(source->profile.element) &&
               dxo_long_axis(call, source) < source->sizes.count &&
               dxo_long_axis(call, result) < result->sizes.count) {
        result->profile = (dxo_profile){source->profile.element, dxo_long_axis(call, result)};
    }
}
