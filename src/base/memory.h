/*
 * Counted memory, and arenas on it. A failed allocation records its own error
 * and returns NULL or false, so the caller has only to stop.
 */
#ifndef DX_BASE_MEMORY_H
#define DX_BASE_MEMORY_H

#include "base/compiler.h"
#include <dimexpr/core.h>

typedef struct dx_memory {
    dx_allocator allocator;
    size_t used, limit;
    dx_error *error; /* written by a failure, if its code is DX_OK */
    /* Small calls would spend a tenth of their time on their arenas' first blocks. So an owner
     * that calls dx_free_spares may let some wait here. They do not count as `used`. */
    struct dx_arena_block *spares;
    uint32_t spare_room;
} dx_memory;

/* `allocator` may be NULL. There is no limit at first. */
dx_memory dx_memory_on(const dx_allocator *allocator, dx_error *error);

/* As dx_allocator's function. */
void *dx_reallocate(dx_memory *memory, void *block, size_t old_size, size_t new_size);

void dx_free_spares(dx_memory *memory);

/* Memory that is freed all at once. A pass makes one on its stack. */
typedef struct dx_arena {
    dx_memory *memory;
    struct dx_arena_block *blocks;
    char *next;
    size_t left;
} dx_arena;

static inline dx_arena dx_arena_on(dx_memory *memory)
{
    return (dx_arena){memory, NULL, NULL, 0};
}

/* Frees all that it gave out. The arena stays usable. */
void dx_arena_free(dx_arena *arena);

/* Frees what it gave out since `earlier` was a copy of it. Nothing may have been given back. */
void dx_arena_rewind(dx_arena *arena, dx_arena earlier);

/* Frees an allocation early if it was large enough to have a block of its own. */
void dx_give_back(dx_arena *arena, const void *allocation, size_t size);

void *dx_allocate_in_new_block(dx_arena *arena, size_t size);

/* Uninitialised, and aligned for int64_t and pointers. Not NULL for a size of 0. */
static inline void *dx_allocate(dx_arena *arena, size_t size)
{
    if (DX_UNLIKELY(size >= arena->left))
        return dx_allocate_in_new_block(arena, size);
    void *block = arena->next;
    size = (size + 7) & ~(size_t)7;
    arena->next += size;
    arena->left -= size;
    return block;
}

static inline void *dx_allocate_array(dx_arena *arena, size_t count, size_t size)
{
    return dx_allocate(arena, count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

#define DX_NEW(arena, type, count) ((type *)dx_allocate_array(arena, count, sizeof(type)))

/* A terminated copy, whose `data` is NULL on failure. */
dx_text dx_copy_text(dx_arena *arena, dx_text text);

#endif
