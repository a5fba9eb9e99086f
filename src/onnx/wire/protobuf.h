/* Protobuf's encoding. Neither reading nor writing copies a long field's bytes. */
#ifndef DXO_PROTOBUF_H
#define DXO_PROTOBUF_H

#include "base/containers.h"

/* A key is a field's number and its wire type. A field of another type than expected thus has
 * another key, and is passed over as an unknown one, as protobuf does. */
enum { DXO_VARINT = 0, DXO_FIXED_64 = 1, DXO_BYTES = 2, DXO_FIXED_32 = 5 };
#define DXO_KEY(number, type) ((number) << 3 | (type))
#define DXO_NUMBER_OF(key) ((key) >> 3)

typedef struct dxo_field {
    uint32_t key;
    uint64_t number; /* its value, or its length if it is of bytes */
    dx_text bytes;
    uint64_t size; /* with its key. If it is cut short, the least that it needs; 0 if no field. */
} dxo_field;

bool dxo_next_field_slowly(dx_text *rest, dxo_field *field);

/* Takes the first field off a message. False at its end, and at damage, which stays in `rest`. */
static DX_INLINE bool dxo_next_field(dx_text *rest, dxo_field *field)
{
    const unsigned char *head = (const unsigned char *)rest->data;

    /* Most are a key of one byte, and then a varint or a length of one byte. */
    if (!head || rest->length < 2 || head[0] < DXO_KEY(1, 0) || head[1] >= 0x80 ||
        (head[0] & (0x80 | (7 & ~DXO_BYTES))) != 0) {
        /* On copies, so that the caller's can stay in registers. */
        dx_text left = *rest;
        dxo_field taken;
        bool is_taken = dxo_next_field_slowly(&left, &taken);

        *rest = left;
        *field = taken;
        return is_taken;
    }

    size_t length = head[0] & DXO_BYTES ? head[1] : 0;
    *field = (dxo_field){head[0], head[1], {rest->data + 2, length}, 2 + length};
    if (2 + length > rest->length)
        return false;
    *rest = (dx_text){rest->data + 2 + length, rest->length - 2 - length};
    return true;
}

/* The numbers of a repeated field, packed or not. `key` is that of one that is not packed. */
typedef struct dxo_number_reader {
    uint32_t key;
    dx_text rest, packed;
} dxo_number_reader;

/* False at the end, and at damage, which stays in `rest` or in `packed`. */
bool dxo_next_number(dxo_number_reader *reader, uint64_t *number);

/* Up to 8 bytes, of which the first is the least. */
uint64_t dxo_little_endian(const char *bytes, size_t size);

/* What goes in at an offset of the buffer: the rest of a long message's length, or long bytes,
 * which are borrowed. */
typedef struct dxo_insertion {
    uint32_t offset;
    uint64_t length; /* as a varint, unless it is 0 */
    dx_text bytes;
} dxo_insertion;

/* If memory runs out, the arena's error says so. */
typedef struct dxo_encoder {
    dx_arena *arena;
    DX_VECTOR(char) buffer;
    DX_VECTOR(dxo_insertion) insertions;
    uint64_t size;
    bool has_failed;
} dxo_encoder;

void dxo_encode_number(dxo_encoder *encoder, uint32_t key, uint64_t number);
void dxo_encode_bytes(dxo_encoder *encoder, uint32_t key, dx_text bytes);

/* Copies the fields of a message, but for those whose keys are listed. The list ends with 0. */
void dxo_copy_fields_except(dxo_encoder *encoder, dx_text message, const uint32_t *keys);

/* What is encoded between these two is a field of the message around it. */
typedef struct dxo_open_message {
    uint32_t insertion;
    uint64_t start;
} dxo_open_message;

dxo_open_message dxo_begin_message(dxo_encoder *encoder, uint32_t key);
void dxo_end_message(dxo_encoder *encoder, dxo_open_message message);

/* Hands over the message in order: short pieces in runs, and long ones from where they lie. It
 * stops when `send` returns false. */
bool dxo_send_pieces(const dxo_encoder *encoder,
                     bool (*send)(void *state, const void *bytes, size_t size), void *state);

#endif
