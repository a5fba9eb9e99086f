/* Runs without the sizes that depend on data. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/programs.h"

/* The first output at `n`, with `?` for what is unknown, or the error. `u` is given if it is not
 * negative. Each program declares n, u and then perhaps v, which is never given. */
static const char *partial_output(const dx_program *program, int64_t n, int64_t u)
{
    static char text[DX_MAX_MESSAGE];
    int64_t parameters[] = {n, u, -7}, work[200];
    bool is_given[] = {true, u >= 0, false};
    dx_error error;
    size_t length = 0;

    if (dx_run_partial(program, NULL, 0, parameters, is_given, dx_parameter_count(program), work,
                       COUNT(work), &error) != DX_OK)
        return memcpy(text, error.message, sizeof text);
    dx_port port = dx_output_port(program, 0);
    for (size_t i = 0; i < (size_t)(port.type == DX_TYPE_LIST ? port.rank : 1); i++) {
        long long word = work[port.offset + i];
        bool is_known = dx_output_is_known(program, work, 0, i);
        ck_assert(is_known || word == DX_DYNAMIC);
        length += (size_t)(is_known ? snprintf(text + length, sizeof text - length, " %lld", word)
                                    : snprintf(text + length, sizeof text - length, " ?"));
    }
    return text + 1;
}

static const struct {
    const char *text;
    int64_t n, u;
    const char *expected; /* outputs, or words of the error */
} runs[] = {
    {"output y = [n + 1, u, 2 * u]", 4, -1, "5 ? ?"},
    {"output y = [n + 1, u, 2 * u]", 4, 3, "5 3 6"},
    {"output y = [n, u]", 4, 5, "u <= n does not hold"},
    {"param data v\noutput y = [u, v, u + v]", 4, 3, "3 ? ?"},
    {"output y = as_strides([n - 5, u - 5])", 4, -1, "-1 ?"},
    {"param data v\noutput y = [u if n < 5 else v, n]", 4, 3, "3 4"},
    {"param data v\noutput y = [u if n < 5 else v, n]", 5, 3, "? 5"},
    {"param data v\noutput y = [u if n < 5 else v, n]", 4, -1, "? 4"},
    {"param data v\noutput y = [n if u < 2 else v, n]", 4, 1, "4 4"},
    {"param data v\noutput y = u > 2 or v > 2", 4, 3, "1"},
    {"output y = [n, n // u, u - 1]", 4, -1, "4 ? ?"},
    {"output y = [n, n // u, u - 1]", 0, -1, "0 ? ?"},
    {"output y = u > 0", 4, -1, "?"},
    {"output y = u > 0 and n > 9", 4, -1, "0"},
    {"output y = 7 if n < 5 else u", 4, -1, "7"},
    {"output y = 7 if n < 5 else u", 5, -1, "?"},
    {"output y = u > 0 or 9 // (n - 4) > 1", 4, -1, "?"},
    {"output y = [u, 9 // n]", 0, -1, "division by zero"},
    {"require u % 2 == 1\noutput y = n", 4, -1, "4"},
    {"require u != 1 and n != 4\noutput y = n", 4, -1, "at n != 4"},
    /* The later guard implies the earlier one, but cannot stand in for it. */
    {"require n >= 2, \"two\"\nrequire u >= 2\noutput y = n", 1, -1, "two"},
    /* Nor does a fact bring the count into a size that had none. */
    {"require n == 2 * u\noutput y = [n // 2, n * n]", 4, -1, "2 16"},
    /* An output that was simplified under a skipped check is given only if some data passes it. */
    {"require n == 4 * u\noutput y = n % 4", 8, -1, "0"},
    {"require n == 4 * u\noutput y = n % 4", 7, -1, "no data can pass all the checks"},
    {"require n == 4 * u\noutput y = n % 4", 4000000000000000002, -1, "no data can pass"},
    {"require u >= 3\noutput y = window(n, 3)", 5, -1, "3"},
    {"require u >= 3\noutput y = window(n, 3)", 1, -1, "u >= 3 does not hold"},
    {"param data v\nrequire u == 4 * v\noutput y = u % 4", 9, 7, "no data can pass"},
    {"param data v\nrequire u == 4 * v\noutput y = u % 4", 9, 8, "0"},
    {"param data v\nrequire u * v == n and u > 1 and v > 1\noutput y = n", 91, -1, "91"},
    {"param data v\nrequire u * v == n and u > 1 and v > 1\noutput y = n", 97, -1, "no data can"},
    {"param signed data v\nrequire v + 1000 * n == u\noutput y = n", 1000, -1, "1000"},
    {"param data v <= u\nrequire v == n\noutput y = n", 1000000007, -1, "1000000007"},
    {"require 12 // u == 3\noutput y = n", 9, -1, "9"},
    {"require floor(u * 0.7) == 700000\noutput y = n", 9000000, -1, "9000000"},
    /* There are too many values to try, and intervals rule none out. */
    {"param data v\nrequire v * v % 1009 == n\noutput y = [n, 2]", 11, -1, "? ?"},
};

START_TEST(gives_all_that_needs_no_count)
{
    char text[200];

    snprintf(text, sizeof text, "param n\nparam data u <= n\n%s\n", runs[_i].text);
    dx_parse_statements(scope, dx_string(text));
    dx_program *direct = dx_compile(scope), *stored = reloaded(direct, 0);
    dx_program *reread = compiled_from(source_of(scope));
    dx_program *programs[] = {direct, stored, reread};

    for (int i = 0; i < COUNT(programs); i++) {
        const char *found = partial_output(programs[i], runs[_i].n, runs[_i].u);
        bool is_error = strspn(runs[_i].expected, "0123456789-? ") < strlen(runs[_i].expected);
        ck_assert_msg(is_error ? strstr(found, runs[_i].expected) != NULL
                               : strcmp(found, runs[_i].expected) == 0,
                      "form %d gives %s", i, found);
        dx_program_free(programs[i]);
    }
}
END_TEST

START_TEST(a_miss_for_all_data_stays_a_miss)
{
    dx_program *program =
        compiled_from("param n\nparam data u <= n\nrequire u >= 1\nguard u >= 5\noutput y = n");
    int64_t work[200];

    ck_assert_int_eq(dx_run_partial(program, NULL, 0, (int64_t[]){3, 0}, NULL, 2, work, 200, NULL),
                     DX_MISS);
    ck_assert_int_eq(dx_run_partial(program, NULL, 0, (int64_t[]){0, 0}, NULL, 2, work, 200, NULL),
                     DX_ERROR_REQUIREMENT);
    dx_program_free(program);
}
END_TEST

START_TEST(a_program_of_an_earlier_release_is_right_too)
{
    size_t size;
    char *bytes = contents_of(TEST_DATA "/format-2/partial.dxp", &size);
    dx_program *program = dx_program_load(bytes, size, NULL, NULL);

    ck_assert_str_eq(partial_output(program, 8, -1), "0");
    ck_assert_ptr_nonnull(strstr(partial_output(program, 7, -1), "no data can pass"));
    dx_program_free(program);
    free(bytes);
}
END_TEST

static void expect_first_output(const int64_t *parameters, int64_t expected)
{
    dx_program *program = dx_compile(scope);
    size_t words = dx_work_count(program), count = dx_parameter_count(program);
    int64_t *work = malloc(words * sizeof *work);

    ck_assert_int_eq(dx_run_partial(program, NULL, 0, parameters, NULL, count, work, words, NULL),
                     DX_OK);
    ck_assert_int_eq(dx_output_value(program, work, 0), expected);
    free(work);
    dx_program_free(program);
}

/* As in a model with many stages that depend on data: each count bounds the next. */
START_TEST(finds_data_for_a_long_chain_of_counts)
{
    enum { COUNTS = 60 };
    dx_expr n = dx_add_parameter(scope, dx_string("n"), false), last = n;
    int64_t parameters[COUNTS + 1] = {100000};

    for (int i = 0; i < COUNTS; i++) {
        char name[16];
        snprintf(name, sizeof name, "u%d", i);
        last = dx_add_data_size(scope, dx_string(name), dx_constant(cx, 0), last);
    }
    dx_require(scope, dx_ge(cx, last, dx_constant(cx, 5000)), dx_string(""));
    dx_add_output(scope, dx_string("y"), n);
    expect_first_output(parameters, 100000);
}
END_TEST

/* As in a model whose every layer has an operator of unknown shape, which is then reshaped. */
START_TEST(finds_data_for_many_layers)
{
    enum { LAYERS = 100, SIZES = 5 };
    int64_t parameters[1 + LAYERS * SIZES] = {24};

    dx_parse_statements(scope, dx_string("param n\noutput y = n"));
    for (int i = 0; i < LAYERS; i++) {
        char text[] = "param data a@\nparam data b@\nparam data c@\nparam data d@\nparam data e@\n"
                      "require d@ * e@ != 0 and a@ * b@ * c@ % (d@ * e@) == 0\n"
                      "require a@ * b@ * c@ // (d@ * e@) == 64\nrequire d@ == n or d@ == 1";
        char layer[2 * sizeof text], *end = layer;
        for (const char *c = text; *c; c++)
            end += *c == '@' ? snprintf(end, 3, "%d", i) : snprintf(end, 2, "%c", *c);
        dx_parse_statements(scope, dx_string(layer));
    }
    expect_first_output(parameters, 24);
}
END_TEST

START_TEST(only_a_data_size_may_be_missing)
{
    dx_program *program = compiled_from("param n\nparam data u\noutput y = [n, u]");
    int64_t parameters[] = {3, -1}, work[16];
    dx_error error;

    ck_assert(!dx_parameter_port(program, 0).is_data && dx_parameter_port(program, 1).is_data);
    ck_assert_int_eq(dx_run_partial(program, NULL, 0, parameters, NULL, 2, work, 16, NULL), DX_OK);
    ck_assert(dx_output_is_known(program, work, 0, 0) && !dx_output_is_known(program, work, 0, 1));
    ck_assert(!dx_output_is_known(program, work, 0, 2) && !dx_output_is_known(program, work, 1, 0));
    dx_run_partial(program, NULL, 0, parameters, (bool[]){false, false}, 2, work, 16, &error);
    ck_assert_str_eq(error.message,
                     "the parameter `n` needs a value, as it does not depend on data");
    ck_assert_int_eq(dx_run_partial(program, NULL, 0, parameters, NULL, 1, work, 16, NULL),
                     DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_run(program, NULL, 0, parameters, 2, work, 16, NULL), DX_ERROR_SHAPE);
    dx_program_free(program);
}
END_TEST

START_TEST(the_declaration_is_that_of_the_call)
{
    dx_expr n = dx_add_parameter(scope, dx_string("data"), false);

    dx_add_output(scope, dx_string("y"),
                  dx_add_data_size(scope, dx_string("u"), dx_constant(cx, 0), n));
    dx_scope *parsed = dx_scope_new(cx);
    dx_parse_statements(parsed, dx_string("param data\nparam data u <= data\noutput y = u"));
    ck_assert(dx_is_same(dx_upper_bound(parsed, expr_of("u")), n));
    char text[200];
    snprintf(text, sizeof text, "%.199s", source_of(scope));
    ck_assert_str_eq(source_of(parsed), text);
    ck_assert_ptr_nonnull(strstr(text, "param data\nparam data u\n"));
    dx_parse_statements(parsed, dx_string("param data v <= data > 0"));
    ck_assert_str_eq(refusal(DX_ERROR_TYPE), "a size's bound must be an integer");
    dx_scope_free(parsed);
}
END_TEST

static const struct {
    const char *text;
    int version;
} versions[] = {
    {"param n\noutput y = (n + 15 & -16) + (n >> 2) + isqrt(16)", 1},
    {"param n\noutput y = isqrt(n)", 2},
    {"param data n\noutput y = n", 2},
};

START_TEST(is_stored_in_the_earliest_version_that_holds_it)
{
    dx_program *program = compiled_from(versions[_i].text);
    size_t size;
    unsigned char *bytes = saved_bytes(program, 0, &size);

    ck_assert_int_eq(bytes[8], versions[_i].version);
    bytes[8] = 1;
    dx_program *as_first = dx_program_load(bytes, size, NULL, NULL);
    ck_assert((as_first != NULL) == (versions[_i].version == 1));
    dx_program_free(as_first);
    dx_program_free(program);
    free(bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, gives_all_that_needs_no_count, 0, COUNT(runs));
    tcase_add_test(tests, a_miss_for_all_data_stays_a_miss);
    tcase_add_test(tests, a_program_of_an_earlier_release_is_right_too);
    tcase_add_test(tests, finds_data_for_a_long_chain_of_counts);
    tcase_add_test(tests, finds_data_for_many_layers);
    tcase_add_test(tests, only_a_data_size_may_be_missing);
    tcase_add_test(tests, the_declaration_is_that_of_the_call);
    tcase_add_loop_test(tests, is_stored_in_the_earliest_version_that_holds_it, 0, COUNT(versions));
}
