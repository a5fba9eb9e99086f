#include "policy/guard_errors.h"

#include "expr/print.h"
#include "expr/walk.h"
#include "policy/guards.h"
#include "prover/facts.h"
#include "prover/prove.h"
#include "scope/example.h"
#include "scope/lower.h"
#include "scope/message.h"

enum { MOST_CULPRITS = 8, MOST_SHOWN_SIZES = 6 };

/* The error is written apart from the context's, since writing it builds and simplifies. */
typedef struct refusal_report {
    dx_scope *scope;
    const dx_guard *guard;
    bool uses_examples;
    dx_error error;
    dx_writer writer;
} refusal_report;

static void begin_refusal(refusal_report *report, dx_status code)
{
    const dx_guard *guard = report->guard;

    report->writer = dx_begin_error(&report->error, code == DX_MISS ? DX_ERROR_REQUIREMENT : code);
    report->error.span = guard->span;
    report->error.axis = guard->axis;
    if (guard->origin.length > 0)
        dx_write_format(&report->writer, "%.*s: ", DX_SHOW(guard->origin));
}

static void end_refusal(refusal_report *report)
{
    dx_error *slot = dx_error_slot(report->scope->cx);

    dx_mark_cut(&report->writer);
    for (char *c = report->error.message; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    if (slot)
        *slot = report->error;
}

/* A written number as a message shows it: its example where those count, or else simplified. */
static dx_id shown_number(refusal_report *report, dx_id node)
{
    int64_t value;
    dx_id missing;

    if (report->uses_examples && dx_example_value(report->scope, node, &value, &missing) == DX_OK)
        return dx_make_constant(report->scope->cx, value);
    return dx_simplify_node(report->scope, node);
}

static void write_shown_value(refusal_report *report, dx_id node)
{
    dx_context *cx = report->scope->cx;
    const dx_record *record = dx_find_record(report->scope, node);
    dx_id list = record && record->shape ? record->shape : node;

    if (!dx_is_list_node(cx, list)) {
        bool is_number = dx_node_type(cx, node) != DX_TYPE_LIST;
        dx_write_brief(cx, &report->writer, is_number ? shown_number(report, node) : node);
        return;
    }
    dx_write(&report->writer, "[");
    for (uint32_t i = 0; i < dx_node_count(cx, list); i++) {
        dx_id element = dx_node_operand(cx, list, i);
        dx_write(&report->writer, i > 0 ? ", " : "");
        if (dx_node_has(cx, element, DX_HAS_HOLE))
            dx_write(&report->writer, "-1");
        else
            dx_write_brief(cx, &report->writer, shown_number(report, element));
    }
    dx_write(&report->writer, "]");
}

static void write_guard_message(refusal_report *report)
{
    dx_guard rest = *report->guard;

    for (dx_id value; (value = dx_write_to_next_value(&report->writer, &rest, dx_write_text));)
        write_shown_value(report, value);
}

/* The part of a condition that fails: `a` in `a and b`, unless that is true. */
static dx_id failing_part(refusal_report *report)
{
    dx_context *cx = report->scope->cx;
    dx_id part = report->guard->condition, missing;
    int64_t value;

    while (dx_node_kind(cx, part) == DX_KIND_AND) {
        dx_id first = dx_node_operand(cx, part, 0);
        bool is_false = dx_example_value(report->scope, first, &value, &missing) == DX_OK && !value;
        part = is_false ? first : dx_node_operand(cx, part, 1);
    }
    return part;
}

/* Puts the sides of a comparison in the error's `values`, and says whether both are numbers. */
static bool find_sides(refusal_report *report, dx_id part)
{
    dx_context *cx = report->scope->cx;
    int64_t sides[2];

    if (!dx_is_comparison_kind(dx_node_kind(cx, part)))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        dx_id side = dx_node_operand(cx, part, i);
        if (dx_node_type(cx, side) != DX_TYPE_INTEGER)
            return false;
        side = shown_number(report, side);
        if (!dx_is_constant_node(cx, side))
            return false;
        sides[i] = dx_node_value(cx, side);
    }
    memcpy(report->error.values, sides, sizeof sides);
    return true;
}

static void write_false_guard(refusal_report *report)
{
    dx_context *cx = report->scope->cx;
    dx_id condition = report->guard->condition;
    dx_id part = report->uses_examples ? failing_part(report) : condition;

    begin_refusal(report, report->guard->code);
    bool has_sides = find_sides(report, part);
    if (report->guard->message.length > 0) {
        write_guard_message(report);
        return;
    }
    dx_write_format(&report->writer, "%s does not hold", dx_brief(cx, condition).text);
    if (part != condition)
        dx_write_format(&report->writer, " at %s", dx_brief(cx, part).text);
    if (has_sides)
        dx_write_format(&report->writer, ": the sides are %" PRId64 " and %" PRId64,
                        report->error.values[0], report->error.values[1]);
}

static void write_failed_step(refusal_report *report, dx_id step, dx_status status)
{
    dx_context *cx = report->scope->cx;
    dx_kind kind = dx_node_kind(cx, step);
    const char *cause = status == DX_ERROR_DIVISION_BY_ZERO ? "divides by zero"
                        : status == DX_ERROR_OVERFLOW       ? "overflows 64 bits"
                        : kind == DX_KIND_POW               ? "has a negative exponent"
                        : kind == DX_KIND_ALIGN ? "has an alignment that is not positive"
                                                : "is not a whole number";

    begin_refusal(report, status);
    dx_write_brief(cx, &report->writer, report->guard->condition);
    dx_write_format(&report->writer, " has no value: %s %s", dx_brief(cx, step).text, cause);
}

/* Says whether the guard has an arithmetic error on the example sizes, and then reports it. */
static bool write_arithmetic_error(refusal_report *report, dx_id lowered)
{
    dx_id outcome = dx_example_outcome(report->scope, lowered);
    dx_status status = dx_outcome_status(report->scope, outcome);

    if (!outcome || status == DX_OK || status == DX_ERROR_UNDECIDED)
        return false;
    write_failed_step(report, outcome, status);
    return true;
}

/* Names the variables of the guard that have values: those that are bound, or else examples. */
static void write_given_sizes(refusal_report *report, bool are_examples)
{
    dx_context *cx = report->scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(cx, &arena, &seen);
    const char *opening = are_examples ? ", on the example " : ", where ";
    int shown = 0;

    for (dx_id id = dx_walk_from(&walk, report->guard->condition); id && shown < MOST_SHOWN_SIZES;
         id = dx_walk_next(&walk)) {
        dx_id value = dx_is_variable(cx, id) ? dx_lower_node(report->scope, id) : 0;
        if (value && are_examples)
            value = dx_example_outcome(report->scope, value);
        if (dx_is_constant_node(cx, value))
            dx_write_format(&report->writer, "%s%s = %" PRId64, shown++ ? ", " : opening,
                            dx_brief(cx, id).text, dx_node_value(cx, value));
        dx_map_set(&arena, &seen, id, 1);
    }
    dx_arena_free(&arena);
}

void dx_refuse_on_examples(dx_scope *scope, const dx_guard *guard)
{
    refusal_report report = {.scope = scope, .guard = guard, .uses_examples = true};
    dx_id lowered = dx_lower_node(scope, guard->condition);

    if (guard->message.length > 0 || !write_arithmetic_error(&report, lowered))
        write_false_guard(&report);
    if (guard->message.length == 0)
        write_given_sizes(&report, dx_node_has(scope->cx, lowered, DX_HAS_VARIABLE));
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
    dx_scope *scope = report->scope;
    uint32_t shown = count < MOST_CULPRITS ? count : MOST_CULPRITS;
    bool is_fact = report->guard->kind == DX_GUARD_FACT;

    begin_refusal(report, is_fact ? DX_ERROR_CONTRADICTION : report->guard->code);
    dx_write_brief(scope->cx, &report->writer, report->guard->condition);
    dx_write(&report->writer, count > 0 ? " contradicts " : " can never hold");
    for (uint32_t i = shown; i-- > 0;) {
        dx_write_brief(scope->cx, &report->writer, scope->guards.items[culprits[i]].condition);
        dx_write(&report->writer, i > 0 ? ", " : count > shown ? " and earlier facts" : "");
    }
    if (count > 0)
        report->error.guard = (int32_t)culprits[0];
}

void dx_refuse_guard(dx_scope *scope, const dx_guard *guard)
{
    refusal_report report = {.scope = scope, .guard = guard};
    dx_id lowered = dx_lower_node(scope, guard->condition);
    uint32_t culprits[MOST_CULPRITS + 1];

    if (guard->message.length > 0) {
        write_false_guard(&report);
    } else {
        /* The caller's failure takes the invented examples back. */
        dx_id has_value = dx_has_value(scope->cx, lowered);
        bool always_fails = dx_decide_lowered(scope, has_value, DX_TRY_FALSE) == DX_FALSE;
        uint32_t count = find_culprits(scope, lowered, culprits);
        if (always_fails && count == 0)
            dx_invent_examples(scope, lowered);
        if (!always_fails || count > 0 || !write_arithmetic_error(&report, lowered))
            write_contradiction(&report, culprits, count);
        write_given_sizes(&report, false);
    }
    end_refusal(&report);
}
