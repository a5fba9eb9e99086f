#include "support/products.h"

#include "support/random.h"
#include "support/suite.h"

enum { DIGITS, SCALES, POWERS, PARITY, FAMILIES };

typedef dx_expr binary_builder(dx_context *, dx_expr, dx_expr);

static int64_t between(product_generator *p, int64_t low, int64_t high)
{
    return random_between(&p->g->state, low, high);
}

static dx_expr number(product_generator *p, int64_t low, int64_t high)
{
    return dx_constant(p->g->cx, between(p, low, high));
}

static dx_expr symbol(product_generator *p)
{
    return p->g->variables[between(p, 0, (int64_t)p->g->variable_count - 1)];
}

/* `e`, or in one case of three `e` with a small constant. */
static dx_expr sometimes(product_generator *p, binary_builder *build, dx_expr e, int64_t low,
                         int64_t high)
{
    return between(p, 0, 2) ? e : build(p->g->cx, e, number(p, low, high));
}

static dx_expr power(product_generator *p)
{
    static const int64_t bases[] = {2, 2, 2, 2, 2, 4, 3};
    dx_expr base = between(p, 0, 9) ? dx_constant(p->g->cx, bases[between(p, 0, COUNT(bases) - 1)])
                                    : symbol(p);
    dx_expr exponent = symbol(p);

    if (between(p, 0, 3) == 0) {
        binary_builder *build = between(p, 0, 1) ? dx_add : dx_sub;
        exponent = build(p->g->cx, exponent, symbol(p));
    }
    return dx_pow(p->g->cx, base, sometimes(p, dx_add, exponent, -2, 3));
}

static dx_expr scaled_size(product_generator *p, dx_expr size)
{
    static binary_builder *const scalings[] = {dx_floordiv, dx_floordiv, dx_ceildiv,
                                               dx_ceildiv,  dx_min,      dx_max};
    binary_builder *build = scalings[between(p, 0, COUNT(scalings) - 1)];

    size = sometimes(p, dx_add, size, -2, 2);
    size = build(p->g->cx, size, between(p, 0, 5) ? number(p, 1, 4) : symbol(p));
    return sometimes(p, dx_add, size, -1, 1);
}

static dx_expr radix(product_generator *p)
{
    dx_expr factor = p->factors[between(p, 0, COUNT(p->factors) - 1)];

    if (between(p, 0, 4) == 0)
        return number(p, 2, 4);
    if (between(p, 0, 2) == 0)
        factor = dx_mul(p->g->cx, factor, p->factors[between(p, 0, COUNT(p->factors) - 1)]);
    return sometimes(p, dx_mul, factor, 2, 4);
}

product_generator open_product_generator(generator *g)
{
    product_generator p = {.g = g};

    p.family = (int)between(&p, 0, FAMILIES - 1);
    for (int i = 0; i < (int)COUNT(p.factors); i++) {
        if (p.family == POWERS)
            p.factors[i] = power(&p);
        else if (between(&p, 0, 5) == 0)
            p.factors[i] = generate_integer(g, 1);
        else
            p.factors[i] = symbol(&p);
    }
    return p;
}

/* A constant times one scaled size for each symbol, or times a few shifted symbols. */
static dx_expr monomial(product_generator *p)
{
    dx_expr product = number(p, 1, p->family == PARITY ? 2 : 4);
    size_t count = p->family == PARITY ? (size_t)between(p, 1, 3) : p->g->variable_count;

    for (size_t i = 0; i < (count > 1 || p->family == PARITY ? count : 2); i++) {
        dx_expr size = p->family == PARITY ? symbol(p) : p->g->variables[i % count];
        size =
            p->family == PARITY ? dx_add(p->g->cx, size, number(p, -1, 3)) : scaled_size(p, size);
        product = dx_mul(p->g->cx, product, size);
    }
    return product;
}

dx_expr generate_product(product_generator *p, int depth)
{
    static binary_builder *const by_radix[] = {dx_floordiv, dx_floordiv, dx_mod,    dx_mod,
                                               dx_mul,      dx_mul,      dx_ceildiv};
    static binary_builder *const joins[] = {dx_add, dx_add, dx_sub, dx_sub, dx_min, dx_max};
    bool has_radix = p->family == DIGITS || p->family == POWERS;

    if (depth <= (has_radix ? 0 : 1))
        return !has_radix ? monomial(p) : between(p, 0, 2) ? symbol(p) : radix(p);
    dx_expr e = generate_product(p, depth - 1);
    if (p->family == SCALES ? between(p, 0, 4) > 0 : between(p, 0, 3) == 0) {
        binary_builder *build = joins[between(p, 0, COUNT(joins) - 1)];
        return build(p->g->cx, e, generate_product(p, (int)between(p, 0, depth - 1)));
    }
    binary_builder *build = by_radix[between(p, 0, COUNT(by_radix) - 1)];
    if (p->family == SCALES)
        return dx_floordiv(p->g->cx, e, monomial(p));
    return build(p->g->cx, e, has_radix ? radix(p) : number(p, 2, 6));
}

dx_expr generate_product_comparison(product_generator *p, int depth)
{
    static binary_builder *const comparisons[] = {dx_eq, dx_le, dx_le, dx_lt};
    binary_builder *build = comparisons[between(p, 0, COUNT(comparisons) - 1)];

    depth -= p->family == SCALES ? 2 : 1;
    dx_expr e = generate_product(p, depth);
    return build(p->g->cx, e, between(p, 0, 3) ? generate_product(p, depth) : number(p, 0, 4));
}

dx_expr generate_product_fact(product_generator *p)
{
    dx_context *cx = p->g->cx;
    dx_expr e = between(p, 0, 3) ? symbol(p) : generate_product(p, 1);

    switch (between(p, 0, 4)) {
    case 0:
        return dx_ge(cx, e, number(p, 1, 4));
    case 1:
        return dx_le(cx, e, between(p, 0, 1) ? generate_product(p, 0) : number(p, 2, 20));
    case 2:
        return dx_lt(cx, e, radix(p));
    default:
        e = dx_mod(cx, e, radix(p));
        return dx_eq(cx, e, dx_constant(cx, between(p, 0, 5) == 0));
    }
}
