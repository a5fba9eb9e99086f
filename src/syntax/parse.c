#include <dimexpr/compile.h>
#include <dimexpr/parse.h>

#include "syntax/builder.h"

/* Whether the query is only a list in brackets, and so may be meant for dx_add_input. A path that
 * is more than a whole element needs its sign declared. */
static bool is_lone_list(const dx_syntax *syntax)
{
    const dx_syntax_step *last = &syntax->steps.items[syntax->steps.count - 1];

    if (syntax->statements.count != 1 || last->kind != DX_KIND_LIST)
        return false;
    for (const dx_syntax_step *step = syntax->steps.items; step < last; step++)
        if (last->count + 1 < syntax->steps.count && dx_is_path_step(syntax, step))
            return false;
    return true;
}

static dx_id run_syntax(dx_builder *builder, dx_text_kind wanted)
{
    const dx_syntax *syntax = builder->syntax;
    dx_scope *scope = builder->scope;

    builder->stack = DX_NEW(builder->arena, dx_value, syntax->most_values);
    if (!builder->stack)
        return 0;
    builder->takes_new_names = syntax->is_query;
    if (!syntax->is_query) {
        dx_run_statements(builder);
        return 0;
    }
    dx_name_inputs(builder);
    dx_check_tensor_names(builder);
    if (wanted == DX_TEXT_QUERY && is_lone_list(syntax)) {
        builder->is_lone_list = true;
        const dx_value *list = dx_build_values(builder, &syntax->statements.items[0]);
        return list ? list->node : 0;
    }
    dx_id result = dx_run_query(builder);
    if (wanted == DX_TEXT_EITHER && result != 0) {
        dx_add_output(scope, dx_string(""), dx_wrap(builder->cx, result));
        dx_place_error(builder->cx, scope->span);
    }
    return result;
}

/* The arguments of dx_parse_redeclaring. */
typedef struct redeclarations {
    const dx_expr *inputs, *signatures;
    size_t count;
} redeclarations;

static void note_new_signatures(dx_builder *builder, redeclarations anew)
{
    dx_scope *scope = builder->scope;

    for (size_t i = 0; i < anew.count && !dx_failed(builder->cx); i++) {
        const char *caller = "dx_parse_redeclaring";
        dx_id input = dx_scope_argument(scope, anew.inputs[i], DX_TYPE_INVALID, caller);
        dx_id signature = dx_scope_argument(scope, anew.signatures[i], DX_TYPE_LIST, caller);

        if (input && signature)
            dx_map_set(builder->arena, &builder->new_signatures, input, signature);
    }
}

/* Each must have been an input's, and the only one for that input. */
static void check_new_signatures(dx_builder *builder, redeclarations anew)
{
    dx_context *cx = builder->cx;
    dx_map is_declared = {0};

    for (size_t i = 0; i < anew.count && !dx_failed(cx); i++) {
        dx_id key = dx_unwrap(cx, anew.inputs[i]);
        dx_id input = dx_node_kind(cx, key) == DX_KIND_SYMBOL
                          ? dx_map_get(&builder->scope->input_of, key)
                          : key;

        if (dx_node_kind(cx, input) != DX_KIND_INPUT ||
            dx_node_value(cx, input) >= builder->scope->declared_input_count ||
            (input != key && dx_find_record(builder->scope, input)->run_name == key))
            dx_fail(cx, DX_ERROR_NAME, "the program has no input `%s`", dx_brief(cx, key).text);
        else if (dx_map_get(&is_declared, input))
            dx_fail(cx, DX_ERROR_NAME, "the input `%s` is declared anew twice",
                    dx_brief(cx, key).text);
        else
            dx_map_set(builder->arena, &is_declared, input, true);
    }
}

/* Returns a query's expression. With DX_TEXT_EITHER that becomes an output too. */
static dx_id parse_into_scope(dx_scope *scope, dx_text text, dx_text_kind wanted,
                              redeclarations anew)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_syntax syntax;
    dx_builder builder = {.scope = scope, .cx = scope->cx, .arena = &arena, .syntax = &syntax};
    dx_mark mark = dx_scope_begin(scope);
    dx_id result = 0;

    scope->cx->input_names = &builder.input_names;
    note_new_signatures(&builder, anew);
    if (!dx_failed(scope->cx) && dx_read_syntax(scope->cx, &arena, text, wanted, &syntax))
        result = run_syntax(&builder, wanted);
    check_new_signatures(&builder, anew);
    scope->cx->input_names = NULL;
    scope->span = (dx_span){0};
    dx_arena_free(&arena);
    return dx_scope_end(scope, mark) == DX_OK ? result : 0;
}

dx_expr dx_parse(dx_scope *scope, dx_text text)
{
    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    return dx_wrap(scope->cx, parse_into_scope(scope, text, DX_TEXT_QUERY, (redeclarations){0}));
}

dx_status dx_parse_redeclaring(dx_scope *scope, dx_text text, const dx_expr *inputs,
                               const dx_expr *signatures, size_t count)
{
    if (dx_scope_is_usable(scope))
        parse_into_scope(scope, text, DX_TEXT_PROGRAM, (redeclarations){inputs, signatures, count});
    return dx_scope_status(scope);
}

dx_status dx_parse_statements(dx_scope *scope, dx_text text)
{
    return dx_parse_redeclaring(scope, text, NULL, NULL, 0);
}

dx_program *dx_compile_text(dx_text text, const dx_allocator *allocator, dx_error *error)
{
    dx_context *cx = dx_context_new(allocator);

    if (!cx) {
        dx_set_error(error, DX_ERROR_MEMORY, "out of memory: cannot allocate a context");
        return NULL;
    }
    dx_scope *scope = dx_scope_new(cx);
    if (scope)
        parse_into_scope(scope, text, DX_TEXT_EITHER, (redeclarations){0});
    dx_program *program = dx_failed(cx) ? NULL : dx_compile(scope);
    if (!program)
        dx_take_error(cx, error);
    dx_scope_free(scope);
    dx_context_free(cx);
    return program;
}
