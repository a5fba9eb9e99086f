#include "onnx/model/model_arena.h"

#include <stdio.h>
#include <stdlib.h>

/* A request past LARGE_REQUEST, such as a weight, gets a block of just its size. */
enum { BLOCK_SIZE = 1 << 15, ALIGNMENT = 8, FIRST_CAPACITY = 64, USUAL_TEXT = 256 };
#ifdef DX_EXACT_ARENAS
enum { LARGE_REQUEST = 0 }; /* so that a sanitizer sees each object */
#else
enum { LARGE_REQUEST = BLOCK_SIZE / 4 };
#endif

typedef struct dxo_block {
    struct dxo_block *next;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
} dxo_block;

static void *reallocate_with_libc(void *state, void *block, size_t old_size, size_t new_size)
{
    (void)state;
    (void)old_size;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

dx_allocator dxo_allocator_or_default(const dx_allocator *allocator)
{
    return allocator ? *allocator : (dx_allocator){reallocate_with_libc, NULL};
}

static char *add_block(dxo_arena *arena, size_t room)
{
    size_t size = sizeof(dxo_block) + room;
    dxo_block *block =
        size > room ? arena->allocator.reallocate(arena->allocator.state, NULL, 0, size) : NULL;

    if (!block)
        dxo_fail(arena->trap, DX_ERROR_MEMORY, "out of memory");
    block->next = arena->blocks;
    block->size = size;
    arena->blocks = block;
    return block->bytes;
}

void *dxo_allocate(dxo_arena *arena, size_t size)
{
    if (size >= LARGE_REQUEST)
        return add_block(arena, size);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size >= arena->left) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->left = BLOCK_SIZE;
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

void *dxo_allocate_zeroed(dxo_arena *arena, size_t count, size_t size)
{
    size_t total = count <= SIZE_MAX / size ? count * size : SIZE_MAX;

    return memset(dxo_allocate(arena, total), 0, total);
}

void dxo_free_arena(dxo_arena *arena)
{
    while (arena->blocks) {
        dxo_block *block = arena->blocks;

        arena->blocks = block->next;
        arena->allocator.reallocate(arena->allocator.state, block, block->size, 0);
    }
    arena->left = 0;
}

dx_text dxo_format(dxo_arena *arena, const char *format, ...)
{
    char usual[USUAL_TEXT];
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);

    size_t size = length < 0 ? SIZE_MAX : (size_t)length + 1;
    char *text = dxo_allocate(arena, size);

    if (size <= sizeof usual)
        return (dx_text){memcpy(text, usual, size), size - 1};
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return (dx_text){text, size - 1};
}

typedef struct dxo_entry {
    dx_text key;
    size_t hash;
    void *pointer;
} dxo_entry;

/* Eight bytes at a time, since tensors' names are long paths. */
static size_t hash_of(dx_text key)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t hash = key.length, word;
    size_t at = 0;

    for (; at + sizeof word <= key.length; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = (hash ^ word) * golden_ratio;
        hash ^= hash >> 32;
    }
    for (word = 0; at < key.length; at++)
        word = word << 8 | (unsigned char)key.data[at];
    hash = (hash ^ word) * golden_ratio;
    return (size_t)((hash ^ hash >> 32) * golden_ratio >> 32);
}

/* The slot that has the key, or the empty one where it would go. */
static dxo_entry **slot_for(const dxo_table *table, dx_text key, size_t hash)
{
    for (size_t i = hash;; i++) {
        dxo_entry **slot = &table->slots[i & (table->capacity - 1)];

        if (!*slot || ((*slot)->hash == hash && dxo_is_same_text((*slot)->key, key)))
            return slot;
    }
}

static void grow_table(dxo_arena *arena, dxo_table *table)
{
    dxo_table grown = {NULL, table->count, table->capacity ? 4 * table->capacity : FIRST_CAPACITY};

    grown.slots = DXO_NEW(arena, dxo_entry *, grown.capacity);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i])
            *slot_for(&grown, table->slots[i]->key, table->slots[i]->hash) = table->slots[i];
    *table = grown;
}

void **dxo_table_place(dxo_arena *arena, dxo_table *table, dx_text key)
{
    size_t hash = hash_of(key);

    if (2 * table->count >= table->capacity)
        grow_table(arena, table);

    dxo_entry **slot = slot_for(table, key, hash);
    if (!*slot) {
        *slot = dxo_allocate(arena, sizeof **slot);
        **slot = (dxo_entry){key, hash, NULL};
        table->count++;
    }
    return &(*slot)->pointer;
}

void *dxo_table_find(const dxo_table *table, dx_text key)
{
    const dxo_entry *entry = table->capacity > 0 ? *slot_for(table, key, hash_of(key)) : NULL;

    return entry ? entry->pointer : NULL;
}
