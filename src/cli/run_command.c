/* The command `run`. */
#include <stdlib.h>

#include "input_list.h"
#include "io.h"
#include "nearest.h"

/* What a run needs beside the program. */
typedef struct run_arguments {
    dx_dims *inputs;
    dx_named_value *values;
    size_t value_count;
    int64_t *parameters, *sizes, *work;
    bool *is_set;
} run_arguments;

static dx_text name_of_port(const void *program, size_t index)
{
    return dx_input_port(program, index).name;
}

static bool gather_inputs(const options *given, const dx_program *program, run_arguments *run)
{
    input_list inputs = {name_of_port, program, dx_input_count(program)};
    const clause **shapes = match_inputs(given, inputs);
    bool is_sound = shapes != NULL;

    for (size_t i = 0; is_sound && i < inputs.count; i++) {
        run->inputs[i] =
            shapes[i] ? (dx_dims){shapes[i]->sizes, shapes[i]->rank} : (dx_dims){NULL, DX_LEFT_OUT};
        for (size_t axis = 0; shapes[i] && axis < shapes[i]->rank && is_sound; axis++)
            if (shapes[i]->sizes[axis] == DX_DYNAMIC)
                is_sound = complain("--in '%s': run needs every size", shapes[i]->text);
    }
    free((void *)shapes);
    return is_sound;
}

static void gather_values(const options *given, const dx_program *program, run_arguments *run)
{
    for (size_t i = 0, index; i < given->clause_count; i++) {
        const clause *setting = &given->clauses[i];

        if (setting->kind != OPTION_SET)
            continue;
        run->values[run->value_count++] = (dx_named_value){text_of(&setting->name), setting->value};
        if (dx_find_parameter(program, text_of(&setting->name), &index)) {
            run->parameters[index] = setting->value;
            run->is_set[index] = true;
        }
    }
}

static bool complete_inputs(const program_file *file, const dx_program *program, run_arguments *run)
{
    dx_error error;
    dx_status status =
        dx_complete_inputs(program, run->inputs, dx_input_count(program), run->values,
                           run->value_count, run->sizes, dx_work_count(program), &error);

    if (status == DX_OK)
        return true;
    if (status != DX_ERROR_ARGUMENT)
        return report_in_file(file, &error);
    complain("%s", error.message);
    note("--set NAME=VALUE gives a size or a parameter, and --in NAME=SIZES a whole input");
    return false;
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
        .inputs = allocate(dx_input_count(program), sizeof *run.inputs),
        .values = allocate(given->clause_count, sizeof *run.values),
        .parameters = allocate(dx_parameter_count(program), sizeof *run.parameters),
        .is_set = allocate(dx_parameter_count(program), sizeof *run.is_set),
        .sizes = allocate(dx_work_count(program), sizeof *run.sizes),
        .work = allocate(dx_work_count(program), sizeof *run.work),
    };

    gather_values(given, program, &run);
    bool has_run = gather_inputs(given, program, &run) && complete_inputs(file, program, &run) &&
                   run_and_print(file, program, &run);

    free(run.inputs);
    free(run.values);
    free(run.parameters);
    free(run.is_set);
    free(run.sizes);
    free(run.work);
    return has_run;
}

int run_program(const options *given)
{
    return with_program(given, run_on_options);
}
