/* The values of --in and --set, as people type and paste them. */
#ifndef DX_CLI_VALUES_H
#define DX_CLI_VALUES_H

#include "options.h"

/* Each fills in the clause from its `text`, and returns NULL or what is wrong. */
const char *read_sizes(clause *input);
const char *read_setting(clause *setting);

/* `1000`, `256MiB` or `1.5 GB`, rounded down. False unless it is such, and fits. */
bool read_bytes(const char *written, int64_t *bytes);

extern const char expected_sizes[];

/* The text without the spaces, no-break spaces and byte-order marks that start it. */
dx_text skip_blanks(dx_text text);

#endif
