/*
 * Running a query. Its parts act in a fixed order, whatever order they are written
 * in: signs, then bindings, then lets, then conditions, and last the expression.
 */
#include "expr/print.h"
#include "policy/signature.h"
#include "syntax/builder.h"

typedef struct query_run {
    dx_builder *builder;
    dx_map is_signed, is_let; /* from a symbol */
    dx_map is_bound, is_path; /* likewise */
    dx_map axis_sizes;        /* from `in0.d1` to the constant that a clause gives it */
    bool has_hole;            /* in the sizes of some input */
    dx_id result;
} query_run;

typedef void query_pass(query_run *run, const dx_statement *statement);

static void note_sign(query_run *run, const dx_statement *statement)
{
    dx_id symbol = dx_declared_symbol(run->builder, statement);

    if (symbol != 0)
        dx_map_set(run->builder->arena, &run->is_signed, symbol, true);
}

/* A path is any of Python's integers, and so may be negative. */
static void note_paths(query_run *run, const dx_statement *statement)
{
    const dx_syntax *syntax = run->builder->syntax;

    for (uint32_t i = statement->first_step; i < statement->end_step; i++)
        if (dx_is_path_step(syntax, &syntax->steps.items[i]))
            dx_map_set(run->builder->arena, &run->is_path, syntax->steps.items[i].node, true);
}

static void note_binding(query_run *run, const dx_statement *statement)
{
    const dx_syntax_step *target = &run->builder->syntax->steps.items[statement->first_step];

    if (target->action == DX_STEP_NAME)
        dx_map_set(run->builder->arena, &run->is_bound, target->node, true);
}

/* Whether the name has a meaning of its own, and no clause makes it a symbol. */
static bool keeps_implied_meaning(query_run *run, const dx_syntax_step *step)
{
    return (dx_may_be_none(run->builder, step) || dx_implied_value(run->builder, step)) &&
           !dx_map_get(&run->is_bound, step->node) && !dx_map_get(&run->is_signed, step->node);
}

static void meet_name(query_run *run, dx_id symbol, dx_span span)
{
    dx_builder *builder = run->builder;
    dx_scope *scope = builder->scope;

    if (dx_map_get(&run->is_let, symbol) || dx_is_declared(builder, symbol) ||
        !dx_note_place(scope, symbol, span))
        return;
    if (dx_map_get(&run->is_signed, symbol) || dx_map_get(&run->is_path, symbol))
        dx_add_parameter(scope, dx_node_name(builder->cx, symbol), true);
    else
        dx_change_record(scope, symbol);
}

static void meet_signed_name(query_run *run, dx_id symbol, dx_span span)
{
    meet_name(run, symbol, span);
    const dx_record *record = dx_find_record(run->builder->scope, symbol);
    if (!record || !record->is_signed || dx_map_get(&run->is_let, symbol))
        dx_fail(run->builder->cx, DX_ERROR_NAME, "'%.*s' is already declared, and not as signed",
                DX_SHOW(dx_node_name(run->builder->cx, symbol)));
}

/* The scope meets the names as they are written, since that is the order of its parameters. */
static void meet_names(query_run *run, const dx_statement *statement)
{
    dx_builder *builder = run->builder;

    for (uint32_t i = statement->first_step; i < statement->end_step; i++) {
        const dx_syntax_step *step = &builder->syntax->steps.items[i];

        if (step->action == DX_STEP_NAME && !keeps_implied_meaning(run, step))
            meet_name(run, step->node, step->span);
    }
    dx_id symbol = statement->label.length > 0 ? dx_declared_symbol(builder, statement) : 0;
    if (symbol == 0)
        return;
    if (statement->kind == DX_IS_SIGN)
        meet_signed_name(run, symbol, statement->label);
    else if (dx_map_get(&run->is_let, symbol))
        dx_refuse_redeclaration(builder, symbol, statement->label);
    else
        dx_map_set(builder->arena, &run->is_let, symbol, true);
}

/* The constant that a binding gives, or 0. It cannot depend on the other clauses. */
static dx_id bound_constant(dx_builder *builder, dx_id node, dx_span span)
{
    dx_value value = {.node = node, .span = span};

    if (dx_node_has(builder->cx, node, DX_HAS_VARIABLE))
        return dx_fail_at(builder->cx, span, DX_ERROR_TYPE,
                          "'=' gives a constant, but %s is not one; to equate, write '=='",
                          dx_brief(builder->cx, node).text);
    return dx_constant_of(builder->scope, &value, "this value");
}

static void bind_number(query_run *run, const dx_statement *statement)
{
    dx_builder *builder = run->builder;
    dx_context *cx = builder->cx;
    const dx_value *sides = dx_build_values(builder, statement);

    if (!sides)
        return;
    if (dx_is_input_or_tensor(cx, sides[0].node)) {
        run->has_hole |= dx_node_has(cx, sides[1].node, DX_HAS_HOLE);
        return;
    }
    dx_id target = sides[0].node;
    bool is_symbol = dx_node_kind(cx, target) == DX_KIND_SYMBOL;
    if (is_symbol ? dx_map_get(&run->is_let, target) != 0 : !dx_is_axis_of_variable(cx, target)) {
        dx_fail_at(cx, sides[0].span, DX_ERROR_TYPE,
                   "'=' binds a symbol, an input or an axis, but %s is none; to equate, write '=='",
                   dx_brief(cx, target).text);
        return;
    }
    dx_id constant = bound_constant(builder, sides[1].node, sides[1].span);
    if (constant != 0 && is_symbol)
        dx_bind_symbol(builder->scope, dx_wrap(cx, target), dx_node_value(cx, constant));
    else if (constant != 0)
        dx_map_set(builder->arena, &run->axis_sizes, target, constant);
}

/* One list of an input's sizes fills the holes of another. */
static void note_sizes(query_run *run, const dx_statement *statement)
{
    dx_context *cx = run->builder->cx;
    const dx_value *sides = dx_build_values(run->builder, statement);

    if (!sides || !dx_is_input_or_tensor(cx, sides[0].node) ||
        !dx_is_list_kind(dx_node_kind(cx, sides[1].node)))
        return;
    for (uint32_t axis = 0; axis < dx_node_count(cx, sides[1].node); axis++) {
        dx_id size = dx_node_operand(cx, sides[1].node, axis);
        dx_id dim = dx_make_dim(cx, sides[0].node, axis);

        if (dim && dx_node_kind(cx, size) == DX_KIND_CONSTANT)
            dx_map_set(run->builder->arena, &run->axis_sizes, dim, size);
    }
}

/* The constant that a clause such as `in0.d1 = 3` gives, or 0. */
static dx_id size_of_axis(query_run *run, dx_id shape, int64_t axis)
{
    dx_id dim = dx_make_dim(run->builder->cx, shape, axis);
    return dim ? dx_map_get(&run->axis_sizes, dim) : 0;
}

/* One element of `in0 = [3, ?]`. Another clause may fill the hole. */
static dx_id bound_size(query_run *run, dx_id shape, const dx_value *list, uint32_t axis)
{
    dx_context *cx = run->builder->cx;
    dx_id size = dx_node_operand(cx, list->node, axis);

    if (dx_node_kind(cx, size) == DX_KIND_HOLE) {
        int64_t from_end = (int64_t)axis - dx_node_count(cx, list->node);

        size = size_of_axis(run, shape, axis);
        size = size ? size : size_of_axis(run, shape, from_end);
        if (size == 0)
            return dx_make_dim(cx, shape, axis);
    }
    size = bound_constant(run->builder, size, list->span);
    if (dx_node_value(cx, size) < 0)
        return dx_fail_at(cx, list->span, DX_ERROR_SHAPE,
                          "axis %" PRIu32 " of %s has the negative size %" PRId64, axis,
                          dx_brief(cx, shape).text, dx_node_value(cx, size));
    return size;
}

static void bind_shape(query_run *run, const dx_statement *statement)
{
    dx_context *cx = run->builder->cx;
    const dx_value *sides = dx_build_values(run->builder, statement);
    dx_id sizes[DX_MAX_RANK];

    if (!sides || !dx_is_input_or_tensor(cx, sides[0].node))
        return;
    if (!dx_is_list_node(cx, sides[1].node)) {
        dx_fail_at(cx, sides[1].span, DX_ERROR_TYPE,
                   "expected the sizes of %s in square brackets, found %s",
                   dx_brief(cx, sides[0].node).text, dx_brief(cx, sides[1].node).text);
        return;
    }
    uint32_t rank = dx_node_count(cx, sides[1].node);
    for (uint32_t axis = 0; axis < rank; axis++)
        sizes[axis] = bound_size(run, sides[0].node, &sides[1], axis);
    if (!dx_failed(cx))
        dx_set_shape(run->builder->scope, sides[0].node, sizes, rank);
}

/* Only a whole shape can be bound, so `in0.d1 = 3` is a fact. */
static void assume_axis(query_run *run, const dx_statement *statement)
{
    dx_context *cx = run->builder->cx;
    const dx_value *sides = dx_build_values(run->builder, statement);

    if (!sides || !dx_is_axis_of_variable(cx, sides[0].node))
        return;
    dx_id size = bound_constant(run->builder, sides[1].node, sides[1].span);
    dx_assume(run->builder->scope,
              dx_wrap(cx, dx_make_binary(cx, DX_KIND_EQ, sides[0].node, size)));
}

/* A `let` may hide a symbol, so that what dx_print_shared wrote parses in any scope. */
static void define_let(query_run *run, const dx_statement *statement)
{
    dx_run_let(run->builder, statement, dx_declared_symbol(run->builder, statement));
}

static void assume_condition(query_run *run, const dx_statement *statement)
{
    dx_assume(run->builder->scope, dx_build_condition(run->builder, statement));
}

static void build_result(query_run *run, const dx_statement *statement)
{
    const dx_value *value = dx_build_admitted(run->builder, statement);
    run->result = value ? value->node : 0;
}

static DX_NOINLINE void run_query_pass(query_run *run, unsigned kinds, query_pass *pass)
{
    const dx_syntax *syntax = run->builder->syntax;
    dx_context *cx = run->builder->cx;

    for (uint32_t i = 0; i < syntax->statements.count && !dx_failed(cx); i++) {
        const dx_statement *statement = &syntax->statements.items[i];

        if (kinds >> statement->kind & 1) {
            pass(run, statement);
            dx_place_error(cx, statement->span);
        }
    }
}

dx_id dx_run_query(dx_builder *builder)
{
    query_run run = {.builder = builder};

    run_query_pass(&run, 1U << DX_IS_SIGN, note_sign);
    run_query_pass(&run, 1U << DX_IS_BIND, note_binding);
    if (builder->syntax->is_python)
        run_query_pass(&run, ~0U, note_paths);
    run_query_pass(&run, ~0U, meet_names);
    run_query_pass(&run, 1U << DX_IS_BIND, bind_number);
    if (run.has_hole)
        run_query_pass(&run, 1U << DX_IS_BIND, note_sizes);
    run_query_pass(&run, 1U << DX_IS_BIND, bind_shape);
    if (run.axis_sizes.count > 0)
        run_query_pass(&run, 1U << DX_IS_BIND, assume_axis);
    run_query_pass(&run, 1U << DX_IS_LET, define_let);
    run_query_pass(&run, 1U << DX_IS_ASSUME, assume_condition);
    run_query_pass(&run, 1U << DX_IS_RESULT, build_result);
    return run.result;
}
