/* Each arithmetic operator: parsing, precedence, printing, simplifying, evaluating and edges. */
#include "support/table.h"

static const text_row addition[] = {
    {parsed, "a + b + c", "+(+(a, b), c)"},
    {parsed, "a + b * c", "+(a, *(b, c))"},
    {parsed, "+a + +2", "+(a, 2)"},
    {reprinted, "(a + b) + (c)", "a + b + c"},
    {reprinted, "a + (b + c)", "a + (b + c)"},
    {simplified, "x + 0", "x"},
    {simplified, "2 + x + 3", "x + 5"},
    {evaluated, "2 + 3", "5"},
    {evaluated, "0 + -4", "-4"},
    {evaluated, "9223372036854775807 + -9223372036854775808", "-1"},
    {evaluated, "9223372036854775807 + 1", "error: overflow"},
    {evaluated, "-9223372036854775808 + -1", "error: overflow"},
    {evaluated, "(1 < 2) + 1", "error: must be a number"},
    {evaluated, "+[1]", "error: must be a number"},
};
TABLE_TEST(addition)

static const text_row subtraction[] = {
    {parsed, "a - b - c", "-(-(a, b), c)"},
    {parsed, "a - b + c", "+(-(a, b), c)"},
    {parsed, "a -1", "-(a, 1)"},
    {parsed, "a - -1", "-(a, -1)"},
    {reprinted, "a - (b - c)", "a - (b - c)"},
    {reprinted, "(a - b) - c", "a - b - c"},
    {simplified, "x - x", "0"},
    {simplified, "d - (d + 1)", "-1"},
    {evaluated, "10 - 3 - 2", "5"},
    {evaluated, "0 - 3", "-3"},
    {evaluated, "-1 - -9223372036854775808", "9223372036854775807"},
    {evaluated, "0 - -9223372036854775808", "error: overflow"},
    {evaluated, "-9223372036854775808 - 1", "error: overflow"},
};
TABLE_TEST(subtraction)

static const text_row negation[] = {
    {parsed, "-2", "-2"},
    {parsed, "- 2", "-2"},
    {parsed, "-(2)", "-(2)"},
    {parsed, "--2", "-(-2)"},
    {parsed, "-a * b", "*(-(a), b)"},
    {parsed, "-(a + 1).d0", "error: must be a shape"},
    {parsed, "-in0.d0", "-(.shape(in0, 0))"},
    {reprinted, "-(a * b)", "-(a * b)"},
    {reprinted, "(-a) * b", "-a * b"},
    {simplified, "--x", "x"},
    {evaluated, "-0", "0"},
    {evaluated, "-n given n = 3", "-3"},
    {evaluated, "-9223372036854775808", "-9223372036854775808"},
    {evaluated, "-(-9223372036854775808)", "error: overflow"},
    {evaluated, "-(9223372036854775808)", "error: overflow"},
};
TABLE_TEST(negation)

static const text_row multiplication[] = {
    {parsed, "a * b * c", "*(*(a, b), c)"},
    {parsed, "a * b // c * d", "*(//(*(a, b), c), d)"},
    {parsed, "a * -b", "*(a, -(b))"},
    {reprinted, "(a + b) * c", "(a + b) * c"},
    {reprinted, "a * (b // c)", "a * (b // c)"},
    {simplified, "x * 1", "x"},
    {simplified, "0 * x", "0"},
    {evaluated, "6 * 7", "42"},
    {evaluated, "-6 * -7", "42"},
    {evaluated, "0 * -9223372036854775808", "0"},
    {evaluated, "-4611686018427387904 * 2", "-9223372036854775808"},
    {evaluated, "4611686018427387904 * 2", "error: overflow"},
    {evaluated, "-9223372036854775808 * -1", "error: overflow"},
};
TABLE_TEST(multiplication)

static const text_row floor_division[] = {
    {parsed, "a // b // c", "//(//(a, b), c)"},
    {parsed, "-a // b", "//(-(a), b)"},
    {parsed, "a + b // c", "+(a, //(b, c))"},
    {parsed, "FloorDiv(a, b)", "//(a, b)"},
    {parsed, "CleanDiv(a, b)", "//(a, b)"},
    {reprinted, "a // (b * c)", "a // (b * c)"},
    {simplified, "x // 1", "x"},
    {simplified, "x // 4 // 2", "x // 8"},
    {evaluated, "7 // 2", "3"},
    {evaluated, "-7 // 2", "-4"},
    {evaluated, "7 // -2", "-4"},
    {evaluated, "-7 // -2", "3"},
    {evaluated, "0 // -5", "0"},
    {evaluated, "1 // 0", "error: division by zero"},
    {evaluated, "6 // (n - 2) given n = 2", "error: n - 2"},
    {evaluated, "-9223372036854775808 // -1", "error: overflow"},
};
TABLE_TEST(floor_division)

static const text_row modulo[] = {
    {parsed, "a % b % c", "%(%(a, b), c)"},
    {parsed, "a * b % c", "%(*(a, b), c)"},
    {parsed, "Mod(a, b)", "%(a, b)"},
    {parsed, "PythonMod(a, b)", "%(a, b)"},
    {parsed, "ModularIndexing(a, d, m)", "%(//(a, d), m)"},
    {reprinted, "a % (b % c)", "a % (b % c)"},
    {simplified, "x % 1", "0"},
    {simplified, "(4 * x + 3) % 4", "3"},
    {evaluated, "7 % 3", "1"},
    {evaluated, "-7 % 3", "2"},
    {evaluated, "7 % -3", "-2"},
    {evaluated, "0 % 3", "0"},
    {evaluated, "1 % 0", "error: division by zero"},
    {evaluated, "-9223372036854775808 % -1", "0"},
};
TABLE_TEST(modulo)

static const text_row ceiling_division[] = {
    {parsed, "ceildiv(a, b) * c", "*(ceildiv(a, b), c)"},
    {parsed, "cdiv(a + 1, b)", "ceildiv(+(a, 1), b)"},
    {reprinted, "CeilDiv((a + 1), (b))", "ceildiv(a + 1, b)"},
    {simplified, "ceildiv(x, 1)", "x"},
    {simplified, "ceildiv(6 * x, 6)", "x"},
    {evaluated, "ceildiv(7, 2)", "4"},
    {evaluated, "ceildiv(-7, 2)", "-3"},
    {evaluated, "ceildiv(7, -2)", "-3"},
    {evaluated, "ceildiv(0, 3)", "0"},
    {evaluated, "ceildiv(9223372036854775807, 2)", "4611686018427387904"},
    {evaluated, "ceildiv(1, 0)", "error: division by zero"},
    {evaluated, "ceildiv(-9223372036854775808, -1)", "error: overflow"},
};
TABLE_TEST(ceiling_division)

static const text_row alignment[] = {
    {parsed, "-align(a, 8)", "-(align(a, 8))"},
    {reprinted, "ALIGN(a, (8))", "align(a, 8)"},
    {simplified, "align(x, 1)", "x"},
    {evaluated, "align(17, 16)", "32"},
    {evaluated, "align(16, 16)", "16"},
    {evaluated, "align(0, 16)", "0"},
    {evaluated, "align(-17, 16)", "-16"},
    {evaluated, "align(5, 0)", "error: align"},
    {evaluated, "align(5, -4)", "error: align"},
    {evaluated, "align(9223372036854775807, 2)", "error: overflow"},
};
TABLE_TEST(alignment)

static const text_row power[] = {
    {parsed, "a ** b ** c", "**(a, **(b, c))"},
    {parsed, "-2 ** 2", "-(**(2, 2))"},
    {parsed, "a ** -b * c", "*(**(a, -(b)), c)"},
    {parsed, "a * b ^ c", "*(a, **(b, c))"},
    {parsed, "pow(a, b)", "**(a, b)"},
    {parsed, "PowByNatural(a, b)", "**(a, b)"},
    {reprinted, "(a ** b) ** c", "(a ** b) ** c"},
    {reprinted, "(-2) ^ a", "(-2) ** a"},
    {simplified, "x ** 1", "x"},
    {simplified, "x ** 0", "1"},
    {evaluated, "2 ** 3 ** 2", "512"},
    {evaluated, "0 ** 0", "1"},
    {evaluated, "(-2) ** 63", "-9223372036854775808"},
    {evaluated, "(-1) ** 9223372036854775807", "-1"},
    {evaluated, "2 ** 63", "error: overflow"},
    {evaluated, "2 ** -1", "error: exponent"},
    {evaluated, "4 ** (1 / 2)", "error: whole"},
};
TABLE_TEST(power)

static const text_row minimum[] = {
    {parsed, "min(a, b, c)", "min(min(a, b), c)"},
    {reprinted, "Min(a, (b + 1),)", "min(a, b + 1)"},
    {simplified, "min(x, x + 1)", "x"},
    {simplified, "min(n, 9223372036854775807)", "n"},
    {evaluated, "min(4, 2, 3)", "2"},
    {evaluated, "min(0, -1)", "-1"},
    {evaluated, "min(9223372036854775807, -9223372036854775808)", "-9223372036854775808"},
    {evaluated, "min(4)", "error: min needs a list, but 4 is an integer"},
};
TABLE_TEST(minimum)

static const text_row maximum[] = {
    {parsed, "max(a, b, c)", "max(max(a, b), c)"},
    {reprinted, "Max(a, (b + 1))", "max(a, b + 1)"},
    {simplified, "max(x, 0)", "x"},
    {simplified, "max(x, 0) given signed(x)", "max(x, 0)"},
    {evaluated, "max(4, 9, 3)", "9"},
    {evaluated, "max(0, -1)", "0"},
    {evaluated, "max(9223372036854775807, -9223372036854775808)", "9223372036854775807"},
    {evaluated, "max()", "error: takes at least 2 arguments, but has 0"},
};
TABLE_TEST(maximum)

static const text_row absolute_value[] = {
    {parsed, "abs(a) ** 2", "**(abs(a), 2)"},
    {reprinted, "Abs((a - b))", "abs(a - b)"},
    {simplified, "abs(x)", "x"},
    {simplified, "abs(x) given signed(x)", "abs(x)"},
    {evaluated, "abs(3 - 5)", "2"},
    {evaluated, "abs(0)", "0"},
    {evaluated, "abs(-9223372036854775808)", "error: overflow"},
    {evaluated, "abs(1, 2)", "error: takes 1 argument, but has 2"},
};
TABLE_TEST(absolute_value)

static const text_row exact_division[] = {
    {parsed, "a / b / c", "/(/(a, b), c)"},
    {parsed, "a / b * c", "*(/(a, b), c)"},
    {reprinted, "a / (b / c)", "a / (b / c)"},
    {simplified, "2 * x / 2", "x"},
    {evaluated, "8 / -2", "-4"},
    {evaluated, "0 / 5", "0"},
    {evaluated, "7 / 2 + 1 / 2", "4"},
    {evaluated, "1 / 2 < 2 / 3", "true"},
    {evaluated, "7 / 2", "error: //"},
    {evaluated, "[7 / 2]", "error: //"},
    {evaluated, "1 / 0", "error: division by zero"},
    {evaluated, "-9223372036854775808 / -1", "error: overflow"},
};
TABLE_TEST(exact_division)

static const text_row rounding[] = {
    {parsed, "FloorToInt(a / 2)", "floor(/(a, 2))"},
    {parsed, "ceiling(a) + CeilToInt(a)", "+(ceil(a), ceil(a))"},
    {parsed, "TruncToInt(a / 2)", "trunc(/(a, 2))"},
    {reprinted, "floor((a / 2))", "floor(a / 2)"},
    {simplified, "floor(x / 2)", "x // 2"},
    {simplified, "ceil(x)", "x"},
    {evaluated, "[floor(7 / 2), ceil(7 / 2), trunc(7 / 2)]", "[3, 4, 3]"},
    {evaluated, "floor(-7 / 2)", "-4"},
    {evaluated, "ceil(-7 / 2)", "-3"},
    {evaluated, "trunc(7 / -2)", "-3"},
    {evaluated, "trunc(0 / 2)", "0"},
    {evaluated, "ceil(n / 1) given n = 9223372036854775807", "9223372036854775807"},
    {evaluated, "floor(1 / 0)", "error: division by zero"},
};
TABLE_TEST(rounding)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, addition);
    ADD_TABLE(tests, subtraction);
    ADD_TABLE(tests, negation);
    ADD_TABLE(tests, multiplication);
    ADD_TABLE(tests, floor_division);
    ADD_TABLE(tests, modulo);
    ADD_TABLE(tests, ceiling_division);
    ADD_TABLE(tests, alignment);
    ADD_TABLE(tests, power);
    ADD_TABLE(tests, minimum);
    ADD_TABLE(tests, maximum);
    ADD_TABLE(tests, absolute_value);
    ADD_TABLE(tests, exact_division);
    ADD_TABLE(tests, rounding);
}
