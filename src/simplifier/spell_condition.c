/* Spelling conditions. */
#include "simplifier/spell.h"

/* `left KIND right + offset`, where a `right` of NULL is 0. */
typedef struct comparison_sides {
    dx_kind kind; /* GE, LE, EQ or NE */
    dx_spelling *left, *right;
    int64_t offset;
} comparison_sides;

static dx_kind mirrored_comparison(dx_kind kind)
{
    return kind == DX_KIND_GE ? DX_KIND_LE : kind == DX_KIND_LE ? DX_KIND_GE : kind;
}

/* Moves the left side's outermost sign or constant to the right, if it has one. */
static bool peel_left_side(comparison_sides *sides)
{
    dx_spelling *left = sides->left, *a = left->operands[0], *b = left->operands[1];
    bool is_difference = left->kind == DX_KIND_SUB;
    int64_t offset;

    if (left->kind == DX_KIND_NEG || (is_difference && dx_spells_constant(a))) {
        if (!dx_checked_sub(is_difference ? a->value : 0, sides->offset, &offset))
            return false;
        sides->kind = mirrored_comparison(sides->kind);
        sides->left = is_difference ? b : a;
    } else if ((is_difference || left->kind == DX_KIND_ADD) && dx_spells_constant(b)) {
        if (!(is_difference ? dx_checked_add(sides->offset, b->value, &offset)
                            : dx_checked_sub(sides->offset, b->value, &offset)))
            return false;
        sides->left = a;
    } else {
        return false;
    }
    sides->offset = offset;
    return true;
}

static dx_spelling *spell_sides(dx_workspace *workspace, comparison_sides sides)
{
    /* Between two sides, a strict comparison takes an offset of one for free. */
    if (sides.right && sides.offset == (sides.kind == DX_KIND_GE ? 1 : -1) &&
        (sides.kind == DX_KIND_GE || sides.kind == DX_KIND_LE)) {
        sides.kind = sides.kind == DX_KIND_GE ? DX_KIND_GT : DX_KIND_LT;
        sides.offset = 0;
    }
    dx_spelling *right = sides.right;
    /* `a - b == INT64_MAX` has a value for any sizes, and `a == b + INT64_MAX` for almost none. */
    if (right && dx_magnitude(sides.offset) > INT64_MAX / 2)
        return NULL;
    if (!right || sides.offset != 0) {
        dx_spelling *offset = dx_spell_constant(workspace, sides.offset);
        right = right ? dx_spell_sum(workspace, right, offset) : offset;
    }
    if (dx_is_end_constant(right))
        return NULL;
    return dx_spell_binary(workspace, sides.kind, sides.left, right);
}

/* At an end of its range, an inequality is an equality: x % m <= 0  is  x % m == 0, and
 * x % m >= 1  is  x % m != 0. `p` is not negative just where the sides hold. */
static void equate_remainder(dx_workspace *workspace, comparison_sides *sides,
                             const dx_polynomial *p)
{
    int64_t outward = sides->kind == DX_KIND_GE ? -1 : 1;

    if (dx_is_at_least(workspace, -1, p, 0))
        sides->kind = DX_KIND_EQ;
    else if (dx_is_at_least(workspace, 1, p, -1) &&
             dx_checked_add(sides->offset, outward, &sides->offset))
        sides->kind = DX_KIND_NE;
}

/* (c + x) % m == r  is  x % m == (r - c) % m, and likewise for c - x and -x.
 * x % 2 == 1  is  x % 2 != 0. */
static void peel_remainder(dx_workspace *workspace, comparison_sides *sides)
{
    dx_spelling *modulus = sides->left->operands[1];
    comparison_sides inner = {sides->kind, sides->left->operands[0], NULL, sides->offset};

    if (!dx_spells_constant(modulus) || sides->offset < 0 || sides->offset >= modulus->value)
        return;
    for (int peels = 0; peels < DX_MOST_PEELS && peel_left_side(&inner);)
        peels++;
    /* x // -c  =  -ceildiv(x, c) */
    dx_spelling *const *operands = inner.left->operands;
    if (inner.left->kind == DX_KIND_FLOORDIV && dx_spells_constant(operands[1]) &&
        operands[1]->value < 0 && !dx_is_end_constant(operands[1])) {
        inner.left = dx_spell_binary(workspace, DX_KIND_CEILDIV, operands[0],
                                     dx_spell_constant(workspace, -operands[1]->value));
        inner.offset = -dx_floor_remainder(inner.offset, modulus->value);
    }
    sides->left = dx_spell_binary(workspace, DX_KIND_MOD, inner.left, modulus);
    sides->offset = dx_floor_remainder(inner.offset, modulus->value);
    if (modulus->value == 2 && sides->offset == 1) {
        sides->kind = sides->kind == DX_KIND_EQ ? DX_KIND_NE : DX_KIND_EQ;
        sides->offset = 0;
    }
}

/* `sign * terms KIND sign * -constant` */
static dx_spelling *spell_oriented(dx_workspace *workspace, dx_kind kind, const dx_polynomial *p,
                                   int sign)
{
    const dx_polynomial *terms =
        dx_polynomial_scale(workspace, dx_with_constant(workspace, p, 0), sign);
    comparison_sides sides = {sign < 0 ? mirrored_comparison(kind) : kind,
                              dx_spell_polynomial(workspace, terms), NULL, 0};

    if (!sides.left || !dx_checked_mul(p->constant, -sign, &sides.offset))
        return NULL;
    for (int peels = 0; peels < DX_MOST_PEELS && peel_left_side(&sides);)
        peels++;
    if (sides.left->kind == DX_KIND_MOD) {
        if (kind == DX_KIND_GE)
            equate_remainder(workspace, &sides, p);
        if (sides.kind == DX_KIND_EQ || sides.kind == DX_KIND_NE)
            peel_remainder(workspace, &sides);
        return spell_sides(workspace, sides);
    }
    dx_spelling *best = spell_sides(workspace, sides);
    if (sides.left->kind != DX_KIND_SUB)
        return best;
    sides.right = sides.left->operands[1];
    sides.left = sides.left->operands[0];
    return dx_smaller(best, spell_sides(workspace, sides));
}

static dx_spelling *spell_comparison(dx_workspace *workspace, const dx_condition *condition)
{
    const dx_polynomial *p = condition->polynomial;
    dx_atom *atom = p->terms[0].atom;
    dx_kind kind = condition->kind == DX_CONDITION_ZERO      ? DX_KIND_EQ
                   : condition->kind == DX_CONDITION_NONZERO ? DX_KIND_NE
                                                             : DX_KIND_GE;

    /* An opaque condition is only ever compared with 0. */
    if (atom->node && dx_node_type(workspace->cx, atom->node) == DX_TYPE_CONDITION) {
        dx_spelling *test = dx_spell_terms(workspace, p);
        return kind == DX_KIND_NE ? test : dx_spell(workspace, DX_KIND_NOT, &test, 1);
    }
    int sign = p->terms[0].coefficient < 0 ? -1 : 1;
    dx_spelling *best = spell_oriented(workspace, kind, p, sign);
    /* Of two that are as short, `a * b <= 8` reads better than `a * -b >= -8`. */
    if (best && best->operands[1]->value < 0)
        return dx_smaller(spell_oriented(workspace, kind, p, -sign), best);
    if (best && best->size <= p->count)
        return best;
    return dx_smaller(best, spell_oriented(workspace, kind, p, -sign));
}

dx_spelling *dx_spell_condition(dx_workspace *workspace, const dx_condition *condition)
{
    if (!condition || condition->is_spelled)
        return condition ? condition->spelling : NULL;

    dx_condition *own = workspace->conditions.items[condition->index];
    own->is_spelled = true;
    if (dx_is_truth(condition))
        own->spelling =
            dx_spell_literal(workspace, DX_KIND_BOOLEAN, condition->kind == DX_CONDITION_TRUE);
    else if (condition->polynomial)
        own->spelling = spell_comparison(workspace, condition);
    dx_kind kind = condition->kind == DX_CONDITION_ALL ? DX_KIND_AND : DX_KIND_OR;
    dx_spelling *joined = NULL;
    for (uint32_t i = 0; i < condition->count; i++) {
        dx_spelling *operand = dx_spell_condition(workspace, condition->operands[i]);
        joined = i == 0 ? operand : dx_spell_binary(workspace, kind, joined, operand);
    }
    if (joined)
        own->spelling = joined;
    return own->spelling;
}

static bool is_equation(const dx_spelling *spelling)
{
    return spelling->kind == DX_KIND_EQ || spelling->kind == DX_KIND_NE;
}

dx_spelling *dx_better_condition(dx_spelling *written, dx_spelling *found)
{
    bool equates_remainder = found && is_equation(found) && found->operands[0]->kind == DX_KIND_MOD;

    return equates_remainder && !is_equation(written) ? dx_smaller(found, written)
                                                      : dx_smaller(written, found);
}
