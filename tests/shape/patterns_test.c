/* einsum and rearrange: results, guards, and what is wrong with a pattern. */
#include "support/table.h"

static const text_row einsums[] = {
    {simplified, "einsum(\"bhqd,bhkd->bhqk\", [b, 12, q, 64], [b, 12, k, 64])", "[b, 12, q, k]"},
    {simplified, "einsum(\"ij,jk->ik\", [a, n], [m, c])",
     "[a, c] given n == m or n == 1 or m == 1"},
    {simplified, "einsum(\"ii->i\", [n, 3])", "[3] given n == 3"},
    {simplified, "einsum(\" i j -> j i \", in0)", "[in0.d1, in0.d0] given in0.rank == 2"},
    {simplified, "einsum(\"...b,A...\", [n, 1, x], [y, m])", "[n, m, y, x]"},
    {simplified, "einsum(\"...i\", in0)", "[*in0[:-1], in0.shape[-1]]"},
    {simplified, "einsum(\"i...j\", [n])",
     "error: cannot einsum [n] by \"i...j\": the rank is 1, and must be at least 2"},
    {simplified, "einsum(\"ij\", [n])",
     "error: cannot einsum [n] by \"ij\": [n] has rank 1, not 2"},
    {simplified, "einsum(\"i,j\", [n])",
     "error: cannot einsum by \"i,j\": there are more terms than shapes"},
    {simplified, "einsum(\"i\", [n], [m])",
     "error: cannot einsum [m] by \"i\": there are more shapes than terms"},
    {simplified, "einsum(\"i1\", [n, m])",
     "error: cannot einsum [n, m] by \"i1\": expected a letter, ',' or '->' at character 2 "
     "of the pattern"},
    {simplified, "einsum(\"...i...\", [n])",
     "error: cannot einsum [n] by \"...i...\": expected a letter, ',' or '->' at character "
     "5 of the pattern"},
    {simplified, "einsum(\"i->i,\", [n])",
     "error: cannot einsum by \"i->i,\": expected a letter at character 5 of the pattern"},
    {simplified, "einsum(\"i->j\", [n])",
     "error: cannot einsum by \"i->j\": no operand has the output's label j"},
    {simplified, "einsum(\"i->ii\", [n])",
     "error: cannot einsum by \"i->ii\": the output repeats label i"},
    {simplified, "einsum(\"...i->i\", [n, m])",
     "error: cannot einsum by \"...i->i\": the output needs a '...' for the unlabelled axes"},
    {simplified, "einsum(\"...,...\", [2], [3])",
     "error: cannot einsum [2] with [3] by \"...,...\": axis 0 has sizes 2 and 3"},
};

TABLE_TEST(einsums)

static const text_row rearrangements[] = {
    {simplified, "rearrange([b, n, c], \"b (h w) c -> b h w c\", h=4)",
     "[b, 4, n // 4, c] given n % 4 == 0"},
    {simplified, "rearrange([b, h*w, c], \"b (h w) c -> b c h w\", h=h)",
     "[b, c, h, w] given h >= 1"},
    {simplified, "rearrange([b, 3, h, w], \"b c (y p) (x q) -> b (y x) (p q c)\", p=16, q=16)",
     "[b, h // 16 * (w // 16), 768] given h % 16 == 0, w % 16 == 0"},
    {simplified, "rearrange([a, b, c], \"x ... -> (...) 1 x\")", "[b * c, 1, a]"},
    {simplified, "rearrange([n, m], \"a () -> a\")", "[n] given m == 1"},
    {simplified, "rearrange(in0, \"a b -> (b a)\")", "[in0.d1 * in0.d0] given in0.rank == 2"},
    {simplified, "rearrange([6], \"(höhe b)->b höhe\", b=2)", "[2, 3]"},
    {simplified, "rearrange([6], \"(a b) -> a b\")",
     "error: cannot rearrange [6] by \"(a b) -> a b\": a or b needs a size"},
    {simplified, "rearrange([6], \"(a b) -> a b\", a=0)",
     "error: cannot rearrange [6] by \"(a b) -> a b\": b cannot be solved for beside a size "
     "of 0"},
    {simplified, "rearrange([6], \"(a b) -> a b\", a=-2)",
     "error: cannot rearrange [6] by \"(a b) -> a b\": a has the negative size -2"},
    {simplified, "rearrange([6], \"(a b) -> a b\", a=2, a=2)",
     "error: cannot rearrange [6] by \"(a b) -> a b\": a is given two sizes"},
    {simplified, "rearrange([6], \"a -> a\", c=2)",
     "error: cannot rearrange [6] by \"a -> a\": c is given a size, but is not in the "
     "pattern"},
    {simplified, "rearrange([6], \"a -> b\")",
     "error: cannot rearrange [6] by \"a -> b\": a is on one side only"},
    {simplified, "rearrange([6, 6], \"a a -> a\")",
     "error: cannot rearrange [6, 6] by \"a a -> a\": a is repeated on one side"},
    {simplified, "rearrange([6], \"(a 2) -> a 2\")",
     "error: cannot rearrange [6] by \"(a 2) -> a 2\": 2 is neither 1 nor a name on both sides"},
    {simplified, "rearrange([6], \"(...) -> ...\")",
     "error: cannot rearrange [6] by \"(...) -> ...\": '...' cannot be in brackets on the "
     "left"},
    {simplified, "rearrange([6], \"((a)) -> a\")",
     "error: cannot rearrange [6] by \"((a)) -> a\": expected a name or ')' at character 2 "
     "of the pattern"},
    {simplified, "rearrange([6], \"(a -> a\")",
     "error: cannot rearrange [6] by \"(a -> a\": expected a name or ')' at character 4 of "
     "the pattern"},
    {simplified, "rearrange([6], \"a\")",
     "error: cannot rearrange [6] by \"a\": expected a name, '(' or '->' at the end of the "
     "pattern"},
    {simplified, "rearrange([6], \"a -> a -> a\")",
     "error: cannot rearrange [6] by \"a -> a -> a\": expected a name or '(' at character 8 "
     "of the pattern"},
};

TABLE_TEST(rearrangements)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, einsums);
    ADD_TABLE(tests, rearrangements);
}
