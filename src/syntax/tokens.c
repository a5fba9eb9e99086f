/* What depends on where a token stands: its line and column, line ends, and soft keywords. */
#include "syntax/lexer.h"
#include "syntax/python_source.h"
#include "syntax/suggestion.h"

static const struct {
    char word[8];
    int type;
} statement_keywords[] = {
    {"let", DX_TOKEN_LET},     {"output", DX_TOKEN_OUTPUT}, {"require", DX_TOKEN_REQUIRE},
    {"guard", DX_TOKEN_GUARD}, {"input", DX_TOKEN_INPUT},   {"param", DX_TOKEN_PARAM},
};

dx_lexer dx_lexer_on(dx_context *cx, dx_arena *arena, dx_text source)
{
    dx_span start = {.line = 1, .column = 1};

    return (dx_lexer){.cx = cx,
                      .arena = arena,
                      .source = source,
                      .next = start,
                      .current = {DX_TOKEN_NEWLINE, start}};
}

dx_span dx_span_after(dx_text source, dx_span span)
{
    size_t end = (size_t)span.offset + span.length;

    for (size_t i = span.offset; i < end;) {
        int32_t c = dx_next_character(source, &i);

        if (c == '\n' || (c == '\r' && (i == end || source.data[i] != '\n'))) {
            span.line++;
            span.column = 1;
        } else if (c != DX_BYTE_ORDER_MARK) {
            span.column++;
        }
    }
    return (dx_span){(uint32_t)end, 0, span.line, span.column};
}

/* Whether the token is sure to be ASCII on one line, and so as wide as it is long. */
static bool is_plain_token(dx_token token)
{
    if (token.type == DX_TOKEN_BLANK)
        return token.span.length == 1;
    return token.type >= 0 && token.type != DX_TOKEN_NEWLINE && token.type != DX_TOKEN_STRING;
}

static dx_token scan_token(dx_lexer *lexer)
{
    dx_lexeme lexeme = dx_scan(lexer->source, lexer->next.offset);
    dx_token token = {lexeme.type, lexer->next};

    token.span.length = (uint32_t)lexeme.end - token.span.offset;
    bool is_python = token.type == DX_TOKEN_NAME && lexer->current.type != DX_TOKEN_DOT &&
                     dx_extend_python_name(lexer->source, &token.span);
    lexer->has_python_name |= is_python;
    if (token.type == DX_TOKEN_POWER && token.span.length == 1 && lexer->caret.length == 0)
        lexer->caret = token.span;
    if (is_plain_token(token) && !is_python) {
        lexer->next.offset += token.span.length;
        lexer->next.column += token.span.length;
    } else {
        lexer->next = dx_span_after(lexer->source, token.span);
    }
    return token;
}

static int peek_token_type(const dx_lexer *lexer)
{
    dx_lexeme lexeme = {DX_TOKEN_BLANK, lexer->next.offset};

    while (lexeme.type == DX_TOKEN_BLANK)
        lexeme = dx_scan(lexer->source, lexeme.end);
    return lexeme.type == DX_TOKEN_QUOTED_NAME ? DX_TOKEN_NAME : lexeme.type;
}

/* Whether the token can start an expression, but not follow a name in one. */
static bool follows_only_keyword(int type)
{
    return type == DX_TOKEN_NAME || type == DX_TOKEN_INPUT_NAME || type == DX_TOKEN_INTEGER ||
           type == DX_TOKEN_DECIMAL || type == DX_TOKEN_TRUE || type == DX_TOKEN_FALSE ||
           type == DX_TOKEN_NOT || type == DX_TOKEN_TILDE || type == DX_TOKEN_LPAREN ||
           type == DX_TOKEN_LBRACKET;
}

/* As in the query `input[0]`. Only a guard could start with a list. */
static bool is_indexed(const dx_lexer *lexer, int keyword)
{
    return keyword != DX_TOKEN_REQUIRE && keyword != DX_TOKEN_GUARD &&
           dx_scan(lexer->source, lexer->next.offset).type == DX_TOKEN_LBRACKET;
}

static int statement_keyword(const dx_lexer *lexer, dx_text word)
{
    for (size_t i = 0; i < DX_COUNT(statement_keywords); i++)
        if (word.data[0] == statement_keywords[i].word[0] &&
            dx_is_same_text(word, dx_string(statement_keywords[i].word)) &&
            (lexer->is_program || (follows_only_keyword(peek_token_type(lexer)) &&
                                   !is_indexed(lexer, statement_keywords[i].type))))
            return statement_keywords[i].type;
    return DX_TOKEN_NAME;
}

/* A soft keyword is a name wherever a name makes sense. */
static int type_of_word(const dx_lexer *lexer, dx_text word)
{
    if (dx_is_same_text(word, dx_string("signed"))) {
        int wanted = lexer->previous.type == DX_TOKEN_PARAM ? DX_TOKEN_NAME : DX_TOKEN_LPAREN;
        return peek_token_type(lexer) == wanted ? DX_TOKEN_SIGNED : DX_TOKEN_NAME;
    }
    if ((lexer->previous.type == DX_TOKEN_PARAM || lexer->previous.type == DX_TOKEN_SIGNED) &&
        dx_is_word(word, "data") && peek_token_type(lexer) == DX_TOKEN_NAME)
        return DX_TOKEN_DATA;
    if (dx_is_spelling_of(word, "tensor") && peek_token_type(lexer) == DX_TOKEN_LPAREN)
        return DX_TOKEN_TENSOR;
    return lexer->previous.type == DX_TOKEN_NEWLINE ? statement_keyword(lexer, word)
                                                    : DX_TOKEN_NAME;
}

static void refuse_statement(dx_lexer *lexer, dx_span span)
{
    dx_suggestion suggestion = {.written = dx_text_at(lexer->source, span)};

    for (size_t i = 0; i < DX_COUNT(statement_keywords); i++)
        dx_consider(&suggestion, dx_string(statement_keywords[i].word));
    dx_fail_suggesting(lexer->cx, span, DX_ERROR_SYNTAX, "expected a statement, found", &suggestion,
                       "; a line starts with input, param, require, guard, let or output");
}

static void check_line_start(dx_lexer *lexer, dx_token token)
{
    for (size_t i = 0; i < DX_COUNT(statement_keywords); i++)
        if (token.type == statement_keywords[i].type) {
            lexer->is_program |= token.type != DX_TOKEN_LET;
            return;
        }
    if (lexer->is_program && token.type != DX_TOKEN_END && token.type != DX_TOKEN_ELSE &&
        token.type != DX_TOKEN_GIVEN && token.type != DX_TOKEN_AND)
        refuse_statement(lexer, token.span);
}

static void open_bracket(dx_lexer *lexer, dx_span span)
{
    if (lexer->brackets.count < DX_MAX_NESTING)
        (void)DX_PUSH(lexer->arena, &lexer->brackets, span);
    else
        dx_fail_at(lexer->cx, span, DX_ERROR_LIMIT,
                   "brackets are nested deeper than the limit of %d (DX_MAX_NESTING)",
                   DX_MAX_NESTING);
}

dx_token dx_next_token(dx_lexer *lexer)
{
    bool starts_line = lexer->current.type == DX_TOKEN_NEWLINE;
    dx_token token;

    /* A bracket counts as open until the grammar has taken the one that closes it. */
    if (lexer->current.type == DX_TOKEN_RPAREN || lexer->current.type == DX_TOKEN_RBRACKET)
        lexer->brackets.count--;
    lexer->previous = lexer->current;
    do
        token = scan_token(lexer);
    while (token.type == DX_TOKEN_BLANK ||
           (token.type == DX_TOKEN_NEWLINE && (starts_line || lexer->brackets.count > 0)));

    if (token.type == DX_TOKEN_END && !starts_line)
        token.type = DX_TOKEN_NEWLINE;
    else if (token.type == DX_TOKEN_NAME)
        token.type = type_of_word(lexer, dx_text_at(lexer->source, token.span));
    else if (token.type == DX_TOKEN_AND && !starts_line && peek_token_type(lexer) == DX_TOKEN_GIVEN)
        token.type = DX_TOKEN_GIVEN; /* so that a bracket left open is blamed, and not the clause */
    else if (token.type == DX_TOKEN_QUOTED_NAME)
        token.type = DX_TOKEN_NAME;
    else if (token.type == DX_TOKEN_LPAREN || token.type == DX_TOKEN_LBRACKET)
        open_bracket(lexer, token.span);
    lexer->current = token;

    if (token.type < 0)
        dx_refuse_lexeme(lexer);
    else if (starts_line)
        check_line_start(lexer, token);
    return token;
}
