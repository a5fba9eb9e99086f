/*
 * The grammar of queries and `.dx` text. The value of a symbol is its span, and
 * each action appends to the postfix form of syntax/tree.h.
 */
%name dx_lemon
%token_prefix DX_TOKEN_
%token_type {dx_span}
%default_type {dx_span}
%extra_context {dx_parser *parser}
%stack_size 0
%start_symbol text

%include {
#include "syntax/actions.h"

/* Lemon's tracing needs mutable globals, and its recovery would accept bad text. */
#ifndef NDEBUG
#define NDEBUG
#endif
#define YYNOERRORRECOVERY
#define dx_lemon_ENGINEALWAYSONSTACK

/* The stack grows in the parser's arena. `p` is Lemon's name for its own state. Newer templates
 * give realloc and free one more argument, their context. */
#define malloc(size) dx_grow_parser_stack(p->parser, NULL, size)
#define realloc(block, ...) dx_grow_parser_stack(p->parser, block, DX_FIRST_OF(__VA_ARGS__, 0))
#define free(...) (void)(DX_FIRST_OF(__VA_ARGS__, 0))
#define DX_FIRST_OF(first, ...) (first)
}

%code {
#undef malloc
#undef realloc
#undef free
#undef DX_FIRST_OF

void dx_run_grammar(dx_parser *parser)
{
    yyParser engine;
    dx_token token;

    dx_lemonInit(&engine, parser);
    do {
        token = dx_next_token(&parser->lexer);
        if (!dx_failed(parser->cx))
            dx_lemon(&engine, token.type, token.span);
    } while (token.type != DX_TOKEN_END && !dx_failed(parser->cx));
}
}

%syntax_error {
    uint64_t expected = 0;

    _Static_assert(YYNTOKEN <= 64, "a bit for each token");
    for (int type = 1; type < YYNTOKEN; type++)
        if (yy_find_shift_action(type, yypParser->yytos->stateno) != YY_ERROR_ACTION)
            expected |= UINT64_C(1) << type;
    dx_refuse_token(parser, expected);
}

%left OR.
%left AND.
%right NOT.
%left BAR.
%left AMPERSAND.
%left SHIFT_LEFT SHIFT_RIGHT.
%left PLUS MINUS.
%left STAR SLASH SLASHES PERCENT.
%right TILDE.
%right POWER.

text ::= lines.
lines ::= .
lines ::= lines statement.
lines ::= lines query NEWLINE.
lines ::= lines query given.
lines ::= lines given.
lines ::= lines addition given.
addition ::= AND.                       { dx_end_part(parser); }

/* Statements. */

statement ::= INPUT(K) input_name(N) NEWLINE.
    { dx_on_statement(parser, DX_IS_INPUT, K, N, N); }
statement ::= INPUT(K) input_name(N) COLON expr(E) NEWLINE.
    { dx_on_statement(parser, DX_IS_INPUT, K, N, E); }
statement ::= PARAM(K) NAME(N) NEWLINE.
    { dx_on_statement(parser, DX_IS_PARAM, K, N, N); }
statement ::= PARAM(K) SIGNED NAME(N) NEWLINE.
    { dx_on_statement(parser, DX_IS_SIGNED_PARAM, K, N, N); }
statement ::= PARAM(K) DATA NAME(N) data_bound(B).
    { dx_on_statement(parser, DX_IS_DATA_PARAM, K, N, B.length > 0 ? B : N); }
statement ::= PARAM(K) SIGNED DATA NAME(N) data_bound(B).
    { dx_on_statement(parser, DX_IS_SIGNED_DATA_PARAM, K, N, B.length > 0 ? B : N); }
statement ::= LET(K) NAME(N) ASSIGN expr(E) NEWLINE.
    { dx_on_statement(parser, DX_IS_LET, K, N, E); }
statement ::= OUTPUT(K) NAME(N) ASSIGN expr(E) NEWLINE.
    { dx_on_statement(parser, DX_IS_OUTPUT, K, N, E); }
statement ::= REQUIRE(K) expr(E) origin(O).
    { dx_on_guard(parser, DX_IS_REQUIRE, K, E, O); }
statement ::= GUARD(K) expr(E) origin(O).
    { dx_on_guard(parser, DX_IS_GUARD, K, E, O); }
statement ::= ELSE(K) NAME(N) LPAREN arguments RPAREN(R) NEWLINE.
    { dx_on_statement(parser, DX_IS_ELSE, K, N, R); }

input_name(A) ::= NAME|INPUT_NAME(A).
data_bound(A) ::= NEWLINE.              { A = (dx_span){0}; }
data_bound(A) ::= LE expr(E) NEWLINE.   { A = E; }
origin(A) ::= NEWLINE.                  { A = (dx_span){0}; }
origin(A) ::= COMMA STRING(S) NEWLINE.  { A = S; }

/* Queries. */

query ::= expr(E).                      { dx_on_query_part(parser, DX_IS_RESULT, E, E); }

given ::= GIVEN clauses NEWLINE.
given ::= GIVEN clauses COMMA NEWLINE.
clauses ::= clause.
clauses ::= clauses COMMA clause.
clause ::= expr(E).                     { dx_on_query_part(parser, DX_IS_ASSUME, E, E); }
clause ::= expr(L) ASSIGN expr(R).      { dx_on_query_part(parser, DX_IS_BIND, L, R); }
clause ::= SIGNED LPAREN signed_names RPAREN.
clause ::= SIGNED LPAREN signed_names COMMA RPAREN.
signed_names ::= signed_name.
signed_names ::= signed_names COMMA signed_name.
signed_name ::= NAME(N).                { dx_on_statement(parser, DX_IS_SIGN, N, N, N); }

/* Expressions, from the loosest to the tightest. */

expr(A) ::= test(A).
expr(A) ::= test(L) IF test ELSE expr(R).
    { A = dx_on_step(parser, DX_STEP_CHOICE, 3, L, R); }

test(A) ::= test(L) OR test(R).         { A = dx_on_binary(parser, DX_KIND_OR, L, R); }
test(A) ::= test(L) AND test(R).        { A = dx_on_binary(parser, DX_KIND_AND, L, R); }
test(A) ::= NOT(L) test(R).             { A = dx_on_unary(parser, DX_KIND_NOT, L, R); }
test(A) ::= chain(A).
test(A) ::= term(A).

chain(A) ::= term(L) comparison(K) term(R).
    { A = dx_on_binary(parser, K, L, R); }
chain(A) ::= chain(L) comparison(K) term(R).
    { A = dx_on_link(parser, K, L, R); }

%type comparison {dx_kind}
comparison(K) ::= EQ.                   { K = DX_KIND_EQ; }
comparison(K) ::= NE.                   { K = DX_KIND_NE; }
comparison(K) ::= LT.                   { K = DX_KIND_LT; }
comparison(K) ::= LE.                   { K = DX_KIND_LE; }
comparison(K) ::= GT.                   { K = DX_KIND_GT; }
comparison(K) ::= GE.                   { K = DX_KIND_GE; }

term(A) ::= term(L) BAR term(R).        { A = dx_on_binary(parser, DX_KIND_BIT_OR, L, R); }
term(A) ::= term(L) AMPERSAND term(R).  { A = dx_on_binary(parser, DX_KIND_BIT_AND, L, R); }
term(A) ::= term(L) SHIFT_LEFT term(R). { A = dx_on_binary(parser, DX_KIND_SHIFT_LEFT, L, R); }
term(A) ::= term(L) SHIFT_RIGHT term(R).
    { A = dx_on_binary(parser, DX_KIND_SHIFT_RIGHT, L, R); }
term(A) ::= term(L) PLUS term(R).       { A = dx_on_binary(parser, DX_KIND_ADD, L, R); }
term(A) ::= term(L) MINUS term(R).      { A = dx_on_binary(parser, DX_KIND_SUB, L, R); }
term(A) ::= term(L) STAR term(R).       { A = dx_on_binary(parser, DX_KIND_MUL, L, R); }
term(A) ::= term(L) SLASH term(R).      { A = dx_on_binary(parser, DX_KIND_DIV, L, R); }
term(A) ::= term(L) SLASHES term(R).    { A = dx_on_binary(parser, DX_KIND_FLOORDIV, L, R); }
term(A) ::= term(L) PERCENT term(R).    { A = dx_on_binary(parser, DX_KIND_MOD, L, R); }
term(A) ::= term(L) POWER term(R).      { A = dx_on_binary(parser, DX_KIND_POW, L, R); }
term(A) ::= TILDE(L) term(R).           { A = dx_on_unary(parser, DX_KIND_INVERT, L, R); }
term(A) ::= MINUS(L) term(R). [TILDE]   { A = dx_on_minus(parser, L, R); }
term(A) ::= PLUS(L) term(R). [TILDE]    { A = dx_on_step(parser, DX_STEP_PLUS, 1, L, R); }
term(A) ::= atom(A).

atom(A) ::= INTEGER(A).                 { dx_on_step(parser, DX_STEP_INTEGER, 0, A, A); }
atom(A) ::= DECIMAL(A).                 { dx_on_decimal(parser, A); }
atom(A) ::= TRUE(A).                    { dx_on_leaf(parser, DX_KIND_BOOLEAN, 1, A); }
atom(A) ::= FALSE(A).                   { dx_on_leaf(parser, DX_KIND_BOOLEAN, 0, A); }
atom(A) ::= NAME(A).                    { dx_on_name(parser, A); }
atom(A) ::= INPUT_NAME(A).              { dx_on_input(parser, A); }
atom(A) ::= TENSOR(L) LPAREN INTEGER(I) RPAREN(R).
    { A = dx_on_tensor(parser, L, I, R); }
atom(A) ::= LPAREN(L) expr RPAREN(R).   { A = dx_join_spans(L, R); }
atom(A) ::= atom(L) DOT NAME(N).        { A = dx_on_member(parser, L, N); }
atom(A) ::= atom(L) LBRACKET expr RBRACKET(R).
    { A = dx_on_step(parser, DX_STEP_INDEX, 2, L, R); }
atom(A) ::= atom(L) LBRACKET slice_end COLON slice_end slice_step RBRACKET(R).
    { A = dx_on_step(parser, DX_STEP_SLICE, 4, L, R); }
slice_end ::= .                         { dx_on_omission(parser); }
slice_end ::= expr.                     { dx_on_argument(parser); }
slice_step ::= .                        { dx_on_omission(parser); }
slice_step ::= COLON slice_end.

/* `x.size(0)` is `x.size()[0]`. */
method(A) ::= atom(L) DOT NAME(N) LPAREN.
    { A = dx_on_method(parser, L, N); }
atom(A) ::= method(L) RPAREN(R).        { A = dx_on_method_end(parser, L, R); }
atom(A) ::= method(L) argument RPAREN(R).
    { A = dx_on_step(parser, DX_STEP_INDEX, 2, L, R); }

%type elements {uint32_t}
atom(A) ::= LBRACKET(L) RBRACKET(R).    { A = dx_on_list(parser, 0, L, R); }
atom(A) ::= LBRACKET(L) elements(N) RBRACKET(R).
    { A = dx_on_list(parser, N, L, R); }
atom(A) ::= LBRACKET(L) elements(N) COMMA RBRACKET(R).
    { A = dx_on_list(parser, N, L, R); }
atom(A) ::= LPAREN(L) RPAREN(R).        { A = dx_on_list(parser, 0, L, R); }
atom(A) ::= LPAREN(L) elements(N) COMMA RPAREN(R).
    { A = dx_on_list(parser, N, L, R); }
atom(A) ::= LPAREN(L) elements(N) COMMA element RPAREN(R).
    { A = dx_on_list(parser, N + 1, L, R); }
elements(N) ::= element.                { N = 1; }
elements(N) ::= elements(N) COMMA element.
    { N++; }
element ::= expr.
element ::= unpacking.
element ::= ELLIPSIS(E).                { dx_on_step(parser, DX_STEP_ELLIPSIS, 0, E, E); }
unpacking ::= STAR(L) term(R).          { dx_on_step(parser, DX_STEP_UNPACK, 1, L, R); }
element ::= QUESTION(Q).                { dx_on_leaf(parser, DX_KIND_HOLE, 0, Q); }

%type arguments {uint32_t}
atom(A) ::= NAME(F) LPAREN RPAREN(R).   { A = dx_on_step(parser, DX_STEP_CALL, 0, F, R); }
atom(A) ::= NAME(F) LPAREN arguments(N) RPAREN(R).
    { A = dx_on_step(parser, DX_STEP_CALL, N, F, R); }
atom(A) ::= NAME(F) LPAREN arguments(N) COMMA RPAREN(R).
    { A = dx_on_step(parser, DX_STEP_CALL, N, F, R); }
arguments(N) ::= argument.              { N = 1; }
arguments(N) ::= arguments(N) COMMA argument.
    { N++; }
argument ::= argument_value.
argument ::= unpacking.
argument ::= NAME(L) ASSIGN argument_value(R).
    { dx_on_step(parser, DX_STEP_KEYWORD, 1, L, R); }
argument_value(A) ::= expr(A).          { dx_on_argument(parser); }
argument_value(A) ::= STRING(A).        { dx_on_step(parser, DX_STEP_STRING, 0, A, A); }
