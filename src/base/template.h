/*
 * The one syntax of message templates. A field is "{7}", value 7, or "{}", the value after that of
 * the last "{}". A letter may come first, as in "{i7}", to say how the value is shown. "{{" is a
 * brace, and so is a brace that starts no field.
 */
#ifndef DX_BASE_TEMPLATE_H
#define DX_BASE_TEMPLATE_H

#include "base/writer.h"

/* A template that is being read. Set `rest`, and leave the others zero. */
typedef struct dx_template {
    dx_text rest;
    uint32_t next_number;

    /* The field that was read last. */
    dx_text field;
    char letter; /* or 0 */
    uint32_t number;
} dx_template;

typedef void dx_text_writer(dx_writer *writer, dx_text text);

/* Gives `write` the words as far as the next field, and says whether there is one. */
bool dx_next_field(dx_template *reader, dx_writer *writer, dx_text_writer *write);

/* Writes text so that it stays text in a template. */
void dx_write_doubling_braces(dx_writer *writer, dx_text text);

#endif
