/* A set as a person would write it: `h >= 188 and h % 16 == 12`. Each function that returns a
 * condition gives 0 if it finds no short one. */
#include "periodic/periodic_set.h"

#include "expr/fold.h"
#include "expr/walk.h"
#include "form/tuning.h"

/* Residues in rising order. There is at least one. */
typedef struct residue_pattern {
    int64_t modulus;
    DX_VECTOR(int64_t) residues;
} residue_pattern;

/* `length` residues in a row from `start` on, which may wrap around. */
typedef struct residue_arc {
    int64_t modulus, start, length;
} residue_arc;

dx_id dx_join_conditions(dx_context *cx, dx_kind kind, dx_id a, dx_id b)
{
    if (dx_node_kind(cx, b) == kind) {
        a = dx_join_conditions(cx, kind, a, dx_node_operand(cx, b, 0));
        b = dx_node_operand(cx, b, 1);
    }
    return a && b ? dx_fold_logic(cx, kind, a, b) : 0;
}

static dx_id shorter_condition(dx_context *cx, dx_id a, dx_id b)
{
    if (!a || !b)
        return a | b;
    return dx_count_operations(cx, b, SIZE_MAX) < dx_count_operations(cx, a, SIZE_MAX) ? b : a;
}

static dx_id compare_variable(const dx_set_search *search, dx_kind kind, int64_t value)
{
    return dx_fold_with(search->cx, kind, search->variable, value);
}

static dx_id spell_arc(const dx_set_search *search, residue_arc arc)
{
    dx_context *cx = search->cx;
    dx_id remainder = compare_variable(search, DX_KIND_MOD, arc.modulus);
    int64_t end = (arc.start + arc.length) % arc.modulus;

    if (arc.length == 1)
        return dx_fold_with(cx, DX_KIND_EQ, remainder, arc.start);
    if (arc.length == arc.modulus - 1)
        return dx_fold_with(cx, DX_KIND_NE, remainder, end);
    if (end == 0)
        return dx_fold_with(cx, DX_KIND_GE, remainder, arc.start);
    dx_id shifted = compare_variable(search, DX_KIND_ADD, (arc.modulus - arc.start) % arc.modulus);
    return dx_fold_with(cx, DX_KIND_LT, dx_fold_with(cx, DX_KIND_MOD, shifted, arc.modulus),
                        arc.length);
}

/* How far it is from a residue of the pattern to the next, round the circle. */
static int64_t distance_after(const residue_pattern *pattern, uint32_t index)
{
    const int64_t *residues = pattern->residues.items;

    return index + 1 < pattern->residues.count ? residues[index + 1] - residues[index]
                                               : residues[0] + pattern->modulus - residues[index];
}

/* The pattern as one arc, or another, or another. It lacks some residue. */
static dx_id spell_as_union(const dx_set_search *search, const residue_pattern *pattern)
{
    uint32_t count = pattern->residues.count, arcs = 0;
    dx_id result = dx_make_boolean(search->cx, false);

    for (uint32_t i = 0; i < count; i++) {
        if (distance_after(pattern, (i + count - 1) % count) == 1)
            continue;
        if (++arcs > DX_MOST_SPELLED_PARTS)
            return 0;
        residue_arc arc = {pattern->modulus, pattern->residues.items[i], 1};
        for (uint32_t j = i; distance_after(pattern, j) == 1; j = (j + 1) % count)
            arc.length++;
        result = dx_join_conditions(search->cx, DX_KIND_OR, result, spell_arc(search, arc));
    }
    return result;
}

/* Which residues an intersection of arcs must still exclude, and the best arc to do that next. */
typedef struct arc_cover {
    const residue_pattern *pattern;
    bool *is_stray;     /* by residue: not in the pattern, but in every arc so far */
    int32_t *strays_at; /* by residue modulo a divisor, or -1 where the pattern has one */
    residue_arc best;
    int32_t best_gain;
} arc_cover;

/* Considers each arc modulo `divisor` that leaves out one whole gap of the pattern. */
static void consider_gaps(arc_cover *cover, int64_t divisor)
{
    const residue_pattern *pattern = cover->pattern;
    int64_t origin = pattern->residues.items[0], length = 0;
    int32_t gain = 0;

    memset(cover->strays_at, 0, (size_t)divisor * sizeof *cover->strays_at);
    for (int64_t residue = 0; residue < pattern->modulus; residue++)
        cover->strays_at[residue % divisor] += cover->is_stray[residue];
    for (uint32_t i = 0; i < pattern->residues.count; i++)
        cover->strays_at[pattern->residues.items[i] % divisor] = -1;
    for (int64_t i = origin + 1; i <= origin + divisor; i++) {
        if (cover->strays_at[i % divisor] >= 0) {
            gain += cover->strays_at[i % divisor];
            length++;
            continue;
        }
        if (gain > cover->best_gain) {
            cover->best = (residue_arc){divisor, i % divisor, divisor - length};
            cover->best_gain = gain;
        }
        gain = 0;
        length = 0;
    }
}

/* The pattern as what several arcs have in common, modulo divisors of its modulus. It takes the arc
 * that excludes the most, until no stray residue is left. */
static dx_id spell_as_intersection(const dx_set_search *search, const residue_pattern *pattern)
{
    int64_t modulus = pattern->modulus, strays = modulus - pattern->residues.count;
    arc_cover cover = {.pattern = pattern,
                       .best = {modulus, 0, modulus},
                       .is_stray = DX_NEW(search->arena, bool, (size_t)modulus),
                       .strays_at = DX_NEW(search->arena, int32_t, (size_t)modulus)};
    dx_id result = dx_make_boolean(search->cx, true);

    if (dx_failed(search->cx))
        return 0;
    for (int64_t residue = 0; residue < modulus; residue++)
        cover.is_stray[residue] = true;
    for (uint32_t i = 0; i < pattern->residues.count; i++)
        cover.is_stray[pattern->residues.items[i]] = false;
    for (int arcs = 0; strays > 0 && arcs < DX_MOST_SPELLED_PARTS; arcs++) {
        cover.best_gain = 0;
        for (int64_t divisor = 2; divisor <= modulus; divisor++)
            if (modulus % divisor == 0)
                consider_gaps(&cover, divisor);
        for (int64_t residue = 0; residue < modulus; residue++)
            if (dx_floor_remainder(residue - cover.best.start, cover.best.modulus) >=
                cover.best.length)
                cover.is_stray[residue] = false;
        strays -= cover.best_gain;
        result = dx_join_conditions(search->cx, DX_KIND_AND, result, spell_arc(search, cover.best));
    }
    return strays == 0 ? result : 0;
}

static dx_id spell_pattern(const dx_set_search *search, const residue_pattern *pattern)
{
    if (pattern->modulus == 1)
        return dx_make_boolean(search->cx, true);
    dx_id any = spell_as_union(search, pattern);
    bool is_one_arc = any && dx_node_kind(search->cx, any) != DX_KIND_OR;
    if (is_one_arc || pattern->modulus > DX_LONGEST_FACTORED_PERIOD)
        return any;
    return shorter_condition(search->cx, any, spell_as_intersection(search, pattern));
}

/* The residues that a set has, modulo the least period with which they repeat. */
static residue_pattern pattern_of(const dx_set_search *search, const dx_periodic_set *set)
{
    residue_pattern pattern = {.modulus = set->period};

    for (uint32_t i = 0; i < set->pieces.count; i++)
        if (i == 0 || set->pieces.items[i].residue != set->pieces.items[i - 1].residue)
            (void)DX_PUSH(search->arena, &pattern.residues, set->pieces.items[i].residue);
    uint32_t count = pattern.residues.count;
    for (uint32_t length = 1; length < count; length++) {
        uint32_t i = length;
        while (count % length == 0 && i < count &&
               distance_after(&pattern, i) == distance_after(&pattern, i - length))
            i++;
        if (i == count) {
            pattern.modulus /= count / length;
            pattern.residues.count = length;
            break;
        }
    }
    return pattern;
}

static dx_interval hull_of(const dx_periodic_set *set)
{
    dx_interval hull = {INT64_MAX, INT64_MIN};

    DX_ASSERT(set->pieces.count > 0);
    for (uint32_t i = 0; i < set->pieces.count; i++)
        hull = dx_interval_hull(
            hull, (dx_interval){set->pieces.items[i].first, set->pieces.items[i].last});
    return hull;
}

static uint64_t width_of(int64_t low, int64_t high)
{
    return (uint64_t)high - (uint64_t)low;
}

/* One less than the number of members, so that it always fits. */
static uint64_t members_after_first(const dx_periodic_set *set)
{
    uint64_t count = set->pieces.count - 1;

    for (uint32_t i = 0; i < set->pieces.count; i++)
        count +=
            width_of(set->pieces.items[i].first, set->pieces.items[i].last) / (uint64_t)set->period;
    return count;
}

static dx_id spell_members(const dx_set_search *search, const dx_periodic_set *set,
                           dx_interval hull)
{
    dx_id result = compare_variable(search, DX_KIND_EQ, hull.low);

    for (int64_t member = hull.low; member < hull.high;) {
        dx_nearest_member(set, member + 1, true, &member);
        result = dx_join_conditions(search->cx, DX_KIND_OR, result,
                                    compare_variable(search, DX_KIND_EQ, member));
    }
    return result;
}

/* `x != hole` for each value within the hull that has a residue of the set and is no member. */
static dx_id spell_holes(const dx_set_search *search, const dx_periodic_set *set, dx_interval hull)
{
    const dx_progression *pieces = set->pieces.items;
    uint64_t period = (uint64_t)set->period, count = 0;
    dx_id result = dx_make_boolean(search->cx, true);

    for (uint32_t i = 0; i < set->pieces.count; i++) {
        bool has_previous = i > 0 && pieces[i - 1].residue == pieces[i].residue;
        bool has_next = i + 1 < set->pieces.count && pieces[i + 1].residue == pieces[i].residue;
        uint64_t below = has_previous ? 0 : width_of(hull.low, pieces[i].first) / period;
        uint64_t above =
            width_of(pieces[i].last, has_next ? pieces[i + 1].first - 1 : hull.high) / period;
        count += below + above;
        if (count > DX_MOST_SPELLED_PARTS)
            return 0;
        for (int64_t k = -(int64_t)below; k <= (int64_t)above; k++) {
            int64_t hole = (k < 0 ? pieces[i].first : pieces[i].last) + k * set->period;
            if (k != 0)
                result = dx_join_conditions(search->cx, DX_KIND_AND, result,
                                            compare_variable(search, DX_KIND_NE, hole));
        }
    }
    return result;
}

/* The bounds that are needed: those past which the domain has another value that fits the pattern.
 */
static dx_id spell_bounds(const dx_set_search *search, const residue_pattern *pattern,
                          dx_interval hull)
{
    uint32_t count = pattern->residues.count;
    dx_id result = dx_make_boolean(search->cx, true), upper = result;

    for (uint32_t i = 0; i < count; i++) {
        uint64_t gap = (uint64_t)distance_after(pattern, i);
        if (pattern->residues.items[(i + 1) % count] ==
                dx_floor_remainder(hull.low, pattern->modulus) &&
            width_of(search->domain.low, hull.low) >= gap)
            result = compare_variable(search, DX_KIND_GE, hull.low);
        if (pattern->residues.items[i] == dx_floor_remainder(hull.high, pattern->modulus) &&
            width_of(hull.high, search->domain.high) >= gap)
            upper = compare_variable(search, DX_KIND_LE, hull.high);
    }
    return dx_join_conditions(search->cx, DX_KIND_AND, result, upper);
}

/* The members of a set that lie in a range. */
static dx_periodic_set part_within(const dx_set_search *search, const dx_periodic_set *set,
                                   dx_interval range)
{
    dx_periodic_set part = {.period = set->period};

    for (uint32_t i = 0; i < set->pieces.count; i++) {
        dx_periodic_set one = {set->period, {&set->pieces.items[i], 1, 1}};
        dx_progression piece = set->pieces.items[i];
        if (dx_nearest_member(&one, range.low, true, &piece.first) &&
            dx_nearest_member(&one, range.high, false, &piece.last) && piece.first <= piece.last)
            (void)DX_PUSH(search->arena, &part.pieces, piece);
    }
    return part;
}

/* The greatest value at which the set departs from the pattern of its highest members, or one below
 * its hull. */
static int64_t last_irregular_value(const dx_periodic_set *set, dx_interval hull)
{
    int64_t value = hull.low - (hull.low > INT64_MIN);

    for (uint32_t i = 0; i < set->pieces.count; i++) {
        dx_progression piece = set->pieces.items[i];
        if (width_of(piece.last, hull.high) >= (uint64_t)set->period)
            value = dx_greater(value, piece.last);
        else if (width_of(hull.low, piece.first) >= (uint64_t)set->period)
            value = dx_greater(value, piece.first - set->period);
    }
    return value;
}

/* Spells a set as at most this many alternatives. */
static dx_id spell_parts(const dx_set_search *search, const dx_periodic_set *set, int alternatives)
{
    dx_context *cx = search->cx;
    residue_pattern pattern = pattern_of(search, set);

    if (dx_failed(cx))
        return 0;
    dx_interval hull = hull_of(set);
    uint64_t more = members_after_first(set);
    dx_id best = more < DX_MOST_LISTED_MEMBERS ? spell_members(search, set, hull) : 0;
    if (more == width_of(hull.low, hull.high)) {
        residue_pattern every = {1, {(int64_t[]){0}, 1, 1}};
        return shorter_condition(cx, best, spell_bounds(search, &every, hull));
    }
    dx_id holes = spell_holes(search, set, hull);
    dx_id regular = holes
                        ? dx_join_conditions(cx, DX_KIND_AND, spell_bounds(search, &pattern, hull),
                                             spell_pattern(search, &pattern))
                        : 0;
    best = shorter_condition(cx, best, dx_join_conditions(cx, DX_KIND_AND, regular, holes));
    if (dx_is_boolean(cx, holes, true) || alternatives == 1)
        return best;

    int64_t cut = last_irregular_value(set, hull);
    dx_periodic_set low = part_within(search, set, (dx_interval){hull.low, cut});
    dx_periodic_set high = part_within(search, set, (dx_interval){cut + 1, hull.high});
    dx_id first = spell_parts(search, &low, alternatives - 1);
    return shorter_condition(
        cx, best, dx_join_conditions(cx, DX_KIND_OR, first, spell_parts(search, &high, 1)));
}

dx_id dx_spell_set(dx_set_search *search, const dx_periodic_set *set)
{
    return set->pieces.count == 0 ? dx_make_boolean(search->cx, false)
                                  : spell_parts(search, set, DX_MOST_SPELLED_PARTS);
}

int64_t dx_final_period(dx_set_search *search, const dx_periodic_set *set)
{
    if (set->pieces.count == 0)
        return 1;
    dx_interval hull = hull_of(set);
    if (members_after_first(set) == width_of(hull.low, hull.high))
        return 1;
    hull.low = last_irregular_value(set, hull) + 1;
    dx_periodic_set highest = part_within(search, set, hull);
    return pattern_of(search, &highest).modulus;
}
