/* The steps of a range search that compare products factor by factor. */
#include "form/range_search.h"

static bool have_one_dividend(const dx_atom *a, const dx_atom *b)
{
    return a->kind == DX_ATOM_QUOTIENT && b->kind == DX_ATOM_QUOTIENT &&
           dx_polynomial_equal(a->operands[0], b->operands[0]);
}

/* The greatest factor in the rest of the view that has the same variables as its atom, or the same
 * dividend. NULL if there is none. */
static dx_atom *find_sibling(const dx_workspace *workspace, dx_linear_view view)
{
    dx_atom *found = NULL;

    for (uint32_t i = 0; i < view.rest->count; i++) {
        uint32_t count;
        dx_atom *const *factors = dx_factors(&view.rest->terms[i].atom, &count);
        for (uint32_t j = 0; j < count; j++)
            if ((factors[j]->variables == view.atom->variables ||
                 have_one_dividend(factors[j], view.atom)) &&
                (!found || dx_compare_atoms(workspace, factors[j], found) > 0))
                found = factors[j];
    }
    return found;
}

/* `n * lesser <= m * greater + k`, for two atoms and a positive `n`. */
typedef struct atom_order {
    int64_t n, m, k;
} atom_order;

/* Sets the least `k` that the search finds, and says whether there is one. */
static bool find_order(dx_range_search *search, dx_atom *lesser, dx_atom *greater,
                       atom_order *order)
{
    dx_workspace *workspace = search->workspace;
    const dx_polynomial *slack =
        dx_polynomial_scale(workspace, dx_polynomial_of(workspace, greater), order->m);
    dx_sibling_mode mode = search->mode;

    search->mode = DX_WITHOUT_SIBLINGS;
    slack = dx_polynomial_add(workspace, slack, -order->n, dx_polynomial_of(workspace, lesser));
    int64_t least = dx_search_below(search, slack, DX_TIGHTEST);
    search->mode = mode;
    order->k = least == DX_NO_BOUND ? 0 : -least;
    return least != DX_NO_BOUND;
}

/* x // a <= x // b    if a >= b >= 1 and x >= -1. */
static bool is_coarser_quotient(dx_range_search *search, const dx_atom *lesser,
                                const dx_atom *greater)
{
    if (!have_one_dividend(lesser, greater))
        return false;
    const dx_polynomial *x = lesser->operands[0], *a = lesser->operands[1],
                        *b = greater->operands[1];

    return dx_search_below(search, b, 1) >= 1 && dx_search_below(search, x, -1) >= -1 &&
           dx_search_below(search, dx_polynomial_add(search->workspace, a, -1, b), 0) >= 0;
}

/* The same order with a `k` of 0, if `greater >= least >= 0`. The ratio of the two is highest at
 * `least`, or at the next value where `lesser` can grow. */
static atom_order as_ratio(atom_order order, int64_t least)
{
    if (order.k <= 0 || order.m <= 0 || least < 0 ||
        dx_greater(dx_greater(order.n, order.m), dx_greater(order.k, least)) > DX_LARGEST_RATIO)
        return order;
    int64_t first = (order.m * least + order.k) / order.n;
    int64_t next = dx_ceil_quotient(order.n * (first + 1) - order.k, order.m);
    atom_order later = {order.n * next, order.m * next + order.k, 0};
    if (first * later.n <= least * later.m)
        return later;
    return least > 0 ? (atom_order){least, first, 0} : order;
}

static int64_t number_in_divisor(const dx_atom *atom)
{
    return atom->kind == DX_ATOM_QUOTIENT ? (int64_t)dx_common_number(atom->operands[1]) : 1;
}

/* Monotony: f * a <= f * b    if f >= 0 and a <= b. In `a1*a2 - b1*b2`, bounding `b2` by its
 * sibling `a2` lets that come out as a common factor. */
static int64_t search_sibling(dx_range_search *search, dx_linear_view view, int sign,
                              dx_atom *sibling, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;
    dx_atom *lesser = sign < 0 ? view.atom : sibling, *greater = sign < 0 ? sibling : view.atom;
    atom_order order = {number_in_divisor(lesser), number_in_divisor(greater), 0};
    int64_t common = (int64_t)dx_common_divisor((uint64_t)order.n, (uint64_t)order.m);

    order = (atom_order){order.n / common, order.m / common, 0};
    if (!find_order(search, lesser, greater, &order)) {
        bool is_new = order.n != order.m;
        order = (atom_order){1, 1, 0};
        if (!is_coarser_quotient(search, lesser, greater) &&
            (!is_new || !find_order(search, lesser, greater, &order)))
            return DX_NO_BOUND;
    }
    search->has_offset |= order.k > 0;
    if (search->mode == DX_BY_RATIO)
        order = as_ratio(order, dx_atom_range(workspace, greater).low);

    int64_t scale = sign < 0 ? order.n : order.m;
    const dx_polynomial *value = dx_polynomial_scale(
        workspace, dx_polynomial_of(workspace, sibling), sign < 0 ? order.m : order.n);
    value = dx_polynomial_multiply(workspace, view.factor,
                                   dx_polynomial_offset(workspace, value, -sign * order.k));
    return dx_search_scaled(search, dx_polynomial_add(workspace, value, scale, view.rest), scale,
                            wanted);
}

/* The first product tries each mode, which then holds for the factors that follow. So the work is
 * linear in their number. */
int64_t dx_search_siblings(dx_range_search *search, dx_linear_view view, int sign, int64_t wanted)
{
    bool is_first = search->mode == DX_NOT_YET_TRIED;
    int64_t bound = DX_NO_BOUND;
    int fuel = search->fuel;

    if (sign == 0 || search->mode == DX_WITHOUT_SIBLINGS || (is_first && view.factor->count == 0))
        return DX_NO_BOUND;
    dx_atom *sibling = find_sibling(search->workspace, view);
    if (!sibling || !is_first)
        return sibling ? search_sibling(search, view, sign, sibling, wanted) : DX_NO_BOUND;
    search->has_offset = false;
    for (dx_sibling_mode mode = DX_BY_RATIO; mode <= DX_BY_LINE && bound < wanted; mode++) {
        if (mode == DX_BY_LINE && !search->has_offset)
            break;
        search->mode = mode;
        search->fuel = DX_RANGE_FUEL;
        bound = dx_greater(bound, search_sibling(search, view, sign, sibling, wanted));
    }
    search->mode = DX_NOT_YET_TRIED;
    search->fuel = fuel - DX_RANGE_FUEL / 4;
    return bound;
}

/* The magnitude of a coefficient times the numbers that divide the factors of a product, or 0. */
static int64_t weigh_product(int64_t coefficient, const dx_atom *product)
{
    int64_t weight = (int64_t)dx_magnitude(coefficient);

    for (uint32_t i = 0; i < product->count; i++)
        if (!dx_checked_mul(weight, number_in_divisor(product->factors[i]), &weight))
            return 0;
    return weight;
}

/* Subtracts a fact whose leading product is made of siblings of those in the one that leads `p`,
 * for monotony to cancel: as it is, and then scaled so that both grow alike. */
int64_t dx_search_similar_fact(dx_range_search *search, const dx_polynomial *p,
                               const dx_polynomial *fact, int64_t wanted)
{
    dx_workspace *workspace = search->workspace;
    dx_term a = dx_leading_term(p), b = dx_leading_term(fact);

    if (b.atom->kind != DX_ATOM_PRODUCT || a.atom == b.atom ||
        a.atom->variables != b.atom->variables || (a.coefficient < 0) != (b.coefficient < 0))
        return DX_NO_BOUND;
    int fuel = search->fuel;
    int64_t bound = dx_search_below(search, dx_polynomial_add(workspace, p, -1, fact), wanted);
    int64_t scale = weigh_product(b.coefficient, a.atom),
            times = weigh_product(a.coefficient, b.atom);
    if (bound >= wanted || scale == times || scale == 0 || times == 0)
        return bound;
    search->fuel = fuel / 2;
    p = dx_polynomial_add(workspace, dx_polynomial_scale(workspace, p, scale), -times, fact);
    return dx_greater(bound, dx_search_scaled(search, p, scale, wanted));
}
