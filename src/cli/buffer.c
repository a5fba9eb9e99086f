#include "buffer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_LENGTH = 256, INTEGER_LENGTH = 20 };

void *allocated(void *block)
{
    if (!block) {
        (void)fputs("dimexpr: error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count > 0 ? count : 1, size));
}

char *reserve(buffer *text, size_t count)
{
    if (count >= text->capacity - text->length) {
        text->capacity = 2 * text->length + count + USUAL_LENGTH;
        text->data = allocated(realloc(text->data, text->capacity));
    }
    text->data[text->length] = '\0';
    return text->data + text->length;
}

void append_text(buffer *text, dx_text more)
{
    char *end = reserve(text, more.length);

    if (more.length > 0)
        memcpy(end, more.data, more.length);
    end[more.length] = '\0';
    text->length += more.length;
}

void append(buffer *text, const char *string)
{
    append_text(text, dx_string(string));
}

void append_integer(buffer *text, int64_t value)
{
    char digits[INTEGER_LENGTH + 1];

    (void)snprintf(digits, sizeof digits, "%" PRId64, value);
    append(text, digits);
}

void append_format(buffer *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    va_start(arguments, format);
    (void)vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void append_rounded_bytes(buffer *text, int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;

    for (; amount >= 1024; unit++)
        amount /= 1024;
    append_format(text, "%.*g %s", amount < 999 ? 3 : 4, amount, units[unit]);
}

void append_dims(buffer *text, dx_dims dims, bool has_holes)
{
    append(text, "[");
    for (size_t i = 0; i < dims.rank; i++) {
        append(text, i > 0 ? ", " : "");
        if (has_holes && dims.dims[i] == DX_DYNAMIC)
            append(text, "?");
        else
            append_integer(text, dims.dims[i]);
    }
    append(text, "]");
}

void append_expression(buffer *text, dx_context *cx, dx_expr e)
{
    size_t length = dx_print(cx, e, reserve(text, USUAL_LENGTH), USUAL_LENGTH + 1);

    if (length > USUAL_LENGTH)
        length = dx_print(cx, e, reserve(text, length), length + 1);
    text->length += length;
}

void append_as_named(buffer *text, dx_scope *scope, dx_expr e)
{
    size_t length = dx_print_named(scope, e, reserve(text, USUAL_LENGTH), USUAL_LENGTH + 1);

    if (length > USUAL_LENGTH)
        length = dx_print_named(scope, e, reserve(text, length), length + 1);
    text->length += length;
}

void append_error(buffer *text, const dx_error *error, dx_text file_name, dx_text source)
{
    size_t length = dx_print_error(error, file_name, source, NULL, 0);

    dx_print_error(error, file_name, source, reserve(text, length), length + 1);
    text->length += length;
}
