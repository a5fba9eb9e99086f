#include "form/float_forms.h"

#include "base/floats.h"
#include "form/exact_floats.h"

#define ANY_DOUBLE ((dx_interval){-DX_LARGEST_ORDINAL, DX_LARGEST_ORDINAL})

/* A step at the ends of ranges. An integer's end may stand for no bound, and a result that is too
 * large stands for the furthest of its sign. */
static int64_t step_at_ends(dx_kind kind, int64_t a, int64_t b)
{
    const dx_operator *row = &dx_operators[kind];
    int64_t furthest = dx_kind_has(kind, DX_GIVES_DOUBLE) ? DX_LARGEST_ORDINAL : INT64_MAX, value;
    bool is_product = row->notation == DX_AS_PRODUCT || dx_divides(row);
    bool is_negative = (a < 0) != (is_product && b < 0);

    if (dx_reads_double(row, 0) || (a != INT64_MIN && a != INT64_MAX)) {
        if (kind == DX_KIND_TRUE_DIV && (b == INT64_MIN || b == INT64_MAX))
            return 0;
        if (dx_apply(kind, a, row->arity == 1 ? a : b, &value) == DX_OK)
            return value;
    }
    return is_negative ? -furthest - (furthest == INT64_MAX) : furthest;
}

/* For a step that is monotone in each operand, over these ranges. */
static dx_interval range_at_corners(dx_kind kind, dx_interval a, dx_interval b)
{
    dx_interval range = dx_interval_of(step_at_ends(kind, a.low, b.low));

    if (dx_operators[kind].arity == 2 && a.low != a.high && b.low != b.high) {
        range = dx_interval_hull(range, dx_interval_of(step_at_ends(kind, a.low, b.high)));
        range = dx_interval_hull(range, dx_interval_of(step_at_ends(kind, a.high, b.low)));
    }
    return dx_interval_hull(range, dx_interval_of(step_at_ends(kind, a.high, b.high)));
}

static dx_interval range_of_float_quotient(dx_kind kind, dx_interval a, dx_interval b)
{
    dx_interval below = {b.low, dx_lesser(b.high, -1)}, above = {dx_greater(b.low, 1), b.high};

    if (dx_interval_is_empty(below))
        return dx_interval_is_empty(above) ? ANY_DOUBLE : range_at_corners(kind, a, above);
    if (dx_interval_is_empty(above))
        return range_at_corners(kind, a, below);
    return dx_interval_hull(range_at_corners(kind, a, below), range_at_corners(kind, a, above));
}

/* `a // b` is less than 2 below `a / b`, and above it by at most a few roundings of a single. */
static dx_interval range_of_float_floor_quotient(dx_interval a, dx_interval b)
{
    const int64_t roundings = INT64_C(1) << 32; /* in ordinals: at least 2**-21 of a value */
    dx_interval quotient = range_of_float_quotient(DX_KIND_FLOAT_DIV, a, b);
    bool is_natural = (a.low >= 0 && b.low >= 0) || (a.high <= 0 && b.high <= 0);
    int64_t low = step_at_ends(DX_KIND_FLOAT_SUB, quotient.low, DX_ORDINAL_OF_POWER(1)) - roundings;

    return dx_interval_meet(
        (dx_interval){is_natural ? dx_greater(low, 0) : low, quotient.high + roundings},
        ANY_DOUBLE);
}

dx_interval dx_float_step_range(dx_kind kind, dx_interval a, dx_interval b)
{
    const dx_operator *row = &dx_operators[kind];

    a = dx_reads_double(row, 0) ? dx_interval_meet(a, ANY_DOUBLE) : a;
    b = dx_reads_double(row, 1) ? dx_interval_meet(b, ANY_DOUBLE) : b;
    if (kind == DX_KIND_SQRT)
        a.low = dx_greater(a.low, 0);
    if (dx_interval_is_empty(a) || dx_interval_is_empty(b))
        return DX_ANY_INTEGER;
    switch (kind) {
    case DX_KIND_FLOAT_DIV:
    case DX_KIND_TRUE_DIV:
        return range_of_float_quotient(kind, a, b);
    case DX_KIND_FLOAT_FLOORDIV:
    case DX_KIND_SINGLE_FLOORDIV:
        return range_of_float_floor_quotient(a, b);
    case DX_KIND_FLOAT_MOD: /* which may round up to its divisor */
        return dx_interval_hull(b, dx_interval_of(0));
    case DX_KIND_FLOAT_POW:
        if (a.low >= 0 && b.low >= 0 && b.high < INT64_MAX)
            return range_at_corners(kind, a, b);
        return a.low >= 0 || (dx_interval_is_point(b) && b.low % 2 == 0)
                   ? (dx_interval){0, DX_LARGEST_ORDINAL}
                   : ANY_DOUBLE;
    case DX_KIND_WHOLE:
        return range_at_corners(DX_KIND_ROUND, a, b);
    default:
        return range_at_corners(kind, a, b);
    }
}

static const dx_condition *is_no_more(dx_workspace *workspace, const dx_polynomial *a,
                                      const dx_polynomial *b)
{
    return dx_compare(workspace, DX_CONDITION_NONNEGATIVE, dx_polynomial_add(workspace, b, -1, a));
}

static const dx_condition *if_then(dx_workspace *workspace, const dx_condition *premise,
                                   const dx_condition *conclusion)
{
    return dx_join(workspace, DX_CONDITION_ANY, dx_negate(workspace, premise), conclusion);
}

/* The integer of which a double is a constant multiple, but for a few roundings, or NULL. Each
 * constant is positive and moderate, so that nothing underflows. */
static const dx_polynomial *find_multiplied(const dx_polynomial *p, int64_t *factor)
{
    enum { MOST_STEPS = 6, FURTHEST_EXPONENT = 16 };

    for (int steps = 0; steps < MOST_STEPS && dx_is_lone_atom(p); steps++) {
        const dx_atom *atom = p->terms[0].atom;
        dx_kind kind = atom->kind == DX_ATOM_OPERATION ? atom->operation : DX_KIND_INVALID;
        if (kind == DX_KIND_TO_DOUBLE)
            return atom->operands[0];
        if (kind != DX_KIND_NARROW) {
            if ((kind != DX_KIND_FLOAT_MUL && kind != DX_KIND_FLOAT_DIV) ||
                atom->operands[1]->count > 0)
                return NULL;
            int64_t constant = atom->operands[1]->constant;
            if (constant < DX_ORDINAL_OF_POWER(-FURTHEST_EXPONENT) ||
                constant > DX_ORDINAL_OF_POWER(FURTHEST_EXPONENT))
                return NULL;
            *factor = step_at_ends(kind, *factor, constant);
        }
        p = atom->operands[0];
    }
    return NULL;
}

/* least * n <= scale * x <= most * n    for n >= 0, and `floor(x)` and the like are within 1. */
static const dx_condition *bound_rounded_multiple(dx_workspace *workspace, dx_atom *atom)
{
    enum { SCALE_BITS = 16 };
    const int64_t scale = 1 << SCALE_BITS, roundings = INT64_C(1) << 33; /* 2**-20 of a value */
    dx_kind kind = atom->operation;
    int64_t factor = DX_ORDINAL_OF_POWER(SCALE_BITS);
    const dx_polynomial *n =
        dx_kind_has(kind, DX_ROUNDS) ? find_multiplied(atom->operands[0], &factor) : NULL;

    if (!n || factor > DX_ORDINAL_OF_POWER(2 * SCALE_BITS))
        return NULL;
    const dx_polynomial *least =
        dx_polynomial_scale(workspace, n, step_at_ends(DX_KIND_FLOOR, factor - roundings, 0));
    const dx_polynomial *most =
        dx_polynomial_scale(workspace, n, step_at_ends(DX_KIND_CEIL, factor + roundings, 0));
    const dx_polynomial *self =
        dx_polynomial_scale(workspace, dx_polynomial_of(workspace, atom), scale);
    int64_t up = kind == DX_KIND_CEIL ? scale - 1 : kind == DX_KIND_ROUND ? scale / 2 : 0;
    int64_t down = kind == DX_KIND_CEIL ? 0 : kind == DX_KIND_ROUND ? scale / 2 : scale - 1;
    const dx_condition *bounds =
        is_no_more(workspace, least, dx_polynomial_offset(workspace, self, down));

    bounds = dx_join(workspace, DX_CONDITION_ALL, bounds,
                     is_no_more(workspace, dx_polynomial_offset(workspace, self, -up), most));
    return if_then(workspace, dx_compare(workspace, DX_CONDITION_NONNEGATIVE, n), bounds);
}

/* trunc(float32(n)) == n    if |n| <= 2**24. */
static const dx_condition *keeps_small_integer(dx_workspace *workspace, dx_atom *atom,
                                               const dx_polynomial *n)
{
    const dx_polynomial *limit = dx_polynomial_constant(workspace, DX_LARGEST_PLAIN_SINGLE);
    const dx_condition *is_small = is_no_more(workspace, n, limit);

    is_small = dx_join(workspace, DX_CONDITION_ALL, is_small,
                       is_no_more(workspace, dx_polynomial_negate(workspace, n), limit));
    const dx_polynomial *error =
        dx_polynomial_add(workspace, dx_polynomial_of(workspace, atom), -1, n);
    return if_then(workspace, is_small, dx_compare(workspace, DX_CONDITION_ZERO, error));
}

const dx_condition *dx_define_float_step(dx_workspace *workspace, dx_atom *atom)
{
    const dx_condition *bounds = bound_rounded_multiple(workspace, atom);
    const dx_polynomial *n = dx_converted_integer(atom);

    return n ? dx_join(workspace, DX_CONDITION_ALL, bounds, keeps_small_integer(workspace, atom, n))
             : bounds;
}

/* That operands `a` give no more than `b`, for a product or quotient. With one constant, that is a
 * matter of its sign; otherwise nothing may be negative, and a divisor grows the other way. */
static const dx_condition *order_of_factors(dx_workspace *workspace, bool divides,
                                            const dx_polynomial *const *a,
                                            const dx_polynomial *const *b)
{
    if (a[1]->count == 0 && dx_polynomial_equal(a[1], b[1]))
        return a[1]->constant < 0 ? is_no_more(workspace, b[0], a[0])
                                  : is_no_more(workspace, a[0], b[0]);
    const dx_polynomial *lesser = divides ? b[1] : a[1], *greater = divides ? a[1] : b[1];
    const dx_condition *all = dx_compare(workspace, DX_CONDITION_NONNEGATIVE, a[0]);
    all = dx_join(workspace, DX_CONDITION_ALL, all, is_no_more(workspace, a[0], b[0]));
    all = dx_join(workspace, DX_CONDITION_ALL, all,
                  is_no_more(workspace, dx_polynomial_constant(workspace, divides), lesser));
    return dx_join(workspace, DX_CONDITION_ALL, all, is_no_more(workspace, lesser, greater));
}

const dx_condition *dx_order_float_steps(dx_workspace *workspace, dx_atom *a, dx_atom *b)
{
    dx_kind kind = a->operation;
    const dx_polynomial *const *x = a->operands, *const *y = b->operands;
    const dx_condition *premise;

    if (kind == DX_KIND_FLOAT_MUL || kind == DX_KIND_FLOAT_DIV || kind == DX_KIND_TRUE_DIV) {
        premise = order_of_factors(workspace, kind != DX_KIND_FLOAT_MUL, x, y);
    } else {
        premise = is_no_more(workspace, x[0], y[0]);
        if (kind == DX_KIND_FLOAT_ADD || kind == DX_KIND_FLOAT_SUB)
            premise = dx_join(workspace, DX_CONDITION_ALL, premise,
                              kind == DX_KIND_FLOAT_ADD ? is_no_more(workspace, x[1], y[1])
                                                        : is_no_more(workspace, y[1], x[1]));
    }
    const dx_polynomial *lesser = dx_polynomial_of(workspace, a);
    return if_then(workspace, premise,
                   is_no_more(workspace, lesser, dx_polynomial_of(workspace, b)));
}
