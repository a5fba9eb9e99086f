#include "policy/float_limits.h"

#include "expr/fold.h"
#include "expr/walk.h"
#include "policy/guard_errors.h"
#include "scope/example.h"
#include "scope/float_lowering.h"
#include "scope/lower.h"
#include "scope/python_types.h"

/* Every integer below these is a single, and a double. */
#define SINGLE_LIMIT (INT64_C(1) << 24)
#define DOUBLE_LIMIT (INT64_C(1) << 53)

static dx_id both_hold(dx_context *cx, dx_id a, dx_id b)
{
    return dx_fold_logic(cx, DX_KIND_AND, a, b);
}

static dx_id is_below_limit(dx_context *cx, dx_id number, int64_t limit)
{
    if (dx_is_constant_node(cx, number))
        return dx_make_boolean(cx, dx_magnitude(dx_node_value(cx, number)) < (uint64_t)limit);
    return dx_fold_with(cx, DX_KIND_LT, dx_make_unary(cx, DX_KIND_ABS, number), limit);
}

static bool is_fraction(const dx_context *cx, dx_id id)
{
    return dx_node_type(cx, id) == DX_TYPE_FRACTION && !dx_is_float(cx, id);
}

static bool has_exact_form(const dx_context *cx, dx_id id)
{
    return dx_is_float(cx, id) && !dx_traits_of(cx, id).rounds;
}

/* That each integer in a formula that does not round is as small as expr/precision.h takes it to
 * be. Its tree is small, so this recursion is shallow. */
static dx_id limit_of_exact_form(dx_context *cx, dx_id id)
{
    dx_id limits[3] = {0};
    bool is_choice = dx_node_kind(cx, id) == DX_KIND_SELECT;
    uint32_t count = dx_node_count(cx, id);

    if (count == 0)
        return dx_make_boolean(cx, true);
    for (uint32_t i = is_choice; i < count; i++) {
        dx_id operand = dx_node_operand(cx, id, i);
        limits[i] = dx_is_float(cx, operand) || is_fraction(cx, operand)
                        ? limit_of_exact_form(cx, operand)
                        : is_below_limit(cx, operand, DX_EXACT_OPERAND_LIMIT);
    }
    return is_choice ? dx_fold_select(cx, dx_node_operand(cx, id, 0), limits[1], limits[2])
                     : both_hold(cx, limits[0], limits[count - 1]);
}

/* Whether a node computes with this operand as Python's double, even if it has an exact form. */
static bool takes_as_double(const dx_context *cx, dx_id id, uint32_t index)
{
    dx_kind kind = dx_node_kind(cx, id);

    return dx_traits_of(cx, id).rounds &&
           (kind == DX_KIND_TO_SINGLE || dx_reads_double(&dx_operators[kind], index) ||
            (dx_float_kind_of(kind) && (kind != DX_KIND_POW || index == 0)));
}

/* Python compares an integer with a float exactly. Rounding it first can only make a false tie. */
static dx_id limit_of_comparison(dx_context *cx, dx_id integer, dx_id other)
{
    if (dx_is_float(cx, integer) || is_fraction(cx, integer) ||
        !(dx_python_types(cx, other) & (DX_MAY_BE_INT | DX_MAY_BE_FLOAT)))
        return dx_make_boolean(cx, true);
    dx_id differs = dx_make_binary(cx, DX_KIND_NE, dx_as_python_float(cx, integer), other);
    return dx_fold_logic(cx, DX_KIND_OR, is_below_limit(cx, integer, DOUBLE_LIMIT), differs);
}

/* A float such as `max(n, 0.7)` may be an integer in Python, which then stays exact. */
static dx_id limit_of_integer_as_float(dx_scope *scope, dx_id id, dx_id a, dx_id b)
{
    dx_context *cx = scope->cx;

    if (dx_picks_operand(dx_node_kind(cx, id)))
        a = b = id;
    if (!dx_is_float(cx, id) || !(dx_promoted_types(cx, a, b) & DX_MAY_BE_INT))
        return dx_make_boolean(cx, true);
    dx_id fits = is_below_limit(cx, a, DOUBLE_LIMIT);
    fits = both_hold(cx, fits, is_below_limit(cx, b, DOUBLE_LIMIT));
    if (dx_python_types(cx, id) & DX_MAY_BE_INT)
        fits = both_hold(cx, fits, is_below_limit(cx, id, DOUBLE_LIMIT));
    dx_id are_integers = dx_meet_in_type(scope, a, b, DX_PYTHON_INT);
    return dx_fold_logic(cx, DX_KIND_OR, fits, dx_make_unary(cx, DX_KIND_NOT, are_integers));
}

/* Python rounds an exponent to the precision of the power, and the step does not. */
static dx_id limit_of_exponent(dx_context *cx, dx_id power, dx_id exponent)
{
    bool may_be_single = dx_python_types(cx, power) & DX_MAY_BE_FLOAT32;

    if (dx_is_float(cx, exponent) && !may_be_single)
        return dx_make_boolean(cx, true);
    return is_below_limit(cx, exponent, may_be_single ? SINGLE_LIMIT : DOUBLE_LIMIT);
}

static dx_id limit_of_rounding(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, id);
    uint32_t count = dx_node_count(cx, id);

    if (count < 2 || dx_kind_has(kind, DX_GIVES_DOUBLE))
        return dx_make_boolean(cx, true);
    dx_id a = dx_node_operand(cx, id, count - 2), b = dx_node_operand(cx, id, count - 1);
    dx_id limit = limit_of_integer_as_float(scope, id, a, b);
    if (kind == DX_KIND_POW)
        return both_hold(cx, limit, limit_of_exponent(cx, id, b));
    if (dx_is_comparison_kind(kind) || kind == DX_KIND_MIN || kind == DX_KIND_MAX) {
        limit = both_hold(cx, limit, limit_of_comparison(cx, a, b));
        limit = both_hold(cx, limit, limit_of_comparison(cx, b, a));
    }
    return limit;
}

/* What a node needs, beyond what its operands do. A float with an exact form leaves that to its
 * user, which may take it as a double, unless it may be an integer. */
static dx_id own_limit(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    bool meets_float = false;

    if (dx_traits_of(cx, id).rounds)
        return limit_of_rounding(scope, id);
    for (uint32_t i = 0; i < dx_node_count(cx, id); i++)
        meets_float |= dx_is_float(cx, dx_node_operand(cx, id, i));
    bool needs_limit =
        dx_is_float(cx, id)
            ? dx_python_types(cx, id) & DX_MAY_BE_INT
            : meets_float && dx_operators[dx_node_kind(cx, id)].takes == DX_TAKES_NUMBERS;
    return needs_limit ? limit_of_exact_form(cx, id) : dx_make_boolean(cx, true);
}

/* Of a node that the walk has passed, to a user that reads its exact form or not. */
static dx_id found_limit(dx_scope *scope, dx_id id, bool reads_exact_form)
{
    dx_context *cx = scope->cx;

    if (!dx_node_has(cx, id, DX_HAS_FLOAT))
        return dx_make_boolean(cx, true);
    dx_id limit = dx_map_get(&scope->float_limit_of, id);
    return reads_exact_form && has_exact_form(cx, id)
               ? both_hold(cx, limit, limit_of_exact_form(cx, id))
               : limit;
}

static dx_id limit_of_operand(dx_scope *scope, dx_id id, uint32_t index)
{
    return found_limit(scope, dx_node_operand(scope->cx, id, index),
                       !has_exact_form(scope->cx, id) && !takes_as_double(scope->cx, id, index));
}

/* As with any overflow, an operand that keeps its limit and settles the result hides the other. */
static dx_id limit_of_junction(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    dx_id first = limit_of_operand(scope, id, 0), second = limit_of_operand(scope, id, 1);
    dx_id limit = both_hold(cx, first, second);

    for (uint32_t i = 0; i < 2 && first != second; i++) {
        dx_id settles = dx_node_operand(cx, id, i);
        if (dx_is_boolean(cx, i == 0 ? second : first, true))
            continue;
        if (dx_node_kind(cx, id) == DX_KIND_AND)
            settles = dx_make_unary(cx, DX_KIND_NOT, settles);
        limit =
            dx_fold_logic(cx, DX_KIND_OR, limit, both_hold(cx, i == 0 ? first : second, settles));
    }
    return limit;
}

static dx_id limit_of_node(dx_scope *scope, dx_id id)
{
    dx_context *cx = scope->cx;
    dx_kind kind = dx_node_kind(cx, id);
    dx_id limit = dx_make_boolean(cx, true);

    if (kind == DX_KIND_AND || kind == DX_KIND_OR)
        return limit_of_junction(scope, id);
    for (uint32_t i = 0; i < (kind == DX_KIND_SELECT ? 1 : dx_node_count(cx, id)); i++)
        limit = both_hold(cx, limit, limit_of_operand(scope, id, i));
    if (kind == DX_KIND_SELECT) {
        dx_id taken = limit_of_operand(scope, id, 1), other = limit_of_operand(scope, id, 2);
        limit = both_hold(cx, limit, dx_fold_select(cx, dx_node_operand(cx, id, 0), taken, other));
    }
    return both_hold(cx, limit, own_limit(scope, id));
}

dx_guard dx_guard_of_limit(const dx_context *cx, dx_place limit)
{
    /* A limit with floats in it is too far from what was written to help a reader. */
    bool is_plain = !dx_node_has(cx, limit.node, DX_HAS_FLOAT);

    return (dx_guard){.condition = limit.node,
                      .kind = DX_GUARD_REQUIREMENT,
                      .code = DX_ERROR_OVERFLOW,
                      .origin = dx_string("an integer is too large to meet a float"),
                      .message = dx_string(is_plain ? "" : "Python's answer could differ"),
                      .span = limit.span,
                      .axis = -1};
}

/* Records each side of an `and` on its own, so that floats share the limits of their integers. */
static void record_limits(dx_scope *scope, dx_id root)
{
    dx_context *cx = scope->cx;
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_ids pending = {0};

    (void)DX_PUSH(&arena, &pending, root);
    while (pending.count > 0 && !dx_failed(cx)) {
        dx_id limit = pending.items[--pending.count];
        if (dx_map_get(&scope->is_float_limit, limit) ||
            !dx_scope_set(scope, &scope->is_float_limit, limit, true))
            continue;
        if (dx_node_kind(cx, limit) == DX_KIND_AND) {
            (void)DX_PUSH(&arena, &pending, dx_node_operand(cx, limit, 1));
            (void)DX_PUSH(&arena, &pending, dx_node_operand(cx, limit, 0));
        } else if (DX_PUSH(&scope->arena, &scope->float_limits, (dx_place){limit, scope->span})) {
            dx_new_version(scope); /* so that a question takes it back */
        }
    }
    dx_arena_free(&arena);
}

void dx_add_float_limit(dx_scope *scope, dx_id limit)
{
    if (!limit || dx_is_boolean(scope->cx, limit, true))
        return;
    if (dx_is_boolean(scope->cx, dx_example_outcome(scope, dx_lower_node(scope, limit)), false)) {
        dx_guard guard = dx_guard_of_limit(scope->cx, (dx_place){limit, scope->span});
        dx_refuse_on_examples(scope, &guard);
    } else {
        record_limits(scope, limit);
    }
}

void dx_limit_floats(dx_scope *scope, dx_id root)
{
    dx_arena arena = dx_arena_on(&scope->cx->memory);
    dx_walk walk = dx_walk_on(scope->cx, &arena, &scope->float_limit_of);

    walk.only = DX_HAS_FLOAT;
    for (dx_id id = dx_walk_from(&walk, root); id; id = dx_walk_next(&walk))
        dx_map_set(&scope->arena, &scope->float_limit_of, id, limit_of_node(scope, id));
    dx_arena_free(&arena);
    if (!dx_failed(scope->cx))
        dx_add_float_limit(scope, found_limit(scope, root, true));
}
