#include "policy/effort.h"

#include "expr/walk.h"
#include "form/tuning.h"
#include "prover/facts.h"
#include "prover/prove.h"
#include "scope/lower.h"
#include "simplifier/question.h"
#include "simplifier/simplify.h"

static void charge_steps(dx_scope *scope, int64_t steps)
{
    if (dx_is_throttled(scope))
        steps = dx_greater(steps, -DX_STEPS_REPAID_BY_A_SKIP);
    int64_t excess_steps = dx_greater(scope->excess_steps + steps, 0);

    if (excess_steps != scope->excess_steps)
        dx_new_version(scope);
    scope->excess_steps = excess_steps;
}

/* The steps since `start`, less those that any attempt may take. */
static int64_t steps_beyond(const dx_scope *scope, uint64_t start, int64_t usual)
{
    return (int64_t)(scope->steps - start) - usual;
}

bool dx_is_worth_trying(dx_scope *scope, dx_id lowered)
{
    if (!dx_is_throttled(scope) || dx_is_small_tree(scope->cx, lowered, DX_SMALL_CONDITION))
        return true;
    charge_steps(scope, -DX_STEPS_REPAID_BY_A_SKIP);
    return false;
}

dx_truth dx_try_to_decide(dx_scope *scope, dx_id lowered, unsigned tries)
{
    uint64_t start = scope->steps;

    if (!dx_is_worth_trying(scope, lowered))
        return (dx_truth)dx_map_get(&scope->told, lowered);
    dx_truth truth =
        dx_decide_lowered(scope, lowered, dx_is_throttled(scope) ? tries | DX_AS_GUARD : tries);
    charge_steps(scope, truth == DX_UNKNOWN
                            ? steps_beyond(scope, start, DX_USUAL_STEPS)
                            : dx_greater(steps_beyond(scope, start, DX_STEPS_WORTH_A_PROOF), 0));
    return truth;
}

bool dx_try_to_prove(dx_scope *scope, dx_id condition)
{
    return dx_try_to_decide(scope, dx_lower_node(scope, condition), DX_TRY_TRUE) == DX_TRUE;
}

bool dx_try_to_simplify(dx_scope *scope, dx_id *nodes, uint32_t count)
{
    uint64_t start = scope->steps;

    for (uint32_t i = 0; i < count && !dx_failed(scope->cx); i++) {
        if (dx_node_count(scope->cx, nodes[i]) == 0 ||
            !dx_is_small_tree(scope->cx, nodes[i], DX_LARGEST_SIMPLIFIED_LINK) ||
            !dx_is_worth_trying(scope, nodes[i]))
            continue;
        dx_simplify_nodes(scope, nodes, count, NULL);
        charge_steps(scope, dx_greater(steps_beyond(scope, start, DX_STEPS_WORTH_A_PROOF), 0));
        break;
    }
    return !dx_failed(scope->cx);
}

bool dx_learn_guard(dx_scope *scope, dx_id lowered)
{
    uint64_t start = scope->steps;

    if (!dx_is_worth_trying(scope, lowered))
        return dx_learn_as_written(scope, lowered);
    bool is_possible = dx_learn(scope, lowered);
    charge_steps(scope, steps_beyond(scope, start, DX_USUAL_STEPS));
    return is_possible;
}
