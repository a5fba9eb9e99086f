/* The text of one node, piece by piece: what stands before each operand, and after the last. */
#ifndef DX_EXPR_NOTATION_H
#define DX_EXPR_NOTATION_H

#include "expr/node.h"

typedef enum dx_setting {
    DX_SET_PLAIN,
    DX_SET_BRACKETED,
    DX_SET_UNPACKED,    /* a list inside another: its items, or else a `*` before it */
    DX_SET_AS_FRACTION, /* an exact division as `a / b`, since an element must be whole anyway */
    DX_SET_SPLICED      /* only its arguments: the first two of `min(a, b, c)` */
} dx_setting;

/* A node that is being written. */
typedef struct dx_phrase {
    dx_id id;
    uint8_t setting; /* dx_setting */
    uint8_t pieces;  /* written so far */
} dx_phrase;

/* Writes the next piece, and returns the operand that follows it: one whose id is 0 at the end. */
dx_phrase dx_write_piece(const dx_context *cx, dx_writer *writer, dx_phrase *phrase);

#endif
