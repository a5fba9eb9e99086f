/* The names, spans and texts that a program carries for its messages. */
#include "base/template.h"
#include "codegen/generator.h"
#include "expr/print.h"

/* Past these a program gets no more notes, so that they never put it over DX_MAX_TEXT. */
enum { MOST_NOTES = 1 << 18, MOST_NOTE_TEXT = 1 << 23 };

/* Appends to `names` or `texts`, given as their table. */
static dx_image_string store_string(dx_generator *g, size_t table, dx_text text)
{
    uint32_t offset = g->image.tables[table].count, *capacity = &g->image.tables[table].capacity;
    void **bytes = &g->image.tables[table].items;

    while (text.length > 0 && *capacity - offset <= text.length && !dx_failed(g->cx))
        *bytes = dx_grow(&g->arena, *bytes, 1, capacity);
    if (text.length == 0 || dx_failed(g->cx))
        return (dx_image_string){0, 0};
    char *copy = memcpy((char *)*bytes + offset, text.data, text.length);
    copy[text.length] = '\0';
    g->image.tables[table].count += (uint32_t)text.length + 1;
    return (dx_image_string){offset, (uint32_t)text.length};
}

dx_image_string dx_store_name(dx_generator *g, dx_text name)
{
    return store_string(g, DX_TABLE_OF_NAMES, name);
}

void dx_add_note(dx_generator *g, dx_note_topic topic, uint32_t subject, dx_span span, dx_text text)
{
    /* Steps come first, and leave half the room for guards. */
    uint32_t share = topic >= DX_NOTE_CHECK ? 1 : 2;

    if (g->image.notes.count >= MOST_NOTES / share ||
        g->image.texts.count >= MOST_NOTE_TEXT / share)
        return;
    dx_image_note note = {topic, subject, span, store_string(g, DX_TABLE_OF_TEXTS, text)};
    (void)DX_PUSH(&g->arena, &g->image.notes, note);
}

dx_span dx_span_of(dx_generator *g, dx_id written)
{
    const dx_place *places = g->scope->places.items;

    if (g->places.count == 0)
        for (uint32_t i = g->scope->places.count; i > 0; i--)
            dx_map_set_index(&g->arena, &g->places, places[i - 1].node, i - 1);
    uint32_t index = dx_map_get_index(&g->places, written);
    return index != DX_NO_INDEX ? places[index].span : g->span;
}

static dx_id written_form_of(const dx_generator *g, dx_id node)
{
    dx_id written = dx_map_get(&g->origins.written, node);
    return written ? written : node;
}

static bool is_dividing_kind(dx_kind kind)
{
    return dx_divides(&dx_operators[kind]);
}

/* A written node that is 0 when the divisor of a simplified division is. Many come to the constant
 * 0, so there only the written division tells which was meant. */
static dx_id written_divisor(const dx_generator *g, dx_id division)
{
    dx_context *cx = g->cx;
    dx_id divisor = dx_node_operand(cx, division, 1), written = written_form_of(g, division);

    if (!dx_is_constant_node(cx, divisor))
        return written_form_of(g, divisor);
    if (dx_kind_has(dx_node_kind(cx, written), DX_ROUNDS))
        written = dx_node_operand(cx, written, 0);
    bool is_zero = dx_node_value(cx, divisor) == 0;
    return is_zero && is_dividing_kind(dx_node_kind(cx, written)) ? dx_node_operand(cx, written, 1)
                                                                  : divisor;
}

static DX_NOINLINE void note_divisor(dx_generator *g, uint32_t reg, dx_id division, dx_span span)
{
    dx_id divisor = written_divisor(g, division);

    if (dx_is_constant_node(g->cx, divisor))
        return;
    /* A node has the place where it was first seen, which may be outside this division. */
    dx_span inner = dx_span_of(g, divisor);
    bool is_inside = inner.offset >= span.offset && inner.offset - span.offset < span.length;
    dx_brief_text text = dx_brief_with_names(g->cx, divisor, &g->input_names);
    dx_add_note(g, DX_NOTE_DIVISOR, reg, is_inside ? inner : span, dx_string(text.text));
}

void dx_note_step(dx_generator *g, uint32_t reg, dx_id node)
{
    if (dx_failed(g->cx))
        return;
    dx_span span = g->scope->places.count > 0 ? dx_span_of(g, written_form_of(g, node)) : g->span;
    if (span.line > 0)
        dx_add_note(g, DX_NOTE_STEP, reg, span, (dx_text){0});
    if (is_dividing_kind(dx_node_kind(g->cx, node)) &&
        dx_step_of(&g->image, reg)->opcode != DX_OP_SIZE)
        note_divisor(g, reg, node, span);
}

void dx_add_reason(dx_generator *g, dx_image_reason reason, dx_text text)
{
    if (DX_PUSH(&g->arena, &g->image.reasons, reason) && text.length > 0)
        dx_add_note(g, DX_NOTE_REASON, g->image.reasons.count - 1, (dx_span){0}, text);
}

void dx_write_escaped_node(const dx_generator *g, dx_writer *writer, dx_id node)
{
    dx_brief_text text = dx_brief_with_names(g->cx, node, &g->input_names);
    dx_write_doubling_braces(writer, dx_string(text.text));
}

void dx_write_register_field(dx_writer *writer, uint32_t reg)
{
    dx_write(writer, "{");
    dx_write_integer(writer, reg);
    dx_write(writer, "}");
}
