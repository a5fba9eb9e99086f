#include "form/operations.h"

/* The cap on expansion. */
static uint32_t most_terms(const dx_workspace *workspace)
{
    return workspace->steps < workspace->allowance ? DX_MOST_TERMS : DX_MOST_TERMS_PAST_ALLOWANCE;
}

static bool multiply_coefficients(int64_t a, int64_t b, int64_t *product)
{
    return dx_checked_mul(a, b, product) && *product != INT64_MIN;
}

const dx_polynomial *dx_polynomial_constant(dx_workspace *workspace, int64_t value)
{
    return dx_polynomial_new(workspace, value, 0);
}

const dx_polynomial *dx_polynomial_of(dx_workspace *workspace, dx_atom *atom)
{
    dx_polynomial *p = atom ? dx_polynomial_new(workspace, 0, 1) : NULL;

    if (p)
        dx_append_term(p, 1, atom);
    return p;
}

const dx_polynomial *dx_with_constant(dx_workspace *workspace, const dx_polynomial *p,
                                      int64_t constant)
{
    if (!p || p->constant == constant)
        return p;
    dx_polynomial *result = dx_polynomial_new(workspace, constant, p->count);
    for (uint32_t i = 0; result && i < p->count; i++)
        result->terms[result->count++] = p->terms[i];
    return result;
}

const dx_polynomial *dx_without_term(dx_workspace *workspace, const dx_polynomial *p,
                                     uint32_t index)
{
    dx_polynomial *result = dx_polynomial_new(workspace, p->constant, p->count - 1);

    for (uint32_t i = 0; result && i < p->count; i++)
        if (i != index)
            result->terms[result->count++] = p->terms[i];
    return result;
}

const dx_polynomial *dx_polynomial_offset(dx_workspace *workspace, const dx_polynomial *p,
                                          int64_t offset)
{
    int64_t constant;

    if (!p || !dx_checked_add(p->constant, offset, &constant))
        return NULL;
    return dx_with_constant(workspace, p, constant);
}

static DX_NOINLINE const dx_polynomial *scale_terms(dx_workspace *workspace, const dx_polynomial *p,
                                                    int64_t factor)
{
    int64_t product;

    if (!dx_checked_mul(p->constant, factor, &product))
        return NULL;
    dx_polynomial *result = dx_polynomial_new(workspace, product, p->count);
    if (!result || factor == 0)
        return result;
    result->count = p->count;
    for (uint32_t i = 0; i < p->count; i++) {
        if (!multiply_coefficients(p->terms[i].coefficient, factor, &product))
            return NULL;
        result->terms[i] = (dx_term){product, p->terms[i].atom};
    }
    return result;
}

const dx_polynomial *dx_polynomial_scale(dx_workspace *workspace, const dx_polynomial *p,
                                         int64_t factor)
{
    return p && factor != 1 ? scale_terms(workspace, p, factor) : p;
}

/* dx_compare_atoms, which most pairs do not need. */
static bool is_before(const dx_workspace *workspace, const dx_atom *a, const dx_atom *b)
{
    return a->order < b->order ||
           (a->order == b->order && a != b && dx_compare_atoms(workspace, a, b) < 0);
}

const dx_polynomial *dx_polynomial_add(dx_workspace *workspace, const dx_polynomial *p,
                                       int64_t factor, const dx_polynomial *q)
{
    int64_t value;
    uint32_t i = 0;

    if (!p || !q || !dx_checked_mul(q->constant, factor, &value) ||
        !dx_checked_add(p->constant, value, &value))
        return NULL;
    if (q->count == 0)
        return dx_with_constant(workspace, p, value);
    dx_polynomial *sum = dx_polynomial_new(workspace, value, p->count + q->count);
    if (!sum)
        return NULL;
    for (uint32_t j = 0; j < q->count; j++) {
        dx_atom *atom = q->terms[j].atom;
        while (i < p->count && is_before(workspace, p->terms[i].atom, atom))
            sum->terms[sum->count++] = p->terms[i++];
        int64_t own = i < p->count && p->terms[i].atom == atom ? p->terms[i++].coefficient : 0;
        if (!dx_checked_mul(q->terms[j].coefficient, factor, &value) ||
            !dx_checked_add(own, value, &value) || value == INT64_MIN)
            return NULL;
        dx_append_term(sum, value, atom);
    }
    while (i < p->count)
        sum->terms[sum->count++] = p->terms[i++];
    return sum->count <= most_terms(workspace) ? sum : NULL;
}

static const dx_polynomial *multiply_by_monomial(dx_workspace *workspace, const dx_polynomial *p,
                                                 dx_atom *monomial)
{
    if (!monomial)
        return p;
    dx_polynomial *product = dx_polynomial_new(workspace, 0, p->count + 1);
    if (!product || p->constant == INT64_MIN)
        return NULL;
    dx_append_term(product, p->constant, monomial);
    for (uint32_t i = 0; i < p->count; i++) {
        dx_atom *atom = dx_monomial_multiply(workspace, p->terms[i].atom, monomial);
        if (!atom)
            return NULL;
        dx_append_term(product, p->terms[i].coefficient, atom);
    }
    return product;
}

const dx_polynomial *dx_polynomial_multiply(dx_workspace *workspace, const dx_polynomial *p,
                                            const dx_polynomial *q)
{
    if (!p || !q || p->count * q->count > most_terms(workspace))
        return NULL;
    const dx_polynomial *longer = p->count > q->count ? p : q, *shorter = longer == p ? q : p;
    const dx_polynomial *product = dx_polynomial_scale(workspace, longer, shorter->constant);

    for (uint32_t i = 0; product && i < shorter->count; i++) {
        dx_term term = shorter->terms[i];
        product = dx_polynomial_add(workspace, product, term.coefficient,
                                    multiply_by_monomial(workspace, longer, term.atom));
    }
    return product;
}

int dx_compare_terms(const dx_polynomial *p, const dx_polynomial *q)
{
    if (p->count != q->count)
        return 0;
    int sign = p->count > 0 && p->terms[0].coefficient != q->terms[0].coefficient ? -1 : 1;
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom != q->terms[i].atom ||
            p->terms[i].coefficient != sign * q->terms[i].coefficient)
            return 0;
    return sign;
}

uint64_t dx_polynomial_hash(const dx_polynomial *p)
{
    uint64_t hash = dx_mix(1, (uint64_t)p->constant);

    for (uint32_t i = 0; i < p->count; i++)
        hash = dx_mix(hash + (uint64_t)p->terms[i].coefficient, p->terms[i].atom->hash);
    return hash;
}

uint64_t dx_polynomial_variables(const dx_polynomial *p)
{
    uint64_t variables = 0;

    for (uint32_t i = 0; i < p->count; i++)
        variables |= p->terms[i].atom->variables;
    return variables;
}

int64_t dx_content(const dx_polynomial *p)
{
    uint64_t content = 0;

    for (uint32_t i = 0; i < p->count && content != 1; i++)
        content = dx_common_divisor(dx_magnitude(p->terms[i].coefficient), content);
    return (int64_t)content;
}

uint64_t dx_common_number(const dx_polynomial *p)
{
    return dx_common_divisor((uint64_t)dx_content(p), dx_magnitude(p->constant));
}

const dx_polynomial *dx_without_common_number(dx_workspace *workspace, const dx_polynomial *p)
{
    return dx_divide_exactly(workspace, p,
                             dx_polynomial_constant(workspace, (int64_t)dx_common_number(p)));
}

int64_t dx_coefficient(const dx_polynomial *p, const dx_atom *atom)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom == atom)
            return p->terms[i].coefficient;
    return 0;
}

/* `p` over a positive number that divides its coefficients, with the constant rounded down. */
static const dx_polynomial *divide_terms(dx_workspace *workspace, const dx_polynomial *p,
                                         int64_t divisor)
{
    if (divisor == 1)
        return p;
    dx_polynomial *result =
        dx_polynomial_new(workspace, dx_floor_quotient(p->constant, divisor), p->count);
    for (uint32_t i = 0; result && i < p->count; i++)
        dx_append_term(result, p->terms[i].coefficient / divisor, p->terms[i].atom);
    return result;
}

const dx_polynomial *dx_primitive(dx_workspace *workspace, const dx_polynomial *p)
{
    return p && p->count > 0 ? divide_terms(workspace, p, dx_content(p)) : p;
}

/* Two polynomials to share out the terms of `p` between. `*others` has its constant. */
static dx_polynomial *begin_split(dx_workspace *workspace, const dx_polynomial *p,
                                  dx_polynomial **others)
{
    dx_polynomial *taken = p ? dx_polynomial_new(workspace, 0, p->count) : NULL;

    *others = taken ? dx_polynomial_new(workspace, p->constant, p->count) : NULL;
    return taken;
}

const dx_polynomial *dx_take_multiples(dx_workspace *workspace, const dx_polynomial *p,
                                       int64_t divisor, const dx_polynomial **rest)
{
    dx_polynomial *others, *quotient = begin_split(workspace, p, &others);

    DX_ASSERT(divisor > 0);
    *rest = others;
    if (!others)
        return NULL;
    for (uint32_t i = 0; i < p->count; i++) {
        dx_term term = p->terms[i];
        if (term.coefficient % divisor == 0)
            dx_append_term(quotient, term.coefficient / divisor, term.atom);
        else
            dx_append_term(others, term.coefficient, term.atom);
    }
    return quotient;
}

const dx_polynomial *dx_collect(dx_workspace *workspace, const dx_polynomial *p, dx_atom *divisor,
                                const dx_polynomial **rest)
{
    dx_polynomial *others, *quotient = begin_split(workspace, p, &others);

    *rest = others;
    if (!others)
        return NULL;
    for (uint32_t i = 0; i < p->count; i++) {
        dx_term term = p->terms[i];
        dx_atom *left;
        if (!dx_monomial_divide(workspace, term.atom, divisor, &left))
            dx_append_term(others, term.coefficient, term.atom);
        else if (left)
            dx_append_term(quotient, term.coefficient, left);
        else
            quotient->constant = term.coefficient;
    }
    return quotient;
}

const dx_polynomial *dx_substitute_atom(dx_workspace *workspace, const dx_polynomial *p,
                                        dx_atom *atom, const dx_polynomial *value)
{
    const dx_polynomial *rest, *times = value ? dx_collect(workspace, p, atom, &rest) : NULL;

    if (!times || dx_is_constant(times, 0))
        return times ? p : NULL;
    times = dx_substitute_atom(workspace, times, atom, value);
    return dx_polynomial_add(workspace, rest, 1, dx_polynomial_multiply(workspace, times, value));
}

const dx_polynomial *dx_long_divide(dx_workspace *workspace, const dx_polynomial *p,
                                    const dx_polynomial *divisor, const dx_polynomial **rest)
{
    const dx_polynomial *quotient = dx_polynomial_constant(workspace, 0);
    dx_term lead = dx_leading_term(divisor);
    uint32_t rounds = 2 * most_terms(workspace);

    /* A step changes only the terms below the one that it cancels. */
    for (uint32_t kept = 0; quotient && p && kept < p->count && rounds > 0;) {
        dx_term term = p->terms[p->count - 1 - kept];
        dx_atom *monomial;
        if (term.coefficient % lead.coefficient != 0 ||
            !dx_monomial_divide(workspace, term.atom, lead.atom, &monomial)) {
            kept++;
            continue;
        }
        int64_t factor = term.coefficient / lead.coefficient;
        quotient = monomial ? dx_polynomial_add(workspace, quotient, factor,
                                                dx_polynomial_of(workspace, monomial))
                            : dx_polynomial_offset(workspace, quotient, factor);
        p = dx_polynomial_add(workspace, p, -factor,
                              multiply_by_monomial(workspace, divisor, monomial));
        rounds--;
    }
    *rest = quotient ? p : NULL;
    return p ? quotient : NULL;
}

const dx_polynomial *dx_divide_exactly(dx_workspace *workspace, const dx_polynomial *p,
                                       const dx_polynomial *divisor)
{
    const dx_polynomial *rest, *quotient;

    if (!p || !divisor)
        return NULL;
    if (divisor->count > 0) {
        quotient = dx_long_divide(workspace, p, divisor, &rest);
        return dx_is_constant(rest, 0) ? quotient : NULL;
    }
    int64_t constant = divisor->constant;
    if (constant < 0 && constant != INT64_MIN) {
        p = dx_polynomial_negate(workspace, p);
        constant = -constant;
    }
    if (!p || constant <= 0 || p->constant % constant != 0 || dx_content(p) % constant != 0)
        return NULL;
    return divide_terms(workspace, p, constant);
}
