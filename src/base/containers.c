#include "base/containers.h"

enum { FIRST_CAPACITY = 8, FIRST_SLOTS = 32, SMALL_SLOTS = 2048 };

void *dx_grow(dx_arena *arena, void *items, size_t item_size, uint32_t *capacity)
{
    uint32_t wanted = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    uint64_t size = (uint64_t)wanted * item_size;
    void *grown =
        dx_allocate(arena, wanted > *capacity && size == (size_t)size ? (size_t)size : SIZE_MAX);

    if (!grown)
        return items;
    if (items) {
        memcpy(grown, items, *capacity * item_size);
        dx_give_back(arena, items, *capacity * item_size);
    }
    *capacity = wanted;
    return grown;
}

/* Sets a new key in a larger table. Small tables are the most common, so they grow the fastest. */
static DX_NOINLINE bool grow_map(dx_arena *arena, dx_map *map, struct dx_map_slot added)
{
    size_t old_count = map->slots ? (size_t)map->mask + 1 : 0;
    size_t count = old_count ? (old_count < SMALL_SLOTS ? 4 : 2) * old_count : FIRST_SLOTS;
    dx_map grown = {DX_NEW(arena, struct dx_map_slot, count), map->count + 1, (uint32_t)count - 1};

    if (!grown.slots)
        return false;
    memset(grown.slots, 0, count * sizeof *grown.slots);
    for (size_t i = 0; i < old_count; i++)
        if (map->slots[i].key != 0)
            *dx_map_find(&grown, map->slots[i].key) = map->slots[i];
    *dx_map_find(&grown, added.key) = added;
    if (map->slots)
        dx_give_back(arena, map->slots, old_count * sizeof *map->slots);
    *map = grown;
    return true;
}

bool dx_map_set(dx_arena *arena, dx_map *map, uint32_t key, uint32_t value)
{
    struct dx_map_slot *slot = map->slots ? dx_map_find(map, key) : NULL;

    if (!slot || (slot->key == 0 && map->count > map->mask / 2))
        return grow_map(arena, map, (struct dx_map_slot){key, value});
    map->count += slot->key == 0;
    *slot = (struct dx_map_slot){key, value};
    return true;
}

void dx_map_clear(dx_map *map)
{
    if (map->count > 0)
        memset(map->slots, 0, ((size_t)map->mask + 1) * sizeof *map->slots);
    map->count = 0;
}
