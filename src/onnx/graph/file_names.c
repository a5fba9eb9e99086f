#include "onnx/graph/file_names.h"

#include "base/utf8.h"

enum { USUAL_TEXT = 256, FIRST_SLOTS = 64 };

dx_text dxo_format(dxo_arena *arena, const char *format, ...)
{
    char usual[USUAL_TEXT];
    dx_writer writer = dx_writer_on(usual, sizeof usual);
    va_list arguments;

    va_start(arguments, format);
    dx_write_arguments(&writer, format, arguments);
    va_end(arguments);

    size_t size = writer.length + 1;
    char *text = dxo_allocate(arena, size);

    if (size <= sizeof usual)
        return (dx_text){memcpy(text, usual, size), size - 1};
    writer = dx_writer_on(text, size);
    va_start(arguments, format);
    dx_write_arguments(&writer, format, arguments);
    va_end(arguments);
    return (dx_text){text, size - 1};
}

/* The bytes of the first character; 0 for bad UTF-8, a control character, and one that breaks or
 * reorders a line: U+2028 to U+202E, and U+2066 to U+2069. */
static size_t safe_character_length(dx_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;

    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] <= '~';

    size_t length = dx_character_length(text);
    unsigned rest = length == 3 && bytes[0] == 0xE2 ? bytes[1] * 0x100U + bytes[2] : 0;

    if ((rest >= 0x80A8 && rest <= 0x80AE) || (rest >= 0x81A6 && rest <= 0x81A9))
        return 0;
    return length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0 ? 0 : length;
}

static void write_safely(dx_writer *writer, dx_text text)
{
    size_t start = 0;

    for (size_t at = 0, length; at<text.length; at += length> 0 ? length : 1) {
        length = safe_character_length((dx_text){text.data + at, text.length - at});
        if (length == 0) {
            dx_write_text(writer, (dx_text){text.data + start, at - start});
            dx_write_format(writer, "\\x%02X", (unsigned char)text.data[at]);
            start = at + 1;
        }
    }
    if (start < text.length)
        dx_write_text(writer, (dx_text){text.data + start, text.length - start});
}

static bool is_printable_ascii(dx_text text)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t word, outside = 0;
    size_t at = 0;

    /* A byte's top bit comes to be set if it is below ' ' or above '~'. */
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        outside |= word | (word - ' ' * ones) | (word + ones);
    }
    while (at < text.length && text.data[at] >= ' ' && text.data[at] <= '~')
        at++;
    return at == text.length && (outside & 0x80 * ones) == 0;
}

dx_text dxo_join_texts(dxo_arena *arena, const dx_text *parts, size_t count)
{
    size_t length = 0;

    for (size_t i = 0; i < count; i++)
        length += parts[i].length;

    char *joined = dxo_allocate(arena, length + 1), *end = joined;
    for (size_t i = 0; i < count; end += parts[i++].length)
        if (parts[i].length > 0)
            memcpy(end, parts[i].data, parts[i].length);
    *end = '\0';
    return (dx_text){joined, length};
}

dx_text dxo_safe_text(dxo_arena *arena, dx_text text)
{
    dx_writer writer = {.length = text.length};

    if (is_printable_ascii(text))
        return DXO_JOIN_TEXTS(arena, text);
    /* A second time only if there is something to escape. */
    do {
        writer = dx_writer_on(dxo_allocate(arena, writer.length + 1), writer.length + 1);
        write_safely(&writer, text);
    } while (writer.length >= writer.capacity);
    return (dx_text){writer.buffer, writer.length};
}

const char *dxo_shown(dxo_arena *arena, dx_text text)
{
    dx_text safe = dxo_safe_text(arena, (dx_text){text.data, (size_t)dx_shown_length(text)});
    bool is_cut =
        (size_t)dx_shown_length(text) < text.length || (size_t)dx_shown_length(safe) < safe.length;

    return is_cut ? dxo_format(arena, "%.*s...", DX_SHOW(safe)).data : safe.data;
}

typedef struct dxo_entry {
    dx_text key;
    size_t hash;
    void *pointer;
} dxo_entry;

/* Eight bytes at a time, since tensors' names are long paths. The last eight may overlap. */
static inline size_t hash_of(dx_text key)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t hash = key.length, word;
    size_t at = 0;

    for (; at + sizeof word < key.length; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = (hash ^ word) * golden_ratio;
        hash ^= hash >> 32;
    }
    if (key.length >= sizeof word)
        memcpy(&word, key.data + key.length - sizeof word, sizeof word);
    else
        for (word = 0; at < key.length; at++)
            word = word << 8 | (unsigned char)key.data[at];
    hash = (hash ^ word) * golden_ratio;
    return (size_t)((hash ^ hash >> 32) * golden_ratio >> 32);
}

/* The slot that has the key, or the empty one where it would go. */
static inline dxo_entry **slot_for(const dxo_table *table, dx_text key, size_t hash)
{
    for (size_t i = hash;; i++) {
        dxo_entry **slot = &table->slots[i & (table->capacity - 1)];

        if (!*slot || ((*slot)->hash == hash && dx_is_same_text((*slot)->key, key)))
            return slot;
    }
}

void dxo_table_reserve(dxo_arena *arena, dxo_table *table, size_t more)
{
    dxo_table grown = {NULL, table->count, table->capacity ? table->capacity : FIRST_SLOTS};

    while (2 * (table->count + more) > grown.capacity)
        grown.capacity *= 2;
    if (grown.capacity == table->capacity)
        return;
    grown.slots = DXO_NEW(arena, dxo_entry *, grown.capacity);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i])
            *slot_for(&grown, table->slots[i]->key, table->slots[i]->hash) = table->slots[i];
    *table = grown;
}

void **dxo_table_place(dxo_arena *arena, dxo_table *table, dx_text key)
{
    size_t hash = hash_of(key);

    if (2 * table->count >= table->capacity)
        dxo_table_reserve(arena, table, 3 * table->count);

    dxo_entry **slot = slot_for(table, key, hash);
    if (!*slot) {
        *slot = dxo_allocate(arena, sizeof **slot);
        **slot = (dxo_entry){key, hash, NULL};
        table->count++;
    }
    return &(*slot)->pointer;
}

void *dxo_table_find(const dxo_table *table, dx_text key)
{
    const dxo_entry *entry = table->capacity > 0 ? *slot_for(table, key, hash_of(key)) : NULL;

    return entry ? entry->pointer : NULL;
}
