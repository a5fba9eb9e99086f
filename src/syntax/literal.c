#include "syntax/literal.h"

#include "base/utf8.h"

enum {
    DOUBLE_MANTISSA_BITS = 53,
    MOST_DECIMAL_PLACES = 62, /* 2**62 is the largest denominator */
    MOST_DECIMAL_DIGITS = 100,
    MOST_DECIMAL_EXPONENT = 1 << 30
};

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

/* `digits / 10**places`, with no zero at either end of the digits. */
typedef struct scaled_digits {
    char digits[MOST_DECIMAL_DIGITS];
    size_t count;
    int64_t places;
} scaled_digits;

static int64_t decimal_exponent(dx_text text)
{
    size_t sign = text.data[0] == '+' || text.data[0] == '-';
    uint64_t size;

    if (!dx_read_digits((dx_text){text.data + sign, text.length - sign}, MOST_DECIMAL_EXPONENT,
                        &size))
        size = MOST_DECIMAL_EXPONENT;
    return text.data[0] == '-' ? -(int64_t)size : (int64_t)size;
}

/* Says whether there was room for the digits. */
static bool scale_decimal(dx_text token, scaled_digits *number)
{
    bool is_past_point = false;
    size_t zeros = 0, i = 0;

    for (; i < token.length && token.data[i] != 'e' && token.data[i] != 'E'; i++) {
        char c = token.data[i];

        is_past_point |= c == '.';
        if (c == '.' || c == '_')
            continue;
        number->places += is_past_point;
        if (c == '0') {
            zeros += number->count > 0;
            continue;
        }
        if (number->count + zeros >= MOST_DECIMAL_DIGITS)
            return false;
        for (; zeros > 0; zeros--)
            number->digits[number->count++] = '0';
        number->digits[number->count++] = c;
    }
    number->places -= (int64_t)zeros;
    if (i < token.length)
        number->places -= decimal_exponent((dx_text){token.data + i + 1, token.length - i - 1});
    return true;
}

/* Says whether that left no remainder. */
static bool divide_digits_by_five(scaled_digits *number)
{
    int remainder = 0;

    for (size_t i = 0; i < number->count; i++) {
        int part = remainder * 10 + number->digits[i] - '0';

        number->digits[i] = (char)('0' + part / 5);
        remainder = part % 5;
    }
    return remainder == 0;
}

static dx_id refuse_decimal(dx_context *cx, dx_text token, const scaled_digits *number)
{
    static const char zeros[] = "000000000000000000";

    if (number->places <= 0 || number->places >= (int64_t)sizeof zeros ||
        number->count >= sizeof zeros)
        return dx_fail(cx, DX_ERROR_DOMAIN,
                       "%.*s is not exact in binary floating point; write it with integers",
                       DX_SHOW(token));
    return dx_fail(cx, DX_ERROR_DOMAIN,
                   "%.*s is not exact in binary floating point, so frameworks round it; "
                   "write %.*s/1%.*s",
                   DX_SHOW(token), (int)number->count, number->digits, (int)number->places, zeros);
}

dx_id dx_read_decimal(dx_context *cx, dx_text token)
{
    scaled_digits written = {.count = 0};
    uint64_t numerator;

    if (!scale_decimal(token, &written))
        return refuse_decimal(cx, token, &written);
    if (written.count == 0)
        return dx_make_constant(cx, 0);

    /* digits / 10**p is (digits / 5**p) / 2**p. */
    scaled_digits reduced = written;
    for (int64_t i = 0; i < written.places; i++)
        if (!divide_digits_by_five(&reduced))
            return refuse_decimal(cx, token, &written);
    bool fits = written.places <= MOST_DECIMAL_PLACES &&
                dx_read_digits((dx_text){reduced.digits, reduced.count}, INT64_MAX, &numerator);
    for (int64_t i = written.places; fits && i < 0; i++) {
        fits = numerator <= INT64_MAX / 10;
        numerator *= 10;
    }
    if (!fits)
        return dx_fail(cx, DX_ERROR_OVERFLOW, "overflow: %.*s needs more than int64_t holds",
                       DX_SHOW(token));
    uint64_t lowest_bit = numerator & (0 - numerator);
    if (numerator >> DOUBLE_MANTISSA_BITS >= lowest_bit)
        return refuse_decimal(cx, token, &written);

    dx_id top = dx_make_constant(cx, (int64_t)numerator);
    if (written.places <= 0)
        return top;
    return dx_make_binary(cx, DX_KIND_DIV, top, dx_make_constant(cx, INT64_C(1) << written.places));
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
