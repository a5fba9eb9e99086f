/* The file that a command names, as a scope or as a program. What fails has complained. */
#ifndef DX_CLI_PROGRAM_FILE_H
#define DX_CLI_PROGRAM_FILE_H

#include "onnx_file.h"

/* The owner closes it, however opening it went. */
typedef struct program_file {
    const options *given;
    buffer contents; /* the file's own `length` bytes, then any --given clauses */
    size_t length;
    bool is_compiled;
    onnx_file *model; /* NULL unless it is an ONNX model, which then has no bytes of its own */
} program_file;

bool open_program_file(program_file *file, const options *given);

/* The same for a command that cannot read a compiled program. */
bool open_source_file(program_file *file, const options *given);

void close_program_file(program_file *file);

/* Returns false. */
bool report_in_file(const program_file *file, dx_error *error);

/* Of a file that is not compiled: as open_scope, with the sizes that the options fix. NULL if those
 * are wrong. Any other failure is left pending, with no complaint. */
dx_scope *scope_of(const program_file *file, dx_context **cx);

/* The caller frees it. NULL on failure. */
dx_program *program_of(const program_file *file);

typedef bool program_user(const options *given, const program_file *file,
                          const dx_program *program);

/* Opens the command's file as a program, and uses it. Returns the exit status. */
int with_program(const options *given, program_user *use);

#endif
