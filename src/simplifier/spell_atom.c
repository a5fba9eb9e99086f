/* Spelling atoms, and a polynomial as the plain sum of its terms. */
#include "simplifier/spell.h"

#include "expr/precision.h"
#include "form/float_forms.h"
#include "simplifier/float_spelling.h"

static dx_spelling *spell_division(dx_workspace *workspace, dx_kind kind, const dx_polynomial *x,
                                   const dx_polynomial *y)
{
    dx_spelling *numerator = dx_spell_polynomial(workspace, x);
    return dx_spell_binary(workspace, kind, numerator, dx_spell_polynomial(workspace, y));
}

dx_spelling *dx_spell_quotient(dx_workspace *workspace, const dx_polynomial *numerator,
                               const dx_polynomial *divisor)
{
    dx_spelling *best = spell_division(workspace, DX_KIND_FLOORDIV, numerator, divisor);

    if (!best || divisor->count > 0)
        return best;
    if (numerator->constant == divisor->constant - 1)
        return dx_smaller(best, spell_division(workspace, DX_KIND_CEILDIV,
                                               dx_with_constant(workspace, numerator, 0), divisor));
    if (best->operands[0]->kind == DX_KIND_NEG)
        return dx_spell_binary(workspace, DX_KIND_FLOORDIV, best->operands[0]->operands[0],
                               dx_spell_constant(workspace, -divisor->constant));
    return best;
}

static dx_spelling *spell_choice(dx_workspace *workspace, const dx_condition *condition,
                                 dx_spelling *a, dx_spelling *b)
{
    dx_spelling *test = dx_spell_condition(workspace, condition);
    return dx_spell(workspace, DX_KIND_SELECT, (dx_spelling *[]){test, a, b}, 3);
}

dx_spelling *dx_spell_selection(dx_workspace *workspace, const dx_atom *atom, int64_t factor,
                                const dx_polynomial *rest)
{
    dx_kind kind = factor > 0 ? DX_KIND_MIN : DX_KIND_MAX;
    dx_spelling *result = NULL, *constant = NULL;

    for (uint32_t i = 0; i < atom->count; i++) {
        dx_spelling *operand = dx_spell_polynomial(
            workspace, dx_polynomial_add(workspace, rest, factor, atom->operands[i]));
        if (!operand || (dx_is_end_constant(operand) && !atom->condition))
            return NULL;
        if (i == 0 && dx_spells_constant(operand) && !atom->condition)
            constant = operand; /* it sorts first, and reads best last */
        else if (!result)
            result = operand;
        else if (!(result = atom->condition
                                ? spell_choice(workspace, atom->condition, result, operand)
                                : dx_spell_extremum(workspace, kind, result, operand)))
            return NULL;
    }
    if (kind == DX_KIND_MAX && atom->count == 2 && !atom->condition && dx_is_constant(rest, 0) &&
        dx_is_constant(dx_polynomial_add(workspace, atom->operands[0], 1, atom->operands[1]), 0)) {
        dx_spelling *inner = dx_spell_polynomial(
            workspace, dx_polynomial_scale(workspace, atom->operands[1], -factor));
        return dx_spell(workspace, DX_KIND_ABS, &inner, 1);
    }
    return constant ? dx_spell_extremum(workspace, kind, result, constant) : result;
}

/* Spells an atom that is no product, minimum or choice. */
static void spell_atom(dx_workspace *workspace, dx_atom *atom)
{
    enum { UNKNOWN_SIZE = 1 << 30 };

    /* An ordinal is no integer of the text's. */
    if (dx_is_float(workspace->cx, atom->node) || dx_kind_has(atom->operation, DX_GIVES_DOUBLE))
        return;
    if (dx_is_float_step(atom->operation)) {
        atom->spelling = dx_spell_float_step(workspace, atom);
    } else if (atom->count == 0) {
        atom->spelling = dx_spell_node(
            workspace, atom->node, dx_is_variable(workspace->cx, atom->node) ? 0 : UNKNOWN_SIZE);
    } else if (atom->kind == DX_ATOM_OPERATION && dx_operators[atom->operation].arity == 1) {
        dx_spelling *operand = dx_spell_polynomial(workspace, atom->operands[0]);
        atom->spelling = dx_spell(workspace, atom->operation, &operand, 1);
    } else if (atom->kind == DX_ATOM_OPERATION) {
        atom->spelling =
            spell_division(workspace, atom->operation, atom->operands[0], atom->operands[1]);
        bool is_extremum = atom->operation == DX_KIND_MIN || atom->operation == DX_KIND_MAX;
        for (int i = 0; i < 2 && is_extremum && atom->spelling; i++)
            if (dx_is_end_constant(atom->spelling->operands[i]))
                atom->spelling = NULL;
    } else {
        atom->spelling = dx_spell_quotient(workspace, atom->operands[0], atom->operands[1]);
    }
}

/* A minimum or choice, times a sign. Each sign has a spelling of its own. */
static dx_spelling *spell_signed_selection(dx_workspace *workspace, dx_atom *atom, int sign)
{
    dx_spelling **spelling = sign > 0 ? &atom->spelling : &atom->negated_spelling;
    bool *is_spelled = sign > 0 ? &atom->is_spelled : &atom->is_negation_spelled;

    if (!*is_spelled) {
        *is_spelled = true;
        *spelling = dx_spell_selection(workspace, atom, sign, dx_polynomial_constant(workspace, 0));
        dx_with_form(*spelling,
                     dx_polynomial_scale(workspace, dx_polynomial_of(workspace, atom), sign));
    }
    return *spelling;
}

/* The smaller spelling of an atom or its negation. A negation changes `*coefficient`. */
static dx_spelling *spell_factor(dx_workspace *workspace, dx_atom *atom, int64_t *coefficient)
{
    if (atom->kind != DX_ATOM_MINIMUM && atom->kind != DX_ATOM_CHOICE) {
        if (!atom->is_spelled && !atom->spelling) {
            atom->is_spelled = true;
            spell_atom(workspace, atom);
            dx_with_form(atom->spelling, dx_polynomial_of(workspace, atom));
        }
        return atom->spelling;
    }
    int sign = *coefficient < 0 ? -1 : 1;
    dx_spelling *same = spell_signed_selection(workspace, atom, sign), *best = same;

    /* None is smaller than one operation. */
    if (!same || same->size > 1)
        best = dx_smaller(same, spell_signed_selection(workspace, atom, -sign));
    if (best != atom->spelling)
        *coefficient = -*coefficient;
    return best;
}

static dx_spelling *spell_term(dx_workspace *workspace, dx_term term)
{
    uint32_t count;
    dx_atom *const *factors = dx_factors(&term.atom, &count);
    dx_spelling *product = NULL;

    for (uint32_t i = 0, next = 0; i < count; i = next) {
        while (next < count && factors[next] == factors[i])
            next++;
        int64_t coefficient = term.coefficient;
        dx_spelling *factor = spell_factor(workspace, factors[i], &coefficient);
        if ((next - i) % 2 == 1) /* an even power has no sign to pass on */
            term.coefficient = coefficient;
        if (next - i == 2 && factor && factor->size == 0)
            factor = dx_spell_binary(workspace, DX_KIND_MUL, factor, factor);
        else if (next - i > 1)
            factor = dx_spell_binary(workspace, DX_KIND_POW, factor,
                                     dx_spell_constant(workspace, next - i));
        product = i == 0 ? factor : dx_spell_binary(workspace, DX_KIND_MUL, product, factor);
    }
    return dx_spell_multiple(workspace, term.coefficient, product);
}

dx_spelling *dx_spell_terms(dx_workspace *workspace, const dx_polynomial *p)
{
    dx_spelling *sum = NULL;

    if (dx_is_lone_atom(p)) {
        int64_t sign = 1;
        sum = spell_factor(workspace, p->terms[0].atom, &sign);
        return sign < 0 ? dx_spell_negation(workspace, sum) : sum;
    }

    /* The terms with a plus come first, so that the others can be subtracted. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < p->count; i++) {
            if ((p->terms[i].coefficient < 0) != (pass == 1))
                continue;
            dx_spelling *term = spell_term(workspace, p->terms[i]);
            sum = sum ? dx_spell_sum(workspace, sum, term) : term;
            if (!sum)
                return NULL;
        }
    }
    return p->constant ? dx_spell_sum(workspace, sum, dx_spell_constant(workspace, p->constant))
                       : sum;
}
