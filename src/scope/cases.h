/*
 * Lowered lists. A *run* is an input or tensor whose rank is not known, or a slice of one. A
 * *plain* list has only lowered integers and runs as its items. Any lowered list is a plain one,
 * or a choice whose first branch is plain and whose second is a lowered list: its *cases*.
 */
#ifndef DX_SCOPE_CASES_H
#define DX_SCOPE_CASES_H

#include "expr/lists.h"

static inline bool dx_is_run(const dx_context *cx, dx_id lowered_list)
{
    return dx_is_input_or_tensor(cx, dx_sliced_list(cx, lowered_list));
}

/* Enough for a case at every rank. */
enum { DX_MOST_CASES = DX_MAX_RANK + 1 };

typedef struct dx_case {
    dx_id condition, value;
} dx_case;

/* The first case whose condition holds counts. That of the last is `true`. */
typedef struct dx_cases {
    uint32_t count;
    dx_case at[DX_MOST_CASES];
} dx_cases;

void dx_read_cases(dx_context *cx, dx_id lowered_list, dx_cases *cases);

/* Appends the cases of a lowered list, or any other value as one, where `condition` holds too. */
void dx_add_cases(dx_context *cx, dx_cases *cases, dx_id condition, dx_id value);

/* The choice among the values. Lists that differ only in elements become one list of choices. */
dx_id dx_make_from_cases(dx_context *cx, const dx_cases *cases);

/* `a if condition else b`, of lowered lists. */
dx_id dx_choose_list(dx_context *cx, dx_id condition, dx_id a, dx_id b);

/* The condition under which a case is the one that counts. */
dx_id dx_case_counts(dx_context *cx, const dx_cases *cases, uint32_t index);

#endif
