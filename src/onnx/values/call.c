#include "onnx/values/call.h"

dx_text dxo_origin(dxo_call *call)
{
    if (call->origin.length == 0 && call->node) {
        call->origin = dxo_describe_node(call->arena, call->node);
        /* A function's nodes have the same names in each of its calls. */
        if (call->function)
            call->origin = dxo_format(call->arena, "%s in %s", call->origin.data,
                                      dxo_describe_node(call->arena, call->function->node).data);
    }
    return call->origin;
}

const char *dxo_cause(dxo_call *call)
{
    const char *message = call->arena->trap->error.message;
    dx_text origin = dxo_origin(call);
    bool has_origin = origin.length > 0 && strncmp(message, origin.data, origin.length) == 0 &&
                      strncmp(message + origin.length, ": ", 2) == 0;

    return has_origin ? message + origin.length + 2 : message;
}

_Noreturn void dxo_refuse(dxo_call *call, const char *format, ...)
{
    va_list arguments;

    /* After a failed allocation, a rule may have drawn a wrong conclusion. */
    dxo_check(call);
    va_start(arguments, format);
    dxo_set_trap_error(call->arena->trap, DX_ERROR_SHAPE, format, arguments);
    va_end(arguments);
    dxo_escape(call->arena->trap);
}

_Noreturn void dxo_leave(dxo_call *call, dxo_exit exit)
{
    call->reasoning->exit = exit;
    dxo_escape(call->arena->trap);
}

_Noreturn void dxo_give_up(dxo_call *call)
{
    dxo_check(call);
    call->is_unchecked = true;
    dxo_leave(call, DXO_UNKNOWN);
}

void dxo_check(dxo_call *call)
{
    if (dx_take_error(call->cx, &call->arena->trap->error) != DX_OK)
        dxo_escape(call->arena->trap);
}

bool dxo_catch(dxo_call *call, dx_status code)
{
    dx_status status = dx_take_error(call->cx, &call->arena->trap->error);

    if (status != DX_OK && status != code)
        dxo_escape(call->arena->trap);
    return status == code;
}

bool dxo_is_refusal(const dxo_call *call)
{
    dx_status code = call->arena->trap->error.code;

    return call->reasoning->exit <= DXO_EXPLAINED && code != DX_ERROR_MEMORY &&
           code != DX_ERROR_LIMIT && code != DX_ERROR_FORMAT && code != DX_ERROR_HANDLE &&
           code != DX_ERROR_INTERRUPTED;
}
