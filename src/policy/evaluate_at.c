/* One expression's value at given sizes, which must fit the signature and the guards on them. */
#include "base/fault.h"
#include "policy/float_limits.h"
#include "policy/guard_errors.h"
#include "policy/guard_index.h"
#include "policy/point.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/cases.h"
#include "scope/lower.h"

static bool is_list_of_sizes(const dx_context *cx, dx_id list)
{
    for (uint32_t i = 0; i < dx_node_count(cx, list); i++) {
        dx_kind kind = dx_node_kind(cx, dx_node_operand(cx, list, i));
        if (kind != DX_KIND_CONSTANT && kind != DX_KIND_HOLE)
            return false;
    }
    return dx_is_list_node(cx, list);
}

static void give_whole_shape(dx_partial_point *point, dx_id shape, dx_id value)
{
    dx_scope *scope = point->scope;
    dx_context *cx = scope->cx;

    if (!is_list_of_sizes(cx, value))
        dx_fail(cx, DX_ERROR_TYPE, "the value of `%s` must be a list of constants, not `%s`",
                dx_brief_as_named(scope, shape).text, dx_brief(cx, value).text);
    else if (dx_node_kind(cx, shape) == DX_KIND_INPUT && scope->declared_input_count > 0 &&
             dx_node_value(cx, shape) >= scope->input_count)
        dx_fail(cx, DX_ERROR_ARGUMENT, "there is no input %" PRId64 ": the scope has %" PRIu32,
                dx_node_value(cx, shape), scope->input_count);
    else
        dx_give_shape(point, shape, value);
}

static void give_one_size(dx_partial_point *point, dx_id size, dx_id value)
{
    dx_scope *scope = point->scope;
    dx_context *cx = scope->cx;
    bool is_symbol = dx_node_kind(cx, size) == DX_KIND_SYMBOL;

    if (!is_symbol && !dx_is_axis_of_variable(cx, size))
        dx_fail(cx, DX_ERROR_TYPE,
                "`%s` cannot be given a value: it is no symbol, axis, input or tensor",
                dx_brief_as_named(scope, size).text);
    else if (!dx_is_constant_node(cx, value))
        dx_fail(cx, DX_ERROR_TYPE, "the value of `%s` must be an integer constant, not `%s`",
                dx_brief_as_named(scope, size).text, dx_brief(cx, value).text);
    else if (is_symbol && !dx_find_record(scope, size))
        dx_fail(cx, DX_ERROR_NAME,
                "`%s` is given a value, but neither the expression nor its scope has that name",
                dx_brief(cx, size).text);
    else if (dx_admit(scope, size))
        dx_give_size(point, size, value);
}

static void give_values(dx_partial_point *point, const dx_expr *variables, const dx_expr *values,
                        size_t count, bool are_shapes)
{
    dx_scope *scope = point->scope;

    for (size_t i = 0; i < count && !dx_failed(scope->cx); i++) {
        dx_id variable = dx_scope_argument(scope, variables[i], DX_TYPE_INVALID, "dx_evaluate");
        dx_id value = dx_scope_argument(scope, values[i], DX_TYPE_INVALID, "dx_evaluate");

        if (value && dx_is_input_or_tensor(scope->cx, variable) == are_shapes)
            (are_shapes ? give_whole_shape : give_one_size)(point, variable, value);
    }
}

static void refuse_missing(dx_scope *scope, dx_id variable)
{
    dx_fail(scope->cx, DX_ERROR_NAME, "%s has no value: give %s",
            dx_brief_as_named(scope, variable).text,
            dx_node_has(scope->cx, variable, DX_HAS_INPUT) ? "the shape that it reads" : "it one");
}

static void refuse_fault(const dx_partial_point *point, dx_fault fault)
{
    dx_scope *scope = point->scope;

    if (dx_failed(scope->cx))
        return;
    const dx_tape_step *steps = point->tape.steps.items, *step = &steps[fault.culprit];
    if (fault.code == DX_ERROR_UNDECIDED) {
        refuse_missing(scope, step->node);
        return;
    }
    const dx_tape_step *last = &steps[step->operands[step->arity - 1]];
    dx_brief_text divisor = dx_brief_as_named(scope, last->node);
    dx_failed_operation failed = {
        .status = (dx_status)fault.code,
        .opcode = step->opcode,
        .operands = {steps[step->operands[0]].outcome.value, last->outcome.value},
        .divisor = dx_string(dx_is_literal(scope->cx, last->node) ? "" : divisor.text)};
    dx_writer writer = dx_begin_error(dx_error_slot(scope->cx), failed.status);
    dx_write_fault(&writer, &failed);
}

static dx_id number_at(dx_partial_point *point, dx_id lowered)
{
    dx_context *cx = point->scope->cx;
    dx_outcome outcome = dx_outcome_at(point, lowered);

    if (outcome.fault.code == DX_OK)
        return dx_make_literal(cx, dx_node_type(cx, lowered), outcome.value);
    refuse_fault(point, outcome.fault);
    return 0;
}

static dx_id list_at(dx_partial_point *point, dx_id lowered)
{
    dx_context *cx = point->scope->cx;
    dx_id elements[DX_MAX_RANK], list = 0;
    dx_cases cases;

    dx_read_cases(cx, lowered, &cases);
    for (uint32_t i = 0; i < cases.count && !list; i++)
        if (dx_is_boolean(cx, number_at(point, cases.at[i].condition), true))
            list = cases.at[i].value;
    if (!dx_is_list_node(cx, list)) {
        refuse_missing(point->scope, list ? list : lowered);
        return 0;
    }
    for (uint32_t axis = 0; axis < dx_node_count(cx, list); axis++) {
        elements[axis] = number_at(point, dx_node_operand(cx, list, axis));
        if (dx_node_kind(cx, list) == DX_KIND_LIST && dx_node_value(cx, elements[axis]) < 0)
            dx_fail(cx, DX_ERROR_SHAPE,
                    "axis %" PRIu32 " of the result has size %" PRId64
                    ", but a size cannot be negative",
                    axis, dx_node_value(cx, elements[axis]));
    }
    return dx_failed(cx) ? 0
                         : dx_make(cx, dx_node_kind(cx, list), elements, dx_node_count(cx, list));
}

static bool lacks_a_value(const dx_partial_point *point)
{
    const dx_tape *tape = &point->tape;

    for (uint32_t i = 0; i < tape->variables.count; i++)
        if (!dx_map_get(&point->value_of, tape->steps.items[tape->variables.items[i]].node))
            return true;
    return false;
}

static void refuse_given_size(dx_scope *scope, dx_given_size size, int64_t wanted)
{
    dx_context *cx = scope->cx;
    bool is_axis = dx_node_count(cx, size.written) > 0;
    dx_brief_text written = dx_brief_as_named(scope, size.written);
    dx_brief_text lowered = dx_brief_as_named(scope, size.lowered);
    dx_writer writer =
        dx_begin_error(dx_error_slot(cx), is_axis ? DX_ERROR_SHAPE : DX_ERROR_CONTRADICTION);

    dx_write_format(&writer, "%s is %" PRId64 ", but must be ", written.text,
                    dx_node_value(cx, size.value));
    if (size.lowered != size.written && !dx_is_literal(cx, size.lowered))
        dx_write_format(&writer, "%s, which is ", lowered.text);
    dx_write_integer(&writer, wanted);
}

/* Checks that each given size is what the scope has for it. Says whether that was all decided. */
static bool check_given_sizes(dx_partial_point *point)
{
    dx_scope *scope = point->scope;
    dx_context *cx = scope->cx;
    bool is_decided = true;

    for (uint32_t i = 0; i < point->sizes.count && !dx_failed(cx); i++) {
        dx_given_size size = point->sizes.items[i];
        dx_outcome wanted = dx_outcome_at(point, size.lowered);

        if (wanted.fault.code == DX_ERROR_UNDECIDED)
            is_decided = false;
        else if (wanted.fault.code != DX_OK)
            refuse_fault(point, wanted.fault);
        else if (wanted.value != dx_node_value(cx, size.value))
            refuse_given_size(scope, size, wanted.value);
    }
    return is_decided;
}

/* The signature of an input that was not given is no guard, yet `[n - 3]` rules out an `n` of 1. */
static bool may_break_a_signature(const dx_partial_point *point)
{
    const dx_scope *scope = point->scope;
    bool lacks_inputs = point->given_input_count < scope->declared_input_count;

    for (uint32_t i = 0; lacks_inputs && i < point->known.count; i++) {
        const dx_record *record = dx_find_record(scope, point->known.items[i]);
        dx_id constant = dx_map_get(&point->value_of, point->known.items[i]);
        int64_t value = dx_node_value(scope->cx, constant);

        if (record && constant &&
            (record->last_link || record->replacement || value < record->range.low ||
             value > record->range.high))
            return true;
    }
    return false;
}

static dx_outcome guard_outcome(dx_partial_point *point, uint32_t index)
{
    dx_scope *scope = point->scope;
    return dx_outcome_at(point, dx_lower_node(scope, scope->guards.items[index].condition));
}

static bool is_broken_outcome(dx_outcome outcome)
{
    return outcome.fault.code != DX_ERROR_UNDECIDED && !dx_outcome_is(outcome, 1);
}

static void refuse_broken_guard(dx_partial_point *point, uint32_t index)
{
    dx_scope *scope = point->scope;
    dx_guard guard = scope->guards.items[index];
    dx_fault fault = guard_outcome(point, index).fault;
    bool is_decision = guard.kind == DX_GUARD_DECISION;

    if (fault.code != DX_OK && (is_decision || guard.message.length == 0))
        refuse_fault(point, fault);
    else
        dx_bind_point(point);
    if (!dx_failed(scope->cx))
        dx_refuse_on_examples(scope, &guard);
    scope->cx->error.guard = (int32_t)index;
    if (is_decision && scope->cx->error.code == DX_ERROR_REQUIREMENT)
        scope->cx->error.code = DX_MISS;
}

/* Checks the guards on the point's variables, and all from `first_new` on, which may fail whatever
 * is given. Says whether the former were all decided. */
static bool check_guards(dx_partial_point *point, uint32_t first_new)
{
    dx_scope *scope = point->scope;
    uint32_t broken = DX_NO_INDEX;
    bool is_decided = true;
    dx_ids guards = {0};

    dx_find_guards_on(scope, &point->arena, point->known, &guards);
    for (uint32_t i = 0; i < guards.count; i++) {
        dx_outcome outcome = guard_outcome(point, guards.items[i]);

        is_decided &= outcome.fault.code != DX_ERROR_UNDECIDED;
        if (is_broken_outcome(outcome) && guards.items[i] < broken)
            broken = guards.items[i];
    }
    for (uint32_t i = first_new; i < scope->guards.count && i < broken; i++)
        if (is_broken_outcome(guard_outcome(point, i)))
            broken = i;
    if (broken != DX_NO_INDEX)
        refuse_broken_guard(point, broken);
    return is_decided;
}

static void check_float_limits(dx_partial_point *point)
{
    dx_scope *scope = point->scope;

    for (uint32_t i = 0; i < scope->float_limits.count && !dx_failed(scope->cx); i++) {
        dx_guard guard = dx_guard_of_limit(scope->cx, scope->float_limits.items[i]);
        if (dx_outcome_is(dx_outcome_at(point, dx_lower_node(scope, guard.condition)), 0)) {
            dx_bind_point(point);
            dx_refuse_on_examples(scope, &guard);
        }
    }
}

/* Under `3 <= u <= n`, a shape may rest on `n >= 3` with no guard of its own. */
static void refuse_if_impossible(dx_partial_point *point)
{
    dx_guard guard = {.condition = dx_point_condition(point),
                      .kind = DX_GUARD_FACT,
                      .code = DX_ERROR_CONTRADICTION,
                      .axis = -1};

    if (!dx_failed(point->scope->cx) &&
        dx_decide_lowered(point->scope, guard.condition, DX_AS_GUARD | DX_TRY_FALSE) == DX_FALSE)
        dx_refuse_guard(point->scope, &guard);
}

static dx_id value_at(dx_partial_point *point, dx_id node, uint32_t first_new_guard)
{
    dx_context *cx = point->scope->cx;
    dx_id lowered = dx_lower_node(point->scope, node);

    dx_solve_point(point);
    dx_add_to_tape(&point->tape, lowered);
    if (!dx_failed(cx) && lacks_a_value(point))
        dx_complete_point(point);

    bool is_decided = check_given_sizes(point);
    is_decided &= !dx_failed(cx) && check_guards(point, first_new_guard);
    if (!is_decided || may_break_a_signature(point))
        refuse_if_impossible(point);
    check_float_limits(point);
    if (dx_failed(cx))
        return 0;
    return dx_has_list_type(cx, lowered) ? list_at(point, lowered) : number_at(point, lowered);
}

dx_expr dx_evaluate_at(dx_scope *scope, dx_expr e, const dx_expr *variables, const dx_expr *values,
                       size_t count)
{
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_INVALID, "dx_evaluate"), value = 0;
    dx_partial_point point;

    if (!node)
        return (dx_expr){0};
    uint32_t first_new_guard = scope->indexed_guards;
    dx_index_guards(scope);

    dx_mark mark = dx_scope_begin(scope);
    dx_open_point(&point, scope);
    give_values(&point, variables, values, count, true);
    dx_admit(scope, node);
    give_values(&point, variables, values, count, false);
    if (!dx_failed(scope->cx))
        value = value_at(&point, node, first_new_guard);
    dx_arena_free(&point.arena);
    dx_scope_discard(scope, mark);

    /* The ranks that were fixed are gone again, so the index still fits. After a failure, the new
     * guards have yet to pass. */
    scope->indexed_guards = value ? scope->guards.count : first_new_guard;
    return dx_wrap(scope->cx, dx_failed(scope->cx) ? 0 : value);
}
