#include "scope/python_types.h"

#include "expr/fold.h"
#include "expr/walk.h"

/* As in Python, `min` and `max` give their first operand unless the second beats it. */
static dx_id picks_second(dx_context *cx, dx_id extremum)
{
    return dx_make_binary(cx, dx_node_kind(cx, extremum) == DX_KIND_MIN ? DX_KIND_LT : DX_KIND_GT,
                          dx_node_operand(cx, extremum, 1), dx_node_operand(cx, extremum, 0));
}

/* An integer node for the dx_python_type of a node. 0 if that varies and has not been found yet. */
static dx_id found_type(dx_scope *scope, dx_id id)
{
    for (int type = DX_PYTHON_INT; type <= DX_PYTHON_FLOAT64; type++)
        if (dx_python_types(scope->cx, id) == 1U << type)
            return dx_make_constant(scope->cx, type);
    return dx_map_get(&scope->python_types, id);
}

static dx_id varying_type(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, id);
    dx_id first = found_type(scope, dx_node_operand(cx, id, kind == DX_KIND_SELECT));
    dx_id last = found_type(scope, dx_node_operand(cx, id, dx_node_count(cx, id) - 1));

    if (kind == DX_KIND_SELECT)
        return dx_fold_select(cx, dx_node_operand(cx, id, 0), first, last);
    if (dx_picks_operand(kind))
        return dx_fold_select(cx, picks_second(cx, id), last, first);
    dx_id later = first == last ? first : dx_fold(cx, DX_KIND_MAX, first, last);
    return kind == DX_KIND_DIV ? dx_fold_with(cx, DX_KIND_MAX, later, DX_PYTHON_FLOAT) : later;
}

static dx_id type_at_run_time(dx_scope *scope, dx_id root)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->python_types);

    walk.only = DX_HAS_FLOAT;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        dx_id type = found_type(scope, id);
        dx_map_set(&scope->arena, &scope->python_types, id, type ? type : varying_type(scope, id));
    }
    dx_arena_free(&arena);
    return found_type(scope, root);
}

dx_id dx_meet_in_type(dx_scope *scope, dx_id a, dx_id b, dx_python_type type)
{
    dx_id first = type_at_run_time(scope, a);
    dx_id later = dx_fold(scope->cx, DX_KIND_MAX, first, type_at_run_time(scope, b));

    return dx_fold_with(scope->cx, DX_KIND_EQ, later, type);
}

static dx_id on_converted_operands(dx_context *cx, dx_id id, dx_kind conversion)
{
    dx_id a = dx_make_unary(cx, conversion, dx_node_operand(cx, id, 0));

    return dx_make_binary(cx, dx_node_kind(cx, id), a,
                          dx_make_unary(cx, conversion, dx_node_operand(cx, id, 1)));
}

dx_id dx_split_by_precision(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, id);

    if (!dx_traits_of(cx, id).rounds || dx_node_count(cx, id) != 2 || kind == DX_KIND_ALIGN ||
        dx_kind_has(kind, DX_GIVES_DOUBLE))
        return 0;
    dx_id a = dx_node_operand(cx, id, 0), b = dx_node_operand(cx, id, 1);
    unsigned types = dx_picks_operand(kind) ? dx_python_types(cx, id) : dx_promoted_types(cx, a, b);
    if (types == DX_MAY_BE_FLOAT32 || !(types & DX_MAY_BE_FLOAT32))
        return 0;
    if (dx_picks_operand(kind))
        return dx_make_select(cx, picks_second(cx, id), b, a);
    dx_id is_single = dx_meet_in_type(scope, a, b, DX_PYTHON_FLOAT32);
    dx_id in_singles = on_converted_operands(cx, id, DX_KIND_TO_SINGLE);
    return dx_make_select(cx, is_single, in_singles,
                          on_converted_operands(cx, id, DX_KIND_TO_DOUBLE));
}
