/* Keywords and defaults, and the shape functions that need them. */
#include "support/table.h"

static const text_row keywords[] = {
    {simplified, "permute([a, b, c])", "[c, b, a]"},
    {simplified, "permute(in0)", "in0[::-1]"},
    {simplified, "reduce(in0, keepdims=True)",
     "error: cannot take every axis of in0: the rank of in0 is not known; give it as `given in0 = "
     "[?, ?]`, with --in, or on an `input` line"},
    {simplified, "transpose([a, b, c], dim1=0, axis1=-1)", "[c, b, a]"},
    {simplified, "squeeze([1, n + 2, 1])", "[n + 2]"},
    {simplified, "squeeze([1, n])",
     "error: cannot squeeze [1, n]: the rank depends on whether axis 1 has size 1; name the axes "
     "to remove"},
    {simplified, "squeeze([1, n, m], axis=(0, 2))", "[n] given m == 1"},
    {simplified, "unsqueeze([a, b], (0, -1))", "[1, a, b, 1]"},
    {simplified, "unsqueeze([a, b], None)",
     "error: expected an axis here in unsqueeze(a, axis|dim)"},
    {simplified, "flatten([a, b, c], start_dim=1)", "[a, b * c]"},
    {simplified, "reshape([a, b], -1)", "[a * b]"},
    {simplified, "reshape([a, 6], shape=(a, 2, 3))", "[a, 2, 3]"},
    {simplified, "reduce([a, b, c])", "[]"},
    {simplified, "reduce([a, b, c], dim=1, keepdim=True)", "[a, 1, c]"},
    {simplified, "reduce([a, b], 0, 1)", "error: True or False"},
    {simplified, "reduce([a, b], 0, keepdims=n > 1)",
     "error: expected True or False here in reduce(a, axis|dim|pattern=None, "
     "keepdims|keepdim|reduction=False, **sizes)"},
    {simplified, "reduce([a, b], 0, h=2)",
     "error: expected a pattern before the named size here in reduce(a, axis|dim|pattern=None, "
     "keepdims|keepdim|reduction=False, **sizes)"},
    {simplified, "slice([n], 0, step=-2)", "[ceildiv(n, 2)]"},
    {simplified, "slice([7], 0, step=k) given signed(k), k < 0, k >= -1", "[7]"},
    {simplified, "slice([n], 0, step=[1])",
     "error: expected a number here in slice(shape, axis|dim, start=None, stop=None, step=None)"},
    {simplified, "flatten([a], start=1)",
     "error: flatten(input, start_dim=0, end_dim=-1) has no parameter start"},
    {simplified, "flatten([a], 0, start_dim=0)",
     "error: flatten(input, start_dim=0, end_dim=-1) has two values for start_dim"},
    {simplified, "flatten([a], 0, 0, 0)",
     "error: flatten(input, start_dim=0, end_dim=-1) has too many arguments"},
    {simplified, "flatten(start_dim=0, [a])",
     "error: flatten(input, start_dim=0, end_dim=-1) has an argument without a name after "
     "start_dim"},
    {simplified, "transpose([a, b], 0)",
     "error: transpose(a, axis1|dim0, axis2|dim1) needs a value for axis2"},
    {simplified, "squeeze([1], \"first\")",
     "error: expected an expression here in squeeze(a, axis|dim=None)"},
};

TABLE_TEST(keywords)

static const text_row joins[] = {
    {simplified, "concat([a, n], [a, m], axis=1)", "[a, n + m]"},
    {simplified, "concat(([a, n], [a, m]), -1)", "[a, n + m]"},
    {simplified, "concat([[a, n], [m]], axis=None)", "[a * n + m]"},
    {simplified, "concat([a], [b])", "[a + b]"},
    {simplified, "stack(([a, n], [a, 4]), axis=-1)", "[a, 4, 2] given n == 4"},
    {simplified, "stack(1, in0, [a, b])",
     "[in0.d0, 2, in0.d1] given in0.rank == 2, in0.d0 == a, in0.d1 == b"},
    {simplified, "stack([2], [3])", "error: cannot stack [2] with [3]: axis 0 has sizes 2 and 3"},
    {simplified, "stack([2], [2], axis=2)",
     "error: cannot stack [2]: axis 2 is out of the range -2 to 1"},
};

TABLE_TEST(joins)

static const text_row enlargements[] = {
    {simplified, "tile([a, b], 2)", "[a, b * 2]"},
    {simplified, "tile([a], [k, 3])", "[k, a * 3]"},
    {simplified, "tile([a], -1)", "error: cannot tile [a] by [-1]: axis 0 is repeated -1 times"},
    {simplified, "pad([a, b], 1)", "[a + 2, b + 2]"},
    {simplified, "pad([a, b], (1, k))", "[a + 1 + k, b + 1 + k]"},
    {simplified, "pad([a, b], ((0, 0), (1, 2)))", "[a, b + 3]"},
    {simplified, "pad([a, b], [(1, 2)])", "[a + 3, b + 3]"},
    {simplified, "pad([a, b], (1, 2, 3))",
     "error: expected a width or (before, after) here in pad(array, pad_width)"},
    {simplified, "pad([a], ((1, 2), (3, 4)))", "error: cannot pad [a]: [1, 3] has rank 2, not 1"},
    {simplified, "pad([a], (0, -1))", "error: cannot pad [a]: the width after axis 0 is -1"},
    {simplified, "expand([a, 1], [b, -1, n])", "[b, a, n]"},
    {simplified, "expand([a], [4])", "[4] given a == 4 or a == 1"},
    {simplified, "expand([3], [1])",
     "error: cannot expand [3] to [1]: axis 0 has size 3, not 1, and only a 1 stretches"},
    {simplified, "expand([a], [-1, a])",
     "error: cannot expand [a] to [-1, a]: axis 0 of the target has size -1"},
    {simplified, "expand([a, b], [b])",
     "error: cannot expand [a, b] to [b]: the target has fewer axes"},
};

TABLE_TEST(enlargements)

static const text_row splits[] = {
    {simplified, "array_split([n], 3, 0)", "[ceildiv(n, 3)]"},
    {simplified, "array_split([a, n], 3, -1, axis=1)", "[a, n // 3]"},
    {simplified, "array_split([10], k, i)", "[ceildiv(10 - i, k)] given i < k"},
    {simplified, "array_split([n], [2, 5], 1) given n >= 5", "[3]"},
    {simplified, "array_split([n], [2], -1)", "[max(n, 2) - 2]"},
    {simplified, "array_split([n], 0, 0)",
     "error: cannot split [n]: the number of parts is 0, and must be at least 1"},
    {simplified, "array_split([n], 2, 2)", "error: cannot split [n]: there is no part 2 of 2"},
};

TABLE_TEST(splits)

static const text_row windows[] = {
    {simplified, "window(n, 3)", "n - 2 given n >= 3"},
    {simplified, "window(n, 3, 2, (0, 1))", "n // 2 given n >= 2"},
    {simplified, "window(n, 3, 2, (0, 1, 2))",
     "error: cannot slide a window over size n with kernel 3, stride 2, pad [0, 1, 2] and dilation "
     "1: [0, 1, 2] has rank 3, not 2"},
    {simplified, "window(n, 3, padding=\"valid\")", "n - 2 given n >= 3"},
    {simplified, "window(n, 4, padding=\"same\", dilation=2)", "n given n >= 1"},
    {simplified, "window(n, 3, 2, \"SAME_LOWER\")", "ceildiv(n, 2) given n >= 1"},
    {simplified, "window(8, 3, 2, \"same\")",
     "error: cannot pad size 8 for kernel 3 and stride 2: \"same\" needs a stride of 1"},
    {simplified, "window(n, 3, padding=\"full\")",
     "error: must be \"valid\", \"same\", \"VALID\", \"SAME_UPPER\" or \"SAME_LOWER\", not "
     "\"full\""},
    {simplified, "window(n, 2, 2, ceil_mode=True)", "ceildiv(n, 2) given n >= 1"},
    {simplified, "same_padding(n, 4)", "[1, 2] given n >= 1"},
    {simplified, "same_padding(n, 4, auto_pad=\"SAME_LOWER\")", "[2, 1] given n >= 1"},
    {simplified, "same_padding(8, 1, stride=4)", "[0, 0]"},
    {simplified, "same_padding(n, 4, auto_pad=\"VALID\")",
     "error: expected \"SAME_UPPER\" or \"SAME_LOWER\" here in same_padding(size, "
     "kernel_size|kernel, stride=1, dilation=1, auto_pad=None)"},
    {simplified, "window_transposed(n, 3, stride=2, padding=1, output_padding=1)",
     "2 * n given n >= 1"},
    {simplified, "window_transposed(n, 3, 2, (0, 1))", "2 * n given n >= 1"},
    {simplified, "window_transposed(4, 3, 2, output_padding=2)",
     "error: cannot transpose a window over size 4 with kernel 3, stride 2, pad 0 and dilation 1: "
     "the output padding, 2, must be below the stride or the dilation"},
    {simplified, "window_transposed(1, 3, padding=2)",
     "error: cannot transpose a window over size 1 with kernel 3, stride 1, pad 2 and dilation 1: "
     "the length would be -1"},
};

TABLE_TEST(windows)

static const text_row patterns[] = {
    {simplified, "repeat([b, n], \"b n -> (2 b) n c\", c=k)", "[2 * b, n, k]"},
    {simplified, "repeat([b], \"b -> b c\")",
     "error: cannot repeat [b] by \"b -> b c\": c is new, and needs a size"},
    {simplified, "repeat([b, n], \"b n -> b\")",
     "error: cannot repeat [b, n] by \"b n -> b\": n is on one side only"},
    {simplified, "repeat([b], \"b -> b ...\")",
     "error: cannot repeat [b] by \"b -> b ...\": ... is on one side only"},
    {simplified, "reduce([b, n, m], \"b ... -> b\")", "[b]"},
    {simplified, "reduce([b, n], \"b (y 2) -> y\", reduction=\"max\")",
     "[n // 2] given n % 2 == 0"},
    {simplified, "reduce([b, n], \"b (dim a) -> a\", \"sum\", dim=2)", "[n // 2] given n % 2 == 0"},
    {simplified, "reduce([6], \"(a b) -> a\", a=k) given k == 2", "[2]"},
    {simplified, "reduce([b], \"b -> b 2\")",
     "error: cannot reduce [b] by \"b -> b 2\": 2 is neither 1 nor a name on both sides"},
    {simplified, "reduce([b], \"b -> b\", 3)",
     "error: expected a reduction such as \"mean\" here in reduce(a, axis|dim|pattern=None, "
     "keepdims|keepdim|reduction=False, **sizes)"},
};

TABLE_TEST(patterns)

static const text_row layouts[] = {
    {simplified, "is_channels_last([n, 3, h, w], [3*h*w, 1, 3*w, 3])", "true"},
    {simplified, "is_channels_last([2, 3, 4, 5], [60, 20, 5, 1])", "false"},
    {simplified, "is_channels_last([2, 3, 4, 5, 6], [360, 1, 90, 18, 3])", "true"},
    {simplified, "is_channels_last([2, 3], [1, 2])", "false"},
    {simplified, "is_non_overlapping_and_dense([2, 3, 4], [1, 8, 2])", "true"},
    {simplified, "is_non_overlapping_and_dense([2, 2], [1, 1])", "false"},
    {simplified, "is_non_overlapping_and_dense([2, 0], [5, 5])", "true"},
    {simplified, "is_non_overlapping_and_dense([2, 3], [3, -1])", "false"},
    {simplified, "IsNonOverlappingAndDenseIndicator(2, 3, 1, 2)", "1"},
    {simplified, "IsNonOverlappingAndDenseIndicator(2, 3, 1)",
     "error: expected as many strides as sizes here in "
     "IsNonOverlappingAndDenseIndicator(*sizes_then_strides)"},
};

TABLE_TEST(layouts)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, keywords);
    ADD_TABLE(tests, joins);
    ADD_TABLE(tests, enlargements);
    ADD_TABLE(tests, splits);
    ADD_TABLE(tests, windows);
    ADD_TABLE(tests, patterns);
    ADD_TABLE(tests, layouts);
}
