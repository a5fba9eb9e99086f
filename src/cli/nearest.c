#include "nearest.h"

#include <stdlib.h>

#include "io.h"

enum { MOST_SIZES = 256, MOST_RULES = 1024, MOST_NOTES = 4 };

/* An axis or parameter that was given as `factor * size + offset`. */
typedef struct given_size {
    dx_expr shown; /* as the program has it: `height`, `2 * half` */
    dx_text input; /* the name of its input, if it is an axis */
    int64_t given, factor, offset;
} given_size;

typedef struct size_adviser {
    dx_context *cx;
    dx_scope *scope;
    size_t count, rule_count;
    given_size given[MOST_SIZES];
    dx_expr sizes[MOST_SIZES], values[MOST_SIZES]; /* each value is rounded down */
    dx_size_rule rules[MOST_RULES];
} size_adviser;

static bool constant_of(size_adviser *adviser, dx_expr e, int64_t *value)
{
    return dx_get_constant(adviser->cx, dx_simplify(adviser->scope, e), value);
}

/* The value of `e` where a size has this one. */
static bool value_where(size_adviser *adviser, dx_expr e, dx_expr size, int64_t at, int64_t *value)
{
    dx_expr constant = dx_constant(adviser->cx, at);

    return constant_of(adviser, dx_substitute(adviser->cx, e, &size, &constant, 1), value);
}

/* Takes an axis or parameter, if it gives a new size its value. */
static void add_given_size(size_adviser *adviser, dx_expr written, dx_text input, int64_t value)
{
    dx_context *cx = adviser->cx;
    given_size given = {dx_lower_extended(adviser->scope, written), input, value, 1, 0};
    dx_expr open = dx_substitute(cx, given.shown, adviser->sizes, adviser->values, adviser->count);
    dx_expr size = open;
    int64_t at_one = 1;

    if (dx_kind_of(cx, open) != DX_KIND_DIM &&
        (dx_find(cx, open, DX_KIND_SYMBOL, &size, 1) != 1 ||
         !value_where(adviser, open, size, 0, &given.offset) ||
         !value_where(adviser, open, size, 1, &at_one)))
        return;
    dx_expr offset = dx_constant(cx, given.offset);
    dx_expr factor = dx_sub(cx, dx_constant(cx, at_one), offset);
    if (adviser->count == MOST_SIZES || !constant_of(adviser, factor, &given.factor) ||
        given.factor <= 0)
        return;
    adviser->given[adviser->count] = given;
    adviser->sizes[adviser->count] = size;
    adviser->values[adviser->count++] = dx_simplify(
        adviser->scope, dx_floordiv(cx, dx_sub(cx, dx_constant(cx, value), offset), factor));
}

/* The `and` of the rules that a size can change, with the other sizes as they were given. */
static dx_expr condition_on(size_adviser *adviser, size_t index, bool is_alone)
{
    dx_context *cx = adviser->cx;
    dx_expr size = adviser->sizes[index], value = adviser->values[index];
    dx_expr all = dx_boolean(cx, true);

    adviser->values[index] = size;
    for (size_t i = 0; i < adviser->rule_count; i++) {
        const dx_size_rule *rule = &adviser->rules[i];
        if (is_alone
                ? !dx_is_same(rule->size, size)
                : dx_is_same(dx_substitute(cx, rule->condition, &size, &value, 1), rule->condition))
            continue;
        dx_expr fixed =
            dx_substitute(cx, rule->condition, adviser->sizes, adviser->values, adviser->count);
        dx_expr other;
        /* A rule on a size that was not given, such as one that depends on data, is not checked. */
        if (dx_find(cx, dx_substitute(cx, fixed, &size, &value, 1), DX_KIND_SYMBOL, &other, 1) == 0)
            all = dx_and(cx, all, fixed);
    }
    adviser->values[index] = value;
    return all;
}

/* Finds the nearest that fits on each side, as it would be given. Returns how many: 0 if the given
 * one fits itself. */
static size_t find_nearest(size_adviser *adviser, size_t index, bool is_alone, int64_t nearest[2])
{
    const given_size *given = &adviser->given[index];
    dx_context *cx = adviser->cx;
    dx_expr size = adviser->sizes[index], condition = condition_on(adviser, index, is_alone);
    dx_expr axis = dx_add(cx, dx_mul(cx, dx_constant(cx, given->factor), size),
                          dx_constant(cx, given->offset));
    int64_t value, found;
    size_t count = 0;

    if (!dx_get_constant(cx, adviser->values[index], &value) || value == INT64_MAX)
        return 0;
    for (int side = 0; side < 2; side++) {
        bool is_found;
        dx_nearest_size(adviser->scope, size, condition, value + side, side ? DX_UP : DX_DOWN,
                        &found, &is_found);
        count += is_found && value_where(adviser, axis, size, found, &nearest[count]);
        dx_take_error(cx, NULL);
        if (count > 0 && nearest[0] == given->given)
            return 0;
    }
    return count;
}

static void write_note(const size_adviser *adviser, const given_size *given, const int64_t *nearest,
                       size_t count)
{
    dx_context *cx = adviser->cx;
    buffer text = {0};

    if (dx_kind_of(cx, given->shown) == DX_KIND_DIM && given->input.length > 0) {
        append_text(&text, given->input);
        append(&text, ".d");
        append_expression(&text, cx, dx_operand(cx, given->shown, 1));
    } else {
        append_expression(&text, cx, given->shown);
    }
    append(&text, " is ");
    append_integer(&text, given->given);
    append(&text, count > 1 ? "; the nearest that fit are " : "; the nearest that fits is ");
    for (size_t i = 0; i < count; i++) {
        append(&text, i > 0 ? " and " : "");
        append_integer(&text, nearest[i]);
    }
    note(text.data);
    free(text.data);
}

/* The sizes that break their own rules are to blame. If none does, any size of a broken relation
 * may be changed. */
static void write_notes(size_adviser *adviser)
{
    int64_t own[2], related[2];
    size_t notes = 0;

    for (size_t i = 0; i < adviser->count && notes < MOST_NOTES; i++) {
        size_t count = find_nearest(adviser, i, true, own);
        size_t related_count = count > 0 ? find_nearest(adviser, i, false, related) : 0;
        if (count > 0)
            write_note(adviser, &adviser->given[i], related_count ? related : own,
                       related_count ? related_count : count);
        notes += count > 0;
    }
    bool is_blamed = notes > 0;
    for (size_t i = 0; i < adviser->count && notes < MOST_NOTES && !is_blamed; i++) {
        size_t count = find_nearest(adviser, i, false, related);
        if (count > 0)
            write_note(adviser, &adviser->given[i], related, count);
        notes += count > 0;
    }
}

void note_nearest_sizes(const program_file *file, const dx_program *program, run_values run)
{
    size_adviser *adviser = allocate(1, sizeof *adviser);
    dx_scope *scope = adviser->scope = scope_of(file, &adviser->cx);
    dx_context *cx = adviser->cx;

    adviser->rule_count = dx_size_rules(scope, adviser->rules, MOST_RULES);
    for (size_t i = 0; i < dx_parameter_count(program); i++)
        if (run.is_set[i])
            add_given_size(adviser, dx_symbol(cx, dx_parameter_port(program, i).name),
                           dx_string(""), run.parameters[i]);
    for (size_t i = 0; i < dx_input_count(program); i++)
        for (size_t axis = 0; axis < run.inputs[i].rank; axis++)
            add_given_size(adviser, dx_dim(cx, dx_input(cx, i), (int64_t)axis),
                           dx_input_port(program, i).name, run.inputs[i].dims[axis]);
    if (adviser->rule_count <= MOST_RULES && dx_take_error(cx, NULL) == DX_OK)
        write_notes(adviser);
    close_scope(cx, scope, NULL);
    free(adviser);
}
