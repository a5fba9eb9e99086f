/* The simplifier, for the rest of the library. */
#ifndef DX_SIMPLIFIER_SIMPLIFY_H
#define DX_SIMPLIFIER_SIMPLIFY_H

#include "form/form.h"

#include "base/fault.h"

/* Where simplified nodes came from, for error messages. */
typedef struct dx_origins {
    dx_arena *arena;
    dx_id failing; /* a lowered node that the roots need and that never has a value, or 0 */
    dx_failed_operation
        failure;    /* how it fails; the opcode is 0 unless the operands are constant */
    dx_id *roots;   /* as written, of the call under way */
    dx_map written; /* from a simplified node to the first written node that became it */
} dx_origins;

/* How far from the ends of int64_t the text's own values are taken to stay. */
typedef struct dx_headroom {
    int64_t largest_variable; /* in magnitude */
    int64_t margin;           /* between any step and an end */
    bool fits_moduli; /* so does a product of variables after `%`, the volume that an index wraps at
                       */
    bool keeps_doubles; /* a root need not be whole, as a result must */
} dx_headroom;

#define DX_NO_HEADROOM ((dx_headroom){INT64_MAX, 0, false, false})

/* dx_simplify_with_headroom for lowered nodes, in a workspace that is open for them. Says whether
 * another pass may improve the results: one reads much the same forms again, but for those in
 * branches, and finds the same spellings, unless overflow or the allowance was in the way. */
bool dx_simplify_in(dx_workspace *workspace, dx_id *nodes, size_t count, dx_origins *origins,
                    dx_headroom headroom);

/* passes.c */

/*
 * Replaces written nodes, lists too, by their lowered and simplified forms. They
 * share the work, and equal values get one spelling. Where the nodes all have
 * values, with that much headroom, the results have the same. It records no check
 * (see dx_admit). `origins` may be NULL. Says whether it went well.
 */
bool dx_simplify_with_headroom(dx_scope *scope, dx_id *nodes, size_t count, dx_origins *origins,
                               dx_headroom headroom);

/* The same with no headroom, as for all that will run. */
static inline bool dx_simplify_nodes(dx_scope *scope, dx_id *nodes, size_t count,
                                     dx_origins *origins)
{
    return dx_simplify_with_headroom(scope, nodes, count, origins, DX_NO_HEADROOM);
}

static inline dx_id dx_simplify_node(dx_scope *scope, dx_id node)
{
    return dx_simplify_nodes(scope, &node, 1, NULL) ? node : 0;
}

/* dx_simplify for an admitted node: it never has more distinct operations than were
 * written. */
dx_id dx_simplify_until_stable(dx_scope *scope, dx_id node);

#endif
