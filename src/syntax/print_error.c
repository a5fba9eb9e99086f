/* Errors as a compiler shows them. */
#include <dimexpr/parse.h>

#include "base/utf8.h"
#include "syntax/source.h"

/* A long line shows this many bytes before the span, and this many in all. */
enum { SHOWN_BEFORE_SPAN = 60, SHOWN_OF_LINE = 120 };

/* The characters that a terminal does not show one column wide. -1 is for those that it must not
 * be sent: controls, and marks that reorder or break a line. */
static const struct {
    int32_t first, last;
    int width;
} odd_widths[] = {
    {DX_NOT_UTF8, 0x1F, -1}, {0x7F, 0x9F, -1},     {0x300, 0x36F, 0},     {0x1100, 0x115F, 2},
    {0x200B, 0x200D, 0},     {0x2028, 0x202E, -1}, {0x2066, 0x2069, -1},  {0x2E80, 0xA4CF, 2},
    {0xAC00, 0xD7A3, 2},     {0xF900, 0xFAFF, 2},  {0xFE00, 0xFE0F, 0},   {0xFE30, 0xFE6F, 2},
    {0xFF00, 0xFF60, 2},     {0xFFE0, 0xFFE6, 2},  {0x1F300, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2},
};

static int terminal_width(int32_t character)
{
    for (size_t i = 0; i < DX_COUNT(odd_widths) && odd_widths[i].first <= character; i++)
        if (character <= odd_widths[i].last)
            return odd_widths[i].width;
    return 1;
}

/* Writes text so that it stays on its line, and returns the columns that it takes. */
static size_t write_visibly(dx_writer *writer, dx_text text)
{
    size_t columns = 0;

    for (size_t end = 0; end < text.length;) {
        size_t start = end;
        int32_t character = dx_next_character(text, &end);
        int width = terminal_width(character);

        if (character == DX_BYTE_ORDER_MARK)
            continue;
        if (width >= 0)
            dx_write_text(writer, (dx_text){text.data + start, end - start});
        else
            dx_write(writer, character == '\t' ? " " : "\xEF\xBF\xBD");
        columns += width >= 0 ? (size_t)width : 1;
    }
    return columns;
}

static bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_inside_character(dx_text source, size_t offset)
{
    return offset < source.length && dx_continues_character(source.data[offset]);
}

static void write_repeated(dx_writer *writer, const char *text, size_t count)
{
    while (count-- > 0)
        dx_write(writer, text);
}

static void write_excerpt(dx_writer *writer, dx_text source, dx_span span)
{
    size_t at = span.offset, start = at, end = at;

    while (start > 0 && !is_line_break(source.data[start - 1]) && at - start < SHOWN_OF_LINE)
        start--;
    while (end < source.length && !is_line_break(source.data[end]) && end - at < SHOWN_OF_LINE)
        end++;
    if (end - start >= SHOWN_OF_LINE && at - start > SHOWN_BEFORE_SPAN)
        start = at - SHOWN_BEFORE_SPAN;
    if (end - start > SHOWN_OF_LINE)
        end = start + SHOWN_OF_LINE;
    bool is_cut_before = start > 0 && !is_line_break(source.data[start - 1]);
    while (is_cut_before && start < at && is_inside_character(source, start))
        start++;
    while (end > at && is_inside_character(source, end))
        end--;
    size_t marked = span.length < end - at ? span.length : end - at;

    dx_write(writer, "  ");
    size_t indent = write_visibly(writer, dx_string(is_cut_before ? "..." : ""));
    indent += write_visibly(writer, (dx_text){source.data + start, at - start});
    size_t underlined = write_visibly(writer, (dx_text){source.data + at, marked});
    write_visibly(writer, (dx_text){source.data + at + marked, end - at - marked});
    dx_write(writer, end < source.length && !is_line_break(source.data[end]) ? "...\n  " : "\n  ");
    write_repeated(writer, " ", indent);
    dx_write(writer, "^");
    write_repeated(writer, "~", underlined > 0 ? underlined - 1 : 0);
    dx_write(writer, "\n");
}

size_t dx_print_error(const dx_error *error, dx_text file_name, dx_text source, char *buffer,
                      size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);

    if (!error)
        return 0;
    dx_span span = error->span;
    write_visibly(&writer, file_name);
    if (span.line > 0)
        dx_write_format(&writer, "%s%" PRIu32 ":%" PRIu32, file_name.length > 0 ? ":" : "",
                        span.line, span.column);
    dx_write(&writer, writer.length > 0 ? ": error: " : "error: ");
    write_visibly(&writer, dx_string(error->message));
    dx_write(&writer, "\n");
    if (span.line > 0 && source.length > 0 && span.offset <= source.length)
        write_excerpt(&writer, source, span);
    return writer.length;
}
