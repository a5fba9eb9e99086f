#include "scope/float_lowering.h"

#include "base/floats.h"
#include "expr/print.h"
#include "expr/walk.h"
#include "scope/fraction.h"

static const struct {
    uint8_t plain, on_doubles;
} float_kinds[] = {
    {DX_KIND_ADD, DX_KIND_FLOAT_ADD},           {DX_KIND_SUB, DX_KIND_FLOAT_SUB},
    {DX_KIND_MUL, DX_KIND_FLOAT_MUL},           {DX_KIND_DIV, DX_KIND_FLOAT_DIV},
    {DX_KIND_FLOORDIV, DX_KIND_FLOAT_FLOORDIV}, {DX_KIND_MOD, DX_KIND_FLOAT_MOD},
    {DX_KIND_POW, DX_KIND_FLOAT_POW},
};

dx_kind dx_float_kind_of(dx_kind plain)
{
    for (size_t i = 0; i < DX_COUNT(float_kinds); i++)
        if (float_kinds[i].plain == plain)
            return (dx_kind)float_kinds[i].on_doubles;
    return DX_KIND_INVALID;
}

dx_kind dx_plain_kind_of(dx_kind on_doubles)
{
    for (size_t i = 0; i < DX_COUNT(float_kinds); i++)
        if (float_kinds[i].on_doubles == on_doubles)
            return (dx_kind)float_kinds[i].plain;
    return DX_KIND_INVALID;
}

/* A step, or its value if its operands are literals and it has one. For one operand, `b` is `a`. */
static dx_id make_float_step(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    int64_t value;

    if (!dx_is_literal(cx, a) || !dx_is_literal(cx, b) ||
        dx_apply(kind, dx_node_value(cx, a), dx_node_value(cx, b), &value) != DX_OK)
        return dx_make(cx, kind, (dx_id[]){a, b}, dx_operators[kind].arity);
    if (dx_kind_has(kind, DX_GIVES_DOUBLE | DX_KEEPS_FLOAT))
        return dx_make_double(cx, value);
    return dx_make_literal(cx, (dx_type)dx_operators[kind].gives, value);
}

static dx_id make_unary_step(dx_context *cx, dx_kind kind, dx_id a)
{
    return make_float_step(cx, kind, a, a);
}

static dx_id narrowed_if(dx_context *cx, bool is_single, dx_id number)
{
    return is_single && dx_node_kind(cx, number) != DX_KIND_NARROW
               ? make_unary_step(cx, DX_KIND_NARROW, number)
               : number;
}

dx_id dx_nearest_double(dx_context *cx, dx_id number)
{
    if (dx_node_kind(cx, number) != DX_KIND_DIV)
        return make_unary_step(cx, DX_KIND_TO_DOUBLE, number);
    return make_float_step(cx, DX_KIND_TRUE_DIV, dx_node_operand(cx, number, 0),
                           dx_node_operand(cx, number, 1));
}

dx_id dx_lower_as_double(dx_context *cx, const dx_map *lowered, dx_id id)
{
    if (!dx_is_float(cx, id))
        return dx_nearest_double(cx, dx_replacement(lowered, id));
    if (dx_node_kind(cx, id) == DX_KIND_FLOAT)
        return id;
    /* The tree of one that does not round is small, so this recursion is shallow. */
    return dx_traits_of(cx, id).rounds ? dx_replacement(lowered, id)
                                       : dx_lower_rounding(cx, lowered, id);
}

static dx_id lower_as_integer(dx_context *cx, const dx_map *lowered, dx_id id)
{
    return dx_make_whole(cx, dx_replacement(lowered, id));
}

static dx_id lower_float_power(dx_context *cx, const dx_map *lowered, dx_id power, dx_id base)
{
    dx_id exponent = dx_node_operand(cx, power, 1);
    dx_id number = dx_lower_as_double(cx, lowered, exponent);
    int64_t value = dx_node_value(cx, number);

    if (dx_node_has(cx, exponent, DX_HAS_VARIABLE) || dx_node_kind(cx, number) != DX_KIND_FLOAT ||
        dx_apply(DX_KIND_WHOLE, value, value, &(int64_t){0}) != DX_ERROR_DOMAIN)
        return make_float_step(cx, DX_KIND_FLOAT_POW, base,
                               lower_as_integer(cx, lowered, exponent));
    if (value == DX_ORDINAL_OF_POWER(-1))
        return make_unary_step(cx, DX_KIND_SQRT, base);
    return dx_fail(cx, DX_ERROR_DOMAIN,
                   "`%s` is not supported: an exponent must be whole, or 0.5 for a square root",
                   dx_brief(cx, power).text);
}

static dx_id float_floor_quotient(dx_context *cx, bool is_single, dx_id a, dx_id b)
{
    return make_float_step(cx, is_single ? DX_KIND_SINGLE_FLOORDIV : DX_KIND_FLOAT_FLOORDIV, a, b);
}

/* An operator of our own, which gives an integer whatever it takes. */
static dx_id lower_float_division(dx_context *cx, dx_kind kind, bool is_single, dx_id a, dx_id b)
{
    dx_id quotient;

    if (kind == DX_KIND_EXACTDIV) {
        quotient = narrowed_if(cx, is_single, make_float_step(cx, DX_KIND_FLOAT_DIV, a, b));
    } else { /* ceildiv(a, b)  =  -(-a // b) */
        quotient = float_floor_quotient(cx, is_single, make_unary_step(cx, DX_KIND_NEG, a), b);
        quotient = make_unary_step(cx, DX_KIND_NEG, quotient);
    }
    return make_unary_step(cx, kind == DX_KIND_EXACTDIV ? DX_KIND_WHOLE : DX_KIND_CEIL, quotient);
}

/* A step on doubles that is lowered again, or that a host has rebuilt. */
static dx_id lower_double_step(dx_context *cx, const dx_map *lowered, dx_id id)
{
    dx_kind kind = dx_node_kind(cx, id);
    dx_id operands[2];

    for (uint32_t i = 0; i < 2; i++) {
        dx_id operand = dx_node_operand(cx, id, i < dx_node_count(cx, id) ? i : 0);
        operands[i] = dx_reads_double(&dx_operators[kind], i)
                          ? dx_lower_as_double(cx, lowered, operand)
                          : lower_as_integer(cx, lowered, operand);
    }
    return make_float_step(cx, kind, operands[0], operands[1]);
}

/* An operator that is written the same for any number, on operands of its precision. */
static dx_id lower_arithmetic(dx_context *cx, const dx_map *lowered, dx_id id)
{
    dx_kind kind = dx_node_kind(cx, id), on_doubles = dx_float_kind_of(kind);
    dx_id first = dx_node_operand(cx, id, kind == DX_KIND_SELECT);
    dx_id last = dx_node_operand(cx, id, dx_node_count(cx, id) - 1);
    bool is_single =
        !dx_picks_operand(kind) && dx_promoted_types(cx, first, last) == DX_MAY_BE_FLOAT32;
    dx_id a = narrowed_if(cx, is_single && dx_node_precision(cx, first) != DX_PRECISION_SINGLE,
                          dx_lower_as_double(cx, lowered, first));

    if (kind == DX_KIND_POW)
        return narrowed_if(cx, is_single, lower_float_power(cx, lowered, id, a));
    if (kind == DX_KIND_ALIGN)
        return dx_make_binary(cx, kind, make_unary_step(cx, DX_KIND_CEIL, a),
                              lower_as_integer(cx, lowered, last));
    dx_id b = first == last
                  ? a
                  : narrowed_if(cx, is_single && dx_node_precision(cx, last) != DX_PRECISION_SINGLE,
                                dx_lower_as_double(cx, lowered, last));
    if (kind == DX_KIND_SELECT)
        return dx_make_select(cx, dx_replacement(lowered, dx_node_operand(cx, id, 0)), a, b);
    if (kind == DX_KIND_FLOORDIV)
        return float_floor_quotient(cx, is_single, a, b);
    if (kind == DX_KIND_CEILDIV || kind == DX_KIND_EXACTDIV)
        return lower_float_division(cx, kind, is_single, a, b);
    return on_doubles ? narrowed_if(cx, is_single, make_float_step(cx, on_doubles, a, b))
                      : make_float_step(cx, kind, a, b);
}

dx_id dx_lower_rounding(dx_context *cx, const dx_map *lowered, dx_id id)
{
    dx_kind kind = dx_node_kind(cx, id);

    if (kind == DX_KIND_FLOAT)
        return id;
    if (dx_converts_to_double(kind) || kind == DX_KIND_TO_SINGLE)
        return narrowed_if(cx, kind == DX_KIND_TO_SINGLE,
                           dx_lower_as_double(cx, lowered, dx_node_operand(cx, id, 0)));
    if (dx_kind_has(kind, DX_GIVES_DOUBLE | DX_READS_DOUBLES))
        return lower_double_step(cx, lowered, id);
    return lower_arithmetic(cx, lowered, id);
}

dx_id dx_lower_exact_decimal(dx_context *cx, dx_id decimal)
{
    dx_float_traits traits = dx_traits_of(cx, decimal);
    int64_t top = (int64_t)(traits.top << (traits.exponent > 0 ? traits.exponent : 0));
    DX_ASSERT(dx_node_kind(cx, decimal) == DX_KIND_FLOAT && !traits.rounds);
    dx_id numerator = dx_make_constant(cx, dx_node_value(cx, decimal) < 0 ? -top : top);

    if (traits.exponent >= 0)
        return numerator;
    return dx_make_binary(cx, DX_KIND_DIV, numerator,
                          dx_make_constant(cx, INT64_C(1) << -traits.exponent));
}
