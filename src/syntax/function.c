/* Finding a function, and checking a call's arguments against its row. */
#include "syntax/function.h"

#include "expr/print.h"
#include "policy/signature.h"
#include "simplifier/simplify.h"
#include "syntax/parameters.h"
#include "syntax/suggestion.h"

static const dx_function *const function_tables[] = {dx_core_functions, dx_list_functions,
                                                     dx_shape_functions};

static const dx_function *row_in(const dx_function *table, dx_text name)
{
    for (const dx_function *row = table; row->name; row++)
        if (dx_is_spelling_of(name, row->name))
            return row;
    return NULL;
}

static const dx_function *row_of(dx_text name)
{
    const dx_function *row = NULL;

    for (size_t i = 0; i < DX_COUNT(function_tables) && !row; i++)
        row = row_in(function_tables[i], name);
    return row;
}

bool dx_is_core_function(dx_text name)
{
    return row_in(dx_core_functions, name) != NULL;
}

bool dx_is_list_function(dx_text name)
{
    return row_in(dx_list_functions, name) != NULL;
}

bool dx_takes_shape(dx_text function_name, uint32_t position, dx_text keyword)
{
    const dx_function *row = row_of(function_name);

    return row && strchr(row->forms, 'l') && dx_form_of_argument(row, position, keyword) == 'l';
}

bool dx_takes_one_list(dx_text function_name)
{
    return dx_is_spelling_of(function_name, "min") || dx_is_spelling_of(function_name, "max");
}

static const dx_function *find_function(dx_context *cx, dx_text name, dx_span span)
{
    dx_suggestion suggestion = {.written = name};
    const dx_function *found = row_of(name);

    if (found)
        return found;
    for (size_t i = 0; i < DX_COUNT(function_tables); i++)
        for (const dx_function *row = function_tables[i]; row->name; row++)
            dx_consider(&suggestion, dx_string(row->name));
    dx_fail_suggesting(cx, span, DX_ERROR_NAME, "unknown function", &suggestion, "");
    return NULL;
}

dx_id dx_constant_of(dx_scope *scope, const dx_value *value, const char *what)
{
    dx_context *cx = scope->cx;
    dx_id node = value->node;

    if (!dx_is_constant_node(cx, node) && dx_admit(scope, node))
        node = dx_simplify_node(scope, node);
    if (dx_is_constant_node(cx, node))
        return node;
    return dx_fail_at(cx, value->span, DX_ERROR_TYPE, "%s must be a constant integer, but is %s",
                      what, dx_brief(cx, value->node).text);
}

static const char *describe_written_form(int letter)
{
    switch (letter) {
    case DX_WRITTEN_STRING:
        return "a string";
    case 'k':
        return "name=value";
    case DX_WRITTEN_NONE:
        return "None";
    case DX_WRITTEN_ITEMS:
        return "a pair or a nested list";
    default:
        return "an expression";
    }
}

static void check_call_argument(const dx_call *call, dx_value *argument, char letter)
{
    const dx_function *function = call->function;
    int form = strchr("cl", letter) ? DX_WRITTEN_EXPRESSION : letter;
    int found = (int)argument->form;

    if (argument->keyword.length > 0 && (form != 'k' || found == DX_WRITTEN_EXPRESSION))
        found = 'k';
    if (found != form && form != '?')
        dx_fail_at(call->cx, argument->span, DX_ERROR_TYPE, "expected %s here in %s(%s), found %s",
                   describe_written_form(form), function->name, function->parameters,
                   describe_written_form(found));
    else if (letter == 'c')
        argument->node = dx_constant_of(call->scope, argument, "this argument");
}

static bool check_call_arguments(const dx_call *call, dx_value *arguments)
{
    const dx_function *function = call->function;
    size_t letters = strcspn(function->forms, "*");
    bool repeats = function->forms[letters] == '*';
    size_t least = letters - repeats;

    if (call->count < least || (!repeats && call->count > least))
        return dx_fail(call->cx, DX_ERROR_TYPE, "%s(%s) takes %s%zu argument%s, but has %" PRIu32,
                       function->name, function->parameters, repeats ? "at least " : "", least,
                       dx_plural(least), call->count);
    for (size_t i = 0; i < call->count && !dx_failed(call->cx); i++)
        check_call_argument(call, &arguments[i], function->forms[i < least ? i : least]);
    return !dx_failed(call->cx);
}

dx_value dx_call_function(dx_scope *scope, dx_arena *arena, dx_text name, dx_span name_span,
                          dx_value *arguments, uint32_t count)
{
    const dx_function *function = find_function(scope->cx, name, name_span);

    if ((count == 1 || (count == 2 && arguments[1].keyword.length > 0)) && dx_takes_one_list(name))
        function = row_in(dx_list_functions, name);
    dx_call call = {scope, scope->cx, arena, function, arguments, count};
    dx_value result = {.form = DX_WRITTEN_EXPRESSION};

    if (function && function == row_in(dx_shape_functions, name))
        call.arguments = arguments = dx_place_arguments(&call);
    if (function && !dx_failed(call.cx) && check_call_arguments(&call, arguments))
        result.node = function->build(&call);
    return result;
}
