/* The public builders and readers of floating point. */
#include "base/arithmetic.h"
#include "base/floats.h"
#include "expr/precision.h"

static dx_expr build_on_number(dx_context *cx, dx_kind kind, dx_expr a)
{
    dx_id operand = dx_unwrap(cx, a);
    return dx_wrap(cx, operand ? dx_make_unary(cx, kind, operand) : 0);
}

dx_expr dx_float_constant(dx_context *cx, double value)
{
    int64_t ordinal = dx_ordinal_of(value);

    if (!cx)
        return (dx_expr){0};
    if (dx_magnitude(ordinal) > DX_LARGEST_ORDINAL)
        return dx_wrap(cx, dx_fail(cx, DX_ERROR_OVERFLOW, "%f is not finite", value));
    return dx_wrap(cx, dx_make_double(cx, ordinal));
}

dx_expr dx_float(dx_context *cx, dx_expr a)
{
    return build_on_number(cx, DX_KIND_TO_DOUBLE, a);
}

dx_expr dx_float32(dx_context *cx, dx_expr a)
{
    return build_on_number(cx, DX_KIND_TO_SINGLE, a);
}

dx_expr dx_double(dx_context *cx, dx_expr a)
{
    return build_on_number(cx, DX_KIND_NUMPY_DOUBLE, a);
}

dx_expr dx_sqrt(dx_context *cx, dx_expr a)
{
    return build_on_number(cx, DX_KIND_SQRT, a);
}

dx_expr dx_round(dx_context *cx, dx_expr a)
{
    return build_on_number(cx, DX_KIND_ROUND, a);
}

dx_expr dx_whole(dx_context *cx, dx_expr a)
{
    return build_on_number(cx, DX_KIND_WHOLE, a);
}

dx_expr dx_true_div(dx_context *cx, dx_expr a, dx_expr b)
{
    dx_id left = dx_unwrap(cx, a), right = dx_unwrap(cx, b);
    return dx_wrap(cx, left ? dx_make_true_division(cx, left, right) : 0);
}

dx_precision dx_precision_of(dx_context *cx, dx_expr e)
{
    dx_id id = dx_unwrap(cx, e);
    return id ? dx_node_precision(cx, id) : DX_PRECISION_EXACT;
}

bool dx_get_float(dx_context *cx, dx_expr e, double *value)
{
    dx_id id = dx_unwrap(cx, e);
    bool is_decimal = id && dx_node_kind(cx, id) == DX_KIND_FLOAT;

    if (is_decimal && value)
        *value = dx_double_of(dx_node_value(cx, id));
    return is_decimal;
}
