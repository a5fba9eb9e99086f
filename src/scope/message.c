#include "scope/message.h"

void dx_write_doubling_braces(dx_writer *writer, dx_text text)
{
    for (const char *brace; text.length > 0 && (brace = memchr(text.data, '{', text.length));) {
        size_t length = (size_t)(brace - text.data) + 1;
        dx_write_text(writer, (dx_text){text.data, length});
        dx_write(writer, "{");
        text = (dx_text){brace + 1, text.length - length};
    }
    dx_write_text(writer, text);
}

dx_id dx_write_to_next_value(dx_writer *writer, dx_guard *rest, void (*write)(dx_writer *, dx_text))
{
    while (rest->message.length > 0) {
        dx_text text = rest->message;
        const char *brace = memchr(text.data, '{', text.length - 1);
        size_t before = brace ? (size_t)(brace - text.data) : text.length - 1;
        bool is_value = brace && brace[1] == '}' && rest->value_count > 0;
        size_t taken = before + (is_value || (brace && brace[1] == '{') ? 2 : 1);

        write(writer, (dx_text){text.data, is_value ? before : before + 1});
        rest->message = (dx_text){text.data + taken, text.length - taken};
        if (is_value) {
            rest->value_count--;
            return *rest->values++;
        }
    }
    return 0;
}
