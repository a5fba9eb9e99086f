/* For readlink and mkstemp. */
#define _XOPEN_SOURCE 700 /* NOLINT */

#include "io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <dimexpr/onnx.h>

enum { CHUNK = 1 << 16 };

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

void print_warning(const char *file_name, const char *message)
{
    (void)fprintf(stderr, "%s: warning: %s\n", file_name, message);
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

const char *name_of_file(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

bool read_file(const char *path, buffer *contents, bool is_model(const char *path, dx_text start))
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    size_t most = DX_MAX_TEXT;

    while (file && !feof(file) && !ferror(file) && contents->length <= most) {
        size_t count = fread(reserve(contents, CHUNK), 1, CHUNK, file);
        contents->length += count;
        most = is_model(path, text_of(contents)) ? DX_ONNX_MAX_BYTES : DX_MAX_TEXT;
        if (most > DX_MAX_TEXT && contents->length == count && can_be_mapped(path))
            break;
    }
    bool is_read = (file && !ferror(file)) || complain("cannot read %s: %s", path, strerror(errno));
    if (file && file != stdin)
        (void)fclose(file);
    return is_read &&
           (contents->length <= DX_MAX_TEXT || most > DX_MAX_TEXT ||
            complain("%s is longer than the limit of %d bytes (DX_MAX_TEXT)", path, DX_MAX_TEXT));
}

static bool write_and_close(FILE *file, file_writer contents)
{
    if (!file)
        return false;
    bool is_written = contents.write(contents.state, file);
    return fclose(file) == 0 && is_written;
}

#if defined(__unix__) || defined(__APPLE__)
#include <unistd.h>

#define FOLDER_SEPARATORS "/"

enum { PERMISSIONS = 0777, NEW_FILE_PERMISSIONS = 0666, MOST_LINKS = 40, SHELL_DESCRIPTORS = 10 };

/* Writes beside the file and then renames, so that it is never there in part. */
static bool replace_file(const char *path, mode_t permissions, file_writer contents)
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

/* Changes a path to the one that its links end at, which need not exist. Says whether it had any.
 */
static bool follow_links(buffer *path)
{
    char target[PATH_MAX];
    int count = 0;

    for (ssize_t length;
         count < MOST_LINKS && (length = readlink(path->data, target, sizeof target)) > 0;
         count++) {
        const char *slash = strrchr(path->data, '/');
        path->length = slash && target[0] != '/' ? (size_t)(slash + 1 - path->data) : 0;
        append_text(path, (dx_text){target, (size_t)length});
    }
    return count > 0;
}

/* A descriptor on which the caller has opened this file for us to write, or -1. */
static int inherited_descriptor(const struct stat *file)
{
    struct stat status;

    for (int descriptor = STDOUT_FILENO; descriptor < SHELL_DESCRIPTORS; descriptor++)
        if (fstat(descriptor, &status) == 0 && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return descriptor;
    return -1;
}

bool can_be_mapped(const char *path)
{
    struct stat status;

    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           inherited_descriptor(&status) < 0;
}

/* A link stays a link. A device, a pipe, and a stream such as /dev/stdout are written to. */
static bool write_named_file(const char *path, file_writer contents)
{
    struct stat status;
    bool exists = stat(path, &status) == 0, is_written;
    buffer target = {0};

    if (exists ? !S_ISREG(status.st_mode) : errno != ENOENT)
        return write_and_close(fopen(path, "wb"), contents);
    mode_t mask = umask(0);
    umask(mask);
    append(&target, path);
    int descriptor = follow_links(&target) && exists ? inherited_descriptor(&status) : -1;
    if (descriptor >= 0)
        is_written = write_and_close(fdopen(dup(descriptor), "wb"), contents);
    else
        is_written = replace_file(
            target.data, exists ? status.st_mode & PERMISSIONS : NEW_FILE_PERMISSIONS & ~mask,
            contents);
    free(target.data);
    return is_written;
}
#else
#define FOLDER_SEPARATORS "/\\:"

bool can_be_mapped(const char *path)
{
    (void)path;
    return false;
}

static bool write_named_file(const char *path, file_writer contents)
{
    return write_and_close(fopen(path, "wb"), contents);
}
#endif

/* The caller frees it. */
static char *path_beside(const char *path, dx_text name)
{
    buffer folder = {0};
    size_t length = strlen(path);

    while (length > 0 && !strchr(FOLDER_SEPARATORS, path[length - 1]))
        length--;
    append_text(&folder, (dx_text){path, length});
    append_text(&folder, name);
    return folder.data;
}

/* Where files have no numbers, only the spelling tells. */
static bool are_one_file(const char *path, const char *other)
{
    struct stat a, b;

    return strcmp(path, other) == 0 ||
           (stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_ino != 0 && a.st_dev == b.st_dev &&
            a.st_ino == b.st_ino);
}

bool are_in_one_folder(const char *path, const char *other)
{
    char *first = path_beside(path, dx_string(".")), *second = path_beside(other, dx_string("."));
    bool is_same = are_one_file(first, second);

    free(first);
    free(second);
    return is_same || strcmp(path, "-") == 0 || strcmp(other, "-") == 0;
}

bool is_file_beside(const char *path, dx_text name, const char *other)
{
    char *named = path_beside(path, name);
    bool is_same = are_one_file(named, other);

    free(named);
    return is_same;
}

bool stream_file(const char *path, file_writer contents)
{
    return strcmp(path, "-") == 0 ? contents.write(contents.state, stdout) || ferror(stdout)
                                  : write_named_file(path, contents);
}

static bool write_text(void *state, FILE *file)
{
    const dx_text *text = state;

    return text->length == 0 || fwrite(text->data, 1, text->length, file) == text->length;
}

bool write_file(const char *path, dx_text contents)
{
    return stream_file(path, (file_writer){write_text, &contents}) || complain_of_writing(path);
}

bool complain_of_writing(const char *path)
{
    return complain("cannot write %s: %s", path, strerror(errno));
}
