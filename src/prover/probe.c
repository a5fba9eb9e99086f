/* Finding a solution by trying points. It is cheap, however nonlinear the question is. */
#include "prover/search.h"

bool dx_is_solution(dx_search *search)
{
    if (!dx_is_true_in(search, DX_AT_POINT, search->goal))
        return false;
    for (uint32_t i = 0; i < search->premises.count; i++)
        if (!dx_is_true_in(search, DX_AT_POINT, search->premises.items[i]))
            return false;
    return true;
}

static void move_variable(dx_search *search, const dx_atom *variable, int64_t value)
{
    search->states[variable->index].chosen = value;
    search->stamps[DX_AT_POINT]++;
}

/* The value in a range that is about `offset` from its least size. */
static int64_t offset_in_range(dx_interval range, int64_t offset)
{
    int64_t start = dx_interval_nearest(range, 0), value;

    if (offset < 0 ? start == range.low : start == range.high)
        offset = -offset;
    return dx_checked_add(start, offset, &value) ? dx_interval_nearest(range, value) : start;
}

static int64_t offset_value(dx_search *search, dx_atom *variable, int64_t offset)
{
    return offset_in_range(dx_atom_range(search->workspace, variable), offset);
}

/* In every other probe, some variables stay at their least. */
int64_t dx_probe_value(dx_interval range, uint32_t probe, uint32_t variable)
{
    uint64_t span = UINT64_C(2) << (probe * DX_WIDEST_PROBE / DX_PROBE_COUNT);
    uint64_t bits = dx_mix(dx_mix(dx_mix(1, probe), variable), 0);
    int64_t offset = probe % 2 && bits % 3 == 0 ? 0 : (int64_t)((bits >> 8) % (span + 1));

    return offset_in_range(range, bits & 4 ? -offset : offset);
}

static void move_to_probe(dx_search *search, uint32_t probe)
{
    for (uint32_t i = 0; i < search->variables.count; i++) {
        dx_atom *variable = search->variables.items[i];
        dx_interval range = dx_atom_range(search->workspace, variable);
        move_variable(search, variable, dx_probe_value(range, probe, i));
    }
}

bool dx_probe_points(dx_search *search)
{
    for (uint32_t i = 0; i < DX_PROBE_COUNT && dx_spend(&search->solver, search->variables.count);
         i++) {
        move_to_probe(search, i);
        if (dx_is_solution(search))
            return true;
    }
    return false;
}

bool dx_probe_far_points(dx_search *search, const dx_condition *goal)
{
    if (!goal || !dx_meet_atoms(search))
        return false;
    search->goal = goal;
    for (int bits = DX_FARTHEST_PROBE; bits >= DX_NEAREST_FAR_PROBE; bits = bits * 4 / 5) {
        bool is_at_top = true;
        for (uint32_t i = 0; i < search->variables.count; i++) {
            dx_atom *variable = search->variables.items[i];
            dx_interval range = dx_atom_range(search->workspace, variable);
            int64_t value = dx_interval_nearest(range, INT64_C(1) << bits);
            move_variable(search, variable, value);
            is_at_top &= value == range.high;
        }
        if (dx_is_solution(search))
            return true;
        if (is_at_top)
            break;
    }
    return false;
}

/* Moves a variable, and returns the sign of `p` there, or 2 where it has no value. */
static int sign_on_line(dx_search *search, const dx_polynomial *p, dx_atom *variable,
                        int64_t offset)
{
    int64_t value;

    move_variable(search, variable, offset_value(search, variable, offset));
    return dx_value_in(search, DX_AT_POINT, p, &value) ? (value > 0) - (value < 0) : 2;
}

/* Moves one variable to where `p` changes sign, by doubling and then halving. */
static bool cross_along(dx_search *search, const dx_polynomial *p, dx_atom *variable, int direction)
{
    int first = sign_on_line(search, p, variable, 0);
    int64_t near = 0, far = 1;

    while (sign_on_line(search, p, variable, direction * far) == first) {
        if (far >> DX_LONGEST_LINE || search->solver.steps < 0)
            return false;
        near = far;
        far *= 4;
    }
    while (far - near > 1) {
        int64_t middle = near + (far - near) / 2;
        if (sign_on_line(search, p, variable, direction * middle) == first)
            near = middle;
        else
            far = middle;
    }
    sign_on_line(search, p, variable, direction * far);
    return dx_is_solution(search);
}

static bool cross_comparisons(dx_search *search, const dx_condition *condition, uint32_t probe)
{
    for (uint32_t i = 0; i < condition->count && dx_spend(&search->solver, 1); i++)
        if (cross_comparisons(search, condition->operands[i], probe))
            return true;
    for (uint32_t i = 0; condition->polynomial && i < search->variables.count; i++) {
        dx_atom *variable = search->variables.items[i];
        bool is_signed = dx_atom_range(search->workspace, variable).low < 0;
        if (!(condition->variables & variable->variables))
            continue;
        for (int direction = 1; direction >= (is_signed ? -1 : 1); direction -= 2) {
            if (!dx_spend(&search->solver, search->variables.count))
                return false;
            move_to_probe(search, probe);
            if (cross_along(search, condition->polynomial, variable, direction))
                return true;
        }
    }
    return false;
}

bool dx_probe_lines(dx_search *search)
{
    for (uint32_t probe = 0; probe < DX_PROBE_COUNT / 2 && search->wants_point; probe += 3)
        if (cross_comparisons(search, search->goal, probe))
            return true;
    return false;
}

static void shrink_variable(dx_search *search, dx_atom *variable)
{
    int64_t good = search->states[variable->index].chosen;
    int64_t bad = offset_value(search, variable, 0);

    if (dx_magnitude(good) - dx_magnitude(bad) <= DX_SMALL_ENOUGH)
        return;
    for (int64_t value = bad; value != good; value = good + (bad - good) / 2) {
        move_variable(search, variable, value);
        if (dx_is_solution(search))
            good = value;
        else
            bad = value;
    }
    move_variable(search, variable, good);
}

void dx_shrink_point(dx_search *search)
{
    for (uint32_t i = 0; i < search->variables.count && search->has_probed; i++)
        if (search->solver.steps > 0 &&
            search->states[search->variables.items[i]->index].chosen != INT64_MIN)
            shrink_variable(search, search->variables.items[i]);
}
