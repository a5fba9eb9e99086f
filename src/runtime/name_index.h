/*
 * Finding a program's ports and sizes by name. The index is a hash table with chains, so that it
 * is built in linear time whatever names a file has.
 */
#ifndef DX_RUNTIME_NAME_INDEX_H
#define DX_RUNTIME_NAME_INDEX_H

#include "runtime/image.h"

typedef enum dx_name_kind {
    DX_NAME_OF_INPUT,
    DX_NAME_OF_PARAMETER,
    DX_NAME_OF_AXIS, /* by its note: see dx_count_size_names */
    DX_NAME_OF_OUTPUT,
    DX_NAME_KIND_COUNT
} dx_name_kind;

/* Each kind has a table of its own: the first index in each of `count` chains, and then the next
 * index after each. DX_NO_INDEX ends a chain. */
typedef struct dx_name_index {
    const uint32_t *tables[DX_NAME_KIND_COUNT];
    uint32_t counts[DX_NAME_KIND_COUNT];
} dx_name_index;

/* The bytes that dx_index_names needs. */
size_t dx_name_index_size(const dx_image *image);

dx_name_index dx_index_names(const dx_image *image, uint32_t *room);

/* The first of its kind that has a name, or DX_NO_INDEX. The empty name finds none. */
uint32_t dx_look_up_name(const dx_image *image, const dx_name_index *index, dx_name_kind kind,
                         dx_text name);

#endif
