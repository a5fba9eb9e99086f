#include "onnx/wire/protobuf.h"

enum { TYPE_MASK = 7, MORE = 0x80, LONGEST_VARINT = 10, RUN_SIZE = 4096 };

/* The bytes of the varint that starts at `at`: more than are left if it is cut short, and more than
 * LONGEST_VARINT if it is none. */
static inline size_t read_varint(dx_text bytes, size_t at, uint64_t *number)
{
    size_t size = 0;
    uint64_t bits = 0;

    if (at < bytes.length && (unsigned char)bytes.data[at] < MORE) {
        *number = (unsigned char)bytes.data[at];
        return 1;
    }
    if (at + 1 < bytes.length && (unsigned char)bytes.data[at + 1] < MORE) {
        *number = (uint64_t)(bytes.data[at] & (MORE - 1)) | (uint64_t)bytes.data[at + 1] << 7;
        return 2;
    }
    for (; at + size < bytes.length && size < LONGEST_VARINT; size++) {
        unsigned char byte = (unsigned char)bytes.data[at + size];

        bits |= (uint64_t)(byte & ~MORE) << 7 * size;
        if (byte < MORE)
            break;
    }
    *number = bits;
    return size + 1;
}

uint64_t dxo_little_endian(const char *bytes, size_t size)
{
    uint64_t number = 0;

    while (size-- > 0)
        number = number << 8 | (unsigned char)bytes[size];
    return number;
}

/* The same for a number of any wire type; a length is a varint. */
static inline size_t read_number(dx_text bytes, size_t at, uint32_t key, uint64_t *number)
{
    uint32_t type = key & TYPE_MASK;
    size_t size = type == DXO_FIXED_64 ? 8 : 4;

    if (type == DXO_VARINT || type == DXO_BYTES)
        return read_varint(bytes, at, number);
    *number = at + size <= bytes.length ? dxo_little_endian(bytes.data + at, size) : 0;
    return type == DXO_FIXED_64 || type == DXO_FIXED_32 ? size : LONGEST_VARINT + 1;
}

static dx_text after(dx_text bytes, size_t count)
{
    return (dx_text){bytes.data + count, bytes.length - count};
}

bool dxo_next_field_slowly(dx_text *rest, dxo_field *field)
{
    uint64_t key;

    *field = (dxo_field){0};
    if (!rest->data || rest->length == 0)
        return false;

    size_t key_size = read_varint(*rest, 0, &key);
    size_t number_size = read_number(*rest, key_size, (uint32_t)key, &field->number);
    uint64_t length = (key & TYPE_MASK) == DXO_BYTES ? field->number : 0;

    if (key <= TYPE_MASK || key > UINT32_MAX || key_size > LONGEST_VARINT ||
        number_size > LONGEST_VARINT || length > INT32_MAX)
        return false;
    field->key = (uint32_t)key;
    field->size = key_size + number_size + length;
    if (field->size > rest->length)
        return false;
    field->bytes = (dx_text){rest->data + key_size + number_size, (size_t)length};
    *rest = after(*rest, (size_t)field->size);
    return true;
}

bool dxo_next_number(dxo_number_reader *reader, uint64_t *number)
{
    dxo_field field;

    while (reader->packed.length == 0) {
        if (!dxo_next_field(&reader->rest, &field))
            return false;
        *number = field.number;
        if (field.key == reader->key)
            return true;
        if (field.key == DXO_KEY(DXO_NUMBER_OF(reader->key), DXO_BYTES))
            reader->packed = field.bytes;
    }

    size_t size = read_number(reader->packed, 0, reader->key, number);
    if (size > reader->packed.length || size > LONGEST_VARINT)
        return false;
    reader->packed = after(reader->packed, size);
    return true;
}

static void append_varint(dxo_piece *piece, uint64_t number)
{
    for (; number >= MORE; number >>= 7)
        piece->head[piece->head_size++] = (char)(number | MORE);
    piece->head[piece->head_size++] = (char)number;
}

static dxo_piece piece_of(uint32_t key, uint64_t number, dx_text bytes)
{
    dxo_piece piece = {.bytes = bytes};

    append_varint(&piece, key);
    append_varint(&piece, number);
    return piece;
}

static void add_piece(dxo_encoder *encoder, dxo_piece piece)
{
    encoder->has_failed = encoder->has_failed || !DX_PUSH(encoder->arena, &encoder->pieces, piece);
    encoder->size += piece.head_size + piece.bytes.length;
}

void dxo_encode_number(dxo_encoder *encoder, uint32_t key, uint64_t number)
{
    add_piece(encoder, piece_of(key, number, (dx_text){0}));
}

void dxo_encode_bytes(dxo_encoder *encoder, uint32_t key, dx_text bytes)
{
    add_piece(encoder, piece_of(key, bytes.length, bytes));
}

void dxo_copy_fields_except(dxo_encoder *encoder, dx_text message, const uint32_t *keys)
{
    for (dxo_field field; dxo_next_field(&message, &field);) {
        const uint32_t *key = keys;

        while (*key != 0 && *key != field.key)
            key++;
        if (*key == 0)
            add_piece(encoder,
                      (dxo_piece){.bytes = {message.data - field.size, (size_t)field.size}});
    }
}

dxo_open_message dxo_begin_message(dxo_encoder *encoder, uint32_t key)
{
    add_piece(encoder, (dxo_piece){0});
    return (dxo_open_message){key, encoder->pieces.count - 1, encoder->size};
}

void dxo_end_message(dxo_encoder *encoder, dxo_open_message message)
{
    dxo_piece head = piece_of(message.key, encoder->size - message.start, (dx_text){0});

    encoder->size += head.head_size;
    if (!encoder->has_failed)
        encoder->pieces.items[message.piece] = head;
}

bool dxo_send_pieces(const dxo_encoder *encoder,
                     bool (*send)(void *state, const void *bytes, size_t size), void *state)
{
    char run[RUN_SIZE];
    size_t length = 0;

    for (size_t i = 0; i < encoder->pieces.count; i++) {
        const dxo_piece *piece = &encoder->pieces.items[i];

        memcpy(run + length, piece->head, sizeof piece->head);
        length += piece->head_size;
        if (piece->bytes.length + length + sizeof piece->head > sizeof run) {
            if ((length > 0 && !send(state, run, length)) ||
                (piece->bytes.length > 0 && !send(state, piece->bytes.data, piece->bytes.length)))
                return false;
            length = 0;
        } else if (piece->bytes.length > 0) {
            memcpy(run + length, piece->bytes.data, piece->bytes.length);
            length += piece->bytes.length;
        }
    }
    return length == 0 || send(state, run, length);
}
