/* What a model keeps in memory. Each call leaves by the model's trap if it fails. */
#ifndef DXO_BUFFERS_H
#define DXO_BUFFERS_H

#include "onnx/passes/data_bounds.h"

/* Fills in all but the plan and the weights. The arrays are among the model's results. It
 * returns the places, for the plan to complete. */
dx_onnx_place *dxo_find_buffers(dxo_data_bounds *bounds, dxo_arena *scratch, bool is_in_place,
                                dx_onnx_memory *memory);

/* It stops at INT64_MAX. */
int64_t dxo_weight_bytes(const dxo_model *model, dxo_arena *scratch);

#endif
