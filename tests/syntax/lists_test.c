/* Shapes as Python's lists. */
#include "support/table.h"

static const text_row indexing[] = {
    {evaluated, "[4, 5, 6][0] + (4, 5, 6)[-1]", "10"},
    {evaluated, "[-1, 2][0]", "-1"},
    {evaluated, "[-1, 2].shape[0]", "error: is not a shape"},
    {evaluated, "[4, 5][k] given k = 1", "5"},
    {evaluated, "[4, 5][2]", "error: has no axis 2"},
    {evaluated, "[4, 5][k]", "error: an axis must be a constant"},
    {evaluated, "[1 // 0, 5][1]", "error: division by zero"},
    {evaluated, "in0[1:][1] given in0 = [1, 2]", "error: has no axis 1"},
    {simplified, "([6 // n] + in0)[1] if n > 0 else 7 given n = 0", "7"},
    {simplified, "in0[1:][0]", "in0.d1"},
    {simplified, "[*in0, 4][-1]", "4"},
    {simplified, "[*in0, 4][0]", "sum(in0[:1]) if in0.rank >= 1 else 4"},
    {simplified, "([a, b] if c > 0 else [d])[1]", "b given c >= 1"},
    {simplified, "(in0 + in1)[0]", "error: it holds the axes of two inputs"},
};
TABLE_TEST(indexing)

static const text_row slices[] = {
    {evaluated, "[1, 2, 3][1:]", "[2, 3]"},
    {evaluated, "[1, 2, 3][None:-1:None]", "[1, 2]"},
    {evaluated, "[1, 2, 3][::-1]", "[3, 2, 1]"},
    {evaluated, "[1, 2, 3][7:]", "[]"},
    {evaluated, "[1, 2, 3][-int_oo - 1:int_oo:int_oo]", "[1]"},
    {evaluated, "[1, 2, 3][::-int_oo - 1]", "[3]"},
    {evaluated, "[-1, 2][1:]", "[2]"},
    {evaluated, "as_strides([4, -1])[1:]", "[-1]"},
    {evaluated, "[1 // 0, 2][1:]", "error: division by zero"},
    {evaluated, "[1 // 0][1:]", "error: division by zero"},
    {evaluated, "[1][::0]", "error: the step of a slice cannot be 0"},
    {evaluated, "[1][:n]", "error: a part of a slice must be a constant"},
    {evaluated, "3[:]", "error: only a list can be sliced"},
    {reprinted, "in0[1:-1][::-2][:][3:1:-1]", "in0[1:-1][::-2][:][3:1:-1]"},
    {simplified, "in0[1:][:-1][1:]", "in0[2:-1]"},
    {simplified, "in0[::-1][::-1]", "in0"},
    {simplified, "in0[::-1][1:]", "in0[-2::-1]"},
    {simplified, "in0[::2]", "in0[::2]"},
    {simplified, "in0[-2:3]", "in0[-2:3]"},
    {simplified, "in0[-2:3:int_oo]", "in0[-2:3:64]"},
    {simplified, "[*in0[:2], in0[1]]", "[in0.d0, in0.d1, in0.d1]"},
    {simplified, "[*in0, 4][1:]", "[*in0[1:], 4] if in0.rank >= 1 else []"},
    {simplified, "[1, *in0, *in1, 2][1:-1]", "[*in0, *in1]"},
};
TABLE_TEST(slices)

static const text_row joins[] = {
    {evaluated, "[*[1, 2], 3, *(4,), *()]", "[1, 2, 3, 4]"},
    {evaluated, "[1] + (2, 3)", "[1, 2, 3]"},
    {evaluated, "[1] * 2 + 2 * [3, 4] + [5] * -1", "[1, 1, 3, 4, 3, 4]"},
    {evaluated, "reshape([2, 6], [2, 6][:1] + [-1] + [3])", "[2, 2, 3]"},
    {evaluated, "reshape([2, 6], torch.Size([3]) + tuple([-1]))", "[3, 4]"},
    {evaluated, "max(*x, 3) given x = [1, 7]", "7"},
    {evaluated, "len([] * int_oo)", "0"},
    {evaluated, "[x[1]] * 0 given x = [3]", "error: has no axis 1"},
    {evaluated, "[1 // 0] * 0", "error: division by zero"},
    {evaluated, "[1] * 65", "error: DX_MAX_RANK"},
    {evaluated, "[1] * int_oo", "error: DX_MAX_RANK"},
    {evaluated, "[1] * [2]", "error: only by an integer"},
    {evaluated, "[1] * n", "error: only a constant number of times"},
    {evaluated, "[1] + 2", "error: must be a number"},
    {evaluated, "2 + [1]", "error: must be a number"},
    {evaluated, "[1] - [1]", "error: must be a number"},
    {evaluated, "[*3]", "error: only a list can be unpacked"},
    {evaluated, "[*[1], [2]]", "error: element 1 of a list must be a number"},
    {evaluated, "[..., 1] + [2]", "error: '...' stands only in a signature"},
    {evaluated, "max(*in0)", "error: its length is not known"},
    {reprinted, "[1] + in0[1:] + (in1 if n > 0 else [])", "[1, *in0[1:], *(in1 if n > 0 else [])]"},
    {simplified, "[1] * (2 - len(in0)) + in0 given len(in0) >= 1",
     "[1, *in0] if in0.rank <= 1 else in0"},
};
TABLE_TEST(joins)

static const text_row comparisons[] = {
    {evaluated, "[1, 2] == (1, 2) != [1] == [1]", "true"},
    {evaluated, "[1, 2] != [1, 3] and [] != [0]", "true"},
    {evaluated, "[1 // 0] == [1, 2]", "error: division by zero"},
    {evaluated, "[1] < [2]", "error: must be a number"},
    {evaluated, "[1] == 1", "error: must be a shape"},
    {simplified, "in0[1:] != in1[1:]", "not in0[1:] == in1[1:]"},
    {proved, "in0[:-1] + in0[-1:][:0] == in0[:-1]", "true"},
    {simplified, "in1 == in0 given in0 == in1", "true"},
    {simplified, "concat(0, concat(0, in0, in1), in1)",
     "[in0.d0 + in1.d0 + in1.d0, *in0[1:]] given in0[1:] == in1[1:]"},
    {proved, "in0 == in1", "depends: true at in0=[], in1=[]; false at in0=[1], in1=[1, 1, 1]"},
    {proved, "len(x) == len(y) and prod(x) == prod(y) given x == y", "true"},
    {proved, "x == [2, 3] given len(x) == 2, x[0] == 2, x[1] == 3", "true"},
    {simplified, "in0 + in1 == in1 + in0", "error: each may hold one run of unknown axes"},
};
TABLE_TEST(comparisons)

static const text_row reductions[] = {
    {evaluated, "[len([-1, 2]), sum([-1, 2]), -prod([-1, 2]), prod([]), sum(())]",
     "[2, 1, 2, 1, 0]"},
    {evaluated, "math.prod([int_oo, 2, 0])", "0"},
    {evaluated, "max([-3, -2]) + min([4, 5])", "2"},
    {evaluated, "max([], default=3) + min([], default=0)", "3"},
    {evaluated, "max([])", "error: cannot take the max of an empty list"},
    {evaluated, "max([1 / 2, 4])", "error: 1 / 2 is not a whole number"},
    {evaluated, "max([6 // n]) if n > 0 else 7 given n = 0", "7"},
    {evaluated, "max([1], key=2)", "error: has no keyword 'key'"},
    {evaluated, "len(3)", "error: len needs a list, but 3 is an integer"},
    {evaluated, "([-1] + in0).numel given in0 = [2]", "error: is not a shape"},
    {simplified, "[n - 1, *in0].numel", "(n - 1) * in0.numel given n >= 1"},
    {simplified, "len(in0[1:-1])", "max(in0.rank - 2, 0)"},
    {simplified, "max(in0)", "max(in0, default=0) given in0.rank >= 1"},
    {bounded, "len(in0[::2])", "0 32"},
    {proved, "prod(x[:-1]) * x[-1] == x.numel()", "true"},
    {proved, "x[0] * prod(x[1:]) == prod(x)", "true"},
    {proved, "sum(x[1:]) == 0 given len(x) == 1", "true"},
};
TABLE_TEST(reductions)

static const text_row choices[] = {
    {evaluated, "[1] if n > 4 else [1, 2] given n = 3", "[1, 2]"},
    {evaluated, "[1 // n] if n > 0 else [] given n = 0", "[]"},
    {evaluated, "[1] if 1 // 0 > 0 else [1]", "error: division by zero"},
    {evaluated, "[] if 1 // 0 > 0 else []", "error: division by zero"},
    {evaluated, "[1] if true else 1", "error: must be a shape"},
    {simplified, "(in0 if n > 0 else in0)[-1]", "in0.shape[-1]"},
    {simplified, "[*in0, n, n][1::2][::-2]", "error: a choice among more than 65 forms"},
    {simplified, "(in0 if n > 0 else in1) * 2", "[*in0, *in0] if n > 0 else [*in1, *in1]"},
    {simplified, "[a, 1] if a > 4 else [a, 2]", "[a, 1 if a > 4 else 2]"},
    {simplified, "[a] if a > 4 else [a, 2] given a > 9", "[a]"},
    {simplified, "strides([a] if a > 4 else [a, 2]) given a < 3", "[2, 1]"},
    {simplified, "([a - 1] if a > 0 else []).numel", "a - 1 if a > 0 else 1"},
};
TABLE_TEST(choices)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, indexing);
    ADD_TABLE(tests, slices);
    ADD_TABLE(tests, joins);
    ADD_TABLE(tests, comparisons);
    ADD_TABLE(tests, reductions);
    ADD_TABLE(tests, choices);
}
