/* Saving and loading, and bytes that are not as they were saved. */
#include <stdlib.h>

#include "runtime/image.h"
#include "support/images.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/suite.h"

/* It has a record in every table. */
static const char source[] = "input x: [batch, 2*half, 3]\n"
                             "input any\n"
                             "param signed k\n"
                             "require 1 <= batch <= 64, \"limits\"\n"
                             "guard half != 7\n"
                             "output q = reshape(any, [batch, -1])\n"
                             "output r = [half % k, any.shape[-1] - any.rank]\n"
                             "output s = half > k or batch == 2\n"
                             "output t = any\n";

static unsigned char *sample_bytes(size_t *size)
{
    dx_program *program = compiled_from(source);
    unsigned char *bytes = saved_bytes(program, 0, size);

    dx_program_free(program);
    return bytes;
}

/* Loads from a block of just that size, so that a sanitizer sees a read past its end. */
static dx_error refusal_of(const unsigned char *bytes, size_t size)
{
    unsigned char *copy = memcpy(malloc(size + (size == 0)), bytes, size);
    dx_error error = {.code = DX_OK};

    dx_program_free(dx_program_load(copy, size, NULL, &error));
    free(copy);
    return error;
}

START_TEST(a_loaded_program_saves_the_same_bytes)
{
    size_t size, size_again;
    unsigned char *bytes = sample_bytes(&size);
    dx_program *loaded = dx_program_load(bytes, size, NULL, NULL);
    unsigned char *again = saved_bytes(loaded, 0, &size_again);

    ck_assert(dx_is_program(bytes, size));
    ck_assert_uint_eq(size_again, size);
    ck_assert_mem_eq(bytes, again, size);
    ck_assert_uint_lt(dx_program_save(loaded, DX_SAVE_STRIPPED, NULL, 0), size);
    ck_assert_uint_eq(dx_program_save(loaded, DX_SAVE_STRIPPED << 1, NULL, 0), 0);

    memset(bytes, 0, size);
    ck_assert_str_eq(outputs_of(loaded, "[2, 10, 3] [4, 6] 3"), "[2, 12]; [2, 4]; true; [4, 6]");
    ck_assert_uint_eq(dx_program_save(loaded, 0, bytes, size - 1), size);
    ck_assert_uint_eq(bytes[0], 0);
    dx_program_free(loaded);
    free(bytes);
    free(again);
}
END_TEST

static const struct {
    const char *arguments, *message;
} stripped_messages[] = {
    {"[70, 10, 3] [4] 3", "guard 0 does not hold: the values are 70 and 64"},
    {"[2, 9, 3] [4] 3", "axis 1 of input `x` has size 9, but must have size 8"},
    {"[2, 10, 3] [4] 0", "division by zero: 5 % 0"},
};

START_TEST(a_stripped_program_keeps_names_and_numbers)
{
    dx_program *program = compiled_from(source), *stripped = reloaded(program, DX_SAVE_STRIPPED);

    ck_assert_str_eq(outputs_of(stripped, stripped_messages[_i].arguments),
                     stripped_messages[_i].message);
    dx_program_free(program);
    dx_program_free(stripped);
}
END_TEST

START_TEST(other_bytes_are_no_program)
{
    static const char *const others[] = {"", "output x = 1\n", "\xEF\xBB\xBFn",
                                         "\x89PNG\r\n\x1A\n"};

    for (int i = 0; i < COUNT(others); i++) {
        dx_error error = refusal_of((const unsigned char *)others[i], strlen(others[i]));
        ck_assert(!dx_is_program(others[i], strlen(others[i])));
        ck_assert_int_eq(error.code, DX_ERROR_FORMAT);
        ck_assert_str_eq(error.message, "this is not a compiled dimexpr program");
    }
    ck_assert_ptr_null(dx_program_load(NULL, 0, NULL, NULL));
}
END_TEST

START_TEST(a_file_of_another_length_is_refused)
{
    size_t size;
    unsigned char *bytes = sample_bytes(&size);
    unsigned char *longer = memcpy(calloc(DX_MAX_TEXT + 1, 1), bytes, size);

    for (size_t length = 1; length < size; length++) {
        dx_error error = refusal_of(bytes, length);
        ck_assert(error.code == DX_ERROR_FORMAT && strstr(error.message, "truncated"));
    }
    ck_assert_ptr_nonnull(strstr(refusal_of(longer, size + 1).message, "ends after"));

    dx_error error;
    ck_assert_ptr_null(dx_program_load(longer, DX_MAX_TEXT + 1, NULL, &error));
    ck_assert(error.code == DX_ERROR_LIMIT && strstr(error.message, "DX_MAX_TEXT"));
    free(bytes);
    free(longer);
}
END_TEST

START_TEST(any_changed_bit_is_refused)
{
    size_t size;
    unsigned char *bytes = sample_bytes(&size);

    for (size_t bit = 0; bit < 8 * size; bit++) {
        bool is_newer = bit > 64 && bit < 96;
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        if (refusal_of(bytes, size).code != (is_newer ? DX_ERROR_VERSION : DX_ERROR_FORMAT))
            ck_abort_msg("bit %zu gave \"%s\"", bit, refusal_of(bytes, size).message);
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
    bytes[8] = 3;
    ck_assert_ptr_nonnull(strstr(refusal_of(bytes, size).message, "version 3, which is newer"));
    free(bytes);
}
END_TEST

START_TEST(the_checksum_is_the_usual_crc32)
{
    char bytes[] = "................123456789";

    dx_seal(bytes, strlen(bytes));
    ck_assert_mem_eq(bytes + 12, "\x26\x39\xF4\xCB", 4);
}
END_TEST

/* Each is step 2 of a program with two parameters, an input of rank 1, one that is ignored, and
 * the steps `r3 = 5` and `r4 = r0 < r1`. */
static const struct {
    dx_image_step step;
    const char *fault;
} bad_steps[] = {
    {{0, {0}}, "the opcode 0 is not allowed there"},
    {{DX_OPCODE_LIMIT, {0}}, "the opcode 128 is not allowed there"},
    {{DX_OP_ADD, {0, 5}}, "the register 5 is not below 5"},
    {{DX_OP_NEG, {UINT32_MAX}}, "the register 4294967295 is not below 5"},
    {{DX_OP_NEG, {0, 1}}, "the unused operand 1 is not below 1"},
    {{DX_OP_AND, {4, 3}}, "the register 3 is no condition"},
    {{DX_OP_NOT, {0}}, "the register 0 is no condition"},
    {{DX_OP_SELECT, {2, 0, 1}}, "the register 2 is no condition"},
    {{DX_OP_RANK, {2}}, "the input 2 is not below 2"},
    {{DX_OP_NUMEL, {1}}, "the input 1 is not allowed there"},
    {{DX_OP_LAST_AXIS, {0, 0}}, "the axis 0 is not allowed there"},
    {{DX_OP_LAST_AXIS, {0, 2}}, "the axis 2 is not allowed there"},
};

START_TEST(the_verifier_names_the_fault)
{
    dx_image_input inputs[] = {{.rule = DX_INPUT_EXACT_RANK, .rank = 1},
                               {.rule = DX_INPUT_IGNORED}};
    dx_image_step step = bad_steps[_i].step;
    const char *start = "the compiled program is damaged: in step 2, ";
    image_builder builder;

    begin_image(&builder, 2);
    builder.image.inputs.items = inputs;
    builder.image.inputs.count = COUNT(inputs);
    add_image_constant(&builder, 5);
    add_image_step(&builder, DX_OP_LT, 0, 1, 0);
    add_image_step(&builder, step.opcode, step.operands[0], step.operands[1], step.operands[2]);
    ck_assert(!dx_verify(&builder.image, DX_FORMAT_VERSION, &builder.arena, &builder.error));
    ck_assert_mem_eq(builder.error.message, start, strlen(start));
    ck_assert_str_eq(builder.error.message + strlen(start), bad_steps[_i].fault);
    dx_arena_free(&builder.arena);
}
END_TEST

/* Changes a few words or bytes after the counts, mostly to values that might be valid. */
static void mutate(unsigned char *bytes, size_t size, uint64_t *state)
{
    for (int64_t count = random_between(state, 1, 3); count > 0; count--) {
        size_t at = (size_t)random_between(state, 64, (int64_t)size - 4);
        int64_t luck = random_between(state, 0, 9);
        if (luck == 0)
            memset(bytes + at / 4 * 4, 0xFF, 4);
        else if (luck == 1)
            bytes[at] = (unsigned char)"{}i90\n"[random_between(state, 0, 6)];
        else
            bytes[at / 4 * 4] = (unsigned char)random_between(state, 0, luck < 6 ? 4 : 70);
    }
    dx_seal(bytes, size);
}

/* Nothing may depend on what working memory held, and a sanitizer sees the rest. */
static void run_mutant(const dx_program *program, const program_arguments *arguments)
{
    program_run run = run_program_on(program, arguments);
    program_run again = {.work = calloc(dx_work_count(program), sizeof(int64_t))};
    dx_dims inputs[MOST_ARGUMENTS];

    view_inputs(arguments, inputs);
    again.status =
        dx_run(program, inputs, arguments->input_count, arguments->parameters,
               arguments->parameter_count, again.work, dx_work_count(program), &again.error);
    expect_same_runs(program, &run, &again);
    if (strchr(run.error.message, '\n') || strcmp(run.error.message, again.error.message) != 0)
        ck_abort_msg("the message is \"%s\"", run.error.message);
    free(run.work);
    free(again.work);
}

START_TEST(a_file_that_verifies_runs_safely)
{
    static const char *const tries[] = {"[2, 10, 3] [4, 6] 3", "[70, 10, 3] [4] 3",
                                        "[3, 10, 3] [4] 0", "[2, 9, 3] [1, 1] -1"};
    size_t size, loaded = 0, refused = 0;
    unsigned char *bytes = sample_bytes(&size), *mutant = malloc(size);
    uint64_t state = 3;

    for (int i = 0; i < 20000; i++) {
        mutate(memcpy(mutant, bytes, size), size, &state);
        dx_error error;
        dx_program *program = dx_program_load(mutant, size, NULL, &error);
        loaded += program != NULL;
        refused += !program && error.code == DX_ERROR_FORMAT;
        for (int k = 0; program && k <= COUNT(tries); k++) {
            program_arguments arguments =
                k < COUNT(tries) ? arguments_from(tries[k]) : random_arguments(program, &state);
            run_mutant(program, &arguments);
        }
        dx_program_free(program);
    }
    ck_assert(loaded > 2000 && refused > 2000 && loaded + refused == 20000);
    free(bytes);
    free(mutant);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loaded_program_saves_the_same_bytes);
    tcase_add_loop_test(tests, a_stripped_program_keeps_names_and_numbers, 0,
                        COUNT(stripped_messages));
    tcase_add_test(tests, other_bytes_are_no_program);
    tcase_add_test(tests, a_file_of_another_length_is_refused);
    tcase_add_test(tests, any_changed_bit_is_refused);
    tcase_add_test(tests, the_checksum_is_the_usual_crc32);
    tcase_add_loop_test(tests, the_verifier_names_the_fault, 0, COUNT(bad_steps));
    tcase_add_test(tests, a_file_that_verifies_runs_safely);
}
