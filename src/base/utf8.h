/* Telling UTF-8 from other bytes. */
#ifndef DX_BASE_UTF8_H
#define DX_BASE_UTF8_H

#include <dimexpr/core.h>

/* The bytes of the UTF-8 character that starts the text, which is not empty; 0 if none does. */
size_t dx_character_length(dx_text text);

#endif
