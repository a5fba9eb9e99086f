/* A name in a file may be any bytes. What we show, or give to a scope, is one line of UTF-8. */
#ifndef DXO_FILE_NAMES_H
#define DXO_FILE_NAMES_H

#include "onnx/graph/trap.h"

/* Terminated text in the arena. */
DX_PRINTF(2, 3) dx_text dxo_format(dxo_arena *arena, const char *format, ...);

dx_text dxo_join_texts(dxo_arena *arena, const dx_text *parts, size_t count);

#define DXO_JOIN_TEXTS(arena, ...) \
    dxo_join_texts(arena, (const dx_text[]){__VA_ARGS__}, DX_COUNT(((dx_text[]){__VA_ARGS__})))

/* A terminated copy, with `\xHH` for each byte of a control character or of bad UTF-8. */
dx_text dxo_safe_text(dxo_arena *arena, dx_text text);

/* The same for a message, which has room for only the start of a long name. */
const char *dxo_shown(dxo_arena *arena, dx_text text);

/* From text to pointers. A zeroed one is empty. It borrows its keys. */
typedef struct dxo_table {
    struct dxo_entry **slots;
    size_t count, capacity;
} dxo_table;

/* Makes room for so many more keys, which spares growing step by step. */
void dxo_table_reserve(dxo_arena *arena, dxo_table *table, size_t more);

/* Where the pointer for a key is kept, which starts as NULL and never moves. */
void **dxo_table_place(dxo_arena *arena, dxo_table *table, dx_text key);

/* The pointer for a key, or NULL. */
void *dxo_table_find(const dxo_table *table, dx_text key);

#endif
