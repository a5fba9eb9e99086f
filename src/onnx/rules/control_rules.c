/* Operators with subgraphs. */
#include "onnx/rules/induction.h"

/* A loop that surely ends by then is followed iteration by iteration, so that its ranks may change.
 * Nested loops multiply that work, so it may take only a part of the limit. */
enum { MOST_UNROLLED = 32, MOST_VISITS_TO_UNROLL = DX_ONNX_MAX_VISITS / 16 };

/* How deep the `And` nodes of a loop's condition are taken apart. */
enum { MOST_CONDITION_DEPTH = 4 };

/* Not known unless the tensor is one condition. */
static dx_expr condition_in(dxo_call *call, const dxo_value *value)
{
    dxo_list elements = value->type == DXO_BOOL ? dxo_elements(call, value) : (dxo_list){0};

    return elements.count == 1 ? elements.at[0] : DXO_NOT_KNOWN;
}

static dx_expr condition_input(dxo_call *call, size_t index)
{
    const dxo_value *value = dxo_input(call, index);
    dx_expr condition = condition_in(call, value);

    if (value->has_rank)
        dxo_same(call, dxo_product(call, value->sizes), dxo_number(call, 1));
    dxo_note_use(call, condition);
    if (dx_is_valid(condition))
        return condition;

    /* Nodes that branch on one tensor take the same branch, and so does this one in each case. */
    dx_expr *unknown = dxo_recall_for(call, DXO_DATA_CONDITION, value);
    if (!dx_is_valid(*unknown))
        *unknown = dxo_data_condition(call);
    return *unknown;
}

static void require_ports(dxo_call *call, const dxo_graph *graph, size_t inputs, size_t outputs)
{
    size_t needed = graph->input_count;

    while (needed > inputs && graph->inputs[needed - 1]->initializer)
        needed--;
    if (needed != inputs || graph->output_count < outputs)
        dxo_refuse(call, "its subgraph has %zu inputs and %zu outputs, and needs %zu and %zu",
                   graph->input_count, graph->output_count, inputs, outputs);
}

void dxo_if(dxo_call *call)
{
    bool holds = dxo_decide(call, condition_input(call, 0));
    dxo_found_attribute branch = dxo_subgraph(call, holds ? "then_branch" : "else_branch");

    require_ports(call, branch.graph, 0, call->output_count);
    dxo_run_graph(call, branch.graph, branch.function);
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] = DXO_VALUE(call, branch.graph->outputs[i]);
}

/* An output that is left without a rank takes the shape that the file declares. */
static void give_if_known(dxo_call *call, size_t index, const dxo_value *value)
{
    const dxo_variable *output = index < call->output_count ? call->node->outputs[index] : NULL;

    if (value->has_rank || value->kind != DXO_TENSOR || !output ||
        output->declared.element_type == 0)
        dxo_set_output(call, index, value);
}

static void give_stacked(dxo_call *call, size_t index, const dxo_value *item, dx_expr count,
                         int64_t axis)
{
    if (item->kind == DXO_TENSOR && item->has_rank) {
        size_t added = dxo_axis(call, axis, item->sizes.count + 1);

        item = dxo_tensor(call, item->type, dxo_insert(call, item->sizes, added, count));
    } else {
        item = dxo_unknown(call, item->type);
    }
    give_if_known(call, index, item);
}

static void feed_loop(dxo_iteration *loop, dx_expr index)
{
    dxo_call *call = loop->call;

    DXO_VALUE(call, loop->body.graph->inputs[0]) = dxo_scalar(call, DXO_INT64, index);
    DXO_VALUE(call, loop->body.graph->inputs[1]) =
        dxo_scalar(call, DXO_BOOL, dx_boolean(call->cx, true));
}

/* Without the input `cond`, the body's is ignored. */
static dx_expr next_condition(const dxo_iteration *loop)
{
    if (!dxo_optional_input(loop->call, 1))
        return dx_boolean(loop->call->cx, true);
    return condition_in(loop->call, DXO_VALUE(loop->call, loop->body.graph->outputs[0]));
}

/* Says whether the loop ended. If not, what its first iterations required still holds. */
static bool unroll(dxo_iteration *loop, dx_expr goes_on)
{
    dxo_call *call = loop->call;
    dxo_variable *const *results = loop->body.graph->outputs + loop->skipped_outputs;
    const dxo_value **values =
        DXO_NEW(call->arena, const dxo_value *, call->output_count + loop->state_count);
    int64_t most = INT64_MAX, count = 0;

    if (dx_is_valid(loop->most) && (!dx_get_constant(call->cx, loop->most, &most) ||
                                    (most > MOST_UNROLLED && most < INT32_MAX)))
        return false;
    for (size_t i = 0; i < loop->state_count; i++)
        values[i] = loop->initial[i];
    for (; count < most && !dxo_is(call, goes_on, false); count++) {
        if (!dxo_is(call, goes_on, true) || count == MOST_UNROLLED ||
            call->inference->visits > MOST_VISITS_TO_UNROLL)
            return false;
        dxo_run_body(loop, dxo_number(call, count), values);
        for (size_t i = 0; i < call->output_count || i < loop->state_count; i++)
            values[i] = DXO_VALUE(call, results[i]);
        goes_on = next_condition(loop);
    }
    for (size_t i = 0; i < call->output_count; i++)
        if (i < loop->state_count)
            give_if_known(call, i, values[i]);
        else if (values[i])
            give_stacked(call, i, values[i], dxo_number(call, count), 0);
    return true;
}

static bool is_invariant(const dxo_iteration *loop, dx_expr e)
{
    return dx_is_valid(e) && dx_is_same(dxo_in_iteration(loop, e, 0), e);
}

/* TensorFlow's exporter compares its counters as reals. That is as good while they are small. */
static dx_expr compared_integer(const dxo_iteration *loop, dx_expr side)
{
    dxo_call *call = loop->call;
    dx_expr integer = dxo_integer_behind(call, side);

    if (!dx_is_same(integer, side) && !is_invariant(loop, integer))
        dxo_require(call, dxo_compares_exactly(call, integer),
                    "its counter is too large for a float");
    return integer;
}

/* A number that is at least 0 just where a comparison of integers holds. */
static dx_expr margin_of(const dxo_iteration *loop, dx_expr comparison)
{
    dxo_call *call = loop->call;
    dx_kind kind = dx_kind_of(call->cx, comparison);
    bool is_less = kind == DX_KIND_LT || kind == DX_KIND_LE;

    if (!is_less && kind != DX_KIND_GT && kind != DX_KIND_GE)
        return DXO_NOT_KNOWN;

    dx_expr high = dx_operand(call->cx, comparison, is_less),
            low = dx_operand(call->cx, comparison, !is_less);
    if (!dx_is_valid(dxo_integer_behind(call, high)) || !dx_is_valid(dxo_integer_behind(call, low)))
        return DXO_NOT_KNOWN;
    high = compared_integer(loop, high);
    low = compared_integer(loop, low);

    dx_expr margin = dxo_sub(call, high, low);
    return kind == DX_KIND_LT || kind == DX_KIND_GT ? dxo_plus(call, margin, -1) : margin;
}

/* For `while (i < n)`: a margin m - s*t is first negative after iteration max(m // s + 1, 0). */
static dx_expr count_until_false(const dxo_iteration *loop, dx_expr goes_on)
{
    dxo_call *call = loop->call;

    if (is_invariant(loop, goes_on))
        return dxo_select(call, goes_on, dxo_number(call, INT64_MAX), dxo_number(call, 1));

    dx_expr margin = margin_of(loop, goes_on), first = dxo_in_iteration(loop, margin, 0);
    dx_expr slope = dxo_simplify(call, dxo_sub(call, first, dxo_in_iteration(loop, margin, 1)));

    if (!dxo_proves(call, dxo_at_least(call, slope, 1)) ||
        !dxo_proves(call,
                    dxo_eq(call, margin, dxo_sub(call, first, dxo_mul(call, slope, loop->index)))))
        return DXO_NOT_KNOWN;
    return dxo_max(call, dxo_plus(call, dxo_floordiv(call, first, slope), 2), dxo_number(call, 1));
}

/* `while (a and b)` ends with the first of them to fail. */
static dx_expr count_until_any_false(const dxo_iteration *loop, dx_expr goes_on, int depth)
{
    dx_context *cx = loop->call->cx;

    if (dx_kind_of(cx, goes_on) != DX_KIND_AND || depth == MOST_CONDITION_DEPTH)
        return count_until_false(loop, goes_on);

    dx_expr left = count_until_any_false(loop, dx_operand(cx, goes_on, 0), depth + 1);
    dx_expr right = count_until_any_false(loop, dx_operand(cx, goes_on, 1), depth + 1);
    return dxo_min(loop->call, left, right);
}

typedef struct counted_loop {
    dxo_iteration iteration;
    dx_expr count; /* if there is a first iteration; may be not known */
} counted_loop;

static void count_iterations(dxo_iteration *loop)
{
    dxo_call *call = loop->call;
    dx_expr goes_on = next_condition(loop);
    dx_expr count =
        dxo_is(call, goes_on, true) ? loop->most : count_until_any_false(loop, goes_on, 0);

    dxo_note_use(call, count);
    ((counted_loop *)loop)->count =
        dx_is_valid(loop->most) ? dxo_min(call, count, loop->most) : count;
}

/* With no iteration, ONNX Runtime gives a scan output 0 for each size that is not a constant. */
static const dxo_value *scan_item(const dxo_iteration *loop, size_t index, dx_expr count)
{
    dxo_call *call = loop->call;
    dxo_value *item = dxo_clone(call, dxo_collected_item(loop, index, true));
    dx_expr *sizes = dxo_copy(call, item->sizes);

    for (size_t i = 0; i < item->sizes.count; i++)
        if (dx_kind_of(call->cx, sizes[i]) != DX_KIND_CONSTANT)
            sizes[i] =
                dxo_select(call, dxo_at_least(call, count, 1), sizes[i], dxo_number(call, 0));
    item->sizes.at = sizes;
    return item;
}

void dxo_loop(dxo_call *call)
{
    size_t state_count = call->input_count > 2 ? call->input_count - 2 : 0;
    counted_loop counted = {.iteration = {.call = call,
                                          .body = dxo_subgraph(call, "body"),
                                          .initial = call->inputs + call->input_count - state_count,
                                          .state_count = state_count,
                                          .skipped_inputs = 2,
                                          .skipped_outputs = 1,
                                          .feed = feed_loop,
                                          .inspect = count_iterations}};
    dxo_iteration *loop = &counted.iteration;
    dx_expr zero = dxo_number(call, 0), count = zero;
    dx_expr starts =
        dxo_optional_input(call, 1) ? condition_input(call, 1) : dx_boolean(call->cx, true);

    for (size_t i = 0; i < state_count; i++)
        dxo_input(call, 2 + i);
    require_ports(call, loop->body.graph, 2 + state_count,
                  1 + (call->output_count > state_count ? call->output_count : state_count));
    if (dxo_optional_input(call, 0))
        loop->most = dxo_size(call, dxo_max(call, dxo_integer(call, 0), zero));
    if (unroll(loop, starts))
        return;
    dxo_find_invariant(loop, dx_is_valid(loop->most)
                                 ? dxo_and(call, starts, dxo_at_least(call, loop->most, 1))
                                 : starts);
    if (loop->extension)
        count = dx_is_valid(counted.count) ? counted.count : dxo_data_size(call, 0, loop->most);
    count = dxo_size(call, dxo_select(call, starts, count, zero));
    dxo_require_of_iterations(loop, count);
    for (size_t i = 0; i < call->output_count; i++)
        if (i < state_count)
            give_if_known(call, i, dxo_final_state(loop, i, count));
        else
            give_stacked(call, i, scan_item(loop, i - state_count, count), count, 0);
}

/* The body of a Scan sees each scanned input without the axis that is scanned. */
typedef struct scan {
    dxo_iteration iteration;
    const dxo_value **slices;
    size_t slice_count;
} scan;

static void feed_scan(dxo_iteration *iteration, dx_expr index)
{
    const scan *job = (const scan *)iteration;

    (void)index;
    for (size_t i = 0; i < job->slice_count; i++)
        DXO_VALUE(iteration->call, iteration->body.graph->inputs[iteration->state_count + i]) =
            job->slices[i];
}

/* Takes an axis from a value, whose size must be `*size` if that is known, and then is. */
static const dxo_value *without_axis(dxo_call *call, const dxo_value *value, int64_t named,
                                     dx_expr *size)
{
    if (value->kind != DXO_TENSOR || !value->has_rank)
        return dxo_unknown(call, value->type);

    size_t axis = dxo_axis(call, named, value->sizes.count);
    *size = dxo_same(call, *size, value->sizes.at[axis]);
    return dxo_tensor(call, value->type, dxo_remove(call, value->sizes, axis));
}

/* In opset 8 the first input is sequence_lens, and every other tensor starts with a batch axis. */
void dxo_scan(dxo_call *call)
{
    bool has_batch = call->opset < 9;
    size_t count = call->input_count - (has_batch && call->input_count > 0);
    int64_t scanned = dxo_needed_attribute(call, "num_scan_inputs")->integer;

    if (scanned < 1 || scanned > (int64_t)count || call->output_count + (size_t)scanned < count)
        dxo_refuse(call, "num_scan_inputs does not fit its inputs and outputs");

    size_t state_count = count - (size_t)scanned;
    dx_dims input_axes = dxo_constants(call, dxo_ints(call, "scan_input_axes", (size_t)scanned, 0));
    dx_dims output_axes = dxo_constants(
        call, dxo_ints(call, "scan_output_axes", call->output_count - state_count, 0));
    const dxo_value **inputs = DXO_NEW(call->arena, const dxo_value *, count);
    dx_expr batch = DXO_NOT_KNOWN, length = DXO_NOT_KNOWN;

    for (size_t i = 0; i < count; i++) {
        inputs[i] = dxo_input(call, has_batch + i);
        if (has_batch)
            inputs[i] = without_axis(call, inputs[i], 0, &batch);
        if (i >= state_count)
            inputs[i] = without_axis(call, inputs[i], input_axes.dims[i - state_count], &length);
    }

    scan job = {{.call = call,
                 .body = dxo_subgraph(call, "body"),
                 .initial = inputs,
                 .state_count = state_count,
                 .feed = feed_scan,
                 .most = dxo_size(call, length)},
                inputs + state_count,
                (size_t)scanned};
    length = job.iteration.most;
    require_ports(call, job.iteration.body.graph, count, call->output_count);
    dxo_find_invariant(&job.iteration, dxo_at_least(call, length, 1));
    dxo_require_of_iterations(&job.iteration, length);
    for (size_t i = 0; i < call->output_count; i++) {
        if (i < state_count)
            give_if_known(call, i, dxo_final_state(&job.iteration, i, length));
        else
            give_stacked(call, i, dxo_collected_item(&job.iteration, i - state_count, true), length,
                         output_axes.dims[i - state_count]);
        if (has_batch && call->outputs[i])
            give_stacked(call, i, call->outputs[i], batch, 0);
    }
}

static void feed_items(dxo_iteration *map, dx_expr index)
{
    dxo_call *call = map->call;

    for (size_t i = 0; i < call->input_count; i++) {
        const dxo_value *input = call->inputs[i];

        DXO_VALUE(call, map->body.graph->inputs[i]) =
            input->kind == DXO_SEQUENCE ? dxo_item_at(call, input, index) : input;
    }
}

static void map_each_item(dxo_iteration *map, size_t length)
{
    dxo_call *call = map->call;
    const dxo_value **items = DXO_NEW(call->arena, const dxo_value *, length * call->output_count);

    for (size_t k = 0; k < length; k++) {
        dxo_run_body(map, dxo_number(call, (int64_t)k), NULL);
        for (size_t i = 0; i < call->output_count; i++) {
            const dxo_value *item = DXO_VALUE(call, map->body.graph->outputs[i]);

            items[i * length + k] = item->kind == DXO_TENSOR ? item : dxo_unknown(call, item->type);
        }
    }
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] =
            dxo_sequence_of(call, items[i * length]->type, items + i * length, length);
}

void dxo_sequence_map(dxo_call *call)
{
    const dxo_value *first = dxo_input(call, 0);
    dxo_iteration map = {.call = call,
                         .body = dxo_subgraph(call, "body"),
                         .feed = feed_items,
                         .most = first->length};

    if (first->kind != DXO_SEQUENCE)
        dxo_give_up(call);
    for (size_t i = 1; i < call->input_count; i++)
        if (dxo_input(call, i)->kind == DXO_SEQUENCE)
            map.most = dxo_same(call, map.most, call->inputs[i]->length);
    require_ports(call, map.body.graph, call->input_count, call->output_count);
    if (first->part_count > 0 && call->inference->visits <= MOST_VISITS_TO_UNROLL) {
        map_each_item(&map, first->part_count);
        return;
    }
    dxo_find_invariant(&map, dxo_at_least(call, map.most, 1));
    dxo_require_of_iterations(&map, map.most);
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] = dxo_sequence_like(call, dxo_collected_item(&map, i, false), map.most);
}
