#include "peak_formula.h"

#include <stdlib.h>

enum {
    LEAST_USUAL_SIZE = 32,
    GREATEST_USUAL_SIZE = 4096,
    MOST_FREE_SIZES = 256,   /* for the work that grows with their square */
    MOST_FOR_EXACTNESS = 100 /* characters by which an exact formula may be the longer */
};

static bool is_at_most(const model_plan *plan, dx_expr a, dx_expr b)
{
    bool is_proved = dx_is_same(a, b);

    if (!is_proved)
        dx_prove_true(plan->scope, dx_le(plan->cx, a, b), &is_proved);
    return is_proved;
}

static bool covers(const model_plan *plan, const peak_formula *formula, dx_expr bytes)
{
    for (size_t i = 0; i < formula->count; i++)
        if (is_at_most(plan, bytes, formula->terms[i].bytes))
            return true;
    if (formula->count < 2)
        return false;

    dx_expr greatest = formula->terms[0].bytes;

    for (size_t i = 1; i < formula->count; i++)
        greatest = dx_max(plan->cx, greatest, formula->terms[i].bytes);
    return is_at_most(plan, bytes, greatest);
}

/* Makes the formula cover a term, in place of those that the term covers. False if it is full. */
static bool add_term(const model_plan *plan, peak_formula *formula, dx_peak term)
{
    size_t kept = 0;

    if (covers(plan, formula, term.bytes))
        return true;
    for (size_t i = 0; i < formula->count; i++)
        if (!is_at_most(plan, formula->terms[i].bytes, term.bytes))
            formula->terms[kept++] = formula->terms[i];
    if (kept == MOST_PEAK_TERMS)
        return false;
    formula->terms[kept] = term;
    formula->count = kept + 1;
    return true;
}

static size_t printed_length(const model_plan *plan, const peak_formula *formula)
{
    size_t length = 0;

    for (size_t i = 0; i < formula->count; i++)
        length += dx_print(plan->cx, formula->terms[i].bytes, NULL, 0);
    return length;
}

/* Adds the live bytes of every step, and says whether the formula had room. It stops once that is
 * too long to show, since proofs about long terms are the slowest. */
static bool add_every_step(const model_plan *plan, peak_formula *formula, size_t most_length)
{
    dx_context *cx = plan->cx;
    dx_expr zero = dx_constant(cx, 0), live = zero;
    dx_expr *changes = allocate(plan->step_count + 2, sizeof *changes);
    bool has_room = true;

    for (size_t step = 0; step < plan->step_count + 2; step++)
        changes[step] = zero;
    for (const dx_buffer *one = plan->buffers; one < plan->buffers + plan->count; one++) {
        changes[one->first] = dx_add(cx, changes[one->first], one->bytes);
        changes[one->last + 1] = dx_sub(cx, changes[one->last + 1], one->bytes);
    }
    for (uint32_t step = 0; step < plan->step_count && has_room; step++) {
        if (dx_is_same(changes[step], zero))
            continue;
        live = dx_simplify(plan->scope, dx_add(cx, live, changes[step]));
        has_room = add_term(plan, formula, (dx_peak){live, .step = step}) &&
                   printed_length(plan, formula) <= most_length;
    }
    free(changes);
    return has_room;
}

static dx_expr live_bytes_at(const model_plan *plan, size_t step)
{
    dx_expr sum = dx_constant(plan->cx, 0);

    for (size_t i = 0; i < plan->count; i++)
        if (is_live_at(&plan->buffers[i], step))
            sum = dx_add(plan->cx, sum, plan->buffers[i].bytes);
    return dx_simplify(plan->scope, sum);
}

typedef struct candidates {
    size_t count;
    dx_peak peaks[DX_PLAN_SAMPLES];
    dx_expr bytes[DX_PLAN_SAMPLES];
    bool is_chosen[DX_PLAN_SAMPLES];
} candidates;

/* Chooses the greatest at the present sizes, unless one that is chosen comes within a tenth. */
static void choose_greatest(const open_sizes *sizes, candidates *steps, peak_formula *formula)
{
    int64_t values[DX_PLAN_SAMPLES], chosen = 0;
    size_t best = 0;

    if (!evaluate_at_sizes(sizes, steps->bytes, steps->count, values)) {
        dx_take_error(sizes->plan->cx, NULL);
        return;
    }
    for (size_t i = 0; i < steps->count; i++) {
        best = values[i] > values[best] ? i : best;
        chosen = steps->is_chosen[i] && values[i] > chosen ? values[i] : chosen;
    }
    if (values[best] - values[best] / 10 > chosen)
        steps->is_chosen[best] = add_term(sizes->plan, formula, steps->peaks[best]);
}

static bool has_few_free_sizes(const open_sizes *sizes)
{
    size_t count = 0;

    for (size_t i = 0; i < sizes->count; i++)
        count += !dx_is_valid(sizes->at[i].formula);
    return count <= MOST_FREE_SIZES;
}

/*
 * Of the steps that win at the planner's samples, those that matter where the sizes are usual, or
 * all but one are large, as when a decoder takes one token. An image of a few pixels has its peak
 * elsewhere, but nobody runs out of memory there.
 */
static peak_formula approximate_peak(open_sizes *sizes)
{
    const model_plan *plan = sizes->plan;
    peak_formula formula = {0};
    candidates steps = {0};

    steps.count = dx_find_peaks(plan->scope, plan->buffers, plan->count,
                                &(dx_plan_options){.alignment = 1}, steps.peaks, DX_PLAN_SAMPLES);
    if (steps.count == 0)
        return formula;
    for (size_t i = 0; i < steps.count; i++)
        steps.bytes[i] = steps.peaks[i].bytes = dx_simplify(plan->scope, steps.peaks[i].bytes);
    for (int64_t wanted = GREATEST_USUAL_SIZE; wanted >= LEAST_USUAL_SIZE; wanted /= 2)
        if (try_sizes(sizes, wanted, NULL))
            choose_greatest(sizes, &steps, &formula);

    const open_size *end = has_few_free_sizes(sizes) ? sizes->at + sizes->count : sizes->at;

    for (const open_size *small = sizes->at; small < end; small++) {
        int64_t wanted = dx_is_valid(small->formula) ? 0 : GREATEST_USUAL_SIZE;

        while (wanted >= LEAST_USUAL_SIZE && !try_sizes(sizes, wanted, small))
            wanted /= 2;
        if (wanted >= LEAST_USUAL_SIZE)
            choose_greatest(sizes, &steps, &formula);
    }
    if (formula.count == 0)
        for (size_t i = 0; i < steps.count; i++)
            add_term(plan, &formula, steps.peaks[i]);
    return formula;
}

peak_formula find_peak_formula(open_sizes *sizes)
{
    const model_plan *plan = sizes->plan;
    peak_formula approximate = approximate_peak(sizes), exact = approximate;
    size_t most_length = printed_length(plan, &approximate) + MOST_FOR_EXACTNESS;

    /* A running sum may have a longer spelling than the terms that are shown. */
    exact.is_exact = has_few_free_sizes(sizes) && add_every_step(plan, &exact, 2 * most_length);
    if (!exact.is_exact)
        return approximate;
    for (size_t i = 0; i < exact.count; i++)
        exact.terms[i].bytes = live_bytes_at(plan, exact.terms[i].step);
    return printed_length(plan, &exact) <= most_length ? exact : approximate;
}
