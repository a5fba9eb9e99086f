/* Operators that keep or repeat a tensor's elements, under another shape. */
#include "base/arithmetic.h"
#include "onnx/rules/rules.h"

enum { MOST_FACTORS = 12 };

/* What an element of Reshape's target means, unless it is -1: a 0 copies the input's size. */
static dx_expr copy_if_zero(dxo_call *call, const dxo_value *x, dx_expr element, size_t axis)
{
    dx_expr zero = dxo_number(call, 0);

    if (x->has_rank && axis < x->sizes.count && dx_is_same(element, x->sizes.at[axis]))
        return element;
    if (dxo_proves(call, dxo_ne(call, element, zero)))
        return element;
    if (!x->has_rank) {
        dx_expr copied = dx_list_sum(
            call->cx, dx_list_slice(call->cx, x->shape, (int64_t)axis, (int64_t)axis + 1, 1));
        dx_expr has_axis = dxo_at_least(call, dx_rank(call->cx, x->shape), (int64_t)axis + 1);

        dxo_require(call, dxo_or(call, dxo_ne(call, element, zero), has_axis),
                    "a 0 in the target has no size to copy");
        return dxo_select(call, dxo_eq(call, element, zero), copied, element);
    }
    if (axis < x->sizes.count)
        return dxo_select(call, dxo_eq(call, element, zero), x->sizes.at[axis], element);
    dxo_require(call, dxo_ne(call, element, zero), "a 0 in the target has no size to copy");
    return element;
}

/* The count of the sizes if none is this one. */
static size_t place_of(dxo_list sizes, dx_expr size)
{
    size_t place = 0;

    while (place < sizes.count && !dx_is_same(sizes.at[place], size))
        place++;
    return place;
}

/* The product of the sizes that are not 0. */
static dx_expr nonzero_product(dxo_call *call, dxo_list sizes)
{
    dx_expr product = dxo_number(call, 1);

    for (size_t i = 0; i < sizes.count; i++)
        product = dxo_mul(call, product,
                          dxo_simplify(call, dxo_max(call, sizes.at[i], dxo_number(call, 1))));
    return product;
}

/*
 * What a -1 beside the `others` stands for, with its requirements unless `has_none` holds. With
 * `allowzero`, ONNX Runtime takes an empty tensor beside a 0, and then leaves out the zeros on both
 * sides. Sizes that are on both sides cancel in either case.
 */
static dx_expr hole_size(dxo_call *call, const dxo_value *x, dxo_list others, dx_expr has_none)
{
    dxo_list source = x->has_rank ? x->sizes : DXO_LIST(dx_numel(call->cx, x->shape));
    dx_expr has_zero = dxo_is_empty(call, others), is_empty = dxo_is_empty(call, source);
    bool takes_zero = x->has_rank && dxo_int(call, "allowzero", 0);

    for (size_t i = others.count; i-- > 0;) {
        size_t k = place_of(source, others.at[i]);

        if (k < source.count) {
            source = dxo_remove(call, source, k);
            others = dxo_remove(call, others, i);
        }
    }

    dx_expr divisor = nonzero_product(call, others), count = dxo_product(call, source);
    dx_expr fits = dxo_not(call, takes_zero ? dxo_is_empty(call, others) : has_zero);

    if (takes_zero)
        fits = dxo_or(call, fits, is_empty);
    if (takes_zero && !dxo_rule_out(call, dxo_and(call, has_zero, dxo_is_empty(call, source))))
        count = dxo_select(call, has_zero, nonzero_product(call, source), count);
    if (!dx_is_same(has_none, has_zero))
        dxo_require(call, dxo_or(call, has_none, fits), "a -1 stands beside a size of 0");
    if (dxo_is(call, divisor, 1))
        return count;
    dxo_require(call, dxo_or(call, has_none, dxo_equals(call, dxo_mod(call, count, divisor), 0)),
                "the elements do not divide by the sizes beside the -1");
    return dxo_floordiv(call, count, divisor);
}

/* A target of which any one element may turn out to be the -1. */
static dx_expr reshaped_around_any(dxo_call *call, const dxo_value *x, dxo_list target)
{
    dx_expr *sizes = dxo_copy(call, target), holes = dxo_number(call, 0);

    for (size_t i = 0; i < target.count; i++) {
        dx_expr is_hole = dxo_simplify(call, dxo_equals(call, target.at[i], -1));

        holes = dxo_add(call, holes, dxo_convert(call, is_hole, DXO_BOOL, DXO_INT64));
        sizes[i] = dxo_size(call, dxo_select(call, is_hole, dxo_number(call, 1), target.at[i]));
    }

    dxo_list others = {sizes, target.count};
    dx_expr has_none = dxo_equals(call, holes, 0), solved = hole_size(call, x, others, has_none);

    dxo_require(call, dxo_le(call, holes, dxo_number(call, 1)), "the target has more than one -1");
    dxo_require(call,
                dxo_or(call, dxo_not(call, has_none),
                       dxo_eq(call, dx_numel(call->cx, x->shape), dxo_product(call, others))),
                "the target has another count of elements");
    for (size_t i = 0; i < target.count; i++)
        sizes[i] = dxo_select(call, dxo_simplify(call, dxo_equals(call, target.at[i], -1)), solved,
                              sizes[i]);
    return dxo_tensor(call, 0, others)->shape;
}

/* The axis whose element is -1; the rank if there is none, and SIZE_MAX if several may be. */
static size_t find_hole(dxo_call *call, dxo_list target)
{
    size_t found = target.count;

    for (size_t i = 0; i < target.count; i++)
        if (dxo_is(call, target.at[i], -1))
            return i;
    for (size_t i = 0; i < target.count; i++)
        if (dx_is_valid(target.at[i]) && !dxo_proves(call, dxo_at_least(call, target.at[i], 0)))
            found = found == target.count ? i : SIZE_MAX;
    return found >= target.count || dxo_decide(call, dxo_equals(call, target.at[found], -1))
               ? found
               : target.count;
}

/* Whether a 0 in the target can only mean that the input is empty: each element that copies is one
 * of the input's sizes. `copies` is then the condition that one does. */
static bool copies_only_when_empty(dxo_call *call, dxo_list target, dxo_list copied,
                                   dx_expr *copies)
{
    dxo_list x = call->inputs[0]->sizes;

    *copies = dx_boolean(call->cx, false);
    for (size_t i = 0; i < target.count; i++) {
        if (dx_is_same(target.at[i], copied.at[i]))
            continue;
        if (place_of(x, target.at[i]) == x.count)
            return false;
        *copies = dxo_or(call, *copies, dxo_equals(call, target.at[i], 0));
    }
    return !dxo_is(call, *copies, false);
}

/* A product, as a constant and its other factors. */
typedef struct factors {
    int64_t constant;
    size_t count;
    dx_expr open[MOST_FACTORS];
} factors;

/* Says whether there was room. */
static bool add_factors(dxo_call *call, factors *product, dx_expr e, int depth)
{
    int64_t constant;

    if (dx_get_constant(call->cx, e, &constant))
        return dx_checked_mul(product->constant, constant, &product->constant);
    if (depth < MOST_FACTORS && dx_kind_of(call->cx, e) == DX_KIND_MUL)
        return add_factors(call, product, dx_operand(call->cx, e, 0), depth + 1) &&
               add_factors(call, product, dx_operand(call->cx, e, 1), depth + 1);
    if (product->count == MOST_FACTORS)
        return false;
    product->open[product->count++] = e;
    return true;
}

/* Whether two shapes only group the same factors differently, as most of a model's do. */
static bool have_same_factors(dxo_call *call, dxo_list a, dxo_list b)
{
    factors left = {.constant = 1}, right = {.constant = 1};

    for (size_t i = 0; i < a.count + b.count; i++)
        if (!(i < a.count ? add_factors(call, &left, a.at[i], 0)
                          : add_factors(call, &right, b.at[i - a.count], 0)))
            return false;
    for (size_t i = 0; i < left.count; i++) {
        size_t k = place_of((dxo_list){right.open, right.count}, left.open[i]);

        if (k == right.count)
            return false;
        right.open[k] = right.open[--right.count];
    }
    return right.count == 0 && left.constant == right.constant;
}

static dx_expr reshaped(dxo_call *call, dxo_list target, bool allows_zero)
{
    const dxo_value *x = call->inputs[0];
    size_t hole = find_hole(call, target);
    dx_expr *sizes = dxo_copy(call, target);

    for (size_t i = 0; i < target.count; i++) {
        if (i == hole)
            continue;
        if (dx_is_valid(sizes[i]) && place_of(x->sizes, sizes[i]) == x->sizes.count)
            dxo_require(call, dxo_at_least(call, sizes[i], hole == SIZE_MAX ? -1 : 0),
                        "the target has a negative size besides its one -1");
        if (!allows_zero && dx_is_valid(sizes[i]))
            sizes[i] = copy_if_zero(call, x, sizes[i], i);
        if (hole != SIZE_MAX || !dx_is_valid(sizes[i]))
            sizes[i] = dxo_size(call, sizes[i]);
    }

    dxo_list copied = {sizes, target.count};
    dx_expr copies = dx_boolean(call->cx, false);

    if (hole == SIZE_MAX)
        return reshaped_around_any(call, x, copied);
    if (hole < target.count) {
        dxo_list others = dxo_remove(call, copied, hole);
        dx_expr has_no_zero = dxo_not(call, dxo_is_empty(call, others));
        bool is_divided = !dx_is_valid(x->shape) ||
                          (allows_zero && x->has_rank && !dxo_proves(call, has_no_zero));

        /* The -1 is then 0, which is far cheaper to see than to prove of products of choices. */
        if (copies_only_when_empty(call, target, copied, &copies)) {
            dxo_require(call, has_no_zero, "a -1 stands beside a size of 0");
            sizes[hole] = dxo_select(call, copies, dxo_number(call, 0),
                                     hole_size(call, x, dxo_remove(call, target, hole), copies));
            return dxo_tensor(call, 0, copied)->shape;
        }
        sizes[hole] = is_divided ? hole_size(call, x, others, dx_boolean(call->cx, false))
                                 : dx_hole(call->cx);
        if (is_divided)
            return dxo_tensor(call, 0, copied)->shape;
    }
    call->is_unchecked |= !dx_is_valid(x->shape);
    if (!dx_is_valid(x->shape) || (x->has_rank && have_same_factors(call, x->sizes, copied)))
        return dxo_pack(call, copied);

    /* The requirements above may have settled a choice that an earlier 0 left in the input. */
    dx_expr source = dx_find(call->cx, x->shape, DX_KIND_SELECT, NULL, 0) > 0
                         ? dx_simplify(call->scope, x->shape)
                         : x->shape;
    return dxo_accept(call,
                      dx_reshape(call->scope, source, dxo_pack(call, copied), dxo_origin(call)));
}

static dx_expr reshaped_copying_zeros(dxo_call *call, dx_expr shape, dx_expr target)
{
    (void)shape;
    return reshaped(call, dxo_unpack(call, target), false);
}

static dx_expr reshaped_allowing_zeros(dxo_call *call, dx_expr shape, dx_expr target)
{
    (void)shape;
    return reshaped(call, dxo_unpack(call, target), true);
}

void dxo_reshape(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_list target = dxo_integers(call, 1);
    bool allows_zero = dxo_int(call, "allowzero", 0);
    dx_expr packed = dxo_pack(call, target);

    /* What is not known may differ from one node to the next, and so is not remembered. */
    dx_expr shape =
        dx_is_valid(packed) && dx_is_valid(x->shape)
            ? dxo_derive(call, allows_zero ? reshaped_allowing_zeros : reshaped_copying_zeros,
                         x->shape, packed)
            : reshaped(call, target, allows_zero);
    dxo_keep_elements(call, dxo_give_shape(call, 0, shape), x);
}

void dxo_flatten(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    int64_t axis = dxo_int(call, "axis", 1);
    dx_expr rank =
        x->has_rank ? dxo_number(call, (int64_t)x->sizes.count) : dx_rank(call->cx, x->shape);
    dx_expr rows = dx_list_product(call->cx, dx_list_slice(call->cx, x->shape, INT64_MIN, axis, 1));
    dx_expr columns =
        dx_list_product(call->cx, dx_list_slice(call->cx, x->shape, axis, INT64_MAX, 1));

    dxo_require(call,
                axis < 0 ? dxo_at_least(call, dxo_plus(call, rank, axis), 0)
                         : dxo_at_least(call, rank, axis),
                "the axis is out of range");
    dxo_keep_elements(call, dxo_give(call, 0, DXO_LIST(rows, columns)), x);
}

void dxo_squeeze(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dx_dims axes = dxo_axis_set(call, dxo_integers_or_attribute(call, 1, "axes"), x);
    int64_t ones[DX_MAX_RANK];

    if (axes.rank == 0) {
        axes.dims = ones;
        for (size_t i = 0; i < dxo_sizes(call, 0).count; i++)
            if (dxo_decide(call, dxo_equals(call, x->sizes.at[i], 1)))
                ones[axes.rank++] = (int64_t)i;
    }
    dxo_keep_elements(call,
                      dxo_give_shape(call, 0, dxo_along(call, dx_squeeze_axes, x->shape, axes)), x);
}

void dxo_unsqueeze(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_list named = dxo_integers_or_attribute(call, 1, "axes");
    dx_dims axes = dxo_constant_axes(call, named, x->has_rank ? x->sizes.count + named.count : 0);

    if (!named.at)
        dxo_refuse(call, "it needs its axes");

    dx_expr shape;
    if (x->has_rank && axes.rank == 1 && (uint64_t)axes.dims[0] <= x->sizes.count)
        shape =
            dxo_pack(call, dxo_insert(call, x->sizes, (size_t)axes.dims[0], dxo_number(call, 1)));
    else
        shape = dxo_along(call, dx_unsqueeze_axes, x->shape, axes);
    dxo_keep_elements(call, dxo_give_shape(call, 0, shape), x);
}

void dxo_transpose(dxo_call *call)
{
    const dxo_attribute *given = dxo_optional_attribute(call, "perm");
    const dxo_value *x = dxo_input(call, 0);

    if (!given && !x->has_rank) {
        dxo_give_shape(call, 0, dx_list_slice(call->cx, x->shape, INT64_MAX, INT64_MIN, -1));
        return;
    }

    dxo_list old = given ? dxo_sizes_of_rank(call, 0, given->integers.rank) : x->sizes;
    const size_t *perm =
        given ? dxo_axes(call, dxo_numbers(call, given->integers), old.count, old.count) : NULL;
    dxo_profile profile = x->profile;
    dxo_reading readings[DX_MAX_RANK];
    dx_expr sizes[DX_MAX_RANK];

    for (size_t i = 0; i < old.count; i++) {
        readings[i] = (dxo_reading){perm ? perm[i] : old.count - 1 - i, 0, 1};
        sizes[i] = old.at[readings[i].axis];
        profile.axis = readings[i].axis == x->profile.axis ? i : profile.axis;
    }

    dxo_value *y = dxo_give(call, 0, (dxo_list){sizes, old.count});
    y->elements = dxo_read_through(call, y, x, readings);
    y->extremes = y->elements ? y->extremes : dxo_extremes_of(call, x);
    y->profile = profile;
}

static void repeat_elements(dxo_call *call, dxo_value *y, const dxo_value *x)
{
    size_t axis = x->profile.axis + y->sizes.count - x->sizes.count;

    y->elements = dxo_repeated(call, y, x);
    if (y->elements || !y->has_rank)
        return;
    y->extremes = dxo_extremes_of(call, x);
    if (dx_is_valid(x->profile.element) &&
        dx_is_same(x->sizes.at[x->profile.axis], y->sizes.at[axis]))
        y->profile = (dxo_profile){x->profile.element, axis};
}

void dxo_expand(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_value *y = dxo_broadcast_of(call, x->type, x, dxo_tensor(call, 0, dxo_integers(call, 1)));

    dxo_set_output(call, 0, y);
    repeat_elements(call, y, x);
}

void dxo_tile(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_list repeats =
        x->has_rank ? dxo_counted_integers(call, 1, x->sizes.count) : dxo_integers(call, 1);
    dx_expr shape = dxo_tensor(call, 0, dxo_sizes_of_rank(call, 0, repeats.count))->shape;

    repeat_elements(
        call,
        dxo_give_shape(call, 0,
                       dxo_of_shapes(call, dx_tile, shape, dxo_tensor(call, 0, repeats)->shape)),
        x);
}
