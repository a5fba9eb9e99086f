/* Operators that read or write by a tensor of indices. */
#include "onnx/rules/rules.h"

/* Requires indices from -size to size - 1, unless `used` has no elements. They are in input 1. */
static void require_in_range(dxo_call *call, const dxo_value *indices, dxo_list used, dx_expr size)
{
    dxo_require_indices(call, 1, indices, (dxo_index_range){size, true}, used);
}

/* The place on a small axis that an index picks; false if that is not a constant. */
static bool get_place(dxo_call *call, dx_expr index, size_t extent, size_t *place)
{
    int64_t constant;

    if (!dx_get_constant(call->cx, dxo_simplify(call, index), &constant))
        return false;
    *place = (size_t)(constant < 0 ? constant + (int64_t)extent : constant);
    return constant >= -(int64_t)extent && constant < (int64_t)extent;
}

static dxo_list integer_elements(dxo_call *call, const dxo_value *value)
{
    return dxo_integer_bits(value->type) ? dxo_elements(call, value) : (dxo_list){0};
}

static const dx_expr *gathered_along(dxo_call *call, const dxo_value *y, size_t axis)
{
    const dxo_value *data = call->inputs[0];
    size_t count;
    dxo_list known = dxo_is_small(call, y, &count) ? dxo_elements(call, data) : (dxo_list){0};
    dxo_list indices = known.at ? integer_elements(call, call->inputs[1]) : known;

    if (!indices.at)
        return NULL;

    size_t extent = dxo_extent(call, data, axis), stride = dxo_stride(call, data, axis);
    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);

    for (size_t i = 0; i < count; i++) {
        size_t row = i / stride / indices.count;
        dx_expr index =
            dxo_from_start(call, indices.at[i / stride % indices.count], data->sizes.at[axis]);

        elements[i] =
            dxo_pick(call, known.at + row * extent * stride + i % stride, extent, stride, index);
    }
    return elements;
}

/* Finds the place in the data of element `i` of what is gathered or scattered, if it is known. */
typedef bool locator(dxo_call *call, dxo_list indices, size_t i, size_t *place);

/* An index replaces its own coordinate on the axis. */
static bool locate_element(dxo_call *call, dxo_list indices, size_t i, size_t *place)
{
    const dxo_value *data = call->inputs[0];
    size_t indexed = dxo_axis(call, dxo_int(call, "axis", 0), data->sizes.count);

    *place = 0;
    for (size_t axis = 0; axis < data->sizes.count; axis++) {
        size_t extent = dxo_extent(call, data, axis);
        size_t coordinate = dxo_coordinate(call, call->inputs[1], i, axis);

        if (axis == indexed && !get_place(call, indices.at[i], extent, &coordinate))
            return false;
        *place = *place * extent + coordinate;
    }
    return true;
}

/* A tuple of indices gives the first coordinates of a slice. */
static bool locate_in_slice(dxo_call *call, dxo_list indices, size_t i, size_t *place)
{
    const dxo_value *data = call->inputs[0], *tuples = call->inputs[1];
    size_t length = dxo_extent(call, tuples, tuples->sizes.count - 1), coordinate;

    if (length == 0 || dxo_int(call, "batch_dims", 0) != 0)
        return false;

    size_t slice_size = dxo_stride(call, data, length - 1);

    *place = i % slice_size;
    for (size_t axis = 0; axis < length; axis++) {
        if (!get_place(call, indices.at[i / slice_size * length + axis],
                       dxo_extent(call, data, axis), &coordinate))
            return false;
        *place += coordinate * dxo_stride(call, data, axis);
    }
    return true;
}

static const dx_expr *gathered(dxo_call *call, const dxo_value *y, locator *locate)
{
    size_t count, place;
    dxo_list known =
        dxo_is_small(call, y, &count) ? dxo_elements(call, call->inputs[0]) : (dxo_list){0};
    dxo_list indices = known.at ? integer_elements(call, call->inputs[1]) : known;

    if (!indices.at)
        return NULL;

    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++)
        if (locate(call, indices, i, &place))
            elements[i] = known.at[place];
    return elements;
}

/* The data with some elements replaced, as in `shape[0] = n`. */
static const dx_expr *scattered(dxo_call *call, locator *locate)
{
    const dxo_value *data = call->inputs[0];
    dxo_list known = dxo_elements(call, data), indices = integer_elements(call, call->inputs[1]);
    dxo_list updates = dxo_elements(call, dxo_input(call, 2));
    size_t place;

    if (!known.at || !indices.at || !updates.at || call->inputs[2]->type != data->type ||
        (dxo_optional_attribute(call, "reduction") && !dxo_text_is(call, "reduction", "none")))
        return NULL;

    dx_expr *elements = dxo_copy(call, known);
    for (size_t i = 0; i < updates.count; i++) {
        if (!locate(call, indices, i, &place))
            return NULL;
        elements[place] = updates.at[i];
    }
    return elements;
}

/* Indices that are looked up in a table of indices. */
static dxo_profile gathered_profile(dxo_call *call, size_t axis)
{
    dxo_profile table = dxo_profile_of(call, call->inputs[0]), indices = call->inputs[1]->profile;
    dx_expr index = indices.element, size = call->inputs[0]->sizes.at[axis];

    if (table.axis != axis)
        return (dxo_profile){0};
    index = dxo_select(call, dxo_at_least(call, index, 0), index, dxo_add(call, index, size));
    return (dxo_profile){
        dx_is_valid(index) ? dxo_substitute(call, table.element, dxo_position(call), index) : index,
        axis + indices.axis};
}

void dxo_gather(dxo_call *call)
{
    dxo_list data = dxo_sizes(call, 0), indices = dxo_sizes(call, 1);
    size_t axis = dxo_axis(call, dxo_int(call, "axis", 0), data.count);

    require_in_range(call, call->inputs[1], indices, data.at[axis]);

    dxo_list front = dxo_join(call, dxo_before(data, axis), indices);
    dxo_value *y = dxo_give(call, 0, dxo_join(call, front, dxo_from(data, axis + 1)));
    y->elements = gathered_along(call, y, axis);
    if (!y->elements && indices.count > 0 && dxo_integer_bits(y->type))
        y->profile = gathered_profile(call, axis);
}

/* Indices that pick one element each: they may be shorter than the data on the other axes. */
static void require_element_indices(dxo_call *call, dxo_list data, dxo_list indices)
{
    size_t axis = dxo_axis(call, dxo_int(call, "axis", 0), data.count);

    for (size_t i = 0; i < data.count; i++)
        if (i != axis && !dx_is_same(indices.at[i], data.at[i]))
            dxo_require(call, dxo_le(call, indices.at[i], data.at[i]),
                        "the indices are longer than the data");
    require_in_range(call, call->inputs[1], indices, data.at[axis]);
}

void dxo_gather_elements(dxo_call *call)
{
    dxo_value *y = dxo_give_like(call, 0, dxo_input(call, 1));
    dxo_list data = dxo_sizes(call, 0);

    require_element_indices(call, data, dxo_sizes_of_rank(call, 1, data.count));
    y->elements = gathered(call, y, locate_element);
    /* BERT picks its token types from a buffer of zeros. */
    if (!y->elements)
        y->extremes.least = y->extremes.greatest = dxo_uniform_element(call, call->inputs[0]);
}

void dxo_scatter_elements(dxo_call *call)
{
    dxo_value *y = dxo_give_like(call, 0, dxo_input(call, 0));
    dxo_list data = dxo_sizes(call, 0), indices = dxo_sizes_of_rank(call, 1, data.count);

    dxo_expect(call, 2, indices);
    require_element_indices(call, data, indices);
    y->elements = scattered(call, locate_element);
}

/* The indices at one place of each tuple; nothing is known of them unless the tuples are stored,
 * small, or joined from columns. */
static const dxo_value *column_of(dxo_call *call, const dxo_value *tuples, size_t place,
                                  size_t length)
{
    dxo_value *column = dxo_unknown(call, tuples->type);
    dxo_list elements = dxo_elements(call, tuples);
    int64_t count;

    if (length == 1 || tuples->columns)
        return length == 1 ? tuples : tuples->columns[place];
    if (!elements.at && tuples->stored &&
        dx_get_constant(call->cx, dxo_product(call, tuples->sizes), &count) &&
        count <= DX_ONNX_MAX_INDICES)
        elements =
            (dxo_list){dxo_stored_elements(call, tuples->stored, (size_t)count), (size_t)count};
    if (elements.at && elements.count > 0)
        column->extremes = dxo_extremes_among(call, dxo_from(elements, place), length);
    return column;
}

/* The specification needs equal batches. ONNX Runtime shares the tuples out evenly among the
 * data's, unless the `slices` that they pick are empty. */
static void require_batches(dxo_call *call, dxo_list data, dxo_list tuples, dxo_list slices)
{
    dx_expr batch = dxo_product(call, data), count = dxo_product(call, tuples);

    if (!dx_is_same(batch, dxo_product(call, dxo_before(tuples, data.count))))
        dxo_require(call,
                    dxo_or(call, dxo_is_empty(call, slices),
                           dxo_and(call, dxo_at_least(call, batch, 1),
                                   dxo_equals(call,
                                              dxo_mod(call, count,
                                                      dxo_max(call, batch, dxo_number(call, 1))),
                                              0))),
                    "the batches of the data and the indices do not fit");
}

/* The shape of the slices that tuples of indices pick: indices[:-1] + data[batch + k:]. */
static dxo_list picked_slices(dxo_call *call, int64_t batch_count)
{
    dxo_list data = dxo_sizes(call, 0), indices = dxo_sizes_of_least_rank(call, 1, 1);
    size_t last = indices.count - 1;
    int64_t tuple = dxo_constant_axes(call, dxo_from(indices, last), data.count + 1).dims[0];

    if (batch_count < 0 || batch_count > (int64_t)last || tuple > (int64_t)data.count - batch_count)
        dxo_refuse(call, "%lld batch axes and %lld indices do not fit these ranks",
                   (long long)batch_count, (long long)tuple);

    size_t first = (size_t)batch_count, length = (size_t)tuple;
    dxo_list slices = dxo_join(call, dxo_before(indices, last), dxo_from(data, first + length));

    require_batches(call, dxo_before(data, first), dxo_before(indices, last), slices);
    for (size_t i = 0; i < length; i++)
        require_in_range(call, column_of(call, call->inputs[1], i, length), slices,
                         data.at[first + i]);
    return slices;
}

void dxo_gather_nd(dxo_call *call)
{
    dxo_value *y = dxo_give(call, 0, picked_slices(call, dxo_int(call, "batch_dims", 0)));

    y->elements = gathered(call, y, locate_in_slice);
}

void dxo_scatter_nd(dxo_call *call)
{
    dxo_value *y = dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_expect(call, 2, picked_slices(call, 0));
    y->elements = scattered(call, locate_in_slice);
}

void dxo_tensor_scatter(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list cache = dxo_sizes(call, 0), update = dxo_sizes_of_rank(call, 1, cache.count);
    size_t axis = dxo_axis(call, dxo_int(call, "axis", -2), cache.count);

    dxo_expect(call, 1, dxo_replace(call, cache, axis, DXO_NOT_KNOWN));
    dxo_require(call, dxo_le(call, update.at[axis], cache.at[axis]),
                "the update is longer than the cache");
    dxo_expect(call, 2, dxo_before(cache, 1));
    dxo_expect_indices(call, 2,
                       dxo_text_is(call, "mode", "circular")
                           ? dxo_number(call, INT64_MAX)
                           : dxo_plus(call, dxo_sub(call, cache.at[axis], update.at[axis]), 1));
}

void dxo_reverse_sequence(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes_of_least_rank(call, 0, 2);
    dxo_expect(call, 1, DXO_LIST(x.at[dxo_axis(call, dxo_int(call, "batch_axis", 1), 2)]));
    dxo_expect_indices(call, 1,
                       dxo_plus(call, x.at[dxo_axis(call, dxo_int(call, "time_axis", 0), 2)], 1));
}
