#include "memory/skyline.h"

bool dx_open_skyline(dx_skyline *skyline, dx_planning *planning)
{
    size_t moments = planning->steps.count + 1; /* one more, so that every run has a next */
    uint32_t *words = DX_NEW(&planning->arena, uint32_t, 5 * moments);

    if (!words)
        return false;
    memset(words, 0, 5 * moments * sizeof *words);
    *skyline = (dx_skyline){.blocks = planning->blocks.items,
                            .moments = (uint32_t)moments,
                            .top = words,
                            .end = words + moments,
                            .supports = words + 2 * moments,
                            .starts = words + 3 * moments};
    skyline->top[0] = DX_NO_INDEX;
    skyline->end[0] = skyline->moments;
    return true;
}

static void mark_run_start(dx_skyline *skyline, uint32_t moment, bool is_start)
{
    uint32_t *tree = skyline->starts;
    size_t node = skyline->moments + moment;

    tree[node] = is_start ? moment : 0;
    for (node /= 2; node > 0; node /= 2)
        tree[node] = (uint32_t)dx_greater(tree[2 * node], tree[2 * node + 1]);
}

/* The start of the run that holds a moment: the greatest leaf up to it. */
static uint32_t run_start_of(const dx_skyline *skyline, uint32_t moment)
{
    int64_t start = 0;

    for (uint32_t from = skyline->moments, to = from + moment + 1; from < to; from /= 2, to /= 2) {
        if (from % 2)
            start = dx_greater(start, skyline->starts[from++]);
        if (to % 2)
            start = dx_greater(start, skyline->starts[--to]);
    }
    return (uint32_t)start;
}

uint32_t dx_top_block(const dx_skyline *skyline, uint32_t moment)
{
    return skyline->top[run_start_of(skyline, moment)];
}

static void start_run_at(dx_skyline *skyline, uint32_t moment)
{
    uint32_t start = run_start_of(skyline, moment);

    if (start == moment)
        return;
    skyline->top[moment] = skyline->top[start];
    skyline->end[moment] = skyline->end[start];
    skyline->end[start] = moment;
    mark_run_start(skyline, moment, true);
}

/* Merges the runs from `first` up to `end`. A block that reaches into the run beside its own lies
 * under that one's top, so it need not be a support. */
static uint32_t cover_moments(dx_skyline *skyline, uint32_t first, uint32_t end, uint32_t block)
{
    uint32_t count = 0;

    start_run_at(skyline, first);
    start_run_at(skyline, end);
    for (uint32_t run = first; run < end; run = skyline->end[run]) {
        uint32_t top = skyline->top[run], next = skyline->end[run];

        if (top != DX_NO_INDEX && (run == first || skyline->blocks[top].first == run) &&
            (next == end || skyline->blocks[top].last < next))
            skyline->supports[count++] = top;
        if (run > first)
            mark_run_start(skyline, run, false);
    }
    skyline->top[first] = block;
    skyline->end[first] = end;
    return count;
}

uint32_t dx_drop_block(dx_skyline *skyline, uint32_t block)
{
    return cover_moments(skyline, skyline->blocks[block].first, skyline->blocks[block].last + 1,
                         block);
}

uint32_t dx_drop_lid(dx_skyline *skyline)
{
    return cover_moments(skyline, 0, skyline->moments - 1, DX_NO_INDEX);
}
