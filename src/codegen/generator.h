/* What turns a scope's nodes into the tables of an image. A failure is the context's error. */
#ifndef DX_CODEGEN_GENERATOR_H
#define DX_CODEGEN_GENERATOR_H

#include <dimexpr/program.h>

#include "policy/guards.h"
#include "runtime/image.h"

typedef struct dx_generator {
    dx_scope *scope;
    dx_context *cx;
    dx_arena arena;
    dx_image image;

    dx_map registers;      /* from a lowered node to its register */
    dx_map sizes;          /* the same for its DX_OP_SIZE */
    dx_map runs;           /* and for the index of a run */
    uint32_t *first_axes;  /* the register of axis 0 of each input */
    DX_VECTOR(bool) signs; /* whether each register is known not to be negative */
    dx_ids pending;        /* the stack of dx_register_of */
    bool is_explaining;    /* new steps are only for messages, and may read what is not there */

    DX_VECTOR(dx_place) checked_limits; /* in the order of their checks */
    dx_origins origins;
    dx_map input_names; /* from an input to the symbol that messages call it by */
    dx_map namesakes;   /* from a symbol that is a whole axis, to its index in `scope->solutions` */
    dx_map places;      /* from a written node to its index in `scope->places` */
    dx_span span;       /* of the statement that is being compiled */
} dx_generator;

/* compile.c */

/* The caller frees the generator's arena. */
void dx_open_generator(dx_generator *g, dx_scope *scope);

/* The program of the scope's guards and these outputs, which the caller frees. NULL on failure. */
dx_program *dx_generate_program(dx_generator *g, const dx_output *outputs, uint32_t count);

/* Fails if simplifying the outputs, with `g->origins`, found that one never has a value. */
bool dx_check_can_run(dx_generator *g);

/* steps.c: each returns a register, which is of no use after a failure. */

uint32_t dx_add_step(dx_generator *g, dx_opcode opcode, uint32_t a, uint32_t b, uint32_t c);

/* Adds the steps of a lowered number or condition that are not there yet. */
uint32_t dx_register_of(dx_generator *g, dx_id node);

/* The same for an element of a shape: it has no value if it is negative. */
uint32_t dx_size_register_of(dx_generator *g, dx_id node);

static inline uint32_t dx_constant_register(dx_generator *g, int64_t value)
{
    return dx_register_of(g, dx_make_constant(g->cx, value));
}

/* Whether a node is an input that the program checks, and so may read. */
static inline bool dx_is_readable_input(const dx_generator *g, dx_id node)
{
    return dx_node_kind(g->cx, node) == DX_KIND_INPUT &&
           dx_node_value(g->cx, node) < g->image.inputs.count &&
           g->image.inputs.items[dx_node_value(g->cx, node)].rule != DX_INPUT_IGNORED;
}

/* Fails for a symbol, input or tensor, or what reads one, that a program has no value for. */
DX_COLD void dx_refuse_unbound(dx_generator *g, dx_id node);

/* list_outputs.c: each returns an index, which is of no use after a failure. */

uint32_t dx_index_of_run(dx_generator *g, dx_id run);

/* Adds the pieces of a lowered list whose length is not known, and the results that they read. */
uint32_t dx_add_pieced_list(dx_generator *g, dx_id lowered);

/* ports.c */

/* Makes the program's parameters and inputs those of the scope, and checks the signature. */
void dx_generate_signature(dx_generator *g);

/* limit_checks.c */

/* Adds a check for each of the scope's float limits that its guards do not imply. */
void dx_generate_float_limits(dx_generator *g);
void dx_explain_float_limits(dx_generator *g, uint32_t first_check);

/* notes.c */

dx_image_string dx_store_name(dx_generator *g, dx_text name);

void dx_add_note(dx_generator *g, dx_note_topic topic, uint32_t subject, dx_span span,
                 dx_text text);

/* Where the parser saw a written node, or else `g->span`. */
dx_span dx_span_of(dx_generator *g, dx_id written);

/* Notes where the step that computes a simplified node came from, since it may fail. */
void dx_note_step(dx_generator *g, uint32_t reg, dx_id node);

/* Adds a reason for a check, and the note that tells it unless `text` is empty. */
void dx_add_reason(dx_generator *g, dx_image_reason reason, dx_text text);

/* Write part of a note's text. */
void dx_write_escaped_node(const dx_generator *g, dx_writer *writer, dx_id node);
void dx_write_register_field(dx_writer *writer, uint32_t reg);

/* reasons.c */

/* Adds the reasons that tell why the check of a guard failed. */
void dx_explain_guard(dx_generator *g, uint32_t check, const dx_guard *guard);

/* The same for one of the scope's guards. A long one is told as it was simplified. */
void dx_explain_check(dx_generator *g, uint32_t check, dx_check pruned);

#endif
