#include "base/memory.h"

#include <stdlib.h>

#include "base/error.h"

struct dx_arena_block {
    _Alignas(8) struct dx_arena_block *previous;
    size_t size;
};

enum { FIRST_BLOCK = 8192, LARGEST_BLOCK = 1 << 20, MOST_BLOCKS_SEARCHED = 1024 };

static void *reallocate_with_libc(void *state, void *block, size_t old_size, size_t new_size)
{
    (void)state;
    (void)old_size;
    if (new_size > 0)
        return block ? realloc(block, new_size) : malloc(new_size);
    free(block);
    return NULL;
}

dx_memory dx_memory_on(const dx_allocator *allocator, dx_error *error)
{
    DX_ASSERT(error);
    dx_allocator libc = {reallocate_with_libc, NULL};
    return (dx_memory){
        .allocator = allocator ? *allocator : libc, .limit = SIZE_MAX, .error = error};
}

void *dx_reallocate(dx_memory *memory, void *block, size_t old_size, size_t new_size)
{
    size_t others = memory->used - old_size;
    dx_error *error = memory->error->code == DX_OK ? memory->error : NULL;

    if (!block && new_size == 0)
        return NULL;
    if (new_size > old_size && (others > memory->limit || new_size > memory->limit - others)) {
        dx_set_error(error, DX_ERROR_LIMIT, "this needs more than the memory limit of %zu bytes",
                     memory->limit);
        return NULL;
    }
    void *moved = memory->allocator.reallocate(memory->allocator.state, block, old_size, new_size);
    if (!moved && new_size > 0) {
        dx_set_error(error, DX_ERROR_MEMORY, "out of memory: cannot allocate %zu bytes", new_size);
        return NULL;
    }
    memory->used = others + new_size;
    return moved;
}

static struct dx_arena_block *take_block(dx_memory *memory, size_t size)
{
    struct dx_arena_block *block = memory->spares;

    if (!block || size != FIRST_BLOCK || memory->used + size > memory->limit)
        return dx_reallocate(memory, NULL, 0, size);
    memory->spares = block->previous;
    memory->spare_room++;
    memory->used += size;
    return block;
}

static void drop_block(dx_memory *memory, struct dx_arena_block *block)
{
    if (block->size != FIRST_BLOCK || memory->spare_room == 0) {
        dx_reallocate(memory, block, block->size, 0);
        return;
    }
    block->previous = memory->spares;
    memory->spares = block;
    memory->spare_room--;
    memory->used -= block->size;
}

void dx_free_spares(dx_memory *memory)
{
    while (memory->spares) {
        struct dx_arena_block *block = memory->spares;
        memory->spares = block->previous;
        memory->allocator.reallocate(memory->allocator.state, block, block->size, 0);
    }
}

/* With DX_EXACT_ARENAS every allocation is a block, so that a sanitizer sees its ends and a
 * test can make it fail. */
static size_t next_block_size(const dx_arena *arena)
{
#ifdef DX_EXACT_ARENAS
    (void)arena;
    return 0;
#else
    if (!arena->blocks)
        return FIRST_BLOCK;
    return arena->blocks->size < LARGEST_BLOCK / 2 ? 2 * (arena->blocks->size & ~(size_t)7)
                                                   : LARGEST_BLOCK;
#endif
}

void *dx_allocate_in_new_block(dx_arena *arena, size_t size)
{
    size_t header = sizeof(struct dx_arena_block), usual = next_block_size(arena);
    size_t needed = size > SIZE_MAX / 2 ? SIZE_MAX : header + size;
    bool is_shared = needed <= usual / 2;
    size_t total = is_shared ? usual : needed;
    struct dx_arena_block *block = take_block(arena->memory, total);

    if (!block)
        return NULL;
    *block = (struct dx_arena_block){arena->blocks, total};
    arena->blocks = block;
    if (is_shared) {
        needed = (needed + 7) & ~(size_t)7;
        arena->next = (char *)block + needed;
        arena->left = total - needed;
    }
    return block + 1;
}

void dx_give_back(dx_arena *arena, const void *allocation, size_t size)
{
    size_t total = sizeof(struct dx_arena_block) + size;
    struct dx_arena_block **link = &arena->blocks;

    if (total <= next_block_size(arena) / 2)
        return;
    for (int searched = 0; *link && searched < MOST_BLOCKS_SEARCHED; searched++) {
        struct dx_arena_block *block = *link;
        if (block + 1 == allocation && block->size == total) {
            *link = block->previous;
            dx_reallocate(arena->memory, block, total, 0);
            return;
        }
        link = &block->previous;
    }
}

static inline void drop_blocks_after(dx_arena *arena, const struct dx_arena_block *kept)
{
    while (arena->blocks != kept) {
        struct dx_arena_block *block = arena->blocks;
        arena->blocks = block->previous;
        drop_block(arena->memory, block);
    }
}

void dx_arena_rewind(dx_arena *arena, dx_arena earlier)
{
    drop_blocks_after(arena, earlier.blocks);
    *arena = earlier;
}

void dx_arena_free(dx_arena *arena)
{
    drop_blocks_after(arena, NULL);
    *arena = dx_arena_on(arena->memory);
}

dx_text dx_copy_text(dx_arena *arena, dx_text text)
{
    if (text.length == 0)
        return (dx_text){"", 0};
    char *copy = dx_allocate(arena, text.length + 1);
    if (!copy)
        return (dx_text){NULL, 0};
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (dx_text){copy, text.length};
}
