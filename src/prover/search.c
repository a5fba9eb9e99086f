#include "prover/search.h"

#include "scope/lower.h"

enum { LAST_SUPPORT_BIT = 63 }; /* all deeper cases share it */

/* Where a case is in the tree of cases. */
typedef struct case_depth {
    uint32_t cases, product_splits;
} case_depth;

typedef struct search_mark {
    uint32_t rows, claims, active, split_sums;
} search_mark;

static dx_verdict explore_case(dx_search *search, case_depth depth);

void dx_search_open(dx_search *search, dx_workspace *workspace, uint64_t budget, bool frees_floats)
{
    *search = (dx_search){.workspace = workspace, .frees_floats = frees_floats, .stamps = {1, 1}};
    workspace->allowance += DX_SEARCH_ALLOWANCE;
    search->solver.memory = &workspace->cx->memory;
    search->solver.cx = workspace->cx;
    search->solver.steps = budget < INT64_MAX ? (int64_t)budget : INT64_MAX;
    /* A call may be long through many searches, each too short to ask. */
    if (dx_must_stop(workspace->cx))
        search->solver.steps = -1;
    for (uint32_t i = 0; i < workspace->facts.count; i++)
        dx_add_premise(search, workspace->facts.items[i]);
    if (dx_meet_atoms(search))
        dx_relate_inputs(search);
}

void dx_add_premise(dx_search *search, const dx_condition *condition)
{
    if (condition && condition->kind != DX_CONDITION_TRUE)
        (void)DX_PUSH(&search->workspace->arena, &search->premises, condition);
}

bool dx_assume_value(dx_search *search, dx_id lowered)
{
    dx_context *cx = search->workspace->cx;

    if (!dx_node_has(cx, lowered, DX_HAS_PARTIAL))
        return true;
    const dx_condition *form = dx_normal_condition(search->workspace, dx_has_value(cx, lowered));
    dx_add_premise(search, form);
    return form && form->kind != DX_CONDITION_FALSE;
}

static search_mark mark_search(const dx_search *search)
{
    return (search_mark){search->rows.count, search->claims.count, search->active.count,
                         search->split_sums.count};
}

static void cut_back_search(dx_search *search, search_mark mark)
{
    search->rows.count = search->sources.count = mark.rows;
    search->claims.count = mark.claims;
    search->split_sums.count = mark.split_sums;
    while (search->active.count > mark.active)
        search->states[search->active.items[--search->active.count]->index].is_active = false;
}

static bool needs_cases(const dx_condition *condition)
{
    return condition->kind == DX_CONDITION_ANY || condition->kind == DX_CONDITION_NONZERO;
}

static const dx_condition *case_of(dx_search *search, const dx_condition *split, uint32_t index)
{
    int sign = index == 0 ? 1 : -1;

    return split->kind == DX_CONDITION_ANY ? split->operands[index]
                                           : dx_plain_bound(search, split->polynomial, sign, sign);
}

/* Backjumping: if a case is refuted without using its own condition, so are the others. */
static dx_verdict explore_cases(dx_search *search, dx_claim split, case_depth depth)
{
    uint32_t count = split.condition->kind == DX_CONDITION_ANY ? split.condition->count : 2;
    dx_support own =
        UINT64_C(1) << (depth.cases < LAST_SUPPORT_BIT ? depth.cases : LAST_SUPPORT_BIT);
    dx_support conflict = split.support;
    dx_verdict verdict = DX_IMPOSSIBLE;

    if (++depth.cases > DX_DEEPEST_CASE)
        return DX_UNDECIDED;
    for (uint32_t i = 0; i < count; i++) {
        search_mark mark = mark_search(search);
        const dx_condition *condition = case_of(search, split.condition, i);
        dx_take_as_true(search, condition, own);
        dx_verdict found = condition ? explore_case(search, depth) : DX_UNDECIDED;
        cut_back_search(search, mark);
        if (found == DX_POSSIBLE || (found == DX_IMPOSSIBLE && !(search->solver.conflict & own)))
            return found;
        if (found == DX_UNDECIDED && (!search->wants_point || search->solver.steps < 0))
            return found;
        verdict = found == DX_UNDECIDED ? found : verdict;
        conflict |= search->solver.conflict;
    }
    search->solver.conflict = depth.cases - 1 > LAST_SUPPORT_BIT ? conflict : conflict & ~own;
    return verdict;
}

static dx_verdict split_claim(dx_search *search, uint32_t index, case_depth depth)
{
    search->claims.items[index].is_split = true;
    dx_verdict verdict = explore_cases(search, search->claims.items[index], depth);
    search->claims.items[index].is_split = false;
    return verdict;
}

static dx_verdict split_product(dx_search *search, case_depth depth)
{
    dx_atom *atom = NULL;

    if (++depth.product_splits > DX_DEEPEST_PRODUCT_SPLIT ||
        !dx_spend(&search->solver, DX_PRODUCT_SPLIT_STEPS))
        return DX_UNDECIDED;
    dx_claim split = dx_choose_power_split(search);
    if (!split.condition)
        split = dx_choose_residue_split(search);
    if (!split.condition)
        split = dx_choose_product_split(search, &atom);
    if (!split.condition)
        return DX_UNDECIDED;
    if (atom)
        search->states[atom->index].splits++;
    dx_verdict verdict = explore_cases(search, split, depth);
    if (atom)
        search->states[atom->index].splits--;
    return verdict;
}

/* Takes the broken claims that need no cases as true. Of the others, `*split` gets the first
 * with the fewest cases. */
static void mend_claims(dx_search *search, uint32_t *split)
{
    uint32_t count = search->claims.count, fewest = UINT32_MAX, rows = search->rows.count;

    for (uint32_t i = 0; i < count; i++) {
        dx_claim claim = search->claims.items[i];
        uint32_t cases = claim.condition->count > 2 ? claim.condition->count : 2;
        bool is_wanted =
            !needs_cases(claim.condition) || (cases < fewest && rows == search->rows.count);
        if (claim.is_split || !is_wanted || dx_is_true_in(search, DX_IN_MODEL, claim.condition))
            continue;
        if (needs_cases(claim.condition)) {
            fewest = cases;
            *split = i;
        } else {
            dx_take_as_true(search, claim.condition, claim.support);
        }
    }
}

/* Adds a relation that the model breaks, if it is known to hold. */
static void mend_relation(dx_search *search, dx_relation relation)
{
    const dx_polynomial *p = relation.polynomial;
    dx_support support = 0;
    int64_t value;

    for (uint32_t i = 0; i < p->count; i++) {
        const dx_atom_state *state = &search->states[p->terms[i].atom->index];
        if (!state->is_active)
            return;
        support |= state->support;
    }
    if (dx_value_in(search, DX_IN_MODEL, p, &value) &&
        (value < relation.range.low || value > relation.range.high))
        dx_add_row(search, p, relation.range, support, false);
}

static bool probe_once(dx_search *search)
{
    if (search->has_probed)
        return false;
    search->has_probed = true;
    return dx_probe_points(search) || dx_probe_lines(search);
}

static dx_verdict explore_case(dx_search *search, case_depth depth)
{
    for (int round = 0;;) {
        if (dx_failed(search->workspace->cx))
            return DX_UNDECIDED;
        dx_verdict verdict = dx_solve(&search->solver, search->rows.items, search->rows.count);
        if (verdict != DX_POSSIBLE)
            return verdict;
        dx_adopt_model(search);
        if (dx_is_solution(search))
            return DX_POSSIBLE;

        uint32_t rows = search->rows.count, split = UINT32_MAX;
        for (uint32_t i = 0; i < search->workspace->relations.count && dx_meet_atoms(search); i++)
            mend_relation(search, search->workspace->relations.items[i]);
        mend_claims(search, &split);
        if (search->rows.count > rows)
            continue;
        if (split != UINT32_MAX)
            return split_claim(search, split, depth);

        if (round > 0 && probe_once(search))
            return DX_POSSIBLE;
        bool is_mended = dx_find_bounds(search);
        is_mended |= dx_add_order_lemmas(search);
        if (round++ == DX_LEMMA_ROUNDS || !(dx_add_product_lemmas(search) || is_mended))
            return probe_once(search) ? DX_POSSIBLE : split_product(search, depth);
    }
}

static bool is_linear_in_variables(const dx_polynomial *p)
{
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom->kind != DX_ATOM_VARIABLE)
            return false;
    return true;
}

/* A linear premise becomes a row at once. Any other waits until a model violates it. */
static void enter_premise(dx_search *search, const dx_condition *premise)
{
    if (premise->kind == DX_CONDITION_ALL) {
        for (uint32_t i = 0; i < premise->count && dx_spend(&search->solver, 1); i++)
            enter_premise(search, premise->operands[i]);
    } else if (premise->polynomial && is_linear_in_variables(premise->polynomial)) {
        dx_take_as_true(search, premise, 0);
    } else {
        dx_put_off(search, premise, 0);
    }
}

dx_verdict dx_search_for(dx_search *search, const dx_condition *goal)
{
    if (!goal || !dx_meet_atoms(search))
        return DX_UNDECIDED;
    search->goal = goal;
    search->has_probed = false;
    dx_adopt_model(search);
    if (dx_is_solution(search))
        return DX_POSSIBLE;

    dx_take_as_true(search, goal, 0);
    for (uint32_t i = 0; i < search->premises.count; i++)
        enter_premise(search, search->premises.items[i]);
    int64_t for_probes =
        search->wants_point ? dx_greater(search->solver.steps, 0) / DX_SHARES_WITH_PROBES : 0;
    search->solver.steps -= for_probes;
    dx_verdict verdict = explore_case(search, (case_depth){0, 0});
    search->solver.steps += for_probes;
    cut_back_search(search, (search_mark){0, 0, 0, 0});
    if (verdict == DX_UNDECIDED && search->wants_point && probe_once(search))
        verdict = DX_POSSIBLE;
    if (verdict == DX_POSSIBLE && search->wants_point)
        dx_shrink_point(search);
    return dx_failed(search->workspace->cx) ? DX_UNDECIDED : verdict;
}
