#include "syntax/suggestion.h"

#include "syntax/source.h"

enum { LONGEST_SUGGESTION = 64 };

static int folded_letter(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool dx_has_letters_of(dx_text written, const char *name)
{
    for (size_t i = 0; i < written.length; i++) {
        if (written.data[i] == '_')
            continue;
        name += *name == '_';
        if (*name == '\0' || folded_letter(written.data[i]) != folded_letter(*name++))
            return false;
    }
    return *name == '\0';
}

static size_t fewer_edits(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(dx_text a, dx_text b)
{
    size_t rows[3][LONGEST_SUGGESTION + 1] = {{0}};

    for (size_t j = 0; j <= b.length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *twice_above = rows[(i + 1) % 3];

        row[0] = i;
        for (size_t j = 1; j <= b.length; j++) {
            bool differs = folded_letter(a.data[i - 1]) != folded_letter(b.data[j - 1]);

            row[j] = fewer_edits(fewer_edits(row[j - 1], above[j]) + 1, above[j - 1] + differs);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = fewer_edits(row[j], twice_above[j - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

void dx_consider(dx_suggestion *suggestion, dx_text candidate)
{
    if (suggestion->written.length > LONGEST_SUGGESTION || candidate.length > LONGEST_SUGGESTION)
        return;
    size_t distance = edit_distance(suggestion->written, candidate);
    if (distance <= (suggestion->written.length + 1) / 3 &&
        (suggestion->best.length == 0 || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

dx_id dx_fail_suggesting(dx_context *cx, dx_span span, dx_status code, const char *prefix,
                         const dx_suggestion *suggestion, const char *advice)
{
    if (suggestion->best.length == 0)
        return dx_fail_at(cx, span, code, "%s '%.*s'%s", prefix, DX_SHOW(suggestion->written),
                          advice);
    return dx_fail_at(cx, span, code, "%s '%.*s'; did you mean '%.*s'?", prefix,
                      DX_SHOW(suggestion->written), DX_SHOW(suggestion->best));
}
