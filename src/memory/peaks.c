/* The few moments that have the most live bytes at the samples: a greedy cover of the samples. */
#include "expr/fold.h"
#include "memory/blocks.h"

_Static_assert(DX_PLAN_SAMPLES <= 32, "a set of samples is a uint32_t");

/* A bit for each sample at which the live bytes are the most. */
static uint32_t samples_won(const dx_sample_totals *live, const dx_sample_totals *most)
{
    uint32_t won = 0;

    for (int k = 0; k < DX_PLAN_SAMPLES; k++)
        won |= (uint32_t)(live->at[k] == most->at[k]) << k;
    return won;
}

static uint32_t count_samples(uint32_t samples)
{
    uint32_t count = 0;

    for (; samples; samples &= samples - 1)
        count++;
    return count;
}

/* Blocks of one size make one term. `counts` has a 0 for each size, and is left so. */
static dx_id live_bytes_at(const dx_planning *planning, uint32_t moment, uint32_t *counts)
{
    dx_context *cx = planning->scope->cx;
    dx_id sum = dx_make_constant(cx, 0);

    for (uint32_t i = 0; i < planning->blocks.count; i++) {
        dx_block block = planning->blocks.items[i];
        counts[block.size] += block.first <= moment && moment <= block.last;
    }
    for (uint32_t i = 0; i < planning->sizes.count; i++) {
        if (counts[i] == 0)
            continue;
        dx_id count = dx_make_constant(cx, counts[i]);
        dx_id term = dx_fold(cx, DX_KIND_MUL, count, planning->sizes.items[i].bytes);
        sum = dx_fold(cx, DX_KIND_ADD, sum, term);
        counts[i] = 0;
    }
    return sum;
}

static size_t cover_samples(dx_planning *planning, dx_peak *peaks)
{
    dx_sample_totals most;
    const dx_sample_totals *live = dx_live_totals(planning, &most);
    uint32_t *counts = DX_NEW(&planning->arena, uint32_t, planning->sizes.count);
    size_t count = 0;

    if (!live || !counts || planning->blocks.count == 0)
        return 0;
    memset(counts, 0, planning->sizes.count * sizeof *counts);
    for (uint32_t left = samples_won(&most, &most); left;) {
        uint32_t best = 0, best_won = 0;

        for (uint32_t moment = 0; moment < planning->steps.count; moment++) {
            uint32_t won = samples_won(&live[moment], &most) & left;
            if (count_samples(won) > count_samples(best_won)) {
                best = moment;
                best_won = won;
            }
        }
        peaks[count++] =
            (dx_peak){dx_wrap(planning->scope->cx, live_bytes_at(planning, best, counts)),
                      planning->steps.items[best], count_samples(best_won)};
        left &= ~best_won;
    }
    return count;
}

size_t dx_find_peaks(dx_scope *scope, const dx_buffer *buffers, size_t count,
                     const dx_plan_options *options, dx_peak *peaks, size_t capacity)
{
    dx_planning planning;
    dx_peak found[DX_PLAN_SAMPLES];
    size_t found_count = 0;

    if (!dx_scope_is_usable(scope))
        return 0;
    dx_mark mark = dx_scope_begin(scope);
    if (dx_read_buffers(&planning, scope, buffers, count, options, __func__))
        found_count = cover_samples(&planning, found);
    dx_arena_free(&planning.arena);
    if (dx_scope_end(scope, mark) != DX_OK)
        return 0;
    for (size_t i = 0; i < found_count && i < capacity; i++)
        peaks[i] = found[i];
    return found_count;
}
