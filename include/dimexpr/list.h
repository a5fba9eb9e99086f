/*
 * Shapes as Python's lists. These are builders as in expr.h, and need no rank: a list may hold a
 * *run* of unknown axes, such as all but the last of an input. In expr.h, dx_dim is `S[k]` and
 * dx_rank `len(S)`, and dx_add, dx_eq, dx_ne and dx_select take two lists.
 */
#ifndef DIMEXPR_LIST_H
#define DIMEXPR_LIST_H

#include <dimexpr/expr.h>

#ifdef __cplusplus
extern "C" {
#endif

/** `[*S, a, *T]`: each part is an element, or a list that is unpacked in its place. */
DX_API dx_expr dx_list_join(dx_context *cx, const dx_expr *parts, size_t count);

/**
 * `list[start:stop:step]`. An open end is INT64_MIN at the front of the list and
 * INT64_MAX at its back. A step of 0 is DX_ERROR_DOMAIN.
 */
DX_API dx_expr dx_list_slice(dx_context *cx, dx_expr list, int64_t start, int64_t stop,
                             int64_t step);

/** `prod(list)`, which unlike dx_numel takes negative elements, and `sum(list)`. */
DX_API dx_expr dx_list_product(dx_context *cx, dx_expr list);
DX_API dx_expr dx_list_sum(dx_context *cx, dx_expr list);

/** `max(list, default=0)` and `min(list, default=0)`. */
DX_API dx_expr dx_list_max(dx_context *cx, dx_expr list);
DX_API dx_expr dx_list_min(dx_context *cx, dx_expr list);

#ifdef __cplusplus
}
#endif

#endif
