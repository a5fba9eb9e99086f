/* Operators that keep or repeat a tensor's elements, under another shape. */
#include "onnx/rules/rules.h"

/* What an element of Reshape's target means, unless it is -1: a 0 copies the input's size. */
static dx_expr copy_if_zero(dxo_call *call, const dxo_value *x, dx_expr element, size_t axis)
{
    dx_expr zero = dxo_number(call, 0);

    if (x->has_rank && axis < x->sizes.count && dx_is_same(element, x->sizes.at[axis]))
        return element;
    if (dxo_proves(call, dxo_ne(call, element, zero)))
        return element;
    if (!x->has_rank)
        return DXO_NOT_KNOWN;
    if (axis < x->sizes.count)
        return dxo_select(call, dxo_eq(call, element, zero), x->sizes.at[axis], element);
    dxo_require(call, dxo_ne(call, element, zero), "a 0 in the target has no size to copy");
    return element;
}

/* The axis whose element is -1, or the rank if there is none. */
static size_t find_hole(dxo_call *call, dxo_list target)
{
    for (size_t i = 0; i < target.count; i++)
        if (dxo_is(call, target.at[i], -1))
            return i;
    for (size_t i = 0; i < target.count; i++)
        if (dx_is_valid(target.at[i]) && !dxo_proves(call, dxo_at_least(call, target.at[i], 0)) &&
            dxo_decide(call, dxo_equals(call, target.at[i], -1)))
            return i;
    return target.count;
}

static dx_expr reshaped(dxo_call *call, const dxo_value *x, dxo_list target, bool allows_zero)
{
    size_t hole = find_hole(call, target);
    dx_expr *sizes = dxo_copy(call, target);

    for (size_t i = 0; i < target.count; i++) {
        if (i == hole) {
            sizes[i] = dx_is_valid(x->shape) ? dx_hole(call->cx) : dxo_size(call, DXO_NOT_KNOWN);
            continue;
        }
        dxo_require(call, dxo_at_least(call, sizes[i], 0),
                    "the target has a negative size besides its one -1");
        if (!allows_zero && dx_is_valid(sizes[i]))
            sizes[i] = copy_if_zero(call, x, sizes[i], i);
        sizes[i] = dxo_size(call, sizes[i]);
    }

    dx_expr shape = dxo_pack(call, (dxo_list){sizes, target.count});
    if (!dx_is_valid(x->shape))
        return shape;
    return dxo_accept(call, dx_reshape(call->scope, x->shape, shape, dxo_origin(call)));
}

void dxo_reshape(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_list target = dxo_integers(call, 1);
    bool allows_zero = dxo_int(call, "allowzero", 0);
    dx_expr key = dx_list(call->cx, target.at, target.count), unshared = DXO_NOT_KNOWN;
    dx_expr *shape = &unshared;

    if (x->kind != DXO_TENSOR)
        dxo_sizes(call, 0);
    /* What is not known may differ from one node to the next. */
    if (dx_is_valid(key) && dx_is_valid(x->shape))
        shape =
            dxo_recall(call, allows_zero ? DXO_RESHAPE_ALLOWING_ZERO : DXO_RESHAPE, x->shape, key);
    if (!dx_is_valid(*shape))
        *shape = reshaped(call, x, target, allows_zero);
    dxo_keep_elements(call, dxo_give_shape(call, 0, *shape), x);
}

void dxo_flatten(dxo_call *call)
{
    int64_t axis = dxo_int(call, "axis", 1);

    if (!dxo_input(call, 0)->has_rank) {
        dxo_give(call, 0, DXO_LIST(DXO_NOT_KNOWN, DXO_NOT_KNOWN));
        return;
    }

    dxo_list x = dxo_sizes(call, 0);
    size_t first = axis == (int64_t)x.count ? x.count : dxo_axis(call, axis, x.count);
    dx_expr rows = dxo_product(call, dxo_before(x, first));
    dx_expr columns = dxo_product(call, dxo_from(x, first));

    dxo_keep_elements(call, dxo_give(call, 0, DXO_LIST(rows, columns)), call->inputs[0]);
}

void dxo_squeeze(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), axes = dxo_integers_or_attribute(call, 1, "axes");
    dx_dims named = dxo_constants(call, axes);
    bool is_dropped[DX_MAX_RANK] = {false};
    dx_expr kept[DX_MAX_RANK];
    size_t rank = 0;

    for (size_t i = 0; i < named.rank; i++) {
        size_t axis = dxo_axis(call, named.dims[i], x.count);

        dxo_same(call, x.at[axis], dxo_number(call, 1));
        is_dropped[axis] = true;
    }
    for (size_t i = 0; i < x.count; i++)
        if (named.rank > 0 ? !is_dropped[i] : !dxo_decide(call, dxo_equals(call, x.at[i], 1)))
            kept[rank++] = x.at[i];
    dxo_keep_elements(call, dxo_give(call, 0, (dxo_list){kept, rank}), call->inputs[0]);
}

void dxo_unsqueeze(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), axes = dxo_integers_or_attribute(call, 1, "axes");
    size_t rank = x.count + axes.count, taken = 0;

    if (!axes.at)
        dxo_refuse(call, "it needs its axes");
    dxo_check_rank(call, rank);

    const size_t *added = dxo_axes(call, axes, axes.count, rank);
    dx_expr *sizes = DXO_NEW(call->arena, dx_expr, rank);

    for (size_t i = 0; i < axes.count; i++)
        sizes[added[i]] = dxo_number(call, 1);
    for (size_t i = 0; i < rank && taken < x.count; i++)
        if (!dx_is_valid(sizes[i]))
            sizes[i] = x.at[taken++];
    dxo_keep_elements(call, dxo_give(call, 0, (dxo_list){sizes, rank}), call->inputs[0]);
}

void dxo_transpose(dxo_call *call)
{
    const dxo_attribute *given = dxo_optional_attribute(call, "perm");
    dxo_list x = given ? dxo_sizes_of_rank(call, 0, given->integers.rank) : dxo_sizes(call, 0);

    dxo_check_rank(call, x.count);

    const size_t *perm =
        given ? dxo_axes(call, dxo_ints(call, "perm", x.count, 0), x.count, x.count) : NULL;
    dxo_reading readings[DX_MAX_RANK];
    dx_expr sizes[DX_MAX_RANK];

    for (size_t i = 0; i < x.count; i++) {
        readings[i] = (dxo_reading){perm ? perm[i] : x.count - 1 - i, 0, 1};
        sizes[i] = x.at[readings[i].axis];
    }

    dxo_value *y = dxo_give(call, 0, (dxo_list){sizes, x.count});
    y->elements = dxo_read_through(call, y, call->inputs[0], readings);
    dxo_keep_extremes(call, y, call->inputs[0]);
}

static void repeat_elements(dxo_call *call, dxo_value *y)
{
    y->elements = dxo_repeated(call, y, call->inputs[0]);
    dxo_keep_extremes(call, y, call->inputs[0]);
}

void dxo_expand(dxo_call *call)
{
    dxo_sizes(call, 0);

    dx_expr target = dxo_tensor(call, 0, dxo_integers(call, 1))->shape;
    repeat_elements(
        call, dxo_give_shape(call, 0, dxo_broadcast_shapes(call, call->inputs[0]->shape, target)));
}

void dxo_tile(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0), repeats = dxo_counted_integers(call, 1, x.count);
    dx_expr *sizes = dxo_copy(call, x);

    for (size_t i = 0; i < x.count; i++)
        sizes[i] = dxo_mul(call, sizes[i], dxo_size(call, repeats.at[i]));
    repeat_elements(call, dxo_give(call, 0, (dxo_list){sizes, x.count}));
}
