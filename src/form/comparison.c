/* The normal form of a comparison with zero. */
#include "form/operations.h"

#include "form/exact_floats.h"

/* x // c + r >= 0  is  x + c*r >= 0    for c > 0. It pays where no other term has parts. */
static const dx_polynomial *clear_quotient(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_term lead = dx_leading_term(p);

    if (!dx_constant_divisor(lead.atom) || dx_magnitude(lead.coefficient) != 1 ||
        (p->count > 1 && p->terms[p->count - 2].atom->count > 0))
        return NULL;
    return dx_lift_quotient(workspace, p, p->count - 1);
}

/* p >= 0  is  p // base >= 0. Each base is the gcd of the coefficients from some size up. */
static const dx_polynomial *clear_low_digits(dx_workspace *workspace, const dx_polynomial *p)
{
    for (uint32_t i = 0; p->count > 1 && p->count <= DX_MOST_DIGITS && i < p->count; i++) {
        uint64_t least = dx_magnitude(p->terms[i].coefficient), base = least;
        bool is_bounded = true;
        for (uint32_t j = 0; j < p->count; j++) {
            uint64_t size = dx_magnitude(p->terms[j].coefficient);
            dx_interval range = dx_atom_range(workspace, p->terms[j].atom);
            if (size >= least)
                base = dx_common_divisor(size, base);
            else
                is_bounded &= range.low != INT64_MIN && range.high != INT64_MAX;
        }
        const dx_polynomial *high =
            base > 1 && is_bounded ? dx_drop_low_digits(workspace, p, (int64_t)base) : NULL;
        if (high && high->count < p->count)
            return high;
    }
    return NULL;
}

/* f*q >= 0, f*q >= 1 and f*q == 0 say the same of `q`    if f > 0. */
static const dx_polynomial *clear_positive_factor(dx_workspace *workspace, dx_condition_kind kind,
                                                  const dx_polynomial *p)
{
    uint32_t count;
    dx_atom *const *factors = dx_factors(&p->terms[0].atom, &count);

    if (dx_leading_term(p).atom->kind != DX_ATOM_PRODUCT ||
        (p->constant != 0 && (p->constant != -1 || kind != DX_CONDITION_NONNEGATIVE)))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        const dx_polynomial *rest, *cofactor = NULL;
        if (dx_atom_range(workspace, factors[i]).low > 0)
            cofactor = dx_collect(workspace, p, factors[i], &rest);
        if (cofactor && rest->count == 0)
            return dx_polynomial_offset(workspace, cofactor, p->constant);
    }
    return NULL;
}

/* b**e >= c  is  e >= ceil(log(c, b)),    and likewise for `<=` and `==`. */
static const dx_polynomial *clear_power(dx_workspace *workspace, dx_condition_kind kind,
                                        const dx_polynomial *p)
{
    dx_term term = p->terms[0];
    int64_t base = dx_constant_base(term.atom), limit, logarithm;

    if (p->count != 1 || !base || !dx_checked_mul(p->constant, -term.coefficient, &limit) ||
        limit < 1)
        return NULL;
    bool is_exact = dx_logarithm(base, limit, &logarithm);
    if (kind == DX_CONDITION_ZERO && !is_exact)
        return dx_polynomial_constant(workspace, 1);
    logarithm += term.coefficient > 0 && !is_exact;
    return dx_polynomial_scale(workspace,
                               dx_polynomial_offset(workspace, term.atom->operands[1], -logarithm),
                               term.coefficient);
}

/* trunc(float32(n)) >= c  is  n >= c    if a single holds c - 1, c and c + 1; and so for `<=` and
 * `==`. */
static const dx_polynomial *clear_conversion(dx_workspace *workspace, const dx_polynomial *p)
{
    const dx_polynomial *n = p->count == 1 ? dx_converted_integer(p->terms[0].atom) : NULL;

    if (!n || dx_magnitude(p->constant) >= DX_LARGEST_PLAIN_SINGLE)
        return NULL;
    return dx_polynomial_offset(
        workspace, dx_polynomial_scale(workspace, n, p->terms[0].coefficient), p->constant);
}

/* Whether to compare each operand of the leading atom, which is of this kind, in its place. */
static bool has_cases(const dx_workspace *workspace, const dx_polynomial *p, dx_atom_kind kind)
{
    const dx_atom *atom = dx_leading_term(p).atom;
    return atom->kind == kind && atom->count <= DX_MOST_COMPARED_OPERANDS &&
           (p->count == 1 || workspace->is_simplifying);
}

static const dx_condition *compare_operand(dx_workspace *workspace, dx_condition_kind kind,
                                           const dx_polynomial *p, uint32_t operand)
{
    return dx_compare(workspace, kind, dx_take_operand(workspace, p, p->count - 1, operand));
}

/* (a if c else b) >= 0  is  c or b >= 0    if a >= 0, and so on when either branch is decided. */
static const dx_condition *compare_choice(dx_workspace *workspace, dx_condition_kind kind,
                                          const dx_polynomial *p)
{
    const dx_condition *test = dx_leading_term(p).atom->condition;
    const dx_condition *a = compare_operand(workspace, kind, p, 0);
    const dx_condition *b = compare_operand(workspace, kind, p, 1);

    if (!a || !b)
        return NULL;
    if (a->kind == DX_CONDITION_TRUE)
        return dx_join(workspace, DX_CONDITION_ANY, test, b);
    if (a->kind == DX_CONDITION_FALSE)
        return dx_join(workspace, DX_CONDITION_ALL, dx_negate(workspace, test), b);
    if (b->kind == DX_CONDITION_TRUE)
        return dx_join(workspace, DX_CONDITION_ANY, dx_negate(workspace, test), a);
    return b->kind == DX_CONDITION_FALSE ? dx_join(workspace, DX_CONDITION_ALL, test, a) : NULL;
}

/* min(a, b) >= c  is  a >= c and b >= c, and `<=` gives `or`. It pays if only one stays open. */
static const dx_condition *compare_minimum(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_term term = dx_leading_term(p);
    dx_condition_kind junction = term.coefficient > 0 ? DX_CONDITION_ALL : DX_CONDITION_ANY;
    const dx_condition *joined = NULL;
    uint32_t open = 0;

    for (uint32_t i = 0; i < term.atom->count; i++) {
        const dx_condition *own = compare_operand(workspace, DX_CONDITION_NONNEGATIVE, p, i);
        open += own && !dx_is_truth(own);
        if (!own || open > 1)
            return NULL;
        joined = i == 0 ? own : dx_join(workspace, junction, joined, own);
    }
    return joined;
}

/* The same comparison on a simpler polynomial, or NULL. */
static const dx_condition *reduce_comparison(dx_workspace *workspace, dx_condition_kind kind,
                                             const dx_polynomial *p)
{
    const dx_polynomial *simpler = clear_positive_factor(workspace, kind, p);

    if (!simpler)
        simpler = clear_conversion(workspace, p);
    if (!simpler && workspace->has_powers)
        simpler = clear_power(workspace, kind, p);
    if (!simpler && kind == DX_CONDITION_NONNEGATIVE)
        simpler = clear_quotient(workspace, p);
    if (!simpler && kind == DX_CONDITION_NONNEGATIVE)
        simpler = clear_low_digits(workspace, p);
    if (simpler)
        return dx_compare(workspace, kind, simpler);
    if (has_cases(workspace, p, DX_ATOM_CHOICE))
        return compare_choice(workspace, kind, p);
    if (kind == DX_CONDITION_NONNEGATIVE && has_cases(workspace, p, DX_ATOM_MINIMUM))
        return compare_minimum(workspace, p);
    return NULL;
}

static const dx_condition *finish_comparison(dx_workspace *workspace, dx_condition_kind kind,
                                             const dx_polynomial *p)
{
    const dx_condition *result = NULL;

    if (dx_can_afford(workspace)) {
        workspace->nesting++;
        result = reduce_comparison(workspace, kind, p);
        workspace->nesting--;
    }
    return result ? result : dx_match_facts(workspace, dx_raw_comparison(workspace, kind, p));
}

static const dx_condition *compare_nonnegative(dx_workspace *workspace, const dx_polynomial *p)
{
    if (!p)
        return NULL;
    if (dx_is_at_least(workspace, 1, p, 0))
        return dx_truth_form(workspace, true);
    if (dx_is_at_least(workspace, -1, p, 1))
        return dx_truth_form(workspace, false);
    return finish_comparison(workspace, DX_CONDITION_NONNEGATIVE, p);
}

static const dx_condition *compare_zero(dx_workspace *workspace, const dx_polynomial *p)
{
    const dx_polynomial *negated = dx_polynomial_negate(workspace, p);

    if (!negated)
        return NULL;
    /* At an end of its range, an equality is an inequality. */
    if (dx_is_at_least(workspace, 1, p, 0))
        return compare_nonnegative(workspace, negated);
    if (dx_is_at_least(workspace, 1, negated, 0))
        return compare_nonnegative(workspace, p);
    if (p->count == 1 && dx_constant_divisor(p->terms[0].atom)) {
        const dx_condition *from = compare_nonnegative(workspace, p);
        return dx_join(workspace, DX_CONDITION_ALL, from, compare_nonnegative(workspace, negated));
    }
    return finish_comparison(workspace, DX_CONDITION_ZERO,
                             dx_leading_term(p).coefficient > 0 ? p : negated);
}

const dx_condition *dx_compare(dx_workspace *workspace, dx_condition_kind kind,
                               const dx_polynomial *p)
{
    const dx_condition *zero;

    if (!p)
        return NULL;
    if (kind == DX_CONDITION_NONNEGATIVE)
        return p->count == 0 ? dx_truth_form(workspace, p->constant >= 0)
                             : compare_nonnegative(workspace, dx_primitive(workspace, p));
    int64_t content = dx_content(p);
    if (content == 0 || p->constant % content != 0)
        zero = dx_truth_form(workspace, content == 0 && p->constant == 0);
    else
        zero = compare_zero(workspace, dx_primitive(workspace, p));
    return kind == DX_CONDITION_ZERO ? zero : dx_negate(workspace, zero);
}
