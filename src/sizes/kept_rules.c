/* The rules as a host gets them, which the scope keeps until it changes. */
#include <dimexpr/sizes.h>

#include "expr/print.h"
#include "policy/signature.h"
#include "sizes/size_rules.h"

static dx_size_rule public_rule(dx_context *cx, const dx_rule *rule)
{
    dx_interval range = rule->range;

    return (dx_size_rule){
        .size = dx_wrap(cx, rule->size),
        .condition = dx_wrap(cx, rule->condition),
        .origin = rule->origin.length > 0 ? rule->origin : dx_string(""),
        .range = {range.low, range.high, range.low != INT64_MIN, range.high != INT64_MAX},
        .period = rule->period,
        .uses_data = rule->uses_data};
}

/* A host asks for one size after another, so the scope keeps all the rules until it changes. */
static const dx_kept_rules *current_rules(dx_scope *scope, bool with_implied_bounds)
{
    dx_kept_rules *kept = &scope->kept_rules[with_implied_bounds];

    if (kept->are_found && kept->version == scope->version && kept->guards == scope->guards.count &&
        kept->outputs == scope->outputs.count)
        return kept;
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_rules found = dx_find_rules(scope, &arena, with_implied_bounds);

    kept->rules.count = 0;
    dx_map_clear(&kept->index_of);
    for (uint32_t i = 0; i < found.count; i++)
        if (DX_PUSH(&scope->arena, &kept->rules, public_rule(scope->cx, &found.items[i])) &&
            found.items[i].size)
            dx_map_set_index(&scope->arena, &kept->index_of, found.items[i].size, i);
    dx_arena_free(&arena);
    kept->version = scope->version;
    kept->guards = scope->guards.count;
    kept->outputs = scope->outputs.count;
    kept->are_found = !dx_failed(scope->cx);
    return kept->are_found ? kept : NULL;
}

size_t dx_size_rules(dx_scope *scope, dx_size_rule *rules, size_t capacity)
{
    const dx_kept_rules *kept = dx_scope_is_usable(scope) ? current_rules(scope, false) : NULL;

    for (size_t i = 0; kept && i < kept->rules.count && i < capacity; i++)
        rules[i] = kept->rules.items[i];
    return kept ? kept->rules.count : 0;
}

/* A misspelt name would have the rule `true`, and its caller would not pad. */
static bool is_met(dx_scope *scope, dx_expr size)
{
    dx_id node = dx_node_of(scope->cx, size);

    return dx_node_kind(scope->cx, node) != DX_KIND_SYMBOL || dx_find_record(scope, node) ||
           dx_fail(scope->cx, DX_ERROR_NAME, "the scope has no size `%s`",
                   dx_brief(scope->cx, node).text);
}

dx_status dx_size_rule_for(dx_scope *scope, dx_expr size, dx_size_rule *rule)
{
    *rule = (dx_size_rule){.origin = dx_string(""), .range = {INT64_MIN, INT64_MAX, false, false}};
    if (!dx_scope_is_usable(scope))
        return dx_scope_status(scope);

    dx_context *cx = scope->cx;
    dx_mark mark = dx_scope_begin(scope);
    dx_id variable = is_met(scope, size) ? dx_size_argument(scope, size, __func__) : 0;
    const dx_kept_rules *kept = variable ? current_rules(scope, true) : NULL;
    dx_rule any = {.condition = dx_make_boolean(cx, true),
                   .range = dx_search_for_size(scope, NULL, variable).domain,
                   .period = 1};
    if (kept && !dx_failed(cx)) {
        bool accepts_nothing =
            kept->rules.count == 1 &&
            dx_is_boolean(cx, dx_node_of(cx, kept->rules.items[0].condition), false);
        uint32_t index = accepts_nothing ? 0 : dx_map_get_index(&kept->index_of, variable);
        *rule = index != DX_NO_INDEX ? kept->rules.items[index] : public_rule(cx, &any);
        rule->size = dx_wrap(cx, variable);
    }
    return dx_scope_discard(scope, mark);
}
