#include "support/fixture.h"

static dx_context *other;
static dx_scope *source;

static void open_source(void)
{
    other = dx_context_new(NULL);
    source = dx_scope_new(other);
}

static void close_source(void)
{
    dx_scope_free(source);
    dx_context_free(other);
}

static dx_expr adopted(const char *text, unsigned flags)
{
    return dx_adopt(scope, source, dx_parse(source, dx_string(text)), flags);
}

static const struct {
    const char *known, *text, *answer; /* an answer that starts with `!` is part of a refusal */
} cases[] = {
    {"0", "in1.d0 + n", "in1.d0 + n"},
    {"x.d0", "y.d0 - x.d1", "in1.d0 - in0.d1"},
    {"x.d0", "y.d0 - z.d0", "in2.d0 - in1.d0"},
    {"in0.d0", "x.d0", "in1.d0"},
    {"in0.d0", "x.d0 + in1.d0", "in2.d0 + in1.d0"},
    {"k given signed(k)", "-k given signed(k)", "-k"},
    {"x.d0", "in0.d0", "!that is the place of `x`"},
    {"k", "j + k given signed(j, k)", "!`k` is signed in the expression, but a size in this scope"},
    {"k given signed(k)", "k", "!`k` is a size in the expression, but signed in this scope"},
};

START_TEST(names_keep_their_meaning)
{
    expr_of(cases[_i].known);
    size_t count = dx_variable_count(scope);
    dx_expr e = adopted(cases[_i].text, 0);

    if (cases[_i].answer[0] != '!') {
        ck_assert_str_eq(printed(e), cases[_i].answer);
        return;
    }
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_NAME), cases[_i].answer + 1));
    ck_assert_uint_eq(dx_variable_count(scope), count);
}
END_TEST

START_TEST(a_sign_comes_whatever_the_facts_say)
{
    bool is_signed = false;

    adopted("k + n given signed(k), k >= 0", 0);
    dx_find_name(scope, dx_string("k"), &is_signed);
    ck_assert(is_signed && dx_guard_count(scope) == 0 && dx_variable_count(scope) == 1);
}
END_TEST

START_TEST(declared_inputs_go_by_name_or_place)
{
    dx_parse_statements(scope, dx_string("input x\ninput y"));
    ck_assert_str_eq(printed(adopted("y.d0 + in1.d1", 0)), "in1.d0 + in1.d1");
    adopted("z.d0", 0);
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "the expression's `z` is none of this scope's inputs");
}
END_TEST

START_TEST(a_tensor_is_not_taken_for_another)
{
    const int64_t sizes[] = {2, 3, 4};

    for (uint64_t id = 0; id < 4; id++) {
        dx_trace_tensor(scope, id, (dx_dims){sizes, 2});
        dx_trace_tensor(source, id, (dx_dims){sizes + (id == 1), id == 2 ? 3 : 2});
    }
    ck_assert_str_eq(printed(adopted("tensor(0).d0", 0)), "tensor(0).d0");
    dx_map_inputs(scope, (uint64_t[]){0, 1, 2, 3}, 4);
    dx_map_inputs(source, (uint64_t[]){3, 1, 2, 0}, 4);
    adopted("tensor(1)", 0);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_NAME), "has another example"));
    adopted("tensor(2)", 0);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_NAME), "has another rank"));
    adopted("tensor(3)", 0);
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_NAME), "is another input"));
}
END_TEST

START_TEST(guards_and_bindings_come_if_asked)
{
    expr_of("y.d0");
    dx_expr e = adopted("window(h, 3) + n + x.numel given n = 4, x = [?, 2]", DX_ADOPT_GUARDS);
    ck_assert_str_eq(printed(e), "h - 2 + 4 + [in1.d0, 2].numel");
    ck_assert_str_eq(printed(dx_get_guard(scope, 0, NULL, NULL)), "h >= 3");
}
END_TEST

START_TEST(refuses_bad_arguments)
{
    dx_expr own = expr_of("n");

    ck_assert(dx_is_same(dx_adopt(scope, scope, own, 0), own));
    dx_adopt(scope, source, own, 0);
    refusal(DX_ERROR_HANDLE);
    dx_adopt(scope, NULL, own, 0);
    refusal(DX_ERROR_HANDLE);
    adopted("n", 2);
    refusal(DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_checked_fixture(tests, open_source, close_source);
    tcase_add_loop_test(tests, names_keep_their_meaning, 0, COUNT(cases));
    tcase_add_test(tests, a_sign_comes_whatever_the_facts_say);
    tcase_add_test(tests, declared_inputs_go_by_name_or_place);
    tcase_add_test(tests, a_tensor_is_not_taken_for_another);
    tcase_add_test(tests, guards_and_bindings_come_if_asked);
    tcase_add_test(tests, refuses_bad_arguments);
}
