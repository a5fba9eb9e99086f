/* A vector and a map that grow in an arena. A zeroed one is empty, and none needs freeing.
 * Growing may free the old items. */
#ifndef DX_BASE_CONTAINERS_H
#define DX_BASE_CONTAINERS_H

#include "base/memory.h"

#define DX_VECTOR(type)           \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

/* Appends an item, and says whether there was memory. `vector` is evaluated more than once. */
#define DX_PUSH(arena, vector, ...)                                                       \
    (((vector)->count < (vector)->capacity ||                                             \
      ((vector)->items =                                                                  \
           dx_grow(arena, (vector)->items, sizeof *(vector)->items, &(vector)->capacity), \
       (vector)->count < (vector)->capacity)) &&                                          \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

/* Returns the items with more room, or as they were. */
void *dx_grow(dx_arena *arena, void *items, size_t item_size, uint32_t *capacity);

/* From keys other than 0 to values. A key that was never set has the value 0. */
typedef struct dx_map {
    struct dx_map_slot {
        uint32_t key, value;
    } * slots;
    uint32_t count, mask;
} dx_map;

static inline struct dx_map_slot *dx_map_find(const dx_map *map, uint32_t key)
{
    uint32_t index = (uint32_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & map->mask;

    while (map->slots[index].key != key && map->slots[index].key != 0)
        index = (index + 1) & map->mask;
    return &map->slots[index];
}

static inline uint32_t dx_map_get(const dx_map *map, uint32_t key)
{
    return map->slots ? dx_map_find(map, key)->value : 0;
}

/* Says whether there was memory. Setting a key again needs none. */
bool dx_map_set(dx_arena *arena, dx_map *map, uint32_t key, uint32_t value);

/* Empties it, and keeps its memory. */
void dx_map_clear(dx_map *map);

/* A map whose values are indices, from 0. A key that was never set has DX_NO_INDEX. */

#define DX_NO_INDEX UINT32_MAX

static inline uint32_t dx_map_get_index(const dx_map *map, uint32_t key)
{
    return dx_map_get(map, key) - 1;
}

static inline bool dx_map_set_index(dx_arena *arena, dx_map *map, uint32_t key, uint32_t index)
{
    return dx_map_set(arena, map, key, index + 1);
}

/* The key for an index, since 0 is none. */
static inline uint32_t dx_key_of_index(uint32_t index)
{
    return index + 1;
}

#endif
