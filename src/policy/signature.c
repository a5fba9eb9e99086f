/* Declaring a scope's parameters, inputs and outputs. */
#include "policy/signature.h"

#include "expr/print.h"
#include "expr/walk.h"
#include "form/form.h"
#include "prover/facts.h"
#include "scope/lower.h"
#include "scope/lower_lists.h"
#include "scope/runs.h"

dx_expr dx_add_parameter(dx_scope *scope, dx_text name, bool is_signed)
{
    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    dx_context *cx = scope->cx;
    dx_id symbol = dx_make_symbol(cx, name);
    if (symbol && dx_find_record(scope, symbol))
        symbol = dx_fail(cx, DX_ERROR_NAME, "cannot declare `%.*s`: the name is already in use",
                         DX_SHOW(name));
    dx_mark mark = dx_scope_begin(scope);
    dx_record *record = dx_scope_set(scope, &scope->is_popped, symbol, false)
                            ? dx_change_record(scope, symbol)
                            : NULL;
    if (record && is_signed) {
        record->is_signed = true;
        dx_set_range(scope, symbol, DX_ANY_INTEGER);
    }
    return dx_scope_end_with(scope, mark, symbol);
}

/* The symbol in `size` that the scope has not met, or 0. A second one is an error. */
static dx_id find_new_symbol(dx_scope *scope, dx_arena *arena, dx_id size)
{
    dx_context *cx = scope->cx;
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(cx, arena, &seen);
    dx_id found = 0;

    if (dx_map_get(&scope->admitted, size))
        return 0;
    for (dx_id id = dx_walk_from(&walk, size); id; id = dx_walk_next(&walk)) {
        dx_map_set(arena, &seen, id, 1);
        if (dx_node_kind(cx, id) != DX_KIND_SYMBOL || dx_find_record(scope, id))
            continue;
        if (found)
            return dx_fail(cx, DX_ERROR_NAME,
                           "an axis may introduce one new name, but `%s` has both `%s` and `%s`",
                           dx_brief(cx, size).text, dx_brief(cx, found).text,
                           dx_brief(cx, id).text);
        found = id;
    }
    return found;
}

/* The `c` for which `size == c * symbol + known` whatever the scope assumes, or 0. */
static int64_t factor_of_symbol(dx_scope *scope, dx_id size, dx_id symbol, dx_id known)
{
    dx_workspace workspace;
    int64_t factor = 0;

    dx_workspace_begin(&workspace, scope, DX_ASSUME_NOTHING);
    const dx_polynomial *part =
        dx_normal_polynomial(&workspace, dx_make_binary(scope->cx, DX_KIND_SUB, size, known));
    if (part && part->constant == 0 && part->count == 1 && part->terms[0].atom->node == symbol)
        factor = part->terms[0].coefficient;
    dx_workspace_close(&workspace);
    return factor;
}

static void solve_axis(dx_scope *scope, dx_arena *arena, dx_solution solution, dx_id size)
{
    dx_context *cx = scope->cx;
    dx_map replaced = {0};

    dx_map_set(arena, &replaced, solution.symbol, dx_make_constant(cx, 0));
    solution.known = dx_replace(cx, arena, &replaced, size);
    solution.factor = size == solution.symbol
                          ? 1
                          : factor_of_symbol(scope, size, solution.symbol, solution.known);
    if (solution.factor == 0) {
        dx_brief_text name = dx_brief(cx, solution.symbol);
        dx_fail(cx, DX_ERROR_NAME,
                "cannot solve `%s` for the new name `%s`: write it as c*%s + known, with a "
                "constant c",
                dx_brief(cx, size).text, name.text, name.text);
        return;
    }
    dx_record *record = dx_change_record(scope, solution.symbol);
    if (record && DX_PUSH(&scope->arena, &scope->solutions, solution))
        record->is_solved = true;
}

/* The lowered size of one axis of a signature. */
static dx_id declare_axis(dx_scope *scope, dx_arena *arena, dx_id input, int32_t axis,
                          dx_id written)
{
    dx_context *cx = scope->cx;

    if (dx_node_kind(cx, written) == DX_KIND_HOLE)
        return dx_make_dim(cx, input, axis);
    dx_solution solution = {.symbol = find_new_symbol(scope, arena, written),
                            .input = (uint32_t)dx_node_value(cx, input),
                            .axis = axis};
    dx_scope_set(scope, &scope->is_popped, solution.symbol, false);
    dx_id size = dx_admit(scope, written) ? dx_lower_node(scope, written) : 0;
    if (size && solution.symbol)
        solve_axis(scope, arena, solution, size);
    if (!dx_failed(cx) && !dx_learn_size(scope, size))
        dx_fail(cx, DX_ERROR_SHAPE, "axis %" PRId32 " cannot have the size `%s`: it is negative",
                axis, dx_brief(cx, written).text);
    return size;
}

/* The items of a signature, with each list whose length is known spread out. The input's own run
 * is the input itself. */
static bool read_signature(dx_scope *scope, dx_id input, dx_id signature, dx_items *items)
{
    dx_context *cx = scope->cx;
    dx_items written;
    bool is_read = dx_read_items(cx, signature, &written);

    *items = (dx_items){0};
    for (uint32_t i = 0; is_read && i < written.count; i++) {
        dx_id item = written.at[i];

        if (dx_has_list_type(cx, item) && item != input)
            item = dx_lower_node(scope, dx_admit_shape(scope, item));
        if (dx_has_list_type(cx, item) && written.at[i] != input &&
            dx_highest_input(cx, dx_wrap(cx, item)) >= dx_node_value(cx, input) &&
            !dx_is_list_node(cx, item))
            return dx_fail(cx, DX_ERROR_RANK,
                           "`%s` cannot be a signature: its rank is not known, and it reads an "
                           "input that is not declared before it",
                           dx_brief(cx, written.at[i]).text);
        is_read = dx_add_items(cx, items, item);
    }
    items->are_strides = false;
    return is_read;
}

/* The sizes are lowered, and one of the items is a run. */
static void set_signature(dx_scope *scope, dx_id input, const dx_items *items)
{
    dx_context *cx = scope->cx;
    dx_id signature = dx_make_from_items(cx, items);

    if (!dx_admit(scope, input) || signature == input)
        return;
    if (dx_find_record(scope, input)->shape)
        dx_fail(cx, DX_ERROR_CONTRADICTION, "%s cannot be declared with any rank: it is bound",
                dx_brief(cx, input).text);
    dx_require_rank(scope, input, items->count - 1);
    dx_record *record = dx_failed(cx) ? NULL : dx_change_record(scope, input);
    if (record) {
        record->signature = signature;
        dx_note_definition(scope, input);
    }
}

static void declare_axes(dx_scope *scope, dx_id input, dx_id signature)
{
    dx_context *cx = scope->cx;
    dx_items items;

    if (!read_signature(scope, input, signature, &items))
        return;
    uint32_t head = dx_count_leading_elements(cx, &items);
    uint32_t tail = dx_count_trailing_elements(cx, &items);
    if (head < items.count && head + 1 + tail < items.count) {
        dx_fail(cx, DX_ERROR_RANK,
                "a signature may hold one run of unknown axes, but `%s` has more",
                dx_brief(cx, signature).text);
        return;
    }
    dx_arena arena = dx_arena_on(&cx->memory);
    for (uint32_t i = 0; i < items.count && !dx_failed(cx); i++) {
        if (i != head)
            items.at[i] =
                declare_axis(scope, &arena, input, dx_axis_of_item(cx, &items, i), items.at[i]);
        else if (items.at[i] == input)
            items.at[i] = dx_make_middle(cx, input, head, tail);
    }
    dx_arena_free(&arena);
    if (!dx_failed(cx) && head == items.count)
        dx_set_shape(scope, input, items.at, items.count);
    else if (!dx_failed(cx))
        set_signature(scope, input, &items);
}

/* Claims a name among those of the inputs or of the outputs, and returns a lasting copy. */
static dx_text claim_name(dx_scope *scope, dx_map *names, dx_text name, dx_id node,
                          const char *role)
{
    dx_id symbol = dx_make_symbol_if_named(scope->cx, name);

    if (!symbol)
        return dx_string("");
    if (dx_map_get(names, symbol))
        dx_fail(scope->cx, DX_ERROR_NAME, "there is already an %s named `%.*s`", role,
                DX_SHOW(name));
    dx_scope_set(scope, names, symbol, node);
    return dx_node_name(scope->cx, symbol);
}

void dx_name_input(dx_scope *scope, dx_id input, dx_text name)
{
    dx_record *record = dx_admit(scope, input) ? dx_change_record(scope, input) : NULL;

    if (!record || (record->name.length > 0 && dx_is_same_text(record->name, name)))
        return;
    if (record->name.length > 0)
        dx_fail(scope->cx, DX_ERROR_NAME, "cannot declare %s: a query has named it `%.*s`",
                dx_brief(scope->cx, input).text, DX_SHOW(record->name));
    record->name = claim_name(scope, &scope->input_of, name, input, "input");
}

dx_id dx_name_run(dx_scope *scope, dx_id input, dx_id symbol)
{
    dx_record *record = dx_failed(scope->cx) ? NULL : dx_change_record(scope, input);

    if (!record)
        return 0;
    record->run_name = symbol;
    dx_id run = dx_run_of_signature(scope->cx, record);
    dx_scope_set(scope, &scope->input_of, symbol, input);
    return run;
}

/* dx_parse takes the `lead` of `[*lead, 4]` for the name of the next input. In that input's
 * signature it is the name of the run. So is the `r` of `[*r]`, if the input gets another. */
static dx_id take_name_of_run(dx_scope *scope, dx_id input, dx_text name, dx_id signature)
{
    const dx_record *known = dx_find_record(scope, input);
    dx_items items;

    if (!known || known->name.length == 0 ||
        (signature == input && (name.length == 0 || dx_is_same_text(name, known->name))) ||
        !dx_read_items(scope->cx, signature, &items) || dx_sole_input(scope->cx, &items) != input)
        return 0;
    dx_id symbol = dx_make_symbol(scope->cx, known->name);
    dx_record *record = dx_change_record(scope, input);
    if (record)
        record->name = dx_string("");
    return symbol;
}

dx_expr dx_add_input(dx_scope *scope, dx_text name, dx_expr signature)
{
    dx_id sizes = dx_scope_argument(scope, signature, DX_TYPE_LIST, "dx_add_input");

    if (!sizes)
        return (dx_expr){0};
    dx_context *cx = scope->cx;
    dx_mark mark = dx_scope_begin(scope);
    dx_id input = dx_unwrap(cx, dx_input(cx, scope->declared_input_count++));
    dx_id run_name = take_name_of_run(scope, input, name, sizes);
    if (sizes != input && !dx_failed(cx))
        declare_axes(scope, input, sizes);
    if (run_name)
        dx_name_run(scope, input, run_name);
    dx_name_input(scope, input, name);
    return dx_scope_end_with(scope, mark, input);
}

dx_status dx_add_output(dx_scope *scope, dx_text name, dx_expr e)
{
    dx_id value = dx_scope_argument(scope, e, DX_TYPE_INVALID, "dx_add_output");

    if (!value)
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    if (dx_node_has(scope->cx, value, DX_HAS_HOLE))
        dx_fail(scope->cx, DX_ERROR_TYPE, "`%s` cannot be an output: it has a hole",
                dx_brief(scope->cx, value).text);
    dx_output output = {claim_name(scope, &scope->output_of, name, value, "output"), value,
                        scope->span};
    if (dx_admit(scope, value))
        (void)DX_PUSH(&scope->arena, &scope->outputs, output);
    return dx_scope_end(scope, mark);
}

size_t dx_scope_output_count(const dx_scope *scope)
{
    return scope ? scope->outputs.count : 0;
}

dx_expr dx_get_output(dx_scope *scope, size_t index, dx_text *name)
{
    if (name)
        *name = dx_string("");
    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    if (index >= scope->outputs.count) {
        dx_fail(scope->cx, DX_ERROR_ARGUMENT, "there is no output %zu: the scope has %" PRIu32,
                index, scope->outputs.count);
        return (dx_expr){0};
    }
    if (name)
        *name = scope->outputs.items[index].name;
    return dx_wrap(scope->cx, scope->outputs.items[index].value);
}

dx_id dx_size_argument(dx_scope *scope, dx_expr size, const char *caller)
{
    dx_context *cx = scope->cx;
    dx_id written = dx_scope_argument(scope, size, DX_TYPE_INTEGER, caller);
    dx_id variable = dx_admit(scope, written) ? dx_lower_node(scope, written) : 0;

    if (variable && !dx_is_variable(cx, variable))
        return dx_fail(cx, DX_ERROR_ARGUMENT, "%s needs one size that can vary, but was given `%s`",
                       dx_call_name(caller), dx_brief(cx, variable).text);
    return variable;
}
