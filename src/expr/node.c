/* Making nodes. Each is looked up first, so one that exists is not checked again. */
#include "expr/intern.h"
#include "expr/name.h"
#include "expr/precision.h"
#include "expr/types.h"

const dx_operator dx_operators[] = {
#define DX_KIND(name, ...) [DX_KIND_##name] = DX_ROW(DX_OP_NONE, 0, __VA_ARGS__),
#define DX_STEP(...)
#define DX_OPERATOR(name, ...) [DX_KIND_##name] = DX_ROW(__VA_ARGS__),
#include "base/operators.def"
};

static uint64_t hash_of_kind(dx_kind kind)
{
    return (uint64_t)kind * UINT64_C(0xD6E8FEB86659FD93);
}

/* Finds a node whose words are all that it holds. */
static inline dx_id find_plain(const dx_context *cx, const dx_node *node, uint32_t *slot)
{
    dx_id id;

    *slot = dx_first_slot(cx, node->hash);
    while ((id = dx_next_candidate(cx, node->hash, slot)) != 0) {
        const dx_node *other = &cx->nodes[id];
        if (other->kind == node->kind && other->words[0] == node->words[0] &&
            other->words[1] == node->words[1] && other->words[2] == node->words[2])
            break;
    }
    return id;
}

/* Finds a symbol or list, whose third word is the size of its payload. */
static dx_id find_with_payload(const dx_context *cx, const dx_node *node, dx_text payload,
                               uint32_t *slot)
{
    dx_id id;

    *slot = dx_first_slot(cx, node->hash);
    while ((id = dx_next_candidate(cx, node->hash, slot)) != 0)
        if (dx_node_kind(cx, id) == node->kind && dx_is_same_text(dx_node_name(cx, id), payload))
            break;
    return id;
}

static dx_id add_with_payload(dx_context *cx, dx_node *node, dx_text payload, uint32_t slot)
{
    const char *copy = dx_copy_text(&cx->arena, payload).data;

    if (!copy)
        return 0;
    memcpy(node->words, (const void *)&copy, sizeof copy);
    node->words[2] = (uint32_t)payload.length;
    return dx_add_node(cx, node, slot);
}

dx_id dx_make_leaf(dx_context *cx, dx_kind kind, int64_t value)
{
    dx_node node = {dx_mix(hash_of_kind(kind), (uint64_t)value), (uint8_t)kind, 0, 0, 0, {0}};
    uint32_t slot;

    memcpy(node.words, &value, sizeof value);
    dx_id id = find_plain(cx, &node, &slot);
    if (id)
        return id;
    if (kind == DX_KIND_INPUT && (uint64_t)value >= DX_MAX_INPUTS)
        return dx_fail(cx, DX_ERROR_LIMIT,
                       "there is no input %" PRIu64 ": a program has at most %d (DX_MAX_INPUTS)",
                       (uint64_t)value, DX_MAX_INPUTS);
    node.type = dx_operators[kind].gives;
    node.flags = (kind == DX_KIND_HOLE ? DX_HAS_HOLE : 0) |
                 (dx_kind_has(kind, DX_IS_SUGAR) ? DX_HAS_SUGAR : 0) |
                 (node.type == DX_TYPE_LIST ? DX_HAS_VARIABLE | DX_HAS_INPUT : 0) |
                 (kind == DX_KIND_FLOAT ? DX_HAS_FLOAT : 0);
    if (kind == DX_KIND_FLOAT && !dx_describe_float(cx, &node))
        return 0;
    return dx_add_node(cx, &node, slot);
}

dx_id dx_make_symbol(dx_context *cx, dx_text name)
{
    uint32_t slot;

    if (name.length > DX_MAX_TEXT)
        return dx_fail(cx, DX_ERROR_LIMIT, "a name has %zu bytes; the most is %d (DX_MAX_TEXT)",
                       name.length, DX_MAX_TEXT);
    dx_node node = {dx_mix_text(hash_of_kind(DX_KIND_SYMBOL), name),
                    DX_KIND_SYMBOL,
                    DX_TYPE_INTEGER,
                    DX_HAS_VARIABLE,
                    0,
                    {0}};
    dx_id id = find_with_payload(cx, &node, name, &slot);
    if (id || !dx_check_name(cx, name))
        return id;
    return add_with_payload(cx, &node, name, slot);
}

/* Whether the operator can fail, overflow apart, with `last` as its last operand. */
static bool is_partial(const dx_context *cx, const dx_operator *row, dx_id last)
{
    int64_t value = dx_node_value(cx, last);

    return row->domain != DX_NEEDS_ANY &&
           !(dx_is_literal(cx, last) && dx_is_total_on(row, value, value));
}

/* Gives a new node its type and flags. Says whether its operands fit it. */
static inline bool describe_node(dx_context *cx, dx_node *node, const dx_id *operands)
{
    dx_kind kind = (dx_kind)node->kind;
    const dx_operator *row = &dx_operators[kind];
    unsigned flags = (row->properties & DX_IS_SUGAR ? DX_HAS_SUGAR : 0) |
                     (row->properties & DX_GIVES_DOUBLE ? DX_HAS_FLOAT : 0);
    bool all_integers = true;
    dx_id last = 0;

    for (uint32_t i = 0; i < node->count; i++) {
        last = operands[i];
        flags |= cx->nodes[last].flags;
        all_integers &= dx_node_type(cx, last) == DX_TYPE_INTEGER;
    }
    if (all_integers && !(flags & DX_HAS_HOLE) && row->takes == DX_TAKES_NUMBERS)
        node->type = row->gives >= DX_GIVES_WIDEST ? DX_TYPE_INTEGER : row->gives;
    else
        node->type = (uint8_t)dx_result_type(cx, kind, operands, node->count);
    if (dx_is_list_kind(kind) ? !all_integers : is_partial(cx, row, last))
        flags |= DX_HAS_PARTIAL;
    if (node->type == DX_TYPE_LIST) /* a choice too, though one of numbers is not */
        flags |= DX_HAS_SUGAR;
    node->flags = (uint8_t)flags;
    return node->type != DX_TYPE_INVALID &&
           (!(flags & DX_HAS_FLOAT) || dx_describe_float(cx, node));
}

static dx_id make_list(dx_context *cx, dx_kind kind, const dx_id *elements, size_t count)
{
    dx_node node = {hash_of_kind(kind), (uint8_t)kind, 0, 0, (uint8_t)count, {0}};
    dx_text payload = {(const char *)elements, count * sizeof *elements};
    uint32_t slot;

    if (!dx_check_list_length(cx, count))
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (!elements[i])
            return 0;
        node.hash = dx_mix(node.hash, cx->nodes[elements[i]].hash);
    }
    dx_id id = find_with_payload(cx, &node, payload, &slot);
    if (id || !describe_node(cx, &node, elements))
        return id;
    return add_with_payload(cx, &node, payload, slot);
}

dx_id dx_make(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count)
{
    dx_node node = {hash_of_kind(kind), (uint8_t)kind, 0, 0, (uint8_t)count, {0}};
    uint32_t slot;

    if (dx_is_list_kind(kind))
        return make_list(cx, kind, operands, count);
    for (size_t i = 0; i < DX_COUNT(node.words) && i < count; i++) {
        if (!operands[i])
            return 0;
        node.words[i] = operands[i];
        node.hash = dx_mix(node.hash, cx->nodes[operands[i]].hash);
    }
    dx_id id = find_plain(cx, &node, &slot);
    if (id || !describe_node(cx, &node, operands))
        return id;
    return dx_add_node(cx, &node, slot);
}

bool dx_check_list_length(dx_context *cx, size_t count)
{
    return count <= DX_MAX_RANK ||
           dx_fail(cx, DX_ERROR_LIMIT, "a list has %zu elements; the most is %d (DX_MAX_RANK)",
                   count, DX_MAX_RANK);
}

dx_id dx_make_unary(dx_context *cx, dx_kind kind, dx_id a)
{
    return dx_make(cx, kind, &a, 1);
}

dx_id dx_make_binary(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    return dx_make(cx, kind, (dx_id[]){a, b}, 2);
}

dx_id dx_make_select(dx_context *cx, dx_id condition, dx_id a, dx_id b)
{
    return dx_make(cx, DX_KIND_SELECT, (dx_id[]){condition, a, b}, 3);
}

dx_id dx_make_dim(dx_context *cx, dx_id shape, int64_t axis)
{
    return dx_make_binary(cx, DX_KIND_DIM, shape, dx_make_constant(cx, axis));
}
