#include "onnx/graph/new_parts.h"

#include "onnx/graph/messages.h"

static bool append_piece(void *end, const void *bytes, size_t size)
{
    *(char **)end = (char *)memcpy(*(char **)end, bytes, size) + size;
    return true;
}

static dx_text joined_pieces(dxo_arena *arena, const dxo_encoder *encoder)
{
    if (encoder->has_failed)
        dxo_fail_for_memory(arena);

    char *start = dxo_allocate(arena, (size_t)encoder->size), *end = start;
    dxo_send_pieces(encoder, append_piece, (void *)&end);
    return (dx_text){start, (size_t)encoder->size};
}

const dxo_stored_tensor *dxo_new_tensor(dxo_arena *arena, dx_text name, int32_t type, dx_dims dims,
                                        const int64_t *elements, size_t count)
{
    size_t width = type == DXO_INT64 ? 8 : type == DXO_INT32 ? 4 : 1;
    unsigned char *raw = dxo_allocate_zeroed(arena, count, width);
    dxo_encoder encoder = {.arena = &arena->base};

    for (size_t i = 0; i < count * width; i++)
        raw[i] = (unsigned char)((uint64_t)elements[i / width] >> (i % width * 8));
    for (size_t i = 0; i < dims.rank; i++)
        dxo_encode_number(&encoder, TENSOR_DIMS, (uint64_t)dims.dims[i]);
    dxo_encode_number(&encoder, TENSOR_ELEMENT_TYPE, (uint64_t)type);
    dxo_encode_bytes(&encoder, TENSOR_NAME, name);
    dxo_encode_bytes(&encoder, TENSOR_RAW, (dx_text){(const char *)raw, count * width});
    return dxo_decode_tensor(&(dxo_decoder){arena, NULL}, joined_pieces(arena, &encoder), false,
                             &name);
}

/* The encoder holds its value. */
static dxo_attribute new_attribute(dxo_arena *arena, dxo_encoder *encoder, const char *name,
                                   dxo_attribute_kind kind)
{
    dxo_attribute attribute = {0};

    dxo_encode_bytes(encoder, ATTRIBUTE_NAME, dx_string(name));
    dxo_encode_number(encoder, ATTRIBUTE_KIND, kind);
    dxo_decode_attribute(&(dxo_decoder){arena, NULL}, joined_pieces(arena, encoder), &attribute);
    return attribute;
}

dxo_attribute dxo_new_integer_attribute(dxo_arena *arena, const char *name, int64_t value)
{
    dxo_encoder encoder = {.arena = &arena->base};

    dxo_encode_number(&encoder, ATTRIBUTE_INTEGER, (uint64_t)value);
    return new_attribute(arena, &encoder, name, DXO_ATTRIBUTE_INT);
}

dxo_attribute dxo_new_tensor_attribute(dxo_arena *arena, const char *name,
                                       const dxo_stored_tensor *tensor)
{
    dxo_encoder encoder = {.arena = &arena->base};

    dxo_encode_bytes(&encoder, ATTRIBUTE_TENSOR, tensor->source);
    return new_attribute(arena, &encoder, name, DXO_ATTRIBUTE_TENSOR);
}
