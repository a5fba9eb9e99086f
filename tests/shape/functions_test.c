/* Results, guards and refusals of the shape functions, as `simplify` prints them. */
#include <stdio.h>
#include <string.h>

#include "support/table.h"

static const text_row broadcasts[] = {
    {simplified, "broadcast([n], [m])", "[m if n == 1 else n] given n == m or n == 1 or m == 1"},
    {simplified, "broadcast([n], [m]) given n >= 1, m >= 1",
     "[max(n, m)] given n == m or n == 1 or m == 1"},
    {simplified, "broadcast([n], [m]) given n >= 2", "[n] given n == m or m == 1"},
    {simplified, "broadcast([n], [m]) given n >= 2, m >= 2", "[m] given n == m"},
    {simplified, "broadcast([n], [m]) given n == m", "[m]"},
    {simplified, "broadcast([n], [3])", "[3] given n == 3 or n == 1"},
    {simplified, "broadcast([0], [n])", "[0] given n <= 1"},
    {simplified, "broadcast([b, 1, n], [s, n], [])", "[b, s, n]"},
    {simplified, "broadcast([2*n], [n + n])", "[2 * n]"},
    {simplified, "broadcast([n], [m], [n], [m])",
     "[m if n == 1 else n] given n == m or n == 1 or m == 1"},
    {simplified, "broadcast(in0, in0, [])", "in0"},
    {simplified, "broadcast([n + 2], [n + 3])",
     "error: cannot broadcast [n + 2] with [n + 3]: axis 0 has sizes n + 2 and n + 3"},
    {simplified, "pad(in0, 1)",
     "error: cannot pad in0: the rank of in0 is not known; give it as "
     "`given in0 = [?, ?]`, with --in, or on an `input` line"},
    {simplified, "broadcast([n - 1], [1])", "[n - 1] given n >= 1"},
    {simplified, "broadcast([2, -3], [1])", "error: [2, -3] is not a shape: axis 1 has size -3"},
};

TABLE_TEST(broadcasts)

static const text_row reshapes[] = {
    {simplified, "reshape([b, s, 768], [b, s, 12, -1])", "[b, s, 12, 64] given b >= 1, s >= 1"},
    {simplified, "reshape([b, s, 768], [-1, 768])", "[b * s, 768]"},
    {simplified, "reshape([b, s, 768], [s, b, 12, 64])", "[s, b, 12, 64]"},
    {simplified, "reshape([b*s, 768], [b, s, -1])", "[b, s, 768] given b >= 1, s >= 1"},
    {simplified, "reshape([n], [-1, 4])", "[n // 4, 4] given n % 4 == 0"},
    {simplified, "reshape([n, 6], [m, 3])", "[m, 3] given m == 2 * n"},
    {simplified, "reshape(in0, [in0.d0, -1])", "[in0.d0, in0.numel // in0.d0] given in0.d0 >= 1"},
    {simplified, "reshape(in0, [-1])", "[in0.numel]"},
    {simplified, "reshape(in0, in1)", "in1 given in0.numel == in1.numel"},
    {simplified, "reshape(in0, [in0.d0, -1]) given in0 = [?, 3, 4]",
     "[in0.d0, 12] given in0.d0 >= 1"},
    {simplified, "reshape([n, 4], [-1, k]) given k = 2", "[2 * n, 2]"},
    {simplified, "reshape([4611686018427387904, 4, 0], [0])", "[0]"},
    {simplified, "reshape([4611686018427387904, 4], [4, 4611686018427387904])",
     "error: cannot reshape [4611686018427387904, 4] to [4, 4611686018427387904]: "
     "4611686018427387904 * 4 overflows 64 bits"},
    {simplified, "reshape([6], [0 - 1])",
     "error: cannot reshape [6] to [-1]: axis 0 of the target has size -1, and only one "
     "literal -1 is solved for"},
    {simplified, "reshape([6], [k]) given signed(k), k = -1",
     "error: cannot reshape [6] to [-1]: axis 0 of the target has size -1, and only one "
     "literal -1 is solved for"},
    {simplified, "reshape([6], [offset([-1], [1])])",
     "error: cannot reshape [6] to [-1]: axis 0 of the target has size -1, and only one "
     "literal -1 is solved for"},
    {simplified, "reshape([6], view_strides([6], [-1], [6]))",
     "error: cannot reshape [6] to [-1]: axis 0 of the target has size -1, and only one "
     "literal -1 is solved for"},
    {simplified, "reshape([6], [-1, -1])",
     "error: cannot reshape [6] to [-1, -1]: axis 0 of the target has size -1, and only "
     "one literal -1 is solved for"},
    {simplified, "reshape([2*n + 1], [-1, 2])",
     "error: cannot reshape [2 * n + 1] to [-1, 2]: 2 * n + 1 elements do not divide by 2"},
    {simplified, "reshape([n], [n/2, 2])", "[n / 2, 2] given n % 2 == 0"},
};

TABLE_TEST(reshapes)

static const text_row axes[] = {
    {simplified, "permute([a, b, c], [2, 0, -2])", "[c, a, b]"},
    {simplified, "permute(in0, [1, 0])", "[in0.d1, in0.d0] given in0.rank == 2"},
    {simplified, "permute([a, b], [0])",
     "error: cannot permute [a, b] by [0]: [a, b] has rank 2, not 1"},
    {simplified, "permute([a, b], [0, -2])",
     "error: cannot permute [a, b] by [0, -2]: axis 0 is repeated"},
    {simplified, "permute([a, b], [k, 0])", "error: an axis must be a constant integer, but is k"},
    {simplified, "permute([a, b], in0)",
     "error: expected an axis or a list of them here in permute(a, axes|dims=None)"},
    {simplified, "transpose(in0, 0, in0.rank - 1) given in0 = [?, 3, ?]", "[in0.d2, 3, in0.d0]"},
    {simplified, "transpose(in0, 0, 1) given in0.rank == 2", "[in0.d1, in0.d0]"},
    {simplified, "transpose([a, b], k, 0) given k = 1", "[b, a]"},
    {simplified, "transpose([a, b], 0, 2)",
     "error: cannot transpose [a, b]: axis 2 is out of the range -2 to 1"},
    {simplified, "squeeze(tensor(7))",
     "error: cannot squeeze tensor(7): the rank of tensor(7) is not known; give it as "
     "`given tensor(7) = [?, ?]`"},
    {simplified, "squeeze([a, n, b], 1)", "[a, b] given n == 1"},
    {simplified, "squeeze([n + 2], 0)",
     "error: cannot squeeze [n + 2]: axis 0 has size n + 2, not 1"},
    {simplified, "squeeze([], 0)", "error: cannot squeeze []: axis 0 is out of range at rank 0"},
    {simplified, "unsqueeze([a, b], -1)", "[a, b, 1]"},
    {simplified, "unsqueeze([a, b], 3)",
     "error: cannot unsqueeze [a, b]: axis 3 is out of the range -3 to 2"},
    {simplified, "flatten([b, c, h, w], 1, -1)", "[b, c * h * w]"},
    {simplified, "flatten(in0, 0, -1)", "[in0.numel]"},
    {simplified, "flatten([4611686018427387904, 4, 0], 0, 2)", "[0]"},
    {simplified, "flatten([4611686018427387904, 4, 0], 0, 1)",
     "error: cannot flatten [4611686018427387904, 4, 0]: 4611686018427387904 * 4 "
     "overflows 64 bits"},
    {simplified, "flatten([a, b], 1, 0)",
     "error: cannot flatten [a, b]: the first axis, 1, comes after the last, 0"},
    {simplified, "concat(1, [b, n], [b, 1], [b, n])", "[b, n + 1 + n]"},
    {simplified, "concat(0, [a, n], [b, 3])", "[a + b, 3] given n == 3"},
    {simplified, "concat(0, in0, [1, n])", "[in0.d0 + 1, in0.d1] given in0.rank == 2, in0.d1 == n"},
    {simplified, "concat(0, [a], [b, c])",
     "error: cannot concat [a] with [b, c]: [b, c] has rank 2, not 1"},
    {simplified, "concat(0, [9223372036854775807], [1])",
     "error: cannot concat [9223372036854775807] with [1]: 9223372036854775807 + 1 "
     "overflows 64 bits"},
    {simplified, "reduce([a, b, c], [0, -1])", "[b]"},
    {simplified, "reduce([1 // 0, 3], [0])", "error: reduce: division by zero: 1 // 0"},
    {simplified, "reduce([2 ** 63, 3], [0])", "error: reduce: 2 ** 63 overflows 64 bits"},
    {simplified, "reduce([a // b, 3], [0]) given a = 1, b = 0",
     "error: reduce: division by zero: 1 // 0"},
    {simplified, "reduce([7 / 2, 3], [0])",
     "error: reduce: 7 / 2 is not a whole number; write // to round it down"},
    {simplified, "reduce([n - 1, 3], [0])", "[3] given n >= 1"},
    {simplified, "1 if true else squeeze([n], 0).rank", "1 given n == 1"},
};

TABLE_TEST(axes)

static const text_row slices[] = {
    {simplified, "slice([n], 0, 0, 9223372036854775807, 1)", "[n]"},
    {simplified, "slice([n], 0, 1, 9223372036854775807, 1)", "[max(n, 1) - 1]"},
    {simplified, "slice([n], 0, 0, 9223372036854775807, 2)", "[ceildiv(n, 2)]"},
    {simplified, "slice([n], 0, -9223372036854775808, -1, 1)", "[max(n - 1, 0)]"},
    {simplified, "slice([n], 0, -9223372036854775807, 512, 1)", "[min(512, n)]"},
    {simplified, "slice([n], 0, -3, 9223372036854775807, 1)", "[min(n, 3)]"},
    {simplified, "slice([n], 0, -1, -9223372036854775808, -1)", "[n]"},
    {simplified, "slice([n], 0, -1, -9223372036854775807, -1)", "[min(9223372036854775806, n)]"},
    {simplified, "slice([n], 0, 9223372036854775807, -9223372036854775808, -9223372036854775808)",
     "[ceildiv(n, 9223372036854775807)]"},
    {simplified, "slice([n], 0, 0, 9223372036854775807, 9223372036854775807)",
     "[ceildiv(n, 9223372036854775807)]"},
    {simplified, "slice([n], 0, 0, n, k)", "[ceildiv(n, k)] given k != 0"},
    {simplified, "slice([n], 0, i, -9223372036854775808, -1) given i < 100", "[min(n, i + 1)]"},
    {simplified, "slice([512], 0, 0, s, 1) given s <= 512", "[s]"},
    {simplified, "slice([n], 0, i, i + 1, 1) given i < n", "[1]"},
    {simplified, "slice([0], 0, 0, 1 // 0, 1)", "error: slice: division by zero: 1 // 0"},
};

TABLE_TEST(slices)

static const text_row windows[] = {
    {simplified, "window(h, 3, 1, 1, 1)", "h given h >= 1"},
    {simplified, "window(h, 3, 2, 1, 1)", "ceildiv(h, 2) given h >= 1"},
    {simplified, "window(h, 16, 16, 0, 1)", "h // 16 given h >= 16"},
    {simplified, "window(window(window(h, 7, 2, 3, 1), 3, 2, 1, 1), 3, 2, 1, 1)",
     "ceildiv(h, 8) given h >= 1"},
    {simplified, "window(h, k, 1, 0, 1)", "h - (k - 1) given k >= 1, h >= k"},
    {simplified, "window_ceil(h, 3, 2, 0, 1)", "h // 2 given h >= 2"},
    {simplified, "window_ceil(h, 2, 2, 1, 1)", "ceildiv(h + 1, 2)"},
    {simplified, "window(3, 1, 1, 2, 1)", "7"},
    {simplified, "window(0, 2, 1, 1, 1)", "1"},
    {simplified, "window(9223372036854775807, 3, 1, 1, 1)", "9223372036854775807"},
    {simplified, "window_ceil(5, 1, 9223372036854775807, 0, 1)", "1"},
    {simplified, "window(-1, 1, 1, 2, 1)",
     "error: cannot slide a window over size -1 with kernel 1, stride 1, pad 2 and "
     "dilation 1: the size must be at least 0"},
    {simplified, "window(5, 0, 1, 0, 1)",
     "error: cannot slide a window over size 5 with kernel 0, stride 1, pad 0 and "
     "dilation 1: the kernel must be at least 1"},
    {simplified, "window(5, 1, 1, 0, 0)",
     "error: cannot slide a window over size 5 with kernel 1, stride 1, pad 0 and "
     "dilation 0: the dilation must be at least 1"},
};

TABLE_TEST(windows)

static const text_row products[] = {
    {simplified, "matmul([b, n, k], [k, m])", "[b, n, m]"},
    {simplified, "matmul([b, n, k], [64, m])", "[b, n, m] given k == 64"},
    {simplified, "matmul([k], [b, k, m])", "[b, m]"},
    {simplified, "matmul([a, n, k], [b, k, m])",
     "[b if a == 1 else a, n, m] given a == b or a == 1 or b == 1"},
    {simplified, "matmul([], [k])",
     "error: cannot matmul [] with [k]: each needs at least one axis"},
};

TABLE_TEST(products)

START_TEST(agrees_with_numpy_pytorch_and_einops)
{
    FILE *table = fopen(TEST_DATA "/eval-shapes.tsv", "r");
    char line[1024];
    int rows = 0;

    ck_assert_ptr_nonnull(table);
    for (; fgets(line, sizeof line, table); rows++) {
        const char *query = strtok(line, "\t");
        const char *expected = strtok(NULL, "\t");

        check_text_row(
            (text_row){evaluated, query, strcmp(expected, "error") != 0 ? expected : "error: "});
    }
    fclose(table);
    ck_assert_int_gt(rows, 500);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agrees_with_numpy_pytorch_and_einops);
    ADD_TABLE(tests, broadcasts);
    ADD_TABLE(tests, reshapes);
    ADD_TABLE(tests, axes);
    ADD_TABLE(tests, slices);
    ADD_TABLE(tests, windows);
    ADD_TABLE(tests, products);
}
