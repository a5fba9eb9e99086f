/*
 * Finding a set by evaluating its condition along progressions, not at single points. Along one,
 * each step is linear for a stretch: it has a value and a slope. A comparison that is about to flip
 * ends the stretch, and a division that would bend the line splits the progression by residue.
 */
#include "periodic/periodic_set.h"

#include <stdlib.h>

#include "form/tuning.h"
#include "prover/tape.h"

#define NEVER_LINEAR UINT64_MAX

/* How a step goes on from its present value. */
typedef struct trend {
    int64_t slope;  /* its change from one point to the next */
    uint64_t span;  /* for this many more points */
    uint64_t split; /* if not 0, there is no slope unless only every `split`th point is taken */
} trend;

typedef struct found_stretch {
    int64_t first, last, stride;
} found_stretch;

typedef struct set_finder {
    dx_set_search *search;
    dx_tape tape; /* ends with the condition */
    trend *trends;
    DX_VECTOR(found_stretch) found;
} set_finder;

static uint64_t fewer(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* `from + count * stride`, which is known to fit, though the product may not. */
static int64_t advance(int64_t from, uint64_t count, int64_t stride)
{
    uint64_t bits = (uint64_t)from + count * (uint64_t)stride;
    int64_t result;

    memcpy(&result, &bits, sizeof result);
    return result;
}

/* What holds for as long as both do, with no slope yet. */
static trend join_trends(trend a, trend b)
{
    return (trend){0, fewer(a.span, b.span),
                   a.split && b.split ? fewer(a.split, b.split) : a.split | b.split};
}

/* Ends a stretch before `a - b` changes its sign. Says whether that can be told. */
static bool stop_at_crossing(trend *result, const int64_t values[2], const int64_t slopes[2])
{
    int64_t gap, change;

    if (!dx_checked_sub(values[0], values[1], &gap) ||
        !dx_checked_sub(slopes[0], slopes[1], &change))
        return false;
    if (change != 0 && gap == 0)
        result->span = 0;
    else if (change != 0 && (gap < 0) != (change < 0))
        result->span = fewer(result->span, (dx_magnitude(gap) - 1) / dx_magnitude(change));
    return true;
}

/* (a + k*d) // d  =  a // d + k, and likewise for the other divisions. */
static bool follow_division(trend *result, uint32_t opcode, int64_t slope, int64_t divisor)
{
    if (divisor == 0)
        return true;
    uint64_t split =
        dx_magnitude(divisor) / dx_common_divisor(dx_magnitude(slope), dx_magnitude(divisor));
    if (split > 1)
        result->split = split;
    else if (opcode == DX_OP_ALIGN)
        result->slope = slope;
    else if (opcode != DX_OP_MOD)
        return dx_checked_floordiv(slope, divisor, &result->slope) == DX_OK;
    return true;
}

/* Completes the trend of an operator whose operands are linear. False if it is not linear itself.
 */
static bool follow_operator(trend *result, uint32_t opcode, const int64_t values[2],
                            const int64_t slopes[2])
{
    switch (opcode) {
    case DX_OP_ADD:
    case DX_OP_SUB:
    case DX_OP_NEG:
        return dx_compute(opcode, slopes[0], slopes[1], &result->slope) == DX_OK;
    case DX_OP_MUL:
        return slopes[0] == 0
                   ? dx_checked_mul(values[0], slopes[1], &result->slope)
                   : slopes[1] == 0 && dx_checked_mul(slopes[0], values[1], &result->slope);
    case DX_OP_FLOORDIV:
    case DX_OP_CEILDIV:
    case DX_OP_EXACTDIV:
    case DX_OP_MOD:
    case DX_OP_ALIGN:
        return slopes[1] == 0 && follow_division(result, opcode, slopes[0], values[1]);
    case DX_OP_MIN:
    case DX_OP_MAX:
        result->slope = slopes[(values[0] < values[1]) == (opcode == DX_OP_MAX)];
        return stop_at_crossing(result, values, slopes);
    case DX_OP_ABS:
        return dx_checked_mul(slopes[0], values[0] < 0 ? -1 : 1, &result->slope) &&
               stop_at_crossing(result, (int64_t[]){values[0], 0}, (int64_t[]){slopes[0], 0});
    default:
        return dx_opcode_has(opcode, DX_COMPARES) && stop_at_crossing(result, values, slopes);
    }
}

static trend trend_of_operation(const set_finder *finder, const dx_tape_step *step)
{
    const dx_tape_step *steps = finder->tape.steps.items;
    uint32_t first = step->operands[0], last = step->operands[step->arity - 1];
    dx_outcome a = steps[first].outcome, b = steps[last].outcome;

    if (step->opcode == DX_OP_SELECT) {
        trend taken = finder->trends[step->operands[dx_outcome_is(a, 1) ? 1 : 2]];
        trend result = join_trends(finder->trends[first], taken);
        result.slope = taken.slope;
        return result;
    }
    if (step->opcode == DX_OP_AND || step->opcode == DX_OP_OR) {
        const trend *left = &finder->trends[first], *right = &finder->trends[last];
        bool left_settles = !left->split && dx_outcome_is(a, step->opcode == DX_OP_OR);
        bool right_settles = !right->split && dx_outcome_is(b, step->opcode == DX_OP_OR);
        if (left_settles || right_settles)
            return !right_settles || (left_settles && left->span > right->span) ? *left : *right;
    }
    trend result = join_trends(finder->trends[first], finder->trends[last]);
    int64_t slopes[] = {finder->trends[first].slope, finder->trends[last].slope};
    bool is_steady = (slopes[0] == 0 && slopes[1] == 0) || a.fault.code || b.fault.code;
    if (!result.split && !is_steady &&
        !follow_operator(&result, step->opcode, (int64_t[]){a.value, b.value}, slopes))
        result.split = NEVER_LINEAR;
    return result;
}

/* Evaluates the condition at one point of a progression. */
static void follow_tape(set_finder *finder, int64_t point, int64_t stride)
{
    dx_tape *tape = &finder->tape;

    for (uint32_t i = 0; i < tape->variables.count; i++) {
        tape->steps.items[tape->variables.items[i]].outcome.value = point;
        finder->trends[tape->variables.items[i]].slope = stride;
    }
    dx_run_tape(tape);
    for (uint32_t i = 0; i < tape->steps.count; i++) {
        const dx_tape_step *step = &tape->steps.items[i];
        if (step->arity > 0)
            finder->trends[i] = trend_of_operation(finder, step);
        if (step->outcome.fault.code == DX_ERROR_OVERFLOW)
            finder->trends[i].split = NEVER_LINEAR;
    }
}

static bool scan(set_finder *finder, int64_t point, int64_t stride, uint64_t more);

/* Scans a stretch as `split` interleaved progressions, or point by point if it is shorter. Each
 * split at least doubles the stride, which bounds the recursion. */
static bool scan_residues(set_finder *finder, int64_t point, int64_t stride, uint64_t more,
                          uint64_t split)
{
    uint64_t count = split > more ? more + 1 : split;
    int64_t wider = stride;

    if (count > finder->search->steps_left / finder->tape.steps.count ||
        (count <= more && !dx_checked_mul(stride, (int64_t)count, &wider)) ||
        dx_magnitude(wider) > DX_LONGEST_PERIOD)
        return false;
    for (uint64_t i = 0; i < count; i++)
        if (!scan(finder, advance(point, i, stride), wider, (more - i) / count))
            return false;
    return true;
}

/* Finds the members among `point` and the `more` points after it. False past the budget. */
static bool scan(set_finder *finder, int64_t point, int64_t stride, uint64_t more)
{
    dx_set_search *search = finder->search;
    uint32_t cost = finder->tape.steps.count;

    for (; search->steps_left >= cost; more--) {
        search->steps_left -= cost;
        follow_tape(finder, point, stride);
        dx_outcome outcome = finder->tape.steps.items[cost - 1].outcome;
        trend truth = finder->trends[cost - 1];
        uint64_t span = fewer(truth.span, more);
        int64_t end = advance(point, span, stride);
        found_stretch stretch = {dx_lesser(point, end), dx_greater(point, end),
                                 (int64_t)dx_magnitude(stride)};

        if (truth.split && span > 0) {
            if (!scan_residues(finder, point, stride, span, truth.split))
                return false;
        } else if (outcome.fault.code == DX_ERROR_OVERFLOW ||
                   (dx_outcome_is(outcome, 1) &&
                    !DX_PUSH(search->arena, &finder->found, stretch))) {
            return false;
        }
        more -= span;
        if (more == 0)
            return true;
        point = end + stride;
    }
    return false;
}

static int compare_progressions(const void *left, const void *right)
{
    const dx_progression *a = left, *b = right;

    if (a->residue != b->residue)
        return a->residue < b->residue ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Gives every stretch the stride that is the least common multiple of theirs. */
static bool gather_pieces(set_finder *finder, dx_periodic_set *set)
{
    dx_set_search *search = finder->search;

    for (uint32_t i = 0; i < finder->found.count; i++) {
        int64_t stride = finder->found.items[i].stride;
        stride /= (int64_t)dx_common_divisor((uint64_t)stride, (uint64_t)set->period);
        if (!dx_checked_mul(set->period, stride, &set->period) || set->period > DX_LONGEST_PERIOD)
            return false;
    }
    for (uint32_t i = 0; i < finder->found.count; i++) {
        found_stretch stretch = finder->found.items[i];
        uint64_t width = (uint64_t)stretch.last - (uint64_t)stretch.first;
        uint64_t period = (uint64_t)set->period;
        for (uint64_t skip = 0; skip < period && skip <= width; skip += (uint64_t)stretch.stride) {
            int64_t first = advance(stretch.first, skip, 1);
            dx_progression piece = {dx_floor_remainder(first, set->period), first,
                                    advance(first, (width - skip) / period, set->period)};
            if (search->steps_left == 0 || !DX_PUSH(search->arena, &set->pieces, piece))
                return false;
            search->steps_left--;
        }
    }
    return true;
}

static void join_pieces(dx_periodic_set *set)
{
    dx_progression *pieces = set->pieces.items;
    uint32_t kept = 0;

    if (set->pieces.count == 0)
        return;
    qsort(pieces, set->pieces.count, sizeof *pieces, compare_progressions);
    for (uint32_t i = 1; i < set->pieces.count; i++) {
        if (pieces[i].residue == pieces[kept].residue &&
            pieces[i].first - set->period == pieces[kept].last)
            pieces[kept].last = pieces[i].last;
        else
            pieces[++kept] = pieces[i];
    }
    set->pieces.count = kept + 1;
}

bool dx_find_set(dx_set_search *search, dx_id condition, dx_periodic_set *set)
{
    set_finder finder = {.search = search, .tape = {.cx = search->cx, .arena = search->arena}};
    dx_interval domain = search->domain;
    /* Outward from 0, so that the points at which it is evaluated are small. */
    int64_t above = dx_greater(domain.low, 0), below = dx_lesser(domain.high, -1);

    *set = (dx_periodic_set){.period = 1};
    dx_add_to_tape(&finder.tape, condition);
    finder.trends = DX_NEW(search->arena, trend, finder.tape.steps.count);
    if (dx_failed(search->cx))
        return false;
    for (uint32_t i = 0; i < finder.tape.steps.count; i++)
        finder.trends[i] = (trend){0, UINT64_MAX, 0};
    if ((above <= domain.high && !scan(&finder, above, 1, (uint64_t)(domain.high - above))) ||
        (below >= domain.low && !scan(&finder, below, -1, (uint64_t)(below - domain.low))) ||
        !gather_pieces(&finder, set))
        return false;
    join_pieces(set);
    return true;
}

bool dx_nearest_member(const dx_periodic_set *set, int64_t value, bool is_upward, int64_t *member)
{
    int64_t residue = dx_floor_remainder(value, set->period);
    bool is_found = false;

    for (uint32_t i = 0; i < set->pieces.count; i++) {
        dx_progression piece = set->pieces.items[i];
        if (is_upward ? piece.last < value : piece.first > value)
            continue;
        int64_t nearest = value < piece.first ? piece.first : piece.last;
        if (value >= piece.first && value <= piece.last)
            nearest = is_upward ? value + dx_floor_remainder(piece.residue - residue, set->period)
                                : value - dx_floor_remainder(residue - piece.residue, set->period);
        if (!is_found || (nearest < *member) == is_upward)
            *member = nearest;
        is_found = true;
    }
    return is_found;
}
