#include "base/error.h"

#include "base/utf8.h"

enum { MOST_SHOWN = 200 };

dx_writer dx_begin_error(dx_error *error, dx_status code)
{
    if (!error)
        return dx_writer_on(NULL, 0);
    memset(error, 0, offsetof(dx_error, message));
    error->code = code;
    error->guard = error->input = error->axis = -1;
    return dx_writer_on(error->message, sizeof error->message);
}

void dx_set_error_arguments(dx_error *error, dx_status code, const char *format, va_list arguments)
{
    if (!error)
        return;
    dx_writer writer = dx_begin_error(error, code);
    dx_write_arguments(&writer, format, arguments);
    dx_mark_cut(&writer);
}

dx_status dx_set_error(dx_error *error, dx_status code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    dx_set_error_arguments(error, code, format, arguments);
    va_end(arguments);
    return code;
}

int dx_shown_length(dx_text text)
{
    int length = MOST_SHOWN;

    if (text.length <= MOST_SHOWN)
        return (int)text.length;
    while (length > 0 && dx_continues_character(text.data[length]))
        length--;
    return length;
}
