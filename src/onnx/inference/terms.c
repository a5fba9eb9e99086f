#include "onnx/inference/terms.h"

typedef dx_expr builder(dx_context *cx, dx_expr a, dx_expr b);

dx_expr dxo_number(dxo_call *call, int64_t value)
{
    if (value < 0 || value >= DXO_KEPT_NUMBERS)
        return dx_constant(call->cx, value);

    dx_expr *kept = &call->inference->numbers[value];
    if (!dx_is_valid(*kept))
        *kept = dx_constant(call->cx, value);
    return *kept;
}

bool dxo_is(dxo_call *call, dx_expr e, int64_t value)
{
    int64_t constant;

    return dx_get_constant(call->cx, e, &constant) && constant == value;
}

static bool are_constants(dxo_call *call, dx_expr a, dx_expr b, int64_t *x, int64_t *y)
{
    return dx_get_constant(call->cx, a, x) && dx_get_constant(call->cx, b, y);
}

/* No sum or product of two such overflows. */
static bool are_small_constants(dxo_call *call, dx_expr a, dx_expr b, int64_t *x, int64_t *y)
{
    return are_constants(call, a, b, x, y) && *x >= INT32_MIN && *x <= INT32_MAX &&
           *y >= INT32_MIN && *y <= INT32_MAX;
}

/* The core folds other constants. Where it cannot, as on overflow, the result is not known. */
static dx_expr build(dxo_call *call, builder *make, dx_expr a, dx_expr b)
{
    dx_expr e = make(call->cx, a, b);
    int64_t x, y;

    if (!are_constants(call, a, b, &x, &y))
        return e;
    e = dxo_simplify(call, e);
    return dx_get_constant(call->cx, e, &x) ? e : DXO_NOT_KNOWN;
}

dx_expr dxo_add(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_small_constants(call, a, b, &x, &y))
        return dxo_number(call, x + y);
    if (dxo_is(call, a, 0))
        return b;
    return dxo_is(call, b, 0) ? a : build(call, dx_add, a, b);
}

dx_expr dxo_sub(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_small_constants(call, a, b, &x, &y))
        return dxo_number(call, x - y);
    return dxo_is(call, b, 0) ? a : build(call, dx_sub, a, b);
}

dx_expr dxo_mul(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_small_constants(call, a, b, &x, &y))
        return dxo_number(call, x * y);
    if (dxo_is(call, a, 1))
        return b;
    return dxo_is(call, b, 1) ? a : build(call, dx_mul, a, b);
}

dx_expr dxo_min(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_constants(call, a, b, &x, &y))
        return x < y ? a : b;
    return dx_is_same(a, b) ? a : dx_min(call->cx, a, b);
}

dx_expr dxo_max(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_constants(call, a, b, &x, &y))
        return x > y ? a : b;
    return dx_is_same(a, b) ? a : dx_max(call->cx, a, b);
}

dx_expr dxo_floordiv(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_constants(call, a, b, &x, &y) && x >= 0 && y > 0)
        return dxo_number(call, x / y);
    return dxo_is(call, b, 1) ? a : build(call, dx_floordiv, a, b);
}

dx_expr dxo_ceildiv(dxo_call *call, dx_expr a, dx_expr b)
{
    return dxo_is(call, b, 1) ? a : build(call, dx_ceildiv, a, b);
}

dx_expr dxo_mod(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (are_constants(call, a, b, &x, &y) && x >= 0 && y > 0)
        return dxo_number(call, x % y);
    return build(call, dx_mod, a, b);
}

dx_expr dxo_power(dxo_call *call, dx_expr a, dx_expr b)
{
    return build(call, dx_pow, a, b);
}

dx_expr dxo_bit_and(dxo_call *call, dx_expr a, dx_expr b)
{
    return build(call, dx_bit_and, a, b);
}

dx_expr dxo_bit_or(dxo_call *call, dx_expr a, dx_expr b)
{
    return build(call, dx_bit_or, a, b);
}

dx_expr dxo_bit_xor(dxo_call *call, dx_expr a, dx_expr b)
{
    return build(call, dx_bit_xor, a, b);
}

static dx_expr truncated_quotient(dx_context *cx, dx_expr a, dx_expr b)
{
    return dx_trunc(cx, dx_div(cx, a, b));
}

dx_expr dxo_truncdiv(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dxo_proves(call, dxo_at_least(call, a, 0)) && dxo_proves(call, dxo_at_least(call, b, 0)))
        return dxo_floordiv(call, a, b);
    return build(call, truncated_quotient, a, b);
}

dx_expr dxo_eq(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    if (dx_is_same(a, b) && dx_type_of(call->cx, a) == DX_TYPE_INTEGER)
        return dx_boolean(call->cx, true);
    return are_constants(call, a, b, &x, &y) ? dx_boolean(call->cx, x == y) : dx_eq(call->cx, a, b);
}

dx_expr dxo_ne(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    return are_constants(call, a, b, &x, &y) ? dx_boolean(call->cx, x != y) : dx_ne(call->cx, a, b);
}

dx_expr dxo_lt(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    return are_constants(call, a, b, &x, &y) ? dx_boolean(call->cx, x < y) : dx_lt(call->cx, a, b);
}

dx_expr dxo_le(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    return are_constants(call, a, b, &x, &y) ? dx_boolean(call->cx, x <= y) : dx_le(call->cx, a, b);
}

dx_expr dxo_gt(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    return are_constants(call, a, b, &x, &y) ? dx_boolean(call->cx, x > y) : dx_gt(call->cx, a, b);
}

dx_expr dxo_ge(dxo_call *call, dx_expr a, dx_expr b)
{
    int64_t x, y;

    return are_constants(call, a, b, &x, &y) ? dx_boolean(call->cx, x >= y) : dx_ge(call->cx, a, b);
}

dx_expr dxo_and(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dxo_is(call, a, false) || dxo_is(call, b, true))
        return a;
    return dxo_is(call, a, true) || dxo_is(call, b, false) ? b : dx_and(call->cx, a, b);
}

dx_expr dxo_or(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dxo_is(call, a, true) || dxo_is(call, b, false))
        return a;
    return dxo_is(call, a, false) || dxo_is(call, b, true) ? b : dx_or(call->cx, a, b);
}

dx_expr dxo_not(dxo_call *call, dx_expr a)
{
    int64_t x;

    return dx_get_constant(call->cx, a, &x) ? dx_boolean(call->cx, !x) : dx_not(call->cx, a);
}

dx_expr dxo_select(dxo_call *call, dx_expr condition, dx_expr a, dx_expr b)
{
    if (dx_is_same(a, b) || dxo_is(call, condition, true))
        return a;
    return dxo_is(call, condition, false) ? b : dx_select(call->cx, condition, a, b);
}

dx_expr dxo_plus(dxo_call *call, dx_expr a, int64_t number)
{
    return number < 0 ? dxo_sub(call, a, dxo_number(call, -number))
                      : dxo_add(call, a, dxo_number(call, number));
}

dx_expr dxo_at_least(dxo_call *call, dx_expr a, int64_t number)
{
    return dxo_ge(call, a, dxo_number(call, number));
}

dx_expr dxo_equals(dxo_call *call, dx_expr a, int64_t number)
{
    return dxo_eq(call, a, dxo_number(call, number));
}

dx_expr dxo_from_start(dxo_call *call, dx_expr index, dx_expr length)
{
    dx_expr is_from_end = dxo_lt(call, index, dxo_number(call, 0));

    return dxo_simplify(call, dxo_select(call, is_from_end, dxo_add(call, index, length), index));
}

dx_expr dxo_product(dxo_call *call, dxo_list factors)
{
    dx_expr product = dxo_number(call, 1);

    for (size_t i = 0; i < factors.count; i++)
        product = dxo_mul(call, product, factors.at[i]);
    return product;
}

dx_expr dxo_is_empty(dxo_call *call, dxo_list sizes)
{
    dx_expr is_empty = dx_boolean(call->cx, false);

    for (size_t i = 0; i < sizes.count; i++)
        if (!dxo_proves(call, dxo_at_least(call, sizes.at[i], 1)))
            is_empty = dxo_or(call, is_empty, dxo_equals(call, sizes.at[i], 0));
    return is_empty;
}
