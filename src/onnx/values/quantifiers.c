#include "onnx/values/quantifiers.h"

#include "base/arithmetic.h"

/* Past any of these, a condition counts as not linear. */
enum { MOST_PIECES = 16, LONGEST_PERIOD = 32, MOST_POINTS = 128, MOST_STEPS = 2048, DEEPEST = 64 };

/* offset + slope * q. */
typedef struct piece {
    dx_expr offset, slope;
} piece;

/* An integer is one of its pieces, and stays so from one turning point to the next. */
typedef DX_VECTOR(piece) pieces;

/* The search among the values start + period * q, for q from 0 on. */
typedef struct turning_search {
    dxo_call *call;
    dx_expr variable, start;
    int64_t period, longer_period; /* the second is set if a division needs that instead */
    int steps, depth;
    bool has_failed;
    DX_VECTOR(dx_expr) points;
} turning_search;

static void add_point(turning_search *search, dx_expr point)
{
    for (uint32_t i = 0; i < search->points.count; i++)
        if (dx_is_same(search->points.items[i], point))
            return;
    search->has_failed |= !dx_is_valid(point) || search->points.count == MOST_POINTS;
    if (!search->has_failed)
        DXO_PUSH(search->call->arena, &search->points, point);
}

/* Two pieces meet at a real q = r. A stretch with one order starts at floor(r) or floor(r) + 1. */
static void add_crossings(turning_search *search, pieces a, pieces b)
{
    dxo_call *call = search->call;

    for (uint32_t i = 0; i < a.count * b.count; i++) {
        piece x = a.items[i / b.count], y = b.items[i % b.count];
        dx_expr slope = dxo_sub(call, x.slope, y.slope);
        dx_expr divisor = dxo_select(call, dxo_equals(call, slope, 0), dxo_number(call, 1), slope);
        dx_expr root = dxo_floordiv(call, dxo_sub(call, y.offset, x.offset), divisor);

        for (int64_t past = 0; past < 2 && !dxo_is(call, slope, 0); past++)
            add_point(search, dxo_add(call, search->start,
                                      dxo_mul(call, dxo_number(call, search->period),
                                              dxo_plus(call, root, past))));
    }
}

static void add_piece(turning_search *search, pieces *all, piece added)
{
    search->has_failed |= all->count == MOST_PIECES;
    if (!search->has_failed)
        DXO_PUSH(search->call->arena, all, added);
}

/* (a + s*q) // d  =  a // d + (s / d) * q,  and  (a + s*q) % d  =  a % d,  where d divides s. */
static piece divide_piece(turning_search *search, dx_kind kind, piece x, piece y)
{
    dxo_call *call = search->call;
    int64_t slope, divisor;

    if (!dx_get_constant(call->cx, x.slope, &slope) || !dxo_is(call, y.slope, 0) ||
        !dx_get_constant(call->cx, y.offset, &divisor) || divisor < 1) {
        search->has_failed |= !dxo_is(call, x.slope, 0) || !dxo_is(call, y.slope, 0);
        return (piece){dxo_apply(call, kind, x.offset, y.offset), x.slope};
    }

    int64_t factor = divisor / (int64_t)dx_common_divisor(dx_magnitude(slope), (uint64_t)divisor);
    if (factor > 1 && factor <= LONGEST_PERIOD && !search->has_failed)
        search->longer_period = search->period * factor;
    search->has_failed |= factor > 1;
    return (piece){dxo_apply(call, kind, x.offset, y.offset),
                   dxo_number(call, kind == DX_KIND_MOD ? 0 : slope / divisor)};
}

static piece combine_pieces(turning_search *search, dx_kind kind, piece x, piece y)
{
    dxo_call *call = search->call;

    if (kind == DX_KIND_ADD || kind == DX_KIND_SUB)
        return (piece){dxo_apply(call, kind, x.offset, y.offset),
                       dxo_apply(call, kind, x.slope, y.slope)};
    if (kind != DX_KIND_MUL)
        return divide_piece(search, kind, x, y);
    search->has_failed |= !dxo_is(call, x.slope, 0) && !dxo_is(call, y.slope, 0);
    return (piece){dxo_mul(call, x.offset, y.offset), dxo_is(call, x.slope, 0)
                                                          ? dxo_mul(call, x.offset, y.slope)
                                                          : dxo_mul(call, x.slope, y.offset)};
}

static pieces pieces_of(turning_search *search, dx_expr e);

static pieces pieces_of_operation(turning_search *search, dx_expr e)
{
    dx_context *cx = search->call->cx;
    dx_kind kind = dx_kind_of(cx, e);
    size_t count = dx_operand_count(cx, e);
    pieces operands[3] = {{0}}, result = {0};

    for (size_t i = 0; i < count && i < DX_COUNT(operands); i++)
        operands[i] = pieces_of(search, dx_operand(cx, e, i));

    pieces a = operands[count == 3], b = operands[1 + (count == 3)];
    switch (kind) {
    case DX_KIND_ADD:
    case DX_KIND_SUB:
    case DX_KIND_MUL:
    case DX_KIND_FLOORDIV:
    case DX_KIND_CEILDIV:
    case DX_KIND_MOD:
        for (uint32_t i = 0; i < a.count * b.count; i++)
            add_piece(search, &result,
                      combine_pieces(search, kind, a.items[i / b.count], b.items[i % b.count]));
        return result;
    case DX_KIND_MIN:
    case DX_KIND_MAX:
    case DX_KIND_SELECT:
        if (kind != DX_KIND_SELECT)
            add_crossings(search, a, b);
        for (uint32_t i = 0; i < b.count; i++)
            add_piece(search, &a, b.items[i]);
        return a;
    default:
        /* A comparison, or logic, whose operands have no pieces. */
        search->has_failed |= dx_type_of(cx, e) != DX_TYPE_CONDITION || kind == DX_KIND_LIST_EQ;
        add_crossings(search, a, b);
        return result;
    }
}

/* An equal expression whose root is one of the operators above. */
static dx_expr in_basic_operators(dxo_call *call, dx_expr e)
{
    dx_context *cx = call->cx;
    dx_kind kind = dx_kind_of(cx, e);
    dx_expr a = dx_operand(cx, e, 0), zero = dxo_number(call, 0);

    if (kind == DX_KIND_NEG)
        return dx_sub(cx, zero, a);
    if (kind == DX_KIND_ABS)
        return dx_max(cx, a, dx_neg(cx, a));
    if (kind == DX_KIND_ALIGN)
        return dx_mul(cx, dx_ceildiv(cx, a, dx_operand(cx, e, 1)), dx_operand(cx, e, 1));
    if (kind == DX_KIND_EXACTDIV)
        return dx_floordiv(cx, a, dx_operand(cx, e, 1));
    if (kind != DX_KIND_TRUNC || dx_kind_of(cx, a) != DX_KIND_DIV)
        return e;

    dx_expr x = dx_operand(cx, a, 0), y = dx_operand(cx, a, 1);
    return dx_select(cx, dx_eq(cx, dx_lt(cx, x, zero), dx_lt(cx, y, zero)), dx_floordiv(cx, x, y),
                     dx_ceildiv(cx, x, y));
}

/* Also adds the turning points inside `e`. A condition has no pieces. */
static pieces pieces_of(turning_search *search, dx_expr e)
{
    dxo_call *call = search->call;
    pieces result = {0};

    search->has_failed |= ++search->steps > MOST_STEPS || search->depth == DEEPEST;
    if (search->has_failed)
        return result;
    if (dx_is_same(e, search->variable)) {
        add_piece(search, &result, (piece){search->start, dxo_number(call, search->period)});
    } else if (dxo_uses(call, e, search->variable)) {
        search->depth++;
        result = pieces_of_operation(search, in_basic_operators(call, e));
        search->depth--;
    } else if (dx_type_of(call->cx, e) != DX_TYPE_CONDITION) {
        search->has_failed |= dx_type_of(call->cx, e) != DX_TYPE_INTEGER ||
                              dx_precision_of(call->cx, e) != DX_PRECISION_EXACT;
        add_piece(search, &result, (piece){e, dxo_number(call, 0)});
    }
    return result;
}

/* For each value from `low` on, one of these lies from `low` to that value, and gives the condition
 * the same truth. Others may lie below `low`. `at` is NULL if they cannot be found. */
static dxo_list turning_points(dxo_call *call, dx_expr condition, dx_expr variable, dx_expr low)
{
    for (int64_t period = 1; period > 0 && period <= LONGEST_PERIOD && dx_is_valid(condition);) {
        turning_search search = {.call = call, .variable = variable, .period = period};

        for (int64_t residue = 0; residue < period && !search.has_failed; residue++) {
            search.start = dxo_plus(call, low, residue);
            add_point(&search, search.start);
            pieces_of(&search, condition);
        }
        if (!search.has_failed)
            return (dxo_list){search.points.items, search.points.count};
        period = search.longer_period;
    }
    return (dxo_list){0};
}

/* low <= point < end. */
static dx_expr is_within(dxo_call *call, dx_expr point, dx_expr low, dx_expr end)
{
    return dxo_and(call, dxo_le(call, low, point), dxo_lt(call, point, end));
}

/* A condition of `i % m` alone, for i below a count, is one of j below min(count, m). */
static dx_expr without_modulus(dxo_call *call, dx_expr condition, dx_expr variable, dx_expr *count)
{
    dxo_list remainders = dxo_find(call, condition, DX_KIND_MOD);

    for (size_t i = 0; i < remainders.count; i++) {
        dx_expr remainder = remainders.at[i], modulus = dx_operand(call->cx, remainder, 1);

        if (dx_is_same(dx_operand(call->cx, remainder, 0), variable) &&
            !dxo_uses(call, dxo_substitute(call, condition, remainder, modulus), variable) &&
            dxo_proves(call, dxo_at_least(call, modulus, 0))) {
            *count = dxo_min(call, *count, modulus);
            return dxo_substitute(call, condition, remainder, variable);
        }
    }
    return condition;
}

bool dxo_require_for_all(dxo_call *call, dx_expr condition, dx_expr variable, dx_expr count,
                         const char *cause)
{
    condition = without_modulus(call, condition, variable, &count);

    dx_expr zero = dxo_number(call, 0);
    dxo_list found = turning_points(call, condition, variable, zero);
    dxo_list points = found.at ? found : DXO_LIST(zero, dxo_plus(call, count, -1));

    for (size_t i = 0; i < points.count; i++) {
        dx_expr point = dxo_simplify(call, points.at[i]);
        dx_expr is_outside = dxo_simplify(call, dxo_not(call, is_within(call, point, zero, count)));
        dx_expr holds = dxo_or(call, is_outside, dxo_substitute(call, condition, variable, point));

        dxo_require(call, dxo_simplify(call, holds), cause);
    }
    return found.at != NULL;
}

dx_expr dxo_first_failure(dxo_call *call, dx_expr condition, dx_expr variable, dx_expr limit)
{
    dxo_list points = turning_points(call, condition, variable, dxo_number(call, 0));
    dx_expr first = limit;

    for (size_t i = 0; i < points.count; i++) {
        dx_expr point = dxo_simplify(call, points.at[i]);
        dx_expr fails = dxo_and(call, dxo_at_least(call, point, 0),
                                dxo_not(call, dxo_substitute(call, condition, variable, point)));

        first = dxo_min(call, first, dxo_select(call, dxo_simplify(call, fails), point, limit));
    }
    return points.at ? first : DXO_NOT_KNOWN;
}

/* The condition that some value of the size meets another; not known if it cannot be said. */
static dx_expr for_some(dxo_call *call, dx_expr condition, const dxo_data_declaration *size)
{
    dxo_list points = dxo_is(call, size->high, 1)
                          ? DXO_LIST(size->low, size->high)
                          : turning_points(call, condition, size->symbol, size->low);
    dx_expr any = dx_boolean(call->cx, false);

    for (size_t i = 0; i < points.count; i++) {
        dx_expr point = points.at[i], fits = dxo_le(call, size->low, point);

        if (dx_is_valid(size->high))
            fits = dxo_and(call, fits, dxo_le(call, point, size->high));
        any = dxo_or(call, any,
                     dxo_and(call, fits, dxo_substitute(call, condition, size->symbol, point)));
    }
    return points.at ? any : DXO_NOT_KNOWN;
}

/* The last size goes first, since its bounds may use earlier ones. */
bool dxo_eliminate_data(dxo_call *call, dxo_extension *extension)
{
    dxo_requirement *requirements = extension->requirements.items;
    bool has_changed = false;

    for (uint32_t k = extension->data_sizes.count; k-- > 0;) {
        const dxo_data_declaration *size = &extension->data_sizes.items[k];
        dxo_requirement all = {.condition = dx_boolean(call->cx, true)};
        uint32_t kept = 0;

        for (uint32_t i = 0; i < extension->requirements.count; i++) {
            if (!dxo_uses(call, requirements[i].condition, size->symbol)) {
                requirements[kept++] = requirements[i];
                continue;
            }
            has_changed = true;
            all = (dxo_requirement){dxo_and(call, all.condition, requirements[i].condition),
                                    requirements[i].origin};
        }
        if (kept < extension->requirements.count) {
            requirements[kept] = (dxo_requirement){for_some(call, all.condition, size), all.origin};
            kept += dx_is_valid(requirements[kept].condition);
        }
        extension->requirements.count = kept;
    }
    return has_changed;
}
