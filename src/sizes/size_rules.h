/* What a program accepts, as a rule for each size and rules that relate several. */
#ifndef DX_SIZES_SIZE_RULES_H
#define DX_SIZES_SIZE_RULES_H

#include "sizes/solve.h"

typedef struct dx_rule {
    dx_id size; /* or 0 */
    dx_id condition;
    dx_text origin;
    bool uses_data;
    dx_interval range;
    int64_t period;      /* 0 unless `set` is exact */
    dx_periodic_set set; /* holds all that satisfies the condition */
} dx_rule;

typedef DX_VECTOR(dx_rule) dx_rules;

/* As dx_size_rules says. If `with_implied_bounds`, a size's rule also has the bounds that the rules
 * on several sizes imply. It leaves the scope as it was. */
dx_rules dx_find_rules(dx_scope *scope, dx_arena *arena, bool with_implied_bounds);

#endif
