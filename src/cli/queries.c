/* eval, simplify, bounds and prove. Each option's clause becomes a `given` line of the query. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "clauses.h"
#include "io.h"
#include "settings.h"
#include "values.h"

static bool is_blank_line(dx_text line)
{
    line = skip_blanks(line);
    return line.length == 0 || (line.data[0] == '#' && !memchr(line.data, '\n', line.length));
}

static bool answer_one(const options *given, dx_text clauses, buffer *query, buffer *line)
{
    /* Only in a batch must an answer be one line. */
    question *ask =
        given->command->ask == ask_simplified ? ask_simplified_with_lets : given->command->ask;
    dx_error error;

    append(query, given->subject);
    /* The error for a missing expression belongs to the query, not to the first option. */
    if (!is_blank_line(text_of(query)))
        append_text(query, clauses);
    if (!answer(ask, text_of(query), line, &error))
        return report_with_clauses(&error, given, error.span.line > 0 ? "query" : "dimexpr",
                                   text_of(query), strlen(given->subject));
    if (!check_settings(given))
        return false;
    append(line, "\n");
    print(text_of(line));
    return true;
}

/* Each answer is flushed, so that a program can hold a conversation through two pipes. */
static bool answer_batch(const options *given, dx_text clauses, buffer *query, buffer *line)
{
    bool is_all_well = true;
    dx_error error;

    while (fflush(stdout) == 0 && read_line(query)) {
        if (is_blank_line(text_of(query)))
            continue;
        append_text(query, clauses);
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
    buffer clauses = {0}, query = {0}, line = {0};

    append_clauses(&clauses, given);
    bool is_answered = strcmp(given->subject, "-") == 0
                           ? answer_batch(given, text_of(&clauses), &query, &line)
                           : answer_one(given, text_of(&clauses), &query, &line);
    free(clauses.data);
    free(query.data);
    free(line.data);
    return is_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
