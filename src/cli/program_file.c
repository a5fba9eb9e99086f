#include "program_file.h"

#include <stdlib.h>

#include "clauses.h"
#include "fixed_sizes.h"
#include "io.h"

static bool plan_model(program_file *file)
{
    dx_error error;

    if (!plan_onnx_file(file->given, file->model, text_of(&file->contents), &error))
        return report_in_file(file, &error);
    return fix_sizes_of_plan(file->given, file->model);
}

bool open_program_file(program_file *file, const options *given)
{
    *file = (program_file){.given = given};
    if (!read_file(given->subject, &file->contents, is_onnx_file))
        return false;
    if (file->contents.length == 0)
        return complain("%s is empty", given->subject);
    if (is_onnx_file(given->subject, text_of(&file->contents))) {
        file->model = open_onnx_file(given, &file->contents);
        if (!file->model)
            return false;
    } else if (given->model_option || given->emits_onnx || given->plans) {
        return complain("%s is not an ONNX model, which %s needs", given->subject,
                        folds(given) || shows_memory(given) ? given->command->name
                        : given->model_option               ? given->model_option
                                                            : "--emit onnx");
    }
    file->length = file->contents.length;
    file->is_compiled = dx_is_program(file->contents.data, file->length);
    if (fixes_sizes(given) && file->is_compiled)
        return complain("%s is a compiled program; %s needs its source", given->subject,
                        given->clauses[0].option);
    if (fixes_sizes(given))
        append_clauses(&file->contents, given);
    return !given->plans || plan_model(file);
}

bool open_source_file(program_file *file, const options *given)
{
    return open_program_file(file, given) &&
           (!file->is_compiled || complain("%s is a compiled program; %s reads .dx source",
                                           given->subject, given->command->name));
}

void close_program_file(program_file *file)
{
    close_onnx_file(file->model);
    free(file->contents.data);
}

bool report_in_file(const program_file *file, dx_error *error)
{
    /* A compiled program's spans are in a source that is not at hand. */
    if (file->is_compiled)
        error->span = (dx_span){0};
    return report_with_clauses(error, file->given, name_of_file(file->given->subject),
                               text_of(&file->contents), file->length);
}

dx_scope *scope_of(const program_file *file, dx_context **cx)
{
    dx_scope *scope = file->model ? scope_of_onnx(file->model, cx) : open_scope(cx);

    if (file->model) {
        if (file->contents.length > 0 && !file->given->plans)
            dx_parse_statements(scope, text_of(&file->contents));
    } else if (!read_source_with_sizes(file->given, scope, text_of(&file->contents))) {
        close_scope(*cx, scope, NULL);
        return NULL;
    }
    return scope;
}

dx_program *program_of(const program_file *file)
{
    dx_program *program;
    dx_error error;

    if (file->is_compiled) {
        program = dx_program_load(file->contents.data, file->length, NULL, &error);
    } else {
        dx_context *cx;
        dx_scope *scope = scope_of(file, &cx);

        if (!scope)
            return NULL;
        program = dx_compile(scope);
        close_scope(cx, scope, &error);
    }
    if (!program)
        report_in_file(file, &error);
    return program;
}

int with_program(const options *given, program_user *use)
{
    program_file file;
    dx_program *program = open_program_file(&file, given) ? program_of(&file) : NULL;
    bool is_done = program && use(given, &file, program);

    dx_program_free(program);
    close_program_file(&file);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
