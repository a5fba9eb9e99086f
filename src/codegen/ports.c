/* A program's parameters and inputs, and the checks of its signature. */
#include "codegen/generator.h"
#include "policy/explain.h"
#include "scope/lower.h"
#include "scope/lower_lists.h"

static void add_parameter_port(dx_generator *g, const dx_record *record)
{
    uint32_t flags = (record->is_signed ? DX_PARAMETER_SIGNED : 0) |
                     (record->is_data_size ? DX_PARAMETER_DATA : 0);
    dx_image_parameter parameter = {dx_store_name(g, dx_node_name(g->cx, record->node)), flags,
                                    false};

    if (DX_PUSH(&g->arena, &g->image.parameters, parameter) &&
        DX_PUSH(&g->arena, &g->signs, !record->is_signed))
        dx_map_set_index(&g->arena, &g->registers, record->node, g->image.parameters.count - 1);
}

static void describe_input_port(dx_generator *g, const dx_record *record)
{
    dx_image_input *input = &g->image.inputs.items[dx_node_value(g->cx, record->node)];

    input->name = dx_store_name(g, record->name);
    input->rule = record->shape ? DX_INPUT_EXACT_RANK : DX_INPUT_LEAST_RANK;
    input->rank = record->shape ? dx_node_count(g->cx, record->shape) : record->least_rank;
}

static void add_ports(dx_generator *g)
{
    const dx_scope *scope = g->scope;
    dx_image *image = &g->image;

    image->takes_more_inputs = scope->declared_input_count == 0;
    image->inputs.items = DX_NEW(&g->arena, dx_image_input, scope->input_count);
    g->first_axes = DX_NEW(&g->arena, uint32_t, scope->input_count);
    if (dx_failed(g->cx))
        return;
    for (; image->inputs.count < scope->input_count; image->inputs.count++)
        image->inputs.items[image->inputs.count] = (dx_image_input){.rule = DX_INPUT_IGNORED};

    for (uint32_t i = 0; i < scope->records.count; i++) {
        const dx_record *record = &scope->records.items[i];
        dx_kind kind = dx_node_kind(g->cx, record->node);
        if (kind == DX_KIND_INPUT)
            describe_input_port(g, record);
        else if (dx_is_parameter(scope, record))
            add_parameter_port(g, record);
    }
    for (uint32_t i = 0; i < image->inputs.count; i++) {
        g->first_axes[i] = g->signs.count;
        for (uint32_t axis = 0; axis < image->inputs.items[i].rank; axis++)
            (void)DX_PUSH(&g->arena, &g->signs, true);
    }
    image->first_step = g->signs.count;
}

static uint32_t axis_register_of(dx_generator *g, uint32_t input, int32_t axis)
{
    if (axis >= 0)
        return g->first_axes[input] + (uint32_t)axis;
    if (g->image.inputs.items[input].rule == DX_INPUT_EXACT_RANK)
        return g->first_axes[input] + g->image.inputs.items[input].rank - (uint32_t)-axis;
    return dx_register_of(g, dx_make_dim(g->cx, dx_make_leaf(g->cx, DX_KIND_INPUT, input), axis));
}

/* Gives a symbol the only value that can make its axis right. If that is not whole, or is a
 * negative size, the symbol gets another, and the check of the axis fails. */
static void solve_symbol(dx_generator *g, const dx_solution *solution)
{
    dx_id known = dx_lower_node(g->scope, solution->known);
    uint32_t reg = axis_register_of(g, solution->input, solution->axis);

    /* `known` is the axis's size with 0 for the symbol, such as `2 * 0`. */
    if (!dx_node_has(g->cx, known, DX_HAS_VARIABLE))
        known = dx_simplify_node(g->scope, known);
    if (known != dx_make_constant(g->cx, 0))
        reg = dx_add_step(g, DX_OP_SUB, reg, dx_register_of(g, known), 0);
    if (solution->factor != 1)
        reg = dx_add_step(g, DX_OP_FLOORDIV, reg, dx_constant_register(g, solution->factor), 0);
    if (dx_failed(g->cx))
        return;
    if (!g->signs.items[reg] && !dx_find_record(g->scope, solution->symbol)->is_signed)
        reg = dx_add_step(g, DX_OP_MAX, reg, dx_constant_register(g, 0), 0);
    dx_map_set_index(&g->arena, &g->registers, solution->symbol, reg);

    dx_text name = dx_node_name(g->cx, solution->symbol);
    if (name.length < DX_MAX_MESSAGE)
        dx_add_note(g, DX_NOTE_STEP, reg, (dx_span){0}, name);
}

/* Of a size that is the name of an earlier axis, which an exporter may have repeated by mistake. */
static void write_namesake(dx_generator *g, dx_writer *writer, dx_id size)
{
    uint32_t index = dx_map_get_index(&g->namesakes, size);

    if (index == DX_NO_INDEX)
        return;
    const dx_solution *first = &g->scope->solutions.items[index];
    dx_write_format(writer, ": axis %" PRId32 " of input `", first->axis);
    dx_write_escaped_node(g, writer, dx_make_leaf(g->cx, DX_KIND_INPUT, first->input));
    dx_write(writer, "` has the same name");
}

/* The end of the message for an axis that is not `size`, which is no constant. */
static void write_expected_size(dx_generator *g, dx_writer *writer, dx_id size, dx_id solved)
{
    dx_write(writer, solved ? ", which is not " : ", but must be ");
    dx_write_escaped_node(g, writer, size);
    if (solved) {
        dx_write(writer, dx_find_record(g->scope, solved)->is_signed ? " for any whole "
                                                                     : " for any size ");
        dx_write_escaped_node(g, writer, solved);
    } else {
        dx_write(writer, ", which is ");
        dx_write_register_field(writer, dx_register_of(g, dx_lower_node(g->scope, size)));
        write_namesake(g, writer, size);
    }
}

static void check_axis_size(dx_generator *g, uint32_t input, int32_t axis, dx_id size, dx_id solved)
{
    uint32_t actual = axis_register_of(g, input, axis);
    uint32_t expected = dx_register_of(g, dx_lower_node(g->scope, size));
    char text[DX_MAX_MESSAGE];
    dx_writer writer = dx_writer_on(text, sizeof text);

    if (actual == expected || dx_failed(g->cx))
        return;
    dx_image_check check = {dx_add_step(g, DX_OP_EQ, actual, expected, 0), DX_ERROR_SHAPE, -1,
                            (int32_t)input, axis};
    if (!dx_is_constant_node(g->cx, size))
        write_expected_size(g, &writer, size, solved);
    dx_span span = dx_span_of(g, dx_make_leaf(g->cx, DX_KIND_INPUT, input));
    if (span.line > 0)
        dx_add_note(g, DX_NOTE_CHECK, g->image.checks.count, span, (dx_text){0});
    dx_add_reason(g, (dx_image_reason){g->image.checks.count, check.condition, {actual, expected}},
                  dx_string(text));
    (void)DX_PUSH(&g->arena, &g->image.checks, check);
}

/* A run of axes that an input shares with earlier ones. */
static void check_shared_run(dx_generator *g, uint32_t index, dx_id input, dx_id run)
{
    dx_id condition = dx_run_matches_signature(g->scope, input);
    char text[DX_MAX_MESSAGE];
    dx_writer writer = dx_writer_on(text, sizeof text);

    if (!condition || dx_is_boolean(g->cx, condition, true))
        return;
    dx_id other = dx_sliced_list(g->cx, run);
    dx_write(&writer, "input `");
    dx_write_escaped_node(g, &writer, input);
    dx_write_format(&writer, "` is {i%" PRIu32 "}, but must have the axes ", index);
    dx_write_escaped_node(g, &writer, run);
    if (dx_is_readable_input(g, other)) {
        dx_write(&writer, ", where `");
        dx_write_escaped_node(g, &writer, other);
        dx_write_format(&writer, "` is {i%" PRId64 "}", dx_node_value(g->cx, other));
    }
    dx_add_note(g, DX_NOTE_CHECK, g->image.checks.count, dx_span_of(g, input), dx_string(text));
    dx_image_check check = {dx_register_of(g, condition), DX_ERROR_SHAPE, -1, -1, -1};
    (void)DX_PUSH(&g->arena, &g->image.checks, check);
}

static void check_signature(dx_generator *g, uint32_t index, const dx_map *solved_by)
{
    dx_id input = dx_make_leaf(g->cx, DX_KIND_INPUT, index);
    const dx_record *record = dx_find_record(g->scope, input);
    dx_items items;

    if (!record || !dx_read_items(g->cx, dx_declared_sizes(record), &items))
        return;
    for (uint32_t i = 0; i < items.count; i++) {
        int32_t axis = dx_axis_of_item(g->cx, &items, i);

        if (dx_has_list_type(g->cx, items.at[i]))
            check_shared_run(g, index, input, items.at[i]);
        else
            check_axis_size(
                g, index, axis, items.at[i],
                dx_map_get(solved_by, dx_key_of_index(axis_register_of(g, index, axis))));
    }
}

void dx_generate_signature(dx_generator *g)
{
    dx_scope *scope = g->scope;
    dx_map solved_by = {0}; /* from the register of an axis to its symbol */

    add_ports(g);
    dx_find_input_names(scope, &g->arena, &g->input_names);
    for (uint32_t i = 0; i < scope->solutions.count && !dx_failed(g->cx); i++) {
        const dx_solution *solution = &scope->solutions.items[i];
        if (!dx_is_open_solution(scope, solution))
            continue;
        solve_symbol(g, solution);
        if (solution->factor == 1 && solution->known == dx_make_constant(g->cx, 0))
            dx_map_set_index(&g->arena, &g->namesakes, solution->symbol, i);
        dx_map_set(&g->arena, &solved_by,
                   dx_key_of_index(axis_register_of(g, solution->input, solution->axis)),
                   solution->symbol);
    }
    for (uint32_t i = 0; i < g->image.inputs.count && !dx_failed(g->cx); i++)
        check_signature(g, i, &solved_by);
}
