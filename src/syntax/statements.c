/* The statements of a `.dx` program. */
#include <dimexpr/trace.h>

#include "policy/signature.h"
#include "syntax/builder.h"

static dx_id new_statement_symbol(dx_builder *builder, const dx_statement *statement)
{
    dx_id symbol = dx_declared_symbol(builder, statement);

    if (symbol != 0 && dx_is_declared(builder, symbol))
        return dx_refuse_redeclaration(builder, symbol, statement->label);
    return symbol;
}

static void run_parameter(dx_builder *builder, const dx_statement *statement)
{
    dx_scope *scope = builder->scope;
    dx_id symbol = new_statement_symbol(builder, statement);

    if (symbol != 0 && dx_note_place(scope, symbol, statement->label))
        dx_add_parameter(scope, dx_node_name(builder->cx, symbol),
                         statement->kind == DX_IS_SIGNED_PARAM);
}

static void run_data_parameter(dx_builder *builder, const dx_statement *statement)
{
    dx_context *cx = builder->cx;
    dx_id symbol = new_statement_symbol(builder, statement);
    dx_id high = dx_make_constant(cx, INT64_MAX);
    int64_t low = statement->kind == DX_IS_SIGNED_DATA_PARAM ? INT64_MIN : 0;

    if (symbol != 0 && statement->first_step < statement->end_step) {
        const dx_value *bound = dx_build_admitted(builder, statement);
        high = bound ? bound->node : 0;
        if (bound && dx_node_type(cx, high) != DX_TYPE_INTEGER)
            high = dx_fail_at(cx, bound->span, DX_ERROR_TYPE, "a size's bound must be an integer");
    }
    if (symbol != 0 && high != 0 && dx_note_place(builder->scope, symbol, statement->label))
        dx_add_data_size(builder->scope, dx_node_name(cx, symbol), dx_constant(cx, low),
                         dx_wrap(cx, high));
}

/* An output may take a name that is in use, as in `output seq = seq`. That name stays as it was. */
static void run_output(dx_builder *builder, const dx_statement *statement)
{
    dx_context *cx = builder->cx;
    dx_id symbol = dx_declared_symbol(builder, statement);
    const dx_value *value = symbol ? dx_build_admitted(builder, statement) : NULL;

    if (!value)
        return;
    if (!dx_is_declared(builder, symbol))
        dx_define(builder, (dx_definition){symbol, value->node, 0});
    dx_add_output(builder->scope, dx_node_name(cx, symbol), dx_wrap(cx, value->node));
}

static void run_statement(dx_builder *builder, const dx_statement *statement)
{
    switch (statement->kind) {
    case DX_IS_INPUT:
        dx_run_input(builder, statement);
        break;
    case DX_IS_PARAM:
    case DX_IS_SIGNED_PARAM:
        run_parameter(builder, statement);
        break;
    case DX_IS_DATA_PARAM:
    case DX_IS_SIGNED_DATA_PARAM:
        run_data_parameter(builder, statement);
        break;
    case DX_IS_REQUIRE:
    case DX_IS_GUARD:
        dx_run_guard(builder, statement);
        break;
    case DX_IS_OUTPUT:
        run_output(builder, statement);
        break;
    case DX_IS_LET:
        dx_run_let(builder, statement, new_statement_symbol(builder, statement));
        break;
    default: /* an `else` runs with its guard, and a clause as early as it can */
        break;
    }
}

static void run_placed(dx_builder *builder, const dx_statement *statement,
                       void (*run)(dx_builder *, const dx_statement *))
{
    if (dx_failed(builder->cx))
        return;
    builder->scope->span = statement->span;
    run(builder, statement);
    if (dx_failed(builder->cx))
        dx_place_error(builder->cx, statement->span);
}

/* A `given` clause holds for the whole program, so it runs as soon as its names are declared. */
void dx_run_statements(dx_builder *builder)
{
    const dx_statement *statements = builder->syntax->statements.items;
    uint32_t count = builder->syntax->statements.count, clause = 0, checked = 0;

    for (uint32_t i = 0; i <= count && !dx_failed(builder->cx); i++) {
        for (; clause < count; clause++) {
            if (statements[clause].kind <= DX_IS_RESULT)
                continue;
            if (i < count && !dx_has_its_names(builder, &statements[clause], &checked))
                break;
            run_placed(builder, &statements[clause], dx_run_program_clause);
        }
        if (i < count)
            run_placed(builder, &statements[i], run_statement);
    }
}
