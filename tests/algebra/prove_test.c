#include <stdio.h>

#include "form/tuning.h"
#include "support/fixture.h"
#include "support/query.h"

typedef struct row {
    const char *query, *expected;
} row;

#define BUFFERS                                                                              \
    "let x = align(b*(h//2+1)*ceildiv(w, 4)*100, 64)\n"                                      \
    "let p = max(align(b*max(h%2+2, h)*(w//4+1)*48, 64), align(b*ceildiv(h, 16)*ceildiv(w, " \
    "2)*24, 64))\n"                                                                          \
    "let q = p + align(b*max(h%16+16, h)*max(w%4+4, w)*40, 64)\n"                            \
    "let r = max(q, align(b*(max(h%8+8, h)//2)*ceildiv(w, 8)*40, 64))\n"                     \
    "let y = r + align(b*(h//16+1)*ceildiv(w, 2)*40, 64)\n"

/* An expected "depends" stands for any pair of points: soundness_test checks those. */
static const row truths[] = {
    /* Monotony in a symbolic divisor. */
    {"(n // a) * (m // a) <= (n // b) * (m // b) given a >= b, b >= 1", "true"},
    {"ceildiv(n, a) * ceildiv(m, a) <= ceildiv(n, b) * ceildiv(m, b) given a >= b >= 1", "true"},
    {"(n // a) * (m // a) <= (n // b) * (m // b) given a >= b - 1, b >= 2", "depends"},
    {"(n - 2) // a * m <= (n - 2) // b * m given a >= b, b >= 1", "depends"},

    /* Buffers: under guards that hide a least size, and too large to expand. */
    {"2 * ceildiv(h, 4) * ceildiv(w, 4) <= ceildiv(h, 2) * ceildiv(w, 2) given ceildiv(h, 8) * 2 "
     "== ceildiv(h, 4), ceildiv(h, 16) * 2 == ceildiv(h, 8), h >= 1, ceildiv(w, 8) * 2 == "
     "ceildiv(w, 4), ceildiv(w, 16) * 2 == ceildiv(w, 8), w >= 1",
     "true"},
    {BUFFERS "x <= max(x, y + x)", "true"},
    {BUFFERS "x >= min(x, y + x)", "true"},
    {BUFFERS "x >= max(x, y + x)", "depends"},

    /* Linear, with divisions and cases. */
    {"n + 1 > n", "true"},
    {"2*n == 7", "false"},
    {"n // 8 * 8 + 7 >= n", "true"},
    {"n // 8 * 8 + 6 >= n", "depends"},
    {"a < c given a < b, b < c", "true"},
    {"a + 2 < c given a < b, b < c", "depends"},
    {"n % 6 == 0 given n % 2 == 0, n % 3 == 0", "true"},
    {"n % 12 == 0 given n % 2 == 0, n % 6 == 0", "depends"},
    {"3*a + 5*b == 7", "false"},
    {"3*a + 5*b == 7 given signed(a)", "depends"},
    {"min(a, b) + max(a, b) == a + b given signed(a, b)", "true"},
    {"min(8*a, 20) % 4 == 0", "true"},
    {"abs(a - b) <= abs(a - c) + abs(c - b) given signed(a, b, c)", "true"},
    {"(a if a > b else b) >= b", "true"},
    {"a != b or b != c or a == c", "true"},
    {"(min(a - b, 11) + 4) // 16 * 16 + b + 11 >= min(b + 11, a) given signed(a, b)", "true"},

    /* Products and symbolic divisors. */
    {"a * b >= a given b >= 1", "true"},
    {"a * b >= a", "depends"},
    {"a * a >= a given signed(a)", "true"},
    {"a * c <= b * c given a <= b", "true"},
    {"a * c <= b * c given a <= b, signed(c)", "depends"},
    {"a < b given a * c < b * c", "true"},
    {"a * b == 1 given a >= 2", "false"},
    {"a * b == 91 given a >= 2, b >= 2", "depends"},
    {"a * b == 97 given a >= 2, b >= 2", "false"},
    {"a % b < b", "true"},
    {"a % b < b given signed(b)", "depends"},
    {"a // b * b <= a", "true"},
    {"a // b <= a", "true"},
    {"n // (n // 32) >= 32", "true"},
    {"n // (n // 32) >= 33", "depends"},
    {"s * (2*(n // 32) - 1) * (n // (n // 32) - 16) < 2 given s >= 1", "false"},
    {"2 * (q // 2) * (a - b) <= q * (a - b) given a > b", "true"},
    {"2 ** n > 0", "true"},
    {"a ** c < 1 - c", "false"}, /* needs bounds from the operands, in each case */
    {"2 ** n == 4096", "depends"},
    {"3 * h * w <= 2147483647", "depends"},

    /* A divisor is known not to be zero only where the division cannot be hidden. */
    {"x // y * 0 + y > 0", "true"},
    {"(x % y if y > 0 else -1) >= 0", "depends"},
    {"y == 0 or x % y < y", "true"},
    {"x % y < y and y != 0", "depends"},
    {"x // y < 0 or y == 0", "depends"},
    {"y > 0 given x // y >= 0", "true"},
    {"x // 0 > 0", "unknown"},
    {"y > 0 given x // y >= 0 or y == 0", "depends"},

    /* An input's rank, element count and axes. */
    {"in0.shape[-1] == in0.d1 given in0.rank == 2", "true"},
    {"in0.numel == in0.d0 * in0.d1 given in0.rank == 2", "true"},
    {"in0.numel == 0 given in0.d1 == 0", "true"},
    {"in0.numel % in0.d0 == 0", "true"},
    {"in0.rank > 0 given in0.numel > 1", "true"},
    {"in0.d2 >= 0 and in0.rank < 3", "false"},
};

START_TEST(decides)
{
    const char *answer = proved(truths[_i].query);

    ck_assert_str_eq(strncmp(answer, "depends", 7) ? answer : "depends", truths[_i].expected);
}
END_TEST

static const row points[] = {
    {"n > 5", "depends: true at n=6; false at n=0"},
    {"n < -5 given signed(n)", "depends: true at n=-6; false at n=0"},
    {"n > 5 given m >= 3, k = 2", "depends: true at n=6, m=3; false at n=0, m=3"},
    {"n > 5 given m % 4 == 3", "depends: true at n=6, m=3; false at n=0, m=3"},
    {"n > 5 given m == 2*n + 1", "depends: true at n=6, m=13; false at n=0, m=1"},
    {"n * n > 1000000", "depends: true at n=1001; false at n=0"},
    {"in0.d1 > 5", "depends: true at in0.d1=6; false at in0.d1=0"},
    {"in0.numel > 5 given in0 = [?, 3]", "depends: true at in0.d0=2; false at in0.d0=0"},
    {"in0.rank == 2", "depends: true at in0=[1, 1]; false at in0=[]"},
    {"in0.numel > 5", "depends: true at in0=[6]; false at in0=[]"},
    {"in0.shape[-1] == in0.d1", "depends: true at in0=[1, 0]; false at in0=[1, 0, 1]"},
};

START_TEST(names_small_points)
{
    ck_assert_str_eq(proved(points[_i].query), points[_i].expected);
}
END_TEST

/* Past DX_MAX_DEPTH the normal form sees one unknown value, so only probes find points. */
START_TEST(finds_points_for_a_form_too_deep_to_read)
{
    dx_expr n = expr_of("n"), m = expr_of("m + 1"), e = n;
    dx_proof proof;

    for (int i = 0; i <= DX_MAX_DEPTH; i++)
        e = dx_add(cx, dx_floordiv(cx, e, m), n);
    ck_assert_int_eq(dx_prove(scope, dx_gt(cx, e, dx_constant(cx, 50)), &proof), DX_OK);
    ck_assert_int_eq(proof.truth, DX_DEPENDS);
}
END_TEST

static const row bounds[] = {
    {"7", "7 7"},
    {"9223372036854775807", "9223372036854775807 9223372036854775807"},
    {"-9223372036854775808", "-9223372036854775808 -9223372036854775808"},
    {"n", "0 inf"},
    {"n given signed(n)", "-inf inf"},
    {"n - n % 8", "0 inf"},
    {"n given n <= 100, n % 7 == 3", "3 94"},
    {"(320*n + 255) % 256", "63 255"},
    {"a - b given a <= b + 10, b <= a + 3", "-3 10"},
    {"max(a, b) - b", "0 inf"},
    {"a % b given a <= 6", "0 6"},
    {"a * b given a + b <= 10", "0 25"},
    {"x**2 given signed(x), -2 <= x <= 3", "0 9"},
    {"x * (x - 6) given signed(x)", "-9 inf"},
    {"(a * b % 4) ** 2", "0 9"}, /* needs the range that was noted before expansion */
    {"n // (n // 32)", "32 63"},
    {"floor(h * min(64 / min(h, w), 160 / max(h, w))) given 1 <= h <= 1024, 1 <= w <= 1024",
     "0 160"},
    {"floor(w * min(800 / min(h, w), 1333 / max(h, w))) given h >= 1, w >= 1", "0 1333"},
    {"(h // 4) * (w // 4) given h * w <= 1000000", "0 62500"},
    {"x % y if y > 0 else -1", "-1 inf"},
    {"x - 9223372036854775807 given x <= 7", "-9223372036854775807 -9223372036854775800"},
};

START_TEST(bounds_tightly)
{
    ck_assert_str_eq(bounded(bounds[_i].query), bounds[_i].expected);
}
END_TEST

static const struct {
    const char *a, *b;
    bool is_equal;
} equalities[] = {
    {"a + b", "b + a", true},
    {"a / 2", "a // 2", false},
    {"[a, 2*b]", "[a, b + b]", true},
    {"[a, b]", "[b, a]", false},
    {"[a]", "[a, 1]", false},
    {"[]", "[]", true},
    {"in0", "in0", true},
    {"in0", "in1", false},
    {"in0", "[in0.d0]", false},
    {"in0 given in0.rank == 1", "[in0.d0]", true},
    {"[n, 4]", "in0 given in0 = [?, 4], in0.d0 == n", true},
    {"in0 given in0 = [3]", "in1 given in1 = [3]", true},
};

START_TEST(proves_equality)
{
    dx_expr a = expr_of(equalities[_i].a), b = expr_of(equalities[_i].b);
    bool is_proved;

    ck_assert_int_eq(dx_prove_equal(scope, a, b, &is_proved), DX_OK);
    ck_assert(is_proved == equalities[_i].is_equal);
}
END_TEST

START_TEST(proves_divisibility)
{
    dx_expr size = expr_of("n * m given n % 8 == 0");
    bool is_proved;

    dx_prove_divisible(scope, size, expr_of("4"), &is_proved);
    ck_assert(is_proved);
    dx_prove_divisible(scope, size, expr_of("m"), &is_proved);
    ck_assert(is_proved);
    ck_assert_int_eq(dx_prove_divisible(scope, size, expr_of("16"), &is_proved), DX_OK);
    ck_assert(!is_proved);
}
END_TEST

static const struct {
    const char *shape;
    int64_t element_size, bytes;
} sizes[] = {
    {"[b, 768] given b <= 64", 4, 196608},
    {"[a, b] given a + b <= 10", 2, 50},
    {"[a, b] given a * b <= 1000", 1, 1000},
    {"[a - 5] given a <= 7", 1, 2},
    {"[]", 8, 8},
    {"[n, 0]", 4, 0},
    {"[n]", 0, 0},
    {"[n, 768]", 4, DX_DYNAMIC},
    {"[n] given n <= 4611686018427387904", 4, DX_DYNAMIC},
    {"in0 given in0.numel <= 10", 4, 40},
};

START_TEST(finds_the_most_bytes)
{
    int64_t bytes;

    ck_assert_int_eq(dx_most_bytes(scope, expr_of(sizes[_i].shape), sizes[_i].element_size, &bytes),
                     DX_OK);
    ck_assert_int_eq(bytes, sizes[_i].bytes);
}
END_TEST

START_TEST(refuses_wrong_arguments)
{
    dx_expr number = expr_of("n"), condition = expr_of("n > 1"), shape = expr_of("[n]");
    dx_proof proof;
    dx_range range;
    int64_t bytes;
    bool is_proved;

    ck_assert_int_eq(dx_prove(scope, number, &proof), DX_ERROR_TYPE);
    ck_assert_int_eq(dx_prove(scope, condition, &proof), DX_ERROR_TYPE); /* still pending */
    dx_take_error(cx, NULL);
    ck_assert_int_eq(dx_bounds(scope, condition, &range), DX_ERROR_TYPE);
    dx_take_error(cx, NULL);
    ck_assert_int_eq(dx_prove_equal(scope, shape, number, &is_proved), DX_ERROR_TYPE);
    dx_take_error(cx, NULL);
    ck_assert_int_eq(dx_most_bytes(scope, shape, -1, &bytes), DX_ERROR_ARGUMENT);
    dx_take_error(cx, NULL);
    ck_assert_int_eq(dx_prove_true(scope, (dx_expr){0}, &is_proved), DX_ERROR_HANDLE);
    dx_take_error(cx, NULL);
    ck_assert_int_eq(dx_prove_true(NULL, condition, &is_proved), DX_ERROR_HANDLE);
}
END_TEST

START_TEST(respects_a_shapes_checks_and_keeps_none)
{
    dx_expr n = dx_symbol(cx, dx_string("n")), five = dx_constant(cx, 5);
    dx_expr size = dx_sub(cx, n, five);
    dx_range range;

    ck_assert_int_eq(dx_bounds(scope, dx_numel(cx, dx_list(cx, &size, 1)), &range), DX_OK);
    ck_assert_int_eq(range.low, 0);
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    ck_assert(dx_is_valid(dx_add_parameter(scope, dx_string("n"), true)));
}
END_TEST

START_TEST(gives_points_that_fit_the_signature)
{
    dx_proof proof;
    int64_t n;

    dx_parse_statements(scope, dx_string("input x: [n - 3]"));
    ck_assert_int_eq(dx_prove(scope, expr_of("n > 10"), &proof), DX_OK);
    ck_assert(proof.truth == DX_DEPENDS && proof.count == 1);
    ck_assert(dx_get_constant(cx, proof.false_at[0], &n));
    ck_assert_int_eq(n, 3);
}
END_TEST

START_TEST(is_unknown_past_the_budget)
{
    dx_expr condition = expr_of("(a != b or b != c or a == c) and 3*a + 5*b != 7");
    dx_proof proof;

    dx_set_budget(scope, 5);
    ck_assert_int_eq(dx_prove(scope, condition, &proof), DX_OK);
    ck_assert_int_eq(proof.truth, DX_UNKNOWN);
    dx_set_budget(scope, UINT64_MAX);
    dx_prove(scope, condition, &proof);
    ck_assert_int_eq(proof.truth, DX_TRUE);
}
END_TEST

/* Unfolded, the first has 2**60 nodes. The second is too deep for the normal form. */
START_TEST(finds_points_in_huge_graphs)
{
    dx_expr n = expr_of("n"), m = expr_of("m"), e = n;
    dx_proof proof;

    for (int i = 0; i < (_i ? 50000 : 60); i++)
        e = _i ? dx_max(cx, dx_mod(cx, dx_add(cx, e, m), dx_constant(cx, 1000 + i)), n)
               : dx_min(cx, dx_add(cx, e, m), dx_mul(cx, dx_abs(cx, dx_sub(cx, e, m)), n));
    ck_assert_int_eq(dx_prove(scope, dx_gt(cx, e, dx_constant(cx, 0)), &proof), DX_OK);
    ck_assert_int_eq(proof.truth, DX_DEPENDS);
}
END_TEST

/* The question is on the first symbol, and the others are in a chain with it, or apart. */
START_TEST(finds_points_that_satisfy_thousands_of_facts)
{
    enum { FACT_COUNT = 2000 };
    dx_expr previous = expr_of("n");
    dx_proof proof;

    for (int i = 0; i < FACT_COUNT; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "n%d", i);
        dx_expr next = dx_symbol(cx, dx_string(name));
        dx_assume(scope, _i ? dx_lt(cx, previous, next)
                            : dx_eq(cx, dx_mod(cx, next, expr_of("4")), expr_of("3")));
        previous = next;
    }
    dx_prove(scope, expr_of("n > 5"), &proof);
    ck_assert_int_eq(proof.truth, DX_DEPENDS);
    ck_assert_str_eq(printed(dx_substitute(cx, previous, proof.names, proof.true_at, proof.count)),
                     _i ? "2006" : "3");
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, decides, 0, COUNT(truths));
    tcase_add_test(tests, finds_points_for_a_form_too_deep_to_read);
    tcase_add_loop_test(tests, names_small_points, 0, COUNT(points));
    tcase_add_loop_test(tests, bounds_tightly, 0, COUNT(bounds));
    tcase_add_loop_test(tests, proves_equality, 0, COUNT(equalities));
    tcase_add_test(tests, proves_divisibility);
    tcase_add_loop_test(tests, finds_the_most_bytes, 0, COUNT(sizes));
    tcase_add_test(tests, refuses_wrong_arguments);
    tcase_add_test(tests, respects_a_shapes_checks_and_keeps_none);
    tcase_add_test(tests, gives_points_that_fit_the_signature);
    tcase_add_loop_test(tests, finds_points_that_satisfy_thousands_of_facts, 0, 2);
    tcase_add_test(tests, is_unknown_past_the_budget);
    tcase_add_loop_test(tests, finds_points_in_huge_graphs, 0, 2);
}
