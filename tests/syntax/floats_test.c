/* Floating point in the language. Each value is Python's, or NumPy's for a single. */
#include "support/fixture.h"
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
    {evaluated, "0.5 ** 9223372036854775807 == 0", "true"},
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
    ADD_TABLE(tests, exact_forms);
    ADD_TABLE(tests, reasoning);
}
