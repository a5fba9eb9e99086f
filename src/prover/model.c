/* The values of forms, at the search's point and in its model. */
#include "form/operations.h"
#include "prover/search.h"

typedef enum form_outcome { OUTCOME_FALSE, OUTCOME_NONE, OUTCOME_TRUE } form_outcome;

static form_outcome outcome_of_form(dx_search *search, dx_view view, const dx_condition *condition);
static bool value_of_atom(dx_search *search, dx_view view, dx_atom *atom, int64_t *value);

static int64_t least_size_of(dx_search *search, dx_atom *atom)
{
    return dx_interval_nearest(dx_atom_range(search->workspace, atom), 0);
}

static bool grow_states(dx_search *search, uint32_t needed)
{
    uint32_t capacity = needed + needed / 2 + 4, count = search->solver.variable_count;
    dx_atom_state *states = DX_NEW(&search->workspace->arena, dx_atom_state, capacity);
    int64_t *values = DX_NEW(&search->workspace->arena, int64_t, capacity);

    if (!states || !values)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        states[i] = search->states[i];
        values[i] = search->solver.values[i];
    }
    search->states = states;
    search->solver.values = values;
    search->state_capacity = capacity;
    return true;
}

bool dx_meet_atoms(dx_search *search)
{
    dx_workspace *workspace = search->workspace;
    uint32_t *count = &search->solver.variable_count;

    if (workspace->atoms.count > search->state_capacity &&
        !grow_states(search, workspace->atoms.count))
        return false;
    for (; *count < workspace->atoms.count; ++*count) {
        dx_atom *atom = workspace->atoms.items[*count];
        search->states[*count] = (dx_atom_state){.bounds.range = DX_ANY_INTEGER};
        search->solver.values[*count] = 0;
        if (!dx_is_free_atom(search, atom))
            continue;
        search->states[*count].chosen = least_size_of(search, atom);
        if (!DX_PUSH(&workspace->arena, &search->variables, atom))
            return false;
    }
    return true;
}

static bool value_of_sum(dx_search *search, dx_view view, const dx_polynomial *p, int64_t *value)
{
    int64_t term;

    dx_spend(&search->solver, 1 + p->count / 4);
    *value = p->constant;
    for (uint32_t i = 0; i < p->count; i++)
        if (!value_of_atom(search, view, p->terms[i].atom, &term) ||
            !dx_checked_mul(term, p->terms[i].coefficient, &term) ||
            !dx_checked_add(*value, term, value))
            return false;
    return true;
}

static bool fold_parts(dx_search *search, dx_view view, const dx_atom *atom, int64_t *value)
{
    dx_kind kind = atom->kind == DX_ATOM_PRODUCT    ? DX_KIND_MUL
                   : atom->kind == DX_ATOM_QUOTIENT ? DX_KIND_FLOORDIV
                   : atom->kind == DX_ATOM_MINIMUM  ? DX_KIND_MIN
                                                    : atom->operation;
    int64_t part;

    DX_ASSERT(atom->count > 0 && atom->kind != DX_ATOM_CHOICE);
    for (uint32_t i = 0; i < atom->count; i++) {
        if (atom->kind == DX_ATOM_PRODUCT ? !value_of_atom(search, view, atom->factors[i], &part)
                                          : !value_of_sum(search, view, atom->operands[i], &part))
            return false;
        if (i == 0)
            *value = part;
        else if (dx_apply(kind, *value, part, value) != DX_OK)
            return false;
    }
    return true;
}

static bool value_from_parts(dx_search *search, dx_view view, dx_atom *atom, int64_t *value)
{
    if (dx_is_free_atom(search, atom)) {
        *value =
            view == DX_AT_POINT ? search->states[atom->index].chosen : least_size_of(search, atom);
        return true;
    }
    if (atom->kind != DX_ATOM_CHOICE)
        return fold_parts(search, view, atom, value);
    form_outcome outcome = outcome_of_form(search, view, atom->condition);
    return outcome != OUTCOME_NONE &&
           value_of_sum(search, view, atom->operands[outcome == OUTCOME_FALSE], value);
}

static bool value_of_atom(dx_search *search, dx_view view, dx_atom *atom, int64_t *value)
{
    dx_atom_state *state = &search->states[atom->index];
    struct dx_atom_value *cached = &state->cached[view];

    if (view == DX_IN_MODEL && state->is_active) {
        *value = search->solver.values[atom->index];
        return true;
    }
    if (cached->stamp != search->stamps[view]) {
        cached->exists = value_from_parts(search, view, atom, &cached->value);
        cached->stamp = search->stamps[view];
    }
    *value = cached->value;
    return cached->exists;
}

static form_outcome outcome_of_junction(dx_search *search, dx_view view,
                                        const dx_condition *condition)
{
    form_outcome settling = condition->kind == DX_CONDITION_ANY ? OUTCOME_TRUE : OUTCOME_FALSE;
    form_outcome outcome = settling == OUTCOME_TRUE ? OUTCOME_FALSE : OUTCOME_TRUE;

    if (!dx_spend(&search->solver, 1))
        return OUTCOME_NONE;
    for (uint32_t i = 0; i < condition->count; i++) {
        form_outcome part = outcome_of_form(search, view, condition->operands[i]);
        if (part == settling)
            return part;
        if (part == OUTCOME_NONE)
            outcome = part;
    }
    return outcome;
}

static form_outcome outcome_of_form(dx_search *search, dx_view view, const dx_condition *condition)
{
    dx_condition_kind kind = condition->kind;
    int64_t value;

    if (dx_is_truth(condition))
        return kind == DX_CONDITION_TRUE ? OUTCOME_TRUE : OUTCOME_FALSE;
    if (!condition->polynomial)
        return outcome_of_junction(search, view, condition);
    if (!value_of_sum(search, view, condition->polynomial, &value))
        return OUTCOME_NONE;
    bool holds =
        kind == DX_CONDITION_NONNEGATIVE ? value >= 0 : (value == 0) == (kind == DX_CONDITION_ZERO);
    return holds ? OUTCOME_TRUE : OUTCOME_FALSE;
}

bool dx_value_in(dx_search *search, dx_view view, const dx_polynomial *p, int64_t *value)
{
    return p && dx_meet_atoms(search) && value_of_sum(search, view, p, value);
}

bool dx_is_true_in(dx_search *search, dx_view view, const dx_condition *condition)
{
    return dx_meet_atoms(search) && outcome_of_form(search, view, condition) == OUTCOME_TRUE;
}

bool dx_is_consistent(dx_search *search, const dx_atom *atom)
{
    int64_t value = 0;

    if (dx_is_free_atom(search, atom))
        return true;
    return fold_parts(search, DX_IN_MODEL, atom, &value) &&
           value == search->solver.values[atom->index];
}

void dx_adopt_model(dx_search *search)
{
    search->stamps[DX_AT_POINT]++;
    search->stamps[DX_IN_MODEL]++;
    for (uint32_t i = 0; i < search->variables.count; i++) {
        dx_atom *atom = search->variables.items[i];
        dx_atom_state *state = &search->states[atom->index];
        state->chosen =
            state->is_active ? search->solver.values[atom->index] : least_size_of(search, atom);
    }
}
