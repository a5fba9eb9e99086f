#include "support/query.h"

#include "cli/answer.h"

static const char *ask_about(question *ask, const char *query)
{
    static buffer line;
    dx_error error;

    if (!answer(ask, dx_string(query), &line, &error)) {
        line.length = 0;
        append(&line, "error: ");
        append(&line, error.message);
    }
    return line.data;
}

static void ask_as_written(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    (void)scope;
    append_expression(line, cx, e);
}

const char *evaluated(const char *query)
{
    return ask_about(ask_value, query);
}

const char *simplified(const char *query)
{
    return ask_about(ask_simplified, query);
}

const char *bounded(const char *query)
{
    return ask_about(ask_bounds, query);
}

const char *proved(const char *query)
{
    return ask_about(ask_proof, query);
}

const char *reprinted(const char *query)
{
    return ask_about(ask_as_written, query);
}
