/* Clauses, `let` lines, and what each question answers. */
#include "support/table.h"

static const text_row bindings[] = {
    {evaluated, "a * b given a = 2, b = 3,", "6"},
    {evaluated, "n given n = 2 * 3", "6"},
    {evaluated, "n given n = 3, n = 3", "3"},
    {evaluated, "n given n = 3, n = 4", "error: contradicts"},
    {evaluated, "n given n = -1", "error: signed(n)"},
    {simplified, "a + b given b = 2", "a + 2"},
    {evaluated, "n given n = m", "error: to equate, write '=='"},
    {evaluated, "n given n + 1 = 3", "error: to equate, write '=='"},
    {evaluated, "n + 1 given n = [3]", "error: `n` is a shape"},
    {evaluated, "x[2] given x = [3]", "error: `x` has no axis 2"},
    {evaluated, "x.d0 and true", "error: `x.d0` is an integer"},
    {evaluated, "squeeze(x)", "error: the rank of x is not known; give it as `given x = [?, ?]`"},
    {evaluated, "let y = in0\ny + 1", "error: `in0` is a shape"},
    {evaluated, "n given n = true", "error: must be a constant integer"},
    {evaluated, "n + m given n = 1", "error: m"},
};
TABLE_TEST(bindings)

static const text_row input_bindings[] = {
    {evaluated, "in0.d0 * in1.d0 given in1 = [4], in0 = [3]", "12"},
    {simplified, "in0.d0 * in0.d1 given in0 = [?, 1]", "in0.d0"},
    {evaluated, "in0.numel given in0 = [?, 4], in0.d0 = 3", "12"},
    {evaluated, "in0.numel given in0.shape[-1] = 4, in0 = [3, ?]", "12"},
    {evaluated, "in0.numel given in0 = [?, 4], in0 = [3, 4]", "12"},
    {evaluated, "in0 given in0 = [3, ?], in0 = [?, 4]", "[3, 4]"},
    {evaluated, "in0 given in0 = [?, 4], in0 = [3, 5]", "error: cannot be both"},
    {evaluated, "in0.d0 > in1.shape[-1] given in0.d0=2 * 3, in1.shape[-1]=0", "true"},
    {evaluated, "tensor(7).d2 given tensor(7).d2=5", "5"},
    {evaluated, "in0.d0 given in0.d0=3, in0.d0 % 2 == 0", "error: in0.d0 % 2 == 0"},
    {evaluated, "in0.d0 given in0.d0=3, in0.d0=4", "error: contradicts"},
    {evaluated, "in0.numel given in0.d0=3", "error: in0 has no shape"},
    {simplified, "in0.d0 + in0.d1 given in0.d0=3, in0.d1=4", "7"},
    {simplified, "in0.d0 + in0.d1 given in0.d1 = 0", "in0.d0"},
    {simplified, "tensor(7).numel given tensor(7) = [2, 3]", "6"},
    {evaluated, "1 given in0 = [3], in0.d0 = 4", "error: in0.d0 == 4"},
    {evaluated, "in0.d0 given in0 = [-1]", "error: negative size -1"},
    {evaluated, "in0.d0 given in0 = [n]", "error: to equate"},
    {evaluated, "in0.d0 given in0 = 3", "error: in square brackets"},
};
TABLE_TEST(input_bindings)

static const text_row signs[] = {
    {evaluated, "n given n = -1, signed(n)", "-1"},
    {evaluated, "a + b given signed(a, b,), a = -1, b = -2, signed(a)", "-3"},
    {proved, "x >= 0", "true"},
    {bounded, "x given x < 0, signed(x)", "-inf -1"},
    {evaluated, "1 given signed()", "error: expected a name"},
    {evaluated, "1 given signed(a + 1)", "error: expected ',' or ')'"},
};
TABLE_TEST(signs)

static const text_row conditions[] = {
    {evaluated, "n given n % 2 == 0, n = 4", "4"},
    {evaluated, "n given n % 2 == 0, n = 3", "error: n % 2 == 0"},
    {simplified, "(4 * x + y) // 4 given y < 4", "x"},
    {bounded, "n given 1 <= n <= 8", "1 8"},
    {bounded, "n given n > 5, n < 3", "error: contradict"},
    {evaluated, "1 given 2", "error: expected a condition, but 2 is an integer"},
};
TABLE_TEST(conditions)

static const text_row answers[] = {
    {simplified, "squeeze([a, b], 1)", "[a] given b == 1"},
    {simplified, "squeeze([a, b], 1) given a > 2", "[a] given b == 1"},
    {simplified, "squeeze([a, b], 1) given b == 1", "[a]"},
    {simplified, "squeeze(squeeze([a, b, c], 2), 1)", "[a] given c == 1, b == 1"},
    {simplified, "[a - b, in0.d3]", "[a - b, in0.d3]"},
    {simplified, "[a - b].rank", "1 given a >= b"},
    {simplified, "[a // b - 1].rank", "1 given b <= 0 or a // b >= 1"},
    {evaluated, "[a // b].d0 if b > 0 else 7 given a = 1, b = 0", "7"},
    {evaluated, "a > 9 or [a * a].numel > 0 given a = 9999999999", "true"},
    {evaluated, "[a // b, 2].d1 given a = 1, b = 0", "error: division by zero"},
    {bounded, "x given signed(x)", "-inf inf"},
    {bounded, "a < 1", "error: bounds needs a number"},
    {proved, "a < 0", "false"},
    {proved, "a", "error: prove needs a condition"},
    {proved, "`a b` > c given `a b` <= 1, c == 0",
     "depends: true at `a b`=1, c=0; false at `a b`=0, c=0"},
};
TABLE_TEST(answers)

static const text_row lines[] = {
    {reprinted, "let a = x + 1\nlet b = a * a\nb", "(x + 1) * (x + 1)"},
    {evaluated, "let n = in0.d0\nn * 2 given n > 1, in0 = [3]", "6"},
    {reprinted, "let x = x + 1\nx", "x + 1"},
    {evaluated, "let let = 2\nlet", "2"},
    {evaluated, "a + b\ngiven a = 1\n\ngiven b = 2 # done", "3"},
    {evaluated, "max(1,\n    2) # two\n", "2"},
    {reprinted, "let a = 1\nlet a = 2\na", "error: 'a' is already declared"},
    {reprinted, "let a = 1\na given a = 2", "error: '=' binds a symbol"},
    {reprinted, "let a = 1\na given signed(a)", "error: already declared"},
    {reprinted, "let a = 1", "error: expected an expression"},
    {reprinted, "a\nb", "error: expected the query to end"},
    {reprinted, "a\nlet b = 1", "error: expected the query to end"},
    {reprinted, "given a = 1", "error: expected an expression before 'given'"},
    {reprinted, "param n", "error: only a .dx program"},
};
TABLE_TEST(lines)

static const text_row saved_and_pasted[] = {
    {evaluated, "\xEF\xBB\xBF(1 + 2)\r\n", "3"},
    {evaluated, "1\t+\xC2\xA0(2)\xE2\x80\xAF", "3"},
    {evaluated, "let a = 1\r\n\r\nlet b = 2\ra + b", "3"},
    {evaluated, "1 # größe", "1"},
};
TABLE_TEST(saved_and_pasted)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, bindings);
    ADD_TABLE(tests, input_bindings);
    ADD_TABLE(tests, signs);
    ADD_TABLE(tests, conditions);
    ADD_TABLE(tests, answers);
    ADD_TABLE(tests, lines);
    ADD_TABLE(tests, saved_and_pasted);
}
