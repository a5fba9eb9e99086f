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
    tcase_add_test(tests, only_a_data_size_may_be_missing);
    tcase_add_test(tests, the_declaration_is_that_of_the_call);
    tcase_add_loop_test(tests, is_stored_in_the_earliest_version_that_holds_it, 0, COUNT(versions));
}
