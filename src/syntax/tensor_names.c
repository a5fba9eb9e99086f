/*
 * In the language an input's name stands for its shape, so `len(x)` is the rank and `x[0]` a size.
 * In Python it stands for the tensor. So where Python source reads a name's shape, and thereby
 * shows it to be a tensor, the name cannot serve as a list where Python would give another size: in
 * `len(x)` and `x[1:].size(0)`. A path is surely Python's, so it cannot serve as one anywhere.
 */
#include "syntax/builder.h"
#include "syntax/python_source.h"

typedef struct tensor_finder {
    dx_builder *builder;
    dx_id *stack; /* for each value, the input that it is or is made from as a list; or 0 */
    dx_map is_tensor;
    bool is_checking; /* the tensors have all been found */
} tensor_finder;

static dx_id input_called(tensor_finder *finder, dx_id symbol)
{
    const dx_definition *definition = symbol ? dx_find_definition(finder->builder, symbol) : NULL;

    return definition && dx_map_get(&finder->builder->input_names, definition->node) == symbol
               ? definition->node
               : 0;
}

static dx_text name_of_input(const tensor_finder *finder, dx_id input)
{
    return dx_node_name(finder->builder->cx, dx_map_get(&finder->builder->input_names, input));
}

static void refuse_as_list(tensor_finder *finder, dx_id input, const dx_syntax_step *step)
{
    dx_context *cx = finder->builder->cx;

    if (!input || !finder->is_checking || !dx_map_get(&finder->is_tensor, input))
        return;
    dx_text name = name_of_input(finder, input);
    dx_fail_at(cx, step->span, DX_ERROR_TYPE,
               "this text is Python source, where %.*s is a tensor and not its shape; write "
               "%.*s.shape",
               DX_SHOW(name), DX_SHOW(name));
}

static void note_tensor(tensor_finder *finder, dx_id input)
{
    if (input)
        dx_map_set(finder->builder->arena, &finder->is_tensor, input, true);
}

/* `x.stride()` is a name of its own, but shows what `x` is. */
static void note_owner_of_method(tensor_finder *finder, dx_text name)
{
    if (name.data[name.length - 1] != ')')
        return;
    while (name.length > 0 && name.data[--name.length] != '.')
        continue;
    note_tensor(finder, input_called(finder, dx_make_symbol_if_named(finder->builder->cx, name)));
}

/* `L['x'][0]` is one token, but is an element of `L['x']` unless it is an input itself. */
static dx_id trace_name(tensor_finder *finder, const dx_syntax_step *step)
{
    dx_context *cx = finder->builder->cx;
    dx_id input = input_called(finder, step->node);
    dx_text indexed;
    int64_t index;

    note_owner_of_method(finder, dx_node_name(cx, step->node));
    if (!input && dx_split_path(dx_node_name(cx, step->node), &indexed, &index))
        refuse_as_list(finder, input_called(finder, dx_make_symbol(cx, indexed)), step);
    return input;
}

/* Checks a `len`. Says whether the call is of another of Python's functions of a list. */
static bool check_call(tensor_finder *finder, const dx_syntax_step *step, const dx_id *arguments)
{
    const dx_syntax *syntax = finder->builder->syntax;
    dx_context *cx = finder->builder->cx;
    dx_span name = {step->span.offset, step->token_length, step->span.line, step->span.column};
    dx_text function = dx_unqualified_name(cx, dx_text_at(syntax->source, name), name);

    if (!dx_is_word(function, "len") || step->count != 1)
        return dx_is_list_function(function);
    if (dx_is_path_step(syntax, step - 1)) {
        dx_text path = dx_text_at(syntax->source, step[-1].span);
        dx_fail_at(cx, step->span, DX_ERROR_TYPE,
                   "len of a tensor is its first size, and of a list its length; write "
                   "%.*s.size(0) or len(list(%.*s))",
                   DX_SHOW(path), DX_SHOW(path));
    }
    refuse_as_list(finder, arguments[0], step);
    return false;
}

static bool reads_shape(const dx_syntax_step *step)
{
    return step->action == DX_STEP_SHAPE || step->kind == DX_KIND_RANK ||
           step->kind == DX_KIND_NUMEL;
}

static dx_id trace_step(tensor_finder *finder, const dx_syntax_step *step, const dx_id *operands)
{
    bool gives_list = step->action == DX_STEP_SLICE || step->action == DX_STEP_OPERATOR;
    bool takes_list = gives_list || step->action == DX_STEP_INDEX ||
                      step->action == DX_STEP_UNPACK || step->action == DX_STEP_LINK ||
                      (step->action == DX_STEP_CALL && check_call(finder, step, operands));
    dx_id source = 0;

    if (step->action == DX_STEP_NAME)
        return trace_name(finder, step);
    if (reads_shape(step)) {
        note_tensor(finder, operands[0]);
        if (step[-1].action != DX_STEP_NAME)
            refuse_as_list(finder, operands[0], step - 1);
        return 0;
    }
    for (uint32_t i = 0; i < step->count && takes_list; i++) {
        if (operands[i] && dx_is_bare_path(name_of_input(finder, operands[i])))
            refuse_as_list(finder, operands[i], step);
        source = source ? source : operands[i];
    }
    return gives_list ? source : 0;
}

static void trace_statements(tensor_finder *finder)
{
    const dx_syntax *syntax = finder->builder->syntax;

    for (uint32_t i = 0; i < syntax->statements.count; i++) {
        const dx_statement *statement = &syntax->statements.items[i];
        uint32_t count = 0;

        for (uint32_t j = statement->first_step; j < statement->end_step && statement->is_python;
             j++) {
            count -= syntax->steps.items[j].count;
            finder->stack[count] =
                trace_step(finder, &syntax->steps.items[j], &finder->stack[count]);
            count++;
        }
    }
}

void dx_check_tensor_names(dx_builder *builder)
{
    tensor_finder finder = {.builder = builder};

    if (!builder->syntax->is_python)
        return;
    finder.stack = DX_NEW(builder->arena, dx_id, builder->syntax->most_values);
    if (!finder.stack)
        return;
    trace_statements(&finder);
    finder.is_checking = true;
    trace_statements(&finder);
}
