/* The public builders. */
#include "expr/print.h"
#include "expr/types.h"

static dx_expr build_leaf(dx_context *cx, dx_kind kind, int64_t value)
{
    return dx_wrap(cx, cx ? dx_make_leaf(cx, kind, value) : 0);
}

static dx_expr build_unary(dx_context *cx, dx_expr a, dx_kind kind)
{
    dx_id operand = dx_unwrap(cx, a);
    return dx_wrap(cx, operand ? dx_make_overloaded(cx, kind, operand, operand) : 0);
}

static dx_expr build_binary(dx_context *cx, dx_expr a, dx_expr b, dx_kind kind)
{
    dx_id left = dx_unwrap(cx, a), right = dx_unwrap(cx, b);
    return dx_wrap(cx, left ? dx_make_overloaded(cx, kind, left, right) : 0);
}

dx_expr dx_constant(dx_context *cx, int64_t value)
{
    return build_leaf(cx, DX_KIND_CONSTANT, value);
}

dx_expr dx_boolean(dx_context *cx, bool value)
{
    return build_leaf(cx, DX_KIND_BOOLEAN, value);
}

dx_expr dx_symbol(dx_context *cx, dx_text name)
{
    return dx_wrap(cx, cx ? dx_make_symbol(cx, name) : 0);
}

dx_expr dx_input(dx_context *cx, size_t index)
{
    return build_leaf(cx, DX_KIND_INPUT, (int64_t)index);
}

dx_expr dx_tensor(dx_context *cx, uint64_t id)
{
    return build_leaf(cx, DX_KIND_TENSOR, (int64_t)id);
}

dx_expr dx_hole(dx_context *cx)
{
    return build_leaf(cx, DX_KIND_HOLE, 0);
}

dx_expr dx_list(dx_context *cx, const dx_expr *elements, size_t count)
{
    dx_id ids[DX_MAX_RANK];

    if (!cx || !dx_check_list_length(cx, count))
        return (dx_expr){0};
    for (size_t i = 0; i < count; i++)
        ids[i] = dx_unwrap(cx, elements[i]);
    return dx_wrap(cx, dx_make(cx, DX_KIND_LIST, count ? ids : NULL, count));
}

dx_expr dx_constant_list(dx_context *cx, dx_dims values)
{
    dx_id ids[DX_MAX_RANK];

    if (!cx || !dx_check_list_length(cx, values.rank))
        return (dx_expr){0};
    for (size_t i = 0; i < values.rank; i++)
        ids[i] = dx_make_constant(cx, values.dims[i]);
    return dx_wrap(cx, dx_make(cx, DX_KIND_LIST, values.rank ? ids : NULL, values.rank));
}

dx_expr dx_axes_of(dx_context *cx, dx_expr x, size_t rank)
{
    dx_id shape = dx_unwrap(cx, x), ids[DX_MAX_RANK];

    if (!shape || !dx_check_list_length(cx, rank))
        return (dx_expr){0};
    for (size_t i = 0; i < rank; i++)
        ids[i] = dx_make_dim(cx, shape, (int64_t)i);
    return dx_wrap(cx, dx_make(cx, DX_KIND_LIST, rank ? ids : NULL, rank));
}

dx_expr dx_as_strides(dx_context *cx, dx_expr list)
{
    dx_id id = dx_unwrap(cx, list);

    if (id && !dx_is_list_node(cx, id))
        id = dx_fail(cx, DX_ERROR_TYPE, "as_strides needs a list of elements, but `%s` is not one",
                     dx_brief(cx, id).text);
    if (!id)
        return (dx_expr){0};
    return dx_wrap(cx,
                   dx_make(cx, DX_KIND_STRIDES, dx_node_elements(cx, id), dx_node_count(cx, id)));
}

dx_expr dx_dim(dx_context *cx, dx_expr shape, int64_t axis)
{
    return build_binary(cx, shape, dx_constant(cx, axis), DX_KIND_DIM);
}

dx_expr dx_select(dx_context *cx, dx_expr condition, dx_expr a, dx_expr b)
{
    dx_id test = dx_unwrap(cx, condition), taken = dx_unwrap(cx, a), other = dx_unwrap(cx, b);
    return dx_wrap(cx, test ? dx_make_select(cx, test, taken, other) : 0);
}

dx_expr dx_rank(dx_context *cx, dx_expr shape)
{
    return build_unary(cx, shape, DX_KIND_RANK);
}

dx_expr dx_numel(dx_context *cx, dx_expr shape)
{
    return build_unary(cx, shape, DX_KIND_NUMEL);
}

dx_expr dx_neg(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_NEG);
}

dx_expr dx_abs(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_ABS);
}

dx_expr dx_not(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_NOT);
}

dx_expr dx_floor(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_FLOOR);
}

dx_expr dx_ceil(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_CEIL);
}

dx_expr dx_trunc(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_TRUNC);
}

dx_expr dx_add(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_ADD);
}

dx_expr dx_sub(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_SUB);
}

dx_expr dx_mul(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_MUL);
}

dx_expr dx_min(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_MIN);
}

dx_expr dx_max(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_MAX);
}

dx_expr dx_floordiv(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_FLOORDIV);
}

dx_expr dx_ceildiv(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_CEILDIV);
}

dx_expr dx_mod(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_MOD);
}

dx_expr dx_align(dx_context *cx, dx_expr a, dx_expr multiple)
{
    return build_binary(cx, a, multiple, DX_KIND_ALIGN);
}

dx_expr dx_pow(dx_context *cx, dx_expr a, dx_expr exponent)
{
    return build_binary(cx, a, exponent, DX_KIND_POW);
}

dx_expr dx_div(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_DIV);
}

dx_expr dx_exactdiv(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_EXACTDIV);
}

dx_expr dx_eq(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_EQ);
}

dx_expr dx_ne(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_NE);
}

dx_expr dx_lt(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_LT);
}

dx_expr dx_le(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_LE);
}

dx_expr dx_gt(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_GT);
}

dx_expr dx_ge(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_GE);
}

dx_expr dx_and(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_AND);
}

dx_expr dx_or(dx_context *cx, dx_expr a, dx_expr b)
{
    return build_binary(cx, a, b, DX_KIND_OR);
}

dx_expr dx_invert(dx_context *cx, dx_expr a)
{
    return build_unary(cx, a, DX_KIND_INVERT);
}

/* dx_isqrt, dx_gcd and the other builders of these operators. */
#define DX_UNARY(kind, name, ...)                  \
    dx_expr dx_##name(dx_context *cx, dx_expr a)   \
    {                                              \
        return build_unary(cx, a, DX_KIND_##kind); \
    }
#define DX_BINARY(kind, name, ...)                          \
    dx_expr dx_##name(dx_context *cx, dx_expr a, dx_expr b) \
    {                                                       \
        return build_binary(cx, a, b, DX_KIND_##kind);      \
    }
#include "base/integer_operators.def"
