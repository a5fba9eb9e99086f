#include "policy/point.h"

#include "expr/fold.h"
#include "policy/signature.h"
#include "prover/facts.h"
#include "scope/lower.h"
#include "simplifier/simplify.h"

void dx_open_point(dx_partial_point *point, dx_scope *scope)
{
    DX_ASSERT(scope->open_calls > 0);
    *point = (dx_partial_point){.scope = scope, .arena = dx_arena_on(&scope->cx->memory)};
    point->tape = (dx_tape){.cx = scope->cx, .arena = &point->arena};
}

void dx_give_size(dx_partial_point *point, dx_id written, dx_id value)
{
    dx_scope *scope = point->scope;
    dx_context *cx = scope->cx;
    const dx_record *record = dx_find_record(scope, written);

    if (dx_node_value(cx, value) < 0 && !(record && record->is_signed))
        dx_fail(cx, DX_ERROR_SHAPE, "%s = %" PRId64 " is negative, but it is a size",
                dx_brief_as_named(scope, written).text, dx_node_value(cx, value));
    (void)DX_PUSH(&point->arena, &point->sizes, (dx_given_size){written, 0, value});
}

static void fix_rank(dx_scope *scope, dx_id shape, dx_id sizes)
{
    dx_context *cx = scope->cx;
    const dx_record *record = dx_find_record(scope, shape);
    uint32_t rank = dx_node_count(cx, sizes);
    dx_id axes[DX_MAX_RANK];

    if (record && record->shape) {
        uint32_t declared = dx_node_count(cx, record->shape);
        if (declared != rank)
            dx_fail(cx, DX_ERROR_RANK, "`%s` must have rank %" PRIu32 ", but is %s",
                    dx_brief_as_named(scope, shape).text, declared, dx_brief(cx, sizes).text);
        return;
    }
    for (uint32_t axis = 0; axis < rank; axis++)
        axes[axis] = dx_make_dim(cx, shape, axis);
    dx_set_shape(scope, shape, rank ? axes : NULL, rank);
}

void dx_give_shape(dx_partial_point *point, dx_id shape, dx_id sizes)
{
    dx_scope *scope = point->scope;
    dx_context *cx = scope->cx;

    shape = dx_mapped_shape(scope, shape);
    if (dx_node_kind(cx, shape) == DX_KIND_INPUT) {
        uint32_t index = (uint32_t)dx_node_value(cx, shape);
        point->input_count = index < point->input_count ? point->input_count : index + 1;
        point->given_input_count += !dx_map_get(&point->shape_of, shape);
    }
    fix_rank(scope, shape, sizes);
    dx_map_set(&point->arena, &point->shape_of, shape, sizes);
    (void)DX_PUSH(&point->arena, &point->known, shape);
    for (uint32_t axis = 0; axis < dx_node_count(cx, sizes) && !dx_failed(cx); axis++)
        if (dx_is_constant_node(cx, dx_node_operand(cx, sizes, axis)))
            dx_give_size(point, dx_make_dim(cx, shape, axis), dx_node_operand(cx, sizes, axis));
}

static void assign_variable(dx_partial_point *point, dx_id variable, dx_id value)
{
    if (!value || dx_map_get(&point->value_of, variable))
        return;
    dx_map_set(&point->arena, &point->value_of, variable, value);
    (void)DX_PUSH(&point->arena, &point->known, variable);
    if (dx_map_get(&point->tape.step_of, variable))
        point->computed_steps = point->computed_variables = 0;
}

dx_outcome dx_outcome_at(dx_partial_point *point, dx_id lowered)
{
    dx_context *cx = point->scope->cx;
    dx_tape *tape = &point->tape;
    uint32_t index = dx_add_to_tape(tape, lowered);

    if (dx_failed(cx) || !lowered)
        return (dx_outcome){.fault.code = DX_ERROR_UNDECIDED};
    for (; point->computed_variables < tape->variables.count; point->computed_variables++) {
        uint32_t step = tape->variables.items[point->computed_variables];
        dx_id value = dx_map_get(&point->value_of, tape->steps.items[step].node);

        tape->steps.items[step].outcome = value ? (dx_outcome){.value = dx_node_value(cx, value)}
                                                : (dx_outcome){0, {step, DX_ERROR_UNDECIDED, 0}};
    }
    dx_run_tape_from(tape, point->computed_steps);
    point->computed_steps = tape->steps.count;
    return tape->steps.items[index].outcome;
}

/* symbol = (axis - known) // factor. If that is not exact, or is a negative size, the symbol gets a
 * value on which the axis is found wrong. */
static void solve_at_point(dx_partial_point *point, dx_solution solution)
{
    dx_scope *scope = point->scope;
    dx_context *cx = scope->cx;
    dx_id sizes = dx_map_get(&point->shape_of, dx_make_leaf(cx, DX_KIND_INPUT, solution.input));
    int64_t value;

    if (!sizes || dx_map_get(&point->value_of, solution.symbol))
        return;
    uint32_t axis = (uint32_t)solution.axis + (solution.axis < 0 ? dx_node_count(cx, sizes) : 0);
    dx_id size = dx_node_operand(cx, sizes, axis);
    dx_outcome known = dx_outcome_at(point, dx_lower_node(scope, solution.known));
    if (!dx_is_constant_node(cx, size) || known.fault.code != DX_OK ||
        !dx_checked_sub(dx_node_value(cx, size), known.value, &value) ||
        dx_checked_floordiv(value, solution.factor, &value) != DX_OK)
        return;
    if (!dx_find_record(scope, solution.symbol)->is_signed)
        value = dx_greater(value, 0);
    assign_variable(point, solution.symbol, dx_make_constant(cx, value));
}

void dx_solve_point(dx_partial_point *point)
{
    dx_scope *scope = point->scope;

    for (uint32_t i = 0; i < point->sizes.count && !dx_failed(scope->cx); i++) {
        dx_given_size *size = &point->sizes.items[i];

        size->lowered = dx_lower_node(scope, size->written);
        if (dx_is_variable(scope->cx, size->lowered))
            assign_variable(point, size->lowered, size->value);
    }
    for (uint32_t i = 0; i < scope->solutions.count && !dx_failed(scope->cx) &&
                         scope->solutions.items[i].input < point->input_count;
         i++)
        solve_at_point(point, scope->solutions.items[i]);
}

dx_id dx_point_condition(const dx_partial_point *point)
{
    dx_context *cx = point->scope->cx;
    dx_id all = dx_make_boolean(cx, true);

    for (uint32_t i = 0; i < point->sizes.count; i++) {
        dx_given_size size = point->sizes.items[i];
        all = dx_fold(cx, DX_KIND_AND, all, dx_fold(cx, DX_KIND_EQ, size.lowered, size.value));
    }
    return all;
}

void dx_complete_point(dx_partial_point *point)
{
    dx_scope *scope = point->scope;
    const dx_tape *tape = &point->tape;
    dx_mark mark = dx_scope_begin(scope);
    dx_id condition = dx_point_condition(point);
    bool is_possible = condition && dx_learn(scope, condition);

    for (uint32_t i = 0; is_possible && i < tape->variables.count && !dx_failed(scope->cx); i++) {
        dx_id variable = tape->steps.items[tape->variables.items[i]].node;
        dx_id value =
            dx_map_get(&point->value_of, variable) ? 0 : dx_simplify_node(scope, variable);

        if (dx_is_literal(scope->cx, value))
            assign_variable(point, variable, value);
    }
    dx_scope_discard(scope, mark);
}

void dx_bind_point(const dx_partial_point *point)
{
    for (uint32_t i = 0; i < point->known.count; i++) {
        dx_id variable = point->known.items[i], value = dx_map_get(&point->value_of, variable);
        dx_record *record = value ? dx_change_record(point->scope, variable) : NULL;

        if (record) {
            record->binding = value;
            dx_note_definition(point->scope, variable);
        }
    }
}
