/*
 * ONNX models, from a short text. This writes protobuf itself, so it shares nothing with the
 * reader.
 *
 *     opset 13;                          the default is 23
 *     import com.microsoft;              at version 1
 *     in x: f32[n, 3, ?];                also `f32` for any rank, `seq f32[n]`, `optional f32[n]`
 *     info y: f32[n];                    value_info
 *     y, _ = my.Op(x, , axis=1);         `_` and an empty operand are left out; `my` is a domain
 *     out y, z: i64[2];
 *     function F(a, axis=1) { ... };     is my.F; inside it, `axis=@axis` refers to its attribute
 *
 * An operand is a name, a call, a constant (`1`, `[1, -1]`, `0.5`, `true`), a weight without data
 * (`f32[3, 4]`), or an initializer with typed data (`i32[2](1, 2)`; bits for `f16` and `bf16`). An
 * attribute is a number, a list, a 'string', a list of strings, a tensor, a {graph}, or `type
 * f32[n]`. A name in `backquotes` may hold any bytes.
 */
#ifndef TESTS_ONNX_MODEL_TEXT_H
#define TESTS_ONNX_MODEL_TEXT_H

#include <stddef.h>

typedef struct bytes {
    char *data;
    size_t size;
} bytes;

/* The caller frees `data`. A mistake in the text ends the program. */
bytes model_from_text(const char *text);

#endif
