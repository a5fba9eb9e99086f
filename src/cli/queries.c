/* eval, simplify, bounds and prove. Each option's clause becomes a `given` line of the query. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "io.h"
#include "values.h"

static const char clause_opening[] = "\ngiven ";

typedef struct added_clauses {
    buffer text;
    size_t *ends; /* of each clause in `text` */
} added_clauses;

/* As the library prints it, in backquotes if it needs them. `in0.d1` stays an axis. */
static void append_bound_name(buffer *text, const clause *setting)
{
    dx_context *cx;
    dx_scope *scope = open_scope(&cx);
    dx_expr name = dx_parse(scope, (dx_text){setting->text, strcspn(setting->text, "=")});

    dx_take_error(cx, NULL);
    if (dx_kind_of(cx, name) != DX_KIND_DIM)
        name = dx_symbol(cx, text_of(&setting->name));
    append_expression(text, cx, name);
    /* The parser says what is wrong with a name that no symbol can have. */
    if (!close_scope(cx, scope, NULL))
        append_text(text, text_of(&setting->name));
}

static added_clauses write_clauses(const options *given)
{
    added_clauses added = {.ends = allocate(given->clause_count, sizeof *added.ends)};
    int64_t input_count = 0;

    for (size_t i = 0; i < given->clause_count; i++) {
        const clause *one = &given->clauses[i];

        append(&added.text, clause_opening);
        if (one->kind == OPTION_IN) {
            append(&added.text, "in");
            append_integer(&added.text, input_count++);
            append(&added.text, " = ");
            append_dims(&added.text, (dx_dims){one->sizes, one->rank}, true);
        } else if (one->kind == OPTION_SET) {
            append_bound_name(&added.text, one);
            append(&added.text, "=");
            append_integer(&added.text, one->value);
        } else {
            append(&added.text, one->text);
        }
        added.ends[i] = added.text.length;
    }
    return added;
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

/* Shows an error in the query or in the option that it is about. */
static void report_in_query(dx_error *error, const options *given, const added_clauses *added,
                            dx_text whole)
{
    size_t query_length = strlen(given->subject), start = query_length;

    for (size_t i = 0; i < given->clause_count && error->span.offset > query_length; i++) {
        size_t end = query_length + added->ends[i];

        start += strlen(clause_opening);
        if (error->span.offset <= end) {
            error->span = span_in_clause(error->span, whole, start);
            report(error, given->clauses[i].option, (dx_text){whole.data + start, end - start});
            return;
        }
        start = end;
    }
    report(error, error->span.line > 0 ? "query" : "dimexpr", (dx_text){whole.data, query_length});
}

static bool is_blank_line(dx_text line)
{
    line = skip_blanks(line);
    return line.length == 0 || (line.data[0] == '#' && !memchr(line.data, '\n', line.length));
}

static bool answer_one(const options *given, const added_clauses *added, buffer *query,
                       buffer *line)
{
    dx_error error;

    append(query, given->subject);
    /* The error for a missing expression belongs to the query, not to the first option. */
    if (!is_blank_line(text_of(query)))
        append_text(query, text_of(&added->text));
    if (!answer(given->command->ask, text_of(query), line, &error)) {
        report_in_query(&error, given, added, text_of(query));
        return false;
    }
    append(line, "\n");
    print(text_of(line));
    return true;
}

/* Each answer is flushed, so that a program can hold a conversation through two pipes. */
static bool answer_batch(const options *given, const added_clauses *added, buffer *query,
                         buffer *line)
{
    bool is_all_well = true;
    dx_error error;

    while (fflush(stdout) == 0 && read_line(query)) {
        if (is_blank_line(text_of(query)))
            continue;
        append_text(query, text_of(&added->text));
        if (answer(given->command->ask, text_of(query), line, &error)) {
            append(line, "\n");
        } else {
            is_all_well = false;
            error.span = (dx_span){0};
            line->length = 0;
            append_error(line, &error, dx_string(""), dx_string(""));
        }
        print(text_of(line));
    }
    return ferror(stdin) ? complain("cannot read standard input: %s", strerror(errno))
                         : is_all_well;
}

int answer_queries(const options *given)
{
    added_clauses added = write_clauses(given);
    buffer query = {0}, line = {0};
    bool is_answered = strcmp(given->subject, "-") == 0 ? answer_batch(given, &added, &query, &line)
                                                        : answer_one(given, &added, &query, &line);

    free(added.text.data);
    free(added.ends);
    free(query.data);
    free(line.data);
    return is_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
