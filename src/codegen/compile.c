/* From a scope to a program: the signature, the guards, the outputs, and last the messages. */
#include <dimexpr/compile.h>

#include "codegen/generator.h"
#include "expr/print.h"
#include "policy/before_data.h"
#include "runtime/program.h"

void dx_open_generator(dx_generator *g, dx_scope *scope)
{
    *g = (dx_generator){.scope = scope, .cx = scope->cx, .arena = dx_arena_on(&scope->cx->memory)};
    g->origins.arena = &g->arena;
}

static dx_checks generate_guards(dx_generator *g)
{
    dx_checks checks = {0};

    if (dx_failed(g->cx) || !dx_prune_guards(g->scope, &g->arena, &checks))
        return (dx_checks){0};
    for (uint32_t i = 0; i < checks.count; i++) {
        dx_guard guard = g->scope->guards.items[checks.items[i].guard];
        g->span = guard.span;
        dx_image_check check = {dx_register_of(g, checks.items[i].condition),
                                guard.kind == DX_GUARD_DECISION ? DX_MISS : guard.code,
                                (int32_t)checks.items[i].guard, -1, guard.axis};
        (void)DX_PUSH(&g->arena, &g->image.checks, check);
    }
    return checks;
}

static bool is_pieced(const dx_context *cx, dx_id value)
{
    return dx_node_type(cx, value) == DX_TYPE_LIST && !dx_is_list_node(cx, value) &&
           !dx_is_input_or_tensor(cx, value);
}

/* An input is copied whole, which is quicker than putting its signature together. */
static dx_id input_or_value(dx_generator *g, dx_id written, dx_id value)
{
    dx_id input = dx_mapped_shape(g->scope, written);

    return is_pieced(g->cx, value) && dx_is_readable_input(g, input) ? input : value;
}

/* Gives a simplified value its results, or an input its copy, and returns the index of the first.
 * Equal values have the same. */
static uint32_t place_output(dx_generator *g, dx_map *placed, dx_id value)
{
    dx_context *cx = g->cx;
    dx_kind kind = dx_node_kind(cx, value);
    uint32_t known = dx_map_get_index(placed, value);
    uint32_t first = kind == DX_KIND_INPUT ? g->image.copies.count : g->image.results.count;

    if (known != DX_NO_INDEX)
        return known;
    if (dx_is_readable_input(g, value)) {
        (void)DX_PUSH(&g->arena, &g->image.copies, (uint32_t)dx_node_value(cx, value));
    } else if (is_pieced(cx, value)) {
        first = dx_add_pieced_list(g, value);
    } else if (!dx_is_list_kind(kind)) {
        uint32_t reg = dx_register_of(g, value);
        (void)DX_PUSH(&g->arena, &g->image.results, reg);
    }
    for (uint32_t i = 0; dx_is_list_kind(kind) && i < dx_node_count(cx, value); i++) {
        dx_id element = dx_node_operand(cx, value, i);
        uint32_t reg =
            kind == DX_KIND_LIST ? dx_size_register_of(g, element) : dx_register_of(g, element);
        (void)DX_PUSH(&g->arena, &g->image.results, reg);
    }
    dx_map_set_index(&g->arena, placed, value, first);
    return first;
}

static void generate_outputs(dx_generator *g, const dx_output *outputs, uint32_t count)
{
    dx_context *cx = g->cx;
    dx_image *image = &g->image;
    dx_id *values = DX_NEW(&g->arena, dx_id, count);
    dx_map placed = {0};

    image->outputs.items = DX_NEW(&g->arena, dx_image_output, count);
    if (dx_failed(cx))
        return;
    for (uint32_t i = 0; i < count; i++)
        values[i] = outputs[i].value;
    dx_simplify_outputs(g->scope, values, count, &g->origins);

    for (uint32_t i = 0; i < count && !dx_failed(cx); i++) {
        values[i] = input_or_value(g, outputs[i].value, values[i]);
        dx_kind kind = dx_node_kind(cx, values[i]);
        int32_t rank = dx_is_list_kind(kind) ? (int32_t)dx_node_count(cx, values[i]) : 0;
        g->span = outputs[i].span;
        dx_image_output *output = &image->outputs.items[image->outputs.count++];
        output->name = dx_store_name(g, outputs[i].name);
        output->type = dx_node_type(cx, values[i]);
        output->rank = kind == DX_KIND_INPUT || is_pieced(cx, values[i]) ? DX_DYNAMIC : rank;
        output->offset = place_output(g, &placed, values[i]);
    }
    for (uint32_t i = 0; i < image->outputs.count; i++) {
        dx_image_output *output = &image->outputs.items[i];
        if (is_pieced(cx, values[i]))
            output->offset = dx_pieced_list_offset(image, output->offset);
        else if (output->rank == DX_DYNAMIC)
            output->offset = image->results.count + output->offset * DX_COPY_WORDS;
    }
}

static void mark_read_parameters(dx_generator *g)
{
    const uint32_t *readers = dx_count_readers(&g->image, &g->arena);

    for (uint32_t i = 0; readers && i < g->image.parameters.count; i++)
        g->image.parameters.items[i].is_read = readers[i] > 0;
}

dx_program *dx_generate_program(dx_generator *g, const dx_output *outputs, uint32_t count)
{
    uint32_t first_guard = g->image.checks.count;

    dx_checks checks = generate_guards(g);
    uint32_t end_of_guards = g->image.checks.count;
    dx_generate_float_limits(g);
    generate_outputs(g, outputs, count);
    if (g->image.parameters.count > 0 && !dx_failed(g->cx))
        mark_read_parameters(g);
    g->is_explaining = true;
    for (uint32_t i = 0; i < checks.count && !dx_failed(g->cx); i++)
        dx_explain_check(g, first_guard + i, checks.items[i]);
    dx_explain_float_limits(g, end_of_guards);
    if (dx_stored_size(&g->image) > DX_MAX_TEXT)
        dx_fail(g->cx, DX_ERROR_LIMIT, "the program would be larger than %d bytes (DX_MAX_TEXT)",
                DX_MAX_TEXT);
    return dx_failed(g->cx) ? NULL : dx_make_program(&g->image, &g->arena);
}

bool dx_check_can_run(dx_generator *g)
{
    const dx_failed_operation *failure = &g->origins.failure;
    dx_id failing = g->origins.failing, written = dx_map_get(&g->origins.written, failing);

    if (!failing || dx_failed(g->cx))
        return !failing;
    written = written ? written : failing;
    dx_span span = dx_span_of(g, written);
    dx_writer writer = dx_begin_error(dx_error_slot(g->cx), failure->status);
    if (failure->opcode != DX_OP_NONE)
        dx_write_fault(&writer, failure);
    else
        dx_write_format(
            &writer, "at every size, `%s`%s", dx_brief(g->cx, written).text,
            failure->status == DX_ERROR_DIVISION_BY_ZERO
                ? " is a division by zero"
                : dx_domains[dx_operators[dx_node_kind(g->cx, failing)].domain].complaint);
    g->cx->error.span = span;
    return false;
}

dx_program *dx_compile(dx_scope *scope)
{
    dx_generator g;

    if (!dx_scope_is_usable(scope))
        return NULL;
    dx_open_generator(&g, scope);
    dx_generate_signature(&g);
    dx_program *program = dx_generate_program(&g, scope->outputs.items, scope->outputs.count);
    if (!dx_check_can_run(&g)) {
        dx_program_free(program);
        program = NULL;
    }
    dx_arena_free(&g.arena);
    return program;
}
