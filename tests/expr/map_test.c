/* The map that every pass keeps its nodes in, against a plain array. */
#include "base/arithmetic.h"
#include "base/containers.h"
#include "support/fixture.h"

enum { KEY_COUNT = 5000 };

/* Keys that are dense from the start, that become so, and that never do. */
static uint32_t key_at(int order, uint32_t step)
{
    uint32_t scattered = step * 7919 % KEY_COUNT + 1;
    uint32_t keys[] = {step + 1, KEY_COUNT - step, scattered,
                       step % 2 ? step : UINT32_MAX - 1000 * step};

    return keys[order];
}

static void expect_values(const dx_map *map, int order, const uint32_t *values)
{
    uint64_t sum = 0, listed = 0;
    dx_map_slot entry;

    for (uint32_t step = 0; step < KEY_COUNT; step++) {
        if (dx_map_get(map, key_at(order, step)) != values[step])
            ck_abort_msg("the key %u has the wrong value", (unsigned)key_at(order, step));
        sum += values[step] ? dx_mix(key_at(order, step), values[step]) : 0;
    }
    for (size_t cursor = 0; dx_map_next(map, &cursor, &entry);)
        listed += dx_mix(entry.key, entry.value);
    ck_assert_uint_eq(listed, sum);
}

START_TEST(keeps_every_value_as_it_grows)
{
    static uint32_t values[KEY_COUNT];
    dx_error error = {0};
    dx_memory memory = dx_memory_on(NULL, &error);
    dx_arena arena = dx_arena_on(&memory);
    dx_map map = {0};

    memset(values, 0, sizeof values);
    for (uint32_t step = 0; step < KEY_COUNT; step++) {
        values[step] = step + 1;
        ck_assert(dx_map_set(&arena, &map, key_at(_i, step), values[step]));
        /* An earlier key changes too, which may have moved since it was set. */
        values[step / 2] = step % 3;
        ck_assert(dx_map_set(&arena, &map, key_at(_i, step / 2), values[step / 2]));
        if (step % 97 == 0)
            expect_values(&map, _i, values);
    }
    ck_assert_uint_le(memory.used, (size_t)64 * KEY_COUNT);

    /* A rollback relies on this. */
    memory.limit = 0;
    arena.left = 0;
    for (uint32_t step = 0; step < KEY_COUNT; step++)
        ck_assert(dx_map_set(&arena, &map, key_at(_i, step), ++values[step]));
    expect_values(&map, _i, values);

    dx_map_clear(&map);
    expect_values(&map, _i, memset(values, 0, sizeof values));
    dx_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, keeps_every_value_as_it_grows, 0, 4);
}
