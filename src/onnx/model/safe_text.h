/* A name in a file may be any bytes. What we show, or give to a scope, is one line of UTF-8. */
#ifndef DXO_SAFE_TEXT_H
#define DXO_SAFE_TEXT_H

#include "onnx/model/model_arena.h"

/* The length of the start of the text that is UTF-8 with no control character. */
size_t dxo_safe_length(dx_text text);

/* A terminated copy, with each other byte as `\xHH`. */
dx_text dxo_safe_text(dxo_arena *arena, dx_text text);

/* The same for a message, which has room for only the start of a long name. */
const char *dxo_shown(dxo_arena *arena, dx_text text);

#endif
