/* Decoding the messages that mean the same wherever they stand: types, tensors and attributes. */
#ifndef DXO_MESSAGES_H
#define DXO_MESSAGES_H

#include "onnx/graph/graph.h"
#include "onnx/graph/schema.h"

typedef struct dxo_decoder {
    dxo_arena *arena;
    const dxo_node *owner; /* of the subgraph that is being decoded, for an error to name */
} dxo_decoder;

DX_COLD _Noreturn void dxo_fail_for_damage(const dxo_decoder *decoder);

/* dxo_next_field, which fails at damage. */
static DX_INLINE bool dxo_take_field(const dxo_decoder *decoder, dx_text *rest, dxo_field *field)
{
    if (rest->length == 0)
        return false;
    if (!dxo_next_field(rest, field))
        dxo_fail_for_damage(decoder);
    return true;
}

/* The same for the next field that has this key. */
static inline bool dxo_take_bytes(const dxo_decoder *decoder, dx_text *rest, uint32_t key,
                                  dx_text *bytes)
{
    for (dxo_field field; dxo_take_field(decoder, rest, &field);)
        if (field.key == key) {
            *bytes = field.bytes;
            return true;
        }
    return false;
}

size_t dxo_count_fields(const dxo_decoder *decoder, dx_text message, uint32_t key);

/* The last field that has this key; empty if there is none. */
dxo_field dxo_field_of(const dxo_decoder *decoder, dx_text message, uint32_t key);

/* The same for one that is a message, whose `data` is NULL if there is none. */
dx_text dxo_message_of(const dxo_decoder *decoder, dx_text message, uint32_t key);

dxo_type dxo_decode_type(const dxo_decoder *decoder, dx_text message);

const dxo_stored_tensor *dxo_decode_tensor(const dxo_decoder *decoder, dx_text message,
                                           bool is_sparse, dx_text *name);

/* Fills a zeroed attribute, all but its graph. */
void dxo_decode_attribute(const dxo_decoder *decoder, dx_text message, dxo_attribute *attribute);

#endif
