/* Where the integers of a tensor lie, so that a table which they index limits its sizes. */
#include <stdlib.h>

#include "onnx/values/elements.h"
#include "onnx/values/quantifiers.h"

/* The longest stored vector that is read to see whether it counts in even steps. */
enum { LONGEST_PROGRESSION = 1 << 16, DEEPEST_PROFILE = 16 };

/* Each tensor is read once, however many nodes use it. */
static dxo_extremes stored_extremes(dxo_call *call, const dxo_stored_tensor *tensor)
{
    dx_expr *known = dxo_recall_for(call, (dxo_question)stored_extremes, tensor);
    int64_t ends[2];

    if (!dx_is_valid(*known) && dxo_read_stored_range(tensor, &ends[0], &ends[1]))
        *known = dx_constant_list(call->cx, (dx_dims){ends, 2});
    return (dxo_extremes){dx_operand(call->cx, *known, 0), dx_operand(call->cx, *known, 1)};
}

/* Whether a formula of the position only rises, or only falls. */
static bool is_monotonic(dxo_call *call, dx_expr e)
{
    dx_expr position = dxo_position(call);

    for (int depth = 0; depth < DEEPEST_PROFILE && !dx_is_same(e, position); depth++) {
        dx_kind kind = dx_kind_of(call->cx, e);

        if (kind != DX_KIND_ADD && kind != DX_KIND_SUB && kind != DX_KIND_MUL &&
            kind != DX_KIND_MIN && kind != DX_KIND_MAX && kind != DX_KIND_FLOORDIV)
            return false;

        bool is_right = dxo_uses(call, dx_operand(call->cx, e, 1), position);
        if (is_right &&
            (kind == DX_KIND_FLOORDIV || dxo_uses(call, dx_operand(call->cx, e, 0), position)))
            return false;
        e = dx_operand(call->cx, e, is_right);
    }
    return dx_is_same(e, position);
}

dxo_extremes dxo_extremes_among(dxo_call *call, dxo_list elements, size_t stride)
{
    dxo_extremes extremes = {0};

    for (size_t i = 0; elements.at && i < elements.count; i += stride) {
        extremes.least = i > 0 ? dxo_min(call, extremes.least, elements.at[i]) : elements.at[i];
        extremes.greatest =
            i > 0 ? dxo_max(call, extremes.greatest, elements.at[i]) : elements.at[i];
    }
    return extremes;
}

dxo_extremes dxo_extremes_of(dxo_call *call, const dxo_value *value)
{
    if (value->kind != DXO_TENSOR || !dxo_integer_bits(value->type))
        return (dxo_extremes){0};
    if (dx_is_valid(value->extremes.least) && dx_is_valid(value->extremes.greatest))
        return value->extremes;
    if (value->stored && value->sizes.count > 0)
        return stored_extremes(call, value->stored);

    dxo_list elements = dxo_elements(call, value);
    dx_expr formula = value->profile.element;

    if (elements.at || !dx_is_valid(formula) || !is_monotonic(call, formula))
        return dxo_extremes_among(call, elements, 1);

    dx_expr last = dxo_plus(call, value->sizes.at[value->profile.axis], -1);
    return dxo_extremes_among(
        call,
        DXO_LIST(dxo_substitute(call, formula, dxo_position(call), dxo_number(call, 0)),
                 dxo_substitute(call, formula, dxo_position(call), last)),
        1);
}

dx_expr dxo_uniform_element(dxo_call *call, const dxo_value *value)
{
    dxo_extremes extremes = dxo_extremes_of(call, value);

    return dx_is_same(extremes.least, extremes.greatest) ? extremes.least : DXO_NOT_KNOWN;
}

size_t dxo_long_axis(dxo_call *call, const dxo_value *value)
{
    size_t rank = value->sizes.count, found = rank;

    for (size_t i = 0; i < rank; i++) {
        if (dxo_is(call, value->sizes.at[i], 1))
            continue;
        if (found < rank)
            return rank;
        found = i;
    }
    return found;
}

/* The formula of elements that are known one by one: a progression, or else a choice of few. */
static dx_expr formula_of_elements(dxo_call *call, const dx_expr *elements, size_t count)
{
    dx_expr step = dxo_sub(call, elements[1], elements[0]);

    for (size_t i = 2; i < count; i++)
        if (!dx_is_same(step, dxo_sub(call, elements[i], elements[i - 1])))
            return dxo_pick(call, elements, count, 1, dxo_position(call));
    return dxo_add(call, elements[0], dxo_mul(call, dxo_position(call), step));
}

dxo_profile dxo_profile_of(dxo_call *call, const dxo_value *value)
{
    size_t axis = dxo_long_axis(call, value);
    int64_t count;

    if (dx_is_valid(value->profile.element) || !dxo_integer_bits(value->type) ||
        axis == value->sizes.count || !dx_get_constant(call->cx, value->sizes.at[axis], &count) ||
        count < 2 || count > LONGEST_PROGRESSION)
        return value->profile;
    if (!value->stored)
        return (dxo_profile){value->elements
                                 ? formula_of_elements(call, value->elements, (size_t)count)
                                 : DXO_NOT_KNOWN,
                             axis};

    dx_expr *known = dxo_recall_for(call, (dxo_question)dxo_profile_of, value->stored);
    if (!dx_is_valid(*known)) {
        const dx_expr *elements = dxo_stored_elements(call, value->stored, (size_t)count);
        dx_expr formula =
            elements ? formula_of_elements(call, elements, (size_t)count) : DXO_NOT_KNOWN;

        *known = dx_is_valid(formula) ? formula : dx_hole(call->cx);
    }
    return (dxo_profile){dx_kind_of(call->cx, *known) == DX_KIND_HOLE ? DXO_NOT_KNOWN : *known,
                         axis};
}

/* Whether every element of `a` meets every element of `b`. */
static bool are_independent(dxo_call *call, const dxo_value *a, const dxo_value *b)
{
    for (size_t i = 1; i <= a->sizes.count && i <= b->sizes.count; i++)
        if (!dxo_is(call, a->sizes.at[a->sizes.count - i], 1) &&
            !dxo_is(call, b->sizes.at[b->sizes.count - i], 1))
            return false;
    return a->has_rank && b->has_rank;
}

static bool is_never_negative(dxo_call *call, dxo_extremes extremes)
{
    return dxo_proves(call, dxo_at_least(call, extremes.least, 0));
}

/* An operand as a formula of the position along an axis of the result, which the first such sets.
 */
static dx_expr operand_formula(dxo_call *call, const dxo_value *result, const dxo_value *operand,
                               size_t *axis)
{
    size_t own = operand->profile.axis + result->sizes.count - operand->sizes.count;

    if (!dx_is_valid(operand->profile.element))
        return dxo_uniform_element(call, operand);
    if ((*axis != own && *axis < result->sizes.count) ||
        !dx_is_same(operand->sizes.at[operand->profile.axis], result->sizes.at[own]))
        return DXO_NOT_KNOWN;
    *axis = own;
    return operand->profile.element;
}

void dxo_combine_ranges(dxo_call *call, dxo_value *result, dx_kind kind, const dxo_value *a,
                        const dxo_value *b)
{
    if (abs(dxo_integer_bits(result->type)) < 32 || a->type != result->type || b->type != a->type ||
        !result->has_rank)
        return;

    dxo_extremes x = dxo_extremes_of(call, a), y = dxo_extremes_of(call, b);
    if (kind == DX_KIND_DIV && is_never_negative(call, x) &&
        dxo_proves(call, dxo_at_least(call, y.least, 1)))
        kind = DX_KIND_FLOORDIV;

    bool falls = kind == DX_KIND_SUB || kind == DX_KIND_FLOORDIV;
    bool rises = kind == DX_KIND_ADD || kind == DX_KIND_MIN || kind == DX_KIND_MAX ||
                 (kind == DX_KIND_MUL && is_never_negative(call, x) && is_never_negative(call, y));

    /* Where each pair of elements meets, a monotonic operation has its extremes at theirs. */
    if ((falls || rises) && (dx_is_same(x.least, x.greatest) || dx_is_same(y.least, y.greatest) ||
                             are_independent(call, a, b)))
        result->extremes =
            (dxo_extremes){dxo_apply(call, kind, x.least, falls ? y.greatest : y.least),
                           dxo_apply(call, kind, x.greatest, falls ? y.least : y.greatest)};
    if (falls || rises || kind == DX_KIND_MUL || kind == DX_KIND_MOD) {
        size_t axis = result->sizes.count;
        dx_expr first = operand_formula(call, result, a, &axis);
        dx_expr second = operand_formula(call, result, b, &axis);

        if (axis < result->sizes.count)
            result->profile = (dxo_profile){dxo_apply(call, kind, first, second), axis};
    }
}

bool dxo_require_elements(dxo_call *call, const dxo_value *value, dxo_index_range range,
                          dxo_list used)
{
    static const char cause[] = "an index is out of range";
    dxo_extremes extremes = dxo_extremes_of(call, value);
    bool has_extremes = dx_is_valid(extremes.least) && dx_is_valid(extremes.greatest);
    int64_t least;

    if (!has_extremes && (value->kind != DXO_TENSOR || !dx_is_valid(value->profile.element)))
        return false;
    if (!has_extremes)
        extremes = (dxo_extremes){value->profile.element, value->profile.element};

    dx_expr fits = dxo_lt(call, extremes.greatest, range.end);
    if (!dx_get_constant(call->cx, extremes.least, &least) || least < 0)
        fits = dxo_and(call, fits,
                       dxo_at_least(call,
                                    range.counts_from_end ? dxo_add(call, extremes.least, range.end)
                                                          : extremes.least,
                                    0));
    if (dxo_is(call, fits, true))
        return true;
    fits = dxo_or(call, dxo_is_empty(call, used), fits);
    if (!has_extremes)
        return dxo_require_for_all(call, fits, dxo_position(call),
                                   value->sizes.at[value->profile.axis], cause);
    dxo_require(call, fits, cause);
    return true;
}
