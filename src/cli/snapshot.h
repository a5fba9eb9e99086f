/* A plan at one set of sizes, in numbers. */
#ifndef DX_CLI_SNAPSHOT_H
#define DX_CLI_SNAPSHOT_H

#include "open_sizes.h"

typedef struct snapshot {
    int64_t arena, input_bytes;
    int64_t *bytes, *offsets; /* of each of the plan's buffers */
    int64_t *live;            /* the bytes at each step */
    size_t peak_step;         /* the first that has the most */
} snapshot;

/* At the values of choose_sizes. A failure is left pending. The caller frees it either way. */
bool take_snapshot(const open_sizes *sizes, snapshot *taken);
void free_snapshot(snapshot *taken);

#endif
