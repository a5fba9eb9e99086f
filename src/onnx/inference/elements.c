#include "onnx/inference/elements.h"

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

    if ((!value->elements && !value->stored) || !dxo_is_small(call, value, &count))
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

dxo_extremes dxo_extremes_of(dxo_call *call, const dxo_value *value)
{
    dxo_extremes extremes = value->extremes;

    if (!dxo_integer_bits(value->type) || dx_is_valid(extremes.greatest))
        return extremes;
    if (value->stored)
        return dxo_stored_extremes(call, value->stored);

    dxo_list elements = dxo_elements(call, value);
    for (size_t i = 0; i < elements.count; i++) {
        dx_expr element = elements.at[i];

        extremes.least = i > 0 ? dxo_min(call, extremes.least, element) : element;
        extremes.greatest = i > 0 ? dxo_max(call, extremes.greatest, element) : element;
    }
    return extremes;
}

void dxo_keep_elements(dxo_call *call, dxo_value *result, const dxo_value *source)
{
    size_t count, source_count;

    if (source->elements && dxo_is_small(call, result, &count) &&
        dxo_is_small(call, source, &source_count) && count == source_count)
        result->elements = source->elements;
    result->stored = source->stored;
    result->extremes = source->extremes;
}

void dxo_keep_extremes(dxo_call *call, dxo_value *result, const dxo_value *source)
{
    if (!result->elements)
        result->extremes = dxo_extremes_of(call, source);
}

/* A constant wraps around. A size is taken to fit in 32 bits wherever a model puts it in them. */
static dx_expr narrowed(dxo_call *call, dx_expr integer, int bits)
{
    int width = bits < 0 ? -bits : bits;
    int64_t constant;

    if (!dx_get_constant(call->cx, integer, &constant)) {
        bool fits = bits <= -32 || (bits >= 32 && dxo_proves(call, dxo_at_least(call, integer, 0)));
        return fits ? integer : DXO_NOT_KNOWN;
    }
    if (width == 64)
        return bits < 0 || constant >= 0 ? integer : DXO_NOT_KNOWN;

    int64_t modulus = (int64_t)1 << width, low = (int64_t)((uint64_t)constant % (uint64_t)modulus);
    return dxo_number(call, bits < 0 && low >= modulus / 2 ? low - modulus : low);
}

dx_expr dxo_convert(dxo_call *call, dx_expr element, int32_t from, int32_t to)
{
    if (!dx_is_valid(element))
        return element;
    if (from == DXO_BOOL && to != DXO_BOOL)
        element = dxo_select(call, element, dxo_number(call, 1), dxo_number(call, 0));
    if (to == DXO_BOOL)
        return from == DXO_BOOL ? element
                                : dxo_simplify(call, dxo_ne(call, element, dxo_number(call, 0)));
    if (dxo_is_real_type(to))
        return dxo_to_real(call, element, to);
    if (!dxo_integer_bits(to))
        return DXO_NOT_KNOWN;
    if (dxo_is_real_type(from) || dxo_is_half_type(from))
        element = dxo_trunc(call, element);
    return narrowed(call, element, dxo_integer_bits(to));
}
