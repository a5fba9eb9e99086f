#include "simplifier/overflow.h"

/* Upper bounds that may pass INT64_MAX, as that of `x + 7` does on the way to `(x + 7) // 8`. */
#define UNBOUNDED UINT64_MAX

static uint64_t add_bounds(uint64_t a, uint64_t b)
{
    return a > UNBOUNDED - b ? UNBOUNDED : a + b;
}

static uint64_t multiply_bounds(uint64_t a, uint64_t b)
{
    return a > 1 && b > UNBOUNDED / a ? UNBOUNDED : a * b;
}

static uint64_t looser_bound(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The greatest magnitude in int64_t, upward for a sign of 1 and downward for -1. */
static uint64_t int64_limit(int sign)
{
    return (uint64_t)INT64_MAX + (sign < 0);
}

static uint64_t upper_bound_of_polynomial(dx_overflow_check *check, int sign,
                                          const dx_polynomial *p);
static uint64_t upper_bound_of_atom(dx_overflow_check *check, int sign, dx_atom *atom);

static uint64_t upper_bound_of_product(dx_overflow_check *check, const dx_atom *product)
{
    uint64_t bound = 1;

    for (uint32_t i = 0; i < product->count; i++)
        bound = multiply_bounds(bound,
                                looser_bound(upper_bound_of_atom(check, 1, product->factors[i]),
                                             upper_bound_of_atom(check, -1, product->factors[i])));
    return bound;
}

/* |x // y| <= |x|    for y != 0. */
static uint64_t upper_bound_of_quotient(dx_overflow_check *check, int sign, const dx_atom *quotient)
{
    int64_t least_divisor = dx_rough_range(check->workspace, quotient->operands[1]).low;
    uint64_t bound = upper_bound_of_polynomial(check, sign, quotient->operands[0]);

    if (least_divisor < 0)
        return looser_bound(bound, upper_bound_of_polynomial(check, -sign, quotient->operands[0]));
    if (bound == UNBOUNDED || least_divisor <= 1)
        return bound;
    return bound / (uint64_t)least_divisor + (sign < 0);
}

/* A minimum is above none of its operands. Otherwise it, or a choice, may be any of them. */
static uint64_t upper_bound_of_selection(dx_overflow_check *check, int sign, const dx_atom *atom)
{
    bool takes_least = atom->kind == DX_ATOM_MINIMUM && sign > 0;
    uint64_t bound = takes_least ? UNBOUNDED : 0;

    for (uint32_t i = 0; i < atom->count; i++) {
        uint64_t own = upper_bound_of_polynomial(check, sign, atom->operands[i]);
        if (takes_least ? own < bound : own > bound)
            bound = own;
    }
    return bound;
}

/* An upper bound of `sign * atom` that is not negative. */
static uint64_t upper_bound_of_atom(dx_overflow_check *check, int sign, dx_atom *atom)
{
    dx_interval range = dx_atom_range(check->workspace, atom);
    int64_t end = sign > 0 ? range.high : range.low;

    if (end != INT64_MAX && end != INT64_MIN)
        return (end < 0) == (sign < 0) ? dx_magnitude(end) : 0;
    if (check->fuel-- <= 0)
        return UNBOUNDED;
    switch (atom->kind) {
    case DX_ATOM_VARIABLE:
        return (uint64_t)check->headroom.largest_variable + (sign < 0);
    case DX_ATOM_PRODUCT:
        return upper_bound_of_product(check, atom);
    case DX_ATOM_QUOTIENT:
        return upper_bound_of_quotient(check, sign, atom);
    case DX_ATOM_MINIMUM:
    case DX_ATOM_CHOICE:
        return upper_bound_of_selection(check, sign, atom);
    default:
        return UNBOUNDED;
    }
}

static uint64_t upper_bound_of_polynomial(dx_overflow_check *check, int sign,
                                          const dx_polynomial *p)
{
    uint64_t bound = 0, constant = dx_magnitude(p->constant);

    for (uint32_t i = 0; i < p->count && bound != UNBOUNDED; i++) {
        dx_term term = p->terms[i];
        uint64_t own = upper_bound_of_atom(check, term.coefficient < 0 ? -sign : sign, term.atom);
        bound = add_bounds(bound, multiply_bounds(dx_magnitude(term.coefficient), own));
    }
    if (bound == UNBOUNDED || (p->constant < 0) == (sign < 0))
        return add_bounds(bound, constant);
    return bound > constant ? bound - constant : 0;
}

/* Whether the terms of `q` are those of `p` times a ratio of 2 or more in magnitude, and the
 * constants are too small to make up for it. */
static bool is_fraction_of(const dx_polynomial *p, const dx_polynomial *q)
{
    int64_t left, right;

    if (p->count != q->count || dx_magnitude(p->constant) > INT64_MAX / 4 ||
        dx_magnitude(q->constant) > INT64_MAX / 4 ||
        dx_magnitude(q->terms[0].coefficient) / 2 < dx_magnitude(p->terms[0].coefficient))
        return false;
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom != q->terms[i].atom ||
            !dx_checked_mul(p->terms[i].coefficient, q->terms[0].coefficient, &left) ||
            !dx_checked_mul(q->terms[i].coefficient, p->terms[0].coefficient, &right) ||
            left != right)
            return false;
    return true;
}

/* Whether `sign * p <= most`. */
static bool is_within(dx_overflow_check *check, int sign, const dx_polynomial *p, int64_t most)
{
    return p && ((most > 0 && upper_bound_of_polynomial(check, sign, p) <= (uint64_t)most) ||
                 dx_is_at_least(check->workspace, -sign, p, -most));
}

/* Whether `p` is no further in the direction of `sign` than `q`, or than `-1 - q`, which fits
 * just where `q` does. */
static bool is_bounded_by(dx_overflow_check *check, int sign, const dx_polynomial *p,
                          const dx_polynomial *q)
{
    dx_workspace *workspace = check->workspace;
    int64_t margin = check->headroom.margin;

    if (!(dx_polynomial_variables(p) & dx_polynomial_variables(q)))
        return false;
    return is_fraction_of(p, q) ||
           is_within(check, sign, dx_polynomial_add(workspace, p, -1, q), margin) ||
           is_within(check, sign, dx_polynomial_add(workspace, p, 1, q), margin - sign);
}

static bool fits_on_side(dx_overflow_check *check, int sign, const dx_polynomial *p)
{
    DX_ASSERT(check->mark != 0 && check->fitting_count <= DX_MOST_FITTING_VALUES);
    if (upper_bound_of_polynomial(check, sign, p) <= int64_limit(sign))
        return true;
    dx_interval range = dx_polynomial_range(check->workspace, p);
    if (sign > 0 ? range.high < INT64_MAX : range.low > INT64_MIN)
        return true;
    for (uint32_t i = 0; i < check->fitting_count && check->fuel-- > 0; i++)
        if (is_bounded_by(check, sign, p, check->fitting[i]))
            return true;
    return false;
}

static bool value_fits(dx_overflow_check *check, const dx_polynomial *p)
{
    if (!p || p->count == 0)
        return p != NULL;
    for (uint32_t i = 0; i < check->fitting_count; i++)
        if (dx_polynomial_equal(p, check->fitting[i]))
            return true;
    return fits_on_side(check, 1, p) && fits_on_side(check, -1, p);
}

/* The form of a spelling of a number, or NULL. */
static const dx_polynomial *form_of_spelling(dx_overflow_check *check, dx_spelling *spelling)
{
    dx_workspace *workspace = check->workspace;

    if (spelling->form || check->fuel-- <= 0)
        return spelling->form;
    if (dx_kind_has(spelling->kind, DX_IS_LITERAL)) {
        spelling->form = dx_polynomial_constant(workspace, spelling->value);
    } else if (spelling->operands[0] && !spelling->operands[2]) {
        dx_spelling *last = spelling->operands[spelling->operands[1] != NULL];
        const dx_polynomial *a = form_of_spelling(check, spelling->operands[0]);
        const dx_polynomial *b = form_of_spelling(check, last);
        spelling->form = a && b ? dx_combine(workspace, spelling->kind, a, b) : NULL;
    }
    return spelling->form;
}

static bool may_be_minus_one(dx_overflow_check *check, dx_spelling *spelling)
{
    const dx_polynomial *p = form_of_spelling(check, spelling);

    if (!p)
        return true;
    dx_interval range = dx_rough_range(check->workspace, p);
    return range.low <= -1 && range.high >= -1;
}

/* Whether the operator can overflow on operands that fit. */
static bool step_can_overflow(dx_overflow_check *check, const dx_spelling *step)
{
    /* The text computes each step on doubles that its form has. */
    return dx_kind_has(step->kind, DX_OVERFLOWS) && !dx_kind_has(step->kind, DX_READS_DOUBLES) &&
           (!dx_divides(&dx_operators[step->kind]) || may_be_minus_one(check, step->operands[1]));
}

/* (x + q*k + r) // k  =  ceildiv(x - (k - 1 - r), k) + q    for 0 <= r < k.
 * That subtracts from `x` where the other adds. NULL for a spelling that is no such quotient. */
static dx_spelling *spell_as_ceiling(dx_workspace *workspace, const dx_spelling *quotient)
{
    dx_spelling *sum = quotient->operands[0], *divisor = quotient->operands[1];

    if (quotient->kind != DX_KIND_FLOORDIV || sum->kind != DX_KIND_ADD ||
        !dx_spells_constant(sum->operands[1]) || sum->operands[1]->value <= 0 ||
        !dx_spells_constant(divisor) || divisor->value <= 0)
        return NULL;
    int64_t k = divisor->value, q = sum->operands[1]->value / k, r = sum->operands[1]->value % k;
    dx_spelling *x = sum->operands[0];
    if (r != 0 && r != k - 1)
        x = dx_spell_sum(workspace, x, dx_spell_constant(workspace, r + 1 - k));
    x = dx_spell_binary(workspace, r == 0 ? DX_KIND_FLOORDIV : DX_KIND_CEILDIV, x, divisor);
    return q == 0 ? x : dx_spell_sum(workspace, x, dx_spell_constant(workspace, q));
}

/* A factor that overflows takes its product with it, unless the other is 0, or is -1 beside
 * 2**63. */
static bool hides_overflow_of(dx_overflow_check *check, const dx_spelling *step, uint32_t index)
{
    return step->kind == DX_KIND_MUL &&
           (check->headroom.margin > 0 || !may_be_minus_one(check, step->operands[1 - index]));
}

/* |a| <= |a * b|    for b >= 1. So such a factor of a product that fits, fits. */
static void note_fitting_factor(dx_overflow_check *check, dx_spelling *product)
{
    for (size_t i = 0; i < 2; i++) {
        const dx_polynomial *factor = form_of_spelling(check, product->operands[i]);
        const dx_polynomial *other = form_of_spelling(check, product->operands[1 - i]);
        if (!factor || !other || factor->count < 2 ||
            dx_rough_range(check->workspace, other).low < 1)
            continue;
        /* The last were found furthest from the node, and are the least use. */
        check->fitting_count += check->fitting_count < DX_MOST_FITTING_VALUES;
        check->fitting[check->fitting_count - 1] = factor;
    }
}

static bool is_product_of_variables(const dx_spelling *spelling, int depth)
{
    if (spelling->kind != DX_KIND_MUL)
        return spelling->size == 0 && !dx_spells_constant(spelling);
    return depth > 0 && is_product_of_variables(spelling->operands[0], depth - 1) &&
           is_product_of_variables(spelling->operands[1], depth - 1);
}

static dx_spelling *with_safe_operands(dx_overflow_check *check, dx_spelling *step)
{
    dx_spelling *operands[3];
    bool is_same = true;
    uint32_t count = 0;

    for (; count < DX_COUNT(operands) && step->operands[count]; count++) {
        dx_spelling *operand = step->operands[count];
        bool is_factor = dx_spells_product(operand) && hides_overflow_of(check, step, count);
        bool is_volume = step->kind == DX_KIND_MOD && count == 1 && check->headroom.fits_moduli &&
                         is_product_of_variables(operand, DX_DEEPEST_REARRANGING);
        operands[count] = is_volume ? operand : dx_without_overflow(check, operand, is_factor);
        if (!operands[count])
            return NULL;
        is_same &= operands[count] == operand;
    }
    dx_spelling *safe = is_same ? step : dx_spell(check->workspace, step->kind, operands, count);
    if (safe)
        safe->form = step->form;
    return safe;
}

dx_spelling *dx_without_overflow(dx_overflow_check *check, dx_spelling *spelling, bool is_factor)
{
    if (!spelling || !spelling->operands[0] || spelling->safe_for == DX_ALWAYS_SAFE ||
        spelling->safe_for == check->mark)
        return spelling;
    if (check->fuel-- <= 0)
        return NULL;

    bool may_overflow = is_factor && dx_spells_product(spelling);
    if (!may_overflow && step_can_overflow(check, spelling) &&
        !value_fits(check, form_of_spelling(check, spelling)))
        return NULL;
    if (!may_overflow && spelling->kind == DX_KIND_MUL)
        note_fitting_factor(check, spelling);
    dx_spelling *safe = with_safe_operands(check, spelling);
    if (!safe)
        return dx_without_overflow(check, spell_as_ceiling(check->workspace, spelling), false);
    if (!may_overflow)
        safe->safe_for = check->mark;
    return safe;
}
