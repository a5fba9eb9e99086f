/* Operators that drop or shorten axes. */
#include "onnx/rules/rules.h"

static dxo_value *give_reduced(dxo_call *call, dx_dims axes)
{
    dxo_axes_function *reduce = dxo_int(call, "keepdims", 1) ? dx_reduce_keepdims : dx_reduce;

    return dxo_give_shape(call, 0, dxo_along(call, reduce, call->inputs[0]->shape, axes));
}

static const dx_expr *reduced_elements(dxo_call *call, const dxo_value *x, dx_dims axes)
{
    dx_kind kind = call->row->kind;
    dxo_list known = kind != DX_KIND_INVALID ? dxo_elements(call, x) : (dxo_list){0};
    bool is_reduced[DX_MAX_RANK] = {false};

    if (known.count == 0)
        return NULL;
    for (size_t i = 0; i < axes.rank; i++)
        is_reduced[axes.dims[i]] = true;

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
            is_first ? known.at[i] : dxo_compute(call, kind, x->type, results[place], known.at[i]);
    }
    return results;
}

void dxo_reduction(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_list named = dxo_integers_or_attribute(call, 1, "axes");

    /* ONNX Runtime reduces a scalar over any axes, as after a Squeeze that left none. */
    if (x->has_rank && x->sizes.count == 0 && named.count > 0) {
        dxo_dispute_ranks(call);
        named = DXO_SCALAR;
    }
    if (!x->has_rank && dx_is_valid(x->shape) && named.count > 0 && dxo_is_lax(call))
        dxo_give_up(call);

    dx_dims axes = dxo_axis_set(call, named, x);
    if (named.count == 0 && !dxo_int(call, "noop_with_empty_axes", 0)) {
        if (!x->has_rank && !dxo_int(call, "keepdims", 1)) {
            dxo_give(call, 0, DXO_SCALAR);
            return;
        }

        int64_t *all = DXO_NEW(call->arena, int64_t, dxo_sizes(call, 0).count);
        for (axes.dims = all; axes.rank < x->sizes.count; axes.rank++)
            all[axes.rank] = (int64_t)axes.rank;
    }

    give_reduced(call, axes)->elements = reduced_elements(call, x, axes);
}

void dxo_arg_reduction(dxo_call *call)
{
    int64_t axis = dxo_int(call, "axis", 0);
    const dxo_value *x = dxo_input(call, 0), *y = give_reduced(call, (dx_dims){&axis, 1});
    dx_expr is_empty = y->has_rank ? dxo_is_empty(call, y->sizes)
                                   : dxo_equals(call, dx_numel(call->cx, y->shape), 0);
    dx_expr size = dxo_simplify(call, dx_dim(call->cx, x->shape, axis));

    dxo_require(call, dxo_or(call, is_empty, dxo_at_least(call, size, 1)), "the axis is empty");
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

    /* ONNX Runtime takes fewer labels. */
    if (!dxo_proves(call, dx_eq(call->cx, dxo_pack(call, labels), dxo_input(call, 1)->shape)) &&
        dxo_is_lax(call))
        dxo_give_up(call);
    dxo_expect(call, 1, labels);
    dxo_expect(call, 2, DXO_LIST(scores.at[1]));
    if (!dxo_optional_attribute(call, "ignore_index"))
        dxo_expect_indices(call, 1, scores.at[1]);
    if (!is_reduced)
        dxo_give(call, 0, labels);
    dxo_give(call, 1, scores);
}
