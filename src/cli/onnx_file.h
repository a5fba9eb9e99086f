/* An ONNX model where a command takes a program. What fails has complained. */
#ifndef DX_CLI_ONNX_FILE_H
#define DX_CLI_ONNX_FILE_H

#include "model_plan.h"
#include "options.h"

typedef struct onnx_file onnx_file;

/* By its first bytes, or else by its name, so that a damaged model is reported as one. */
bool is_onnx_file(const char *path, dx_text contents);

/* Infers the model's shapes and prints its warnings, after folding it if the command is that. It
 * takes over what read_file gave, and leaves `contents` empty. NULL on failure. */
onnx_file *open_onnx_file(const options *given, buffer *contents);
void close_onnx_file(onnx_file *file);

/* Reads the --given clauses, and makes the model's plan its outputs. It does not complain. */
bool plan_onnx_file(const options *given, onnx_file *file, dx_text clauses, dx_error *error);

/* Numbers come after the plan is made, so that every command speaks of the same plan. */
bool fix_sizes_of_plan(const options *given, onnx_file *file);

model_plan plan_of_onnx(const onnx_file *file);

/* A new scope in a new context, as open_scope gives, that holds the model. */
dx_scope *scope_of_onnx(const onnx_file *file, dx_context **cx);

/* A comment for each operator or loop whose requirements are missing. `file` may be NULL. */
void append_unchecked(buffer *text, const onnx_file *file);

/* For --emit onnx and fold. */
bool write_onnx_file(const options *given, const onnx_file *file);

#endif
