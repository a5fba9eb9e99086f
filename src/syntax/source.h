/* Places in source text, and its characters. */
#ifndef DX_SYNTAX_SOURCE_H
#define DX_SYNTAX_SOURCE_H

#include "expr/node.h"

/* From the start of `first` to the end of `last`. */
static inline dx_span dx_join_spans(dx_span first, dx_span last)
{
    first.length = last.offset + last.length - first.offset;
    return first;
}

static inline dx_text dx_text_at(dx_text source, dx_span span)
{
    return (dx_text){source.data + span.offset, span.length};
}

static inline bool dx_is_word(dx_text text, const char *word)
{
    return dx_is_same_text(text, dx_string(word));
}

/* dx_fail, with a span. */
DX_COLD dx_id dx_fail_at(dx_context *cx, dx_span span, dx_status code, const char *format, ...)
    DX_PRINTF(4, 5);

/* Gives the pending error, if there is one, this span unless it has one inside it. */
void dx_place_error(dx_context *cx, dx_span span);

enum { DX_NOT_UTF8 = -1, DX_BYTE_ORDER_MARK = 0xFEFF };

/* The character at `*offset`, which moves past it; DX_NOT_UTF8 for one byte that starts none. */
int32_t dx_next_character(dx_text text, size_t *offset);

#endif
