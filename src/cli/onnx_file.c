#include "onnx_file.h"

#include <stdlib.h>

#include <dimexpr/onnx.h>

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
    dx_onnx_model *model;
    dx_context *cx;
    dx_scope *scope;
};

onnx_file *open_onnx_file(const options *given, buffer *contents)
{
    unsigned flags = given->wants_all ? DX_ONNX_ALL_TENSORS : 0;
    onnx_file *file = allocate(1, sizeof *file);
    dx_error error;

    file->model = dx_onnx_load(contents->data, contents->length, NULL, &error);
    free(contents->data);
    *contents = (buffer){0};
    file->scope = open_scope(&file->cx);

    bool is_read = file->model && dx_onnx_infer(file->model, file->scope, flags, &error) == DX_OK;
    for (size_t i = 0; i < dx_onnx_warning_count(file->model); i++)
        print_warning(name_of_file(given->subject), dx_onnx_warning(file->model, i).data);
    if (is_read)
        return file;
    report(&error, name_of_file(given->subject), dx_string(""));
    close_onnx_file(file);
    return NULL;
}

void close_onnx_file(onnx_file *file)
{
    if (!file)
        return;
    dx_onnx_free(file->model);
    close_scope(file->cx, file->scope, NULL);
    free(file);
}

dx_scope *scope_of_onnx(const onnx_file *file, dx_context **cx)
{
    *cx = allocated(dx_context_new(NULL));
    return allocated(dx_scope_copy(*cx, file->scope));
}

bool write_onnx_file(const options *given, const onnx_file *file)
{
    dx_error error;
    size_t size = dx_onnx_save(file->model, NULL, 0, &error);
    char *bytes = allocate(size, 1);

    size = size > 0 ? dx_onnx_save(file->model, bytes, size, &error) : 0;

    bool is_written = size > 0 ? write_file(given->output, (dx_text){bytes, size})
                               : report(&error, name_of_file(given->subject), dx_string(""));
    free(bytes);
    return is_written;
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

void close_onnx_file(onnx_file *file)
{
    (void)file;
}

dx_scope *scope_of_onnx(const onnx_file *file, dx_context **cx)
{
    (void)file;
    return open_scope(cx);
}

bool write_onnx_file(const options *given, const onnx_file *file)
{
    (void)given;
    (void)file;
    return false;
}

#endif
