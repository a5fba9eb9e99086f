#include "runtime/name_index.h"

#include "base/writer.h"

static uint32_t count_of_kind(const dx_image *image, dx_name_kind kind)
{
    switch (kind) {
    case DX_NAME_OF_INPUT:
        return image->inputs.count;
    case DX_NAME_OF_PARAMETER:
        return image->parameters.count;
    case DX_NAME_OF_AXIS:
        return dx_count_size_names(image);
    default:
        return image->outputs.count;
    }
}

static dx_text name_of_kind(const dx_image *image, dx_name_kind kind, uint32_t index)
{
    switch (kind) {
    case DX_NAME_OF_INPUT:
        return dx_image_name(image, image->inputs.items[index].name);
    case DX_NAME_OF_PARAMETER:
        return dx_image_name(image, image->parameters.items[index].name);
    case DX_NAME_OF_AXIS:
        return dx_image_text(image, image->notes.items[index].text);
    default:
        return dx_image_name(image, image->outputs.items[index].name);
    }
}

/* A file's names may overlap, so hashing all of each could take quadratic time. Long names, which
 * are paths, differ at their ends. */
static uint32_t chain_of_name(dx_text name, uint32_t chain_count)
{
    enum { MOST_HASHED_BYTES = 128 };
    size_t skipped = name.length > MOST_HASHED_BYTES ? name.length - MOST_HASHED_BYTES : 0;
    uint64_t hash = dx_mix_text(skipped, (dx_text){name.data + skipped, name.length - skipped});

    return (uint32_t)((hash >> 32) * chain_count >> 32);
}

size_t dx_name_index_size(const dx_image *image)
{
    size_t count = 0;

    for (dx_name_kind kind = 0; kind < DX_NAME_KIND_COUNT; kind++)
        count += count_of_kind(image, kind);
    return 2 * count * sizeof(uint32_t);
}

dx_name_index dx_index_names(const dx_image *image, uint32_t *room)
{
    dx_name_index index;

    for (dx_name_kind kind = 0; kind < DX_NAME_KIND_COUNT; kind++) {
        uint32_t count = count_of_kind(image, kind), *first = room, *next = room + count;

        for (uint32_t chain = 0; chain < count; chain++)
            first[chain] = DX_NO_INDEX;
        for (uint32_t i = count; i-- > 0;) {
            uint32_t chain = chain_of_name(name_of_kind(image, kind, i), count);

            next[i] = first[chain];
            first[chain] = i;
        }
        index.tables[kind] = first;
        index.counts[kind] = count;
        room = next + count;
    }
    return index;
}

uint32_t dx_look_up_name(const dx_image *image, const dx_name_index *index, dx_name_kind kind,
                         dx_text name)
{
    uint32_t count = index->counts[kind];
    const uint32_t *first = index->tables[kind], *next = first + count;

    if (count == 0 || name.length == 0)
        return DX_NO_INDEX;
    uint32_t found = first[chain_of_name(name, count)];
    while (found != DX_NO_INDEX && !dx_is_same_text(name_of_kind(image, kind, found), name))
        found = next[found];
    return found;
}
