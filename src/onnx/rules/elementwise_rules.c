/* Operators whose result has the shape of an input, or that their inputs broadcast to. */
#include "onnx/rules/rules.h"

/* An integer result must fit its type. */
static dx_expr fitted(dxo_call *call, dx_expr element, int32_t type)
{
    return dxo_integer_bits(type) && type != DXO_INT64 ? dxo_convert(call, element, DXO_INT64, type)
                                                       : element;
}

void dxo_same_shape(dxo_call *call)
{
    dxo_function *function = DXO_STANDARD(call)->function;
    const dxo_value *x = dxo_input(call, 0);
    dxo_value *y = dxo_give_like(call, 0, x);
    dxo_list elements = function ? dxo_elements(call, x) : (dxo_list){0};

    if (!elements.at)
        return;

    dx_expr *results = dxo_copy(call, elements);
    for (size_t i = 0; i < elements.count; i++)
        results[i] = fitted(call, function(call, x->type, results[i]), y->type);
    y->elements = results;
}

void dxo_same_shape_on_axis(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);

    if (x->has_rank && dxo_optional_attribute(call, "axis"))
        dxo_axis(call, dxo_int(call, "axis", 0), x->sizes.count);
    dxo_give_like(call, 0, x);
}

void dxo_identity(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);

    if (x->kind == DXO_TENSOR && !dx_is_valid(x->shape) && !dx_is_valid(x->presence))
        dxo_give_up(call);
    dxo_set_output(call, 0, x);
}

dx_expr dxo_broadcast_shapes(dxo_call *call, dx_expr a, dx_expr b)
{
    if (dx_is_same(a, b) || dx_operand_count(call->cx, b) == 0)
        return a;

    dx_expr *shape = dxo_recall(call, DXO_BROADCAST, a, b);
    if (!dx_is_valid(*shape))
        *shape =
            dxo_accept(call, dx_broadcast(call->scope, (dx_expr[]){a, b}, 2, dxo_origin(call)));
    return *shape;
}

static bool is_scalar(const dxo_value *value)
{
    return value->has_rank && value->sizes.count == 0;
}

static dxo_value *give_broadcast(dxo_call *call)
{
    const dxo_value *widest = dxo_input(call, 0);
    bool needs_ranks = false;

    /* Before opset 7, with this attribute, the second input was stretched to the first. */
    if (call->opset < DXO_FIRST_OPSET && dxo_int(call, "broadcast", 0))
        return dxo_give_like(call, 0, widest);
    for (size_t i = 1; i < call->input_count; i++) {
        const dxo_value *other = dxo_input(call, i);

        if (is_scalar(widest))
            widest = other;
        else if (!is_scalar(other) && !dx_is_same(other->shape, widest->shape))
            needs_ranks = true;
    }
    if (!needs_ranks)
        return dxo_give_like(call, 0, widest);

    dx_expr shape = call->inputs[0]->shape;
    for (size_t i = 0; i < call->input_count; i++) {
        dxo_sizes(call, i);
        shape = dxo_broadcast_shapes(call, shape, call->inputs[i]->shape);
    }
    return dxo_give_shape(call, 0, shape);
}

/* Whether every element of `a` meets every element of `b`. */
static bool are_independent(dxo_call *call, const dxo_value *a, const dxo_value *b)
{
    for (size_t i = 1; i <= a->sizes.count && i <= b->sizes.count; i++)
        if (!dxo_is(call, a->sizes.at[a->sizes.count - i], 1) &&
            !dxo_is(call, b->sizes.at[b->sizes.count - i], 1))
            return false;
    return a->has_rank && b->has_rank;
}

static bool is_uniform(dxo_extremes extremes)
{
    return dx_is_same(extremes.least, extremes.greatest);
}

/* Where each pair of elements meets, a formula that is monotonic in each operand has its extremes
 * at theirs. A product is so only for operands that are not negative. */
static dxo_extremes broadcast_extremes(dxo_call *call, dxo_formula *formula, const dxo_value *a,
                                       const dxo_value *b)
{
    dxo_extremes x = dxo_extremes_of(call, a), y = dxo_extremes_of(call, b);

    if (!dx_is_valid(x.greatest) || !dx_is_valid(y.greatest) ||
        !(is_uniform(x) || is_uniform(y) || are_independent(call, a, b)))
        return (dxo_extremes){0};
    if (formula == dxo_difference_of)
        y = (dxo_extremes){y.greatest, y.least};
    else if (formula == dxo_product_of
                 ? !dxo_proves(call, dxo_at_least(call, x.least, 0)) ||
                       !dxo_proves(call, dxo_at_least(call, y.least, 0))
                 : formula != dxo_sum_of && formula != dxo_least_of && formula != dxo_greatest_of)
        return (dxo_extremes){0};
    return (dxo_extremes){fitted(call, formula(call, a->type, x.least, y.least), a->type),
                          fitted(call, formula(call, a->type, x.greatest, y.greatest), a->type)};
}

static const dx_expr *broadcast_elements(dxo_call *call, dxo_formula *formula, const dxo_value *y)
{
    size_t count;
    const dx_expr *first =
        dxo_is_small(call, y, &count) ? dxo_repeated(call, y, call->inputs[0]) : NULL;
    dx_expr *results = first ? dxo_copy(call, (dxo_list){first, count}) : NULL;

    for (size_t k = 1; k < call->input_count && results; k++) {
        const dxo_value *input = call->inputs[k];
        const dx_expr *next = dxo_repeated(call, y, input);

        if (!next || (input->type != call->inputs[0]->type && formula != dxo_power_of))
            return NULL;
        for (size_t i = 0; i < count; i++)
            results[i] = fitted(call, formula(call, input->type, results[i], next[i]), y->type);
    }
    return results;
}

void dxo_broadcast(dxo_call *call)
{
    dxo_formula *formula = DXO_STANDARD(call)->formula;
    dxo_value *y = give_broadcast(call);

    if (!formula || (call->input_count == 1 && y->type != call->inputs[0]->type))
        return;
    y->elements = broadcast_elements(call, formula, y);
    if (!y->elements && call->input_count == 2 && dxo_integer_bits(y->type))
        y->extremes = broadcast_extremes(call, formula, call->inputs[0], call->inputs[1]);
}

void dxo_where(dxo_call *call)
{
    const dxo_value *condition = dxo_input(call, 0), *a = dxo_input(call, 1),
                    *b = dxo_input(call, 2);
    dxo_value *y = give_broadcast(call);
    size_t count;

    if (condition->type != DXO_BOOL || a->type != b->type || !dxo_is_small(call, y, &count))
        return;

    const dx_expr *conditions = dxo_repeated(call, y, condition);
    const dx_expr *if_true = dxo_repeated(call, y, a), *if_false = dxo_repeated(call, y, b);
    if (!conditions)
        return;

    dx_expr *results = DXO_NEW(call->arena, dx_expr, count);
    for (size_t i = 0; i < count; i++)
        results[i] = dxo_select(call, conditions[i], if_true ? if_true[i] : DXO_NOT_KNOWN,
                                if_false ? if_false[i] : DXO_NOT_KNOWN);
    y->elements = results;
}

static void give_converted(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_value *y = dxo_give_like(call, 0, x);
    size_t count;

    if (y->type == x->type) {
        dxo_keep_elements(call, y, x);
        return;
    }
    if (dxo_is_small(call, y, &count) && dxo_elements(call, x).at) {
        dx_expr *results = dxo_copy(call, dxo_elements(call, x));

        for (size_t i = 0; i < count; i++)
            results[i] = dxo_convert(call, results[i], x->type, y->type);
        y->elements = results;
    } else if (dxo_integer_bits(y->type)) {
        dxo_extremes ends = dxo_extremes_of(call, x);

        if (dx_is_same(fitted(call, ends.least, y->type), ends.least) &&
            dx_is_same(fitted(call, ends.greatest, y->type), ends.greatest))
            y->extremes = ends;
    }
}

void dxo_cast(dxo_call *call)
{
    dxo_needed_attribute(call, "to");
    dxo_take_type(call, "to");
    give_converted(call);
}

void dxo_cast_like(dxo_call *call)
{
    dxo_input(call, 1);
    give_converted(call);
}

void dxo_bit_cast(dxo_call *call)
{
    dxo_take_type(call, "to");
    dxo_give_like(call, 0, dxo_input(call, 0));
}

/* Before opset 11 the bounds were attributes, of reals. */
static dx_expr clip_to(dxo_call *call, dx_expr element, dxo_formula *keep, size_t index,
                       const char *name)
{
    int32_t type = call->inputs[0]->type;
    const dxo_value *input = dxo_optional_input(call, index);
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);

    if (input) {
        dxo_list bound = dxo_elements(call, input);
        bool is_known = bound.count == 1 && input->type == type;

        return is_known ? keep(call, type, element, bound.at[0]) : DXO_NOT_KNOWN;
    }
    if (attribute && !dxo_is_real_type(type))
        return DXO_NOT_KNOWN;
    return attribute ? keep(call, type, element, dxo_real(call, attribute->real, type)) : element;
}

void dxo_clip(dxo_call *call)
{
    dxo_value *y = dxo_give_like(call, 0, dxo_input(call, 0));
    dxo_list elements = dxo_elements(call, call->inputs[0]);

    if (!elements.at)
        return;

    dx_expr *results = dxo_copy(call, elements);
    for (size_t i = 0; i < elements.count; i++)
        results[i] = clip_to(call, clip_to(call, results[i], dxo_greatest_of, 1, "min"),
                             dxo_least_of, 2, "max");
    y->elements = results;
}

void dxo_cumulative(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_value *y = dxo_give_like(call, 0, x);
    dxo_list axis = dxo_elements(call, dxo_input(call, 1)), elements = dxo_elements(call, x);
    int64_t constant;

    if (x->has_rank && axis.count == 1 && dx_get_constant(call->cx, axis.at[0], &constant))
        dxo_axis(call, constant, x->sizes.count);
    if (!elements.at || x->sizes.count != 1 || !dxo_integer_bits(x->type))
        return;

    dxo_formula *formula = DXO_STANDARD(call)->formula;
    bool is_exclusive = dxo_int(call, "exclusive", 0), is_reversed = dxo_int(call, "reverse", 0);
    dx_expr *results = dxo_copy(call, elements);
    dx_expr total = dxo_number(call, formula == dxo_product_of);

    for (size_t step = 0; step < elements.count; step++) {
        size_t i = is_reversed ? elements.count - 1 - step : step;
        dx_expr next = fitted(call, formula(call, x->type, total, elements.at[i]), x->type);

        results[i] = is_exclusive ? total : next;
        total = next;
    }
    y->elements = results;
}

void dxo_dropout(dxo_call *call)
{
    if (call->opset < 10)
        call->types[1] = call->types[0];
    dxo_give_like(call, 0, dxo_input(call, 0));
    dxo_give_like(call, 1, dxo_input(call, 0));
}

/* The specification stretches only the slope. ONNX Runtime stretches both. */
void dxo_prelu(dxo_call *call)
{
    if (call->opset < DXO_FIRST_OPSET)
        dxo_give_like(call, 0, dxo_input(call, 0));
    else
        give_broadcast(call);
}

void dxo_swiglu(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));
    dxo_expect(call, 1, dxo_sizes(call, 0));
}

void dxo_trilu(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));
    dxo_sizes_of_least_rank(call, 0, 2);
}

void dxo_random_like(dxo_call *call)
{
    dxo_take_type(call, "dtype");
    dxo_give_like(call, 0, dxo_input(call, 0));
}

/* A scale is one number, or one for each place on an axis, or one for each block along it. */
static void give_quantized(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes(call, 0), scale = dxo_sizes(call, 1);
    int64_t block = dxo_int(call, "block_size", 0);

    if (scale.count == 0 || dxo_is(call, dxo_product(call, scale), 1))
        return;

    size_t axis = dxo_axis(call, dxo_int(call, "axis", 1), x.count);
    if (block > 0)
        dxo_expect(
            call, 1,
            dxo_replace(call, x, axis, dxo_ceildiv(call, x.at[axis], dxo_number(call, block))));
    else
        dxo_expect_to_broadcast(call, 1, DXO_LIST(x.at[axis]));
}

void dxo_quantize(dxo_call *call)
{
    if (!dxo_optional_input(call, 2))
        call->types[0] = DXO_UINT8;
    dxo_take_type(call, "output_dtype");
    give_quantized(call);
}

void dxo_dequantize(dxo_call *call)
{
    dxo_take_type(call, "output_dtype");
    give_quantized(call);
}

void dxo_dynamic_quantize(dxo_call *call)
{
    dxo_give(call, 1, DXO_SCALAR);
    dxo_give(call, 2, DXO_SCALAR);
    dxo_give_like(call, 0, dxo_input(call, 0));
}
