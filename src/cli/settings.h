/* A --set of a name that the query lacks is most likely mistyped. */
#ifndef DX_CLI_SETTINGS_H
#define DX_CLI_SETTINGS_H

#include "options.h"

/* Complains unless the query, or another option, has the name of each --set. */
bool check_settings(const options *given);

#endif
