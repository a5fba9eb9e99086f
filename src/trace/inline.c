/* Applying one scope's graph inside another. What the callee took for granted of its inputs and
 * parameters is required of the arguments, before its guards, which may rely on it. */
#include <dimexpr/trace.h>

#include "base/template.h"
#include "expr/precision.h"
#include "expr/print.h"
#include "policy/guards.h"
#include "policy/signature.h"
#include "scope/lower.h"
#include "scope/lower_lists.h"
#include "trace/transfer.h"

static void require_of_argument(dx_scope *scope, dx_id condition, dx_status code,
                                const char *message, const dx_id *values, uint32_t value_count)
{
    dx_add_guard(scope, (dx_guard){.condition = condition,
                                   .kind = DX_GUARD_REQUIREMENT,
                                   .code = code,
                                   .message = dx_string(message),
                                   .values = values,
                                   .value_count = value_count,
                                   .axis = -1});
}

static void substitute(dx_transfer *transfer, dx_id from, dx_id to)
{
    dx_map_set(&transfer->arena, &transfer->nodes, from, to);
}

/* The shape that stands for an input of the callee. */
static dx_id pass_shape(dx_scope *scope, const dx_scope *callee, const dx_record *input,
                        dx_id argument)
{
    dx_context *cx = scope->cx;
    dx_id sizes = dx_admit_shape(scope, argument);
    bool is_known = dx_is_list_node(cx, sizes);
    uint32_t wanted = input->shape ? dx_node_count(callee->cx, input->shape) : input->least_rank;
    uint32_t rank = dx_node_count(cx, sizes);
    int64_t index = dx_node_value(callee->cx, input->node);

    if (is_known && (input->shape ? rank != wanted : rank < wanted))
        return dx_fail(cx, DX_ERROR_RANK,
                       "input %" PRId64 " of the inlined graph must have rank %s%" PRIu32
                       ", but `%s` has rank %" PRIu32,
                       index, input->shape ? "" : "at least ", wanted, dx_brief(cx, argument).text,
                       rank);
    if (is_known)
        return dx_is_list_node(cx, argument) ? sizes : argument;
    if (wanted > 0)
        dx_admit(scope, dx_make_dim(cx, argument, wanted - 1));
    if (!input->shape)
        return argument;

    dx_id values[] = {dx_make_constant(cx, index), 0, 0};
    values[1] = dx_make_constant(cx, wanted);
    values[2] = dx_make_unary(cx, DX_KIND_RANK, argument);
    require_of_argument(scope, dx_make_binary(cx, DX_KIND_EQ, values[2], values[1]), DX_ERROR_RANK,
                        "input {} of the inlined graph must have rank {}, but has rank {}", values,
                        DX_COUNT(values));
    return dx_unwrap(cx, dx_axes_of(cx, dx_wrap(cx, argument), wanted));
}

/* A fraction is read through its list, which requires it to be whole. */
static dx_id axis_of_argument(dx_transfer *transfer, dx_id input, int64_t axis)
{
    dx_context *cx = transfer->target->cx;
    dx_id shape = dx_transfer_node(transfer, input);
    dx_id list = dx_is_list_node(cx, shape) ? shape : dx_lower_node(transfer->target, shape);
    int64_t index = axis < 0 ? axis + dx_node_count(cx, list) : axis;
    bool is_there = dx_is_list_node(cx, list) && index >= 0 && index < dx_node_count(cx, list);
    dx_id size = is_there ? dx_node_operand(cx, list, (uint32_t)index) : 0;

    return dx_node_type(cx, size) == DX_TYPE_INTEGER && !dx_is_float(cx, size)
               ? size
               : dx_make_dim(cx, shape, axis);
}

/* So that a guard on `in0.d1` comes out on `b`, not on `[a, b].d1`. */
static void pass_open_axes(dx_transfer *transfer, const dx_record *input)
{
    const dx_context *source = transfer->source->cx;

    for (uint32_t axis = 0; axis < dx_node_count(source, input->shape); axis++) {
        dx_id size = dx_node_operand(source, input->shape, axis);
        if (dx_node_kind(source, size) == DX_KIND_DIM &&
            dx_node_operand(source, size, 0) == input->node &&
            dx_node_value(source, dx_node_operand(source, size, 1)) == axis)
            substitute(transfer, size, axis_of_argument(transfer, input->node, axis));
    }
}

static void pass_inputs(dx_transfer *transfer, const dx_expr *arguments)
{
    const dx_scope *callee = transfer->source;

    for (uint32_t i = 0; i < callee->records.count; i++) {
        const dx_record *record = &callee->records.items[i];
        if (dx_node_kind(callee->cx, record->node) != DX_KIND_INPUT)
            continue;
        dx_expr argument = arguments[(size_t)dx_node_value(callee->cx, record->node)];
        dx_id shape = dx_scope_argument(transfer->target, argument, DX_TYPE_LIST, "dx_inline");
        if (shape)
            substitute(transfer, record->node, pass_shape(transfer->target, callee, record, shape));
        if (!dx_failed(transfer->target->cx))
            pass_open_axes(transfer, record);
    }
}

/* Substitutes for a symbol of the callee, and requires the sign that it had there. */
static void pass_symbol(dx_transfer *transfer, const dx_record *symbol, dx_id value)
{
    dx_context *cx = transfer->target->cx;
    char message[DX_MAX_MESSAGE];
    dx_writer writer = dx_writer_on(message, sizeof message);
    dx_brief_text name = dx_brief(transfer->source->cx, symbol->node);

    substitute(transfer, symbol->node, value);
    if (!dx_admit(transfer->target, value) || symbol->is_signed)
        return;
    dx_write_doubling_braces(&writer, dx_string(name.text));
    dx_write(&writer, " is a size in the inlined graph, but would be {}");
    require_of_argument(transfer->target,
                        dx_make_binary(cx, DX_KIND_GE, value, dx_make_constant(cx, 0)),
                        DX_ERROR_SHAPE, message, &value, 1);
}

/* `name` for the number 1, then `name_2`, `name_3` and so on. */
static dx_id numbered_symbol(dx_transfer *transfer, dx_text name, uint32_t number)
{
    size_t capacity = name.length + sizeof "_4294967295";
    char *text = dx_allocate(&transfer->arena, capacity);

    if (!text)
        return 0;
    dx_writer writer = dx_writer_on(text, capacity);
    dx_write_text(&writer, name);
    if (number > 1)
        dx_write_format(&writer, "_%" PRIu32, number);
    return dx_make_symbol(transfer->target->cx, dx_string(text));
}

/* Doubles and then bisects to a free number after a taken one, so many calls stay cheap. */
static dx_id declare_data_size(dx_transfer *transfer, const dx_record *original)
{
    dx_scope *scope = transfer->target;
    dx_text name = dx_node_name(transfer->source->cx, original->node);
    uint32_t taken = 0, vacant = 1;

    for (; vacant != 0 && dx_find_record(scope, numbered_symbol(transfer, name, vacant));
         vacant *= 2)
        taken = vacant;
    while (vacant - taken > 1) {
        uint32_t middle = taken + (vacant - taken) / 2;
        if (dx_find_record(scope, numbered_symbol(transfer, name, middle)))
            taken = middle;
        else
            vacant = middle;
    }
    dx_id fresh = numbered_symbol(transfer, name, vacant);
    if (fresh)
        dx_add_parameter(scope, dx_node_name(scope->cx, fresh), original->is_signed);
    dx_record *record = dx_failed(scope->cx) ? NULL : dx_change_record(scope, fresh);
    if (record)
        record->is_data_size = true;
    return fresh;
}

/* A parameter that is new to the scope keeps its sign. */
static dx_id adopt_parameter(dx_transfer *transfer, const dx_record *parameter)
{
    dx_scope *scope = transfer->target;
    dx_id symbol = dx_transfer_node(transfer, parameter->node);

    if (symbol && !dx_find_record(scope, symbol))
        dx_add_parameter(scope, dx_node_name(scope->cx, symbol), parameter->is_signed);
    return symbol;
}

/* Lists the records of the data-dependent sizes that get no argument. */
static void pass_parameters(dx_transfer *transfer, const dx_expr *arguments, size_t count,
                            dx_ids *data_sizes)
{
    const dx_scope *callee = transfer->source;
    size_t used = callee->input_count;

    for (uint32_t i = 0; i < callee->records.count && !dx_failed(transfer->target->cx); i++) {
        const dx_record *record = &callee->records.items[i];
        if (!dx_is_parameter(callee, record))
            continue;
        if (used < count)
            pass_symbol(transfer, record,
                        dx_scope_argument(transfer->target, arguments[used++], DX_TYPE_INTEGER,
                                          "dx_inline"));
        else if (record->is_data_size)
            (void)DX_PUSH(&transfer->arena, data_sizes, i);
        else
            pass_symbol(transfer, record, adopt_parameter(transfer, record));
    }
    for (uint32_t i = 0; i < data_sizes->count; i++) {
        const dx_record *record = &callee->records.items[data_sizes->items[i]];
        substitute(transfer, record->node, declare_data_size(transfer, record));
    }
}

/* `(axis - known) // factor`. A remainder is found when the axis is checked. */
static void solve_argument(dx_transfer *transfer, dx_id input, const dx_solution *solution)
{
    dx_context *cx = transfer->target->cx;
    dx_id value = axis_of_argument(transfer, input, solution->axis);
    dx_id known = dx_transfer_node(transfer, solution->known);

    if (known != dx_make_constant(cx, 0))
        value = dx_make_binary(cx, DX_KIND_SUB, value, known);
    if (solution->factor != 1)
        value = dx_make_binary(cx, DX_KIND_FLOORDIV, value, dx_make_constant(cx, solution->factor));
    pass_symbol(transfer, dx_find_record(transfer->source, solution->symbol), value);
}

/* A run that the signature shares with another input. */
static void check_run_of_argument(dx_transfer *transfer, const dx_record *input,
                                  const dx_items *items)
{
    dx_context *cx = transfer->target->cx;
    const dx_context *source = transfer->source->cx;
    uint32_t head = dx_count_leading_elements(source, items);
    dx_id values[] = {dx_make_constant(cx, dx_node_value(source, input->node)), 0, 0};

    values[1] = dx_transfer_node(transfer, items->at[head]);
    values[2] =
        dx_make_middle(cx, dx_transfer_node(transfer, input->node), head, items->count - head - 1);
    if (values[1] != values[2])
        require_of_argument(
            transfer->target, dx_make_binary(cx, DX_KIND_LIST_EQ, values[2], values[1]),
            DX_ERROR_SHAPE, "input {} of the inlined graph must have the axes {}, but has {}",
            values, DX_COUNT(values));
}

static void check_argument(dx_transfer *transfer, const dx_record *input)
{
    dx_context *cx = transfer->target->cx, *source = transfer->source->cx;
    dx_items items;

    if (!dx_read_items(source, dx_declared_sizes(input), &items))
        return;
    for (uint32_t i = 0; i < items.count; i++) {
        int32_t axis = dx_axis_of_item(source, &items, i);
        dx_id values[4];

        if (dx_has_list_type(source, items.at[i])) {
            check_run_of_argument(transfer, input, &items);
            continue;
        }
        values[0] = dx_make_constant(cx, axis);
        values[1] = dx_make_constant(cx, dx_node_value(source, input->node));
        values[2] = dx_transfer_node(transfer, items.at[i]);
        values[3] = axis_of_argument(transfer, input->node, axis);
        if (values[2] != values[3])
            require_of_argument(
                transfer->target, dx_make_binary(cx, DX_KIND_EQ, values[3], values[2]),
                DX_ERROR_SHAPE, "axis {} of input {} of the inlined graph must be {}, but is {}",
                values, DX_COUNT(values));
    }
}

static void pass_signature(dx_transfer *transfer)
{
    const dx_scope *callee = transfer->source;
    dx_context *cx = transfer->target->cx;
    dx_id *inputs = DX_NEW(&transfer->arena, dx_id, callee->input_count);

    for (uint32_t i = 0; i < callee->records.count && !dx_failed(cx); i++) {
        const dx_record *record = &callee->records.items[i];
        if (record->binding)
            substitute(transfer, record->node, dx_transfer_node(transfer, record->binding));
        else if (dx_node_kind(callee->cx, record->node) == DX_KIND_INPUT)
            inputs[dx_node_value(callee->cx, record->node)] = record->node;
    }
    for (uint32_t i = 0; i < callee->solutions.count && !dx_failed(cx); i++)
        if (dx_is_open_solution(callee, &callee->solutions.items[i]))
            solve_argument(transfer, inputs[callee->solutions.items[i].input],
                           &callee->solutions.items[i]);
    for (uint32_t i = 0; i < callee->records.count && !dx_failed(cx); i++)
        if (dx_node_kind(callee->cx, callee->records.items[i].node) == DX_KIND_INPUT)
            check_argument(transfer, &callee->records.items[i]);
}

static void pass_guards(dx_transfer *transfer, const dx_ids *data_sizes)
{
    const dx_scope *callee = transfer->source;
    dx_scope *scope = transfer->target;

    for (uint32_t i = 0; i < data_sizes->count && !dx_failed(scope->cx); i++) {
        const dx_record *from = &callee->records.items[data_sizes->items[i]];
        dx_id bound = dx_transfer_node(transfer, from->data_bound);
        dx_record *record = dx_change_record(scope, dx_transfer_node(transfer, from->node));
        if (record)
            record->data_bound = bound;
    }
    for (uint32_t i = 0; i < callee->guards.count && !dx_failed(scope->cx); i++) {
        dx_guard guard = dx_transfer_guard(transfer, i);
        guard.span = (dx_span){0};
        /* The arguments are not wrong: they take another branch than the callee's trace did. */
        if (dx_admit(scope, guard.condition) && !dx_add_guard(scope, guard) &&
            guard.kind == DX_GUARD_DECISION && scope->cx->error.code == DX_ERROR_REQUIREMENT)
            scope->cx->error.code = DX_MISS;
    }
}

/* An output keeps its checks: a shape's signs, and that a fraction is whole. */
static dx_id take_output(dx_transfer *transfer, uint32_t index)
{
    dx_context *cx = transfer->target->cx;
    dx_id value = dx_transfer_node(transfer, transfer->source->outputs.items[index].value);

    if (dx_node_type(cx, value) == DX_TYPE_FRACTION || dx_is_float(cx, value))
        value = dx_make_unary(cx, DX_KIND_WHOLE, value);
    if (dx_admit(transfer->target, value) && dx_has_list_type(cx, value) &&
        dx_node_kind(cx, dx_lower_node(transfer->target, value)) != DX_KIND_STRIDES)
        dx_admit_shape(transfer->target, value);
    return value;
}

static bool check_call(dx_scope *scope, const dx_scope *callee, size_t argument_count,
                       size_t result_count)
{
    size_t parameters = 0;

    for (uint32_t i = 0; i < callee->records.count; i++)
        parameters += dx_is_parameter(callee, &callee->records.items[i]);
    if (callee == scope)
        dx_fail(scope->cx, DX_ERROR_ARGUMENT, "cannot inline a scope in itself: inline a copy");
    dx_check_mapped(scope->cx, callee);
    if (argument_count < callee->input_count || argument_count > callee->input_count + parameters)
        dx_fail(scope->cx, DX_ERROR_ARGUMENT,
                "the inlined graph has %" PRIu32 " input%s and %zu parameter%s, "
                "but got %zu argument%s",
                callee->input_count, dx_plural(callee->input_count), parameters,
                dx_plural(parameters), argument_count, dx_plural(argument_count));
    if (result_count != callee->outputs.count)
        dx_fail(scope->cx, DX_ERROR_ARGUMENT,
                "the inlined graph has %" PRIu32 " output%s, but got room for %zu result%s",
                callee->outputs.count, dx_plural(callee->outputs.count), result_count,
                dx_plural(result_count));
    return !dx_failed(scope->cx);
}

dx_status dx_inline(dx_scope *scope, const dx_scope *callee, const dx_expr *arguments,
                    size_t argument_count, dx_expr *results, size_t result_count)
{
    if (dx_scope_is_usable(scope) && dx_check_source(scope->cx, callee) &&
        check_call(scope, callee, argument_count, result_count)) {
        dx_mark mark = dx_scope_begin(scope);
        dx_transfer transfer = dx_transfer_on(scope, callee);
        dx_ids data_sizes = {0};

        pass_inputs(&transfer, arguments);
        pass_parameters(&transfer, arguments, argument_count, &data_sizes);
        pass_signature(&transfer);
        pass_guards(&transfer, &data_sizes);
        dx_transfer_float_limits(&transfer);
        for (uint32_t i = 0; i < result_count; i++)
            results[i] = dx_wrap(scope->cx, take_output(&transfer, i));
        dx_arena_free(&transfer.arena);
        dx_scope_end(scope, mark);
    }
    for (size_t i = 0; i < result_count && dx_scope_status(scope) != DX_OK; i++)
        results[i] = (dx_expr){0};
    return dx_scope_status(scope);
}
