#include "onnx/wire/protobuf.h"

enum { TYPE_MASK = 7, MORE = 0x80, LONGEST_VARINT = 10, RUN_SIZE = 4096 };

/* Bytes are copied if their length takes one byte. There is always room for that, or two varints.
 */
enum { MOST_COPIED = MORE - 1, ROOM = MORE };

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

static size_t write_varint(char *at, uint64_t number)
{
    size_t size = 0;

    for (; number >= MORE; number >>= 7)
        at[size++] = (char)(number | MORE);
    at[size] = (char)number;
    return size + 1;
}

static DX_COLD bool grow_buffer(dxo_encoder *encoder)
{
    while (!encoder->has_failed && encoder->buffer.capacity - encoder->buffer.count < ROOM) {
        uint32_t before = encoder->buffer.capacity;

        encoder->buffer.items =
            dx_grow(encoder->arena, encoder->buffer.items, 1, &encoder->buffer.capacity);
        encoder->has_failed = encoder->buffer.capacity == before;
    }
    return !encoder->has_failed;
}

/* Whether one more field can be buffered. */
static inline bool has_room(dxo_encoder *encoder)
{
    return encoder->buffer.capacity - encoder->buffer.count >= ROOM || grow_buffer(encoder);
}

static inline void advance(dxo_encoder *encoder, size_t size)
{
    encoder->buffer.count += (uint32_t)size;
    encoder->size += size;
}

static void insert(dxo_encoder *encoder, dx_text bytes)
{
    encoder->has_failed =
        encoder->has_failed || !DX_PUSH(encoder->arena, &encoder->insertions,
                                        (dxo_insertion){encoder->buffer.count, 0, bytes});
    encoder->size += bytes.length;
}

static void append(dxo_encoder *encoder, dx_text bytes)
{
    if (bytes.length > MOST_COPIED) {
        insert(encoder, bytes);
    } else if (bytes.length > 0 && has_room(encoder)) {
        memcpy(encoder->buffer.items + encoder->buffer.count, bytes.data, bytes.length);
        advance(encoder, bytes.length);
    }
}

void dxo_encode_number(dxo_encoder *encoder, uint32_t key, uint64_t number)
{
    if (!has_room(encoder))
        return;

    char *end = encoder->buffer.items + encoder->buffer.count;
    size_t key_size = write_varint(end, key);

    advance(encoder, key_size + write_varint(end + key_size, number));
}

void dxo_encode_bytes(dxo_encoder *encoder, uint32_t key, dx_text bytes)
{
    dxo_encode_number(encoder, key, bytes.length);
    append(encoder, bytes);
}

void dxo_copy_fields_except(dxo_encoder *encoder, dx_text message, const uint32_t *keys)
{
    for (dxo_field field; message.length > 0 && dxo_next_field(&message, &field);) {
        const uint32_t *key = keys;

        while (*key != 0 && *key != field.key)
            key++;
        if (*key == 0)
            append(encoder, (dx_text){message.data - field.size, (size_t)field.size});
    }
}

/* The first byte of its length is in the buffer, and any others are inserted after that. */
dxo_open_message dxo_begin_message(dxo_encoder *encoder, uint32_t key)
{
    dxo_encode_number(encoder, key, 0);
    insert(encoder, (dx_text){0});
    return (dxo_open_message){encoder->insertions.count - 1, encoder->size};
}

void dxo_end_message(dxo_encoder *encoder, dxo_open_message message)
{
    uint64_t length = encoder->size - message.start;
    char varint[LONGEST_VARINT];

    if (encoder->has_failed)
        return;

    dxo_insertion *rest = &encoder->insertions.items[message.insertion];
    encoder->size += write_varint(varint, length) - 1;
    encoder->buffer.items[rest->offset - 1] = varint[0];
    rest->length = length >> 7;
    /* Nothing in a short message has an insertion, so its own is the last. */
    if (rest->length == 0)
        encoder->insertions.count--;
}

typedef struct sender {
    bool (*send)(void *state, const void *bytes, size_t size);
    void *state;
    size_t length;
    char run[RUN_SIZE];
} sender;

static bool flush(sender *out)
{
    size_t length = out->length;

    out->length = 0;
    return length == 0 || out->send(out->state, out->run, length);
}

static bool pass_on(sender *out, const char *bytes, size_t size)
{
    if (size > RUN_SIZE - out->length && !flush(out))
        return false;
    if (size > RUN_SIZE)
        return out->send(out->state, bytes, size);
    if (size > 0)
        memcpy(out->run + out->length, bytes, size);
    out->length += size;
    return true;
}

bool dxo_send_pieces(const dxo_encoder *encoder,
                     bool (*send)(void *state, const void *bytes, size_t size), void *state)
{
    const char *buffer = encoder->buffer.items ? encoder->buffer.items : "";
    char varint[LONGEST_VARINT];
    size_t sent = 0;
    sender out;

    out.send = send;
    out.state = state;
    out.length = 0;
    for (size_t i = 0; i < encoder->insertions.count; i++) {
        const dxo_insertion *next = &encoder->insertions.items[i];

        if (!pass_on(&out, buffer + sent, next->offset - sent) ||
            !pass_on(&out, varint, next->length > 0 ? write_varint(varint, next->length) : 0) ||
            !pass_on(&out, next->bytes.data, next->bytes.length))
            return false;
        sent = next->offset;
    }
    return pass_on(&out, buffer + sent, encoder->buffer.count - sent) && flush(&out);
}
