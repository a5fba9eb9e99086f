/* From text to a program, and what that gives or says on its arguments. */
#include <stdio.h>
#include <stdlib.h>

#include <dimexpr/dimexpr.h>

#include "support/programs.h"
#include "support/suite.h"

#define LONG_FORMULA                                                                            \
    "length == 0 or length + 0 * longest <= longest and 0 * longest + length * longest >= 0 * " \
    "length"
#define MOST "9223372036854775807"

static const struct {
    const char *text, *arguments, *outputs;
} answers[] = {
    {"in0.d0 * in0.d1 // 2", "[3, 4]", "6"},
    {"in0.d0 * in0.d1 // 2", "[3, 4, 5] [6]", "6"},
    {"in1.d0", "[-1, -2] [7]", "7"}, /* nothing mentions in0 */
    {"[in0.shape[-1], in0.shape[-3], in0.rank, in0.numel]", "[2, 3, 4, 5]", "[5, 3, 4, 120]"},
    {"in0.numel", "[]", "1"},
    {"in0.numel", "[" MOST ", " MOST ", 0]", "0"},
    {"[a, b, c].numel", MOST " " MOST " 0", "0"},
    {"[a, b, c].numel", "0 " MOST " " MOST, "0"},
    {"[a, a, b].numel", MOST " 0", "0"},
    {"in0", "[5, 0, 7]", "[5, 0, 7]"},
    {"in0", "[]", "[]"},
    {"in0 given in0 = [?, 4]", "[9, 4]", "[9, 4]"},
    {"reshape(in0, [in0.d0, -1])", "[2, 3, 4]", "[2, 12]"},
    {"b - a", "10 3", "7"}, /* parameters come as first written */
    {"k // 2 given signed(k)", "-3", "-2"},
    {"as_strides([n - 5, 1])", "2", "[-3, 1]"},
    {"n > 2 or false", "3", "true"},
    {"a // b if b != 0 else -1", "7 0", "-1"},
    {"6 % n == 0 or n == 0", "0", "true"},
    {"6 % n == 0 and n > 0", "0", "false"},
    {"input x: [n, 2*m + n]\noutput m = m", "[3, 11]", "4"},
    {"input x: [10 - 3*m]\noutput m = m", "[4]", "2"},
    {"param p\ninput x: [m + p, ?]\noutput s = [m, x.d1]", "[5, 8] 2", "[3, 8]"},
    {"input x\ninput y\noutput a = y\noutput b = x.d0\noutput c = x\noutput d = y", "[1, 2] [3]",
     "[3]; 1; [1, 2]; [3]"},
};

START_TEST(a_program_gives_its_outputs)
{
    dx_program *program = compiled_from(answers[_i].text);

    ck_assert_str_eq(outputs_of(program, answers[_i].arguments), answers[_i].outputs);
    dx_program_free(program);
}
END_TEST

/* `numbers` are the error's guard, input, axis and two values. */
static const struct {
    const char *text, *arguments;
    dx_status code;
    const char *numbers, *underlined, *message;
} refusals[] = {
    /* Counts, ranks and signs, which no rewrite removes. */
    {"in1.d0", "[3]", DX_ERROR_ARGUMENT, "-1 -1 -1 1 2", "",
     "the program takes at least 2 inputs, but was given 1"},
    {"input x: [n]", "[3] [4]", DX_ERROR_ARGUMENT, "-1 -1 -1 2 1", "",
     "the program takes 1 input, but was given 2"},
    {"n - n", "", DX_ERROR_ARGUMENT, "-1 -1 -1 0 1", "",
     "the program takes 1 parameter, but was given 0"},
    {"in0.d2 * 0", "[3, 4]", DX_ERROR_RANK, "-1 0 -1 2 3", "",
     "in0 has rank 2, but the axes that are read need a rank of at least 3"},
    {"in0.shape[-2]", "[3]", DX_ERROR_RANK, "-1 0 -1 1 2", "",
     "in0 has rank 1, but the axes that are read need a rank of at least 2"},
    {"input x: [?]\ninput y: [?]", "[1] [3, 4]", DX_ERROR_RANK, "-1 1 -1 2 1", "",
     "input `y` has rank 2, but must have rank 1"},
    {"in0.d0", "[3, -4]", DX_ERROR_SHAPE, "-1 0 1 -4 0", "",
     "axis 1 of in0 has size -4, but a size cannot be negative"},
    {"n * 0", "-1", DX_ERROR_SHAPE, "-1 -1 -1 -1 0", "",
     "`n` is -1, but a size cannot be negative; declare it signed to allow that"},

    /* Signatures. */
    {"in0.d0 given in0 = [?, 4]", "[3, 5]", DX_ERROR_SHAPE, "-1 0 1 5 4", "in0",
     "axis 1 of in0 has size 5, but must have size 4"},
    {"input x: [n]\ninput y: [1, n + 1]", "[3] [1, 3]", DX_ERROR_SHAPE, "-1 1 1 3 4",
     "input y: [1, n + 1]", "axis 1 of input `y` has size 3, but must be n + 1, which is 4"},
    {"input x: [2*half]", "[7]", DX_ERROR_SHAPE, "-1 0 0 7 6", "input x: [2*half]",
     "axis 0 of input `x` has size 7, which is not 2 * half for any size half"},
    {"input x: [n + 5]", "[4]", DX_ERROR_SHAPE, "-1 0 0 4 5", "input x: [n + 5]",
     "axis 0 of input `x` has size 4, which is not n + 5 for any size n"},

    /* Guards. */
    {"param n\nrequire n > 0, \"empty {0} prompt\"", "0", DX_ERROR_REQUIREMENT, "0 -1 -1 0 0",
     "n > 0", "empty {0} prompt: n > 0 does not hold: the sides are 0 and 0"},
    {"n given 1 <= 2*n <= 64", "35", DX_ERROR_REQUIREMENT, "0 -1 -1 70 64", "1 <= 2*n <= 64",
     "1 <= 2 * n and 2 * n <= 64 does not hold at 2 * n <= 64: the sides are 70 and 64"},
    {"n given n == 1 or n == 5", "2", DX_ERROR_REQUIREMENT, "0 -1 -1 0 0", "n == 1 or n == 5",
     "n == 1 or n == 5 does not hold, where n = 2"},
    {"input mask: [?, total]\nparam past\nguard past == 0 or mask.d0 * past < total", "[2, 6] 3",
     DX_MISS, "0 -1 -1 0 0", "past == 0 or mask.d0 * past < total",
     "the traced decision past == 0 or mask.d0 * past < total does not hold, where past = 3, "
     "mask.d0 = 2, total = 6"},
    {"param length\nparam longest\nrequire length >= 1\nrequire " LONG_FORMULA, "7 6",
     DX_ERROR_REQUIREMENT, "1 -1 -1 7 6", LONG_FORMULA,
     "length <= longest does not hold: the sides are 7 and 6"},
    {"n given not n < 3", "2", DX_ERROR_REQUIREMENT, "0 -1 -1 2 3", "not n < 3",
     "not n < 3 does not hold: the sides are 2 and 3"},
    {"param n\nrequire n > 1\nguard n <= 9", "10", DX_MISS, "1 -1 -1 10 9", "n <= 9",
     "the traced decision n <= 9 does not hold: the sides are 10 and 9"},
    {"n given 6 % n == 0", "0", DX_ERROR_REQUIREMENT, "0 -1 -1 6 0", "6 % n",
     "6 % n == 0 does not hold: the sides are ? and 0; division by zero: n is zero, in 6 % 0"},
    {"a given a * b < 100", MOST " 2", DX_ERROR_OVERFLOW, "0 -1 -1 " MOST " 2", "a * b",
     MOST " * 2 overflows 64 bits"},
    {"broadcast([n, 3], [4, 3])", "2", DX_ERROR_SHAPE, "0 -1 0 2 4", "broadcast([n, 3], [4, 3])",
     "cannot broadcast [2, 3] with [4, 3]: axis 0 has sizes 2 and 4"},
    {"reshape(in0, [5, -1])", "[3, 4]", DX_ERROR_SHAPE, "0 -1 1 2 0", "reshape(in0, [5, -1])",
     "cannot reshape [3, 4] to [5, -1]: 12 elements do not divide by 5"},

    /* Steps. */
    {"a + 1 % (n - 3)", "0 3", DX_ERROR_DIVISION_BY_ZERO, "-1 -1 -1 1 0", "n - 3",
     "division by zero: n - 3 is zero, in 1 % 0"},
    {"n + 7 // n", "0", DX_ERROR_DIVISION_BY_ZERO, "-1 -1 -1 7 0", "7 // n",
     "division by zero: n is zero, in 7 // 0"},
    {"n + 7 // 0 if n == 0 else 1", "0", DX_ERROR_DIVISION_BY_ZERO, "-1 -1 -1 7 0", "7 // 0",
     "division by zero: 7 // 0"},
    {"param n\noutput a = 6 // n if n > 0 else 0\noutput b = 6 // n", "0",
     DX_ERROR_DIVISION_BY_ZERO, "-1 -1 -1 6 0", "6 // n", "division by zero: n is zero, in 6 // 0"},
    {"n / 2", "7", DX_ERROR_DOMAIN, "-1 -1 -1 7 2", "n / 2",
     "7 / 2 is not a whole number; write // to round it down"},
    {"a ** b given signed(a, b)", "-2 -1", DX_ERROR_DOMAIN, "-1 -1 -1 -2 -1", "a ** b",
     "(-2) ** -1 has a negative exponent"},
    {"align(5, m)", "0", DX_ERROR_DOMAIN, "-1 -1 -1 5 0", "align(5, m)",
     "align(5, 0) needs a positive multiple"},
    {"-k given signed(k)", "-9223372036854775808", DX_ERROR_OVERFLOW,
     "-1 -1 -1 -9223372036854775808 0", "-k", "-(-9223372036854775808) overflows 64 bits"},
    {"in0.numel", "[" MOST ", 2]", DX_ERROR_OVERFLOW, "-1 0 -1 0 0", "in0.numel",
     "the element count of [" MOST ", 2] overflows 64 bits"},
    {"[1, n - 3]", "2", DX_ERROR_SHAPE, "-1 -1 1 -1 0", "n - 3",
     "axis 1 of the result has size -1, but a size cannot be negative"},
    {"param n\noutput a = n - 3\noutput b = [n, n - 3]", "2", DX_ERROR_SHAPE, "-1 -1 1 -1 0",
     "n - 3", "axis 1 of output `b` has size -1, but a size cannot be negative"},
};

START_TEST(a_refusal_names_its_cause)
{
    dx_program *program = compiled_from(refusals[_i].text), *loaded = reloaded(program, 0);
    program_arguments arguments = arguments_from(refusals[_i].arguments);
    program_run run = run_program_on(loaded, &arguments);
    const dx_error *error = &run.error;
    char text[128];

    ck_assert_str_eq(error->message, refusals[_i].message);
    ck_assert_int_eq(error->code, refusals[_i].code);
    snprintf(text, sizeof text, "%d %d %d %lld %lld", error->guard, error->input, error->axis,
             (long long)error->values[0], (long long)error->values[1]);
    ck_assert_str_eq(text, refusals[_i].numbers);
    snprintf(text, sizeof text, "%.*s", (int)error->span.length,
             refusals[_i].text + error->span.offset);
    ck_assert_str_eq(text, refusals[_i].underlined);
    free(run.work);
    dx_program_free(program);
    dx_program_free(loaded);
}
END_TEST

START_TEST(an_unmapped_tensor_is_named)
{
    dx_error error;

    ck_assert_ptr_null(
        dx_compile_text(dx_string("1 + tensor(18446744073709551615).d0"), NULL, &error));
    ck_assert_int_eq(error.code, DX_ERROR_NAME);
    ck_assert_ptr_nonnull(strstr(error.message, "tensor(18446744073709551615) has no shape"));
}
END_TEST

START_TEST(a_long_origin_leaves_room_for_the_values)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    char origin[5000] = "one\0two\n";

    memset(origin + 8, '{', sizeof origin - 8);
    dx_require(scope, dx_gt(cx, dx_symbol(cx, dx_string("n")), dx_constant(cx, 5)),
               (dx_text){origin, sizeof origin});
    dx_program *program = dx_compile(scope);
    dx_scope_free(scope);
    dx_context_free(cx);

    const char *message = outputs_of(program, "4");
    ck_assert_mem_eq(message, "one two {{", 10);
    ck_assert_ptr_nonnull(strstr(message, "{: n > 5 does not hold: the sides are 4 and 5"));
    dx_program_free(program);
}
END_TEST

/* Each level uses the one before twice, so as a tree its text would never end. */
START_TEST(a_deep_shared_graph_makes_a_program_of_linear_size)
{
    enum { LEVELS = 5000 };
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_expr n = dx_symbol(cx, dx_string("n")), e = dx_symbol(cx, dx_string("m"));

    for (int i = 0; i < LEVELS; i++)
        e = dx_add(cx, dx_floordiv(cx, n, e), e);
    dx_add_output(scope, dx_string(NULL), e);
    dx_program *program = dx_compile(scope);
    ck_assert_str_eq(outputs_of(program, "10 3"), "11");
    ck_assert_uint_lt(dx_program_save(program, 0, NULL, 0), 300 * LEVELS);
    dx_program_free(program);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_program_gives_its_outputs, 0, COUNT(answers));
    tcase_add_loop_test(tests, a_refusal_names_its_cause, 0, COUNT(refusals));
    tcase_add_test(tests, an_unmapped_tensor_is_named);
    tcase_add_test(tests, a_long_origin_leaves_room_for_the_values);
    tcase_add_test(tests, a_deep_shared_graph_makes_a_program_of_linear_size);
}
