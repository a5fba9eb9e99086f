/* Operators that drop or shorten axes. */
#include "onnx/rules/rules.h"

static dxo_value *give_reduced(dxo_call *call, dxo_list x, const bool *is_reduced)
{
    bool keeps_axes = dxo_int(call, "keepdims", 1);
    dx_expr sizes[DX_MAX_RANK];
    size_t rank = 0;

    for (size_t i = 0; i < x.count; i++)
        if (!is_reduced[i] || keeps_axes)
            sizes[rank++] = is_reduced[i] ? dxo_number(call, 1) : x.at[i];
    return dxo_give(call, 0, (dxo_list){sizes, rank});
}

/* In order, and only where no narrow integer could wrap around. */
static const dx_expr *reduced_elements(dxo_call *call, const dxo_value *x, const bool *is_reduced)
{
    dxo_formula *formula = DXO_STANDARD(call)->formula;
    dxo_list known = formula ? dxo_elements(call, x) : (dxo_list){0};

    if (known.count == 0 ||
        (dxo_integer_bits(x->type) && x->type != DXO_INT64 && x->type != DXO_INT32))
        return NULL;

    dx_expr *results = DXO_NEW(call->arena, dx_expr, known.count);
    for (size_t i = 0; i < known.count; i++) {
        size_t place = 0;
        bool is_first = true;

        for (size_t axis = 0; axis < x->sizes.count; axis++) {
            size_t coordinate = dxo_coordinate(call, x, i, axis);

            if (is_reduced[axis])
                is_first &= coordinate == 0;
            else
                place = place * dxo_extent(call, x, axis) + coordinate;
        }
        results[place] =
            is_first ? known.at[i] : formula(call, x->type, results[place], known.at[i]);
    }
    return results;
}

void dxo_reduction(dxo_call *call)
{
    const dxo_value *data = dxo_input(call, 0);
    dxo_list axes = dxo_integers_or_attribute(call, 1, "axes");
    bool reduces_all = axes.count == 0 && !dxo_int(call, "noop_with_empty_axes", 0);
    bool is_reduced[DX_MAX_RANK];

    if (reduces_all && !data->has_rank && !dxo_int(call, "keepdims", 1)) {
        dxo_give(call, 0, DXO_SCALAR);
        return;
    }

    dxo_list x = dxo_sizes(call, 0);
    dx_dims named = dxo_constants(call, axes);

    memset(is_reduced, reduces_all, sizeof is_reduced);
    for (size_t i = 0; i < named.rank; i++)
        is_reduced[dxo_axis(call, named.dims[i], x.count)] = true;
    give_reduced(call, x, is_reduced)->elements = reduced_elements(call, data, is_reduced);
}

void dxo_arg_reduction(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0);
    bool is_reduced[DX_MAX_RANK] = {false};
    size_t axis = dxo_axis(call, dxo_int(call, "axis", 0), x.count);

    is_reduced[axis] = true;
    dxo_require(call,
                dxo_or(call, dxo_is_empty(call, give_reduced(call, x, is_reduced)->sizes),
                       dxo_at_least(call, x.at[axis], 1)),
                "the axis is empty");
}

void dxo_global_pool(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 2);

    dxo_require_poolable(call, x);
    dxo_give(call, 0,
             dxo_join(call, dxo_before(x, 2), dxo_filled(call, x.count - 2, dxo_number(call, 1))));
}

void dxo_top_k(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0);
    size_t axis = dxo_axis(call, dxo_int(call, "axis", -1), x.count);
    dx_expr k = call->opset < 10 ? dxo_needed_int(call, "k") : dxo_integer(call, 1);

    if (!dx_is_valid(k))
        k = dxo_data_size(call, 0, x.at[axis]);
    dxo_require(call, dxo_le(call, k, x.at[axis]), "k is more than the size of the axis");
    dxo_give_like(call, 1, dxo_give(call, 0, dxo_replace(call, x, axis, k)));
}

/* Scores of [N, C, ...], against labels of [N, ...]. */
void dxo_loss(dxo_call *call)
{
    bool is_reduced = !dxo_text_is(call, "reduction", "none");

    if (is_reduced)
        dxo_give(call, 0, DXO_SCALAR);

    dxo_list scores = dxo_sizes_of_least_rank(call, 0, 2), labels = dxo_remove(call, scores, 1);
    dxo_expect(call, 1, labels);
    dxo_expect(call, 2, DXO_LIST(scores.at[1]));
    if (!is_reduced)
        dxo_give(call, 0, labels);
    dxo_give(call, 1, scores);
}
