#include "simplifier/like_terms.h"

#include "simplifier/spell.h"

/* Whether `p` and `q` are multiples of one polynomial that is no constant. */
static bool are_like(dx_workspace *workspace, const dx_polynomial *p, const dx_polynomial *q)
{
    if (p->count == 0 || p->count != q->count || p->terms[0].atom != q->terms[0].atom)
        return false;
    return dx_polynomial_equal(dx_polynomial_scale(workspace, p, q->terms[0].coefficient),
                               dx_polynomial_scale(workspace, q, p->terms[0].coefficient));
}

static const dx_polynomial *total_of(dx_workspace *workspace, const dx_summand *term)
{
    return term->total ? term->total : dx_polynomial_scale(workspace, term->form, term->sign);
}

void dx_add_summand(dx_workspace *workspace, dx_collected_sum *sum, dx_spelling *spelling,
                    const dx_polynomial *form, int sign)
{
    for (uint32_t i = 0; i < sum->terms.count && i < DX_MOST_COLLECTED_TERMS; i++) {
        dx_summand *like = &sum->terms.items[i];
        const dx_polynomial *total =
            are_like(workspace, like->form, form)
                ? dx_polynomial_add(workspace, total_of(workspace, like), sign, form)
                : NULL;
        if (total) {
            like->total = total;
            sum->has_like_terms = true;
            return;
        }
    }
    (void)DX_PUSH(&workspace->arena, &sum->terms, (dx_summand){spelling, form, sign, NULL});
}

/* k*x + m*x  =  (k + m) * x, with `x` as the first term has it. NULL unless both factors are
 * positive integers. */
static dx_spelling *spell_as_multiple(dx_workspace *workspace, const dx_summand *term)
{
    int64_t k = 1;
    dx_spelling *x = dx_strip_coefficient(term->spelling, &k);
    const dx_polynomial *factor =
        dx_divide_exactly(workspace, dx_polynomial_scale(workspace, term->total, k), term->form);

    return factor && k > 0 && factor->constant > 0
               ? dx_spell_multiple(workspace, factor->constant, x)
               : NULL;
}

/* 0 <= a <= a + b    if a >= 0 and b >= 0. So the parts of such a sum fit if it does. */
static bool has_only_sizes(dx_workspace *workspace, const dx_collected_sum *sum)
{
    for (uint32_t i = 0; i < sum->terms.count; i++)
        if (!dx_is_at_least(workspace, 1, total_of(workspace, &sum->terms.items[i]), 0))
            return false;
    return true;
}

dx_spelling *dx_spell_collected(dx_workspace *workspace, const dx_collected_sum *sum, bool *fits)
{
    dx_spelling *result = NULL;

    *fits = sum->has_like_terms && has_only_sizes(workspace, sum);
    for (uint32_t i = 0; sum->has_like_terms && i < sum->terms.count; i++) {
        const dx_summand *term = &sum->terms.items[i];
        if (dx_is_constant(term->total ? term->total : term->form, 0))
            continue;
        dx_spelling *next = term->total ? spell_as_multiple(workspace, term) : term->spelling;
        *fits &= next && term->sign > 0;
        if (!next)
            next = dx_spell_polynomial(workspace, term->total);
        if (term->sign < 0 && !term->total)
            next = dx_spell_negation(workspace, next);
        result = !result ? next
                 : *fits ? dx_spell_binary(workspace, DX_KIND_ADD, result, next)
                         : dx_spell_sum(workspace, result, next);
        if (!result)
            return NULL;
    }
    return result;
}
