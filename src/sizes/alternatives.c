/*
 * `p or x`  is  `x`    if `p` and all the conditions imply `x`.
 *
 * So `a <= 64 or a <= 1` loses its second part, and of `p or x` and `not p or x` there is left `x`.
 * The prover reads only a few facts, so each `p` is assumed first, and then only the conditions
 * that it may decide: those with an alternative on the same variables.
 */
#include "sizes/alternatives.h"

#include "expr/fold.h"
#include "expr/walk.h"
#include "form/tuning.h"
#include "periodic/periodic_set.h"
#include "policy/effort.h"
#include "prover/prove.h"

typedef DX_VECTOR(uint32_t) condition_indices;

typedef struct alternative_dropper {
    dx_scope *trial;
    dx_arena *arena;
    dx_ids conditions;
    dx_ids *alternatives; /* of each condition; 0 once dropped */
    dx_map variables_of;  /* a node's variables, as bits that others may share */
    dx_map group_of;      /* from those bits to an index in `groups` */
    DX_VECTOR(condition_indices) groups;
    uint32_t learned; /* conditions, in all */
    bool has_changed;
} alternative_dropper;

/* The side of a comparison that is a choice, or 0. */
static dx_id compared_choice(const dx_context *cx, dx_id condition)
{
    for (uint32_t i = 0; i < 2 && dx_is_comparison_kind(dx_node_kind(cx, condition)); i++)
        if (dx_node_kind(cx, dx_node_operand(cx, condition, i)) == DX_KIND_SELECT)
            return dx_node_operand(cx, condition, i);
    return 0;
}

bool dx_has_alternatives(const dx_context *cx, dx_id condition)
{
    return dx_node_kind(cx, condition) == DX_KIND_OR || compared_choice(cx, condition);
}

/* x == (a if c else b)  is  x == b    if both hold alike, as where `b` is `a` under `c`. */
static void try_each_branch(alternative_dropper *dropper, dx_id *condition)
{
    dx_context *cx = dropper->trial->cx;
    dx_id choice = compared_choice(cx, *condition);

    for (uint32_t branch = 1; choice && branch <= 2; branch++) {
        dx_id sides[] = {dx_node_operand(cx, *condition, 0), dx_node_operand(cx, *condition, 1)};
        sides[sides[0] != choice] = dx_node_operand(cx, choice, branch);
        dx_id plain = dx_make(cx, dx_node_kind(cx, *condition), sides, 2);
        dx_id agree = dx_make_select(cx, *condition, plain, dx_make_unary(cx, DX_KIND_NOT, plain));
        if (agree &&
            dx_try_to_decide(dropper->trial, agree, DX_TRY_TRUE | DX_AS_GUARD) == DX_TRUE) {
            *condition = plain;
            dropper->has_changed = true;
            return;
        }
    }
}

/* Bit 0 is always set, since a map has no 0. */
static uint32_t variable_bits(alternative_dropper *dropper, dx_id root)
{
    dx_context *cx = dropper->trial->cx;
    dx_walk walk = dx_walk_on(cx, dropper->arena, &dropper->variables_of);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        uint32_t bits = dx_is_variable(cx, id) ? 1 | UINT32_C(2) << cx->nodes[id].hash % 31 : 1;
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
            bits |= dx_map_get(&dropper->variables_of, dx_node_operand(cx, id, i));
        dx_map_set(dropper->arena, &dropper->variables_of, id, bits);
    }
    return dx_map_get(&dropper->variables_of, root);
}

/* The conditions with an alternative on the same variables as this one. NULL on failure. */
static condition_indices *group_for(alternative_dropper *dropper, dx_id alternative)
{
    uint32_t bits = variable_bits(dropper, alternative);

    if (bits && dx_map_get_index(&dropper->group_of, bits) == DX_NO_INDEX &&
        DX_PUSH(dropper->arena, &dropper->groups, (condition_indices){0}))
        dx_map_set_index(dropper->arena, &dropper->group_of, bits, dropper->groups.count - 1);
    return dx_failed(dropper->trial->cx)
               ? NULL
               : &dropper->groups.items[dx_map_get_index(&dropper->group_of, bits)];
}

/* A condition with no alternatives is learned once, for every question. */
static void file_condition(alternative_dropper *dropper, uint32_t index)
{
    dx_ids *parts = &dropper->alternatives[index];
    dx_id condition = dropper->conditions.items[index];

    dx_split_junction(dropper->trial->cx, dropper->arena, DX_KIND_OR, condition, parts);
    if (parts->count < 2 || parts->count > DX_MOST_TRIED_ALTERNATIVES) {
        parts->count = 0;
        dx_learn_guard(dropper->trial, condition);
    }
    for (uint32_t i = 0; i < parts->count; i++) {
        condition_indices *group = group_for(dropper, parts->items[i]);
        if (group && (group->count == 0 || group->items[group->count - 1] != index))
            (void)DX_PUSH(dropper->arena, group, index);
    }
}

/* The trial assumes the alternative. */
static void try_to_drop(alternative_dropper *dropper, uint32_t index, dx_id alternative,
                        bool can_hold)
{
    dx_context *cx = dropper->trial->cx;
    dx_ids parts = dropper->alternatives[index];
    uint32_t place = 0;
    dx_id rest = 0;

    while (place < parts.count && parts.items[place] != alternative)
        place++;
    for (uint32_t i = 0; place < parts.count && i < parts.count; i++)
        if (parts.items[i] && i != place)
            rest = rest ? dx_fold_logic(cx, DX_KIND_OR, rest, parts.items[i]) : parts.items[i];
    if (!rest ||
        (can_hold && dx_try_to_decide(dropper->trial, rest, DX_TRY_TRUE | DX_AS_GUARD) != DX_TRUE))
        return;
    parts.items[place] = 0;
    dropper->conditions.items[index] = rest;
    dropper->has_changed = true;
}

static void try_alternative(alternative_dropper *dropper, dx_id alternative)
{
    const condition_indices *group = group_for(dropper, alternative);

    if (!group)
        return;
    dx_mark mark = dx_scope_begin(dropper->trial);
    bool can_hold = dx_learn_guard(dropper->trial, alternative);
    for (uint32_t i = 0; i < group->count && can_hold; i++)
        can_hold = dx_learn_guard(dropper->trial, dropper->conditions.items[group->items[i]]);
    for (uint32_t i = 0; i < group->count && !dx_failed(dropper->trial->cx); i++)
        try_to_drop(dropper, group->items[i], alternative, can_hold);
    dropper->learned += group->count;
    mark.excess_steps = dropper->trial->excess_steps; /* so that the trial stays throttled */
    dx_scope_discard(dropper->trial, mark);
}

bool dx_drop_alternatives(dx_scope *trial, dx_arena *arena, dx_ids conditions)
{
    alternative_dropper dropper = {.trial = trial,
                                   .arena = arena,
                                   .conditions = conditions,
                                   .alternatives = DX_NEW(arena, dx_ids, conditions.count)};
    dx_map is_tried = {0};

    for (uint32_t i = 0; i < conditions.count && !dx_failed(trial->cx); i++)
        try_each_branch(&dropper, &conditions.items[i]);
    for (uint32_t i = 0; i < conditions.count && !dx_failed(trial->cx); i++) {
        dropper.alternatives[i] = (dx_ids){0};
        file_condition(&dropper, i);
    }
    for (uint32_t i = 0; i < conditions.count && !dx_failed(trial->cx); i++)
        for (uint32_t j = dropper.alternatives[i].count; j-- > 0;) {
            dx_id alternative = dropper.alternatives[i].items[j];
            if (alternative && dropper.learned < DX_MOST_LEARNED_FOR_ALTERNATIVES &&
                !dx_map_get(&is_tried, alternative) && dx_map_set(arena, &is_tried, alternative, 1))
                try_alternative(&dropper, alternative);
        }
    return dropper.has_changed;
}
