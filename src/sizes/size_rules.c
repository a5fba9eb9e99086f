/*
 * The conditions on each size alone are solved together. The others are then pruned and simplified
 * under those solutions and each other, which may leave more that are on one size, and so on.
 */
#include "sizes/size_rules.h"

#include "expr/fold.h"
#include "expr/walk.h"
#include "form/tuning.h"
#include "policy/before_data.h"
#include "policy/effort.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"
#include "sizes/alternatives.h"

/* A lowered condition that the program needs, and where it came from. */
typedef struct demand {
    dx_id condition;
    dx_text origin;
} demand;

typedef DX_VECTOR(demand) demands;

typedef struct size_account {
    dx_id variable;
    demands own; /* all that were ever on it alone */
    dx_solved_size solved;
    bool has_news;
} size_account;

typedef struct rule_finder {
    dx_scope *scope;
    dx_context *cx;
    dx_arena *arena;
    dx_map variables;  /* the memo of dx_only_variable */
    dx_map is_known;   /* the conditions that are in an account */
    dx_map account_of; /* a variable's index in `accounts` */
    DX_VECTOR(size_account) accounts;
    demands relations;
} rule_finder;

static size_account *account_for(rule_finder *finder, dx_id variable)
{
    if (dx_map_get_index(&finder->account_of, variable) == DX_NO_INDEX &&
        DX_PUSH(finder->arena, &finder->accounts, (size_account){.variable = variable}))
        dx_map_set_index(finder->arena, &finder->account_of, variable, finder->accounts.count - 1);
    return dx_failed(finder->cx)
               ? NULL
               : &finder->accounts.items[dx_map_get_index(&finder->account_of, variable)];
}

/* min(a, b) >= c  is  a >= c and b >= c,    and so for `max` and `<=`. Says whether it added those
 * parts, which may each be on one size. */
static bool split_extremum(rule_finder *finder, dx_id condition, dx_ids *parts)
{
    dx_context *cx = finder->cx;
    dx_kind kind = dx_node_kind(cx, condition);
    bool is_lower_bound = kind == DX_KIND_GE || kind == DX_KIND_GT;

    if (!is_lower_bound && kind != DX_KIND_LE && kind != DX_KIND_LT)
        return false;
    dx_id extremum = dx_node_operand(cx, condition, 0), bound = dx_node_operand(cx, condition, 1);
    if (dx_node_kind(cx, extremum) != (is_lower_bound ? DX_KIND_MIN : DX_KIND_MAX) ||
        !dx_is_constant_node(cx, bound) || !dx_is_small_tree(cx, extremum, DX_SMALL_CONDITION) ||
        dx_only_variable(cx, finder->arena, &finder->variables, condition))
        return false;
    for (uint32_t i = 0; i < 2; i++)
        (void)DX_PUSH(finder->arena, parts,
                      dx_make_binary(cx, kind, dx_node_operand(cx, extremum, i), bound));
    return true;
}

static void add_demand(rule_finder *finder, dx_id condition, dx_text origin)
{
    dx_ids parts = {0};

    dx_split_junction(finder->cx, finder->arena, DX_KIND_AND, condition, &parts);
    for (uint32_t i = 0; i < parts.count; i++) {
        demand part = {parts.items[i], origin};
        if (split_extremum(finder, part.condition, &parts))
            continue;
        dx_id variable =
            dx_only_variable(finder->cx, finder->arena, &finder->variables, part.condition);
        size_account *account = variable ? account_for(finder, variable) : NULL;
        if (!variable && !dx_is_boolean(finder->cx, part.condition, true))
            (void)DX_PUSH(finder->arena, &finder->relations, part);
        if (account && !dx_map_get(&finder->is_known, part.condition) &&
            dx_map_set(finder->arena, &finder->is_known, part.condition, 1))
            account->has_news = DX_PUSH(finder->arena, &account->own, part);
    }
}

/* Pruning takes a signature for granted. The accounts open here, in the order of the axes. */
static void add_signature(rule_finder *finder)
{
    dx_context *cx = finder->cx;

    for (uint32_t i = 0; i < finder->scope->records.count; i++) {
        dx_record record = finder->scope->records.items[i];
        if (record.least_rank > 0 && !record.shape && !record.binding) {
            dx_id rank = dx_make_unary(cx, DX_KIND_RANK, record.node);
            add_demand(finder, dx_fold_with(cx, DX_KIND_GE, rank, record.least_rank),
                       dx_string(""));
        }
        for (uint32_t axis = 0; axis < dx_node_count(cx, record.shape); axis++) {
            dx_id size = dx_lower_node(finder->scope, dx_node_operand(cx, record.shape, axis));
            add_demand(finder, dx_holds(cx, dx_fold_with(cx, DX_KIND_GE, size, 0)), dx_string(""));
        }
    }
}

/* Adds guards to the scope under which each output has a value, and each shape has sizes. */
static void guard_outputs(rule_finder *finder)
{
    dx_scope *scope = finder->scope;
    uint32_t count = scope->outputs.count;
    dx_id *values = DX_NEW(finder->arena, dx_id, count);

    for (uint32_t i = 0; values && i < count; i++)
        values[i] = scope->outputs.items[i].value;
    if (!values || !dx_simplify_nodes(scope, values, count, NULL))
        return;
    for (uint32_t i = 0; i < count; i++) {
        dx_guard guard = {.condition = dx_has_value(finder->cx, values[i]),
                          .kind = DX_GUARD_REQUIREMENT,
                          .code = DX_ERROR_REQUIREMENT,
                          .span = scope->outputs.items[i].span,
                          .axis = -1};
        if (!dx_is_boolean(finder->cx, guard.condition, true))
            dx_add_guard(scope, guard);
        /* The scope knows the written result of a shape function to be a shape, but simplifying
         * may have given a value to one that had none. */
        dx_id shape = scope->outputs.items[i].value;
        if (dx_node_has(finder->cx, shape, DX_HAS_PARTIAL))
            shape = values[i];
        if (dx_node_kind(finder->cx, shape) == DX_KIND_LIST)
            dx_admit_shape(scope, shape);
    }
}

/* Pruning may drop a guard on one size for relations that imply it, so those are all kept. */
static void add_guards(rule_finder *finder)
{
    dx_scope *scope = finder->scope;
    dx_checks checks = {0};

    dx_prune_guards(scope, finder->arena, &checks);
    for (uint32_t i = 0; i < checks.count; i++)
        add_demand(finder, checks.items[i].condition,
                   scope->guards.items[checks.items[i].guard].origin);
    for (uint32_t i = 0; i < scope->guards.count && finder->relations.count > 0; i++) {
        dx_id condition = dx_lower_node(scope, scope->guards.items[i].condition);
        dx_ids parts = {0};
        dx_split_junction(finder->cx, finder->arena, DX_KIND_AND, condition, &parts);
        for (uint32_t j = 0; j < parts.count; j++)
            if (dx_only_variable(finder->cx, finder->arena, &finder->variables, parts.items[j]) &&
                dx_count_operations(finder->cx, parts.items[j], DX_LARGEST_PRUNED_DEMAND) <
                    DX_LARGEST_PRUNED_DEMAND)
                add_demand(finder, parts.items[j], scope->guards.items[i].origin);
    }
}

/* Solves the accounts that have new conditions, and says whether there were any. */
static bool solve_accounts(rule_finder *finder)
{
    bool has_news = false;

    for (uint32_t i = 0; i < finder->accounts.count; i++) {
        size_account *account = &finder->accounts.items[i];
        dx_ids conditions = {0};
        if (!account->has_news)
            continue;
        for (uint32_t j = 0; j < account->own.count; j++)
            (void)DX_PUSH(finder->arena, &conditions, account->own.items[j].condition);
        account->solved =
            dx_solve_size(finder->scope, finder->arena, account->variable, conditions);
        account->has_news = false;
        has_news = true;
    }
    return has_news;
}

static void record_demand(dx_scope *trial, dx_id condition, dx_guard_kind kind)
{
    if (dx_admit(trial, condition))
        dx_record_guard(trial, (dx_guard){.condition = condition, .kind = kind, .axis = -1});
}

/* Prunes and simplifies demands under the solutions. Those are guards of another kind, so that
 * none is dropped for a later demand. `only` is the demands' one variable, or 0. */
static demands prune_demands(rule_finder *finder, demands open, const size_account *accounts,
                             uint32_t account_count, dx_id only)
{
    dx_scope *trial = open.count > 0 ? dx_scope_of_signs(finder->scope, only) : NULL;
    dx_checks checks = {0};
    demands left = {0};

    if (!trial)
        return left;
    for (uint32_t i = 0; i < account_count; i++)
        record_demand(trial, accounts[i].solved.spelled, DX_GUARD_DECISION);
    uint32_t first = trial->guards.count;
    for (uint32_t i = 0; i < open.count; i++)
        record_demand(trial, open.items[i].condition, DX_GUARD_REQUIREMENT);
    dx_prune_guards(trial, finder->arena, &checks);
    for (uint32_t i = 0; i < checks.count; i++)
        if (checks.items[i].guard >= first)
            (void)DX_PUSH(finder->arena, &left,
                          (demand){checks.items[i].condition,
                                   open.items[checks.items[i].guard - first].origin});
    dx_scope_free(trial);
    return left;
}

static void learn_demand(dx_scope *trial, dx_id condition)
{
    if (dx_admit(trial, condition))
        dx_learn_guard(trial, condition);
}

/* Drops the alternatives that the demands can do without, and says whether there were any. */
static bool shorten_demands(rule_finder *finder, demands open, const size_account *accounts,
                            uint32_t account_count, dx_id only)
{
    dx_ids conditions = {0};
    bool has_alternatives = false;

    for (uint32_t i = 0; i < open.count; i++)
        has_alternatives |= dx_has_alternatives(finder->cx, open.items[i].condition);
    dx_scope *trial = has_alternatives ? dx_scope_of_signs(finder->scope, only) : NULL;
    if (!trial)
        return false;
    for (uint32_t i = 0; i < account_count; i++)
        learn_demand(trial, accounts[i].solved.spelled);
    for (uint32_t i = 0; i < open.count && dx_admit(trial, open.items[i].condition); i++)
        (void)DX_PUSH(finder->arena, &conditions, open.items[i].condition);
    bool has_changed = dx_drop_alternatives(trial, finder->arena, conditions);
    for (uint32_t i = 0; i < conditions.count; i++)
        open.items[i].condition = conditions.items[i];
    dx_scope_free(trial);
    return has_changed;
}

static demands reduce_demands(rule_finder *finder, demands open, const size_account *accounts,
                              uint32_t account_count, dx_id only)
{
    open = prune_demands(finder, open, accounts, account_count, only);
    if (shorten_demands(finder, open, accounts, account_count, only))
        open = prune_demands(finder, open, accounts, account_count, only);
    return open;
}

static void reduce_relations(rule_finder *finder)
{
    for (int round = 0; (solve_accounts(finder) || round == 0) && round < DX_MOST_PASSES; round++) {
        demands left = reduce_demands(finder, finder->relations, finder->accounts.items,
                                      finder->accounts.count, 0);
        finder->relations = (demands){0};
        for (uint32_t i = 0; i < left.count; i++)
            add_demand(finder, left.items[i].condition, left.items[i].origin);
    }
}

/* Gives each size of a relation the bounds that all the rules imply. */
static void add_implied_bounds(rule_finder *finder)
{
    dx_context *cx = finder->cx;
    dx_scope *trial = finder->relations.count > 0 ? dx_scope_of_signs(finder->scope, 0) : NULL;
    dx_map seen = {0};
    dx_walk walk = dx_walk_on(cx, finder->arena, &seen);
    uint64_t allowance = DX_STEPS_TO_SOLVE;

    if (!trial)
        return;
    for (uint32_t i = 0; i < finder->accounts.count; i++)
        learn_demand(trial, finder->accounts.items[i].solved.spelled);
    for (uint32_t i = 0; i < finder->relations.count; i++)
        learn_demand(trial, finder->relations.items[i].condition);
    for (uint32_t i = 0; i < finder->relations.count; i++)
        for (dx_id id = dx_walk_from(&walk, finder->relations.items[i].condition); id;
             id = dx_walk_next(&walk)) {
            dx_map_set(finder->arena, &seen, id, 1);
            if (!dx_is_integer_variable(cx, id) || trial->steps > (allowance += DX_USUAL_STEPS))
                continue;
            dx_interval range = dx_bound_node(trial, id);
            if (range.low != INT64_MIN)
                add_demand(finder, dx_fold_with(cx, DX_KIND_GE, id, range.low), dx_string(""));
            if (range.high != INT64_MAX)
                add_demand(finder, dx_fold_with(cx, DX_KIND_LE, id, range.high), dx_string(""));
        }
    dx_scope_free(trial);
    solve_accounts(finder);
}

/* a <= b and b <= a  is  a == b. Pruning has spelled the sides of both alike. */
static void join_opposites(rule_finder *finder)
{
    dx_context *cx = finder->cx;
    dx_map index_of = {0};
    demands joined = {0};

    for (uint32_t i = 0; i < finder->relations.count; i++) {
        demand next = finder->relations.items[i];
        dx_kind kind = dx_node_kind(cx, next.condition);
        if (kind == DX_KIND_LE || kind == DX_KIND_GE) {
            dx_id low = dx_node_operand(cx, next.condition, kind == DX_KIND_GE);
            dx_id high = dx_node_operand(cx, next.condition, kind == DX_KIND_LE);
            dx_id opposite = dx_make_binary(cx, DX_KIND_EQ, high, low);
            uint32_t index = dx_map_get_index(&index_of, opposite);
            if (index < joined.count) {
                joined.items[index].condition = opposite;
                continue;
            }
            dx_map_set_index(finder->arena, &index_of, dx_make_binary(cx, DX_KIND_EQ, low, high),
                             joined.count);
        }
        (void)DX_PUSH(finder->arena, &joined, next);
    }
    finder->relations = joined;
}

/* The origin of the first demand that refuses a value. */
static dx_text origin_of_refusal(rule_finder *finder, const size_account *account, int64_t value)
{
    for (uint32_t i = 0; i < account->own.count; i++)
        if (!dx_holds_at(finder->cx, finder->arena, account->own.items[i].condition, value))
            return account->own.items[i].origin;
    return dx_string("");
}

/* That of the upper limit if there is one, and else of whatever refuses the least value. */
static dx_text origin_of_limit(rule_finder *finder, const size_account *account,
                               const dx_rule *rule)
{
    int64_t step = dx_greater(rule->period, 1), outside;

    if ((rule->range.high != INT64_MAX && dx_checked_add(rule->range.high, step, &outside)) ||
        (rule->range.low != INT64_MIN && dx_checked_sub(rule->range.low, 1, &outside)))
        return origin_of_refusal(finder, account, outside);
    return dx_string("");
}

/* An end within a period of the end of int64_t is no bound. */
static dx_interval range_of_set(const dx_periodic_set *set)
{
    dx_interval range = DX_ANY_INTEGER;
    int64_t end;

    if (dx_nearest_member(set, INT64_MIN, true, &end) && end >= INT64_MIN + set->period)
        range.low = end;
    if (dx_nearest_member(set, INT64_MAX, false, &end) && end <= INT64_MAX - set->period)
        range.high = end;
    return range;
}

static dx_rule rule_of_account(rule_finder *finder, const size_account *account)
{
    dx_set_search search = dx_search_for_size(finder->scope, finder->arena, account->variable);
    dx_rule rule = {.size = account->variable, .condition = account->solved.spelled};
    demands rest = {0};

    for (uint32_t i = 0; i < account->solved.rest.count; i++)
        (void)DX_PUSH(finder->arena, &rest, (demand){.condition = account->solved.rest.items[i]});
    rest = reduce_demands(finder, rest, account, 1, account->variable);
    for (uint32_t i = 0; i < rest.count; i++)
        rule.condition =
            dx_fold_logic(finder->cx, DX_KIND_AND, rule.condition, rest.items[i].condition);
    if (dx_failed(finder->cx))
        return rule;
    if (dx_find_set(&search, rule.condition, &rule.set))
        rule.period = dx_final_period(&search, &rule.set);
    else
        rule.set = account->solved.set;
    rule.range = range_of_set(&rule.set);
    rule.origin = origin_of_limit(finder, account, &rule);
    return rule;
}

static dx_rules gather_rules(rule_finder *finder)
{
    dx_rules rules = {0};

    for (uint32_t i = 0; i < finder->accounts.count; i++) {
        dx_rule rule = rule_of_account(finder, &finder->accounts.items[i]);
        if (!dx_is_boolean(finder->cx, rule.condition, true))
            (void)DX_PUSH(finder->arena, &rules, rule);
    }
    for (uint32_t i = 0; i < finder->relations.count; i++) {
        demand relation = finder->relations.items[i];
        (void)DX_PUSH(finder->arena, &rules,
                      (dx_rule){.condition = relation.condition,
                                .origin = relation.origin,
                                .range = DX_ANY_INTEGER});
    }
    return rules;
}

/* Moves the rules on data-dependent sizes to the end. One that is false stands alone. */
static dx_rules order_rules(rule_finder *finder, dx_rules rules)
{
    dx_rules ordered = {0};
    dx_map memo = {0};

    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < rules.count; i++) {
            dx_rule *rule = &rules.items[i];
            rule->uses_data = dx_uses_data(finder->scope, finder->arena, &memo, rule->condition);
            if (dx_is_boolean(finder->cx, rule->condition, false)) {
                *rule = (dx_rule){.condition = rule->condition, .range = DX_ANY_INTEGER};
                return (dx_rules){rule, 1, 1};
            }
            if (rule->uses_data == (pass == 1))
                (void)DX_PUSH(finder->arena, &ordered, *rule);
        }
    return ordered;
}

dx_rules dx_find_rules(dx_scope *scope, dx_arena *arena, bool with_implied_bounds)
{
    rule_finder finder = {.scope = scope, .cx = scope->cx, .arena = arena};
    dx_mark mark = dx_scope_begin(scope);

    add_signature(&finder);
    guard_outputs(&finder);
    add_guards(&finder);
    reduce_relations(&finder);
    if (with_implied_bounds)
        add_implied_bounds(&finder);
    join_opposites(&finder);
    dx_rules rules = order_rules(&finder, gather_rules(&finder));
    for (uint32_t i = 0; i < rules.count; i++)
        rules.items[i].condition = dx_for_reading(scope, rules.items[i].condition);
    return dx_scope_discard(scope, mark) == DX_OK ? rules : (dx_rules){0};
}
