/* For a host that keeps expressions as data of its own: nodes and values, by their kind. */
#include "expr/lists.h"
#include "expr/precision.h"
#include "expr/print.h"

static bool is_kind(dx_kind kind)
{
    return kind > DX_KIND_INVALID && kind <= DX_KIND_NUMPY_DOUBLE;
}

static dx_id make_slice_from(dx_context *cx, dx_id list, dx_id numbers)
{
    bool is_slicing = dx_is_list_node(cx, numbers) && dx_node_count(cx, numbers) == 3;
    int64_t values[3] = {0};

    for (uint32_t i = 0; is_slicing && i < 3; i++) {
        is_slicing = dx_is_constant_node(cx, dx_node_operand(cx, numbers, i));
        values[i] = dx_node_value(cx, dx_node_operand(cx, numbers, i));
    }
    if (!is_slicing)
        return dx_fail(cx, DX_ERROR_TYPE, "a slice needs constants [start, stop, step], not `%s`",
                       dx_brief(cx, numbers).text);
    return dx_make_slice(cx, list, (dx_slicing){values[0], values[1], values[2]});
}

/* The kinds that only lowering makes convert nothing, so an integer would be misread there. */
static bool check_lowered_operands(dx_context *cx, dx_kind kind, const dx_id *operands)
{
    const dx_operator *row = &dx_operators[kind];

    for (uint32_t i = 0; i < row->arity; i++) {
        bool is_double = dx_is_float(cx, operands[i]);
        bool is_integer = !is_double && dx_node_type(cx, operands[i]) == DX_TYPE_INTEGER;

        if (dx_reads_double(row, i) ? !is_double : !is_integer)
            return dx_fail(cx, DX_ERROR_TYPE, "kind %d needs %s, but `%s` is not one", (int)kind,
                           dx_reads_double(row, i) ? "a double" : "an integer",
                           dx_brief(cx, operands[i]).text);
    }
    return true;
}

static dx_id make_operator(dx_context *cx, dx_kind kind, const dx_id *operands)
{
    if (kind == DX_KIND_LIST_JOIN)
        return dx_make_joined(cx, operands, 2);
    if (kind == DX_KIND_LIST_SLICE)
        return make_slice_from(cx, operands[0], operands[1]);
    if (kind >= DX_KIND_TRUE_DIV && kind <= DX_KIND_FLOAT_POW &&
        !check_lowered_operands(cx, kind, operands))
        return 0;
    return dx_make(cx, kind, operands, dx_operators[kind].arity);
}

dx_expr dx_build(dx_context *cx, dx_kind kind, const dx_expr *operands, size_t count)
{
    dx_id ids[3] = {0};

    if (kind == DX_KIND_LIST || !cx)
        return dx_list(cx, operands, count);
    if (kind == DX_KIND_STRIDES)
        return dx_as_strides(cx, dx_list(cx, operands, count));
    if (!is_kind(kind) || count == 0 || count != dx_operators[kind].arity)
        return dx_wrap(cx, dx_fail(cx, DX_ERROR_ARGUMENT, "kind %d is no operator on %zu operands",
                                   (int)kind, count));
    for (size_t i = 0; i < count; i++) {
        ids[i] = dx_unwrap(cx, operands[i]);
        if (!ids[i])
            return (dx_expr){0};
    }
    return dx_wrap(cx, make_operator(cx, kind, ids));
}

dx_status dx_compute_operator(dx_kind kind, int64_t a, int64_t b, int64_t *result)
{
    bool is_core = kind >= DX_KIND_ADD && kind <= DX_KIND_ABS;

    if (!is_core && (kind < DX_KIND_SHIFT_LEFT || kind > DX_KIND_NEXT_POWER_OF_2))
        return DX_ERROR_ARGUMENT;
    return dx_apply(kind, a, dx_operators[kind].arity == 1 ? a : b, result);
}
