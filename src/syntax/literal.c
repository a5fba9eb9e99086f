#include "syntax/literal.h"

#include "base/floats.h"
#include "base/utf8.h"
#include "expr/precision.h"

bool dx_read_digits(dx_text digits, uint64_t most, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        uint64_t digit = (uint64_t)(digits.data[i] - '0');

        if (digits.data[i] == '_' && i > 0 && i + 1 < digits.length)
            continue;
        if (digit > 9 || *value > UINT64_MAX / 10 || *value * 10 > most - digit)
            return false;
        *value = *value * 10 + digit;
    }
    return digits.length > 0;
}

dx_id dx_read_integer(dx_context *cx, dx_text digits, bool is_negative)
{
    uint64_t magnitude;

    if (!dx_read_digits(digits, (uint64_t)INT64_MAX + is_negative, &magnitude))
        return dx_fail(cx, DX_ERROR_OVERFLOW, "overflow: %s%.*s does not fit in int64_t",
                       is_negative ? "-" : "", DX_SHOW(digits));
    if (magnitude == 0)
        return dx_make_constant(cx, 0);
    if (digits.data[0] == '0')
        return dx_fail(
            cx, DX_ERROR_SYNTAX,
            "%.*s has a leading zero, which some languages read as octal; write %" PRIu64,
            DX_SHOW(digits), magnitude);
    return dx_make_constant(cx, is_negative ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude);
}

dx_id dx_read_decimal(dx_context *cx, dx_text token)
{
    int64_t ordinal = dx_read_ordinal(token);

    if (ordinal > DX_LARGEST_ORDINAL)
        return dx_fail(cx, DX_ERROR_OVERFLOW, "overflow: %.*s is too large for a double",
                       DX_SHOW(token));
    return dx_make_double(cx, ordinal);
}

dx_id dx_read_name(dx_context *cx, dx_arena *arena, dx_text token)
{
    if (token.data[0] != '`')
        return dx_make_symbol(cx, token);

    char *name = dx_allocate(arena, token.length);
    size_t length = 0;
    if (!name)
        return 0;
    for (size_t i = 1; i + 1 < token.length; i += token.data[i] == '`' ? 2 : 1)
        name[length++] = token.data[i];
    return dx_make_symbol(cx, (dx_text){name, length});
}

static int hex_digit_value(char c)
{
    if (dx_is_digit(c))
        return c - '0';
    c |= 'a' - 'A';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* The byte that the escape after a backslash stands for, or -1. Moves to its last character. */
static int read_escape(const char **escape)
{
    static const char letters[] = "\\\"'nrt", meanings[] = "\\\"'\n\r\t";
    const char *text = *escape, *letter = strchr(letters, text[0]);

    if (letter)
        return meanings[letter - letters];
    /* The closing quote is no digit, so this stays inside the token. */
    if (text[0] != 'x' || hex_digit_value(text[1]) < 0 || hex_digit_value(text[2]) < 0)
        return -1;
    *escape += 2;
    return hex_digit_value(text[1]) * 16 + hex_digit_value(text[2]);
}

dx_text dx_read_string(dx_context *cx, dx_arena *arena, dx_text token)
{
    char *text = dx_allocate(arena, token.length);
    size_t length = 0;

    if (!text)
        return dx_string("");
    for (const char *c = token.data + 1; c < token.data + token.length - 1; c++) {
        int byte = (unsigned char)*c;

        if (byte == '\\') {
            c++;
            byte = read_escape(&c);
        }
        if (byte < 0) {
            dx_fail(cx, DX_ERROR_SYNTAX,
                    "unknown escape in this string; expected \\\\, \\\", \\n, \\r, \\t or \\xHH");
            return dx_string("");
        }
        text[length++] = (char)byte;
    }
    text[length] = '\0';
    return (dx_text){text, length};
}
