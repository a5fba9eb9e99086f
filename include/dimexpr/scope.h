/*
 * A scope holds what is known about a graph: its inputs, parameters, guards
 * and outputs. An expression means something only with its scope.
 *
 * A call on a scope that fails leaves the scope as it was, and its error for
 * dx_take_error. It still writes a single result: 0, false, unknown, unbounded or empty.
 * While an error is pending, every call that can fail does, except dx_push and
 * dx_pop, so that they stay paired.
 *
 * Asking a question, printing or compiling never changes what a scope says next.
 */
#ifndef DIMEXPR_SCOPE_H
#define DIMEXPR_SCOPE_H

#include <dimexpr/expr.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_scope dx_scope;

/** Makes a scope that knows nothing, which the caller frees. NULL on failure. */
DX_API dx_scope *dx_scope_new(dx_context *cx);

/** Frees a scope, or NULL, before or after its context. */
DX_API void dx_scope_free(dx_scope *scope);

/** The context that the scope was made in, or NULL for NULL. */
DX_API dx_context *dx_scope_context(const dx_scope *scope);

/** Opens an extension, as for a branch. Extensions nest. */
DX_API dx_status dx_push(dx_scope *scope);

/**
 * dx_push around a dx_simplify or dx_lower that is to leave nothing behind, but the limits on
 * huge integers in its floats. Those calls need not make parameters of their symbols there, and so
 * cost no more on a long chain with many of them.
 */
DX_API dx_status dx_push_question(dx_scope *scope);

/**
 * Drops all that was added since the matching dx_push. A parameter that was declared since is
 * undeclared again, and so a size if it is used; but see dx_add_data_size.
 */
DX_API dx_status dx_pop(dx_scope *scope);

/**
 * Declares a parameter and returns its symbol. A symbol that is never declared
 * is a parameter too, and a size. DX_ERROR_NAME if the scope has met the name.
 */
DX_API dx_expr dx_add_parameter(dx_scope *scope, dx_text name, bool is_signed);

/**
 * What a name stands for in the scope: a symbol, an input, a run of axes, or an output's value.
 * If the scope has not met the name, the handle is invalid and there is no error. `is_signed`,
 * which may be NULL, says whether it is a symbol that was declared so, whatever the facts say.
 */
DX_API dx_expr dx_find_name(dx_scope *scope, dx_text name, bool *is_signed);

/**
 * The symbols, inputs and tensors that the scope has met, in that order of time, with those of
 * their axes, ranks and counts that it knows something of. Past the last is DX_ERROR_ARGUMENT.
 */
DX_API size_t dx_variable_count(const dx_scope *scope);
DX_API dx_expr dx_get_variable(dx_scope *scope, size_t index);

/** One more than the highest input that the scope has declared or met. */
DX_API size_t dx_scope_input_count(const dx_scope *scope);

/** An input's name, or the empty text. It lasts until the context is reset or freed. */
DX_API dx_text dx_get_input_name(dx_scope *scope, size_t index);

/**
 * Names an input without declaring it, as a query's `x.shape` does. DX_ERROR_NAME if it
 * has another name, or another input has this one.
 */
DX_API dx_status dx_set_input_name(dx_scope *scope, size_t index, dx_text name);

/**
 * Fixes a symbol's value, as `n = 3` does in a query. It is then no parameter, and an input that
 * gave it its value must have that size.
 */
DX_API dx_status dx_bind_symbol(dx_scope *scope, dx_expr symbol, int64_t value);

/**
 * Fixes an input's rank and its sizes other than DX_DYNAMIC, as `in0 = [?, 4]` does.
 * Where the rank is known already, as from a signature, each size is added as a
 * fact. So this specialises a graph to one shape, for dx_simplify or dx_compile.
 */
DX_API dx_status dx_bind_input(dx_scope *scope, size_t index, dx_dims dims);

/**
 * dx_bind_input, but the sizes go into the signature, and bind the names that it has for them.
 * A program of the scope then needs no shape for an input whose axes are all fixed.
 */
DX_API dx_status dx_fix_input(dx_scope *scope, size_t index, dx_dims dims);

/**
 * Declares the next input and returns its shape, as `input x: [batch, 768]` does.
 * `name` may be empty.
 *
 * Each element of `signature` is a hole, an expression of known names that is
 * checked, or `c*name + known`, which gives one new name its value. The input
 * itself, from dx_input, is the signature of any rank, and inside dx_list_join
 * stands for one run of unknown axes, as `*lead` does in `[*lead, 768]`.
 */
DX_API dx_expr dx_add_input(dx_scope *scope, dx_text name, dx_expr signature);

/** Declares the next output: an integer, a condition or a list. `name` may be empty. */
DX_API dx_status dx_add_output(dx_scope *scope, dx_text name, dx_expr e);

/** The outputs, in the order that they were declared: as many as dx_inline gives results. */
DX_API size_t dx_scope_output_count(const dx_scope *scope);

/**
 * An output, as written. `name` may be NULL; the name lasts until the context is
 * reset or freed. Past the last is DX_ERROR_ARGUMENT.
 */
DX_API dx_expr dx_get_output(dx_scope *scope, size_t index, dx_text *name);

/** Where a guard came from, which says what its failure means. */
typedef enum dx_guard_kind {
    DX_GUARD_FACT = 1,        /* the host said so; fails as an error */
    DX_GUARD_REQUIREMENT = 2, /* an operation needs it; fails as an error */
    DX_GUARD_DECISION = 3     /* a trace took this branch; fails as DX_MISS */
} dx_guard_kind;

/**
 * Adds a fact: a range, an equality, a divisibility or any other condition.
 * The algebra assumes it from now on, and a program checks it.
 * DX_ERROR_CONTRADICTION, naming the facts, if it is found not to fit the others,
 * and DX_ERROR_REQUIREMENT if it is false of constants, bound values or examples.
 */
DX_API dx_status dx_assume(dx_scope *scope, dx_expr condition);

/**
 * Requires a condition. Proved, nothing is recorded. Refuted, or false on the
 * example sizes, it is an error now. Otherwise it becomes a guard and is assumed
 * from now on. `origin` is copied, and the error repeats it.
 */
DX_API dx_status dx_require(dx_scope *scope, dx_expr condition, dx_text origin);

/**
 * Like dx_require, for a branch that a trace took: at run time it fails as DX_MISS.
 * Refuted now, it is still DX_ERROR_REQUIREMENT: no trace took that branch, so tracing
 * again would not help.
 */
DX_API dx_status dx_add_decision(dx_scope *scope, dx_expr condition, dx_text origin);

/** The facts and guards, in the order that they were added. */
DX_API size_t dx_guard_count(const dx_scope *scope);

/**
 * A guard's condition, as written; `kind` and `origin` may be NULL. The origin
 * lasts until the scope changes. Past the last is DX_ERROR_ARGUMENT.
 */
DX_API dx_expr dx_get_guard(dx_scope *scope, size_t index, dx_guard_kind *kind, dx_text *origin);

/** dx_print, where an input that the scope has a name for goes by that: `x.d0` for `in0.d0`. */
DX_API size_t dx_print_named(dx_scope *scope, dx_expr e, char *buffer, size_t capacity);

/** dx_print_named for `e given conditions...`, with `let` lines first, as in dx_print_shared. */
DX_API size_t dx_print_query(dx_scope *scope, dx_expr e, const dx_expr *conditions, size_t count,
                             char *buffer, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
