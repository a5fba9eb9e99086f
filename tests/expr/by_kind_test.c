#include "support/fixture.h"

static const char *const texts[] = {
    "-(n + 0) * 1 // 2 ** m if not (n > 1) == (m > 1) else ~n",
    "floor(float32(n) * 0.7) + round(sqrt(n)) + trunc(n * 0.3 // 1.1) + ceil(n / (m + 0.1))",
    "[*in0[1:-1], in1.shape[-1], in1.numel, sum(in0)]",
    "as_strides([n, -1])",
    "in0 == []",
};

static dx_expr rebuilt(dx_expr e)
{
    dx_expr operands[DX_MAX_RANK];
    size_t count = dx_operand_count(cx, e);

    for (size_t i = 0; i < count; i++)
        operands[i] = rebuilt(dx_operand(cx, e, i));
    if (count == 0 && dx_kind_of(cx, e) != DX_KIND_LIST)
        return e;
    return dx_build(cx, dx_kind_of(cx, e), operands, count);
}

START_TEST(builds_what_the_readers_give)
{
    dx_expr written = expr_of(texts[_i]), lowered = dx_lower_extended(scope, written);

    ck_assert(dx_is_same(rebuilt(written), written));
    ck_assert(dx_is_same(rebuilt(lowered), lowered));
}
END_TEST

START_TEST(refuses_operands_that_do_not_fit)
{
    dx_expr numbers[] = {expr_of("1"), expr_of("n")};
    dx_expr lists[] = {expr_of("in0"), expr_of("[0, n, 1]")};
    int no_operators[] = {-1, 0, DX_KIND_SYMBOL, DX_KIND_NEG, 1000};
    int on_others[] = {DX_KIND_AND, DX_KIND_DIM, DX_KIND_FLOAT_ADD, DX_KIND_LIST_SLICE};

    for (int i = 0; i < COUNT(no_operators); i++) {
        dx_build(cx, (dx_kind)no_operators[i], numbers, 2);
        refusal(DX_ERROR_ARGUMENT);
    }
    for (int i = 0; i < COUNT(on_others); i++) {
        dx_build(cx, (dx_kind)on_others[i], numbers, 2);
        refusal(DX_ERROR_TYPE);
    }
    dx_build(cx, DX_KIND_LIST_SLICE, lists, 2);
    ck_assert_str_eq(refusal(DX_ERROR_TYPE),
                     "a slice needs constants [start, stop, step], not `[0, n, 1]`");
    ck_assert(!dx_is_valid(dx_build(cx, DX_KIND_NEG, &(dx_expr){0}, 1)));
    ck_assert(!dx_is_valid(dx_build(NULL, DX_KIND_NEG, numbers, 1)));
}
END_TEST

static const struct {
    dx_kind kind;
    dx_status status;
    int64_t a, b, value;
} steps[] = {
    {DX_KIND_FLOORDIV, DX_OK, -7, 2, -4},
    {DX_KIND_LT, DX_OK, 2, 3, 1},
    {DX_KIND_OR, DX_OK, 0, 1, 1},
    {DX_KIND_ISQRT, DX_OK, 17, -1, 4},
    {DX_KIND_MOD, DX_ERROR_DIVISION_BY_ZERO, 1, 0, 0},
    {DX_KIND_ADD, DX_ERROR_OVERFLOW, INT64_MAX, 1, 0},
    {DX_KIND_FLOOR, DX_ERROR_ARGUMENT, 1, 1, 0},
    {DX_KIND_SELECT, DX_ERROR_ARGUMENT, 1, 1, 0},
    {DX_KIND_NUMEL, DX_ERROR_ARGUMENT, 1, 1, 0},
    {DX_KIND_FLOAT_ADD, DX_ERROR_ARGUMENT, 1, 1, 0},
};

START_TEST(computes_one_step)
{
    int64_t value = 0;

    ck_assert_int_eq(dx_compute_operator(steps[_i].kind, steps[_i].a, steps[_i].b, &value),
                     steps[_i].status);
    ck_assert(steps[_i].status != DX_OK || value == steps[_i].value);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, builds_what_the_readers_give, 0, COUNT(texts));
    tcase_add_test(tests, refuses_operands_that_do_not_fit);
    tcase_add_loop_test(tests, computes_one_step, 0, COUNT(steps));
}
