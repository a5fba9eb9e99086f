#include "onnx/rules/microsoft.h"

#include "onnx/engine/inference.h"

dx_expr dxo_has_sizes(dxo_call *call, size_t index, dxo_list sizes)
{
    const dxo_value *value = dxo_optional_input(call, index);

    if (!value)
        return dx_boolean(call->cx, true);
    if (!value->has_rank)
        return DXO_NOT_KNOWN;

    dx_expr all = dx_boolean(call->cx, value->sizes.count == sizes.count);
    for (size_t i = 0; i < sizes.count && i < value->sizes.count; i++)
        all = dxo_and(call, all, dxo_eq(call, value->sizes.at[i], sizes.at[i]));
    return all;
}

void dxo_expect_either(dxo_call *call, size_t index, dxo_list a, dxo_list b)
{
    dx_expr fits = dxo_or(call, dxo_has_sizes(call, index, a), dxo_has_sizes(call, index, b));

    if (!dxo_is(call, fits, true))
        dxo_require(call, fits,
                    dxo_format(call->arena, "input %zu does not fit the others", index).data);
}

bool dxo_has_both(dxo_call *call, size_t a, size_t b)
{
    if (!dxo_optional_input(call, a) != !dxo_optional_input(call, b))
        dxo_refuse(call, "it needs both of the inputs %zu and %zu, or neither", a, b);
    return dxo_optional_input(call, a) != NULL;
}

void dxo_expect_scalars(dxo_call *call, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        dxo_expect_one_or_each(call, i, dxo_number(call, 1));
}

void dxo_expect_offsets(dxo_call *call, size_t index, dx_expr tokens)
{
    dxo_list offsets = dxo_elements(call, dxo_input(call, index));

    if (!offsets.at || offsets.count == 0 || dxo_is_surveying(call))
        return;
    dxo_same(call, offsets.at[0], dxo_number(call, 0));
    dxo_same(call, offsets.at[offsets.count - 1], tokens);
}

void dxo_require_positive(dxo_call *call, dx_expr size, const char *cause)
{
    dxo_require(call, dxo_at_least(call, size, 1), cause);
}

void dxo_leave_unchecked(dxo_call *call, const char *reason)
{
    dxo_note_unchecked(call, dxo_operator_name(call->arena, call->node->op), reason);
}

void dxo_note_gpu_inputs(dxo_call *call)
{
    dxo_leave_unchecked(call, "its GPU kernel requires more of its other inputs");
}

void dxo_delegate(dxo_call *call, dxo_rule *rule, const dxo_value **inputs, size_t count)
{
    dxo_call other = *call;

    other.inputs = inputs;
    other.input_count = count;
    rule(&other);
    call->is_unchecked = other.is_unchecked;
}
