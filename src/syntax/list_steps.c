#include "syntax/list_steps.h"

#include "base/arithmetic.h"
#include "expr/fold.h"
#include "expr/print.h"
#include "expr/types.h"
#include "policy/signature.h"
#include "prover/prove.h"
#include "simplifier/simplify.h"

static bool holds_only_numbers(const dx_context *cx, const dx_value *elements, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        dx_type type = dx_node_type(cx, elements[i].node);

        if ((type == DX_TYPE_LIST && !elements[i].is_unpacked) || type == DX_TYPE_CONDITION)
            return false;
    }
    return true;
}

static dx_value build_items(dx_builder *builder, const dx_value *elements, uint32_t count)
{
    dx_value *items = DX_NEW(builder->arena, dx_value, count);

    if (!items)
        return dx_expression_value(0);
    memcpy(items, elements, count * sizeof *items);
    items = dx_spread_arguments(builder, items, &count);
    return (dx_value){.form = DX_WRITTEN_ITEMS, .items = items, .item_count = count};
}

/* A list that is being joined, and which of its items are the literal -1. */
typedef struct joined_value {
    dx_items items;
    uint64_t minus_ones;
} joined_value;

static bool join_value(dx_context *cx, joined_value *joined, const dx_value *part)
{
    if (joined->items.count < DX_MAX_RANK)
        joined->minus_ones |= part->minus_ones << joined->items.count;
    return dx_add_items(cx, &joined->items, part->node);
}

static dx_value join_values(dx_context *cx, const dx_value *parts, uint32_t count, int64_t times)
{
    joined_value joined = {0};

    for (int64_t time = 0; time < times; time++)
        for (uint32_t i = 0; i < count; i++)
            if (!join_value(cx, &joined, &parts[i]))
                return dx_expression_value(0);
    dx_value list = dx_expression_value(dx_make_from_items(cx, &joined.items));
    list.minus_ones = joined.minus_ones;
    return list;
}

dx_value dx_build_list(dx_builder *builder, const dx_syntax_step *step, const dx_value *elements)
{
    dx_id nodes[DX_MAX_RANK];
    dx_value list = dx_expression_value(0);
    bool is_joined = false;

    if (step->is_argument && !holds_only_numbers(builder->cx, elements, step->count))
        return build_items(builder, elements, step->count);
    for (uint32_t i = 0; i < step->count; i++) {
        is_joined |= elements[i].is_unpacked;
        nodes[i] = elements[i].is_unpacked ? dx_make_constant(builder->cx, 0) : elements[i].node;
        list.minus_ones |= (elements[i].minus_ones & 1) << i;
    }
    /* This also refuses a list that is not unpacked. */
    list.node = dx_make(builder->cx, DX_KIND_LIST, step->count > 0 ? nodes : NULL, step->count);
    return is_joined && list.node ? join_values(builder->cx, elements, step->count, 1) : list;
}

/* `what` says what is being done to the value. */
static bool check_is_list(dx_context *cx, const dx_value *value, const char *what)
{
    dx_type type = dx_node_type(cx, value->node);

    return type == DX_TYPE_LIST ||
           dx_fail_at(cx, value->span, DX_ERROR_TYPE, "only a list %s, but `%s` is %s", what,
                      dx_brief(cx, value->node).text, dx_describe_type(type));
}

dx_value dx_build_shape(dx_context *cx, dx_value list)
{
    list.is_shape = check_is_list(cx, &list, "has a shape");
    return list;
}

static dx_id next_input(const dx_builder *builder)
{
    return dx_make_leaf(builder->cx, DX_KIND_INPUT, builder->scope->declared_input_count);
}

/* In a signature, a new name after `*` is that of the input's own run of axes. */
dx_value dx_build_unpacking(dx_builder *builder, const dx_syntax_step *step, dx_value list)
{
    if (builder->is_in_signature && step[-1].action == DX_STEP_NAME &&
        !dx_is_declared(builder, step[-1].node)) {
        builder->run_name = step[-1].node;
        list.node = next_input(builder);
    }
    list.is_unpacked = check_is_list(builder->cx, &list, "can be unpacked");
    return list;
}

dx_value dx_build_ellipsis(dx_builder *builder)
{
    dx_value run = dx_expression_value(next_input(builder));

    if (!builder->is_in_signature && !builder->is_lone_list)
        run.node = dx_fail(builder->cx, DX_ERROR_SYNTAX,
                           "'...' stands only in a signature; elsewhere unpack a list, as in "
                           "[*x[:-1], 3]");
    run.is_unpacked = true;
    return run;
}

/* The elements of an unpacked argument, which must be known. */
static dx_id spread_list(dx_builder *builder, const dx_value *list)
{
    dx_id known = list->node;

    if (!dx_is_list_node(builder->cx, known) && dx_admit(builder->scope, known))
        known = dx_simplify_node(builder->scope, known);
    if (dx_is_list_node(builder->cx, known))
        return known;
    return dx_fail_at(builder->cx, list->span, DX_ERROR_RANK,
                      "cannot unpack `%s` into arguments: its length is not known; put them in a "
                      "list",
                      dx_brief(builder->cx, list->node).text);
}

dx_value *dx_spread_arguments(dx_builder *builder, dx_value *arguments, uint32_t *count)
{
    DX_VECTOR(dx_value) spread = {0};
    bool has_unpacking = false;

    for (uint32_t i = 0; i < *count; i++)
        has_unpacking |= arguments[i].is_unpacked;
    if (!has_unpacking)
        return arguments;
    for (uint32_t i = 0; i < *count; i++) {
        dx_id list = arguments[i].is_unpacked ? spread_list(builder, &arguments[i]) : 0;

        if (!arguments[i].is_unpacked)
            (void)DX_PUSH(builder->arena, &spread, arguments[i]);
        for (uint32_t j = 0; j < dx_node_count(builder->cx, list); j++)
            (void)DX_PUSH(builder->arena, &spread,
                          (dx_value){.form = DX_WRITTEN_EXPRESSION,
                                     .node = dx_node_operand(builder->cx, list, j),
                                     .span = arguments[i].span});
    }
    *count = spread.count;
    return spread.items;
}

dx_id dx_as_any_list(dx_context *cx, dx_id list)
{
    if (dx_node_kind(cx, list) != DX_KIND_LIST)
        return list;
    return dx_make(cx, DX_KIND_STRIDES, dx_node_elements(cx, list), dx_node_count(cx, list));
}

dx_id dx_build_index(dx_builder *builder, const dx_value *list, const dx_value *index)
{
    dx_context *cx = builder->cx;

    if (!check_is_list(cx, list, "can be indexed"))
        return 0;
    if (index->form != DX_WRITTEN_EXPRESSION ||
        (index->keyword.length > 0 && !dx_is_word(index->keyword, "dim")))
        return dx_fail_at(cx, index->span, DX_ERROR_TYPE, "expected an axis, such as 0 or dim=-1");
    return dx_make_binary(cx, DX_KIND_DIM,
                          list->is_shape ? list->node : dx_as_any_list(cx, list->node),
                          dx_constant_of(builder->scope, index, "an axis"));
}

static int64_t part_of_slice(dx_builder *builder, const dx_value *part, int64_t if_omitted)
{
    if (part->form == DX_WRITTEN_NONE)
        return if_omitted;
    return dx_node_value(builder->cx, dx_constant_of(builder->scope, part, "a part of a slice"));
}

dx_id dx_build_slice(dx_builder *builder, const dx_value *operands)
{
    dx_slicing slicing;

    if (!check_is_list(builder->cx, &operands[0], "can be sliced"))
        return 0;
    slicing.step = part_of_slice(builder, &operands[3], 1);
    slicing.start = part_of_slice(builder, &operands[1], slicing.step < 0 ? -1 : 0);
    slicing.stop = part_of_slice(builder, &operands[2], slicing.step < 0 ? INT64_MIN : INT64_MAX);
    return dx_make_slice(builder->cx, operands[0].node, slicing);
}

/* No copy at all still has the list's errors, and needs the axes that it reads. */
static dx_value copies_of_list(dx_context *cx, const dx_value *list, int64_t times)
{
    if (times <= 0 && !dx_node_has(cx, list->node, DX_HAS_HOLE))
        return dx_expression_value(dx_make_slice(cx, list->node, (dx_slicing){0, 0, 1}));
    return join_values(cx, list, 1, dx_lesser(times, DX_MOST_ITEMS + 1));
}

/* `list * count`. A count that is not constant gives a choice among the values that it can have. */
static dx_value repeat_list(dx_builder *builder, const dx_value *list, const dx_value *count)
{
    dx_context *cx = builder->cx;

    if (dx_node_type(cx, count->node) != DX_TYPE_INTEGER || !dx_admit(builder->scope, count->node))
        return dx_expression_value(dx_fail(
            cx, DX_ERROR_TYPE, "a list can be multiplied only by an integer, but `%s` is %s",
            dx_brief(cx, count->node).text, dx_describe_type(dx_node_type(cx, count->node))));
    dx_id simplified = dx_simplify_node(builder->scope, count->node);
    if (dx_is_constant_node(cx, simplified))
        return copies_of_list(cx, list, dx_node_value(cx, simplified));

    int64_t most = dx_bound_node(builder->scope, count->node).high;
    if (most > DX_MAX_RANK)
        dx_fail_at(cx, count->span, DX_ERROR_RANK,
                   "a list can be repeated only a constant number of times, or one that is known "
                   "to be at most %d, but `%s` is neither",
                   DX_MAX_RANK, dx_brief(cx, count->node).text);
    dx_id choice = copies_of_list(cx, list, 0).node;
    for (int64_t times = 1; times <= dx_greater(most, 1) && !dx_failed(cx); times++)
        choice = dx_make_select(cx, dx_fold_with(cx, DX_KIND_GE, count->node, times),
                                copies_of_list(cx, list, times).node, choice);
    return dx_expression_value(choice);
}

dx_value dx_build_on_lists(dx_builder *builder, dx_kind kind, const dx_value *operands)
{
    dx_context *cx = builder->cx;
    uint32_t side = !dx_has_list_type(cx, operands[0].node);

    if (kind == DX_KIND_MUL)
        return repeat_list(builder, &operands[side], &operands[1 - side]);
    if (side == 1)
        return dx_expression_value(dx_make_binary(cx, kind, operands[0].node, operands[1].node));
    if (kind == DX_KIND_ADD && dx_has_list_type(cx, operands[1].node))
        return join_values(cx, operands, 2, 1);
    return dx_expression_value(dx_make_on_lists(cx, kind, operands[0].node, operands[1].node));
}
