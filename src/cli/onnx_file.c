#include "onnx_file.h"

#include <stdlib.h>

#include <dimexpr/onnx.h>

#include "fixed_sizes.h"
#include "io.h"

static bool is_named_as_model(const char *path)
{
    const char *extension = strrchr(path, '.');

    return extension && strcmp(extension, ".onnx") == 0;
}

#ifdef DX_HAS_ONNX

bool is_onnx_file(const char *path, dx_text contents)
{
    return dx_is_onnx(contents.data, contents.length) || is_named_as_model(path);
}

struct onnx_file {
    buffer bytes; /* that the model borrows, unless it is mapped */
    dx_onnx_model *model;
    dx_context *cx;
    dx_scope *scope;
    dx_onnx_fold_report folding;
    dx_onnx_memory memory;
};

static bool has_facts(const options *given)
{
    for (size_t i = 0; i < given->clause_count; i++)
        if (given->clauses[i].kind == OPTION_GIVEN)
            return true;
    return false;
}

static bool infer_with_options(const options *given, onnx_file *file, dx_error *error)
{
    unsigned flags = (given->wants_all ? DX_ONNX_ALL_TENSORS : 0) |
                     (given->trusts_declared ? DX_ONNX_TRUST_DECLARED : 0) |
                     (given->plans ? DX_ONNX_NO_OUTPUTS : 0);

    for (size_t i = 0; i < given->rule_count; i++)
        if (dx_onnx_add_signature(file->model, dx_string(given->rules[i]), error) != DX_OK)
            return false;
    if (folds(given))
        return dx_onnx_fold(file->model, file->scope, &file->folding, error) == DX_OK;
    if (given->emits_onnx && has_facts(given))
        return dx_onnx_add_checks(file->model, file->scope, flags, error) == DX_OK;
    return dx_onnx_infer(file->model, file->scope, flags, error) == DX_OK;
}

/* The output must not replace the model's weights, and a folded model must stay beside them. */
static bool check_output(const options *given, dx_onnx_model *model)
{
    const dx_text *paths;
    size_t count;
    dx_error error;

    if (!given->output)
        return true;
    if (dx_onnx_external_files(model, &paths, &count, &error) != DX_OK)
        return report(&error, name_of_file(given->subject), dx_string(""));
    for (size_t i = 0; i < count; i++)
        if (is_file_beside(given->subject, paths[i], given->output))
            return complain("-o %s would overwrite the weights of %s", given->output,
                            name_of_file(given->subject));
    if (count == 0 || !folds(given) || are_in_one_folder(given->subject, given->output))
        return true;
    return complain("%s keeps its weights in %.*s%s, so -o %s must be in the model's folder too: "
                    "write it there, and then move them together",
                    name_of_file(given->subject), (int)paths[0].length, paths[0].data,
                    count > 1 ? " and other files" : "", given->output);
}

onnx_file *open_onnx_file(const options *given, buffer *contents)
{
    onnx_file *file = allocate(1, sizeof *file);
    dx_error error;

    file->bytes = *contents;
    *contents = (buffer){0};
    file->model = can_be_mapped(given->subject)
                      ? dx_onnx_open(given->subject, NULL, &error)
                      : dx_onnx_load_borrowed(file->bytes.data, file->bytes.length, NULL, &error);
    file->scope = open_scope(&file->cx);

    if (file->model && !(check_output(given, file->model) &&
                         fix_sizes_of_model(given, file->model, file->scope))) {
        close_onnx_file(file);
        return NULL;
    }
    bool is_read = file->model && infer_with_options(given, file, &error);
    for (size_t i = 0; i < dx_onnx_warning_count(file->model); i++)
        print_warning(name_of_file(given->subject), dx_onnx_warning(file->model, i).data);
    if (is_read && check_sizes_of_model(given, file->model, file->scope))
        return file;
    /* A span is in one of the --given clauses, which is not known here. */
    error.span = (dx_span){0};
    if (!is_read)
        report(&error, name_of_file(given->subject), dx_string(""));
    close_onnx_file(file);
    return NULL;
}

bool plan_onnx_file(const options *given, onnx_file *file, dx_text clauses, dx_error *error)
{
    if (clauses.length > 0)
        dx_parse_statements(file->scope, clauses);
    return dx_take_error(file->cx, error) == DX_OK &&
           dx_onnx_plan(file->model, given->is_in_place ? DX_ONNX_IN_PLACE : 0, NULL, &file->memory,
                        error) == DX_OK;
}

bool fix_sizes_of_plan(const options *given, onnx_file *file)
{
    dx_error error;

    if (!fix_sizes_of_scope(given, file->scope))
        return false;
    tie_branch_axes(given, file->scope);
    return dx_take_error(file->cx, &error) == DX_OK ||
           report(&error, name_of_file(given->subject), dx_string(""));
}

model_plan plan_of_onnx(const onnx_file *file)
{
    return read_model_plan(file->model, file->scope, &file->memory);
}

void close_onnx_file(onnx_file *file)
{
    if (!file)
        return;
    dx_onnx_free(file->model);
    close_scope(file->cx, file->scope, NULL);
    free(file->bytes.data);
    free(file);
}

dx_scope *scope_of_onnx(const onnx_file *file, dx_context **cx)
{
    *cx = allocated(dx_context_new(NULL));
    return allocated(dx_scope_copy(*cx, file->scope));
}

void append_unchecked(buffer *text, const onnx_file *file)
{
    for (size_t i = 0; file && i < dx_onnx_unchecked_count(file->model); i++) {
        dx_onnx_omission omission = dx_onnx_unchecked(file->model, i);

        append(text, "# not checked: ");
        append_text(text, omission.subject);
        append(text, ": ");
        append_text(text, omission.reason);
        append(text, "\n");
    }
}

static bool write_part(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size;
}

typedef struct model_writer {
    dx_onnx_model *model;
    dx_error error; /* unless it is the stream that failed */
} model_writer;

/* Each weight would otherwise take two system calls. */
static bool write_model(void *state, FILE *stream)
{
    static char pending[1 << 16];
    model_writer *writer = state;

    (void)setvbuf(stream, pending, _IOFBF, sizeof pending);

    bool is_written = dx_onnx_stream(writer->model, write_part, stream, &writer->error) > 0;

    if (is_written || ferror(stream))
        writer->error.code = DX_OK;
    return is_written;
}

bool write_onnx_file(const options *given, const onnx_file *file)
{
    model_writer writer = {.model = file->model};

    if (stream_file(given->output, (file_writer){write_model, &writer})) {
        if (folds(given))
            (void)fprintf(stderr, "%zu nodes, folded to %zu\n", file->folding.nodes_before,
                          file->folding.nodes_after);
        return true;
    }
    return writer.error.code == DX_OK
               ? complain_of_writing(given->output)
               : report(&writer.error, name_of_file(given->subject), dx_string(""));
}

#else

bool is_onnx_file(const char *path, dx_text contents)
{
    (void)contents;
    return is_named_as_model(path);
}

onnx_file *open_onnx_file(const options *given, buffer *contents)
{
    (void)contents;
    complain("%s is an ONNX model, and this dimexpr was built without dimexpr::onnx",
             given->subject);
    return NULL;
}

/* No model is ever open, so these have nothing to do. */

bool plan_onnx_file(const options *given, onnx_file *file, dx_text clauses, dx_error *error)
{
    (void)given, (void)file, (void)clauses, (void)error;
    return false;
}

bool fix_sizes_of_plan(const options *given, onnx_file *file)
{
    (void)given, (void)file;
    return false;
}

model_plan plan_of_onnx(const onnx_file *file)
{
    (void)file;
    return (model_plan){0};
}

void close_onnx_file(onnx_file *file)
{
    (void)file;
}

dx_scope *scope_of_onnx(const onnx_file *file, dx_context **cx)
{
    (void)file;
    return open_scope(cx);
}

void append_unchecked(buffer *text, const onnx_file *file)
{
    (void)text;
    (void)file;
}

bool write_onnx_file(const options *given, const onnx_file *file)
{
    (void)given;
    (void)file;
    return false;
}

#endif
