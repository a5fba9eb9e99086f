#include "syntax/logarithm.h"

#include "syntax/function.h"
#include "syntax/suggestion.h"

bool dx_is_logarithm(dx_text function)
{
    return dx_is_spelling_of(function, "log2") || dx_is_spelling_of(function, "OpaqueUnaryFn_log2");
}

dx_kind dx_rounding_of_function(dx_text function)
{
    for (const dx_function *row = dx_core_functions; row->name; row++)
        if (dx_is_spelling_of(function, row->name))
            return (dx_kind)row->variant;
    return DX_KIND_INVALID;
}

/* floor(log2(x))  =  floor(log2(floor(x)))    for x >= 1, and likewise for ceil. */
static dx_id logarithm_from_one(dx_context *cx, bool rounds_up, dx_id x)
{
    if (dx_node_type(cx, x) != DX_TYPE_INTEGER)
        x = dx_make_unary(cx, rounds_up ? DX_KIND_CEIL : DX_KIND_FLOOR, x);
    return dx_make_unary(cx, rounds_up ? DX_KIND_CEIL_LOG2 : DX_KIND_FLOOR_LOG2, x);
}

dx_id dx_make_logarithm(dx_context *cx, dx_kind rounding, dx_id x)
{
    if (rounding != DX_KIND_FLOOR && rounding != DX_KIND_CEIL && rounding != DX_KIND_TRUNC)
        return dx_fail(cx, DX_ERROR_TYPE,
                       "log2 is supported only directly inside floor, ceil or int, as in "
                       "ceil(log2(n))");
    if (dx_node_type(cx, x) == DX_TYPE_INTEGER)
        return logarithm_from_one(cx, rounding == DX_KIND_CEIL, x);

    /* log2(x)  =  -log2(1 / x)    for 0 < x < 1. The other branch refuses an x below that. */
    dx_id one = dx_make_constant(cx, 1);
    dx_id is_positive = dx_make_binary(cx, DX_KIND_GT, x, dx_make_constant(cx, 0));
    dx_id is_small =
        dx_make_binary(cx, DX_KIND_AND, is_positive, dx_make_binary(cx, DX_KIND_LT, x, one));
    dx_id inverse = dx_make_binary(cx, DX_KIND_DIV, one, x);
    dx_id below =
        dx_make_unary(cx, DX_KIND_NEG, logarithm_from_one(cx, rounding == DX_KIND_FLOOR, inverse));
    return dx_make_select(cx, is_small, below, logarithm_from_one(cx, rounding == DX_KIND_CEIL, x));
}
