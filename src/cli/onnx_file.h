/* An ONNX model where a command takes a program. What fails has complained. */
#ifndef DX_CLI_ONNX_FILE_H
#define DX_CLI_ONNX_FILE_H

#include "options.h"

typedef struct onnx_file onnx_file;

/* By its first bytes, or else by its name, so that a damaged model is reported as one. */
bool is_onnx_file(const char *path, dx_text contents);

/* Infers the model's shapes and prints its warnings, after folding it if the command is that. It
 * takes over what read_file gave, and leaves `contents` empty. NULL on failure. */
onnx_file *open_onnx_file(const options *given, buffer *contents);
void close_onnx_file(onnx_file *file);

/* A new scope in a new context, as open_scope gives, that holds the model. */
dx_scope *scope_of_onnx(const onnx_file *file, dx_context **cx);

/* A comment for each operator or loop whose requirements are missing. `file` may be NULL. */
void append_unchecked(buffer *text, const onnx_file *file);

/* For --emit onnx and fold. */
bool write_onnx_file(const options *given, const onnx_file *file);

#endif
