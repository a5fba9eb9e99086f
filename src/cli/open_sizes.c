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

/* Makes a size follow `formula`, if that satisfies the relation whatever the others are. */
static bool try_formula(open_sizes *sizes, open_size *size, dx_expr formula, dx_expr relation)
{
    dx_context *cx = sizes->plan->cx;
    bool holds = false;

    if (dx_is_valid(size->formula) || !has_symbol(cx, relation, size->symbol) ||
        has_symbol(cx, formula, size->symbol) || dx_find(cx, formula, DX_KIND_SYMBOL, NULL, 0) == 0)
        return false;

    dx_scope *scope = scope_of_sizes(sizes);

    for (size_t i = 0; i < sizes->count; i++)
        if (!dx_is_valid(sizes->at[i].formula) && &sizes->at[i] != size)
            dx_assume(scope, sizes->at[i].rule);
    dx_prove_true(scope, dx_substitute(cx, relation, &size->symbol, &formula, 1), &holds);
    dx_scope_free(scope);
    if (!holds)
        return false;
    size->formula = formula;
    for (size_t i = 0; i < sizes->count; i++)
        if (dx_is_valid(sizes->at[i].formula))
            sizes->at[i].formula =
                dx_substitute(cx, sizes->at[i].formula, &size->symbol, &formula, 1);
    return true;
}

/*
 * No size of `past + seq <= total` can grow while the others stand still, so `total` is taken to be
 * `past + seq`. The formulas to try are the lesser sides of the relation's comparisons, and the
 * later sizes follow the earlier ones.
 */
static void solve_relation(open_sizes *sizes, dx_expr relation)
{
    static const struct {
        dx_kind kind;
        size_t side;
    } lesser_sides[] = {{DX_KIND_EQ, 1}, {DX_KIND_EQ, 0}, {DX_KIND_LE, 0}, {DX_KIND_GE, 1}};
    dx_context *cx = sizes->plan->cx;
    dx_expr found[MOST_COMPARISONS];

    for (size_t i = sizes->count; i-- > 0;) {
        if (!has_symbol(cx, relation, sizes->at[i].symbol))
            continue;
        for (size_t k = 0; k < sizeof lesser_sides / sizeof *lesser_sides; k++) {
            size_t count = dx_find(cx, relation, lesser_sides[k].kind, found, MOST_COMPARISONS);

            for (size_t j = 0; j < count && j < MOST_COMPARISONS; j++)
                if (try_formula(sizes, &sizes->at[i],
                                dx_operand(cx, found[j], lesser_sides[k].side), relation))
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
    for (size_t i = 0; i < count; i++) {
        rules[i].condition = dx_lower_extended(plan->scope, rules[i].condition);
        sizes.accepted = dx_and(cx, sizes.accepted, rules[i].condition);
    }
    for (size_t i = 0; i < plan->count; i++)
        bytes = dx_add(cx, bytes, plan->buffers[i].bytes);
    list_symbols(&sizes, dx_select(cx, sizes.accepted, dx_lower_extended(plan->scope, bytes),
                                   dx_constant(cx, 0)));
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < sizes.count; k++)
            if (dx_is_same(rules[i].size, sizes.at[k].symbol))
                sizes.at[k].rule = rules[i].condition;
        if (!dx_is_valid(rules[i].size))
            solve_relation(&sizes, with_formulas(&sizes, rules[i].condition));
    }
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
    for (size_t i = 0; i < count && is_done; i++) {
        dx_expr e = dx_lower_extended(scope, dx_lower_extended(sizes->plan->scope, integers[i]));

        is_done = dx_get_constant(cx, e, &values[i]) ||
                  dx_get_constant(cx, dx_evaluate(scope, e), &values[i]);
    }
    dx_scope_free(scope);
    return is_done;
}

static bool choose_near(open_sizes *sizes, int64_t wanted)
{
    dx_scope *scope = scope_of_sizes(sizes);
    int64_t is_accepted = 0;

    for (open_size *size = sizes->at; size < sizes->at + sizes->count; size++) {
        bool is_found = dx_is_valid(size->formula);

        if (!is_found)
            dx_nearest_size(scope, size->symbol, size->rule, wanted, DX_UP, &size->value,
                            &is_found);
        if (!is_found)
            dx_nearest_size(scope, size->symbol, size->rule, wanted, DX_DOWN, &size->value,
                            &is_found);
    }
    dx_scope_free(scope);
    evaluate_at_sizes(sizes, &sizes->accepted, 1, &is_accepted);
    return dx_take_error(sizes->plan->cx, NULL) == DX_OK && is_accepted;
}

bool choose_sizes(open_sizes *sizes, int64_t least)
{
    for (int64_t wanted = least; wanted <= GREATEST_CHOICE; wanted *= 2)
        if (choose_near(sizes, wanted))
            return true;
    return false;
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
