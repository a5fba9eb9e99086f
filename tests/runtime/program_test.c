/* What a program tells about itself, and the ways of running it. */
#include <stdlib.h>

#include "support/programs.h"
#include "support/suite.h"

static const char source[] = "input x: [batch, 3]\n"
                             "input any\n"
                             "param unused\n"
                             "param signed k\n"
                             "require batch >= 1\n"
                             "guard batch <= 8\n"
                             "output a = [batch, 6]\n"
                             "output b = batch // k\n"
                             "output c = k > 0\n"
                             "output d = any\n"
                             "output e = [x.d0, 2 * x.d1]\n";

static void expect_port(dx_port port, const char *name, dx_type type, int32_t rank)
{
    ck_assert_str_eq(port.name.data, name);
    ck_assert_uint_eq(port.name.length, strlen(name));
    ck_assert_int_eq(port.type, type);
    ck_assert_int_eq(port.rank, rank);
}

START_TEST(a_program_lists_its_ports)
{
    dx_program *compiled = compiled_from(source), *program = reloaded(compiled, DX_SAVE_STRIPPED);

    expect_port(dx_input_port(program, 0), "x", DX_TYPE_LIST, 2);
    expect_port(dx_input_port(program, 1), "any", DX_TYPE_LIST, DX_DYNAMIC);
    expect_port(dx_input_port(program, 2), "", DX_TYPE_INVALID, 0);
    expect_port(dx_parameter_port(program, 0), "unused", DX_TYPE_INTEGER, 0);
    expect_port(dx_parameter_port(program, 2), "", DX_TYPE_INVALID, 0);
    expect_port(dx_output_port(program, 0), "a", DX_TYPE_LIST, 2);
    expect_port(dx_output_port(program, 1), "b", DX_TYPE_INTEGER, 0);
    expect_port(dx_output_port(program, 2), "c", DX_TYPE_CONDITION, 0);
    expect_port(dx_output_port(program, 3), "d", DX_TYPE_LIST, DX_DYNAMIC);
    expect_port(dx_output_port(program, 5), "", DX_TYPE_INVALID, 0);
    ck_assert(!dx_parameter_port(program, 0).is_read && !dx_parameter_port(program, 0).is_signed);
    ck_assert(dx_parameter_port(program, 1).is_read && dx_parameter_port(program, 1).is_signed);
    dx_program_free(compiled);
    dx_program_free(program);
}
END_TEST

START_TEST(a_port_is_found_by_its_whole_name)
{
    dx_program *program = compiled_from(source), *unnamed = compiled_from("in0.d0");
    size_t index = 0;

    ck_assert(dx_find_input(program, dx_string("any"), &index) && index == 1);
    ck_assert(dx_find_parameter(program, (dx_text){"unused!", 6}, &index) && index == 0);
    ck_assert(dx_find_output(program, dx_string("e"), &index) && index == 4);
    ck_assert(!dx_find_input(program, dx_string("an"), &index));
    ck_assert(!dx_find_parameter(program, dx_string("batch"), &index));
    ck_assert(!dx_find_output(unnamed, dx_string(NULL), &index));
    ck_assert(!dx_find_output(NULL, dx_string("e"), &index));
    ck_assert_uint_eq(index, 4);
    dx_program_free(program);
    dx_program_free(unnamed);
}
END_TEST

START_TEST(an_input_that_is_not_read_may_be_anything)
{
    dx_program *program = compiled_from("in1.d0");
    dx_dims inputs[] = {{NULL, SIZE_MAX}, {(int64_t[]){7}, 1}};
    int64_t work[8];

    ck_assert(!dx_input_port(program, 0).is_read && dx_input_port(program, 1).is_read);
    ck_assert_int_eq(dx_run(program, inputs, 2, NULL, 0, work, COUNT(work), NULL), DX_OK);
    ck_assert_int_eq(dx_output_value(program, work, 0), 7);
    dx_program_free(program);
}
END_TEST

START_TEST(outputs_are_read_in_place)
{
    dx_program *program = compiled_from(source);
    program_arguments arguments = arguments_from("[8, 3] [5, 9] 0 2");
    program_run run = run_program_on(program, &arguments);
    const int64_t *copy = run.work + dx_output_port(program, 3).offset;

    ck_assert_ptr_eq(dx_output_dims(program, run.work, 0).dims,
                     run.work + dx_output_port(program, 0).offset);
    ck_assert_ptr_eq(dx_output_dims(program, run.work, 0).dims,
                     dx_output_dims(program, run.work, 4).dims);
    ck_assert_int_eq(run.work[dx_output_port(program, 1).offset], 4);
    ck_assert(copy[0] == 2 && copy[1] == 5 && copy[2] == 9);

    ck_assert_int_eq(dx_output_value(program, run.work, 0), 0);
    ck_assert_int_eq(dx_output_value(program, run.work, 5), 0);
    ck_assert_uint_eq(dx_output_dims(program, run.work, 1).rank, 0);
    ck_assert_uint_eq(dx_output_dims(program, run.work, 5).rank, 0);
    free(run.work);
    dx_program_free(program);
}
END_TEST

static const struct {
    const char *arguments;
    dx_status status;
} acceptances[] = {
    {"[8, 3] [] 0 1", DX_OK},
    {"[8, 3] [] 0 0", DX_OK}, /* only an output fails */
    {"[9, 3] [] 0 1", DX_MISS},
    {"[9, 4] [] 0 1", DX_ERROR_SHAPE},
    {"[0, 3] [] 0 1", DX_ERROR_REQUIREMENT},
    {"[9] [] 0 1", DX_ERROR_RANK},
    {"[9, 3] [-1] 0 1", DX_ERROR_SHAPE},
    {"[9, 3] [] -1 1", DX_ERROR_SHAPE},
    {"[9, 3] [] 0", DX_ERROR_ARGUMENT},
};

START_TEST(a_miss_is_told_from_a_bad_input)
{
    dx_program *program = compiled_from(source);
    program_arguments arguments = arguments_from(acceptances[_i].arguments);

    ck_assert_int_eq(accepts_arguments(program, &arguments), acceptances[_i].status);
    dx_program_free(program);
}
END_TEST

START_TEST(a_rank_past_the_limit_is_refused)
{
    dx_program *program = compiled_from("in0");
    program_arguments arguments = {.input_count = 1, .ranks = {DX_MAX_RANK}};

    ck_assert_int_eq(accepts_arguments(program, &arguments), DX_OK);
    arguments.ranks[0]++;
    program_run run = run_program_on(program, &arguments);
    ck_assert_str_eq(run.error.message, "in0 has rank 65, but the limit (DX_MAX_RANK) is 64");
    free(run.work);
    dx_program_free(program);
}
END_TEST

START_TEST(too_little_working_memory_is_refused)
{
    dx_program *program = compiled_from("7");
    dx_error error;

    ck_assert_int_eq(dx_run(program, NULL, 0, NULL, 0, NULL, 2, &error), DX_ERROR_ARGUMENT);
    ck_assert_str_eq(error.message, "the program takes working memory of 3 words, but was given 2");
    dx_program_free(program);
}
END_TEST

START_TEST(a_null_program_is_an_error)
{
    dx_error error;

    ck_assert_int_eq(dx_run(NULL, NULL, 0, NULL, 0, NULL, 0, &error), DX_ERROR_ARGUMENT);
    ck_assert_str_eq(error.message, "the program to run is NULL");
    ck_assert_int_eq(dx_accepts(NULL, NULL, 0, NULL, 0, NULL, 0), DX_ERROR_ARGUMENT);
    ck_assert_uint_eq(dx_work_count(NULL) + dx_program_save(NULL, 0, NULL, 0), 0);
    ck_assert_int_eq(dx_output_port(NULL, 0).type, DX_TYPE_INVALID);
    dx_program_free(NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_program_lists_its_ports);
    tcase_add_test(tests, a_port_is_found_by_its_whole_name);
    tcase_add_test(tests, an_input_that_is_not_read_may_be_anything);
    tcase_add_test(tests, outputs_are_read_in_place);
    tcase_add_loop_test(tests, a_miss_is_told_from_a_bad_input, 0, COUNT(acceptances));
    tcase_add_test(tests, a_rank_past_the_limit_is_refused);
    tcase_add_test(tests, too_little_working_memory_is_refused);
    tcase_add_test(tests, a_null_program_is_an_error);
}
