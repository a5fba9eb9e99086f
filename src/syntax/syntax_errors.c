/* Saying why text is not in the language. */
#include "syntax/actions.h"

/* What word processors and web pages put in place of ASCII. */
static const struct {
    int32_t character;
    char name[22], replacement[4];
} lookalikes[] = {
    {0x00D7, "a multiplication sign", "*"},
    {0x00B7, "a middle dot", "*"},
    {0x22C5, "a dot operator", "*"},
    {0x00F7, "a division sign", "//"},
    {0x2212, "a typographic minus", "-"},
    {0x2010, "a typographic hyphen", "-"},
    {0x2011, "a no-break hyphen", "-"},
    {0x2013, "an en dash", "-"},
    {0x2014, "an em dash", "-"},
    {0x2260, "a not-equal sign", "!="},
    {0x2264, "a less-or-equal sign", "<="},
    {0x2265, "a more-or-equal sign", ">="},
    {0x2018, "a typographic quote", "\""},
    {0x2019, "a typographic quote", "\""},
    {0x201C, "a typographic quote", "\""},
    {0x201D, "a typographic quote", "\""},
    {0x2009, "a thin space", " "},
    {0x200B, "a zero-width space", " "},
    {0x3000, "an ideographic space", " "},
    {0xFF0C, "a full-width comma", ","},
};

static bool looks_like_utf16(dx_text source)
{
    return source.length >= 2 &&
           (memcmp(source.data, "\xFF\xFE", 2) == 0 || memcmp(source.data, "\xFE\xFF", 2) == 0 ||
            (source.length >= 4 && source.data[1] == '\0' && source.data[3] == '\0'));
}

static void describe_character(dx_writer *writer, dx_text bytes, int32_t c)
{
    if (c == DX_NOT_UTF8) {
        dx_write_format(writer, "the text is not UTF-8: it has the byte 0x%02X",
                        (unsigned)(unsigned char)bytes.data[0]);
        return;
    }
    if (c < ' ' || (c >= 0x7F && c < 0xA0)) {
        dx_write_format(writer, "unexpected control character U+%04X", (unsigned)c);
        return;
    }
    dx_write_format(writer, "unexpected character '%.*s'", DX_SHOW(bytes));
    if (c < 0x80)
        return;
    for (size_t i = 0; i < DX_COUNT(lookalikes); i++)
        if (lookalikes[i].character == c) {
            dx_write_format(writer, " (U+%04X, %s); write '%s'", (unsigned)c, lookalikes[i].name,
                            lookalikes[i].replacement);
            return;
        }
    dx_write_format(writer, " (U+%04X); a name that is not ASCII goes in `backquotes`",
                    (unsigned)c);
}

static void refuse_character(dx_lexer *lexer, dx_span span)
{
    size_t end = span.offset;
    int32_t c = dx_next_character(lexer->source, &end);
    dx_writer writer = dx_begin_error(&lexer->cx->error, DX_ERROR_SYNTAX);

    span.length = (uint32_t)end - span.offset;
    if (looks_like_utf16(lexer->source))
        dx_write(&writer, "the text is UTF-16; save it as UTF-8");
    else
        describe_character(&writer, dx_text_at(lexer->source, span), c);
    lexer->cx->error.span = span;
}

static bool stops_at_bad_byte(const dx_lexer *lexer)
{
    size_t offset = lexer->next.offset;

    return offset < lexer->source.length && dx_next_character(lexer->source, &offset) <= 0;
}

void dx_refuse_lexeme(dx_lexer *lexer)
{
    dx_span span = lexer->current.span;
    dx_text text = dx_text_at(lexer->source, span);

    if (dx_failed(lexer->cx))
        return;
    if (lexer->current.type == DX_TOKEN_BAD_CHARACTER)
        refuse_character(lexer, span);
    else if (lexer->current.type == DX_TOKEN_BAD_NUMBER)
        dx_fail_at(
            lexer->cx, span, DX_ERROR_SYNTAX,
            "'%.*s' is neither a decimal number nor a name; a product is 2*x, and a shape [3, 4]",
            DX_SHOW(text));
    else if (stops_at_bad_byte(lexer))
        refuse_character(lexer, lexer->next);
    else
        dx_fail_at(lexer->cx, span, DX_ERROR_SYNTAX, "this %s has no closing %c",
                   text.data[0] == '`' ? "name" : "string", text.data[0]);
}

/* A token that could come next, unless the broader `covered_by` could too. */
static const struct {
    int type, covered_by;
    char words[20];
} expectations[] = {
    {DX_TOKEN_DECIMAL, DX_TOKEN_END, "an expression"},
    {DX_TOKEN_INTEGER, DX_TOKEN_DECIMAL, "an integer"},
    {DX_TOKEN_NAME, DX_TOKEN_DECIMAL, "a name"},
    {DX_TOKEN_STRING, DX_TOKEN_DECIMAL, "a string"},
    {DX_TOKEN_ELSE, DX_TOKEN_LET, "'else'"},
    {DX_TOKEN_ASSIGN, DX_TOKEN_END, "'='"},
    {DX_TOKEN_COLON, DX_TOKEN_END, "':'"},
    {DX_TOKEN_COMMA, DX_TOKEN_END, "','"},
    {DX_TOKEN_RPAREN, DX_TOKEN_DECIMAL, "')'"},
    {DX_TOKEN_RBRACKET, DX_TOKEN_DECIMAL, "']'"},
    {DX_TOKEN_GIVEN, DX_TOKEN_DECIMAL, "'given'"},
    {DX_TOKEN_NEWLINE, DX_TOKEN_DECIMAL, "the end of the line"},
};

/* Lemon finishes the expression before it finds an error, so it no longer expects an operator. */
static bool follows_operand(const dx_parser *parser, uint64_t expected)
{
    const dx_syntax *syntax = parser->syntax;
    int previous = parser->lexer.previous.type;

    if (syntax->steps.count == 0 || expected >> DX_TOKEN_DECIMAL & 1)
        return false;
    dx_span last = syntax->steps.items[syntax->steps.count - 1].span;
    return previous == DX_TOKEN_RPAREN ||
           (previous != DX_TOKEN_STRING &&
            last.offset + last.length > parser->lexer.previous.span.offset);
}

static void write_expectations(dx_writer *writer, const dx_parser *parser, uint64_t expected)
{
    const char *words[DX_COUNT(expectations) + 1];
    size_t count = 0;

    if (follows_operand(parser, expected))
        words[count++] = "an operator";
    for (size_t i = 0; i < DX_COUNT(expectations); i++)
        if (expected >> expectations[i].type & 1 && !(expected >> expectations[i].covered_by & 1))
            words[count++] = expectations[i].words;
    for (size_t i = 0; i < count; i++) {
        dx_write(writer, i == 0 ? "expected " : i + 1 < count ? ", " : " or ");
        dx_write(writer, words[i]);
    }
}

static const char *advice_for_token(const dx_parser *parser, uint64_t expected)
{
    int type = parser->lexer.current.type;

    if (!follows_operand(parser, expected))
        return type == DX_TOKEN_NOT && expected >> DX_TOKEN_DECIMAL & 1
                   ? "; here a negation needs brackets"
                   : "";
    if (type == DX_TOKEN_ASSIGN)
        return "; to compare, write '=='";
    return "";
}

/* A bracket that was never closed makes a later line look wrong. */
static void write_open_bracket(dx_writer *writer, const dx_lexer *lexer, uint32_t line)
{
    uint32_t count = lexer->brackets.count;

    count -= lexer->current.type == DX_TOKEN_LPAREN || lexer->current.type == DX_TOKEN_LBRACKET;
    if (count == 0)
        return;
    dx_span open = lexer->brackets.items[count - 1];
    if (open.line < line)
        dx_write_format(writer, "; the '%c' of line %" PRIu32 " is still open",
                        lexer->source.data[open.offset], open.line);
}

void dx_refuse_token(dx_parser *parser, uint64_t expected)
{
    const dx_lexer *lexer = &parser->lexer;
    dx_token token = lexer->current;
    dx_span after_previous = dx_span_after(lexer->source, lexer->previous.span);

    if (dx_failed(parser->cx))
        return;
    /* Lemon has taken the `a` of `(a` for the first element of a tuple. */
    if (expected == UINT64_C(1) << DX_TOKEN_COMMA)
        expected = UINT64_C(1) << DX_TOKEN_RPAREN;
    dx_writer writer = dx_begin_error(&parser->cx->error, DX_ERROR_SYNTAX);
    write_expectations(&writer, parser, expected);
    if (token.type == DX_TOKEN_NEWLINE ||
        (token.type == DX_TOKEN_GIVEN && token.span.line > after_previous.line)) {
        token.span = after_previous;
        dx_write(&writer, ", found the end of the line");
    } else {
        dx_write_format(&writer, ", found '%.*s'%s", DX_SHOW(dx_text_at(lexer->source, token.span)),
                        advice_for_token(parser, expected));
    }
    write_open_bracket(&writer, lexer, token.span.line);
    parser->cx->error.span = token.span;
}
