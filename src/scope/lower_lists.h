/* Lowering what joins, slices, chooses and reads lists, to the forms of cases.h. */
#ifndef DX_SCOPE_LOWER_LISTS_H
#define DX_SCOPE_LOWER_LISTS_H

#include "scope/cases.h"
#include "scope/scope.h"

/* A node with a list among its operands, which are given lowered. */
dx_id dx_lower_on_lists(dx_scope *scope, dx_id written, const dx_id *operands);

/* `a == b`, of lowered lists. */
dx_id dx_compare_lists(dx_scope *scope, dx_id a, dx_id b);

/* The run among the items of an input's signature. With no signature, that is all of it. */
dx_id dx_run_of_signature(dx_context *cx, const dx_record *input);

/* The axis of an input that an item of its signature is for: from the end, after a run. */
int32_t dx_axis_of_item(const dx_context *cx, const dx_items *signature, uint32_t item);

/* Whether an input's signature has a run that is its own, and not one that it must equal. */
bool dx_has_own_run(dx_context *cx, const dx_record *input);

#endif
