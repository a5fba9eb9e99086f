/* The lengths and slices of plain lists, in the words of cases.h. Each holds at every rank from an
 * input's least on, so that is raised only by dx_require_rank. */
#ifndef DX_SCOPE_RUNS_H
#define DX_SCOPE_RUNS_H

#include "scope/cases.h"
#include "scope/scope.h"

dx_id dx_length_of_run(dx_scope *scope, dx_id run);
dx_id dx_product_of_run(dx_context *cx, dx_id run);

/* Of a lowered `a == b` of runs: that they have one length and one product. */
dx_id dx_consequence_of_equal_runs(dx_scope *scope, dx_id are_equal);

/* A lowered list. It fails where a slice cuts into the runs of two inputs. */
dx_id dx_slice_plain_list(dx_scope *scope, dx_id list, dx_slicing slicing);

/* The input that all the runs of a plain list are of, or 0. */
dx_id dx_sole_input(const dx_context *cx, const dx_items *items);

/* The length of such a list when that input has this rank. */
int64_t dx_length_at_rank(const dx_context *cx, const dx_items *items, int64_t rank);

#endif
