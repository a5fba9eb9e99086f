/* Operators that resample or rearrange images. */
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

static dxo_list scaled_sizes(dxo_call *call, dxo_list old)
{
    dxo_list scales = resize_scales(call, old.count);
    dx_expr *sizes = dxo_copy(call, old);

    for (size_t i = 0; i < old.count; i++) {
        dxo_require(call, dxo_gt(call, scales.at[i], dxo_real(call, 0, DXO_FLOAT)),
                    "a scale is not positive");
        sizes[i] = dxo_scale_size(call, old.at[i], scales.at[i]);
    }
    return (dxo_list){sizes, old.count};
}

/* One scale for all the axes: the least or the greatest of wanted / old. */
static dxo_list sizes_in_proportion(dxo_call *call, dxo_list old, dxo_list wanted, dxo_binary *pick)
{
    dx_expr scale = DXO_NOT_KNOWN, *sizes = dxo_copy(call, old);

    for (size_t i = 0; i < old.count; i++) {
        sizes[i] = dxo_to_real(call, old.at[i], DXO_FLOAT);

        dx_expr ratio =
            dxo_divide_reals(call, dxo_to_real(call, wanted.at[i], DXO_FLOAT), sizes[i]);
        scale = i > 0 ? pick(call, scale, ratio) : ratio;
    }
    for (size_t i = 0; i < old.count; i++) {
        dx_expr exact = dxo_to_real(call, dxo_mul(call, scale, sizes[i]), DXO_DOUBLE);

        sizes[i] = dxo_floor(call, dxo_add(call, exact, dxo_real(call, 0.5, DXO_DOUBLE)));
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

static dx_expr block_size(dxo_call *call)
{
    dx_expr block = dxo_needed_int(call, "blocksize");

    dxo_require(call, dxo_at_least(call, block, 1), "blocksize is less than 1");
    return block;
}

void dxo_depth_to_space(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 4);
    dx_expr block = block_size(call);
    dx_expr channels = dxo_divide_exactly(call, x.at[1], dxo_mul(call, block, block));

    dxo_give(
        call, 0,
        DXO_LIST(x.at[0], channels, dxo_mul(call, x.at[2], block), dxo_mul(call, x.at[3], block)));
}

void dxo_space_to_depth(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 4);
    dx_expr block = block_size(call);
    dx_expr height = dxo_divide_exactly(call, x.at[2], block);
    dx_expr width = dxo_divide_exactly(call, x.at[3], block);

    dxo_give(call, 0,
             DXO_LIST(x.at[0], dxo_mul(call, x.at[1], dxo_mul(call, block, block)), height, width));
}

/* [N, C, n spatial axes] at a grid of [N, places..., n]. */
void dxo_grid_sample(dxo_call *call)
{
    size_t rank = dxo_sizes_of_least_rank(call, dxo_input(call, 0)->has_rank ? 0 : 1, 3).count;
    dxo_list x = dxo_sizes_of_rank(call, 0, rank), grid = dxo_sizes_of_rank(call, 1, rank);
    dx_expr batch = dxo_same(call, x.at[0], grid.at[0]);

    dxo_same(call, grid.at[rank - 1], dxo_number(call, (int64_t)rank - 2));
    dxo_give(call, 0,
             dxo_join(call, DXO_LIST(batch, x.at[1]), dxo_from(dxo_before(grid, rank - 1), 1)));
}

void dxo_affine_grid(dxo_call *call)
{
    dxo_list size = dxo_integers(call, 1);

    if (size.count != 4 && size.count != 5)
        dxo_refuse(call, "size has %zu elements, and needs 4 or 5", size.count);

    dx_expr axes = dxo_number(call, (int64_t)size.count - 2);
    dx_expr batch = dxo_same(call, size.at[0], dxo_sizes_of_rank(call, 0, 3).at[0]);

    dxo_expect(call, 0, DXO_LIST(batch, axes, dxo_plus(call, axes, 1)));
    dxo_give(call, 0,
             dxo_join(call, dxo_join(call, DXO_LIST(batch), dxo_from(size, 2)), DXO_LIST(axes)));
}

void dxo_roi_align(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 4), rois = dxo_sizes_of_rank(call, 1, 2);
    dx_expr count = dxo_same(call, rois.at[0], dxo_sizes_of_rank(call, 2, 1).at[0]);

    dxo_same(call, rois.at[1], dxo_number(call, 4));
    dxo_give(call, 0,
             DXO_LIST(count, x.at[1], dxo_number(call, dxo_int(call, "output_height", 1)),
                      dxo_number(call, dxo_int(call, "output_width", 1))));
}

void dxo_roi_pool(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 4), rois = dxo_sizes_of_rank(call, 1, 2);

    dxo_needed_attribute(call, "pooled_shape");
    dxo_same(call, rois.at[1], dxo_number(call, 5));
    dxo_give(call, 0,
             dxo_join(call, DXO_LIST(rois.at[0], x.at[1]), dxo_ints(call, "pooled_shape", 2, 1)));
}
