/*
 * Parsed text: statements whose expressions are steps in postfix order. Clauses
 * are written after the expression that needs them, so building is a later pass.
 */
#ifndef DX_SYNTAX_TREE_H
#define DX_SYNTAX_TREE_H

#include "syntax/source.h"

/* Each takes `count` values from a stack, and leaves one. */
typedef enum dx_step_action {
    DX_STEP_NODE,     /* `node`, as it is */
    DX_STEP_NAME,     /* what the symbol `node` names */
    DX_STEP_INTEGER,  /* the last `token_length` bytes; negative if `kind` is DX_KIND_NEG */
    DX_STEP_OPERATOR, /* a node of `kind` */
    DX_STEP_LIST,     /* [a, b] or (a, b) */
    DX_STEP_SHAPE,    /* a.shape */
    DX_STEP_INDEX,    /* a[b] */
    DX_STEP_SLICE,    /* a[b:c:d] */
    DX_STEP_OMISSION, /* a part that a slice leaves out */
    DX_STEP_UNPACK,   /* *a */
    DX_STEP_ELLIPSIS, /* ... */
    DX_STEP_AXIS,     /* a.dK, where `node` is the constant K */
    DX_STEP_PLUS,     /* +a */
    DX_STEP_CHOICE,   /* a if b else c */
    DX_STEP_LINK,     /* a chain of comparisons, and the right side of one more of `kind` */
    DX_STEP_CALL,     /* of the function that the first `token_length` bytes name */
    DX_STEP_STRING,
    DX_STEP_KEYWORD /* an argument that the first `token_length` bytes name */
} dx_step_action;

typedef struct dx_syntax_step {
    uint8_t action;   /* dx_step_action */
    uint8_t kind;     /* dx_kind */
    bool is_argument; /* all of one, so it may be `None`, or a list of what are not numbers */
    uint32_t count;
    union {
        dx_id node;
        uint32_t token_length;
    };
    dx_span span;
} dx_syntax_step;

typedef enum dx_statement_kind {
    DX_IS_LET,

    /* Only in a program. */
    DX_IS_INPUT,
    DX_IS_PARAM,
    DX_IS_SIGNED_PARAM,
    DX_IS_DATA_PARAM, /* the steps of these two leave the upper bound, if there is one */
    DX_IS_SIGNED_DATA_PARAM,
    DX_IS_REQUIRE,
    DX_IS_GUARD,
    DX_IS_ELSE, /* what the guard before it says when it fails; its steps leave the arguments */
    DX_IS_OUTPUT,

    /* Only in a query: its expression. */
    DX_IS_RESULT,

    /* Clauses. */
    DX_IS_SIGN,
    DX_IS_BIND, /* its steps leave two values */
    DX_IS_ASSUME
} dx_statement_kind;

typedef struct dx_statement {
    dx_statement_kind kind;
    uint32_t first_step, end_step;
    uint32_t value_count; /* that its steps leave */
    bool is_python;       /* see python_source.h */
    dx_span span;
    dx_span label; /* the name that it declares, or a guard's origin; empty if there is none */
} dx_statement;

typedef struct dx_syntax {
    dx_text source;
    DX_VECTOR(dx_syntax_step) steps;
    DX_VECTOR(dx_statement) statements;
    uint32_t most_values; /* that are on the stack at once */
    bool is_query;
    bool may_use_shapes; /* false if it is plainly all numbers */
    bool is_python;      /* some statement is */
} dx_syntax;

typedef enum dx_text_kind { DX_TEXT_QUERY, DX_TEXT_PROGRAM, DX_TEXT_EITHER } dx_text_kind;

/* Parses text into `arena`. Says whether it went well. */
bool dx_read_syntax(dx_context *cx, dx_arena *arena, dx_text text, dx_text_kind wanted,
                    dx_syntax *syntax);

#endif
