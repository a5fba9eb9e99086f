#include "layout/attempt.h"

#include "base/template.h"
#include "layout/text.h"

/* Bytes of one operand, so that the cause still shows after two long ones. */
enum { MOST_OPERAND_BYTES = 300 };

/* An array that is itself the fault must not be read. */
static void write_array(dx_writer *writer, dx_dims dims, void (*write)(dx_writer *, dx_dims))
{
    if (dims.rank > DX_MAX_RANK || (!dims.dims && dims.rank > 0))
        dx_write(writer, "[...]");
    else
        write(writer, dims);
}

static void write_layout(dx_writer *writer, const dx_layout *layout)
{
    write_array(writer, layout->sizes, dx_write_sizes);
    if (layout->strides.dims) {
        dx_write(writer, " with strides ");
        write_array(writer, layout->strides, dx_write_dims);
    }
    if (layout->offset != 0)
        dx_write_format(writer, " at offset %" PRId64, layout->offset);
}

/* Only the start can show, so the rest of a huge text is not read. */
static void write_text_operand(dx_writer *writer, dx_text text)
{
    if (text.length > MOST_OPERAND_BYTES)
        text.length = MOST_OPERAND_BYTES;
    dx_write_quoted_label(writer, text);
}

static void write_attempt_operand(dx_writer *writer, char form, const void *operand)
{
    switch (form) {
    case 's':
        write_array(writer, *(const dx_dims *)operand, dx_write_sizes);
        break;
    case 'n':
        write_array(writer, *(const dx_dims *)operand, dx_write_dims);
        break;
    case 'l':
        write_layout(writer, operand);
        break;
    case 'e':
        dx_write_extent(writer, operand);
        break;
    case 'r':
        dx_write_region(writer, operand);
        if (writer->length == 0)
            dx_write(writer, "a region with no axes");
        break;
    case 'i':
        dx_write_integer(writer, *(const int64_t *)operand);
        break;
    default:
        write_text_operand(writer, *(const dx_text *)operand);
    }
}

dx_writer dx_begin_refusal(const dx_attempt *attempt, dx_status code)
{
    dx_writer writer = dx_begin_error(attempt->error, code);
    dx_template action = {.rest = dx_string(attempt->action)};

    dx_write(&writer, "cannot ");
    while (dx_next_field(&action, &writer, dx_write_text)) {
        char shown[MOST_OPERAND_BYTES];
        dx_writer part = dx_writer_on(shown, sizeof shown);

        write_attempt_operand(&part, action.letter, attempt->operands[action.number]);
        dx_mark_cut(&part);
        dx_write(&writer, shown);
    }
    dx_write(&writer, ": ");
    return writer;
}

void dx_write_refusal(const dx_attempt *attempt, dx_status code, const char *cause, size_t axis,
                      int64_t first, int64_t second)
{
    dx_error *error = attempt->error;

    if (!error)
        return;
    dx_writer writer = dx_begin_refusal(attempt, code);
    dx_template reader = {.rest = dx_string(cause)};
    while (dx_next_field(&reader, &writer, dx_write_text)) {
        if (reader.letter != 'a')
            dx_write_integer(&writer, reader.number == 0 ? first : second);
        else if (attempt->labels)
            dx_write_label(&writer, attempt->labels[axis]);
        else
            dx_write_integer(&writer, (int64_t)axis);
    }
    dx_mark_cut(&writer);
    error->axis = axis == DX_WHOLE_SHAPE ? -1 : (int32_t)axis;
    error->values[0] = first;
    error->values[1] = second;
}

dx_status dx_name_operation(dx_status status, dx_text operation, dx_error *error)
{
    char message[DX_MAX_MESSAGE];

    if (status == DX_OK || !error || operation.length == 0)
        return status;
    memcpy(message, error->message, sizeof message);

    dx_writer writer = dx_writer_on(error->message, sizeof error->message);
    operation.length = (size_t)dx_shown_length(operation);
    dx_write_with_escapes(&writer, operation, DX_LOWER_HEX);
    dx_write_format(&writer, ": %.*s", (int)sizeof message, message);
    dx_mark_cut(&writer);
    return status;
}
