#include "expr/lets.h"

#include "expr/print.h"
#include "expr/walk.h"

enum {
    TALLEST_LINE = 64,         /* levels of operators: far below DX_MAX_NESTING, and readable */
    LONGEST_REPEATED_ATOM = 48 /* bytes of a name, or of a list or what reads one */
};

static void count_use(dx_lets *lets, dx_id id)
{
    dx_map_set(lets->arena, &lets->uses, id, dx_map_get(&lets->uses, id) + 1);
}

/* A node's count starts at 1 when it is visited. */
void dx_count_uses(dx_lets *lets, dx_id root)
{
    dx_context *cx = lets->cx;
    dx_walk walk = dx_walk_on(cx, lets->arena, &lets->uses);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        count_use(lets, id);
        for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
            count_use(lets, dx_node_operand(cx, id, i));
    }
    if (root)
        count_use(lets, root);
}

void dx_reserve_name(dx_lets *lets, dx_id symbol)
{
    if (symbol && !dx_map_get(&lets->uses, symbol))
        count_use(lets, symbol);
}

dx_id dx_fresh_name(dx_lets *lets, const char *prefix, uint32_t *number)
{
    char text[32];
    dx_id symbol;

    do {
        dx_writer writer = dx_writer_on(text, sizeof text);
        dx_write(&writer, prefix);
        dx_write_integer(&writer, (*number)++);
        symbol = dx_make_symbol(lets->cx, dx_string(text));
    } while (dx_map_get(&lets->uses, symbol));
    dx_reserve_name(lets, symbol);
    return symbol;
}

static uint32_t height_in_line(const dx_lets *lets, dx_id id)
{
    uint32_t height = 0;

    for (uint32_t i = 0; i < dx_node_count(lets->cx, id); i++) {
        uint32_t below = dx_map_get(&lets->heights, dx_node_operand(lets->cx, id, i));
        height = below > height ? below : height;
    }
    return height + 1;
}

static dx_id write_let(dx_lets *lets, dx_writer *writer, dx_id id)
{
    dx_id name = dx_fresh_name(lets, "t", &lets->next_number);

    dx_write(writer, "let ");
    dx_write_node(lets->cx, writer, name);
    dx_write(writer, " = ");
    dx_write_with_names(lets->cx, writer, id, &lets->names);
    dx_write(writer, "\n");
    dx_map_set(lets->arena, &lets->names, id, name);
    return name;
}

void dx_write_lets(dx_lets *lets, dx_writer *writer, dx_id root)
{
    dx_context *cx = lets->cx;
    dx_walk walk = dx_walk_on(cx, lets->arena, &lets->heights);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        uint32_t length = dx_measure_node(cx, id, &lets->lengths);
        uint32_t height = height_in_line(lets, id);
        uint32_t longest = dx_is_operation(cx, id) ? lets->longest_repeat : LONGEST_REPEATED_ATOM;

        if (height > TALLEST_LINE || (dx_map_get(&lets->uses, id) > 2 && length > longest)) {
            length = (uint32_t)dx_node_name(cx, write_let(lets, writer, id)).length;
            height = 1;
        }
        dx_map_set(lets->arena, &lets->lengths, id, length);
        dx_map_set(lets->arena, &lets->heights, id, height);
    }
}

void dx_write_use(dx_lets *lets, dx_writer *writer, dx_id root)
{
    dx_write_with_names(lets->cx, writer, dx_replacement(&lets->names, root), &lets->names);
}

static void write_shared(dx_context *cx, dx_writer *writer, dx_id root)
{
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_lets lets = {.cx = cx, .arena = &arena};

    dx_count_uses(&lets, root);
    dx_write_lets(&lets, writer, root);
    if (!dx_failed(cx))
        dx_write_use(&lets, writer, root);
    dx_arena_free(&arena);
}

size_t dx_print_shared(dx_context *cx, dx_expr e, char *buffer, size_t capacity)
{
    return dx_print_using(cx, e, dx_writer_on(buffer, capacity), write_shared);
}
