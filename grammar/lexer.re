/* The tokens of the language. tokens.c adds what depends on where a token stands. */
#include "syntax/lexer.h"

/*!re2c
    re2c:api = custom;
    re2c:api:style = free-form;
    re2c:eof = 0;
    re2c:yyfill:enable = 0;
    re2c:indent:string = "    ";
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYPEEK = "cursor < text.length ? (unsigned char)text.data[cursor] : 0";
    re2c:define:YYLESSTHAN = "cursor >= text.length";
    re2c:define:YYSKIP = "cursor++;";
    re2c:define:YYBACKUP = "marker = cursor;";
    re2c:define:YYRESTORE = "cursor = marker;";

    // A well-formed UTF-8 character past ASCII.
    tail = [\x80-\xBF];
    wide = [\xC2-\xDF] tail
         | ("\xE0" [\xA0-\xBF] | [\xE1-\xEC\xEE\xEF] tail | "\xED" [\x80-\x9F]) tail
         | ("\xF0" [\x90-\xBF] | [\xF1-\xF3] tail | "\xF4" [\x80-\x8F]) tail tail;
    character = [\x01-\x7F] \ [\r\n];

    no_break_space = "\xC2\xA0" | "\xE2\x80\x87" | "\xE2\x80\xAF";
    byte_order_mark = "\xEF\xBB\xBF";
    blank = [ \t\f] | no_break_space | byte_order_mark;
    comment = "#" (character | wide)*;

    digits = [0-9]+ ("_" [0-9]+)*;
    exponent = [eE] [+-]? digits;
    decimal = (digits "." digits? | "." digits) exponent? | digits exponent;
    word = [a-zA-Z_] [a-zA-Z_0-9]*;

    open_name = "`" (character \ [`] | "``" | wide)*;
    escape = "\\" (character | wide);
    open_string = ["] (character \ ["\\] | wide | escape)*;
    open_single = ['] (character \ ['\\] | wide | escape)*;
*/

#define DX_FOUND(name) return (dx_lexeme){DX_TOKEN_##name, cursor}

dx_lexeme dx_scan(dx_text text, size_t cursor)
{
    size_t marker = cursor;

    /*!re2c
        $                      { DX_FOUND(END); }
        blank+ | comment       { DX_FOUND(BLANK); }
        "\r\n" | [\r\n]        { DX_FOUND(NEWLINE); }

        "if"                   { DX_FOUND(IF); }
        "else"                 { DX_FOUND(ELSE); }
        "and" | "&&"           { DX_FOUND(AND); }
        "or" | "||"            { DX_FOUND(OR); }
        "not" | "!"            { DX_FOUND(NOT); }
        "true" | "True"        { DX_FOUND(TRUE); }
        "false" | "False"      { DX_FOUND(FALSE); }
        "given"                { DX_FOUND(GIVEN); }
        "in" [0-9]+            { DX_FOUND(INPUT_NAME); }
        word                   { DX_FOUND(NAME); }
        open_name "`"          { DX_FOUND(QUOTED_NAME); }

        digits                 { DX_FOUND(INTEGER); }
        decimal                { DX_FOUND(DECIMAL); }
        open_string ["]        { DX_FOUND(STRING); }
        open_single [']        { DX_FOUND(STRING); }

        "+"                    { DX_FOUND(PLUS); }
        "-"                    { DX_FOUND(MINUS); }
        "*"                    { DX_FOUND(STAR); }
        "/"                    { DX_FOUND(SLASH); }
        "//"                   { DX_FOUND(SLASHES); }
        "%"                    { DX_FOUND(PERCENT); }
        "**" | "^"             { DX_FOUND(POWER); }
        "<<"                   { DX_FOUND(SHIFT_LEFT); }
        ">>"                   { DX_FOUND(SHIFT_RIGHT); }
        "&"                    { DX_FOUND(AMPERSAND); }
        "|"                    { DX_FOUND(BAR); }
        "~"                    { DX_FOUND(TILDE); }
        "=="                   { DX_FOUND(EQ); }
        "!="                   { DX_FOUND(NE); }
        "<"                    { DX_FOUND(LT); }
        "<="                   { DX_FOUND(LE); }
        ">"                    { DX_FOUND(GT); }
        ">="                   { DX_FOUND(GE); }
        "("                    { DX_FOUND(LPAREN); }
        ")"                    { DX_FOUND(RPAREN); }
        "["                    { DX_FOUND(LBRACKET); }
        "]"                    { DX_FOUND(RBRACKET); }
        ","                    { DX_FOUND(COMMA); }
        "..."                  { DX_FOUND(ELLIPSIS); }
        "."                    { DX_FOUND(DOT); }
        ":"                    { DX_FOUND(COLON); }
        "="                    { DX_FOUND(ASSIGN); }
        "?"                    { DX_FOUND(QUESTION); }

        (digits | decimal) word                { DX_FOUND(BAD_NUMBER); }
        open_name | open_string | open_single  { DX_FOUND(OPEN_QUOTE); }
        *                                      { DX_FOUND(BAD_CHARACTER); }
    */
}

#undef DX_FOUND
