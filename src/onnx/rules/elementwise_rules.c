/* Operators whose result has the shape of an input, or that their inputs broadcast to. */
#include "onnx/rules/rules.h"

/* One element of a result, from that of an input of this type. */
typedef dx_expr element_function(dxo_call *call, int32_t type, dx_expr a);

static dxo_value *give_mapped(dxo_call *call, element_function *function)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_value *y = dxo_give_like(call, 0, x);
    size_t count;
    dxo_list elements = dxo_is_small(call, y, &count) ? dxo_elements(call, x) : (dxo_list){0};
    dx_expr *results = elements.at ? dxo_copy(call, elements) : NULL;

    for (size_t i = 0; results && i < elements.count; i++)
        results[i] = function(call, x->type, elements.at[i]);
    y->elements = results;
    return y;
}

static dx_expr constant_of(dxo_call *call, int32_t type, int64_t number)
{
    return dxo_convert(call, dxo_number(call, number), DXO_INT64, type);
}

static dx_expr computed(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_compute(call, call->row->kind, type, a, constant_of(call, type, 0));
}

/* Its kind has one operand, or has 0 as the second. */
void dxo_same_shape(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dx_kind kind = call->row->kind;
    dxo_value *y =
        kind != DX_KIND_INVALID ? give_mapped(call, computed) : dxo_give_like(call, 0, x);

    if (y->elements || !dxo_integer_bits(y->type) || (kind != DX_KIND_NEG && kind != DX_KIND_MAX))
        return;

    const dxo_value *zero = dxo_scalar(call, x->type, dxo_number(call, 0));
    dxo_combine_ranges(call, y, kind == DX_KIND_NEG ? DX_KIND_SUB : kind, zero, x);
}

static dx_expr sign_of(dxo_call *call, int32_t type, dx_expr a)
{
    dx_expr zero = constant_of(call, type, 0);
    dx_expr above = dxo_convert(call, dxo_lt(call, zero, a), DXO_BOOL, type);
    dx_expr below = dxo_convert(call, dxo_lt(call, a, zero), DXO_BOOL, type);

    return dxo_compute(call, DX_KIND_SUB, type, above, below);
}

void dxo_sign(dxo_call *call)
{
    if (dxo_input(call, 0)->type == DXO_BOOL)
        dxo_refuse(call, "a condition has no sign");
    give_mapped(call, sign_of);
}

static dx_expr reciprocal_of(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_compute(call, DX_KIND_DIV, type, constant_of(call, type, 1), a);
}

void dxo_reciprocal(dxo_call *call)
{
    give_mapped(call, reciprocal_of);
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
    dxo_set_output(call, 0, dxo_any_input(call, 0));
}

static dx_expr broadcast_pair(dxo_call *call, dx_expr a, dx_expr b)
{
    return dx_broadcast(call->scope, (dx_expr[]){a, b}, 2, dxo_origin(call));
}

/* Whether each size of `part` is plainly 1 or that of `whole`, as those of a bias are. */
static bool stretches_to(dxo_call *call, const dxo_value *part, const dxo_value *whole)
{
    size_t rank = part->sizes.count;
    dx_expr one = dxo_number(call, 1);

    if (!part->has_rank || rank > whole->sizes.count)
        return false;
    for (size_t i = 0; i < rank; i++)
        if (!dx_is_same(part->sizes.at[i], one) &&
            !dx_is_same(part->sizes.at[i], whole->sizes.at[whole->sizes.count - rank + i]))
            return false;
    return true;
}

dxo_value *dxo_broadcast_of(dxo_call *call, int32_t type, const dxo_value *a, const dxo_value *b)
{
    if (a == b || (dx_is_same(a->shape, b->shape) && dx_is_valid(a->shape)) ||
        stretches_to(call, b, a))
        return dxo_shaped_like(call, type, a);
    if (stretches_to(call, a, b))
        return dxo_shaped_like(call, type, b);
    return dxo_of_shape(call, type, dxo_derive(call, broadcast_pair, a->shape, b->shape));
}

/* Libraries differ on a real power, except where one exact operation gives it. */
static dx_expr real_power(dxo_call *call, int32_t type, dx_expr base, dx_expr exponent)
{
    double number;

    if (!dxo_get_real(call, exponent, &number) || (number != 0.5 && number != 1 && number != 2))
        return DXO_NOT_KNOWN;
    return number == 1
               ? base
               : dxo_compute(call, number == 2 ? DX_KIND_MUL : DX_KIND_SQRT, type, base, base);
}

static dx_expr combined_element(dxo_call *call, dx_kind kind, const int32_t types[2], dx_expr a,
                                dx_expr b)
{
    if (kind == DX_KIND_POW && !(dxo_integer_bits(types[0]) && dxo_integer_bits(types[1])))
        return real_power(call, types[0], a, dxo_convert(call, b, types[1], DXO_DOUBLE));
    if (kind == DX_KIND_MOD && dxo_int(call, "fmod", 0) && dxo_integer_bits(types[0]))
        return dxo_sub(call, a, dxo_mul(call, dxo_truncdiv(call, a, b), b));
    return dxo_compute(call, kind, types[0], a, b);
}

/* `a kind b`, with what follows of its elements. */
static const dxo_value *combined(dxo_call *call, dx_kind kind, const dxo_value *a,
                                 const dxo_value *b)
{
    dxo_value *y = dxo_broadcast_of(call, call->types[0], a, b);
    size_t count;

    if (kind == DX_KIND_INVALID || (a->type != b->type && kind != DX_KIND_POW))
        return y;

    const dx_expr *left = dxo_is_small(call, y, &count) ? dxo_repeated(call, y, a) : NULL;
    const dx_expr *right = left ? dxo_repeated(call, y, b) : NULL;
    dx_expr *results = right ? DXO_NEW(call->arena, dx_expr, count) : NULL;

    for (size_t i = 0; results && i < count; i++)
        results[i] = combined_element(call, kind, (int32_t[]){a->type, b->type}, left[i], right[i]);
    y->elements = results;
    if (!results && (kind != DX_KIND_MOD || !dxo_int(call, "fmod", 0)))
        dxo_combine_ranges(call, y, kind, a, b);
    return y;
}

void dxo_broadcast(dxo_call *call)
{
    const dxo_value *y = dxo_input(call, 0);

    /* Before opset 7, with this attribute, the second input was stretched to the first. */
    if ((call->opset < 7 && dxo_int(call, "broadcast", 0)) ||
        (call->input_count == 1 && y->type != call->types[0])) {
        dxo_give_like(call, 0, y);
        return;
    }
    for (size_t i = 1; i < call->input_count; i++)
        y = combined(call, call->row->kind, y, dxo_input(call, i));
    dxo_set_output(call, 0, y);
}

void dxo_where(dxo_call *call)
{
    const dxo_value *condition = dxo_input(call, 0), *a = dxo_input(call, 1),
                    *b = dxo_input(call, 2);
    dxo_value *y =
        dxo_broadcast_of(call, call->types[0], dxo_broadcast_of(call, 0, condition, a), b);
    size_t count;

    dxo_set_output(call, 0, y);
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

static dx_expr converted(dxo_call *call, int32_t type, dx_expr a)
{
    return dxo_convert(call, a, type, call->types[0]);
}

/* Whether it is a constant that the cast changes. */
static bool wraps_around(dxo_call *call, dx_expr element)
{
    return dx_kind_of(call->cx, element) == DX_KIND_CONSTANT &&
           !dx_is_same(converted(call, DXO_INT64, element), element);
}

/* Positions that do not fit 32 bits are out of range of any table, so their range is kept. */
void dxo_cast(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    int from = dxo_integer_bits(x->type), to = dxo_integer_bits(call->types[0]);

    if (call->row->type_attribute)
        dxo_needed_attribute(call, call->row->type_attribute);
    if (x->type == call->types[0]) {
        dxo_set_output(call, 0, x);
        return;
    }

    dxo_value *y = give_mapped(call, converted);
    if (y->elements || from == 0 || to > -32)
        return;

    dxo_extremes extremes = dxo_extremes_of(call, x);
    if (!wraps_around(call, extremes.least) && !wraps_around(call, extremes.greatest)) {
        y->extremes = extremes;
        y->profile = x->profile;
    }
}

/* Before opset 11 the bounds were attributes, of reals. */
static const dxo_value *clipped(dxo_call *call, const dxo_value *x, dx_kind kind, size_t index,
                                const char *name)
{
    const dxo_attribute *attribute = dxo_optional_attribute(call, name);
    dxo_value *bound = dxo_tensor(call, x->type, DXO_SCALAR);

    if (dxo_optional_input(call, index)) {
        const dxo_value *given = dxo_input(call, index);

        dxo_same(call, given->has_rank ? dxo_product(call, given->sizes) : DXO_NOT_KNOWN,
                 dxo_number(call, 1));
        if (given->type == x->type)
            dxo_keep_elements(call, bound, given);
    } else if (!attribute) {
        return x;
    } else if (dxo_is_real_type(x->type)) {
        bound = dxo_scalar(call, x->type, dxo_real(call, attribute->real, x->type));
    }
    return combined(call, kind, x, bound);
}

void dxo_clip(dxo_call *call)
{
    const dxo_value *raised = clipped(call, dxo_input(call, 0), DX_KIND_MAX, 1, "min");

    dxo_set_output(call, 0, clipped(call, raised, DX_KIND_MIN, 2, "max"));
}

void dxo_cumulative(dxo_call *call)
{
    const dxo_value *x = dxo_input(call, 0);
    dxo_value *y = dxo_give_like(call, 0, x);
    dxo_list named = dxo_elements(call, dxo_input(call, 1)), elements = dxo_elements(call, x);
    bool is_exclusive = dxo_int(call, "exclusive", 0), is_reversed = dxo_int(call, "reverse", 0);
    dx_kind kind = call->row->kind;
    int64_t constant;

    if (!x->has_rank || named.count != 1 || !dx_get_constant(call->cx, named.at[0], &constant))
        return;

    size_t axis = dxo_axis(call, constant, x->sizes.count);
    if (elements.at && dxo_extent(call, x, axis) == elements.count && dxo_integer_bits(x->type)) {
        dx_expr *results = dxo_copy(call, elements), total = dxo_number(call, kind == DX_KIND_MUL);

        for (size_t step = 0; step < elements.count; step++) {
            size_t i = is_reversed ? elements.count - 1 - step : step;
            dx_expr next = dxo_compute(call, kind, x->type, total, elements.at[i]);

            results[i] = is_exclusive ? total : next;
            total = next;
        }
        y->elements = results;
    } else if (kind == DX_KIND_ADD) {
        /* Positions are often counted as the sums of ones. */
        dx_expr position = dxo_position(call);
        dx_expr summed =
            is_reversed ? dxo_sub(call, x->sizes.at[axis], position) : dxo_plus(call, position, 1);

        y->profile = (dxo_profile){
            dxo_mul(call, dxo_plus(call, summed, -is_exclusive), dxo_uniform_element(call, x)),
            axis};
    }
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
    if (call->opset < 7)
        dxo_give_like(call, 0, dxo_input(call, 0));
    else
        dxo_broadcast(call);
}

void dxo_expect_one_or_each(dxo_call *call, size_t index, dx_expr count)
{
    dxo_expect_to_broadcast(call, index, DXO_LIST(count));
}

/* A scale is one number, or one for each place on an axis, or one for each block along it. A zero
 * point has as many. */
void dxo_dequantize(dxo_call *call)
{
    const dxo_value *scale = dxo_input(call, 1), *zero_point = dxo_optional_input(call, 2);
    int64_t block = dxo_int(call, "block_size", 0), named = dxo_int(call, "axis", 1);

    dxo_give_like(call, 0, dxo_input(call, 0));

    dx_expr count = dxo_product(call, dxo_sizes(call, 1));
    if (zero_point && block > 0) {
        dxo_expect(call, 2, scale->sizes);
    } else if (zero_point) {
        dxo_same(call, dxo_product(call, dxo_sizes(call, 2)), count);
        dxo_expect_one_or_each(call, 2, count);
    }
    if (dxo_is(call, count, 1))
        return;

    dxo_list x = dxo_sizes(call, 0);
    if (block <= 0 && (named >= (int64_t)x.count || named < -(int64_t)x.count)) {
        dxo_expect(call, 1, DXO_LIST(dxo_number(call, 1)));
        return;
    }

    size_t axis = dxo_axis(call, named, x.count);
    if (block > 0)
        dxo_expect(
            call, 1,
            dxo_replace(call, x, axis, dxo_ceildiv(call, x.at[axis], dxo_number(call, block))));
    else
        dxo_expect_one_or_each(call, 1, x.at[axis]);
}

void dxo_quantize(dxo_call *call)
{
    if (!dxo_optional_input(call, 2) && dxo_int(call, "output_dtype", 0) == 0)
        call->types[0] = DXO_UINT8;
    dxo_dequantize(call);
}
