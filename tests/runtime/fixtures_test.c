/* A file of each format version. Every later release must open them, so never write them again. */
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

typedef struct stored_run {
    const char *arguments;
    dx_status status;
    const char *outputs;
} stored_run;

static const stored_run runs_of_version_1[] = {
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

static const stored_run runs_of_version_2[] = {
    {"[4, 5, 6] [4, 5, 3] [4, 5] -7 90 2", DX_OK,
     "[-56, -1, 88, -5, -93]; [1, 630, 9, 128]; [6, 7]; [-5, -6, -7, -6]; [90, 63, 94]; "
     "[899, 899, 40, 133]; [5, 9, 4, 4]; true; [4, 5, 2, 3]; [90]; [2, 4]; [4, 5]"},
    {"[2] [3] [7, 2, 9] 12 39 39", DX_OK,
     "[24, 6, 4, 47, 43]; [3, 156, 6, 64]; [5, 6]; [8, 13, 11, 11]; [38, 27, 62]; "
     "[389, 389, 50, 110]; [18, 18, 9, 2]; false; [2, 1]; [9, 2, 7]; [39, 7]; [7, 2, 9]"},
    {"[4, 6] [5, 3] [1] 1 1 1", DX_ERROR_SHAPE,
     "input `y` is [5, 3], but must have the axes x[:-1], where `x` is [4, 6]"},
    {"[4, 6] [4, 2] [1] 1 1 1", DX_ERROR_SHAPE,
     "axis 1 of input `y` has size 2, but must have size 3"},
    {"[6] [3] [1] 1 0 0", DX_ERROR_DOMAIN, "floor(log2(0)) needs a positive number"},
    {"[6] [3] [1] 1 1 2", DX_ERROR_REQUIREMENT, "found <= n does not hold: the sides are 2 and 1"},
};

static void expect_stored_run(const char *path, const char *stripped_path, stored_run run)
{
    dx_program *whole = load_fixture(path), *stripped = load_fixture(stripped_path);
    program_arguments arguments = arguments_from(run.arguments);
    program_run first = run_program_on(whole, &arguments);
    program_run second = run_program_on(stripped, &arguments);

    ck_assert_int_eq(first.status, run.status);
    ck_assert_str_eq(outputs_of(whole, run.arguments), run.outputs);
    expect_same_runs(whole, &first, &second);
    free(first.work);
    free(second.work);
    dx_program_free(whole);
    dx_program_free(stripped);
}

START_TEST(a_version_1_file_still_runs)
{
    expect_stored_run(TEST_DATA "/format-1/steps.dxp", TEST_DATA "/format-1/steps-stripped.dxp",
                      runs_of_version_1[_i]);
}
END_TEST

START_TEST(a_version_2_file_still_runs)
{
    expect_stored_run(TEST_DATA "/format-2/steps.dxp", TEST_DATA "/format-2/steps-stripped.dxp",
                      runs_of_version_2[_i]);
}
END_TEST

START_TEST(a_version_2_file_still_runs_before_its_data)
{
    dx_program *program = load_fixture(TEST_DATA "/format-2/steps.dxp");
    program_arguments arguments = arguments_from(runs_of_version_2[0].arguments);
    dx_dims inputs[MOST_ARGUMENTS];
    int64_t work[1024];
    size_t index;

    view_inputs(&arguments, inputs);
    ck_assert_int_eq(
        dx_run_partial(program, inputs, 3, arguments.parameters, NULL, 3, work, COUNT(work), NULL),
        DX_OK);
    ck_assert(dx_find_output(program, dx_string("kept"), &index));
    dx_dims kept = dx_output_dims(program, work, index);
    ck_assert(kept.rank == 2 && kept.dims[0] == DX_DYNAMIC && kept.dims[1] == 4);
    dx_program_free(program);
}
END_TEST

static const struct {
    const char *path;
    int table_count;
} files[] = {{TEST_DATA "/format-1/steps.dxp", DX_TABLES_OF_VERSION_1},
             {TEST_DATA "/format-2/steps.dxp", DX_TABLE_COUNT}};

START_TEST(a_file_has_every_table_and_new_opcode_of_its_version)
{
    dx_program *program = load_fixture(files[_i].path);
    bool has_opcode[DX_OPCODE_LIMIT] = {false};

    for (int i = 0; i < files[_i].table_count; i++)
        ck_assert_uint_gt(program->image.tables[i].count, 0);
    for (uint32_t i = 0; i < program->image.steps.count; i++)
        has_opcode[program->image.steps.items[i].opcode] = true;
    for (uint32_t opcode = 0; opcode < DX_OPCODE_LIMIT; opcode++)
        ck_assert_msg(has_opcode[opcode] || dx_opcode_version(opcode) != (uint32_t)_i + 1,
                      "opcode %u is missing", (unsigned)opcode);
    dx_program_free(program);
}
END_TEST

static const struct {
    const char *source;
    int version;
} sources[] = {
    {"floor(n * 1.5) + CeilToInt(IntTrueDiv(n, 3))", 1},
    {"(n + 15) & -16 == n >> 2", 1},
    {"input x: [a, b, c]\noutput y = [*x[::-1], prod(x[1:]), max(x)]", 1},
    {"[x.shape[-1], len(x), prod(x)]", 1},
    {"[a, 1] if a > 4 else [a, 2]", 1},
    {"floor(n * 0.7)", 2},
    {"isqrt(n)", 2},
    {"x[1:]", 2},
    {"sum(x)", 2},
    {"[a] if a > 4 else [a, 2]", 2},
    {"input x: [..., 3, 4]\noutput y = 1", 2},
};

START_TEST(a_program_has_the_earliest_version_that_holds_it)
{
    dx_program *program = compiled_from(sources[_i].source);
    size_t size;
    unsigned char *bytes = saved_bytes(program, 0, &size);

    ck_assert_int_eq(bytes[8], sources[_i].version);
    free(bytes);
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_version_1_file_still_runs, 0, COUNT(runs_of_version_1));
    tcase_add_loop_test(tests, a_version_2_file_still_runs, 0, COUNT(runs_of_version_2));
    tcase_add_test(tests, a_version_2_file_still_runs_before_its_data);
    tcase_add_loop_test(tests, a_file_has_every_table_and_new_opcode_of_its_version, 0,
                        COUNT(files));
    tcase_add_loop_test(tests, a_program_has_the_earliest_version_that_holds_it, 0, COUNT(sources));
}
