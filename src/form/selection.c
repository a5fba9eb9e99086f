/* The atoms that select one of their operands: minimum and choice. */
#include "form/operations.h"

uint32_t dx_find_only_term(const dx_polynomial *p, dx_atom_kind kind)
{
    uint32_t found = p->count;

    for (uint32_t i = 0; i < p->count; i++) {
        if (p->terms[i].atom->kind != kind)
            continue;
        if (found != p->count)
            return p->count;
        found = i;
    }
    return found;
}

const dx_polynomial *dx_take_operand(dx_workspace *workspace, const dx_polynomial *p,
                                     uint32_t index, uint32_t operand)
{
    dx_term term = p->terms[index];
    return dx_polynomial_add(workspace, dx_without_term(workspace, p, index), term.coefficient,
                             term.atom->operands[operand]);
}

/* The terms that all operands have, with the constant of the one that has the most terms. */
static const dx_polynomial *common_part(dx_workspace *workspace,
                                        const dx_polynomial *const *operands, uint32_t count)
{
    const dx_polynomial *longest = operands[0];

    for (uint32_t i = 1; i < count; i++)
        if (operands[i]->count >= longest->count)
            longest = operands[i];
    dx_polynomial *common = dx_polynomial_new(workspace, longest->constant, longest->count);
    for (uint32_t i = 0; common && i < longest->count; i++) {
        dx_term term = longest->terms[i];
        uint32_t sharers = 0;
        while (sharers < count && dx_coefficient(operands[sharers], term.atom) == term.coefficient)
            sharers++;
        if (sharers == count)
            dx_append_term(common, term.coefficient, term.atom);
    }
    return common;
}

/* The atom of `pattern` on these operands, with their common terms and factor moved outside. */
static const dx_polynomial *make_selection(dx_workspace *workspace, dx_atom_pattern pattern,
                                           const dx_polynomial **operands)
{
    const dx_polynomial *common = common_part(workspace, operands, pattern.count);
    uint64_t factor = 0;

    for (uint32_t i = 0; i < pattern.count; i++) {
        operands[i] = dx_polynomial_add(workspace, operands[i], -1, common);
        if (!operands[i])
            return NULL;
        factor = dx_common_divisor(dx_common_number(operands[i]), factor);
    }
    if (factor == 0 || factor > INT64_MAX)
        factor = 1;
    for (uint32_t i = 0; i < pattern.count && factor > 1; i++)
        operands[i] = dx_divide_exactly(workspace, operands[i],
                                        dx_polynomial_constant(workspace, (int64_t)factor));
    pattern.operands = operands;
    return dx_polynomial_add(workspace, common, (int64_t)factor, dx_compound(workspace, &pattern));
}

/* Writes the polynomials whose minimum is `p`, and returns how many: at most `room`. */
static uint32_t flatten_minimum(dx_workspace *workspace, const dx_polynomial *p,
                                const dx_polynomial **operands, uint32_t room)
{
    uint32_t index = dx_find_only_term(p, DX_ATOM_MINIMUM), count = 0;

    if (index < p->count && p->terms[index].coefficient > 0 && dx_can_afford(workspace)) {
        uint32_t wanted = p->terms[index].atom->count;
        while (count < wanted && wanted <= room &&
               (operands[count] = dx_take_operand(workspace, p, index, count)) != NULL)
            count++;
        if (count == wanted)
            return count;
    }
    operands[0] = p;
    return 1;
}

/* By the terms, from the leading one down, so that adding a constant to both changes nothing. */
static bool comes_before(const dx_workspace *workspace, const dx_polynomial *p,
                         const dx_polynomial *q)
{
    uint32_t i = p->count, j = q->count;

    for (; i > 0 && j > 0; i--, j--) {
        dx_term a = p->terms[i - 1], b = q->terms[j - 1];
        if (a.atom != b.atom)
            return dx_compare_atoms(workspace, a.atom, b.atom) < 0;
        if (a.coefficient != b.coefficient)
            return a.coefficient < b.coefficient;
    }
    return i < j;
}

/* Drops the operands that are never below one from the other side, sorts the rest, and counts. */
static uint32_t keep_least(dx_workspace *workspace, const dx_polynomial **operands, uint32_t middle,
                           uint32_t count)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < middle; i++) {
        for (uint32_t j = middle; j < count && operands[i]; j++) {
            const dx_polynomial *excess =
                dx_polynomial_add(workspace, operands[j], -1, operands[i]);
            if (dx_is_at_least(workspace, 1, excess, 0))
                operands[j] = NULL;
            else if (dx_is_at_least(workspace, -1, excess, 0))
                operands[i] = NULL;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const dx_polynomial *operand = operands[i];
        if (!operand)
            continue;
        uint32_t place = kept++;
        for (; place > 0 && comes_before(workspace, operand, operands[place - 1]); place--)
            operands[place] = operands[place - 1];
        operands[place] = operand;
    }
    return kept;
}

const dx_polynomial *dx_minimum(dx_workspace *workspace, const dx_polynomial *a,
                                const dx_polynomial *b)
{
    const dx_polynomial *operands[DX_MOST_MINIMUM_OPERANDS];

    if (!a || !b)
        return NULL;
    uint32_t middle = flatten_minimum(workspace, a, operands, DX_MOST_MINIMUM_OPERANDS - 1);
    uint32_t count = middle + flatten_minimum(workspace, b, operands + middle,
                                              DX_MOST_MINIMUM_OPERANDS - middle);
    count = keep_least(workspace, operands, middle, count);
    if (count == 1)
        return operands[0];
    return make_selection(workspace, (dx_atom_pattern){.kind = DX_ATOM_MINIMUM, .count = count},
                          operands);
}

const dx_polynomial *dx_maximum(dx_workspace *workspace, const dx_polynomial *a,
                                const dx_polynomial *b)
{
    a = dx_polynomial_negate(workspace, a);
    b = dx_polynomial_negate(workspace, b);
    return dx_polynomial_negate(workspace, dx_minimum(workspace, a, b));
}

/* min(c, d)  =  min(a, b) + c - a    if c - d == a - b. Returns that `c - a`, or NULL. */
static const dx_polynomial *offset_between(dx_workspace *workspace, const dx_atom *from,
                                           const dx_atom *to)
{
    for (uint32_t i = 0; i < 2; i++) {
        const dx_polynomial *offset =
            dx_polynomial_add(workspace, to->operands[i], -1, from->operands[0]);
        if (dx_polynomial_equal(
                offset, dx_polynomial_add(workspace, to->operands[1 - i], -1, from->operands[1])))
            return offset;
    }
    return NULL;
}

static bool is_minimum_of_two(const dx_atom *atom)
{
    return atom->kind == DX_ATOM_MINIMUM && atom->count == 2;
}

const dx_polynomial *dx_pair_extrema(dx_workspace *workspace, const dx_polynomial *p)
{
    for (uint32_t i = 1; i < p->count && p->count <= DX_MOST_TERMS_TO_SPLIT; i++) {
        dx_term term = p->terms[i];
        for (uint32_t j = 0; j < i && is_minimum_of_two(term.atom); j++) {
            dx_atom *other = p->terms[j].atom;
            if (!is_minimum_of_two(other) || other->variables != term.atom->variables ||
                !dx_can_afford(workspace))
                continue;
            const dx_polynomial *same = offset_between(workspace, other, term.atom);
            if (!same)
                continue;
            same = dx_polynomial_add(workspace, same, 1, dx_polynomial_of(workspace, other));
            same = dx_polynomial_add(workspace, dx_without_term(workspace, p, i), term.coefficient,
                                     same);
            return same ? same : p;
        }
    }
    return p;
}

/* (a if c else b)  =  a    if `c` fails only where `zero` is 0, and that divides `a - b`. */
static bool agree_at(dx_workspace *workspace, const dx_polynomial *zero, const dx_polynomial *a,
                     const dx_polynomial *difference)
{
    for (uint32_t i = 0; i < a->count; i++)
        if (a->terms[i].atom->is_partial)
            return false;
    return dx_divide_exactly(workspace, difference, zero) != NULL;
}

/* The `k` for which `difference == k * p`, or 0. */
static int64_t ratio_to(dx_workspace *workspace, const dx_polynomial *difference,
                        const dx_polynomial *p)
{
    if (!p || p->count != difference->count)
        return 0;
    const dx_polynomial *ratio = dx_divide_exactly(workspace, difference, p);
    return ratio && ratio->count == 0 ? ratio->constant : 0;
}

/* A choice that compares its own branches is a minimum, a maximum or one branch. */
static const dx_polynomial *choice_by_comparison(dx_workspace *workspace,
                                                 const dx_condition *condition,
                                                 const dx_polynomial *a, const dx_polynomial *b)
{
    const dx_polynomial *p = condition->polynomial;
    const dx_polynomial *difference = dx_polynomial_add(workspace, a, -1, b);

    if (!difference)
        return NULL;
    int64_t ratio = ratio_to(workspace, difference, p);
    if (condition->kind == DX_CONDITION_ZERO)
        return ratio || agree_at(workspace, p, b, difference) ? b : NULL;
    const dx_polynomial *above = dx_polynomial_offset(workspace, p, 1);
    if (ratio == 0)
        ratio = ratio_to(workspace, difference, above);
    if (ratio != 0)
        return ratio > 0 ? dx_maximum(workspace, a, b) : dx_minimum(workspace, a, b);
    if (agree_at(workspace, above, a, difference) && dx_is_at_least(workspace, 1, p, -1))
        return a;
    if (agree_at(workspace, p, b, difference) && dx_is_at_least(workspace, -1, p, 0))
        return b;
    /* Where `p` is -1 or 0, `p + 1` is the condition as a number. */
    if (difference->count == 0 && dx_is_at_least(workspace, 1, p, -1) &&
        dx_is_at_least(workspace, -1, p, 0))
        return dx_polynomial_add(workspace, b, difference->constant, above);
    return NULL;
}

/* Of a condition and its negation, exactly one is positive. */
static bool is_positive_condition(const dx_condition *condition)
{
    if (condition->kind == DX_CONDITION_NONNEGATIVE)
        return dx_leading_term(condition->polynomial).coefficient > 0;
    return condition->kind == DX_CONDITION_TRUE || condition->kind == DX_CONDITION_ZERO ||
           condition->kind == DX_CONDITION_ALL;
}

const dx_polynomial *dx_choice(dx_workspace *workspace, const dx_condition *condition,
                               const dx_polynomial *a, const dx_polynomial *b)
{
    if (!condition || !a || !b)
        return NULL;
    bool is_positive = is_positive_condition(condition);
    const dx_polynomial *operands[] = {is_positive ? a : b, is_positive ? b : a};

    condition = is_positive ? condition : dx_negate(workspace, condition);
    if (!condition)
        return NULL;
    if (condition->kind == DX_CONDITION_TRUE || dx_polynomial_equal(a, b))
        return operands[0];
    const dx_polynomial *result =
        condition->polynomial ? choice_by_comparison(workspace, condition, operands[0], operands[1])
                              : NULL;
    if (result)
        return result;
    return make_selection(
        workspace, (dx_atom_pattern){.kind = DX_ATOM_CHOICE, .condition = condition, .count = 2},
        operands);
}
