#include "syntax/list_steps.h"

#include "expr/print.h"
#include "expr/types.h"

static bool holds_only_numbers(const dx_context *cx, const dx_value *elements, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        dx_type type = dx_node_type(cx, elements[i].node);

        if (type == DX_TYPE_LIST || type == DX_TYPE_CONDITION)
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
    return (dx_value){.form = DX_WRITTEN_ITEMS, .items = items, .item_count = count};
}

dx_value dx_build_list(dx_builder *builder, const dx_syntax_step *step, const dx_value *elements)
{
    dx_id nodes[DX_MAX_RANK];
    dx_value list = dx_expression_value(0);

    if (step->is_argument && !holds_only_numbers(builder->cx, elements, step->count))
        return build_items(builder, elements, step->count);
    for (uint32_t i = 0; i < step->count; i++) {
        nodes[i] = elements[i].node;
        list.minus_ones |= (elements[i].minus_ones & 1) << i;
    }
    list.node = dx_make(builder->cx, DX_KIND_LIST, step->count > 0 ? nodes : NULL, step->count);
    return list;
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
