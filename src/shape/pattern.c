#include "shape/pattern.h"

#include "base/utf8.h"

dx_pattern dx_open_pattern(dx_operation *op, dx_text text)
{
    dx_check_array_argument(op, text.data, text.length, 0);
    op->pattern = text.data ? text : dx_string("");
    return (dx_pattern){op, op->pattern};
}

static void advance_pattern(dx_pattern *pattern, size_t length)
{
    pattern->rest.data += length;
    pattern->rest.length -= length;
}

/* The length of `token` if the rest starts with it, and otherwise 0. */
static size_t pattern_match(const dx_pattern *pattern, const char *token)
{
    size_t length = strlen(token);

    if (length > pattern->rest.length || memcmp(pattern->rest.data, token, length) != 0)
        return 0;
    return length;
}

static size_t pattern_space_length(const dx_pattern *pattern)
{
    return pattern_match(pattern, " ") + pattern_match(pattern, "\t") +
           pattern_match(pattern, "\xC2\xA0");
}

bool dx_pattern_has_ended(dx_pattern *pattern)
{
    for (size_t length; (length = pattern_space_length(pattern)) > 0;)
        advance_pattern(pattern, length);
    return pattern->rest.length == 0;
}

bool dx_take_token(dx_pattern *pattern, const char *token)
{
    size_t length = dx_pattern_has_ended(pattern) ? 0 : pattern_match(pattern, token);

    advance_pattern(pattern, length);
    return length > 0;
}

char dx_take_letter(dx_pattern *pattern)
{
    if (dx_pattern_has_ended(pattern) || !dx_is_letter(*pattern->rest.data))
        return 0;
    advance_pattern(pattern, 1);
    return pattern->rest.data[-1];
}

/* The bytes of the next character if it belongs in a word, and otherwise 0. */
static size_t word_character_length(const dx_pattern *pattern)
{
    if (pattern->rest.length == 0 || pattern_space_length(pattern) > 0)
        return 0;

    char c = *pattern->rest.data;
    if ((unsigned char)c >= 0x80)
        return dx_character_length(pattern->rest);
    return dx_is_word_byte(c);
}

dx_text dx_take_word(dx_pattern *pattern)
{
    dx_pattern_has_ended(pattern);

    const char *start = pattern->rest.data;
    for (size_t length; (length = word_character_length(pattern)) > 0;)
        advance_pattern(pattern, length);
    return (dx_text){start, (size_t)(pattern->rest.data - start)};
}

bool dx_expected_in_pattern(dx_pattern *pattern, const char *expected)
{
    dx_operation *op = pattern->op;
    size_t column = 1;

    if (dx_pattern_has_ended(pattern))
        return DX_REFUSE(op, DX_ERROR_SYNTAX, "expected %s at the end of the pattern", expected);
    for (const char *c = op->pattern.data; c < pattern->rest.data; c++)
        column += !dx_continues_character(*c);
    return DX_REFUSE(op, DX_ERROR_SYNTAX, "expected %s at character %zu of the pattern", expected,
                     column);
}

bool dx_get_pattern_sizes(dx_operation *op, dx_id shape, dx_ends ends, bool has_ellipsis,
                          dx_sizes *sizes)
{
    uint32_t axes = (uint32_t)(ends.head + ends.tail);

    if (!(has_ellipsis ? dx_get_ends(op, shape, ends, sizes)
                       : dx_get_sizes(op, shape, axes, sizes)))
        return false;
    return sizes->rank >= axes ||
           DX_REFUSE(op, DX_ERROR_RANK, "the rank is %" PRIu32 ", and must be at least %" PRIu32,
                     sizes->rank, axes);
}
