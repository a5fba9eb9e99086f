/* Memory that is freed all at once, and a table from text to pointers that lives in it. */
#ifndef DXO_MODEL_ARENA_H
#define DXO_MODEL_ARENA_H

#include "onnx/model/trap.h"

#define DXO_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct dxo_arena {
    dx_allocator allocator;
    dxo_trap *trap; /* where running out of memory goes: no allocation returns NULL */
    struct dxo_block *blocks;
    char *next;
    size_t left;
} dxo_arena;

/* The host's allocator, or libc's for NULL. */
dx_allocator dxo_allocator_or_default(const dx_allocator *allocator);

void *dxo_allocate(dxo_arena *arena, size_t size);
void *dxo_allocate_zeroed(dxo_arena *arena, size_t count, size_t size);
#define DXO_NEW(arena, type, count) ((type *)dxo_allocate_zeroed(arena, count, sizeof(type)))

/* The arena is then empty, and can be used again. */
void dxo_free_arena(dxo_arena *arena);

/* Terminated text in the arena. */
DXO_PRINTF(2) dx_text dxo_format(dxo_arena *arena, const char *format, ...);

static inline bool dxo_is_same_text(dx_text a, dx_text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

/* A zeroed one is empty. It borrows its keys. */
typedef struct dxo_table {
    struct dxo_entry **slots;
    size_t count, capacity;
} dxo_table;

/* Where the pointer for a key is kept, which starts as NULL and never moves. */
void **dxo_table_place(dxo_arena *arena, dxo_table *table, dx_text key);

/* The pointer for a key, or NULL. */
void *dxo_table_find(const dxo_table *table, dx_text key);

#endif
