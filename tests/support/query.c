#include "support/query.h"

#include "cli/answer.h"
#include "expr/print.h"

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

static void ask_tree(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e)
{
    size_t count = dx_operand_count(cx, e);

    if (count == 0) {
        append_expression(line, cx, e);
        return;
    }
    append(line, dx_is_list_kind(dx_kind_of(cx, e)) ? "[]" : dx_operators[dx_kind_of(cx, e)].name);
    for (size_t i = 0; i < count; i++) {
        append(line, i == 0 ? "(" : ", ");
        ask_tree(line, cx, scope, dx_operand(cx, e, i));
    }
    append(line, ")");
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

const char *parsed(const char *query)
{
    return ask_about(ask_tree, query);
}
