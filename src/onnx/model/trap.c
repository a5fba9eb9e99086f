#include "onnx/model/trap.h"

#include <stdio.h>

#include "onnx/model/safe_text.h"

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

void dxo_format_error(dx_error *error, dx_status code, const char *format, va_list arguments)
{
    /* The arguments may point into the old message. */
    dx_error new_error = {.code = code, .guard = -1, .input = -1, .axis = -1};

    (void)vsnprintf(new_error.message, sizeof new_error.message, format, arguments);
    new_error.message[dxo_safe_length(dx_string(new_error.message))] = '\0';
    *error = new_error;
}

dx_status dxo_set_error(dx_error *error, dx_status code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (error)
        dxo_format_error(error, code, format, arguments);
    va_end(arguments);
    return code;
}

_Noreturn void dxo_fail(dxo_trap *trap, dx_status code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    dxo_format_error(&trap->error, code, format, arguments);
    va_end(arguments);
    dxo_escape(trap);
}

dx_status dxo_hand_over(const dxo_trap *trap, dx_error *error)
{
    if (error)
        *error = trap->error;
    return trap->error.code;
}
