/* dx_evaluate: compiling and running where the scope binds everything. */
#include "support/fixture.h"
#include "support/query.h"
#include "support/suite.h"

static const struct {
    const char *query, *answer;
} queries[] = {
    {"in0.d1 given in0 = [?, 4]", "4"},
    {"in0.rank given in0 = [?, ?]", "2"},
    {"in0 given in0 = [3, 4]", "[3, 4]"},
    {"[]", "[]"},
    {"n < 3 given n = 2", "true"},
    {"as_strides([n - 3]) given n = 2", "[-1]"},
    {"in0.numel given in0 = [4294967296, 4294967296, 0]", "0"},
    {"1 // 0 > 0 and false", "false"},
    {"in0.d0 given in0 = [?, 4]",
     "error: in0.d0 has no value: give in0 a size in place of that `?`"},
    {"in1.d0 given in0 = [3]", "error: in1 has no shape: give it one, as in `given in1 = [3, 4]`"},
    {"in0", "error: in0 has no shape: give it one, as in `given in0 = [3, 4]`"},
    {"2 + n * 0", "error: n has no value: give it one, as in `given n = 3`"},
    {"3 given n > 0", "error: n has no value: give it one, as in `given n = 3`"},
    {"tensor(7).d0",
     "error: tensor(7) has no shape: give it one, as in `given tensor(7) = [3, 4]`"},
    {"(m - 2) + 1 % (n - 3) given m = 2, n = 3",
     "error: division by zero: n - 3 is zero, in 1 % 0"},
    {"floor(1 / (n - 3)) given n = 3", "error: division by zero: n - 3 is zero, in 1 // 0"},
    {"1 // 0", "error: division by zero: 1 // 0"},
    {"7 / 2", "error: 7 / 2 is not a whole number; write // to round it down"},
    {"[2 - 3]", "error: axis 0 of the result has size -1, but a size cannot be negative"},
};

START_TEST(evaluates_a_query)
{
    ck_assert_str_eq(evaluated(queries[_i].query), queries[_i].answer);
}
END_TEST

static const struct {
    const char *query;
    uint32_t column, length;
} spans[] = {
    {"1 % (n - 3) given n = 3", 6, 5},
    {"2 + width", 5, 5},
    {"1 + in0.d0 given in0 = [?]", 5, 6},
    {"1 + a * a given a = 4294967296", 5, 5},
};

START_TEST(an_error_has_the_span_of_its_cause)
{
    dx_error error;

    ck_assert(!dx_is_valid(dx_evaluate(scope, expr_of(spans[_i].query))));
    ck_assert_int_ne(dx_take_error(cx, &error), DX_OK);
    ck_assert_uint_eq(error.span.column, spans[_i].column);
    ck_assert_uint_eq(error.span.length, spans[_i].length);
}
END_TEST

START_TEST(the_scope_is_left_as_it_was)
{
    dx_expr seven = dx_constant(cx, 7);

    dx_parse_statements(scope, dx_string("input x: [n]\noutput seldom = 1 // (n // 9)"));
    ck_assert(dx_is_same(dx_evaluate(scope, seven), seven));
    ck_assert(!dx_is_valid(dx_evaluate(scope, dx_symbol(cx, dx_string("n")))));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_NAME);
    dx_evaluate(scope, dx_add(cx, dx_symbol(cx, dx_string("m")), dx_dim(cx, dx_input(cx, 3), 0)));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_NAME);

    dx_program *program = dx_compile(scope);
    ck_assert(dx_input_count(program) == 1 && dx_parameter_count(program) == 0);
    ck_assert_uint_eq(dx_output_count(program), 1);
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, evaluates_a_query, 0, COUNT(queries));
    tcase_add_loop_test(tests, an_error_has_the_span_of_its_cause, 0, COUNT(spans));
    tcase_add_test(tests, the_scope_is_left_as_it_was);
}
