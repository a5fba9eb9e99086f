/*
 * Finding the names that a query uses as shapes, before any of it is built. Each becomes an input:
 * in the order first written, the lowest that the text and the scope do not use already.
 */
#include "policy/signature.h"
#include "syntax/builder.h"
#include "syntax/python_source.h"

/* What is known of a value without building it. */
typedef struct operand_sketch {
    dx_id name; /* if it is only a name */
    bool is_list;
    dx_text keyword;
} operand_sketch;

typedef struct input_finder {
    dx_builder *builder;
    operand_sketch *stack;
    dx_map is_shape; /* from a symbol */
    dx_map is_let;
    bool binds_by_name; /* some clause is like `x = [3, 4]` */
} input_finder;

static void use_as_shape(input_finder *finder, operand_sketch operand)
{
    if (operand.name)
        dx_map_set(finder->builder->arena, &finder->is_shape, operand.name, true);
}

/* Of two values that must be of one type. Says whether they are lists. */
static bool use_alike(input_finder *finder, operand_sketch a, operand_sketch b)
{
    if (!a.is_list && !b.is_list)
        return false;
    use_as_shape(finder, a);
    use_as_shape(finder, b);
    return true;
}

static dx_text first_word_of(const input_finder *finder, const dx_syntax_step *step)
{
    return (dx_text){finder->builder->syntax->source.data + step->span.offset, step->token_length};
}

/* Says whether the result is a list, where its argument shows that. */
static bool sketch_call(input_finder *finder, const dx_syntax_step *step,
                        const operand_sketch *arguments)
{
    dx_builder *builder = finder->builder;
    dx_text function = first_word_of(finder, step);

    if (builder->syntax->is_python)
        function = dx_unqualified_name(
            builder->cx, function,
            (dx_span){step->span.offset, step->token_length, step->span.line, step->span.column});
    if (dx_takes_one_list(function) &&
        (step->count == 1 || (step->count == 2 && arguments[1].keyword.length > 0)))
        use_as_shape(finder, arguments[0]);
    for (uint32_t i = 0; i < step->count; i++)
        if (arguments[i].name && dx_takes_shape(function, i, arguments[i].keyword))
            use_as_shape(finder, arguments[i]);
    return dx_is_word(function, "tuple") || dx_is_word(function, "list");
}

static bool sketch_operator(input_finder *finder, const dx_syntax_step *step,
                            const operand_sketch *operands)
{
    switch (step->kind) {
    case DX_KIND_RANK:
    case DX_KIND_NUMEL:
        use_as_shape(finder, operands[0]);
        return false;
    case DX_KIND_EQ:
    case DX_KIND_NE:
        use_alike(finder, operands[0], operands[1]);
        return false;
    case DX_KIND_ADD:
        return use_alike(finder, operands[0], operands[1]);
    case DX_KIND_MUL:
        return operands[0].is_list || operands[1].is_list;
    default:
        return false;
    }
}

static bool names_list(input_finder *finder, dx_id symbol)
{
    const dx_definition *definition = dx_find_definition(finder->builder, symbol);

    return definition ? dx_node_type(finder->builder->cx, definition->node) == DX_TYPE_LIST
                      : dx_map_get(&finder->is_shape, symbol) != 0;
}

static operand_sketch sketch_step(input_finder *finder, const dx_syntax_step *step,
                                  operand_sketch *operands)
{
    switch (step->action) {
    case DX_STEP_NAME:
        if (dx_may_be_none(finder->builder, step))
            return (operand_sketch){0};
        return (operand_sketch){.name = step->node, .is_list = names_list(finder, step->node)};
    case DX_STEP_NODE:
        return (operand_sketch){.is_list = dx_is_input_or_tensor(finder->builder->cx, step->node)};
    case DX_STEP_LIST:
        return (operand_sketch){.is_list = true};
    case DX_STEP_SHAPE:
    case DX_STEP_SLICE:
    case DX_STEP_UNPACK:
        use_as_shape(finder, operands[0]);
        return (operand_sketch){.is_list = true};
    case DX_STEP_AXIS:
    case DX_STEP_INDEX:
        use_as_shape(finder, operands[0]);
        return (operand_sketch){0};
    case DX_STEP_OPERATOR:
        return (operand_sketch){.is_list = sketch_operator(finder, step, operands)};
    case DX_STEP_CHOICE:
        return (operand_sketch){.is_list = use_alike(finder, operands[0], operands[2])};
    case DX_STEP_CALL:
        return (operand_sketch){.is_list = sketch_call(finder, step, operands)};
    case DX_STEP_KEYWORD:
        operands[0].keyword = first_word_of(finder, step);
        return operands[0];
    default:
        return (operand_sketch){0};
    }
}

static void sketch_statement(input_finder *finder, const dx_statement *statement)
{
    dx_builder *builder = finder->builder;
    operand_sketch *stack = finder->stack;
    uint32_t count = 0;

    for (uint32_t i = statement->first_step; i < statement->end_step; i++) {
        const dx_syntax_step *step = &builder->syntax->steps.items[i];

        count -= step->count;
        stack[count] = sketch_step(finder, step, &stack[count]);
        count++;
    }
    if (statement->kind == DX_IS_BIND && stack[1].is_list) {
        use_as_shape(finder, stack[0]);
        finder->binds_by_name |= stack[0].name != 0;
    } else if (statement->kind == DX_IS_LET) {
        operand_sketch let = {.name = dx_declared_symbol(builder, statement)};

        let.is_list = dx_map_get(&finder->is_shape, let.name);
        if (let.name && dx_map_set(builder->arena, &finder->is_let, let.name, true))
            use_alike(finder, let, stack[0]);
    }
}

static void sketch_query(input_finder *finder)
{
    const dx_syntax *syntax = finder->builder->syntax;

    for (uint32_t i = 0; i < syntax->statements.count; i++)
        sketch_statement(finder, &syntax->statements.items[i]);
}

/* Where no clause binds by name, `in0 = [3, 4]` is not a use: it binds the first named input. */
static void find_used_inputs(const input_finder *finder, dx_map *is_used)
{
    dx_builder *builder = finder->builder;
    const dx_syntax *syntax = builder->syntax;

    for (uint32_t i = 0; i < syntax->statements.count; i++) {
        const dx_statement *statement = &syntax->statements.items[i];

        if (statement->kind == DX_IS_BIND && !finder->binds_by_name)
            continue;
        for (uint32_t j = statement->first_step; j < statement->end_step; j++)
            if (syntax->steps.items[j].action == DX_STEP_NODE)
                dx_map_set(builder->arena, is_used, syntax->steps.items[j].node, true);
    }
}

static void assign_inputs(input_finder *finder)
{
    dx_builder *builder = finder->builder;
    const dx_syntax *syntax = builder->syntax;
    dx_map is_used = {0};
    int64_t next = builder->scope->input_count;

    find_used_inputs(finder, &is_used);
    for (uint32_t i = 0; i < syntax->steps.count && !dx_failed(builder->cx); i++) {
        const dx_syntax_step *step = &syntax->steps.items[i];
        dx_id input;

        if (step->action != DX_STEP_NAME || !dx_map_get(&finder->is_shape, step->node) ||
            dx_map_get(&finder->is_let, step->node) || dx_is_declared(builder, step->node))
            continue;
        do
            input = dx_make_leaf(builder->cx, DX_KIND_INPUT, next++);
        while (input && dx_map_get(&is_used, input));
        dx_name_input(builder->scope, input, dx_node_name(builder->cx, step->node));
        dx_note_place(builder->scope, input, step->span);
        dx_define(builder, (dx_definition){step->node, input, 0});
        dx_place_error(builder->cx, step->span);
    }
}

void dx_name_inputs(dx_builder *builder)
{
    input_finder finder = {.builder = builder};

    if (!builder->syntax->may_use_shapes)
        return;
    finder.stack = DX_NEW(builder->arena, operand_sketch, builder->syntax->most_values);
    if (!finder.stack)
        return;
    sketch_query(&finder);
    if (finder.is_shape.count == 0)
        return;
    /* Again, for the `y` of `x == y given x = [3]`. */
    sketch_query(&finder);
    assign_inputs(&finder);
}
