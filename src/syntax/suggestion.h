/* Matching a name as it was written, and suggesting one where none matches. */
#ifndef DX_SYNTAX_SUGGESTION_H
#define DX_SYNTAX_SUGGESTION_H

#include "expr/node.h"

/* The search for what a misspelt name meant. */
typedef struct dx_suggestion {
    dx_text written;
    dx_text best; /* empty while nothing is near */
    size_t distance;
} dx_suggestion;

void dx_consider(dx_suggestion *suggestion, dx_text candidate);

/* Fails with "PREFIX 'written'", and the suggestion or else the advice. */
DX_COLD dx_id dx_fail_suggesting(dx_context *cx, dx_span span, dx_status code, const char *prefix,
                                 const dx_suggestion *suggestion, const char *advice);

/* Whether `written` is a function's name, ignoring letter case and underscores. */
bool dx_has_letters_of(dx_text written, const char *name);

/* The same, but quick to refuse another first letter, as a search of a table mostly does. */
static inline bool dx_is_spelling_of(dx_text written, const char *name)
{
    enum { CASE_BIT = 'a' - 'A' };
    bool may_be = written.length == 0 || written.data[0] == '_' || name[0] == '_' ||
                  (written.data[0] | CASE_BIT) == (name[0] | CASE_BIT);

    return may_be && dx_has_letters_of(written, name);
}

#endif
