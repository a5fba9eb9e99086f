/* The owner of expressions. A context and its scopes belong to one thread at a time. */
#ifndef DIMEXPR_CONTEXT_H
#define DIMEXPR_CONTEXT_H

#include <dimexpr/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dx_context dx_context;

/** Makes an empty context, which the caller frees. NULL if there is no memory. */
DX_API dx_context *dx_context_new(const dx_allocator *allocator);

/** Gives up a context, or NULL. Its scopes keep working until they are freed too. */
DX_API void dx_context_free(dx_context *cx);

/**
 * Drops every expression and the pending error. Using an earlier handle or
 * scope is DX_ERROR_HANDLE from then on; such a scope must still be freed.
 */
DX_API void dx_context_reset(dx_context *cx);

/** Caps the bytes that the context and its scopes hold. Past it, calls give DX_ERROR_LIMIT. */
DX_API void dx_set_memory_limit(dx_context *cx, size_t bytes);

/** The bytes that the context and its scopes hold now. */
DX_API size_t dx_memory_used(const dx_context *cx);

/**
 * Lets the host stop a long call, as on Ctrl-C. The prover calls `should_stop` now and then; if
 * that returns true, the call fails with DX_ERROR_INTERRUPTED and leaves its scope as it was. It
 * must not use the context or its scopes. NULL removes it.
 */
DX_API void dx_set_interrupt(dx_context *cx, bool (*should_stop)(void *state), void *state);

/**
 * Takes the pending error: returns its code, or DX_OK if there is none, and
 * copies it to `error` unless that is NULL.
 *
 * A call that fails on a context or one of its scopes leaves its error here.
 * The first one stays until it is taken, and until then every call on a scope
 * fails without doing anything, as scope.h says. So a run of calls needs one check, at its end.
 */
DX_API dx_status dx_take_error(dx_context *cx, dx_error *error);

#ifdef __cplusplus
}
#endif

#endif
