/* Python's functions of a list. Unlike a shape's members, they take negative elements. */
#include "expr/fold.h"
#include "expr/print.h"
#include "expr/types.h"
#include "policy/guards.h"
#include "policy/signature.h"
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

static dx_id call_reduction(dx_call *call)
{
    return dx_make_unary(call->cx, (dx_kind)call->function->variant, list_argument(call));
}

/* The node's own default is 0. */
static dx_id call_extreme(dx_call *call)
{
    dx_context *cx = call->cx;
    dx_id extreme = call_reduction(call);
    dx_id has_any = dx_fold_with(cx, DX_KIND_GE, call_length(call), 1);

    if (call->count == 1) {
        const char *message = call->function->variant == DX_KIND_LIST_MAX
                                  ? "cannot take the max of an empty list"
                                  : "cannot take the min of an empty list";

        dx_add_guard(call->scope, (dx_guard){.condition = dx_unless_it_fails(call->scope, has_any),
                                             .kind = DX_GUARD_REQUIREMENT,
                                             .code = DX_ERROR_RANK,
                                             .message = dx_string(message),
                                             .axis = -1});
        return extreme;
    }
    const dx_value *otherwise = &call->arguments[1];
    if (!dx_is_word(otherwise->keyword, "default"))
        return dx_fail_at(cx, otherwise->span, DX_ERROR_NAME, "%s(%s) has no keyword '%.*s'",
                          call->function->name, call->function->parameters,
                          DX_SHOW(otherwise->keyword));
    return dx_is_number(cx, otherwise->node, 0)
               ? extreme
               : dx_make_select(cx, has_any, extreme, otherwise->node);
}

const dx_function dx_list_functions[] = {
    {"len", "shape", "l", call_length, 0},
    {"tuple", "shape", "l", call_tuple, 0},
    {"list", "shape", "l", call_tuple, 0},
    {"prod", "shape", "l", call_reduction, DX_KIND_LIST_PRODUCT},
    {"sum", "shape", "l", call_reduction, DX_KIND_LIST_SUM},
    {"max", "shape, default=...", "lk*", call_extreme, DX_KIND_LIST_MAX},
    {"min", "shape, default=...", "lk*", call_extreme, DX_KIND_LIST_MIN},
    {NULL, NULL, NULL, NULL, 0},
};
