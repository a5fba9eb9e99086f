/* Python's functions of a list. Unlike a shape's members, they take negative elements. */
#include "expr/print.h"
#include "expr/types.h"
#include "syntax/list_steps.h"

static dx_id list_argument(const dx_call *call)
{
    dx_context *cx = call->cx;
    dx_id list = call->arguments[0].node;

    if (dx_node_type(cx, list) == DX_TYPE_LIST)
        return list;
    return dx_fail_at(cx, call->arguments[0].span, DX_ERROR_TYPE, "%s needs a list, but %s is %s",
                      call->function->name, dx_brief(cx, list).text,
                      dx_describe_type(dx_node_type(cx, list)));
}

static dx_id call_tuple(dx_call *call)
{
    return list_argument(call);
}

static dx_id call_length(dx_call *call)
{
    return dx_make_unary(call->cx, DX_KIND_RANK, dx_as_any_list(call->cx, list_argument(call)));
}

const dx_function dx_list_functions[] = {
    {"len", "shape", "l", call_length, 0},
    {"tuple", "shape", "l", call_tuple, 0},
    {"list", "shape", "l", call_tuple, 0},
    {NULL, NULL, NULL, NULL, 0},
};
