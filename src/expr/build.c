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

#define UNARY_BUILDER(function, kind)           \
    dx_expr function(dx_context *cx, dx_expr a) \
    {                                           \
        return build_unary(cx, a, kind);        \
    }
#define BINARY_BUILDER(function, kind)                     \
    dx_expr function(dx_context *cx, dx_expr a, dx_expr b) \
    {                                                      \
        return build_binary(cx, a, b, kind);               \
    }

UNARY_BUILDER(dx_rank, DX_KIND_RANK)
UNARY_BUILDER(dx_numel, DX_KIND_NUMEL)
UNARY_BUILDER(dx_neg, DX_KIND_NEG)
UNARY_BUILDER(dx_abs, DX_KIND_ABS)
UNARY_BUILDER(dx_not, DX_KIND_NOT)
UNARY_BUILDER(dx_floor, DX_KIND_FLOOR)
UNARY_BUILDER(dx_ceil, DX_KIND_CEIL)
UNARY_BUILDER(dx_trunc, DX_KIND_TRUNC)
UNARY_BUILDER(dx_invert, DX_KIND_INVERT)
BINARY_BUILDER(dx_add, DX_KIND_ADD)
BINARY_BUILDER(dx_sub, DX_KIND_SUB)
BINARY_BUILDER(dx_mul, DX_KIND_MUL)
BINARY_BUILDER(dx_min, DX_KIND_MIN)
BINARY_BUILDER(dx_max, DX_KIND_MAX)
BINARY_BUILDER(dx_floordiv, DX_KIND_FLOORDIV)
BINARY_BUILDER(dx_ceildiv, DX_KIND_CEILDIV)
BINARY_BUILDER(dx_mod, DX_KIND_MOD)
BINARY_BUILDER(dx_align, DX_KIND_ALIGN)
BINARY_BUILDER(dx_pow, DX_KIND_POW)
BINARY_BUILDER(dx_div, DX_KIND_DIV)
BINARY_BUILDER(dx_exactdiv, DX_KIND_EXACTDIV)
BINARY_BUILDER(dx_eq, DX_KIND_EQ)
BINARY_BUILDER(dx_ne, DX_KIND_NE)
BINARY_BUILDER(dx_lt, DX_KIND_LT)
BINARY_BUILDER(dx_le, DX_KIND_LE)
BINARY_BUILDER(dx_gt, DX_KIND_GT)
BINARY_BUILDER(dx_ge, DX_KIND_GE)
BINARY_BUILDER(dx_and, DX_KIND_AND)
BINARY_BUILDER(dx_or, DX_KIND_OR)

/* dx_isqrt, dx_gcd and the other builders of these operators. */
#define DX_UNARY(kind, name) UNARY_BUILDER(dx_##name, DX_KIND_##kind)
#define DX_BINARY(kind, name) BINARY_BUILDER(dx_##name, DX_KIND_##kind)
#include "base/integer_operators.def"
