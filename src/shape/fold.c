#include "shape/fold.h"

static dx_id fold_logic(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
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
        return fold_logic(cx, kind, a, b);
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

dx_id dx_fold_equal_sizes(dx_context *cx, dx_id a, dx_id b)
{
    return dx_is_constant_node(cx, a) ? dx_fold(cx, DX_KIND_EQ, b, a)
                                      : dx_fold(cx, DX_KIND_EQ, a, b);
}

dx_id dx_fold_divides(dx_context *cx, dx_id divisor, dx_id number)
{
    if (dx_is_number(cx, divisor, 1))
        return dx_make_boolean(cx, true);
    return dx_fold_with(cx, DX_KIND_EQ, dx_fold(cx, DX_KIND_MOD, number, divisor), 0);
}

dx_id dx_fold_stride_is(dx_context *cx, dx_id stride, dx_id product)
{
    if (dx_is_overflowed_product(cx, product))
        return dx_make_boolean(cx, false);
    return dx_fold(cx, DX_KIND_EQ, stride, product);
}

dx_id dx_fold_select(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    if (a == b || dx_is_boolean(cx, condition, true))
        return a;
    return dx_is_boolean(cx, condition, false) ? b : dx_make_select(cx, condition, a, b);
}

dx_id dx_fold_product(dx_context *cx, const dx_id *factors, uint32_t count)
{
    dx_id product = dx_make_constant(cx, 1);

    for (uint32_t i = 0; i < count; i++)
        if (dx_is_number(cx, factors[i], 0))
            return factors[i];
    for (uint32_t i = 0; i < count; i++)
        product = dx_fold(cx, DX_KIND_MUL, product, factors[i]);
    return product;
}

void dx_fold_running_products(dx_context *cx, const dx_id *factors, uint32_t count, dx_id *products)
{
    for (uint32_t i = count; i-- > 0;)
        products[i] = i + 1 == count ? dx_make_constant(cx, 1)
                                     : dx_fold(cx, DX_KIND_MUL, factors[i + 1], products[i + 1]);
}

dx_id dx_fold_is_empty(dx_context *cx, const dx_id *sizes, uint32_t count)
{
    dx_id is_empty = dx_make_boolean(cx, false);

    for (uint32_t i = 0; i < count; i++)
        is_empty = dx_fold(cx, DX_KIND_OR, is_empty, dx_fold_with(cx, DX_KIND_EQ, sizes[i], 0));
    return is_empty;
}
