/*
 * Products and conditions on sizes, folded so that sizes which are constant or
 * identical never reach the simplifier or the prover.
 */
#ifndef DX_SHAPE_SIZE_ALGEBRA_H
#define DX_SHAPE_SIZE_ALGEBRA_H

#include "expr/fold.h"

/* `a == b` as a person writes it, with a constant on the right. */
dx_id dx_fold_equal_sizes(dx_context *cx, dx_id a, dx_id b);

/* `number % divisor == 0`. */
dx_id dx_fold_divides(dx_context *cx, dx_id divisor, dx_id number);

/* Whether a folded product is of constants, and so was left because it does not fit. */
static inline bool dx_is_overflowed_product(const dx_context *cx, dx_id product)
{
    return dx_node_kind(cx, product) == DX_KIND_MUL && !dx_node_has(cx, product, DX_HAS_VARIABLE);
}

/* `stride == product`, which is false for an overflowed product. */
dx_id dx_fold_stride_is(dx_context *cx, dx_id stride, dx_id product);

/* The product, which is 0 if a factor is the constant 0, however large the others are. */
dx_id dx_fold_product(dx_context *cx, const dx_id *factors, uint32_t count);

/* Sets `products[i]` to the product of the factors after `i`. */
void dx_fold_running_products(dx_context *cx, const dx_id *factors, uint32_t count,
                              dx_id *products);

/* The condition that some size is 0. */
dx_id dx_fold_is_empty(dx_context *cx, const dx_id *sizes, uint32_t count);

#endif
