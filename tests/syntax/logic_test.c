/* Comparisons, logic and choice: parsing, precedence, printing, simplifying, evaluating and edges.
 */
#include "support/table.h"

static const text_row equality[] = {
    {parsed, "a + 1 == b * 2", "==(+(a, 1), *(b, 2))"},
    {parsed, "Eq(a, b)", "==(a, b)"},
    {reprinted, "(a + 1) == (b)", "a + 1 == b"},
    {simplified, "x + 1 == 1 + x", "true"},
    {evaluated, "0 == -0", "true"},
    {evaluated, "-9223372036854775808 == 9223372036854775807", "false"},
    {evaluated, "(1 < 2) == true", "true"},
};
TABLE_TEST(equality)

static const text_row inequality[] = {
    {parsed, "a - 1 != b", "!=(-(a, 1), b)"},
    {parsed, "Ne(a, b)", "!=(a, b)"},
    {reprinted, "(a) != (b // 2)", "a != b // 2"},
    {simplified, "2 * x != 1", "true"},
    {evaluated, "0 != 0", "false"},
    {evaluated, "-9223372036854775808 != 9223372036854775807", "true"},
};
TABLE_TEST(inequality)

static const text_row less[] = {
    {parsed, "-a < b + 1", "<(-(a), +(b, 1))"},
    {parsed, "Lt(a, b)", "<(a, b)"},
    {reprinted, "(a * 2) < b", "a * 2 < b"},
    {simplified, "x < 0", "false"},
    {evaluated, "0 < 0", "false"},
    {evaluated, "-1 < 0", "true"},
    {evaluated, "-9223372036854775808 < 9223372036854775807", "true"},
};
TABLE_TEST(less)

static const text_row less_or_equal[] = {
    {parsed, "a <= b % 2", "<=(a, %(b, 2))"},
    {parsed, "Le(a, b)", "<=(a, b)"},
    {reprinted, "a <= (-b)", "a <= -b"},
    {simplified, "x <= x + 1", "true"},
    {evaluated, "0 <= 0", "true"},
    {evaluated, "0 <= -1", "false"},
    {evaluated, "9223372036854775807 <= -9223372036854775808", "false"},
};
TABLE_TEST(less_or_equal)

static const text_row greater[] = {
    {parsed, "a ** 2 > b", ">(**(a, 2), b)"},
    {parsed, "Gt(a, b)", ">(a, b)"},
    {reprinted, "(a) > (b - 1)", "a > b - 1"},
    {simplified, "x > -1", "true"},
    {evaluated, "0 > 0", "false"},
    {evaluated, "-1 > -2", "true"},
    {evaluated, "9223372036854775807 > -9223372036854775808", "true"},
};
TABLE_TEST(greater)

static const text_row greater_or_equal[] = {
    {parsed, "a >= b // 2", ">=(a, //(b, 2))"},
    {parsed, "Ge(a, b)", ">=(a, b)"},
    {reprinted, "(a + b) >= 1", "a + b >= 1"},
    {simplified, "x >= 0", "true"},
    {evaluated, "0 >= 0", "true"},
    {evaluated, "-2 >= -1", "false"},
    {evaluated, "-9223372036854775808 >= 9223372036854775807", "false"},
};
TABLE_TEST(greater_or_equal)

static const text_row chains[] = {
    {parsed, "1 <= b <= 64", "and(<=(1, b), <=(b, 64))"},
    {parsed, "a < b == c != d", "and(and(<(a, b), ==(b, c)), !=(c, d))"},
    {parsed, "not a < b < c", "not(and(<(a, b), <(b, c)))"},
    {parsed, "(a < b) < c", "error: must be a number"},
    {reprinted, "1 <= b + 1 < 9", "1 <= b + 1 and b + 1 < 9"},
    {evaluated, "3 > 2 > 1", "true"},
    {evaluated, "1 < 2 < 2", "false"},
    {evaluated, "2 < 1 < 1 // 0", "false"},
};
TABLE_TEST(chains)

static const text_row conjunction[] = {
    {parsed, "a < 1 and b < 1 or c < 1", "or(and(<(a, 1), <(b, 1)), <(c, 1))"},
    {parsed, "true && false && true", "and(and(true, false), true)"},
    {parsed, "And(true, false, True)", "and(and(true, false), true)"},
    {parsed, "true | false & true", "or(true, and(false, true))"},
    {parsed, "a < 1 & b < 2", "and(<(a, &(1, b)), <(&(1, b), 2))"},
    {reprinted, "(a < 1) & ((b < 1) | (c < 1))", "a < 1 and (b < 1 or c < 1)"},
    {simplified, "true and x < y", "x < y"},
    {simplified, "x < y and false", "false"},
    {evaluated, "true and true", "true"},
    {evaluated, "true and false", "false"},
    {evaluated, "1 // 0 == 1 and false", "false"},
    {evaluated, "false and 1 // 0 == 1", "false"},
    {evaluated, "true and 1 // 0 == 1", "error: division by zero"},
    {evaluated, "1 and 2", "error: must be a condition"},
};
TABLE_TEST(conjunction)

static const text_row disjunction[] = {
    {parsed, "a < 1 or b < 1 and c < 1", "or(<(a, 1), and(<(b, 1), <(c, 1)))"},
    {parsed, "true || false && true", "or(true, and(false, true))"},
    {parsed, "Or(true, False, true)", "or(or(true, false), true)"},
    {parsed, "true and false | true", "and(true, or(false, true))"},
    {reprinted, "((a < 1) & (b < 1)) | (c < 1)", "a < 1 and b < 1 or c < 1"},
    {simplified, "false or x < y", "x < y"},
    {simplified, "x < y or true", "true"},
    {evaluated, "false or true", "true"},
    {evaluated, "false or false", "false"},
    {evaluated, "1 // 0 == 1 or true", "true"},
    {evaluated, "true or 1 // 0 == 1", "true"},
    {evaluated, "1 // 0 == 1 or false", "error: division by zero"},
};
TABLE_TEST(disjunction)

static const text_row logical_negation[] = {
    {parsed, "not a == b", "not(==(a, b))"},
    {parsed, "!a == b && true", "and(not(==(a, b)), true)"},
    {parsed, "~true & false", "and(not(true), false)"},
    {parsed, "Not(true)", "not(true)"},
    {parsed, "~a == b", "==(~(a), b)"},
    {reprinted, "~((a < 1) | (b < 1))", "not (a < 1 or b < 1)"},
    {simplified, "not not x < y", "x < y"},
    {evaluated, "not false", "true"},
    {evaluated, "not 1 // 0 == 0", "error: division by zero"},
    {evaluated, "not 0", "error: must be a condition"},
};
TABLE_TEST(logical_negation)

static const text_row choice[] = {
    {parsed, "a if c < 1 else b + 1", "if(<(c, 1), a, +(b, 1))"},
    {parsed, "a if true else b if false else c", "if(true, a, if(false, b, c))"},
    {parsed, "true or false if true else false", "if(true, or(true, false), false)"},
    {parsed, "select(true, a, b)", "if(true, a, b)"},
    {parsed, "Where(true, a, b) + ITE(false, a, b)", "+(if(true, a, b), if(false, a, b))"},
    {parsed, "Piecewise((a, a < 1), (b, b < 1,), (c, True),)", "if(<(a, 1), a, if(<(b, 1), b, c))"},
    {parsed, "Piecewise(((a), True))", "a"},
    {parsed, "Piecewise((1, a < 1))", "error: must be True"},
    {parsed, "Piecewise(1, True)", "error: expected a pair"},
    {reprinted, "select(a < 1, b, c) + 1", "(b if a < 1 else c) + 1"},
    {simplified, "x if x >= 0 else y", "x"},
    {simplified, "y if x < 3 else y", "y"},
    {evaluated, "1 if 0 < 1 else 2", "1"},
    {evaluated, "-1 if false else -9223372036854775808", "-9223372036854775808"},
    {evaluated, "false if true else true", "false"},
    {evaluated, "0 if n == 0 else 6 // n given n = 0", "0"},
    {evaluated, "1 if true else 9223372036854775807 + 1", "1"},
    {evaluated, "1 if false else 9223372036854775807 + 1", "error: overflow"},
    {evaluated, "1 if 2 else 3", "error: must be a condition"},
    {evaluated, "1 if true else false", "error: must be a number"},
};
TABLE_TEST(choice)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, equality);
    ADD_TABLE(tests, inequality);
    ADD_TABLE(tests, less);
    ADD_TABLE(tests, less_or_equal);
    ADD_TABLE(tests, greater);
    ADD_TABLE(tests, greater_or_equal);
    ADD_TABLE(tests, chains);
    ADD_TABLE(tests, conjunction);
    ADD_TABLE(tests, disjunction);
    ADD_TABLE(tests, logical_negation);
    ADD_TABLE(tests, choice);
}
