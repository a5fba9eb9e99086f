/* Changing a scope through its undo log, and keeping its caches true as it changes. */
#include "expr/walk.h"
#include "scope/lower.h"

static dx_mark mark_of(const dx_scope *scope)
{
    return (dx_mark){.records = scope->records.count,
                     .inputs = scope->input_count,
                     .declared_inputs = scope->declared_input_count,
                     .solutions = scope->solutions.count,
                     .guards = scope->guards.count,
                     .float_limits = scope->float_limits.count,
                     .outputs = scope->outputs.count,
                     .places = scope->places.count,
                     .facts = scope->facts.count,
                     .links = scope->links.count,
                     .changes = scope->changes.count,
                     .entries = scope->entries.count,
                     .version = scope->version,
                     .excess_steps = scope->excess_steps,
                     .texts = scope->texts};
}

static bool can_roll_back(const dx_scope *scope)
{
    return scope->open_calls > 0 || scope->extensions.count > 0;
}

dx_mark dx_scope_begin(dx_scope *scope)
{
    if (!can_roll_back(scope))
        scope->changes.count = scope->entries.count = 0;
    scope->open_calls++;
    return mark_of(scope);
}

/* Only a node's first place counts. The first text is let off, since most scopes get no other. */
static void drop_repeated_places(dx_scope *scope, uint32_t first_new)
{
    dx_place *places = scope->places.items;
    uint32_t kept = scope->indexed_places;

    for (uint32_t i = kept; i < scope->places.count; i++) {
        uint32_t index = dx_map_get_index(&scope->place_of, places[i].node);
        bool is_repeated = index < kept && places[index].node == places[i].node;
        if (!is_repeated)
            dx_map_set_index(&scope->arena, &scope->place_of, places[i].node, kept);
        if (!is_repeated || i < first_new)
            places[kept++] = places[i];
    }
    scope->places.count = scope->indexed_places = kept;
}

dx_status dx_scope_end(dx_scope *scope, dx_mark mark)
{
    if (mark.places > 0 && scope->places.count > mark.places && scope->open_calls == 1)
        drop_repeated_places(scope, mark.places);
    if (dx_failed(scope->cx))
        dx_scope_rollback(scope, mark);
    scope->open_calls--;
    return dx_scope_status(scope);
}

dx_expr dx_scope_end_with(dx_scope *scope, dx_mark mark, dx_id result)
{
    return dx_wrap(scope->cx, dx_scope_end(scope, mark) == DX_OK ? result : 0);
}

dx_status dx_scope_discard(dx_scope *scope, dx_mark mark)
{
    dx_scope_rollback(scope, mark);
    return dx_scope_end(scope, mark);
}

static dx_record blank_record(dx_id node)
{
    return (dx_record){.node = node, .range = DX_ANY_SIZE};
}

static bool is_same_to_summaries(const dx_record *a, const dx_record *b)
{
    dx_interval of_a = dx_coarse_range(a->range), of_b = dx_coarse_range(b->range);

    return a->replacement == b->replacement && of_a.low == of_b.low && of_a.high == of_b.high;
}

/* Overwrites a record, and empties the caches that rest on what changes. */
static void revise_record(dx_scope *scope, dx_record *record, const dx_record *revised)
{
    if (record->binding != revised->binding || record->shape != revised->shape ||
        record->signature != revised->signature ||
        (scope->has_runs && record->least_rank != revised->least_rank)) {
        dx_forget_lowered(scope);
        scope->indexed_guards = 0;
    }
    if (record->has_example != revised->has_example && dx_map_get(&scope->examples, record->node)) {
        dx_map_clear(&scope->examples);
        scope->checked_guards = 0;
    }
    if (dx_map_get(&scope->is_in_summary, record->node) && !is_same_to_summaries(record, revised)) {
        dx_map_clear(&scope->is_in_summary);
        dx_map_clear(&scope->summary_of);
        scope->summaries.count = scope->data_bounds.count = 0;
    }
    *record = *revised;
}

static void restore_records(dx_scope *scope, dx_mark mark)
{
    while (scope->changes.count > mark.changes) {
        const dx_record *old = &scope->changes.items[--scope->changes.count];
        revise_record(scope, &scope->records.items[dx_map_get_index(&scope->record_of, old->node)],
                      old);
    }
    while (scope->records.count > mark.records) {
        dx_record *record = &scope->records.items[--scope->records.count];
        dx_record blank = blank_record(record->node);
        revise_record(scope, record, &blank);
    }
}

void dx_scope_rollback(dx_scope *scope, dx_mark mark)
{
    restore_records(scope, mark);
    while (scope->entries.count > mark.entries) {
        dx_entry entry = scope->entries.items[--scope->entries.count];
        dx_map *map = (dx_map *)(void *)((char *)scope + entry.map_offset);
        dx_map_set(&scope->arena, map, entry.key, entry.value);
    }
    scope->input_count = mark.inputs;
    scope->declared_input_count = mark.declared_inputs;
    scope->solutions.count = mark.solutions;
    scope->guards.count = mark.guards;
    scope->float_limits.count = mark.float_limits;
    scope->outputs.count = mark.outputs;
    scope->places.count = mark.places;
    scope->facts.count = mark.facts;
    scope->links.count = mark.links;
    scope->version = mark.version;
    scope->excess_steps = mark.excess_steps;
    if (scope->indexed_places > mark.places)
        scope->indexed_places = mark.places;
    if (scope->checked_guards > mark.guards)
        scope->checked_guards = mark.guards;
    if (scope->indexed_guards > mark.guards)
        scope->indexed_guards = mark.guards;
    if (scope->data_bounds.count > mark.records)
        scope->data_bounds.count = mark.records;
    for (size_t i = 0; i < DX_COUNT(scope->kept_rules); i++)
        if (scope->kept_rules[i].guards > mark.guards ||
            scope->kept_rules[i].outputs > mark.outputs)
            scope->kept_rules[i].are_found = false;
    dx_arena_rewind(&scope->texts, mark.texts);
}

bool dx_scope_set(dx_scope *scope, dx_map *map, dx_id key, uint32_t value)
{
    uint32_t *place = key ? dx_map_place(&scope->arena, map, key) : NULL;

    if (!place)
        return false;
    dx_entry entry = {(uint32_t)((char *)map - (char *)scope), key, *place};
    if (*place != value && can_roll_back(scope) && !DX_PUSH(&scope->arena, &scope->entries, entry))
        return false;
    *place = value;
    return true;
}

dx_record *dx_change_record(dx_scope *scope, dx_id node)
{
    uint32_t index = dx_map_get_index(&scope->record_of, node);

    dx_new_version(scope);
    if (index != DX_NO_INDEX) {
        dx_record *record = &scope->records.items[index];
        return !can_roll_back(scope) || DX_PUSH(&scope->arena, &scope->changes, *record) ? record
                                                                                         : NULL;
    }
    if (!DX_PUSH(&scope->arena, &scope->records, blank_record(node)))
        return NULL;
    if (dx_scope_set(scope, &scope->record_of, node, scope->records.count))
        return &scope->records.items[scope->records.count - 1];
    scope->records.count--;
    return NULL;
}

static dx_record record_or_blank(const dx_scope *scope, dx_id node)
{
    const dx_record *record = dx_find_record(scope, node);

    return record ? *record : blank_record(node);
}

static bool commit_record(dx_scope *scope, const dx_record *revised)
{
    dx_record *record = dx_change_record(scope, revised->node);

    if (record)
        revise_record(scope, record, revised);
    return record != NULL;
}

void dx_set_range(dx_scope *scope, dx_id variable, dx_interval range)
{
    dx_record record = record_or_blank(scope, variable);

    if (record.range.low == range.low && record.range.high == range.high)
        return;
    record.range = range;
    commit_record(scope, &record);
}

void dx_require_rank(dx_scope *scope, dx_id input, uint32_t least_rank)
{
    dx_record record = record_or_blank(scope, input);

    if (record.least_rank >= least_rank)
        return;
    record.least_rank = least_rank;
    commit_record(scope, &record);
}

void dx_set_replacement(dx_scope *scope, dx_id variable, dx_id replacement)
{
    dx_record record = record_or_blank(scope, variable);

    record.replacement = replacement;
    commit_record(scope, &record);
}

bool dx_set_new_example(dx_scope *scope, dx_id variable, int64_t example)
{
    dx_record record = record_or_blank(scope, variable);

    if (record.has_example)
        return false;
    record.example = example;
    record.has_example = true;
    return commit_record(scope, &record);
}

dx_status dx_push(dx_scope *scope)
{
    if (dx_scope_is_current(scope) && DX_PUSH(&scope->arena, &scope->extensions, mark_of(scope)))
        return DX_OK;
    return dx_scope_status(scope);
}

dx_status dx_push_question(dx_scope *scope)
{
    dx_status status = dx_push(scope);

    if (status == DX_OK)
        scope->extensions.items[scope->extensions.count - 1].is_question = true;
    return status;
}

/* Whether all that happened was to admit nodes which needed nothing of the scope. They may stay
 * admitted, so that a question on the next link of a chain does not walk the chain again. */
static bool has_gained_nothing(const dx_scope *scope, dx_mark mark)
{
    for (uint32_t i = mark.entries; i < scope->entries.count; i++)
        if (scope->entries.items[i].map_offset != offsetof(dx_scope, admitted) &&
            scope->entries.items[i].map_offset != offsetof(dx_scope, admitted_but_symbols))
            return false;
    return scope->version == mark.version && scope->guards.count == mark.guards &&
           scope->outputs.count == mark.outputs && scope->places.count == mark.places;
}

/* Whether the scope has the rank of each input and tensor in a node, so that it may read any axis.
 */
static bool knows_ranks_in(dx_scope *scope, dx_id root)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(scope->cx, &arena, &seen);
    bool knows = true;

    walk.only = DX_HAS_INPUT;
    for (dx_id id = dx_walk_from(&walk, root); id && knows; id = dx_walk_next(&walk)) {
        const dx_record *record = dx_find_record(scope, dx_mapped_shape(scope, id));
        knows = !dx_is_input_or_tensor(scope->cx, id) || (record && record->shape);
        dx_map_set(&arena, &seen, id, 1);
    }
    dx_arena_free(&arena);
    return knows;
}

/* Puts back the limits, up to `end`, that a rollback has just taken. */
static void restore_float_limits(dx_scope *scope, uint32_t end)
{
    for (uint32_t i = scope->float_limits.count; i < end; i++) {
        dx_place limit = scope->float_limits.items[i];
        if (knows_ranks_in(scope, limit.node) &&
            dx_scope_set(scope, &scope->is_float_limit, limit.node, true)) {
            scope->float_limits.items[scope->float_limits.count++] = limit;
            dx_new_version(scope);
        }
    }
}

dx_status dx_pop(dx_scope *scope)
{
    if (!dx_scope_is_current(scope))
        return dx_scope_status(scope);
    if (scope->extensions.count == 0) {
        dx_fail(scope->cx, DX_ERROR_ARGUMENT, "dx_pop has no dx_push to match");
        return dx_scope_status(scope);
    }
    dx_mark mark = scope->extensions.items[--scope->extensions.count];
    if (has_gained_nothing(scope, mark))
        return DX_OK;
    for (uint32_t i = mark.records; i < scope->records.count; i++)
        if (scope->records.items[i].is_data_size)
            dx_map_set(&scope->arena, &scope->is_popped, scope->records.items[i].node, true);
    uint32_t float_limits = scope->float_limits.count;
    dx_scope_rollback(scope, mark);
    if (mark.keeps_float_limits)
        restore_float_limits(scope, float_limits);
    return DX_OK;
}
