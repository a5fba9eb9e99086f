/* For realpath and mkstemp. */
#define _XOPEN_SOURCE 700 /* NOLINT */

#include "io.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 16, PERMISSIONS = 0777, NEW_FILE_PERMISSIONS = 0666 };

bool report(const dx_error *error, const char *file_name, dx_text source)
{
    buffer text = {0};

    append_error(&text, error, dx_string(file_name), source);
    (void)fputs(text.data, stderr);
    free(text.data);
    return false;
}

bool complain(const char *format, ...)
{
    dx_error error = {.code = DX_ERROR_ARGUMENT};
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    return report(&error, "dimexpr", dx_string(""));
}

void note(const char *advice)
{
    (void)fprintf(stderr, "dimexpr: note: %s\n", advice);
}

void print(dx_text text)
{
    if (text.length > 0)
        (void)fwrite(text.data, 1, text.length, stdout);
}

bool finish_output(void)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           complain("cannot write to standard output: %s", strerror(errno));
}

bool read_line(buffer *line)
{
    int c = getchar();

    line->length = 0;
    if (c == EOF)
        return false;
    for (; c != EOF && c != '\n' && c != '\r'; c = getchar())
        if (line->length <= DX_MAX_TEXT) {
            *reserve(line, 1) = (char)c;
            line->length++;
        }
    return true;
}

bool read_file(const char *path, buffer *contents)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");

    while (file && !feof(file) && !ferror(file) && contents->length <= DX_MAX_TEXT) {
        size_t count = fread(reserve(contents, CHUNK), 1, CHUNK, file);
        contents->length += count;
    }
    bool is_read = (file && !ferror(file)) || complain("cannot read %s: %s", path, strerror(errno));
    if (file && file != stdin)
        (void)fclose(file);
    return is_read &&
           (contents->length <= DX_MAX_TEXT ||
            complain("%s is longer than the limit of %d bytes (DX_MAX_TEXT)", path, DX_MAX_TEXT));
}

static bool write_and_close(FILE *file, dx_text contents)
{
    if (!file)
        return false;
    bool is_written = fwrite(contents.data, 1, contents.length, file) == contents.length;
    return fclose(file) == 0 && is_written;
}

/* Writes beside the file and then renames, so that it is never there in part. */
static bool replace_file(const char *path, mode_t permissions, dx_text contents)
{
    buffer draft = {0};

    append(&draft, path);
    append(&draft, ".XXXXXX");
    int descriptor = mkstemp(draft.data);
    bool is_replaced = descriptor >= 0 && write_and_close(fdopen(descriptor, "wb"), contents) &&
                       chmod(draft.data, permissions) == 0 && rename(draft.data, path) == 0;
    int cause = errno;
    if (descriptor >= 0 && !is_replaced)
        (void)remove(draft.data);
    free(draft.data);
    errno = cause;
    return is_replaced;
}

static bool write_named_file(const char *path, dx_text contents)
{
    struct stat status;

    if (stat(path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return replace_file(path, NEW_FILE_PERMISSIONS & ~mask, contents);
    }
    /* A device or a pipe must be written to, and a link must stay a link. */
    if (!S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "wb"), contents);
    char *target = realpath(path, NULL);
    bool is_written = target && replace_file(target, status.st_mode & PERMISSIONS, contents);
    free(target);
    return is_written;
}

bool write_file(const char *path, dx_text contents)
{
    if (strcmp(path, "-") == 0) {
        print(contents);
        return true;
    }
    return write_named_file(path, contents) ||
           complain("cannot write %s: %s", path, strerror(errno));
}
