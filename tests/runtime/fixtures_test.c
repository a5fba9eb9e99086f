/* Files that release 1.0 wrote. Every later release must open them, so never write them again. */
#include <stdlib.h>

#include "runtime/program.h"
#include "support/programs.h"
#include "support/suite.h"

static dx_program *load_fixture(const char *path)
{
    size_t size;
    char *bytes = contents_of(path, &size);
    dx_error error;
    dx_program *program = dx_program_load(bytes, size, NULL, &error);

    ck_assert_msg(program, "%s: %s", path, error.message);
    free(bytes);
    return program;
}

static const struct {
    const char *arguments;
    dx_status status;
    const char *outputs;
} runs[] = {
    {"[4, 10, 3] [2, 6] -3 8", DX_OK,
     "[4, 3]; [6, 2, 2]; [5, -11, 3, 3, -15000000000]; [-2, -1, -1, 2]; [8, 81, -3, 5]; 4; "
     "false; true; false; true; [2, 6]"},
    {"[2, 18, 3] [8] 9 4", DX_OK,
     "[2, 4]; [8, 1, 6]; [13, 5, -9, 9, 45000000000]; [1, 0, 1, 2]; [12, 81, 9, 9]; 9; "
     "true; false; true; false; [8]"},
    {"[2, 18] [8] 9 4", DX_ERROR_RANK, "input `x` has rank 2, but must have rank 3"},
    {"[2, 18, 3] [8] 9 -4", DX_ERROR_SHAPE,
     "`gr\xC3\xB6\xC3\x9F\x65` is -4, but a size cannot be negative; declare it signed to allow "
     "that"},
    {"[2, 17, 3] [8] 9 4", DX_ERROR_SHAPE,
     "axis 1 of input `x` has size 17, which is not 2 * half for any size half"},
    {"[65, 18, 3] [8] 9 4", DX_ERROR_REQUIREMENT,
     "limits: 1 <= batch and batch <= 64 does not hold at batch <= 64: the sides are 65 and 64"},
    {"[2, 14, 3] [8] 9 4", DX_MISS,
     "the traced decision half != 7 does not hold: the sides are 7 and 7"},
    {"[2, 18, 3] [3, 3] 9 4", DX_ERROR_SHAPE,
     "cannot reshape [3, 3] to [2, -1]: 9 elements do not divide by 2"},
    {"[2, 2, 3] [8] 9 4", DX_ERROR_SHAPE,
     "axis 2 of output `axes` has size -2, but a size cannot be negative"},
    {"[2, 18, 3] [8] 0 4", DX_ERROR_DIVISION_BY_ZERO, "division by zero: k is zero, in 9 // 0"},
};

START_TEST(a_version_1_file_still_runs)
{
    dx_program *whole = load_fixture(TEST_DATA "/format-1/steps.dxp");
    dx_program *stripped = load_fixture(TEST_DATA "/format-1/steps-stripped.dxp");
    program_arguments arguments = arguments_from(runs[_i].arguments);
    program_run first = run_program_on(whole, &arguments);
    program_run second = run_program_on(stripped, &arguments);

    ck_assert_int_eq(first.status, runs[_i].status);
    ck_assert_str_eq(outputs_of(whole, runs[_i].arguments), runs[_i].outputs);
    expect_same_runs(whole, &first, &second);
    free(first.work);
    free(second.work);
    dx_program_free(whole);
    dx_program_free(stripped);
}
END_TEST

START_TEST(the_file_has_every_table_and_opcode)
{
    dx_program *program = load_fixture(TEST_DATA "/format-1/steps.dxp");
    uint32_t opcodes = 0;

    for (int i = 0; i < DX_TABLES_OF_VERSION_1; i++)
        ck_assert_uint_gt(program->image.tables[i].count, 0);
    for (uint32_t i = 0; i < program->image.steps.count; i++)
        opcodes |= UINT32_C(1) << program->image.steps.items[i].opcode;
    ck_assert_uint_eq(opcodes, (UINT32_C(2) << 28) - 2);
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_version_1_file_still_runs, 0, COUNT(runs));
    tcase_add_test(tests, the_file_has_every_table_and_opcode);
}
