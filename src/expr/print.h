/* Nodes as text. */
#ifndef DX_EXPR_PRINT_H
#define DX_EXPR_PRINT_H

#include "expr/node.h"

/* Writes a node on one line. Fails with DX_ERROR_LIMIT past DX_MAX_PRINTED. */
void dx_write_node(dx_context *cx, dx_writer *writer, dx_id id);

/* Writes the start of a node, for a message, and "..." if there is more. It takes constant time,
 * allocates nothing, and works while an error is pending. */
void dx_write_brief(const dx_context *cx, dx_writer *writer, dx_id id);

/* The same for a "%s": `dx_brief(cx, id).text`. */
typedef struct dx_brief_text {
    char text[200];
} dx_brief_text;

dx_brief_text dx_brief(const dx_context *cx, dx_id id);

/* Writes a name, in backquotes if it needs them. */
void dx_write_name(dx_writer *writer, dx_text name);

#endif
