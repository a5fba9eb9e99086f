#include "shape/operation.h"

#include "base/template.h"
#include "base/utf8.h"
#include "expr/print.h"
#include "policy/effort.h"
#include "policy/guard_errors.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "scope/example.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"

bool dx_begin_operation(dx_operation *op, dx_scope *scope, const char *name, dx_text origin)
{
    *op = (dx_operation){.scope = scope, .name = name};
    if (!dx_scope_is_usable(scope))
        return false;
    op->cx = scope->cx;
    op->mark = dx_scope_begin(scope);
    scope->origin = origin;
    return true;
}

dx_expr dx_end_operation(dx_operation *op, dx_id result)
{
    if (!op->cx)
        return (dx_expr){0, 0};
    if (dx_node_kind(op->cx, result) == DX_KIND_LIST)
        result = dx_admit_known_shape(op->scope, dx_for_reading(op->scope, result));
    else if (dx_node_kind(op->cx, result) == DX_KIND_LIST_JOIN)
        result = dx_admit(op->scope, result) ? dx_lower_node(op->scope, result) : 0;
    op->scope->origin = dx_string(NULL);
    return dx_scope_end_with(op->scope, op->mark, dx_for_reading(op->scope, result));
}

void dx_set_subject(dx_operation *op, const char *subject, dx_id first, dx_id second)
{
    op->subject = subject;
    memset(op->shown, 0, sizeof op->shown);
    op->shown[0] = first;
    op->shown[1] = second;
}

/* The pattern is the user's text, and must stay one line of UTF-8 with no placeholder in it. */
static void write_pattern_clause(dx_writer *writer, dx_text pattern)
{
    size_t shown = (size_t)dx_shown_length(pattern);

    dx_write(writer, " by \"");
    for (size_t at = 0, length; at < shown; at += length ? length : 1) {
        length = dx_character_length((dx_text){pattern.data + at, shown - at});
        if (length == 0 || (unsigned char)pattern.data[at] < ' ')
            dx_write(writer, pattern.data[at] == '\t' ? " " : "?");
        else
            dx_write_doubling_braces(writer, (dx_text){pattern.data + at, length});
    }
    dx_write(writer, shown < pattern.length ? "...\"" : "\"");
}

/* Adds a guard that lacks only its values: the subject's, and then `a` and `b`. */
static bool add_operation_guard(dx_operation *op, dx_guard guard, dx_id a, dx_id b)
{
    dx_context *cx = op->cx;
    dx_id values[DX_MOST_SUBJECT_VALUES + 2];

    for (size_t i = 0; i < DX_MOST_SUBJECT_VALUES && op->shown[i]; i++)
        values[guard.value_count++] = op->shown[i];
    if (a)
        values[guard.value_count++] = a;
    if (b)
        values[guard.value_count++] = b;
    for (uint32_t i = 0; i < guard.value_count; i++)
        values[i] = dx_for_reading(op->scope, values[i]);
    guard.values = values;
    guard.condition = dx_for_reading(op->scope, guard.condition);
    if (dx_add_guard(op->scope, guard))
        return true;
    /* A condition that was folded has no sides left to report. */
    if (cx->error.code == guard.code && dx_is_constant_node(cx, a) && dx_is_constant_node(cx, b)) {
        cx->error.values[0] = dx_node_value(cx, a);
        cx->error.values[1] = dx_node_value(cx, b);
    }
    return false;
}

bool dx_demand(dx_operation *op, dx_id condition, dx_status code, int32_t axis, dx_id a, dx_id b,
               const char *cause, ...)
{
    if (dx_failed(op->cx) || dx_is_boolean(op->cx, condition, true))
        return !dx_failed(op->cx);

    char message[DX_MAX_MESSAGE];
    dx_writer writer = dx_writer_on(message, sizeof message);
    va_list arguments;

    dx_write(&writer, op->subject ? op->subject : dx_call_name(op->name));
    if (op->pattern.length > 0)
        write_pattern_clause(&writer, op->pattern);
    dx_write(&writer, ": ");
    va_start(arguments, cause);
    dx_write_arguments(&writer, cause, arguments);
    va_end(arguments);
    dx_mark_cut(&writer);

    dx_guard guard = {.condition = condition,
                      .kind = DX_GUARD_REQUIREMENT,
                      .code = code,
                      .message = dx_string(message),
                      .axis = axis < 0 ? DX_NO_AXIS : axis};
    return add_operation_guard(op, guard, a, b);
}

dx_id dx_reaches(dx_operation *op, dx_id value, int64_t least)
{
    const dx_record *record = value ? dx_find_record(op->scope, value) : NULL;

    if (record && record->range.low >= least)
        return dx_make_boolean(op->cx, true);
    return dx_fold_with(op->cx, DX_KIND_GE, value, least);
}

bool dx_operation_proves(dx_operation *op, dx_id condition)
{
    if (dx_failed(op->cx) || dx_node_kind(op->cx, condition) == DX_KIND_BOOLEAN)
        return dx_is_boolean(op->cx, condition, true);
    return dx_try_to_prove(op->scope, condition);
}

/* The literal for a lowered node without variables; any other node as it is. The simplifier would
 * not do: it may remove an error, and an operation may drop the element that has one. */
static dx_id evaluate_if_constant(dx_operation *op, dx_id node)
{
    dx_context *cx = op->cx;
    int64_t value;
    dx_id missing;

    if (dx_failed(cx) || dx_node_count(cx, node) == 0 || dx_node_has(cx, node, DX_HAS_VARIABLE))
        return node;

    dx_status status = dx_example_value(op->scope, node, &value, &missing);
    if (status != DX_OK) {
        char fault[DX_MAX_MESSAGE];
        dx_writer writer = dx_writer_on(fault, sizeof fault);
        dx_write_example_fault(op->scope, &writer, node, NULL);
        DX_REFUSE(op, status, "%s", fault);
        return 0;
    }
    return dx_make_literal(cx, dx_node_type(cx, node), value);
}

/* An admitted list with its elements lowered and evaluated. */
static dx_id evaluate_elements(dx_operation *op, dx_id list)
{
    dx_context *cx = op->cx;
    dx_id lowered = dx_lower_node(op->scope, list);
    dx_id elements[DX_MAX_RANK];
    uint32_t count = dx_node_count(cx, lowered);

    if (!lowered)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        elements[i] = evaluate_if_constant(op, dx_node_operand(cx, lowered, i));
    return dx_make(cx, DX_KIND_LIST, elements, count);
}

dx_id dx_integer_argument(dx_operation *op, dx_expr e)
{
    dx_id node = dx_scope_argument(op->scope, e, DX_TYPE_FRACTION, op->name);

    if (!node || !dx_admit(op->scope, node))
        return 0;
    return evaluate_if_constant(op, dx_lower_node(op->scope, node));
}

dx_id dx_list_argument(dx_operation *op, dx_expr e)
{
    dx_id node = dx_scope_argument(op->scope, e, DX_TYPE_LIST, op->name);

    if (!node || !dx_admit(op->scope, node))
        return 0;
    if (!dx_is_list_node(op->cx, node))
        node = dx_lower_node(op->scope, node);
    /* The facts may settle a choice. */
    if (dx_node_kind(op->cx, node) == DX_KIND_SELECT)
        node = dx_simplify_node(op->scope, node);
    return dx_is_list_node(op->cx, node) ? evaluate_elements(op, node) : node;
}

dx_id dx_shape_argument(dx_operation *op, dx_expr e)
{
    dx_id list = dx_list_argument(op, e);

    return list && dx_admit_shape(op->scope, list) ? list : 0;
}

bool dx_check_array_argument(dx_operation *op, const void *items, size_t count, size_t least)
{
    if (count < least)
        dx_fail(op->cx, DX_ERROR_ARGUMENT, "%s needs at least one shape", dx_call_name(op->name));
    else if (count > 0 && !items)
        dx_fail(op->cx, DX_ERROR_ARGUMENT, "%s was given NULL for %zu items",
                dx_call_name(op->name), count);
    return !dx_failed(op->cx);
}

int64_t dx_known_rank(dx_operation *op, dx_id shape)
{
    if (dx_failed(op->cx))
        return DX_ANY_RANK;
    if (dx_is_list_node(op->cx, shape))
        return dx_node_count(op->cx, shape);

    /* A fact or an earlier operation may have fixed it. */
    dx_interval rank = dx_bound_node(op->scope, dx_make_unary(op->cx, DX_KIND_RANK, shape));
    return dx_interval_is_point(rank) ? rank.low : DX_ANY_RANK;
}

static bool refuse_unknown_rank(dx_operation *op, dx_id shape)
{
    dx_brief_text name = dx_brief(op->cx, shape);

    bool is_tensor = dx_node_kind(op->cx, shape) == DX_KIND_TENSOR;

    if (!dx_is_input_or_tensor(op->cx, shape))
        return DX_REFUSE(op, DX_ERROR_RANK, "the rank of %s is not known", name.text);
    if (op->scope->span.line == 0)
        return DX_REFUSE(op, DX_ERROR_RANK, "the rank of %s is not known; give it with %s",
                         name.text, is_tensor ? "an example" : "bind_input");
    return DX_REFUSE(op, DX_ERROR_RANK,
                     "the rank of %s is not known; give it as `given %s = [?, ?]`%s", name.text,
                     name.text, is_tensor ? "" : ", with --in, or on an `input` line");
}

bool dx_get_sizes(dx_operation *op, dx_id shape, int64_t rank, dx_sizes *sizes)
{
    dx_context *cx = op->cx;
    int64_t known = dx_known_rank(op, shape);
    bool is_list = dx_is_list_node(cx, shape);

    sizes->rank = 0;
    if (rank == DX_ANY_RANK && known == DX_ANY_RANK)
        return refuse_unknown_rank(op, shape);
    if (rank > DX_MAX_RANK)
        return DX_REFUSE(op, DX_ERROR_LIMIT, "%" PRId64 " axes are more than DX_MAX_RANK (%d)",
                         rank, DX_MAX_RANK);
    if (rank == DX_ANY_RANK) {
        rank = known;
    } else if (rank != known) {
        dx_id found =
            is_list ? dx_make_constant(cx, known) : dx_make_unary(cx, DX_KIND_RANK, shape);
        if (!dx_demand(op, dx_fold_with(cx, DX_KIND_EQ, found, rank), DX_ERROR_RANK, DX_NO_AXIS,
                       shape, found, "{} has rank {}, not %" PRId64, rank))
            return false;
    }
    for (uint32_t i = 0; i < rank; i++)
        sizes->at[sizes->rank++] =
            is_list ? dx_node_operand(cx, shape, i) : dx_make_dim(cx, shape, i);
    if (is_list || !dx_admit(op->scope, dx_make_shape(op, sizes)))
        return is_list;
    for (uint32_t i = 0; i < rank; i++)
        sizes->at[i] = dx_lower_node(op->scope, sizes->at[i]);
    return !dx_failed(cx);
}

bool dx_pick_axis(dx_operation *op, int64_t axis, uint32_t count, uint32_t *picked)
{
    int64_t end = count;

    *picked = 0;
    if (count == 0)
        return DX_REFUSE(op, DX_ERROR_AXIS, "axis %" PRId64 " is out of range at rank 0", axis);
    if (axis < -end || axis >= end)
        return DX_REFUSE(op, DX_ERROR_AXIS,
                         "axis %" PRId64 " is out of the range %" PRId64 " to %" PRId64, axis, -end,
                         end - 1);
    *picked = (uint32_t)(axis < 0 ? axis + end : axis);
    return !dx_failed(op->cx);
}

bool dx_finish_values(dx_operation *op, dx_id *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        values[i] = evaluate_if_constant(op, values[i]);
    return dx_try_to_simplify(op->scope, values, count);
}

dx_id dx_finish_value(dx_operation *op, dx_id value)
{
    return dx_finish_values(op, &value, 1) ? value : 0;
}

bool dx_append_size(dx_operation *op, dx_sizes *sizes, dx_id size)
{
    if (sizes->rank == DX_MAX_RANK)
        return DX_REFUSE(op, DX_ERROR_LIMIT, "the result has more axes than DX_MAX_RANK (%d)",
                         DX_MAX_RANK);
    sizes->at[sizes->rank++] = size;
    return true;
}
