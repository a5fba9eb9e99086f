#include "shape/size_algebra.h"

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
