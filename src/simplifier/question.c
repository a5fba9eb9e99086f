#include "simplifier/question.h"

#include "expr/walk.h"
#include "form/normalize.h"
#include "simplifier/summary.h"

/* A number's value, modulo 2**64, with a hash for each variable; and with 0 for each. An operator
 * that is not +, - or * gives a hash too. So the spellings of one polynomial agree. */
typedef struct fingerprint {
    uint64_t value, constant;
} fingerprint;

/* Past `*allowance` operators, a node counts as a variable. That bounds the recursion. */
static fingerprint fingerprint_of(const dx_scope *scope, dx_id node, uint32_t *allowance)
{
    const dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, node);
    const dx_record *record = dx_is_variable(cx, node) ? dx_find_record(scope, node) : NULL;
    dx_id replacement = record ? record->replacement : 0;

    if (kind == DX_KIND_CONSTANT)
        return (fingerprint){(uint64_t)dx_node_value(cx, node), (uint64_t)dx_node_value(cx, node)};
    if (*allowance == 0 ||
        (!replacement && (dx_is_variable(cx, node) || dx_node_count(cx, node) != 2)))
        return (fingerprint){cx->nodes[node].hash, 0};
    --*allowance;
    if (replacement)
        return fingerprint_of(scope, replacement, allowance);

    fingerprint a = fingerprint_of(scope, dx_node_operand(cx, node, 0), allowance);
    fingerprint b = fingerprint_of(scope, dx_node_operand(cx, node, 1), allowance);
    if (kind == DX_KIND_ADD)
        return (fingerprint){a.value + b.value, a.constant + b.constant};
    if (kind == DX_KIND_SUB)
        return (fingerprint){a.value - b.value, a.constant - b.constant};
    if (kind == DX_KIND_MUL)
        return (fingerprint){a.value * b.value, a.constant * b.constant};
    return (fingerprint){dx_mix(dx_mix(kind, a.value), b.value), 0};
}

static bool compares_operands(const dx_context *cx, dx_id node)
{
    dx_kind kind = dx_node_kind(cx, node);

    return dx_is_comparison_kind(kind) || kind == DX_KIND_MIN || kind == DX_KIND_MAX;
}

/* Keys in `scope->fact_of_key`, for comparing a number with 0, or a node's operands. The latest
 * lower bound on the same terms is the tightest, but each value that they equal or avoid is a fact
 * of its own. */
typedef struct fact_keys {
    uint32_t lower_bound, upper_bound, value;
} fact_keys;

static fact_keys keys_of(const dx_scope *scope, dx_id node)
{
    const dx_context *cx = scope->cx;
    bool has_sides = compares_operands(cx, node);
    uint32_t allowance = DX_MOST_FINGERPRINTED;
    fingerprint difference =
        fingerprint_of(scope, has_sides ? dx_node_operand(cx, node, 0) : node, &allowance);

    if (has_sides) {
        fingerprint right = fingerprint_of(scope, dx_node_operand(cx, node, 1), &allowance);
        difference =
            (fingerprint){difference.value - right.value, difference.constant - right.constant};
    }
    uint64_t terms = difference.value - difference.constant;
    uint64_t value = difference.value < -difference.value ? difference.value : -difference.value;

    return (fact_keys){dx_hash_key(dx_mix(0, terms)), dx_hash_key(dx_mix(0, -terms)),
                       dx_hash_key(dx_mix(1, value))};
}

static void index_latest_fact(dx_scope *scope, dx_id comparison)
{
    dx_kind kind = dx_node_kind(scope->cx, comparison);

    if (!dx_is_comparison_kind(kind))
        return;
    fact_keys keys = keys_of(scope, comparison);
    uint32_t key = kind == DX_KIND_NE                         ? keys.value
                   : kind == DX_KIND_LT || kind == DX_KIND_LE ? keys.upper_bound
                                                              : keys.lower_bound;
    dx_scope_set(scope, &scope->fact_of_key, key, scope->facts.count);
}

/* A search outward from the question: its variables, their facts, those facts' variables. */
typedef struct fact_search {
    dx_workspace *workspace;
    dx_map seen, is_chosen;
    dx_ids pending, variables;
    dx_ids subjects; /* of which a fact may speak: conditions, extrema, and a question that is a
                        number */
    uint32_t chosen[DX_MOST_FACTS], count, most;
    uint32_t size_left; /* in operations of facts, or UINT32_MAX for any */
    bool is_polynomial; /* all that was met is +, - and * */
} fact_search;

static bool is_polynomial_step(const dx_context *cx, dx_id node)
{
    dx_kind kind = dx_node_kind(cx, node);

    return kind == DX_KIND_ADD || kind == DX_KIND_SUB || kind == DX_KIND_MUL ||
           kind == DX_KIND_NEG || dx_is_variable(cx, node) || dx_is_list_kind(kind) ||
           kind == DX_KIND_CONSTANT;
}

static bool has_polynomial_operands(const dx_context *cx, dx_id node)
{
    DX_ASSERT(dx_is_small_tree(cx, node, DX_SMALL_CONDITION));
    for (uint32_t i = 0; i < dx_node_count(cx, node) && !dx_is_variable(cx, node); i++) {
        dx_id operand = dx_node_operand(cx, node, i);
        if (!is_polynomial_step(cx, operand) || !has_polynomial_operands(cx, operand))
            return false;
    }
    return true;
}

static inline void visit_later(fact_search *search, dx_id node)
{
    if (dx_node_has(search->workspace->cx, node, DX_HAS_VARIABLE))
        (void)DX_PUSH(&search->workspace->arena, &search->pending, node);
}

static void find_variables(fact_search *search, dx_id root, bool stops_at_told)
{
    const dx_scope *scope = search->workspace->scope;
    dx_context *cx = scope->cx;
    dx_arena *arena = &search->workspace->arena;

    visit_later(search, root);
    while (search->pending.count > 0 && !dx_failed(cx)) {
        dx_id node = search->pending.items[--search->pending.count];
        uint32_t *is_seen = dx_map_place(arena, &search->seen, node);
        if (!is_seen || *is_seen)
            continue;
        *is_seen = true;
        if ((node == root || dx_node_type(cx, node) == DX_TYPE_CONDITION ||
             compares_operands(cx, node)) &&
            DX_PUSH(arena, &search->subjects, node) && stops_at_told &&
            dx_map_get(&scope->told, node))
            continue;
        search->is_polynomial = search->is_polynomial && is_polynomial_step(cx, node);
        dx_id substitute = dx_substitute_of(search->workspace, node);
        if (substitute)
            visit_later(search, substitute);
        else if (dx_is_variable(cx, node))
            (void)DX_PUSH(arena, &search->variables, node);
        else
            for (uint32_t i = dx_node_count(cx, node); i-- > 0;)
                visit_later(search, dx_node_operand(cx, node, i));
    }
}

void dx_store_fact(dx_workspace *workspace, dx_id fact, dx_id written)
{
    dx_scope *scope = workspace->scope;
    fact_search search = {.workspace = workspace};

    if (!fact || !DX_PUSH(&scope->arena, &scope->facts, fact))
        return;
    find_variables(&search, fact, false);
    for (uint32_t i = 0; i < search.variables.count; i++) {
        dx_record *record = dx_change_record(scope, search.variables.items[i]);
        if (!record || !DX_PUSH(&scope->arena, &scope->links,
                                (dx_link){scope->facts.count - 1, record->last_link}))
            return;
        record->last_link = scope->links.count;
        record->link_count++;
    }
    index_latest_fact(scope, fact);
    if (written != fact)
        index_latest_fact(scope, written);
}

static bool is_chosen_fact(const fact_search *search, uint32_t index)
{
    return dx_map_get(&search->is_chosen, dx_key_of_index(index));
}

/* Takes a fact's index, or DX_NO_INDEX. Keeps `chosen` in the order that the facts arrived. */
static void choose_fact(fact_search *search, uint32_t index)
{
    dx_workspace *workspace = search->workspace;
    uint32_t place = search->count;

    if (index == DX_NO_INDEX || search->count == search->most || is_chosen_fact(search, index))
        return;
    for (search->count++; place > 0 && search->chosen[place - 1] > index; place--)
        search->chosen[place] = search->chosen[place - 1];
    search->chosen[place] = index;
    dx_map_set(&workspace->arena, &search->is_chosen, dx_key_of_index(index), true);
    dx_summarize_below(workspace, workspace->scope->facts.items[index]);
    find_variables(search, workspace->scope->facts.items[index], false);
}

/* The facts that speak of the question's own subjects, with room left for the others. */
static void choose_matching_facts(fact_search *search)
{
    const dx_scope *scope = search->workspace->scope;

    for (uint32_t i = 0, count = search->subjects.count;
         i < count && search->count < search->most / 2; i++) {
        fact_keys keys = keys_of(scope, search->subjects.items[i]);
        choose_fact(search, dx_map_get_index(&scope->fact_of_key, keys.value));
        choose_fact(search, dx_map_get_index(&scope->fact_of_key, keys.lower_bound));
        choose_fact(search, dx_map_get_index(&scope->fact_of_key, keys.upper_bound));
    }
}

/* A small equality rewrites every form, as `h % 32 == 0` does, so it comes before nearer facts. It
 * can change a polynomial only if it is one. */
static void choose_equalities(fact_search *search, bool wants_polynomials)
{
    const dx_scope *scope = search->workspace->scope;

    for (uint32_t i = 0, count = search->variables.count; i < count; i++) {
        const dx_record *record = dx_find_record(scope, search->variables.items[i]);
        uint32_t position = record ? record->last_link : 0;
        for (uint32_t taken = 0;
             position && taken < DX_MOST_FACTS_SCANNED && search->count < search->most / 2;
             taken++) {
            dx_link link = scope->links.items[position - 1];
            dx_id fact = scope->facts.items[link.fact];
            if (dx_node_kind(scope->cx, fact) == DX_KIND_EQ &&
                dx_is_small_tree(scope->cx, fact, DX_SMALL_CONDITION) &&
                (!wants_polynomials || has_polynomial_operands(scope->cx, fact)))
                choose_fact(search, link.fact);
            position = link.previous;
        }
    }
}

/* Whether there is room for a fact, which then takes it. */
static bool takes_room(fact_search *search, uint32_t index)
{
    const dx_scope *scope = search->workspace->scope;

    if (search->size_left == UINT32_MAX || is_chosen_fact(search, index))
        return true;
    uint32_t size =
        dx_tree_size(scope->cx, scope->facts.items[index],
                     (uint32_t)dx_lesser(search->size_left, DX_LARGEST_SIMPLIFIED_LINK));
    if (size > search->size_left)
        return false;
    search->size_left -= size;
    return true;
}

static void choose_nearest_facts(fact_search *search)
{
    const dx_scope *scope = search->workspace->scope;

    for (uint32_t i = 0; i < search->variables.count && search->count < search->most; i++) {
        const dx_record *record = dx_find_record(scope, search->variables.items[i]);
        uint32_t position = record ? record->last_link : 0;
        for (uint32_t taken = 0; position && taken < DX_MOST_FACTS_OF_A_VARIABLE; taken++) {
            dx_link link = scope->links.items[position - 1];
            if (takes_room(search, link.fact))
                choose_fact(search, link.fact);
            position = link.previous;
        }
    }
}

static void choose_facts(fact_search *search, dx_question_options options)
{
    const dx_scope *scope = search->workspace->scope;
    bool scales_with_question = options.is_simplifying && scope->facts.count > DX_FEW_FACTS;
    bool is_throttled = options.most_facts < DX_MOST_FACTS && dx_is_throttled(scope);
    bool wants_polynomials = scales_with_question && search->is_polynomial;

    search->size_left = scales_with_question ? DX_FACT_SIZE_FOR_A_NODE * search->seen.count
                        : is_throttled       ? DX_SMALL_CONDITION * options.most_facts
                                             : UINT32_MAX;
    if (scales_with_question || scope->facts.count > options.most_facts ||
        scope->facts.count > DX_MOST_FACTS_OF_A_VARIABLE) {
        if (!wants_polynomials)
            choose_matching_facts(search);
        choose_equalities(search, wants_polynomials);
    }
    if (!wants_polynomials)
        choose_nearest_facts(search);
}

static void assume_chosen_facts(const fact_search *search)
{
    dx_workspace *workspace = search->workspace;

    workspace->is_opening = true;
    for (uint32_t i = 0; i < search->count; i++) {
        uint32_t equalities = workspace->equalities.count;
        dx_id fact = workspace->scope->facts.items[search->chosen[i]];
        dx_suppose(workspace, dx_normal_condition(workspace, fact));
        /* What was read before an equality is still right, but is no longer in normal form. */
        if (workspace->equalities.count > equalities || i + 1 == search->count)
            workspace->form_of_node = (dx_map){0};
    }
    dx_finish_opening(workspace);
    dx_renew_allowance(workspace);
}

static void assume_facts(dx_workspace *workspace, const dx_id *nodes, size_t count,
                         dx_question_options options)
{
    const dx_scope *scope = workspace->scope;
    fact_search search = {
        .workspace = workspace, .most = options.most_facts, .is_polynomial = true};

    for (size_t i = 0; i < count; i++)
        find_variables(&search, nodes[i], !options.reads_guards);
    uint32_t own_subjects = options.reads_guards ? 0 : search.subjects.count;
    choose_facts(&search, options);
    assume_chosen_facts(&search);

    /* This comes last, or the facts would come to `true` too. */
    for (uint32_t i = 0; i < own_subjects; i++) {
        uint32_t truth = dx_map_get(&scope->told, search.subjects.items[i]);
        if (truth != DX_UNKNOWN)
            dx_map_set(&workspace->arena, &workspace->summaries, search.subjects.items[i],
                       dx_make_boolean(workspace->cx, truth == DX_TRUE));
    }
}

void dx_open_question(dx_workspace *workspace, dx_scope *scope, const dx_id *nodes, size_t count,
                      dx_question_options options)
{
    dx_workspace_begin(workspace, scope, DX_ASSUME_RANGES);
    for (size_t i = 0; i < count; i++)
        if (options.is_whole)
            dx_hold_whole(workspace, nodes[i]);
        else
            dx_summarize_below(workspace, nodes[i]);
    if (scope->facts.count > 0 && options.most_facts > 0)
        assume_facts(workspace, nodes, count, options);
}
