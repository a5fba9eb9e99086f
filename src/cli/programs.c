/* check, sizes and compile. */
#include <stdlib.h>

#include "io.h"
#include "program_file.h"

static bool write_compiled(const options *given, const program_file *file,
                           const dx_program *program)
{
    dx_text name = dx_string(given->function_name ? given->function_name : "shapes");
    buffer bytes = {0};
    dx_error error;

    if (given->emits_c) {
        size_t length = dx_emit_c(program, name, NULL, 0, &error);
        bytes.length =
            length ? dx_emit_c(program, name, reserve(&bytes, length), length + 1, &error) : 0;
    } else {
        size_t size = dx_program_save(program, 0, NULL, 0);
        bytes.length = dx_program_save(program, 0, reserve(&bytes, size), size);
    }
    bool is_written = given->emits_c && bytes.length == 0
                          ? report_in_file(file, &error)
                          : write_file(given->output, text_of(&bytes));
    free(bytes.data);
    return is_written;
}

int rewrite_model(const options *given)
{
    program_file file;
    bool is_written = open_program_file(&file, given) && write_onnx_file(given, file.model);

    close_program_file(&file);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int compile_program(const options *given)
{
    return given->emits_onnx ? rewrite_model(given) : with_program(given, write_compiled);
}

typedef size_t scope_printer(dx_scope *scope, char *buffer, size_t capacity);

static void print_with_unchecked(const program_file *file, dx_text answer)
{
    static const char every[] = "# every size is accepted\n";
    buffer unchecked = {0};

    append_unchecked(&unchecked, file->model);
    /* That would be more than is known. */
    if (unchecked.length == 0 || answer.length != strlen(every) ||
        memcmp(answer.data, every, answer.length) != 0)
        print(answer);
    print(text_of(&unchecked));
    free(unchecked.data);
}

static bool print_scope_of(const program_file *file, scope_printer *write)
{
    enum { SPARE = 1 << 20 };
    dx_context *cx;
    dx_scope *scope = scope_of(file, &cx);
    buffer text = {0};
    dx_error error;

    if (!scope)
        return false;
    /* Printing prunes and simplifies, so guess a size that seldom needs it done twice. */
    size_t room = 0, length = file->contents.length + SPARE;
    while (length > room) {
        room = length;
        length = write(scope, reserve(&text, room), room + 1);
    }
    bool is_printed = close_scope(cx, scope, &error) || report_in_file(file, &error);
    if (is_printed)
        print_with_unchecked(file, (dx_text){text.data, length});
    free(text.data);
    return is_printed;
}

static int print_source_file(const options *given, scope_printer *write)
{
    program_file file;
    bool is_printed = open_source_file(&file, given) && print_scope_of(&file, write);

    close_program_file(&file);
    return is_printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int check_program(const options *given)
{
    return print_source_file(given, dx_print_scope);
}

int list_sizes(const options *given)
{
    return print_source_file(given, dx_print_size_rules);
}
