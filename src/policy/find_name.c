/* What a host may ask of a scope's names. */
#include "policy/signature.h"
#include "scope/lower_lists.h"

dx_id dx_meaning_of_name(const dx_scope *scope, dx_id symbol)
{
    dx_id input = dx_map_get(&scope->input_of, symbol);
    const dx_record *record = input ? dx_find_record(scope, input) : NULL;

    if (record && dx_make_symbol_if_named(scope->cx, record->name) == symbol)
        return input;
    if (record && record->run_name == symbol)
        return dx_run_of_signature(scope->cx, record);
    return dx_map_get(&scope->output_of, symbol);
}

dx_expr dx_find_name(dx_scope *scope, dx_text name, bool *is_signed)
{
    dx_id symbol = dx_scope_is_usable(scope) ? dx_make_symbol_if_named(scope->cx, name) : 0;
    const dx_record *record = symbol ? dx_find_record(scope, symbol) : NULL;

    if (is_signed)
        *is_signed = record && record->is_signed;
    if (!symbol)
        return (dx_expr){0};
    return dx_wrap(scope->cx, record ? symbol : dx_meaning_of_name(scope, symbol));
}

size_t dx_variable_count(const dx_scope *scope)
{
    return scope ? scope->records.count : 0;
}

dx_expr dx_get_variable(dx_scope *scope, size_t index)
{
    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    if (index < scope->records.count)
        return dx_wrap(scope->cx, scope->records.items[index].node);
    dx_fail(scope->cx, DX_ERROR_ARGUMENT, "there is no variable %zu: the scope has %" PRIu32, index,
            scope->records.count);
    return (dx_expr){0};
}

size_t dx_scope_input_count(const dx_scope *scope)
{
    return scope ? scope->input_count : 0;
}

dx_text dx_get_input_name(dx_scope *scope, size_t index)
{
    if (!dx_scope_is_usable(scope) || index >= scope->input_count)
        return dx_string("");
    const dx_record *record =
        dx_find_record(scope, dx_make_leaf(scope->cx, DX_KIND_INPUT, (int64_t)index));
    return record && record->name.length > 0 ? record->name : dx_string("");
}

dx_status dx_set_input_name(dx_scope *scope, size_t index, dx_text name)
{
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    dx_name_input(scope, dx_unwrap(scope->cx, dx_input(scope->cx, index)), name);
    return dx_scope_end(scope, mark);
}
