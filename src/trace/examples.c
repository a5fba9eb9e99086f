#include "trace/examples.h"

#include <dimexpr/trace.h>

#include "expr/print.h"
#include "policy/guard_errors.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "scope/example.h"
#include "scope/lower.h"

static void check_example(dx_scope *scope, dx_id size, int64_t value)
{
    dx_context *cx = scope->cx;
    const dx_record *record = dx_find_record(scope, size);
    int64_t known;
    dx_id missing;

    if (value < 0 && !(record && record->is_signed))
        dx_fail(cx, DX_ERROR_SHAPE, "`%s` is a size, so it cannot have the example %" PRId64,
                dx_brief(cx, size).text, value);
    else if (record && record->is_data_size)
        dx_fail(cx, DX_ERROR_ARGUMENT, "`%s` depends on data, so it cannot have an example",
                dx_brief(cx, size).text);
    else if (dx_example_value(scope, size, &known, &missing) == DX_OK && known != value)
        dx_fail(cx, DX_ERROR_CONTRADICTION,
                "`%s` cannot have the example %" PRId64 ": it is %" PRId64 " already",
                dx_brief(cx, size).text, value, known);
}

/* The symbol that an input's signature solves for at this size, and its value there. */
static dx_id solve_for_example(dx_scope *scope, dx_id size, int64_t *value)
{
    dx_context *cx = scope->cx;
    dx_id missing;
    int64_t known;

    for (uint32_t i = 0; i < scope->solutions.count && dx_node_has(cx, size, DX_HAS_VARIABLE);
         i++) {
        dx_solution solution = scope->solutions.items[i];
        dx_id input = dx_make_leaf(cx, DX_KIND_INPUT, solution.input);
        if (dx_is_open_solution(scope, &solution) &&
            dx_lower_node(scope, dx_make_dim(cx, input, solution.axis)) == size &&
            dx_example_value(scope, solution.known, &known, &missing) == DX_OK &&
            dx_checked_sub(*value, known, value) &&
            dx_checked_floordiv(*value, solution.factor, value) == DX_OK)
            return solution.symbol;
    }
    return 0;
}

bool dx_give_example(dx_scope *scope, dx_id size, int64_t value)
{
    dx_id variable = dx_lower_node(scope, size);
    int64_t own = value;

    if (!dx_is_variable(scope->cx, variable))
        variable = solve_for_example(scope, variable, &own);
    bool is_new = variable && dx_set_new_example(scope, variable, own);
    check_example(scope, size, value);
    if (is_new && variable != size)
        check_example(scope, variable, own);
    return is_new;
}

void dx_check_examples(dx_scope *scope)
{
    uint32_t first = scope->checked_guards;

    /* Set first, since evaluating a guard may itself empty a cache and so reset it. */
    scope->checked_guards = scope->guards.count;
    for (uint32_t i = first; i < scope->guards.count && !dx_failed(scope->cx); i++) {
        dx_guard guard = scope->guards.items[i];
        int64_t holds;
        dx_id missing;
        if (dx_example_value(scope, guard.condition, &holds, &missing) != DX_ERROR_UNDECIDED &&
            !holds && !dx_failed(scope->cx))
            dx_refuse_on_examples(scope, &guard);
    }
    if (dx_failed(scope->cx))
        scope->checked_guards = 0;
}

/* For the host, whose example must not be dropped. */
static bool take_example(dx_scope *scope, dx_id size, int64_t value)
{
    dx_context *cx = scope->cx;
    bool is_new = dx_give_example(scope, size, value);
    dx_id missing;

    if (!is_new && dx_example_value(scope, size, &value, &missing) == DX_ERROR_UNDECIDED)
        dx_fail(cx, DX_ERROR_UNDECIDED,
                "`%s` cannot have an example of its own: it is `%s`, so give `%s` one first",
                dx_brief(cx, size).text, dx_brief(cx, dx_lower_node(scope, size)).text,
                dx_brief(cx, missing).text);
    return is_new;
}

static void trace_tensor(dx_scope *scope, dx_id tensor, dx_dims example)
{
    dx_context *cx = scope->cx;
    const dx_record *record = dx_find_record(scope, tensor);
    bool was_met = record != NULL, has_news = false;
    dx_id sizes[DX_MAX_RANK], owner = record && record->binding ? record->binding : tensor;
    dx_id known = record ? dx_find_record(scope, owner)->shape : 0;

    if (known && dx_node_count(cx, known) != example.rank)
        dx_fail(cx, DX_ERROR_RANK, "%s cannot have rank %zu: it has rank %" PRIu32 " already",
                dx_brief(cx, tensor).text, example.rank, dx_node_count(cx, known));
    if (!dx_check_list_length(cx, example.rank))
        return;
    for (uint32_t axis = 0; axis < example.rank; axis++)
        sizes[axis] = dx_make_dim(cx, owner, axis);
    if (!known && !dx_failed(cx))
        dx_set_shape(scope, owner, example.rank ? sizes : NULL, (uint32_t)example.rank);
    for (uint32_t axis = 0; example.dims && axis < example.rank && !dx_failed(cx); axis++)
        if (example.dims[axis] != DX_DYNAMIC)
            has_news |= take_example(scope, sizes[axis], example.dims[axis]);
    if (was_met && has_news)
        dx_check_examples(scope);
}

dx_expr dx_trace_tensor(dx_scope *scope, uint64_t id, dx_dims example)
{
    if (!dx_scope_is_usable(scope))
        return (dx_expr){0};
    dx_mark mark = dx_scope_begin(scope);
    dx_id tensor = dx_make_leaf(scope->cx, DX_KIND_TENSOR, (int64_t)id);
    if (tensor)
        trace_tensor(scope, tensor, example);
    return dx_scope_end_with(scope, mark, tensor);
}

dx_status dx_set_example(dx_scope *scope, dx_expr size, int64_t value)
{
    dx_id node = dx_scope_argument(scope, size, DX_TYPE_INTEGER, __func__);

    if (!node)
        return dx_scope_status(scope);
    dx_mark mark = dx_scope_begin(scope);
    if (dx_node_kind(scope->cx, node) != DX_KIND_SYMBOL && !dx_is_axis_of_variable(scope->cx, node))
        dx_fail(scope->cx, DX_ERROR_TYPE,
                "`%s` cannot have an example: it is no symbol, and no axis of an input or tensor",
                dx_brief(scope->cx, node).text);
    if (dx_admit(scope, node) && take_example(scope, node, value))
        dx_check_examples(scope);
    return dx_scope_end(scope, mark);
}
