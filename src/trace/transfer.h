/* Bringing what one scope holds into another, which may be in another context. */
#ifndef DX_TRACE_TRANSFER_H
#define DX_TRACE_TRANSFER_H

#include "expr/walk.h"
#include "scope/scope.h"

typedef struct dx_transfer {
    dx_scope *target;
    const dx_scope *source;
    dx_arena arena;
    dx_map nodes; /* from the source's to the target's; what is set first is substituted */
} dx_transfer;

static inline dx_transfer dx_transfer_on(dx_scope *target, const dx_scope *source)
{
    return (dx_transfer){target, source, dx_arena_on(&target->cx->memory), {0}};
}

static inline dx_id dx_transfer_node(dx_transfer *transfer, dx_id id)
{
    return dx_import(transfer->target->cx, &transfer->arena, &transfer->nodes, transfer->source->cx,
                     id);
}

/* A guard of the source on the target's nodes. Its texts are still the source's. */
dx_guard dx_transfer_guard(dx_transfer *transfer, uint32_t index);

/* Gives the target the limits of the source: see policy/float_limits.h. */
void dx_transfer_float_limits(dx_transfer *transfer);

/* Fills the target, which is new, with all that the source holds. */
void dx_transfer_scope(dx_transfer *transfer);

/* Whether a scope can be read: if it is NULL or stale, or has an error pending, so has `cx`. */
bool dx_check_source(dx_context *cx, const dx_scope *source);

/* Fails, in `cx`, if a signature, guard or output uses a tensor that is not mapped. */
void dx_check_mapped(dx_context *cx, const dx_scope *scope);

#endif
