#include "base/template.h"

#include "base/utf8.h"

/* Reads the field at the start of the rest, if one is there. */
static bool read_field(dx_template *reader)
{
    const char *start = reader->rest.data, *end = start + reader->rest.length, *c = start + 1;
    uint64_t number = 0;

    reader->letter = (char)(c < end && dx_is_letter(*c) ? *c++ : '\0');
    const char *digits = c;
    for (; c < end && dx_is_digit(*c) && number <= UINT32_MAX; c++)
        number = 10 * number + (uint64_t)(*c - '0');
    if (c == end || *c != '}' || number > UINT32_MAX)
        return false;
    reader->number = c > digits ? (uint32_t)number : reader->next_number++;
    reader->field = (dx_text){start, (size_t)(c + 1 - start)};
    reader->rest = (dx_text){c + 1, (size_t)(end - c - 1)};
    return true;
}

bool dx_next_field(dx_template *reader, dx_writer *writer, dx_text_writer *write)
{
    while (reader->rest.length > 0) {
        dx_text rest = reader->rest;
        const char *brace = memchr(rest.data, '{', rest.length);
        size_t length = !brace ? rest.length : brace > rest.data ? (size_t)(brace - rest.data) : 1;

        if (brace == rest.data && read_field(reader))
            return true;
        write(writer, (dx_text){rest.data, length});
        length += brace == rest.data && rest.length > 1 && brace[1] == '{';
        reader->rest = (dx_text){rest.data + length, rest.length - length};
    }
    return false;
}

void dx_write_doubling_braces(dx_writer *writer, dx_text text)
{
    for (const char *brace; text.length > 0 && (brace = memchr(text.data, '{', text.length));) {
        size_t length = (size_t)(brace - text.data) + 1;
        dx_write_text(writer, (dx_text){text.data, length});
        dx_write(writer, "{");
        text = (dx_text){brace + 1, text.length - length};
    }
    dx_write_text(writer, text);
}
