/* The values of tokens. An error here has no span: the caller knows it. */
#ifndef DX_SYNTAX_LITERAL_H
#define DX_SYNTAX_LITERAL_H

#include "expr/node.h"

/* Whether the text is digits, which underscores may group, of a value up to `most`. */
bool dx_read_digits(dx_text digits, uint64_t most, uint64_t *value);

dx_id dx_read_integer(dx_context *cx, dx_text digits, bool is_negative);

/* The nearest double. */
dx_id dx_read_decimal(dx_context *cx, dx_text token);

/* The symbol of a name, which may be in backquotes. */
dx_id dx_read_name(dx_context *cx, dx_arena *arena, dx_text token);

/* What stands between the quotes, with its escapes decoded. Empty on failure. */
dx_text dx_read_string(dx_context *cx, dx_arena *arena, dx_text token);

#endif
