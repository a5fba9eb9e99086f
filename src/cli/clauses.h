/* The clauses of --in, --set and --given, as `given` lines to follow a query or a program. */
#ifndef DX_CLI_CLAUSES_H
#define DX_CLI_CLAUSES_H

#include "options.h"

/* What a --set binds, in backquotes if it needs them. `x.d1` stays an axis. */
void append_bound_name(buffer *text, const clause *setting);

void append_clauses(buffer *text, const options *given);

/* Shows an error in `whole`, which is `length` bytes called `name` and then the clauses. It is
 * placed in those bytes, or in the option that it is about. Returns false. */
bool report_with_clauses(dx_error *error, const options *given, const char *name, dx_text whole,
                         size_t length);

#endif
