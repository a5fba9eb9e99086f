/*
 * The sizes that a plan depends on and that the options have not fixed, and which values of them
 * the model accepts. Failures are left pending in the plan's context.
 */
#ifndef DX_CLI_OPEN_SIZES_H
#define DX_CLI_OPEN_SIZES_H

#include "model_plan.h"

typedef struct open_size {
    dx_expr symbol;
    dx_expr rule;    /* the condition on it alone */
    dx_expr formula; /* of a size that follows from the others, as `past + seq`; else invalid */
    bool is_signed;
    int64_t value; /* see choose_sizes */
} open_size;

typedef struct open_sizes {
    const model_plan *plan;
    open_size *at;
    size_t count;
    dx_expr accepted; /* all the rules, on the sizes that follow no others */
    dx_expr unranked; /* an input of any rank that matters, if there is one */
} open_sizes;

/* The caller frees `at`. */
open_sizes find_open_sizes(const model_plan *plan);

/* `e` in terms of the sizes that follow no others. */
dx_expr in_free_sizes(const open_sizes *sizes, dx_expr e);

/* Gives each of those sizes the value nearest to `wanted` that its own rule allows, but `small`
 * that nearest to 1. Says whether the model accepts them together. */
bool try_sizes(open_sizes *sizes, int64_t wanted, const open_size *small);

/* Gives them values that the model accepts together, and says whether it found any. Each is
 * the first from `least` on that its rule allows, unless a relation needs it to be greater. */
bool choose_sizes(open_sizes *sizes, int64_t least);

/* A new scope in the plan's context, in which each of those sizes but `open` has its value. */
dx_scope *scope_at_sizes(const open_sizes *sizes, const open_size *open);

/* The values of some integers there. False on failure, as when one overflows. */
bool evaluate_at_sizes(const open_sizes *sizes, const dx_expr *integers, size_t count,
                       int64_t *values);

/* `batch = 1, total = past + seq`, for each size but `open`. `opening` comes before the first. */
void append_sizes(buffer *text, const open_sizes *sizes, const open_size *open,
                  const char *opening);

#endif
