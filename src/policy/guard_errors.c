#include "policy/guard_errors.h"

#include "base/fault.h"
#include "expr/print.h"
#include "expr/walk.h"
#include "policy/explain.h"
#include "policy/guards.h"
#include "prover/facts.h"
#include "prover/prove.h"
#include "scope/example.h"
#include "scope/lower.h"

enum { MOST_CULPRITS = 8 };

/* The error is written apart from the context's, since writing it builds and simplifies. */
typedef struct refusal_report {
    dx_explainer explainer; /* first, so that a pointer to it is one to this */
    bool uses_examples;
    dx_arena arena;
    dx_map input_names;
    dx_error error;
} refusal_report;

/* A number as a message shows it: its example where those count, or else simplified. 0 if it has
 * no value there. */
static dx_id shown_number(const refusal_report *report, dx_id written)
{
    dx_scope *scope = report->explainer.scope;
    int64_t value;
    dx_id missing;
    dx_status status = report->uses_examples ? dx_example_value(scope, written, &value, &missing)
                                             : DX_ERROR_UNDECIDED;

    if (status == DX_ERROR_UNDECIDED)
        return dx_simplify_node(scope, written);
    return status == DX_OK ? dx_make_constant(scope->cx, value) : 0;
}

static void write_value_now(dx_explainer *explainer, dx_id written)
{
    bool is_number = dx_node_type(explainer->scope->cx, written) != DX_TYPE_LIST;
    dx_id shown = is_number ? shown_number((refusal_report *)explainer, written) : written;

    if (shown)
        dx_write_as_named(explainer, shown);
    else
        dx_write(&explainer->writer, "?");
}

static void begin_refusal(refusal_report *report, dx_scope *scope, const dx_guard *guard)
{
    dx_status code = guard->code == DX_MISS ? DX_ERROR_REQUIREMENT : guard->code;

    report->arena = dx_arena_on(&scope->cx->memory);
    report->explainer = (dx_explainer){.scope = scope,
                                       .guard = guard,
                                       .input_names = &report->input_names,
                                       .writer = dx_begin_error(&report->error, code),
                                       .write_words = dx_write_text,
                                       .write_value = write_value_now};
    report->error.span = guard->span;
    report->error.axis = guard->axis;
    dx_find_input_names(scope, &report->arena, &report->input_names);
    dx_write_origin(&report->explainer);
}

static void end_refusal(refusal_report *report)
{
    dx_error *slot = dx_error_slot(report->explainer.scope->cx);

    dx_end_line(&report->explainer.writer);
    if (slot)
        *slot = report->error;
    dx_arena_free(&report->arena);
}

/* The operation in a written node that fails on the example sizes, or 0. */
static dx_id failed_operation(dx_scope *scope, dx_id written)
{
    dx_id outcome = dx_example_outcome(scope, dx_lower_node(scope, written));
    dx_status status = dx_outcome_status(scope, outcome);

    return status == DX_OK || status == DX_ERROR_UNDECIDED ? 0 : outcome;
}

void dx_write_example_fault(dx_scope *scope, dx_writer *writer, dx_id written, const dx_map *names)
{
    dx_context *cx = scope->cx;
    dx_id operation = failed_operation(scope, written), last = 0;
    dx_failed_operation failed = {.status = dx_outcome_status(scope, operation),
                                  .opcode = dx_operators[dx_node_kind(cx, operation)].opcode};

    for (uint32_t i = 0; i < dx_node_count(cx, operation); i++) {
        last = dx_node_operand(cx, operation, i);
        failed.operands[i] = dx_node_value(cx, dx_example_outcome(scope, last));
    }
    dx_brief_text divisor = dx_brief_with_names(cx, last, names);
    failed.divisor = dx_string(dx_is_constant_node(cx, last) ? "" : divisor.text);
    if (!dx_failed(cx))
        dx_write_fault(writer, &failed);
}

/* Whether a condition is false on the example sizes, or has no value there. */
static bool is_broken_by_examples(dx_scope *scope, dx_id condition)
{
    int64_t holds;
    dx_id missing;

    return dx_example_value(scope, condition, &holds, &missing) != DX_ERROR_UNDECIDED && !holds;
}

static void write_false_guard(refusal_report *report)
{
    dx_explainer *explainer = &report->explainer;
    dx_scope *scope = explainer->scope;
    dx_reason reasons[DX_MOST_REASONS], *reason = reasons;
    const dx_reason *last = &reasons[dx_find_reasons(scope->cx, explainer->guard, reasons) - 1];

    while (reason < last && !is_broken_by_examples(scope, reason->condition))
        reason++;
    for (size_t i = 0; i < 2 && reason->values[i]; i++) {
        dx_id value = shown_number(report, reason->values[i]);
        if (dx_is_constant_node(scope->cx, value))
            report->error.values[i] = dx_node_value(scope->cx, value);
    }
    dx_write_opening(explainer);
    dx_write_ending(explainer, reason);
    if (explainer->guard->message.length == 0 && failed_operation(scope, reason->condition)) {
        dx_write(&explainer->writer, "; ");
        dx_write_example_fault(scope, &explainer->writer, reason->condition, &report->input_names);
    }
}

/* Names the variables of the guard that have values: those that are bound, or else examples. */
static void write_given_sizes(refusal_report *report, bool are_examples)
{
    dx_explainer *explainer = &report->explainer;
    dx_scope *scope = explainer->scope;
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(scope->cx, &report->arena, &seen);
    const char *opening = are_examples ? ", on the example " : ", where ";
    int shown = 0;

    for (dx_id id = dx_walk_from(&walk, explainer->guard->condition);
         id && shown < DX_MOST_SHOWN_SIZES; id = dx_walk_next(&walk)) {
        dx_id value = dx_is_variable(scope->cx, id) ? dx_lower_node(scope, id) : 0;
        if (value && are_examples)
            value = dx_example_outcome(scope, value);
        if (dx_is_constant_node(scope->cx, value)) {
            dx_write(&explainer->writer, shown++ ? ", " : opening);
            dx_write_as_named(explainer, id);
            dx_write_format(&explainer->writer, " = %" PRId64, dx_node_value(scope->cx, value));
        }
        dx_map_set(&report->arena, &seen, id, 1);
    }
}

void dx_refuse_on_examples(dx_scope *scope, const dx_guard *guard)
{
    refusal_report report = {.uses_examples = true};
    bool is_decision = guard->kind == DX_GUARD_DECISION;
    dx_id failed = failed_operation(scope, guard->condition);

    begin_refusal(&report, scope, guard);
    if (failed && (is_decision || guard->message.length == 0))
        report.error.code = dx_outcome_status(scope, failed);
    /* A branch without a value was not taken either way, so only its error is told. */
    if (failed && is_decision)
        dx_write_example_fault(scope, &report.explainer.writer, guard->condition,
                               &report.input_names);
    else
        write_false_guard(&report);
    if (guard->message.length == 0)
        write_given_sizes(&report, dx_node_has(scope->cx, dx_lower_node(scope, guard->condition),
                                               DX_HAS_VARIABLE));
    end_refusal(&report);
}

/* Assumes the scope's guards from `first` up to `end`; says whether that refutes the condition. */
static bool refutes_with(dx_scope *trial, dx_scope *scope, uint32_t first, uint32_t end,
                         dx_id lowered)
{
    for (uint32_t i = first; i < end; i++)
        if (!dx_learn(trial, dx_lower_node(scope, scope->guards.items[i].condition)))
            return true;
    if (dx_decide_lowered(trial, lowered, DX_TRY_FALSE | DX_AS_GUARD) == DX_FALSE)
        return true;
    dx_mark mark = dx_scope_begin(trial);
    bool fits = dx_learn(trial, lowered);
    dx_scope_discard(trial, mark);
    return !fits;
}

/* The last guard of the shortest prefix of the first `count` that refutes the condition. */
static uint32_t find_culprit(dx_scope *trial, dx_scope *scope, uint32_t count, dx_id lowered)
{
    dx_mark start = dx_scope_begin(trial);
    uint32_t innocent = 0;

    while (count - innocent > 1) {
        uint32_t middle = innocent + (count - innocent) / 2;
        dx_mark mark = dx_scope_begin(trial);
        if (refutes_with(trial, scope, innocent, middle, lowered)) {
            dx_scope_rollback(trial, mark);
            count = middle;
        } else {
            innocent = middle;
        }
        dx_scope_end(trial, mark);
    }
    dx_scope_discard(trial, start);
    return innocent;
}

/* Lists a few guards that together refute the condition, latest first. Returns how many. */
static uint32_t find_culprits(dx_scope *scope, dx_id lowered, uint32_t *culprits)
{
    dx_scope *trial = dx_scope_without_guards(scope);
    uint32_t found = 0, end = scope->guards.count;
    bool is_refuted = !trial || refutes_with(trial, scope, 0, 0, lowered);

    while (!is_refuted && end > 0 && found <= MOST_CULPRITS) {
        end = culprits[found++] = find_culprit(trial, scope, end, lowered);
        is_refuted = refutes_with(trial, scope, end, end + 1, lowered);
    }
    dx_scope_free(trial);
    return found;
}

static void write_contradiction(refusal_report *report, const uint32_t *culprits, uint32_t count)
{
    dx_explainer *explainer = &report->explainer;
    uint32_t shown = count < MOST_CULPRITS ? count : MOST_CULPRITS;

    if (explainer->guard->kind == DX_GUARD_FACT)
        report->error.code = DX_ERROR_CONTRADICTION;
    dx_write_as_named(explainer, explainer->guard->condition);
    dx_write(&explainer->writer, count > 0 ? " contradicts " : " can never hold");
    for (uint32_t i = shown; i-- > 0;) {
        dx_write_as_named(explainer, explainer->scope->guards.items[culprits[i]].condition);
        dx_write(&explainer->writer, i > 0 ? ", " : count > shown ? " and earlier facts" : "");
    }
    if (count > 0)
        report->error.guard = (int32_t)culprits[0];
    write_given_sizes(report, false);
}

/* Gives each variable that has no example the least size that it can have. */
static void invent_examples(dx_scope *scope, dx_id lowered)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(scope->cx, &arena, &seen);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk)) {
        const dx_record *record = dx_find_record(scope, id);
        if (dx_is_variable(scope->cx, id))
            dx_set_new_example(scope, id, record ? dx_interval_nearest(record->range, 0) : 0);
        dx_map_set(&arena, &seen, id, 1);
    }
    dx_arena_free(&arena);
}

void dx_refuse_guard(dx_scope *scope, const dx_guard *guard)
{
    refusal_report report = {0};
    dx_id lowered = dx_lower_node(scope, guard->condition);
    bool has_message = guard->message.length > 0;
    uint32_t culprits[MOST_CULPRITS + 1];
    uint32_t count = has_message ? 0 : find_culprits(scope, lowered, culprits);

    if (!has_message && count == 0 &&
        dx_decide_lowered(scope, dx_has_value(scope->cx, lowered), DX_TRY_FALSE) == DX_FALSE) {
        /* It has a value nowhere. The caller's failure takes the invented examples back. */
        invent_examples(scope, lowered);
        dx_refuse_on_examples(scope, guard);
        return;
    }
    begin_refusal(&report, scope, guard);
    if (has_message)
        write_false_guard(&report);
    else
        write_contradiction(&report, culprits, count);
    end_refusal(&report);
}
