#include "memory/mending.h"

enum {
    SCALED_MOVES = 12, /* a variable is rounded to, or scaled by, so many powers of two */
    LONGEST_SCAN = 256 /* and counted up so far */
};

static bool is_broken_check(const dx_mender *mender, uint32_t index)
{
    return !dx_outcome_is(mender->tape->steps.items[mender->checks.items[index]].outcome, 1);
}

/* The checks that the point breaks. One guard counts for more than all the typical ranges. */
static int64_t weigh_broken_checks(dx_mender *mender)
{
    dx_tape checks_alone = *mender->tape;
    int64_t weight = 0;

    mender->runs_left--;
    checks_alone.steps.count = mender->check_steps;
    dx_run_tape(&checks_alone);
    for (uint32_t i = 0; i < mender->checks.count; i++)
        if (is_broken_check(mender, i))
            weight += i < mender->guard_count ? mender->checks.count : 1;
    return weight;
}

static void find_suspects(dx_mender *mender)
{
    const dx_tape_step *steps = mender->tape->steps.items;

    memset(mender->is_suspect, 0, mender->tape->steps.count * sizeof *mender->is_suspect);
    for (uint32_t i = 0; i < mender->checks.count; i++)
        mender->is_suspect[mender->checks.items[i]] = is_broken_check(mender, i);
    mender->gap_count = 0;
    for (uint32_t i = mender->check_steps; i-- > 0;) {
        const uint32_t *operands = steps[i].operands;

        if (!mender->is_suspect[i])
            continue;
        for (uint32_t k = 0; k < steps[i].arity; k++)
            mender->is_suspect[operands[k]] = true;
        if (steps[i].opcode == DX_OP_EQ && dx_outcome_is(steps[i].outcome, 0) &&
            mender->gap_count < DX_MOST_GAPS &&
            dx_checked_sub(steps[operands[0]].outcome.value, steps[operands[1]].outcome.value,
                           &mender->gaps[mender->gap_count]))
            mender->gap_count++;
    }
}

/* The moves that mend the usual guards: equalities, divisibility, short periods, limits, and
 * long periods. The near ones come first, since the far ones bunch the samples up. */
static int64_t moved_value(const dx_mender *mender, int64_t value, int move)
{
    if (move < 2 * mender->gap_count)
        return dx_saturated_sum(value,
                                dx_saturated_product(mender->gaps[move / 2], move % 2 ? 1 : -1));
    move -= 2 * mender->gap_count;

    int64_t power = INT64_C(2) << move % SCALED_MOVES;
    switch (move / SCALED_MOVES) {
    case 0:
        return dx_saturated_product(dx_ceil_quotient(value, power), power);
    case 1:
        return dx_saturated_sum(value, move - SCALED_MOVES + 1);
    case 2:
        return value / power;
    case 3:
        return dx_saturated_product(value, power);
    default:
        return dx_saturated_sum(value, move - 3 * SCALED_MOVES + 1);
    }
}

/* Makes the first move of a variable that lowers the weight of the broken checks, and returns that
 * weight. */
static int64_t mend_variable(dx_mender *mender, uint32_t variable, int64_t weight)
{
    int64_t *value = dx_value_on_tape(mender->tape, variable), start = *value;
    dx_interval range = mender->ranges[variable];

    for (int move = 0; move < 3 * SCALED_MOVES + LONGEST_SCAN && mender->runs_left > 0; move++) {
        int64_t moved = dx_interval_nearest(range, moved_value(mender, start, move));
        if (moved == *value)
            continue;
        *value = moved;
        int64_t now = weigh_broken_checks(mender);
        if (now < weight) {
            find_suspects(mender);
            return now;
        }
    }
    *value = start;
    return weight;
}

bool dx_mend_point(dx_mender *mender, uint32_t next)
{
    uint32_t count = mender->tape->variables.count;
    int64_t weight = weigh_broken_checks(mender);

    if (weight > 0)
        find_suspects(mender);
    for (uint32_t futile = 0; futile < count && weight > 0; next = (next + 1) % count) {
        int64_t before = weight;

        if (mender->is_suspect[mender->tape->variables.items[next]])
            weight = mend_variable(mender, next, weight);
        futile = weight < before ? 0 : futile + 1;
    }
    return weight == 0 || weight < mender->checks.count;
}
