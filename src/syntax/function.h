/* The functions of the language: one row each, and what a row's builder is given. */
#ifndef DX_SYNTAX_FUNCTION_H
#define DX_SYNTAX_FUNCTION_H

#include "scope/scope.h"
#include "syntax/source.h"

/* How an argument is written. The values are the letters of dx_function's `forms`. */
typedef enum dx_argument_form {
    DX_WRITTEN_EXPRESSION = 'e',
    DX_WRITTEN_STRING = 's', /* "ij->ji" */
    DX_WRITTEN_NONE = 'n',   /* None */
    DX_WRITTEN_ITEMS = 'i'   /* a list or tuple that holds a list or a condition: ([2], [3]) */
} dx_argument_form;

/* An expression or argument that has been built. */
typedef struct dx_value {
    dx_argument_form form;
    dx_id node;       /* of an expression */
    bool is_default;  /* the call left it out */
    bool is_unpacked; /* a list after `*` */
    bool is_shape;    /* a list that is written as one, as in `S.shape` */
    /* The rest of what it points to lasts as long as the parse. */
    uint32_t item_count;
    const struct dx_value *items;
    dx_text text;    /* a string, decoded */
    dx_text keyword; /* the `h` of `h=4`, or empty */
    /* Bit i is set if item i of a list is the literal -1. Bit 0, for a number. */
    uint64_t minus_ones;
    dx_span span;
} dx_value;

typedef struct dx_function dx_function;

/* A call whose arguments fit the row's `forms`. `scope->span` is the call's. */
typedef struct dx_call {
    dx_scope *scope;
    dx_context *cx;
    dx_arena *arena; /* lasts as long as the parse */
    const dx_function *function;
    const dx_value *arguments;
    uint32_t count;
} dx_call;

struct dx_function {
    const char *name;       /* as the manual spells it; case and underscores do not count */
    const char *parameters; /* for messages; a shape function's are as in parameters.h */
    /* A letter for each argument; a last `*` repeats the letter before it 0 or more times. Beside
     * dx_argument_form there is `c`, an expression that must simplify to an integer, whose `node`
     * is then that constant, `k`, an expression
     * with a keyword, `l`, an expression where a name is that of an input, and `?`, anything. */
    const char *forms;
    /* Returns 0 on failure. An error with no span gets the call's. */
    dx_id (*build)(dx_call *call);
    int variant; /* for a builder that serves several rows */
};

/* Each table ends with a row whose name is NULL. function.c lists the tables. */
extern const dx_function dx_core_functions[];
extern const dx_function dx_list_functions[];
extern const dx_function dx_shape_functions[];

/* Whether an argument of a function is a shape, so that a name there is that of an input. */
bool dx_takes_shape(dx_text function_name, uint32_t position, dx_text keyword);

/* Whether it is `min` or `max`, which given just one argument take it to be a list. */
bool dx_takes_one_list(dx_text function_name);

/* Whether it is one of Python's functions of a list, such as `len`. */
bool dx_is_list_function(dx_text name);

/* Whether a function is an operator. These took a symbol called None before there was the value. */
bool dx_is_core_function(dx_text name);

/* Finds the function, checks the arguments, which it may change, and builds the result. */
dx_value dx_call_function(dx_scope *scope, dx_arena *arena, dx_text name, dx_span name_span,
                          dx_value *arguments, uint32_t count);

/* The constant that a value simplifies to, or 0 and an error that starts with `what`. */
dx_id dx_constant_of(dx_scope *scope, const dx_value *value, const char *what);

#endif
