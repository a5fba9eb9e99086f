/*
 * How far one size may grow before the arena exceeds a budget. An arena may shrink as a size grows,
 * so bisection would not do: every value up to the limit is run, or bounded with others in a range.
 */
#ifndef DX_CLI_BUDGET_H
#define DX_CLI_BUDGET_H

#include "open_sizes.h"

typedef enum limit_kind {
    LIMIT_OF_BUDGET, /* the next value that the model accepts does not fit */
    LIMIT_OF_MODEL,  /* the model accepts no greater value */
    LIMIT_OF_SEARCH, /* nothing is known of greater values */
    NO_LIMIT
} limit_kind;

typedef struct size_limit {
    limit_kind kind;
    int64_t most; /* all accepted values fit, from 0 to this one; -1 if the first does not */
} size_limit;

/* The other sizes have the values of choose_sizes. A failure is left pending. */
size_limit find_limit(const open_sizes *sizes, const open_size *size, int64_t budget);

#endif
