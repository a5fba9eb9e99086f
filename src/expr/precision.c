#include "expr/precision.h"

#include "base/arithmetic.h"
#include "base/floats.h"

enum {
    LARGEST_EXACT_TREE = 128, /* which bounds the recursion over one */
    WIDEST_SHIFT = 62
};

#define LARGEST_MANTISSA (UINT64_C(1) << 53)
#define TOO_LARGE UINT64_MAX

static const dx_float_traits rounding_traits = {.rounds = true};

dx_float_traits dx_traits_of(const dx_context *cx, dx_id id)
{
    uint32_t index =
        dx_node_has(cx, id, DX_HAS_FLOAT) ? dx_map_get_index(&cx->traits_of, id) : DX_NO_INDEX;

    return index != DX_NO_INDEX ? cx->traits.items[index] : (dx_float_traits){0};
}

static uint64_t bound_product(uint64_t a, uint64_t b)
{
    return a > 1 && b > TOO_LARGE / a ? TOO_LARGE : a * b;
}

static uint64_t bound_sum(uint64_t a, uint64_t b)
{
    return a > TOO_LARGE - b ? TOO_LARGE : a + b;
}

/* Nothing for a count below 1. */
static uint64_t bound_shifted(uint64_t a, int32_t count)
{
    if (count <= 0)
        return a;
    return bound_product(a, count > WIDEST_SHIFT ? TOO_LARGE : UINT64_C(1) << count);
}

/* Whether an integer such as `2**50` is a small tree of constants, and then its value. */
static bool fold_constants(const dx_context *cx, dx_id id, int *fuel, int64_t *value)
{
    uint32_t count = dx_node_count(cx, id);
    dx_kind kind = dx_node_kind(cx, id);
    int64_t first;

    if (kind == DX_KIND_CONSTANT) {
        *value = dx_node_value(cx, id);
        return true;
    }
    return !dx_node_has(cx, id, DX_HAS_VARIABLE | DX_HAS_FLOAT) && --*fuel >= 0 &&
           dx_kind_has(kind, DX_OVERFLOWS) && !dx_kind_has(kind, DX_IS_VARIABLE | DX_ROUNDS) &&
           fold_constants(cx, dx_node_operand(cx, id, 0), fuel, &first) &&
           fold_constants(cx, dx_node_operand(cx, id, count - 1), fuel, value) &&
           dx_apply(kind, first, *value, value) == DX_OK;
}

/* A constant past the limit rounds, or it would be refused at every size. */
static dx_float_traits traits_of_integer(const dx_context *cx, dx_id id)
{
    dx_float_traits traits = {.top = DX_EXACT_OPERAND_LIMIT, .bottom = 1};
    int64_t value;

    if (fold_constants(cx, id, &(int){LARGEST_EXACT_TREE}, &value) &&
        dx_magnitude(value) >= DX_EXACT_OPERAND_LIMIT)
        return rounding_traits;
    if (dx_is_constant_node(cx, id))
        for (traits.top = dx_magnitude(dx_node_value(cx, id)); traits.top && traits.top % 2 == 0;
             traits.top /= 2)
            traits.exponent++;
    return traits;
}

/* Bounds the exact result of an operator, on operands that do not round. */
static dx_float_traits combine_bounds(dx_kind kind, dx_float_traits x, dx_float_traits y)
{
    int32_t exponent = x.exponent < y.exponent ? x.exponent : y.exponent;
    uint64_t left = bound_product(bound_shifted(x.top, x.exponent - exponent), y.bottom);
    uint64_t right = bound_product(bound_shifted(y.top, y.exponent - exponent), x.bottom);
    dx_float_traits result = {.exponent = exponent,
                              .top = bound_sum(left, right),
                              .bottom = bound_product(x.bottom, y.bottom)};

    if (x.rounds || y.rounds)
        return rounding_traits;
    switch (kind) {
    case DX_KIND_NEG:
    case DX_KIND_ABS:
    case DX_KIND_TO_DOUBLE:
    case DX_KIND_NUMPY_DOUBLE:
        return x;
    case DX_KIND_MUL:
        result.exponent = x.exponent + y.exponent;
        result.top = bound_product(x.top, y.top);
        return result;
    case DX_KIND_DIV:
        result.exponent = x.exponent - y.exponent;
        result.top = bound_product(x.top, y.bottom);
        result.bottom = bound_product(x.bottom, y.top ? y.top : 1);
        return result;
    case DX_KIND_FLOORDIV:
    case DX_KIND_CEILDIV:
    case DX_KIND_EXACTDIV:
        result.exponent = 0;
        result.rounds = result.top > LARGEST_MANTISSA / 4;
        return result;
    case DX_KIND_MIN:
    case DX_KIND_MAX:
    case DX_KIND_SELECT:
        result.top = left > right ? left : right;
        return result;
    default:
        result.rounds = kind == DX_KIND_POW;
        return result;
    }
}

/* Makes sure that both parts fit in int64_t, and that the double is exact, or so near that it
 * rounds and compares as the exact value does: that is at least 1 / (2 * b) from any other half. */
static dx_float_traits check_bounds(dx_float_traits traits)
{
    uint64_t numerator = bound_shifted(traits.top, traits.exponent);
    bool is_faithful = traits.bottom == 1
                           ? traits.top <= LARGEST_MANTISSA
                           : bound_product(numerator, traits.roundings) <= LARGEST_MANTISSA / 4;

    if (traits.rounds || !is_faithful || numerator > INT64_MAX ||
        bound_shifted(traits.bottom, -traits.exponent) > INT64_MAX)
        return rounding_traits;
    return traits;
}

static uint32_t first_number(dx_kind kind)
{
    return kind == DX_KIND_SELECT;
}

static dx_float_traits traits_of_exact(const dx_context *cx, dx_id id, int *fuel)
{
    if (dx_is_float(cx, id)) /* an operand of `align`, which is exact */
        return dx_traits_of(cx, id);
    if (dx_node_type(cx, id) == DX_TYPE_INTEGER)
        return traits_of_integer(cx, id);
    if (--*fuel < 0)
        return rounding_traits;
    dx_kind kind = dx_node_kind(cx, id);
    dx_float_traits x = traits_of_exact(cx, dx_node_operand(cx, id, first_number(kind)), fuel);
    dx_id last = dx_node_operand(cx, id, dx_node_count(cx, id) - 1);
    return combine_bounds(kind, x, dx_node_count(cx, id) > 1 ? traits_of_exact(cx, last, fuel) : x);
}

/* Of a number as a double. A fraction is rounded once. */
static dx_float_traits traits_of_operand(const dx_context *cx, dx_id id)
{
    if (dx_is_float(cx, id))
        return dx_traits_of(cx, id);
    dx_float_traits traits = traits_of_exact(cx, id, &(int){LARGEST_EXACT_TREE});
    traits.roundings = traits.bottom > 1;
    return check_bounds(traits);
}

/* Whether the double is still the exact value wherever that is a whole number of halves, quarters
 * and so on. `n / 3.0 + 1` is, but `n / 49.0 * 49` is not. */
static bool keeps_whole_values(dx_kind kind, dx_float_traits x, dx_float_traits y)
{
    bool is_x_exact = x.bottom == 1, is_y_exact = y.bottom == 1;

    if (dx_operators[kind].arity == 1 || (is_x_exact && is_y_exact))
        return true;
    if (kind == DX_KIND_MUL)
        return (is_x_exact && x.top <= 1) || (is_y_exact && y.top <= 1);
    if (kind == DX_KIND_DIV)
        return is_y_exact;
    return dx_operators[kind].domain == DX_NEEDS_ANY && (is_x_exact || is_y_exact);
}

static dx_float_traits traits_of_power(const dx_context *cx, dx_float_traits base, dx_id exponent)
{
    dx_float_traits power = {.top = 1, .bottom = 1};
    int64_t count = dx_node_value(cx, exponent);

    if (dx_node_kind(cx, exponent) == DX_KIND_FLOAT
            ? dx_apply(DX_KIND_WHOLE, count, count, &count) != DX_OK
            : !dx_is_constant_node(cx, exponent))
        return rounding_traits;
    if (base.rounds || base.bottom > 1 || count < 0 || count > WIDEST_SHIFT)
        return rounding_traits;
    for (; count > 0; count--)
        power = combine_bounds(DX_KIND_MUL, power, base);
    return power;
}

static dx_float_traits traits_of_operation(const dx_context *cx, dx_kind kind, dx_id first,
                                           dx_id last)
{
    dx_float_traits x = traits_of_operand(cx, first), y = traits_of_operand(cx, last), result;
    bool is_unary = dx_operators[kind].arity == 1;

    if (dx_kind_has(kind, DX_ROUNDS))
        return x;
    if (kind == DX_KIND_POW)
        result = traits_of_power(cx, x, last);
    else
        result = keeps_whole_values(kind, x, y) ? combine_bounds(kind, x, y) : rounding_traits;
    int size = 1 + x.size + (is_unary ? 0 : y.size);
    if (size > LARGEST_EXACT_TREE)
        return rounding_traits;
    result.size = (uint8_t)size;
    if (!is_unary && result.bottom > 1)
        result.roundings = (uint8_t)(1 + x.roundings + y.roundings);
    return check_bounds(result);
}

/* Those of `types` that are not before all of `others`. */
static unsigned types_not_before(unsigned types, unsigned others)
{
    return types & (others | (0U - others));
}

unsigned dx_promoted_types(const dx_context *cx, dx_id a, dx_id b)
{
    unsigned x = dx_python_types(cx, a), y = dx_python_types(cx, b);

    return types_not_before(x, y) | types_not_before(y, x);
}

static dx_float_traits traits_of_literal(int64_t ordinal)
{
    int exponent;
    uint64_t digits = dx_odd_part(ordinal, &exponent);

    return check_bounds(
        (dx_float_traits){.size = 1, .exponent = exponent, .top = digits, .bottom = 1});
}

/* Of an operator that meets a float. 0 if its result is none. */
static unsigned types_of_operation(const dx_context *cx, dx_kind kind, dx_id first, dx_id last)
{
    unsigned types = dx_promoted_types(cx, first, last);

    if (dx_picks_operand(kind))
        return dx_python_types(cx, first) | dx_python_types(cx, last);
    if (kind == DX_KIND_DIV && (types & DX_MAY_BE_INT))
        return (types & ~(unsigned)DX_MAY_BE_INT) | DX_MAY_BE_FLOAT;
    return dx_kind_has(kind, DX_KEEPS_FLOAT) ? types : 0;
}

static dx_float_traits with_types(dx_float_traits traits, unsigned types)
{
    traits.types = (uint8_t)types;
    return traits;
}

static dx_float_traits traits_of_node(const dx_context *cx, const dx_node *node)
{
    dx_kind kind = (dx_kind)node->kind;
    unsigned takes = dx_operators[kind].takes;
    int64_t ordinal;

    if (kind == DX_KIND_FLOAT) {
        memcpy(&ordinal, node->words, sizeof ordinal);
        return with_types(traits_of_literal(ordinal), DX_MAY_BE_FLOAT);
    }
    if (takes != DX_TAKES_NUMBERS && takes != DX_TAKES_BRANCHES)
        return (dx_float_traits){0};
    dx_id first = node->words[first_number(kind)], last = node->words[node->count - 1];
    if (dx_converts_to_double(kind))
        return with_types(traits_of_operation(cx, kind, first, last),
                          kind == DX_KIND_TO_DOUBLE ? DX_MAY_BE_FLOAT : DX_MAY_BE_FLOAT64);
    if (dx_kind_has(kind, DX_GIVES_DOUBLE))
        return with_types(rounding_traits,
                          kind == DX_KIND_TO_SINGLE ? DX_MAY_BE_FLOAT32 : DX_MAY_BE_FLOAT);
    if (!dx_is_float(cx, first) && !dx_is_float(cx, last))
        return (dx_float_traits){0};
    return with_types(traits_of_operation(cx, kind, first, last),
                      types_of_operation(cx, kind, first, last));
}

bool dx_describe_float(dx_context *cx, dx_node *node)
{
    dx_float_traits traits = traits_of_node(cx, node);

    if (traits.types != 0 && traits.rounds)
        node->type = DX_TYPE_FRACTION;
    else if (node->kind == DX_KIND_FLOAT)
        node->type = traits.exponent < 0 ? DX_TYPE_FRACTION : DX_TYPE_INTEGER;
    if (traits.types == 0 && !traits.rounds)
        return dx_map_set_index(&cx->arena, &cx->traits_of, cx->node_count, DX_NO_INDEX);
    return DX_PUSH(&cx->arena, &cx->traits, traits) &&
           dx_map_set_index(&cx->arena, &cx->traits_of, cx->node_count, cx->traits.count - 1);
}

dx_id dx_make_true_division(dx_context *cx, dx_id a, dx_id b)
{
    dx_id quotient = dx_make_binary(cx, DX_KIND_DIV, a, b);

    return dx_is_float(cx, quotient) ? quotient : dx_make_unary(cx, DX_KIND_TO_DOUBLE, quotient);
}
