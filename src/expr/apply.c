/* The public builder that takes its operator as a value, and folds. */
#include "expr/fold.h"
#include "expr/precision.h"
#include "expr/types.h"

static bool is_exact_operator(dx_kind kind)
{
    if (kind <= DX_KIND_INVALID || kind > DX_KIND_LIST_MIN)
        return false;
    const dx_operator *row = &dx_operators[kind];
    return (row->takes == DX_TAKES_NUMBERS || row->takes == DX_TAKES_INTEGERS ||
            row->takes == DX_TAKES_CONDITIONS || row->takes == DX_TAKES_BRANCHES) &&
           row->gives != DX_GIVES_FRACTION && !dx_kind_has(kind, DX_GIVES_DOUBLE);
}

static bool is_plain_integer(const dx_context *cx, dx_id id)
{
    return dx_node_type(cx, id) == DX_TYPE_INTEGER && dx_node_kind(cx, id) != DX_KIND_HOLE &&
           !dx_is_float(cx, id);
}

/* Of an operator with one operand, `b` is `a`. */
static dx_id fold_on_integers(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    int64_t value;

    if (dx_operators[kind].arity == 2)
        return dx_fold(cx, kind, a, b);
    if (dx_kind_has(kind, DX_ROUNDS))
        return a;
    if (dx_is_constant_node(cx, a) && kind == DX_KIND_INVERT)
        return dx_make_constant(cx, ~dx_node_value(cx, a));
    if (dx_is_constant_node(cx, a) &&
        dx_apply(kind, dx_node_value(cx, a), dx_node_value(cx, a), &value) == DX_OK)
        return dx_make_constant(cx, value);
    return dx_make_unary(cx, kind, a);
}

/* Of a node that is built, so that its operands are known to fit it. */
static dx_id fold_conditions(dx_context *cx, dx_id node)
{
    dx_kind kind = dx_node_kind(cx, node);
    dx_id a = dx_node_operand(cx, node, 0);
    dx_id b = dx_node_operand(cx, node, dx_node_count(cx, node) - 1);

    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return dx_fold_logic(cx, kind, a, b);
    if (kind == DX_KIND_SELECT && !dx_is_float(cx, node))
        return dx_fold_select(cx, a, dx_node_operand(cx, node, 1), b);
    if (dx_node_kind(cx, a) != DX_KIND_BOOLEAN || dx_node_kind(cx, b) != DX_KIND_BOOLEAN)
        return node;
    if (kind == DX_KIND_NOT)
        return dx_make_boolean(cx, dx_is_boolean(cx, a, false));
    return dx_make_boolean(cx, (a == b) == (kind == DX_KIND_SAME_TRUTH));
}

static dx_id apply_operator(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count)
{
    const dx_operator *row = &dx_operators[kind];
    dx_id first = operands[0], last = operands[count - 1];

    if ((row->takes == DX_TAKES_NUMBERS || row->takes == DX_TAKES_INTEGERS) &&
        is_plain_integer(cx, first) && is_plain_integer(cx, last))
        return fold_on_integers(cx, kind, first, last);
    dx_id node = kind == DX_KIND_SELECT ? dx_make_select(cx, first, operands[1], last)
                                        : dx_make_overloaded(cx, kind, first, last);
    return node && dx_node_type(cx, first) == DX_TYPE_CONDITION ? fold_conditions(cx, node) : node;
}

dx_expr dx_apply_operator(dx_context *cx, dx_kind kind, const dx_expr *operands, size_t count)
{
    dx_id ids[3] = {0};

    if (!cx)
        return (dx_expr){0};
    if (!is_exact_operator(kind))
        return dx_wrap(cx, dx_fail(cx, DX_ERROR_ARGUMENT,
                                   "kind %d is no operator on integers or conditions", (int)kind));
    if (count == 0 || count != dx_operators[kind].arity)
        return dx_wrap(cx, dx_fail(cx, DX_ERROR_ARGUMENT, "'%s' takes %d operands, not %zu",
                                   dx_operators[kind].name, dx_operators[kind].arity, count));
    for (size_t i = 0; i < count; i++) {
        ids[i] = dx_unwrap(cx, operands[i]);
        if (!ids[i])
            return (dx_expr){0};
    }
    return dx_wrap(cx, apply_operator(cx, kind, ids, count));
}
