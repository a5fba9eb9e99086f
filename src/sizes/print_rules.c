/* The rules as text: one a line, each with a comment for its first values or its origin. */
#include <dimexpr/sizes.h>

#include "expr/lets.h"
#include "expr/print.h"
#include "policy/explain.h"
#include "sizes/size_rules.h"

enum {
    SHOWN_VALUES = 3,         /* or as many as two periods have, */
    MOST_SHOWN_VALUES = 6,    /* up to this */
    WIDEST_ALIGNED_RULE = 60, /* columns */
    COMMENT_GAP = 4,
    LONGEST_REPEATED_TEXT = 200
};

/* Writes the first values of a set that has gaps, and says whether it is one. */
static bool write_first_values(dx_writer *writer, const dx_rule *rule)
{
    int64_t value = rule->range.low;

    if (rule->period <= 1 || value == INT64_MIN)
        return false;
    dx_write(writer, "# ");
    for (int count = 1;; count++) {
        dx_write_integer(writer, value);
        if (value == INT64_MAX || !dx_nearest_member(&rule->set, value + 1, true, &value))
            return true;
        dx_write(writer, ", ");
        uint64_t periods = ((uint64_t)value - (uint64_t)rule->range.low) / (uint64_t)rule->period;
        if (value != rule->range.high &&
            (count >= MOST_SHOWN_VALUES || (count >= SHOWN_VALUES && periods >= 2)))
            break;
    }
    dx_write(writer, "...");
    if (rule->range.high != INT64_MAX)
        dx_write_format(writer, ", %" PRId64, rule->range.high);
    return true;
}

static void write_comment(dx_writer *writer, const dx_rule *rule)
{
    bool has_values = write_first_values(writer, rule);

    if (rule->origin.length == 0 || (has_values && rule->range.high == INT64_MAX))
        return;
    dx_write(writer, has_values ? "; " : "# ");
    dx_write_with_escapes(writer, rule->origin, DX_UPPER_HEX);
}

static size_t width_of_rule(dx_lets *lets, const dx_rule *rule)
{
    dx_writer counter = dx_writer_on(NULL, 0);

    dx_write_use(lets, &counter, rule->condition);
    return counter.length;
}

static void write_rules(dx_lets *lets, dx_writer *writer, dx_rules rules)
{
    size_t column = 0;

    for (uint32_t i = 0; i < rules.count; i++) {
        dx_write_lets(lets, writer, rules.items[i].condition);
        size_t width = width_of_rule(lets, &rules.items[i]);
        if (width > column && width <= WIDEST_ALIGNED_RULE)
            column = width;
    }
    for (uint32_t i = 0; i < rules.count; i++) {
        dx_writer comment = dx_writer_on(NULL, 0);
        size_t width = width_of_rule(lets, &rules.items[i]);
        if (rules.items[i].uses_data && (i == 0 || !rules.items[i - 1].uses_data))
            dx_write(writer, "# on sizes that depend on data:\n");
        dx_write_use(lets, writer, rules.items[i].condition);
        write_comment(&comment, &rules.items[i]);
        if (comment.length > 0)
            dx_write_format(writer, "%*s", (int)(width < column ? column - width : 0) + COMMENT_GAP,
                            "");
        write_comment(writer, &rules.items[i]);
        dx_write(writer, "\n");
    }
    if (rules.count == 0)
        dx_write(writer, "# every size is accepted\n");
}

size_t dx_print_size_rules(dx_scope *scope, char *buffer, size_t capacity)
{
    dx_writer writer = dx_writer_on(buffer, capacity);

    if (!dx_scope_is_usable(scope))
        return 0;
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_lets lets = {.cx = scope->cx, .arena = &arena, .longest_repeat = LONGEST_REPEATED_TEXT};
    dx_rules rules = dx_find_rules(scope, &arena);

    dx_find_input_names(scope, &arena, &lets.names);
    for (uint32_t i = 0; i < rules.count; i++)
        dx_count_uses(&lets, rules.items[i].condition);
    write_rules(&lets, &writer, rules);
    dx_arena_free(&arena);
    return dx_finish_printing(scope->cx, &writer);
}
