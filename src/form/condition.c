/* Interning conditions, and their logic. */
#include "form/operations.h"

static bool is_same_condition(const dx_condition *a, const dx_condition *b)
{
    if (a->kind != b->kind || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return !a->polynomial || dx_polynomial_equal(a->polynomial, b->polynomial);
}

static void describe_condition(dx_condition *condition)
{
    const dx_polynomial *p = condition->polynomial;

    condition->hash = dx_mix(condition->kind, p ? dx_polynomial_hash(p) : 1);
    for (uint32_t i = 0; p && i < p->count; i++) {
        condition->variables |= p->terms[i].atom->variables;
        condition->is_partial |= p->terms[i].atom->is_partial;
        condition->mixes_floats |= p->terms[i].atom->mixes_floats;
        condition->depth = p->terms[i].atom->depth;
    }
    for (uint32_t i = 0; i < condition->count; i++) {
        const dx_condition *operand = condition->operands[i];
        condition->hash = dx_mix(condition->hash, operand->hash);
        condition->variables |= operand->variables;
        condition->is_partial |= operand->is_partial;
        condition->mixes_floats |= operand->mixes_floats;
        if (operand->depth >= condition->depth)
            condition->depth = operand->depth + 1;
    }
}

static const dx_condition *intern_condition(dx_workspace *workspace, dx_condition *pattern)
{
    describe_condition(pattern);
    uint32_t key = dx_hash_key(pattern->hash), *place;
    while (dx_holds_index(place = dx_next_place(workspace, &workspace->condition_of_hash, &key)))
        if (is_same_condition(workspace->conditions.items[dx_index_at(place)], pattern))
            return workspace->conditions.items[dx_index_at(place)];

    size_t operands_size = pattern->count * sizeof(void *);
    dx_condition *condition = dx_allocate(&workspace->arena, sizeof *condition + operands_size);
    if (!place || !condition)
        return NULL;
    *condition = *pattern;
    condition->index = workspace->conditions.count;
    if (pattern->operands)
        condition->operands = memcpy(condition + 1, pattern->operands, operands_size);
    workspace->steps += 4 + pattern->count;
    if (!DX_PUSH(&workspace->arena, &workspace->conditions, condition))
        return NULL;
    dx_put_index(place, condition->index);
    return condition;
}

const dx_condition *dx_truth_form(dx_workspace *workspace, bool value)
{
    return intern_condition(
        workspace, &(dx_condition){.kind = value ? DX_CONDITION_TRUE : DX_CONDITION_FALSE});
}

const dx_condition *dx_raw_comparison(dx_workspace *workspace, dx_condition_kind kind,
                                      const dx_polynomial *p)
{
    return p ? intern_condition(workspace, &(dx_condition){.kind = kind, .polynomial = p}) : NULL;
}

static dx_condition_kind dual_junction(dx_condition_kind kind)
{
    return kind == DX_CONDITION_ALL ? DX_CONDITION_ANY : DX_CONDITION_ALL;
}

static const dx_condition *make_negation(dx_workspace *workspace, const dx_condition *condition)
{
    const dx_polynomial *p = condition->polynomial;

    if (dx_is_truth(condition))
        return dx_truth_form(workspace, condition->kind == DX_CONDITION_FALSE);
    if (condition->kind == DX_CONDITION_NONNEGATIVE) {
        /* In two steps, because `-1 - constant` always fits and `-constant` does not. */
        dx_polynomial *opposite = dx_polynomial_new(workspace, -1 - p->constant, p->count);
        for (uint32_t i = 0; opposite && i < p->count; i++)
            dx_append_term(opposite, -p->terms[i].coefficient, p->terms[i].atom);
        return dx_raw_comparison(workspace, DX_CONDITION_NONNEGATIVE, opposite);
    }
    if (p)
        return dx_raw_comparison(
            workspace,
            condition->kind == DX_CONDITION_ZERO ? DX_CONDITION_NONZERO : DX_CONDITION_ZERO, p);

    const dx_condition **operands =
        DX_NEW(&workspace->arena, const dx_condition *, condition->count);
    for (uint32_t i = 0; i < condition->count; i++)
        if (!operands || !(operands[i] = dx_negate(workspace, condition->operands[i])))
            return NULL;
    return intern_condition(workspace, &(dx_condition){.kind = dual_junction(condition->kind),
                                                       .operands = operands,
                                                       .count = condition->count});
}

const dx_condition *dx_negate(dx_workspace *workspace, const dx_condition *condition)
{
    if (!condition || condition->negation)
        return condition ? condition->negation : NULL;
    const dx_condition *negation = make_negation(workspace, condition);
    if (negation) {
        workspace->conditions.items[condition->index]->negation = negation;
        workspace->conditions.items[negation->index]->negation = condition;
    }
    return negation;
}

/* If `b` is `sign * a + *offset`, for comparisons, returns the sign; otherwise 0. */
static int relate_comparisons(const dx_condition *a, const dx_condition *b, int64_t *offset)
{
    if (!a->polynomial || !b->polynomial || a->variables != b->variables)
        return 0;
    int sign = dx_compare_terms(a->polynomial, b->polynomial);
    int64_t from = a->polynomial->constant, to = b->polynomial->constant;
    return (sign > 0 ? dx_checked_sub(to, from, offset) : dx_checked_add(to, from, offset)) ? sign
                                                                                            : 0;
}

static bool has_operand(const dx_condition *junction, const dx_condition *operand)
{
    for (uint32_t i = 0; i < junction->count; i++)
        if (junction->operands[i] == operand)
            return true;
    return false;
}

/* Whether `a` plainly implies `b`: they compare the same terms, or one is part of the other. */
static bool plainly_implies(const dx_condition *a, const dx_condition *b)
{
    int64_t offset;

    if (!a || !b)
        return false;
    if (a == b || (a->kind == DX_CONDITION_ALL && has_operand(a, b)) ||
        (b->kind == DX_CONDITION_ANY && has_operand(b, a)))
        return true;
    int sign = relate_comparisons(a, b, &offset);
    if (sign == 0 || a->kind == DX_CONDITION_NONZERO)
        return false;
    if (a->kind == DX_CONDITION_ZERO)
        return b->kind == DX_CONDITION_NONNEGATIVE
                   ? offset >= 0
                   : (offset == 0) == (b->kind == DX_CONDITION_ZERO);
    if (b->kind == DX_CONDITION_NONNEGATIVE)
        return sign > 0 && offset >= 0;
    return b->kind == DX_CONDITION_NONZERO && (sign > 0 ? offset > 0 : offset < 0);
}

const dx_condition *dx_match_facts(dx_workspace *workspace, const dx_condition *condition)
{
    for (uint32_t i = 0; condition && i < workspace->facts.count; i++) {
        const dx_condition *fact = workspace->facts.items[i];
        if (!(fact->variables & condition->variables))
            continue;
        if (plainly_implies(fact, condition))
            return dx_truth_form(workspace, true);
        if (plainly_implies(fact, dx_negate(workspace, condition)))
            return dx_truth_form(workspace, false);
    }
    return condition;
}

/* One condition for `a and b`, or NULL. */
static const dx_condition *merge_conjuncts(dx_workspace *workspace, const dx_condition *a,
                                           const dx_condition *b)
{
    int64_t offset;

    if (!(a->variables & b->variables))
        return NULL;
    if (plainly_implies(a, b))
        return a;
    if (plainly_implies(b, a))
        return b;
    int sign = relate_comparisons(a, b, &offset);
    if (sign == 0 && a->polynomial && b->polynomial)
        return NULL;
    if (plainly_implies(a, dx_negate(workspace, b)))
        return dx_truth_form(workspace, false);
    if (sign == 0 || offset != 0)
        return NULL;

    /* Both are on the same value: `p >= 0` with `p <= 0`, or with `p != 0`. */
    const dx_polynomial *p = (a->kind == DX_CONDITION_NONNEGATIVE ? a : b)->polynomial;
    if (a->kind != b->kind)
        return dx_raw_comparison(workspace, DX_CONDITION_NONNEGATIVE,
                                 dx_polynomial_offset(workspace, p, -1));
    if (a->kind != DX_CONDITION_NONNEGATIVE)
        return a;
    return dx_raw_comparison(workspace, DX_CONDITION_ZERO,
                             dx_leading_term(p).coefficient > 0 ? p : b->polynomial);
}

/* The conjuncts of `*condition`, which is its own only one if there is no room for them. */
static const dx_condition *const *conjuncts_of(const dx_condition *const *condition, uint32_t room,
                                               uint32_t *count)
{
    bool is_flat = (*condition)->kind == DX_CONDITION_ALL && (*condition)->count <= room;
    *count = is_flat ? (*condition)->count : 1;
    return is_flat ? (*condition)->operands : condition;
}

static const dx_condition *conjoin(dx_workspace *workspace, const dx_condition *a,
                                   const dx_condition *b)
{
    const dx_condition *all[DX_MOST_JOINED];
    uint32_t count, added_count, room = dx_can_afford(workspace) ? DX_MOST_JOINED : 4;
    const dx_condition *const *first = conjuncts_of(&a, room - 1, &count);
    const dx_condition *const *added = conjuncts_of(&b, room - count, &added_count);

    memcpy(all, first, count * sizeof(void *));
    for (uint32_t j = 0; j < added_count; j++) {
        const dx_condition *conjunct = added[j];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            const dx_condition *merged = merge_conjuncts(workspace, all[i], conjunct);
            if (merged && merged->kind == DX_CONDITION_FALSE)
                return merged;
            if (merged)
                conjunct = merged;
            else
                all[kept++] = all[i];
        }
        all[kept] = conjunct;
        count = kept + 1;
    }
    if (count == 1)
        return all[0];
    return intern_condition(
        workspace, &(dx_condition){.kind = DX_CONDITION_ALL, .operands = all, .count = count});
}

const dx_condition *dx_join(dx_workspace *workspace, dx_condition_kind kind, const dx_condition *a,
                            const dx_condition *b)
{
    dx_condition_kind neutral = kind == DX_CONDITION_ALL ? DX_CONDITION_TRUE : DX_CONDITION_FALSE;

    if (!a || !b)
        return NULL;
    if (dx_is_truth(a))
        return a->kind == neutral ? b : a;
    if (dx_is_truth(b))
        return b->kind == neutral ? a : b;
    if (kind == DX_CONDITION_ALL)
        return conjoin(workspace, a, b);
    a = dx_negate(workspace, a);
    b = dx_negate(workspace, b);
    return a && b ? dx_negate(workspace, conjoin(workspace, a, b)) : NULL;
}
