/* A node on one line, with shared nodes unfolded. */
#include "expr/print.h"

#include "expr/notation.h"
#include "expr/walk.h"

enum {
    SHALLOW_PHRASES = 100, /* as deep as a brief text goes, and what needs no allocation */
    SHORT_TEXT = 16384     /* a longer text is measured before the rest is unfolded */
};

static bool check_printed_length(dx_context *cx, uint64_t length)
{
    return length <= DX_MAX_PRINTED ||
           dx_fail(cx, DX_ERROR_LIMIT, "the text would be longer than %d bytes (DX_MAX_PRINTED)",
                   DX_MAX_PRINTED);
}

uint32_t dx_measure_node(const dx_context *cx, dx_id id, const dx_map *lengths)
{
    dx_writer counter = dx_writer_on(NULL, 0);
    dx_phrase phrase = {id, DX_SET_PLAIN, 0};
    uint64_t length = 0;

    for (dx_phrase operand; (operand = dx_write_piece(cx, &counter, &phrase)).id;) {
        uint32_t own = dx_map_get(lengths, operand.id);
        if (operand.setting == DX_SET_SPLICED && own > strlen("min()"))
            own -= (uint32_t)strlen("min()");
        length += own + (operand.setting == DX_SET_BRACKETED ? 2 : 0);
    }
    length += counter.length;
    return length > DX_MAX_PRINTED ? DX_MAX_PRINTED + 1 : (uint32_t)length;
}

static bool check_unfolded_length(dx_context *cx, dx_arena *arena, dx_id root)
{
    dx_map lengths = {0};
    dx_walk walk = dx_walk_on(cx, arena, &lengths);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
        dx_map_set(arena, &lengths, id, dx_measure_node(cx, id, &lengths));
    return !dx_failed(cx) && check_printed_length(cx, dx_map_get(&lengths, root));
}

static dx_phrase name_or_phrase(dx_phrase operand, const dx_map *names)
{
    dx_id name = names ? dx_map_get(names, operand.id) : 0;
    uint8_t setting = operand.setting == DX_SET_UNPACKED ? DX_SET_UNPACKED : DX_SET_PLAIN;

    return name ? (dx_phrase){name, setting, 0} : operand;
}

void dx_write_with_names(dx_context *cx, dx_writer *writer, dx_id id, const dx_map *names)
{
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_phrase shallow[SHALLOW_PHRASES];
    DX_VECTOR(dx_phrase) stack = {shallow, id != 0, SHALLOW_PHRASES};
    size_t measure_at = names ? SIZE_MAX : writer->length + SHORT_TEXT;

    shallow[0] = (dx_phrase){id, DX_SET_PLAIN, 0};
    while (stack.count > 0) {
        dx_phrase operand =
            name_or_phrase(dx_write_piece(cx, writer, &stack.items[stack.count - 1]), names);

        if (!operand.id)
            stack.count--;
        else if (!DX_PUSH(&arena, &stack, operand))
            break;
        if (writer->length > measure_at) {
            measure_at = SIZE_MAX;
            if (!check_unfolded_length(cx, &arena, id))
                break;
        }
        if (!check_printed_length(cx, writer->length))
            break;
    }
    dx_arena_free(&arena);
}

void dx_write_node(dx_context *cx, dx_writer *writer, dx_id id)
{
    dx_write_with_names(cx, writer, id, NULL);
}

dx_brief_text dx_brief_with_names(const dx_context *cx, dx_id id, const dx_map *names)
{
    dx_brief_text brief;
    dx_writer writer = dx_writer_on(brief.text, sizeof brief.text);
    dx_phrase stack[SHALLOW_PHRASES];
    size_t depth = id != 0;

    stack[0] = name_or_phrase((dx_phrase){id, DX_SET_PLAIN, 0}, names);
    while (depth > 0 && writer.length < writer.capacity) {
        dx_phrase operand = name_or_phrase(dx_write_piece(cx, &writer, &stack[depth - 1]), names);
        if (!operand.id)
            depth--;
        else if (depth + (dx_node_count(cx, operand.id) > 0) < SHALLOW_PHRASES)
            stack[depth++] = operand;
        else
            dx_write(&writer, "...");
    }
    dx_mark_cut(&writer);
    return brief;
}

dx_brief_text dx_brief(const dx_context *cx, dx_id id)
{
    return dx_brief_with_names(cx, id, cx->input_names);
}

size_t dx_finish_printing(dx_context *cx, const dx_writer *writer)
{
    if (check_printed_length(cx, writer->length) && !dx_failed(cx))
        return writer->length;
    return dx_writer_on(writer->buffer, writer->capacity).length;
}

size_t dx_print_using(dx_context *cx, dx_expr e, dx_writer writer,
                      void (*write)(dx_context *, dx_writer *, dx_id))
{
    dx_id id = dx_unwrap(cx, e);
    dx_error aside;

    if (!id)
        return 0;
    dx_set_error_aside(cx, &aside);
    write(cx, &writer, id);
    size_t length = dx_finish_printing(cx, &writer);
    dx_put_error_back(cx, &aside);
    return length;
}

size_t dx_print(dx_context *cx, dx_expr e, char *buffer, size_t capacity)
{
    return dx_print_using(cx, e, dx_writer_on(buffer, capacity), dx_write_node);
}
