/* The `input` statement of a `.dx` program. */
#include "policy/signature.h"
#include "scope/lower.h"
#include "syntax/builder.h"
#include "syntax/lexer.h"
#include "syntax/literal.h"

/* `input in2` declares the third input without naming it. An input may have a size's name, as one
 * does whose value is a parameter. The name then still means the size. */
static dx_id input_statement_symbol(dx_builder *builder, const dx_statement *statement)
{
    dx_text label = dx_text_at(builder->syntax->source, statement->label);
    uint32_t next = builder->scope->declared_input_count;
    uint64_t index;

    if (dx_scan(label, 0).type != DX_TOKEN_INPUT_NAME) {
        dx_id symbol = dx_declared_symbol(builder, statement);

        return symbol != 0 && dx_find_definition(builder, symbol)
                   ? dx_refuse_redeclaration(builder, symbol, statement->label)
                   : symbol;
    }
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

static void check_new_names(dx_builder *builder, const dx_ids *steps)
{
    dx_scope *scope = builder->scope;

    for (uint32_t i = 0; i < steps->count && !dx_failed(builder->cx); i++) {
        const dx_syntax_step *step = &builder->syntax->steps.items[steps->items[i]];
        const dx_record *record = dx_find_record(scope, step->node);

        if (!record || !record->is_solved)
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

/* The name that each axis of a signature is, or 0 for any other axis. Returns how many there are,
 * or DX_NO_INDEX if the text does not show that. */
static uint32_t find_axis_names(const dx_builder *builder, const dx_statement *statement,
                                dx_id names[DX_MAX_RANK])
{
    if (statement->first_step == statement->end_step)
        return DX_NO_INDEX;
    const dx_syntax_step *list = &builder->syntax->steps.items[statement->end_step - 1];
    if (list->action != DX_STEP_LIST || list->count > DX_MAX_RANK)
        return DX_NO_INDEX;

    uint32_t axis = list->count, operands = 0;
    for (const dx_syntax_step *step = list; axis > 0; operands += step->count) {
        step--;
        if (operands > 0)
            operands--;
        else
            names[--axis] = step->action == DX_STEP_NAME ? step->node : 0;
    }
    return list->count;
}

/* An axis cannot be a shape. So one with the name of an earlier input is a size of that name. */
static void take_names_for_sizes(dx_builder *builder, const dx_statement *statement)
{
    dx_id names[DX_MAX_RANK];
    uint32_t rank = find_axis_names(builder, statement, names);

    for (uint32_t axis = 0; rank != DX_NO_INDEX && axis < rank; axis++) {
        const dx_definition *definition =
            names[axis] ? dx_find_definition(builder, names[axis]) : NULL;

        if (definition && dx_is_name_of_input(builder, *definition))
            dx_define(builder, (dx_definition){names[axis], names[axis], 0});
    }
}

static dx_id declare_as_written(dx_builder *builder, const dx_statement *statement, dx_id symbol,
                                dx_text name)
{
    dx_context *cx = builder->cx;
    dx_ids new_names = {0};

    take_names_for_sizes(builder, statement);
    find_new_names(builder, statement, &new_names);
    dx_id signature = build_signature(builder, statement);
    dx_id shape = dx_unwrap(cx, dx_add_input(builder->scope, name, dx_wrap(cx, signature)));
    check_new_names(builder, &new_names);
    name_run(builder, shape, symbol);
    return shape;
}

/* The signature that the host gives an input in place of its own, or 0. */
static dx_id new_signature_of(dx_builder *builder, uint32_t index, dx_id symbol)
{
    dx_id by_name = symbol ? dx_map_get(&builder->new_signatures, symbol) : 0;

    if (by_name || builder->new_signatures.count == 0)
        return by_name;
    return dx_map_get(&builder->new_signatures, dx_make_leaf(builder->cx, DX_KIND_INPUT, index));
}

/* Whether an input after this one, which keeps its signature, has an axis of this name. */
static bool names_later_axis(dx_builder *builder, const dx_statement *statement, dx_id name)
{
    const dx_statement *end = builder->syntax->statements.items + builder->syntax->statements.count;
    uint32_t index = builder->scope->declared_input_count;
    dx_id names[DX_MAX_RANK];

    while (++statement < end) {
        if (statement->kind != DX_IS_INPUT ||
            new_signature_of(builder, index++, dx_declared_symbol(builder, statement)))
            continue;
        uint32_t rank = find_axis_names(builder, statement, names);
        for (uint32_t axis = 0; rank != DX_NO_INDEX && axis < rank; axis++)
            if (names[axis] == name)
                return true;
    }
    return false;
}

/* The rest of the text still uses the old names. Each that no other input gives a value stands for
 * the axis in its place. */
static void keep_old_names(dx_builder *builder, const dx_statement *statement, dx_id input)
{
    dx_context *cx = builder->cx;
    dx_id names[DX_MAX_RANK], sizes = dx_lower_node(builder->scope, input);
    uint32_t rank = find_axis_names(builder, statement, names);

    if (!dx_is_list_node(cx, sizes) || dx_node_count(cx, sizes) != rank)
        return;
    for (uint32_t axis = 0; axis < rank; axis++)
        if (names[axis] && !dx_is_declared(builder, names[axis]) &&
            !names_later_axis(builder, statement, names[axis]))
            dx_define(builder, (dx_definition){names[axis], dx_node_operand(cx, sizes, axis), 0});
}

void dx_run_input(dx_builder *builder, const dx_statement *statement)
{
    dx_context *cx = builder->cx;
    dx_scope *scope = builder->scope;
    dx_id symbol = input_statement_symbol(builder, statement);

    if (dx_failed(cx))
        return;
    dx_text name = symbol ? dx_node_name(cx, symbol) : dx_string("");
    dx_id anew = new_signature_of(builder, scope->declared_input_count, symbol);
    dx_id shape = anew ? dx_unwrap(cx, dx_add_input(scope, name, dx_wrap(cx, anew)))
                       : declare_as_written(builder, statement, symbol, name);
    if (shape == 0)
        return;
    (void)DX_PUSH(&scope->arena, &scope->places, (dx_place){shape, statement->span});
    if (symbol != 0 && !dx_find_record(scope, symbol))
        dx_define(builder, (dx_definition){symbol, shape, 0});
    if (anew)
        keep_old_names(builder, statement, shape);
}
