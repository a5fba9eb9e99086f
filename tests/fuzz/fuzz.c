#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/random.h"

enum { MEMORY_LIMIT = 32 << 20, SMALL_TRIALS = 9, TRIALS = 12, MOST_AXES = 4, MOST_PORTS = 64 };

void fail_at(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

void *allocate(size_t size)
{
    void *block = malloc(size > 0 ? size : 1);

    EXPECT(block);
    return block;
}

dx_context *new_context(void)
{
    dx_context *cx = dx_context_new(NULL);

    EXPECT(cx);
    dx_set_memory_limit(cx, MEMORY_LIMIT);
    return cx;
}

static void expect_message(const dx_error *error)
{
    EXPECT(error->code != DX_OK);
    EXPECT(error->message[0] != '\0' && memchr(error->message, '\0', sizeof error->message));
    EXPECT(!strchr(error->message, '\n'));
}

void expect_sound_error(const dx_error *error, dx_text source)
{
    char shown[256];

    expect_message(error);
    EXPECT(error->span.line == 0 || error->span.offset + error->span.length <= source.length);
    EXPECT(dx_print_error(error, dx_string("input"), source, shown, sizeof shown) > 0);
}

dx_status take_outcome(dx_context *cx, bool has_failed, dx_text source)
{
    dx_error error;
    dx_status status = dx_take_error(cx, &error);

    EXPECT(has_failed == (status != DX_OK));
    if (has_failed)
        expect_sound_error(&error, source);
    return status;
}

typedef struct arguments {
    int64_t sizes[MOST_PORTS][DX_MAX_RANK], parameters[MOST_PORTS];
    dx_dims inputs[MOST_PORTS];
    size_t input_count, parameter_count;
} arguments;

/* The first trials give every size one value, since that passes most guards. */
static int64_t size_for(int trial, uint64_t *random)
{
    static const int64_t sizes[] = {1, 2, 0, 12, 3, 8, 768, -1, INT64_MAX, INT64_MIN, 4294967296};
    int64_t last = trial < SMALL_TRIALS ? 6 : (int64_t)(sizeof sizes / sizeof sizes[0]) - 1;

    return sizes[trial < 4 ? trial : random_between(random, 0, last)];
}

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

static void choose_arguments(arguments *chosen, const dx_program *program, int trial)
{
    uint64_t random = (uint64_t)trial;

    chosen->input_count = at_most(dx_input_count(program), MOST_PORTS);
    chosen->parameter_count = at_most(dx_parameter_count(program), MOST_PORTS);
    for (size_t i = 0; i < chosen->input_count; i++) {
        int32_t declared = dx_input_port(program, i).rank;
        size_t rank = (size_t)(declared < 0 ? random_between(&random, 0, MOST_AXES) : declared);

        EXPECT(rank <= DX_MAX_RANK);
        for (size_t axis = 0; axis < rank; axis++)
            chosen->sizes[i][axis] = size_for(trial, &random);
        chosen->inputs[i] = (dx_dims){chosen->sizes[i], rank};
    }
    for (size_t i = 0; i < chosen->parameter_count; i++)
        chosen->parameters[i] = size_for(trial, &random);
}

/* Fills the working memory with `litter` first, which no output may depend on. */
static dx_status run(const dx_program *program, const arguments *given, int litter, int64_t *work)
{
    size_t words = dx_work_count(program);
    dx_error error;

    memset(work, litter, words * sizeof *work);
    dx_status accepted = dx_accepts(program, given->inputs, given->input_count, given->parameters,
                                    given->parameter_count, work, words);
    memset(work, litter, words * sizeof *work);
    dx_status status = dx_run(program, given->inputs, given->input_count, given->parameters,
                              given->parameter_count, work, words, &error);
    EXPECT(accepted == DX_OK || status != DX_OK);
    if (status != DX_OK) {
        EXPECT(error.code == status);
        expect_message(&error);
    }
    return status;
}

static bool is_same_output(const dx_program *a, const int64_t *a_work, const dx_program *b,
                           const int64_t *b_work, size_t index)
{
    if (dx_output_port(a, index).type == DX_TYPE_LIST)
        return dx_dims_equal(dx_output_dims(a, a_work, index), dx_output_dims(b, b_work, index));
    return dx_output_value(a, a_work, index) == dx_output_value(b, b_work, index);
}

void expect_same_outputs(const dx_program *program, const dx_program *other)
{
    int64_t *work = allocate(dx_work_count(program) * sizeof *work);
    int64_t *other_work = allocate(dx_work_count(other) * sizeof *other_work);
    arguments given;

    EXPECT(dx_output_count(program) == dx_output_count(other));
    for (int trial = 0; trial < TRIALS; trial++) {
        choose_arguments(&given, program, trial);
        if (run(program, &given, 0x55, work) != DX_OK)
            continue;
        dx_status status = run(other, &given, 0xAA, other_work);
        EXPECT(status == DX_OK || status == DX_ERROR_OVERFLOW);
        for (size_t i = 0; status == DX_OK && i < dx_output_count(program); i++)
            EXPECT(is_same_output(program, work, other, other_work, i));
    }
    free(work);
    free(other_work);
}

/* Whatever the program's tables hold, this stays inside `sizes`, and gives the declared rank. */
static void leave_out_an_input(const dx_program *program, const arguments *given, int trial,
                               int64_t *sizes)
{
    dx_named_value value = {dx_axis_name(program, 0), trial};
    size_t index = (size_t)trial % MOST_PORTS;
    dx_dims inputs[MOST_PORTS];
    dx_error error;

    if (index >= given->input_count)
        return;
    memcpy(inputs, given->inputs, given->input_count * sizeof *inputs);
    inputs[index] = (dx_dims){NULL, DX_LEFT_OUT};
    if (dx_complete_inputs(program, inputs, given->input_count, &value, value.name.length > 0,
                           sizes, dx_work_count(program), &error) != DX_OK)
        expect_message(&error);
    else if (dx_input_port(program, index).is_read)
        EXPECT(inputs[index].rank == (size_t)dx_input_port(program, index).rank);
}

/* Where a run succeeds some data passes, so a run without the data must agree with it. */
static void expect_same_without_data(const dx_program *program)
{
    size_t words = dx_work_count(program);
    int64_t *work = allocate(words * sizeof *work), *partial = allocate(words * sizeof *partial);
    arguments given;

    for (int trial = 0; trial < TRIALS; trial++) {
        choose_arguments(&given, program, trial);
        leave_out_an_input(program, &given, trial, partial);
        if (run(program, &given, 0x55, work) != DX_OK)
            continue;
        EXPECT(dx_run_partial(program, given.inputs, given.input_count, given.parameters, NULL,
                              given.parameter_count, partial, words, NULL) == DX_OK);
        for (size_t i = 0; i < dx_output_count(program); i++)
            EXPECT(!dx_output_is_known(program, partial, i, 0) ||
                   dx_output_value(program, partial, i) == dx_output_value(program, work, i));
    }
    free(work);
    free(partial);
}

static void expect_round_trip(const dx_program *program, unsigned flags)
{
    size_t size = dx_program_save(program, flags, NULL, 0);
    char *bytes = allocate(size), *again = allocate(size);

    EXPECT(dx_program_save(program, flags, bytes, size) == size);
    dx_program *loaded = dx_program_load(bytes, size, NULL, NULL);
    EXPECT(loaded);
    EXPECT(dx_program_save(loaded, flags, again, size) == size && memcmp(bytes, again, size) == 0);
    free(bytes);
    free(again);
    expect_same_outputs(program, loaded);
    dx_program_free(loaded);
}

void exercise(const dx_program *program)
{
    char start[512];

    expect_round_trip(program, 0);
    expect_round_trip(program, DX_SAVE_STRIPPED);
    expect_same_without_data(program);
    EXPECT(dx_emit_c(program, dx_string("shapes"), start, sizeof start, NULL) > 0);
}
