/* Each mechanism of the simplifier, beside rows where it must not apply. */
#include <stdio.h>
#include <string.h>

#include "support/query.h"
#include "support/suite.h"

static const struct {
    const char *query, *expected;
} simplifications[] = {
    /* Digits in a symbolic radix, and divisibility by a symbol */
    {"i // s % 8 + 8 * (i // (8 * s) % 2)", "i // s % 16"},
    {"i % (s * t) // s", "i // s % t"},
    {"i // s // t * t + i // s % t", "i // s"},
    {"(i * s + j) // (s * t) given j < s", "i // t"},
    {"i % a + a * (i // a % b)", "i % (a * b)"},
    {"i % a + a * (i // a % 4096)", "i % a + a * (i // a % 4096)"},
    {"(i * c + y) % d given c % d == 0", "y % d"},
    {"x % c % d given c % d == 0", "x % d"},
    {"b * s * c // (c // h) given c % h == 0", "b * h * s"},
    {"n // (n // 7) given n % 7 == 0", "7"},
    {"(w + 24) // 28 * 7 given w // 4 % 7 == 0", "w // 4"},
    {"ceildiv(n, ceildiv(n, 3)) given n >= 5", "3"},

    /* Like terms, where the whole normal form is longer or could overflow */
    {"a * b * 128 + max(a * c * 4, b * c) + a * b * 128 + a * c * 64 + a * b * 128",
     "a * b * 384 + max(a * c * 4, b * c) + a * c * 64"},
    {"b * (h - 2) * (w - 2) * 4 + align(n, 64) + b * (h - 2) * (w - 2) * 8 + align(n, 64) given h "
     ">= 2, w >= 2",
     "b * (h - 2) * (w - 2) * 12 + 2 * align(n, 64)"},
    {"a * b * 4 + c * d + a * b * 8 given signed(c)", "a * b * 4 + c * d + a * b * 8"},

    /* The least value that a size's own facts leave it */
    {"max(h // 2, 1) given h >= 1, max(h // 8, 1) == max(h % 16 + 16, h) // 8", "h // 2"},
    {"max(h, 9) + max(h, 10) given ceildiv(h, 16) * 2 == ceildiv(h, 8), h >= 1", "h + max(h, 10)"},

    /* A form that repeats nothing: as written if that is as small, but for what the scope solves */
    {"(b + a) * 3 // c", "(b + a) * 3 // c"},
    {"a + k given k >= 3, k <= 3", "a + 3"},
    {"a * k given k == b + 0, b >= 1", "a * b"},

    /* A second pass, after one that made a power */
    {"2 * (a + 3) * (a + 3) * 4", "8 * (a + 3) ** 2"},

    /* Powers, parity and monotony */
    {"2**(k + 1) - 2**k", "2 ** k"},
    {"2 * 2**(k - 1)", "2 ** k"},
    {"2**(k + 3) % 8", "0"},
    {"n * (n + 1) % 2", "0"},
    {"max(b * (h // 4) * (w // 4), b * (h // 2) * (w // 2))", "b * (h // 2) * (w // 2)"},

    /* Clamps and choices in sizes */
    {"(x if b >= 39 and b * a - (a - b) <= 0 and 2 < a else b) if 0 > b * a - (a - b) else z given "
     "signed(b)",
     "b if a - b > a * b else z"},
    {"(x if b < 39 or b * a - (a - b) > 0 or 2 < a else b) if 0 > b * a - (a - b) else z given "
     "signed(b)",
     "x if a - b > a * b else z"},
    {"min(a, b) + max(a, b)", "a + b"},
    {"max(max(n - 1, 0) - min(1, n), 0)", "max(n, 2) - 2"},
    {"max(max(h // 2, 1) // 2, 1)", "max(h // 4, 1)"},
    {"b * k if b >= 1 else 0", "b * k"},
    {"b * (k // b) if b >= 1 else 0", "b * (k // b) if b >= 1 else 0"},
    {"ceildiv(9 * (7 * h // 20) + 1, 2) - 1 - 1", "ceildiv(9 * (7 * h // 20) + 1, 2) - 2"},

    /* Polynomials */
    {"a + (b - a)", "b"},
    {"a*b + 10*a", "(b + 10) * a"},
    {"(a + b) * (a - b) - a*a + b*b", "0"},
    {"a*c + a*d + b*c + b*d", "(a + b) * (c + d)"},
    {"(a + b) * (c - 1) + 1", "(a + b) * (c - 1) + 1"},
    {"(a + b) ** 40", "(a + b) ** 40"},
    {"(a*b + 1) * c * (b*a + 1)", "c * (a * b + 1) ** 2"},
    {"2*a + 2*b + c", "2 * (a + b) + c"},
    {"a * 1 + 0", "a"},

    /* Division by a constant */
    {"x // 4 // 2", "x // 8"},
    {"x // 4 // -2", "x // 4 // -2"},
    {"(((((h - 1) // 2 + 1 - 1) // 2 + 1 - 1) // 2 + 1 - 1) // 2 + 1 - 1) // 2 + 1",
     "ceildiv(h, 32)"},
    {"x // 8 * 8 + x % 8", "x"},
    {"n // 3 - n given n >= 5, n <= 6", "-4"},
    {"x // 8 * 8 + x % 4", "x // 8 * 8 + x % 4"},
    {"x % 32 + 32 * (x // 32 % 4)", "x % 128"},
    {"x + -x % 8", "align(x, 8)"},
    {"x + x % 2", "align(x, 2)"},
    {"(x + 1) // 2 + x // 2", "x"},
    {"(6*x + 3) // 2", "3 * x + 1"},
    {"x % 16 // 2 // 3", "x % 16 // 6"},
    {"x % -3 + x // -3 % 5 * -3", "x % -15"},

    /* Ranges */
    {"(4*x + y) // 4 given y < 4", "x"},
    {"(4*x + y) // 4 given y <= 4", "x + y // 4"},
    {"(4*x + y) // 8 given y < 4", "x // 2"},
    {"x % 42 + 1 given 53 <= x <= 71", "x - 41"},
    {"x % 42 + 1 given 53 <= x <= 84", "x % 42 + 1"},
    {"4*x + y < 16 given y < 4", "x <= 3"},
    {"x % 8 <= x", "true"},
    {"x % 8 <= x given signed(x)", "x >= 0"},

    /* Minimum and maximum */
    {"max(x, 0)", "x"},
    {"max(x, 0) given signed(x)", "max(x, 0)"},
    {"min(min(a, b), a + 1)", "min(a, b)"},
    {"min(max(a, b), b)", "b"},
    {"min(a - b, c) + b", "min(a, b + c)"},
    {"min(a // 10, b // 10)", "min(a, b) // 10"},
    {"min(a // -10, b // -10)", "max(a, b) // -10"},
    {"min(max(a, b), max(a + 3, b))", "max(a, b)"}, /* takes a second pass */
    {"max(x, -x) given signed(x)", "abs(x)"},
    {"min(n + 1, 9223372036854775807)", "n + 1"},
    {"(0 if a - b == 9223372036854775807 else c - 1) + 1",
     "1 if b - a == -9223372036854775807 else c"},
    {"min(n, 9223372036854775806)", "min(n, 9223372036854775806)"},

    /* Symbolic divisors */
    {"(a*s + b*s) // (a + b)", "s"},
    {"(a*b + c) // b given c < b", "a"},
    {"(a*b + c) // b given c <= b", "a + c // b"},
    {"a // b * b + a % b", "a"},
    {"(a - 10) % a given signed(a)", "-10 % a"},
    {"2 * n / 2", "n"},
    {"n / 2", "n / 2"},

    /* Choices, and a branch under its condition */
    {"a if a > b else b", "max(a, b)"},
    {"x % 8 if x < 8 else 9", "x if x < 8 else 9"},
    {"(a if c > 0 else 0) + (0 if c > 0 else b)", "a if c >= 1 else b"},
    {"a > c and b >= c and (a < b or a == b)", "a > c and b >= c and a <= b"},
    {"n != 0 and n // n == 1", "n != 0"},
    {"6 // n > 0 and n != 0", "6 // n > 0 and n != 0"}, /* the second hides the first's error */
    {"0 if n == 0 else 6 // n", "0 if n == 0 else 6 // n"},
    {"a < 5 and a < 9", "a < 5"},
    {"a <= b and a >= b", "a == b"},
    {"a < b or a >= b", "true"},

    /* Facts */
    {"a + b + c given a == b, b == c", "3 * a"},
    {"a // 4 * 4 given a % 4 == 0", "a"},
    {"a % 2 given a % 4 == 0", "0"},
    {"a % 8 given a % 4 == 0", "a % 8"},
    {"a * s // b * b given a % b == 0", "a * s"},
    {"max(x, y) given x >= y", "x"},
    {"max(1, a + b) given a + b == 20", "20"},
    {"max(x, z) given x > y, y > z", "x"},

    /* What is sure to fail stays, and so does what would not fit */
    {"x + 1 // 0", "x + 1 // 0"},
    {"0 * (1 // 0)", "0 * (1 // 0)"},
    {"9223372036854775807 + 1", "9223372036854775807 + 1"},
    {"x * 4611686018427387904 * 4", "x * 4611686018427387904 * 4"},
};

START_TEST(simplifies)
{
    ck_assert_str_eq(simplified(simplifications[_i].query), simplifications[_i].expected);
}
END_TEST

START_TEST(leaves_its_results_alone)
{
    const char *clauses = strstr(simplifications[_i].query, " given ");
    char query[400];

    ck_assert_int_gt(
        snprintf(query, sizeof query, "%s%s", simplifications[_i].expected, clauses ? clauses : ""),
        0);
    ck_assert_str_eq(simplified(query), simplifications[_i].expected);
}
END_TEST

/* Over one denominator this is min(-4 * x, INT64_MIN), and -4 * x may well be less. */
START_TEST(knows_no_end_to_a_numerator)
{
    const char *bounds = bounded("ceil(min(-x / 1, -9223372036854775808 / 4))");

    ck_assert_int_eq(strncmp(bounds, "-inf ", 5), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, simplifies, 0, COUNT(simplifications));
    tcase_add_test(tests, knows_no_end_to_a_numerator);
    tcase_add_loop_test(tests, leaves_its_results_alone, 0, COUNT(simplifications));
}
