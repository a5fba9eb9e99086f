/*
 * Matching a call's arguments to a row's `parameters`, as Python does. A parameter is written
 * `name`, `name|alias` or `name=default`, where a default is one digit, -1, `False` or `None`.
 * `*name` takes the positional arguments that are left over, and `**name` the keywords.
 */
#ifndef DX_SYNTAX_PARAMETERS_H
#define DX_SYNTAX_PARAMETERS_H

#include "syntax/function.h"

/* The call's arguments in the order of the row's `forms`: one for each parameter without a star,
 * then those left over. It sets the call's count, and returns NULL on failure. */
dx_value *dx_place_arguments(dx_call *call);

/* The letter of `forms` for an argument at this position or with this keyword, or 0. */
char dx_form_of_argument(const dx_function *function, uint32_t position, dx_text keyword);

#endif
