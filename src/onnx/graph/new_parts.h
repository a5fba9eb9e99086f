/* Tensors and attributes that a pass makes. Each is encoded and read back, so that it is just like
 * one that a file holds. */
#ifndef DXO_NEW_PARTS_H
#define DXO_NEW_PARTS_H

#include "onnx/graph/graph.h"

/* Of INT64, INT32 or BOOL, with `count` elements. */
const dxo_stored_tensor *dxo_new_tensor(dxo_arena *arena, dx_text name, int32_t type, dx_dims dims,
                                        const int64_t *elements, size_t count);

dxo_attribute dxo_new_integer_attribute(dxo_arena *arena, const char *name, int64_t value);
dxo_attribute dxo_new_tensor_attribute(dxo_arena *arena, const char *name,
                                       const dxo_stored_tensor *tensor);

#endif
