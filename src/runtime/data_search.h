/* Whether any values of a run's missing parameters pass its checks. */
#ifndef DX_RUNTIME_DATA_SEARCH_H
#define DX_RUNTIME_DATA_SEARCH_H

#include "runtime/careful.h"

typedef enum dx_search_result {
    DX_SOME_DATA_PASSES,
    DX_NO_DATA_PASSES,
    DX_SEARCH_GAVE_UP
} dx_search_result;

/* The memory that a search takes. 0 if no run of the image needs one. */
size_t dx_search_words(const dx_image *image);

/* For the first `check_count` checks of a run whose steps have been taken, and whose missing
 * parameters have no value. It leaves in their registers the last values that it tried. */
dx_search_result dx_search_for_data(const dx_careful_run *run, uint32_t check_count,
                                    int64_t *memory);

#endif
