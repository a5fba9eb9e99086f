/* Bounds: the range of the normal form, and then as much tighter as the search can prove. */
#include "prover/prove.h"
#include "prover/search.h"
#include "scope/lower.h"
#include "simplifier/question.h"

/* Where the range has no end, one is looked for this far out. Lemmas on products overflow at the
 * first distance, so there is a second. */
#define FAR_DISTANCE (INT64_C(1) << 48)
#define NEAR_DISTANCE (INT64_C(1) << 16)

typedef struct bound_finder {
    dx_search search;
    int64_t steps, steps_each;
    dx_verdict verdict; /* of the last attempt */
} bound_finder;

/* Tries to show that `p > limit`. If not, `*reached` is a value of `p`, or else the limit. */
static bool exceeds(bound_finder *finder, const dx_polynomial *p, int64_t limit, int64_t *reached)
{
    dx_search *search = &finder->search;
    int64_t allowed = dx_lesser(finder->steps, finder->steps_each), value;

    search->solver.steps = allowed;
    const dx_condition *goal = dx_plain_bound(search, p, -1, limit);
    /* Most sizes grow with their symbols, so the largest of those reach the bound if any do. */
    dx_verdict verdict =
        dx_probe_far_points(search, goal) ? DX_POSSIBLE : dx_search_for(search, goal);
    if (verdict != DX_IMPOSSIBLE)
        *reached =
            verdict == DX_POSSIBLE && dx_value_in(search, DX_AT_POINT, p, &value) ? value : limit;
    finder->verdict = verdict;
    finder->steps -= allowed - search->solver.steps;
    return verdict == DX_IMPOSSIBLE;
}

/* The best lower bound lies from `low` to `reached`. It is most often at one of those ends. */
static int64_t close_in(bound_finder *finder, const dx_polynomial *p, int64_t low, int64_t reached)
{
    for (uint64_t stride = 1; low < reached && finder->steps > 0;
         stride += stride < INT64_MAX / 4 ? 3 * stride : 0) {
        uint64_t half = ((uint64_t)reached - (uint64_t)low) / 2;
        int64_t limit = stride <= half ? reached - (int64_t)stride : low + (int64_t)half;
        if (exceeds(finder, p, limit, &reached))
            low = limit + 1;
    }
    return low;
}

/* Some lower bound that is above the range's, or else INT64_MIN. */
static int64_t better_lower_bound(bound_finder *finder, const dx_polynomial *p, dx_interval range)
{
    int64_t limit = range.low, reached;

    if (range.low != INT64_MIN)
        return limit < range.high && exceeds(finder, p, limit, &reached) ? limit + 1 : INT64_MIN;
    if (!dx_checked_sub(dx_lesser(range.high, 0), FAR_DISTANCE, &limit))
        return INT64_MIN;
    if (exceeds(finder, p, limit, &reached))
        return limit + 1;
    limit += FAR_DISTANCE - NEAR_DISTANCE;
    return finder->verdict == DX_UNDECIDED && exceeds(finder, p, limit, &reached) ? limit + 1
                                                                                  : INT64_MIN;
}

static int64_t best_lower_bound(bound_finder *finder, const dx_polynomial *p, dx_interval range)
{
    int64_t low = p ? better_lower_bound(finder, p, range) : INT64_MIN, top = range.high, reached;

    if (low == INT64_MIN)
        return range.low;
    if (top == INT64_MAX &&
        (!dx_checked_add(dx_greater(low, 0), FAR_DISTANCE, &top) || top == INT64_MAX))
        return low;
    if (!exceeds(finder, p, top, &reached))
        return close_in(finder, p, low, reached);
    /* If it exceeds even the top of its range, it never has a value, and any bound is true. */
    return top == range.high ? range.low : top + 1;
}

static dx_interval bound_form(dx_workspace *workspace, dx_id lowered, const dx_polynomial *form,
                              bool wants_low)
{
    dx_interval range = dx_polynomial_range(workspace, form);
    bound_finder finder;

    if (form->count == 0)
        return dx_interval_of(form->constant);
    dx_search_open(&finder.search, workspace, workspace->scope->budget, false);
    if (!dx_assume_value(&finder.search, lowered))
        return range;
    finder.steps = finder.search.solver.steps;
    finder.steps_each = finder.steps / DX_BOUND_ATTEMPTS_PER_BUDGET;
    if (wants_low)
        range.low = best_lower_bound(&finder, form, range);

    dx_interval negated = dx_interval_scale(range, -1);
    negated.low = best_lower_bound(&finder, dx_polynomial_scale(workspace, form, -1), negated);
    return dx_interval_meet(range, dx_interval_scale(negated, -1));
}

static dx_interval bound_number(dx_scope *scope, dx_id node, bool wants_low)
{
    dx_id lowered = dx_lower_node(scope, node);
    dx_workspace workspace;

    if (!lowered)
        return DX_ANY_INTEGER;
    if (dx_is_constant_node(scope->cx, lowered))
        return dx_interval_of(dx_node_value(scope->cx, lowered));
    dx_workspace_open(&workspace, scope, &lowered, 1);
    const dx_polynomial *form = dx_normal_polynomial(&workspace, lowered);
    dx_interval range = form ? bound_form(&workspace, lowered, form, wants_low) : DX_ANY_INTEGER;
    dx_workspace_close(&workspace);
    return dx_failed(scope->cx) ? DX_ANY_INTEGER : range;
}

dx_interval dx_bound_node(dx_scope *scope, dx_id node)
{
    return bound_number(scope, node, true);
}

int64_t dx_bound_node_above(dx_scope *scope, dx_id node)
{
    return bound_number(scope, node, false).high;
}
