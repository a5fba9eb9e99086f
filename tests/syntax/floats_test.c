/* Floating point in the language. Each value is Python's, or NumPy's for a single. */
#include "support/fixture.h"
#include "support/programs.h"
#include "support/table.h"

static const text_row doubles[] = {
    {evaluated, "floor(0.7 * 90)", "62"},
    {evaluated, "floor(61.0 / 14.0 * 14.0)", "60"},
    {evaluated, "0.1 + 0.2 == 0.3", "false"},
    {evaluated, "1 / 10 + 2 / 10 == 0.3", "true"},
    {evaluated, "0.7 - 0.1 == 0.6", "true"},
    {evaluated, "1.0 // 0.1", "9"},
    {evaluated, "-1.0 // 0.1", "-10"},
    {evaluated, "-1.0 % 0.1 == 5.551115123125783e-17", "true"},
    {evaluated, "5e-324 * 0.5 == 0", "true"},
    {evaluated, "5e-324 * 1.5 == 1e-323", "true"},
    {evaluated, "ceildiv(0.7 * 10, 2) + align(0.7 * 10, 4) + exactdiv(0.2, 0.1)", "14"},
    {evaluated, "IntTrueDiv(9, align(n, 1.5)) given n = 4", "2"},
    {evaluated, "[0.7 * 10, 2.0]", "[7, 2]"},
    {evaluated, "TruncToInt(IntTrueDiv(800, n) * ToFloat(n)) given n = 289", "799"},
    {evaluated, "0.7 * 3", "error: 2.0999999999999996 is not a whole number"},
    {evaluated, "floor(1e308 * 10)", "error: 1e+308 * 10.0 is not finite"},
    {evaluated, "floor(0.7 / n) given n = 0", "error: division by zero"},
    {evaluated, "n > 0 and 0.7 % n > 1 given n = 0", "false"},
};
TABLE_TEST(doubles)

static const text_row singles[] = {
    {evaluated, "floor(90 * float32(0.7))", "63"},
    {evaluated, "floor(float32(224) / n * n) given n = 99", "223"},
    {evaluated, "float32(16777217)", "16777216"},
    {evaluated, "float32(0.1) == 0.1", "true"},
    {evaluated, "float(float32(0.1)) == 0.1", "false"},
    {evaluated, "float32(1e-46) == 0", "true"},
    {evaluated, "float32(7) // 0.7", "10"},
    {evaluated, "float32(1e39) > 0", "error: not finite"},
    {simplified, "floor((n + 0) * float32(0.7))", "floor(float32(n) * 0.7)"},
    {simplified, "float32(0.5 + 0.2)", "float32(0.7)"},
};
TABLE_TEST(singles)

static const text_row roots_and_powers[] = {
    {evaluated, "floor(n ** 0.5) given n = 196", "14"},
    {evaluated, "4 ** 0.5 ** 1", "2"},
    {evaluated, "4 ** 0.5 ** n given n = 1", "error: whole"},
    {evaluated, "sqrt(2) == 1.4142135623730951", "true"},
    {evaluated, "1.1 ** 10 == 2.5937424601000023", "true"},
    {evaluated, "floor(n * 2.0 ** k) given n = 100, signed(k), k = -3", "12"},
    {evaluated, "0.5 ** 9007199254740991 == 0", "true"},
    {evaluated, "floor(float32(n) ** .5) given n = 16785408", "4097"},
    {evaluated, "floor(sqrt(float32(n))) given n = 16785408", "4096"},
    {evaluated, "floor(FloatPow(float32(n), 2)) given n = 4097", "16785409"},
    {evaluated, "FloatPow(3, 2)", "9"},
    {evaluated, "sqrt(-1)", "error: sqrt(-1.0) needs a number that is not negative"},
    {evaluated, "0.0 ** -1", "error: division by zero"},
    {evaluated, "floor(16 ** 0.25)", "error: an exponent must be whole, or 0.5"},
};
TABLE_TEST(roots_and_powers)

static const text_row roundings[] = {
    {evaluated, "as_strides([floor(-2.7), ceil(-2.7), int(-2.7), round(-2.7)])",
     "[-3, -2, -2, -3]"},
    {evaluated, "[round(1 / 2), round(3 / 2), round(5 / 2), round(-7 / -2)]", "[0, 2, 2, 4]"},
    {evaluated, "[round(float32(0.5)), round(float32(1.5)), round(float32(2.5))]", "[0, 2, 2]"},
    {evaluated, "floor(-9223372036854775808.0)", "-9223372036854775808"},
    {evaluated, "floor(9223372036854775808.0)", "error: overflows 64 bits"},
    {evaluated, "whole(6 / 2) + whole(0.1 * 10)", "4"},
    {evaluated, "floor(whole(7 / 2))", "error: not a whole number"},
    {evaluated, "ceil(log2(n * 0.7)) given n = 100", "7"},
};
TABLE_TEST(roundings)

static const text_row mixed_types[] = {
    {evaluated, "floor(double(0.7) * float32(n)) given n = 90", "62"},
    {evaluated, "floor((double(0.7) * 1) * float32(n)) given n = 90", "62"},
    {evaluated, "floor(float(double(0.7)) * float32(n)) given n = 90", "63"},
    {evaluated, "int((0.7 if n > 1 else float32(0.5)) * n) given n = 90", "62"},
    {evaluated, "int((0.5 if n < 1 else float32(0.7)) * n) given n = 90", "63"},
    {evaluated, "int(max(0.7, float32(0.5)) * n) given n = 90", "62"},
    {evaluated, "int(max(0.7, float32(0.7)) * n) given n = 90", "62"},
    {evaluated, "int(max(float32(0.7), 0.7) * n) given n = 90", "63"},
    {evaluated, "int(-min(n, float32(1e9)) / -1) given n = 16777217", "16777217"},
    {simplified, "double(n + 0) * 0.7", "double(n * 0.7)"},
    {simplified, "max(float32(n), m) given m = 3", "max(float32(n), 3)"},
    {simplified, "floor(min(float32(n + 0), float32(7.7)))",
     "floor(min(float32(n), float32(7.7)))"},
    {bounded, "floor(min(float32(n) * 0.7, 800))", "0 800"},
};
TABLE_TEST(mixed_types)

#define TOO_LARGE "error: an integer is too large to meet a float"

static const text_row huge_integers[] = {
    {evaluated, "floor(n * 1.5) given n = 2**40 - 1", "1649267441662"},
    {evaluated, "floor(n * 1.5) given n = 2**53 + 1", TOO_LARGE},
    {evaluated, "floor(k * 1.5) given k = -2**53 - 1, signed(k)", TOO_LARGE},
    {evaluated, "floor((2**53 + 1) * 1.5)", "13510798882111488"},
    {evaluated, "floor(n * 1.5 * 0.7) given n = 2**53 + 1", "9457559217478040"},
    {evaluated, "floor(n * 1.5) if n < 9 else 0 given n = 2**53 + 1", "0"},
    {evaluated, "n * 1.5 > 2 and n < 9 given n = 2**53 + 1", "false"},
    {evaluated, "n > 9 or n * 1.5 > 2 given n = 2**53 + 1", "true"},
    {evaluated, "n > 9 and n * 1.5 > 2 given n = 2**53 + 1", TOO_LARGE},
    {evaluated, "reshape([n * 2.0], [-1]) given n = 2**53 + 1", TOO_LARGE},
    {evaluated, "n * 0.5 <= int_oo and n * 0.7 < m given n = 3, m = 2**62 + 1", "true"},
    {evaluated, "n == 9007199254740992.0 + 0.1 given n = 2**53 + 1", TOO_LARGE},
    {evaluated, "floor(max(n, 0.7)) given n = 2**53 + 1", TOO_LARGE},
    {evaluated, "floor(max(n, 0.7) * n) given n = 2**27 + 1", TOO_LARGE},
    {evaluated, "max(n * 1e25, 1) * 2 > 5 given n = 3", "true"},
    {evaluated, "floor(max(n, 0.7) + 1 / m) given n = 5, m = 1946507", "5"},
    {evaluated, "(-1.0) ** n given n = 2**53 + 1", TOO_LARGE},
    {evaluated, "float32(-1) ** n given n = 2**24 + 1", TOO_LARGE},
    {evaluated, "math.ceil(math.log2(n)) given n = 2**39 + 1", "40"},
    {evaluated, "math.ceil(math.log2(n)) given n = 2**49 + 1", TOO_LARGE},
    {evaluated, "math.ceil(math.log2(2**49 + 1))", "49"},
    {evaluated, "ceil(log2(n)) given n = 2**49 + 1", "50"},
    {evaluated, "[ceil(log2(16.000000000000004)), floor(log2(15.999999999999998))]", "[4, 4]"},
    {evaluated, "[ceil(log2(2.0000000000000004)), floor(log2(1.9999999999999998))]", "[2, 0]"},
    {evaluated, "as_strides([int(log2(0.00390625000000000087)), int(log2(0.07))])", "[-8, -3]"},
    {proved, "floor(n * 1.5) < 2**60", "unknown"},
};
TABLE_TEST(huge_integers)

static void expect_limit_in(dx_scope *limited)
{
    dx_program *program = dx_compile(limited), *stripped = reloaded(program, DX_SAVE_STRIPPED);

    ck_assert_str_eq(outputs_of(program, "6"), "[9]");
    ck_assert_ptr_nonnull(
        strstr(outputs_of(program, "9007199254740993"), "abs(n) < 1099511627776"));
    ck_assert_str_eq(outputs_of(stripped, "9007199254740993"), TOO_LARGE + strlen("error: "));
    dx_program_free(program);
    dx_program_free(stripped);
}

START_TEST(a_limit_outlives_its_float)
{
    dx_add_output(scope, dx_string("y"), expr_of("reshape([floor(n * 1.5)], [-1])"));
    dx_scope *copy = dx_scope_copy(cx, scope), *caller = dx_scope_new(cx);
    dx_expr y, n = expr_of("n"), huge = dx_constant(cx, INT64_C(1) << 53);

    dx_inline(caller, scope, NULL, 0, &y, 1);
    dx_add_output(caller, dx_string("y"), y);
    ck_assert_str_eq(source_of(scope), "param n\noutput y = [3 * n // 2]\n");
    expect_limit_in(scope);
    expect_limit_in(copy);
    expect_limit_in(caller);
    dx_evaluate_at(scope, y, &n, &huge, 1);
    refusal(DX_ERROR_OVERFLOW);
    dx_scope_free(copy);
    dx_scope_free(caller);
}
END_TEST

START_TEST(a_limit_binds_only_what_is_kept)
{
    dx_expr n = expr_of("n"), half = dx_floor(cx, dx_mul(cx, n, dx_float_constant(cx, 0.5)));
    dx_range range;
    int64_t value;

    dx_bounds(scope, half, &range);
    ck_assert(!range.has_high);
    dx_push(scope);
    dx_simplify(scope, half);
    dx_pop(scope);
    expr_of("floor(tensor(7).d0 * 1.5) + floor(1.5 * (1 // (n - n)))");
    dx_add_output(scope, dx_string("y"), n);
    dx_program *program = dx_compile(scope);
    ck_assert_str_eq(outputs_of(program, "9007199254740993"), "9007199254740993");
    dx_program_free(program);

    dx_set_example(scope, n, INT64_C(1) << 53);
    dx_specialize(scope, half, dx_string(""), &value);
    refusal(DX_ERROR_OVERFLOW);
}
END_TEST

static const text_row exact_forms[] = {
    {simplified, "floor(n * 1.5)", "3 * n // 2"},
    {simplified, "TruncToInt(2.0 * ToFloat(n))", "2 * n"},
    {simplified, "CeilToInt(IntTrueDiv(n, 3))", "ceildiv(n, 3)"},
    {simplified, "floor(n / 3.0 + 1)", "(n + 3) // 3"},
    {simplified, "n * 1.5", "3 * n / 2"},
    {simplified, "floor(n / 37.0 * 37.0)", "floor(n / 37.0 * 37.0)"},
    {simplified, "floor((n + 1 + 1) * 0.7) + 1 + 1", "floor((n + 2) * 0.7) + 2"},
};
TABLE_TEST(exact_forms)

static const text_row reasoning[] = {
    {simplified, "trunc(float32(n)) given n <= 2**24", "n"},
    {simplified, "trunc(float32(n)) given n <= 2**24 + 1", "trunc(float32(n))"},
    {simplified, "ceil(float32(n) / 32.0) given n <= 4096", "ceildiv(n, 32)"},
    {simplified, "floor(float32(n) * 0.7) given n <= 4096", "floor(float32(n) * 0.7)"},
    {simplified, "float32(n) < float32(m) given n <= 4096, m <= 99", "m > n"},
    {simplified, "trunc(float32(n)) >= 3", "n >= 3"},
    {simplified, "trunc(float32(trunc(float32(n))))", "trunc(float32(n))"},
    {simplified, "trunc(float32(floor(n * 0.7)))", "trunc(float32(floor(n * 0.7)))"},
    {simplified, "trunc(float32(ceil(float32(floor(float32(n) * 0.7)) / 32.0)) * 32.0)",
     "align(floor(float32(n) * 0.7), 32)"},
    {proved, "n > 4096 or trunc(float32(n)) == n", "true"},
    {evaluated, "floor(n / 37.0 * 37.0) == n given n = 39", "false"},
    {proved, "floor(n * 0.7) <= n", "true"},
    {proved, "floor(n * 1.3) >= n", "true"},
    {proved, "floor(n * float32(0.7)) <= floor(m * float32(0.7)) given n <= m", "true"},
    {proved, "int(sqrt(n)) <= int(sqrt(n + m))", "true"},
    {proved, "n >= 8 given n * 0.7 > 5", "true"},
    {bounded, "floor(n * 0.7) given 3 <= n <= 90", "2 62"},
    {bounded, "floor(n * 0.7)", "0 inf"},
    {bounded, "n * 0.7 given 1 <= n <= 9", "0 7"},
    {bounded, "n / 2 given n <= 3", "0 2"},
    {bounded, "floor(800.0 / n * 1.1) given n >= 1", "0 880"},
};
TABLE_TEST(reasoning)

START_TEST(gives_a_host_its_floats_as_written)
{
    dx_expr shape = expr_of("[floor(float32(n) * 0.7)]");
    dx_expr count = dx_add_data_size(scope, dx_string("k"), expr_of("0"), dx_operand(cx, shape, 0));
    dx_expr guards[8];

    ck_assert_str_eq(printed(dx_upper_bound(scope, count)), "floor(float32(n) * 0.7)");
    ck_assert_str_eq(printed(dx_reshape(scope, shape, expr_of("[?, 4]"), dx_string(""))),
                     "[floor(float32(n) * 0.7) // 4, 4]");

    size_t last = dx_guard_count(scope) - 1;
    ck_assert_str_eq(printed(dx_get_guard(scope, last, NULL, NULL)),
                     "floor(float32(n) * 0.7) % 4 == 0");
    dx_simplify_guards(scope, guards, COUNT(guards));
    ck_assert_str_eq(printed(guards[last]), "floor(float32(n) * 0.7) % 4 == 0");
    ck_assert_ptr_null(strstr(source_of(scope), "float("));
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, gives_a_host_its_floats_as_written);
    ADD_TABLE(tests, doubles);
    ADD_TABLE(tests, singles);
    ADD_TABLE(tests, roots_and_powers);
    ADD_TABLE(tests, roundings);
    ADD_TABLE(tests, mixed_types);
    ADD_TABLE(tests, huge_integers);
    tcase_add_test(tests, a_limit_outlives_its_float);
    tcase_add_test(tests, a_limit_binds_only_what_is_kept);
    ADD_TABLE(tests, exact_forms);
    ADD_TABLE(tests, reasoning);
}
