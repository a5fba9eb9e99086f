/* Simplifying under a scope: in one pass, or until it is stable for a host, which may read the
 * result or build on it as on what it wrote. */
#include "expr/walk.h"
#include "form/tuning.h"
#include "scope/float_lowering.h"
#include "scope/fraction.h"
#include "scope/lower.h"
#include "simplifier/float_spelling.h"
#include "simplifier/question.h"
#include "simplifier/simplify.h"

/* Says whether another may improve the results. */
static bool run_pass(dx_scope *scope, dx_id *nodes, size_t count, dx_origins *origins,
                     dx_headroom headroom)
{
    dx_workspace workspace;

    if (origins)
        origins->roots = DX_NEW(origins->arena, dx_id, count);
    for (size_t i = 0; i < count && !dx_failed(scope->cx); i++) {
        if (origins)
            origins->roots[i] = nodes[i];
        nodes[i] = (headroom.keeps_doubles ? dx_lower_number : dx_lower_node)(scope, nodes[i]);
    }
    if (dx_failed(scope->cx))
        return false;
    dx_open_question(&workspace, scope, nodes, count,
                     (dx_question_options){.most_facts = DX_MOST_FACTS, .is_simplifying = true});
    bool may_improve = dx_simplify_in(&workspace, nodes, count, origins, headroom);
    dx_workspace_close(&workspace);
    return may_improve;
}

bool dx_simplify_with_headroom(dx_scope *scope, dx_id *nodes, size_t count, dx_origins *origins,
                               dx_headroom headroom)
{
    run_pass(scope, nodes, count, origins, headroom);
    return !dx_failed(scope->cx);
}

/* Without it `4 * (n - 1) + 1` could not become `4 * n - 3`, whose product is the larger. */
static const dx_headroom headroom_for_reading = {INT64_C(1) << 55, INT64_C(1) << 56, true, true};

static dx_id simplify_for_reading(dx_scope *scope, dx_id node)
{
    return dx_simplify_with_headroom(scope, &node, 1, NULL, headroom_for_reading) ? node : 0;
}

/* Lowering makes a fraction an exact division, of which the algebra may assume that it is whole. So
 * the two parts are simplified apart, unless the remainder is 0. */
static dx_id simplify_fraction(dx_scope *scope, dx_id fraction)
{
    dx_context *cx = scope->cx;
    dx_id top = dx_node_operand(cx, fraction, 0), bottom = dx_node_operand(cx, fraction, 1);
    dx_id parts[] = {top, bottom, dx_make_binary(cx, DX_KIND_MOD, top, bottom)};

    if (!dx_simplify_with_headroom(scope, parts, DX_COUNT(parts), NULL, headroom_for_reading))
        return 0;
    if (dx_is_number(cx, parts[2], 0))
        return simplify_for_reading(scope, dx_make_binary(cx, DX_KIND_FLOORDIV, top, bottom));
    return dx_lower_on_fractions(cx, DX_KIND_DIV, parts, 2);
}

static dx_id simplify_lowered(dx_scope *scope, dx_id written)
{
    dx_id lowered = dx_lower_number(scope, written);

    if (dx_node_kind(scope->cx, lowered) == DX_KIND_DIV)
        return simplify_fraction(scope, lowered);
    return simplify_for_reading(scope, written);
}

/* The node as written, but with what the scope binds put in. */
static dx_id substitute_bindings(dx_scope *scope, dx_id root)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_map replaced = {0};
    dx_walk walk = dx_walk_on(cx, &arena, &replaced);

    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk)) {
        bool is_bound = dx_is_variable(cx, id) ||
                        (dx_node_type(cx, id) == DX_TYPE_LIST && !dx_is_list_node(cx, id));
        dx_map_set(&arena, &replaced, id,
                   is_bound ? dx_lower_node(scope, id) : dx_rebuild(cx, id, &replaced));
    }
    root = dx_map_get(&replaced, root);
    dx_arena_free(&arena);
    return root;
}

/* A float stays one, of its precision, since what is done with it next must round as it would have.
 */
static dx_id simplify_keeping_type(dx_scope *scope, dx_id written)
{
    dx_context *cx = scope->cx;
    dx_precision precision = dx_node_precision(cx, written);

    if (!dx_node_has(cx, written, DX_HAS_FLOAT))
        return simplify_lowered(scope, written);
    if (dx_has_varying_type(cx, written))
        return substitute_bindings(scope, written);
    dx_id simplified = written;
    if (precision != DX_PRECISION_EXACT && dx_lower_number(scope, written))
        simplified = dx_lower_as_double(cx, &scope->lowered, written);
    simplified = simplify_lowered(scope, simplified);
    if (precision != DX_PRECISION_EXACT && !dx_is_float(cx, simplified))
        simplified = dx_nearest_double(cx, simplified);
    simplified = dx_restore_floats(cx, &scope->arena, &scope->restored, simplified);
    return dx_with_type_of(cx, simplified, written);
}

/* `size` is that of `a`, counted no further than it takes to tell that it is large. */
static bool has_more_operations(dx_context *cx, dx_id a, size_t size, dx_id b)
{
    return size > DX_LARGEST_TO_REPEAT ? dx_has_more_operations(cx, a, b)
                                       : dx_count_operations(cx, b, size) < size;
}

/* Spellings are compared as trees, and after lowering. Either can hide that the result has more
 * distinct operations than were written. `*size` gets those that it has. */
static dx_id unless_larger(dx_scope *scope, dx_id simplified, dx_id written, size_t *size)
{
    dx_context *cx = scope->cx;

    *size = 0;
    if (simplified == written || dx_node_count(cx, simplified) == 0)
        return simplified;
    *size = dx_count_operations(cx, simplified, DX_LARGEST_TO_REPEAT + 1);
    if (!has_more_operations(cx, simplified, *size, written))
        return simplified;
    if (!dx_node_has(cx, written, DX_HAS_SUGAR | scope->defined_flags))
        return written;
    written = substitute_bindings(scope, written);
    return has_more_operations(cx, simplified, *size, written) ? written : simplified;
}

/* A new spelling has new subexpressions, which another pass may improve. That is not tried after
 * lowering fractions, whose numerators would then pass for values that fit. */
dx_id dx_simplify_until_stable(dx_scope *scope, dx_id node)
{
    size_t size = 0;

    if (dx_node_has(scope->cx, node, DX_HAS_SUGAR | DX_HAS_FLOAT))
        return unless_larger(scope, simplify_keeping_type(scope, node), node, &size);
    for (int pass = 0; pass < DX_MOST_PASSES; pass++) {
        dx_id before = node;
        bool may_improve = run_pass(scope, &node, 1, NULL, headroom_for_reading);
        node = dx_failed(scope->cx) ? 0 : unless_larger(scope, node, before, &size);
        if (!may_improve || node == before || size < DX_SMALLEST_TO_REPEAT ||
            size > DX_LARGEST_TO_REPEAT)
            break;
    }
    return node;
}
