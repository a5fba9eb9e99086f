/*
 * ONNX Runtime infers onward from the shapes that a model declares, and optimizes by them. In a few
 * places even a true shape would then make a model fail, or change its results.
 */
#ifndef DXO_RUNTIME_HAZARDS_H
#define DXO_RUNTIME_HAZARDS_H

#include "onnx/passes/model.h"
#include "onnx/values/tensor_value.h"

/* How much of a shape can be written. Where two apply, the later one does. */
typedef enum dxo_detail {
    DXO_WHOLE_SHAPE,
    DXO_NUMBERS_AS_NAMES, /* a size of 3 is a dim_param of "3", from which nothing is inferred */
    DXO_NO_SHAPE,
    DXO_DECLARED_SHAPE
} dxo_detail;

typedef struct dxo_caution {
    dxo_detail most;
    bool needs_own_names; /* its sizes must not be seen to equal another tensor's */
    bool is_disputed;
} dxo_caution;

/* By the variable's id. In a subgraph they say only which need names of their own. */
const dxo_caution *dxo_find_cautions(dxo_arena *arena, const dx_onnx_model *model,
                                     const dxo_results *results);

/* A choice is of no one type if one of its cases is a sequence. */
static inline bool dxo_has_one_type(const dxo_value *value)
{
    while (value && value->kind == DXO_CHOICE && value->cases[0]->kind != DXO_SEQUENCE)
        value = value->cases[1];
    return value && value->type != 0 && value->kind != DXO_CHOICE;
}

#endif
