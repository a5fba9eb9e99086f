/* Adding guards to a scope, and choosing those that a program must check. */
#ifndef DX_POLICY_GUARDS_H
#define DX_POLICY_GUARDS_H

#include "simplifier/simplify.h"

/*
 * dx_require for any kind of guard. The scope copies its texts and values, and
 * gives it `scope->span` if it has no span. If it is refuted, the error is its
 * `code` and its message, with the values printed. Says whether it went well.
 */
bool dx_add_guard(dx_scope *scope, dx_guard guard);

/* The same inside an open call, for a condition whose parts are admitted. */
bool dx_add_admitted_guard(dx_scope *scope, dx_guard guard);

/* Appends a guard, with copies of its texts and values, and neither weighs nor learns it. */
bool dx_record_guard(dx_scope *scope, dx_guard guard);

/* Remembers that a written condition was proved to have a value and be true, so that it never
 * becomes a guard, however many facts come between. So does dx_add_guard. */
void dx_accept_proved(dx_scope *scope, dx_id condition);

static inline bool dx_is_accepted(const dx_scope *scope, dx_id condition)
{
    return dx_map_get(&scope->accepted, condition) != 0;
}

/* A guard that is left after pruning. */
typedef struct dx_check {
    uint32_t guard;  /* its index in `scope->guards` */
    dx_id condition; /* lowered, and simplified under the checks before it alone */
} dx_check;

typedef DX_VECTOR(dx_check) dx_checks;

/* The checks, in order, that accept what the scope's guards accept, and refuse with the same
 * kind. They take ranks, signs and the signature for granted. Says whether it went well. */
bool dx_prune_guards(dx_scope *scope, dx_arena *arena, dx_checks *checks);

#endif
