/* Assumptions in a workspace: the scope's facts, and the condition of a branch. */
#include "form/operations.h"

static void note_news_for_doubles(dx_workspace *workspace, const dx_atom *atom)
{
    if ((atom->variables & workspace->variables_of_doubles) &&
        atom->depth <= workspace->deepest_double)
        workspace->double_epoch++;
}

static void restrict_atom(dx_workspace *workspace, dx_atom *atom, dx_interval range)
{
    range = dx_interval_meet(range, atom->assumed);
    if (dx_interval_is_empty(range) ||
        (range.low == atom->assumed.low && range.high == atom->assumed.high) ||
        !DX_PUSH(&workspace->arena, &workspace->restrictions,
                 (dx_restriction){atom, atom->assumed}))
        return;
    atom->assumed = range;
    note_news_for_doubles(workspace, atom);
}

/* A positive product of sizes has no factor of 0, and none above the product. */
static void restrict_factors(dx_workspace *workspace, const dx_atom *product, dx_interval range)
{
    int64_t least = 1;

    for (uint32_t i = 0; i < product->count; i++) {
        int64_t low = dx_atom_range(workspace, product->factors[i]).low;
        if (low < 0 || !dx_checked_mul(least, range.low > 0 ? dx_greater(low, 1) : low, &least))
            return;
    }
    for (uint32_t i = 0; i < product->count && least > 0; i++) {
        int64_t low = dx_greater(dx_atom_range(workspace, product->factors[i]).low, 1);
        bool has_high = range.high != INT64_MAX && least % low == 0;
        restrict_atom(workspace, product->factors[i],
                      (dx_interval){1, has_high ? range.high / (least / low) : INT64_MAX});
    }
}

/* Bounds each atom of a comparison by the ranges of the others. */
static void narrow_atoms(dx_workspace *workspace, const dx_polynomial *p, dx_interval range)
{
    for (uint32_t i = 0; p->count <= DX_MOST_TERMS_TO_NARROW && i < p->count; i++) {
        dx_term term = p->terms[i];
        const dx_polynomial *others = dx_without_term(workspace, p, i);
        if (!others)
            return;
        dx_interval own = dx_interval_scale(dx_rough_range(workspace, others), -1);
        own = dx_interval_unscale(dx_interval_add(range, own), term.coefficient);
        restrict_atom(workspace, term.atom, own);
        if (term.atom->kind == DX_ATOM_PRODUCT)
            restrict_factors(workspace, term.atom, own);
    }
}

const dx_polynomial *dx_equality_in(dx_workspace *workspace, const dx_condition *condition)
{
    bool is_equality = condition->kind == DX_CONDITION_ZERO ||
                       (condition->kind == DX_CONDITION_NONNEGATIVE &&
                        dx_is_at_least(workspace, -1, condition->polynomial, 0));
    return is_equality ? condition->polynomial : NULL;
}

static void add_assumption(dx_workspace *workspace, const dx_condition *condition);

/* min(a, b) >= c gives a >= c and b >= c. */
static void assume_of_operands(dx_workspace *workspace, const dx_polynomial *p)
{
    uint32_t index = p ? dx_find_only_term(p, DX_ATOM_MINIMUM) : 0;

    if (!p || index == p->count || p->terms[index].coefficient < 0)
        return;
    workspace->nesting++;
    for (uint32_t i = 0; i < p->terms[index].atom->count && dx_can_afford(workspace); i++) {
        const dx_polynomial *operand = dx_take_operand(workspace, p, index, i);
        add_assumption(workspace, dx_compare(workspace, DX_CONDITION_NONNEGATIVE, operand));
    }
    workspace->nesting--;
}

static void add_assumption(dx_workspace *workspace, const dx_condition *condition)
{
    if (!condition || condition->kind == DX_CONDITION_TRUE)
        return;
    if (condition->kind == DX_CONDITION_ALL) {
        for (uint32_t i = 0; i < condition->count && dx_can_afford(workspace); i++)
            add_assumption(workspace, condition->operands[i]);
        return;
    }
    const dx_polynomial *p = condition->polynomial,
                        *equality = dx_equality_in(workspace, condition);
    if (p && condition->kind != DX_CONDITION_NONZERO) {
        /* These come first: once the fact is known, they would seem to follow from it. */
        assume_of_operands(workspace, p);
        if (equality)
            assume_of_operands(workspace, dx_polynomial_negate(workspace, p));
        narrow_atoms(workspace, p, equality ? dx_interval_of(0) : DX_ANY_SIZE);
        for (uint32_t i = 0; i < p->count && p->count > 1; i++) {
            p->terms[i].atom->is_in_fact = true;
            note_news_for_doubles(workspace, p->terms[i].atom);
        }
    }
    if (equality)
        (void)DX_PUSH(&workspace->arena, &workspace->equalities, equality);
    (void)DX_PUSH(&workspace->arena, &workspace->facts, condition);
    workspace->epoch++;
}

dx_assumptions dx_suppose(dx_workspace *workspace, const dx_condition *condition)
{
    dx_assumptions earlier = {workspace->facts.count, workspace->equalities.count,
                              workspace->restrictions.count};

    add_assumption(workspace, condition);
    return earlier;
}

void dx_retract(dx_workspace *workspace, dx_assumptions earlier)
{
    while (workspace->restrictions.count > earlier.restrictions) {
        dx_restriction restriction = workspace->restrictions.items[--workspace->restrictions.count];
        restriction.atom->assumed = restriction.before;
    }
    workspace->facts.count = earlier.facts;
    workspace->equalities.count = earlier.equalities;
    workspace->epoch++;
    workspace->double_epoch++;
}

void dx_finish_opening(dx_workspace *workspace)
{
    workspace->is_opening = false;
    workspace->epoch++;
    for (uint32_t i = 0; i < workspace->atoms.count && workspace->deepest_double > 0; i++)
        if (workspace->atoms.items[i]->is_in_fact)
            note_news_for_doubles(workspace, workspace->atoms.items[i]);
}

const dx_polynomial *dx_apply_equalities(dx_workspace *workspace, const dx_polynomial *p)
{
    bool has_changed = p && workspace->equalities.count > 0;

    for (int round = 0; has_changed && round < DX_MOST_REWRITING_ROUNDS; round++) {
        has_changed = false;
        for (uint32_t i = 0; i < workspace->equalities.count && dx_can_afford(workspace); i++) {
            const dx_polynomial *equality = workspace->equalities.items[i], *rest;
            if (dx_leading_term(equality).atom->variables & ~dx_polynomial_variables(p))
                continue;
            if (dx_long_divide(workspace, p, equality, &rest) && rest != p) {
                p = rest;
                has_changed = true;
            }
        }
    }
    return p;
}
