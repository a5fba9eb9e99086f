/* Layout text: what parses prints and parses back equal, and a region finds its own positions. */
#include <stdlib.h>

#include "fuzz/fuzz.h"

enum { MOST_POSITIONS = 16 };

static void try_dims(dx_text source)
{
    char text[DX_MAX_RANK * sizeof "9223372036854775807, "];
    dx_dims_buffer shape, again;
    dx_error error;

    if (dx_dims_parse(source, &shape, &error) != DX_OK) {
        expect_sound_error(&error, source);
        return;
    }
    EXPECT(dx_dims_print(dx_dims_borrow(&shape), text, sizeof text) < sizeof text);
    EXPECT(dx_dims_parse(dx_string(text), &again, NULL) == DX_OK);
    EXPECT(dx_dims_equal(dx_dims_borrow(&shape), dx_dims_borrow(&again)));
}

static void use_extent(const dx_extent *extent)
{
    for (size_t i = 0, axis; i < extent->rank; i++)
        EXPECT(dx_extent_axis(extent, extent->labels[i], &axis, NULL) == DX_OK && axis == i);
}

static void use_point(const dx_point *point)
{
    dx_dims_buffer coordinates;
    dx_point again;

    EXPECT(dx_point_coordinates(point, &coordinates, NULL) == DX_OK);
    EXPECT(dx_point_from_coordinates(&point->extent, dx_dims_borrow(&coordinates), &again, NULL) ==
           DX_OK);
    EXPECT(dx_point_equal(point, &again));
}

static void use_region(const dx_region *region)
{
    dx_layout_cursor cursor;
    int64_t position;
    dx_point point;

    EXPECT(dx_layout_begin(dx_region_layout(region), &cursor, NULL) == DX_OK);
    for (int64_t index = 0; index < MOST_POSITIONS && dx_layout_next(&cursor, &position); index++) {
        dx_status status = dx_region_locate(region, position, &point, NULL);

        EXPECT(status == DX_OK ? point.index == index : status != DX_ERROR_RANGE);
    }
}

/* The three labelled kinds have the same calls, on different types. */
#define DEFINE_TRY(kind)                                                                     \
    static void try_##kind(dx_text source)                                                   \
    {                                                                                        \
        char *labels = allocate(source.length);                                              \
        dx_##kind value, again;                                                              \
        dx_error error;                                                                      \
                                                                                             \
        if (dx_##kind##_parse(source, labels, source.length, &value, &error) == DX_OK) {     \
            size_t length = dx_##kind##_print(&value, NULL, 0);                              \
            char *text = allocate(length + 1), *room = allocate(length);                     \
                                                                                             \
            EXPECT(dx_##kind##_print(&value, text, length + 1) == length);                   \
            EXPECT(dx_##kind##_parse(dx_string(text), room, length, &again, NULL) == DX_OK); \
            EXPECT(dx_##kind##_equal(&value, &again));                                       \
            use_##kind(&value);                                                              \
            free(text);                                                                      \
            free(room);                                                                      \
        } else {                                                                             \
            EXPECT(error.code != DX_ERROR_ARGUMENT);                                         \
            expect_sound_error(&error, source);                                              \
        }                                                                                    \
        free(labels);                                                                        \
    }

DEFINE_TRY(extent)
DEFINE_TRY(point)
DEFINE_TRY(region)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dx_text source = {(const char *)data, size};

    try_dims(source);
    try_extent(source);
    try_point(source);
    try_region(source);
    return 0;
}
