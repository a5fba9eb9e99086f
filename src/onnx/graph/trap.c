#include "onnx/graph/trap.h"

bool dxo_attempt(dxo_trap *trap, void (*step)(void *argument), void *argument)
{
    jmp_buf *outer = trap->handler;
    jmp_buf handler;

    if (setjmp(handler) != 0) {
        trap->handler = outer;
        return false;
    }
    trap->handler = &handler;
    step(argument);
    trap->handler = outer;
    return true;
}

_Noreturn void dxo_escape(dxo_trap *trap)
{
    longjmp(*trap->handler, 1);
}

void dxo_set_trap_error(dxo_trap *trap, dx_status code, const char *format, va_list arguments)
{
    dx_error error = {0};

    dx_set_error_arguments(&error, code, format, arguments);
    trap->error = error;
}

_Noreturn void dxo_fail(dxo_trap *trap, dx_status code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    dxo_set_trap_error(trap, code, format, arguments);
    va_end(arguments);
    dxo_escape(trap);
}

_Noreturn void dxo_fail_for_memory(dxo_arena *arena)
{
    dxo_fail(arena->trap, DX_ERROR_MEMORY, "out of memory");
}
