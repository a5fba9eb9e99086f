#include "scope/cases.h"

#include "expr/fold.h"

static bool is_choice_of_lists(const dx_context *cx, dx_id id)
{
    return dx_node_kind(cx, id) == DX_KIND_SELECT && dx_has_list_type(cx, id);
}

static void add_case(dx_context *cx, dx_cases *cases, dx_id condition, dx_id value)
{
    bool never_counts = dx_is_boolean(cx, condition, false);

    for (uint32_t i = 0; i < cases->count; i++)
        never_counts |=
            cases->at[i].condition == condition || dx_is_boolean(cx, cases->at[i].condition, true);
    if (never_counts)
        return;
    if (cases->count < DX_MOST_CASES)
        cases->at[cases->count++] = (dx_case){condition, value};
    else
        dx_fail(cx, DX_ERROR_LIMIT,
                "a list is a choice among more than %d forms (DX_MAX_RANK + 1); giving the "
                "ranks of the inputs may settle some",
                DX_MOST_CASES);
}

void dx_add_cases(dx_context *cx, dx_cases *cases, dx_id condition, dx_id value)
{
    for (; is_choice_of_lists(cx, value); value = dx_node_operand(cx, value, 2))
        add_case(cx, cases,
                 dx_fold_logic(cx, DX_KIND_AND, condition, dx_node_operand(cx, value, 0)),
                 dx_node_operand(cx, value, 1));
    add_case(cx, cases, condition, value);
}

void dx_read_cases(dx_context *cx, dx_id lowered_list, dx_cases *cases)
{
    cases->count = 0;
    dx_add_cases(cx, cases, dx_make_boolean(cx, true), lowered_list);
}

/* Equal branches are no choice, unless that would lose an error in the condition. */
static dx_id choose_value(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    return a == b && !dx_node_has(cx, condition, DX_HAS_PARTIAL)
               ? a
               : dx_make_select(cx, condition, a, b);
}

/* [a, *x] if c else [b, *x]  =  [a if c else b, *x].    0 unless the items line up so. */
static dx_id choose_elements(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    dx_items taken, other;
    bool has_element = false;

    if (!dx_read_items(cx, a, &taken) || !dx_read_items(cx, b, &other) ||
        taken.count != other.count)
        return 0;
    for (uint32_t i = 0; i < taken.count; i++) {
        if (!dx_has_list_type(cx, taken.at[i]) && !dx_has_list_type(cx, other.at[i]))
            has_element = true;
        else if (taken.at[i] != other.at[i])
            return 0;
    }
    for (uint32_t i = 0; i < taken.count; i++)
        if (!dx_has_list_type(cx, taken.at[i]))
            taken.at[i] = choose_value(cx, condition, taken.at[i], other.at[i]);
    taken.are_strides |= other.are_strides;
    return has_element ? dx_make_from_items(cx, &taken) : 0;
}

dx_id dx_make_from_cases(dx_context *cx, const dx_cases *cases)
{
    if (dx_failed(cx) || cases->count == 0)
        return 0;
    dx_id rest = cases->at[cases->count - 1].value;
    for (uint32_t i = cases->count - 1; i-- > 0;) {
        dx_case next = cases->at[i];
        dx_id merged =
            dx_has_list_type(cx, rest) ? choose_elements(cx, next.condition, next.value, rest) : 0;

        rest = merged ? merged : choose_value(cx, next.condition, next.value, rest);
    }
    return rest;
}

dx_id dx_choose_list(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    dx_cases cases;

    cases.count = 0;
    dx_add_cases(cx, &cases, condition, a);
    dx_add_cases(cx, &cases, dx_make_boolean(cx, true), b);
    return dx_make_from_cases(cx, &cases);
}

dx_id dx_case_counts(dx_context *cx, const dx_cases *cases, uint32_t index)
{
    dx_id all = dx_make_boolean(cx, true);

    for (uint32_t i = 0; i < index; i++)
        all = dx_fold_logic(cx, DX_KIND_AND, all,
                            dx_make_unary(cx, DX_KIND_NOT, cases->at[i].condition));
    return dx_fold_logic(cx, DX_KIND_AND, all, cases->at[index].condition);
}
