/* Doubles as text. The C library converts, but never sees a decimal point, which is the locale's.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/floats.h"
#include "base/operators.h"

enum {
    MOST_DIGITS_READ = 800, /* no double, or tie between two, has as many */
    MOST_DIGITS_WRITTEN = 17,
    FURTHEST_EXPONENT = 1 << 30
};

/* `digits * 10**exponent`, with room to write the exponent after them. */
typedef struct scaled_digits {
    char digits[MOST_DIGITS_READ + 32];
    int count;
    int64_t exponent;
} scaled_digits;

static int64_t written_exponent(dx_text text, size_t at)
{
    int64_t size = 0;
    bool is_negative = false;

    for (; at < text.length; at++) {
        is_negative |= text.data[at] == '-';
        if (text.data[at] >= '0' && text.data[at] <= '9')
            size = dx_lesser(size * 10 + text.data[at] - '0', FURTHEST_EXPONENT);
    }
    return is_negative ? -size : size;
}

/* Whatever stands between the digits, other than an underscore, is the point. */
static void scale_decimal(dx_text text, scaled_digits *number)
{
    bool is_past_point = false;
    size_t at = 0;

    number->count = 0;
    number->exponent = 0;
    for (; at < text.length && text.data[at] != 'e' && text.data[at] != 'E'; at++) {
        char c = text.data[at];
        if (c < '0' || c > '9') {
            is_past_point |= c != '_';
            continue;
        }
        number->exponent += (number->count == MOST_DIGITS_READ) - is_past_point;
        if (number->count < MOST_DIGITS_READ && (c != '0' || number->count > 0))
            number->digits[number->count++] = c;
        else if (c != '0') /* all that matters of the rest is that it is not 0 */
            number->digits[MOST_DIGITS_READ - 1] = '1';
    }
    number->exponent += written_exponent(text, at);
}

static int64_t ordinal_of_digits(scaled_digits *number)
{
    dx_writer writer =
        dx_writer_on(number->digits + number->count, sizeof number->digits - (size_t)number->count);

    dx_write(&writer, "e");
    dx_write_integer(&writer, number->exponent);
    return number->count == 0 ? 0 : dx_ordinal_of(strtod(number->digits, NULL));
}

int64_t dx_read_ordinal(dx_text decimal)
{
    scaled_digits number;

    scale_decimal(decimal, &number);
    return ordinal_of_digits(&number);
}

/* The fewest digits that give this magnitude back, and the double that they are. */
static int64_t find_shortest(int64_t magnitude, bool is_single, scaled_digits *number)
{
    int64_t read = 0, rounded = -1;

    for (int places = 0; places < MOST_DIGITS_WRITTEN && rounded != magnitude; places++) {
        char text[MOST_DIGITS_WRITTEN + 32];
        (void)snprintf(text, sizeof text, "%.*e", places, dx_double_of(magnitude));
        scale_decimal(dx_string(text), number);
        rounded = read = ordinal_of_digits(number);
        if (is_single && dx_compute_on_floats(DX_OP_NARROW, read, read, &rounded) != DX_OK)
            rounded = -1;
    }
    return read;
}

int64_t dx_shortest_for_single(int64_t ordinal)
{
    scaled_digits number;
    int64_t magnitude = find_shortest(ordinal < 0 ? -ordinal : ordinal, true, &number);

    return ordinal < 0 ? -magnitude : magnitude;
}

void dx_write_ordinal(dx_writer *writer, int64_t ordinal)
{
    static const char zeros[] = "0000000000000000";
    scaled_digits number = {0};

    /* A stored program may take any integer for a double. */
    if (ordinal == 0 || dx_magnitude(ordinal) > DX_LARGEST_ORDINAL) {
        dx_write(writer, ordinal == 0 ? "0.0" : ordinal < 0 ? "-inf" : "inf");
        return;
    }
    find_shortest(ordinal < 0 ? -ordinal : ordinal, false, &number);
    const char *digits = number.digits;
    int count = number.count, point = count + (int)number.exponent;
    dx_write(writer, ordinal < 0 ? "-" : "");
    if (point <= -4 || point > 16)
        dx_write_format(writer, "%c%s%.*se%+03d", digits[0], count > 1 ? "." : "", count - 1,
                        digits + 1, point - 1);
    else if (point <= 0)
        dx_write_format(writer, "0.%.*s%.*s", -point, zeros, count, digits);
    else if (point < count)
        dx_write_format(writer, "%.*s.%.*s", point, digits, count - point, digits + point);
    else
        dx_write_format(writer, "%.*s%.*s.0", count, digits, point - count, zeros);
}
