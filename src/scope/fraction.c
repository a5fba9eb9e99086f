#include "scope/fraction.h"

#include "base/arithmetic.h"

/* `factor * rest`. Factors stay apart from the rest so that they can cancel before they overflow.
 * `rest` is 0 where there is none. */
typedef struct scaled_node {
    int64_t factor;
    dx_id rest;
} scaled_node;

typedef struct fraction_parts {
    scaled_node top, bottom;
} fraction_parts;

/* Two fractions, as `left / bottom` and `right / bottom`. */
typedef struct fraction_pair {
    scaled_node left, right, bottom;
} fraction_pair;

static bool is_factor(const dx_context *cx, dx_id id)
{
    return dx_is_constant_node(cx, id) && dx_node_value(cx, id) != 0 &&
           dx_node_value(cx, id) != INT64_MIN;
}

static scaled_node split_factor(const dx_context *cx, dx_id id)
{
    if (is_factor(cx, id))
        return (scaled_node){dx_node_value(cx, id), 0};
    for (uint32_t side = 0; dx_node_kind(cx, id) == DX_KIND_MUL && side < 2; side++) {
        dx_id factor = dx_node_operand(cx, id, side);
        if (is_factor(cx, factor))
            return (scaled_node){dx_node_value(cx, factor), dx_node_operand(cx, id, 1 - side)};
    }
    return (scaled_node){1, id};
}

static dx_id join_factor(dx_context *cx, scaled_node x)
{
    if (x.rest && (x.factor == 1 || dx_is_number(cx, x.rest, 0)))
        return x.rest;
    dx_id factor = dx_make_constant(cx, x.factor);
    return x.rest ? dx_make_binary(cx, DX_KIND_MUL, factor, x.rest) : factor;
}

static scaled_node multiply_scaled(dx_context *cx, scaled_node x, scaled_node y)
{
    int64_t factor;

    if (!dx_checked_mul(x.factor, y.factor, &factor) || factor == INT64_MIN) {
        factor = x.factor;
        y.rest = join_factor(cx, y);
    }
    if (x.rest && y.rest)
        return (scaled_node){factor, dx_make_binary(cx, DX_KIND_MUL, x.rest, y.rest)};
    return (scaled_node){factor, x.rest ? x.rest : y.rest};
}

static void cancel_factors(scaled_node *x, scaled_node *y)
{
    DX_ASSERT(x->factor != 0 && x->factor != INT64_MIN && y->factor != 0 && y->factor != INT64_MIN);
    int64_t common = (int64_t)dx_common_divisor(dx_magnitude(x->factor), dx_magnitude(y->factor));

    x->factor /= common;
    y->factor /= common;
}

static bool may_be_end_constant(const dx_context *cx, dx_id id)
{
    if (!dx_is_constant_node(cx, id))
        return !dx_node_has(cx, id, DX_HAS_VARIABLE);
    return dx_node_value(cx, id) == INT64_MAX || dx_node_value(cx, id) == INT64_MIN;
}

/* The algebra knows that no value passes the ends of int64_t, but a numerator is no value of the
 * user's, and may. So it is ordered against an end through their difference. */
static dx_id combine_numerators(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    bool is_extremum = kind == DX_KIND_MIN || kind == DX_KIND_MAX;

    if ((!is_extremum && !dx_is_comparison_kind(kind)) ||
        (!may_be_end_constant(cx, a) && !may_be_end_constant(cx, b)))
        return dx_make_binary(cx, kind, a, b);
    dx_id difference = dx_make_binary(cx, DX_KIND_SUB, a, b);
    dx_id ordered = dx_make_binary(cx, kind, difference, dx_make_constant(cx, 0));
    return is_extremum ? dx_make_binary(cx, DX_KIND_ADD, ordered, b) : ordered;
}

/* A core operator, folded if both are constants and it has a value. */
static scaled_node combine_scaled(dx_context *cx, dx_kind kind, scaled_node x, scaled_node y)
{
    dx_id a = join_factor(cx, x), b = join_factor(cx, y);
    int64_t value;

    if (dx_is_constant_node(cx, a) && dx_is_constant_node(cx, b) &&
        dx_apply(kind, dx_node_value(cx, a), dx_node_value(cx, b), &value) == DX_OK)
        return split_factor(
            cx, dx_make_leaf(cx, dx_is_comparison_kind(kind) ? DX_KIND_BOOLEAN : DX_KIND_CONSTANT,
                             value));
    return (scaled_node){1, combine_numerators(cx, kind, a, b)};
}

static scaled_node magnitude_of_scaled(dx_context *cx, scaled_node x)
{
    return (scaled_node){(int64_t)dx_magnitude(x.factor), dx_make_unary(cx, DX_KIND_ABS, x.rest)};
}

/* `x + 0 % divisor`: keeps the failure of a denominator that has cancelled. */
static scaled_node unless_zero(dx_context *cx, scaled_node x, scaled_node divisor)
{
    if (!divisor.rest)
        return x;
    dx_id check = dx_make_binary(cx, DX_KIND_MOD, dx_make_constant(cx, 0), divisor.rest);
    return combine_scaled(cx, DX_KIND_ADD, x, (scaled_node){1, check});
}

static fraction_parts split_fraction(const dx_context *cx, dx_id id)
{
    if (dx_node_kind(cx, id) != DX_KIND_DIV)
        return (fraction_parts){split_factor(cx, id), {1, 0}};
    return (fraction_parts){split_factor(cx, dx_node_operand(cx, id, 0)),
                            split_factor(cx, dx_node_operand(cx, id, 1))};
}

static dx_id join_fraction(dx_context *cx, scaled_node top, scaled_node bottom)
{
    cancel_factors(&top, &bottom);
    dx_id numerator = join_factor(cx, top);
    if (bottom.factor == 1 && !bottom.rest)
        return numerator;
    return dx_make_binary(cx, DX_KIND_DIV, numerator, join_factor(cx, bottom));
}

static fraction_pair over_one_denominator(dx_context *cx, fraction_parts x, fraction_parts y)
{
    scaled_node only_x = x.bottom, only_y = y.bottom;
    fraction_pair pair;

    cancel_factors(&only_x, &only_y);
    if (only_x.rest == only_y.rest)
        only_x.rest = only_y.rest = 0;
    if ((only_x.factor < 0) != (only_y.factor < 0)) {
        only_x.factor = -only_x.factor;
        only_y.factor = -only_y.factor;
    }
    pair.left = multiply_scaled(cx, x.top, only_y);
    pair.right = multiply_scaled(cx, y.top, only_x);
    pair.bottom = multiply_scaled(cx, x.bottom, only_y);
    DX_ASSERT(pair.bottom.rest || pair.bottom.factor > 0 || dx_failed(cx));
    return pair;
}

/* Multiplies all three by the denominator's sign, so that the numerators order as the fractions. */
static fraction_pair with_positive_denominator(dx_context *cx, fraction_pair pair)
{
    if (!pair.bottom.rest)
        return pair;
    scaled_node size = magnitude_of_scaled(cx, pair.bottom);
    scaled_node sign = {pair.bottom.factor < 0 ? -1 : 1,
                        dx_make_binary(cx, DX_KIND_FLOORDIV, pair.bottom.rest, size.rest)};
    pair.left = multiply_scaled(cx, pair.left, sign);
    pair.right = multiply_scaled(cx, pair.right, sign);
    pair.bottom = size;
    return pair;
}

/* Where the denominator's sign is not known: x < y just if floor(x - y) < 0, and x > y just if
 * ceil(x - y) > 0. */
static dx_id compare_fractions(dx_context *cx, dx_kind kind, fraction_pair pair)
{
    if (!pair.bottom.rest || kind == DX_KIND_EQ || kind == DX_KIND_NE)
        return join_factor(
            cx, combine_scaled(cx, kind, unless_zero(cx, pair.left, pair.bottom), pair.right));
    dx_kind rounding =
        kind == DX_KIND_LT || kind == DX_KIND_GE ? DX_KIND_FLOORDIV : DX_KIND_CEILDIV;
    scaled_node difference = combine_scaled(cx, DX_KIND_SUB, pair.left, pair.right);
    dx_id rounded = join_factor(cx, combine_scaled(cx, rounding, difference, pair.bottom));
    return dx_make_binary(cx, kind, rounded, dx_make_constant(cx, 0));
}

static dx_id lower_over_one_denominator(dx_context *cx, dx_kind kind, fraction_pair pair)
{
    if (dx_is_comparison_kind(kind))
        return compare_fractions(cx, kind, pair);
    if (kind == DX_KIND_MIN || kind == DX_KIND_MAX || kind == DX_KIND_ALIGN)
        pair = with_positive_denominator(cx, pair);
    return join_fraction(cx, combine_scaled(cx, kind, pair.left, pair.right), pair.bottom);
}

static dx_id multiply_fractions(dx_context *cx, fraction_parts x, fraction_parts y)
{
    cancel_factors(&x.top, &y.bottom);
    cancel_factors(&y.top, &x.bottom);
    scaled_node top = multiply_scaled(cx, x.top, y.top);
    return join_fraction(cx, top, multiply_scaled(cx, x.bottom, y.bottom));
}

static dx_id divide_fractions(dx_context *cx, fraction_parts x, fraction_parts y)
{
    dx_id quotient = multiply_fractions(cx, x, (fraction_parts){y.bottom, y.top});

    if (!y.bottom.rest)
        return quotient;
    x = split_fraction(cx, quotient);
    return join_fraction(cx, unless_zero(cx, x.top, y.bottom), x.bottom);
}

static dx_id raise_fraction(dx_context *cx, fraction_parts x, dx_id exponent)
{
    scaled_node power = {1, exponent};
    scaled_node top = combine_scaled(cx, DX_KIND_POW, x.top, power);

    if (x.bottom.factor == 1 && !x.bottom.rest)
        return join_factor(cx, top);
    if (!dx_is_constant_node(cx, exponent) || dx_node_value(cx, exponent) == 0)
        top = unless_zero(cx, top, x.bottom);
    return join_fraction(cx, top, combine_scaled(cx, DX_KIND_POW, x.bottom, power));
}

static dx_id choose_fraction(dx_context *cx, dx_id condition, fraction_parts x, fraction_parts y)
{
    scaled_node bottom = {1, 0};

    if (x.bottom.rest || y.bottom.rest) {
        dx_id taken = join_factor(cx, x.bottom);
        bottom.rest = dx_make_select(cx, condition, taken, join_factor(cx, y.bottom));
    } else {
        fraction_pair pair = over_one_denominator(cx, x, y);
        x.top = pair.left;
        y.top = pair.right;
        bottom = pair.bottom;
    }
    dx_id taken = join_factor(cx, x.top);
    dx_id top = dx_make_select(cx, condition, taken, join_factor(cx, y.top));
    return join_fraction(cx, (scaled_node){1, top}, bottom);
}

static dx_id round_fraction(dx_context *cx, dx_kind kind, dx_id fraction)
{
    if (dx_node_kind(cx, fraction) != DX_KIND_DIV)
        return fraction;
    dx_id top = dx_node_operand(cx, fraction, 0), bottom = dx_node_operand(cx, fraction, 1);
    if (kind != DX_KIND_TRUNC)
        return dx_make_binary(cx, kind, top, bottom);

    dx_id down = dx_make_binary(cx, DX_KIND_FLOORDIV, top, bottom);
    dx_id up = dx_make_binary(cx, DX_KIND_CEILDIV, top, bottom);
    bool is_positive = is_factor(cx, bottom) && dx_node_value(cx, bottom) > 0;
    dx_id test = dx_make_binary(cx, DX_KIND_GE, is_positive ? top : down, dx_make_constant(cx, 0));
    return dx_make_select(cx, test, down, up);
}

/* With q = a // b and r = a % b, round(a / b) is q + 1 if |r| + q % 2 > |b - r|, and otherwise q.
 */
static dx_id round_to_nearest(dx_context *cx, dx_id fraction)
{
    if (dx_node_kind(cx, fraction) != DX_KIND_DIV)
        return fraction;
    dx_id top = dx_node_operand(cx, fraction, 0), bottom = dx_node_operand(cx, fraction, 1);
    dx_id quotient = dx_make_binary(cx, DX_KIND_FLOORDIV, top, bottom);
    dx_id below = dx_make_binary(cx, DX_KIND_MOD, top, bottom);
    dx_id above = dx_make_unary(cx, DX_KIND_ABS, dx_make_binary(cx, DX_KIND_SUB, bottom, below));
    dx_id parity = dx_make_binary(cx, DX_KIND_MOD, quotient, dx_make_constant(cx, 2));

    below = dx_make_binary(cx, DX_KIND_ADD, dx_make_unary(cx, DX_KIND_ABS, below), parity);
    dx_id step = dx_make_select(cx, dx_make_binary(cx, DX_KIND_GT, below, above),
                                dx_make_constant(cx, 1), dx_make_constant(cx, 0));
    return dx_make_binary(cx, DX_KIND_ADD, quotient, step);
}

dx_id dx_lower_on_fractions(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count)
{
    dx_id last = operands[count - 1];
    fraction_parts x = split_fraction(cx, operands[count == 3]), y = split_fraction(cx, last);

    switch (kind) {
    case DX_KIND_NEG:
        x.top.factor = -x.top.factor;
        return join_fraction(cx, x.top, x.bottom);
    case DX_KIND_ABS:
        x.top = magnitude_of_scaled(cx, x.top);
        return join_fraction(cx, x.top, magnitude_of_scaled(cx, x.bottom));
    case DX_KIND_MUL:
        return multiply_fractions(cx, x, y);
    case DX_KIND_DIV:
        return divide_fractions(cx, x, y);
    case DX_KIND_POW:
        return raise_fraction(cx, x, dx_make_whole(cx, last));
    case DX_KIND_SELECT:
        return choose_fraction(cx, operands[0], x, y);
    case DX_KIND_FLOORDIV:
    case DX_KIND_CEILDIV:
    case DX_KIND_EXACTDIV:
        return round_fraction(cx, kind, divide_fractions(cx, x, y));
    case DX_KIND_FLOOR:
        return round_fraction(cx, DX_KIND_FLOORDIV, last);
    case DX_KIND_CEIL:
        return round_fraction(cx, DX_KIND_CEILDIV, last);
    case DX_KIND_TRUNC:
        return round_fraction(cx, kind, last);
    case DX_KIND_ROUND:
        return round_to_nearest(cx, last);
    case DX_KIND_WHOLE:
        return dx_make_whole(cx, last);
    default:
        return lower_over_one_denominator(cx, kind, over_one_denominator(cx, x, y));
    }
}

dx_id dx_make_whole(dx_context *cx, dx_id id)
{
    if (dx_is_float(cx, id))
        return dx_make_unary(cx, DX_KIND_WHOLE, id);
    if (dx_node_kind(cx, id) != DX_KIND_DIV)
        return id;
    return dx_make_binary(cx, DX_KIND_EXACTDIV, dx_node_operand(cx, id, 0),
                          dx_node_operand(cx, id, 1));
}
