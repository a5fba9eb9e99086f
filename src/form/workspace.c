/* Opening a workspace on the facts that are near a question. */
#include "form/normalize.h"

/* A search outward from the question: its variables, their facts, those facts' variables. */
typedef struct fact_search {
    dx_workspace *workspace;
    dx_map seen, is_chosen;
    dx_ids pending, variables;
    uint32_t chosen[DX_MOST_FACTS], count, most;
} fact_search;

static void find_variables(fact_search *search, dx_id root)
{
    dx_context *cx = search->workspace->cx;
    dx_arena *arena = &search->workspace->arena;

    if (!root || !DX_PUSH(arena, &search->pending, root))
        return;
    while (search->pending.count > 0 && !dx_failed(cx)) {
        dx_id node = search->pending.items[--search->pending.count];
        if (!dx_node_has(cx, node, DX_HAS_VARIABLE) || dx_map_get(&search->seen, node))
            continue;
        dx_map_set(arena, &search->seen, node, 1);
        dx_id substitute = dx_substitute_of(search->workspace->scope, node);
        if (substitute)
            (void)DX_PUSH(arena, &search->pending, substitute);
        else if (dx_is_variable(cx, node))
            (void)DX_PUSH(arena, &search->variables, node);
        else
            for (uint32_t i = dx_node_count(cx, node); i-- > 0;)
                (void)DX_PUSH(arena, &search->pending, dx_node_operand(cx, node, i));
    }
}

/* Keeps `chosen` in the order that the facts arrived. */
static void choose_fact(fact_search *search, uint32_t fact)
{
    uint32_t place = search->count++;

    for (; place > 0 && search->chosen[place - 1] > fact; place--)
        search->chosen[place] = search->chosen[place - 1];
    search->chosen[place] = fact;
    dx_map_set(&search->workspace->arena, &search->is_chosen, fact + 1, 1);
    find_variables(search, search->workspace->scope->facts.items[fact]);
}

static void choose_facts(fact_search *search)
{
    const dx_scope *scope = search->workspace->scope;

    for (uint32_t i = 0; i < search->variables.count; i++) {
        const dx_record *record = dx_find_record(scope, search->variables.items[i]);
        uint32_t position = record ? record->last_link : 0;
        for (uint32_t taken = 0; position && taken < DX_MOST_FACTS_OF_A_VARIABLE; taken++) {
            dx_link link = scope->links.items[position - 1];
            if (search->count == search->most)
                return;
            if (!dx_map_get(&search->is_chosen, link.fact + 1))
                choose_fact(search, link.fact);
            position = link.previous;
        }
    }
}

static void assume_facts(dx_workspace *workspace, const dx_id *nodes, size_t count, uint32_t most)
{
    fact_search search = {.workspace = workspace, .most = most};

    for (size_t i = 0; i < count; i++)
        find_variables(&search, nodes[i]);
    choose_facts(&search);
    workspace->is_opening = true;
    for (uint32_t i = 0; i < search.count; i++) {
        uint32_t equalities = workspace->equalities.count;
        dx_suppose(workspace,
                   dx_normal_condition(workspace, workspace->scope->facts.items[search.chosen[i]]));
        /* What was read before an equality is still right, but is no longer in normal form. */
        if (workspace->equalities.count > equalities || i + 1 == search.count)
            workspace->form_of_node = (dx_map){0};
    }
    workspace->is_opening = false;
    workspace->epoch++;
    dx_renew_allowance(workspace);
}

void dx_workspace_open_nearest(dx_workspace *workspace, dx_scope *scope, const dx_id *nodes,
                               size_t count, uint32_t most_facts)
{
    *workspace = (dx_workspace){
        .scope = scope, .cx = scope->cx, .arena = dx_arena_on(&scope->cx->memory), .epoch = 1};
    dx_renew_allowance(workspace);
    if (scope->facts.count > 0)
        assume_facts(workspace, nodes, count, most_facts);
}

void dx_workspace_open(dx_workspace *workspace, dx_scope *scope, const dx_id *nodes, size_t count)
{
    dx_workspace_open_nearest(workspace, scope, nodes, count, DX_MOST_FACTS);
}

void dx_workspace_open_bare(dx_workspace *workspace, dx_scope *scope)
{
    dx_workspace_open(workspace, scope, NULL, 0);
    workspace->is_bare = true;
}

void dx_workspace_close(dx_workspace *workspace)
{
    dx_keep_summaries(workspace);
    dx_arena_free(&workspace->arena);
}
