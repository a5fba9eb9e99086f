/* The values of initializers and constants, which are decoded only when a rule asks. */
#include "onnx/inference/elements.h"

static double real_from_bits(int32_t type, int64_t bits)
{
    uint32_t low_bits = (uint32_t)bits;
    float single;
    double wide;

    memcpy(&single, &low_bits, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return type == DXO_FLOAT ? single : wide;
}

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

static dx_expr stored_element(dxo_call *call, int32_t type, int64_t integer)
{
    if (dxo_is_real_type(type))
        return dxo_real(call, real_from_bits(type, integer), type);
    if (type == DXO_UINT64 && integer < 0)
        return DXO_NOT_KNOWN;
    if (dxo_is_half_type(type))
        return half_from_bits(call, type, (uint16_t)integer);
    return type == DXO_BOOL ? dx_boolean(call->cx, integer != 0) : dxo_number(call, integer);
}

const dx_expr *dxo_stored_elements(dxo_call *call, const dxo_stored_tensor *tensor, size_t count)
{
    int64_t *bits = count <= DX_ONNX_MAX_ELEMENTS ? DXO_NEW(call->arena, int64_t, count) : NULL;

    if (!bits || !dxo_read_stored(tensor, count, bits))
        return NULL;

    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++)
        elements[i] = stored_element(call, tensor->element_type, bits[i]);
    return elements;
}

/* Each tensor is read once, however many nodes use it. */
dxo_extremes dxo_stored_extremes(dxo_call *call, const dxo_stored_tensor *tensor)
{
    dx_expr *known = dxo_recall_for(call, DXO_STORED_EXTREMES, tensor);
    int64_t ends[2];

    if (!dx_is_valid(*known)) {
        if (!dxo_read_stored_range(tensor, &ends[0], &ends[1]))
            return (dxo_extremes){0};
        *known = dx_constant_list(call->cx, (dx_dims){ends, 2});
    }
    return (dxo_extremes){dx_operand(call->cx, *known, 0), dx_operand(call->cx, *known, 1)};
}

dxo_value *dxo_stored_value(dxo_call *call, const dxo_stored_tensor *tensor)
{
    dxo_value *value = dxo_tensor(call, tensor->element_type, dxo_numbers(call, tensor->dims));

    value->stored = tensor;
    return value;
}
