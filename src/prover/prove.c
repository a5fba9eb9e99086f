/* The prover's tiers: the normal form with its ranges, then a search for each outcome. */
#include "prover/prove.h"

#include "prover/facts.h"
#include "prover/node_ranges.h"
#include "prover/witness.h"
#include "scope/lower.h"
#include "simplifier/question.h"

typedef struct open_question {
    dx_workspace workspace;
    dx_search search;
    const dx_condition *form;
} open_question;

/* Opens the workspace for the first of these nodes, near them all. Returns what its normal form
 * says. The caller closes the workspace. */
static dx_truth pose_question(open_question *question, dx_scope *scope, const dx_id *nodes,
                              size_t count, dx_question_options options)
{
    dx_open_question(&question->workspace, scope, nodes, count, options);
    question->form = dx_normal_condition(&question->workspace, nodes[0]);
    if (!question->form || question->form->kind > DX_CONDITION_TRUE)
        return DX_UNKNOWN;
    return question->form->kind == DX_CONDITION_TRUE ? DX_TRUE : DX_FALSE;
}

static dx_verdict search_outcome(open_question *question, bool outcome)
{
    const dx_condition *form = question->form;

    return dx_search_for(&question->search, outcome ? form : dx_negate(&question->workspace, form));
}

static dx_truth search_truth(open_question *question, dx_id condition, unsigned tries,
                             bool *gave_up)
{
    uint64_t budget = question->workspace.scope->budget;

    dx_search_open(&question->search, &question->workspace,
                   tries & DX_AS_GUARD ? budget / DX_GUARDS_PER_BUDGET : budget,
                   tries & DX_AS_GUARD || !question->form->mixes_floats);
    if (!(tries & DX_AS_GUARD) && !dx_assume_value(&question->search, condition))
        return DX_UNKNOWN;
    int64_t steps = question->search.solver.steps;
    for (int outcome = 0; outcome < 2; outcome++) {
        if (!(tries & (outcome ? DX_TRY_FALSE : DX_TRY_TRUE)))
            continue;
        question->search.solver.steps = steps;
        dx_verdict verdict = search_outcome(question, outcome);
        question->workspace.scope->steps += (uint64_t)(steps - question->search.solver.steps);
        if (verdict == DX_IMPOSSIBLE)
            return outcome ? DX_FALSE : DX_TRUE;
        *gave_up |= verdict == DX_UNDECIDED;
    }
    return DX_UNKNOWN;
}

static uint32_t facts_to_use(const dx_scope *scope, unsigned tries)
{
    if (!(tries & DX_AS_GUARD))
        return DX_MOST_FACTS;
    return scope->facts.count > DX_CROWD_OF_FACTS ? DX_FACTS_IN_A_CROWD : DX_FACTS_FOR_A_GUARD;
}

static dx_truth decide_once(dx_scope *scope, dx_id condition, unsigned tries, bool *gave_up)
{
    dx_context *cx = scope->cx;
    open_question question;

    if (tries & DX_AS_GUARD)
        condition = dx_holds(cx, condition);
    if (!condition || dx_failed(cx))
        return DX_UNKNOWN;
    dx_truth truth = dx_decide_by_ranges(scope, condition);
    if (truth != DX_UNKNOWN)
        return truth;

    truth = pose_question(&question, scope, &condition, 1,
                          (dx_question_options){.most_facts = facts_to_use(scope, tries)});
    if (truth == DX_UNKNOWN && question.form)
        truth = search_truth(&question, condition, tries, gave_up);
    dx_workspace_close(&question.workspace);
    return dx_failed(cx) ? DX_UNKNOWN : truth;
}

/* The last tier. With its divisors known not to be zero, a question may have a simpler form. */
static dx_truth decide_with_value(dx_scope *scope, dx_id condition, unsigned tries)
{
    dx_id has_value = dx_has_value(scope->cx, condition);
    dx_truth truth = DX_UNKNOWN;

    if (!has_value || dx_node_kind(scope->cx, has_value) == DX_KIND_BOOLEAN)
        return DX_UNKNOWN;
    dx_mark mark = dx_scope_begin(scope);
    if (dx_learn(scope, has_value))
        truth = decide_once(scope, condition, tries, &(bool){false});
    dx_scope_discard(scope, mark);
    return truth;
}

dx_truth dx_decide_lowered(dx_scope *scope, dx_id condition, unsigned tries)
{
    bool gave_up = false;
    dx_variable_bound bound;

    if (dx_match_variable_bound(scope, condition, &bound))
        return bound.wanted.low == bound.known.low && bound.wanted.high == bound.known.high
                   ? DX_TRUE
                   : DX_UNKNOWN;
    dx_truth truth = decide_once(scope, condition, tries, &gave_up);

    return truth == DX_UNKNOWN && gave_up && !(tries & DX_AS_GUARD)
               ? decide_with_value(scope, condition, tries)
               : truth;
}

bool dx_is_proved(dx_scope *scope, dx_id condition)
{
    return dx_decide_lowered(scope, dx_lower_node(scope, condition), DX_TRY_TRUE) == DX_TRUE;
}

dx_truth dx_settle(dx_scope *scope, dx_id condition)
{
    dx_id lowered = dx_lower_node(scope, condition);
    dx_truth truth = dx_decide_lowered(scope, lowered, DX_TRY_TRUE | DX_TRY_FALSE);

    if (truth == DX_UNKNOWN ||
        dx_decide_lowered(scope, dx_has_value(scope->cx, lowered), DX_TRY_TRUE) != DX_TRUE)
        return DX_UNKNOWN;
    return truth;
}

typedef struct witness_finder {
    dx_scope *scope;
    dx_id condition;
    dx_arena arena;
    dx_witness witness; /* opened for the first candidate: a proof does not pay for it */
    uint64_t steps_each;
    bool has_candidate[2];
} witness_finder;

static bool open_witness(witness_finder *finder)
{
    if (!finder->witness.scope)
        dx_witness_open(&finder->witness, finder->scope, &finder->arena, finder->condition);
    return !dx_failed(finder->scope->cx);
}

/* Says whether the question may have a value. */
static bool begin_point_search(witness_finder *finder, open_question *question)
{
    dx_search_open(&question->search, &question->workspace, finder->steps_each, false);
    question->search.wants_point = true;
    return dx_assume_value(&question->search, finder->condition);
}

/* Searches for each outcome that has no point yet. The smallest sizes already show one outcome,
 * so the other, which may be impossible, comes first. */
static dx_truth search_points(witness_finder *finder, open_question *question)
{
    dx_search *search = &question->search;
    bool outcome = !dx_is_true_in(search, DX_AT_POINT, question->form);

    for (int i = 0; i < 2; i++, outcome = !outcome) {
        if (finder->witness.points[outcome])
            continue;
        search->solver.steps = (int64_t)finder->steps_each;
        dx_verdict verdict = search_outcome(question, outcome);
        if (verdict == DX_IMPOSSIBLE)
            return outcome ? DX_FALSE : DX_TRUE;
        finder->has_candidate[outcome] = verdict == DX_POSSIBLE;
        if (verdict == DX_POSSIBLE && open_witness(finder))
            dx_try_candidate(&finder->witness, search);
    }
    return finder->witness.points[0] && finder->witness.points[1] ? DX_DEPENDS : DX_UNKNOWN;
}

/* For candidates that broke a guard too far from the question to be among its facts. */
static dx_truth search_whole_scope(witness_finder *finder)
{
    const dx_ids *conditions = &finder->witness.conditions;
    dx_id *nodes = DX_NEW(&finder->arena, dx_id, conditions->count + 1);
    open_question question;

    if (!nodes)
        return DX_UNKNOWN;
    nodes[0] = finder->condition;
    for (uint32_t i = 0; i < conditions->count; i++)
        nodes[i + 1] = dx_holds(finder->scope->cx, conditions->items[i]);
    dx_truth truth = pose_question(
        &question, finder->scope, nodes, conditions->count + 1,
        (dx_question_options){.most_facts = DX_MOST_FACTS, .is_whole = true, .reads_guards = true});
    if (truth == DX_UNKNOWN && question.form && begin_point_search(finder, &question)) {
        for (uint32_t i = 1; i <= conditions->count; i++)
            dx_add_premise(&question.search, dx_normal_condition(&question.workspace, nodes[i]));
        truth = search_points(finder, &question);
    }
    dx_workspace_close(&question.workspace);
    return truth;
}

static dx_truth search_further(witness_finder *finder)
{
    dx_witness *witness = &finder->witness;

    if (!open_witness(finder))
        return DX_UNKNOWN;
    bool was_rejected = (finder->has_candidate[0] && !witness->points[0]) ||
                        (finder->has_candidate[1] && !witness->points[1]);
    dx_truth truth =
        was_rejected && witness->conditions.count > 0 ? search_whole_scope(finder) : DX_UNKNOWN;
    if (truth != DX_UNKNOWN)
        return truth;
    dx_try_probes(witness, finder->steps_each);
    if (witness->points[0] && witness->points[1])
        return DX_DEPENDS;
    return decide_with_value(finder->scope, finder->condition,
                             (witness->points[0] ? 0 : DX_TRY_TRUE) |
                                 (witness->points[1] ? 0 : DX_TRY_FALSE));
}

void dx_prove_with_points(dx_scope *scope, dx_id condition, dx_proof *proof)
{
    dx_id lowered = dx_lower_node(scope, condition);
    open_question question;

    DX_ASSERT(proof->truth == DX_UNKNOWN && proof->count == 0);
    if (!lowered)
        return;
    witness_finder finder = {.scope = scope, .condition = lowered, .steps_each = scope->budget / 2};
    finder.arena = dx_arena_on(&scope->cx->memory);
    proof->truth =
        pose_question(&question, scope, &lowered, 1,
                      (dx_question_options){.most_facts = DX_MOST_FACTS, .is_whole = true});
    bool is_open =
        proof->truth == DX_UNKNOWN && question.form && begin_point_search(&finder, &question);
    if (is_open)
        proof->truth = search_points(&finder, &question);
    dx_workspace_close(&question.workspace);
    if (is_open && proof->truth == DX_UNKNOWN)
        proof->truth = search_further(&finder);
    if (proof->truth == DX_DEPENDS)
        *proof = (dx_proof){DX_DEPENDS, finder.witness.count, finder.witness.names,
                            finder.witness.points[1], finder.witness.points[0]};
    dx_arena_free(&finder.arena);
}
