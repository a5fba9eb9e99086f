/* Writes text into a fixed buffer as snprintf does: what fits, terminated, counting all of it. */
#ifndef DX_BASE_WRITER_H
#define DX_BASE_WRITER_H

#include <stdarg.h>

#include <dimexpr/core.h>

#include "base/compiler.h"

typedef struct dx_writer {
    char *buffer;
    size_t capacity, length;
} dx_writer;

dx_writer dx_writer_on(char *buffer, size_t capacity);
void dx_write_text(dx_writer *writer, dx_text text);
void dx_write(dx_writer *writer, const char *string);
void dx_write_integer(dx_writer *writer, int64_t value);
void dx_write_format(dx_writer *writer, const char *format, ...) DX_PRINTF(2, 3);
void dx_write_arguments(dx_writer *writer, const char *format, va_list arguments) DX_PRINTF(2, 0);

/* `[2, 3]`, with every value as a number. */
void dx_write_dims(dx_writer *writer, dx_dims dims);

/* A backslash and one of the letters stands for the character at the same place. */
#define DX_ESCAPE_LETTERS "\"\\nrt"
#define DX_ESCAPED_CHARACTERS "\"\\\n\r\t"

/* The case of the digits in `\x7F`: layouts are written in lower, and `.dx` source in upper. */
typedef enum dx_hex_case { DX_LOWER_HEX, DX_UPPER_HEX } dx_hex_case;

/* What goes between double quotes: one line of UTF-8, whatever the bytes are. */
void dx_write_with_escapes(dx_writer *writer, dx_text text, dx_hex_case hex);

/* If the text did not fit, ends it with "..." after a whole character. */
void dx_mark_cut(dx_writer *writer);

/* The same for a message, which is one line: control characters become spaces. */
void dx_end_line(dx_writer *writer);

static inline bool dx_is_same_text(dx_text a, dx_text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

#endif
