/* Making, running and comparing programs in tests. A call that cannot do its job fails the test. */
#ifndef TESTS_SUPPORT_PROGRAMS_H
#define TESTS_SUPPORT_PROGRAMS_H

#include <dimexpr/program.h>

enum { MOST_ARGUMENTS = 8 };

typedef struct program_arguments {
    size_t input_count, parameter_count;
    size_t ranks[MOST_ARGUMENTS];
    int64_t sizes[MOST_ARGUMENTS][DX_MAX_RANK + 1];
    int64_t parameters[MOST_ARGUMENTS];
} program_arguments;

/* From such as "[3, 4] [] 7": each list is an input, and each other number a parameter. */
program_arguments arguments_from(const char *text);

/* Mostly of the ranks and signs that the program wants, and often near the ends of int64_t. */
program_arguments random_arguments(const dx_program *program, uint64_t *state);

/* Points `inputs`, which has room for MOST_ARGUMENTS, at the sizes. */
void view_inputs(const program_arguments *arguments, dx_dims *inputs);

/* How a run ended. The caller frees `work`, which is exactly as large as the program asks. */
typedef struct program_run {
    dx_status status;
    dx_error error;
    int64_t *work;
} program_run;

program_run run_program_on(const dx_program *program, const program_arguments *arguments);
dx_status accepts_arguments(const dx_program *program, const program_arguments *arguments);

/* The outputs, as in "6; [1, 2]", or else the error's message. It lasts until the next call. */
const char *outputs_of(const dx_program *program, const char *arguments);

/* Both runs have the same outputs, or the same code and numbers. */
void expect_same_runs(const dx_program *program, const program_run *a, const program_run *b);

/* The caller frees each of these. */
dx_program *compiled_from(const char *text);
unsigned char *saved_bytes(const dx_program *program, unsigned flags, size_t *size);
dx_program *reloaded(const dx_program *program, unsigned flags);
char *contents_of(const char *path, size_t *size);

#endif
