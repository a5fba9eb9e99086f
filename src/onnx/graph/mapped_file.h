/* A model's file in memory, of which the weights stay on disk. */
#ifndef DXO_MAPPED_FILE_H
#define DXO_MAPPED_FILE_H

#include "onnx/graph/trap.h"

typedef struct dxo_file {
    dx_text bytes;
    bool is_mapped;
} dxo_file;

/* Where the system cannot map it, it is read into the arena. */
void dxo_map_file(dxo_file *file, dxo_arena *arena, const char *path);
void dxo_unmap_file(const dxo_file *file);

/* Takes bytes that have been read out of memory again, if they are of a mapped file. */
void dxo_page_out(const dxo_file *file, dx_text bytes);

#endif
