/* What the grammar calls. An action that returns a span returns that of its whole phrase. */
#ifndef DX_SYNTAX_ACTIONS_H
#define DX_SYNTAX_ACTIONS_H

#include "syntax/lexer.h"
#include "syntax/tree.h"

typedef struct dx_parser {
    dx_context *cx;
    dx_arena *arena;
    dx_lexer lexer;
    dx_text_kind wanted;
    dx_syntax *syntax;
    uint32_t first_step;    /* of the statement being read */
    uint32_t value_count;   /* that its steps so far leave */
    uint32_t first_of_part; /* the statement that starts the part being read */
    bool has_method;        /* in that part */
    size_t stack_bytes;
} dx_parser;

/* Feeds the grammar until the text ends or an error is pending. See grammar/parser.y. */
void dx_run_grammar(dx_parser *parser);

void *dx_grow_parser_stack(dx_parser *parser, const void *stack, size_t bytes);

/* Explains why the current token does not fit. `expected` has a bit for each type that would. */
DX_COLD void dx_refuse_token(dx_parser *parser, uint64_t expected);

/* Settles whether the statements since the last call are Python source: see python_source.h. */
void dx_end_part(dx_parser *parser);

void dx_on_statement(dx_parser *parser, dx_statement_kind kind, dx_span first, dx_span label,
                     dx_span last);
void dx_on_guard(dx_parser *parser, dx_statement_kind kind, dx_span first, dx_span condition,
                 dx_span origin);
void dx_on_query_part(dx_parser *parser, dx_statement_kind kind, dx_span first, dx_span last);

dx_span dx_on_step(dx_parser *parser, dx_step_action action, uint32_t count, dx_span first,
                   dx_span last);
dx_span dx_on_unary(dx_parser *parser, dx_kind kind, dx_span first, dx_span last);
dx_span dx_on_binary(dx_parser *parser, dx_kind kind, dx_span first, dx_span last);
dx_span dx_on_link(dx_parser *parser, dx_kind kind, dx_span first, dx_span last);
dx_span dx_on_list(dx_parser *parser, uint32_t count, dx_span first, dx_span last);
dx_span dx_on_minus(dx_parser *parser, dx_span minus, dx_span operand);
dx_span dx_on_member(dx_parser *parser, dx_span shape, dx_span member);
dx_span dx_on_method(dx_parser *parser, dx_span shape, dx_span method);
dx_span dx_on_method_end(dx_parser *parser, dx_span method, dx_span last);
void dx_on_argument(dx_parser *parser);
void dx_on_omission(dx_parser *parser);

void dx_on_leaf(dx_parser *parser, dx_kind kind, int64_t value, dx_span token);
void dx_on_decimal(dx_parser *parser, dx_span token);
void dx_on_name(dx_parser *parser, dx_span token);
void dx_on_input(dx_parser *parser, dx_span token);
dx_span dx_on_tensor(dx_parser *parser, dx_span first, dx_span id, dx_span last);

#endif
