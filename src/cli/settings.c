#include "settings.h"

#include <stdlib.h>

#include "clauses.h"
#include "io.h"

/* Parses the query without the settings of one name, or for NULL without any. */
static bool parse_without(dx_scope *scope, const options *given, const char *name)
{
    options others = *given;
    buffer query = {0};

    others.clauses = allocate(given->clause_count + 1, sizeof *others.clauses);
    /* A list with no clause at all would leave its names new. */
    others.clauses[0] = (clause){.kind = OPTION_GIVEN, .text = "true"};
    others.clause_count = 1;
    for (size_t i = 0; i < given->clause_count; i++) {
        const clause *one = &given->clauses[i];

        if (one->kind != OPTION_SET || (name && strcmp(one->name.data, name) != 0))
            others.clauses[others.clause_count++] = *one;
    }
    append(&query, given->subject);
    append_clauses(&query, &others);
    dx_parse(scope, text_of(&query));
    free(query.data);
    free(others.clauses);
    return dx_take_error(dx_scope_context(scope), NULL) == DX_OK;
}

/* The name may be that of an axis, so it is parsed too. */
static bool is_new_to(dx_scope *scope, const clause *setting)
{
    size_t count = dx_variable_count(scope);
    buffer name = {0};

    append_bound_name(&name, setting);
    dx_parse(scope, text_of(&name));
    dx_take_error(dx_scope_context(scope), NULL);
    free(name.data);
    return dx_variable_count(scope) > count;
}

bool check_settings(const options *given)
{
    size_t first = 0;

    while (first < given->clause_count && given->clauses[first].kind != OPTION_SET)
        first++;
    if (first == given->clause_count)
        return true;

    dx_context *cx;
    dx_scope *scope = open_scope(&cx);
    const clause *unknown = NULL;
    /* If not, it needs some of the values, as `x[k]` does. */
    bool stands_alone = parse_without(scope, given, NULL);

    for (size_t i = first; i < given->clause_count && !unknown; i++) {
        const clause *one = &given->clauses[i];

        if (one->kind != OPTION_SET)
            continue;
        dx_push(scope);
        if ((stands_alone || parse_without(scope, given, one->name.data)) && is_new_to(scope, one))
            unknown = one;
        dx_pop(scope);
    }
    close_scope(cx, scope, NULL);
    return !unknown || complain("--set names '%s', which the query lacks", unknown->name.data);
}
