/* How often a loop runs, from the condition that its body gives. */
#include "onnx/engine/induction.h"
#include "onnx/engine/inference.h"
#include "onnx/values/quantifiers.h"

/* How deep the `And` nodes of the condition are taken apart. */
enum { MOST_CONDITION_DEPTH = 4 };

static bool is_invariant(const dxo_iteration *loop, dx_expr e)
{
    return dx_is_valid(e) && dx_is_same(dxo_in_iteration(loop, e, dxo_number(loop->call, 0)), e);
}

/* TensorFlow's exporter compares its counters as reals. That is as good while they are small. */
static dx_expr compared_integer(const dxo_iteration *loop, dx_expr side)
{
    dxo_call *call = loop->call;
    dx_expr integer = dxo_integer_behind(call, side);

    if (dx_is_same(integer, side) || is_invariant(loop, integer))
        return integer;
    return dxo_keeps_within(call, dxo_compares_exactly(call, integer)) ? integer : DXO_NOT_KNOWN;
}

/* A number that is at least 0 just where a comparison of integers holds. */
static dx_expr margin_of(const dxo_iteration *loop, dx_expr comparison)
{
    dxo_call *call = loop->call;
    dx_kind kind = dx_kind_of(call->cx, comparison);
    bool is_less = kind == DX_KIND_LT || kind == DX_KIND_LE;

    if (!is_less && kind != DX_KIND_GT && kind != DX_KIND_GE)
        return DXO_NOT_KNOWN;

    dx_expr high = dx_operand(call->cx, comparison, is_less),
            low = dx_operand(call->cx, comparison, !is_less);
    if (!dx_is_valid(dxo_integer_behind(call, high)) || !dx_is_valid(dxo_integer_behind(call, low)))
        return DXO_NOT_KNOWN;
    high = compared_integer(loop, high);
    low = compared_integer(loop, low);

    dx_expr margin = dxo_sub(call, high, low);
    return kind == DX_KIND_LT || kind == DX_KIND_GT ? dxo_plus(call, margin, -1) : margin;
}

/* For `while (i < n)`: a margin m - s*t is first negative after iteration max(m // s + 1, 0). */
static dx_expr count_until_false(const dxo_iteration *loop, dx_expr goes_on)
{
    dxo_call *call = loop->call;
    dx_expr most = dx_is_valid(loop->most) ? loop->most : dxo_number(call, INT64_MAX);

    if (is_invariant(loop, goes_on))
        return dxo_select(call, goes_on, most, dxo_number(call, 1));

    dx_expr margin = margin_of(loop, goes_on),
            first = dxo_in_iteration(loop, margin, dxo_number(call, 0));
    dx_expr slope = dxo_simplify(
        call, dxo_sub(call, first, dxo_in_iteration(loop, margin, dxo_number(call, 1))));

    if (dxo_proves(call, dxo_at_least(call, slope, 1)) &&
        dxo_proves(call,
                   dxo_eq(call, margin, dxo_sub(call, first, dxo_mul(call, slope, loop->index)))))
        return dxo_max(call, dxo_plus(call, dxo_floordiv(call, first, slope), 2),
                       dxo_number(call, 1));
    if (dxo_uses_data_of(call, loop->extension, goes_on))
        return DXO_NOT_KNOWN;
    return dxo_plus(call, dxo_first_failure(call, goes_on, loop->index, dxo_plus(call, most, -1)),
                    1);
}

/* `while (a and b)` ends with the first of them to fail. */
static dx_expr count_until_any_false(const dxo_iteration *loop, dx_expr goes_on, int depth)
{
    dx_context *cx = loop->call->cx;

    if (dx_kind_of(cx, goes_on) != DX_KIND_AND || depth == MOST_CONDITION_DEPTH)
        return count_until_false(loop, goes_on);

    dx_expr left = count_until_any_false(loop, dx_operand(cx, goes_on, 0), depth + 1);
    dx_expr right = count_until_any_false(loop, dx_operand(cx, goes_on, 1), depth + 1);
    return dxo_min(loop->call, left, right);
}

dx_expr dxo_trip_count(const dxo_iteration *loop)
{
    dxo_call *call = loop->call;

    if (dxo_is(call, loop->goes_on, true))
        return loop->most;

    dx_expr count = count_until_any_false(loop, loop->goes_on, 0);
    dxo_note_use(call, count);
    return dx_is_valid(loop->most) ? dxo_min(call, count, loop->most) : count;
}
