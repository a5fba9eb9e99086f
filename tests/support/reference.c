#include "support/reference.h"

#include <check.h>

#include "expr/node.h"

/* In lowest terms, with a positive denominator. A condition is 0 or 1. */
typedef struct number {
    reference_outcome outcome;
    int64_t top, bottom;
} number;

typedef struct evaluation {
    dx_context *cx;
    reference_point point;
    bool is_left_to_right;
} evaluation;

static const number no_value = {REFERENCE_NO_VALUE, 0, 1}, overflow = {REFERENCE_OVERFLOW, 0, 1};

static number integer(int64_t value)
{
    return (number){REFERENCE_VALUE, value, 1};
}

static bool failed(number x)
{
    return x.outcome != REFERENCE_VALUE;
}

/* Of two operands, one of which failed. */
static number failure(number x, number y)
{
    return x.outcome == REFERENCE_OVERFLOW || y.outcome == REFERENCE_OVERFLOW ? overflow : no_value;
}

static number whole(number x)
{
    return x.bottom == 1 ? x : no_value;
}

static number fraction(int64_t top, int64_t bottom)
{
    int64_t common = top, rest = bottom;

    if (bottom == 0)
        return no_value;
    while (rest != 0) {
        int64_t next = rest == -1 ? 0 : common % rest;
        common = rest;
        rest = next;
    }
    if (common != -1) {
        top /= common;
        bottom /= common;
    }
    if (bottom > 0)
        return (number){REFERENCE_VALUE, top, bottom};
    return top == INT64_MIN || bottom == INT64_MIN ? overflow
                                                   : (number){REFERENCE_VALUE, -top, -bottom};
}

/* ADD, SUB, MUL or DIV. */
static number arithmetic(dx_kind kind, number x, number y)
{
    int64_t top, bottom, other;

    if (failed(x) || failed(y))
        return failure(x, y);
    if (__builtin_mul_overflow(x.top, kind == DX_KIND_MUL ? y.top : y.bottom, &top) ||
        __builtin_mul_overflow(x.bottom, kind == DX_KIND_DIV ? y.top : y.bottom, &bottom))
        return overflow;
    if (kind == DX_KIND_MUL || kind == DX_KIND_DIV)
        return fraction(top, bottom);
    if (__builtin_mul_overflow(y.top, x.bottom, &other) ||
        (kind == DX_KIND_ADD ? __builtin_add_overflow(top, other, &top)
                             : __builtin_sub_overflow(top, other, &top)))
        return overflow;
    return fraction(top, bottom);
}

static number rounded(dx_kind kind, number x)
{
    bool is_down = kind == DX_KIND_FLOOR && x.top % x.bottom < 0;
    bool is_up = kind == DX_KIND_CEIL && x.top % x.bottom > 0;

    return failed(x) ? x : integer(x.top / x.bottom - is_down + is_up);
}

/* A half goes to the even side. */
static number nearest(number x)
{
    number up = rounded(DX_KIND_FLOOR, arithmetic(DX_KIND_ADD, x, fraction(1, 2)));

    return !failed(up) && x.bottom == 2 && up.top % 2 != 0 ? integer(up.top - 1) : up;
}

static number remainder_of(number x, number y)
{
    if (x.bottom == 1 && y.bottom == 1 && y.top != 0) {
        int64_t rest = y.top == -1 ? 0 : x.top % y.top;
        return integer(rest != 0 && (rest < 0) != (y.top < 0) ? rest + y.top : rest);
    }
    number quotient = rounded(DX_KIND_FLOOR, arithmetic(DX_KIND_DIV, x, y));
    return arithmetic(DX_KIND_SUB, x, arithmetic(DX_KIND_MUL, quotient, y));
}

static number power(number x, number exponent)
{
    number result = integer(1);

    if (exponent.bottom != 1 || exponent.top < 0)
        return no_value;
    /* Past 64, only 0, 1 and -1 still fit, and only the exponent's parity matters to them. */
    int64_t count = exponent.top > 64 ? 64 + exponent.top % 2 : exponent.top;
    for (int64_t i = 0; i < count; i++)
        result = arithmetic(DX_KIND_MUL, result, x);
    return result;
}

/* A comparison, MIN or MAX. */
static number ordered(dx_kind kind, number x, number y)
{
    int64_t a, b;

    if (__builtin_mul_overflow(x.top, y.bottom, &a) || __builtin_mul_overflow(y.top, x.bottom, &b))
        return overflow;
    if (kind == DX_KIND_MIN || kind == DX_KIND_MAX)
        return (a < b) == (kind == DX_KIND_MIN) ? x : y;
    const bool truths[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    return integer(truths[kind - DX_KIND_EQ]);
}

static number shifted(dx_kind kind, number x, int64_t count)
{
    for (int64_t i = 0; i < count && i < 64 && !failed(x); i++)
        x = kind == DX_KIND_SHIFT_LEFT ? arithmetic(DX_KIND_MUL, x, integer(2))
                                       : rounded(DX_KIND_FLOOR, fraction(x.top, 2));
    return count < 0 ? no_value : x;
}

/* The gcd, or its negative, which always fits. */
static int64_t common_factor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_factor(b, b == -1 ? 0 : a % b);
}

static number magnitude(number x)
{
    return arithmetic(DX_KIND_MUL, x, integer(x.top < 0 ? -1 : 1));
}

static number common_multiple(int64_t a, int64_t b)
{
    if (a == 0 || b == 0)
        return integer(0);
    number part = magnitude(fraction(a, common_factor(a, b)));
    return arithmetic(DX_KIND_MUL, part, magnitude(integer(b)));
}

/* Newton's method, from above. */
static int64_t square_root(int64_t a)
{
    int64_t root = a < 3037000499 ? a : 3037000499;

    while (root > 0 && root > a / root)
        root = (root + a / root) / 2;
    return root;
}

static int64_t bit_length(int64_t a)
{
    return a == 0 ? 0 : 64 - __builtin_clzll((uint64_t)a);
}

static number operate_on_integers(dx_kind kind, int64_t a, int64_t b)
{
    switch (kind) {
    case DX_KIND_INVERT:
        return integer(~a);
    case DX_KIND_BIT_AND:
        return integer(a & b);
    case DX_KIND_BIT_OR:
        return integer(a | b);
    case DX_KIND_BIT_XOR:
        return integer(a ^ b);
    case DX_KIND_GCD:
        return magnitude(integer(common_factor(a, b)));
    case DX_KIND_LCM:
        return common_multiple(a, b);
    case DX_KIND_ISQRT:
        return a < 0 ? no_value : integer(square_root(a));
    case DX_KIND_FLOOR_LOG2:
        return a < 1 ? no_value : integer(bit_length(a) - 1);
    case DX_KIND_CEIL_LOG2:
        return a < 1 ? no_value : integer(bit_length(a - 1));
    case DX_KIND_NEXT_POWER_OF_2:
        return a < 1 ? integer(0) : power(integer(2), integer(bit_length(a - 1)));
    default:
        return shifted(kind, integer(a), b);
    }
}

/* Of one operand, `y` is `x`. */
static number operate(dx_kind kind, number x, number y)
{
    if (dx_operators[kind].takes == DX_TAKES_INTEGERS)
        return x.bottom == 1 && y.bottom == 1 ? operate_on_integers(kind, x.top, y.top) : no_value;
    switch (kind) {
    case DX_KIND_SAME_TRUTH:
    case DX_KIND_DIFFERENT_TRUTH:
        return integer((x.top == y.top) == (kind == DX_KIND_SAME_TRUTH));
    case DX_KIND_ADD:
    case DX_KIND_SUB:
    case DX_KIND_MUL:
    case DX_KIND_DIV:
        return arithmetic(kind, x, y);
    case DX_KIND_FLOORDIV:
        return rounded(DX_KIND_FLOOR, arithmetic(DX_KIND_DIV, x, y));
    case DX_KIND_CEILDIV:
        return rounded(DX_KIND_CEIL, arithmetic(DX_KIND_DIV, x, y));
    case DX_KIND_EXACTDIV:
        return whole(arithmetic(DX_KIND_DIV, x, y));
    case DX_KIND_MOD:
        return remainder_of(x, y);
    case DX_KIND_ALIGN:
        return y.top > 0 ? arithmetic(DX_KIND_MUL, operate(DX_KIND_CEILDIV, x, y), y) : no_value;
    case DX_KIND_POW:
        return power(x, y);
    case DX_KIND_NOT:
        return integer(!x.top);
    case DX_KIND_NEG:
    case DX_KIND_ABS:
        return arithmetic(DX_KIND_MUL, x, integer(kind == DX_KIND_NEG || x.top < 0 ? -1 : 1));
    case DX_KIND_FLOOR:
    case DX_KIND_CEIL:
    case DX_KIND_TRUNC:
        return rounded(kind, x);
    case DX_KIND_ROUND:
        return nearest(x);
    case DX_KIND_WHOLE:
        return whole(x);
    default:
        return ordered(kind, x, y);
    }
}

static number evaluate(const evaluation *run, dx_expr e);

static number operand(const evaluation *run, dx_expr e, size_t index)
{
    return evaluate(run, dx_operand(run->cx, e, index));
}

static number junction(const evaluation *run, dx_expr e, int64_t settling)
{
    number x = operand(run, e, 0);

    if (failed(x) ? run->is_left_to_right : x.top == settling)
        return x;
    number y = operand(run, e, 1);
    return !failed(x) || (!failed(y) && y.top == settling) ? y : failure(x, y);
}

/* DIM, RANK or NUMEL of a list, which is a shape unless it is of strides. */
static number read_list(const evaluation *run, dx_expr e)
{
    dx_expr list = dx_operand(run->cx, e, 0);
    int64_t rank = (int64_t)dx_operand_count(run->cx, list);
    number sizes[DX_MAX_RANK], product = integer(1);

    if (dx_kind_of(run->cx, list) == DX_KIND_INPUT)
        ck_abort_msg("the point has no value for an axis, rank or count of an input");
    if (!dx_is_list_kind(dx_kind_of(run->cx, list)))
        return overflow;
    for (int64_t i = 0; i < rank; i++) {
        sizes[i] = whole(operand(run, list, (size_t)i));
        if (failed(sizes[i]))
            return sizes[i];
        if (sizes[i].top < 0 && dx_kind_of(run->cx, list) == DX_KIND_LIST)
            return no_value;
        bool is_empty = sizes[i].top == 0;
        product = is_empty ? sizes[i] : arithmetic(DX_KIND_MUL, product, sizes[i]);
    }
    if (dx_kind_of(run->cx, e) != DX_KIND_DIM)
        return dx_kind_of(run->cx, e) == DX_KIND_RANK ? integer(rank) : product;
    int64_t axis = operand(run, e, 1).top;
    return axis >= -rank && axis < rank ? sizes[(axis + rank) % rank] : no_value;
}

static number evaluate(const evaluation *run, dx_expr e)
{
    dx_kind kind = dx_kind_of(run->cx, e);
    size_t count = dx_operand_count(run->cx, e);
    int64_t value;

    for (size_t i = 0; i < run->point.count; i++)
        if (dx_is_same(run->point.names[i], e))
            return integer(run->point.values[i]);
    if (dx_get_constant(run->cx, e, &value))
        return integer(value);
    if (dx_precision_of(run->cx, e) != DX_PRECISION_EXACT || dx_type_of(run->cx, e) == DX_TYPE_LIST)
        return overflow;
    if (count == 0)
        ck_abort_msg("the point has no value for a node of kind %d", kind);
    if (kind == DX_KIND_DIM || kind == DX_KIND_RANK || kind == DX_KIND_NUMEL)
        return read_list(run, e);
    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return junction(run, e, kind == DX_KIND_OR);

    number x = operand(run, e, 0);
    if (kind == DX_KIND_SELECT)
        return failed(x) ? x : operand(run, e, x.top ? 1 : 2);
    number y = count == 2 ? operand(run, e, 1) : x;
    return failed(x) || failed(y) ? failure(x, y) : operate(kind, x, y);
}

static reference_outcome finish(number result, int64_t *value)
{
    *value = whole(result).top;
    return whole(result).outcome;
}

reference_outcome reference_evaluate(dx_context *cx, dx_expr e, reference_point point,
                                     int64_t *value)
{
    return finish(evaluate(&(evaluation){cx, point, false}, e), value);
}

reference_outcome reference_left_to_right(dx_context *cx, dx_expr e, reference_point point,
                                          int64_t *value)
{
    return finish(evaluate(&(evaluation){cx, point, true}, e), value);
}
