/* One element of a cast or an elementwise operator. Reals are the core's floating point. */
#include <float.h>

#include "onnx/values/elements.h"

dx_expr dxo_to_real(dxo_call *call, dx_expr e, int32_t type)
{
    dx_precision wanted = type == DXO_FLOAT ? DX_PRECISION_SINGLE : DX_PRECISION_DOUBLE;

    if (dx_precision_of(call->cx, e) == wanted)
        return e;
    return type == DXO_FLOAT ? dx_float32(call->cx, e) : dx_float(call->cx, e);
}

/* A bare decimal would take on its neighbour's precision, and a whole one fold as an integer. */
dx_expr dxo_real(dxo_call *call, double number, int32_t type)
{
    if (!(number >= -DBL_MAX && number <= DBL_MAX))
        return DXO_NOT_KNOWN;

    dx_expr decimal = dx_float_constant(call->cx, number);
    return type == DXO_FLOAT ? dx_float32(call->cx, decimal) : dx_float(call->cx, decimal);
}

static bool is_conversion(dxo_call *call, dx_expr e)
{
    return dx_kind_of(call->cx, e) == DX_KIND_TO_SINGLE ||
           dx_kind_of(call->cx, e) == DX_KIND_TO_DOUBLE;
}

bool dxo_get_real(dxo_call *call, dx_expr e, double *number)
{
    int64_t whole;

    while (is_conversion(call, e))
        e = dx_operand(call->cx, e, 0);
    if (dx_get_constant(call->cx, e, &whole))
        *number = (double)whole;
    else if (!dx_get_float(call->cx, e, number))
        return false;
    /* No conversion changes such a number. */
    return *number >= -FLT_MAX && *number <= FLT_MAX && *number == (float)*number;
}

dx_expr dxo_integer_behind(dxo_call *call, dx_expr e)
{
    double number;

    if (dxo_get_real(call, e, &number))
        return number >= INT32_MIN && number <= INT32_MAX && number == (int32_t)number
                   ? dxo_number(call, (int32_t)number)
                   : DXO_NOT_KNOWN;
    while (is_conversion(call, e))
        e = dx_operand(call->cx, e, 0);
    return dx_type_of(call->cx, e) == DX_TYPE_INTEGER ? e : DXO_NOT_KNOWN;
}

/* Rounding keeps order, and changes neither such an integer nor its neighbours. */
dx_expr dxo_compares_exactly(dxo_call *call, dx_expr integer)
{
    int64_t limit = (int64_t)1 << FLT_MANT_DIG;

    return dxo_and(call, dxo_lt(call, dxo_number(call, -limit), integer),
                   dxo_lt(call, integer, dxo_number(call, limit)));
}

/* A constant wraps around. A size that a model puts in 32 bits is required to fit there. */
static dx_expr narrowed(dxo_call *call, dx_expr integer, int bits)
{
    int width = bits < 0 ? -bits : bits;
    int64_t constant;

    if (bits == -64 || !dx_is_valid(integer))
        return integer;
    if (width == 64)
        return dxo_proves(call, dxo_at_least(call, integer, 0)) ? integer : DXO_NOT_KNOWN;

    int64_t modulus = (int64_t)1 << width, least = bits < 0 ? -modulus / 2 : 0;
    if (dx_get_constant(call->cx, integer, &constant))
        return dxo_number(
            call, least + (int64_t)(((uint64_t)constant - (uint64_t)least) % (uint64_t)modulus));

    dx_expr is_above = dxo_at_least(call, integer, least);
    dx_expr is_below = dxo_le(call, integer, dxo_number(call, least + modulus - 1));
    bool fits = bits == -32 ? dxo_keeps_within(call, is_above) : dxo_proves(call, is_above);

    fits = fits && (width == 32 ? dxo_keeps_within(call, is_below) : dxo_proves(call, is_below));
    return fits ? integer : DXO_NOT_KNOWN;
}

dx_expr dxo_convert(dxo_call *call, dx_expr element, int32_t from, int32_t to)
{
    if (!dx_is_valid(element))
        return element;
    if (from == DXO_BOOL && to != DXO_BOOL)
        element = dxo_select(call, element, dxo_number(call, 1), dxo_number(call, 0));
    if (to == DXO_BOOL)
        return from == DXO_BOOL ? element
                                : dxo_simplify(call, dxo_ne(call, element, dxo_number(call, 0)));
    if (dxo_is_real_type(to))
        return dxo_to_real(call, element, to);
    if (!dxo_integer_bits(to))
        return DXO_NOT_KNOWN;
    if (dxo_is_real_type(from) || dxo_is_half_type(from))
        element = dxo_simplify(call, dx_trunc(call->cx, element));
    return narrowed(call, element, dxo_integer_bits(to));
}

/* Simplified at once, so that a Where on it can pick a side. */
static dx_expr compare_elements(dxo_call *call, dx_kind kind, int32_t type, dx_expr a, dx_expr b)
{
    if (type == DXO_BOOL) {
        a = dxo_convert(call, a, type, DXO_INT64);
        b = dxo_convert(call, b, type, DXO_INT64);
    } else if (dxo_is_real_type(type)) {
        dx_expr x = dxo_integer_behind(call, a), y = dxo_integer_behind(call, b);

        if (dx_is_valid(x) && dx_is_valid(y) &&
            (dxo_proves(call, dxo_compares_exactly(call, x)) ||
             dxo_proves(call, dxo_compares_exactly(call, y))))
            return dxo_simplify(call, dxo_apply(call, kind, x, y));
    }
    return dxo_simplify(call, dxo_apply(call, kind, a, b));
}

static dx_expr of_conditions(dxo_call *call, dx_kind kind, dx_expr a, dx_expr b)
{
    if (kind == DX_KIND_AND || kind == DX_KIND_MIN)
        return dxo_and(call, a, b);
    if (kind == DX_KIND_OR || kind == DX_KIND_MAX)
        return dxo_or(call, a, b);
    if (kind == DX_KIND_DIFFERENT_TRUTH)
        return dxo_select(call, a, dxo_not(call, b), b);
    return kind == DX_KIND_NOT ? dxo_not(call, a) : DXO_NOT_KNOWN;
}

static dx_expr of_integers(dxo_call *call, dx_kind kind, dx_expr a, dx_expr b)
{
    switch (kind) {
    case DX_KIND_DIV:
        return dxo_truncdiv(call, a, b);
    case DX_KIND_POW:
        return dxo_proves(call, dxo_at_least(call, b, 0)) ? dxo_apply(call, kind, a, b)
                                                          : DXO_NOT_KNOWN;
    case DX_KIND_NEG:
    case DX_KIND_INVERT:
        return dxo_sub(call, dxo_number(call, kind == DX_KIND_NEG ? 0 : -1), a);
    case DX_KIND_ABS:
        return dxo_max(call, a, of_integers(call, DX_KIND_NEG, a, a));
    case DX_KIND_ADD:
    case DX_KIND_SUB:
    case DX_KIND_MUL:
    case DX_KIND_MOD:
    case DX_KIND_MIN:
    case DX_KIND_MAX:
    case DX_KIND_BIT_AND:
    case DX_KIND_BIT_OR:
    case DX_KIND_BIT_XOR:
        return dxo_apply(call, kind, a, b);
    default:
        return DXO_NOT_KNOWN;
    }
}

static dx_expr of_reals(dxo_call *call, dx_kind kind, int32_t type, dx_expr a, dx_expr b)
{
    switch (kind) {
    case DX_KIND_DIV:
        return dx_true_div(call->cx, a, b);
    case DX_KIND_SQRT:
        return dxo_to_real(call, dx_sqrt(call->cx, a), type);
    case DX_KIND_NEG:
    case DX_KIND_ABS:
        return dx_apply_operator(call->cx, kind, &a, 1);
    case DX_KIND_FLOOR:
    case DX_KIND_CEIL:
    case DX_KIND_ROUND:
        return dxo_to_real(call, dxo_simplify(call, dx_apply_operator(call->cx, kind, &a, 1)),
                           type);
    case DX_KIND_ADD:
    case DX_KIND_SUB:
    case DX_KIND_MUL:
    case DX_KIND_MIN:
    case DX_KIND_MAX:
        return dxo_apply(call, kind, a, b);
    default:
        return DXO_NOT_KNOWN;
    }
}

dx_expr dxo_compute(dxo_call *call, dx_kind kind, int32_t type, dx_expr a, dx_expr b)
{
    if (kind == DX_KIND_EQ || kind == DX_KIND_LT || kind == DX_KIND_LE || kind == DX_KIND_GT ||
        kind == DX_KIND_GE)
        return compare_elements(call, kind, type, a, b);
    if (type == DXO_BOOL)
        return of_conditions(call, kind, a, b);
    if (dxo_integer_bits(type))
        return narrowed(call, of_integers(call, kind, a, b), dxo_integer_bits(type));
    if (dxo_is_real_type(type) || kind == DX_KIND_MIN || kind == DX_KIND_MAX)
        return of_reals(call, kind, type, a, b);
    return DXO_NOT_KNOWN;
}
