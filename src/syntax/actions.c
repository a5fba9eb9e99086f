#include "syntax/actions.h"

#include "syntax/literal.h"
#include "syntax/python_source.h"

static dx_text parsed_text(const dx_parser *parser, dx_span span)
{
    return dx_text_at(parser->syntax->source, span);
}

void *dx_grow_parser_stack(dx_parser *parser, const void *stack, size_t bytes)
{
    void *grown = dx_allocate(parser->arena, bytes);

    if (grown && stack)
        memcpy(grown, stack, parser->stack_bytes);
    parser->stack_bytes = bytes;
    return grown;
}

/* What is wrong with having this statement next, or NULL. The lexer keeps a program pure. */
static const char *misplacement(const dx_parser *parser, dx_statement_kind kind)
{
    const dx_syntax *syntax = parser->syntax;
    uint32_t count = syntax->statements.count;
    dx_statement_kind last = count > 0 ? syntax->statements.items[count - 1].kind : DX_IS_LET;

    if (kind == DX_IS_ELSE && last != DX_IS_REQUIRE && last != DX_IS_GUARD)
        return "expected a require or guard line before 'else'";
    if (kind == DX_IS_SIGN && parser->lexer.is_program)
        return "a program declares a signed number as 'param signed NAME'";
    if (kind > DX_IS_RESULT)
        return syntax->is_query || parser->lexer.is_program
                   ? NULL
                   : "expected an expression before 'given'";
    if (syntax->is_query)
        return "expected the query to end; an expression that spans lines needs brackets";
    if (parser->wanted == DX_TEXT_QUERY && kind != DX_IS_LET && kind != DX_IS_RESULT)
        return "expected an expression, found a statement that only a .dx program can hold";
    return NULL;
}

void dx_on_statement(dx_parser *parser, dx_statement_kind kind, dx_span first, dx_span label,
                     dx_span last)
{
    dx_syntax *syntax = parser->syntax;
    dx_statement statement = {kind,
                              parser->first_step,
                              syntax->steps.count,
                              parser->value_count,
                              false,
                              dx_join_spans(first, last),
                              label};
    const char *problem = misplacement(parser, kind);

    if (problem)
        dx_fail_at(parser->cx, statement.span, DX_ERROR_SYNTAX, "%s", problem);
    (void)DX_PUSH(parser->arena, &syntax->statements, statement);
    syntax->is_query |= kind == DX_IS_RESULT;
    parser->first_step = syntax->steps.count;
    parser->value_count = 0;
}

void dx_on_guard(dx_parser *parser, dx_statement_kind kind, dx_span first, dx_span condition,
                 dx_span origin)
{
    dx_on_statement(parser, kind, first, origin, origin.length > 0 ? origin : condition);
}

void dx_on_query_part(dx_parser *parser, dx_statement_kind kind, dx_span first, dx_span last)
{
    dx_on_statement(parser, kind, first, (dx_span){0}, last);
}

static bool may_use_shapes(const dx_parser *parser, dx_syntax_step step)
{
    if (step.action == DX_STEP_NODE)
        return dx_is_input_or_tensor(parser->cx, step.node);
    if (step.action == DX_STEP_OPERATOR)
        return step.kind == DX_KIND_RANK || step.kind == DX_KIND_NUMEL;
    return step.action != DX_STEP_NAME && step.action != DX_STEP_INTEGER;
}

static dx_span append_step(dx_parser *parser, dx_syntax_step step)
{
    dx_syntax *syntax = parser->syntax;

    (void)DX_PUSH(parser->arena, &syntax->steps, step);
    syntax->may_use_shapes |= may_use_shapes(parser, step);
    parser->value_count = parser->value_count - step.count + 1;
    if (syntax->most_values < parser->value_count)
        syntax->most_values = parser->value_count;
    return step.span;
}

static dx_span append_node(dx_parser *parser, dx_step_action action, dx_id node, dx_span span)
{
    if (node == 0)
        dx_place_error(parser->cx, span);
    return append_step(parser,
                       (dx_syntax_step){.action = (uint8_t)action, .node = node, .span = span});
}

static dx_span append_operator(dx_parser *parser, dx_step_action action, dx_kind kind,
                               uint32_t count, dx_span first, dx_span last)
{
    return append_step(parser, (dx_syntax_step){.action = (uint8_t)action,
                                                .kind = (uint8_t)kind,
                                                .count = count,
                                                .token_length = first.length,
                                                .span = dx_join_spans(first, last)});
}

dx_span dx_on_step(dx_parser *parser, dx_step_action action, uint32_t count, dx_span first,
                   dx_span last)
{
    return append_operator(parser, action, DX_KIND_INVALID, count, first, last);
}

dx_span dx_on_unary(dx_parser *parser, dx_kind kind, dx_span first, dx_span last)
{
    return append_operator(parser, DX_STEP_OPERATOR, kind, 1, first, last);
}

dx_span dx_on_binary(dx_parser *parser, dx_kind kind, dx_span first, dx_span last)
{
    return append_operator(parser, DX_STEP_OPERATOR, kind, 2, first, last);
}

dx_span dx_on_link(dx_parser *parser, dx_kind kind, dx_span first, dx_span last)
{
    return append_operator(parser, DX_STEP_LINK, kind, 2, first, last);
}

dx_span dx_on_list(dx_parser *parser, uint32_t count, dx_span first, dx_span last)
{
    if (count > DX_MAX_RANK)
        dx_fail_at(parser->cx, dx_join_spans(first, last), DX_ERROR_LIMIT,
                   "this list has %" PRIu32 " elements, past the limit of %d (DX_MAX_RANK)", count,
                   DX_MAX_RANK);
    return append_operator(parser, DX_STEP_LIST, DX_KIND_LIST, count, first, last);
}

/* The root of the phrase that was just read. */
static dx_syntax_step *last_step(const dx_parser *parser)
{
    DX_ASSERT(!dx_failed(parser->cx) && parser->syntax->steps.count > 0);
    return &parser->syntax->steps.items[parser->syntax->steps.count - 1];
}

void dx_on_omission(dx_parser *parser)
{
    dx_span place = parser->lexer.current.span;

    dx_on_step(parser, DX_STEP_OMISSION, 0, place, place);
}

void dx_on_argument(dx_parser *parser)
{
    if (!dx_failed(parser->cx))
        last_step(parser)->is_argument = true;
}

/* A minus directly before an integer is part of it, or the least int64_t could not be written. */
dx_span dx_on_minus(dx_parser *parser, dx_span minus, dx_span operand)
{
    if (dx_failed(parser->cx))
        return minus;
    dx_syntax_step *last = last_step(parser);
    if (last->action != DX_STEP_INTEGER || last->token_length != operand.length)
        return dx_on_unary(parser, DX_KIND_NEG, minus, operand);
    last->kind = DX_KIND_NEG;
    last->span = dx_join_spans(minus, operand);
    return last->span;
}

dx_span dx_on_member(dx_parser *parser, dx_span shape, dx_span member)
{
    dx_text name = parsed_text(parser, member);
    uint64_t axis;

    if (name.data[0] == 'd' &&
        dx_read_digits((dx_text){name.data + 1, name.length - 1}, INT64_MAX, &axis)) {
        return append_step(parser,
                           (dx_syntax_step){.action = DX_STEP_AXIS,
                                            .count = 1,
                                            .node = dx_make_constant(parser->cx, (int64_t)axis),
                                            .span = dx_join_spans(shape, member)});
    }
    if (dx_is_word(name, "shape"))
        return dx_on_step(parser, DX_STEP_SHAPE, 1, shape, member);
    if (dx_is_word(name, "rank") || dx_is_word(name, "ndim"))
        return dx_on_unary(parser, DX_KIND_RANK, shape, member);
    if (dx_is_word(name, "numel"))
        return dx_on_unary(parser, DX_KIND_NUMEL, shape, member);
    dx_fail_at(parser->cx, member, DX_ERROR_SYNTAX,
               "expected .d0, .d1, ..., .shape, .rank, .ndim or .numel, found '.%.*s'",
               DX_SHOW(name));
    return member;
}

/* A shape does not tell a tensor's strides or offset, so `x.stride()` is a name of its own. */
static dx_span name_by_method(dx_parser *parser, dx_span tensor, dx_span method)
{
    dx_context *cx = parser->cx;
    dx_syntax_step *step = last_step(parser);
    dx_text word = parsed_text(parser, method);

    if (step->action != DX_STEP_NAME || step->span.length != tensor.length ||
        parser->syntax->source.data[tensor.offset + tensor.length - 1] == ')') {
        dx_fail_at(cx, method, DX_ERROR_SYNTAX, "only the name of a tensor has .%.*s()",
                   DX_SHOW(word));
        return method;
    }
    dx_text name = dx_node_name(cx, step->node);
    size_t capacity = name.length + word.length + sizeof ".()";
    char *text = dx_allocate(parser->arena, capacity);
    if (text) {
        dx_writer writer = dx_writer_on(text, capacity);

        dx_write_text(&writer, name);
        dx_write_format(&writer, ".%.*s()", DX_SHOW(word));
        step->node = dx_make_symbol(cx, dx_string(text));
    }
    step->span = dx_join_spans(tensor, method);
    return dx_is_word(word, "stride") ? dx_on_step(parser, DX_STEP_SHAPE, 1, tensor, method)
                                      : step->span;
}

dx_span dx_on_method(dx_parser *parser, dx_span shape, dx_span method)
{
    dx_text name = parsed_text(parser, method);

    if (dx_failed(parser->cx))
        return method;
    parser->has_method = true;
    if (dx_is_word(name, "size"))
        return dx_on_step(parser, DX_STEP_SHAPE, 1, shape, method);
    if (dx_is_word(name, "dim") || dx_is_word(name, "ndimension"))
        return dx_on_unary(parser, DX_KIND_RANK, shape, method);
    if (dx_is_word(name, "numel") || dx_is_word(name, "nelement"))
        return dx_on_unary(parser, DX_KIND_NUMEL, shape, method);
    if (dx_is_word(name, "stride") || dx_is_word(name, "storage_offset"))
        return name_by_method(parser, shape, method);
    dx_fail_at(parser->cx, method, DX_ERROR_NAME,
               "unknown method '.%.*s()'; there are .size(), .dim(), .numel(), .stride() and "
               ".storage_offset()",
               DX_SHOW(name));
    return method;
}

dx_span dx_on_method_end(dx_parser *parser, dx_span method, dx_span last)
{
    if (!dx_failed(parser->cx))
        last_step(parser)->span = dx_join_spans(method, last);
    return dx_join_spans(method, last);
}

void dx_on_leaf(dx_parser *parser, dx_kind kind, int64_t value, dx_span token)
{
    if (!dx_failed(parser->cx))
        append_node(parser, DX_STEP_NODE, dx_make_leaf(parser->cx, kind, value), token);
}

void dx_on_decimal(dx_parser *parser, dx_span token)
{
    if (!dx_failed(parser->cx))
        append_node(parser, DX_STEP_NODE, dx_read_decimal(parser->cx, parsed_text(parser, token)),
                    token);
}

void dx_on_name(dx_parser *parser, dx_span token)
{
    if (!dx_failed(parser->cx))
        append_node(parser, DX_STEP_NAME,
                    dx_read_path(parser->cx, parser->arena, parsed_text(parser, token)), token);
}

void dx_on_input(dx_parser *parser, dx_span token)
{
    dx_text name = parsed_text(parser, token);
    uint64_t index;

    if (dx_read_digits((dx_text){name.data + 2, name.length - 2}, DX_MAX_INPUTS - 1, &index))
        dx_on_leaf(parser, DX_KIND_INPUT, (int64_t)index, token);
    else
        dx_fail_at(parser->cx, token, DX_ERROR_LIMIT,
                   "%.*s is past the limit of %d inputs (DX_MAX_INPUTS)", DX_SHOW(name),
                   DX_MAX_INPUTS);
}

dx_span dx_on_tensor(dx_parser *parser, dx_span first, dx_span id, dx_span last)
{
    dx_span span = dx_join_spans(first, last);
    uint64_t value;
    int64_t bits;

    if (!dx_read_digits(parsed_text(parser, id), UINT64_MAX, &value))
        dx_fail_at(parser->cx, id, DX_ERROR_OVERFLOW, "the tensor id %.*s does not fit in uint64_t",
                   DX_SHOW(parsed_text(parser, id)));
    memcpy(&bits, &value, sizeof bits);
    dx_on_leaf(parser, DX_KIND_TENSOR, bits, span);
    return span;
}

void dx_end_part(dx_parser *parser)
{
    dx_syntax *syntax = parser->syntax;
    dx_statement *statements = syntax->statements.items;
    bool is_python = parser->lexer.has_python_name || (parser->has_method && syntax->is_query) ||
                     (parser->first_of_part > 0 && statements[0].is_python);

    if (is_python && parser->lexer.caret.length > 0)
        dx_fail_at(
            parser->cx, parser->lexer.caret, DX_ERROR_SYNTAX,
            "this text is Python source, where '^' is not a power; write xor(a, b) or a ** b");
    while (parser->first_of_part < syntax->statements.count)
        statements[parser->first_of_part++].is_python = is_python;
    syntax->is_python |= is_python;
    parser->lexer.has_python_name = parser->has_method = false;
    parser->lexer.caret.length = 0;
}

bool dx_read_syntax(dx_context *cx, dx_arena *arena, dx_text text, dx_text_kind wanted,
                    dx_syntax *syntax)
{
    dx_parser parser = {.cx = cx,
                        .arena = arena,
                        .lexer = dx_lexer_on(cx, arena, text),
                        .wanted = wanted,
                        .syntax = syntax};

    *syntax = (dx_syntax){.source = text};
    if (text.length > DX_MAX_TEXT)
        return dx_fail(cx, DX_ERROR_LIMIT,
                       "the text has %zu bytes, past the limit of %d (DX_MAX_TEXT)", text.length,
                       DX_MAX_TEXT);
    if (!text.data && text.length > 0)
        return dx_fail(cx, DX_ERROR_ARGUMENT, "the text is NULL, with a length of %zu",
                       text.length);
    parser.lexer.is_program = wanted == DX_TEXT_PROGRAM;
    dx_run_grammar(&parser);
    dx_end_part(&parser);
    if (!syntax->is_query && !parser.lexer.is_program)
        dx_fail_at(cx, parser.lexer.next, DX_ERROR_SYNTAX,
                   "expected an expression, found the end of the text");
    return !dx_failed(cx);
}
