/* What the algebra knows of the operators that the normal form keeps whole: their ranges, what
 * rewrites them, and what defines them. */
#include "form/operations.h"

#include "form/exact_floats.h"
#include "form/float_forms.h"

enum { WIDEST_FITTING_SHIFT = 62 };

static dx_interval magnitudes(dx_interval a)
{
    return dx_interval_meet(dx_interval_hull(a, dx_interval_scale(a, -1)),
                            (dx_interval){dx_interval_has_zero(a) ? 0 : 1, INT64_MAX});
}

/* Between its values at the ends, for an operator that DX_INCREASES. */
static dx_interval increasing_range(const dx_operator *row, dx_interval a, dx_interval b)
{
    dx_interval range = DX_ANY_INTEGER;
    bool is_unary = row->arity == 1;
    int64_t value;

    if (is_unary)
        a.low = dx_greater(a.low, dx_domains[row->domain].least);
    else if (!dx_interval_is_point(b))
        return range;
    if (a.low != INT64_MIN &&
        dx_compute(row->opcode, a.low, is_unary ? a.low : b.low, &value) == DX_OK)
        range.low = value;
    if (a.high != INT64_MAX &&
        dx_compute(row->opcode, a.high, is_unary ? a.high : b.low, &value) == DX_OK)
        range.high = value;
    return range;
}

/* The greatest of a range that is not negative, which bounds `a & b`. */
static int64_t mask_bound(dx_interval a)
{
    return a.low >= 0 ? a.high : INT64_MAX;
}

/* The low bits that differ among the values of an interval. Above them, all agree. */
static int64_t varying_bits(dx_interval a)
{
    uint64_t bits =
        a.low == INT64_MIN || a.high == INT64_MAX ? UINT64_MAX : (uint64_t)(a.low ^ a.high);

    for (int shift = 1; shift < 64; shift *= 2)
        bits |= bits >> shift;
    return bits > INT64_MAX ? -1 : (int64_t)bits;
}

/* x & y is least with the varying bits of both clear, and greatest with them set. */
static dx_interval range_of_and(dx_interval a, dx_interval b)
{
    int64_t in_a = varying_bits(a), in_b = varying_bits(b);

    if (a.low < 0 && b.low < 0)
        return DX_ANY_INTEGER;
    dx_interval range = {0, dx_lesser(mask_bound(a), mask_bound(b))};
    if (in_a < 0 || in_b < 0)
        return range;
    return dx_interval_meet(
        range, (dx_interval){a.low & ~in_a & b.low & ~in_b, (a.low | in_a) & (b.low | in_b)});
}

/* The greatest magnitude of a range without 0, which bounds a divisor. */
static int64_t divisor_bound(dx_interval a)
{
    return dx_interval_has_zero(a) ? INT64_MAX : magnitudes(a).high;
}

dx_interval dx_whole_operation_range(dx_kind kind, dx_interval a, dx_interval b)
{
    const dx_operator *row = &dx_operators[kind];
    dx_interval range = row->properties & DX_IS_NATURAL ? DX_ANY_SIZE : DX_ANY_INTEGER;

    if (dx_is_float_step(kind))
        return dx_float_step_range(kind, a, b);
    switch (kind) {
    case DX_KIND_SHIFT_LEFT:
        return dx_interval_multiply(a, dx_interval_pow(dx_interval_of(2), b));
    case DX_KIND_SHIFT_RIGHT:
        return dx_interval_floordiv(a, dx_interval_pow(dx_interval_of(2), b));
    case DX_KIND_BIT_AND:
        return range_of_and(a, b);
    case DX_KIND_BIT_OR:
    case DX_KIND_BIT_XOR:
        return a.low < 0 || b.low < 0
                   ? range
                   : (dx_interval){kind == DX_KIND_BIT_OR ? dx_greater(a.low, b.low) : 0,
                                   dx_interval_add(a, b).high};
    case DX_KIND_GCD:
        range = dx_interval_hull(magnitudes(a), magnitudes(b));
        return (dx_interval){dx_greater(magnitudes(a).low, magnitudes(b).low),
                             dx_lesser(range.high, dx_lesser(divisor_bound(a), divisor_bound(b)))};
    case DX_KIND_LCM:
        range = dx_interval_multiply(magnitudes(a), magnitudes(b));
        return (dx_interval){range.low > 0 ? dx_greater(1, dx_greater(a.low, b.low)) : 0,
                             range.high};
    default:
        return row->properties & DX_INCREASES ? dx_interval_meet(range, increasing_range(row, a, b))
                                              : range;
    }
}

static const dx_polynomial *power_of_two(dx_workspace *workspace, const dx_polynomial *exponent)
{
    return dx_combine(workspace, DX_KIND_POW, dx_polynomial_constant(workspace, 2), exponent);
}

/* x << k  =  x * 2**k    and    x >> k  =  x // 2**k.    A program cannot compute every 2**k, so
 * the simplifier sees this only where that fits. */
static const dx_polynomial *rewrite_shift(dx_workspace *workspace, dx_kind scaling,
                                          const dx_polynomial *x, const dx_polynomial *count)
{
    if (workspace->is_simplifying && !dx_is_at_least(workspace, -1, count, -WIDEST_FITTING_SHIFT))
        return NULL;
    const dx_polynomial *power = power_of_two(workspace, count);
    return power ? dx_combine(workspace, scaling, x, power) : NULL;
}

static bool is_multiple(dx_workspace *workspace, const dx_polynomial *a, const dx_polynomial *b)
{
    return !dx_is_constant(b, 0) &&
           dx_is_constant(dx_apply_equalities(workspace, dx_remainder(workspace, a, b)), 0);
}

/* gcd(k * x, x)  =  |x|    and    lcm(k * x, x)  =  |k * x|. */
static const dx_polynomial *rewrite_multiples(dx_workspace *workspace, dx_kind kind,
                                              const dx_polynomial *a, const dx_polynomial *b)
{
    const dx_polynomial *sides[] = {a, b};

    for (int i = 0; i < 2; i++) {
        /* A remainder is 0 only where its divisor is not. */
        bool is_safe = sides[1 - i]->count == 0 ||
                       !dx_interval_has_zero(dx_polynomial_range(workspace, sides[1 - i]));
        const dx_polynomial *kept = sides[kind == DX_KIND_LCM ? i : 1 - i];
        if (dx_is_constant(sides[i], 0) ||
            (is_safe ? is_multiple(workspace, sides[i], sides[1 - i])
                     : dx_divide_exactly(workspace, sides[i], sides[1 - i]) != NULL))
            return dx_combine(workspace, DX_KIND_ABS, kept, kept);
    }
    return NULL;
}

const dx_polynomial *dx_rewrite_whole_operation(dx_workspace *workspace, dx_kind kind,
                                                const dx_polynomial *a, const dx_polynomial *b)
{
    switch (kind) {
    case DX_KIND_SHIFT_LEFT:
        return rewrite_shift(workspace, DX_KIND_MUL, a, b);
    case DX_KIND_SHIFT_RIGHT:
        return rewrite_shift(workspace, DX_KIND_FLOORDIV, a, b);
    case DX_KIND_BIT_AND: /* x & x  =  x | x  =  x */
    case DX_KIND_BIT_OR:
        return dx_polynomial_equal(a, b) ? a : NULL;
    case DX_KIND_BIT_XOR:
        return dx_polynomial_equal(a, b) ? dx_polynomial_constant(workspace, 0) : NULL;
    case DX_KIND_GCD:
    case DX_KIND_LCM:
        return rewrite_multiples(workspace, kind, a, b);
    default:
        return dx_kind_has(kind, DX_ROUNDS) ? dx_round_exactly(workspace, kind, a) : NULL;
    }
}

static const dx_condition *at_most(dx_workspace *workspace, const dx_polynomial *a,
                                   const dx_polynomial *b)
{
    return dx_compare(workspace, DX_CONDITION_NONNEGATIVE, dx_polynomial_add(workspace, b, -1, a));
}

static const dx_condition *both(dx_workspace *workspace, const dx_condition *a,
                                const dx_condition *b)
{
    return dx_join(workspace, DX_CONDITION_ALL, a, b);
}

static const dx_condition *implies(dx_workspace *workspace, const dx_condition *a,
                                   const dx_condition *b)
{
    return dx_join(workspace, DX_CONDITION_ANY, dx_negate(workspace, a), b);
}

static const dx_condition *at_least(dx_workspace *workspace, const dx_polynomial *a, int64_t least)
{
    return at_most(workspace, dx_polynomial_constant(workspace, least), a);
}

/* low <= x < 2 * low */
static const dx_condition *within_double(dx_workspace *workspace, const dx_polynomial *low,
                                         const dx_polynomial *x)
{
    const dx_polynomial *twice = dx_polynomial_scale(workspace, low, 2);
    const dx_condition *is_above = at_most(workspace, low, x);

    return both(workspace, is_above,
                at_most(workspace, dx_polynomial_offset(workspace, x, 1), twice));
}

/* x % divisor == 0    if divisor > 0. */
static const dx_condition *divides(dx_workspace *workspace, const dx_polynomial *divisor,
                                   const dx_polynomial *x)
{
    const dx_condition *is_positive = at_least(workspace, divisor, 1);

    if (!is_positive || is_positive->kind == DX_CONDITION_FALSE)
        return dx_truth_form(workspace, true);
    return implies(workspace, is_positive,
                   dx_compare(workspace, DX_CONDITION_ZERO, dx_remainder(workspace, x, divisor)));
}

/* What a commutative operation `self` is to its operand `x`, when the other is `y`. */
static const dx_condition *relation_to_operand(dx_workspace *workspace, dx_kind kind,
                                               const dx_polynomial *self, const dx_polynomial *x,
                                               const dx_polynomial *y)
{
    const dx_condition *premise = at_least(workspace, x, kind != DX_KIND_BIT_AND), *bound;

    if (kind == DX_KIND_LCM) { /* x divides it, and it is from x to x * y    if x > 0 and y > 0. */
        premise = both(workspace, premise, at_least(workspace, y, 1));
        bound = at_most(workspace, x, self);
        bound = both(workspace, bound,
                     at_most(workspace, self, dx_polynomial_multiply(workspace, x, y)));
        bound = implies(workspace, premise, bound);
        return both(workspace, bound, divides(workspace, x, self));
    }
    /* 0 <= x & y <= x    if x >= 0.    gcd(x, y) divides x, and is from 1 to x    if x > 0. */
    bound = at_least(workspace, self, kind == DX_KIND_GCD);
    bound = implies(workspace, premise, both(workspace, bound, at_most(workspace, self, x)));
    return kind == DX_KIND_GCD ? both(workspace, bound, divides(workspace, self, x)) : bound;
}

/* x | y  =  x + y - (x & y)    and    xor(x, y)  =  x + y - 2 * (x & y). */
static const dx_condition *sum_of_bits(dx_workspace *workspace, const dx_polynomial *self,
                                       const dx_polynomial *x, const dx_polynomial *y,
                                       int64_t times)
{
    const dx_polynomial *shared = dx_combine(workspace, DX_KIND_BIT_AND, x, y);
    const dx_polynomial *sum = dx_polynomial_add(workspace, x, 1, y);

    sum = dx_polynomial_add(workspace, sum, -times, shared);
    return dx_compare(workspace, DX_CONDITION_ZERO, dx_polynomial_add(workspace, sum, -1, self));
}

const dx_condition *dx_define_whole_operation(dx_workspace *workspace, dx_atom *atom)
{
    const dx_polynomial *self = dx_polynomial_of(workspace, atom), *part;
    const dx_polynomial *x = atom->operands[0], *y = atom->operands[1];
    const dx_condition *first;

    if (!self)
        return NULL;
    switch (atom->operation) {
    case DX_KIND_ISQRT: /* r * r <= x <= r * r + 2 * r */
        part = dx_polynomial_multiply(workspace, self, self);
        first = at_most(workspace, part, x);
        return both(workspace, first,
                    at_most(workspace, x, dx_polynomial_add(workspace, part, 2, self)));
    case DX_KIND_FLOOR_LOG2: /* 2**r <= x < 2 * 2**r */
        return within_double(workspace, power_of_two(workspace, self), x);
    case DX_KIND_CEIL_LOG2: /* x <= 2**r < 2 * x */
        return within_double(workspace, x, power_of_two(workspace, self));
    case DX_KIND_NEXT_POWER_OF_2: /* x <= r < 2 * x    if x > 0 or r > 0. */
        first = at_least(workspace, x, 1);
        first = dx_join(workspace, DX_CONDITION_ANY, first, at_least(workspace, self, 1));
        return implies(workspace, first, within_double(workspace, x, self));
    case DX_KIND_BIT_OR:
    case DX_KIND_BIT_XOR:
        return sum_of_bits(workspace, self, x, y, atom->operation == DX_KIND_BIT_OR ? 1 : 2);
    case DX_KIND_BIT_AND:
    case DX_KIND_GCD:
    case DX_KIND_LCM:
        first = relation_to_operand(workspace, atom->operation, self, x, y);
        return both(workspace, first, relation_to_operand(workspace, atom->operation, self, y, x));
    default:
        return dx_define_float_step(workspace, atom);
    }
}

/* f(x) <= f(y)    if x <= y, for an `f` that DX_INCREASES. */
const dx_condition *dx_order_operations(dx_workspace *workspace, dx_atom *a, dx_atom *b)
{
    const dx_operator *row = &dx_operators[a->operation];

    if (a == b || a->operation != b->operation || !(row->properties & DX_INCREASES))
        return NULL;
    if (dx_is_float_step(a->operation))
        return dx_order_float_steps(workspace, a, b);
    if (row->arity == 2 && !dx_polynomial_equal(a->operands[1], b->operands[1]))
        return NULL;
    const dx_condition *premise = at_most(workspace, a->operands[0], b->operands[0]);
    const dx_polynomial *lesser = dx_polynomial_of(workspace, a);
    return implies(workspace, premise, at_most(workspace, lesser, dx_polynomial_of(workspace, b)));
}
