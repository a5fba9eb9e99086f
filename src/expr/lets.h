/* Text that is linear in its graph: shared and deep nodes are named by `let` lines. */
#ifndef DX_EXPR_LETS_H
#define DX_EXPR_LETS_H

#include "expr/node.h"

/* Count each root, and reserve other names that are taken. Then, for each root in turn, write its
 * `let`s, and write it with dx_write_use. */
typedef struct dx_lets {
    dx_context *cx;
    dx_arena *arena;
    uint32_t longest_repeat; /* a shared operation with a longer text gets a name */
    uint32_t next_number;
    dx_map uses, lengths, heights;
    dx_map names; /* from a node to the symbol that stands for it */
} dx_lets;

void dx_count_uses(dx_lets *lets, dx_id root);
void dx_reserve_name(dx_lets *lets, dx_id symbol);
void dx_write_lets(dx_lets *lets, dx_writer *writer, dx_id root);
void dx_write_use(dx_lets *lets, dx_writer *writer, dx_id root);

/* The symbol of `prefix` and the first number from `*number` on that is not taken, as it then is.
 */
dx_id dx_fresh_name(dx_lets *lets, const char *prefix, uint32_t *number);

#endif
