#include "policy/ask.h"
#include "periodic/periodic_set.h"

#include "policy/guards.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/lower.h"
#include "simplifier/simplify.h"

bool dx_begin_question(dx_scope *scope, dx_id node, dx_mark *mark)
{
    *mark = dx_scope_begin(scope);
    return dx_admit_for_question(scope, node);
}

/* If the node needed nothing of the scope, it stays admitted. That changes no answer, and keeps a
 * question on the next link of a chain from walking the chain again. */
dx_status dx_end_question(dx_scope *scope, dx_mark mark)
{
    return scope->version == mark.version ? dx_scope_end(scope, mark)
                                          : dx_scope_discard(scope, mark);
}

typedef enum question_kind {
    IS_PROVED,
    TRUTH,
    BOUNDS,
    MOST,
    SIMPLEST,
    QUESTION_KINDS
} question_kind;

/* An answer that is one number is a point. */
static dx_interval work_out(dx_scope *scope, question_kind kind, dx_id node)
{
    if (kind == BOUNDS)
        return dx_bound_node(scope, node);
    if (kind == MOST)
        return dx_interval_of(dx_bound_node_above(scope, node));
    if (kind == SIMPLEST)
        return dx_interval_of(dx_respell_condition(scope, dx_simplify_until_stable(scope, node)));
    if (kind == TRUTH)
        return dx_interval_of(dx_settle(scope, node));
    return dx_interval_of(dx_is_proved(scope, node) ? DX_TRUE : DX_UNKNOWN);
}

static dx_interval ask(dx_scope *scope, question_kind kind, dx_id node)
{
    uint32_t key = node * QUESTION_KINDS + kind, index = dx_map_get_index(&scope->answer_of, key);
    dx_answer answer = {scope->version, {0, 0}};
    dx_mark mark;

    if ((kind == IS_PROVED || kind == TRUTH) && dx_is_accepted(scope, node))
        return dx_interval_of(DX_TRUE);
    if (index != DX_NO_INDEX && scope->answers.items[index].version == scope->version)
        return scope->answers.items[index].value;
    if (dx_begin_question(scope, node, &mark))
        answer.value = work_out(scope, kind, node);
    if (dx_end_question(scope, mark) != DX_OK || !node)
        return dx_interval_of(0);
    if (index != DX_NO_INDEX)
        scope->answers.items[index] = answer;
    else if (DX_PUSH(&scope->arena, &scope->answers, answer))
        dx_map_set_index(&scope->arena, &scope->answer_of, key, scope->answers.count - 1);
    return dx_failed(scope->cx) ? dx_interval_of(0) : answer.value;
}

dx_id dx_opposite_condition(dx_context *cx, dx_id condition)
{
    static const uint8_t opposites[] = {
        [DX_KIND_EQ] = DX_KIND_NE, [DX_KIND_NE] = DX_KIND_EQ, [DX_KIND_LT] = DX_KIND_GE,
        [DX_KIND_LE] = DX_KIND_GT, [DX_KIND_GT] = DX_KIND_LE, [DX_KIND_GE] = DX_KIND_LT};
    dx_kind kind = dx_node_kind(cx, condition);

    if (dx_is_comparison_kind(kind))
        return dx_make_binary(cx, (dx_kind)opposites[kind], dx_node_operand(cx, condition, 0),
                              dx_node_operand(cx, condition, 1));
    return kind == DX_KIND_NOT ? dx_node_operand(cx, condition, 0)
                               : dx_make_unary(cx, DX_KIND_NOT, condition);
}

dx_truth dx_ask_truth(dx_scope *scope, dx_id condition)
{
    if (dx_is_accepted(scope, dx_opposite_condition(scope->cx, condition)))
        return DX_FALSE;
    return (dx_truth)ask(scope, TRUTH, condition).low;
}

dx_interval dx_ask_bounds(dx_scope *scope, dx_id number)
{
    return ask(scope, BOUNDS, number);
}

dx_id dx_ask_simplest(dx_scope *scope, dx_id node)
{
    return (dx_id)ask(scope, SIMPLEST, node).low;
}

/* A fraction or float need not be whole, so its bounds are those of the integers around it. */
static dx_interval bounds_of_number(dx_scope *scope, dx_id number)
{
    if (dx_node_type(scope->cx, number) == DX_TYPE_INTEGER)
        return dx_ask_bounds(scope, number);
    dx_id below = dx_make_unary(scope->cx, DX_KIND_FLOOR, number);
    dx_id above = dx_make_unary(scope->cx, DX_KIND_CEIL, number);
    if (!below || !above)
        return DX_ANY_INTEGER;
    int64_t low = dx_ask_bounds(scope, below).low;
    return (dx_interval){low, dx_ask_bounds(scope, above).high};
}

dx_status dx_bounds(dx_scope *scope, dx_expr e, dx_range *range)
{
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_FRACTION, __func__);
    dx_interval found = node ? bounds_of_number(scope, node) : DX_ANY_INTEGER;

    if (dx_scope_status(scope) != DX_OK)
        found = DX_ANY_INTEGER;
    bool is_fixed = found.low == found.high; /* even at an end of int64_t */
    *range = (dx_range){found.low, found.high, is_fixed || found.low != INT64_MIN,
                        is_fixed || found.high != INT64_MAX};
    return dx_scope_status(scope);
}

/* A model's tensors share a few sizes, in many orders and beside many constants. So that they share
 * a bound too, this gives the product of the others in one order, and multiplies `*factor`. */
static dx_id symbolic_count(dx_scope *scope, dx_id shape, int64_t *factor)
{
    dx_context *cx = scope->cx;
    dx_id list = dx_lower_node(scope, shape), sizes[DX_MAX_RANK];
    uint32_t count = 0;

    if (!dx_is_list_node(cx, list))
        return dx_make_unary(cx, DX_KIND_NUMEL, shape);
    for (uint32_t axis = 0; axis < dx_node_count(cx, list); axis++) {
        dx_id size = dx_node_operand(cx, list, axis);
        int64_t product;
        if (dx_is_constant_node(cx, size) &&
            dx_checked_mul(*factor, dx_node_value(cx, size), &product)) {
            *factor = product;
            continue;
        }
        uint32_t place = count++;
        for (; place > 0 && cx->nodes[sizes[place - 1]].hash > cx->nodes[size].hash; place--)
            sizes[place] = sizes[place - 1];
        sizes[place] = size;
    }
    dx_id product = count > 0 ? sizes[0] : dx_make_constant(cx, 1);
    for (uint32_t i = 1; i < count; i++)
        product = dx_make_binary(cx, DX_KIND_MUL, product, sizes[i]);
    return product;
}

dx_status dx_most_bytes(dx_scope *scope, dx_expr shape, int64_t element_size, int64_t *bytes)
{
    dx_id list = dx_scope_argument(scope, shape, DX_TYPE_LIST, __func__);

    *bytes = DX_DYNAMIC;
    if (list && element_size < 0)
        list = dx_fail(scope->cx, DX_ERROR_ARGUMENT, "%s: the element size %" PRId64 " is negative",
                       dx_call_name(__func__), element_size);
    if (!list)
        return dx_scope_status(scope);
    int64_t factor = element_size, most = 0, total;
    dx_mark mark;
    if (dx_begin_question(scope, dx_make_unary(scope->cx, DX_KIND_NUMEL, list), &mark))
        most = dx_greater(ask(scope, MOST, symbolic_count(scope, list, &factor)).high, 0);
    if ((most != INT64_MAX || factor == 0) && !dx_failed(scope->cx) &&
        dx_checked_mul(most, factor, &total))
        *bytes = total;
    return dx_end_question(scope, mark);
}

dx_status dx_prove(dx_scope *scope, dx_expr condition, dx_proof *proof)
{
    dx_id node = dx_scope_argument(scope, condition, DX_TYPE_CONDITION, __func__);
    dx_mark mark;

    *proof = (dx_proof){0};
    if (!node)
        return dx_scope_status(scope);
    if (dx_is_accepted(scope, node)) {
        proof->truth = DX_TRUE;
        return DX_OK;
    }
    /* A point gives every symbol a value, so each needs its record. */
    if (dx_begin_question(scope, node, &mark) && dx_admit_for_now(scope, node))
        dx_prove_with_points(scope, node, proof);
    if (dx_failed(scope->cx))
        *proof = (dx_proof){0};
    return dx_end_question(scope, mark);
}

static dx_status prove_node(dx_scope *scope, dx_id condition, bool *proved)
{
    *proved = condition && ask(scope, IS_PROVED, condition).low == DX_TRUE;
    return dx_scope_status(scope);
}

dx_status dx_prove_true(dx_scope *scope, dx_expr condition, bool *proved)
{
    return prove_node(scope, dx_scope_argument(scope, condition, DX_TYPE_CONDITION, __func__),
                      proved);
}

dx_status dx_prove_equal(dx_scope *scope, dx_expr a, dx_expr b, bool *proved)
{
    bool are_shapes = dx_scope_is_usable(scope) && dx_type_of(scope->cx, a) == DX_TYPE_LIST;
    dx_type type = are_shapes ? DX_TYPE_LIST : DX_TYPE_FRACTION;
    dx_id left = dx_scope_argument(scope, a, type, __func__);
    dx_id right = dx_scope_argument(scope, b, type, __func__);
    dx_kind equality = are_shapes ? DX_KIND_LIST_EQ : DX_KIND_EQ;

    return prove_node(scope, right ? dx_make_binary(scope->cx, equality, left, right) : 0, proved);
}

dx_status dx_prove_divisible(dx_scope *scope, dx_expr a, dx_expr divisor, bool *proved)
{
    dx_id dividend = dx_scope_argument(scope, a, DX_TYPE_FRACTION, __func__);
    dx_id by = dx_scope_argument(scope, divisor, DX_TYPE_FRACTION, __func__), claim = 0;

    if (by) {
        dx_id remainder = dx_make_binary(scope->cx, DX_KIND_MOD, dividend, by);
        claim = dx_make_binary(scope->cx, DX_KIND_EQ, remainder, dx_make_constant(scope->cx, 0));
    }
    return prove_node(scope, claim, proved);
}
