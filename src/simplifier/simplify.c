/*
 * The simplifier. It reads every node into a normal form. Then, from the leaves
 * up, it keeps the smaller of the form spelled afresh and the node's own operator over
 * its simplified operands, because expansion destroys spellings such as
 * `(a + b) * (c - 1) + 1`. A spelling that could overflow where the node does not
 * is declined.
 */
#include "simplifier/simplify.h"

#include "expr/precision.h"
#include "expr/walk.h"
#include "form/normalize.h"
#include "scope/cases.h"
#include "scope/lower.h"
#include "simplifier/demand.h"
#include "simplifier/float_spelling.h"
#include "simplifier/like_terms.h"
#include "simplifier/overflow.h"
#include "simplifier/plain_forms.h"
#include "simplifier/spell.h"

/* What needs the spelling of a form. */
typedef enum form_need { BY_NOTHING, ONLY_BY_A_SUM, BY_OTHERS } form_need;

typedef struct signed_form {
    uint32_t index;
    int sign;
} signed_form;

typedef struct simplifier {
    dx_workspace *workspace;
    dx_headroom headroom;
    dx_form_demand *demands; /* these three are by the index of a form */
    uint8_t *needs;          /* form_need */
    dx_spelling **spellings;
    bool may_improve; /* it regrouped operands, or kept a new spelling as a smaller one could
                         overflow */
} simplifier;

/* Notes the values of a node and of the nearest below it that it cannot do without. */
static void note_fitting_values(simplifier *state, uint32_t index, dx_overflow_check *check)
{
    uint32_t queue[DX_MOST_FITTING_VALUES], count = 1;

    queue[0] = index;
    for (uint32_t next = 0; next < count; next++) {
        const dx_node_form *form = &state->workspace->forms.items[queue[next]];
        dx_spelling *spelling = state->spellings[queue[next]];
        if (form->polynomial && !state->demands[queue[next]].is_factor) {
            check->fitting[check->fitting_count++] = form->polynomial;
            if (spelling && spelling->safe_for != DX_ALWAYS_SAFE)
                spelling->safe_for = check->mark;
        }
        for (uint32_t i = 0; i < dx_demanded_operands(form); i++) {
            const dx_polynomial *p = state->workspace->forms.items[form->operands[i]].polynomial;
            if (count < DX_COUNT(queue) && !(p && p->count == 0))
                queue[count++] = form->operands[i];
        }
    }
}

/* `candidate`, or a spelling like it, if that has a value wherever the node has. Otherwise NULL. */
static dx_spelling *safe_spelling(simplifier *state, uint32_t index, dx_spelling *candidate)
{
    if (!candidate || !candidate->operands[0] || candidate->safe_for == DX_ALWAYS_SAFE)
        return candidate;
    const dx_polynomial *fitting[DX_MOST_FITTING_VALUES];
    dx_overflow_check check = {.workspace = state->workspace,
                               .headroom = state->headroom,
                               .mark = index + 1,
                               .fitting = fitting,
                               .fuel = DX_OVERFLOW_FUEL};
    note_fitting_values(state, index, &check);
    return dx_without_overflow(&check, candidate, state->demands[index].is_factor);
}

/* `candidate` where that is safe and no larger, and otherwise `written`. */
static dx_spelling *prefer_if_safe(simplifier *state, uint32_t index, dx_spelling *candidate,
                                   dx_spelling *written)
{
    if (candidate == written)
        return written;
    dx_spelling *safe = safe_spelling(state, index, candidate);
    state->may_improve |= safe != candidate && written && !written->node;
    return safe == candidate ? dx_smaller(safe, written) : dx_smaller(written, safe);
}

/* Notes that a spelling, which may be NULL, is built already. */
static dx_spelling *as_node(dx_spelling *spelling, dx_id node)
{
    if (spelling)
        spelling->node = node;
    return spelling;
}

/* A spelling that is chosen without a look at the operands, or NULL. */
static dx_spelling *spell_outright(simplifier *state, uint32_t index)
{
    dx_workspace *workspace = state->workspace;
    const dx_node_form *form = &workspace->forms.items[index];
    const dx_polynomial *p = form->polynomial;

    if (form->kind == DX_KIND_CONSTANT)
        return as_node(dx_spell_constant(workspace, p->constant), form->node);
    if (form->condition)
        return dx_is_truth(form->condition) ? dx_spell_condition(workspace, form->condition) : NULL;
    if (dx_is_float(workspace->cx, form->node))
        return p->count == 0 ? dx_spell_double(workspace, p) : NULL;
    if (p->count == 0)
        return dx_spell_constant(workspace, p->constant);
    if (dx_is_lone_atom(p) && p->terms[0].atom->kind == DX_ATOM_VARIABLE)
        return dx_spell_terms(workspace, p);
    if (form->size >= DX_SMALLEST_WORTH_SPELLING_FIRST && dx_is_plain_chain(p)) {
        dx_spelling *spelled = safe_spelling(state, index, dx_spell_polynomial(workspace, p));
        return spelled && 2 * spelled->size < form->size ? spelled : NULL;
    }
    return NULL;
}

static bool is_same_form(const dx_node_form *a, const dx_node_form *b)
{
    return a->condition ? a->condition == b->condition
                        : dx_polynomial_equal(a->polynomial, b->polynomial);
}

/* Whether a part of the text has the root's value, and so may be its spelling. */
static bool is_equal_to_a_part(const dx_workspace *workspace, uint32_t root)
{
    for (uint32_t i = 0; i < root; i++)
        if (is_same_form(&workspace->forms.items[root], &workspace->forms.items[i]))
            return true;
    return false;
}

/* A written spelling beats the search by sharing what expansion repeats. So if the only root's form
 * repeats nothing, its operands need no spellings. NULL if they do. */
static dx_spelling *spell_only_root(simplifier *state, uint32_t index)
{
    dx_workspace *workspace = state->workspace;
    const dx_node_form *form = &workspace->forms.items[index];
    const dx_polynomial *p = form->condition ? form->condition->polynomial : form->polynomial;

    if (!p || p->count == 0 || !dx_repeats_nothing(p) || is_equal_to_a_part(workspace, index))
        return NULL;
    if (form->size > (form->condition ? 1 : dx_fewest_operations(p))) {
        dx_spelling *found = form->condition ? dx_spell_condition(workspace, form->condition)
                                             : dx_spell_polynomial(workspace, p);
        if (!found || found->size < form->size)
            return safe_spelling(state, index, found) == found ? found : NULL;
    }
    return dx_has_read_as_written(workspace) ? dx_spell_node(workspace, form->node, form->size)
                                             : NULL;
}

/* The constant that a spelling adds to its first operand, or 0. */
static int64_t offset_in(const dx_spelling *spelling)
{
    if (!dx_spells_sum(spelling) || !dx_spells_constant(spelling->operands[1]))
        return 0;
    int64_t value = spelling->operands[1]->value;
    return value == INT64_MIN ? 0 : spelling->kind == DX_KIND_ADD ? value : -value;
}

/* (x + a) + b  =  x + (a + b) */
static dx_spelling *join_offsets(dx_workspace *workspace, dx_spelling *sum)
{
    int64_t outer = sum ? offset_in(sum) : 0, inner = outer ? offset_in(sum->operands[0]) : 0, both;

    if (inner == 0 || !dx_checked_add(inner, outer, &both) || both == INT64_MIN)
        return sum;
    dx_spelling *x = sum->operands[0]->operands[0];
    if (both == 0)
        return x;
    return dx_spell_binary(workspace, both < 0 ? DX_KIND_SUB : DX_KIND_ADD, x,
                           dx_spell_constant(workspace, both < 0 ? -both : both));
}

/* The node's own operator over its simplified operands. */
static dx_spelling *spell_operator(simplifier *state, uint32_t index)
{
    dx_workspace *workspace = state->workspace;
    const dx_node_form *form = &workspace->forms.items[index];
    dx_kind kind = form->kind;
    dx_spelling *operands[3] = {0};
    bool is_unchanged = true;

    for (uint32_t i = 0; i < form->count; i++) {
        const dx_node_form *operand = &workspace->forms.items[form->operands[i]];
        operands[i] = state->spellings[form->operands[i]];
        /* An operator that changes nothing goes. A branch stands in only under its condition. */
        if (form->is_alias || (is_same_form(form, operand) && kind != DX_KIND_SELECT &&
                               operand->branch_depth == form->branch_depth))
            return operands[i];
        is_unchanged &= operands[i] && operands[i]->node == operand->node;
    }
    if (kind == DX_KIND_MIN || kind == DX_KIND_MAX) {
        dx_spelling *extremum = dx_spell_extremum(workspace, kind, operands[0], operands[1]);
        state->may_improve |= extremum && extremum->kind != kind;
        return extremum;
    }
    dx_spelling *plain =
        as_node(dx_spell(workspace, kind, operands, form->count), is_unchanged ? form->node : 0);
    if (kind != DX_KIND_MUL || !plain || operands[1]->size == 0)
        return join_offsets(workspace, plain);
    dx_spelling *power = dx_spell_factors(workspace, operands[0], operands[1]);
    if (!power || power->size == plain->size)
        return plain;
    state->may_improve = true;
    return prefer_if_safe(state, index, dx_with_form(power, form->polynomial), plain);
}

static bool is_junction_form(const dx_workspace *workspace, const dx_node_form *form)
{
    return (form->kind == DX_KIND_AND || form->kind == DX_KIND_OR) && form->count > 0 &&
           !dx_substitute_of(workspace, form->node);
}

/* The index of a junction's operand as it was read under no condition. */
static uint32_t plain_operand(const dx_workspace *workspace, dx_id junction, uint32_t side)
{
    return dx_map_get_index(&workspace->form_of_node,
                            dx_node_operand(workspace->cx, junction, side));
}

/* In `n**3 < 8 and n < 100` the second operand says nothing new, but hides the first's overflow. So
 * neither is dropped, or read under the other, unless what is left cannot overflow. */
static dx_spelling *spell_junction(simplifier *state, uint32_t index)
{
    dx_workspace *workspace = state->workspace;
    dx_id node = workspace->forms.items[index].node;
    dx_kind kind = dx_node_kind(workspace->cx, node);
    dx_spelling *a = state->spellings[plain_operand(workspace, node, 0)];
    dx_spelling *b = state->spellings[plain_operand(workspace, node, 1)];

    if (!a || !b)
        return NULL;
    /* In a branch, a junction may be undecided though an operand, read plainly, settles it. */
    if (a->kind == DX_KIND_BOOLEAN)
        return a->value == (kind == DX_KIND_OR) ? a : b;
    if (b->kind == DX_KIND_BOOLEAN || a == b)
        return b->value == (kind == DX_KIND_OR) ? b : a;
    dx_spelling *plain = dx_spell_binary(workspace, kind, a, b);
    dx_spelling *reduced = spell_operator(state, index);
    if (!reduced || (reduced->operands[0] == a && reduced->operands[1] == b))
        return plain;
    return prefer_if_safe(state, index, reduced, plain);
}

static dx_spelling *spell_as_written(simplifier *state, uint32_t index)
{
    dx_workspace *workspace = state->workspace;
    const dx_node_form *form = &workspace->forms.items[index];

    if (form->count == 0 || dx_is_variable(workspace->cx, form->node))
        return dx_spell_node(workspace, form->node, 0);
    if (is_junction_form(workspace, form))
        return spell_junction(state, index);
    if (dx_demanded_operands(form) > 0)
        return spell_operator(state, index);
    return prefer_if_safe(state, index, state->spellings[form->operands[0]],
                          dx_spell_node(workspace, form->node, UINT32_MAX));
}

static bool is_sum_form(const dx_node_form *form)
{
    return (form->kind == DX_KIND_ADD || form->kind == DX_KIND_SUB) && !form->is_alias &&
           form->count == 2;
}

static bool is_partial_sum(const simplifier *state, uint32_t index)
{
    return state->needs[index] == ONLY_BY_A_SUM &&
           is_sum_form(&state->workspace->forms.items[index]);
}

/* Adds the summands of a sum from left to right, through the partial sums that nothing shares. */
static void gather_summands(simplifier *state, uint32_t root, dx_collected_sum *sum)
{
    dx_workspace *workspace = state->workspace;
    DX_VECTOR(signed_form) pending = {0};

    for (signed_form next = {root, 1}; !dx_failed(workspace->cx);) {
        const dx_node_form *form = &workspace->forms.items[next.index];
        if ((next.index == root || is_partial_sum(state, next.index)) &&
            state->spellings[form->operands[0]] && state->spellings[form->operands[1]]) {
            int sign = form->kind == DX_KIND_SUB ? -next.sign : next.sign;
            (void)DX_PUSH(&workspace->arena, &pending, (signed_form){form->operands[1], sign});
            next.index = form->operands[0];
            continue;
        }
        dx_add_summand(workspace, sum, state->spellings[next.index], form->polynomial, next.sign);
        if (pending.count == 0)
            return;
        next = pending.items[--pending.count];
    }
}

/* A whole sum with its like terms collected, if that is smaller than `written` and safe. */
static dx_spelling *collect_like_terms(simplifier *state, uint32_t index, dx_spelling *written)
{
    dx_collected_sum sum = {0};
    bool fits;

    gather_summands(state, index, &sum);
    dx_spelling *collected = dx_with_form(dx_spell_collected(state->workspace, &sum, &fits),
                                          state->workspace->forms.items[index].polynomial);
    if (!collected || collected->size >= written->size)
        return written;
    return fits ? collected : prefer_if_safe(state, index, collected, written);
}

static dx_spelling *spell_form(simplifier *state, uint32_t index)
{
    dx_workspace *workspace = state->workspace;
    const dx_node_form *form = &workspace->forms.items[index];
    dx_spelling *written = dx_with_form(spell_as_written(state, index), form->polynomial);
    dx_atom *opaque = dx_own_opaque_atom(form);

    dx_allow_for_node(workspace);
    if (dx_is_float(workspace->cx, form->node))
        return written;
    if (opaque && form->branch_depth == 0)
        opaque->spelling = written;
    if (opaque || !written)
        return written;
    if (is_partial_sum(state, index)) {
        if (form->polynomial->count > DX_MOST_TERMS_OF_A_PART)
            return written;
    } else if (is_sum_form(form) && written->size >= DX_SMALLEST_WORTH_COLLECTING) {
        written = collect_like_terms(state, index, written);
    }
    if (!dx_can_afford(workspace))
        return written;
    if (form->condition) {
        /* One comparison is the least that an undecided condition can be. */
        dx_spelling *found =
            written->size == 1 ? NULL : dx_spell_condition(workspace, form->condition);
        return prefer_if_safe(state, index, dx_better_condition(written, found), written);
    }
    dx_spelling *best = prefer_if_safe(
        state, index, dx_improve_spelling(workspace, form->polynomial, written), written);
    if (best != written || (form->is_total && form->branch_depth == 0))
        dx_choose_spelling(workspace, form->polynomial, best);
    return best;
}

static void keep_spelling(simplifier *state, uint32_t index, dx_spelling *spelling)
{
    state->spellings[index] =
        dx_with_form(spelling, state->workspace->forms.items[index].polynomial);
    if (spelling && state->demands[index].is_certain && !state->demands[index].is_factor)
        spelling->safe_for = DX_ALWAYS_SAFE;
}

static void need_operands(simplifier *state, const dx_node_form *form)
{
    for (uint32_t i = 0; i < form->count; i++) {
        uint8_t *need = &state->needs[form->operands[i]];
        *need = *need == BY_NOTHING && is_sum_form(form) ? ONLY_BY_A_SUM : BY_OTHERS;
    }
    for (uint32_t side = 0; side < 2 && is_junction_form(state->workspace, form); side++)
        state->needs[plain_operand(state->workspace, form->node, side)] = BY_OTHERS;
}

/* Spells the forms at these indices, and only those others that they need. */
static bool spell_forms(simplifier *state, const uint32_t *roots, size_t root_count)
{
    dx_workspace *workspace = state->workspace;
    uint32_t count = workspace->forms.count;

    state->demands = dx_find_demands(workspace, roots, root_count, state->headroom.margin == 0);
    state->needs = DX_NEW(&workspace->arena, uint8_t, count);
    state->spellings = DX_NEW(&workspace->arena, dx_spelling *, count);
    if (dx_failed(workspace->cx))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        state->needs[i] = BY_NOTHING;
        state->spellings[i] = NULL;
    }
    for (size_t i = 0; i < root_count; i++)
        state->needs[roots[i]] = BY_OTHERS;
    dx_renew_allowance(workspace);

    /* Not for a program, whose messages name its steps as they were written. */
    if (root_count == 1 && state->headroom.margin > 0) {
        state->spellings[roots[0]] = spell_only_root(state, roots[0]);
        if (state->spellings[roots[0]])
            return !dx_failed(workspace->cx);
    }
    for (uint32_t i = count; i-- > 0;) {
        if (state->needs[i] != BY_NOTHING)
            keep_spelling(state, i, spell_outright(state, i));
        if (state->needs[i] != BY_NOTHING && !state->spellings[i])
            need_operands(state, &workspace->forms.items[i]);
    }
    for (uint32_t i = 0; i < count && !dx_failed(workspace->cx); i++)
        if (state->needs[i] != BY_NOTHING && !state->spellings[i])
            keep_spelling(state, i, spell_form(state, i));
    return !dx_failed(workspace->cx);
}

/* Whether the terms of `p` may cancel although no rule saw it. With no bounds or facts to help, an
 * atom with parts cancels only against another, or it would have been reduced to its parts. */
static bool may_cancel(dx_workspace *workspace, const dx_polynomial *p)
{
    uint32_t compound_count = 0;
    bool has_unbounded_variable = false;

    for (uint32_t i = 0; i < p->count; i++) {
        const dx_atom *atom = p->terms[i].atom;
        compound_count += atom->count > 0;
        has_unbounded_variable |=
            atom->count == 0 && (atom->assumed.low == INT64_MIN || atom->assumed.high == INT64_MAX);
    }
    return p->count > 1 &&
           (compound_count > 1 || !has_unbounded_variable || workspace->facts.count > 0);
}

/* Reads a root. Terms that no rule cancels may still leave it only one value. */
static uint32_t read_root(dx_workspace *workspace, dx_id node)
{
    uint32_t index = dx_read_node(workspace, node);
    dx_node_form *form = index != DX_NO_INDEX ? &workspace->forms.items[index] : NULL;

    if (form && form->polynomial && may_cancel(workspace, form->polynomial)) {
        dx_interval range = dx_polynomial_range(workspace, form->polynomial);
        if (dx_interval_is_point(range))
            form->polynomial = dx_polynomial_constant(workspace, range.low);
    }
    return index;
}

static dx_id built_node(simplifier *state, dx_id lowered)
{
    uint32_t index = dx_map_get_index(&state->workspace->form_of_node, lowered);
    const dx_spelling *spelling = index != DX_NO_INDEX ? state->spellings[index] : NULL;

    return spelling ? spelling->node : 0;
}

/* Strides that cannot be negative are a plain list, which reads better. */
static dx_id rebuild_plain_list(simplifier *state, dx_id list)
{
    dx_workspace *workspace = state->workspace;
    dx_context *cx = workspace->cx;
    dx_items items;
    bool may_be_negative = false;

    if (!dx_read_items(cx, list, &items))
        return 0;
    for (uint32_t i = 0; i < items.count; i++) {
        dx_id item = items.at[i];

        if (dx_has_list_type(cx, item))
            continue;
        items.at[i] = built_node(state, item);
        may_be_negative |= items.are_strides &&
                           !dx_is_at_least(workspace, 1, dx_normal_polynomial(workspace, item), 0);
    }
    items.are_strides = may_be_negative;
    return dx_make_from_items(cx, &items);
}

static dx_id rebuild_list(simplifier *state, dx_id list)
{
    dx_context *cx = state->workspace->cx;
    dx_cases cases, rebuilt;

    dx_read_cases(cx, list, &cases);
    rebuilt.count = 0;
    for (uint32_t i = 0; i < cases.count; i++) {
        dx_id condition = cases.at[i].condition;

        dx_add_cases(cx, &rebuilt, i + 1 < cases.count ? built_node(state, condition) : condition,
                     rebuild_plain_list(state, cases.at[i].value));
    }
    return dx_make_from_cases(cx, &rebuilt);
}

static void record_origins(simplifier *state, const dx_id *written, size_t count,
                           dx_origins *origins)
{
    dx_workspace *workspace = state->workspace;
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(workspace->cx, &workspace->arena, &seen);

    /* Nothing below a summary has a spelling of its own. */
    dx_map_slot summary;
    for (size_t cursor = 0; dx_map_next(&workspace->summaries, &cursor, &summary);)
        if (dx_node_type(workspace->cx, summary.key) == DX_TYPE_INTEGER)
            dx_map_set(&workspace->arena, &seen, summary.key, 1);
    for (size_t i = 0; i < count; i++) {
        for (dx_id id = dx_walk_from(&walk, written[i]); id; id = dx_walk_next(&walk)) {
            dx_map_set(&workspace->arena, &seen, id, 1);
            dx_type type = dx_node_type(workspace->cx, id);
            if (type != DX_TYPE_INTEGER && type != DX_TYPE_CONDITION && id != written[i])
                continue;
            dx_id simplified = built_node(state, dx_lower_node(workspace->scope, id));
            if (simplified && !dx_map_get(&origins->written, simplified))
                dx_map_set(origins->arena, &origins->written, simplified, id);
        }
    }
}

/* Notes the index of a number or condition's form. */
static void read_scalar(dx_workspace *workspace, dx_ids *roots, dx_id scalar)
{
    uint32_t index = dx_map_get_index(&workspace->form_of_node, scalar);

    (void)DX_PUSH(&workspace->arena, roots,
                  index != DX_NO_INDEX ? index : read_root(workspace, scalar));
}

static void read_scalars_of_list(dx_workspace *workspace, dx_ids *roots, dx_id list)
{
    dx_context *cx = workspace->cx;
    dx_cases cases;
    dx_items items;

    dx_read_cases(cx, list, &cases);
    for (uint32_t i = 0; i < cases.count && dx_read_items(cx, cases.at[i].value, &items); i++) {
        if (i + 1 < cases.count)
            read_scalar(workspace, roots, cases.at[i].condition);
        for (uint32_t j = 0; j < items.count; j++)
            if (!dx_has_list_type(cx, items.at[j]))
                read_scalar(workspace, roots, items.at[j]);
    }
}

/* Simplifies the numbers and conditions in lowered nodes. */
static void simplify_scalars(simplifier *state, const dx_id *nodes, size_t count)
{
    dx_workspace *workspace = state->workspace;
    dx_context *cx = workspace->cx;
    dx_ids roots = {0};
    dx_map is_read = {0}; /* of lists, since most of a model's shapes repeat */

    for (size_t i = 0; i < count && !dx_failed(cx); i++) {
        if (!dx_has_list_type(cx, nodes[i]))
            read_scalar(workspace, &roots, nodes[i]);
        else if (!dx_map_get(&is_read, nodes[i]) &&
                 dx_map_set(&workspace->arena, &is_read, nodes[i], true))
            read_scalars_of_list(workspace, &roots, nodes[i]);
    }
    if (dx_failed(cx) || !spell_forms(state, roots.items, roots.count))
        return;
    for (uint32_t i = 0; i < roots.count; i++)
        dx_build_spelling(workspace, state->spellings[roots.items[i]]);
}

bool dx_simplify_in(dx_workspace *workspace, dx_id *nodes, size_t count, dx_origins *origins,
                    dx_headroom headroom)
{
    dx_context *cx = workspace->cx;
    simplifier state = {.workspace = workspace, .headroom = headroom};
    dx_map rebuilt = {0}; /* lists */

    workspace->is_simplifying = true;
    simplify_scalars(&state, nodes, count);
    if (origins && !dx_failed(cx)) {
        origins->failing = dx_find_certain_failure(workspace, state.demands, workspace->forms.count,
                                                   &origins->failure);
        record_origins(&state, origins->roots, count, origins);
    }
    for (size_t i = 0; i < count && !dx_failed(cx); i++) {
        if (!dx_has_list_type(cx, nodes[i])) {
            nodes[i] = built_node(&state, nodes[i]);
            continue;
        }
        if (!dx_map_get(&rebuilt, nodes[i]))
            dx_map_set(&workspace->arena, &rebuilt, nodes[i], rebuild_list(&state, nodes[i]));
        nodes[i] = dx_map_get(&rebuilt, nodes[i]);
    }
    return state.may_improve || workspace->has_powers || workspace->has_branches ||
           !dx_can_afford(workspace);
}
