/* Files, standard streams and complaints. What returns false has complained. */
#ifndef DX_CLI_IO_H
#define DX_CLI_IO_H

#include <stdio.h>

#include "buffer.h"

/* Prints one line to standard error, and returns false. */
LIKE_PRINTF(1, 2) bool complain(const char *format, ...);

/* The same for an error of the library's, in the style of a compiler. */
bool report(const dx_error *error, const char *file_name, dx_text source);

void print_warning(const char *file_name, const char *message);

/* Adds a line to a complaint. */
void note(const char *advice);

/* To standard output. finish_output says whether it all arrived. */
void print(dx_text text);
bool finish_output(void);

/* The next line of standard input, without its end; false if there is none. Of one that is longer
 * than DX_MAX_TEXT, it keeps just enough for the library to refuse. */
bool read_line(buffer *line);

/* The path `-` is standard input or output. A failed write leaves a file as it was. */
bool write_file(const char *path, dx_text contents);

typedef struct file_writer {
    bool (*write)(void *state, FILE *file);
    void *state;
} file_writer;

/* The same for contents that come in parts. It does not complain, since the writer may know better.
 */
bool stream_file(const char *path, file_writer contents);
bool complain_of_writing(const char *path);

/* Whether it is an ordinary file that none of our output streams would write over. */
bool can_be_mapped(const char *path);

/* True too if either is `-`, whose place only the user knows. */
bool are_in_one_folder(const char *path, const char *other);

/* Whether `other` is the file that has this name in the folder of `path`. */
bool is_file_beside(const char *path, dx_text name, const char *other);

/* Past DX_MAX_TEXT it goes on only with a model, of which it keeps enough for the library to
 * refuse. Of a model that can be mapped it reads only the start. */
bool read_file(const char *path, buffer *contents, bool is_model(const char *path, dx_text start));

/* As messages call it. */
const char *name_of_file(const char *path);

#endif
