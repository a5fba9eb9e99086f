/*
 * The context and its interned nodes. Inside the library a node is a dx_id.
 *
 * Failure needs little checking: the first error stays in the context, id 0 is
 * a real node of DX_KIND_INVALID, and building on it gives 0 again.
 */
#ifndef DX_EXPR_NODE_H
#define DX_EXPR_NODE_H

#include <dimexpr/expr.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/step.h"

/* The rows of base/operators.def, by kind. */
extern const dx_operator dx_operators[];

static inline bool dx_kind_has(dx_kind kind, unsigned properties)
{
    return (dx_operators[kind].properties & properties) != 0;
}

/* An operand's id is always lower than its user's. */
typedef uint32_t dx_id;
typedef DX_VECTOR(dx_id) dx_ids;

/* Each is set if it is true of the node or of any node below it. */
enum {
    DX_HAS_VARIABLE = 1, /* a symbol, input or tensor */
    DX_HAS_SUGAR = 2,    /* a kind that DX_IS_SUGAR */
    DX_HAS_PARTIAL = 4,  /* an operator that, overflow apart, may have no value: a division by
                            anything but a constant that is not 0, and the like */
    DX_HAS_HOLE = 8,
    DX_HAS_INPUT = 16, /* an input or tensor */
    DX_HAS_FLOAT = 32  /* see expr/precision.h */
};

/* One more flag, of the node alone. It is set only while dx_count_operations runs. */
enum { DX_IS_COUNTED = 128 };

typedef struct dx_node {
    uint64_t hash; /* of the structure */
    uint8_t kind;  /* dx_kind */
    uint8_t type;  /* dx_type */
    uint8_t flags; /* DX_HAS_... */
    uint8_t count; /* of operands, or of a list's elements */
    /* The operands. A leaf's value, a symbol's name or a list's elements are found through these
     * too: read them with the functions below. */
    uint32_t words[3];
} dx_node;

struct dx_context {
    dx_memory memory;
    dx_node *nodes;
    uint32_t node_count, node_capacity;
    dx_id *table; /* the intern table */
    uint32_t table_mask;
    uint32_t references;                      /* the host's, and one for each scope */
    uint64_t stamp;                           /* the `owner` of its handles; a reset changes it */
    dx_arena arena;                           /* names and list elements, which never move */
    DX_VECTOR(struct dx_float_traits) traits; /* of the floats, and of what rounds */
    dx_map traits_of;
    dx_map has_value, holds, left_to_right; /* what scope/has_value.c has found of each node */
    const dx_map *input_names;   /* for dx_brief, while text is being built; otherwise NULL */
    bool (*should_stop)(void *); /* see dx_set_interrupt; may be NULL */
    void *stop_state;
    dx_error error; /* pending, unless its code is DX_OK */
};

/* Drops one of `references`, and frees the context with the last. */
void dx_context_release(dx_context *cx);

static inline bool dx_failed(const dx_context *cx)
{
    return cx->error.code != DX_OK;
}

/* Where to put a new error: NULL if one is pending, since the first stays. */
static inline dx_error *dx_error_slot(dx_context *cx)
{
    return dx_failed(cx) ? NULL : &cx->error;
}

/* Records an error unless one is pending, and returns the invalid node. */
DX_COLD dx_id dx_fail(dx_context *cx, dx_status code, const char *format, ...) DX_PRINTF(3, 4);

/* Asks the host whether to stop, which is then the error. Says whether any error is pending. */
bool dx_must_stop(dx_context *cx);

/* Lets a reader work while an error is pending: the error waits in `aside` between the two. */
static inline void dx_set_error_aside(dx_context *cx, dx_error *aside)
{
    aside->code = DX_OK;
    dx_take_error(cx, aside);
}

static inline void dx_put_error_back(dx_context *cx, const dx_error *aside)
{
    if (aside->code != DX_OK)
        cx->error = *aside;
}

static inline dx_expr dx_wrap(const dx_context *cx, dx_id id)
{
    /* The hash tells a handle from that of a freed context which had the same address. */
    return id ? (dx_expr){cx->stamp, cx->nodes[id].hash << 32 | id} : (dx_expr){0, 0};
}

/* The node of a handle, or 0 if it is not one of this context. */
static inline dx_id dx_node_of(const dx_context *cx, dx_expr e)
{
    dx_id id = (dx_id)e.node;
    return cx && id < cx->node_count && dx_is_same(dx_wrap(cx, id), e) ? id : 0;
}

DX_COLD dx_id dx_fail_handle(dx_context *cx);

/* 0 for an invalid handle; also, with DX_ERROR_HANDLE, for a foreign or stale one. */
dx_id dx_unwrap(dx_context *cx, dx_expr e);

/* Reading. Building moves `nodes`, so hold no pointer into it across a build. */

static inline dx_kind dx_node_kind(const dx_context *cx, dx_id id)
{
    return (dx_kind)cx->nodes[id].kind;
}

static inline dx_type dx_node_type(const dx_context *cx, dx_id id)
{
    return (dx_type)cx->nodes[id].type;
}

static inline bool dx_node_has(const dx_context *cx, dx_id id, unsigned flags)
{
    return (cx->nodes[id].flags & flags) != 0;
}

static inline uint32_t dx_node_count(const dx_context *cx, dx_id id)
{
    return cx->nodes[id].count;
}

static inline bool dx_is_list_kind(dx_kind kind)
{
    return kind == DX_KIND_LIST || kind == DX_KIND_STRIDES;
}

static inline bool dx_is_comparison_kind(dx_kind kind)
{
    return dx_kind_has(kind, DX_COMPARES);
}

static inline const void *dx_node_payload(const dx_context *cx, dx_id id)
{
    const void *payload;
    memcpy(&payload, cx->nodes[id].words, sizeof payload);
    return payload;
}

/* A list's elements never move. */
static inline const dx_id *dx_node_elements(const dx_context *cx, dx_id id)
{
    DX_ASSERT(dx_is_list_kind(dx_node_kind(cx, id)));
    return dx_node_payload(cx, id);
}

/* A node's operands or a list's elements, until the next node is built. */
static inline const dx_id *dx_node_operands(const dx_context *cx, dx_id id)
{
    return dx_is_list_kind(dx_node_kind(cx, id)) ? dx_node_elements(cx, id) : cx->nodes[id].words;
}

/* An operand or a list's element. */
static inline dx_id dx_node_operand(const dx_context *cx, dx_id id, uint32_t index)
{
    DX_ASSERT(index < dx_node_count(cx, id) || id == 0);
    return dx_is_list_kind(dx_node_kind(cx, id)) ? dx_node_elements(cx, id)[index]
                                                 : cx->nodes[id].words[index];
}

/* Of a constant or boolean; also an input's index, and the bits of a tensor's id. */
static inline int64_t dx_node_value(const dx_context *cx, dx_id id)
{
    int64_t value;
    memcpy(&value, cx->nodes[id].words, sizeof value);
    return value;
}

static inline dx_text dx_node_name(const dx_context *cx, dx_id id)
{
    return (dx_text){dx_node_payload(cx, id), cx->nodes[id].words[2]};
}

/* What a node is. */

static inline bool dx_is_constant_node(const dx_context *cx, dx_id id)
{
    return dx_node_kind(cx, id) == DX_KIND_CONSTANT;
}

/* A constant, a decimal, `true` or `false`. */
static inline bool dx_is_literal(const dx_context *cx, dx_id id)
{
    return dx_kind_has(dx_node_kind(cx, id), DX_IS_LITERAL);
}

static inline bool dx_is_number(const dx_context *cx, dx_id id, int64_t value)
{
    return dx_is_constant_node(cx, id) && dx_node_value(cx, id) == value;
}

static inline bool dx_is_boolean(const dx_context *cx, dx_id id, bool value)
{
    return dx_node_kind(cx, id) == DX_KIND_BOOLEAN && (dx_node_value(cx, id) != 0) == value;
}

static inline bool dx_is_list_node(const dx_context *cx, dx_id id)
{
    return dx_is_list_kind(dx_node_kind(cx, id));
}

static inline bool dx_is_input_or_tensor(const dx_context *cx, dx_id id)
{
    return dx_node_kind(cx, id) == DX_KIND_INPUT || dx_node_kind(cx, id) == DX_KIND_TENSOR;
}

/* `in0.d1` is one, and `[a, b].d1` is not. */
static inline bool dx_is_axis_of_variable(const dx_context *cx, dx_id id)
{
    return dx_node_kind(cx, id) == DX_KIND_DIM && !dx_is_list_node(cx, dx_node_operand(cx, id, 0));
}

/* Building, as written. Operands' types are checked, and any operand that is 0 gives 0. */

/* A constant, boolean, input, tensor or hole. */
dx_id dx_make_leaf(dx_context *cx, dx_kind kind, int64_t value);
dx_id dx_make_symbol(dx_context *cx, dx_text name);

/* An operator or a list. `operands` must not point into `nodes`. */
dx_id dx_make(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count);

/* Whether a list may have this many elements. If not, DX_ERROR_LIMIT. */
bool dx_check_list_length(dx_context *cx, size_t count);

static inline dx_id dx_make_constant(dx_context *cx, int64_t value)
{
    return dx_make_leaf(cx, DX_KIND_CONSTANT, value);
}

static inline dx_id dx_make_boolean(dx_context *cx, bool value)
{
    return dx_make_leaf(cx, DX_KIND_BOOLEAN, value);
}

/* A boolean for DX_TYPE_CONDITION, and otherwise a constant. */
static inline dx_id dx_make_literal(dx_context *cx, dx_type type, int64_t value)
{
    return dx_make_leaf(cx, type == DX_TYPE_CONDITION ? DX_KIND_BOOLEAN : DX_KIND_CONSTANT, value);
}

/* The symbol of a name that may be empty, as a port's may. For that it is 0, with no error. */
static inline dx_id dx_make_symbol_if_named(dx_context *cx, dx_text name)
{
    return name.length > 0 ? dx_make_symbol(cx, name) : 0;
}

dx_id dx_make_unary(dx_context *cx, dx_kind kind, dx_id a);
dx_id dx_make_binary(dx_context *cx, dx_kind kind, dx_id a, dx_id b);
dx_id dx_make_select(dx_context *cx, dx_id condition, dx_id a, dx_id b);
dx_id dx_make_dim(dx_context *cx, dx_id shape, int64_t axis);

/* dx_compute, by kind. */
static inline dx_status dx_apply(dx_kind kind, int64_t a, int64_t b, int64_t *result)
{
    return dx_compute(dx_operators[kind].opcode, a, b, result);
}

#endif
