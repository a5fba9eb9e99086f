/* Deciding a branch or a size: by proof, or else by the examples and a guard. */
#include <dimexpr/trace.h>

#include "expr/print.h"
#include "policy/ask.h"
#include "policy/guard_errors.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/example.h"

/* The guard that `node`, a condition or a number, has this value. */
static dx_guard decision_on(dx_context *cx, dx_id node, int64_t value, dx_text origin)
{
    if (dx_node_type(cx, node) != DX_TYPE_CONDITION)
        node = dx_make_binary(cx, DX_KIND_EQ, node, dx_make_constant(cx, value));
    else if (!value)
        node = dx_opposite_condition(cx, node);
    return (dx_guard){.condition = node,
                      .kind = DX_GUARD_DECISION,
                      .code = DX_MISS,
                      .origin = origin,
                      .axis = -1};
}

/* What is proved in a decision is remembered for good, as a guard would be. */
static dx_truth settle_for_good(dx_scope *scope, dx_id condition)
{
    dx_truth truth = dx_ask_truth(scope, condition);

    if (truth != DX_UNKNOWN)
        dx_accept_proved(scope, truth == DX_TRUE ? condition
                                                 : dx_opposite_condition(scope->cx, condition));
    return truth;
}

/* Whether the node provably has one value, and then that. */
static bool is_settled(dx_scope *scope, dx_id node, int64_t *value)
{
    if (dx_node_type(scope->cx, node) == DX_TYPE_CONDITION) {
        dx_truth truth = settle_for_good(scope, node);
        *value = truth == DX_TRUE;
        return truth != DX_UNKNOWN;
    }
    *value = dx_ask_bounds(scope, node).low;
    dx_id is_lowest = decision_on(scope->cx, node, *value, dx_string(NULL)).condition;
    return is_lowest && settle_for_good(scope, is_lowest) == DX_TRUE;
}

static void write_known_range(dx_writer *writer, dx_interval range)
{
    if (range.low != INT64_MIN)
        dx_write_format(writer, " and is at least %" PRId64, range.low);
    if (range.high != INT64_MAX)
        dx_write_format(writer, " and %sat most %" PRId64, range.low == INT64_MIN ? "is " : "",
                        range.high);
}

DX_COLD static void refuse_undecided(dx_scope *scope, dx_id node, dx_id missing, dx_text origin)
{
    dx_context *cx = scope->cx;
    bool is_condition = dx_node_type(cx, node) == DX_TYPE_CONDITION;
    dx_id simple = dx_simplify_node(scope, node);
    dx_id opposite = is_condition ? dx_opposite_condition(cx, simple) : 0;
    dx_interval range = dx_bound_node(scope, missing);
    const dx_record *record = dx_find_record(scope, missing);
    dx_writer writer = dx_begin_error(dx_error_slot(cx), DX_ERROR_UNDECIDED);

    dx_write_format(&writer, "%.*s%scannot decide `%s`: `%s` %s", DX_SHOW(origin),
                    origin.length > 0 ? ": " : "", dx_brief(cx, node).text,
                    dx_brief(cx, missing).text,
                    record && record->is_data_size ? "depends on data" : "has no example");
    write_known_range(&writer, range);
    if (is_condition)
        dx_write_format(&writer, "; the fact `%s` or `%s` would settle it",
                        dx_brief(cx, simple).text, dx_brief(cx, opposite).text);
    else
        dx_write_format(&writer, "; a fact `%s == N`, with a constant N, would settle it",
                        dx_brief(cx, simple).text);
    dx_mark_cut(&writer);
}

/* A size that has no example may cancel out, or be equal to one that has. */
static bool has_example_once_simplified(dx_scope *scope, dx_id node, int64_t *value)
{
    dx_id missing;

    return dx_example_value(scope, dx_ask_simplest(scope, node), value, &missing) == DX_OK;
}

/* Reports the arithmetic error that a node has on the examples. */
static void refuse_without_value(dx_scope *scope, dx_id node, dx_text origin)
{
    dx_guard guard = decision_on(scope->cx, node, 1, origin);

    guard.condition = node;
    dx_refuse_on_examples(scope, &guard);
}

/* The examples come first because they are cheap, and leave one outcome to try to prove.
 * `fallback` may be NULL. */
static int64_t decide_value(dx_scope *scope, dx_id node, const bool *fallback, dx_text origin)
{
    int64_t value;
    dx_id missing = 0;
    dx_status status = dx_example_value(scope, node, &value, &missing);

    if (status != DX_OK && (dx_failed(scope->cx) || is_settled(scope, node, &value)))
        return value;
    if (status != DX_OK && status != DX_ERROR_UNDECIDED)
        refuse_without_value(scope, node, origin);
    else if (status == DX_OK || has_example_once_simplified(scope, node, &value))
        dx_add_guard(scope, decision_on(scope->cx, node, value, origin));
    else if (fallback)
        value = *fallback;
    else
        refuse_undecided(scope, node, missing, origin);
    return value;
}

static dx_status decide_node(dx_scope *scope, dx_id node, const bool *fallback, dx_text origin,
                             int64_t *value)
{
    *value = 0;
    if (!node)
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    int64_t decided = dx_admit(scope, node) ? decide_value(scope, node, fallback, origin) : 0;
    if (!dx_failed(scope->cx))
        *value = decided;
    return dx_scope_end(scope, mark);
}

dx_status dx_decide(dx_scope *scope, dx_expr condition, dx_text origin, bool *outcome)
{
    int64_t value;
    dx_id node = dx_scope_argument(scope, condition, DX_TYPE_CONDITION, __func__);
    dx_status status = decide_node(scope, node, NULL, origin, &value);

    *outcome = value != 0;
    return status;
}

dx_status dx_decide_or(dx_scope *scope, dx_expr condition, bool fallback, dx_text origin,
                       bool *outcome)
{
    int64_t value;
    dx_id node = dx_scope_argument(scope, condition, DX_TYPE_CONDITION, __func__);
    dx_status status = decide_node(scope, node, &fallback, origin, &value);

    *outcome = value != 0;
    return status;
}

dx_status dx_specialize(dx_scope *scope, dx_expr e, dx_text origin, int64_t *value)
{
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_FRACTION, __func__);
    return decide_node(scope, node, NULL, origin, value);
}

static int64_t example_of(dx_scope *scope, dx_id node)
{
    int64_t value;
    dx_id missing = 0;
    dx_status status = dx_example_value(scope, node, &value, &missing);

    if (status == DX_OK || dx_failed(scope->cx))
        return value;
    if (status != DX_ERROR_UNDECIDED)
        refuse_without_value(scope, node, dx_string(NULL));
    else if (!has_example_once_simplified(scope, node, &value))
        dx_fail(scope->cx, DX_ERROR_UNDECIDED, "`%s` has no example",
                dx_brief(scope->cx, missing).text);
    return value;
}

dx_status dx_get_example(dx_scope *scope, dx_expr e, int64_t *value)
{
    bool is_condition = dx_scope_is_usable(scope) && dx_type_of(scope->cx, e) == DX_TYPE_CONDITION;
    dx_id node =
        dx_scope_argument(scope, e, is_condition ? DX_TYPE_CONDITION : DX_TYPE_FRACTION, __func__);

    *value = 0;
    if (!node)
        return dx_scope_status(scope);
    dx_mark mark;
    int64_t found = dx_begin_question(scope, node, &mark) ? example_of(scope, node) : 0;
    if (!dx_failed(scope->cx))
        *value = found;
    return dx_end_question(scope, mark);
}

dx_status dx_prove_or_refute(dx_scope *scope, dx_expr condition, dx_truth *truth)
{
    dx_id node = dx_scope_argument(scope, condition, DX_TYPE_CONDITION, __func__);

    *truth = node ? dx_ask_truth(scope, node) : DX_UNKNOWN;
    return dx_scope_status(scope);
}
