/* Filling in a dx_error. Each call accepts NULL for it. */
#ifndef DX_BASE_ERROR_H
#define DX_BASE_ERROR_H

#include <inttypes.h>

#include "base/writer.h"

/* Overwrites the whole error, and returns `code`. */
DX_COLD dx_status dx_set_error(dx_error *error, dx_status code, const char *format, ...)
    DX_PRINTF(3, 4);

DX_COLD void dx_set_error_arguments(dx_error *error, dx_status code, const char *format,
                                    va_list arguments) DX_PRINTF(3, 0);

/* The same for a message in several parts: write it, then call dx_mark_cut. */
DX_COLD dx_writer dx_begin_error(dx_error *error, dx_status code);

/* The arguments of a "%.*s" for a user's text, cut so that the rest of the message shows. */
#define DX_SHOW(text) dx_shown_length(text), (text).data ? (text).data : ""
int dx_shown_length(dx_text text);

/* What follows a noun after this number. */
static inline const char *dx_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
