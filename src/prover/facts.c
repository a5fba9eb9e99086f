#include "prover/facts.h"

#include "expr/lists.h"
#include "expr/walk.h"
#include "form/normalize.h"
#include "prover/least_value.h"
#include "prover/node_ranges.h"
#include "scope/lower.h"
#include "scope/runs.h"
#include "simplifier/question.h"
#include "simplifier/spell.h"

/* The conditions still to be learned. Solving an equality brings back its variable's facts. */
typedef struct worklist {
    dx_scope *scope;
    dx_arena arena;
    dx_ids pending;
    dx_id current;
    uint32_t replacements;
    bool is_possible;
} worklist;

static void add_pending(worklist *work, dx_id condition)
{
    if (condition)
        (void)DX_PUSH(&work->arena, &work->pending, condition);
}

static void note_news_of(worklist *work, dx_id variable)
{
    if (work->is_possible)
        work->is_possible = dx_raise_least_value(work->scope, &work->arena, variable);
}

/* The values that a comparison on one term leaves its atom. */
static dx_interval range_of_only_atom(const dx_condition *condition)
{
    const dx_polynomial *p = condition->polynomial;
    dx_interval range = condition->kind == DX_CONDITION_ZERO ? dx_interval_of(0) : DX_ANY_SIZE;

    range = dx_interval_add(range, dx_interval_scale(dx_interval_of(p->constant), -1));
    return dx_interval_unscale(range, p->terms[0].coefficient);
}

static bool bounds_one_atom(const dx_condition *condition)
{
    return condition->polynomial && condition->polynomial->count == 1 &&
           condition->kind != DX_CONDITION_NONZERO;
}

/* Gives that range to the nodes that were read as the atom. */
static void narrow_nodes(dx_workspace *workspace, const dx_condition *condition)
{
    for (uint32_t i = 0; i < workspace->forms.count; i++) {
        const dx_node_form *form = &workspace->forms.items[i];
        const dx_polynomial *p = form->branch_depth == 0 ? form->polynomial : NULL;
        if (p && dx_is_lone_atom(p) && p->terms[0].atom == condition->polynomial->terms[0].atom)
            dx_narrow_node(workspace->scope, form->node, range_of_only_atom(condition));
    }
}

static void store_fact(worklist *work, dx_workspace *workspace, const dx_condition *condition)
{
    dx_spelling *spelling = dx_spell_condition(workspace, condition);

    if (spelling && spelling->size <= DX_LARGEST_FACT)
        dx_store_fact(workspace, dx_build_spelling(workspace, spelling), work->current);
    if (bounds_one_atom(condition))
        narrow_nodes(workspace, condition);
    for (uint32_t i = 0; i < workspace->atoms.count; i++) {
        const dx_atom *atom = workspace->atoms.items[i];
        if (atom->kind == DX_ATOM_VARIABLE && atom->variables == condition->variables)
            note_news_of(work, atom->node);
    }
}

/* Narrows a variable by `±variable + c >= 0` or `== 0`. Says whether that was the condition. */
static bool narrow_variable(worklist *work, const dx_condition *condition)
{
    const dx_polynomial *p = condition->polynomial;

    if (!bounds_one_atom(condition) || p->terms[0].atom->kind != DX_ATOM_VARIABLE)
        return false;
    const dx_record *record = dx_find_record(work->scope, p->terms[0].atom->node);
    dx_interval range =
        dx_interval_meet(record ? record->range : DX_ANY_SIZE, range_of_only_atom(condition));
    work->is_possible &= !dx_interval_is_empty(range);
    if (work->is_possible)
        dx_set_range(work->scope, p->terms[0].atom->node, range);
    note_news_of(work, p->terms[0].atom->node);
    return true;
}

/* The index of a term that the equality can be solved for, or `p->count`. The variable with the
 * fewest facts is the cheapest to lose, and a data-dependent size is the best to. */
static uint32_t choose_unknown(const dx_workspace *workspace, const dx_polynomial *p)
{
    uint32_t best = p->count;
    uint64_t least = UINT64_MAX;

    for (uint32_t i = 0; i < p->count && !workspace->has_opaque; i++) {
        const dx_atom *atom = p->terms[i].atom;
        bool is_alone =
            atom->kind == DX_ATOM_VARIABLE && dx_magnitude(p->terms[i].coefficient) == 1;
        for (uint32_t j = 0; j < p->count && is_alone; j++) {
            const dx_atom *other = p->terms[j].atom;
            is_alone = other->count == 0 || !(other->variables & atom->variables);
        }
        const dx_record *record = is_alone ? dx_find_record(workspace->scope, atom->node) : NULL;
        uint64_t cost =
            record && !record->is_data_size ? 1 + (uint64_t)record->link_count : !record;
        if (is_alone && cost <= least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

/* Learns again, of its replacement, all that was known of a variable. */
static void relearn_variable(worklist *work, const dx_atom *variable, const dx_record *record)
{
    dx_scope *scope = work->scope;
    dx_context *cx = scope->cx;
    dx_interval range = variable->assumed;

    for (uint32_t at = record->last_link; at; at = scope->links.items[at - 1].previous)
        add_pending(work, scope->facts.items[scope->links.items[at - 1].fact]);
    if (range.high != INT64_MAX)
        add_pending(
            work, dx_make_binary(cx, DX_KIND_LE, variable->node, dx_make_constant(cx, range.high)));
    if (range.low != INT64_MIN)
        add_pending(
            work, dx_make_binary(cx, DX_KIND_GE, variable->node, dx_make_constant(cx, range.low)));
}

static bool solve_equality(worklist *work, dx_workspace *workspace, const dx_polynomial *p)
{
    uint32_t index = p ? choose_unknown(workspace, p) : 0;

    if (!p || index == p->count)
        return false;
    dx_term term = p->terms[index];
    const dx_polynomial *value =
        dx_polynomial_scale(workspace, dx_without_term(workspace, p, index), -term.coefficient);
    dx_id replacement = dx_build_spelling(workspace, dx_spell_polynomial(workspace, value));
    if (replacement)
        dx_set_replacement(work->scope, term.atom->node, replacement);
    if (!replacement || dx_failed(workspace->cx))
        return false;
    const dx_record *replaced = dx_find_record(work->scope, term.atom->node);
    work->replacements++;
    uint32_t weight = replaced->link_count + 1;
    relearn_variable(work, term.atom, replaced);

    /* Union by size: a variable that stands for many stays, so chains of them stay short. */
    dx_record *record = dx_is_variable(workspace->cx, replacement)
                            ? dx_change_record(work->scope, replacement)
                            : NULL;
    if (record)
        record->link_count += weight;
    return true;
}

static void learn_form(worklist *work, dx_workspace *workspace, const dx_condition *condition)
{
    if (dx_is_truth(condition)) {
        work->is_possible &= condition->kind == DX_CONDITION_TRUE;
    } else if (condition->kind == DX_CONDITION_ALL) {
        /* Each is read again, since the one before may have replaced a variable. */
        for (uint32_t i = condition->count; i-- > 0;) {
            const dx_condition *part = condition->operands[i];
            if (part->kind != DX_CONDITION_ALL && !dx_equality_in(workspace, part))
                learn_form(work, workspace, part);
            else
                add_pending(work,
                            dx_build_spelling(workspace, dx_spell_condition(workspace, part)));
        }
    } else if (!narrow_variable(work, condition) &&
               !solve_equality(work, workspace, dx_equality_in(workspace, condition))) {
        store_fact(work, workspace, condition);
    }
}

/* The variable that a comparison sets against a constant, or 0. It narrows `*range` to suit. */
static dx_id match_bound(const dx_context *cx, dx_id node, dx_interval *range)
{
    dx_kind kind = dx_node_kind(cx, node);

    if (!dx_is_comparison_kind(kind) || kind == DX_KIND_NE)
        return 0;
    uint32_t side = dx_is_constant_node(cx, dx_node_operand(cx, node, 0));
    dx_id constant = dx_node_operand(cx, node, 1 - side);
    bool is_upper = (kind == DX_KIND_LT || kind == DX_KIND_LE) == (side == 0);
    int64_t end, gap = kind == DX_KIND_LT || kind == DX_KIND_GT;
    if (!dx_is_constant_node(cx, constant) ||
        !dx_checked_add(dx_node_value(cx, constant), is_upper ? -gap : gap, &end))
        return 0;
    if (is_upper || kind == DX_KIND_EQ)
        range->high = dx_lesser(range->high, end);
    if (!is_upper || kind == DX_KIND_EQ)
        range->low = dx_greater(range->low, end);
    return dx_node_operand(cx, node, side);
}

bool dx_match_variable_bound(const dx_scope *scope, dx_id lowered_condition,
                             dx_variable_bound *bound)
{
    const dx_context *cx = scope->cx;
    bool is_pair = dx_node_kind(cx, lowered_condition) == DX_KIND_AND;
    dx_interval range = DX_ANY_INTEGER;
    dx_id variable = match_bound(
        cx, is_pair ? dx_node_operand(cx, lowered_condition, 0) : lowered_condition, &range);

    if (dx_node_kind(cx, variable) != DX_KIND_SYMBOL ||
        (is_pair && match_bound(cx, dx_node_operand(cx, lowered_condition, 1), &range) != variable))
        return false;
    const dx_record *record = dx_find_record(scope, variable);
    if (!record || record->replacement || record->last_link)
        return false;
    *bound = (dx_variable_bound){variable, record->range, dx_interval_meet(record->range, range)};
    return !dx_interval_is_empty(bound->wanted);
}

static void learn_condition(worklist *work, dx_id node)
{
    dx_context *cx = work->scope->cx;
    dx_workspace workspace;

    if (dx_node_kind(cx, node) == DX_KIND_AND) {
        add_pending(work, dx_node_operand(cx, node, 1));
        add_pending(work, dx_node_operand(cx, node, 0));
        return;
    }
    if (dx_node_kind(cx, node) == DX_KIND_LIST_EQ)
        add_pending(work, dx_consequence_of_equal_runs(work->scope, node));
    work->current = node;
    dx_open_question(
        &workspace, work->scope, &node, 1,
        (dx_question_options){.most_facts = DX_FACTS_FOR_LEARNING, .reads_guards = true});
    const dx_condition *condition = dx_normal_condition(&workspace, node);
    if (condition)
        learn_form(work, &workspace, condition);
    dx_workspace_close(&workspace);
}

/* Notes that a condition is true, and what that plainly says of its operands. */
static void note_told(worklist *work, dx_id root)
{
    dx_scope *scope = work->scope;
    dx_context *cx = scope->cx;

    dx_scope_set(scope, &scope->told, root, DX_TRUE);
    add_pending(work, root);
    while (work->pending.count > 0 && !dx_failed(cx)) {
        dx_id node = work->pending.items[--work->pending.count];
        dx_kind kind = dx_node_kind(cx, node);
        bool is_true = dx_map_get(&scope->told, node) == DX_TRUE;
        if (kind != DX_KIND_NOT && kind != (is_true ? DX_KIND_AND : DX_KIND_OR))
            continue;
        for (uint32_t i = 0; i < dx_node_count(cx, node); i++) {
            dx_id operand = dx_node_operand(cx, node, i);
            if (!dx_map_get(&scope->told, operand) &&
                dx_scope_set(scope, &scope->told, operand,
                             is_true != (kind == DX_KIND_NOT) ? DX_TRUE : DX_FALSE))
                add_pending(work, operand);
        }
    }
    dx_new_version(scope);
}

bool dx_learn(dx_scope *scope, dx_id lowered_condition)
{
    dx_context *cx = scope->cx;
    worklist work = {.scope = scope, .arena = dx_arena_on(&cx->memory), .is_possible = true};
    dx_variable_bound bound;
    dx_map learned = {0}; /* from a condition to the count of replacements when it was */

    if (dx_match_variable_bound(scope, lowered_condition, &bound)) {
        dx_set_range(scope, bound.variable, bound.wanted);
        return !dx_failed(cx);
    }
    dx_id holds = dx_holds(cx, lowered_condition);
    add_pending(&work, holds);
    while (work.pending.count > 0 && work.is_possible && !dx_failed(cx)) {
        dx_id node = work.pending.items[--work.pending.count];
        if (dx_map_get(&learned, node) == work.replacements + 1 ||
            (work.replacements == 0 && dx_decide_by_ranges(scope, node) == DX_TRUE))
            continue;
        dx_map_set(&work.arena, &learned, node, work.replacements + 1);
        learn_condition(&work, node);
    }
    if (work.is_possible && !dx_failed(cx)) {
        note_told(&work, holds);
        note_told(&work, lowered_condition);
    }
    dx_arena_free(&work.arena);
    return work.is_possible && !dx_failed(cx);
}

bool dx_learn_as_written(dx_scope *scope, dx_id lowered_condition)
{
    worklist work = {.scope = scope, .arena = dx_arena_on(&scope->cx->memory)};
    dx_workspace workspace;

    dx_open_question(&workspace, scope, &lowered_condition, 1,
                     (dx_question_options){.reads_guards = true});
    dx_store_fact(&workspace, lowered_condition, lowered_condition);
    dx_workspace_close(&workspace);
    note_told(&work, lowered_condition);
    dx_arena_free(&work.arena);
    return !dx_failed(scope->cx);
}

bool dx_learn_size(dx_scope *scope, dx_id lowered_size)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, lowered_size);
    const dx_record *record = dx_find_record(scope, lowered_size);

    if (kind == DX_KIND_CONSTANT)
        return dx_node_value(cx, lowered_size) >= 0;
    if (dx_is_variable(cx, lowered_size) && !(record && record->is_signed))
        return true;
    return dx_learn(scope, dx_make_binary(cx, DX_KIND_GE, lowered_size, dx_make_constant(cx, 0)));
}

void dx_learn_signature(dx_scope *scope)
{
    dx_context *cx = scope->cx;

    for (uint32_t i = 0, count = scope->records.count; i < count && !dx_failed(cx); i++) {
        dx_items sizes;

        if (!dx_read_items(cx, dx_declared_sizes(&scope->records.items[i]), &sizes))
            continue;
        for (uint32_t j = 0; j < sizes.count; j++)
            if (!dx_has_list_type(cx, sizes.at[j]))
                dx_learn_size(scope, dx_lower_node(scope, sizes.at[j]));
    }
}

static void copy_declaration(dx_scope *copy, const dx_record *original)
{
    dx_record *record = dx_change_record(copy, original->node);

    if (!record)
        return;
    *record = *original;
    record->replacement = record->last_link = record->link_count = 0;
    record->range = record->is_signed ? DX_ANY_INTEGER : DX_ANY_SIZE;
    if (record->binding || dx_declared_sizes(record))
        dx_note_definition(copy, original->node);
}

dx_scope *dx_scope_without_guards(dx_scope *scope)
{
    dx_context *cx = scope->cx;
    dx_scope *copy = dx_scope_new(cx);

    if (!copy)
        return NULL;
    copy->budget = scope->budget;
    copy->input_count = scope->input_count;
    copy->declared_input_count = scope->declared_input_count;
    for (uint32_t i = 0; i < scope->records.count; i++)
        copy_declaration(copy, &scope->records.items[i]);
    for (uint32_t i = 0; i < scope->solutions.count; i++)
        (void)DX_PUSH(&copy->arena, &copy->solutions, scope->solutions.items[i]);
    dx_learn_signature(copy);
    if (!dx_failed(cx))
        return copy;
    dx_scope_free(copy);
    return NULL;
}
