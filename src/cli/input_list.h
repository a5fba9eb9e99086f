/* Which input of a program or a model each --in is for. */
#ifndef DX_CLI_INPUT_LIST_H
#define DX_CLI_INPUT_LIST_H

#include "options.h"

typedef struct input_list {
    dx_text (*name_at)(const void *owner, size_t index); /* empty for an input without one */
    const void *owner;
    size_t count;
} input_list;

/* The --in of each input, or NULL for one that has none. The caller frees the array. It is NULL,
 * after a complaint, if an --in is for no input, or an input has two. */
const clause **match_inputs(const options *given, input_list inputs);

#endif
