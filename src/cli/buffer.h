/* Text that grows. Running out of memory ends the command. */
#ifndef DX_CLI_BUFFER_H
#define DX_CLI_BUFFER_H

#include <dimexpr/dimexpr.h>

/* To MinGW's GCC, `printf` names Microsoft's, without %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define LIKE_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define LIKE_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define LIKE_PRINTF(text, first)
#endif

/* A zeroed one is empty. Once written to, `data` is terminated. The owner frees `data`. */
typedef struct buffer {
    char *data;
    size_t length, capacity;
} buffer;

/* Returns what an allocation gave, unless that is NULL. */
void *allocated(void *block);

/* calloc that does not return NULL. */
void *allocate(size_t count, size_t size);

/* Makes room for this many more bytes and a terminator, and returns where they go. */
char *reserve(buffer *text, size_t count);

void append_text(buffer *text, dx_text more);
void append(buffer *text, const char *string);
void append_integer(buffer *text, int64_t value);

LIKE_PRINTF(2, 3) void append_format(buffer *text, const char *format, ...);

/* To three or four digits: `1.5 MiB`. */
void append_rounded_bytes(buffer *text, int64_t bytes);

/* `[2, 3]`, with `?` for DX_DYNAMIC if `has_holes`. */
void append_dims(buffer *text, dx_dims dims, bool has_holes);

/* On failure the error is pending in `cx`. */
void append_expression(buffer *text, dx_context *cx, dx_expr e);

/* The same, with the names that the scope has for its inputs. */
void append_as_named(buffer *text, dx_scope *scope, dx_expr e);

void append_error(buffer *text, const dx_error *error, dx_text file_name, dx_text source);

static inline dx_text text_of(const buffer *text)
{
    return (dx_text){text->data, text->length};
}

#endif
