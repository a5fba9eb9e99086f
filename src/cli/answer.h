/* The questions that a query can be asked, and the line that answers each. */
#ifndef DX_CLI_ANSWER_H
#define DX_CLI_ANSWER_H

#include "buffer.h"

/* Appends the answer about `e`, or leaves an error pending. */
typedef void question(buffer *line, dx_context *cx, dx_scope *scope, dx_expr e);

question ask_value, ask_simplified, ask_bounds, ask_proof;

/* ask_simplified, but with `let` lines where one line would be long, and over twice as long. */
question ask_simplified_with_lets;

/* Replaces `line` by the answer to a query, with no newline. Says whether there is one. */
bool answer(question *ask, dx_text query, buffer *line, dx_error *error);

/* A new scope in a new context, for close_scope to free. */
dx_scope *open_scope(dx_context **cx);

/* Says whether all went well since open_scope. */
bool close_scope(dx_context *cx, dx_scope *scope, dx_error *error);

#endif
