#include "onnx/model/safe_text.h"

#include <stdio.h>

enum { ESCAPE_LENGTH = 4, MOST_SHOWN = 200 };

/* The bytes of the character that starts the text; 0 for a control character or bad UTF-8. */
static size_t safe_character_length(const unsigned char *bytes, size_t left)
{
    /* Below these, a sequence of each length is overlong or a control character. */
    static const uint32_t least[] = {0, ' ', 0xA0, 0x800, 0x10000};

    if (bytes[0] < 0xC0)
        return bytes[0] >= ' ' && bytes[0] <= '~';

    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0xFFU >> length);

    for (size_t i = 1; i < length; i++) {
        if (i == left || (bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code >= least[length] && code <= 0x10FFFF && !is_surrogate && !breaks_or_reorders
               ? length
               : 0;
}

size_t dxo_safe_length(dx_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t at = 0;

    for (size_t length = 1; at < text.length && length > 0; at += length)
        length = safe_character_length(bytes + at, text.length - at);
    return at;
}

dx_text dxo_safe_text(dxo_arena *arena, dx_text text)
{
    size_t safe = dxo_safe_length(text), length = 0;
    char *copy =
        dxo_allocate_zeroed(arena, text.length + 1, safe < text.length ? ESCAPE_LENGTH : 1);

    while (text.length > 0) {
        size_t taken = safe > 0 ? safe : 1;

        if (safe > 0)
            memcpy(copy + length, text.data, safe);
        else
            (void)snprintf(copy + length, ESCAPE_LENGTH + 1, "\\x%02X", (unsigned char)*text.data);
        length += safe > 0 ? safe : ESCAPE_LENGTH;
        text = (dx_text){text.data + taken, text.length - taken};
        safe = dxo_safe_length(text);
    }
    return (dx_text){copy, length};
}

const char *dxo_shown(dxo_arena *arena, dx_text text)
{
    if (text.length <= MOST_SHOWN)
        return dxo_safe_text(arena, text).data;

    dx_text start = dxo_safe_text(arena, (dx_text){text.data, MOST_SHOWN});
    size_t length = dxo_safe_length((dx_text){start.data, MOST_SHOWN});
    return dxo_format(arena, "%.*s...", (int)length, start.data).data;
}
