#include "peak_formula.h"

#include <stdlib.h>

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

/* Adds the live bytes of every step, and says whether the formula had room. */
static bool add_every_step(const model_plan *plan, peak_formula *formula)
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
        has_room = add_term(plan, formula, (dx_peak){live, .step = step});
    }
    free(changes);
    return has_room;
}

/* The steps that win at the planner's samples, but not at only one, are the approximation. If a
 * formula can cover every step, it is exact. */
peak_formula find_peak_formula(const model_plan *plan)
{
    dx_peak peaks[DX_PLAN_SAMPLES];
    size_t count = dx_find_peaks(plan->scope, plan->buffers, plan->count,
                                 &(dx_plan_options){.alignment = 1}, peaks, DX_PLAN_SAMPLES);
    peak_formula approximate = {0};

    for (size_t i = 0; i < count && (i == 0 || peaks[i].sample_count > 1); i++) {
        peaks[i].bytes = dx_simplify(plan->scope, peaks[i].bytes);
        add_term(plan, &approximate, peaks[i]);
    }

    peak_formula exact = approximate;

    exact.is_exact = add_every_step(plan, &exact);
    return exact.is_exact ? exact : approximate;
}
