#include "support/fixture.h"

static const char *const whole[] = {
    "in0.d3 * n // 2", "n > 1",           "[n, ?]",           "in0[1:]",
    "floor(n * 1.5)",  "tensor(7).numel", "[n - 1, 2].numel",
};

START_TEST(reads_what_means_the_same_in_any_scope)
{
    ck_assert(dx_is_same(dx_parse_alone(cx, dx_string(whole[_i])), expr_of(whole[_i])));
}
END_TEST

static const struct {
    const char *text, *message;
} partial[] = {
    {"n given n > 2", "the text needs a scope, to keep the condition `n > 2`"},
    {"[n - 1].numel given n > 2", "the text needs a scope, to keep the condition `n > 2`"},
    {"n given n = 2", "the text needs a scope, to keep the value of `n`"},
    {"k given signed(k)", "the text needs a scope, to keep the sign of `k`"},
    {"in0.d0 given in0 = [3]", "the text needs a scope, to keep the rank of `in0`"},
    {"x.shape[0]", "the text needs a scope, to keep the name of `in0`"},
    {"reshape([n], [4])", "the text needs a scope, to keep the condition `n == 4`"},
};

START_TEST(refuses_what_would_be_lost)
{
    ck_assert(!dx_is_valid(dx_parse_alone(cx, dx_string(partial[_i].text))));
    ck_assert_str_eq(refusal(DX_ERROR_SYNTAX), partial[_i].message);
}
END_TEST

START_TEST(passes_on_other_failures)
{
    ck_assert(!dx_is_valid(dx_parse_alone(cx, dx_string("n +"))));
    refusal(DX_ERROR_SYNTAX);
    ck_assert(!dx_is_valid(dx_parse_alone(NULL, dx_string("n"))));
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, reads_what_means_the_same_in_any_scope, 0, COUNT(whole));
    tcase_add_loop_test(tests, refuses_what_would_be_lost, 0, COUNT(partial));
    tcase_add_test(tests, passes_on_other_failures);
}
