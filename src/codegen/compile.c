/* From a scope to a program: the signature, the guards, the outputs, and last the messages. */
#include <dimexpr/compile.h>

#include "algebra/lower.h"
#include "algebra/signature.h"
#include "codegen/generator.h"
#include "runtime/program.h"

static void open_generator(dx_generator *g, dx_scope *scope)
{
    *g = (dx_generator){.scope = scope, .cx = scope->cx, .arena = dx_arena_on(&scope->cx->memory)};
    g->origins.arena = &g->arena;
}

static void generate_guards(dx_generator *g)
{
    dx_checks checks = {0};

    if (dx_failed(g->cx) || !dx_prune_guards(g->scope, &g->arena, &checks))
        return;
    for (uint32_t i = 0; i < checks.count; i++) {
        dx_guard guard = g->scope->guards.items[checks.items[i].guard];
        g->span = guard.span;
        dx_image_check check = {dx_register_of(g, checks.items[i].condition),
                                guard.kind == DX_GUARD_DECISION ? DX_MISS : guard.code,
                                (int32_t)checks.items[i].guard, -1, guard.axis};
        (void)DX_PUSH(&g->arena, &g->image.checks, check);
    }
}

/* Gives a simplified value its results, or an input its copy, and returns the index of the first.
 * Equal values have the same. */
static uint32_t place_output(dx_generator *g, dx_map *placed, dx_id value)
{
    dx_context *cx = g->cx;
    dx_kind kind = dx_node_kind(cx, value);
    uint32_t known = dx_map_get(placed, value);
    uint32_t first = kind == DX_KIND_INPUT ? g->image.copies.count : g->image.results.count;

    if (known)
        return known - 1;
    if (dx_is_readable_input(g, value)) {
        (void)DX_PUSH(&g->arena, &g->image.copies, (uint32_t)dx_node_value(cx, value));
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
    dx_map_set(&g->arena, placed, value, first + 1);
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
    dx_simplify_nodes(g->scope, values, count, &g->origins);

    for (uint32_t i = 0; i < count && !dx_failed(cx); i++) {
        dx_kind kind = dx_node_kind(cx, values[i]);
        int32_t rank = dx_is_list_kind(kind) ? (int32_t)dx_node_count(cx, values[i]) : 0;
        g->span = outputs[i].span;
        dx_image_output *output = &image->outputs.items[image->outputs.count++];
        output->name = dx_store_name(g, outputs[i].name);
        output->type = dx_node_type(cx, values[i]);
        output->rank = kind == DX_KIND_INPUT ? DX_DYNAMIC : rank;
        output->offset = place_output(g, &placed, values[i]);
    }
    for (uint32_t i = 0; i < image->outputs.count; i++) {
        dx_image_output *output = &image->outputs.items[i];
        if (output->rank == DX_DYNAMIC)
            output->offset = image->results.count + output->offset * DX_COPY_WORDS;
    }
}

static void mark_read_parameters(dx_generator *g)
{
    const uint32_t *readers = dx_count_readers(&g->image, &g->arena);

    for (uint32_t i = 0; readers && i < g->image.parameters.count; i++)
        g->image.parameters.items[i].is_read = readers[i] > 0;
}

static dx_program *generate_program(dx_generator *g, const dx_output *outputs, uint32_t count)
{
    uint32_t first_guard = g->image.checks.count;

    generate_guards(g);
    generate_outputs(g, outputs, count);
    if (g->image.parameters.count > 0 && !dx_failed(g->cx))
        mark_read_parameters(g);
    g->is_explaining = true;
    for (uint32_t i = first_guard; i < g->image.checks.count && !dx_failed(g->cx); i++) {
        dx_guard guard = g->scope->guards.items[g->image.checks.items[i].guard];
        dx_explain_guard(g, i, &guard);
    }
    if (dx_stored_size(&g->image) > DX_MAX_TEXT)
        dx_fail(g->cx, DX_ERROR_LIMIT, "the program would be larger than %d bytes (DX_MAX_TEXT)",
                DX_MAX_TEXT);
    return dx_failed(g->cx) ? NULL : dx_make_program(&g->image, &g->arena);
}

dx_program *dx_compile(dx_scope *scope)
{
    dx_generator g;

    if (!dx_scope_is_usable(scope))
        return NULL;
    open_generator(&g, scope);
    dx_generate_signature(&g);
    dx_program *program = generate_program(&g, scope->outputs.items, scope->outputs.count);
    dx_arena_free(&g.arena);
    return program;
}

/* Of an input whose rank is not known, only a fact such as `in0.d1 == 3` can give an axis. */
static void bind_equated_axes(dx_scope *scope)
{
    dx_context *cx = scope->cx;

    for (uint32_t i = 0; i < scope->guards.count; i++) {
        const dx_guard *guard = &scope->guards.items[i];
        if (guard->kind != DX_GUARD_FACT || dx_node_kind(cx, guard->condition) != DX_KIND_EQ)
            continue;
        dx_id axis = dx_node_operand(cx, guard->condition, 0);
        dx_id size = dx_node_operand(cx, guard->condition, 1);
        if (dx_node_kind(cx, axis) != DX_KIND_DIM || dx_node_kind(cx, size) != DX_KIND_CONSTANT ||
            dx_lower_node(scope, axis) != axis)
            continue;
        dx_record *record = dx_change_record(scope, axis);
        if (record) {
            record->binding = size;
            dx_note_definition(scope, axis);
        }
    }
}

/* Simplifying could remove a variable that has no value, as in `n * 0`. */
static void require_all_bound(dx_generator *g, dx_id lowered)
{
    dx_context *cx = g->cx;

    while (dx_node_has(cx, lowered, DX_HAS_VARIABLE) && !dx_is_variable(cx, lowered) &&
           dx_node_count(cx, lowered) > 0) {
        uint32_t i = 0;
        while (!dx_node_has(cx, dx_node_operand(cx, lowered, i), DX_HAS_VARIABLE))
            i++;
        lowered = dx_node_operand(cx, lowered, i);
    }
    if (dx_node_has(cx, lowered, DX_HAS_VARIABLE))
        dx_refuse_unbound(g, lowered);
}

/* Runs a program of no inputs and one output, and returns that as a node. */
static dx_id run_closed(dx_generator *g, const dx_program *program)
{
    dx_context *cx = g->cx;
    size_t words = dx_work_count(program);
    int64_t *work = DX_NEW(&g->arena, int64_t, words);
    dx_type type = dx_output_port(program, 0).type;

    if (!work || dx_run(program, NULL, 0, NULL, 0, work, words, &cx->error) != DX_OK)
        return 0;
    if (type == DX_TYPE_LIST)
        return dx_unwrap(cx, dx_constant_list(cx, dx_output_dims(program, work, 0)));
    return dx_make_literal(cx, type, dx_output_value(program, work, 0));
}

dx_expr dx_evaluate(dx_scope *scope, dx_expr e)
{
    dx_id node = dx_scope_argument(scope, e, DX_TYPE_INVALID, "dx_evaluate"), value = 0;
    dx_generator g;

    if (!node)
        return (dx_expr){0};
    dx_mark mark = dx_scope_begin(scope);
    open_generator(&g, scope);
    g.span = dx_span_of(&g, node);
    dx_output output = {.value = node, .span = g.span};
    bind_equated_axes(scope);
    if (dx_admit(scope, node))
        require_all_bound(&g, dx_lower_node(scope, node));
    dx_program *program = generate_program(&g, &output, 1);
    if (program)
        value = run_closed(&g, program);

    dx_program_free(program);
    dx_arena_free(&g.arena);
    dx_scope_discard(scope, mark);
    return dx_wrap(scope->cx, value);
}
