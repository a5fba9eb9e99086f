/* Each arithmetic operator, in terms of the few operations that the normal form has. */
#include "form/operations.h"

static bool is_monomial_form(const dx_polynomial *p)
{
    return p->count == 0 || (p->count == 1 && p->constant == 0);
}

static const dx_polynomial *multiply_and_note(dx_workspace *workspace, const dx_polynomial *a,
                                              const dx_polynomial *b)
{
    const dx_polynomial *product = dx_polynomial_multiply(workspace, a, b);

    if (!product || a->count == 0 || b->count == 0 || (is_monomial_form(a) && is_monomial_form(b)))
        return product;
    dx_interval first = dx_polynomial_range(workspace, a);
    dx_note_range(workspace, product,
                  dx_polynomial_equal(a, b)
                      ? dx_interval_pow(first, dx_interval_of(2))
                      : dx_interval_multiply(first, dx_polynomial_range(workspace, b)));
    return product;
}

static const dx_polynomial *raise_and_note(dx_workspace *workspace, const dx_polynomial *base,
                                           const dx_polynomial *exponent)
{
    const dx_polynomial *power = dx_power(workspace, base, exponent);

    if (power && exponent->count == 0 && !is_monomial_form(base))
        dx_note_range(workspace, power,
                      dx_interval_pow(dx_polynomial_range(workspace, base),
                                      dx_interval_of(exponent->constant)));
    return power;
}

static const dx_polynomial *ceiling_quotient(dx_workspace *workspace, const dx_polynomial *a,
                                             const dx_polynomial *b)
{
    return dx_polynomial_negate(workspace,
                                dx_quotient(workspace, dx_polynomial_negate(workspace, a), b));
}

static const dx_polynomial *apply_operator(dx_workspace *workspace, dx_kind kind,
                                           const dx_polynomial *a, const dx_polynomial *b)
{
    switch (kind) {
    case DX_KIND_ADD:
        return dx_polynomial_add(workspace, a, 1, b);
    case DX_KIND_SUB:
        return dx_polynomial_add(workspace, a, -1, b);
    case DX_KIND_MUL:
        return multiply_and_note(workspace, a, b);
    case DX_KIND_FLOORDIV:
        return dx_quotient(workspace, a, b);
    case DX_KIND_MOD:
        workspace->has_negative_modulus |= b->count == 0 && b->constant < 0;
        return dx_remainder(workspace, a, b);
    case DX_KIND_CEILDIV:
        return ceiling_quotient(workspace, a, b);
    case DX_KIND_ALIGN:
        return dx_polynomial_multiply(workspace, ceiling_quotient(workspace, a, b), b);
    case DX_KIND_EXACTDIV:
        return dx_is_constant(dx_hide_multiples(workspace, dx_remainder(workspace, a, b)), 0)
                   ? dx_quotient(workspace, a, b)
                   : NULL;
    case DX_KIND_POW:
        return raise_and_note(workspace, a, b);
    case DX_KIND_MIN:
        return dx_minimum(workspace, a, b);
    case DX_KIND_MAX:
        return dx_maximum(workspace, a, b);
    default:
        return dx_rewrite_whole_operation(workspace, kind, a, b);
    }
}

/* (a if c else b) + (d if c else e)  =  a + d if c else b + e    and so for other operators. */
static const dx_polynomial *combine_branches(dx_workspace *workspace, dx_kind kind,
                                             const dx_polynomial *a, const dx_polynomial *b)
{
    const dx_polynomial *branches[2];
    if (workspace->conditions.count == 0)
        return NULL;
    uint32_t i = dx_find_only_term(a, DX_ATOM_CHOICE), j = dx_find_only_term(b, DX_ATOM_CHOICE);

    if (i == a->count || j == b->count || !dx_can_afford(workspace) ||
        a->terms[i].atom->condition != b->terms[j].atom->condition)
        return NULL;
    for (uint32_t branch = 0; branch < 2; branch++) {
        const dx_polynomial *left = dx_take_operand(workspace, a, i, branch);
        const dx_polynomial *right = dx_take_operand(workspace, b, j, branch);
        branches[branch] = left && right ? apply_operator(workspace, kind, left, right) : NULL;
    }
    return dx_choice(workspace, a->terms[i].atom->condition, branches[0], branches[1]);
}

const dx_polynomial *dx_combine(dx_workspace *workspace, dx_kind kind, const dx_polynomial *a,
                                const dx_polynomial *b)
{
    int64_t constant;

    /* The commonest case changes no term, so no rule has anything new to see. */
    if (b->count == 0 &&
        ((kind == DX_KIND_ADD && dx_checked_add(a->constant, b->constant, &constant)) ||
         (kind == DX_KIND_SUB && dx_checked_sub(a->constant, b->constant, &constant))))
        return dx_with_constant(workspace, a, constant);
    if (kind == DX_KIND_NEG) {
        kind = DX_KIND_SUB;
        b = a;
        a = dx_polynomial_constant(workspace, 0);
    } else if (kind == DX_KIND_ABS) {
        kind = DX_KIND_MAX;
        b = dx_polynomial_negate(workspace, a);
    }
    if (!a || !b)
        return NULL;

    const dx_polynomial *result =
        dx_is_partial_operator(kind) ? NULL : combine_branches(workspace, kind, a, b);
    if (!result)
        result = apply_operator(workspace, kind, a, b);
    if (result && result->count > 1 && dx_leading_term(result).atom->depth > 0)
        result = dx_pair_extrema(workspace, dx_pair_halves(workspace, result));
    if (result)
        return dx_hide_multiples(workspace, result);
    bool swaps = dx_kind_has(kind, DX_COMMUTES) && !dx_kind_has(kind, DX_IS_CORE) &&
                 (a->count == 0 || (b->count > 0 && dx_polynomial_hash(a) > dx_polynomial_hash(b)));
    const dx_polynomial *operands[] = {swaps ? b : a, swaps ? a : b};
    return dx_compound(workspace, &(dx_atom_pattern){.kind = DX_ATOM_OPERATION,
                                                     .operation = kind,
                                                     .operands = operands,
                                                     .count = 2});
}
