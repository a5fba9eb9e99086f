/*
 * Finding the guards on a few variables without reading the others. The scope keeps, for each node
 * of its lowered guards, the nodes that use it. Nothing is ever taken out: what a rollback leaves
 * behind leads to no guard, or to one that is merely not needed.
 */
#ifndef DX_POLICY_GUARD_INDEX_H
#define DX_POLICY_GUARD_INDEX_H

#include "scope/scope.h"

/* Brings the index up to date, from `scope->indexed_guards` on. */
void dx_index_guards(dx_scope *scope);

/* Appends the index of each guard that reads one of these lowered nodes, and perhaps of others. */
void dx_find_guards_on(const dx_scope *scope, dx_arena *arena, dx_ids nodes, dx_ids *guards);

#endif
