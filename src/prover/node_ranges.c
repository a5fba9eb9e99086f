#include "prover/node_ranges.h"

#include "form/operations.h"

/* A condition's range is of 0 for false and 1 for true. */
#define EITHER_TRUTH ((dx_interval){0, 1})

static dx_interval noted_range(const dx_scope *scope, dx_id node)
{
    dx_id low = dx_map_get(&scope->low_of, node), high = dx_map_get(&scope->high_of, node);

    return (dx_interval){low ? dx_node_value(scope->cx, low) : INT64_MIN,
                         high ? dx_node_value(scope->cx, high) : INT64_MAX};
}

void dx_narrow_node(dx_scope *scope, dx_id node, dx_interval range)
{
    dx_interval noted = noted_range(scope, node);

    if (dx_interval_is_empty(dx_interval_meet(range, noted)))
        return;
    if (range.low > noted.low)
        dx_scope_set(scope, &scope->low_of, node, dx_make_constant(scope->cx, range.low));
    if (range.high < noted.high)
        dx_scope_set(scope, &scope->high_of, node, dx_make_constant(scope->cx, range.high));
}

static dx_interval opposite_truth(dx_interval truth)
{
    return (dx_interval){1 - truth.high, 1 - truth.low};
}

/* Whether `a <= b`. The ends of int64_t stand for no bound. */
static dx_interval truth_of_order(dx_interval a, dx_interval b)
{
    return (dx_interval){a.high <= b.low && a.high != INT64_MAX && b.low != INT64_MIN,
                         a.low <= b.high};
}

static dx_interval truth_of_operator(dx_kind kind, dx_interval a, dx_interval b)
{
    switch (kind) {
    case DX_KIND_LE:
        return truth_of_order(a, b);
    case DX_KIND_GE:
        return truth_of_order(b, a);
    case DX_KIND_GT:
        return opposite_truth(truth_of_order(a, b));
    case DX_KIND_LT:
        return opposite_truth(truth_of_order(b, a));
    case DX_KIND_EQ:
        return dx_operation_range(DX_KIND_MIN, truth_of_order(a, b), truth_of_order(b, a));
    case DX_KIND_NE:
        return opposite_truth(truth_of_operator(DX_KIND_EQ, a, b));
    case DX_KIND_NOT:
        return opposite_truth(a);
    default:
        return dx_operation_range(kind == DX_KIND_AND ? DX_KIND_MIN : DX_KIND_MAX, a, b);
    }
}

static dx_interval range_of_node(const dx_scope *scope, dx_id node, int *fuel);

static dx_interval range_of_choice(const dx_scope *scope, const dx_id *operands, int *fuel)
{
    dx_interval test = range_of_node(scope, operands[0], fuel);

    if (test.low == test.high)
        return range_of_node(scope, operands[test.low ? 1 : 2], fuel);
    dx_interval taken = range_of_node(scope, operands[1], fuel);
    return dx_interval_hull(taken, range_of_node(scope, operands[2], fuel));
}

/* An operator of the core. Where it never has a value, its range may be empty. */
static dx_interval range_of_operator(const dx_scope *scope, dx_id node, int *fuel)
{
    dx_kind kind = dx_node_kind(scope->cx, node);
    const dx_id *operands = scope->cx->nodes[node].words;

    if (kind == DX_KIND_SELECT)
        return range_of_choice(scope, operands, fuel);
    dx_interval a = range_of_node(scope, operands[0], fuel);
    dx_interval b = dx_operators[kind].arity == 2 ? range_of_node(scope, operands[1], fuel) : a;
    if (dx_node_type(scope->cx, node) == DX_TYPE_CONDITION)
        return truth_of_operator(kind, a, b);
    if (kind == DX_KIND_NEG)
        return dx_interval_scale(a, -1);
    return kind == DX_KIND_ABS ? DX_ANY_SIZE : dx_operation_range(kind, a, b);
}

/* The fuel counts operators, and so bounds the recursion. */
static dx_interval range_of_node(const dx_scope *scope, dx_id node, int *fuel)
{
    const dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, node);

    if (kind == DX_KIND_CONSTANT || kind == DX_KIND_BOOLEAN)
        return dx_interval_of(dx_node_value(cx, node));
    if (dx_is_integer_variable(cx, node)) {
        const dx_record *record = dx_find_record(scope, node);
        return record ? record->range : DX_ANY_SIZE;
    }
    bool is_condition = dx_node_type(cx, node) == DX_TYPE_CONDITION;
    uint32_t told = is_condition ? dx_map_get(&scope->told, node) : DX_UNKNOWN;
    if (told != DX_UNKNOWN)
        return dx_interval_of(told == DX_TRUE);
    dx_interval known = is_condition ? EITHER_TRUTH : noted_range(scope, node);
    if (!dx_kind_has(kind, DX_IS_CORE) || dx_is_variable(cx, node) || --*fuel < 0)
        return known;
    dx_interval range = dx_interval_meet(known, range_of_operator(scope, node, fuel));
    return dx_interval_is_empty(range) ? known : range;
}

dx_truth dx_decide_by_ranges(const dx_scope *scope, dx_id condition)
{
    dx_interval truth = range_of_node(scope, condition, &(int){DX_NODE_RANGE_FUEL});

    return truth.low != truth.high ? DX_UNKNOWN : truth.low ? DX_TRUE : DX_FALSE;
}
