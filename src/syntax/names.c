/* What names mean: the text's definitions, the scope's inputs and outputs, and symbols. */
#include "policy/signature.h"
#include "syntax/builder.h"
#include "syntax/python_source.h"
#include "syntax/suggestion.h"

bool dx_is_name_of_input(const dx_builder *builder, dx_definition definition)
{
    if (dx_node_kind(builder->cx, definition.node) != DX_KIND_INPUT)
        return false;
    const dx_record *record = dx_find_record(builder->scope, definition.node);
    return record && dx_make_symbol_if_named(builder->cx, record->name) == definition.symbol;
}

void dx_define(dx_builder *builder, dx_definition definition)
{
    if (definition.symbol == 0 || !DX_PUSH(builder->arena, &builder->definitions, definition))
        return;
    dx_map_set_index(builder->arena, &builder->definition_of, definition.symbol,
                     builder->definitions.count - 1);
    if (dx_is_name_of_input(builder, definition))
        dx_map_set(builder->arena, &builder->input_names, definition.node, definition.symbol);
}

/* One name at a time, so that a short text costs little in a large scope. */
static void define_earlier_name(dx_builder *builder, dx_id symbol)
{
    const dx_scope *scope = builder->scope;

    if (dx_map_get(&builder->definition_of, symbol) || dx_find_record(scope, symbol))
        return;
    dx_id node = dx_meaning_of_name(scope, symbol);
    if (node == 0)
        return;
    dx_define(builder, (dx_definition){symbol, node, 0});
    dx_find_input_names_in(scope, builder->arena, &builder->input_names, &builder->searched, node);
}

const dx_definition *dx_find_definition(dx_builder *builder, dx_id symbol)
{
    define_earlier_name(builder, symbol);
    uint32_t index = dx_map_get_index(&builder->definition_of, symbol);
    return index != DX_NO_INDEX ? &builder->definitions.items[index] : NULL;
}

bool dx_is_declared(dx_builder *builder, dx_id symbol)
{
    return dx_find_definition(builder, symbol) || dx_find_record(builder->scope, symbol);
}

dx_id dx_declared_symbol(dx_builder *builder, const dx_statement *statement)
{
    return dx_read_path(builder->cx, builder->arena,
                        dx_text_at(builder->syntax->source, statement->label));
}

/* In backquotes, a word is only a name. */
static bool is_bare_word(const dx_builder *builder, const dx_syntax_step *step, const char *word)
{
    return dx_is_word(dx_text_at(builder->syntax->source, step->span), word);
}

bool dx_is_path_step(const dx_syntax *syntax, const dx_syntax_step *step)
{
    return step->action == DX_STEP_NAME && dx_is_bare_path(dx_text_at(syntax->source, step->span));
}

bool dx_may_be_none(const dx_builder *builder, const dx_syntax_step *step)
{
    return step->is_argument && is_bare_word(builder, step, "None");
}

dx_id dx_implied_value(dx_builder *builder, const dx_syntax_step *step)
{
    dx_context *cx = builder->cx;
    dx_text indexed;
    int64_t index;

    if (is_bare_word(builder, step, "int_oo") && !builder->is_in_signature)
        return dx_make_constant(cx, INT64_MAX);
    if (!builder->syntax->is_python ||
        !dx_split_path(dx_node_name(cx, step->node), &indexed, &index))
        return 0;
    const dx_definition *list = dx_find_definition(builder, dx_make_symbol(cx, indexed));
    return list ? dx_make_dim(cx, list->node, index) : 0;
}

static void consider_earlier_names(const dx_scope *scope, dx_suggestion *suggestion)
{
    for (uint32_t i = 0; i < scope->records.count; i++) {
        const dx_record *record = &scope->records.items[i];

        if (record->name.length > 0)
            dx_consider(suggestion, record->name);
        if (record->run_name)
            dx_consider(suggestion, dx_node_name(scope->cx, record->run_name));
    }
    for (uint32_t i = 0; i < scope->outputs.count; i++)
        if (scope->outputs.items[i].name.length > 0)
            dx_consider(suggestion, scope->outputs.items[i].name);
}

dx_id dx_refuse_name(dx_builder *builder, dx_id symbol, dx_span span)
{
    dx_context *cx = builder->cx;
    const dx_scope *scope = builder->scope;
    dx_suggestion suggestion = {.written = dx_node_name(cx, symbol)};

    for (uint32_t i = 0; i < scope->records.count; i++) {
        dx_id node = scope->records.items[i].node;

        if (node != symbol && dx_node_kind(cx, node) == DX_KIND_SYMBOL)
            dx_consider(&suggestion, dx_node_name(cx, node));
    }
    for (uint32_t i = 0; i < builder->definitions.count; i++)
        dx_consider(&suggestion, dx_node_name(cx, builder->definitions.items[i].symbol));
    consider_earlier_names(scope, &suggestion);
    return dx_fail_suggesting(cx, span, DX_ERROR_NAME, "undeclared name", &suggestion,
                              "; declare it before its use, with input, param or let");
}

dx_id dx_refuse_redeclaration(dx_builder *builder, dx_id symbol, dx_span span)
{
    return dx_fail_at(builder->cx, span, DX_ERROR_NAME, "'%.*s' is already declared",
                      DX_SHOW(dx_node_name(builder->cx, symbol)));
}
