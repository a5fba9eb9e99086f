/* Strides, their rules, positions and views, as `simplify` prints them. */
#include "support/table.h"

static const text_row rules[] = {
    {simplified, "strides([b, s, 768])", "[s * 768, 768, 1]"},
    {simplified, "strides([2, 0, 3])", "[0, 3, 1]"},
    {simplified, "strides([4611686018427387904, 4])", "[4, 1]"},
    {simplified, "strides([2, 4611686018427387904, 4])",
     "error: cannot compute the strides of [2, 4611686018427387904, 4]: "
     "4611686018427387904 * 4 overflows 64 bits"},
    {simplified, "is_contiguous([a, b, c], strides([a, b, c]))", "true"},
    {simplified, "is_contiguous([n, 4], [s, 1])", "n <= 1 or s == 4"},
    {simplified, "is_contiguous(in0, [4, 1])",
     "in0.d1 <= 0 or in0.d0 <= 1 or in0.d1 == 4 given in0.rank == 2"},
    {simplified, "is_contiguous([2, 4611686018427387904, 4], [0, 4, 1])", "false"},
    {simplified, "is_contiguous([1], [1 // 0])", "error: is_contiguous: division by zero: 1 // 0"},
    {simplified, "is_contiguous([n, 4], [1])",
     "error: cannot tell if [n, 4] with strides [1] is contiguous: [1] has rank 1, not 2"},
    {simplified, "is_fortran_contiguous([n, m], [1, n])", "true"},
    {simplified, "is_pitched([2, 3, 4], [24, 8, 1])", "true"},
    {simplified, "is_pitched([n, 4], [p, 1])", "p >= 4"},
    {simplified, "is_pitched([], [])",
     "error: cannot tell if [] with strides [] is pitched: the rule needs at least one "
     "axis"},
    {simplified, "offset(strides([a, b, c]), [i, j, k])", "i * (b * c) + j * c + k"},
    {simplified, "offset([-4, 1], [i, -1])", "i * -4 - 1"},
    {simplified, "offset([1], [1, 2])",
     "error: cannot compute the offset of [1, 2] with strides [1]: [1, 2] has rank 2, not "
     "1"},
    {simplified, "coordinates([a, 4, 8], i)", "[i // 32, i // 8 % 4, i % 8] given i < 32 * a"},
    {simplified, "coordinates([a, b], i)", "[i // b, i % b] given i < a * b"},
    {simplified, "coordinates([4611686018427387904, 4], 9)", "[2, 1]"},
    {simplified, "coordinates([], 0)", "[]"},
    {simplified, "coordinates([2, 3], -1)",
     "error: cannot find the coordinates of index -1 in [2, 3]: the index is negative"},
    {simplified, "offset(strides([a, 4, 8]), coordinates([a, 4, 8], i))", "i given i < 32 * a"},
};

TABLE_TEST(rules)

static const text_row views[] = {
    {simplified, "view_strides([n, 6], [p, 1], [n, 2, 3]) given n >= 2", "[p, 3, 1]"},
    {simplified, "view_strides([n, 6], [p, 1], [n, 2, 3])",
     "[6 if n == 0 else 6 if n == 1 else p, 3, 1]"},
    {simplified, "view_strides([n, 6], [p, 1], [-1])", "[1] given n <= 1 or p == 6"},
    {simplified, "view_strides([b, s, 768], strides([b, s, 768]), [b, s, 12, 64])",
     "[768 * (s if b >= 1 and s >= 1 else max(s, 1)), 768, 64, 1]"},
    {simplified, "view_strides([b, s, 768], strides([b, s, 768]), [b, s, 12, -1])",
     "[768 * s, 768, 64, 1] given b >= 1, s >= 1"},
    {simplified, "view_strides([6], [-1], [2, 3])", "as_strides([-3, -1])"},
    {simplified, "view_strides([0, 3], [7, 5], [0, 3])", "[7, 5]"},
    {simplified, "view_strides([0, 3], [7, 5], [3, 0, 2])", "[2, 2, 1]"},
    {simplified, "view_strides([], [], [1, 1])", "[1, 1]"},
};

TABLE_TEST(views)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, rules);
    ADD_TABLE(tests, views);
}
