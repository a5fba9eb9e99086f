/*
 * The sizes that the user fixed or gave, for a command that leaves the others symbolic: --in, --set
 * and --given. `run` fixes none, since it hands them to the compiled program. What returns false
 * has complained.
 */
#ifndef DX_CLI_FIXED_SIZES_H
#define DX_CLI_FIXED_SIZES_H

#include <dimexpr/onnx.h>

#include "options.h"

/* Whether the command is such a one, and was given any. */
bool fixes_sizes(const options *given);

/* Reads `.dx` source, which ends with the --given clauses. An error in it is left pending. */
bool read_source_with_sizes(const options *given, dx_scope *scope, dx_text source);

/* --set, and each --in that has only numbers. */
bool fix_sizes_of_scope(const options *given, dx_scope *scope);

/* A model's `batch@past` is held to `batch` only in a branch. Unless it has a value of its own,
 * this gives it that of `batch`, as a run does. A failure is left pending. */
void tie_branch_axes(const options *given, dx_scope *scope);

/* Before dx_onnx_infer, and after it. A plan is made for all sizes, so for one these take only the
 * inputs that are declared anew. Only a build with dimexpr::onnx has these. */
bool fix_sizes_of_model(const options *given, dx_onnx_model *model, dx_scope *scope);
bool check_sizes_of_model(const options *given, const dx_onnx_model *model, dx_scope *scope);

#endif
