#include "expr/name.h"

#include "base/utf8.h"
#include "expr/print.h"

bool dx_check_name(dx_context *cx, dx_text name)
{
    if (name.length == 0)
        return dx_fail(cx, DX_ERROR_NAME, "a name cannot be empty");
    for (size_t i = 0, length; i < name.length; i += length) {
        unsigned char byte = (unsigned char)name.data[i];
        dx_text before = {name.data, i};

        length = dx_character_length((dx_text){name.data + i, name.length - i});
        if (length == 0 || byte == '\0' || byte == '\n' || byte == '\r')
            return dx_fail(cx, DX_ERROR_NAME,
                           "a name must be one line of UTF-8, but byte 0x%02X follows \"%.*s\"",
                           byte, DX_SHOW(before));
    }
    return true;
}

static bool is_keyword(dx_text name)
{
    static const char keywords[][7] = {"if",    "else", "and",   "or",    "not",  "true",
                                       "false", "True", "False", "given", "None", "int_oo"};

    for (size_t i = 0; i < DX_COUNT(keywords); i++)
        if (keywords[i][0] == name.data[0] && dx_is_same_text(dx_string(keywords[i]), name))
            return true;
    return false;
}

static bool is_plain_name(dx_text name)
{
    size_t letters_end = 0;

    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        if (dx_is_letter(c) || c == '_')
            letters_end = i + 1;
        else if (i == 0 || !dx_is_digit(c))
            return false;
    }
    bool is_input = name.length > 2 && letters_end == 2 && memcmp(name.data, "in", 2) == 0;
    return name.length > 0 && !is_input && !is_keyword(name);
}

void dx_write_name(dx_writer *writer, dx_text name)
{
    if (is_plain_name(name)) {
        dx_write_text(writer, name);
        return;
    }
    dx_write(writer, "`");
    for (size_t i = 0; i < name.length; i++)
        dx_write_text(writer, name.data[i] == '`' ? dx_string("``") : (dx_text){name.data + i, 1});
    dx_write(writer, "`");
}
