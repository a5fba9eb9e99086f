/* From text to expressions, scopes and programs. Failures on a scope are as in scope.h. */
#ifndef DIMEXPR_PARSE_H
#define DIMEXPR_PARSE_H

#include <dimexpr/program.h>
#include <dimexpr/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The short way: compiles a query to a program with one output, or a `.dx` text
 * to a program with its outputs. The caller frees it. NULL on failure.
 */
DX_API dx_program *dx_compile_text(dx_text text, const dx_allocator *allocator, dx_error *error);

/**
 * Parses an expression, as written. `let` lines may come before it, as
 * dx_print_shared writes them. Its `given` clauses, and the guards of its shape
 * functions, go into the scope, and so do its names, as parameters. Only a list
 * by itself leaves its names new, so that it can be dx_add_input's signature.
 * There, and for dx_reshape's target, write a hole as `?`.
 */
DX_API dx_expr dx_parse(dx_scope *scope, dx_text text);

/**
 * dx_parse with no scope, as for what dx_print wrote. DX_ERROR_SYNTAX if the expression would not
 * say all that the text does: a fact, a guard, a value, a rank, a sign or an input's name.
 */
DX_API dx_expr dx_parse_alone(dx_context *cx, dx_text text);

/** Adds the statements of a `.dx` text to the scope, whose names the text may use. */
DX_API dx_status dx_parse_statements(dx_scope *scope, dx_text text);

/**
 * The same, but each of `inputs`, which is a dx_input or the symbol of an input's name, is declared
 * with the signature at its place, as for dx_add_input, and not with the text's. A name of the old
 * signature that no other input has then stands for the new axis in its place.
 */
DX_API dx_status dx_parse_redeclaring(dx_scope *scope, dx_text text, const dx_expr *inputs,
                                      const dx_expr *signatures, size_t count);

/**
 * Writes an error as a compiler does, like `snprintf`: `file_name`, line and
 * column, the message, and the line of `source` with the span underlined.
 * Either text may be empty. Every line ends in a newline; a long line is cut
 * around the span, and control characters are replaced.
 */
DX_API size_t dx_print_error(const dx_error *error, dx_text file_name, dx_text source, char *buffer,
                             size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
