/* A failure reads the same from source, from printed source, from a file and from emitted C. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/generate.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/random_scope.h"

enum { LONGEST_C = 1 << 18 };

static dx_error error_of(const dx_program *program, const char *arguments)
{
    program_arguments parsed = arguments_from(arguments);
    program_run run = run_program_on(program, &parsed);

    free(run.work);
    return run.status == DX_OK ? (dx_error){.code = DX_OK} : run.error;
}

static void expect_error(dx_program *program, const char *arguments, dx_status code,
                         const char *message)
{
    dx_error error = error_of(program, arguments);

    dx_program_free(program);
    ck_assert_str_eq(error.message, message);
    ck_assert_int_eq(error.code, code);
}

/* `in_c` is the message of emitted C, or NULL where a run's has nothing that is static. */
static const struct {
    const char *text, *arguments;
    dx_status code;
    const char *message, *in_c;
} failures[] = {
    {"input a: [1, 12, n, 4]\ninput b: [1, 12, m, 4]\noutput y = concat(1, a, b)",
     "[1, 12, 3, 4] [1, 12, 2, 4]", DX_ERROR_SHAPE,
     "cannot concat [1, 12, 3, 4] with [1, 12, 2, 4]: axis 2 has sizes 3 and 2",
     "cannot concat [1, 12, ?, 4] with [1, 12, ?, 4]: axis 2 has sizes ? and ?"},
    {"input x: [n]\noutput y = reshape(x, [-1, 4])", "[6]", DX_ERROR_SHAPE,
     "cannot reshape [6] to [-1, 4]: 6 elements do not divide by 4",
     "cannot reshape [?] to [-1, 4]: ? elements do not divide by 4"},
    {"input x: [h]\nrequire 2 * ceildiv(h, 2) == h, \"skip {0}\"", "[7]", DX_ERROR_REQUIREMENT,
     "skip {0}: 2 * ceildiv(h, 2) == h does not hold: the sides are 8 and 7",
     "skip {0}: 2 * ceildiv(h, 2) == h does not hold: the sides are ? and ?"},
    {"input x: [?]\nrequire x.d0 > 1\nguard 0 < x.d0 < 9", "[9]", DX_MISS,
     "the traced decision 0 < x.d0 and x.d0 < 9 does not hold at x.d0 < 9: the sides are 9 and 9",
     "the traced decision 0 < x.d0 and x.d0 < 9 does not hold"},
    {"input x: [n, 2 * n]", "[3, 5]", DX_ERROR_SHAPE,
     "axis 1 of input `x` has size 5, but must be 2 * n, which is 6",
     "axis 1 of input `x` has size ?, but must be 2 * n, which is ?"},
    {"input x\nrequire x.rank == 1\nelse rank_error('{1} is {{not} {0}', 1, x)", "[2, 3]",
     DX_ERROR_RANK, "[2, 3] is {not} 1", "? is {not} 1"},
    {"param n\nrequire 6 % n == 0", "0", DX_ERROR_REQUIREMENT,
     "6 % n == 0 does not hold: the sides are ? and 0; division by zero: n is zero, in 6 % 0",
     NULL},
    {"param n\nguard 6 // n > 1", "0", DX_ERROR_DIVISION_BY_ZERO,
     "division by zero: n is zero, in 6 // 0", "division by zero"},
    {"param n\nguard 6 // n > 1\nguard n == 2", "0", DX_ERROR_DIVISION_BY_ZERO,
     "division by zero: n is zero, in 6 // 0", NULL},
    {"param n\nparam m\nguard m > 0\nguard 6 // n > 1 and m > 1", "0 0", DX_MISS,
     "the traced decision m > 0 does not hold: the sides are 0 and 0", NULL},
    {"param n\nguard align(3, n) > 3", "0", DX_ERROR_DOMAIN,
     "align(3, 0) needs a positive multiple", NULL},
};

START_TEST(reads_the_same_in_every_form)
{
    static char code[LONGEST_C], quoted[DX_MAX_MESSAGE];
    const char *arguments = failures[_i].arguments, *message = failures[_i].message;

    dx_parse_statements(scope, dx_string(failures[_i].text));
    dx_program *program = dx_compile(scope);
    expect_error(compiled_from(source_of(scope)), arguments, failures[_i].code, message);
    expect_error(reloaded(program, 0), arguments, failures[_i].code, message);
    dx_emit_c(program, dx_string("f"), code, sizeof code, NULL);
    expect_error(program, arguments, failures[_i].code, message);
    if (failures[_i].in_c) {
        snprintf(quoted, sizeof quoted, "\"%s\"", failures[_i].in_c);
        ck_assert_msg(strstr(code, quoted), "%s", code);
    }
}
END_TEST

START_TEST(a_branch_that_keeps_a_divisor_from_zero_is_a_miss)
{
    dx_program *program = compiled_from("param n\nguard n > 0\nguard 6 // n > 1");

    ck_assert_int_eq(error_of(program, "0").code, DX_MISS);
    dx_program_free(program);
}
END_TEST

/* A fault has one wording: as a result, in a guard, and in a shape function's argument. */
static const struct {
    const char *expression, *fault;
} faults[] = {
    {"align(3, 0)", "align(3, 0) needs a positive multiple"},
    {"1 // 0", "division by zero: 1 // 0"},
    {"2 ** -1", "2 ** -1 has a negative exponent"},
    {"2 ** 63", "2 ** 63 overflows 64 bits"},
};

START_TEST(words_a_fault_in_one_way)
{
    static const char *const places[][2] = {
        {"", ""}, {"1 given ", " > 0"}, {"reduce([", "], [0])"}};
    char query[100];

    for (size_t i = 0; i < COUNT(places); i++) {
        dx_error error;
        snprintf(query, sizeof query, "%s%s%s", places[i][0], faults[_i].expression, places[i][1]);
        dx_evaluate(scope, expr_of(query));
        ck_assert_int_ne(dx_take_error(cx, &error), DX_OK);
        ck_assert_msg(strstr(error.message, faults[_i].fault), "%s", error.message);
    }
}
END_TEST

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"reshape(3, [1])", "reshape needs a shape, but `3` is an integer"},
    {"window([1], 1, 1, 0, 1)", "window needs a number"},
    {"strides(in0)", "the rank of in0 is not known"},
    {"strides(tensor(7))", "the rank of tensor(7) is not known"},
    {"tensor(7).d0", "tensor(7) has no shape"},
    {"reshape([4], [-1, -1])", "only one literal -1"},
    {"param n\nelse error('x')", "expected a require or guard line before 'else'"},
    {"param n\nrequire n > 0\nelse oops('x')", "expected explain(condition)"},
    {"param n\nrequire n > 0\nelse explain(n)", "expected a condition"},
    {"param n\nrequire n > 0\nelse error('{}', n > 0)", "expected a number or a shape"},
    {"param n\nrequire n > 0\nelse error('{} {}', n)", "the field {} has no value"},
    {"param n\ngiven signed(n)", "param signed NAME"},
};

START_TEST(names_no_c_function_in_an_error_about_text)
{
    dx_error error;

    ck_assert_ptr_null(dx_compile_text(dx_string(mistakes[_i].text), NULL, &error));
    ck_assert_msg(strstr(error.message, mistakes[_i].message) && !strstr(error.message, "dx_"),
                  "%s", error.message);
}
END_TEST

static void add_random_guard(generator *g)
{
    dx_expr sizes[] = {generate_integer(g, 1), generate_integer(g, 1), generate_integer(g, 1)};
    dx_expr shapes[] = {dx_list(cx, sizes, 2), dx_list(cx, sizes + 1, 2)};
    dx_text origin = dx_string(random_between(&g->state, 0, 1) ? "{} \"here\"" : "");

    switch (random_between(&g->state, 0, 4)) {
    case 0:
        dx_concat(scope, 0, shapes, 2, origin);
        break;
    case 1:
        dx_reshape(scope, shapes[0], shapes[1], origin);
        break;
    case 2:
        dx_add_decision(scope, generate_condition(g, 2), origin);
        break;
    default:
        dx_require(scope, generate_condition(g, 2), origin);
    }
    dx_take_error(cx, NULL);
}

static size_t count_checks(dx_scope *of)
{
    size_t count = 0;

    for (const char *line = source_of(of); (line = strchr(line, '\n')); line++)
        count += strncmp(line, "\nrequire ", 9) == 0 || strncmp(line, "\nguard ", 7) == 0;
    return count;
}

/* Returns how many failures it compared. */
static int compare_with_printed_source(void)
{
    dx_scope *again = dx_scope_new(cx);
    int compared = 0;

    dx_parse_statements(again, dx_string(source_of(scope)));
    /* A second pruning may drop a check that the first kept, and then another tells of it. */
    bool is_comparable =
        dx_take_error(cx, NULL) == DX_OK && count_checks(again) == count_checks(scope);
    dx_program *before = dx_compile(scope), *after = dx_compile(again);
    for (int i = 0; i < 25 && is_comparable; i++) {
        char arguments[32];
        snprintf(arguments, sizeof arguments, "[%d, %d]", i / 5, i % 5);
        dx_error expected = error_of(before, arguments), found = error_of(after, arguments);
        if (found.code != expected.code || strcmp(found.message, expected.message) != 0)
            ck_abort_msg("at %s: %s\nbecame %s\n%s", arguments, expected.message, found.message,
                         source_of(scope));
        compared += expected.code != DX_OK;
    }
    dx_program_free(before);
    dx_program_free(after);
    dx_scope_free(again);
    return compared;
}

START_TEST(random_failures_survive_printing)
{
    dx_add_input(scope, dx_string("x"), expr_of("[a, ?]"));
    dx_expr variables[] = {expr_of("a"), expr_of("in0.d1")};
    unsigned options = GENERATE_CHOICES | GENERATE_LOGIC | GENERATE_SYMBOLIC_DIVISORS;
    generator g = {cx, 8, options, variables, COUNT(variables), {0}};
    uint64_t count = setting("DX_TEST_COUNT", 300), compared = 0;

    for (uint64_t i = 0; i < count; i++) {
        dx_push(scope);
        for (int j = 0; j < 3; j++)
            add_random_guard(&g);
        compared += (uint64_t)compare_with_printed_source();
        dx_pop(scope);
    }
    ck_assert_uint_gt(compared, 5 * count);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, reads_the_same_in_every_form, 0, COUNT(failures));
    tcase_add_test(tests, a_branch_that_keeps_a_divisor_from_zero_is_a_miss);
    tcase_add_loop_test(tests, words_a_fault_in_one_way, 0, COUNT(faults));
    tcase_add_loop_test(tests, names_no_c_function_in_an_error_about_text, 0, COUNT(mistakes));
    tcase_add_test(tests, random_failures_survive_printing);
}
