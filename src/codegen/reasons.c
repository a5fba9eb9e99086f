/* What a guard says when it fails. Its steps run only then, since nothing else reads them. */
#include "base/error.h"
#include "codegen/generator.h"
#include "expr/print.h"
#include "scope/lower.h"
#include "scope/message.h"

/* The parts of a conjunction that are told apart. */
enum { MOST_CONJUNCTS = 16 };

typedef struct explanation {
    dx_generator *g;
    const dx_guard *guard;
    dx_image_reason reason;
    uint32_t value_count; /* of `reason.values` that are set */
    dx_writer writer;
    char text[DX_MAX_MESSAGE];
} explanation;

/* Takes what has been written, which lasts until more is. */
static dx_text take_text(explanation *e)
{
    dx_mark_cut(&e->writer);
    size_t length = e->writer.length < sizeof e->text ? e->writer.length : strlen(e->text);
    e->writer.length = 0;
    return (dx_text){e->text, length};
}

static void begin_reason(explanation *e, uint32_t condition)
{
    uint32_t zero = dx_constant_register(e->g, 0);

    e->reason = (dx_image_reason){e->reason.check, condition, {zero, zero}};
    e->value_count = 0;
}

static uint32_t register_of_written(explanation *e, dx_id written)
{
    return dx_register_of(e->g, dx_lower_node(e->g->scope, written));
}

/* Gives the error the sides of a comparison of integers, and says whether it is one. */
static bool take_sides(explanation *e, dx_id condition)
{
    dx_context *cx = e->g->cx;

    if (dx_node_kind(cx, condition) == DX_KIND_NOT)
        condition = dx_node_operand(cx, condition, 0);
    if (!dx_is_comparison_kind(dx_node_kind(cx, condition)) ||
        dx_node_type(cx, dx_node_operand(cx, condition, 0)) != DX_TYPE_INTEGER ||
        dx_node_type(cx, dx_node_operand(cx, condition, 1)) != DX_TYPE_INTEGER)
        return false;
    for (; e->value_count < 2; e->value_count++)
        e->reason.values[e->value_count] =
            register_of_written(e, dx_node_operand(cx, condition, e->value_count));
    return true;
}

static void write_number_mark(explanation *e, dx_id written, bool is_element)
{
    if (dx_node_has(e->g->cx, written, DX_HAS_HOLE)) {
        dx_write(&e->writer, "-1");
        return;
    }
    uint32_t reg = register_of_written(e, written);
    dx_write_register_mark(&e->writer, reg);
    if (!is_element && e->value_count < 2)
        e->reason.values[e->value_count++] = reg;
}

static void write_value_marks(explanation *e, dx_id value)
{
    dx_context *cx = e->g->cx;

    if (dx_node_type(cx, value) != DX_TYPE_LIST) {
        write_number_mark(e, value, false);
        return;
    }
    if (!dx_is_list_node(cx, value))
        value = dx_lower_node(e->g->scope, value);
    if (dx_is_list_node(cx, value)) {
        dx_write(&e->writer, "[");
        for (uint32_t i = 0; i < dx_node_count(cx, value); i++) {
            dx_write(&e->writer, i > 0 ? ", " : "");
            write_number_mark(e, dx_node_operand(cx, value, i), true);
        }
        dx_write(&e->writer, "]");
    } else if (dx_is_readable_input(e->g, value)) {
        dx_write_format(&e->writer, "{i%" PRId64 "}", dx_node_value(cx, value));
    } else {
        dx_write_escaped_node(e->g, &e->writer, value);
    }
}

static void explain_by_message(explanation *e)
{
    const dx_guard *guard = e->guard;
    dx_guard rest = *guard;

    begin_reason(e, e->g->image.checks.items[e->reason.check].condition);
    take_sides(e, guard->condition);
    for (dx_id value;
         (value = dx_write_to_next_value(&e->writer, &rest, dx_write_doubling_braces));)
        write_value_marks(e, value);
    dx_add_note(e->g, DX_NOTE_CHECK, e->reason.check, guard->span, take_text(e));
    dx_add_reason(e->g, e->reason, (dx_text){0});
}

static void explain_part(explanation *e, dx_id part)
{
    begin_reason(e, register_of_written(e, part));
    if (part != e->guard->condition) {
        dx_write(&e->writer, " at ");
        dx_write_escaped_node(e->g, &e->writer, part);
    }
    if (take_sides(e, part)) {
        dx_write(&e->writer, ": the sides are ");
        dx_write_register_mark(&e->writer, e->reason.values[0]);
        dx_write(&e->writer, " and ");
        dx_write_register_mark(&e->writer, e->reason.values[1]);
    }
    dx_add_reason(e->g, e->reason, take_text(e));
}

/* Splits a condition at its `and`s, left to right, as far as there is room. Returns the count. */
static uint32_t split_conjunction(const dx_context *cx, dx_id condition, dx_id *parts)
{
    uint32_t count = 1;

    parts[0] = condition;
    for (uint32_t i = 0; i < count && count < MOST_CONJUNCTS;) {
        dx_id part = parts[i];
        if (dx_node_kind(cx, part) != DX_KIND_AND) {
            i++;
            continue;
        }
        memmove(&parts[i + 1], &parts[i], (count++ - i) * sizeof *parts);
        parts[i] = dx_node_operand(cx, part, 0);
        parts[i + 1] = dx_node_operand(cx, part, 1);
    }
    return count;
}

static void explain_by_condition(explanation *e)
{
    const dx_guard *guard = e->guard;
    dx_id parts[MOST_CONJUNCTS];
    uint32_t count = split_conjunction(e->g->cx, guard->condition, parts);

    if (guard->kind == DX_GUARD_DECISION)
        dx_write(&e->writer, "the traced decision ");
    dx_write_escaped_node(e->g, &e->writer, guard->condition);
    dx_write(&e->writer, " does not hold");
    dx_add_note(e->g, DX_NOTE_CHECK, e->reason.check, guard->span, take_text(e));
    for (uint32_t i = 0; i < count; i++)
        explain_part(e, parts[i]);
}

void dx_explain_guard(dx_generator *g, uint32_t check, const dx_guard *guard)
{
    explanation e = {.g = g, .guard = guard, .reason.check = check};
    dx_text origin = {guard->origin.data, (size_t)dx_shown_length(guard->origin)};

    g->span = guard->span;
    e.writer = dx_writer_on(e.text, sizeof e.text);
    dx_write_doubling_braces(&e.writer, origin);
    dx_write(&e.writer, origin.length > 0 ? ": " : "");
    if (guard->message.length > 0)
        explain_by_message(&e);
    else
        explain_by_condition(&e);
}
