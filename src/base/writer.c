#include "base/writer.h"

#include <stdio.h>

#include "base/arithmetic.h"
#include "base/utf8.h"

dx_writer dx_writer_on(char *buffer, size_t capacity)
{
    if (capacity > 0)
        buffer[0] = '\0';
    return (dx_writer){buffer, capacity, 0};
}

/* Counting the terminator. */
static size_t room_left(const dx_writer *writer)
{
    return writer->length < writer->capacity ? writer->capacity - writer->length : 0;
}

void dx_write_text(dx_writer *writer, dx_text text)
{
    size_t room = room_left(writer);

    if (room > 0 && text.length > 0) {
        size_t count = text.length < room ? text.length : room - 1;
        memcpy(writer->buffer + writer->length, text.data, count);
        writer->buffer[writer->length + count] = '\0';
    }
    writer->length += text.length;
}

void dx_write(dx_writer *writer, const char *string)
{
    dx_write_text(writer, dx_string(string));
}

void dx_write_integer(dx_writer *writer, int64_t value)
{
    char digits[sizeof "-9223372036854775808"];
    size_t start = sizeof digits;
    uint64_t rest = dx_magnitude(value);

    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        digits[--start] = '-';
    dx_write_text(writer, (dx_text){digits + start, sizeof digits - start});
}

void dx_write_arguments(dx_writer *writer, const char *format, va_list arguments)
{
    size_t room = room_left(writer);
    int length = vsnprintf(room ? writer->buffer + writer->length : NULL, room, format, arguments);

    if (length > 0)
        writer->length += (size_t)length;
}

void dx_write_format(dx_writer *writer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    dx_write_arguments(writer, format, arguments);
    va_end(arguments);
}

void dx_write_dims(dx_writer *writer, dx_dims dims)
{
    dx_write(writer, "[");
    for (size_t i = 0; i < dims.rank; i++) {
        dx_write(writer, i > 0 ? ", " : "");
        dx_write_integer(writer, dims.dims[i]);
    }
    dx_write(writer, "]");
}

void dx_write_with_escapes(dx_writer *writer, dx_text text, dx_hex_case hex)
{
    static const char escaped[] = DX_ESCAPED_CHARACTERS;

    for (size_t i = 0; i < text.length;) {
        unsigned char byte = (unsigned char)text.data[i];
        const char *known = memchr(escaped, byte, sizeof escaped - 1);
        size_t length = dx_character_length((dx_text){text.data + i, text.length - i});

        if (known)
            dx_write_format(writer, "\\%c", DX_ESCAPE_LETTERS[known - escaped]);
        else if (length == 0 || byte < ' ' || byte == 0x7F)
            dx_write_format(writer, hex == DX_UPPER_HEX ? "\\x%02X" : "\\x%02x", byte);
        else
            dx_write_text(writer, (dx_text){text.data + i, length});
        i += length > 0 ? length : 1;
    }
}

void dx_mark_cut(dx_writer *writer)
{
    if (writer->length < writer->capacity || writer->capacity < sizeof "...")
        return;
    size_t end = writer->capacity - sizeof "...";
    while (end > 0 && dx_continues_character(writer->buffer[end]))
        end--;
    memcpy(writer->buffer + end, "...", sizeof "...");
}

void dx_end_line(dx_writer *writer)
{
    for (size_t i = 0; i < writer->length && i + 1 < writer->capacity; i++)
        if ((unsigned char)writer->buffer[i] < ' ' || writer->buffer[i] == 0x7F)
            writer->buffer[i] = ' ';
    dx_mark_cut(writer);
}
