/* What printing, parsing and error messages share of the text forms. */
#ifndef DX_LAYOUT_TEXT_H
#define DX_LAYOUT_TEXT_H

#include <dimexpr/labels.h>

#include "base/writer.h"

/* `[1, ?, 768]`. */
void dx_write_sizes(dx_writer *writer, dx_dims shape);

void dx_write_quoted_label(dx_writer *writer, dx_text label);

/* Quoted only if it has to be. */
void dx_write_label(dx_writer *writer, dx_text label);

void dx_write_extent(dx_writer *writer, const dx_extent *extent);
void dx_write_region(dx_writer *writer, const dx_region *region);

#endif
