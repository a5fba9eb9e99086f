/* Keeps what does not depend on a data-dependent size from coming to depend on one, so that
 * dx_run_partial can check and compute it. */
#ifndef DX_POLICY_BEFORE_DATA_H
#define DX_POLICY_BEFORE_DATA_H

#include "simplifier/simplify.h"

bool dx_has_data_sizes(const dx_scope *scope);

/* Of a lowered node. `memo` starts empty, and may serve many. */
bool dx_uses_data(dx_scope *scope, dx_arena *arena, dx_map *memo, dx_id lowered);

/* dx_simplify_nodes, except that a size stays as it was lowered where a fact such as
 * `n == 2 * count` would bring data into it. */
void dx_simplify_outputs(dx_scope *scope, dx_id *nodes, size_t count, dx_origins *origins);

#endif
