/* Where the text has a value, so has its program. DX_TEST_COUNT and DX_TEST_SEED make other runs.
 */
#include <stdlib.h>

#include <dimexpr/compile.h>
#include <dimexpr/parse.h>

#include "support/programs.h"
#include "support/random.h"
#include "support/random_scope.h"
#include "support/suite.h"

enum { POINTS = 16 };

static const struct {
    const char *text, *arguments, *expected;
} cases[] = {
    {"b*s*50257*4 + ceildiv(b*s, 1048576)", "8192 8192", "13490760712256"},
    {"(n % 64)**3 % 64", "3000001", "1"},
    {"(a % 1000003) * (b % 1000003) % 1000003", "1099511627776 1099511627777", "883538"},
    {"window(n, 3, 1, 0, slice([n], 0, -1, 0, -9223372036854775808).d0)", "8", "6"},
    {"(n // 2 + 1) // 2", "9223372036854775807", "2305843009213693952"},
    {"4 * (n - 1) + 1", "2305843009213693952", "9223372036854775805"},
    {"a * b + a * c", "0 9223372036854775807 1", "0"},
    {"n * n * n < 8 and n < 100", "1099511627776", "false"},
    {"[ceildiv(a, 4), 4, b].numel", "9223372036854775807 0", "0"},
};

START_TEST(has_the_value_of_its_text)
{
    dx_program *program = compiled_from(cases[_i].text);

    ck_assert_str_eq(outputs_of(program, cases[_i].arguments), cases[_i].expected);
    dx_program_free(program);
}
END_TEST

static const struct {
    const char *text;
    dx_status status;
} hopeless[] = {
    {"n // (m - m)", DX_ERROR_DIVISION_BY_ZERO}, {"floor(n ** (1 / 2))", DX_ERROR_DOMAIN},
    {"2 ** (-n - 1)", DX_ERROR_DOMAIN},          {"[n + 1 / 2]", DX_ERROR_DOMAIN},
    {"floor(sqrt(-1 - n))", DX_ERROR_DOMAIN},    {"n + 2 ** 63", DX_ERROR_OVERFLOW},
    {"n // 0 if n > 3 else 1", DX_OK},           {"4294967296 * 4294967296 * n", DX_OK},
};

START_TEST(what_can_never_run_is_refused)
{
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);

    ck_assert_int_eq(
        dx_add_output(scope, dx_string("y"), dx_parse(scope, dx_string(hopeless[_i].text))), DX_OK);
    dx_program_free(dx_compile(scope));
    ck_assert_int_eq(dx_take_error(cx, NULL), hopeless[_i].status);
    dx_print_scope(scope, NULL, 0);
    ck_assert_int_eq(dx_take_error(cx, NULL), hopeless[_i].status);
    dx_scope_free(scope);
    dx_context_free(cx);
}
END_TEST

/* Says whether the text had a value there. */
static bool run_at_random_point(random_scope *r, dx_expr e, const dx_program *program, int bits)
{
    program_arguments arguments = {.parameter_count = SYMBOL_COUNT};
    int64_t *point = arguments.parameters, expected;

    for (int i = 0; i < SYMBOL_COUNT; i++)
        point[i] = random_magnitude(&r->g.state, bits, r->is_signed[i]);
    if (!is_in_scope(r, point) || value_at(r, e, point, &expected) != REFERENCE_VALUE)
        return false;
    if (!program)
        fail_on_query(r, "it does not compile", e, point);
    program_run run = run_program_on(program, &arguments);
    if (run.status != DX_OK || dx_output_value(program, run.work, 0) != expected)
        fail_on_query(r, run.status != DX_OK ? run.error.message : "wrong value", e, point);
    free(run.work);
    return true;
}

static const struct {
    unsigned options;
    int bits;
    bool has_products;
} populations[] = {
    {GENERATE_SYMBOLIC_DIVISORS | GENERATE_CHOICES | GENERATE_LOGIC, 40, false},
    {GENERATE_SYMBOLIC_DIVISORS | GENERATE_CHOICES | GENERATE_LOGIC | GENERATE_EXTREMES, 63, false},
    {GENERATE_ALL & ~(GENERATE_EXTREMES | GENERATE_FRACTIONS), 40, false},
    {0, 40, true},
};

START_TEST(random_programs_have_the_values_of_their_texts)
{
    uint64_t count = setting("DX_TEST_COUNT", 4000), first = setting("DX_TEST_SEED", 0), runs = 0;

    for (uint64_t seed = first; seed < first + count; seed++) {
        random_scope r;
        (populations[_i].has_products ? open_product_scope : open_random_scope)(
            &r, seed, populations[_i].options, seed % 4 == 0);
        dx_expr e = seed % 3 ? random_integer(&r, 4) : random_condition(&r, 4);
        dx_add_output(r.scope, dx_string(NULL), e);
        dx_program *program = dx_compile(r.scope);
        dx_take_error(r.cx, NULL);
        for (int i = 0; i < POINTS; i++)
            runs += run_at_random_point(&r, e, program, populations[_i].bits);
        dx_program_free(program);
        close_random_scope(&r);
    }
    ck_assert_uint_gt(runs, count * POINTS / 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, has_the_value_of_its_text, 0, COUNT(cases));
    tcase_add_loop_test(tests, what_can_never_run_is_refused, 0, COUNT(hopeless));
    tcase_add_loop_test(tests, random_programs_have_the_values_of_their_texts, 0,
                        COUNT(populations));
}
