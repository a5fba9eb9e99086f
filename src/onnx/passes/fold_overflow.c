/* A runtime's integers wrap around, and those of the algebra do not. dxo_keeps_within covers the
 * elements of narrow types, and this file the rest. */
#include "onnx/passes/folding.h"

/* A deeper expression is taken to have a parameter. */
enum { DEEPEST_SEARCH = 6 };

/* Whether the value of an int64 input is a term of `e`. Unlike a size, it may be near the limit. */
static bool has_wide_parameter(const dxo_folding *job, dx_expr e, int depth)
{
    const dxo_holder *parameter = dxo_table_find(&job->parameters, dxo_key_of(&e, 1));

    if (dx_type_of(job->cx, e) == DX_TYPE_CONDITION)
        return false;
    if (parameter)
        return parameter->variable->declared.element_type == DXO_INT64;
    for (size_t i = 0; i < dx_operand_count(job->cx, e); i++)
        if (depth == 0 || has_wide_parameter(job, dx_operand(job->cx, e, i), depth - 1))
            return true;
    return false;
}

/* A constant such as INT64_MAX, or a hash's multiplier, takes even a small size past the limit. */
static bool has_wide_constant(const dxo_folding *job, dx_expr e)
{
    int64_t number;

    for (size_t i = 0; i < dx_operand_count(job->cx, e); i++)
        if (dx_get_constant(job->cx, dx_operand(job->cx, e, i), &number) &&
            (number < INT32_MIN || number > INT32_MAX))
            return true;
    return false;
}

static bool may_overflow(const dxo_folding *job, dxo_call *call, dx_expr e)
{
    dx_kind kind = dx_kind_of(job->cx, e);
    dx_range range;

    if (kind != DX_KIND_ADD && kind != DX_KIND_SUB && kind != DX_KIND_MUL && kind != DX_KIND_POW)
        return false;
    if (kind != DX_KIND_POW && !has_wide_constant(job, e) &&
        !(job->parameters.count > 0 && has_wide_parameter(job, e, DEEPEST_SEARCH)))
        return false;
    dx_bounds(call->scope, e, &range);
    return dxo_has_failed(job) || range.low == INT64_MIN || range.high == INT64_MAX;
}

static const dxo_value *without_overflow(const dxo_folding *job, dxo_call *call,
                                         const dxo_value *value)
{
    dxo_list elements = value->elements ? dxo_elements(call, value) : (dxo_list){0};
    dxo_list kept = elements;

    for (size_t i = 0; i < elements.count && value->type == DXO_INT64; i++)
        if (may_overflow(job, call, elements.at[i]))
            kept = dxo_replace(call, kept, i, DXO_NOT_KNOWN);

    const dx_expr ranges[] = {value->extremes.least, value->extremes.greatest,
                              value->profile.element};
    bool keeps_ranges = true;

    for (size_t i = 0; i < DX_COUNT(ranges); i++)
        keeps_ranges &= !dx_is_valid(ranges[i]) ||
                        (value->type == DXO_INT64 && !has_wide_constant(job, ranges[i]));
    if (kept.at == elements.at && keeps_ranges)
        return value;

    dxo_value *rest = dxo_clone(call, value);
    rest->elements = kept.at;
    rest->extremes = (dxo_extremes){0};
    rest->profile = (dxo_profile){0};
    return rest;
}

void dxo_forget_what_may_wrap(const dxo_folding *job, dxo_call *call)
{
    for (size_t i = 0; i < call->output_count && call->reasoning->is_for_editing; i++) {
        const dxo_value *value = call->outputs[i];

        if (value && value->kind == DXO_TENSOR && dxo_integer_bits(value->type))
            call->outputs[i] = without_overflow(job, call, value);
    }
}
