/* From nodes as written to the core kinds, which are all that the algebra and codegen read. */
#ifndef DX_SCOPE_LOWER_H
#define DX_SCOPE_LOWER_H

#include "scope/scope.h"

/*
 * The same value in core kinds, or a list of such. Bindings are substituted.
 * Fractions become integer arithmetic, with EXACTDIV where one must be whole.
 * A list of unknown length takes a form of cases.h, and may be read as runs.
 * What reads a list, or an input or tensor of known rank, becomes its elements.
 * No arithmetic error is lost. It records no check (see dx_admit), but fails
 * on an axis past a known rank, and on a hole.
 *
 * An element count is a chain of multiplications, which a program takes to be 0
 * if any factor is, even where a part of the product overflows.
 *
 * A node that needs none of this is returned at once. Otherwise `scope->lowered`
 * remembers each node's result. Whoever gives a node a binding or a shape calls
 * dx_note_definition, and whoever takes one away calls dx_forget_lowered.
 */
dx_id dx_lower_node(dx_scope *scope, dx_id node);
void dx_note_definition(dx_scope *scope, dx_id node);
void dx_forget_lowered(dx_scope *scope);

/* dx_lower_node, but a number need not be whole: it stays a fraction or a double. */
dx_id dx_lower_number(dx_scope *scope, dx_id node);

/* The condition under which a lowered node has a value, overflow apart. It always has one
 * itself. Just `true` for a node without DX_HAS_PARTIAL. */
dx_id dx_has_value(dx_context *cx, dx_id lowered);

/* What a guard checks: that the condition has a value and is true. It always has one itself. */
dx_id dx_holds(dx_context *cx, dx_id lowered_condition);

/* A written condition, lowered so that it also holds where it has no value. That suits a float's
 * limit, as the float then has none either, and may be unused. */
dx_id dx_lower_limit(dx_scope *scope, dx_id limit);

/* The same value, safe to evaluate left to right with short circuits, overflow apart. */
dx_id dx_order_left_to_right(dx_context *cx, dx_id lowered);

/* That an input's own axes are those of its signature, which has a run. Lowering would put the
 * signature in their place, so the condition is not to be lowered again. */
dx_id dx_run_matches_signature(dx_scope *scope, dx_id input);

#endif
