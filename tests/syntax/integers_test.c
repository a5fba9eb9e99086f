/* Shifts, bitwise operators, gcd, lcm, roots and logarithms. The values are Python's. */
#include "support/table.h"

static const text_row precedence[] = {
    {parsed, "a | b & c << d + e", "|(a, &(b, <<(c, +(d, e))))"},
    {parsed, "a << b >> c", ">>(<<(a, b), c)"},
    {parsed, "a & b == c", "==(&(a, b), c)"},
    {parsed, "~a ** b * c", "*(~(**(a, b)), c)"},
    {parsed, "(a < b) & ~(b < c)", "and(<(a, b), not(<(b, c)))"},
    {reprinted, "((a | b) & (c << (d >> 1))) + ~(a + 1)", "((a | b) & c << (d >> 1)) + ~(a + 1)"},
    {reprinted, "(a < b) == (not c < d)", "(a < b) == (not c < d)"},
    {reprinted, "int(log2(n)) + ceil(log2(n))", "floor(log2(n)) + ceil(log2(n))"},
};
TABLE_TEST(precedence)

static const text_row left_shift[] = {
    {evaluated, "3 << n given n = 4", "48"},
    {evaluated, "-1 << 63", "-9223372036854775808"},
    {evaluated, "1 << 63", "error: 1 << 63 overflows 64 bits"},
    {evaluated, "0 << 1000", "0"},
    {evaluated, "1 << -1", "error: 1 << -1 has a negative shift count"},
    {evaluated, "8 / 2 << 1", "8"},
    {evaluated, "7 / 2 << 1", "error: not a whole number"},
    {simplified, "(n << 3) - n", "7 * n"},
    {simplified, "(1 << k) - 2 ** k given k < 63", "0"},
    {bounded, "3 << k given k <= 4", "3 48"},
};
TABLE_TEST(left_shift)

static const text_row right_shift[] = {
    {evaluated, "-7 >> 1", "-4"},
    {evaluated, "[5 >> 64, -(-5 >> 1000)]", "[0, 1]"},
    {evaluated, "0 >> -1", "error: negative shift count"},
    {simplified, "n >> 2", "n // 4"},
    {simplified, "(n >> k) + 1 - 1", "n >> k"},
    {proved, "n >> k == n // 2 ** k", "true"},
    {bounded, "n >> k given n <= 100, k >= 2", "0 25"},
};
TABLE_TEST(right_shift)

static const text_row exclusive_or[] = {
    {evaluated, "xor(12, 10)", "6"},
    {evaluated, "xor(-12, -10)", "2"},
    {evaluated, "xor(9223372036854775807, -1)", "-9223372036854775808"},
    {evaluated, "BitwiseFn_bitwise_xor(LShift(3, 2), RShift(9, 1))", "8"},
    {simplified, "(n & m) - (m & n) + xor(n, n) + (m | m)", "m"},
    {proved, "xor(n, m) == (n | m) - (n & m)", "true"},
};
TABLE_TEST(exclusive_or)

static const text_row bitwise_or[] = {
    {evaluated, "12 | 10", "14"},
    {evaluated, "-12 | 10", "-2"},
    {evaluated, "7 / 2 | 1", "error: not a whole number"},
    {simplified, "(n | 7) + 1 - n // 8 * 8", "8"},
    {bounded, "n | m given 3 <= n <= 5, m <= 2", "3 7"},
    {proved, "n & m <= n <= n | m", "true"},
};
TABLE_TEST(bitwise_or)

static const text_row bitwise_and[] = {
    {evaluated, "12 & 10", "8"},
    {evaluated, "-12 & 10", "0"},
    {evaluated, "-12 & -10", "-12"},
    {evaluated, "1 // 0 & 0", "error: division by zero"},
    {evaluated, "1 & (1 < 2)", "error: the second operand of '&' must be a number"},
    {simplified, "(n + 15) & -16", "align(n, 16)"},
    {simplified, "(n + a - 1) & ~(a - 1) given a = 64", "align(n, 64)"},
    {simplified, "n & 7", "n % 8"},
    {bounded, "n & m given m <= 9", "0 9"},
};
TABLE_TEST(bitwise_and)

static const text_row inversion[] = {
    {evaluated, "~12", "-13"},
    {evaluated, "~-9223372036854775808", "9223372036854775807"},
    {evaluated, "~(1 < 2)", "false"},
};
TABLE_TEST(inversion)

static const text_row greatest_common_divisor[] = {
    {evaluated, "[gcd(12, -18), gcd(0, 0), gcd(12, 18, 8)]", "[6, 0, 2]"},
    {evaluated, "gcd(-9223372036854775808, 0)", "error: overflows 64 bits"},
    {simplified, "gcd(n * m, n)", "n"},
    {simplified, "gcd(n, 0) + gcd(n, 1) + lcm(n, 0)", "n + 1"},
    {bounded, "gcd(n, 12)", "1 12"},
    {proved, "n % gcd(n, m) == 0 given n >= 1", "true"},
};
TABLE_TEST(greatest_common_divisor)

static const text_row least_common_multiple[] = {
    {evaluated, "[lcm(4, -6), lcm(0, 5), lcm(2, 3, 4)]", "[12, 0, 12]"},
    {evaluated, "lcm(2 ** 62, 3)", "error: lcm(4611686018427387904, 3) overflows"},
    {evaluated, "lcm(2 ** 62, 2 ** 61)", "4611686018427387904"},
    {simplified, "lcm(n, 8) given n % 8 == 0", "n"},
    {proved, "lcm(n, 6) % 3 == 0", "true"},
    {proved, "n <= lcm(n, 6) <= 6 * n given n >= 1", "true"},
};
TABLE_TEST(least_common_multiple)

static const text_row roots[] = {
    {evaluated, "[isqrt(0), isqrt(15), isqrt(16)]", "[0, 3, 4]"},
    {evaluated, "isqrt(9223372036854775807)", "3037000499"},
    {evaluated, "isqrt(-4)", "error: isqrt(-4) needs a number that is not negative"},
    {simplified, "isqrt(n + 1 - 1) - isqrt(n) + isqrt(2 * m - m)", "isqrt(m)"},
    {bounded, "isqrt(n) given 10 <= n <= 99", "3 9"},
    {proved, "isqrt(n) * isqrt(n) <= n", "true"},
    {proved, "isqrt(n) <= isqrt(n + m)", "true"},
};
TABLE_TEST(roots)

static const text_row logarithms[] = {
    {evaluated, "[floor(log2(1)), floor(log2(7)), int(log2(8))]", "[0, 2, 3]"},
    {evaluated, "[ceil(log2(1)), ceil(log2(8)), ceil(log2(9))]", "[0, 3, 4]"},
    {evaluated, "[floor(log2(2 ** 62 - 1)), ceil(log2(2 ** 62 + 1))]", "[61, 63]"},
    {evaluated, "[floor(log2(15 / 2)), ceil(log2(17 / 2))]", "[2, 4]"},
    {evaluated, "[floor_log2(15 / 2), ceil_log2(0.7 * 9)]", "[2, 3]"},
    {evaluated, "[-floor(log2(1 / 5)), -ceil(log2(1 / 5)), -int(log2(1 / 5))]", "[3, 2, 2]"},
    {evaluated, "math.ceil(math.log2(5)) + FloorToInt(OpaqueUnaryFn_log2(ToFloat(5)))", "5"},
    {evaluated, "ceil(log2(0))", "error: ceil(log2(0)) needs a positive number"},
    {evaluated, "ceil(log2(-1 / 2))", "error: needs a positive number"},
    {evaluated, "log2(8)", "error: log2 is supported only directly inside floor, ceil or int"},
    {evaluated, "floor(log2(8) * 2)", "error: log2 is supported only"},
    {evaluated, "floor(log2(8, 2))", "error: takes 1 argument"},
    {bounded, "ceil(log2(n)) given n <= 1000", "0 10"},
    {proved, "2 ** floor(log2(n)) <= n <= 2 ** ceil(log2(n)) given n >= 1", "true"},
};
TABLE_TEST(logarithms)

static const text_row powers_of_two[] = {
    {evaluated, "[next_power_of_2(1), next_power_of_2(5), next_power_of_2(8)]", "[1, 8, 8]"},
    {evaluated, "[next_power_of_2(0), next_power_of_2(-3)]", "[0, 0]"},
    {evaluated, "next_power_of_2(2 ** 62 + 1)", "error: overflows 64 bits"},
    {bounded, "next_power_of_2(n) given 3 <= n <= 1000", "4 1024"},
    {proved, "n <= next_power_of_2(n) <= 2 * n", "true"},
};
TABLE_TEST(powers_of_two)

static const text_row conditions[] = {
    {evaluated, "(1 < 2) == (3 < 4)", "true"},
    {evaluated, "(1 < 2) != (3 < 4)", "false"},
    {evaluated, "xor(true, false) and Eq(false, false) and true == true != false", "true"},
    {evaluated, "false == (1 // 0 > 0)", "error: division by zero"},
    {evaluated, "true == 1", "error: must be a number"},
    {simplified, "(m > n) == true", "m > n"},
    {proved, "(n < m) != (n >= m)", "true"},
};
TABLE_TEST(conditions)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, precedence);
    ADD_TABLE(tests, left_shift);
    ADD_TABLE(tests, right_shift);
    ADD_TABLE(tests, exclusive_or);
    ADD_TABLE(tests, bitwise_or);
    ADD_TABLE(tests, bitwise_and);
    ADD_TABLE(tests, inversion);
    ADD_TABLE(tests, greatest_common_divisor);
    ADD_TABLE(tests, least_common_multiple);
    ADD_TABLE(tests, roots);
    ADD_TABLE(tests, logarithms);
    ADD_TABLE(tests, powers_of_two);
    ADD_TABLE(tests, conditions);
}
