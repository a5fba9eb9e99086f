/* Monotony of whole products and of powers, which multiplying pairs of rows is slow to find. */
#include "form/operations.h"
#include "prover/search.h"

static bool is_factor_at_most(dx_search *search, dx_atom *a, dx_atom *b)
{
    dx_workspace *workspace = search->workspace;
    const int64_t *values = search->solver.values;

    if (a == b || values[a->index] > values[b->index] ||
        !dx_spend(&search->solver, DX_MULTIPLYING_STEPS))
        return a == b;
    const dx_polynomial *lesser = dx_polynomial_of(workspace, a);
    return dx_is_at_least(
        workspace, 1, dx_polynomial_add(workspace, dx_polynomial_of(workspace, b), -1, lesser), 0);
}

/* a1 * a2 <= b1 * b2 * c    if 0 <= a1 <= b1, 0 <= a2 <= b2 and c >= 1. */
static bool is_product_at_most(dx_search *search, const dx_atom *a, const dx_atom *b)
{
    bool is_matched[DX_MOST_FACTORS] = {false};

    for (uint32_t i = 0; i < a->count; i++) {
        uint32_t j = 0;
        while (j < b->count &&
               (is_matched[j] || !is_factor_at_most(search, a->factors[i], b->factors[j])))
            j++;
        if (j == b->count || dx_atom_range(search->workspace, a->factors[i]).low < 0)
            return false;
        is_matched[j] = true;
    }
    for (uint32_t j = 0; j < b->count; j++)
        if (!is_matched[j] && dx_atom_range(search->workspace, b->factors[j]).low < 1)
            return false;
    return true;
}

static void order_below_others(dx_search *search, dx_atom *product, uint32_t count)
{
    dx_workspace *workspace = search->workspace;

    for (uint32_t i = 0; i < count && dx_spend(&search->solver, 1); i++) {
        dx_atom *other = search->active.items[i];
        if (!dx_is_product_in_question(search, other) || other->count < product->count ||
            search->solver.values[product->index] <= search->solver.values[other->index] ||
            !is_product_at_most(search, product, other))
            continue;
        const dx_polynomial *lesser = dx_polynomial_of(workspace, product);
        dx_add_row(
            search, dx_polynomial_add(workspace, dx_polynomial_of(workspace, other), -1, lesser),
            DX_ANY_SIZE,
            search->states[product->index].support | search->states[other->index].support, true);
    }
}

/* A power is convex, so it is nowhere below the line through two neighbouring values:
 * b**e >= b**t * (1 + (b - 1) * (e - t)). This takes the model's exponent as `t`. */
static void bound_by_secant(dx_search *search, dx_atom *power)
{
    dx_workspace *workspace = search->workspace;
    int64_t base = dx_constant_base(power), t, at_t, slope, value;

    if (!dx_value_in(search, DX_IN_MODEL, power->operands[1], &t))
        return;
    t = dx_interval_nearest((dx_interval){0, DX_HIGHEST_EXPANDED_POWER}, t);
    if (dx_checked_pow(base, t, &at_t) != DX_OK || !dx_checked_mul(at_t, base - 1, &slope))
        return;
    const dx_polynomial *excess = dx_polynomial_offset(workspace, power->operands[1], -t);
    excess = dx_polynomial_add(workspace, dx_polynomial_of(workspace, power), -slope, excess);
    if (dx_value_in(search, DX_IN_MODEL, excess, &value) && value < at_t)
        dx_add_row(search, excess, (dx_interval){at_t, INT64_MAX},
                   search->states[power->index].support, true);
}

bool dx_add_order_lemmas(dx_search *search)
{
    uint32_t count = search->active.count, rows = search->rows.count;

    for (uint32_t i = 0; i < count && search->solver.steps >= 0; i++) {
        dx_atom *atom = search->active.items[i];
        if (dx_is_product_in_question(search, atom))
            order_below_others(search, atom, count);
        else if (dx_constant_base(atom))
            bound_by_secant(search, atom);
    }
    return search->rows.count > rows;
}

/* That `e - f` is beyond `t` on this side, or equals it for a sign of 0; and that `b**e` is then so
 * to `b**t * b**f`. */
static const dx_condition *case_of_exponents(dx_search *search, dx_atom *a, dx_atom *b, int64_t t,
                                             int sign)
{
    dx_workspace *workspace = search->workspace;
    dx_condition_kind kind = sign == 0 ? DX_CONDITION_ZERO : DX_CONDITION_NONNEGATIVE;
    int64_t base = dx_constant_base(a), ratio;

    if (dx_checked_pow(base, t + (sign > 0), &ratio) != DX_OK)
        return NULL;
    const dx_polynomial *gaps[] = {dx_polynomial_add(workspace, a->operands[1], -1, b->operands[1]),
                                   NULL};
    gaps[0] = dx_polynomial_offset(workspace, gaps[0], -t - sign);
    gaps[1] = dx_polynomial_scale(workspace, dx_polynomial_of(workspace, a), sign < 0 ? base : 1);
    gaps[1] = dx_polynomial_add(workspace, gaps[1], -ratio, dx_polynomial_of(workspace, b));
    const dx_condition *parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = dx_plain_comparison(search, kind,
                                       dx_polynomial_scale(workspace, gaps[i], sign < 0 ? -1 : 1));
    return dx_plain_junction(search, DX_CONDITION_ALL, parts, DX_COUNT(parts));
}

/* Cases for two powers of one base, unless the model has them as far apart as their exponents. */
static const dx_condition *cases_of_powers(dx_search *search, dx_atom *a, dx_atom *b)
{
    const dx_polynomial *gap =
        dx_polynomial_add(search->workspace, a->operands[1], -1, b->operands[1]);
    const dx_condition *cases[3];
    int64_t t;

    if (!dx_value_in(search, DX_IN_MODEL, gap, &t) || t < 0)
        return NULL;
    for (int i = 0; i < 3; i++)
        cases[i] = case_of_exponents(search, a, b, dx_lesser(t, DX_HIGHEST_EXPANDED_POWER),
                                     i == 2 ? -1 : i);
    const dx_condition *any = dx_plain_junction(search, DX_CONDITION_ANY, cases, DX_COUNT(cases));
    return any && !dx_is_true_in(search, DX_IN_MODEL, any) ? any : NULL;
}

dx_claim dx_choose_power_split(dx_search *search)
{
    for (uint32_t i = 0; i < search->active.count && search->workspace->has_powers; i++) {
        dx_atom *a = search->active.items[i];
        for (uint32_t j = 0;
             dx_constant_base(a) && j < search->active.count && dx_spend(&search->solver, 1); j++) {
            dx_atom *b = search->active.items[j];
            const dx_condition *cases = i != j && dx_constant_base(b) == dx_constant_base(a)
                                            ? cases_of_powers(search, a, b)
                                            : NULL;
            if (cases)
                return (dx_claim){
                    cases, search->states[a->index].support | search->states[b->index].support,
                    false};
        }
    }
    return (dx_claim){NULL, 0, false};
}
