/* Shortening conditions that are an `or`, or compare a choice, under all the others. */
#ifndef DX_SIZES_ALTERNATIVES_H
#define DX_SIZES_ALTERNATIVES_H

#include "scope/scope.h"

bool dx_has_alternatives(const dx_context *cx, dx_id condition);

/* Drops each alternative that adds nothing to the others of its condition. Together, and under what
 * `trial` assumes, the lowered and admitted conditions accept what they did. Says whether any
 * changed. `trial` learns some of them. */
bool dx_drop_alternatives(dx_scope *trial, dx_arena *arena, dx_ids conditions);

#endif
