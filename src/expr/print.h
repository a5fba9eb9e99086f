/* Nodes as text. */
#ifndef DX_EXPR_PRINT_H
#define DX_EXPR_PRINT_H

#include "expr/node.h"

/* Writes a node on one line. Fails with DX_ERROR_LIMIT past DX_MAX_PRINTED. */
void dx_write_node(dx_context *cx, dx_writer *writer, dx_id id);

/* The same, with a symbol from `names` in place of each node below `id` that has one there. */
void dx_write_with_names(dx_context *cx, dx_writer *writer, dx_id id, const dx_map *names);

/* The length of a node's text, given those of its operands; at most DX_MAX_PRINTED + 1. */
uint32_t dx_measure_node(const dx_context *cx, dx_id id, const dx_map *lengths);

/* What a public call returns: the length, or 0 and an empty buffer if an error is pending. */
size_t dx_finish_printing(dx_context *cx, const dx_writer *writer);

/* A public call that writes one expression, even while an error is pending. */
size_t dx_print_using(dx_context *cx, dx_expr e, dx_writer writer,
                      void (*write)(dx_context *, dx_writer *, dx_id));

/* The start of a node, for a message's "%s", and "..." if there is more: `dx_brief(cx, id).text`.
 * It unfolds no more, allocates nothing, and works while an error is pending. */
typedef struct dx_brief_text {
    char text[200];
} dx_brief_text;

dx_brief_text dx_brief(const dx_context *cx, dx_id id);
dx_brief_text dx_brief_with_names(const dx_context *cx, dx_id id, const dx_map *names);

/* Writes a name, in backquotes if it needs them. */
void dx_write_name(dx_writer *writer, dx_text name);

#endif
