/*
 * Reads the text forms. Blanks may stand between tokens, and a comma after the last item.
 *
 *   shape   "[" (NUMBER | "?"), ... "]"
 *   extent  "{" LABEL (":" | "=") NUMBER, ... "}"
 *   point   LABEL "=" NUMBER "/" NUMBER, ...
 *   region  [SIGNED "+"] LABEL "=" NUMBER "/" SIGNED, ...
 */
#include "base/arithmetic.h"
#include "base/utf8.h"
#include "layout/steps.h"
#include "layout/text.h"

enum { END_OF_FORM = -1 };

typedef struct form_reader {
    dx_attempt attempt;
    dx_text text;
    size_t start, at; /* the start is after a byte-order mark */

    char *label_room;
    size_t label_capacity;

    dx_region read;               /* a shape's sizes go here too, and a point's extent */
    int64_t numbers[DX_MAX_RANK]; /* a point's coordinates */
} form_reader;

static int byte_at(const form_reader *reader, size_t at)
{
    return at < reader->text.length ? (unsigned char)reader->text.data[at] : END_OF_FORM;
}

static bool skip_bytes(form_reader *reader, const char *bytes)
{
    size_t length = 0;

    for (; bytes[length] != '\0'; length++)
        if (byte_at(reader, reader->at + length) != (unsigned char)bytes[length])
            return false;
    reader->at += length;
    return true;
}

/* Skips blanks, no-break spaces among them, and returns the byte that starts the next token. */
static int peek_token(form_reader *reader)
{
    for (;;) {
        int byte = byte_at(reader, reader->at);

        if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n')
            reader->at++;
        else if (!skip_bytes(reader, "\xC2\xA0") && !skip_bytes(reader, "\xE2\x80\xAF"))
            return byte;
    }
}

static bool accept_token(form_reader *reader, int token)
{
    bool is_next = peek_token(reader) == token;

    reader->at += is_next && token != END_OF_FORM;
    return is_next;
}

/* Gives the error the span from the reader's place, and returns `code`. */
DX_COLD static dx_status mark_form_span(const form_reader *reader, size_t length, dx_status code)
{
    dx_span span = {(uint32_t)reader->at, (uint32_t)length, 1, 1};

    if (!reader->attempt.error)
        return code;
    for (size_t at = reader->start; at < reader->at; at++) {
        int byte = byte_at(reader, at);

        span.line += byte == '\n';
        span.column = byte == '\n' ? 1 : span.column + !dx_continues_character(byte);
    }
    reader->attempt.error->span = span;
    return code;
}

DX_COLD static dx_status refuse_token(const form_reader *reader, const char *expected)
{
    dx_writer writer = dx_begin_refusal(&reader->attempt, DX_ERROR_SYNTAX);
    dx_text found = {NULL, 0};

    dx_write_format(&writer, "expected %s, found ", expected);
    if (reader->at == reader->text.length) {
        dx_write(&writer, "the end");
    } else {
        found = (dx_text){reader->text.data + reader->at, reader->text.length - reader->at};
        size_t length = dx_character_length(found);
        found.length = length > 0 ? length : 1;
        dx_write_quoted_label(&writer, found);
        dx_write(&writer, length == 0 ? ", which is not UTF-8" : "");
        dx_write(&writer, length > 1 ? ", which is not ASCII" : "");
    }
    return mark_form_span(reader, found.length, DX_ERROR_SYNTAX);
}

static dx_status expect_token(form_reader *reader, char token)
{
    const char quoted[] = {'"', token, '"', '\0'};

    return accept_token(reader, token) ? DX_OK : refuse_token(reader, quoted);
}

static dx_status read_number(form_reader *reader, const char *what, bool is_signed, int64_t *number)
{
    int64_t sign = peek_token(reader) == '-' && is_signed ? -1 : 1;
    size_t start = reader->at;
    bool fits = true;

    reader->at += sign < 0;
    if (!dx_is_digit(byte_at(reader, reader->at)))
        return refuse_token(reader, what);
    *number = 0;
    for (int byte; dx_is_digit(byte = byte_at(reader, reader->at)); reader->at++)
        fits = fits && dx_checked_mul(*number, 10, number) &&
               dx_checked_add(*number, sign * (byte - '0'), number);
    if (fits)
        return DX_OK;

    size_t length = reader->at - start;
    reader->at = start;
    return mark_form_span(reader, length,
                          dx_refuse(&reader->attempt, DX_ERROR_OVERFLOW,
                                    "a number does not fit in int64_t", DX_WHOLE_SHAPE, 0, 0));
}

static dx_status keep_label_byte(form_reader *reader, int byte)
{
    if (reader->label_capacity == 0)
        return dx_refuse(&reader->attempt, DX_ERROR_ARGUMENT,
                         "there is too little room for its labels; {0} bytes are enough",
                         DX_WHOLE_SHAPE, (int64_t)reader->text.length, 0);
    reader->label_capacity--;
    *reader->label_room++ = (char)byte;
    return DX_OK;
}

/* After a backslash. */
static dx_status read_label_escape(form_reader *reader, int *byte)
{
    static const char letters[] = DX_ESCAPE_LETTERS, digits[] = "0123456789abcdef0123456789ABCDEF";

    if (!skip_bytes(reader, "x")) {
        const char *letter = memchr(letters, byte_at(reader, reader->at), sizeof letters - 1);
        if (!letter)
            return refuse_token(reader, "one of \" \\ n r t x after a backslash");
        *byte = (unsigned char)DX_ESCAPED_CHARACTERS[letter - letters];
        reader->at++;
        return DX_OK;
    }
    *byte = 0;
    for (int i = 0; i < 2; i++, reader->at++) {
        const char *digit = memchr(digits, byte_at(reader, reader->at), sizeof digits - 1);
        if (!digit)
            return refuse_token(reader, "a hexadecimal digit");
        *byte = *byte * 16 + (int)(digit - digits) % 16;
    }
    return DX_OK;
}

/* After the opening quote. */
static dx_status read_quoted_label(form_reader *reader)
{
    while (!skip_bytes(reader, "\"")) {
        dx_text rest = {reader->text.data + reader->at, reader->text.length - reader->at};
        size_t length = rest.length > 0 ? dx_character_length(rest) : 0;
        int byte = 0;

        if (length == 0)
            return refuse_token(reader, "more of the label or its closing quote");
        if (skip_bytes(reader, "\\")) {
            DX_TRY(read_label_escape(reader, &byte));
            DX_TRY(keep_label_byte(reader, byte));
            continue;
        }
        while (length-- > 0)
            DX_TRY(keep_label_byte(reader, byte_at(reader, reader->at++)));
    }
    return DX_OK;
}

/* A label and the sign after it, whose byte of the text pays for the label's terminator. */
static dx_status read_axis_label(form_reader *reader, size_t axis, char sign)
{
    const char *start = reader->label_room;

    if (accept_token(reader, '"'))
        DX_TRY(read_quoted_label(reader));
    else if (!dx_is_word_byte(peek_token(reader)))
        return refuse_token(reader, "a label");
    else
        while (dx_is_word_byte(byte_at(reader, reader->at)))
            DX_TRY(keep_label_byte(reader, byte_at(reader, reader->at++)));
    if (!accept_token(reader, '='))
        DX_TRY(expect_token(reader, sign));
    DX_TRY(keep_label_byte(reader, '\0'));
    reader->read.extent.labels[axis] = (dx_text){start, (size_t)(reader->label_room - start) - 1};
    return DX_OK;
}

static dx_status read_axis_size(form_reader *reader, size_t axis)
{
    return read_number(reader, "a size", false, &reader->read.extent.sizes[axis]);
}

static dx_status read_shape_axis(form_reader *reader, size_t axis)
{
    int64_t *size = &reader->read.extent.sizes[axis];

    *size = DX_DYNAMIC;
    return accept_token(reader, '?') ? DX_OK : read_number(reader, "a size or \"?\"", false, size);
}

static dx_status read_extent_axis(form_reader *reader, size_t axis)
{
    DX_TRY(read_axis_label(reader, axis, ':'));
    return read_axis_size(reader, axis);
}

static dx_status read_point_axis(form_reader *reader, size_t axis)
{
    DX_TRY(read_axis_label(reader, axis, '='));
    DX_TRY(read_number(reader, "a coordinate", false, &reader->numbers[axis]));
    DX_TRY(expect_token(reader, '/'));
    return read_axis_size(reader, axis);
}

static dx_status read_region_axis(form_reader *reader, size_t axis)
{
    DX_TRY(read_axis_label(reader, axis, '='));
    DX_TRY(read_axis_size(reader, axis));
    DX_TRY(expect_token(reader, '/'));
    return read_number(reader, "a stride", true, &reader->read.strides[axis]);
}

/* Reads the axes up to `closer`, which must end the text. */
static dx_status read_form_axes(form_reader *reader, dx_status (*read_axis)(form_reader *, size_t),
                                int closer)
{
    size_t *rank = &reader->read.extent.rank;

    while (!accept_token(reader, closer)) {
        DX_TRY(read_axis(reader, *rank));
        ++*rank;
        if (!accept_token(reader, ',') && peek_token(reader) != closer)
            return refuse_token(reader, closer == ']'   ? "\",\" or \"]\""
                                        : closer == '}' ? "\",\" or \"}\""
                                                        : "\",\" or the end");
        if (*rank == DX_MAX_RANK && peek_token(reader) != closer)
            return mark_form_span(reader, 0, dx_check_rank_limit(&reader->attempt, *rank + 1));
    }
    return accept_token(reader, END_OF_FORM) ? DX_OK : refuse_token(reader, "the end");
}

/* A label may be a number too, so only the `+` tells an offset. */
static dx_status read_region_offset(form_reader *reader)
{
    bool is_negative = peek_token(reader) == '-';
    size_t start = reader->at;

    while (dx_is_digit(byte_at(reader, reader->at)))
        reader->at++;
    bool has_offset = is_negative || peek_token(reader) == '+';
    reader->at = start;
    if (!has_offset)
        return DX_OK;
    DX_TRY(read_number(reader, "an offset", true, &reader->read.offset));
    return expect_token(reader, '+');
}

static dx_status begin_form(form_reader *reader, const char *action, dx_text text, char *labels,
                            size_t capacity, dx_error *error)
{
    reader->attempt = DX_ATTEMPT(error, action, &reader->text);
    reader->text = text;
    reader->at = 0;
    reader->label_room = labels;
    reader->label_capacity = labels ? capacity : 0;
    reader->read.extent.rank = 0;
    reader->read.offset = 0;
    if (text.length > DX_MAX_TEXT)
        return dx_refuse(&reader->attempt, DX_ERROR_LIMIT,
                         "{0} bytes are past the limit of {1} (DX_MAX_TEXT)", DX_WHOLE_SHAPE,
                         (int64_t)text.length, DX_MAX_TEXT);
    skip_bytes(reader, "\xEF\xBB\xBF");
    reader->start = reader->at;
    return DX_OK;
}

dx_status dx_dims_parse(dx_text text, dx_dims_buffer *result, dx_error *error)
{
    form_reader reader;

    DX_TRY(begin_form(&reader, "parse {t} as a shape", text, NULL, 0, error));
    DX_TRY(expect_token(&reader, '['));
    DX_TRY(read_form_axes(&reader, read_shape_axis, ']'));
    dx_store_dims(dx_extent_dims(&reader.read.extent), result);
    return DX_OK;
}

dx_status dx_extent_parse(dx_text text, char *labels, size_t capacity, dx_extent *result,
                          dx_error *error)
{
    form_reader reader;
    const dx_extent *extent = &reader.read.extent;

    DX_TRY(begin_form(&reader, "parse {t} as an extent", text, labels, capacity, error));
    DX_TRY(expect_token(&reader, '{'));
    DX_TRY(read_form_axes(&reader, read_extent_axis, '}'));
    return dx_label_sizes(&reader.attempt, extent->labels, dx_extent_dims(extent), result);
}

dx_status dx_point_parse(dx_text text, char *labels, size_t capacity, dx_point *result,
                         dx_error *error)
{
    form_reader reader;
    const dx_extent *extent = &reader.read.extent;

    DX_TRY(begin_form(&reader, "parse {t} as a point", text, labels, capacity, error));
    DX_TRY(read_form_axes(&reader, read_point_axis, END_OF_FORM));
    return dx_join_point(&reader.attempt, extent, (dx_dims){reader.numbers, extent->rank}, result);
}

dx_status dx_region_parse(dx_text text, char *labels, size_t capacity, dx_region *result,
                          dx_error *error)
{
    form_reader reader;
    const dx_region *region = &reader.read;

    DX_TRY(begin_form(&reader, "parse {t} as a region", text, labels, capacity, error));
    DX_TRY(read_region_offset(&reader));
    DX_TRY(read_form_axes(&reader, read_region_axis, END_OF_FORM));
    return dx_label_layout(&reader.attempt, region->extent.labels, dx_region_layout(region),
                           result);
}
