/* Which results of a program wait for which sizes that depend on data. */
#ifndef DX_RUNTIME_DATA_NEEDS_H
#define DX_RUNTIME_DATA_NEEDS_H

#include "runtime/image.h"

/* Hosts mostly learn such sizes in order, so two counts of the first parameters say enough. They
 * differ where an input's size may choose a branch, or settle an `and` or `or`. */
typedef struct dx_data_need {
    uint32_t result;
    uint32_t at_most;  /* it is known if none of the first so many is missing */
    uint32_t at_least; /* it is unknown if all those that are given are among fewer than so many */
} dx_data_need;

typedef DX_VECTOR(dx_data_need) dx_data_needs;

bool dx_has_data_parameters(const dx_image *image);

/* Lists each result that may read such a size. Says whether there was memory. */
bool dx_find_data_needs(const dx_image *image, dx_arena *arena, dx_data_needs *needs);

#endif
