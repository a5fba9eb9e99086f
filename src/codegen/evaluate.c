/* An expression's value, by compiling and running it: so it has just the errors of a program. */
#include <dimexpr/compile.h>

#include "codegen/generator.h"
#include "policy/signature.h"
#include "scope/lower.h"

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
        if (dx_node_kind(cx, axis) != DX_KIND_DIM || !dx_is_constant_node(cx, size) ||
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
    dx_open_generator(&g, scope);
    g.span = dx_span_of(&g, node);
    dx_output output = {.value = node, .span = g.span};
    bind_equated_axes(scope);
    if (dx_admit(scope, node))
        require_all_bound(&g, dx_lower_node(scope, node));
    dx_program *program = dx_generate_program(&g, &output, 1);
    if (program)
        value = run_closed(&g, program);

    dx_program_free(program);
    dx_arena_free(&g.arena);
    dx_scope_discard(scope, mark);
    return dx_wrap(scope->cx, value);
}
