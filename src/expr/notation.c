#include "expr/notation.h"

#include "expr/print.h"

/* Python's precedence, loosest first. */
typedef enum binding_level {
    LEVEL_CHOICE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_POWER,
    LEVEL_ATOM
} binding_level;

/* An operand that binds more loosely than `first` or `rest` is bracketed. */
static const struct kind_spelling {
    char name[9], open[13], between[7], close[7];
    uint8_t level, first, rest;
} kind_spellings[] = {
#define SPELL_LEFT(name, level)                               \
    {                                                         \
        name, "", " " name " ", "", level, level, (level) + 1 \
    }
#define SPELL_CALL(name)                                                  \
    {                                                                     \
        name, name "(", ", ", ")", LEVEL_ATOM, LEVEL_CHOICE, LEVEL_CHOICE \
    }
#define SPELL_MEMBER(name, close)                               \
    {                                                           \
        name, "", "", close, LEVEL_ATOM, LEVEL_ATOM, LEVEL_ATOM \
    }
    [DX_KIND_DIM] = SPELL_MEMBER(".shape", ""),
    [DX_KIND_RANK] = SPELL_MEMBER(".rank", ".rank"),
    [DX_KIND_NUMEL] = SPELL_MEMBER(".numel", ".numel"),
    [DX_KIND_ADD] = SPELL_LEFT("+", LEVEL_SUM),
    [DX_KIND_SUB] = SPELL_LEFT("-", LEVEL_SUM),
    [DX_KIND_MUL] = SPELL_LEFT("*", LEVEL_PRODUCT),
    [DX_KIND_FLOORDIV] = SPELL_LEFT("//", LEVEL_PRODUCT),
    [DX_KIND_MOD] = SPELL_LEFT("%", LEVEL_PRODUCT),
    [DX_KIND_CEILDIV] = SPELL_CALL("ceildiv"),
    [DX_KIND_EXACTDIV] = SPELL_LEFT("/", LEVEL_PRODUCT),
    [DX_KIND_ALIGN] = SPELL_CALL("align"),
    [DX_KIND_POW] = {"**", "", " ** ", "", LEVEL_POWER, LEVEL_ATOM, LEVEL_SIGN},
    [DX_KIND_MIN] = SPELL_CALL("min"),
    [DX_KIND_MAX] = SPELL_CALL("max"),
    /* No chain can form, since a comparison's operands are numbers. */
    [DX_KIND_EQ] = SPELL_LEFT("==", LEVEL_COMPARISON),
    [DX_KIND_NE] = SPELL_LEFT("!=", LEVEL_COMPARISON),
    [DX_KIND_LT] = SPELL_LEFT("<", LEVEL_COMPARISON),
    [DX_KIND_LE] = SPELL_LEFT("<=", LEVEL_COMPARISON),
    [DX_KIND_GT] = SPELL_LEFT(">", LEVEL_COMPARISON),
    [DX_KIND_GE] = SPELL_LEFT(">=", LEVEL_COMPARISON),
    [DX_KIND_AND] = SPELL_LEFT("and", LEVEL_AND),
    [DX_KIND_OR] = SPELL_LEFT("or", LEVEL_OR),
    [DX_KIND_NOT] = {"not", "not ", "", "", LEVEL_NOT, LEVEL_NOT, LEVEL_NOT},
    [DX_KIND_NEG] = {"-", "-", "", "", LEVEL_SIGN, LEVEL_SIGN, LEVEL_SIGN},
    [DX_KIND_ABS] = SPELL_CALL("abs"),
    [DX_KIND_SELECT] = {"if", "", " if ", "", LEVEL_CHOICE, LEVEL_OR, LEVEL_OR},
    [DX_KIND_LIST] = {"[]", "[", ", ", "]", LEVEL_ATOM, LEVEL_CHOICE, LEVEL_CHOICE},
    [DX_KIND_STRIDES] = {"[]", "as_strides([", ", ", "])", LEVEL_ATOM, LEVEL_CHOICE, LEVEL_CHOICE},
    [DX_KIND_DIV] = SPELL_LEFT("/", LEVEL_PRODUCT),
    [DX_KIND_FLOOR] = SPELL_CALL("floor"),
    [DX_KIND_CEIL] = SPELL_CALL("ceil"),
    [DX_KIND_TRUNC] = SPELL_CALL("trunc"),
#undef SPELL_LEFT
#undef SPELL_CALL
#undef SPELL_MEMBER
};

const char *dx_operator_text(dx_kind kind)
{
    return kind_spellings[kind].name;
}

static unsigned level_of_node(const dx_context *cx, dx_id id)
{
    if (dx_node_count(cx, id) > 0)
        return kind_spellings[dx_node_kind(cx, id)].level;
    bool is_negative = dx_is_constant_node(cx, id) && dx_node_value(cx, id) < 0;
    return is_negative ? LEVEL_SIGN : LEVEL_ATOM;
}

static dx_setting setting_of_operand(const dx_context *cx, dx_kind user, dx_id id, unsigned least)
{
    /* `-3` would read back as a constant. */
    bool would_merge =
        user == DX_KIND_NEG && dx_is_constant_node(cx, id) && dx_node_value(cx, id) >= 0;

    return would_merge || level_of_node(cx, id) < least ? DX_SET_BRACKETED : DX_SET_PLAIN;
}

/* All of a leaf, or what a node says after its operands besides its `close`. */
static void write_own_text(const dx_context *cx, dx_writer *writer, dx_id id)
{
    int64_t value = dx_node_value(cx, id);

    switch (dx_node_kind(cx, id)) {
    case DX_KIND_CONSTANT:
        dx_write_integer(writer, value);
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
    case DX_KIND_DIM:
        value = dx_node_value(cx, dx_node_operand(cx, id, 1));
        dx_write(writer, value < 0 ? ".shape[" : ".d");
        dx_write_integer(writer, value);
        dx_write(writer, value < 0 ? "]" : "");
        break;
    default:
        break;
    }
}

dx_phrase dx_write_piece(const dx_context *cx, dx_writer *writer, dx_phrase *phrase)
{
    dx_kind kind = dx_node_kind(cx, phrase->id);
    const struct kind_spelling *spelling = &kind_spellings[kind];
    uint32_t index = phrase->pieces++;
    uint32_t count = kind == DX_KIND_DIM ? 1 : dx_node_count(cx, phrase->id);
    bool is_else = kind == DX_KIND_SELECT && index == 2;

    if (index == 0 && phrase->setting == DX_SET_BRACKETED)
        dx_write(writer, "(");
    if (index == 0 && phrase->setting != DX_SET_SPLICED)
        dx_write(writer, spelling->open);
    if (index == count) {
        write_own_text(cx, writer, phrase->id);
        if (phrase->setting != DX_SET_SPLICED)
            dx_write(writer, spelling->close);
        if (phrase->setting == DX_SET_BRACKETED)
            dx_write(writer, ")");
        return (dx_phrase){0};
    }
    if (index > 0)
        dx_write(writer, is_else ? " else " : spelling->between);

    /* A choice writes its condition second. */
    uint32_t position = kind == DX_KIND_SELECT && !is_else ? 1 - index : index;
    dx_id operand = dx_node_operand(cx, phrase->id, position);
    if (index == 0 && (kind == DX_KIND_MIN || kind == DX_KIND_MAX) &&
        dx_node_kind(cx, operand) == kind)
        return (dx_phrase){operand, DX_SET_SPLICED, 0};
    unsigned least = is_else ? LEVEL_CHOICE : index == 0 ? spelling->first : spelling->rest;
    return (dx_phrase){operand, (uint8_t)setting_of_operand(cx, kind, operand, least), 0};
}
