#include "support/fixture.h"
#include "support/generate.h"
#include "support/random.h"

static dx_scope *scope_of(const char *text)
{
    dx_scope *parsed_scope = dx_scope_new(cx);

    dx_parse_statements(parsed_scope, dx_string(text));
    refusal(DX_OK);
    return parsed_scope;
}

static void check_source(const char *expected)
{
    dx_scope *again = scope_of(expected);

    ck_assert_str_eq(source_of(scope), expected);
    ck_assert_str_eq(source_of(again), expected);
    dx_scope_free(again);
}

/* Without a second text, the first prints as it is. */
static const struct {
    const char *text, *expected;
} programs[] = {
    {"", "\n"},
    {"input x: [n, 2*half, ?]\nparam signed k\noutput y = [x.d2, n + 0]\n",
     "param signed k\ninput x: [n, 2 * half, ?]\noutput y = [x.d2, n]\n"},
    {"input x: [n]\nrequire n > 1\nrequire n > 0\nguard n < 9, \"a, b\"\n",
     "input x: [n]\nrequire n > 1\nguard n < 9, \"a, b\"\n"},
    {"param n\nrequire n != 3, \"\\\\ \\\" \\n \\r \\t \\x00 \\xFF é\"\n", NULL},
    {"param signed\ninput `a b`: []\ninput in1: [signed]\noutput `if` = true\n", NULL},
    {"input x\noutput y = x\n", NULL},
    {"input x: [?]\ninput y: [in0.d0 + n]\n", NULL},
    {"input x: [n]\noutput n = n\noutput s = as_strides([-n])\n", NULL},
    {"input x: [t0, t1]\nlet big = t0 // 7 % (t1 // 5 % 1000003)\noutput a = big\noutput b = "
     "[big]\n",
     "input x: [t0, t1]\nlet t2 = t0 // 7 % (t1 // 5 % 1000003)\noutput a = t2\noutput b = [t2]\n"},
};

START_TEST(prints_programs)
{
    dx_parse_statements(scope, dx_string(programs[_i].text));
    check_source(programs[_i].expected ? programs[_i].expected : programs[_i].text);
}
END_TEST

START_TEST(prints_what_only_calls_can_build)
{
    dx_add_input(scope, dx_string("n"), expr_of("[n]"));
    dx_bind_input(scope, 2, (dx_dims){(int64_t[]){DX_DYNAMIC, 4}, 2});
    dx_add_output(scope, dx_string(NULL), expr_of("in3.shape[-2] * 0 + k given k = 5"));
    dx_add_output(scope, dx_string("out0"), expr_of("undeclared"));
    check_source("param undeclared\n"
                 "input n: [n]\n"
                 "input in1\n"
                 "input in2: [?, 4]\n"
                 "input in3\n"
                 "let t0 = in3.d1  # its rank is at least 2\n"
                 "output out1 = 5\n"
                 "output out0 = undeclared\n");
}
END_TEST

static dx_status run_on(const dx_program *program, dx_dims input, int64_t *value)
{
    int64_t work[1024];
    dx_status status = dx_run(program, &input, 1, NULL, 0, work, COUNT(work), NULL);

    *value = status == DX_OK ? dx_output_value(program, work, 0) : 0;
    return status == DX_OK || status == DX_MISS ? status : DX_ERROR_REQUIREMENT;
}

static void check_same_behaviour(dx_scope *original)
{
    dx_scope *again = scope_of(source_of(original));
    dx_program *before = dx_compile(original), *after = dx_compile(again);

    for (int64_t i = 0; i < 36; i++) {
        dx_dims input = {(int64_t[]){i / 6, i % 6}, 2};
        int64_t expected, value;
        dx_status status = run_on(before, input, &expected);
        if (run_on(after, input, &value) != status || value != expected)
            ck_abort_msg("at [%d, %d]:\n%s", (int)i / 6, (int)i % 6, source_of(original));
    }
    dx_program_free(before);
    dx_program_free(after);
    dx_scope_free(again);
}

START_TEST(keeps_a_quotient_whole_under_an_operator)
{
    dx_parse_statements(scope, dx_string("input x: [a, b]\noutput y = [a / 2].d0 * b\n"));
    check_same_behaviour(scope);
}
END_TEST

START_TEST(requires_an_axis_that_reads_its_own_input)
{
    dx_add_input(scope, dx_string("square"), expr_of("[?, in0.d0]"));
    dx_add_output(scope, dx_string("y"), expr_of("in0.d1"));
    check_same_behaviour(scope);
    dx_add_input(scope, dx_string("x"), expr_of("[?, in1.d0 + n]"));
    ck_assert_uint_eq(dx_print_scope(scope, NULL, 0), 0);
    refusal(DX_ERROR_NAME);
}
END_TEST

/* Only simplifying shows that no input passes these. */
static const struct {
    const char *text, *expected;
} impossible_programs[] = {
    {"param n\nrequire n < 450 and n * n % 16 == 3", "n < 450 and n * n % 16 == 3 can never hold"},
    {"param n\nguard n < 450 and n * n % 16 == 3", "n < 450 and n * n % 16 == 3 can never hold"},
    {"param n\nparam m\nrequire min(n, n) * (n * m) * m != n\n"
     "require min(n // 4, m % 5) + min(n + n, n // 7) > 4\n"
     "require (m - n) % 8 * (m % 2 % 6) == 4\nrequire n * ((n + 5) * (n % 2)) == n",
     "n * ((n + 5) * (n % 2)) == n contradicts (m - n) % 8 * (m % 2) == 4"},
};

START_TEST(refuses_to_print_what_could_not_be_read)
{
    ck_assert_int_eq(dx_parse_statements(scope, dx_string(impossible_programs[_i].text)), DX_OK);
    ck_assert_uint_eq(dx_print_scope(scope, NULL, 0), 0);
    ck_assert_str_eq(refusal(DX_ERROR_REQUIREMENT), impossible_programs[_i].expected);
}
END_TEST

START_TEST(prints_a_query_with_what_its_parts_share)
{
    dx_expr e = expr_of("(t0.d0 // 1000003 % (t1 + 1000033)) * 2");
    dx_expr conditions[] = {dx_gt(cx, dx_operand(cx, e, 0), expr_of("1")), expr_of("t1 < 9")};
    char text[200];

    dx_print_query(scope, e, conditions, 2, text, sizeof text);
    ck_assert_str_eq(text,
                     "let t2 = t0.d0 // 1000003 % (t1 + 1000033)\nt2 * 2 given t2 > 1, t1 < 9");
    ck_assert_uint_eq(dx_print_query(scope, e, &e, 1, text, sizeof text), 0);
    refusal(DX_ERROR_TYPE);
}
END_TEST

START_TEST(random_scopes_parse_back_to_the_same_behaviour)
{
    dx_add_input(scope, dx_string("x"), expr_of("[a, ?]"));
    dx_expr variables[] = {expr_of("a"), expr_of("in0.d1")};
    unsigned options = GENERATE_CHOICES | GENERATE_LOGIC | GENERATE_FRACTIONS | GENERATE_INTEGERS;
    generator g = {cx, 3, options, variables, COUNT(variables), {0}};

    for (int i = 0; i < 200; i++) {
        dx_push(scope);
        for (int j = 0; j < 3; j++) {
            bool is_decision = random_between(&g.state, 0, 1);
            (is_decision ? dx_add_decision : dx_require)(scope, generate_condition(&g, 2),
                                                         dx_string(NULL));
            dx_take_error(cx, NULL);
        }
        dx_add_output(scope, dx_string(NULL), generate_integer(&g, 4));
        dx_program_free(dx_compile(scope)); /* which refuses what can never run */
        if (dx_take_error(cx, NULL) == DX_OK)
            check_same_behaviour(scope);
        dx_pop(scope);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, prints_programs, 0, COUNT(programs));
    tcase_add_test(tests, prints_what_only_calls_can_build);
    tcase_add_test(tests, keeps_a_quotient_whole_under_an_operator);
    tcase_add_test(tests, requires_an_axis_that_reads_its_own_input);
    tcase_add_loop_test(tests, refuses_to_print_what_could_not_be_read, 0,
                        COUNT(impossible_programs));
    tcase_add_test(tests, prints_a_query_with_what_its_parts_share);
    tcase_add_test(tests, random_scopes_parse_back_to_the_same_behaviour);
}
