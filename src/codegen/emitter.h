/* Writing a program as C. */
#ifndef DX_CODEGEN_EMITTER_H
#define DX_CODEGEN_EMITTER_H

#include "base/writer.h"
#include "runtime/image.h"

enum { DX_MOST_C_HELPERS = 128 };

typedef struct dx_emitter {
    const dx_image *image;
    dx_text function;
    dx_arena arena;
    dx_writer writer;
    uint32_t *readers;  /* of each register */
    uint32_t next_step; /* the first register that is not written yet */
    bool needs_helper[DX_MOST_C_HELPERS], wraps_step[DX_OPCODE_LIMIT];
} dx_emitter;

/* c_text.c */

/* Whether a name is ASCII letters, digits and underscores that do not start with a digit. */
bool dx_is_c_identifier(dx_text name);

/* Whether C or its library has a use for an identifier, so that no function can have it. */
bool dx_is_taken_in_c(dx_text name);

/* Writes any bytes as a string literal, which is also safe inside a comment. */
void dx_write_c_string(dx_writer *writer, dx_text text);

/* Writes code with the function's name for each '@', and its helpers' prefix for each '$'. */
void dx_emit_code(dx_emitter *e, const char *code);

/* The same for a short line, after formatting it. No user's text may be in it. */
void dx_emit(dx_emitter *e, const char *format, ...) DX_PRINTF(2, 3);

/* c_helpers.c */

typedef struct dx_c_name {
    char text[24];
} dx_c_name;

/* The helper for a step, without its prefix. */
dx_c_name dx_c_step_name(uint32_t opcode);

/* These note that a helper is used, with all that it uses. The first says whether there is one. */
bool dx_need_c_helper(dx_emitter *e, dx_text name);
void dx_need_c_step(dx_emitter *e, uint32_t opcode);

/* Defines the helpers that are used. No others, or a compiler would warn. */
void dx_emit_helpers(dx_emitter *e);

/* c_body.c */

void dx_emit_body(dx_emitter *e);

#endif
