/*
 * Leaving a step that cannot go on. A rule reads like its page of the specification because a
 * helper that fails does not return. Memory is in arenas, so nothing is lost on the way out, and
 * no jump crosses a frame of the host's or of the core's.
 */
#ifndef DXO_TRAP_H
#define DXO_TRAP_H

#include <setjmp.h>
#include <stdarg.h>

#include <dimexpr/core.h>

#if defined(__GNUC__) && !defined(DX_PORTABLE)
#define DXO_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define DXO_PRINTF(index)
#endif

typedef struct dxo_trap {
    jmp_buf *handler; /* of the innermost dxo_attempt */
    dx_error error;
} dxo_trap;

/* Calls `step`, and says whether it returned. */
bool dxo_attempt(dxo_trap *trap, void (*step)(void *argument), void *argument);

/* Leaves the step, with the error as it is. */
_Noreturn void dxo_escape(dxo_trap *trap);

DXO_PRINTF(3) _Noreturn void dxo_fail(dxo_trap *trap, dx_status code, const char *format, ...);

/* Fills in an error, unless it is NULL, and returns its code. */
DXO_PRINTF(3) dx_status dxo_set_error(dx_error *error, dx_status code, const char *format, ...);
void dxo_format_error(dx_error *error, dx_status code, const char *format, va_list arguments);

/* Gives the trap's error to the host, who may not want it, and returns its code. */
dx_status dxo_hand_over(const dxo_trap *trap, dx_error *error);

#endif
