/*
 * The names that only Python source has: a *path* such as `L['a'][0].weight`, by which PyTorch's
 * guards call a value, and a function of `math` or `torch`. Each is one token.
 *
 * A text with either, or a query with one of PyTorch's methods, is Python source, where `/` is
 * Python's and `^` is refused. An `and given` line starts a new *part*, which is Python source if
 * it or the first part shows that.
 */
#ifndef DX_SYNTAX_PYTHON_SOURCE_H
#define DX_SYNTAX_PYTHON_SOURCE_H

#include "syntax/source.h"

/* Whether the word starts such a name, which its span then covers. */
bool dx_extend_python_name(dx_text source, dx_span *word);

/* Whether a name is written as a path, with no backquotes and no method. */
bool dx_is_bare_path(dx_text written);

/* dx_read_name for a token that may be a path, whose keys get single quotes. */
dx_id dx_read_path(dx_context *cx, dx_arena *arena, dx_text token);

/* Whether a path ends in an index, as `L['a'][0]` does, and then what is indexed. */
bool dx_split_path(dx_text path, dx_text *indexed, int64_t *index);

/* The language's name for a function as it is written. An unknown one of a module is an error. */
dx_text dx_unqualified_name(dx_context *cx, dx_text name, dx_span span);

#endif
