/* What parsing leaves in a scope. */
#include <stdio.h>

#include "cli/buffer.h"
#include "support/fixture.h"
#include "support/table.h"

/* The parameters in order, a signed one with a minus. Frees the program. */
static const char *parameters_of(dx_program *program)
{
    static buffer line;

    ck_assert_ptr_nonnull(program);
    line.length = 0;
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
    ck_assert(!dx_is_valid(expr_of("a + true given signed(b), c > 2, d = 1, in0 = [2]")));
    ck_assert(!dx_is_valid(expr_of("1")));
    ck_assert_int_eq(dx_take_error(cx, NULL), DX_ERROR_TYPE);
    ck_assert_int_eq(dx_parse_statements(scope, dx_string("param n\noutput o = m")), DX_ERROR_NAME);
    dx_take_error(cx, NULL);
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    ck_assert(dx_is_valid(expr_of("d + in0.d3")));
    ck_assert_str_eq(parameters_of(dx_compile(scope)), "d");
}
END_TEST

START_TEST(a_list_can_be_a_signature)
{
    dx_add_input(scope, dx_string("x"), expr_of("[seq, 2 * half + min(seq, 8), ?]"));
    dx_add_output(scope, dx_string("y"), expr_of("seq + half + extra"));
    ck_assert_str_eq(parameters_of(dx_compile(scope)), "extra");
}
END_TEST

START_TEST(later_texts_see_earlier_names)
{
    dx_parse_statements(scope, dx_string("input x: [n, 4]\nparam k"));
    dx_add_output(scope, dx_string("twice"), expr_of("2 * x.d1"));
    ck_assert_int_eq(dx_parse_statements(scope, dx_string("output more = twice + n + k")), DX_OK);
    ck_assert_str_eq(printed(dx_simplify(scope, expr_of("more - k - x.d0"))), "8");
    ck_assert_int_eq(dx_parse_statements(scope, dx_string("let x = 1")), DX_ERROR_NAME);
    ck_assert_str_eq(refusal(DX_ERROR_NAME), "'x' is already declared");
}
END_TEST

START_TEST(earlier_names_last_in_a_copy_and_in_messages)
{
    dx_parse_statements(scope, dx_string("input image: [*lead, 4]\ninput mask\n"
                                         "output total = mask.d0 + 1"));
    dx_scope *copy = dx_scope_copy(cx, scope);

    dx_scope_free(scope);
    scope = copy;
    ck_assert_str_eq(printed(expr_of("[*lead, total, *image]")), "[*in0[:-1], in1.d0 + 1, *in0]");
    expr_of("not total");
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_TYPE), "mask.d0 + 1"));
    for (int i = 0; i < 3; i++) {
        static const char *const texts[] = {"let a = imag", "let a = leed", "let a = totl"};
        static const char *const meant[] = {"'image'", "'lead'", "'total'"};

        dx_parse_statements(scope, dx_string(texts[i]));
        ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_NAME), meant[i]));
    }
}
END_TEST

/* Otherwise parsing line by line, or printing each name of a proof, takes quadratic time. */
START_TEST(a_short_text_needs_little_in_a_large_scope)
{
    char text[64];

    for (int i = 0; i < 20000; i++) {
        snprintf(text, sizeof text, "input x%d\noutput o%d = x%d.d0", i, i, i);
        dx_parse_statements(scope, dx_string(text));
    }
    dx_expr sum = expr_of("in7.d0 + in19999.d0 + n");

    dx_set_memory_limit(cx, dx_memory_used(cx) + 65536);
    ck_assert(dx_is_same(expr_of("x7.d0 + o19999 + n"), sum));
    dx_print_named(scope, sum, text, sizeof text);
    ck_assert_str_eq(text, "x7.d0 + x19999.d0 + n");
}
END_TEST

START_TEST(a_size_cannot_become_signed)
{
    expr_of("a + b given signed(a)");
    ck_assert(dx_is_valid(expr_of("a given signed(a)")));
    expr_of("b given signed(b)");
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
    ck_assert_str_eq(printed(guards[1]), "n < 5");
    ck_assert_int_eq(dx_simplify_guards(scope, guards, 1), DX_ERROR_ARGUMENT);
    refusal(DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    ADD_TABLE(tests, parameter_orders);
    tcase_add_test(tests, a_failure_leaves_the_scope_as_it_was);
    tcase_add_test(tests, a_list_can_be_a_signature);
    tcase_add_test(tests, later_texts_see_earlier_names);
    tcase_add_test(tests, earlier_names_last_in_a_copy_and_in_messages);
    tcase_add_test(tests, a_short_text_needs_little_in_a_large_scope);
    tcase_add_test(tests, a_size_cannot_become_signed);
    tcase_add_test(tests, origins_are_decoded);
    tcase_add_test(tests, guards_simplify_under_the_others_alone);
}
