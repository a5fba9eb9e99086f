#include "scope/bitwise.h"

#include "expr/fold.h"
#include "expr/print.h"
#include "expr/walk.h"
#include "scope/example.h"

enum { HIGHEST_BIT = 62 }; /* whose value fits in int64_t */

static bool has_bit(int64_t mask, int bit)
{
    return (uint64_t)mask >> bit & 1;
}

/* The runs of ones in a mask, or more than any caller wants if one ends at the sign bit. */
static int count_runs(int64_t mask)
{
    int runs = has_bit(mask, 0);

    for (int bit = 1; bit <= HIGHEST_BIT; bit++)
        runs += has_bit(mask, bit) && !has_bit(mask, bit - 1);
    return has_bit(mask, HIGHEST_BIT) == (mask < 0) ? runs : INT32_MAX;
}

/* x & (2**high - 2**low)  =  x % 2**high // 2**low * 2**low,    and a mask is the sum of its runs.
 */
static dx_id expand_and(dx_context *cx, dx_id x, int64_t mask)
{
    dx_id sum = mask == 0 ? dx_fold_with(cx, DX_KIND_MOD, x, 1) : dx_make_constant(cx, 0);

    for (int low = 0, high = 0; low <= HIGHEST_BIT; low = ++high) {
        while (high <= HIGHEST_BIT && has_bit(mask, high))
            high++;
        if (high == low)
            continue;
        dx_id run = high > HIGHEST_BIT ? x : dx_fold_with(cx, DX_KIND_MOD, x, INT64_C(1) << high);
        run = dx_fold_with(cx, DX_KIND_FLOORDIV, run, INT64_C(1) << low);
        sum = dx_fold(cx, DX_KIND_ADD, sum, dx_fold_with(cx, DX_KIND_MUL, run, INT64_C(1) << low));
    }
    return sum;
}

/* x | m  =  (x & ~m) + m    and    xor(x, m)  =  (x & ~m) + (m - (x & m)). */
static dx_id expand_mask(dx_context *cx, dx_kind kind, dx_id x, int64_t mask)
{
    dx_id inside = dx_make_constant(cx, mask);

    if (kind == DX_KIND_BIT_AND)
        return expand_and(cx, x, mask);
    if (kind == DX_KIND_BIT_XOR)
        inside = dx_fold(cx, DX_KIND_SUB, inside, expand_and(cx, x, mask));
    return dx_fold(cx, DX_KIND_ADD, expand_and(cx, x, ~mask), inside);
}

static bool is_shift(dx_kind kind)
{
    return kind == DX_KIND_SHIFT_LEFT || kind == DX_KIND_SHIFT_RIGHT;
}

/* Arithmetic for a bitwise operator with a constant mask of few enough runs, or 0. */
static dx_id expand_if_masked(dx_context *cx, dx_kind kind, const dx_id *operands, int most_runs)
{
    if (kind != DX_KIND_BIT_AND && kind != DX_KIND_BIT_OR && kind != DX_KIND_BIT_XOR)
        return 0;
    for (int side = 0; side < 2; side++) {
        int64_t mask = dx_node_value(cx, operands[side]);
        if (dx_is_constant_node(cx, operands[side]) && count_runs(mask) <= most_runs)
            return expand_mask(cx, kind, operands[1 - side], mask);
    }
    return 0;
}

/* The value of a node without variables, such as `~(16 - 1)`, if it has one. Otherwise the node. */
static dx_id fold_if_closed(dx_scope *scope, dx_id lowered)
{
    if (dx_node_has(scope->cx, lowered, DX_HAS_VARIABLE))
        return lowered;
    dx_id outcome = dx_example_outcome(scope, lowered);
    return dx_is_constant_node(scope->cx, outcome) ? outcome : lowered;
}

dx_id dx_lower_on_integers(dx_scope *scope, dx_kind kind, const dx_id *operands, size_t count)
{
    dx_context *cx = scope->cx;
    dx_id folded[] = {fold_if_closed(scope, operands[0]),
                      fold_if_closed(scope, operands[count - 1])};
    int64_t last = dx_node_value(cx, folded[1]);

    if (kind == DX_KIND_INVERT) /* ~x  =  -1 - x */
        return dx_fold(cx, DX_KIND_SUB, dx_make_constant(cx, -1), folded[0]);
    /* x << k  =  x * 2**k    and    x >> k  =  x // 2**k. */
    if (is_shift(kind) && dx_is_constant_node(cx, folded[1]) && last >= 0 && last <= HIGHEST_BIT)
        return dx_fold_with(cx, kind == DX_KIND_SHIFT_LEFT ? DX_KIND_MUL : DX_KIND_FLOORDIV,
                            folded[0], INT64_C(1) << last);
    dx_id expanded = expand_if_masked(cx, kind, folded, 1);
    return expanded ? expanded : fold_if_closed(scope, dx_make(cx, kind, folded, count));
}

/* In two steps, as 2**k alone may overflow where the shift does not. A right shift by 63 has
 * dropped every bit, and a left one has overflowed unless it is of 0 or -1. */
static dx_id expand_shift(dx_context *cx, dx_kind kind, dx_id x, dx_id count)
{
    dx_kind scaling = kind == DX_KIND_SHIFT_LEFT ? DX_KIND_MUL : DX_KIND_FLOORDIV;
    dx_id two = dx_make_constant(cx, 2);
    dx_id first = dx_fold_with(cx, DX_KIND_MIN, count, HIGHEST_BIT);
    dx_id second = dx_fold_with(cx, DX_KIND_MIN, dx_fold(cx, DX_KIND_SUB, count, first), 2);

    x = dx_fold(cx, scaling, x, dx_fold(cx, DX_KIND_POW, two, first));
    return dx_fold(cx, scaling, x, dx_fold(cx, DX_KIND_POW, two, second));
}

static dx_id expand_node(dx_context *cx, dx_id node)
{
    dx_kind kind = dx_node_kind(cx, node);
    bool chooses_list = kind == DX_KIND_SELECT && dx_node_type(cx, node) == DX_TYPE_LIST;

    if (!node || (dx_kind_has(kind, DX_IS_CORE) && !chooses_list))
        return node;
    dx_id operands[] = {cx->nodes[node].words[0], cx->nodes[node].words[1]};
    dx_id expanded = is_shift(kind) ? expand_shift(cx, kind, operands[0], operands[1])
                                    : expand_if_masked(cx, kind, operands, HIGHEST_BIT);
    return expanded ? expanded
                    : dx_fail(cx, DX_ERROR_TYPE,
                              "lower cannot write `%s` in the core kinds: extended lowering gives "
                              "a wider set",
                              dx_brief(cx, node).text);
}

dx_id dx_expand_to_core(dx_context *cx, dx_id lowered)
{
    dx_arena arena = dx_arena_on(&cx->memory);
    dx_map expanded = {0};
    dx_walk walk = dx_walk_on(cx, &arena, &expanded);

    for (dx_id id = dx_walk_from(&walk, lowered); id; id = dx_walk_next(&walk))
        dx_map_set(&arena, &expanded, id, expand_node(cx, dx_rebuild(cx, id, &expanded)));
    lowered = dx_map_get(&expanded, lowered);
    dx_arena_free(&arena);
    return lowered;
}
