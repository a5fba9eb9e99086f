/* Source text as tokens. */
#ifndef DX_SYNTAX_LEXER_H
#define DX_SYNTAX_LEXER_H

#include "parser.h"
#include "syntax/source.h"

/* The types of token that the grammar does not name. Lemon numbers the others from 1. */
enum {
    DX_TOKEN_END = 0,
    DX_TOKEN_BLANK = -1, /* spaces or a comment */
    DX_TOKEN_QUOTED_NAME = -2,
    DX_TOKEN_BAD_CHARACTER = -3,
    DX_TOKEN_BAD_NUMBER = -4,
    DX_TOKEN_OPEN_QUOTE = -5 /* as much of a string or quoted name as is well formed */
};

typedef struct dx_lexeme {
    int type;
    size_t end;
} dx_lexeme;

/* The longest token at `cursor`, whatever stands around it. See grammar/lexer.re. */
dx_lexeme dx_scan(dx_text text, size_t cursor);

typedef struct dx_token {
    int type;
    dx_span span;
} dx_token;

typedef struct dx_lexer {
    dx_context *cx;
    dx_arena *arena;
    dx_text source;
    dx_span next; /* where the next token starts */
    dx_token previous, current;
    DX_VECTOR(dx_span) brackets; /* the open ones */
    bool is_program;             /* every line is a statement */
    /* Of the part of the text that is being read: see python_source.h. */
    bool has_python_name;
    dx_span caret; /* the first `^`, or empty */
} dx_lexer;

dx_lexer dx_lexer_on(dx_context *cx, dx_arena *arena, dx_text source);

/* The next token for the grammar, or an error. Each line that is not blank ends in one NEWLINE,
 * the last line too, except inside brackets. */
dx_token dx_next_token(dx_lexer *lexer);

/* The empty span just after another. */
dx_span dx_span_after(dx_text source, dx_span span);

/* Explains the current token, which is none of the grammar's. */
DX_COLD void dx_refuse_lexeme(dx_lexer *lexer);

#endif
