#include "base/utf8.h"

#include "base/compiler.h"

size_t dx_character_length(dx_text text)
{
    DX_ASSERT(text.length > 0);
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    uint32_t code = bytes[0] & (0xFFU >> length);

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || length > text.length)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if (!dx_continues_character(bytes[i]))
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least_of_length[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}
