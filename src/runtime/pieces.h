/* Reading runs of axes, and putting lists of any length together, for both evaluators. */
#ifndef DX_RUNTIME_PIECES_H
#define DX_RUNTIME_PIECES_H

#include "runtime/image.h"

dx_run_sizes dx_read_run(const dx_image *image, const dx_dims *inputs, uint32_t run);

/* A step that takes runs. */
dx_status dx_run_on_runs(const dx_image *image, const dx_dims *inputs, const dx_image_step *step,
                         int64_t *result);

/* Fills in the lists from the results in `work`. DX_ERROR_LIMIT if one has too many axes. */
dx_status dx_assemble_lists(const dx_image *image, const dx_dims *inputs, int64_t *work,
                            dx_error *error);

#endif
