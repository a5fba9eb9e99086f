#include "onnx/graph/stored_tensor.h"

#include <dimexpr/onnx.h>

#include "onnx/wire/protobuf.h"

int dxo_integer_bits(int32_t type)
{
    static const int bits[] = {
        [DXO_UINT8] = 8,   [DXO_INT8] = -8,   [DXO_UINT16] = 16, [DXO_INT16] = -16,
        [DXO_INT32] = -32, [DXO_INT64] = -64, [DXO_UINT32] = 32, [DXO_UINT64] = 64};

    return type >= 0 && (size_t)type < DX_COUNT(bits) ? bits[type] : 0;
}

int dxo_element_bits(int32_t type)
{
    static const uint8_t bits[] = {
        0,  32, 8,  8,  16, 16,  32, 64, 0, 8, /* UNDEFINED to BOOL */
        16, 64, 32, 64, 64, 128, 16,           /* FLOAT16 to BFLOAT16 */
        8,  8,  8,  8,  4,  4,   4,  8,        /* FLOAT8E4M3FN to FLOAT8E8M0 */
        2,  2,  6,  6,                         /* UINT2 to FLOAT6E3M2 */
    };

    return type >= 0 && (size_t)type < DX_COUNT(bits) ? bits[type] : 0;
}

/* In bytes; 0 for a type whose elements are not read. */
static size_t element_size(int32_t type)
{
    return type <= DXO_UINT64 || type == DXO_BFLOAT16 ? (size_t)dxo_element_bits(type) / 8 : 0;
}

/* Reading a weight would bring its pages into memory, so it counts as empty. */
static size_t readable_count(const dxo_stored_tensor *tensor)
{
    bool may_index = tensor->element_type == DXO_INT32 || tensor->element_type == DXO_INT64;
    int64_t count = 1, most = may_index ? DX_ONNX_MAX_INDICES : DX_ONNX_MAX_ELEMENTS;

    for (size_t i = 0; i < tensor->dims.rank; i++) {
        if (tensor->dims.dims[i] <= 0 || tensor->dims.dims[i] > most / count)
            return 0;
        count *= tensor->dims.dims[i];
    }
    return element_size(tensor->element_type) > 0 ? (size_t)count : 0;
}

/* Raw elements are the reader's `packed` bytes. */
static dxo_number_reader start_reading(const dxo_stored_tensor *tensor)
{
    return (dxo_number_reader){tensor->list_key, tensor->source, tensor->raw};
}

static bool next_element(const dxo_stored_tensor *tensor, dxo_number_reader *reader, int64_t *bits)
{
    size_t size = element_size(tensor->element_type);
    uint64_t number, sign = size > 0 ? UINT64_C(1) << (8 * size - 1) : 0;

    if (tensor->list_key == 0 && reader->packed.length >= size) {
        number = dxo_little_endian(reader->packed.data, size);
        reader->packed = (dx_text){reader->packed.data + size, reader->packed.length - size};
    } else if (tensor->list_key == 0 || !dxo_next_number(reader, &number)) {
        return false;
    }
    number &= 2 * sign - 1;
    if (dxo_integer_bits(tensor->element_type) < 0)
        number = (number ^ sign) - sign;
    memcpy(bits, &number, sizeof number);
    return true;
}

bool dxo_read_stored(const dxo_stored_tensor *tensor, size_t count, int64_t *bits)
{
    dxo_number_reader reader = start_reading(tensor);
    size_t read = 0;

    if (readable_count(tensor) != count)
        return false;
    while (read < count && next_element(tensor, &reader, &bits[read]))
        read++;
    return read == count && (count == 0 || !next_element(tensor, &reader, &(int64_t){0}));
}

bool dxo_read_stored_range(const dxo_stored_tensor *tensor, int64_t *least, int64_t *greatest)
{
    dxo_number_reader reader = start_reading(tensor);
    size_t count = readable_count(tensor), read = 0;

    *least = INT64_MAX;
    *greatest = INT64_MIN;
    for (int64_t element; read < count && next_element(tensor, &reader, &element); read++) {
        *least = element < *least ? element : *least;
        *greatest = element > *greatest ? element : *greatest;
    }
    return read == count && count > 0 && (tensor->element_type != DXO_UINT64 || *least >= 0);
}
