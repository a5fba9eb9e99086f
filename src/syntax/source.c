#include "syntax/source.h"

#include "base/utf8.h"

dx_id dx_fail_at(dx_context *cx, dx_span span, dx_status code, const char *format, ...)
{
    va_list arguments;

    if (dx_failed(cx))
        return 0;
    va_start(arguments, format);
    dx_set_error_arguments(&cx->error, code, format, arguments);
    va_end(arguments);
    cx->error.span = span;
    return 0;
}

void dx_place_error(dx_context *cx, dx_span span)
{
    dx_span *own = &cx->error.span;

    if (dx_failed(cx) && (own->line == 0 || own->offset < span.offset ||
                          own->offset + own->length > span.offset + span.length))
        *own = span;
}

int32_t dx_next_character(dx_text text, size_t *offset)
{
    const unsigned char *bytes = (const unsigned char *)text.data + *offset;
    size_t length = dx_character_length((dx_text){text.data + *offset, text.length - *offset});

    *offset += length ? length : 1;
    if (length <= 1)
        return length ? bytes[0] : DX_NOT_UTF8;
    int32_t character = bytes[0] & (0xFF >> length);
    for (size_t i = 1; i < length; i++)
        character = character << 6 | (bytes[i] & 0x3F);
    return character;
}
