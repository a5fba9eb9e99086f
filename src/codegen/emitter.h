/* Writing a program as C. */
#ifndef DX_CODEGEN_EMITTER_H
#define DX_CODEGEN_EMITTER_H

#include "base/writer.h"
#include "runtime/image.h"

/* The static functions are numbered by the opcodes that they compute, and then these. */
enum {
    DX_C_OF = DX_OPCODE_LIMIT,
    DX_C_NONE,
    DX_C_FAULT,
    DX_C_REFUSE,
    DX_C_FAIL,
    DX_C_NEGATIVE,
    DX_C_END,
    DX_C_SLICE,
    DX_C_APPEND,
    DX_C_HELPER_END
};

typedef struct dx_emitter {
    const dx_image *image;
    dx_text function;
    dx_arena arena;
    dx_writer writer;
    uint32_t *readers;  /* of each register */
    uint32_t next_step; /* the first register that is not written yet */
    bool is_called[DX_C_HELPER_END];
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

/* Without its prefix. */
const char *dx_c_helper_name(uint32_t opcode);

/* Defines the helpers that were called, and those that they call. No others, or a compiler would
 * warn. */
void dx_emit_helpers(dx_emitter *e);

/* Writes statements that come on one line, each on its own, with the helpers' prefix for "dx_". */
void dx_emit_statements(dx_emitter *e, const char *code);

/* c_floats.c */

/* NULL for an opcode that is no step on doubles. */
const char *dx_c_float_step_name(uint32_t opcode);

/* Defines those that were called, after the other helpers. */
void dx_emit_float_steps(dx_emitter *e);

/* c_body.c */

void dx_emit_body(dx_emitter *e);

#endif
