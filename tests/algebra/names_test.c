/* What a host can ask of a scope's names, and how it stops a call. */
#include "support/fixture.h"

static const char *meaning_of(const char *name, bool *is_signed)
{
    return printed(dx_find_name(scope, dx_string(name), is_signed));
}

START_TEST(finds_each_kind_of_name)
{
    bool is_signed = true;

    dx_parse_statements(scope, dx_string("input x: [*lead, n]\noutput y = n + 1"));
    dx_add_parameter(scope, dx_string("k"), true);
    dx_assume(scope, expr_of("k >= 0"));
    ck_assert_str_eq(meaning_of("n", &is_signed), "n");
    ck_assert(!is_signed);
    ck_assert_str_eq(meaning_of("k", &is_signed), "k");
    ck_assert(is_signed);
    ck_assert_str_eq(meaning_of("x", NULL), "in0");
    ck_assert_str_eq(meaning_of("lead", NULL), "in0[:-1]");
    ck_assert_str_eq(meaning_of("y", NULL), "n + 1");
    for (int again = 0; again < 2; again++)
        ck_assert(!dx_is_valid(dx_find_name(scope, dx_string("m"), &is_signed)) && !is_signed);
    ck_assert(!dx_is_valid(dx_find_name(scope, dx_string(""), NULL)));
    ck_assert(!dx_is_valid(dx_find_name(NULL, dx_string("n"), NULL)));
}
END_TEST

START_TEST(lists_the_variables_as_they_were_met)
{
    expr_of("b + a");
    ck_assert_uint_eq(dx_variable_count(scope), 2);
    ck_assert_str_eq(printed(dx_get_variable(scope, 0)), "b");
    dx_get_variable(scope, 2);
    refusal(DX_ERROR_ARGUMENT);
    ck_assert(dx_variable_count(NULL) == 0 && !dx_is_valid(dx_get_variable(NULL, 0)));
}
END_TEST

START_TEST(names_an_input)
{
    ck_assert_int_eq(dx_set_input_name(scope, 1, dx_string("y")), DX_OK);
    ck_assert_str_eq(dx_get_input_name(scope, 1).data, "y");
    ck_assert_str_eq(dx_get_input_name(scope, 0).data, "");
    ck_assert_str_eq(dx_get_input_name(scope, SIZE_MAX).data, "");
    ck_assert_str_eq(printed(expr_of("y.d0")), "in1.d0");
    dx_set_input_name(scope, 0, dx_string("y"));
    refusal(DX_ERROR_NAME);
    dx_set_input_name(scope, 1, dx_string("z"));
    refusal(DX_ERROR_NAME);
    ck_assert_int_eq(dx_set_input_name(NULL, 0, dx_string("y")), DX_ERROR_HANDLE);
}
END_TEST

START_TEST(a_signature_may_be_one_named_run)
{
    dx_add_input(scope, dx_string("x"), expr_of("[*r]"));
    dx_add_input(scope, dx_string("y"), expr_of("[*r]"));
    ck_assert_str_eq(dx_get_input_name(scope, 0).data, "x");
    ck_assert_str_eq(printed(dx_simplify(scope, expr_of("y == x and r == x"))), "true");
}
END_TEST

static bool count_down(void *state)
{
    return --*(int *)state < 0;
}

START_TEST(an_interrupt_ends_a_proof_and_changes_nothing)
{
    dx_expr hard = expr_of("a*a*a + b*b*b != c*c*c + 33 * d * (a - b) * (c - d) + 4 * (9*e + 1)"
                           " or a * b * c * d % 1009 != e * e % 997 or a < 1000 or b < 2000");
    dx_proof expected, proof;
    int left = INT32_MAX;

    dx_set_interrupt(cx, count_down, &left);
    ck_assert_int_eq(dx_prove(scope, hard, &expected), DX_OK);
    int asked = INT32_MAX - left;
    ck_assert_int_gt(asked, 3);
    for (int allowed = 0; allowed < asked; allowed += 1 + asked / 4) {
        left = allowed;
        ck_assert_int_eq(dx_prove(scope, hard, &proof), DX_ERROR_INTERRUPTED);
        ck_assert_int_eq(left, -1);
        refusal(DX_ERROR_INTERRUPTED);
    }
    dx_set_interrupt(cx, NULL, NULL);
    dx_prove(scope, hard, &proof);
    ck_assert_int_eq(proof.truth, expected.truth);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, finds_each_kind_of_name);
    tcase_add_test(tests, lists_the_variables_as_they_were_met);
    tcase_add_test(tests, names_an_input);
    tcase_add_test(tests, a_signature_may_be_one_named_run);
    tcase_add_test(tests, an_interrupt_ends_a_proof_and_changes_nothing);
}
