/* From postfix steps to nodes. */
#include "syntax/builder.h"

#include "expr/precision.h"
#include "expr/print.h"
#include "expr/types.h"
#include "policy/signature.h"
#include "syntax/list_steps.h"
#include "syntax/literal.h"
#include "syntax/logarithm.h"
#include "syntax/python_source.h"

static dx_value build_name(dx_builder *builder, const dx_syntax_step *step)
{
    const dx_definition *definition = dx_find_definition(builder, step->node);
    dx_value value = dx_expression_value(step->node);

    if (definition) {
        value.node = definition->node;
        value.minus_ones = definition->minus_ones;
    } else if (dx_find_record(builder->scope, step->node)) {
        return value;
    } else if (dx_may_be_none(builder, step)) {
        value.form = DX_WRITTEN_NONE;
    } else {
        value.node = dx_implied_value(builder, step);
        if (value.node == 0)
            value.node = builder->takes_new_names ? step->node
                                                  : dx_refuse_name(builder, step->node, step->span);
    }
    return value;
}

static dx_id build_leaf(dx_builder *builder, dx_id node)
{
    uint32_t declared = builder->scope->declared_input_count;

    if (!builder->syntax->is_query && dx_node_kind(builder->cx, node) == DX_KIND_INPUT &&
        dx_node_value(builder->cx, node) >= declared)
        return dx_fail(builder->cx, DX_ERROR_NAME,
                       "%s is not declared: the program has %" PRIu32 " input%s so far",
                       dx_brief(builder->cx, node).text, declared, dx_plural(declared));
    return node;
}

static dx_value build_integer(dx_builder *builder, const dx_syntax_step *step)
{
    dx_text text = dx_text_at(builder->syntax->source, step->span);
    dx_text digits = {text.data + text.length - step->token_length, step->token_length};
    dx_value value =
        dx_expression_value(dx_read_integer(builder->cx, digits, step->kind == DX_KIND_NEG));

    value.minus_ones = dx_node_value(builder->cx, value.node) == -1;
    return value;
}

static dx_value build_operator(dx_builder *builder, const dx_syntax_step *step, dx_value *operands)
{
    dx_id nodes[] = {operands[0].node, operands[step->count - 1].node};

    if (step->count == 2 &&
        (dx_has_list_type(builder->cx, nodes[0]) || dx_has_list_type(builder->cx, nodes[1])))
        return dx_build_on_lists(builder, (dx_kind)step->kind, operands);
    if (step->kind == DX_KIND_DIV && builder->is_python)
        return dx_expression_value(dx_make_true_division(builder->cx, nodes[0], nodes[1]));
    return dx_expression_value(
        dx_make_overloaded(builder->cx, (dx_kind)step->kind, nodes[0], nodes[1]));
}

static dx_id build_plus(dx_context *cx, dx_id operand)
{
    if (dx_node_type(cx, operand) == DX_TYPE_INTEGER ||
        dx_node_type(cx, operand) == DX_TYPE_FRACTION)
        return operand;
    return dx_fail(cx, DX_ERROR_TYPE, "the operand of '+' must be a number, but %s is %s",
                   dx_brief(cx, operand).text, dx_describe_type(dx_node_type(cx, operand)));
}

/* `a < b < c` is `a < b and b < c`. */
static dx_id build_link(dx_context *cx, dx_kind kind, dx_id chain, dx_id right)
{
    dx_id last = dx_node_kind(cx, chain) == DX_KIND_AND ? dx_node_operand(cx, chain, 1) : chain;

    /* Lists that differ are not the same. */
    if (dx_node_kind(cx, last) == DX_KIND_NOT)
        last = dx_node_operand(cx, last, 0);
    dx_id link = dx_make_overloaded(cx, kind, dx_node_operand(cx, last, 1), right);

    return dx_make_binary(cx, DX_KIND_AND, chain, link);
}

static dx_span first_token_of(const dx_syntax_step *step)
{
    dx_span span = step->span;

    span.length = step->token_length;
    return span;
}

static dx_text function_of(const dx_builder *builder, const dx_syntax_step *call)
{
    dx_span name = first_token_of(call);
    dx_text function = dx_text_at(builder->syntax->source, name);

    return builder->syntax->is_python ? dx_unqualified_name(builder->cx, function, name) : function;
}

/* The rounding, if any, that is called on just the value of `step`. */
static dx_kind rounding_around(const dx_builder *builder, const dx_syntax_step *step)
{
    const dx_syntax_step *next = step + 1;

    if (next == builder->syntax->steps.items + builder->syntax->steps.count ||
        next->action != DX_STEP_CALL || next->count != 1)
        return DX_KIND_INVALID;
    return dx_rounding_of_function(function_of(builder, next));
}

static dx_value build_call(dx_builder *builder, const dx_syntax_step *step, dx_value *arguments)
{
    dx_scope *scope = builder->scope;
    dx_span name = first_token_of(step), statement = scope->span;
    dx_text function = function_of(builder, step);
    uint32_t count = step->count;

    /* A logarithm has taken on the rounding around it. */
    if (step->count == 1 && step[-1].action == DX_STEP_CALL &&
        dx_is_logarithm(function_of(builder, step - 1)))
        return arguments[0];
    arguments = dx_spread_arguments(builder, arguments, &count);
    for (uint32_t i = 0; i < count; i++)
        if (arguments[i].form == DX_WRITTEN_NONE && builder->takes_new_names &&
            dx_is_core_function(function))
            arguments[i].form = DX_WRITTEN_EXPRESSION;
    scope->span = step->span;
    dx_value value = dx_call_function(scope, builder->arena, function, name, arguments, count);
    scope->span = statement;
    /* `torch.Size([3, -1])` is still a target to reshape to. */
    if (count == 1 && value.node == arguments[0].node && dx_has_list_type(builder->cx, value.node))
        value.minus_ones = arguments[0].minus_ones;
    if (value.node && dx_is_logarithm(function))
        value.node = dx_make_logarithm(builder->cx, rounding_around(builder, step), value.node);
    return value;
}

static dx_value build_keyword(dx_builder *builder, const dx_syntax_step *step, dx_value value)
{
    dx_text token = dx_text_at(builder->syntax->source, first_token_of(step));
    dx_id symbol = dx_read_name(builder->cx, builder->arena, token);

    value.keyword = dx_node_name(builder->cx, symbol);
    return value;
}

static dx_value build_step(dx_builder *builder, const dx_syntax_step *step, dx_value *operands)
{
    dx_context *cx = builder->cx;

    switch ((dx_step_action)step->action) {
    case DX_STEP_NODE:
        return dx_expression_value(build_leaf(builder, step->node));
    case DX_STEP_NAME:
        return build_name(builder, step);
    case DX_STEP_INTEGER:
        return build_integer(builder, step);
    case DX_STEP_OPERATOR:
        return build_operator(builder, step, operands);
    case DX_STEP_LIST:
        return dx_build_list(builder, step, operands);
    case DX_STEP_SHAPE:
        return dx_build_shape(cx, operands[0]);
    case DX_STEP_SLICE:
        return dx_expression_value(dx_build_slice(builder, operands));
    case DX_STEP_OMISSION:
        return (dx_value){.form = DX_WRITTEN_NONE};
    case DX_STEP_UNPACK:
        return dx_build_unpacking(builder, step, operands[0]);
    case DX_STEP_ELLIPSIS:
        return dx_build_ellipsis(builder);
    case DX_STEP_INDEX:
        return dx_expression_value(dx_build_index(builder, &operands[0], &operands[1]));
    case DX_STEP_AXIS:
        return dx_expression_value(dx_make_binary(cx, DX_KIND_DIM, operands[0].node, step->node));
    case DX_STEP_PLUS:
        return dx_expression_value(build_plus(cx, operands[0].node));
    case DX_STEP_CHOICE:
        return dx_expression_value(
            dx_make_select(cx, operands[1].node, operands[0].node, operands[2].node));
    case DX_STEP_LINK:
        return dx_expression_value(
            build_link(cx, (dx_kind)step->kind, operands[0].node, operands[1].node));
    case DX_STEP_CALL:
        return build_call(builder, step, operands);
    case DX_STEP_STRING:
        return (dx_value){.form = DX_WRITTEN_STRING,
                          .text = dx_read_string(cx, builder->arena,
                                                 dx_text_at(builder->syntax->source, step->span))};
    case DX_STEP_KEYWORD:
        break;
    }
    return build_keyword(builder, step, operands[0]);
}

/* Conditions and integers never fail, and a name's place is where it was first written. */
static bool needs_place(const dx_context *cx, const dx_syntax_step *step, dx_id node)
{
    return step->action != DX_STEP_NAME && step->action != DX_STEP_INTEGER &&
           step->action != DX_STEP_SHAPE && step->action != DX_STEP_UNPACK &&
           step->action != DX_STEP_ELLIPSIS && node != 0 &&
           dx_node_type(cx, node) != DX_TYPE_CONDITION;
}

/* The result takes the place of the first operand. */
static bool run_syntax_step(dx_builder *builder, const dx_syntax_step *step, dx_value *operands)
{
    dx_scope *scope = builder->scope;

    *operands = build_step(builder, step, operands);
    operands->span = step->span;
    /* dx_note_place would copy the span twice, for nearly every step. */
    if (needs_place(builder->cx, step, operands->node))
        (void)DX_PUSH(&scope->arena, &scope->places, (dx_place){operands->node, step->span});
    if (dx_failed(builder->cx))
        dx_place_error(builder->cx, step->span);
    return !dx_failed(builder->cx);
}

const dx_value *dx_build_values(dx_builder *builder, const dx_statement *statement)
{
    uint32_t count = 0;

    builder->scope->span = statement->span;
    builder->is_python = statement->is_python;
    for (uint32_t i = statement->first_step; i < statement->end_step; i++) {
        const dx_syntax_step *step = &builder->syntax->steps.items[i];

        DX_ASSERT(step->count <= count && count - step->count < builder->syntax->most_values);
        count -= step->count;
        if (!run_syntax_step(builder, step, &builder->stack[count++]))
            return NULL;
    }
    return builder->stack;
}

const dx_value *dx_build_admitted(dx_builder *builder, const dx_statement *statement)
{
    const dx_value *value = dx_build_values(builder, statement);
    return value && dx_admit(builder->scope, value->node) ? value : NULL;
}

dx_expr dx_build_condition(dx_builder *builder, const dx_statement *statement)
{
    dx_context *cx = builder->cx;
    const dx_value *value = dx_build_admitted(builder, statement);

    if (!value)
        return (dx_expr){0};
    if (dx_node_type(cx, value->node) != DX_TYPE_CONDITION)
        dx_fail_at(cx, value->span, DX_ERROR_TYPE, "expected a condition, but %s is %s",
                   dx_brief(cx, value->node).text, dx_describe_type(dx_node_type(cx, value->node)));
    builder->scope->span = value->span;
    return dx_wrap(cx, value->node);
}

void dx_run_let(dx_builder *builder, const dx_statement *statement, dx_id symbol)
{
    const dx_value *value = symbol ? dx_build_admitted(builder, statement) : NULL;

    if (!value)
        return;
    bool is_list = dx_node_type(builder->cx, value->node) == DX_TYPE_LIST;
    dx_define(builder, (dx_definition){symbol, value->node, is_list ? value->minus_ones : 0});
}
