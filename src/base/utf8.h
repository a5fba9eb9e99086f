/* Kinds of character, whatever the locale, and telling UTF-8 from other bytes. */
#ifndef DX_BASE_UTF8_H
#define DX_BASE_UTF8_H

#include <dimexpr/core.h>

/* The bytes of the UTF-8 character that starts the text; 0 if none does. */
size_t dx_character_length(dx_text text);

static inline bool dx_continues_character(int byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* These three are true only of ASCII. */

static inline bool dx_is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool dx_is_letter(int byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static inline bool dx_is_word_byte(int byte)
{
    return dx_is_letter(byte) || dx_is_digit(byte) || byte == '_';
}

#endif
