/* The values of initializers and constants, which are decoded only when a rule asks. */
#include "onnx/inference/elements.h"

int dxo_integer_bits(int32_t type)
{
    static const int bits[] = {
        [DXO_UINT8] = 8,   [DXO_INT8] = -8,   [DXO_UINT16] = 16, [DXO_INT16] = -16,
        [DXO_INT32] = -32, [DXO_INT64] = -64, [DXO_UINT32] = 32, [DXO_UINT64] = 64};

    return type >= 0 && (size_t)type < DXO_COUNT(bits) ? bits[type] : 0;
}

/* The bytes of an element in `raw_data`; 0 for a type whose elements are not followed. */
static size_t element_size(int32_t type)
{
    int bits = dxo_integer_bits(type);

    if (dxo_is_real_type(type))
        return type == DXO_FLOAT ? sizeof(float) : sizeof(double);
    if (dxo_is_half_type(type))
        return sizeof(uint16_t);
    return type == DXO_BOOL ? 1 : (size_t)(bits < 0 ? -bits : bits) / 8;
}

/* How many elements the file holds: none, if they are external. */
static size_t stored_count(const dxo_wire_tensor *tensor)
{
    size_t size = element_size(tensor->element_type);

    if (size == 0 || tensor->has_raw_data)
        return size > 0 ? tensor->raw_data.len / size : 0;
    switch (tensor->element_type) {
    case DXO_FLOAT:
        return tensor->n_float_data;
    case DXO_DOUBLE:
        return tensor->n_double_data;
    case DXO_INT64:
        return tensor->n_int64_data;
    case DXO_UINT32:
    case DXO_UINT64:
        return tensor->n_uint64_data;
    default:
        return tensor->n_int32_data;
    }
}

/* Little-endian, with the sign extended. */
static uint64_t raw_bits(const dxo_wire_tensor *tensor, size_t index)
{
    size_t size = element_size(tensor->element_type);
    const uint8_t *bytes = tensor->raw_data.data + index * size;
    bool is_negative = dxo_integer_bits(tensor->element_type) < 0 && bytes[size - 1] >= 0x80;
    uint64_t bits = is_negative ? UINT64_MAX : 0;

    while (size-- > 0)
        bits = bits << 8 | bytes[size];
    return bits;
}

/* False for an unsigned one past INT64_MAX. */
static bool get_stored_integer(const dxo_wire_tensor *tensor, size_t index, int64_t *integer)
{
    int32_t type = tensor->element_type;
    uint64_t bits;

    if (tensor->has_raw_data)
        bits = raw_bits(tensor, index);
    else if (type == DXO_UINT32 || type == DXO_UINT64)
        bits = tensor->uint64_data[index];
    else
        bits =
            (uint64_t)(type == DXO_INT64 ? tensor->int64_data[index] : tensor->int32_data[index]);
    memcpy(integer, &bits, sizeof bits);
    return type != DXO_UINT64 || *integer >= 0;
}

static double stored_real(const dxo_wire_tensor *tensor, size_t index)
{
    bool is_float = tensor->element_type == DXO_FLOAT;

    if (!tensor->has_raw_data)
        return is_float ? tensor->float_data[index] : tensor->double_data[index];

    uint64_t bits = raw_bits(tensor, index);
    uint32_t low_bits = (uint32_t)bits;
    float single;
    double wide;

    memcpy(&single, &low_bits, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return is_float ? single : wide;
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

static dx_expr stored_element(dxo_call *call, const dxo_wire_tensor *tensor, size_t index)
{
    int32_t type = tensor->element_type;
    int64_t integer;

    if (dxo_is_real_type(type))
        return dxo_real(call, stored_real(tensor, index), type);
    if (!get_stored_integer(tensor, index, &integer))
        return DXO_NOT_KNOWN;
    if (dxo_is_half_type(type))
        return half_from_bits(call, type, (uint16_t)integer);
    return type == DXO_BOOL ? dx_boolean(call->cx, integer != 0) : dxo_number(call, integer);
}

const dx_expr *dxo_stored_elements(dxo_call *call, const dxo_wire_tensor *tensor, size_t count)
{
    if (stored_count(tensor) != count)
        return NULL;

    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++)
        elements[i] = stored_element(call, tensor, i);
    return elements;
}

/* Each tensor is read once, however many nodes use it. */
dxo_extremes dxo_stored_extremes(dxo_call *call, const dxo_wire_tensor *tensor)
{
    dx_expr *known = dxo_recall_for(call, DXO_STORED_EXTREMES, tensor);
    size_t count = stored_count(tensor);
    int64_t ends[2] = {INT64_MAX, INT64_MIN}, integer;

    if (count == 0 || tensor->element_type == DXO_UINT64)
        return (dxo_extremes){0};
    if (!dx_is_valid(*known)) {
        for (size_t i = 0; i < count && get_stored_integer(tensor, i, &integer); i++) {
            ends[0] = integer < ends[0] ? integer : ends[0];
            ends[1] = integer > ends[1] ? integer : ends[1];
        }
        *known = dx_constant_list(call->cx, (dx_dims){ends, 2});
    }
    return (dxo_extremes){dx_operand(call->cx, *known, 0), dx_operand(call->cx, *known, 1)};
}

dxo_value *dxo_stored_value(dxo_call *call, const dxo_wire_tensor *tensor)
{
    dxo_value *value = dxo_tensor(call, tensor->element_type,
                                  dxo_numbers(call, (dx_dims){tensor->dims, tensor->n_dims}));

    value->stored = tensor;
    return value;
}
