/* What parsing leaves in a scope. */
#include "cli/answer.h"
#include "support/table.h"

static dx_context *cx;
static dx_scope *scope;
static buffer line;

static void set_up(void)
{
    scope = open_scope(&cx);
    line.length = 0;
}

static void tear_down(void)
{
    close_scope(cx, scope, NULL);
}

static dx_expr parse(const char *text)
{
    return dx_parse(scope, dx_string(text));
}

/* The parameters in order, a signed one with a minus. Frees the program. */
static const char *parameters_of(dx_program *program)
{
    ck_assert_ptr_nonnull(program);
    append(&line, "");
    for (size_t i = 0; i < dx_parameter_count(program); i++) {
        dx_port port = dx_parameter_port(program, i);

        append(&line, i > 0 ? " " : "");
        append(&line, port.is_signed ? "-" : "");
        append_text(&line, port.name);
    }
    dx_program_free(program);
    return line.data;
}

static const char *parameters(const char *text)
{
    return parameters_of(dx_compile_text(dx_string(text), NULL, NULL));
}

static const text_row parameter_orders[] = {
    {parameters, "b + a", "b a"},
    {parameters, "[a if c > 0 else b]", "a c b"},
    {parameters, "a + b + c given d < c, signed(e, b), a = 1", "-b c d -e"},
    {parameters, "let t = z * 0\ny + t", "z y"},
    {parameters, "param z\ninput x: [n]\nparam signed k\nparam signed", "z -k signed"},
};
TABLE_TEST(parameter_orders)

START_TEST(a_failure_leaves_the_scope_as_it_was)
{
    ck_assert(!dx_is_valid(parse("a + true given signed(b), c > 2, d = 1, in0 = [2]")));
    ck_assert(!dx_is_valid(parse("1")));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_TYPE);
    ck_assert_int_eq(dx_parse_statements(scope, dx_string("param n\noutput o = m")), DX_ERROR_NAME);
    dx_take_error(cx, NULL);
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    ck_assert(dx_is_valid(parse("d + in0.d3")));
    ck_assert_str_eq(parameters_of(dx_compile(scope)), "d");
}
END_TEST

START_TEST(a_list_can_be_a_signature)
{
    dx_add_input(scope, dx_string("x"), parse("[seq, 2 * half, ?]"));
    dx_add_output(scope, dx_string("y"), parse("seq + half + extra"));
    ck_assert_str_eq(parameters_of(dx_compile(scope)), "extra");
}
END_TEST

START_TEST(later_texts_see_earlier_names)
{
    dx_parse_statements(scope, dx_string("input x: [n, 4]\nparam k"));
    dx_add_output(scope, dx_string("twice"), parse("2 * x.d1"));
    ck_assert_int_eq(dx_parse_statements(scope, dx_string("output more = twice + n + k")), DX_OK);
    append_expression(&line, cx, dx_simplify(scope, parse("more - k - x.d0")));
    ck_assert_str_eq(line.data, "8");
    ck_assert_int_eq(dx_parse_statements(scope, dx_string("let x = 1")), DX_ERROR_NAME);
}
END_TEST

START_TEST(a_size_cannot_become_signed)
{
    parse("a + b given signed(a)");
    ck_assert(dx_is_valid(parse("a given signed(a)")));
    parse("b given signed(b)");
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_NAME);
}
END_TEST

START_TEST(origins_are_decoded)
{
    static const char expected[] = "a\\b\"'\n\r\t\0\xFFé";
    dx_guard_kind kind;
    dx_text origin;

    dx_parse_statements(scope,
                        dx_string("param n\nguard n > 1, \"a\\\\b\\\"'\\n\\r\\t\\x00\\xfFé\"\n"
                                  "require n < 9, 'it\\'s'"));
    dx_get_guard(scope, 0, &kind, &origin);
    ck_assert_int_eq(kind, DX_GUARD_DECISION);
    ck_assert_uint_eq(origin.length, sizeof expected - 1);
    ck_assert_mem_eq(origin.data, expected, origin.length);
    dx_get_guard(scope, 1, &kind, &origin);
    ck_assert_int_eq(kind, DX_GUARD_REQUIREMENT);
    ck_assert_str_eq(origin.data, "it's");
}
END_TEST

START_TEST(guards_simplify_under_the_others_alone)
{
    dx_expr guards[2];

    dx_parse_statements(scope, dx_string("param n\nrequire n < 9\nrequire n + 0 < 5"));
    ck_assert_int_eq(dx_simplify_guards(scope, guards, 2), DX_OK);
    ck_assert(dx_is_same(guards[0], dx_boolean(cx, true)));
    append_expression(&line, cx, guards[1]);
    append(&line, " given n = 5");
    ck_assert_str_eq(evaluated(line.data), "false");
    ck_assert_int_eq(dx_simplify_guards(scope, guards, 1), DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    ADD_TABLE(tests, parameter_orders);
    tcase_add_test(tests, a_failure_leaves_the_scope_as_it_was);
    tcase_add_test(tests, a_list_can_be_a_signature);
    tcase_add_test(tests, later_texts_see_earlier_names);
    tcase_add_test(tests, a_size_cannot_become_signed);
    tcase_add_test(tests, origins_are_decoded);
    tcase_add_test(tests, guards_simplify_under_the_others_alone);
}
