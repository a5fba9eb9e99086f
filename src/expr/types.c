#include "expr/types.h"

#include "expr/lists.h"
#include "expr/print.h"

const char *dx_describe_type(dx_type type)
{
    static const char descriptions[][12] = {"nothing", "an integer", "a fraction", "a condition",
                                            "a shape"};
    return descriptions[type];
}

static dx_kind kind_on_condition(const dx_context *cx, dx_kind written, dx_id last)
{
    switch (written) {
    case DX_KIND_BIT_AND:
        return DX_KIND_AND;
    case DX_KIND_BIT_OR:
        return DX_KIND_OR;
    case DX_KIND_INVERT:
        return DX_KIND_NOT;
    case DX_KIND_EQ:
        return dx_node_type(cx, last) == DX_TYPE_CONDITION ? DX_KIND_SAME_TRUTH : written;
    case DX_KIND_NE:
    case DX_KIND_BIT_XOR:
        return dx_node_type(cx, last) == DX_TYPE_CONDITION ? DX_KIND_DIFFERENT_TRUTH : written;
    default:
        return written;
    }
}

dx_id dx_make_overloaded(dx_context *cx, dx_kind written, dx_id first, dx_id last)
{
    if (dx_has_list_type(cx, first) && dx_operators[written].arity == 2)
        return dx_make_on_lists(cx, written, first, last);
    dx_kind kind = dx_node_type(cx, first) == DX_TYPE_CONDITION
                       ? kind_on_condition(cx, written, last)
                       : written;

    return dx_make(cx, kind, (dx_id[]){first, last}, dx_operators[kind].arity);
}

/* DX_TYPE_FRACTION stands for any number. */
static dx_type wanted_type(const dx_context *cx, dx_kind kind, const dx_id *operands, size_t index)
{
    switch (dx_operators[kind].takes) {
    case DX_TAKES_CONDITIONS:
        return DX_TYPE_CONDITION;
    case DX_TAKES_LISTS:
        return DX_TYPE_LIST;
    case DX_TAKES_SHAPE:
        return index == 0 ? DX_TYPE_LIST : DX_TYPE_FRACTION;
    case DX_TAKES_BRANCHES:
        if (index > 0 && dx_node_type(cx, operands[1]) == DX_TYPE_LIST)
            return DX_TYPE_LIST;
        return index == 0 || dx_node_type(cx, operands[1]) == DX_TYPE_CONDITION ? DX_TYPE_CONDITION
                                                                                : DX_TYPE_FRACTION;
    default:
        return DX_TYPE_FRACTION;
    }
}

static void write_place(dx_writer *writer, dx_kind kind, size_t index, size_t count)
{
    const char *symbol = dx_operators[kind].name;

    if (dx_is_list_kind(kind))
        dx_write_format(writer, "element %zu of a list", index);
    else if (kind == DX_KIND_SELECT)
        dx_write(writer, index == 0 ? "the condition of a choice" : "a branch of this choice");
    else if (count == 1 || dx_operators[kind].notation == DX_AS_MEMBER)
        dx_write_format(writer, "the operand of '%s'", symbol);
    else
        dx_write_format(writer, "the %s operand of '%s'", index == 0 ? "first" : "second", symbol);
}

DX_COLD static dx_type refuse_operand(dx_context *cx, dx_kind kind, const dx_id *operands,
                                      size_t index, size_t count)
{
    dx_type wanted = wanted_type(cx, kind, operands, index);
    dx_id found = operands[index];
    dx_writer writer = dx_begin_error(dx_error_slot(cx), DX_ERROR_TYPE);

    write_place(&writer, kind, index, count);
    dx_write_format(&writer, " must be %s, but ", dx_describe_wanted_type(wanted));
    if (dx_node_kind(cx, found) == DX_KIND_HOLE)
        dx_write(&writer, "`?` is a hole, which only a list can hold");
    else
        dx_write_format(&writer, "`%s` is %s", dx_brief(cx, found).text,
                        dx_describe_type(dx_node_type(cx, found)));
    dx_mark_cut(&writer);
    return DX_TYPE_INVALID;
}

static dx_type check_axis(dx_context *cx, dx_id shape, dx_id axis)
{
    int64_t value = dx_node_value(cx, axis);

    if (!dx_is_constant_node(cx, axis))
        dx_fail(cx, DX_ERROR_TYPE, "an axis must be a constant, but `%s` is not",
                dx_brief(cx, axis).text);
    else if (value >= DX_MAX_RANK || value < -DX_MAX_RANK)
        dx_fail(cx, DX_ERROR_AXIS,
                "`%s` has no axis %" PRId64 ": a rank is at most %d (DX_MAX_RANK)",
                dx_brief(cx, shape).text, value, DX_MAX_RANK);
    else
        return DX_TYPE_INTEGER;
    return DX_TYPE_INVALID;
}

dx_type dx_result_type(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count)
{
    dx_type widest = DX_TYPE_INTEGER;

    for (size_t i = 0; i < count; i++) {
        dx_type type = dx_node_type(cx, operands[i]);
        if (type == DX_TYPE_FRACTION)
            widest = type;
        if ((type == DX_TYPE_INTEGER ? DX_TYPE_FRACTION : type) !=
                wanted_type(cx, kind, operands, i) ||
            (dx_node_kind(cx, operands[i]) == DX_KIND_HOLE && !dx_is_list_kind(kind)))
            return refuse_operand(cx, kind, operands, i, count);
    }
    if (kind == DX_KIND_DIM)
        return check_axis(cx, operands[0], operands[1]);
    switch (dx_operators[kind].gives) {
    case DX_GIVES_FIRST:
        return dx_node_type(cx, operands[0]);
    case DX_GIVES_WIDEST:
        if (dx_node_type(cx, operands[count - 1]) == DX_TYPE_LIST)
            return DX_TYPE_LIST;
        return dx_node_type(cx, operands[count - 1]) == DX_TYPE_CONDITION ? DX_TYPE_CONDITION
                                                                          : widest;
    default:
        return (dx_type)dx_operators[kind].gives;
    }
}
