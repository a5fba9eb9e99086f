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

typedef struct dx_map_slot {
    uint32_t key, value;
} dx_map_slot;

/* From keys other than 0 to values. A key that was never set has the value 0. Most keys are the ids
 * of nodes, so those that lie close together from 0 index an array, and only the rest are hashed.
 */
typedef struct dx_map {
    uint32_t *values; /* of all the keys below `length` */
    dx_map_slot *slots;
    uint32_t length, mask;
    uint32_t count; /* of the keys that were set; one that held 0 may count again */
    uint32_t hashed_count;
} dx_map;

uint32_t dx_map_get_hashed(const dx_map *map, uint32_t key);

static inline uint32_t dx_map_get(const dx_map *map, uint32_t key)
{
    return key < map->length ? map->values[key] : dx_map_get_hashed(map, key);
}

/* Where a key's value is, until another key is set. NULL if there was no memory, of which a key
 * that has been set needs none. */
uint32_t *dx_map_place(dx_arena *arena, dx_map *map, uint32_t key);

/* Says whether there was memory. Setting a key again needs none. */
bool dx_map_set(dx_arena *arena, dx_map *map, uint32_t key, uint32_t value);

/* Gives the next key that has a value, in no order. `*cursor` starts at 0. False at the end. */
bool dx_map_next(const dx_map *map, size_t *cursor, dx_map_slot *entry);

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

/* The same two for what dx_map_place gave. */

static inline uint32_t dx_index_at(const uint32_t *place)
{
    return *place - 1;
}

static inline void dx_put_index(uint32_t *place, uint32_t index)
{
    *place = index + 1;
}

/* The key for an index, since 0 is none. */
static inline uint32_t dx_key_of_index(uint32_t index)
{
    return index + 1;
}

/* Folds a text into a hash, alike on every machine. */
uint64_t dx_mix_text(uint64_t hash, dx_text text);

#endif
