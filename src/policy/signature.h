/* What a scope takes for granted: its symbols and their signs, and its inputs' ranks and sizes. */
#ifndef DX_POLICY_SIGNATURE_H
#define DX_POLICY_SIGNATURE_H

#include "scope/scope.h"

/* admit.c */

/*
 * Records what a written node needs, so that no rewrite can lose it: a record
 * for each symbol, input and tensor, the least rank of each input, and a guard
 * on the sign of each list that DIM, RANK or NUMEL reads as a shape. An axis past
 * a known rank is an error. Linear over all the calls on a scope. Says whether it went well.
 */
bool dx_admit(dx_scope *scope, dx_id node);

/* dx_admit, but a new symbol gets no record. The algebra takes one without for a size. */
void dx_admit_but_symbols(dx_scope *scope, dx_id node);

/* Admits any list, and requires that no element is negative. Returns a list of
 * its sizes where the rank is known, and otherwise the input or tensor, or the list lowered. */
dx_id dx_admit_shape(dx_scope *scope, dx_id shape);

/* Admits a list whose elements the scope's guards keep from being negative, without a proof. */
dx_id dx_admit_known_shape(dx_scope *scope, dx_id list);

/* Admits a condition, and returns one that also holds where it has no value. That is for a check of
 * a sign or a length, since a choice may yet ignore the arithmetic error. */
dx_id dx_unless_it_fails(dx_scope *scope, dx_id condition);

/* needs.c */

/* dx_admit where the scope will soon be rolled back. It records the same, but marks no node as
 * admitted, and so does not walk a long chain again for each question on one of its links. */
bool dx_admit_for_now(dx_scope *scope, dx_id node);

/* The same where nothing will list the scope's symbols either. If the node has many, it records
 * none, since each question on a chain would then cost as much as the chain has symbols. */
bool dx_admit_for_question(dx_scope *scope, dx_id node);

/* find_name.c */

/* The input, run of axes or output that the scope knows by the name of this symbol, or 0. */
dx_id dx_meaning_of_name(const dx_scope *scope, dx_id symbol);

/* signature.c */

/* Admits an input, and gives it a name without declaring it, as a query does. */
void dx_name_input(dx_scope *scope, dx_id input, dx_text name);

/* Gives a name to the own run of an input's signature, and returns that run. */
dx_id dx_name_run(dx_scope *scope, dx_id input, dx_id symbol);

/* The variable that a call's argument is, admitted, or 0 and an error. */
dx_id dx_size_argument(dx_scope *scope, dx_expr size, const char *caller);

/* binding.c */

/* Gives an input or tensor its rank and its lowered sizes. An unknown size is that axis itself. */
void dx_set_shape(dx_scope *scope, dx_id input, const dx_id *sizes, uint32_t rank);

#endif
