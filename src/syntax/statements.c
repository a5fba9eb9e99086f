/* The statements of a `.dx` program. */
#include <dimexpr/trace.h>

#include "policy/signature.h"
#include "syntax/builder.h"
#include "syntax/lexer.h"
#include "syntax/literal.h"

static dx_id new_statement_symbol(dx_builder *builder, const dx_statement *statement)
{
    dx_id symbol = dx_declared_symbol(builder, statement);

    if (symbol != 0 && dx_is_declared(builder, symbol))
        return dx_refuse_redeclaration(builder, symbol, statement->label);
    return symbol;
}

/* `input in2` declares the third input without naming it. */
static dx_id input_statement_symbol(dx_builder *builder, const dx_statement *statement)
{
    dx_text label = dx_text_at(builder->syntax->source, statement->label);
    uint32_t next = builder->scope->declared_input_count;
    uint64_t index;

    if (dx_scan(label, 0).type != DX_TOKEN_INPUT_NAME)
        return new_statement_symbol(builder, statement);
    if (!dx_read_digits((dx_text){label.data + 2, label.length - 2}, UINT64_MAX, &index) ||
        index != next)
        dx_fail_at(builder->cx, statement->label, DX_ERROR_NAME,
                   "this input is in%" PRIu32 ", so it cannot be called %.*s", next,
                   DX_SHOW(label));
    return 0;
}

/* Notes the steps of a signature whose names are new: only an axis may give them a meaning. */
static void find_new_names(dx_builder *builder, const dx_statement *statement, dx_ids *steps)
{
    for (uint32_t i = statement->first_step; i < statement->end_step; i++) {
        const dx_syntax_step *step = &builder->syntax->steps.items[i];
        bool names_run = i + 1 < statement->end_step && step[1].action == DX_STEP_UNPACK;

        if (step->action == DX_STEP_NAME && !names_run && !dx_is_declared(builder, step->node))
            (void)DX_PUSH(builder->arena, steps, i);
    }
}

static void check_new_names(dx_builder *builder, const dx_ids *steps, dx_id input_symbol)
{
    dx_scope *scope = builder->scope;

    for (uint32_t i = 0; i < steps->count && !dx_failed(builder->cx); i++) {
        const dx_syntax_step *step = &builder->syntax->steps.items[steps->items[i]];
        const dx_record *record = dx_find_record(scope, step->node);

        if (step->node == input_symbol)
            dx_fail_at(builder->cx, step->span, DX_ERROR_NAME,
                       "'%.*s' names the input, so it cannot name a size too",
                       DX_SHOW(dx_node_name(builder->cx, step->node)));
        else if (!record || !record->is_solved)
            dx_refuse_name(builder, step->node, step->span);
        else
            dx_note_place(scope, step->node, step->span);
    }
}

static dx_id build_signature(dx_builder *builder, const dx_statement *statement)
{
    if (statement->first_step == statement->end_step)
        return dx_unwrap(builder->cx, dx_input(builder->cx, builder->scope->declared_input_count));
    builder->takes_new_names = builder->is_in_signature = true;
    const dx_value *value = dx_build_values(builder, statement);
    builder->takes_new_names = builder->is_in_signature = false;
    if (value && dx_node_type(builder->cx, value->node) != DX_TYPE_LIST)
        return dx_fail_at(builder->cx, value->span, DX_ERROR_TYPE,
                          "expected a signature in square brackets, such as [batch, 3, ?]");
    return value ? value->node : 0;
}

static void name_run(dx_builder *builder, dx_id input, dx_id input_symbol)
{
    dx_id symbol = builder->run_name;

    builder->run_name = 0;
    if (symbol == 0 || input == 0)
        return;
    if (symbol == input_symbol || dx_is_declared(builder, symbol))
        dx_refuse_redeclaration(builder, symbol, builder->scope->span);
    dx_define(builder, (dx_definition){symbol, dx_name_run(builder->scope, input, symbol), 0});
}

static void run_input(dx_builder *builder, const dx_statement *statement)
{
    dx_context *cx = builder->cx;
    dx_id symbol = input_statement_symbol(builder, statement);
    dx_ids new_names = {0};

    if (dx_failed(cx))
        return;
    find_new_names(builder, statement, &new_names);
    dx_id signature = build_signature(builder, statement);
    dx_text name = symbol ? dx_node_name(cx, symbol) : dx_string("");
    dx_id shape = dx_unwrap(cx, dx_add_input(builder->scope, name, dx_wrap(cx, signature)));
    check_new_names(builder, &new_names, symbol);
    name_run(builder, shape, symbol);
    if (shape != 0)
        (void)DX_PUSH(&builder->scope->arena, &builder->scope->places,
                      (dx_place){shape, statement->span});
    dx_define(builder, (dx_definition){symbol, shape, 0});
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
        run_input(builder, statement);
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
