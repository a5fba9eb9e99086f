#include "support/generate.h"

#include "support/random.h"

typedef dx_expr unary_builder(dx_context *, dx_expr);
typedef dx_expr binary_builder(dx_context *, dx_expr, dx_expr);
typedef dx_expr operand_generator(generator *, int);

#define PICK(g, array) \
    (array)[random_between(&(g)->state, 0, (int64_t)(sizeof(array) / sizeof((array)[0])) - 1)]

static bool one_in(generator *g, int64_t count)
{
    return random_between(&g->state, 1, count) == 1;
}

static bool wants(generator *g, unsigned option, int64_t once_in)
{
    return (g->options & option) && one_in(g, once_in);
}

int64_t generate_value(generator *g)
{
    static const int64_t marks[] = {INT64_MAX,     INT64_MAX,  INT64_MAX / 2 + 2,
                                    INT64_MAX / 3, 3037000501, 4294967297};

    if (!wants(g, GENERATE_EXTREMES, 4))
        return one_in(g, 6) ? random_between(&g->state, -20, 40) : random_between(&g->state, -2, 6);
    int64_t value = PICK(g, marks);
    value -= random_between(&g->state, 0, 2);
    return one_in(g, 3) ? -1 - value : value;
}

static dx_expr generate_leaf(generator *g)
{
    if (dx_is_valid(g->recent) && one_in(g, 6))
        return g->recent;
    if (g->variable_count == 0 || one_in(g, 3))
        return dx_constant(g->cx, generate_value(g));
    return g->variables[random_bits(&g->state) % g->variable_count];
}

static dx_expr generate_binary(generator *g, binary_builder *build, operand_generator *operand,
                               int depth)
{
    dx_expr a = operand(g, depth);
    return build(g->cx, a, operand(g, depth));
}

static dx_expr generate_division(generator *g, binary_builder *build, operand_generator *operand,
                                 int depth)
{
    if (wants(g, GENERATE_SYMBOLIC_DIVISORS, build == dx_pow ? 4 : 2))
        return generate_binary(g, build, operand, build == dx_pow ? depth / 2 : depth);
    dx_expr a = operand(g, depth);
    int64_t constant = random_between(&g->state, 0, 3);
    if (build != dx_pow)
        constant = one_in(g, 3) ? generate_value(g) : constant + 2;
    if (build != dx_pow && (constant == 0 || (constant < 0 && build == dx_align)))
        constant = 8;
    return build(g->cx, a, dx_constant(g->cx, constant));
}

static dx_expr generate_choice(generator *g, operand_generator *operand, int depth)
{
    dx_expr condition = generate_condition(g, depth);
    dx_expr a = operand(g, depth);
    return dx_select(g->cx, condition, a, operand(g, depth));
}

static dx_expr generate_operation(generator *g, operand_generator *operand, int depth)
{
    static unary_builder *const signs[] = {dx_neg, dx_abs};
    static binary_builder *const totals[] = {dx_add, dx_add, dx_sub, dx_sub,
                                             dx_mul, dx_mul, dx_min, dx_max};
    static binary_builder *const divisions[] = {dx_floordiv, dx_floordiv, dx_floordiv, dx_mod,
                                                dx_mod,      dx_ceildiv,  dx_align,    dx_pow};

    if (wants(g, GENERATE_CHOICES, 8))
        return generate_choice(g, operand, depth);
    if (one_in(g, 12)) {
        unary_builder *build = PICK(g, signs);
        return build(g->cx, operand(g, depth));
    }
    if (one_in(g, 3))
        return generate_division(g, PICK(g, divisions), operand, depth);
    return generate_binary(g, PICK(g, totals), operand, depth);
}

static dx_expr generate_on_integers(generator *g, int depth)
{
    static unary_builder *const unaries[] = {dx_invert, dx_isqrt, dx_floor_log2, dx_ceil_log2,
                                             dx_next_power_of_2};
    static binary_builder *const binaries[] = {dx_shift_left, dx_shift_right, dx_bit_and, dx_bit_or,
                                               dx_bit_xor,    dx_gcd,         dx_lcm};

    if (one_in(g, 3)) {
        unary_builder *build = PICK(g, unaries);
        return build(g->cx, generate_integer(g, depth));
    }
    return generate_division(g, PICK(g, binaries), generate_integer, depth);
}

dx_expr generate_integer(generator *g, int depth)
{
    static unary_builder *const roundings[] = {dx_floor, dx_ceil, dx_trunc};

    if (depth <= 0 || one_in(g, 8))
        return generate_leaf(g);
    if (wants(g, GENERATE_FRACTIONS, 4)) {
        unary_builder *build = PICK(g, roundings);
        return build(g->cx, generate_number(g, depth - 1));
    }
    dx_expr e = wants(g, GENERATE_INTEGERS, 5) ? generate_on_integers(g, depth - 1)
                                               : generate_operation(g, generate_integer, depth - 1);
    if (depth <= 2)
        g->recent = one_in(g, 4) ? (dx_expr){0} : e;
    return e;
}

dx_expr generate_number(generator *g, int depth)
{
    if (!(g->options & GENERATE_FRACTIONS) || depth <= 0 || one_in(g, 6))
        return generate_integer(g, depth);
    if (depth == 1 || one_in(g, 3))
        return generate_division(g, dx_div, generate_number, depth - 1);
    return generate_operation(g, generate_number, depth - 1);
}

dx_expr generate_condition(generator *g, int depth)
{
    static binary_builder *const comparisons[] = {dx_eq, dx_ne, dx_lt, dx_le, dx_gt, dx_ge};
    static binary_builder *const junctions[] = {dx_and, dx_or};

    if (wants(g, GENERATE_LOGIC, 30))
        return dx_boolean(g->cx, one_in(g, 2));
    if (depth <= 0 || !wants(g, GENERATE_LOGIC, 2))
        return generate_binary(g, PICK(g, comparisons), generate_number, depth - 1);
    if (wants(g, GENERATE_CHOICES, 8))
        return generate_choice(g, generate_condition, depth - 1);
    if (wants(g, GENERATE_INTEGERS, 8))
        return generate_binary(g, one_in(g, 2) ? dx_eq : dx_ne, generate_condition, depth - 1);
    if (one_in(g, 5))
        return dx_not(g->cx, generate_condition(g, depth - 1));
    return generate_binary(g, PICK(g, junctions), generate_condition, depth - 1);
}
