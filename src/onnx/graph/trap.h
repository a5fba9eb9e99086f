/*
 * Leaving a step that cannot go on. A rule reads like its page of the specification because a
 * helper that fails does not return. Memory is in arenas, so nothing is lost on the way out, and
 * no jump crosses a frame of the host's or of the core's.
 */
#ifndef DXO_TRAP_H
#define DXO_TRAP_H

#include <setjmp.h>

#include "base/containers.h"
#include "base/error.h"

typedef struct dxo_trap {
    jmp_buf *handler; /* of the innermost dxo_attempt */
    dx_error error;
} dxo_trap;

/* Calls `step`, and says whether it returned. */
bool dxo_attempt(dxo_trap *trap, void (*step)(void *argument), void *argument);

/* Leaves the step, with the error as it is. */
_Noreturn void dxo_escape(dxo_trap *trap);

/* The arguments may point into the trap's old message. */
DX_PRINTF(3, 4) _Noreturn void dxo_fail(dxo_trap *trap, dx_status code, const char *format, ...);
DX_PRINTF(3, 0)
void dxo_set_trap_error(dxo_trap *trap, dx_status code, const char *format, va_list arguments);

/* An arena whose allocations never return NULL: running out of memory goes to the trap. */
typedef struct dxo_arena {
    dx_arena base;
    dxo_trap *trap;
} dxo_arena;

DX_COLD _Noreturn void dxo_fail_for_memory(dxo_arena *arena);

static inline void *dxo_allocate(dxo_arena *arena, size_t size)
{
    void *block = dx_allocate(&arena->base, size);

    if (!block)
        dxo_fail_for_memory(arena);
    return block;
}

static inline void *dxo_allocate_zeroed(dxo_arena *arena, size_t count, size_t size)
{
    size_t total = count <= SIZE_MAX / size ? count * size : SIZE_MAX;

    return memset(dxo_allocate(arena, total), 0, total);
}

#define DXO_NEW(arena, type, count) ((type *)dxo_allocate_zeroed(arena, count, sizeof(type)))

/* Appends to a DX_VECTOR. */
#define DXO_PUSH(arena, vector, ...) \
    (DX_PUSH(&(arena)->base, vector, __VA_ARGS__) ? (void)0 : dxo_fail_for_memory(arena))

#endif
