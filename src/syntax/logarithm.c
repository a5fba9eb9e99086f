#include "syntax/logarithm.h"

#include "base/floats.h"
#include "expr/precision.h"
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
    if (dx_node_type(cx, x) != DX_TYPE_INTEGER || dx_is_float(cx, x))
        x = dx_make_unary(cx, rounds_up ? DX_KIND_CEIL : DX_KIND_FLOOR, x);
    return dx_make_unary(cx, rounds_up ? DX_KIND_CEIL_LOG2 : DX_KIND_FLOOR_LOG2, x);
}

static dx_id exact_logarithm(dx_context *cx, dx_kind rounding, dx_id x)
{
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

/* Whether a float can come so near a power of 2, without being one, that its logarithm rounds to a
 * whole number. A quotient of integers below 2**44 cannot. */
static bool may_graze_power(const dx_context *cx, dx_id x)
{
    enum { SAFE_BITS = 44 };
    dx_float_traits traits = dx_traits_of(cx, x);
    int32_t up = traits.exponent > 0 ? traits.exponent : 0, down = up - traits.exponent;

    return traits.rounds || up > SAFE_BITS || down > SAFE_BITS ||
           traits.top >> (SAFE_BITS - up) != 0 || traits.bottom >> (SAFE_BITS - down) != 0;
}

/* Near 2**k, log2(x) is k + (x / 2**k - 1) / ln 2. If that sum rounds to k, so do `floor` and
 * `ceil`; otherwise one of them gives the next integer. */
static dx_id rounded_logarithm(dx_context *cx, bool rounds_up, dx_id x)
{
    dx_id one = dx_make_constant(cx, 1), two = dx_make_double(cx, DX_ORDINAL_OF_POWER(1));
    dx_id k = exact_logarithm(cx, rounds_up ? DX_KIND_FLOOR : DX_KIND_CEIL, x);
    dx_id ratio = dx_make_binary(cx, DX_KIND_DIV, x, dx_make_binary(cx, DX_KIND_POW, two, k));
    dx_id excess = dx_make_binary(cx, DX_KIND_SUB, ratio, one);
    dx_id ln_2 = dx_make_double(cx, dx_read_ordinal(dx_string("0.6931471805599453")));
    dx_id sum = dx_make_binary(cx, DX_KIND_ADD, k, dx_make_binary(cx, DX_KIND_DIV, excess, ln_2));
    dx_id next = dx_make_binary(cx, rounds_up ? DX_KIND_ADD : DX_KIND_SUB, k, one);

    return dx_make_select(cx, dx_make_binary(cx, DX_KIND_EQ, sum, k), k, next);
}

dx_id dx_make_logarithm(dx_context *cx, dx_kind rounding, dx_id x)
{
    if (rounding != DX_KIND_FLOOR && rounding != DX_KIND_CEIL && rounding != DX_KIND_TRUNC)
        return dx_fail(cx, DX_ERROR_TYPE,
                       "log2 is supported only directly inside floor, ceil or int, as in "
                       "ceil(log2(n))");
    if (!dx_is_float(cx, x) || !may_graze_power(cx, x))
        return exact_logarithm(cx, rounding, x);
    x = dx_as_python_float(cx, x);
    if (rounding != DX_KIND_TRUNC)
        return rounded_logarithm(cx, rounding == DX_KIND_CEIL, x);
    dx_id is_small = dx_make_binary(cx, DX_KIND_LT, x, dx_make_constant(cx, 1));
    dx_id up = rounded_logarithm(cx, true, x);
    return dx_make_select(cx, is_small, up, rounded_logarithm(cx, false, x));
}
