#include "support/fixture.h"

enum { WORDS = 256 };

static dx_context *other;
static dx_scope *callee;

static void open_callee(void)
{
    other = dx_context_new(NULL);
    callee = dx_scope_new(other);
}

static void close_callee(void)
{
    dx_scope_free(callee);
    dx_context_free(other);
}

/* Inlines the callee, which has one output, on arguments that end at NULL. */
static dx_expr call(const char *const *texts)
{
    dx_expr arguments[4], result;
    size_t count = 0;

    for (; texts[count]; count++)
        arguments[count] = expr_of(texts[count]);
    dx_inline(scope, callee, arguments, count, &result, 1);
    return result;
}

/* Each callee is applied to sizes of `input z: [a, b]`; an argument that is no shape is `k`. */
static const struct {
    const char *callee, *arguments[4];
} calls[] = {
    {"input x: [b, a]\nguard a > b\noutput y = 2*a - b", {"in0"}},
    {"input x: [n]\ninput w: [m]\nguard n != m + 1\noutput y = n * m", {"[a]", "[a + b - 2]"}},
    {"input x: [n, n]\noutput y = n", {"in0"}},
    {"input x: [3, 2*half + 1]\noutput y = half", {"in0"}},
    {"input x: [n, 4 - 2*m]\noutput y = m", {"[b, a]"}},
    {"input x: [?]\noutput y = max(x.d0, 0)", {"[a - 2]"}},
    {"input x\nrequire x.shape[-1] > 1\noutput y = x.numel + x.rank", {"[a, 2, b]"}},
    {"param k\ninput x: [n + k]\noutput y = abs(k) + n", {"[a]", "b - 2"}},
    {"param signed k\ninput x: [n]\nrequire n // k > 0\noutput y = abs(k)", {"[a]", "b - 2"}},
    {"input x: [n]\noutput y = n / 2", {"[a]"}},
};

/* What running the callee itself gives on the values of the arguments. */
static dx_status run_callee(const dx_program *program, const char *const *texts,
                            const int64_t *sizes, int64_t *value)
{
    int64_t work[WORDS], values[3][3], parameter = 0;
    dx_dims inputs[3];
    size_t count = 0;
    dx_scope *point = dx_scope_new(cx);

    dx_bind_input(point, 0, (dx_dims){sizes, 2});
    dx_bind_symbol(point, dx_symbol(cx, dx_string("a")), sizes[0]);
    dx_bind_symbol(point, dx_symbol(cx, dx_string("b")), sizes[1]);
    for (; *texts; texts++) {
        dx_expr e = dx_simplify(point, dx_parse(point, dx_string(*texts)));
        if (dx_get_constant(cx, e, &parameter))
            continue;
        inputs[count] = (dx_dims){values[count], dx_operand_count(cx, e)};
        for (size_t i = 0; i < inputs[count].rank; i++)
            dx_get_constant(cx, dx_operand(cx, e, i), &values[count][i]);
        count++;
    }
    dx_scope_free(point);
    if (dx_take_error(cx, NULL) != DX_OK)
        return DX_ERROR_SHAPE;
    dx_status status =
        dx_run(program, inputs, count, &parameter, dx_parameter_count(program), work, WORDS, NULL);
    *value = status == DX_OK ? dx_output_value(program, work, 0) : 0;
    return status;
}

START_TEST(agrees_with_running_the_callee)
{
    int accepted = 0;

    dx_parse_statements(callee, dx_string(calls[_i].callee));
    dx_parse_statements(scope, dx_string("input z: [a, b]"));
    dx_add_output(scope, dx_string("y"), call(calls[_i].arguments));
    dx_program *inlined = dx_compile(scope), *alone = dx_compile(callee);
    refusal(DX_OK);

    for (int64_t i = 0; i < 36; i++) {
        int64_t sizes[] = {i / 6, i % 6}, work[WORDS], expected = 0;
        dx_status wanted = run_callee(alone, calls[_i].arguments, sizes, &expected);
        dx_status status = dx_run(inlined, &(dx_dims){sizes, 2}, 1, NULL, 0, work, WORDS, NULL);
        ck_assert_int_eq(status == DX_OK, wanted == DX_OK);
        ck_assert_int_eq(status == DX_MISS, wanted == DX_MISS);
        if (status == DX_OK)
            ck_assert_int_eq(dx_output_value(inlined, work, 0), expected);
        accepted += status == DX_OK;
    }
    ck_assert(accepted > 0 && accepted < 36);
    dx_program_free(inlined);
    dx_program_free(alone);
}
END_TEST

static const struct {
    const char *callee, *arguments[4];
    dx_status code;
    const char *message;
} refusals[] = {
    {"input x: [n]\noutput y = n",
     {"[1, 2]"},
     DX_ERROR_RANK,
     "input 0 of the inlined graph must have rank 1, but `[1, 2]` has rank 2"},
    {"input x\noutput y = x.d2 * 0",
     {"[1, 2]"},
     DX_ERROR_RANK,
     "input 0 of the inlined graph must have rank at least 3, but `[1, 2]` has rank 2"},
    {"input x: [n, 3]\noutput y = n",
     {"[1, 2]"},
     DX_ERROR_SHAPE,
     "axis 1 of input 0 of the inlined graph must be 3, but is 2"},
    {"param `{}`\noutput y = 1",
     {"-1"},
     DX_ERROR_SHAPE,
     "`{}` is a size in the inlined graph, but would be -1"},
    {"input x: [n]\noutput y = n",
     {NULL},
     DX_ERROR_ARGUMENT,
     "the inlined graph has 1 input and 0 parameters, but got 0 arguments"},
    {"input x: [n]\noutput y = n", {"[1]", "2"}, DX_ERROR_ARGUMENT, NULL},
    {"input x: [n]",
     {"[1]"},
     DX_ERROR_ARGUMENT,
     "the inlined graph has 0 outputs, but got room for 1 result"},
    {"input x: [n]\noutput y = n", {"1"}, DX_ERROR_TYPE, NULL},
    {"input x: [n]\noutput y = [n - 2]", {"[1]"}, DX_ERROR_SHAPE, NULL},
    {"output y = tensor(5).d0",
     {NULL},
     DX_ERROR_NAME,
     "tensor(5) is used, but is not mapped to an input"},
    {"input x: [n]\ninput w: [m]\nrequire n > 1\nguard n != m\noutput y = n",
     {"[a]", "[a]"},
     DX_MISS,
     NULL},
    {"input x: [n]\nguard 6 // n > 1\noutput y = n", {"[0]"}, DX_ERROR_DIVISION_BY_ZERO, NULL},
    {"input x: [", {NULL}, DX_ERROR_SYNTAX, NULL}, /* an error that is pending in the callee */
};

START_TEST(refuses_and_changes_nothing)
{
    dx_parse_statements(callee, dx_string(refusals[_i].callee));
    ck_assert(!dx_is_valid(call(refusals[_i].arguments)));
    const char *message = refusal(refusals[_i].code);
    if (refusals[_i].message)
        ck_assert_str_eq(message, refusals[_i].message);
    ck_assert_uint_eq(dx_guard_count(scope), 0);
}
END_TEST

START_TEST(requires_the_rank_of_an_input_of_any_rank)
{
    const int64_t sizes[] = {2, 3, 4};
    int64_t work[WORDS];

    dx_parse_statements(callee, dx_string("input x: [n, m]\noutput y = x.numel"));
    dx_add_output(scope, dx_string("y"), call((const char *[]){"in0", NULL}));
    dx_program *program = dx_compile(scope);
    for (size_t rank = 1; rank <= 3; rank++)
        ck_assert_int_eq(dx_run(program, &(dx_dims){sizes, rank}, 1, NULL, 0, work, WORDS, NULL) ==
                             DX_OK,
                         rank == 2);
    dx_program_free(program);
}
END_TEST

START_TEST(requires_a_size_to_be_whole)
{
    dx_parse_statements(callee, dx_string("input x: [n]\noutput y = 2 * n"));
    dx_expr result = call((const char *[]){"[a / 2]", NULL});
    dx_bind_symbol(scope, expr_of("a"), 3);
    dx_evaluate(scope, result);
    ck_assert_int_ne(dx_take_error(cx, NULL), DX_OK);
}
END_TEST

START_TEST(inlines_a_trace_in_a_trace)
{
    const uint64_t id = 1;
    dx_expr x = dx_trace_tensor(callee, id, (dx_dims){(int64_t[]){2000}, 1});
    bool is_long;

    dx_decide(callee, dx_parse(callee, dx_string("tensor(1).d0 > 1024")), dx_string("f"), &is_long);
    dx_map_inputs(callee, &id, 1);
    dx_add_output(callee, dx_string("y"), dx_dim(other, x, 0));

    dx_trace_tensor(scope, id, (dx_dims){(int64_t[]){5, 1500}, 2});
    call((const char *[]){"[tensor(1).d0]", NULL});
    refusal(DX_MISS);
    dx_add_output(scope, dx_string("y"), call((const char *[]){"[tensor(1).d1]", NULL}));
    dx_map_inputs(scope, &id, 1);
    ck_assert_str_eq(source_of(scope),
                     "input in0: [?, ?]\nguard in0.d1 > 1024, \"f\"\noutput y = in0.d1\n");
    dx_inline(scope, scope, &x, 1, &x, 1);
    refusal(DX_ERROR_ARGUMENT);
}
END_TEST

START_TEST(shares_parameters_but_not_data_sizes)
{
    dx_parse_statements(callee, dx_string("input x: [n]\nparam signed k"));
    dx_add_data_size(callee, dx_string("u"), dx_constant(other, 0),
                     dx_symbol(other, dx_string("n")));
    dx_add_output(callee, dx_string("y"), dx_parse(callee, dx_string("u + k")));

    ck_assert_str_eq(printed(call((const char *[]){"[5]", NULL})), "u + k");
    dx_expr second = call((const char *[]){"[b]", NULL});
    ck_assert_str_eq(printed(second), "u_2 + k");
    ck_assert_str_eq(printed(dx_upper_bound(scope, second)), "b + k");
    ck_assert_str_eq(printed(call((const char *[]){"[b]", NULL})), "u_3 + k");
    ck_assert_ptr_nonnull(strstr(source_of(scope), "param signed k\n"));
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_checked_fixture(tests, open_callee, close_callee);
    tcase_add_loop_test(tests, agrees_with_running_the_callee, 0, COUNT(calls));
    tcase_add_loop_test(tests, refuses_and_changes_nothing, 0, COUNT(refusals));
    tcase_add_test(tests, requires_the_rank_of_an_input_of_any_rank);
    tcase_add_test(tests, requires_a_size_to_be_whole);
    tcase_add_test(tests, inlines_a_trace_in_a_trace);
    tcase_add_test(tests, shares_parameters_but_not_data_sizes);
}
