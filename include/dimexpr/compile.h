/* From a scope to a program, to C, or to `.dx` source. Failures are as in scope.h. */
#ifndef DIMEXPR_COMPILE_H
#define DIMEXPR_COMPILE_H

#include <dimexpr/program.h>
#include <dimexpr/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Compiles the scope's guards, pruned, and its outputs, simplified. The caller
 * frees the program, which outlives the scope and the context. The scope stays
 * usable. NULL on failure.
 */
DX_API dx_program *dx_compile(dx_scope *scope);

/**
 * Compiles and runs `e` and the guards, where the scope binds all that they use, and
 * returns a constant or a list of constants. DX_ERROR_NAME names what is not bound.
 * Of the facts, only one such as `in0.d1 == 3` binds, since an axis has no other way
 * without a rank. For a value that follows from the others, call dx_simplify.
 */
DX_API dx_expr dx_evaluate(dx_scope *scope, dx_expr e);

/**
 * Writes what dx_compile would compile as `.dx` source, like `snprintf`. 0 on
 * failure, as where simplifying the guards shows that nothing can pass them.
 */
DX_API size_t dx_print_scope(dx_scope *scope, char *buffer, size_t capacity);

/**
 * Writes a program as one C11 function with no dependency, like `snprintf`.
 * Returns 0 on failure, as for a `function_name` that is no C identifier.
 */
DX_API size_t dx_emit_c(const dx_program *program, dx_text function_name, char *buffer,
                        size_t capacity, dx_error *error);

#ifdef __cplusplus
}
#endif

#endif
