#include "form/exact_floats.h"

#include "base/floats.h"

enum {
    SINGLE_BITS = 24,
    DOUBLE_BITS = 53,
    MOST_PLACES = 30, /* of a power of two that scales a value, so that nothing underflows */
    MOST_LEVELS = 8   /* of a formula that are read, as a tree */
};

/* numerator / 2**places, or nothing if the numerator is NULL. */
typedef struct dyadic {
    const dx_polynomial *numerator;
    int places;
} dyadic;

static bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* The atom of a double that is one step, or the negation of one. NULL for any other. */
static const dx_atom *step_of_double(const dx_polynomial *x)
{
    bool is_one = x->count == 1 && x->constant == 0 && dx_magnitude(x->terms[0].coefficient) == 1;

    return is_one && dx_kind_has(x->terms[0].atom->operation, DX_GIVES_DOUBLE) ? x->terms[0].atom
                                                                               : NULL;
}

static bool is_narrowed(const dx_polynomial *x)
{
    const dx_atom *step = step_of_double(x);

    return step && step->operation == DX_KIND_NARROW;
}

/* |n| <= 2**bits * unit    for the greatest power of two, `unit`, that plainly divides it. */
static bool has_few_bits(dx_workspace *workspace, const dx_polynomial *n, int bits)
{
    uint64_t common = dx_common_number(n), unit = common & (0 - common);
    dx_interval range = dx_polynomial_range(workspace, n);

    if (range.low == INT64_MIN || range.high == INT64_MAX)
        return false;
    return unit == 0 || (uint64_t)dx_greater(-range.low, range.high) / unit <= UINT64_C(1) << bits;
}

/* Whether a float of so many bits holds an integer. A large one is held if it came from such a
 * float, since rounding to an integer and scaling by a power of two add no bits. */
static bool is_held(dx_workspace *workspace, const dx_polynomial *n, int bits, int levels)
{
    if (!n || levels == 0)
        return false;
    if (has_few_bits(workspace, n, bits))
        return true;
    if (n->count != 1 || n->constant != 0 ||
        !is_power_of_two(dx_magnitude(n->terms[0].coefficient)))
        return false;

    const dx_atom *atom = n->terms[0].atom;
    if (dx_kind_has(atom->operation, DX_ROUNDS))
        return bits == DOUBLE_BITS || is_narrowed(atom->operands[0]);
    int64_t divisor = dx_constant_divisor(atom);
    return is_power_of_two((uint64_t)divisor) && atom->operands[0]->constant >= 0 &&
           atom->operands[0]->constant < divisor &&
           is_held(workspace, dx_with_constant(workspace, atom->operands[0], 0), bits, levels - 1);
}

/* n * 2**exponent */
static dyadic scaled_integer(dx_workspace *workspace, const dx_polynomial *n, int exponent)
{
    if (exponent < -MOST_PLACES || exponent > MOST_PLACES)
        return (dyadic){0};
    return exponent < 0 ? (dyadic){n, -exponent}
                        : (dyadic){dx_polynomial_scale(workspace, n, INT64_C(1) << exponent), 0};
}

static dyadic dyadic_of_constant(dx_workspace *workspace, int64_t ordinal)
{
    int exponent;
    int64_t odd = (int64_t)dx_odd_part(ordinal, &exponent);

    return scaled_integer(workspace, dx_polynomial_constant(workspace, ordinal < 0 ? -odd : odd),
                          exponent);
}

/* The numerator of `a` over the greater of the two denominators. */
static const dx_polynomial *numerator_beside(dx_workspace *workspace, dyadic a, dyadic b)
{
    return dx_polynomial_scale(workspace, a.numerator,
                               INT64_C(1) << dx_greater(b.places - a.places, 0));
}

static dyadic exact_double(dx_workspace *workspace, const dx_polynomial *x, int levels);

/* What a step would give if it did not round. */
static dyadic unrounded_step(dx_workspace *workspace, const dx_atom *step, int levels)
{
    dx_kind kind = step->operation;

    if (kind == DX_KIND_TO_DOUBLE)
        return (dyadic){step->operands[0], 0};
    if (kind == DX_KIND_NARROW)
        return exact_double(workspace, step->operands[0], levels);
    if (kind != DX_KIND_FLOAT_ADD && kind != DX_KIND_FLOAT_SUB && kind != DX_KIND_FLOAT_MUL &&
        kind != DX_KIND_FLOAT_DIV)
        return (dyadic){0};
    dyadic b = exact_double(workspace, step->operands[1], levels);
    dyadic a = b.numerator ? exact_double(workspace, step->operands[0], levels) : b;
    if (!a.numerator)
        return a;
    if (kind == DX_KIND_FLOAT_MUL)
        return scaled_integer(workspace,
                              dx_polynomial_multiply(workspace, a.numerator, b.numerator),
                              -a.places - b.places);
    if (kind == DX_KIND_FLOAT_DIV) {
        int exponent;
        bool halves = step->operands[1]->count == 0 && step->operands[1]->constant > 0 &&
                      dx_odd_part(step->operands[1]->constant, &exponent) == 1;
        return halves ? scaled_integer(workspace, a.numerator, -a.places - exponent) : (dyadic){0};
    }
    const dx_polynomial *left = numerator_beside(workspace, a, b);
    return (dyadic){dx_polynomial_add(workspace, left, kind == DX_KIND_FLOAT_ADD ? 1 : -1,
                                      numerator_beside(workspace, b, a)),
                    (int)dx_greater(a.places, b.places)};
}

/* The value of a double none of whose steps rounds. */
static dyadic exact_double(dx_workspace *workspace, const dx_polynomial *x, int levels)
{
    const dx_atom *step = step_of_double(x);

    if (x->count == 0)
        return dyadic_of_constant(workspace, x->constant);
    if (!step || levels == 0 || !dx_can_afford(workspace))
        return (dyadic){0};
    dyadic value = unrounded_step(workspace, step, levels - 1);
    value.numerator = dx_polynomial_scale(workspace, value.numerator, x->terms[0].coefficient);
    int bits = step->operation == DX_KIND_NARROW ? SINGLE_BITS : DOUBLE_BITS;
    return is_held(workspace, value.numerator, bits, MOST_LEVELS) ? value : (dyadic){0};
}

const dx_polynomial *dx_round_exactly(dx_workspace *workspace, dx_kind kind, const dx_polynomial *x)
{
    dyadic value = exact_double(workspace, x, MOST_LEVELS);

    if (!value.numerator || value.places == 0)
        return value.numerator;
    if (kind == DX_KIND_TRUNC && dx_is_at_least(workspace, 1, value.numerator, 0))
        kind = DX_KIND_FLOOR;
    const dx_polynomial *divisor = dx_polynomial_constant(workspace, INT64_C(1) << value.places);
    if (!divisor || (kind != DX_KIND_FLOOR && kind != DX_KIND_CEIL))
        return NULL;
    return dx_combine(workspace, kind == DX_KIND_FLOOR ? DX_KIND_FLOORDIV : DX_KIND_CEILDIV,
                      value.numerator, divisor);
}

/* The `n` of a double that is `float(n)` or `float32(n)`, or NULL. */
static const dx_polynomial *integer_in_double(const dx_polynomial *x)
{
    if (dx_is_lone_atom(x) && is_narrowed(x))
        x = x->terms[0].atom->operands[0];
    return dx_is_lone_atom(x) && x->terms[0].atom->operation == DX_KIND_TO_DOUBLE
               ? x->terms[0].atom->operands[0]
               : NULL;
}

/* `float32(n)` has the sign of `n`, however it rounds. Says whether it could use that. */
static bool compare_by_sign(const dx_polynomial **x, const dx_polynomial *other)
{
    const dx_polynomial *n = dx_is_constant(other, 0) ? integer_in_double(*x) : NULL;

    *x = n ? n : *x;
    return n != NULL;
}

void dx_compare_as_integers(dx_workspace *workspace, const dx_polynomial **a,
                            const dx_polynomial **b)
{
    if (!*a || !*b || (!step_of_double(*a) && !step_of_double(*b)))
        return;
    if (compare_by_sign(a, *b) || compare_by_sign(b, *a))
        return;
    dyadic first = exact_double(workspace, *a, MOST_LEVELS);
    dyadic second = exact_double(workspace, *b, MOST_LEVELS);
    const dx_polynomial *left = numerator_beside(workspace, first, second);
    const dx_polynomial *right = numerator_beside(workspace, second, first);

    if (left && right) {
        *a = left;
        *b = right;
    }
}

const dx_polynomial *dx_converted_integer(const dx_atom *atom)
{
    return dx_kind_has(atom->operation, DX_ROUNDS) ? integer_in_double(atom->operands[0]) : NULL;
}
