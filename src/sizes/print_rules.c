/* The rules as text: one a line, each with a comment for its first values or its origin. */
#include <dimexpr/sizes.h>

#include "expr/fold.h"
#include "expr/lets.h"
#include "expr/print.h"
#include "policy/ask.h"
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

/* A rule as `requirement if premise`. Most have no premise. */
typedef struct rule_wording {
    dx_id requirement, premise;
    bool is_negated; /* the premise is a flag, which is to be 0 */
} rule_wording;

/* Whether a condition compares a parameter with a constant, as one that picks a branch does. */
static bool tests_parameter(const dx_scope *scope, dx_id condition)
{
    const dx_context *cx = scope->cx;

    if (!dx_is_comparison_kind(dx_node_kind(cx, condition)) ||
        !dx_is_constant_node(cx, dx_node_operand(cx, condition, 1)))
        return false;
    const dx_record *record = dx_find_record(scope, dx_node_operand(cx, condition, 0));
    return record && dx_is_parameter(scope, record) && !record->is_data_size;
}

/* As in Python, `flag` stands for `flag != 0`, and `not flag` for `flag == 0`. */
static rule_wording with_plain_flag(const dx_scope *scope, rule_wording wording)
{
    const dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, wording.premise);

    if (!tests_parameter(scope, wording.premise))
        return wording;
    dx_id flag = dx_node_operand(cx, wording.premise, 0);
    int64_t bound = dx_node_value(cx, dx_node_operand(cx, wording.premise, 1));
    bool is_equality = kind == DX_KIND_EQ || kind == DX_KIND_NE;
    if (bound != (kind == DX_KIND_LT || kind == DX_KIND_GE) ||
        (!is_equality && dx_find_record(scope, flag)->is_signed))
        return wording;
    return (rule_wording){wording.requirement, flag,
                          kind == DX_KIND_EQ || kind == DX_KIND_LT || kind == DX_KIND_LE};
}

/* `p or x`  is  `x if not p`    where `p` tests a parameter and `x` does not. */
static rule_wording word_rule(const dx_scope *scope, dx_arena *arena, const dx_rule *rule)
{
    dx_context *cx = scope->cx;
    rule_wording wording = {.requirement = dx_make_boolean(cx, false),
                            .premise = dx_make_boolean(cx, true)};
    dx_ids parts = {0};

    dx_split_junction(cx, arena, DX_KIND_OR, rule->condition, &parts);
    for (uint32_t i = 0; i < parts.count; i++) {
        if (tests_parameter(scope, parts.items[i]))
            wording.premise = dx_fold_logic(cx, DX_KIND_AND, wording.premise,
                                            dx_opposite_condition(cx, parts.items[i]));
        else
            wording.requirement =
                dx_fold_logic(cx, DX_KIND_OR, wording.requirement, parts.items[i]);
    }
    if (rule->size || dx_is_boolean(cx, wording.requirement, false))
        return (rule_wording){.requirement = rule->condition};
    if (dx_is_boolean(cx, wording.premise, true))
        return (rule_wording){.requirement = wording.requirement};
    return with_plain_flag(scope, wording);
}

static void write_wording(dx_lets *lets, dx_writer *writer, rule_wording wording)
{
    dx_write_use(lets, writer, wording.requirement);
    if (!wording.premise)
        return;
    dx_write(writer, wording.is_negated ? " if not " : " if ");
    dx_write_use(lets, writer, wording.premise);
}

static size_t width_of_rule(dx_lets *lets, rule_wording wording)
{
    dx_writer counter = dx_writer_on(NULL, 0);

    write_wording(lets, &counter, wording);
    return counter.length;
}

static void write_rules(dx_lets *lets, dx_writer *writer, dx_rules rules,
                        const rule_wording *wordings)
{
    size_t column = 0;

    for (uint32_t i = 0; i < rules.count; i++) {
        dx_write_lets(lets, writer, wordings[i].requirement);
        size_t width = width_of_rule(lets, wordings[i]);
        if (width > column && width <= WIDEST_ALIGNED_RULE)
            column = width;
    }
    for (uint32_t i = 0; i < rules.count; i++) {
        dx_writer comment = dx_writer_on(NULL, 0);
        size_t width = width_of_rule(lets, wordings[i]);
        if (rules.items[i].uses_data && (i == 0 || !rules.items[i - 1].uses_data))
            dx_write(writer, "# on sizes that depend on data:\n");
        write_wording(lets, writer, wordings[i]);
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
    dx_rules rules = dx_find_rules(scope, &arena, false);
    rule_wording *wordings = DX_NEW(&arena, rule_wording, rules.count);

    dx_find_input_names(scope, &arena, &lets.names);
    for (uint32_t i = 0; wordings && i < rules.count; i++) {
        wordings[i] = word_rule(scope, &arena, &rules.items[i]);
        dx_count_uses(&lets, wordings[i].requirement);
        dx_count_uses(&lets, wordings[i].premise);
    }
    if (wordings)
        write_rules(&lets, &writer, rules, wordings);
    dx_arena_free(&arena);
    return dx_finish_printing(scope->cx, &writer);
}
