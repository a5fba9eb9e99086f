#include "expr/fold.h"

dx_id dx_fold_logic(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    bool decisive = kind == DX_KIND_OR;

    if (a == b || dx_is_boolean(cx, a, decisive) || dx_is_boolean(cx, b, !decisive))
        return a;
    if (dx_is_boolean(cx, b, decisive) || dx_is_boolean(cx, a, !decisive))
        return b;
    return dx_make_binary(cx, kind, a, b);
}

/* Whether `x kind operand` is `x`. */
static bool is_neutral_operand(const dx_context *cx, dx_kind kind, dx_id operand)
{
    if (kind == DX_KIND_ADD || kind == DX_KIND_SUB)
        return dx_is_number(cx, operand, 0);
    return (kind == DX_KIND_MUL || kind == DX_KIND_FLOORDIV || kind == DX_KIND_CEILDIV) &&
           dx_is_number(cx, operand, 1);
}

/* `n - 1` rather than `n + -1`, and `n + 1` rather than `n - -1`. */
static dx_id add_as_written(dx_context *cx, dx_kind kind, dx_id a, int64_t b)
{
    if (b < 0 && b != INT64_MIN)
        return dx_make_binary(cx, kind == DX_KIND_ADD ? DX_KIND_SUB : DX_KIND_ADD, a,
                              dx_make_constant(cx, -b));
    return dx_make_binary(cx, kind, a, dx_make_constant(cx, b));
}

dx_id dx_fold(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    int64_t value;

    if (!a || !b)
        return 0;
    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return dx_fold_logic(cx, kind, a, b);
    if (dx_is_constant_node(cx, a) && dx_is_constant_node(cx, b) &&
        dx_apply(kind, dx_node_value(cx, a), dx_node_value(cx, b), &value) == DX_OK)
        return dx_is_comparison_kind(kind) ? dx_make_boolean(cx, value != 0)
                                           : dx_make_constant(cx, value);
    if (kind == DX_KIND_EQ && a == b)
        return dx_make_boolean(cx, true);
    if (is_neutral_operand(cx, kind, b))
        return a;
    if ((kind == DX_KIND_ADD || kind == DX_KIND_MUL) && is_neutral_operand(cx, kind, a))
        return b;
    if ((kind == DX_KIND_ADD || kind == DX_KIND_SUB) && dx_is_constant_node(cx, b))
        return add_as_written(cx, kind, a, dx_node_value(cx, b));
    return dx_make_binary(cx, kind, a, b);
}

dx_id dx_fold_with(dx_context *cx, dx_kind kind, dx_id a, int64_t b)
{
    return dx_fold(cx, kind, a, dx_make_constant(cx, b));
}

dx_id dx_fold_select(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    if (a == b || dx_is_boolean(cx, condition, true))
        return a;
    return dx_is_boolean(cx, condition, false) ? b : dx_make_select(cx, condition, a, b);
}
