/* What printing, parsing and error messages share of the text forms. */
#ifndef DX_LAYOUT_TEXT_H
#define DX_LAYOUT_TEXT_H

#include <dimexpr/labels.h>

#include "base/writer.h"

/* A backslash and one of the letters stands for the character at the same place. */
#define DX_ESCAPE_LETTERS "\"\\nrt"
#define DX_ESCAPED_CHARACTERS "\"\\\n\r\t"

/* `[1, ?, 768]`. */
void dx_write_sizes(dx_writer *writer, dx_dims shape);

/* What goes between a label's quotes: one line of UTF-8, whatever the bytes are. */
void dx_write_escaped_label(dx_writer *writer, dx_text label);
void dx_write_quoted_label(dx_writer *writer, dx_text label);

/* Quoted only if it has to be. */
void dx_write_label(dx_writer *writer, dx_text label);

void dx_write_extent(dx_writer *writer, const dx_extent *extent);
void dx_write_region(dx_writer *writer, const dx_region *region);

#endif
