/* run, check, sizes and compile. */
#include <stdlib.h>

#include "io.h"
#include "nearest.h"

typedef dx_port port_reader(const dx_program *program, size_t index);

/* " (a, b)": the ports' names, if they have any. */
static const char *list_ports(buffer *list, const dx_program *program, port_reader *port_at)
{
    dx_port port;

    for (size_t i = 0; (port = port_at(program, i)).type != DX_TYPE_INVALID; i++)
        if (port.name.length > 0) {
            append(list, list->length == 0 ? " (" : ", ");
            append_text(list, port.name);
        }
    append(list, list->length > 0 ? ")" : "");
    return list->data;
}

/* What a run needs beside the program. */
typedef struct run_arguments {
    dx_dims *inputs;
    int64_t *parameters, *work;
    bool *is_set;
    buffer names; /* for a complaint */
} run_arguments;

static bool gather_inputs(const options *given, const dx_program *program, run_arguments *run)
{
    size_t count = 0, wanted = dx_input_count(program);

    for (size_t i = 0; i < given->clause_count; i++) {
        const clause *input = &given->clauses[i];

        if (input->kind != OPTION_IN)
            continue;
        if (strchr(input->text, '?'))
            return complain("--in '%s': run needs every size", input->text);
        run->inputs[count++] = (dx_dims){input->sizes, input->rank};
    }
    return count == wanted ||
           complain("the program takes %zu input%s%s, but --in gives %zu", wanted,
                    wanted == 1 ? "" : "s", list_ports(&run->names, program, dx_input_port), count);
}

static bool set_parameter(const clause *setting, const dx_program *program, run_arguments *run)
{
    size_t count = dx_parameter_count(program), index;

    if (!dx_find_parameter(program, dx_string(setting->name.data), &index))
        return complain("--set names '%s', which is not among the program's %zu parameter%s%s",
                        setting->name.data, count, count == 1 ? "" : "s",
                        list_ports(&run->names, program, dx_parameter_port));
    if (run->is_set[index] && run->parameters[index] != setting->value)
        return complain("--set gives '%s' two values", setting->name.data);
    run->parameters[index] = setting->value;
    run->is_set[index] = true;
    return true;
}

static bool gather_parameters(const options *given, const dx_program *program, run_arguments *run)
{
    for (size_t i = 0; i < given->clause_count; i++)
        if (given->clauses[i].kind == OPTION_SET &&
            !set_parameter(&given->clauses[i], program, run))
            return false;
    for (size_t i = 0; i < dx_parameter_count(program); i++) {
        dx_port port = dx_parameter_port(program, i);

        if (!run->is_set[i] && !port.is_data)
            return complain("the parameter '%s' has no value; give it one with --set",
                            port.name.data);
    }
    return true;
}

static void append_word(buffer *text, dx_type type, int64_t value, bool is_known)
{
    if (!is_known)
        append(text, "?");
    else if (type == DX_TYPE_CONDITION)
        append(text, value ? "true" : "false");
    else
        append_integer(text, value);
}

static void append_output(buffer *text, const dx_program *program, const int64_t *work,
                          size_t index)
{
    dx_type type = dx_output_port(program, index).type;
    dx_dims list = dx_output_dims(program, work, index);

    if (type != DX_TYPE_LIST) {
        append_word(text, type, dx_output_value(program, work, index),
                    dx_output_is_known(program, work, index, 0));
        return;
    }
    if (!list.dims) {
        append(text, "?");
        return;
    }
    append(text, "[");
    for (size_t axis = 0; axis < list.rank; axis++) {
        append(text, axis > 0 ? ", " : "");
        append_word(text, type, list.dims[axis], dx_output_is_known(program, work, index, axis));
    }
    append(text, "]");
}

static void print_outputs(const dx_program *program, const int64_t *work)
{
    buffer text = {0};

    for (size_t i = 0; i < dx_output_count(program); i++) {
        dx_port port = dx_output_port(program, i);

        append_text(&text, port.name);
        append(&text, port.name.length > 0 ? " = " : "");
        append_output(&text, program, work, i);
        append(&text, "\n");
    }
    print(text_of(&text));
    free(text.data);
}

static bool run_and_print(const program_file *file, const dx_program *program, run_arguments *run)
{
    dx_error error;
    dx_status status =
        dx_run_partial(program, run->inputs, dx_input_count(program), run->parameters, run->is_set,
                       dx_parameter_count(program), run->work, dx_work_count(program), &error);

    if (status == DX_OK) {
        print_outputs(program, run->work);
        return true;
    }
    report_in_file(file, &error);
    if (status == DX_MISS)
        note("this is a guard miss: the program does not cover these sizes, so trace again");
    if (!file->is_compiled && status != DX_ERROR_RANK)
        note_nearest_sizes(file, program, (run_values){run->inputs, run->parameters, run->is_set});
    return false;
}

static bool run_on_options(const options *given, const program_file *file,
                           const dx_program *program)
{
    run_arguments run = {
        .inputs = allocate(given->clause_count, sizeof *run.inputs),
        .parameters = allocate(dx_parameter_count(program), sizeof *run.parameters),
        .is_set = allocate(dx_parameter_count(program), sizeof *run.is_set),
        .work = allocate(dx_work_count(program), sizeof *run.work),
    };
    bool has_run = gather_inputs(given, program, &run) && gather_parameters(given, program, &run) &&
                   run_and_print(file, program, &run);

    free(run.inputs);
    free(run.parameters);
    free(run.is_set);
    free(run.work);
    free(run.names.data);
    return has_run;
}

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

static int with_program(const options *given,
                        bool (*use)(const options *, const program_file *, const dx_program *))
{
    program_file file;
    dx_program *program = open_program_file(&file, given) ? program_of(&file) : NULL;
    bool is_done = program && use(given, &file, program);

    dx_program_free(program);
    close_program_file(&file);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_program(const options *given)
{
    return with_program(given, run_on_options);
}

static int rewrite_model(const options *given)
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
