#include "expr/notation.h"

#include "base/floats.h"
#include "expr/lists.h"
#include "expr/print.h"

static dx_notation notation_of_node(const dx_context *cx, dx_id id)
{
    bool is_negative = dx_is_literal(cx, id) && dx_node_value(cx, id) < 0;
    return is_negative ? DX_AS_SIGN : (dx_notation)dx_operators[dx_node_kind(cx, id)].notation;
}

/* An operand that binds more loosely than this is bracketed. */
static unsigned loosest_operand(const dx_operator *row, uint32_t index)
{
    switch (row->notation) {
    case DX_AS_CHOICE:
        return index < 2 ? DX_AS_OR : DX_AS_CHOICE;
    case DX_AS_COMPARISON:
        return DX_AS_COMPARISON + 1; /* or it would read back as a chain */
    case DX_AS_POWER:
        return index == 0 ? DX_AS_CALL : DX_AS_SIGN;
    case DX_AS_MEMBER:
        return DX_AS_CALL;
    case DX_AS_CALL:
    case DX_AS_CALLS:
    case DX_AS_LIST:
        return DX_AS_CHOICE;
    default:
        return row->notation + index;
    }
}

static dx_setting setting_of_operand(const dx_context *cx, dx_kind user, dx_id id, unsigned least)
{
    /* `-3` would read back as a constant. */
    bool would_merge =
        user == DX_KIND_NEG && dx_is_constant_node(cx, id) && dx_node_value(cx, id) >= 0;

    if (dx_node_kind(cx, id) == DX_KIND_EXACTDIV && dx_is_list_kind(user))
        return DX_SET_AS_FRACTION;
    return would_merge || notation_of_node(cx, id) < least ? DX_SET_BRACKETED : DX_SET_PLAIN;
}

static void write_slicing(dx_writer *writer, dx_slicing slicing)
{
    bool is_backward = slicing.step < 0;

    dx_write(writer, "[");
    if (slicing.start != (is_backward ? -1 : 0))
        dx_write_integer(writer, slicing.start);
    dx_write(writer, ":");
    if (slicing.stop != (is_backward ? INT64_MIN : INT64_MAX))
        dx_write_integer(writer, slicing.stop);
    if (slicing.step != 1) {
        dx_write(writer, ":");
        dx_write_integer(writer, slicing.step);
    }
    dx_write(writer, "]");
}

/* All of a leaf, or what follows the shape that a node reads. */
static void write_own_text(const dx_context *cx, dx_writer *writer, dx_id id)
{
    int64_t value = dx_node_value(cx, id);

    switch (dx_node_kind(cx, id)) {
    case DX_KIND_CONSTANT:
        dx_write_integer(writer, value);
        break;
    case DX_KIND_FLOAT:
        dx_write_ordinal(writer, value);
        break;
    case DX_KIND_BOOLEAN:
        dx_write(writer, value ? "true" : "false");
        break;
    case DX_KIND_SYMBOL:
        dx_write_name(writer, dx_node_name(cx, id));
        break;
    case DX_KIND_INPUT:
        dx_write(writer, "in");
        dx_write_integer(writer, value);
        break;
    case DX_KIND_TENSOR:
        dx_write_format(writer, "tensor(%" PRIu64 ")", (uint64_t)value);
        break;
    case DX_KIND_HOLE:
        dx_write(writer, "?");
        break;
    case DX_KIND_LIST_SLICE:
        write_slicing(writer, dx_slicing_of(cx, id));
        break;
    case DX_KIND_DIM:
        value = dx_node_value(cx, dx_node_operand(cx, id, 1));
        dx_write(writer, value < 0 ? ".shape[" : ".d");
        dx_write_integer(writer, value);
        dx_write(writer, value < 0 ? "]" : "");
        break;
    default:
        dx_write(writer, dx_operators[dx_node_kind(cx, id)].name);
    }
}

static void write_opening(dx_writer *writer, const dx_operator *row)
{
    if (row->notation == DX_AS_CALL || row->notation == DX_AS_CALLS ||
        (row->notation == DX_AS_LIST && row->name[0])) {
        dx_write(writer, row->name);
        dx_write(writer, "(");
    } else if (row->notation == DX_AS_NOT || row->notation == DX_AS_SIGN) {
        dx_write(writer, row->name);
        dx_write(writer, row->notation == DX_AS_NOT ? " " : "");
    }
    if (row->notation == DX_AS_LIST)
        dx_write(writer, "[");
}

/* What stands before operand `index`. */
static void write_separator(dx_writer *writer, const dx_operator *row, uint32_t index)
{
    DX_ASSERT(index > 0);
    if (row->notation >= DX_AS_CALL) {
        dx_write(writer, ", ");
        return;
    }
    dx_write(writer, " ");
    dx_write(writer, index == 2 ? "else" : row->name);
    dx_write(writer, " ");
}

static void write_closing(const dx_context *cx, dx_writer *writer, dx_id id)
{
    const dx_operator *row = &dx_operators[dx_node_kind(cx, id)];

    if (row->opcode == DX_OP_LIST_MAX || row->opcode == DX_OP_LIST_MIN)
        dx_write(writer, ", default=0)");
    else if (row->notation == DX_AS_CALL || row->notation == DX_AS_CALLS)
        dx_write(writer, row->notation == DX_AS_CALL ? ")" : "))");
    else if (row->notation == DX_AS_LIST)
        dx_write(writer, row->name[0] ? "])" : "]");
    else if (row->notation == DX_AS_LEAF || row->notation == DX_AS_MEMBER)
        write_own_text(cx, writer, id);
}

/* Writes the `*` of a list that is unpacked, if it needs one, and says how to set the rest. */
static dx_setting unpack(dx_writer *writer, dx_kind kind)
{
    if (kind == DX_KIND_LIST || kind == DX_KIND_LIST_JOIN)
        return DX_SET_SPLICED;
    dx_write(writer, "*");
    return kind == DX_KIND_SELECT ? DX_SET_BRACKETED : DX_SET_PLAIN;
}

dx_phrase dx_write_piece(const dx_context *cx, dx_writer *writer, dx_phrase *phrase)
{
    dx_kind kind =
        phrase->setting == DX_SET_AS_FRACTION ? DX_KIND_DIV : dx_node_kind(cx, phrase->id);
    const dx_operator *row = &dx_operators[kind];
    uint32_t index = phrase->pieces++;
    uint32_t count = row->notation == DX_AS_MEMBER ? 1 : dx_node_count(cx, phrase->id);

    if (phrase->setting == DX_SET_UNPACKED)
        phrase->setting = (uint8_t)unpack(writer, kind);
    if (index == 0 && phrase->setting == DX_SET_BRACKETED)
        dx_write(writer, "(");
    if (index == 0 && phrase->setting != DX_SET_SPLICED)
        write_opening(writer, row);
    if (index == count) {
        if (phrase->setting != DX_SET_SPLICED && row->notation >= DX_AS_CALL)
            write_closing(cx, writer, phrase->id);
        if (phrase->setting == DX_SET_BRACKETED)
            dx_write(writer, ")");
        return (dx_phrase){0};
    }
    if (index > 0)
        write_separator(writer, row, index);

    /* A choice writes its condition second. */
    uint32_t position = kind == DX_KIND_SELECT && index < 2 ? 1 - index : index;
    dx_id operand = dx_node_operand(cx, phrase->id, position);
    if (index == 0 && (kind == DX_KIND_MIN || kind == DX_KIND_MAX) &&
        dx_node_kind(cx, operand) == kind)
        return (dx_phrase){operand, DX_SET_SPLICED, 0};
    if (kind == DX_KIND_LIST_JOIN)
        return (dx_phrase){operand, DX_SET_UNPACKED, 0};
    unsigned least = loosest_operand(row, index);
    return (dx_phrase){operand, (uint8_t)setting_of_operand(cx, kind, operand, least), 0};
}
