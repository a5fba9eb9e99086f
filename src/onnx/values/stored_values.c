/* The values of initializers and constants, of which the longer are decoded only when a rule asks.
 */
#include "onnx/values/elements.h"

enum { SHORT_CONSTANT = 64 }; /* bytes */

/* A sign, a biased exponent and a fraction, as in IEEE 754. Not known unless it is finite. */
static dx_expr half_from_bits(dxo_call *call, int32_t type, uint16_t bits)
{
    int fraction_bits = type == DXO_FLOAT16 ? 10 : 7;
    int hidden_bit = 1 << fraction_bits, top_exponent = INT16_MAX / hidden_bit;
    int exponent = (bits & INT16_MAX) / hidden_bit;
    double number = bits % hidden_bit + (exponent > 0 ? hidden_bit : 0);
    int power = (exponent > 0 ? exponent : 1) - top_exponent / 2 - fraction_bits;

    if (exponent == top_exponent)
        return DXO_NOT_KNOWN;
    for (; power > 0; power--)
        number *= 2;
    for (; power < 0; power++)
        number /= 2;
    return dxo_real(call, bits > INT16_MAX ? -number : number, DXO_FLOAT);
}

static dx_expr element_from_bits(dxo_call *call, int32_t type, int64_t bits)
{
    uint32_t low_bits = (uint32_t)bits;
    float single;
    double wide;

    memcpy(&single, &low_bits, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    if (dxo_is_real_type(type))
        return dxo_real(call, type == DXO_FLOAT ? single : wide, type);
    if (dxo_is_half_type(type))
        return half_from_bits(call, type, (uint16_t)bits);
    if (type == DXO_BOOL)
        return dx_boolean(call->cx, bits != 0);
    return type == DXO_UINT64 && bits < 0 ? DXO_NOT_KNOWN : dxo_number(call, bits);
}

const dx_expr *dxo_stored_elements(dxo_call *call, const dxo_stored_tensor *tensor, size_t count)
{
    int64_t *bits = dxo_allocate(call->arena, count * sizeof *bits);

    if (!dxo_read_stored(tensor, count, bits))
        return NULL;

    dx_expr *elements = dxo_allocate(call->arena, count * sizeof *elements);
    for (size_t i = 0; i < count; i++)
        elements[i] = element_from_bits(call, tensor->element_type, bits[i]);
    return elements;
}

typedef struct stored_shape {
    const dxo_value *value;
    dxo_table elements; /* of small INT64 tensors, by their bytes */
} stored_shape;

/* Weights have few shapes between them, and the constants for axes and sizes repeat too. */
dxo_value *dxo_stored_value(dxo_call *call, const dxo_stored_tensor *tensor)
{
    dx_text sizes = {(const char *)tensor->dims.dims, tensor->dims.rank * sizeof(int64_t)};
    void **place = dxo_table_place(call->arena, &call->reasoning->stored_shapes, sizes);
    stored_shape *shape = *place ? *place : DXO_NEW(call->arena, stored_shape, 1);

    *place = shape;
    if (!shape->value)
        shape->value = dxo_tensor(call, 0, dxo_numbers(call, tensor->dims));

    dxo_value *value = dxo_clone(call, shape->value);
    value->type = tensor->element_type;
    value->stored = tensor;
    if (value->type == DXO_INT64 && tensor->raw.length > 0 &&
        tensor->raw.length <= SHORT_CONSTANT) {
        place = dxo_table_place(call->arena, &shape->elements, tensor->raw);
        if (!*place)
            *place = (void *)dxo_elements(call, value).at;
        value->elements = *place;
    }
    return value;
}
