/* A guard's explanation as notes, whose fields a run fills in. Their steps run only if the guard
 * fails, since nothing else reads them. */
#include "codegen/generator.h"
#include "expr/print.h"
#include "policy/explain.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"

enum {
    LONGEST_PLAIN_FORMULA = 80, /* bytes */
    MOST_SEARCHED_NODES = 256   /* of a condition, as a tree, for its sizes */
};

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

static size_t length_of_formula(const dx_generator *g, dx_id condition)
{
    return strlen(dx_brief_with_names(g->cx, condition, &g->input_names).text);
}

typedef struct named_sizes {
    dx_id at[DX_MOST_SHOWN_SIZES];
    uint32_t count, searched;
} named_sizes;

static void find_named_sizes(const dx_context *cx, dx_id node, named_sizes *sizes)
{
    if (sizes->count == DX_COUNT(sizes->at) || sizes->searched++ >= MOST_SEARCHED_NODES)
        return;
    if (!dx_is_integer_variable(cx, node)) {
        for (uint32_t i = 0; i < dx_node_count(cx, node); i++)
            find_named_sizes(cx, dx_node_operand(cx, node, i), sizes);
        return;
    }
    for (uint32_t i = 0; i < sizes->count; i++)
        if (sizes->at[i] == node)
            return;
    sizes->at[sizes->count++] = node;
}

/* Gives the sizes of a reason that has no two sides to show, or is too long to read them by. */
static void write_sizes_as_fields(note_explainer *notes, const dx_reason *reason)
{
    named_sizes sizes = {0};

    if (reason->values[0] &&
        length_of_formula(notes->g, reason->condition) <= LONGEST_PLAIN_FORMULA)
        return;
    find_named_sizes(notes->g->cx, reason->condition, &sizes);
    for (uint32_t i = 0; i < sizes.count; i++) {
        dx_write(&notes->explainer.writer, i > 0 ? ", " : ", where ");
        dx_write_as_named(&notes->explainer, sizes.at[i]);
        dx_write(&notes->explainer.writer, " = ");
        write_value_as_field(&notes->explainer, sizes.at[i]);
    }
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
        if (guard->message.length == 0)
            write_sizes_as_fields(&notes, &reasons[i]);
        dx_add_reason(g, stored, take_text(&notes));
    }
}

void dx_explain_check(dx_generator *g, uint32_t check, dx_check pruned)
{
    dx_guard guard = g->scope->guards.items[pruned.guard];
    bool may_shorten =
        guard.message.length == 0 && dx_node_kind(g->cx, dx_wording(&guard)) == DX_KIND_OR;
    size_t length = may_shorten ? length_of_formula(g, dx_wording(&guard)) : 0;
    dx_id simplified =
        length > LONGEST_PLAIN_FORMULA ? dx_for_reading(g->scope, pruned.condition) : 0;

    if (dx_node_has(g->cx, simplified, DX_HAS_VARIABLE) &&
        length_of_formula(g, simplified) < length) {
        guard.values = &simplified;
        guard.value_count = 1;
    }
    dx_explain_guard(g, check, &guard);
}
