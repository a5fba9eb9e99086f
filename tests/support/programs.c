#include "support/programs.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include <dimexpr/parse.h>

#include "base/writer.h"
#include "support/images.h"
#include "support/random.h"

program_arguments arguments_from(const char *text)
{
    program_arguments arguments = {0};
    bool is_in_list = false;

    while (*text) {
        char *end;
        int64_t value = strtoll(text, &end, 10);
        size_t input = arguments.input_count;
        if (end == text) {
            is_in_list = *text == '[' || (is_in_list && *text != ']');
            arguments.input_count += *text++ == ']';
            continue;
        }
        if (is_in_list)
            arguments.sizes[input][arguments.ranks[input]++] = value;
        else
            arguments.parameters[arguments.parameter_count++] = value;
        text = end;
    }
    return arguments;
}

static int64_t random_size(uint64_t *state)
{
    int64_t value = random_operand(state);
    return value < 0 && random_between(state, 0, 99) > 0 ? -(value + 1) : value;
}

program_arguments random_arguments(const dx_program *program, uint64_t *state)
{
    program_arguments arguments = {.input_count = dx_input_count(program),
                                   .parameter_count = dx_parameter_count(program)};

    ck_assert(arguments.input_count <= MOST_ARGUMENTS &&
              arguments.parameter_count <= MOST_ARGUMENTS);
    for (size_t i = 0; i < arguments.input_count; i++) {
        int64_t rank = dx_input_port(program, i).rank, luck = random_between(state, 0, 99);
        if (luck == 0)
            rank = random_between(state, DX_MAX_RANK, DX_MAX_RANK + 1);
        else if (luck == 1 || rank == DX_DYNAMIC)
            rank = random_between(state, 0, 7);
        for (; arguments.ranks[i] < (size_t)rank; arguments.ranks[i]++)
            arguments.sizes[i][arguments.ranks[i]] = random_size(state);
    }
    for (size_t i = 0; i < arguments.parameter_count; i++)
        arguments.parameters[i] =
            dx_parameter_port(program, i).is_signed ? random_operand(state) : random_size(state);
    return arguments;
}

/* Filled with a pattern, so that a word that was never written does not pass for 0. */
static int64_t *new_work(const dx_program *program)
{
    size_t size = dx_work_count(program) * sizeof(int64_t);
    return memset(malloc(size + (size == 0)), 0xA5, size);
}

void view_inputs(const program_arguments *arguments, dx_dims *inputs)
{
    for (size_t i = 0; i < arguments->input_count; i++)
        inputs[i] = (dx_dims){arguments->sizes[i], arguments->ranks[i]};
}

program_run run_program_on(const dx_program *program, const program_arguments *arguments)
{
    program_run run = {.work = new_work(program)};
    dx_dims inputs[MOST_ARGUMENTS];

    view_inputs(arguments, inputs);
    run.status = dx_run(program, inputs, arguments->input_count, arguments->parameters,
                        arguments->parameter_count, run.work, dx_work_count(program), &run.error);
    if (run.error.code != run.status)
        ck_abort_msg("the status is %d, but the error's code %d", run.status, run.error.code);
    return run;
}

dx_status accepts_arguments(const dx_program *program, const program_arguments *arguments)
{
    int64_t *work = new_work(program);
    dx_dims inputs[MOST_ARGUMENTS];

    view_inputs(arguments, inputs);
    dx_status status = dx_accepts(program, inputs, arguments->input_count, arguments->parameters,
                                  arguments->parameter_count, work, dx_work_count(program));
    free(work);
    return status;
}

const char *outputs_of(const dx_program *program, const char *arguments)
{
    static char text[2 * DX_MAX_MESSAGE];
    dx_writer writer = dx_writer_on(text, sizeof text);
    program_arguments given = arguments_from(arguments);
    program_run run = run_program_on(program, &given);

    dx_write(&writer, run.error.message);
    for (size_t i = 0; run.status == DX_OK && i < dx_output_count(program); i++) {
        dx_type type = dx_output_port(program, i).type;
        dx_write(&writer, i > 0 ? "; " : "");
        if (type == DX_TYPE_LIST)
            dx_write_dims(&writer, dx_output_dims(program, run.work, i));
        else if (type == DX_TYPE_CONDITION)
            dx_write(&writer, dx_output_value(program, run.work, i) ? "true" : "false");
        else
            dx_write_integer(&writer, dx_output_value(program, run.work, i));
    }
    free(run.work);
    return text;
}

/* Check records every assertion that passes, which is too slow for these. */
void expect_same_runs(const dx_program *program, const program_run *a, const program_run *b)
{
    const dx_error *x = &a->error, *y = &b->error;

    if (a->status != b->status || x->guard != y->guard || x->input != y->input ||
        x->axis != y->axis || x->values[0] != y->values[0] || x->values[1] != y->values[1])
        ck_abort_msg("one run gave %d \"%s\", the other %d \"%s\"", a->status, x->message,
                     b->status, y->message);
    for (size_t i = 0; a->status == DX_OK && i < dx_output_count(program); i++) {
        dx_dims first = dx_output_dims(program, a->work, i);
        dx_dims second = dx_output_dims(program, b->work, i);
        if (dx_output_value(program, a->work, i) != dx_output_value(program, b->work, i) ||
            first.rank != second.rank ||
            memcmp(first.dims, second.dims, first.rank * sizeof *first.dims) != 0)
            ck_abort_msg("the runs differ in output %zu", i);
    }
}

dx_program *compiled_from(const char *text)
{
    dx_error error;
    dx_program *program = dx_compile_text(dx_string(text), NULL, &error);

    if (!program)
        ck_abort_msg("cannot compile %.200s: %s", text, error.message);
    return program;
}

unsigned char *saved_bytes(const dx_program *program, unsigned flags, size_t *size)
{
    *size = dx_program_save(program, flags, NULL, 0);
    unsigned char *bytes = malloc(*size);
    if (dx_program_save(program, flags, bytes, *size) != *size)
        ck_abort_msg("saving again gave another size");
    return bytes;
}

dx_program *reloaded(const dx_program *program, unsigned flags)
{
    size_t size;
    dx_error error;
    unsigned char *bytes = saved_bytes(program, flags, &size);
    dx_program *loaded = dx_program_load(bytes, size, NULL, &error);

    free(bytes);
    if (!loaded)
        ck_abort_msg("cannot load what was saved: %s", error.message);
    return loaded;
}

char *contents_of(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");

    ck_assert_msg(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
    *size = (size_t)ftell(file);
    char *contents = calloc(*size + 1, 1);
    rewind(file);
    ck_assert_uint_eq(fread(contents, 1, *size, file), *size);
    fclose(file);
    return contents;
}
