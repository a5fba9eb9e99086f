/*
 * An operator's signature, which docs/onnx.md describes:
 *
 *     (attribute, other=1) [b, *lead, 2*n], [n] | [], =[k]?, _ -> [b, k] as int64 given k <= n
 *
 * This file's reader only cuts it into parts. Each part is in the language, and goes to dx_parse.
 */
#ifndef DXO_SIGNATURES_H
#define DXO_SIGNATURES_H

#include "onnx/engine/rule_tools.h"

/* `[b, *lead, n]` has the sizes `[b, n]`, of which one comes before the run `lead`. */
typedef struct dxo_pattern {
    dx_text sizes, run;
    size_t size_count, before_run;
    bool has_run;
} dxo_pattern;

/* An input matches the first of its patterns that fits its rank. `_` has none. */
typedef struct dxo_input_term {
    size_t first_pattern, pattern_count;
    bool is_optional, is_of_elements;
} dxo_input_term;

typedef struct dxo_output_term {
    dx_text shape; /* empty for `_` */
    int32_t type;  /* 0 unless it is written */
} dxo_output_term;

typedef struct dxo_attribute_term {
    dx_text name, otherwise;
} dxo_attribute_term;

typedef struct dxo_signature {
    dx_text text;
    DX_VECTOR(dxo_attribute_term) attributes;
    DX_VECTOR(dxo_pattern) patterns;
    DX_VECTOR(dxo_input_term) inputs;
    DX_VECTOR(dxo_output_term) outputs;
    DX_VECTOR(dx_text) conditions;
    dxo_table parsed; /* from the statements that declare its names to its parts as expressions */
} dxo_signature;

/* DX_ERROR_SYNTAX, naming the operator, if the text is no signature. */
dxo_signature *dxo_read_signature(dxo_arena *arena, dx_text operator_name, dx_text text);

/* The same error for a part that is not in the language, which otherwise only a use would find. */
void dxo_check_signature(dxo_call *call, dx_text operator_name, const dxo_signature *signature);

void dxo_apply_signature(dxo_call *call, dxo_signature *signature);

#endif
