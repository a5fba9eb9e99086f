/* The symbols, ranks and signs that an expression brings into a scope. */
#include "policy/signature.h"

#include "expr/fold.h"
#include "expr/print.h"
#include "expr/walk.h"
#include "policy/effort.h"
#include "policy/float_limits.h"
#include "policy/guards.h"
#include "scope/example.h"
#include "scope/lower.h"
#include "scope/runs.h"

/* Values in `scope->admitted`. */
enum { ADMITTED = 1, ADMITTED_AS_SHAPE = 2 };

/* Points the pending error at the place where the parser saw `node`. */
static void blame_node(dx_scope *scope, dx_id node)
{
    dx_span *span = &scope->cx->error.span;

    for (uint32_t i = 0; i < scope->places.count && span->line == 0; i++)
        if (scope->places.items[i].node == node)
            *span = scope->places.items[i].span;
}

static bool is_plainly_a_size(const dx_scope *scope, dx_id node)
{
    const dx_context *cx = scope->cx;

    switch (dx_node_kind(cx, node)) {
    case DX_KIND_CONSTANT:
        return dx_node_value(cx, node) >= 0;
    case DX_KIND_SYMBOL: {
        const dx_record *record = dx_find_record(scope, node);
        return !record || !record->is_signed;
    }
    case DX_KIND_DIM:
        return dx_node_kind(cx, dx_node_operand(cx, node, 0)) == DX_KIND_LIST ||
               dx_is_input_or_tensor(cx, dx_node_operand(cx, node, 0));
    default:
        return false;
    }
}

dx_id dx_unless_it_fails(dx_scope *scope, dx_id condition)
{
    dx_context *cx = scope->cx;
    dx_id lowered = dx_admit(scope, condition) ? dx_lower_node(scope, condition) : 0;

    if (!dx_node_has(cx, lowered, DX_HAS_PARTIAL))
        return condition;
    dx_id has_none = dx_make_unary(cx, DX_KIND_NOT, dx_has_value(cx, lowered));
    return dx_make_binary(cx, DX_KIND_OR, has_none, condition);
}

/* That a size is not negative, or 0 if it cannot be. */
static dx_id sign_condition(dx_scope *scope, dx_id size)
{
    dx_context *cx = scope->cx;
    dx_id condition = dx_make_binary(cx, DX_KIND_GE, size, dx_make_constant(cx, 0));

    if (!condition || dx_try_to_prove(scope, condition))
        return 0;
    dx_id lowered = dx_lower_node(scope, size);
    if (!dx_node_has(cx, lowered, DX_HAS_VARIABLE))
        return dx_outcome_status(scope, dx_example_outcome(scope, lowered)) == DX_OK ? condition
                                                                                     : 0;
    return dx_node_has(cx, lowered, DX_HAS_PARTIAL) ? dx_unless_it_fails(scope, condition)
                                                    : condition;
}

static void require_size(dx_scope *scope, dx_id list, uint32_t axis)
{
    dx_context *cx = scope->cx;
    dx_id size = dx_node_operand(cx, list, axis);

    if (is_plainly_a_size(scope, size))
        return;
    dx_new_version(scope); /* even if it is proved: more facts may crowd the proof out */
    dx_id condition = sign_condition(scope, size);
    if (!condition)
        return;
    dx_id values[] = {list, dx_make_constant(cx, axis), size};
    dx_add_admitted_guard(scope,
                          (dx_guard){.condition = condition,
                                     .kind = DX_GUARD_REQUIREMENT,
                                     .code = DX_ERROR_SHAPE,
                                     .message = dx_string("{} is not a shape: axis {} has size {}"),
                                     .values = values,
                                     .value_count = DX_COUNT(values),
                                     .axis = (int32_t)axis});
}

static void require_sizes(dx_scope *scope, dx_id list)
{
    dx_context *cx = scope->cx;

    if (dx_map_get(&scope->admitted, list) == ADMITTED_AS_SHAPE)
        return;
    if (dx_node_has(cx, list, DX_HAS_HOLE))
        dx_fail(cx, DX_ERROR_TYPE, "`%s` is not a shape: it has a hole", dx_brief(cx, list).text);
    for (uint32_t axis = 0; axis < dx_node_count(cx, list) && !dx_failed(cx); axis++)
        require_size(scope, list, axis);
    dx_scope_set(scope, &scope->admitted, list, ADMITTED_AS_SHAPE);
}

/* A guard that admitting makes, whose condition may have new parts of its own. */
static void add_derived_guard(dx_scope *scope, dx_guard guard)
{
    if (dx_admit(scope, guard.condition))
        dx_add_admitted_guard(scope, guard);
}

/* Each element of a lowered list whose length is not known, in the case that has it. */
static void require_sizes_in_cases(dx_scope *scope, dx_id written, dx_id lowered)
{
    dx_context *cx = scope->cx;
    dx_cases cases;
    dx_items items;

    dx_read_cases(cx, lowered, &cases);
    for (uint32_t i = 0; i < cases.count && dx_read_items(cx, cases.at[i].value, &items); i++) {
        for (uint32_t j = 0; j < items.count && !dx_failed(cx); j++) {
            dx_id values[] = {written, items.at[j]};

            if (dx_has_list_type(cx, items.at[j]) || is_plainly_a_size(scope, items.at[j]))
                continue;
            dx_new_version(scope);
            dx_id size = dx_fold_select(cx, dx_case_counts(cx, &cases, i), items.at[j],
                                        dx_make_constant(cx, 0));
            add_derived_guard(
                scope, (dx_guard){.condition = sign_condition(scope, size),
                                  .kind = DX_GUARD_REQUIREMENT,
                                  .code = DX_ERROR_SHAPE,
                                  .message = dx_string("{} is not a shape: it has the size {}"),
                                  .values = values,
                                  .value_count = DX_COUNT(values),
                                  .axis = -1});
        }
    }
}

/* Whether a list is joined, sliced or chosen. */
static bool is_derived_list(const dx_context *cx, dx_id list)
{
    return !dx_is_list_node(cx, list) && !dx_is_input_or_tensor(cx, list);
}

/* Requires that a derived list has no negative element, and returns it lowered. */
static dx_id require_derived_sizes(dx_scope *scope, dx_id list)
{
    dx_id lowered = dx_lower_node(scope, list);

    if (dx_is_list_node(scope->cx, lowered))
        require_sizes(scope, lowered);
    else if (lowered)
        require_sizes_in_cases(scope, list, lowered);
    return lowered;
}

/* The list of a shape's sizes, or 0 if its rank is not known. */
static dx_id known_sizes(dx_scope *scope, dx_id shape)
{
    if (dx_is_list_node(scope->cx, shape))
        return shape;
    if (is_derived_list(scope->cx, shape)) {
        dx_id lowered = dx_lower_node(scope, shape);
        return dx_is_list_node(scope->cx, lowered) ? lowered : 0;
    }
    const dx_record *record = dx_find_record(scope, dx_mapped_shape(scope, shape));
    return record ? record->shape : 0;
}

static void refuse_axis(dx_scope *scope, dx_id dim, int64_t axis, dx_id sizes)
{
    dx_context *cx = scope->cx;
    dx_id shape = dx_node_operand(cx, dim, 0);
    uint32_t rank = dx_node_count(cx, sizes);

    dx_fail(cx, DX_ERROR_AXIS, "`%s` has no axis %" PRId64 ": it has rank %" PRIu32,
            dx_brief(cx, shape).text, axis, rank);
    cx->error.values[0] = axis;
    cx->error.values[1] = rank;
    if (dx_node_kind(cx, shape) == DX_KIND_INPUT)
        cx->error.input = (int32_t)dx_node_value(cx, shape);
}

/* As for an input's own axis, what a run needs becomes the least rank of its input. */
static void require_length(dx_scope *scope, dx_id dim, int64_t needed)
{
    dx_context *cx = scope->cx;
    dx_id list = dx_node_operand(cx, dim, 0), length = dx_make_unary(cx, DX_KIND_RANK, list);
    dx_id values[] = {list, dx_node_operand(cx, dim, 1), length};
    dx_items items;
    dx_id input =
        dx_read_items(cx, dx_lower_node(scope, list), &items) ? dx_sole_input(cx, &items) : 0;
    uint32_t rank = 0;

    while (input && rank < DX_MAX_RANK && dx_length_at_rank(cx, &items, rank) < needed)
        rank++;
    if (input)
        dx_require_rank(scope, input, rank);
    dx_id is_long_enough = dx_fold_with(cx, DX_KIND_GE, length, needed);
    add_derived_guard(scope, (dx_guard){.condition = dx_unless_it_fails(scope, is_long_enough),
                                        .kind = DX_GUARD_REQUIREMENT,
                                        .code = DX_ERROR_RANK,
                                        .message = dx_string("{} has no axis {}: it has rank {}"),
                                        .values = values,
                                        .value_count = DX_COUNT(values),
                                        .axis = -1});
}

static void admit_axis(dx_scope *scope, dx_id dim)
{
    dx_context *cx = scope->cx;
    dx_id shape = dx_node_operand(cx, dim, 0), sizes = known_sizes(scope, shape);
    int64_t axis = dx_node_value(cx, dx_node_operand(cx, dim, 1));
    uint64_t needed = axis < 0 ? dx_magnitude(axis) : (uint64_t)axis + 1;

    if (sizes && needed > dx_node_count(cx, sizes))
        refuse_axis(scope, dim, axis, sizes);
    else if (!sizes && is_derived_list(cx, shape))
        require_length(scope, dim, (int64_t)needed);
    else if (!sizes)
        dx_require_rank(scope, dx_mapped_shape(scope, shape), (uint32_t)needed);
}

static void admit_node(dx_scope *scope, dx_id node)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, node);

    if (kind == DX_KIND_INPUT && dx_node_value(cx, node) >= scope->input_count)
        scope->input_count = (uint32_t)dx_node_value(cx, node) + 1;
    if (kind == DX_KIND_SYMBOL || kind == DX_KIND_INPUT || kind == DX_KIND_TENSOR) {
        if (dx_map_get(&scope->is_popped, node))
            dx_fail(cx, DX_ERROR_NAME,
                    "`%s` was declared inside a branch, whose end took its bounds away: "
                    "declare it again, or before the branch",
                    dx_brief(cx, node).text);
        else if (!dx_find_record(scope, node))
            dx_change_record(scope, node);
    } else if (kind == DX_KIND_DIM || kind == DX_KIND_RANK || kind == DX_KIND_NUMEL) {
        dx_id shape = dx_node_operand(cx, node, 0);
        dx_kind source = dx_node_kind(cx, shape);
        if (kind == DX_KIND_DIM)
            admit_axis(scope, node);
        if (source == DX_KIND_LIST || (source == DX_KIND_STRIDES && kind == DX_KIND_NUMEL))
            require_sizes(scope, shape);
        else if (kind == DX_KIND_NUMEL && is_derived_list(cx, shape))
            require_derived_sizes(scope, shape);
        if (dx_failed(cx))
            blame_node(scope, node);
    }
}

static void admit_graph(dx_scope *scope, dx_id node)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, &scope->admitted);
    for (dx_id id = dx_walk_from(&walk, node); id; id = dx_walk_next(&walk)) {
        admit_node(scope, id);
        dx_scope_set(scope, &scope->admitted, id, ADMITTED);
    }
    dx_arena_free(&arena);
}

void dx_admit_but_symbols(dx_scope *scope, dx_id node)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_walk walk = dx_walk_on(cx, &arena, &scope->admitted_but_symbols);

    for (dx_id id = dx_walk_from(&walk, node); id; id = dx_walk_next(&walk)) {
        if (!dx_map_get(&scope->admitted, id) &&
            (dx_node_kind(cx, id) != DX_KIND_SYMBOL || dx_map_get(&scope->is_popped, id)))
            admit_node(scope, id);
        dx_scope_set(scope, &scope->admitted_but_symbols, id, ADMITTED);
    }
    dx_arena_free(&arena);
}

bool dx_admit(dx_scope *scope, dx_id node)
{
    if (!node || dx_failed(scope->cx))
        return false;
    if (!dx_map_get(&scope->admitted, node))
        admit_graph(scope, node);
    if (dx_node_has(scope->cx, node, DX_HAS_FLOAT))
        dx_limit_floats(scope, node);
    return !dx_failed(scope->cx);
}

dx_id dx_admit_shape(dx_scope *scope, dx_id shape)
{
    dx_context *cx = scope->cx;

    if (!dx_admit(scope, shape))
        return 0;
    if (is_derived_list(cx, shape))
        shape = require_derived_sizes(scope, shape);
    if (!dx_is_list_node(cx, shape)) {
        dx_id sizes = known_sizes(scope, shape);
        return sizes ? sizes : shape;
    }
    require_sizes(scope, shape);
    dx_id sizes = dx_make(cx, DX_KIND_LIST, dx_node_elements(cx, shape), dx_node_count(cx, shape));
    return dx_failed(cx) ? 0 : sizes;
}

dx_id dx_admit_known_shape(dx_scope *scope, dx_id list)
{
    bool is_admitted = dx_admit(scope, list);

    return is_admitted && dx_scope_set(scope, &scope->admitted, list, ADMITTED_AS_SHAPE) ? list : 0;
}
