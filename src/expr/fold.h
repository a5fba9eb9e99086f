/*
 * Builders that fold constants and identities as they go. An operation on constants
 * that has no value stays as written, since a choice may yet discard it.
 */
#ifndef DX_EXPR_FOLD_H
#define DX_EXPR_FOLD_H

#include "expr/node.h"

/* A binary operator of the core, on integers or conditions. */
dx_id dx_fold(dx_context *cx, dx_kind kind, dx_id a, dx_id b);

/* The same for `and` or `or` alone, which is quicker. */
dx_id dx_fold_logic(dx_context *cx, dx_kind kind, dx_id a, dx_id b);

/* dx_fold with a constant on the right. */
dx_id dx_fold_with(dx_context *cx, dx_kind kind, dx_id a, int64_t b);

dx_id dx_fold_select(dx_context *cx, dx_id condition, dx_id a, dx_id b);

#endif
