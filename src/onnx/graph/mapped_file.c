/* For fileno and madvise. */
#define _DEFAULT_SOURCE /* NOLINT */

#include "onnx/graph/mapped_file.h"

#include <errno.h>
#include <stdio.h>

#include "onnx/graph/file_names.h"
#include "onnx/graph/schema.h"

#if defined(__unix__) || defined(__APPLE__)
#include <sys/mman.h>
#include <unistd.h>

#include <dimexpr/onnx.h>

/* Each fence costs two of the 65,530 mappings that Linux allows a process. */
enum { LEAST_FENCED = 1 << 15, MOST_FENCES = 1 << 14, DEEPEST = 3 * DX_ONNX_MAX_NESTING + 6 };

typedef enum part { DATA, MODEL, FUNCTION, GRAPH, NODE, ATTRIBUTE, TENSOR } part;

static part part_in(part whole, uint32_t key)
{
    static const struct {
        part whole;
        uint32_t key;
        part inner;
    } ways[] = {{MODEL, MODEL_GRAPH, GRAPH},         {MODEL, MODEL_FUNCTION, FUNCTION},
                {FUNCTION, FUNCTION_NODE, NODE},     {GRAPH, GRAPH_NODE, NODE},
                {GRAPH, GRAPH_INITIALIZER, TENSOR},  {NODE, NODE_ATTRIBUTE, ATTRIBUTE},
                {ATTRIBUTE, ATTRIBUTE_GRAPH, GRAPH}, {ATTRIBUTE, ATTRIBUTE_TENSOR, TENSOR}};

    for (size_t i = 0; i < DX_COUNT(ways); i++)
        if (ways[i].whole == whole && ways[i].key == key)
            return ways[i].inner;
    return DATA;
}

/* For the whole pages inside the bytes. */
static void advise(dx_text bytes, int advice)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (0 - (uintptr_t)bytes.data) % page;

    if (bytes.length >= before + page)
        (void)madvise((char *)bytes.data + before, (bytes.length - before) / page * page, advice);
}

/* Reading one byte of a cached file maps up to 2 MB around it, so the names between the weights
 * would bring in the weights too. That stops at pages with other advice. */
static void fence_weights(dx_text message, part kind, size_t least, int depth)
{
    for (dxo_field field; depth < DEEPEST && dxo_next_field(&message, &field);) {
        if (field.bytes.length < least)
            continue;
        if (part_in(kind, field.key) != DATA) {
            fence_weights(field.bytes, part_in(kind, field.key), least, depth + 1);
        } else {
            advise(field.bytes, MADV_SEQUENTIAL);
            advise(field.bytes, MADV_DONTNEED);
        }
    }
}

static bool map(dxo_file *file, FILE *stream, size_t size)
{
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(stream), 0);

    if (bytes == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return false;
    *file = (dxo_file){{bytes, size}, true};
    fence_weights(file->bytes, MODEL,
                  size / MOST_FENCES > LEAST_FENCED ? size / MOST_FENCES : LEAST_FENCED, 0);
    return true;
}

void dxo_unmap_file(const dxo_file *file)
{
    if (file->is_mapped)
        (void)munmap((char *)file->bytes.data, file->bytes.length);
}

void dxo_page_out(const dxo_file *file, dx_text bytes)
{
    if (file->is_mapped && (uintptr_t)bytes.data - (uintptr_t)file->bytes.data < file->bytes.length)
        advise(bytes, MADV_DONTNEED);
}
#else
#define map(file, stream, size) false

void dxo_unmap_file(const dxo_file *file)
{
    (void)file;
}

void dxo_page_out(const dxo_file *file, dx_text bytes)
{
    (void)file;
    (void)bytes;
}
#endif

void dxo_map_file(dxo_file *file, dxo_arena *arena, const char *path)
{
    FILE *stream = fopen(path, "rb");
    bool is_readable = stream && (fgetc(stream) != EOF || !ferror(stream));
    long size = is_readable && fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    bool has_memory = true;

    if (size > 0 && !map(file, stream, (size_t)size)) {
        char *copy = dx_allocate(&arena->base, (size_t)size);

        has_memory = copy != NULL;
        if (copy && fseek(stream, 0, SEEK_SET) == 0)
            file->bytes = (dx_text){copy, fread(copy, 1, (size_t)size, stream)};
    }

    int cause = errno;
    bool has_failed = size < 0 || ferror(stream);

    if (stream)
        (void)fclose(stream);
    if (!has_memory)
        dxo_fail_for_memory(arena);
    if (has_failed)
        dxo_fail(arena->trap, DX_ERROR_ARGUMENT, "cannot read %s: %s",
                 dxo_shown(arena, dx_string(path)), strerror(cause));
}
