/* An expression and its conditions as a query, whose text is linear in their graph. */
#include <dimexpr/scope.h>

#include "expr/lets.h"
#include "expr/print.h"
#include "scope/scope.h"

enum { LONGEST_REPEAT_IN_QUERY = 24 };

/* The first root is the expression. */
static void write_query(dx_scope *scope, dx_lets *lets, dx_writer *writer, const dx_ids *roots)
{
    dx_map seen = {0};
    dx_map_slot named;

    for (uint32_t i = 0; i < roots->count; i++) {
        dx_count_uses(lets, roots->items[i]);
        dx_find_input_names_in(scope, lets->arena, &lets->names, &seen, roots->items[i]);
    }
    for (size_t cursor = 0; dx_map_next(&lets->names, &cursor, &named);)
        dx_reserve_name(lets, named.value);
    for (uint32_t i = 0; i < roots->count; i++)
        dx_write_lets(lets, writer, roots->items[i]);
    for (uint32_t i = 0; i < roots->count && !dx_failed(scope->cx); i++) {
        dx_write(writer, i == 0 ? "" : i == 1 ? " given " : ", ");
        dx_write_use(lets, writer, roots->items[i]);
    }
}

size_t dx_print_query(dx_scope *scope, dx_expr e, const dx_expr *conditions, size_t count,
                      char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_INVALID, __func__);

    if (!node)
        return 0;
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_lets lets = {.cx = scope->cx, .arena = &arena, .longest_repeat = LONGEST_REPEAT_IN_QUERY};
    dx_ids roots = {0};

    (void)DX_PUSH(&arena, &roots, node);
    for (size_t i = 0; i < count && !dx_failed(scope->cx); i++) {
        node = dx_scope_argument(scope, conditions[i], DX_TYPE_CONDITION, __func__);
        (void)DX_PUSH(&arena, &roots, node);
    }
    if (!dx_failed(scope->cx))
        write_query(scope, &lets, &writer, &roots);
    dx_arena_free(&arena);
    return dx_finish_printing(scope->cx, &writer);
}
