/* Operators that resample images. */
#include "onnx/rules/rules.h"

/* Exporters leave an input of Resize out by making it empty. */
static bool is_given(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_optional_input(call, index);

    return value && !(value->has_rank && dxo_is(call, dxo_product(call, value->sizes), 0));
}

static dxo_list float_input(dxo_call *call, size_t index, size_t count)
{
    const dxo_value *value = dxo_input(call, index);

    dxo_expect(call, index, DXO_LIST(dxo_number(call, (int64_t)count)));
    if (value->type != DXO_FLOAT || !dxo_elements(call, value).at)
        return dxo_filled(call, count, DXO_NOT_KNOWN);
    return dxo_values(call, index);
}

/* An attribute in opset 7 and 8, input 1 in 9 and 10, and input 2 since. */
static dxo_list resize_scales(dxo_call *call, size_t count)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, "scales");

    if (!attribute)
        return float_input(call, call->input_count > 2 ? 2 : 1, count);
    if (attribute->real_count != count)
        dxo_refuse(call, "it has %zu scales, and needs %zu", attribute->real_count, count);

    dx_expr *scales = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++)
        scales[i] = dxo_real(call, attribute->reals[i], DXO_FLOAT);
    return (dxo_list){scales, count};
}

/* Not known unless the scale is whole, or a power of two. */
static dx_expr exactly_scaled(dxo_call *call, dx_expr size, dx_expr scale)
{
    double number;

    if (!dxo_get_real(call, scale, &number) || number <= 0 || number > INT32_MAX)
        return DXO_NOT_KNOWN;
    if (number == (int32_t)number)
        return dxo_mul(call, size, dxo_number(call, (int32_t)number));
    for (int64_t divisor = 2; divisor <= INT32_MAX; divisor *= 2)
        if (number * (double)divisor == 1)
            return dxo_floordiv(call, size, dxo_number(call, divisor));
    return DXO_NOT_KNOWN;
}

/* floor(size * scale), in float32 unless that is exact. Past 2^24 ONNX Runtime rounds even then,
 * which an edit must not change. */
static dx_expr scaled_size(dxo_call *call, dx_expr size, dx_expr scale)
{
    dx_expr exact = exactly_scaled(call, size, scale);
    bool may_round =
        call->reasoning->is_for_editing && !dx_is_same(exact, size) &&
        !dxo_keeps_within(call, dxo_compares_exactly(call, dxo_max(call, size, exact)));

    if (dx_is_valid(exact) && !may_round)
        return exact;
    return dx_floor(call->cx, dx_mul(call->cx, dxo_to_real(call, size, DXO_FLOAT), scale));
}

static dxo_list scaled_sizes(dxo_call *call, dxo_list old)
{
    dxo_list scales = resize_scales(call, old.count);
    dx_expr *sizes = dxo_copy(call, old);

    for (size_t i = 0; i < old.count; i++) {
        dxo_require(call, dxo_lt(call, dxo_real(call, 0, DXO_FLOAT), scales.at[i]),
                    "a scale is not positive");
        sizes[i] = scaled_size(call, old.at[i], scales.at[i]);
    }
    return (dxo_list){sizes, old.count};
}

/* One scale for all the axes: the least or the greatest of wanted / old. */
static dxo_list sizes_in_proportion(dxo_call *call, dxo_list old, dxo_list wanted, dxo_binary *pick)
{
    dx_expr scale = DXO_NOT_KNOWN, *sizes = dxo_copy(call, old);

    for (size_t i = 0; i < old.count; i++) {
        sizes[i] = dxo_to_real(call, old.at[i], DXO_FLOAT);

        dx_expr ratio = dx_true_div(call->cx, dxo_to_real(call, wanted.at[i], DXO_FLOAT), sizes[i]);
        scale = i > 0 ? pick(call, scale, ratio) : ratio;
    }
    for (size_t i = 0; i < old.count; i++) {
        dx_expr exact = dxo_to_real(call, dxo_mul(call, scale, sizes[i]), DXO_DOUBLE);

        sizes[i] = dx_floor(call->cx, dxo_add(call, exact, dxo_real(call, 0.5, DXO_DOUBLE)));
    }
    return (dxo_list){sizes, old.count};
}

static dxo_list wanted_sizes(dxo_call *call, dxo_list old)
{
    dxo_list wanted = dxo_counted_integers(call, 3, old.count);

    /* As in ONNX Runtime, an axis stays empty or stays not. */
    for (size_t i = 0; i < old.count; i++) {
        dx_expr was_empty = dxo_equals(call, old.at[i], 0),
                is_empty = dxo_equals(call, wanted.at[i], 0);

        if (!dx_is_same(was_empty, is_empty))
            dxo_require(call, dxo_select(call, was_empty, is_empty, dxo_not(call, is_empty)),
                        "an axis cannot be resized to or from 0");
    }
    if (dxo_text_is(call, "keep_aspect_ratio_policy", "not_larger"))
        return sizes_in_proportion(call, old, wanted, dxo_min);
    if (dxo_text_is(call, "keep_aspect_ratio_policy", "not_smaller"))
        return sizes_in_proportion(call, old, wanted, dxo_max);
    return wanted;
}

void dxo_resize(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), named = dxo_integers_or_attribute(call, DXO_NO_INPUT, "axes");
    size_t count = named.at ? named.count : x.count;
    const size_t *axes = dxo_axes(call, named, count, x.count);
    dx_expr *sizes = dxo_copy(call, x), *old = DXO_NEW(call->arena, dx_expr, count);

    for (size_t i = 0; i < count; i++)
        old[i] = x.at[axes[i]];

    dxo_list resized =
        (is_given(call, 3) ? wanted_sizes : scaled_sizes)(call, (dxo_list){old, count});
    for (size_t i = 0; i < count; i++)
        sizes[axes[i]] = resized.at[i];
    dxo_give(call, 0, (dxo_list){sizes, x.count});
}

void dxo_roi_align(dxo_call *call)
{
    dxo_expect_indices(call, 2, dxo_sizes_of_rank(call, 0, 4).at[0]);
}
