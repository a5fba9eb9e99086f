#include "policy/explain.h"

#include "expr/print.h"
#include "expr/walk.h"
#include "scope/lower.h"

static void say(dx_explainer *explainer, const char *words)
{
    explainer->write_words(&explainer->writer, dx_string(words));
}

void dx_write_as_named(dx_explainer *explainer, dx_id node)
{
    say(explainer, dx_brief_with_names(explainer->scope->cx, node, explainer->input_names).text);
}

size_t dx_print_named(dx_scope *scope, dx_expr e, char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__);
    dx_map names = {0}, seen = {0};

    if (!node)
        return 0;
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_find_input_names_in(scope, &arena, &names, &seen, node);
    dx_write_with_names(scope->cx, &writer, dx_replacement(&names, node),
                        names.count > 0 ? &names : NULL);
    dx_arena_free(&arena);
    return dx_finish_printing(scope->cx, &writer);
}

/* The values of a reason are its sides, if it compares integers. */
static dx_reason reason_for(const dx_context *cx, dx_id condition)
{
    dx_id test =
        dx_node_kind(cx, condition) == DX_KIND_NOT ? dx_node_operand(cx, condition, 0) : condition;

    if (!dx_is_comparison_kind(dx_node_kind(cx, test)) ||
        dx_node_type(cx, dx_node_operand(cx, test, 0)) != DX_TYPE_INTEGER ||
        dx_node_type(cx, dx_node_operand(cx, test, 1)) != DX_TYPE_INTEGER)
        return (dx_reason){condition, {0, 0}};
    return (dx_reason){condition, {dx_node_operand(cx, test, 0), dx_node_operand(cx, test, 1)}};
}

/* A message is one reason. If that has no sides, the message's first numbers are its values. */
static dx_reason reason_for_message(const dx_context *cx, const dx_guard *guard)
{
    dx_reason reason = reason_for(cx, guard->condition);

    for (uint32_t i = 0; i < guard->value_count && !reason.values[1]; i++)
        if (dx_node_type(cx, guard->values[i]) != DX_TYPE_LIST)
            reason.values[reason.values[0] != 0] = guard->values[i];
    return reason;
}

uint32_t dx_find_reasons(const dx_context *cx, const dx_guard *guard, dx_reason *reasons)
{
    bool has_message = guard->message.length > 0;
    uint32_t count = 1;

    reasons[0] = has_message ? reason_for_message(cx, guard) : reason_for(cx, dx_wording(guard));
    for (uint32_t i = 0; !has_message && i < count && count < DX_MOST_REASONS;) {
        dx_id part = reasons[i].condition;
        if (dx_node_kind(cx, part) != DX_KIND_AND) {
            i++;
            continue;
        }
        memmove(&reasons[i + 1], &reasons[i], (count++ - i) * sizeof *reasons);
        reasons[i] = reason_for(cx, dx_node_operand(cx, part, 0));
        reasons[i + 1] = reason_for(cx, dx_node_operand(cx, part, 1));
    }
    return count;
}

static void write_field(dx_explainer *explainer, dx_id value)
{
    dx_context *cx = explainer->scope->cx;

    if (dx_is_input_or_tensor(cx, value))
        value = dx_lower_node(explainer->scope, value);
    if (!dx_is_list_node(cx, value)) {
        explainer->write_value(explainer, value);
        return;
    }
    say(explainer, "[");
    for (uint32_t i = 0; i < dx_node_count(cx, value); i++) {
        dx_id element = dx_node_operand(cx, value, i);
        say(explainer, i > 0 ? ", " : "");
        if (dx_node_has(cx, element, DX_HAS_HOLE))
            say(explainer, "-1");
        else
            explainer->write_value(explainer, element);
    }
    say(explainer, "]");
}

void dx_write_origin(dx_explainer *explainer)
{
    dx_text origin = explainer->guard->origin;

    explainer->write_words(&explainer->writer,
                           (dx_text){origin.data, (size_t)dx_shown_length(origin)});
    say(explainer, origin.length > 0 ? ": " : "");
}

void dx_write_opening(dx_explainer *explainer)
{
    const dx_guard *guard = explainer->guard;
    dx_template message = {.rest = guard->message};

    if (guard->message.length == 0) {
        say(explainer, guard->kind == DX_GUARD_DECISION ? "the traced decision " : "");
        dx_write_as_named(explainer, dx_wording(guard));
        say(explainer, " does not hold");
    }
    while (dx_next_field(&message, &explainer->writer, explainer->write_words)) {
        if (message.number < guard->value_count)
            write_field(explainer, guard->values[message.number]);
        else
            explainer->write_words(&explainer->writer, message.field);
    }
}

void dx_write_ending(dx_explainer *explainer, const dx_reason *reason)
{
    if (explainer->guard->message.length > 0)
        return;
    if (reason->condition != dx_wording(explainer->guard)) {
        say(explainer, " at ");
        dx_write_as_named(explainer, reason->condition);
    }
    for (size_t i = 0; i < 2 && reason->values[i]; i++) {
        say(explainer, i == 0 ? ": the sides are " : " and ");
        explainer->write_value(explainer, reason->values[i]);
    }
}

const char *dx_error_function(dx_status code)
{
    static const char *const names[] = {
        [DX_ERROR_DOMAIN] = "domain_error",   [DX_ERROR_RANK] = "rank_error",
        [DX_ERROR_AXIS] = "axis_error",       [DX_ERROR_SHAPE] = "shape_error",
        [DX_ERROR_STRIDES] = "strides_error", [DX_ERROR_REQUIREMENT] = "error",
        [DX_ERROR_RANGE] = "range_error"};

    return (size_t)code < DX_COUNT(names) ? names[code] : NULL;
}
