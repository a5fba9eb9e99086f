#include "clauses.h"

#include <stdlib.h>

#include "io.h"

static const char clause_opening[] = "\nand given ";

void append_bound_name(buffer *text, const clause *setting)
{
    dx_context *cx;
    dx_scope *scope = open_scope(&cx);
    dx_expr name = dx_parse(scope, (dx_text){setting->text, strcspn(setting->text, "=")});

    dx_take_error(cx, NULL);
    if (dx_kind_of(cx, name) != DX_KIND_DIM)
        name = dx_symbol(cx, text_of(&setting->name));
    append_as_named(text, scope, name);
    /* The parser says what is wrong with a name that no symbol can have. */
    if (!close_scope(cx, scope, NULL))
        append_text(text, text_of(&setting->name));
}

/* As it is written, so that `L['x']` stays a path. */
static void append_input_name(buffer *text, const clause *input)
{
    if (input->name.length > 0) {
        append_text(text,
                    (dx_text){input->text, (size_t)(strrchr(input->text, '=') - input->text)});
    } else {
        append(text, "in");
        append_integer(text, (int64_t)input->position);
    }
}

/* On a program, --in and --set are no clauses: see fixed_sizes.h. */
static void append_clause(buffer *text, const options *given, const clause *one)
{
    if (!given->command->ask && one->kind != OPTION_GIVEN)
        return;
    append(text, clause_opening);
    if (one->kind == OPTION_IN) {
        append_input_name(text, one);
        append(text, " = ");
        append_dims(text, (dx_dims){one->sizes, one->rank}, true);
    } else if (one->kind == OPTION_SET) {
        append_bound_name(text, one);
        append(text, "=");
        append_integer(text, one->value);
    } else {
        append(text, one->text);
    }
}

void append_clauses(buffer *text, const options *given)
{
    for (size_t i = 0; i < given->clause_count; i++)
        append_clause(text, given, &given->clauses[i]);
}

/* Makes a span in the whole text one in the part that starts at `start`, after clause_opening. */
static dx_span span_in_clause(dx_span span, dx_text whole, size_t start)
{
    uint32_t skipped = (uint32_t)strlen(clause_opening) - 1;

    if (span.offset < start)
        return (dx_span){0, 0, 1, 1};
    span.line = 1;
    for (size_t i = start; i < span.offset; i++)
        span.line += whole.data[i] == '\n';
    span.column -= span.line == 1 ? skipped : 0;
    span.offset -= (uint32_t)start;
    return span;
}

bool report_with_clauses(dx_error *error, const options *given, const char *name, dx_text whole,
                         size_t length)
{
    dx_text source = {whole.data, length};
    bool is_past_source = error->span.offset > length && whole.length > length;
    buffer written = {0};

    for (size_t i = 0; i < given->clause_count && is_past_source; i++) {
        size_t start = length + written.length + strlen(clause_opening);

        append_clause(&written, given, &given->clauses[i]);
        if (error->span.offset <= length + written.length) {
            error->span = span_in_clause(error->span, whole, start);
            name = given->clauses[i].option;
            source = (dx_text){whole.data + start, length + written.length - start};
            break;
        }
    }
    free(written.data);
    return report(error, name, source);
}
