/* A guard's explanation as notes, whose fields a run fills in. Their steps run only if the guard
 * fails, since nothing else reads them. */
#include "codegen/generator.h"
#include "policy/explain.h"
#include "scope/lower.h"

typedef struct note_explainer {
    dx_explainer explainer; /* first, so that a pointer to it is one to this */
    dx_generator *g;
    char text[DX_MAX_MESSAGE];
} note_explainer;

/* Takes what has been written, which lasts until more is. */
static dx_text take_text(note_explainer *notes)
{
    dx_writer *writer = &notes->explainer.writer;

    dx_mark_cut(writer);
    size_t length = writer->length < sizeof notes->text ? writer->length : strlen(notes->text);
    writer->length = 0;
    return (dx_text){notes->text, length};
}

static uint32_t register_of_written(dx_generator *g, dx_id written)
{
    return written ? dx_register_of(g, dx_lower_node(g->scope, written))
                   : dx_constant_register(g, 0);
}

static void write_value_as_field(dx_explainer *explainer, dx_id written)
{
    dx_generator *g = ((note_explainer *)explainer)->g;

    if (dx_node_type(g->cx, written) != DX_TYPE_LIST)
        dx_write_register_field(&explainer->writer, register_of_written(g, written));
    else if (dx_is_readable_input(g, written))
        dx_write_format(&explainer->writer, "{i%" PRId64 "}", dx_node_value(g->cx, written));
    else
        dx_write_as_named(explainer, written);
}

void dx_explain_guard(dx_generator *g, uint32_t check, const dx_guard *guard)
{
    note_explainer notes = {.g = g};
    dx_explainer *explainer = &notes.explainer;
    dx_reason reasons[DX_MOST_REASONS];

    *explainer = (dx_explainer){.scope = g->scope,
                                .guard = guard,
                                .input_names = &g->input_names,
                                .writer = dx_writer_on(notes.text, sizeof notes.text),
                                .write_words = dx_write_doubling_braces,
                                .write_value = write_value_as_field};
    g->span = guard->span;
    dx_write_origin(explainer);
    dx_write_opening(explainer);
    dx_add_note(g, DX_NOTE_CHECK, check, guard->span, take_text(&notes));
    for (uint32_t i = 0, count = dx_find_reasons(g->cx, guard, reasons); i < count; i++) {
        dx_image_reason stored = {check, g->image.checks.items[check].condition, {0, 0}};
        if (guard->message.length == 0)
            stored.condition = register_of_written(g, reasons[i].condition);
        for (size_t side = 0; side < 2; side++)
            stored.values[side] = register_of_written(g, reasons[i].values[side]);
        dx_write_ending(explainer, &reasons[i]);
        dx_add_reason(g, stored, take_text(&notes));
    }
}
