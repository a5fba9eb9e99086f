/* Operators that make a tensor from attributes, from a shape or from a few numbers. */
#include "base/slicing.h"
#include "onnx/rules/rules.h"

void dxo_constant(dxo_call *call)
{
    if (call->node->attributes.count != 1)
        dxo_refuse(call, "it needs just one attribute, its value");

    dx_text name = call->node->attributes.items[0].name;
    const dxo_attribute *value = dxo_find_attribute(call, name).attribute;

    if (!value)
        dxo_refuse(call, "the call of its function does not give its value");
    if (value->tensor)
        dxo_set_output(call, 0, dxo_stored_value(call, value->tensor));
    else if (dx_is_same_text(name, dx_string("value_int")))
        dxo_set_output(call, 0, dxo_scalar(call, DXO_INT64, dxo_number(call, value->integer)));
    else if (dx_is_same_text(name, dx_string("value_float")))
        dxo_set_output(call, 0,
                       dxo_scalar(call, DXO_FLOAT, dxo_real(call, value->real, DXO_FLOAT)));
    else if (dx_is_same_text(name, dx_string("value_string")))
        dxo_set_output(call, 0, dxo_tensor(call, DXO_STRING, DXO_SCALAR));
    else
        dxo_refuse(call, "it has no value");
}

void dxo_constant_of_shape(dxo_call *call)
{
    const dxo_attribute *value = dxo_optional_attribute(call, "value");
    const dxo_stored_tensor *stored = value ? value->tensor : NULL;
    size_t count;

    call->types[0] = stored ? stored->element_type : DXO_FLOAT;

    dxo_value *y = dxo_give(call, 0, dxo_integers(call, 0));
    const dx_expr *element = stored ? dxo_stored_elements(call, stored, 1)
                                    : dxo_copy(call, DXO_LIST(dxo_real(call, 0, DXO_FLOAT)));
    if (element && dxo_is_small(call, y, &count))
        y->elements = dxo_filled(call, count, *element).at;
    else if (element && dxo_integer_bits(y->type))
        y->extremes = (dxo_extremes){*element, *element};
}

void dxo_shape(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dx_slicing axes = {dxo_int(call, "start", 0), dxo_int(call, "end", INT64_MAX), 1};
    dx_indices taken = dx_indices_of(axes, (int64_t)x->sizes.count);

    if (x->has_rank)
        dxo_give(call, 0, DXO_LIST(dxo_number(call, taken.count)))->elements =
            dxo_from(x->sizes, (size_t)taken.first).at;
    else
        dxo_give(call, 0,
                 DXO_LIST(dx_rank(call->cx,
                                  dx_list_slice(call->cx, x->shape, axes.start, axes.stop, 1))));
}

void dxo_element_count(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dx_expr count =
        x->has_rank ? dxo_product(call, dxo_sizes(call, 0)) : dx_numel(call->cx, x->shape);

    dxo_set_output(call, 0, dxo_scalar(call, DXO_INT64, count));
}

/* The type that a range is computed in. */
static int32_t range_type(const dxo_call *call)
{
    return dxo_is_half_type(call->types[0]) ? (int32_t)dxo_int(call, "stash_type", DXO_FLOAT)
                                            : call->types[0];
}

static dx_expr range_argument(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_input(call, index);

    if (dxo_integer_bits(call->types[0]))
        return dxo_integer(call, index);
    if (!dxo_is_real_type(range_type(call)) || value->type != call->types[0] ||
        dxo_elements(call, value).count != 1)
        return DXO_NOT_KNOWN;
    return dxo_to_real(call, dxo_values(call, index).at[0], DXO_DOUBLE);
}

/* max(ceil((limit - start) / delta), 0) elements. ONNX Runtime counts reals in doubles. */
void dxo_range(dxo_call *call)
{
    dx_expr start = range_argument(call, 0), limit = range_argument(call, 1);
    dx_expr delta = range_argument(call, 2), zero = dxo_number(call, 0);

    if (dxo_is_real_type(range_type(call))) {
        dx_expr steps = dx_true_div(call->cx, dxo_sub(call, limit, start), delta);

        dxo_require(call, dxo_ne(call, delta, dxo_real(call, 0, DXO_DOUBLE)), "delta is 0");
        dxo_give(call, 0, DXO_LIST(dxo_max(call, dx_ceil(call->cx, steps), zero)));
        return;
    }
    dxo_require(call, dxo_ne(call, delta, zero), "delta is 0");

    dx_expr steps = dxo_ceildiv(call, dxo_sub(call, limit, start), delta);
    dx_expr length = dxo_is_plainly_size(call, steps) ? steps : dxo_max(call, steps, zero);
    dxo_value *y = dxo_give(call, 0, DXO_LIST(length));
    size_t count;

    if (!dxo_integer_bits(y->type))
        return;
    if (dxo_is_small(call, y, &count)) {
        dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);

        for (size_t i = 0; i < count; i++)
            elements[i] = dxo_add(call, start, dxo_mul(call, dxo_number(call, (int64_t)i), delta));
        y->elements = elements;
    }

    dx_expr last = dxo_add(call, start, dxo_mul(call, dxo_plus(call, y->sizes.at[0], -1), delta));
    dx_expr ascends = dxo_lt(call, zero, delta);

    y->profile.element = dxo_add(call, start, dxo_mul(call, dxo_position(call), delta));
    y->extremes = (dxo_extremes){dxo_select(call, ascends, start, last),
                                 dxo_select(call, ascends, last, start)};
}

void dxo_one_hot(dxo_call *call)
{
    dxo_list indices = dxo_sizes(call, 0);
    size_t axis = dxo_axis(call, dxo_int(call, "axis", -1), indices.count + 1), count;
    dx_expr depth = dxo_integer(call, 1);

    dxo_require(call, dxo_at_least(call, depth, 1), "depth is less than 1");
    dxo_expect(call, 2, DXO_LIST(dxo_number(call, 2)));

    dxo_value *y = dxo_give(call, 0, dxo_insert(call, indices, axis, depth));
    dxo_list hot = dxo_elements(call, call->inputs[0]),
             values = dxo_elements(call, dxo_input(call, 2));

    if (!hot.at || !values.at || !dxo_is_small(call, y, &count))
        return;

    size_t extent = dxo_extent(call, y, axis), stride = dxo_stride(call, y, axis);
    dx_expr *elements = DXO_NEW(call->arena, dx_expr, count);

    for (size_t i = 0; i < count; i++) {
        dx_expr index = dxo_convert(call, hot.at[i / stride / extent * stride + i % stride],
                                    call->inputs[0]->type, DXO_INT64);
        dx_expr is_hot =
            dxo_equals(call, dxo_from_start(call, index, depth), (int64_t)(i / stride % extent));

        elements[i] = dxo_select(call, is_hot, values.at[1], values.at[0]);
    }
    y->elements = elements;
}
