/* A guard's message, in which "{}" stands for the next of its values and "{{" for a brace. */
#ifndef DX_SCOPE_MESSAGE_H
#define DX_SCOPE_MESSAGE_H

#include "scope/scope.h"

/* Writes text so that it stays text in a message, or in a program's note. */
void dx_write_doubling_braces(dx_writer *writer, dx_text text);

/* Gives `write` the message of `rest` as far as its next value, and returns that, or 0 at the end.
 * `rest` is a copy of the guard, and loses what has been read. */
dx_id dx_write_to_next_value(dx_writer *writer, dx_guard *rest,
                             void (*write)(dx_writer *, dx_text));

#endif
