#include <stdlib.h>

#include "expr/print.h"
#include "support/fixture.h"
#include "support/generate.h"

/* Without a second text, the first prints as it is. */
static const struct {
    const char *text, *expected;
} spellings[] = {
    {"((a + b) + (c * d))", "a + b + c * d"},
    {"a + (b + c)", NULL},
    {"a * (b // c) % d", NULL},
    {"(a - b) / (c * 2)", NULL},
    {"a ** (b ** c)", "a ** b ** c"},
    {"(a ** b) ** c", NULL},
    {"-(2 ** 2)", "-2 ** 2"},
    {"(-2) ** 2", NULL},
    {"(-a) ** (-b)", "(-a) ** -b"},
    {"-(a * b)", NULL},
    {"(-a) * (-3)", "-a * -3"},
    {"-(0)", NULL},
    {"-(-3)", "--3"},
    {"a - -9223372036854775808", NULL},
    {"min(min(a, b), c)", "min(a, b, c)"},
    {"min(a, min(b, c))", NULL},
    {"max(min(a, b), c)", NULL},
    {"1 <= a <= 2", "1 <= a and a <= 2"},
    {"not (a < b)", "not a < b"},
    {"not (true and false)", NULL},
    {"(a < 1 or b < 1) and (true and false)", NULL},
    {"a if c > 0 else (b if c > 1 else 0)", "a if c > 0 else b if c > 1 else 0"},
    {"(a if c > 0 else b) if (true if a > 0 else false) else 0", NULL},
    {"(a if c > 0 else b) + 1", NULL},
    {"[(a if true else b), ceildiv(a, 2), align(abs(a), 8)]",
     "[a if true else b, ceildiv(a, 2), align(abs(a), 8)]"},
    {"floor(a / 2) + ceil(a / 2) + trunc(a / 2)", NULL},
    {"in0.shape[1] + in10.shape[-1] + [].rank + tensor(7).numel",
     "in0.d1 + in10.shape[-1] + [].rank + tensor(7).numel"},
    {"as_strides([-1, a])", NULL},
    {"as_strides([])", NULL},
};

START_TEST(prints_no_needless_brackets)
{
    dx_expr e = expr_of(spellings[_i].text);

    ck_assert_str_eq(printed(e),
                     spellings[_i].expected ? spellings[_i].expected : spellings[_i].text);
    ck_assert(dx_is_same(expr_of(printed(e)), e));
}
END_TEST

static const struct {
    const char *name, *expected;
} names[] = {
    {"_a1", "_a1"},   {"in", "in"},         {"in0x", "in0x"},     {"max", "max"},
    {"let", "let"},   {"tensor", "tensor"}, {"input", "input"},   {"signed", "signed"},
    {"in0", "`in0`"}, {"1a", "`1a`"},       {"a b", "`a b`"},     {"a`b", "`a``b`"},
    {"if", "`if`"},   {"True", "`True`"},   {"given", "`given`"}, {"größe", "`größe`"},
    {"#\t", "`#\t`"},
};

START_TEST(quotes_names)
{
    dx_expr name = dx_symbol(cx, dx_string(names[_i].name));
    dx_expr e = dx_sub(cx, name, name);

    ck_assert_str_eq(printed(name), names[_i].expected);
    ck_assert(dx_is_same(expr_of(printed(e)), e));
}
END_TEST

START_TEST(works_like_snprintf)
{
    dx_expr hole = dx_hole(cx), e = dx_list(cx, (dx_expr[]){expr_of("abc"), hole}, 2);
    char text[6];

    ck_assert_str_eq(printed(e), "[abc, ?]");
    dx_not(cx, e);
    ck_assert_uint_eq(dx_print(cx, e, NULL, 0), 8);
    ck_assert_uint_eq(dx_print(cx, e, text, sizeof text), 8);
    ck_assert_str_eq(text, "[abc,");
    refusal(DX_ERROR_TYPE);
}
END_TEST

static char *shared_text(dx_expr e)
{
    size_t length = dx_print_shared(cx, e, NULL, 0);
    char *text = malloc(length + 1);

    ck_assert_uint_eq(dx_print_shared(cx, e, text, length + 1), length);
    return text;
}

static void check_shared_round_trip(dx_expr e)
{
    char *text = shared_text(e);

    ck_assert_msg(dx_is_same(expr_of(text), e), "%.1000s", text);
    free(text);
}

START_TEST(names_shared_nodes_with_fresh_names)
{
    char *text =
        shared_text(expr_of("(t0 + in0.d0) * (t0 + in0.d0) - in0.d0 * t2 // (in0.d0 * t2)"));

    ck_assert_str_eq(text, "let t1 = t0 + in0.d0\nlet t3 = in0.d0 * t2\nt1 * t1 - t3 // t3");
    free(text);
}
END_TEST

START_TEST(refuses_to_unfold_a_shared_graph)
{
    dx_expr e = expr_of("a");
    char text[10];

    for (int i = 0; i < 60; i++)
        e = dx_min(cx, e, e);
    ck_assert_uint_eq(dx_print(cx, e, text, sizeof text), 0);
    ck_assert_str_eq(text, "");
    ck_assert_ptr_nonnull(strstr(refusal(DX_ERROR_LIMIT), "DX_MAX_PRINTED"));
    ck_assert_str_eq(dx_brief(cx, dx_unwrap(cx, e)).text + sizeof(dx_brief_text) - 4, "...");
    check_shared_round_trip(e);
}
END_TEST

START_TEST(prints_deep_graphs)
{
    enum { DEPTH = 3 * DX_MAX_NESTING };
    dx_expr a = expr_of("a"), left = a, right = a;

    for (int i = 0; i < DEPTH; i++) {
        left = dx_sub(cx, left, a);
        right = dx_sub(cx, a, right);
    }
    ck_assert_uint_eq(dx_print(cx, left, NULL, 0), 1 + DEPTH * strlen(" - a"));
    ck_assert_uint_eq(dx_print(cx, right, NULL, 0), DEPTH * strlen("a - ()") - 1);
    ck_assert_int_eq(strncmp(dx_brief(cx, dx_unwrap(cx, left)).text, "... - a - a", 11), 0);
    check_shared_round_trip(left);
    check_shared_round_trip(right);
}
END_TEST

START_TEST(random_expressions_parse_back_to_the_same_node)
{
    dx_expr variables[] = {expr_of("a"), expr_of("t0"), expr_of("`b c`"), expr_of("in1.shape[-2]")};
    generator g = {cx, 1, GENERATE_ALL, variables, COUNT(variables), {0}};

    for (int i = 0; i < 3000; i++) {
        dx_expr e = i % 2 ? generate_number(&g, 4) : generate_condition(&g, 4);
        ck_assert_msg(dx_is_same(expr_of(printed(e)), e), "%s", printed(e));
        check_shared_round_trip(e);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, prints_no_needless_brackets, 0, COUNT(spellings));
    tcase_add_loop_test(tests, quotes_names, 0, COUNT(names));
    tcase_add_test(tests, works_like_snprintf);
    tcase_add_test(tests, names_shared_nodes_with_fresh_names);
    tcase_add_test(tests, refuses_to_unfold_a_shared_graph);
    tcase_add_test(tests, prints_deep_graphs);
    tcase_add_test(tests, random_expressions_parse_back_to_the_same_node);
}
