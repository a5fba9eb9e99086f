#include "open_sizes.h"

#include <stdlib.h>

enum { MOST_COMPARISONS = 4, GREATEST_CHOICE = 1 << 20 };

static bool has_symbol(dx_context *cx, dx_expr e, dx_expr symbol)
{
    dx_expr zero = dx_constant(cx, 0);

    return !dx_is_same(dx_substitute(cx, e, &symbol, &zero, 1), e);
}

static dx_expr with_formulas(const open_sizes *sizes, dx_expr e)
{
    dx_expr *from = allocate(2 * sizes->count, sizeof *from), *to = from + sizes->count;
    size_t count = 0;

    for (size_t i = 0; i < sizes->count; i++)
        if (dx_is_valid(sizes->at[i].formula)) {
            from[count] = sizes->at[i].symbol;
            to[count++] = sizes->at[i].formula;
        }
    if (count > 0)
        e = dx_substitute(sizes->plan->cx, e, from, to, count);
    free(from);
    return e;
}

dx_expr in_free_sizes(const open_sizes *sizes, dx_expr e)
{
    return with_formulas(sizes, dx_lower_extended(sizes->plan->scope, e));
}

static dx_scope *scope_of_sizes(const open_sizes *sizes)
{
    dx_context *cx = sizes->plan->cx;
    dx_scope *scope = dx_scope_new(cx);

    for (size_t i = 0; scope && i < sizes->count; i++) {
        dx_text name = {0};

        dx_get_name(cx, sizes->at[i].symbol, &name);
        if (!dx_is_valid(sizes->at[i].formula))
            dx_add_parameter(scope, name, sizes->at[i].is_signed);
    }
    return scope;
}

/* Whether a condition follows from the rules on each size but `except`. */
static bool always_holds(const open_sizes *sizes, dx_expr condition, const open_size *except)
{
    dx_scope *scope = scope_of_sizes(sizes);
    bool holds;

    for (const open_size *size = sizes->at; size < sizes->at + sizes->count; size++)
        if (!dx_is_valid(size->formula) && size != except)
            dx_assume(scope, size->rule);
    dx_prove_true(scope, condition, &holds);
    dx_scope_free(scope);
    return holds;
}

/* Makes the last size of one side follow the other side, if that satisfies the relation. */
static bool try_formula(open_sizes *sizes, dx_expr relation, dx_expr side, dx_expr formula)
{
    dx_context *cx = sizes->plan->cx;

    for (size_t i = sizes->count; i-- > 0;) {
        open_size *size = &sizes->at[i];

        if (!has_symbol(cx, side, size->symbol) || has_symbol(cx, formula, size->symbol) ||
            !always_holds(sizes, dx_substitute(cx, relation, &size->symbol, &formula, 1), size))
            continue;
        for (open_size *other = sizes->at; other < sizes->at + sizes->count; other++)
            if (dx_is_valid(other->formula))
                other->formula = dx_substitute(cx, other->formula, &size->symbol, &formula, 1);
        size->formula = formula;
        return true;
    }
    return false;
}

/*
 * No size of `past + seq <= total` can grow while the others stand still, so `total` is taken to be
 * `past + seq`. The formulas to try are the lesser sides of the relation's comparisons that have at
 * least `fewest` sizes.
 */
static void solve_relation(open_sizes *sizes, dx_expr relation, size_t fewest)
{
    static const struct {
        dx_kind kind;
        size_t lesser;
    } forms[] = {{DX_KIND_EQ, 1}, {DX_KIND_EQ, 0}, {DX_KIND_LE, 0}, {DX_KIND_GE, 1}};
    dx_context *cx = sizes->plan->cx;
    dx_expr found[MOST_COMPARISONS];

    if (always_holds(sizes, relation, NULL))
        return;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        size_t count = dx_find(cx, relation, forms[i].kind, found, MOST_COMPARISONS);

        for (size_t k = 0; k < count && k < MOST_COMPARISONS; k++) {
            dx_expr formula = dx_operand(cx, found[k], forms[i].lesser);

            if (dx_find(cx, formula, DX_KIND_SYMBOL, NULL, 0) >= fewest &&
                try_formula(sizes, relation, dx_operand(cx, found[k], 1 - forms[i].lesser),
                            formula))
                return;
        }
    }
}

/* In the order of the model's inputs. */
static void list_symbols(open_sizes *sizes, dx_expr everything)
{
    dx_context *cx = sizes->plan->cx;
    dx_scope *scope = sizes->plan->scope;
    size_t count = dx_find(cx, everything, DX_KIND_SYMBOL, NULL, 0);
    dx_expr *used = allocate(count, sizeof *used);

    dx_find(cx, everything, DX_KIND_SYMBOL, used, count);
    dx_find(cx, everything, DX_KIND_INPUT, &sizes->unranked, 1);
    sizes->at = allocate(count, sizeof *sizes->at);
    for (size_t i = 0; i < dx_variable_count(scope); i++) {
        open_size size = {dx_get_variable(scope, i), .rule = dx_boolean(cx, true)};
        dx_text name;

        for (size_t k = 0; k < count; k++)
            if (dx_is_same(used[k], size.symbol) && dx_get_name(cx, size.symbol, &name)) {
                dx_find_name(scope, name, &size.is_signed);
                sizes->at[sizes->count++] = size;
            }
    }
    free(used);
}

/* What the rules on data ask of other sizes is left out, so a few values too many may count. */
open_sizes find_open_sizes(const model_plan *plan)
{
    dx_context *cx = plan->cx;
    open_sizes sizes = {plan, .accepted = dx_boolean(cx, true)};
    size_t count = dx_size_rules(plan->scope, NULL, 0);
    dx_size_rule *rules = allocate(count, sizeof *rules);
    dx_expr bytes = dx_add(cx, plan->arena, plan->input_bytes);

    dx_size_rules(plan->scope, rules, count);
    while (count > 0 && rules[count - 1].uses_data)
        count--;
    /* A size that can have only one value is not open. */
    for (size_t i = 0; i < count; i++)
        if (dx_kind_of(cx, rules[i].size) == DX_KIND_SYMBOL &&
            rules[i].range.low == rules[i].range.high)
            dx_bind_symbol(plan->scope, rules[i].size, rules[i].range.low);
    for (size_t i = 0; i < count; i++) {
        rules[i].condition = dx_lower_extended(plan->scope, rules[i].condition);
        sizes.accepted = dx_and(cx, sizes.accepted, rules[i].condition);
    }
    for (size_t i = 0; i < plan->count; i++)
        bytes = dx_add(cx, bytes, plan->buffers[i].bytes);
    list_symbols(&sizes, dx_select(cx, sizes.accepted, dx_lower_extended(plan->scope, bytes),
                                   dx_constant(cx, 0)));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < sizes.count; k++)
            if (dx_is_same(rules[i].size, sizes.at[k].symbol))
                sizes.at[k].rule = rules[i].condition;
    /* Sums come first, so that `seq <= total` does not decide what `total` is. */
    for (size_t fewest = 2; fewest > 0; fewest--)
        for (size_t i = 0; i < count; i++)
            if (!dx_is_valid(rules[i].size))
                solve_relation(&sizes, with_formulas(&sizes, rules[i].condition), fewest);
    sizes.accepted = with_formulas(&sizes, sizes.accepted);
    free(rules);
    return sizes;
}

dx_scope *scope_at_sizes(const open_sizes *sizes, const open_size *open)
{
    dx_scope *scope = scope_of_sizes(sizes);

    for (const open_size *size = sizes->at; size < sizes->at + sizes->count; size++)
        if (size != open && !dx_is_valid(size->formula))
            dx_bind_symbol(scope, size->symbol, size->value);
    return scope;
}

/* Of a scope that has no inputs or parameters left. */
static bool run_outputs(dx_scope *scope, int64_t *values)
{
    dx_program *program = dx_compile(scope);
    int64_t *work = allocate(dx_work_count(program), sizeof *work);
    bool has_run =
        program && dx_run(program, NULL, 0, NULL, 0, work, dx_work_count(program), NULL) == DX_OK;

    for (size_t i = 0; has_run && i < dx_output_count(program); i++)
        values[i] = dx_output_value(program, work, i);
    free(work);
    dx_program_free(program);
    return has_run;
}

/* Slower, since offsets rest on each other, but a failure is left pending. */
static bool evaluate_each_output(dx_scope *scope, int64_t *values)
{
    dx_context *cx = dx_scope_context(scope);
    dx_text name;

    for (size_t i = 0; i < dx_scope_output_count(scope); i++)
        if (!dx_get_constant(cx, dx_evaluate(scope, dx_get_output(scope, i, &name)), &values[i]))
            return false;
    return true;
}

bool evaluate_at_sizes(const open_sizes *sizes, const dx_expr *integers, size_t count,
                       int64_t *values)
{
    dx_context *cx = sizes->plan->cx;
    dx_scope *scope = scope_at_sizes(sizes, NULL);
    bool is_done = true;

    for (const open_size *size = sizes->at; size < sizes->at + sizes->count; size++)
        if (dx_is_valid(size->formula)) {
            int64_t value = 0;

            dx_get_constant(cx, dx_evaluate(scope, size->formula), &value);
            dx_bind_symbol(scope, size->symbol, value);
        }
    for (size_t i = 0; i < count && is_done; i++)
        is_done = dx_add_output(scope, dx_string(""),
                                dx_lower_extended(sizes->plan->scope, integers[i])) == DX_OK;
    is_done = is_done && (run_outputs(scope, values) || evaluate_each_output(scope, values));
    dx_scope_free(scope);
    return is_done;
}

/* The next value that its own rule allows, or else the last. */
static void move_near(dx_scope *scope, open_size *size, int64_t wanted)
{
    bool is_found = dx_is_valid(size->formula);

    if (!is_found)
        dx_nearest_size(scope, size->symbol, size->rule, wanted, DX_UP, &size->value, &is_found);
    if (!is_found)
        dx_nearest_size(scope, size->symbol, size->rule, wanted, DX_DOWN, &size->value, &is_found);
}

static bool are_accepted(const open_sizes *sizes)
{
    int64_t is_accepted = 0;

    evaluate_at_sizes(sizes, &sizes->accepted, 1, &is_accepted);
    return dx_take_error(sizes->plan->cx, NULL) == DX_OK && is_accepted;
}

bool try_sizes(open_sizes *sizes, int64_t wanted, const open_size *small)
{
    dx_scope *scope = scope_of_sizes(sizes);

    for (open_size *size = sizes->at; size < sizes->at + sizes->count; size++)
        move_near(scope, size, small && size == small ? 1 : wanted);
    dx_scope_free(scope);
    return are_accepted(sizes);
}

/* All sizes double until the model accepts them, and then each goes back if it can. */
bool choose_sizes(open_sizes *sizes, int64_t least)
{
    open_size *end = sizes->at + sizes->count;
    int64_t wanted = least;

    for (; !try_sizes(sizes, wanted, NULL); wanted *= 2)
        if (wanted >= GREATEST_CHOICE)
            return false;

    dx_scope *scope = scope_of_sizes(sizes);

    for (open_size *size = sizes->at; size < end && wanted > least; size++) {
        int64_t accepted = size->value;

        move_near(scope, size, least);
        size->value = are_accepted(sizes) ? size->value : accepted;
    }
    dx_scope_free(scope);
    return true;
}

/* That `batch@past` is `batch` goes without saying, as it does in a run. */
static bool is_implied(dx_context *cx, const open_size *size)
{
    dx_text name, other;

    return dx_get_name(cx, size->symbol, &name) && dx_get_name(cx, size->formula, &other) &&
           name.length > other.length && name.data[other.length] == '@' &&
           memcmp(name.data, other.data, other.length) == 0;
}

void append_sizes(buffer *text, const open_sizes *sizes, const open_size *open, const char *opening)
{
    dx_context *cx = sizes->plan->cx;
    bool has_any = false;

    for (const open_size *size = sizes->at; size < sizes->at + sizes->count; size++) {
        if (size == open || is_implied(cx, size))
            continue;
        append(text, has_any ? ", " : opening);
        append_expression(text, cx, size->symbol);
        append(text, " = ");
        append_expression(
            text, cx, dx_is_valid(size->formula) ? size->formula : dx_constant(cx, size->value));
        has_any = true;
    }
}
