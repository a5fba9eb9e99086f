/* The note that follows a refused run. */
#ifndef DX_CLI_NEAREST_H
#define DX_CLI_NEAREST_H

#include "program_file.h"

/* What a run was given. A parameter that is not set has no value. */
typedef struct run_values {
    const dx_dims *inputs;
    const int64_t *parameters;
    const bool *is_set;
} run_values;

/* Notes the nearest sizes that fit, below and above those that do not. Where it finds none, it says
 * nothing. The file is not a compiled one. */
void note_nearest_sizes(const program_file *file, const dx_program *program, run_values run);

#endif
