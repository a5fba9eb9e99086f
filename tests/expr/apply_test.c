#include "support/fixture.h"
#include "support/random.h"

static const struct {
    dx_kind kind;
    const char *operands[3], *expected;
} cases[] = {
    {DX_KIND_ADD, {"2", "3"}, "5"},
    {DX_KIND_ADD, {"0", "n"}, "n"},
    {DX_KIND_MUL, {"n", "1"}, "n"},
    {DX_KIND_SUB, {"n", "-1"}, "n + 1"},
    {DX_KIND_MIN, {"n", "4"}, "min(n, 4)"},
    {DX_KIND_LT, {"2", "3"}, "true"},
    {DX_KIND_INVERT, {"5"}, "-6"},
    {DX_KIND_FLOOR, {"n"}, "n"},
    {DX_KIND_ISQRT, {"n"}, "isqrt(n)"},
    {DX_KIND_NOT, {"true"}, "false"},
    {DX_KIND_NOT, {"n > 1"}, "not n > 1"},
    {DX_KIND_AND, {"true", "n > 1"}, "n > 1"},
    {DX_KIND_BIT_OR, {"n > 1", "true"}, "true"},
    {DX_KIND_BIT_XOR, {"true", "false"}, "true"},
    {DX_KIND_EQ, {"true", "false"}, "false"},
    {DX_KIND_SELECT, {"false", "n", "m"}, "m"},
    {DX_KIND_FLOORDIV, {"1", "0"}, "1 // 0"},
    {DX_KIND_MUL, {"9223372036854775807", "2"}, "9223372036854775807 * 2"},
    {DX_KIND_FLOORDIV, {"n / 2", "1"}, "n / 2 // 1"},
    {DX_KIND_FLOOR, {"n / 2"}, "floor(n / 2)"},
    {DX_KIND_FLOOR, {"2.0 * n"}, "floor(2.0 * n)"},
};

START_TEST(folds_what_needs_no_algebra)
{
    dx_expr operands[3];
    size_t count = 0;

    for (; count < 3 && cases[_i].operands[count]; count++)
        operands[count] = expr_of(cases[_i].operands[count]);
    ck_assert_str_eq(printed(dx_apply_operator(cx, cases[_i].kind, operands, count)),
                     cases[_i].expected);
}
END_TEST

START_TEST(refuses_other_kinds_counts_and_types)
{
    dx_expr numbers[] = {expr_of("1"), expr_of("2"), expr_of("3")};
    int others[] = {-1, 0, DX_KIND_SYMBOL, DX_KIND_DIM, DX_KIND_DIV, DX_KIND_FLOAT_ADD, 1000};

    for (int i = 0; i < COUNT(others); i++) {
        dx_apply_operator(cx, (dx_kind)others[i], numbers, 2);
        refusal(DX_ERROR_ARGUMENT);
    }
    dx_apply_operator(cx, DX_KIND_ADD, numbers, 3);
    ck_assert_str_eq(refusal(DX_ERROR_ARGUMENT), "'+' takes 2 operands, not 3");
    dx_apply_operator(cx, DX_KIND_AND, numbers, 2);
    refusal(DX_ERROR_TYPE);
    dx_apply_operator(cx, DX_KIND_SELECT, numbers, 3);
    refusal(DX_ERROR_TYPE);
    ck_assert(!dx_is_valid(dx_apply_operator(cx, DX_KIND_NEG, &(dx_expr){0}, 1)));
    ck_assert(!dx_is_valid(dx_apply_operator(NULL, DX_KIND_NEG, numbers, 1)));
}
END_TEST

static const struct {
    dx_kind kind;
    dx_expr (*build)(dx_context *, dx_expr, dx_expr);
} binary[] = {
    {DX_KIND_ADD, dx_add},           {DX_KIND_SUB, dx_sub},     {DX_KIND_MUL, dx_mul},
    {DX_KIND_FLOORDIV, dx_floordiv}, {DX_KIND_MOD, dx_mod},     {DX_KIND_CEILDIV, dx_ceildiv},
    {DX_KIND_EXACTDIV, dx_exactdiv}, {DX_KIND_ALIGN, dx_align}, {DX_KIND_POW, dx_pow},
    {DX_KIND_MAX, dx_max},           {DX_KIND_GE, dx_ge},       {DX_KIND_SHIFT_LEFT, dx_shift_left},
    {DX_KIND_BIT_XOR, dx_bit_xor},   {DX_KIND_LCM, dx_lcm},
};

START_TEST(gives_a_constant_just_where_there_is_a_value)
{
    uint64_t state = (uint64_t)_i;

    for (int trial = 0; trial < 200; trial++) {
        dx_expr operands[] = {dx_constant(cx, random_magnitude(&state, 63, true)),
                              dx_constant(cx, random_magnitude(&state, trial % 64, true))};
        dx_expr written = binary[_i].build(cx, operands[0], operands[1]);
        dx_expr value = dx_evaluate(scope, written);
        bool has_value = dx_take_error(cx, NULL) == DX_OK;
        dx_expr applied = dx_apply_operator(cx, binary[_i].kind, operands, 2);

        ck_assert_msg(has_value ? dx_is_same(applied, value) : !dx_get_constant(cx, applied, NULL),
                      "%s", printed(written));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, folds_what_needs_no_algebra, 0, COUNT(cases));
    tcase_add_test(tests, refuses_other_kinds_counts_and_types);
    tcase_add_loop_test(tests, gives_a_constant_just_where_there_is_a_value, 0, COUNT(binary));
}
