#include "onnx/values/terms.h"

dx_expr dxo_number(dxo_call *call, int64_t value)
{
    dxo_kept_number *kept = &call->reasoning->numbers[(uint32_t)value % DXO_KEPT_NUMBERS];

    if (kept->value != value || !dx_is_valid(kept->handle))
        *kept = (dxo_kept_number){value, dx_constant(call->cx, value)};
    return kept->handle;
}

bool dxo_is(dxo_call *call, dx_expr e, int64_t value)
{
    int64_t constant;

    return dx_get_constant(call->cx, e, &constant) && constant == value;
}

dx_expr dxo_apply(dxo_call *call, dx_kind kind, dx_expr a, dx_expr b)
{
    dx_expr e = dx_apply_operator(call->cx, kind, (dx_expr[]){a, b}, 2);
    bool has_no_value = dx_kind_of(call->cx, e) == kind &&
                        dx_kind_of(call->cx, a) == DX_KIND_CONSTANT &&
                        dx_kind_of(call->cx, b) == DX_KIND_CONSTANT;

    return has_no_value ? DXO_NOT_KNOWN : e;
}

dx_expr dxo_and(dxo_call *call, dx_expr a, dx_expr b)
{
    return dxo_is(call, a, false)   ? a
           : dxo_is(call, b, false) ? b
                                    : dxo_apply(call, DX_KIND_AND, a, b);
}

dx_expr dxo_or(dxo_call *call, dx_expr a, dx_expr b)
{
    return dxo_is(call, a, true)   ? a
           : dxo_is(call, b, true) ? b
                                   : dxo_apply(call, DX_KIND_OR, a, b);
}

dx_expr dxo_select(dxo_call *call, dx_expr condition, dx_expr a, dx_expr b)
{
    if (dx_is_same(a, b) || dxo_is(call, condition, true))
        return a;
    return dxo_is(call, condition, false) ? b : dx_select(call->cx, condition, a, b);
}

dx_expr dxo_not(dxo_call *call, dx_expr a)
{
    return dx_apply_operator(call->cx, DX_KIND_NOT, &a, 1);
}

dx_expr dxo_plus(dxo_call *call, dx_expr a, int64_t number)
{
    return dxo_add(call, a, dxo_number(call, number));
}

dx_expr dxo_at_least(dxo_call *call, dx_expr a, int64_t number)
{
    return dxo_apply(call, DX_KIND_GE, a, dxo_number(call, number));
}

dx_expr dxo_equals(dxo_call *call, dx_expr a, int64_t number)
{
    return dxo_eq(call, a, dxo_number(call, number));
}

dx_expr dxo_product(dxo_call *call, dxo_list factors)
{
    dx_expr product = factors.count > 0 ? factors.at[0] : dxo_number(call, 1);

    for (size_t i = 1; i < factors.count; i++)
        product = dxo_mul(call, product, factors.at[i]);
    return product;
}

dxo_list dxo_find(dxo_call *call, dx_expr e, dx_kind kind)
{
    dx_expr few[8];
    size_t count = dx_find(call->cx, e, kind, few, DX_COUNT(few));
    dx_expr *found = DXO_NEW(call->arena, dx_expr, count);

    if (count <= DX_COUNT(few))
        memcpy(found, few, count * sizeof *few);
    else
        dx_find(call->cx, e, kind, found, count);
    dxo_check(call);
    return (dxo_list){found, count};
}

dx_expr dxo_substitute(dxo_call *call, dx_expr e, dx_expr variable, dx_expr value)
{
    if (!dx_is_valid(value))
        return dxo_uses(call, e, variable) ? DXO_NOT_KNOWN : e;
    return dx_substitute(call->cx, e, &variable, &value, 1);
}

bool dxo_uses(dxo_call *call, dx_expr e, dx_expr variable)
{
    if (dx_operand_count(call->cx, e) == 0)
        return dx_is_same(e, variable);
    return !dx_is_same(e, dxo_substitute(call, e, variable, dxo_number(call, 1)));
}

/* Unlike a symbol, this cannot be the name of an axis. */
dx_expr dxo_position(dxo_call *call)
{
    return dx_dim(call->cx, dx_tensor(call->cx, INT64_MAX), 0);
}
