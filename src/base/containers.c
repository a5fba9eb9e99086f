#include "base/containers.h"

#include "base/arithmetic.h"

enum {
    FIRST_CAPACITY = 8,
    FIRST_LENGTH = 64,
    LENGTH_FOR_A_KEY = 8, /* at most, so that the array is no larger than a table would be */
    FIRST_SLOTS = 32,
    SMALL_SLOTS = 2048
};

static DX_NOINLINE void *double_items(dx_arena *arena, void *items, size_t item_size,
                                      uint32_t *capacity)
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

void *dx_grow(dx_arena *arena, void *items, size_t item_size, uint32_t *capacity)
{
    /* Most vectors grow only once, and that needs no call. */
    if (*capacity > 0 || FIRST_CAPACITY * item_size >= arena->left)
        return double_items(arena, items, item_size, capacity);
    *capacity = FIRST_CAPACITY;
    return dx_allocate(arena, FIRST_CAPACITY * item_size);
}

static size_t slot_count(const dx_map *map)
{
    return map->slots ? (size_t)map->mask + 1 : 0;
}

/* The slot that has a key, or else the free one where it would go. */
static dx_map_slot *find_slot(const dx_map *map, uint32_t key)
{
    uint32_t index = (uint32_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & map->mask;

    while (map->slots[index].key != key && map->slots[index].key != 0)
        index = (index + 1) & map->mask;
    return &map->slots[index];
}

uint32_t dx_map_get_hashed(const dx_map *map, uint32_t key)
{
    return map->slots ? find_slot(map, key)->value : 0;
}

/* Keys that the array comes to cover are copied there. Their slots are not read again. */
static DX_NOINLINE uint32_t *lengthen_array(dx_arena *arena, dx_map *map, uint32_t key)
{
    uint32_t length = FIRST_LENGTH;

    while (length <= key)
        length *= 2;
    uint32_t *values = DX_NEW(arena, uint32_t, length);
    if (!values)
        return NULL;
    memset(values + map->length, 0, (length - map->length) * sizeof *values);
    for (size_t i = 0; length > FIRST_LENGTH && map->slots && i <= map->mask; i++)
        if (map->slots[i].key >= map->length && map->slots[i].key < length)
            values[map->slots[i].key] = map->slots[i].value;
    if (map->values) {
        memcpy(values, map->values, map->length * sizeof *values);
        dx_give_back(arena, map->values, map->length * sizeof *values);
    }
    map->values = values;
    map->length = length;
    return &values[key];
}

/* Small tables are the most common, so they grow the fastest. */
static DX_NOINLINE uint32_t *enlarge_table(dx_arena *arena, dx_map *map, uint32_t key)
{
    size_t old_count = slot_count(map);
    size_t count = old_count ? (old_count < SMALL_SLOTS ? 4 : 2) * old_count : FIRST_SLOTS;
    dx_map_slot *old = map->slots, *slots = DX_NEW(arena, dx_map_slot, count);

    if (!slots)
        return NULL;
    map->slots = memset(slots, 0, count * sizeof *slots);
    map->mask = (uint32_t)count - 1;
    for (size_t i = 0; old && i < old_count; i++)
        if (old[i].key != 0)
            *find_slot(map, old[i].key) = old[i];
    if (old)
        dx_give_back(arena, old, old_count * sizeof *old);
    dx_map_slot *slot = find_slot(map, key);
    slot->key = key;
    map->hashed_count++;
    return &slot->value;
}

static inline uint32_t *place_new_key(dx_arena *arena, dx_map *map, uint32_t key,
                                      dx_map_slot *free_slot)
{
    if (key < FIRST_LENGTH || (key / (LENGTH_FOR_A_KEY / 2) < map->count && key <= INT32_MAX))
        return lengthen_array(arena, map, key);
    if (!free_slot || map->hashed_count > map->mask / 2)
        return enlarge_table(arena, map, key);
    free_slot->key = key;
    map->hashed_count++;
    return &free_slot->value;
}

uint32_t *dx_map_place(dx_arena *arena, dx_map *map, uint32_t key)
{
    if (key < map->length) {
        map->count += map->values[key] == 0;
        return &map->values[key];
    }
    dx_map_slot *slot = map->slots ? find_slot(map, key) : NULL;
    if (slot && slot->key != 0)
        return &slot->value;
    map->count++;
    return place_new_key(arena, map, key, slot);
}

static DX_NOINLINE bool set_beyond_array(dx_arena *arena, dx_map *map, uint32_t key, uint32_t value)
{
    uint32_t *place = dx_map_place(arena, map, key);

    if (place)
        *place = value;
    return place != NULL;
}

bool dx_map_set(dx_arena *arena, dx_map *map, uint32_t key, uint32_t value)
{
    if (key >= map->length)
        return set_beyond_array(arena, map, key, value);
    map->count += map->values[key] == 0;
    map->values[key] = value;
    return true;
}

bool dx_map_next(const dx_map *map, size_t *cursor, dx_map_slot *entry)
{
    while (*cursor < map->length + slot_count(map)) {
        size_t at = (*cursor)++;
        bool is_hashed = at >= map->length;

        *entry =
            is_hashed ? map->slots[at - map->length] : (dx_map_slot){(uint32_t)at, map->values[at]};
        if (entry->value != 0 && is_hashed == (entry->key >= map->length))
            return true;
    }
    return false;
}

void dx_map_clear(dx_map *map)
{
    if (map->count > 0 && map->values)
        memset(map->values, 0, map->length * sizeof *map->values);
    if (map->hashed_count > 0)
        memset(map->slots, 0, slot_count(map) * sizeof *map->slots);
    map->count = map->hashed_count = 0;
}

uint64_t dx_mix_text(uint64_t hash, dx_text text)
{
    uint64_t word = 0;

    hash += text.length;
    for (size_t i = 0; i < text.length; i++) {
        word = word << 8 | (unsigned char)text.data[i];
        if (i % 8 == 7)
            hash = dx_mix(hash, word);
    }
    return dx_mix(hash, word);
}
